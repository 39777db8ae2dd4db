//! What a result says nothing about.

use std::collections::{BTreeMap, BTreeSet};

use super::{EntityId, EntityKind, Name};
use crate::budget::Exhausted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotChecked {
    /// What no file of some kind can show, in the words of its format.
    BlindSpot(&'static str),
    /// Annotations from these sources fill some of the blind spots.
    Annotated(Vec<String>),
    /// A provider's source told nothing of this many entities.
    Unannotated {
        source: String,
        count: usize,
        first: String,
    },
    /// A bundle held this many documents that are no definitions.
    OtherDocuments(usize),
    ForeignTypes {
        count: usize,
        first: Name,
    },
    OutsideReferences {
        count: usize,
        first: Name,
    },
    /// Files of a folder that its schema does not refer to.
    UnusedFiles {
        count: usize,
        first: Name,
    },
    /// Where the values of the dependencies are that a chart lists and does not hold.
    MissingDependencies(Vec<String>),
    MissingTemplates {
        count: usize,
        first: Name,
    },
    /// These templates hold definitions that cannot be read without rendering them.
    TemplatedDefinitions(Vec<String>),
    /// The new file may have left out every entity of this kind.
    MissingSection(EntityKind),
    /// So much came and went in these entities, or beside them, that only like names were tried as targets of moves.
    DistantMoves {
        count: usize,
        first: EntityId,
    },
    /// How many instances each other provider or group has.
    SkippedInstances(BTreeMap<String, usize>),
    /// A search of a folder found this many files of other kinds.
    SkippedFiles(usize),
    AbsentModules {
        addresses: BTreeSet<String>,
        installed_in: &'static str,
    },
    /// This limit left the values of some expressions unknown.
    Unevaluated(Exhausted),
    UnknownImmutableValues(usize),
    RemoteModules(BTreeSet<String>),
    /// A module makes these calls of modules whose code did not come with it.
    UnseenChildren(BTreeSet<String>),
    /// These calls were not taken for calls of the module at hand.
    OtherCalls(BTreeSet<String>),
    UnreachedDirectories(BTreeSet<String>),
    /// The source of a provider, at one version, told nothing.
    ProviderSource {
        provider: String,
        cause: String,
    },
    /// The store could not be asked, for this reason.
    StoredVersions(String),
    /// These dependencies take their version from a variable or a template.
    ComputedVersions(BTreeSet<String>),
    /// These files of a checkout are too large, or are links that lead out of it.
    FilesLeftOut(BTreeSet<String>),
    NoBumpSince(String),
}
