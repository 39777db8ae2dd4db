use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Name, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyUnread {
    /// The key beside it with the nearest name.
    pub closest: Option<Name>,
}

impl Definition for KeyUnread {
    const DOC: Doc = Doc {
        id: "key-unread",
        meaning: "A values file sets a key that neither version of the chart reads, or a call passes one that both versions of the module drop.",
        hurts: "A warning: it is ignored without a word, so whatever it was meant to do does not happen.",
        example: "`replicaCuont` is set, and the chart reads `replicaCount`.",
        remedy: "Mend its name or its indentation, or remove it.",
    };
    const NATURE: Nature = Nature::Usage;

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, _: Encounter) -> Option<Impact> {
        None
    }

    fn wording(&self) -> Wording {
        let wording = Wording::of_document("is read by neither version, and has no effect");
        match &self.closest {
            Some(closest) => wording.fix(format!("The nearest key that is read is `{closest}`.")),
            None => wording,
        }
    }
}
