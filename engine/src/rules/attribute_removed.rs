use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Name, Reason, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttributeRemoved {
    Gone {
        r#type: String,
        notice: Option<Name>,
    },
    /// A schema that has a validator no longer declares it. Documents that set it are refused, or else it is ignored.
    Undeclared {
        r#type: String,
        is_ignored: bool,
    },
    /// Inputs and outputs are separate types, and it left only the outputs.
    NoLongerOutput {
        r#type: String,
    },
    /// No template reads it.
    NoLongerRead,
    /// Templates wrote out all that its parent holds, and now pick some keys.
    NoLongerWhole,
    /// A chart's schema does not allow it.
    Refused,
    /// The same, and Helm adds it to the values of every dependency.
    AlwaysGiven,
    /// A module took any key here, and its type now drops this one.
    Dropped,
    /// It moved at its shortest path, and has no such target at this one.
    WithoutTarget,
    /// A document holds a key that no change explains.
    UnknownKey,
    /// An expression reads an attribute that no change explains.
    UnknownAttribute,
}

pub(super) const IGNORED: &str = "documents that set it stay valid, but the setting is ignored";

impl Definition for AttributeRemoved {
    const DOC: Doc = Doc {
        id: "attribute-removed",
        meaning: "An attribute or block is gone. What was inside it is not reported again.",
        hurts: "Breaks configurations that set it and expressions that read it, also where the key is now silently ignored. Terraform state that holds it still plans, but `show -json` fails until the next apply.",
        example: "`legacy_mode` no longer exists.",
        remedy: "Stop setting and reading it.",
    };
    const NATURE: Nature = Nature::Removal;

    fn severity(&self) -> Severity {
        Severity::Breaking
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        meets_removal(encounter)
    }

    fn wording(&self) -> Wording {
        match self {
            Self::Gone { r#type, notice } => {
                Wording::new("was removed").before(r#type).with_notice(Self::DOC, notice.as_deref())
            }
            Self::Undeclared { r#type, is_ignored } => Wording::new("was removed")
                .because_if(*is_ignored, IGNORED)
                .before(r#type)
                .fix("Stop setting it."),
            Self::NoLongerOutput { r#type } => {
                Wording::new("is no longer an output, though it can still be set")
                    .before(r#type)
                    .fix("Read the value from where you set it.")
            }
            Self::NoLongerRead => Wording::new("is no longer read").because(IGNORED).fix("Stop setting it."),
            Self::NoLongerWhole => Wording::new("is no longer passed on whole")
                .because("any key that the templates do not name is ignored")
                .fix("Set only the keys that the new version reads."),
            Self::Refused => Wording::new("is not allowed by the chart's schema").fix("Stop setting it."),
            Self::AlwaysGiven => Wording::new("is not allowed by the chart's schema")
                .because("Helm gives it to every dependency, so the chart cannot be one")
                .fix(
                    "Have the schema declare `global`. Until then, pass `--skip-schema-validation` to Helm.",
                ),
            Self::Dropped => Wording::new("is not among the keys that the new type declares")
                .because("the call stays valid, and its value is dropped")
                .fix("Set only the keys that the new version declares."),
            Self::WithoutTarget => Wording::new("was removed"),
            Self::UnknownKey => Wording::new("is not known to the new version"),
            Self::UnknownAttribute => Wording::new("can no longer be read this way"),
        }
    }
}

/// A removal and a move meet users' files alike.
pub(super) fn meets_removal(encounter: Encounter) -> Option<Impact> {
    Impact::as_found_if(match encounter {
        Encounter::Refused(reason) => is_about_key(reason),
        // A validator may let an unknown key pass, which then has no effect.
        Encounter::Set(given) => given.is_validated() && !given.is_still_declared(),
        _ => false,
    })
}

pub(super) fn is_about_key(reason: &Reason) -> bool {
    matches!(reason, Reason::UnknownKey | Reason::UnknownAttribute | Reason::ReadOnly)
}
