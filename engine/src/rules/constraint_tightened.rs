use super::wording::authors_message;
use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::documents::Form;
use crate::model::{Affects, Bounds, Enforcement, Invalidity, Name, QuotedRule, Reason, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstraintTightened {
    PlainValuesOnly,
    ItemCount {
        before: Bounds,
        after: Bounds,
    },
    /// A format that is only an annotation.
    Format(Name),
    /// A format that gives numbers a range.
    NumberFormat(&'static str),
    Condition(Condition),
    /// A module's variable has a new validation, perhaps in place of this earlier condition.
    Validation {
        rule: QuotedRule,
        earlier: Option<String>,
    },
    NullRefused,
    /// No single place shows it, and a witness does.
    AsAWhole,
    /// A document has too many or too few items, and no change explains that.
    Refused {
        count: u64,
        allowed: Bounds,
    },
}

/// A condition that a validator enforces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    /// The one of the same sort that the old version had.
    pub before: Option<String>,
    pub after: String,
    /// Whether naming the old one tells anything.
    pub replaces: bool,
    pub is_about_keys: bool,
    /// It limits the keys of an object that could have none.
    pub loses_nothing: bool,
}

const NEW_CONDITIONS: &str = "has new conditions";

impl Definition for ConstraintTightened {
    const DOC: Doc = Doc {
        id: "constraint-tightened",
        meaning: "An input keeps its type but accepts less: a narrower range, length, pattern or format, fewer keys, no duplicates, or only values known in advance.",
        hurts: "Breaks configurations outside the new limits.",
        example: "`listener` allowed any number of blocks and now allows at most 1.",
        remedy: "Bring your values within the new limits.",
    };
    const NATURE: Nature = Nature::Change;
    const ENFORCEMENT: Option<Enforcement> = Some(Enforcement::Value);

    fn severity(&self) -> Severity {
        match self {
            Self::Format(_) | Self::Condition(Condition { loses_nothing: true, .. }) => Severity::Warning,
            _ => Severity::Breaking,
        }
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::Config]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        match encounter {
            Encounter::Refused(Reason::ItemCount { .. }) => Some(Impact::AsFound),
            Encounter::Refused(Reason::Invalid(Invalidity::Null)) => {
                Impact::as_found_if(*self == Self::NullRefused)
            }
            Encounter::Refused(Reason::Invalid(Invalidity::FailsRule(failed))) => {
                Impact::as_found_if(matches!(self, Self::Validation { rule, .. } if rule == failed))
            }
            Encounter::Set(given) if given.value.form == Form::GeneratedBlocks => {
                Some(Impact::Noted(Severity::Undecided, "how many blocks it generates is not known here"))
            }
            Encounter::Set(given) if given.value.is_unknown() => Some(Impact::UNKNOWN_VALUE),
            _ => None,
        }
    }

    fn wording(&self) -> Wording {
        match self {
            Self::PlainValuesOnly => Wording::new("now takes only plain values")
                .because("the output of another resource is refused")
                .showing("any input", "plain value")
                .fix("Pass a value that is known before the deployment runs."),
            Self::ItemCount { before, after } => {
                let (before, after) = (describe(*before), describe(*after));
                Wording::new(format!("took {before} items and now takes {after}")).showing(before, after)
            }
            Self::Format(format) => Wording::new(format!("now has the format {format}"))
                .because("validators that assert formats refuse other strings"),
            Self::NumberFormat(format) => Wording::new(NEW_CONDITIONS)
                .because(format!("the range of {format}, which Kubernetes enforces from 1.36 on"))
                .after(format),
            Self::Condition(condition) => condition.wording(),
            Self::Validation { rule, earlier } => {
                Wording::new(format!("must pass `{}`{}", rule.source, authors_message(rule)))
                    .showing(earlier.as_deref().unwrap_or("no validation"), &rule.source)
            }
            Self::NullRefused => Wording::new("no longer takes null").fix("Pass a value."),
            Self::AsAWhole => Wording::new(NEW_CONDITIONS)
                .fix("Compare your documents with the witness, which is now refused."),
            Self::Refused { count, allowed } => Wording::new(match allowed.max {
                Some(max) if *count > max => format!("has {count} items, and takes at most {max}"),
                _ => format!("has {count} items, and takes at least {}", allowed.min),
            }),
        }
    }
}

impl Condition {
    fn wording(&self) -> Wording {
        let Self { before, after, .. } = self;
        let clause = match before {
            Some(before) if self.replaces => format!("{after}, in place of {before}"),
            _ => after.clone(),
        };
        let wording = Wording::new(NEW_CONDITIONS)
            .because(clause)
            .because_if(self.loses_nothing, "it declares no keys and allows no others, so nothing is lost")
            .showing(before.as_deref().unwrap_or("no limit"), after);
        if self.is_about_keys { wording.fix("Remove or mend the keys that no longer fit.") } else { wording }
    }
}

fn describe(bounds: Bounds) -> String {
    match bounds {
        Bounds { min: 0, max: None } => "any number of".to_owned(),
        Bounds { min, max: None } => format!("at least {min}"),
        Bounds { min: 0, max: Some(max) } => format!("at most {max}"),
        Bounds { min, max: Some(max) } => format!("{min} to {max}"),
    }
}
