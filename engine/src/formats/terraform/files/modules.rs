//! Files put together as Terraform does: a module for each directory, with its override files laid over it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use super::aliases::{self, Alias, Holder};
use super::chain::{ReadContext, Repetition, Traversal};
use super::code::{Block, Code, append, inner_blocks};
use super::installed::Installation;
use super::instances;
use super::moves::Moves;
use super::program::Program;
use super::project::{is_installed, is_test};
use super::references::{References, TEMPLATE_VARIABLES, TemplateCall};
use super::templates::Templates;
use crate::documents::{Detour, Owner, Position, Purpose, Read, Tree, Unreadable, Workspace};
use crate::model::{EntityId, EntityKind, Name};

/// Where tests lie, unless they lie beside the module that they test.
const TESTS: &str = "tests";

#[derive(Default)]
pub struct Sources(Vec<(String, Code)>);

/// Modules by directory, which is empty for the top of the tree.
pub struct Modules(BTreeMap<String, Module>);

#[derive(Default)]
pub struct Module {
    blocks: Vec<Block>,
    /// The `terraform` blocks of override files, whose entries replace those of the same name.
    overriding_settings: Vec<Block>,
    references: References,
    /// A name for each call of a template that was given, with the name of that file.
    rendered: Vec<(Name, String)>,
}

/// An entry of `required_providers`.
pub struct Declaration<'m> {
    pub source: Option<&'m str>,
    pub version: Option<&'m Tree>,
    pub at: Position,
}

/// A block or a function call that needs a provider.
pub struct Need<'m> {
    pub local_name: &'m str,
    pub entity: EntityId,
    /// A `provider` block may constrain the version too.
    pub version: Option<&'m Tree>,
    pub at: Position,
}

/// A `module` block.
pub struct Call<'m> {
    pub name: &'m str,
    pub source: &'m str,
    pub version: Option<&'m str>,
    pub repetition: Repetition,
    pub at: Position,
}

impl Sources {
    pub fn add(&mut self, name: &str, code: Code) {
        self.0.push((tree_name(name), code));
    }

    pub fn into_modules(mut self) -> Modules {
        let names: BTreeSet<String> = self.0.iter().map(|(name, _)| name.clone()).collect();
        let is_hidden = |name: &str| {
            [
                (".tf", ".tofu"),
                (".tf.json", ".tofu.json"),
                (".tftest.hcl", ".tofutest.hcl"),
                (".tftest.json", ".tofutest.json"),
            ]
            .iter()
            .any(|(ending, preferred)| {
                name.strip_suffix(ending).is_some_and(|stem| names.contains(&format!("{stem}{preferred}")))
            })
        };
        self.0.retain(|(name, _)| !is_hidden(name));
        self.0.sort_by(|(a, _), (b, _)| (is_override(a), a).cmp(&(is_override(b), b)));

        let mut modules: BTreeMap<String, Module> = BTreeMap::new();
        for (name, code) in self.0 {
            let dir = module_directory(&name);
            for (source, references) in code.runs {
                if let Some(other) = join(dir, &source) {
                    modules.entry(other).or_default().references.extend(references);
                }
            }
            let module = modules.entry(dir.to_owned()).or_default();
            module.references.extend(code.references);
            if is_override(&name) {
                code.blocks.into_iter().for_each(|block| module.lay_over(block));
            } else {
                let inner: Vec<Block> = code.blocks.iter().flat_map(inner_blocks).collect();
                append(&mut module.blocks, code.blocks);
                module.blocks.extend(inner);
            }
        }
        Modules(modules)
    }
}

impl Modules {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Module)> {
        self.0.iter().map(|(dir, module)| (dir.as_str(), module))
    }

    pub fn get(&self, dir: &str) -> Option<(&str, &Module)> {
        self.0.get_key_value(dir).map(|(dir, module)| (dir.as_str(), module))
    }

    /// The modules that no other one calls.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        let callees = |(dir, module): (&String, &Module)| {
            module
                .calls()
                .filter_map(|call| call.local_target(dir))
                .filter(|callee| callee != dir)
                .collect::<Vec<_>>()
        };
        let called: BTreeSet<String> = self.0.iter().flat_map(callees).collect();
        self.0.keys().map(String::as_str).filter(move |dir| !called.contains(*dir))
    }

    /// Each module's address by the shortest chain of calls from a root.
    fn addresses(&self) -> BTreeMap<String, String> {
        let mut addresses = BTreeMap::new();
        let mut pending: VecDeque<_> = self.roots().map(|root| (root.to_owned(), String::new())).collect();
        while let Some((dir, address)) = pending.pop_front() {
            if addresses.contains_key(&dir) {
                continue;
            }
            let Some(module) = self.0.get(&dir) else { continue };
            let child = |call: Call| Some((call.local_target(&dir)?, call.address(&address)));
            pending.extend(module.calls().filter_map(child));
            addresses.insert(dir, address);
        }
        addresses
    }

    pub fn retain(&mut self, mut is_kept: impl FnMut(&str) -> bool) {
        self.0.retain(|dir, _| is_kept(dir));
    }

    /// What is read from each call, with the directory and the name of that call.
    pub fn reads_of_outputs(&mut self, workspace: &mut Workspace) -> Vec<(String, Name, Read)> {
        self.hide_outputs_of_children(&self.addresses());
        let followed = aliases::follow(self, Traversal::of_call);
        give_up_on(followed.abandoned, workspace);
        let calls = self.iter().flat_map(|(dir, module)| module.calls().map(move |call| (dir, call)));
        let repetitions: BTreeMap<_, _> =
            calls.map(|(dir, call)| ((dir, call.name), call.repetition)).collect();
        let read = |(dir, traversal): (String, Traversal)| {
            let repetition = *repetitions.get(&(dir.as_str(), traversal.name.as_str()))?;
            Some((dir, traversal.name.clone(), traversal.into_read("", None, repetition)))
        };
        followed.traversals.into_iter().filter_map(read).collect()
    }

    fn hide_outputs_of_children(&mut self, addresses: &BTreeMap<String, String>) {
        let is_child = |dir: &str| addresses.get(dir).is_some_and(|address| !address.is_empty());
        self.0.iter_mut().filter(|(dir, _)| is_child(dir)).for_each(|(_, child)| child.hide_outputs());
    }

    /// What it takes to evaluate the arguments of calls.
    pub fn into_program(self) -> Program {
        let (mut program, _) = self.link_calls(&[], |_| "");
        self.0.into_iter().for_each(|(dir, mut module)| program.add_blocks(&dir, &mut module.blocks));
        program
    }

    /// A program that knows where each call leads, and the addresses of the calls whose code was not given.
    fn link_calls<'a>(
        &self,
        installations: &[Installation],
        address: impl Fn(&str) -> &'a str,
    ) -> (Program, Vec<String>) {
        let (mut program, mut remote, mut absent) = (Program::default(), BTreeSet::new(), Vec::new());
        for copy in installations.iter().filter(|copy| copy.is_remote) {
            program.add_installation(copy);
            remote.insert((copy.call.0.as_str(), copy.call.1.as_str()));
        }
        for (dir, module) in self.iter() {
            // Without the root that a copy was made for, nothing tells which other copies are its own.
            let is_stray = is_installed(dir) && address(dir).is_empty();
            for call in module.calls() {
                match call.local_target(dir).filter(|callee| self.0.contains_key(callee)) {
                    Some(callee) => program.add_call(dir, call.name, callee),
                    None if remote.contains(&(dir, call.name)) || is_stray && !call.is_local() => {}
                    None => absent.push(call.address(address(dir))),
                }
            }
        }
        (program, absent)
    }

    /// The result holds what the instances that are added need to be evaluated.
    pub fn add_to(
        mut self,
        installations: &[Installation],
        templates: &Templates,
        workspace: &mut Workspace,
    ) -> Program {
        let mut addresses = self.addresses();
        addresses
            .extend(installations.iter().rev().map(|copy| (copy.directory.clone(), copy.address.clone())));
        let address = |dir: &str| addresses.get(dir).map_or("", String::as_str);
        self.hide_outputs_of_children(&addresses);

        let (mut program, absent) = self.link_calls(installations, address);
        workspace.absent_modules.extend(absent);
        self.link_templates(templates, workspace);
        let followed = aliases::follow(&self, Traversal::of);
        for (dir, traversal) in followed.traversals {
            self.0.entry(dir).or_default().references.traversals.push(traversal);
        }
        give_up_on(followed.abandoned, workspace);
        let mut moves = Moves::default();
        for (dir, mut module) in self.0 {
            module.blocks_of("moved").for_each(|block| moves.add(address(&dir), &block.body));
            let (owners, traversals) = (module.owners(), module.references.into_traversals());
            program.add_blocks(&dir, &mut module.blocks);
            instances::add(module.blocks, traversals, &owners, address(&dir), workspace);
        }
        moves.add_to(workspace);
        program
    }

    /// Makes a module of each template that is called and was given. The others may read whatever they get.
    fn link_templates(&mut self, templates: &Templates, workspace: &mut Workspace) {
        let mut read: BTreeMap<String, Module> = BTreeMap::new();
        for (dir, module) in &mut self.0 {
            for TemplateCall { path, variables, at } in mem::take(&mut module.references.templates) {
                let file = path.and_then(|path| join(dir, &path));
                if let Some(file) = file.as_ref().filter(|&file| !read.contains_key(file))
                    && let Some(references) = templates.read(file, workspace)
                {
                    read.insert(file.clone(), Module { references, ..Module::default() });
                }
                if let Some(file) = file.filter(|file| read.contains_key(file)) {
                    let call: Name = format!("template {}", module.rendered.len()).into();
                    let holder = Holder::Argument { call: call.clone(), variable: TEMPLATE_VARIABLES.into() };
                    module
                        .references
                        .aliases
                        .insert(holder, vec![Alias { within: Vec::new(), meaning: variables }]);
                    module.rendered.push((call, file));
                } else {
                    let detour = Some(Detour { own: 0, is_tried: false });
                    module
                        .references
                        .indirect
                        .push((variables, ReadContext { purpose: Purpose::Unseen, detour, at }));
                }
            }
        }
        for (file, template) in read {
            self.0.entry(file).or_insert(template);
        }
    }
}

impl Module {
    pub fn blocks_of(&self, kind: &'static str) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    pub fn references(&self) -> &References {
        &self.references
    }

    pub fn rendered(&self) -> impl Iterator<Item = (&Name, &str)> {
        self.rendered.iter().map(|(call, file)| (call, file.as_str()))
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.blocks_of("module").map(|block| {
            let source = block.body.get("source");
            Call {
                name: block.label(0),
                source: source.and_then(Tree::text).unwrap_or_default(),
                version: block.body.text_at("version"),
                repetition: Repetition::of(&block.body),
                at: source.unwrap_or(&block.body).at,
            }
        })
    }

    /// By local name.
    pub fn declarations(&self) -> BTreeMap<&str, Declaration<'_>> {
        let settings = self.blocks_of("terraform").chain(&self.overriding_settings);
        let lists =
            settings.filter_map(|block| block.body.get("required_providers")).flat_map(Tree::one_or_many);
        let entries = lists.flat_map(Tree::members).map(|(name, entry)| {
            // Before 0.13 an entry was just the constraint.
            let version = if entry.is_map() { entry.get("version") } else { Some(entry) };
            (name.as_str(), Declaration { source: entry.text_at("source"), version, at: entry.at })
        });
        entries.collect()
    }

    /// The providers that it declares, by local name.
    fn owners(&self) -> Vec<(Name, Owner)> {
        let owner = |(name, Declaration { source, at, .. }): (&str, Declaration)| {
            (name.into(), Owner { address: source.unwrap_or(name).to_lowercase().into(), at })
        };
        self.declarations().into_iter().map(owner).collect()
    }

    /// Those of an override file replace all others.
    pub fn required_versions(&self) -> Vec<&Tree> {
        let overriding =
            self.overriding_settings.iter().rev().find_map(|block| block.body.get("required_version"));
        let own =
            || self.blocks_of("terraform").filter_map(|block| block.body.get("required_version")).collect();
        overriding.map_or_else(own, |only| vec![only])
    }

    pub fn provider_uses(&self) -> impl Iterator<Item = Need<'_>> {
        let blocks = self.blocks.iter().filter_map(|block| {
            let (entity, at) = (block.entity()?, block.body.at);
            let version = if entity.kind == EntityKind::Provider { block.body.get("version") } else { None };
            Some(Need { local_name: block.provider(), entity, version, at })
        });
        let calls = self.references.traversals.iter().filter(|call| call.entity.kind == EntityKind::Function);
        blocks.chain(calls.map(|call| Need {
            local_name: &call.name,
            entity: call.entity.clone(),
            version: None,
            at: call.reading.at,
        }))
    }

    /// Only the outputs of a root module are shown.
    fn hide_outputs(&mut self) {
        let References { traversals, indirect, .. } = &mut self.references;
        let direct = traversals.iter_mut().map(|traversal| &mut traversal.reading);
        let readings = direct.chain(indirect.iter_mut().map(|(_, reading)| reading));
        readings
            .filter(|reading| reading.purpose.is_shown())
            .for_each(|shown| shown.purpose = Purpose::Value);
    }

    fn lay_over(&mut self, over: Block) {
        let alias = |block: &Block| block.body.text_at("alias").map(Name::from);
        let is_same = |base: &&mut Block| {
            (&base.kind, &base.labels, alias(base)) == (&over.kind, &over.labels, alias(&over))
        };
        if over.kind == "terraform" {
            self.overriding_settings.push(over);
        } else if over.kind != "locals" // Of two locals with one name the later counts, whichever block each is in.
            && let Some(base) = self.blocks.iter_mut().find(is_same)
        {
            over.body.members().iter().for_each(|(name, member)| base.body.set(name, member.clone()));
        } else {
            self.blocks.push(over);
        }
    }
}

impl Call<'_> {
    fn address(&self, caller: &str) -> String {
        format!("{caller}{}module.{}", if caller.is_empty() { "" } else { "." }, self.name)
    }

    pub fn is_local(&self) -> bool {
        ["./", "../", ".\\", "..\\"].iter().any(|start| self.source.starts_with(start))
            || matches!(self.source, "." | "..")
    }

    /// The directory that it names, unless that is remote or above the tree.
    pub fn local_target(&self, from: &str) -> Option<String> {
        self.is_local().then(|| join(from, &self.source.replace('\\', "/"))).flatten()
    }
}

fn give_up_on(references: Vec<Position>, workspace: &mut Workspace) {
    for at in references {
        workspace.files[at.file as usize].recognised =
            Err(Unreadable::at(at, "its references branch too often to be followed"));
    }
}

fn is_override(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or(name);
    let stem = file.trim_end_matches(".json").rsplit_once('.').map_or(file, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// That of the module which a file belongs to, or which it tests.
pub fn module_directory(name: &str) -> &str {
    let dir = directory(name);
    if is_test(name) && dir.rsplit('/').next() == Some(TESTS) { directory(dir) } else { dir }
}

/// The name of a file as calls lead to it.
pub fn tree_name(name: &str) -> String {
    let name = name.replace('\\', "/");
    join("", &name).unwrap_or(name)
}

/// A directory and those above it, nearest first.
pub fn ancestors(dir: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(dir), |dir| (!dir.is_empty()).then(|| directory(dir)))
}

pub fn directory(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(dir, _)| dir)
}

/// `relative` below `base`, with every `.` and `..` resolved. The result is none if it climbs above where `base` starts.
pub fn join(base: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = base.split('/').filter(|part| !part.is_empty()).collect();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().filter(|&last| last != "..")?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
