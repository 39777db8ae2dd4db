//! Terragrunt's units, as calls of the modules that they run.

use std::collections::BTreeMap;

use super::callers::remote_origin;
use crate::documents::{
    Accessor, CallBlock, Detour, Instance, ModuleCall, Operator, Owner, Purpose, Read, Role, Selector,
    Workspace,
};
use crate::formats::terraform::files::{Source, Unit};
use crate::formats::within_folders;
use crate::model::module::Address;
use crate::model::{EntityId, EntityKind, Name, Segment};

/// By the directory of each unit that has a `source`. The workspace gets their inputs, and what is read from them.
pub fn calls<'u>(units: &'u [Unit], workspace: &mut Workspace) -> BTreeMap<&'u str, ModuleCall> {
    let (entity, mut calls) = (EntityId::new(EntityKind::Module, ""), BTreeMap::new());
    for unit in units {
        let Some(source) = &unit.source else { continue };
        let address = if unit.directory.is_empty() { "unit".to_owned() } else { unit.directory.clone() };
        workspace.instances.push(Instance {
            selector: Selector::Entity(entity.clone()),
            owner: None,
            role: Role::Written,
            address: address.clone(),
            identity: address.clone(),
            value: unit.arguments(),
        });
        let block = CallBlock {
            directory: unit.directory.clone(),
            source: source.text.clone().unwrap_or_default(),
            source_at: source.at,
            origin: origin(unit, source).into(),
            has_meta_arguments: false,
            providers: Vec::new(),
        };
        let call =
            ModuleCall { address: Address::default(), instance: address, at: unit.at, block: Some(block) };
        calls.insert(unit.directory.as_str(), call);
    }

    let access = |name: &Name| Accessor {
        key: Some(Segment::Field(name.clone())),
        operator: Operator::Dot,
        span: None,
    };
    for (directory, read) in units.iter().flat_map(|unit| &unit.reads) {
        let Some(call) = calls.get(directory.as_str()) else { continue };
        workspace.reads.push(Read {
            entity: entity.clone(),
            owner: Some(Owner { address: Name::default(), at: call.at }),
            address: call.instance.clone(),
            accesses: read.names.iter().map(access).collect(),
            purpose: Purpose::Value,
            detour: Some(Detour { own: read.names.len(), is_tried: read.is_tried }),
            at: read.at,
        });
    }
    calls
}

fn origin(unit: &Unit, source: &Source) -> String {
    match (&unit.module, source.local_path(), &source.text) {
        (Some(module), ..) => module.clone(),
        (None, Some(path), _) => {
            within_folders(if path.starts_with('/') { "" } else { &unit.directory }, path)
        }
        (None, None, Some(remote)) => remote_origin(remote),
        // Two that are not known must not be taken for one.
        (None, None, None) => format!("the unknown source in {}", unit.directory),
    }
}
