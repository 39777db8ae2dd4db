use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::documents::Purpose;
use crate::model::{Affects, Effect, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BecameSensitive {
    pub effect: Effect,
}

impl Definition for BecameSensitive {
    const DOC: Doc = Doc {
        id: "became-sensitive",
        meaning: "An output is now treated as a secret.",
        hurts: "In Terraform it breaks root outputs that pass it on, and a `for_each` over it, which fail at plan. In Pulumi it is a warning.",
        example: "`connection_string` is now sensitive.",
        remedy: "Mark the outputs that pass it on as sensitive too.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        self.effect.severity
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::References]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        let Encounter::Read(reference) = encounter else { return None };
        if reference.purpose == Purpose::PlainOutput {
            return Impact::as_found_if(reference.passes_change || reference.holds_change);
        }
        if reference.purpose == Purpose::Keys {
            return Impact::as_found_if(reference.passes_change);
        }
        reference.passes_change.then_some(Impact::Rated(Severity::Warning))
    }

    fn wording(&self) -> Wording {
        Wording::new("is now sensitive").because(self.effect.clause).showing("plain", "sensitive")
    }
}
