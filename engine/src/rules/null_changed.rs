use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NullChanged {
    pub now_means_default: bool,
}

impl Definition for NullChanged {
    const DOC: Doc = Doc {
        id: "null-changed",
        meaning: "A module's variable that has a default gained or lost `nullable = false`, which makes null stand for the default.",
        hurts: "A warning for callers that pass null: the module sees another value, and nothing says so.",
        example: "`retention = null` meant no limit, and now means the default of 30.",
        remedy: "Pass the value that you mean.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::Config]
    }

    fn meets(&self, _: Encounter) -> Option<Impact> {
        // To every other rule, null is the same as leaving out.
        None
    }

    fn wording(&self) -> Wording {
        Wording::new(if self.now_means_default {
            "now takes null for its default"
        } else {
            "no longer takes null for its default"
        })
    }
}
