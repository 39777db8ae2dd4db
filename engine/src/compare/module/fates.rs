//! What a plan does to an object that a state holds, once a module has a new version.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::model::Name;
use crate::model::module::{Address, Content, Key, Module, Object, Refactoring, Repetition, Step};
use crate::rules::LostAddress;

/// The instances that a module makes for some arguments.
pub struct Objects {
    by_block: BTreeMap<Name, Instances>,
}

#[derive(Default)]
struct Instances {
    exact: HashSet<Address>,
    /// Those with a key that stands for several.
    open: Vec<Address>,
}

impl Objects {
    pub fn new(objects: Vec<Object>) -> Self {
        let mut by_block: BTreeMap<Name, Instances> = BTreeMap::new();
        for Object { address, .. } in objects {
            let instances = by_block.entry(Address::block_of(&address)).or_default();
            if address.iter().any(|step| step.key.is_open()) {
                instances.open.push(address);
            } else {
                instances.exact.insert(address);
            }
        }
        Self { by_block }
    }

    fn may_have(&self, address: &[Step]) -> bool {
        self.by_block.get(&Address::block_of(address)).is_some_and(|instances| {
            instances.exact.contains(&Address(address.to_vec()))
                || instances.open.iter().any(|open| open.holds(address))
        })
    }

    /// Whether it has one of the instances that an address with open keys stands for.
    fn overlaps(&self, address: &[Step]) -> bool {
        let meets = |own: &Address| {
            own.iter()
                .zip(address)
                .all(|(own, other)| own.key.covers(&other.key) || other.key.covers(&own.key))
        };
        let instances = self.by_block.get(&Address::block_of(address));
        instances.is_some_and(|instances| instances.exact.iter().chain(&instances.open).any(meets))
    }
}

/// One version of a module, as it is called.
pub struct Fates<'a> {
    pub module: &'a Module,
    /// The way to it from the root module, which all addresses start with.
    pub call: &'a Address,
    /// Its own, and that of its callers.
    pub refactoring: &'a Refactoring,
    pub objects: &'a Objects,
}

impl Fates<'_> {
    /// Where a plan takes an object.
    pub fn destination(&self, address: &Address) -> Address {
        self.refactoring.follow(self.with_implied_moves(address))
    }

    /// Why the object at an address is not kept, if it is not.
    pub fn loss(&self, address: &Address) -> Option<LostAddress> {
        let destination = self.destination(address);
        // What a caller moves out of the module is its own concern.
        let within = self.within(&destination)?;
        if self.objects.may_have(within) || self.declares_within_call(within) {
            return None;
        }
        let is_partly_moved = self.refactoring.moves_from(address).any(|statement| {
            let names_key = |(named, own): (&Step, &Step)| {
                own.key.is_open() && !named.key.is_open() && named.key.repetition() == own.key.repetition()
            };
            statement.from.iter().zip(address.iter()).any(names_key)
        });
        if is_partly_moved {
            return Some(LostAddress::SomeKeys);
        }
        if self.module.block(within).is_none() {
            let unsaid =
                if within.last()?.is_call() { LostAddress::UnseenCall } else { LostAddress::Undeclared };
            return Some(self.refactoring.disposal_of(&destination).map_or(unsaid, LostAddress::Removed));
        }
        Some(match self.other_repetition(within) {
            Some(loss) => loss,
            None if !self.objects.by_block.contains_key(&Address::block_of(within)) => {
                LostAddress::SwitchedOff
            }
            None if self.objects.overlaps(within) => LostAddress::SomeKeys,
            None => LostAddress::Keys,
        })
    }

    /// The part of an address that the module's code declares, if it lies within the module.
    pub fn within<'s>(&self, address: &'s [Step]) -> Option<&'s [Step]> {
        self.call.holds(address).then(|| self.module.visible_part(&address[self.call.len()..]))
    }

    /// The call of a module that was unseen stands for objects that are not known.
    fn declares_within_call(&self, address: &[Step]) -> bool {
        let is_child =
            self.module.block(address).is_some_and(|block| matches!(block.content, Content::Child));
        is_child && self.other_repetition(address).is_none()
    }

    fn other_repetition(&self, address: &[Step]) -> Option<LostAddress> {
        address.iter().enumerate().find_map(|(index, step)| {
            let (before, after) = (step.key.repetition(), self.module.block(&address[..=index])?.repetition);
            (before != after).then_some(LostAddress::Repetition { before, after })
        })
    }

    /// A block that gains or loses `count` under its name keeps its first instance, unless a move names it.
    fn with_implied_moves(&self, address: &Address) -> Address {
        let mut implied = address.clone();
        if !self.call.holds(address) {
            return implied;
        }
        for end in self.call.len()..address.len() {
            let Some(block) = self.module.block(&address[self.call.len()..=end]) else { break };
            let key = match (&address[end].key, block.repetition) {
                (Key::None, Repetition::Count) => Key::Index(0),
                (Key::Index(0), Repetition::Single) => Key::None,
                _ => continue,
            };
            if !self.refactoring.names(&address[..=end]) {
                implied.0[end].key = key;
            }
        }
        implied
    }
}
