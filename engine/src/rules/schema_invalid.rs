use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SchemaInvalid {
    Refused(String),
    Misread(String),
    TooLarge { bytes: usize, limit: usize },
    ModuleRefused(String),
    DefaultRefused { rule: String },
}

pub(super) const REFUSED: &str = "makes the API server refuse the whole definition";

impl Definition for SchemaInvalid {
    const DOC: Doc = Doc {
        id: "schema-invalid",
        meaning: "A CRD's schema is not one that the API server takes, or not as it was meant. Or a module is one that `init` or `plan` refuses.",
        hurts: "Breaking if the server refuses the CRD; a warning if a keyword is dropped, no object can satisfy the schema, or the CRD is too large for a client-side apply. Breaking for a module, except for a default that fails its own validation.",
        example: "A default that is not among the field's `enum` values.",
        remedy: "Mend the schema as the message says.",
    };
    const NATURE: Nature = Nature::Fault;

    fn severity(&self) -> Severity {
        match self {
            Self::Refused(_) | Self::ModuleRefused(_) => Severity::Breaking,
            Self::Misread(_) | Self::DefaultRefused { .. } | Self::TooLarge { .. } => Severity::Warning,
        }
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::Config]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        // A definition with a fault cannot be installed, wherever the fault is.
        Impact::as_found_if(encounter.is_written_instance() && !matches!(self, Self::DefaultRefused { .. }))
    }

    fn wording(&self) -> Wording {
        match self {
            Self::Refused(cause) => Wording::new(REFUSED).because(cause),
            Self::ModuleRefused(cause) => Wording::new("is refused by `init` or `plan`")
                .because(cause)
                .fix("Mend the module as the message says."),
            Self::DefaultRefused { rule } => Wording::new(format!("has a default that fails `{rule}`"))
                .because("a call that leaves it out is refused")
                .fix("Change the default, or take it away to make the variable required."),
            Self::Misread(cause) => {
                Wording::new("is accepted by the API server, but not as it was meant").because(cause)
            }
            Self::TooLarge { bytes, limit } => Wording::new("is too large for a client-side `kubectl apply`")
                .because(format!(
                    "the copy that it keeps makes {bytes} bytes of annotations, and the limit is {limit}"
                ))
                .fix("Install it with `kubectl apply --server-side`, or shorten its descriptions."),
        }
    }
}
