//! Which of the module calls in users' files are calls of the module at hand. A module does not know its own name.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::str::FromStr;

use foldhash::{HashMap, HashSet};

use super::holdings::Holdings;
use crate::compare::module::Version;
use crate::documents::{ModuleCall, Position, Tree, Workspace};
use crate::model::module::{Address, Block, Step};
use crate::model::{Name, Node, Schema, Side};

/// The share of the names that a call sets and reads which the module must know, to be taken for the one called.
const KNOWN_NAMES: f64 = 0.8;

#[derive(Clone, Debug)]
pub enum CallChoice {
    /// An address such as `module.net`, the same after a folder and a colon, a source, or a Terragrunt unit's folder.
    Named(String),
    /// The call that starts on this line.
    At { file: String, line: u32 },
}

impl FromStr for CallChoice {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::Named(text.to_owned()))
    }
}

impl CallChoice {
    /// Those that a text names, with commas between them.
    pub fn list(text: &str) -> Vec<Self> {
        let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
        names.map(|name| Self::Named(name.to_owned())).collect()
    }

    fn covers(&self, call: &ModuleCall, workspace: &Workspace) -> bool {
        match (self, &call.block) {
            (Self::Named(name), _) if *name == call.address.to_string() => true,
            (_, None) => false,
            (Self::At { file, line }, Some(_)) => {
                call.at.line == *line && workspace.files[call.at.file as usize].name == *file
            }
            (Self::Named(name), Some(block)) => {
                let is_in_folder = name.rsplit_once(':').is_some_and(|(folder, own)| {
                    plain(folder) == block.directory
                        && call.address.last().is_some_and(|step| step.name == own)
                });
                let is_unit = call.address.is_empty() && plain(name) == block.directory;
                is_in_folder || is_unit || *name == block.source || plain(name) == block.origin
            }
        }
    }
}

fn plain(folder: &str) -> &str {
    if folder == "." { "" } else { folder.trim_start_matches("./").trim_end_matches('/') }
}

/// Takes all other calls out of a workspace. With no `choices`, the calls of one source are meant: the only one, or
/// the only one that fits either version.
pub fn choose_calls(workspace: &mut Workspace, versions: [&Schema; 2], choices: &[CallChoice]) {
    if workspace.callers.is_empty() {
        return;
    }
    let likely = if choices.is_empty() { likely_origins(workspace, versions) } else { BTreeSet::new() };
    let mut callers = std::mem::take(&mut workspace.callers);
    let (mut kept, mut skipped) = (HashSet::default(), BTreeSet::new());
    for caller in &mut callers {
        let (calls, holdings) = (std::mem::take(&mut caller.calls), Holdings::of(caller));
        let is_chosen = |call: &ModuleCall| match &call.block {
            _ if !choices.is_empty() => choices.iter().any(|choice| choice.covers(call, workspace)),
            Some(block) => likely.contains(&block.origin),
            None => Version::of(versions[0]).is_some_and(|old| holds_only_blocks_of(old, &holdings, call)),
        };
        let (chosen, others): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_chosen);
        kept.extend(chosen.iter().map(|call| (call.at, call.instance.clone())));
        // The children of a chosen module are no other modules.
        let parents: HashSet<&[Step]> = chosen.iter().map(|call| &call.address[..]).collect();
        let others = others
            .iter()
            .filter(|other| !(1..other.address.len()).any(|end| parents.contains(&other.address[..end])));
        skipped.extend(others.map(|call| match &call.block {
            Some(block) => format!("{} ({})", call.instance, block.origin),
            None => call.instance.clone(),
        }));
        caller.calls = chosen;
    }
    workspace.callers = callers;
    workspace.instances.retain(|instance| kept.contains(&(instance.value.at, instance.address.clone())));
    workspace.reads.retain(|read| {
        read.owner.as_ref().is_some_and(|call| kept.contains(&(call.at, read.address.clone())))
    });
    workspace.skipped_calls = skipped;
}

fn likely_origins(workspace: &Workspace, versions: [&Schema; 2]) -> BTreeSet<Name> {
    let calls = workspace.callers.iter().flat_map(|caller| &caller.calls);
    let origins: HashMap<(Position, &str), &Name> = calls
        .filter_map(|call| Some(((call.at, call.instance.as_str()), &call.block.as_ref()?.origin)))
        .collect();
    let mut used: BTreeMap<&Name, HashSet<(Side, &str)>> =
        origins.values().map(|&origin| (origin, HashSet::default())).collect();
    if used.len() == 1 {
        return used.into_keys().cloned().collect();
    }
    for instance in &workspace.instances {
        let names =
            origins.get(&(instance.value.at, &instance.address)).and_then(|origin| used.get_mut(origin));
        // What a Terragrunt unit includes is there for other modules too.
        let is_meant = |(name, value): &&(Name, Tree)| {
            value.at.file == instance.value.at.file
                || versions
                    .iter()
                    .any(|schema| root(schema, Side::Input).is_some_and(|root| root.field(name).is_some()))
        };
        let arguments = instance.value.members().iter().filter(is_meant);
        if let Some(names) = names {
            names.extend(arguments.map(|(name, _)| (Side::Input, name.as_str())));
        }
    }
    for read in &workspace.reads {
        let names =
            read.owner.as_ref().and_then(|call| used.get_mut(origins.get(&(call.at, &read.address))?));
        let output = read.accesses.first().and_then(|access| access.key.as_ref()?.name());
        names.into_iter().for_each(|names| names.extend(output.map(|output| (Side::Output, output))));
    }
    // A module often takes all that a child of it does, to pass it on.
    let blocks = versions.into_iter().filter_map(Version::of).flat_map(|one| one.module.blocks.values());
    let children: HashSet<&str> = blocks.filter_map(Block::origin).collect();
    used.retain(|origin, names| {
        !children.contains(origin.as_str()) && versions.iter().any(|schema| fits(schema, names))
    });
    if used.len() == 1 { used.into_keys().cloned().collect() } else { BTreeSet::new() }
}

fn root(schema: &Schema, side: Side) -> Option<Node<'_>> {
    schema.root(schema.entities.values().next()?, side)
}

fn fits(schema: &Schema, names: &HashSet<(Side, &str)>) -> bool {
    let root = |side| root(schema, side);
    let known =
        names.iter().filter(|(side, name)| root(*side).is_some_and(|root| root.field(name).is_some()));
    let required =
        root(Side::Input).into_iter().flat_map(|root| root.fields()).filter(|field| field.is_required());
    !names.is_empty()
        && known.count() as f64 >= KNOWN_NAMES * names.len() as f64
        && required.into_iter().all(|field| names.contains(&(Side::Input, field.name.as_str())))
}

/// A state does not record sources, so a module in it is known by its resources.
fn holds_only_blocks_of(version: Version, holdings: &Holdings, call: &ModuleCall) -> bool {
    let module = version.module;
    let held = holdings.of_call(call).iter().filter(|(address, _)| call.address.holds(address));
    held.map(|(address, _)| module.refactoring.follow(Address(address[call.address.len()..].to_vec())))
        .all(|within| module.block(module.visible_part(&within)).is_some())
}
