use super::wording::authors_message;
use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Invalidity, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InvalidValue {
    /// Without a change behind it, a missing key is just a fault of the document.
    Missing,
    Refused(Invalidity),
}

impl Definition for InvalidValue {
    const DOC: Doc = Doc {
        id: "invalid-value",
        meaning: "A document holds a value that the new version refuses.",
        hurts: "Breaking. It is a warning if the old version refuses it too, and undecided if a rule about it cannot be run.",
        example: "`cloud` is not one of \"local\" and \"nimbus\".",
        remedy: "Change the value to one that the new version takes.",
    };
    const NATURE: Nature = Nature::Usage;

    fn severity(&self) -> Severity {
        Severity::Breaking
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, _: Encounter) -> Option<Impact> {
        None
    }

    fn wording(&self) -> Wording {
        match self {
            Self::Missing => Wording::of_document("is required, and is left out"),
            Self::Refused(invalidity) => Wording::of_document(describe(invalidity)),
        }
    }
}

fn describe(invalidity: &Invalidity) -> String {
    match invalidity {
        Invalidity::Described(predicate) => predicate.clone(),
        Invalidity::NoAlternative => "matches none of its alternatives".to_owned(),
        Invalidity::Null => "must not be null".to_owned(),
        Invalidity::RepeatedItem => "holds the same item or key twice".to_owned(),
        Invalidity::Format(format) => format!("must have the format {format}, which is not checked in full"),
        Invalidity::FailsRule(rule) => format!("fails the rule `{}`{}", rule.source, authors_message(rule)),
        Invalidity::RuleRaisesError(rule) => {
            format!("makes the rule `{}` fail with an error, as reading an absent field does", rule.source)
        }
        Invalidity::RuleCannotRun(rule) => {
            format!("must pass the rule `{}`, which cannot be run here", rule.source)
        }
        Invalidity::RuleTakesTooLong(rule, limit) => {
            format!("must pass the rule `{}`, which cannot be run within {limit}", rule.source)
        }
        Invalidity::NoValidator => "could not be used to validate the document".to_owned(),
    }
}
