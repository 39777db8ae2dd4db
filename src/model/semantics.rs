//! What a format does differently, supplied by its reader so that rules need not know formats.

use super::{Node, Side};
use crate::report::Rule;

pub trait Semantics: Sync {
    /// What becomes of `side` when a value of type `old` turns into one of type `new`.
    ///
    /// Only the outermost level is judged: the walker compares elements and fields itself.
    fn convert(&self, old: Node, new: Node, side: Side) -> Conversion;

    /// Whether a scalar may stand for another that is spelled the same, as `"5"` for `5`.
    fn converts_scalars(&self) -> bool {
        false
    }

    /// What happens when an input is used as the output of the same name, at the outermost level.
    fn fill(&self, _input: Node, _output: Node) -> Option<Mismatch> {
        None
    }

    /// What becomes of those who read a value that has turned sensitive.
    fn read_sensitive(&self) -> Conversion {
        Conversion::Exact
    }

    /// What becomes of those who leave out an input whose default changes.
    fn change_default(&self) -> Conversion {
        Conversion::Converts("this affects whoever leaves it out")
    }

    /// What happens to an edit of an immutable value.
    fn edit_immutable(&self) -> &'static str {
        "a change now replaces the resource"
    }

    /// Whether a key that no schema declares passes validation, and then has no effect.
    fn ignores_unknown_keys(&self) -> bool {
        false
    }

    /// What a break of `rule` comes to on this minor version of the platform.
    fn on_platform(&self, _rule: Rule, _minor: u32) -> Conversion {
        Conversion::Exact
    }
}

/// Each variant but the first says why, in a clause that can end a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    Exact,
    Converts(&'static str),
    Unknown(&'static str),
    Fails(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    SilentlyWrong(&'static str),
    Crash(&'static str),
}

/// Something that only some files show. A change in it counts only if both versions show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Defaults,
    Deprecation,
    /// Which values force replacement, beyond what the format itself enforces.
    Immutability,
    /// Integers as distinct from other numbers.
    Integers,
    /// Size limits on collections that are not blocks.
    AttributeSizes,
    /// Which outputs are always present.
    OutputPresence,
    Sensitivity,
}
