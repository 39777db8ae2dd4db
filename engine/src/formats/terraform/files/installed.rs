//! The copies of remote modules that `init` makes, and the calls that they were made for.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::modules::{Call, Modules, directory, join, tree_name};
use super::project::{INSTALLED, is_code, is_installed};
use super::{MODULE_LIST, is_template};
use crate::budget::Budget;
use crate::documents::{InstallingCall, Recognised, Text, Tree, Unreadable, Workspace, json};
use crate::version::Constraint;

const MANIFEST: &str = "modules.json";
/// Modules that call each other twice over have exponentially many instances.
const MAX_CALLS: usize = 50_000;
const MAX_CALL_DEPTH: usize = 64;
const STEPS_FOR_EACH_CALL: usize = 20;

/// By the directory of each root module.
#[derive(Default)]
pub struct Manifests(BTreeMap<String, Manifest>);

/// What `init` has recorded for one root module, by the names of the calls that lead to each copy.
struct Manifest(BTreeMap<String, Entry>);

struct Entry {
    directory: String,
    source: String,
    version: Option<String>,
}

/// A directory of installed code that a call reaches.
pub struct Installation {
    pub directory: String,
    pub root: String,
    pub address: String,
    /// The directory and the name of that call.
    pub call: (String, String),
    /// That call names another package, and no folder of its own.
    pub is_remote: bool,
    brought_by: InstallingCall,
}

/// The tests, inputs and states in a package are its author's own business.
pub fn counts_if_installed(name: &str) -> bool {
    is_code(name) || is_template(name) || name == MANIFEST
}

/// The directory of the root module that a copy was made for, and the name of that copy below all others.
fn split_at_root(name: &str) -> Option<(&str, &str)> {
    let (root, copy) = name.split_once(INSTALLED)?;
    Some((root.trim_end_matches('/'), copy.strip_prefix('/')?))
}

impl Manifests {
    /// What a file is, if it is installed and is no code.
    pub fn read(&mut self, name: &str, text: &Text) -> Option<Recognised> {
        let name = tree_name(name);
        match split_at_root(&name)? {
            (root, MANIFEST) => Some(Manifest::read(text, root).map(|manifest| {
                self.0.insert(root.to_owned(), manifest);
                &MODULE_LIST
            })),
            _ if is_code(&name) || is_template(&name) => None,
            _ => Some(Err(Unreadable::other_kind(None, "it came with an installed module, and is no code"))),
        }
    }

    /// Drops the installed code that a search found, and that no call of its root reaches. A package also holds examples
    /// and modules that nothing calls, and a copy outlives its call.
    pub fn keep_reached(
        &self,
        modules: &mut Modules,
        workspace: &mut Workspace,
        budget: &Budget,
    ) -> Vec<Installation> {
        let names: Vec<String> = workspace.files.iter().map(|file| tree_name(&file.name)).collect();
        let roots: BTreeSet<&str> = names.iter().filter_map(|name| Some(split_at_root(name)?.0)).collect();
        let follow = |root| Some((root, reached(modules, root, self.0.get(root), budget)?));
        let by_root: BTreeMap<&str, Vec<Installation>> = roots.into_iter().filter_map(follow).collect();
        let nearest_last = by_root.values().flatten().rev();
        let calls: BTreeMap<&str, _> =
            nearest_last.map(|copy| (&*copy.directory, &copy.brought_by)).collect();

        let named = workspace.files.iter().zip(&names).filter(|(file, _)| !file.is_found);
        let named: BTreeSet<&str> = named.map(|(_, name)| directory(name)).collect();
        let is_unreached = |dir: &str| {
            !calls.contains_key(dir)
                && !named.contains(dir)
                && split_at_root(dir).is_some_and(|(root, _)| by_root.contains_key(root))
        };
        modules.retain(|dir| !is_unreached(dir));
        for ((file, name), index) in workspace.files.iter_mut().zip(&names).zip(0..) {
            if let Some(&call) = calls.get(directory(name)) {
                workspace.installed_by.insert(index, call.clone());
            } else if is_unreached(directory(name)) {
                file.recognised = Err(Unreadable::other_kind(None, "no call reaches this installed code"));
            }
        }
        by_root.into_values().flatten().collect()
    }
}

impl Manifest {
    fn read(text: &Text, root: &str) -> Result<Self, Unreadable> {
        let entry = |module: &Tree| {
            let entry = Entry {
                directory: join(root, &module.text_at("Dir")?.replace('\\', "/"))?,
                source: module.text_at("Source").unwrap_or_default().to_owned(),
                version: module.text_at("Version").map(str::to_owned),
            };
            Some((module.text_at("Key")?.to_owned(), entry))
        };
        Ok(Self(json::parse(text)?.items_at("Modules").iter().filter_map(entry).collect()))
    }
}

impl Entry {
    /// Whether the call has been given another version since.
    fn is_stale(&self, call: &Call) -> bool {
        let wanted = call.version.and_then(|wanted| wanted.parse::<Constraint>().ok());
        let installed = self.version.as_ref().and_then(|version| version.parse().ok());
        let are_written = !call.source.is_empty() && !self.source.is_empty();
        wanted.zip(installed).is_some_and(|(wanted, installed)| !wanted.allows(&installed))
            || are_written
                && revision(call.source) != revision(&self.source).map(|one| one.replace("%2F", "/"))
    }
}

fn revision(source: &str) -> Option<String> {
    source.split(['?', '&']).skip(1).find_map(|parameter| parameter.strip_prefix("ref=")).map(str::to_owned)
}

/// Where `init` puts the module of a call, unless a registry says otherwise.
fn usual_directory(root: &str, key: &str, call: &Call) -> Option<String> {
    let address = call.source.split('?').next()?.rsplit("://").next()?;
    join(root, &format!("{INSTALLED}/{key}/{}", address.split_once("//").map_or("", |(_, within)| within)))
}

/// Follows the calls of a root module. The result is none if it was not given, or the calls are too many to follow.
fn reached(
    modules: &Modules,
    root: &str,
    manifest: Option<&Manifest>,
    budget: &Budget,
) -> Option<Vec<Installation>> {
    let (mut installations, mut calls) = (Vec::new(), 0);
    let mut pending = VecDeque::from([(root.to_owned(), Vec::new(), None)]);
    while let Some((from, names, brought_by)) = pending.pop_front() {
        for call in modules.get(&from)?.1.calls() {
            calls += 1;
            (calls <= MAX_CALLS && names.len() < MAX_CALL_DEPTH).then_some(())?;
            budget.spend(STEPS_FOR_EACH_CALL).ok()?;
            let names = [names.as_slice(), &[call.name]].concat();
            let (key, address) = (names.join("."), format!("module.{}", names.join(".module.")));
            let directory = match manifest {
                _ if call.is_local() => call.local_target(&from),
                Some(Manifest(entries)) => entries
                    .get(&key)
                    .filter(|entry| !entry.is_stale(&call))
                    .map(|entry| entry.directory.clone()),
                None => usual_directory(root, &key, &call),
            };
            let Some(directory) = directory.filter(|directory| modules.get(directory).is_some()) else {
                continue;
            };
            let own = || InstallingCall { address: address.clone(), at: call.at };
            let brought_by = is_installed(&directory).then(|| brought_by.clone().unwrap_or_else(own));
            if let Some(brought_by) = brought_by.clone() {
                installations.push(Installation {
                    directory: directory.clone(),
                    root: root.to_owned(),
                    address,
                    call: (from.clone(), call.name.to_owned()),
                    is_remote: !call.is_local(),
                    brought_by,
                });
            }
            pending.push_back((directory, names, brought_by));
        }
    }
    Some(installations)
}
