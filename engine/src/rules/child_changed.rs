use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Name, Severity};

/// Each is a source with its version, or none for code that came with the module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChildChanged {
    pub before: Option<Name>,
    pub after: Option<Name>,
}

impl Definition for ChildChanged {
    const DOC: Doc = Doc {
        id: "child-changed",
        meaning: "A module calls another source, or another version, of a module whose code was not given.",
        hurts: "A warning: the addresses and requirements within that module were not compared.",
        example: "`module.keys` was `orchard/keys/cloud` 2.1.0 and is now 3.0.0.",
        remedy: "Compare the two versions of that module too.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::State]
    }

    fn meets(&self, _: Encounter) -> Option<Impact> {
        None
    }

    fn wording(&self) -> Wording {
        let [before, after] =
            [&self.before, &self.after].map(|source| source.as_deref().unwrap_or("local code"));
        Wording::new(format!("was {before} and is now {after}"))
            .because("what that does to its resources was not checked")
            .showing(before, after)
    }
}
