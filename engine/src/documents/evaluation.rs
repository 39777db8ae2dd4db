//! What the expressions in an instance come to. A format works that out on request, since few of them matter to a check.

use super::{Instance, Tree};
use crate::budget::{Budget, Exhausted};

/// The only key in the specimen of a map.
pub const ANY_KEY: &str = "(any)";

/// The variables, locals and calls that the code of a workspace is made of.
pub trait Program: Send + Sync {
    fn evaluator(&self, budget: &Budget) -> Box<dyn Evaluate + '_>;
}

pub trait Evaluate {
    /// Shows `see` each run of an instance, with only the wanted arguments evaluated.
    ///
    /// The result is false if there is nothing to evaluate, or some runs are missing.
    fn runs(&self, instance: &Instance, is_wanted: &dyn Fn(&str) -> bool, see: &mut dyn FnMut(Run)) -> bool;

    /// The first limit that has left something unknown since the last call.
    fn limit_reached(&self) -> Option<Exhausted>;
}

/// An instance as one chain of callers, with one set of inputs, makes it.
pub struct Run {
    pub basis: Basis,
    pub address: String,
    /// The file that gives the variables of the root their values.
    pub inputs: Option<u32>,
    /// It is not known whether the instance is made at all.
    pub may_be_absent: bool,
    /// Between them they show each value that an argument may have.
    pub ways: Vec<Way>,
}

/// What is taken for known of the variables that no code sets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Only the type of any variable, as when code is validated. Each block counts once, whether or not it is made.
    Types,
    /// What a file gives them, and the defaults of the others.
    Inputs,
    /// Nothing, where it is plain that their values come from somewhere else.
    Unseen,
    /// Nothing, though the code runs without any value being given.
    Overridden,
    /// Their defaults. It follows a run on one of the last two bases.
    Defaults,
}

pub struct Way {
    pub value: Tree,
    /// The same, with made-up values where only a type is known. They are as unlike as that type allows.
    pub specimens: Vec<Tree>,
}

impl Tree {
    /// Whether any part of it is unknown, or is generated.
    pub fn has_expressions(&self) -> bool {
        self.is_unknown()
            || self.form == super::Form::GeneratedBlocks
            || self.items().iter().any(Self::has_expressions)
            || self.members().iter().any(|(_, member)| member.has_expressions())
    }
}
