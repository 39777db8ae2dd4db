//! The resources of a module whose objects do not survive its new version.

use std::collections::BTreeMap;

use super::{Fates, Objects, Successors, Version, probes};
use crate::budget::Budget;
use crate::changes::Cause;
use crate::model::module::{Address, Arguments, Block, Content, Module, Object};
use crate::model::{EntityId, EntityKind, Name, Witness};
use crate::rules::{ChildChanged, LostAddress};

pub fn changes(old: Version, new: Version, budget: &Budget) -> Vec<Cause> {
    let mut found: BTreeMap<Name, (LostAddress, Option<Witness>)> = BTreeMap::new();
    let mut record = |address: &Address, loss: LostAddress, witness: Option<&Witness>| {
        let block = Address::block_of(address);
        if found.get(&block).is_none_or(|(known, _)| loss.severity() < known.severity()) {
            found.insert(block, (loss, witness.cloned()));
        }
    };
    let any = [old, new].map(|version| version.module.any_arguments());
    for (object, loss) in losses(old.module, new.module, [&any[0], &any[1]], budget) {
        record(&object.address, loss, None);
    }
    for probe in probes::all(old, new, budget) {
        for (object, loss) in losses(old.module, new.module, [&probe.arguments; 2], budget) {
            if probe.proves(&object, loss) {
                record(&object.address, loss, probe.witness.as_ref());
            }
        }
    }
    for statement in old.module.refactoring.moves() {
        let is_kept = new.module.refactoring.moves_from(&statement.from).next().is_some();
        if !is_kept && [old, new].iter().all(|version| version.module.block(&statement.from).is_none()) {
            record(&statement.from, LostAddress::MoveDropped, None);
        }
    }

    let successors = Successors::new(old.module, new.module);
    let cause = |(block, (loss, witness)): (Name, _)| {
        let mut cause = successors.cause(&block, loss);
        cause.change.witness = witness;
        cause
    };
    let children =
        old.module.blocks.iter().filter_map(|(name, block)| changed_child(name, block, new.module));
    found.into_iter().map(cause).chain(children).collect()
}

/// What a caller loses that passes these arguments to the old and the new version.
fn losses(
    old: &Module,
    new: &Module,
    arguments: [&Arguments; 2],
    budget: &Budget,
) -> Vec<(Object, LostAddress)> {
    let objects = &Objects::new(new.code.objects(arguments[1], budget));
    let fates = Fates { module: new, call: &Address::default(), refactoring: &new.refactoring, objects };
    let lost = |object: Object| fates.loss(&object.address).map(|loss| (object, loss));
    old.code.objects(arguments[0], budget).into_iter().filter_map(lost).collect()
}

fn changed_child(name: &Name, before: &Block, new: &Module) -> Option<Cause> {
    let source = |block: &Block| match &block.content {
        Content::Unseen(source) => Some(source.clone()),
        Content::Resource { .. } | Content::Child => None,
    };
    let (before, after) = (source(before), source(new.blocks.get(name)?));
    let child = EntityId::new(EntityKind::Module, name.clone());
    (before != after).then(|| Cause::of_entity(&child, ChildChanged { before, after }))
}
