//! Why the objects at an address of a module do not survive an upgrade, which a removal and a move both tell.

use super::Wording;
use crate::model::Severity;
use crate::model::module::{Disposal, Repetition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LostAddress {
    /// No block has the address, and nothing says what became of it.
    Undeclared,
    /// The same for the call of a module whose code was not given, and which may make nothing.
    UnseenCall,
    /// Its instances have another kind of key.
    Repetition { before: Repetition, after: Repetition },
    /// The same arguments give it other keys, or fewer.
    Keys,
    /// Keys that callers choose meet keys that the code names, so only a caller's state tells.
    SomeKeys,
    /// The same arguments no longer give it any instance.
    SwitchedOff,
    /// A `removed` block names it.
    Removed(Disposal),
    /// An earlier version had it, and the `moved` block that led on from it is gone.
    MoveDropped,
}

const NO_MOVE: &str = "no `moved` block leads on from it";
const DESTROYED: &str = "the plan destroys what it made";
const MOVE_EACH: &str =
    "Add a `moved` block for each instance, in the module if its keys are fixed, or else in each caller.";

impl LostAddress {
    pub fn severity(self) -> Severity {
        match self {
            Self::UnseenCall | Self::SomeKeys => Severity::Undecided,
            Self::Removed(Disposal::Unsaid) | Self::MoveDropped => Severity::Warning,
            Self::Removed(Disposal::Forget) => Severity::Info,
            Self::Undeclared
            | Self::Repetition { .. }
            | Self::Keys
            | Self::SwitchedOff
            | Self::Removed(Disposal::Destroy) => Severity::Breaking,
        }
    }

    /// Whether its block is still there.
    pub fn is_about_keys(self) -> bool {
        matches!(self, Self::Repetition { .. } | Self::Keys | Self::SomeKeys)
    }

    pub(super) fn wording(self) -> Wording {
        match self {
            Self::Undeclared => Wording::new("is no longer declared, and no `moved` or `removed` block names it")
                .because(DESTROYED)
                .fix("To keep the object, add a `moved` block that leads to its new address, or a `removed` block with `destroy = false`."),
            Self::UnseenCall => Wording::new("is no longer called, and no `moved` or `removed` block names it")
                .because("the plan destroys whatever it made, and its code was not given")
                .fix("If it made any resource, add a `moved` block, or a `removed` block with `destroy = false`."),
            Self::Repetition { before, after } => {
                let lost = match (before, after) {
                    (Repetition::Count, Repetition::Single) => "every instance but `[0]`",
                    _ => "each instance that no `moved` block names",
                };
                Wording::new(format!("went from {} to {}", spelled(before), spelled(after)))
                    .because(format!("the plan destroys {lost}"))
                    .showing(spelled(before), spelled(after))
                    .fix(MOVE_EACH)
            }
            Self::Keys => Wording::new("has other keys for the same arguments")
                .because("the plan destroys the instances whose key is gone")
                .fix(MOVE_EACH),
            Self::SomeKeys => Wording::new("keeps only the instances that have certain keys")
                .because("which keys a caller has is not known here")
                .fix("Check a caller's state with `impact`, and add a `moved` block for each instance that is left."),
            Self::SwitchedOff => Wording::new("is no longer made for the same arguments")
                .because(DESTROYED)
                .fix("To keep the object, set the variables that its `count` or `for_each` now depends on."),
            Self::Removed(Disposal::Forget) => Wording::new("is forgotten by a `removed` block")
                .because("the object stays, and is no longer managed")
                .fix("Import it elsewhere, if it should stay managed."),
            Self::Removed(Disposal::Destroy) => Wording::new("is destroyed by a `removed` block")
                .fix("To keep the object, take it out of the state before you upgrade."),
            Self::Removed(Disposal::Unsaid) => Wording::new("is named by a `removed` block without `destroy`")
                .because("OpenTofu forgets the object, and Terraform destroys it")
                .fix("Say which is meant, with `lifecycle { destroy = false }` or `true`."),
            Self::MoveDropped => Wording::new("is an earlier address, whose `moved` block is gone")
                .because("the plan destroys it for callers who skip the old version")
                .fix("Keep the `moved` block, or have callers apply the old version first."),
        }
    }

    /// The same, where its objects seem to belong at `to`.
    pub(super) fn wording_with_target(self, to: &str) -> Wording {
        match self {
            Self::Undeclared | Self::UnseenCall => Wording::new(format!(
                "is gone, and is probably `{to}` now"
            ))
            .because(format!("{NO_MOVE}, so {DESTROYED}"))
            .fix(format!(
                "Add a `moved` block that leads to `{to}`, with one for each instance if their keys differ."
            )),
            _ => self.wording(),
        }
    }
}

fn spelled(repetition: Repetition) -> &'static str {
    match repetition {
        Repetition::Single => "a single instance",
        Repetition::Count => "`count`",
        Repetition::ForEach => "`for_each`",
    }
}
