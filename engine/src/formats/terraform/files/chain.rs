//! A reference as the accesses that it is made of.

use std::ops::Range;

use crate::documents::{Accessor, Detour, Operator, Owner, Position, Purpose, Read, Tree};
use crate::model::{EntityId, EntityKind, Name, Segment};

/// The start of every reference that is not to a resource.
const NOT_RESOURCES: [&str; 10] =
    ["count", "each", "local", "module", "output", "path", "run", "self", "terraform", "var"];

/// Any one item of a collection, in a way that works for sets too.
pub const SOME_ITEM: Accessor = Accessor { key: None, operator: Operator::Splat, span: None };

/// A variable and all that follows it.
pub type Chain = Vec<Accessor>;

/// Where a reference stands, and what for.
#[derive(Clone, Copy)]
pub struct ReadContext {
    pub purpose: Purpose,
    pub detour: Option<Detour>,
    pub at: Position,
}

/// How many instances a resource or a module call has.
#[derive(Clone, Copy)]
pub enum Repetition {
    Single,
    /// They have names, which look like attributes.
    Named,
    /// They have numbers, or their block was not given.
    Other,
}

impl Repetition {
    pub fn of(body: &Tree) -> Self {
        match (body.get("for_each"), body.get("count")) {
            (Some(_), _) => Self::Named,
            (None, Some(_)) => Self::Other,
            (None, None) => Self::Single,
        }
    }
}

/// A reference to something of a provider's.
pub struct Traversal {
    pub entity: EntityId,
    /// The name of the resource; for a function, the local name of its provider.
    pub name: Name,
    /// The first may pick one of several instances.
    pub accesses: Vec<Accessor>,
    pub reading: ReadContext,
}

impl Traversal {
    pub fn of(chain: &[Accessor], reading: ReadContext) -> Option<Self> {
        let mut names = chain.iter().map_while(name_of);
        let first = names.next().filter(|first| !NOT_RESOURCES.contains(&first.as_str()))?;
        let (kind, type_name, skipped) = match super::kind_of_block(first) {
            Some(kind) => (kind, names.next()?, 3),
            None => (EntityKind::Resource, first, 2),
        };
        let (entity, name) = (EntityId::new(kind, type_name.clone()), names.next()?.clone());
        Some(Self { entity, name, accesses: chain[skipped..].to_vec(), reading })
    }

    /// The same for a reference to the outputs of a call, whose name it has.
    pub fn of_call(chain: &[Accessor], reading: ReadContext) -> Option<Self> {
        let [scope, call, accesses @ ..] = chain else { return None };
        let (entity, name) = (EntityId::new(EntityKind::Module, ""), name_of(call)?.clone());
        (name_of(scope)? == "module").then(|| Self { entity, name, accesses: accesses.to_vec(), reading })
    }

    pub fn address(&self, module: &str) -> String {
        match self.entity.kind {
            EntityKind::Function => format!("provider::{}::{}", self.name, self.entity.name),
            kind => super::address(module, kind, &self.entity.name, &self.name),
        }
    }

    pub fn into_read(self, module: &str, owner: Option<Owner>, repetition: Repetition) -> Read {
        let ReadContext { purpose, detour, at } = self.reading;
        let (address, accesses) = (self.address(module), within_item(&self.accesses, repetition).to_vec());
        Read { entity: self.entity, owner, address, accesses, purpose, detour, at }
    }
}

/// What follows the access that picks one of several items, if there is one.
pub fn within_item(accesses: &[Accessor], repetition: Repetition) -> &[Accessor] {
    let Some((first, rest)) = accesses.split_first() else { return accesses };
    let picks_item = match repetition {
        Repetition::Named => true,
        Repetition::Other => first.operator != Operator::Dot,
        Repetition::Single => {
            first.operator == Operator::Splat || matches!(first.key, Some(Segment::Index(_)))
        }
    };
    if picks_item { rest } else { accesses }
}

/// The chain for one item of what `collection` gives. After a splat it is that already.
pub fn pick(mut collection: Chain) -> Chain {
    if !is_splatted(&collection) {
        collection.push(SOME_ITEM);
    }
    collection
}

pub fn is_splatted(chain: &[Accessor]) -> bool {
    chain.iter().any(|access| access.operator == Operator::Splat && access.span.is_some())
}

/// The same chain, with no text to edit.
pub fn unwritten(chain: Chain) -> Chain {
    chain.into_iter().map(|access| Accessor { span: None, ..access }).collect()
}

pub fn named(name: &str, span: Option<Range<usize>>) -> Accessor {
    Accessor { key: Some(Segment::Field(name.into())), operator: Operator::Dot, span }
}

pub fn name_of(access: &Accessor) -> Option<&Name> {
    if let Some(Segment::Field(name)) = &access.key { Some(name) } else { None }
}
