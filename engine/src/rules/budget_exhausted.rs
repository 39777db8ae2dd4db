use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::budget::Exhausted;
use crate::model::{Affects, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BudgetExhausted(pub Exhausted);

impl Definition for BudgetExhausted {
    const DOC: Doc = Doc {
        id: "budget-exhausted",
        meaning: "An entity or a document was too intricate to check within the work budget. The message names the limit.",
        hurts: "Unknown, so the finding is undecided.",
        example: "Thousands of types that all refer to each other changed at once.",
        remedy: "Check it on its own, raise the limit, or review it by hand.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        Severity::Undecided
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        Impact::as_found_if(matches!(encounter, Encounter::Instance { .. }))
    }

    fn wording(&self) -> Wording {
        Wording::new(format!("could not be checked within {}", self.0))
    }
}
