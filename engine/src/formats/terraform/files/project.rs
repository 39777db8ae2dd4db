//! A tree of root modules, with their children and lock files. A file's name is only a name: nothing is opened by it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::code::{Block, Code, STATE_STORE};
use super::modules::{Call, Module, Modules, Sources, directory, join};
use super::{hcl, json_syntax};
use crate::budget::Budget;
use crate::documents::{Position, Text, Tree, Unreadable, decode, json};
use crate::read::File;
use crate::report::Declaration;
use crate::rules::Obstacle;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
/// Where `init` puts remote modules, and its list of them.
pub const INSTALLED: &str = ".terraform/modules";
const MANIFEST: &str = ".terraform/modules/modules.json";
/// Modules that call each other twice over have exponentially many instances.
const MAX_CALLS: usize = 50_000;

pub struct Project {
    pub names: Vec<String>,
    /// By index into `names`.
    pub unreadable: Vec<(usize, Unreadable)>,
    modules: Modules,
    locks: BTreeMap<String, Vec<Lock>>,
    /// For each root, the directory of each installed module by its chain of call names.
    installed: BTreeMap<String, BTreeMap<String, String>>,
}

pub struct Lock {
    /// `host/namespace/name`
    pub address: String,
    pub version: String,
    pub at: Position,
}

pub struct Root<'p> {
    pub dir: &'p str,
    /// Itself and all that it reaches, nearest first.
    pub modules: Vec<(&'p str, &'p Module)>,
    pub locks: &'p [Lock],
    /// The calls that could not be followed, each with the directory that it is made from.
    pub dead_ends: Vec<(&'p str, Call<'p>, DeadEnd)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeadEnd {
    Remote,
    Local(Obstacle),
}

pub fn is_code(name: &str) -> bool {
    [".tf", ".tofu", ".tf.json", ".tofu.json"].iter().any(|ending| name.ends_with(ending))
}

pub fn is_test(name: &str) -> bool {
    [".tftest.hcl", ".tofutest.hcl", ".tftest.json", ".tofutest.json"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

pub fn is_query(name: &str) -> bool {
    name.ends_with(".tfquery.hcl") || name.ends_with(".tfquery.json")
}

/// Whether it is a copy that `init` made.
pub fn is_installed(name: &str) -> bool {
    name.split('/').any(|folder| folder == ".terraform")
}

pub fn is_project_file(name: &str) -> bool {
    is_code(name) || name.ends_with(LOCK_FILE) || name.ends_with(MANIFEST)
}

pub fn read_locks(text: &Text) -> Result<Vec<Lock>, Unreadable> {
    let Code { blocks, .. } = hcl::parse(text)?;
    let lock = |block: &Block| {
        let version = block.body.get("version").and_then(|version| Some((version.text()?, version.at)));
        let (version, at) =
            version.ok_or_else(|| Unreadable::at(block.body.at, "a locked provider needs a `version`"))?;
        Ok(Lock { address: block.label(0).to_lowercase(), version: version.to_owned(), at })
    };
    blocks.iter().filter(|block| block.kind == "provider").map(lock).collect()
}

impl Project {
    /// Files that are neither code nor one of Terraform's own records are passed over.
    pub fn read(files: &[File], budget: &Budget) -> Self {
        let (mut sources, mut locks, mut installed) = (Sources::default(), BTreeMap::new(), BTreeMap::new());
        let (mut names, mut unreadable) = (Vec::new(), Vec::new());
        for (file, index) in
            files.iter().filter(|file| is_project_file(&file.name.replace('\\', "/"))).zip(0..)
        {
            let name = join("", &file.name.replace('\\', "/"));
            let mut read = |name: &str| {
                let content = decode(&file.bytes, budget)?;
                let text = Text::new(&content, index);
                if let Some(root) = name.strip_suffix(MANIFEST).map(|root| root.trim_end_matches('/')) {
                    installed.insert(root.to_owned(), read_manifest(&text, root)?);
                } else if name.ends_with(LOCK_FILE) {
                    locks.insert(directory(name).to_owned(), read_locks(&text)?);
                } else {
                    sources.add(
                        name,
                        if name.ends_with(".json") {
                            json_syntax::read(json::parse(&text)?)
                        } else {
                            hcl::parse(&text)
                        }?,
                    );
                }
                Ok(())
            };
            if let Err(cause) = name
                .as_deref()
                .map_or_else(|| Err(Unreadable::new("its name leads out of the tree")), &mut read)
            {
                unreadable.push((names.len(), cause));
                // Its module is there all the same.
                name.iter().filter(|name| is_code(name)).for_each(|name| sources.add(name, Code::default()));
            }
            names.push(name.unwrap_or_else(|| file.name.clone()));
        }
        Self { names, unreadable, modules: sources.into_modules(), locks, installed }
    }

    /// The root modules, and the directories that none of them reaches.
    ///
    /// A directory that nothing calls is a root, unless it lies within one and has no lock file or backend of its own.
    pub fn roots(&self) -> (Vec<Root<'_>>, Vec<&str>) {
        let uncalled: BTreeSet<&str> = self.modules.roots().collect();
        let mut candidates: Vec<_> = self.modules.iter().filter(|(dir, _)| !is_installed(dir)).collect();
        // Those that are called come last, and count only as the way into a cycle.
        candidates.sort_by_key(|&(dir, _)| (!uncalled.contains(dir), dir));

        let (mut roots, mut unreached, mut reached) = (Vec::<Root>::new(), Vec::new(), BTreeSet::new());
        for (dir, module) in candidates {
            let is_within_root = roots.iter().any(|root| {
                root.dir.is_empty() || dir.strip_prefix(root.dir).is_some_and(|rest| rest.starts_with('/'))
            });
            let has_backend = module.blocks_of("terraform").any(|block| {
                ["backend", "cloud", STATE_STORE].iter().any(|key| block.body.get(key).is_some())
            });
            if self.locks.contains_key(dir) || has_backend || !is_within_root && !reached.contains(dir) {
                let root = self.root(dir, module);
                reached.extend(root.modules.iter().map(|(dir, _)| *dir));
                roots.push(root);
            } else {
                unreached.push(dir);
            }
        }
        unreached.retain(|dir| !reached.contains(dir));
        (roots, unreached)
    }

    /// The root modules, and each other one that none of them reaches, such as a module that is published from here.
    pub fn all_roots(&self) -> Vec<Root<'_>> {
        let (mut roots, unreached) = self.roots();
        let uncalled: BTreeSet<&str> = self.modules.roots().collect();
        let others = unreached.into_iter().filter(|dir| uncalled.contains(dir));
        roots.extend(
            others.filter_map(|dir| self.modules.get(dir)).map(|(dir, module)| self.root(dir, module)),
        );
        roots
    }

    pub fn modules(&self) -> &Modules {
        &self.modules
    }

    pub fn unreadable_files(&self) -> Vec<(String, Unreadable)> {
        self.unreadable.iter().map(|(index, fault)| (self.names[*index].clone(), fault.clone())).collect()
    }

    pub fn declaration(&self, at: Position) -> Declaration {
        Declaration { file: self.names[at.file as usize].clone(), line: at.line }
    }

    /// The module in a directory, as if it were run from there.
    pub fn root_at(&self, dir: &str) -> Option<Root<'_>> {
        self.modules.get(dir).map(|(dir, module)| self.root(dir, module))
    }

    /// The lock files with no code beside them, as Terragrunt leaves them, each with its directory.
    pub fn lone_locks(&self) -> impl Iterator<Item = (&str, &[Lock])> {
        let locks = self.locks.iter().map(|(dir, locks)| (dir.as_str(), locks.as_slice()));
        locks.filter(|(dir, _)| self.modules.get(dir).is_none() && !is_installed(dir))
    }

    fn root<'p>(&'p self, dir: &'p str, module: &'p Module) -> Root<'p> {
        let installed = self.installed.get(dir);
        let locks = self.locks.get(dir).map_or(&[][..], Vec::as_slice);
        let mut root = Root { dir, modules: vec![(dir, module)], locks, dead_ends: Vec::new() };
        let mut pending = VecDeque::from([(module, vec![dir], String::new())]);
        let mut calls = 0;
        while let Some((module, callers, key)) = pending.pop_front() {
            let from = callers[callers.len() - 1];
            for call in module.calls() {
                calls += 1;
                let key = if key.is_empty() { call.name.to_owned() } else { format!("{key}.{}", call.name) };
                let target = match call.is_local() {
                    true => call.local_target(from).ok_or(DeadEnd::Local(Obstacle::LeavesTree)),
                    false => {
                        installed.and_then(|installed| installed.get(&key).cloned()).ok_or(DeadEnd::Remote)
                    }
                };
                let absent =
                    if call.is_local() { DeadEnd::Local(Obstacle::NoConfiguration) } else { DeadEnd::Remote };
                match target.and_then(|target| self.modules.get(&target).ok_or(absent)) {
                    Ok(_) if calls > MAX_CALLS => {
                        root.dead_ends.push((from, call, DeadEnd::Local(Obstacle::TooManyCalls)));
                        return root;
                    }
                    Ok((callee, _)) if callers.contains(&callee) => {
                        root.dead_ends.push((from, call, DeadEnd::Local(Obstacle::Cycle)))
                    }
                    Ok(child @ (callee, module)) => {
                        if root.modules.iter().all(|(known, _)| *known != callee) {
                            root.modules.push(child);
                        }
                        pending.push_back((module, [callers.as_slice(), &[callee]].concat(), key));
                    }
                    Err(dead_end) => root.dead_ends.push((from, call, dead_end)),
                }
            }
        }
        root
    }
}

impl Root<'_> {
    /// Whether a file of the project is part of this root.
    pub fn holds(&self, name: &str) -> bool {
        self.modules.iter().any(|(own, _)| *own == module_of(name))
    }
}

pub(super) fn module_of(name: &str) -> &str {
    name.strip_suffix(MANIFEST).map_or(directory(name), |root| root.trim_end_matches('/'))
}

fn read_manifest(text: &Text, root: &str) -> Result<BTreeMap<String, String>, Unreadable> {
    let manifest = json::parse(text)?;
    let entry =
        |module: &Tree| Some((module.text_at("Key")?.to_owned(), join(root, module.text_at("Dir")?)?));
    Ok(manifest.items_at("Modules").iter().filter_map(entry).collect())
}
