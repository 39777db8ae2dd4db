//! What a module of infrastructure code is, beyond the shapes of its variables and outputs.

mod address;
mod moves;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

pub use address::{Address, Key, Repetition, Step};
pub use moves::{Disposal, Move, Refactoring, Removal};

use super::{Digest, Evidence, Name, Path, QuotedRule, Refusal, ShapeId, Side};
use crate::budget::Budget;
use crate::version::Constraint;

pub struct Module {
    pub variables: BTreeMap<Name, Variable>,
    pub likenesses: Vec<Likeness>,
    /// Its resources and calls, and those of its local children, by their address without keys.
    pub blocks: BTreeMap<Name, Block>,
    pub refactoring: Refactoring,
    pub needs: Needs,
    pub code: Box<dyn Code>,
    /// Of all the code that it is made of.
    pub digest: Digest,
    /// Roughly how many bytes it holds.
    pub size: usize,
}

pub struct Variable {
    /// Otherwise null stands for the default, and is refused if there is none.
    pub is_nullable: bool,
    /// The term that holds for the values of its type, written with no other keys than it declares.
    pub values: ShapeId,
    pub validations: Vec<Validation>,
}

/// A condition that the arguments of a call must meet.
pub struct Validation {
    pub variable: Name,
    pub rule: QuotedRule,
    /// The variables that it names.
    pub reads: BTreeSet<Name>,
    /// The term that holds for the arguments that pass it.
    pub holds: ShapeId,
    /// The place that it confines to a list of values, and that list.
    pub listed: Option<(Path, Vec<Value>)>,
}

/// Something by which a variable or an output may be known again under another name.
pub struct Likeness {
    pub side: Side,
    pub name: Name,
    pub evidence: Evidence,
    pub hash: u64,
}

pub struct Block {
    pub repetition: Repetition,
    pub content: Content,
}

impl Block {
    /// For the call of an unseen module, its source without a version.
    pub fn origin(&self) -> Option<&str> {
        let Content::Unseen(source) = &self.content else { return None };
        source.split([' ', '?']).next()
    }
}

pub enum Content {
    /// `settings` has a hash for each argument, as it is written.
    Resource { r#type: Name, settings: BTreeSet<u64> },
    /// A call of a module whose blocks are listed too.
    Child,
    /// A call of a module whose code is elsewhere, with its source and version.
    Unseen(Name),
}

/// What a module and its children ask of whoever calls them.
#[derive(Default)]
pub struct Needs {
    pub tool: Constraint,
    /// By `namespace/name`.
    pub providers: BTreeMap<Name, ProviderNeed>,
}

#[derive(Default)]
pub struct ProviderNeed {
    pub versions: Constraint,
    /// The configurations that a call must pass, as `name.alias`.
    pub aliases: BTreeSet<Name>,
    /// The module has a `provider` block of its own for it.
    pub is_configured: bool,
}

/// Runs a module's expressions.
pub trait Code: Send + Sync {
    /// What its variables refuse: values that do not convert, nulls, and what fails a validation.
    fn refusals(&self, arguments: &Arguments, budget: &Budget) -> Vec<Refusal>;

    /// The same for some variables alone.
    fn refusals_of(&self, variables: &[&Name], arguments: &Arguments, budget: &Budget) -> Vec<Refusal>;

    /// The instances of its resources, and of its calls of unseen modules.
    fn objects(&self, arguments: &Arguments, budget: &Budget) -> Vec<Object>;
}

/// What a call passes. A variable that is left out has its default, or else is unknown.
pub type Arguments = BTreeMap<Name, Argument>;

#[derive(Clone)]
pub enum Argument {
    Unknown,
    Known(Value),
    /// Collections with unknown parts.
    List(Vec<Self>),
    Map(BTreeMap<Name, Self>),
}

/// An instance that a module makes, or with a key that is not known, several.
#[derive(Clone)]
pub struct Object {
    pub address: Address,
    /// Otherwise it depends on something unknown.
    pub is_certain: bool,
}

impl Module {
    /// Arguments that stand for those of every caller.
    pub fn any_arguments(&self) -> Arguments {
        self.variables.keys().map(|name| (name.clone(), Argument::Unknown)).collect()
    }

    pub fn validations_of(&self, variable: &str) -> &[Validation] {
        self.variables.get(variable).map_or(&[], |variable| &variable.validations)
    }

    pub fn block(&self, steps: &[Step]) -> Option<&Block> {
        self.blocks.get(&Address::block_of(steps))
    }

    /// An address as far as the code shows it: up to the call of an unseen module.
    pub fn visible_part<'a>(&self, address: &'a [Step]) -> &'a [Step] {
        let mut starts = (1..address.len()).map(|length| &address[..length]);
        let is_unseen = |block: &Block| matches!(block.content, Content::Unseen(_));
        starts.find(|start| self.block(start).is_some_and(is_unseen)).unwrap_or(address)
    }
}
