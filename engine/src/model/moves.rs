//! That something lives on elsewhere, and why that is thought.

use super::{Confidence, Path};

/// A move that is known from elsewhere than the two schemas. Only the names on its paths count.
#[derive(Clone)]
pub struct Rename {
    pub from: Path,
    pub to: Path,
    pub confidence: Confidence,
    pub evidence: Evidence,
}

/// One reason to take something for the target of a move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Evidence {
    /// The annotations from this source declare it.
    Annotations(String),
    /// The releases in between show it, one hop after another.
    Releases(Vec<Hop>),
    Alias,
    DeprecationNotice,
    /// It was deprecated, and the target was the only input that could not be set beside it.
    Conflict,
    SameName,
    SameWords,
    SimilarNames,
    OneLetterApart,
    /// Both hold this type.
    SameType(String),
    SharedFields {
        kept: usize,
        total: usize,
    },
    SharedAttributes {
        percent: u8,
    },
    /// Templates print both between the same text.
    SamePlace,
    SameDescription,
    /// Two resources have one type, or two calls one source.
    SameSort(String),
    /// Two outputs give the same expression.
    SameExpression,
    /// Two variables are passed to the same argument of a resource.
    SameArgument,
    /// Two resources have this share of their arguments in common.
    SameSettings {
        percent: u8,
    },
    TargetIsNew,
    DeprecatedBesideTarget,
    /// The provider filled in both while they stood side by side, and no longer fills in the target.
    TookOver,
}

/// The move that one release made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    pub to: String,
    pub version: String,
}
