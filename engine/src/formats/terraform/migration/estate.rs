//! The code that a migration edits, and what its blocks are to the upgrade.

use foldhash::HashMap;

use super::script::{Body, Member, Script, Value};
use crate::apply::{EntityChanges, Upgrade};
use crate::documents::{Instance, Role, Selector, Text, Workspace};
use crate::formats::terraform::files::{self, join, kind_of_block, without_keys};
use crate::model::{EntityId, EntityKind};

pub struct CodeFile<'e> {
    /// Among all the files that were given.
    pub index: usize,
    pub dir: String,
    pub script: Script<'e>,
}

/// A resource, a provider or a module call that the upgrade concerns.
#[derive(Clone)]
pub struct Target<'e> {
    /// As reports give it.
    pub address: String,
    pub changes: &'e EntityChanges<'e>,
}

/// A module's directory, and an address within it.
pub type Place = (String, String);

pub struct Targets<'e> {
    upgrade: &'e Upgrade<'e>,
    /// Nothing stands for what belongs to another provider.
    by_place: HashMap<Place, Option<Target<'e>>>,
}

impl<'e> CodeFile<'e> {
    pub fn read(text: &'e Text<'e>, workspace: &Workspace) -> Option<Self> {
        Some(Self { index: text.file(), dir: dir_of(workspace, text.file()), script: Script::read(text)? })
    }
}

impl<'e> Targets<'e> {
    pub fn new(workspace: &Workspace, upgrade: &'e Upgrade<'e>) -> Self {
        let target = |instance: &Instance| {
            let place =
                (dir_of(workspace, instance.value.at.file as usize), within_module(&instance.address));
            let changes = upgrade.changes_of(instance);
            (place, changes.map(|changes| Target { address: instance.address.clone(), changes }))
        };
        let written = workspace.instances.iter().filter(|instance| instance.role == Role::Written);
        Self { upgrade, by_place: written.map(target).collect() }
    }

    pub fn at(&self, dir: &str, address: &str) -> Option<&Target<'e>> {
        self.by_place.get(&(dir.to_owned(), address.to_owned()))?.as_ref()
    }

    pub fn of_block(&self, dir: &str, block: &Member) -> Option<Target<'e>> {
        let address = address_of(block)?;
        if let Some(known) = self.by_place.get(&(dir.to_owned(), address.clone())) {
            return known.clone();
        }
        // A data source within a check is known by its type alone.
        let selector = Selector::Entity(EntityId::new(kind_of_block(&block.name)?, block.label(0)));
        Some(Target { address, changes: self.upgrade.changes(&selector, None)? })
    }
}

/// The address of a top-level block within its module.
pub fn address_of(block: &Member) -> Option<String> {
    match block.name.as_str() {
        "module" => Some(format!("module.{}", block.label(0))),
        "provider" => {
            let alias = block.value.body()?.get("alias").and_then(Value::text);
            Some(format!(
                "provider.{}{}",
                block.label(0),
                alias.map(|alias| format!(".{alias}")).unwrap_or_default()
            ))
        }
        kind => Some(files::address("", kind_of_block(kind)?, block.label(0), block.label(1))),
    }
}

/// The part of a block that its provider or module gets to see.
pub fn arguments_of(block: &mut Member) -> Option<&mut Body> {
    let body = block.value.only_body()?;
    match kind_of_block(&block.name) {
        Some(EntityKind::Action | EntityKind::ListResource) => body.get_mut("config")?.only_body(),
        _ => Some(body),
    }
}

/// The directory of the module that a file belongs to, or that it tests.
pub fn dir_of(workspace: &Workspace, file: usize) -> String {
    let name = workspace.files[file].name.replace('\\', "/");
    let dir = files::module_directory(&name);
    join("", dir).unwrap_or_else(|| dir.to_owned())
}

/// The names of the module calls that lead to something, and its address after them.
pub fn split_calls(address: &str) -> (Vec<String>, String) {
    let address = without_keys(address);
    let (mut calls, mut rest) = (Vec::new(), address.as_str());
    while let Some((call, inner)) = rest.strip_prefix("module.").and_then(|call| call.split_once('.')) {
        calls.push(call.to_owned());
        rest = inner;
    }
    (calls, rest.to_owned())
}

pub fn within_module(address: &str) -> String {
    split_calls(address).1
}
