use super::{Definition, Doc, Encounter, GivenValue, Impact, Listing, Nature, Wording};
use crate::documents::{Role, Tree};
use crate::model::{Affects, Enforcement, Invalidity, Reason, Severity, Side};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EnumNarrowed {
    /// An input, or with `is_input` false an output, lost values.
    Lost { lost: Listing, before: Listing, after: Listing, is_input: bool },
    /// Any value of this scalar type was allowed.
    Introduced { before: String, after: Listing },
    /// A validator lists values where this type stood.
    Listed { before: String, after: Listing },
    /// These values were allowed in any case.
    CaseMatters(Listing),
    /// A document holds no value of this enum, and no change explains that.
    Refused(String),
}

impl Definition for EnumNarrowed {
    const DOC: Doc = Doc {
        id: "enum-narrowed",
        meaning: "Fewer values are allowed, or named, than before.",
        hurts: "Breaks those who set a dropped value, or name its SDK constant. On an output it is a warning.",
        example: "`sku` no longer allows \"Basic\".",
        remedy: "Switch to a value that remains.",
    };
    const NATURE: Nature = Nature::Change;
    const ENFORCEMENT: Option<Enforcement> = Some(Enforcement::Value);

    fn severity(&self) -> Severity {
        if let Self::Lost { is_input: false, .. } = self { Severity::Warning } else { Severity::Breaking }
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        match encounter {
            Encounter::Refused(Reason::NotListed(_)) => Some(Impact::AsFound),
            // A module's validation lists the values.
            Encounter::Refused(Reason::Invalid(Invalidity::FailsRule(_))) => Some(Impact::AsFound),
            Encounter::Set(given) => self.meets_value(given),
            _ => None,
        }
    }

    fn wording(&self) -> Wording {
        let switch_to = |after: &Listing| format!("Switch to a value that remains: {after}.");
        match self {
            Self::Lost { lost, before, after, is_input } => {
                let fix = if *is_input {
                    switch_to(after)
                } else {
                    "Stop comparing it with the dropped values.".to_owned()
                };
                Wording::new(format!("no longer lists {lost}")).showing(before, after).fix(fix)
            }
            Self::Introduced { before, after } => {
                Wording::new(format!("allowed any {before} and now allows only {after}"))
                    .showing(before, after)
            }
            Self::Listed { before, after } => {
                Wording::new(format!("now allows only {after}")).showing(before, after).fix(switch_to(after))
            }
            Self::CaseMatters(after) => {
                Wording::new(format!("allowed its values in any case and now allows only {after}"))
                    .showing("any case", after)
                    .fix(format!("Spell the value exactly as it is listed: {after}."))
            }
            Self::Refused(r#type) => Wording::new(format!("is not a value of {type}")),
        }
    }
}

impl EnumNarrowed {
    fn meets_value(&self, given: &GivenValue) -> Option<Impact> {
        if given.is_validated() && !given.value.is_unknown() {
            // A stored copy is never put to the validator.
            return Impact::as_found_if(given.role == Role::Recorded && !given.fits(Side::Input));
        }
        let is_unknown = given.value.is_unknown() || given.value.items().iter().any(Tree::is_unknown);
        (self.severity().may_break() && is_unknown).then_some(Impact::UNKNOWN_VALUE)
    }
}
