use super::{Definition, Doc, Encounter, Impact, LostAddress, Nature, Wording};
use crate::model::{Affects, Name, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EntityRemoved {
    /// Its users lose it.
    InUse { is_resource: bool, notice: Option<Name>, api_version: Option<LostApiVersion> },
    /// An API version that nobody writes: it was no longer served, or the files at hand use another one.
    /// `storage_in` names an earlier release that stored objects in it.
    DroppedVersion { was_served: bool, was_stored: bool, storage_in: Option<String> },
    /// A named type that no entity used.
    UnusedType,
    /// A resource of a module.
    Address(LostAddress),
}

/// What became of an API version that was served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LostApiVersion {
    NoLongerServed,
    Dropped,
    DroppedWithDefinition,
}

const WHILE_STORED: &str = "a cluster that ever stored it refuses the new definition";
const MOVE_CLIENTS: &str = "Move manifests and clients to a version that is served.";
const MIGRATE: &str =
    "Rewrite stored objects in the storage version, then take this one out of `status.storedVersions`.";

impl Definition for EntityRemoved {
    const DOC: Doc = Doc {
        id: "entity-removed",
        meaning: "A resource, data source, function or other entity is gone.",
        hurts: "Breaks every configuration that uses it and every state that holds it. A named type that nothing in the schema uses is a warning. In a module, the plan destroys the resource in every caller, unless a `removed` block forgets it.",
        example: "The resource `orchard_legacy_lb` no longer exists.",
        remedy: "Stop using it, and remove it from state, before you upgrade.",
    };
    const NATURE: Nature = Nature::Removal;

    fn severity(&self) -> Severity {
        match self {
            Self::DroppedVersion { was_stored: false, storage_in: None, .. } | Self::UnusedType => {
                Severity::Warning
            }
            Self::DroppedVersion { .. } | Self::InUse { .. } => Severity::Breaking,
            Self::Address(lost) => lost.severity(),
        }
    }

    fn affects(&self) -> &'static [Affects] {
        match self {
            Self::DroppedVersion { .. } | Self::Address(_) => &[Affects::State],
            Self::InUse { .. } | Self::UnusedType => &[],
        }
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        Impact::as_found_if(matches!(encounter, Encounter::Instance { .. }))
    }

    fn wording(&self) -> Wording {
        match self {
            Self::InUse { is_resource, notice, api_version } => {
                let mut wording = Wording::new("was removed");
                if !is_resource {
                    wording = wording.fix("Stop using it before you upgrade.");
                }
                if let Some(lost) = api_version {
                    wording = lost.explain(wording);
                }
                wording.with_notice(Self::DOC, notice.as_deref())
            }
            Self::DroppedVersion { was_served, storage_in, .. } => Wording {
                postscript: storage_in
                    .as_ref()
                    .map(|release| format!("It was the storage version in {release}.")),
                ..Wording::new(if *was_served {
                    "is dropped from the definition"
                } else {
                    "was not served, and is now dropped from the definition"
                })
                .because(WHILE_STORED)
                .fix(MIGRATE)
            },
            Self::Address(lost) => lost.wording(),
            Self::UnusedType => Wording::new("was removed; nothing in the schema used it")
                .fix("Stop naming this class in your code."),
        }
    }
}

impl LostApiVersion {
    pub(super) fn explain(self, wording: Wording) -> Wording {
        match self {
            Self::NoLongerServed => Wording::new("is no longer served").fix(MOVE_CLIENTS),
            Self::Dropped => wording.because(WHILE_STORED).fix(format!("{MOVE_CLIENTS} {MIGRATE}")),
            Self::DroppedWithDefinition => wording.fix("Delete or replace its objects before you upgrade."),
        }
    }
}
