//! What code declares of the addresses that it no longer has.

use std::collections::{BTreeMap, BTreeSet};

use super::{Address, Key, Step};
use crate::model::Name;

/// Real chains have two or three moves, and faulty code goes round in a circle.
const MAX_CHAIN: usize = 64;

/// The `moved` and `removed` blocks of a module and its children.
#[derive(Clone, Default)]
pub struct Refactoring {
    /// Each is filed under the block that it starts from.
    moves: BTreeMap<Name, Vec<Move>>,
    /// The blocks that moves lead to.
    targets: BTreeSet<Name>,
    removals: BTreeMap<Name, Removal>,
}

/// Both ends start with the calls that lead to the module that declares it, with [`Key::Any`].
#[derive(Clone, PartialEq, Eq)]
pub struct Move {
    pub from: Address,
    pub to: Address,
}

#[derive(Clone)]
pub struct Removal {
    pub from: Address,
    pub disposal: Disposal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Disposal {
    Forget,
    Destroy,
    /// OpenTofu forgets the object, and Terraform destroys it.
    Unsaid,
}

impl Move {
    /// It moves every instance of a block, and each keeps its key.
    pub fn is_whole(&self) -> bool {
        [&self.from, &self.to].iter().all(|end| end.last().is_some_and(|step| step.key == Key::None))
    }

    fn apply(&self, address: &[Step]) -> Option<Address> {
        let (named, below) = address.split_at_checked(self.from.len())?;
        let mut named = named.to_vec();
        let kept_key = if self.is_whole() {
            Some(std::mem::replace(&mut named.last_mut()?.key, Key::None))
        } else {
            None
        };
        if !self.from.holds(&named) {
            return None;
        }
        let mut moved = self.to.clone();
        for (step, own) in moved.0.iter_mut().zip(named).filter(|(step, _)| step.key == Key::Any) {
            step.key = own.key;
        }
        if let Some(key) = kept_key {
            moved.0.last_mut()?.key = key;
        }
        Some(moved.join(below))
    }
}

impl Refactoring {
    pub fn add_move(&mut self, statement: Move) {
        self.targets.insert(Address::block_of(&statement.to));
        self.moves.entry(Address::block_of(&statement.from)).or_default().push(statement);
    }

    pub fn add_removal(&mut self, removal: Removal) {
        self.removals.insert(Address::block_of(&removal.from), removal);
    }

    /// Takes in those of the module that is called at `call`.
    pub fn add_called(&mut self, call: &Address, called: &Self) {
        for Move { from, to } in called.moves() {
            self.add_move(Move { from: call.join(from), to: call.join(to) });
        }
        for Removal { from, disposal } in called.removals() {
            self.add_removal(Removal { from: call.join(from), disposal: *disposal });
        }
    }

    /// Those that bear on the objects of one call.
    pub fn below(&self, call: &Address) -> Self {
        let meets = |end: &Address| end.iter().zip(call.iter()).all(|(own, other)| own.name == other.name);
        let mut below = Self::default();
        self.moves()
            .filter(|one| meets(&one.from) || meets(&one.to))
            .for_each(|one| below.add_move(one.clone()));
        self.removals().filter(|one| meets(&one.from)).for_each(|one| below.add_removal(one.clone()));
        below
    }

    /// Whether a move starts from the block of this address, or leads to it.
    pub fn names(&self, address: &[Step]) -> bool {
        let block = Address::block_of(address);
        self.moves.contains_key(&block) || self.targets.contains(&block)
    }

    /// Whether a move leads to the block of this address, or to a call that holds it.
    pub fn leads_to(&self, address: &[Step]) -> bool {
        blocks_around(address).iter().any(|block| self.targets.contains(block))
    }

    /// The block that some object of another one is moved to.
    pub fn block_after(&self, block: &str) -> Option<Name> {
        let whole = Address::parse(block)?;
        let one = |statement: &Move| statement.from.join(&whole[statement.from.len()..]);
        let start = one(self.moves_from(&whole).next()?);
        Some(Address::block_of(&self.follow(start)))
    }

    pub fn moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.values().flatten()
    }

    pub fn removals(&self) -> impl Iterator<Item = &Removal> {
        self.removals.values()
    }

    /// Those that start from the block of an address, or from a call that holds it. The innermost come first.
    pub fn moves_from(&self, address: &[Step]) -> impl Iterator<Item = &Move> + use<'_> {
        blocks_around(address).into_iter().filter_map(|block| self.moves.get(&block)).flatten()
    }

    /// Where an object ends up.
    pub fn follow(&self, mut address: Address) -> Address {
        let mut taken: Vec<&Move> = Vec::new();
        while taken.len() < MAX_CHAIN {
            let untaken = self.moves_from(&address).filter(|statement| !taken.contains(statement));
            let applicable = untaken.filter_map(|statement| Some((statement, statement.apply(&address)?)));
            // The move of one instance goes before that of its whole block.
            let next =
                applicable.min_by_key(|(next, _)| (std::cmp::Reverse(next.from.len()), next.is_whole()));
            let Some((statement, moved)) = next else { break };
            taken.push(statement);
            address = moved;
        }
        address
    }

    pub fn disposal_of(&self, address: &[Step]) -> Option<Disposal> {
        blocks_around(address).iter().find_map(|block| Some(self.removals.get(block)?.disposal))
    }
}

/// The block of an address, and then those of the calls that hold it.
fn blocks_around(address: &[Step]) -> Vec<Name> {
    (1..=address.len()).rev().map(|length| Address::block_of(&address[..length])).collect()
}
