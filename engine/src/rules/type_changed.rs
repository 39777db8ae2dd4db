use super::{Definition, Doc, Encounter, GivenValue, Impact, Listing, Nature, ResolvedRead, Wording};
use crate::documents::{Purpose, Tree};
use crate::model::{
    Affects, Conversion, Effect, Enforcement, Kind, Mistype, Name, Node, Reason, Severity, Side,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeChanged {
    pub how: Retyping,
    /// Set where saved state holds the value.
    pub upgrader: Option<Upgrader>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Retyping {
    /// The format says what that does to those who use it.
    Converted {
        before: String,
        after: String,
        effect: Effect,
    },
    /// A validator converts nothing.
    Validated {
        before: String,
        after: String,
    },
    /// A tuple has another length.
    Tuple {
        before: String,
        after: String,
    },
    /// A key that was let through unchecked has this type now.
    NewlyDeclared(String),
    VariantDropped(String),
    /// Alternatives that a validator tells apart are gone, perhaps known by a tag.
    VariantsDropped(Option<Tag>),
    /// A document or an expression does not fit, and no change explains it.
    Refused(Mistype),
}

/// The field that tells a variant from the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Constant { field: Name, value: Listing },
    Condition { field: Name, condition: String },
}

/// Whether the provider gets to upgrade saved state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Upgrader {
    Unknown,
    NotRun { state_version: u64 },
}

impl Definition for TypeChanged {
    const DOC: Doc = Doc {
        id: "type-changed",
        meaning: "A value has another type, nesting or syntax.",
        hurts: "Judged for configuration, references and saved state in turn: breaking if one of them fails, a warning if all convert. State that cannot be decoded is the dangerous case when the state version stays the same, because no upgrader runs.",
        example: "`config_store` was a string and is now a block.",
        remedy: "Rewrite the values you set, and the expressions that read them, for the new type.",
    };
    const NATURE: Nature = Nature::Change;
    const ENFORCEMENT: Option<Enforcement> = Some(Enforcement::Value);

    fn severity(&self) -> Severity {
        if let Retyping::Converted { effect, .. } = self.how { effect.severity } else { Severity::Breaking }
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        match encounter {
            Encounter::Refused(Reason::Mistyped(_)) => Some(Impact::AsFound),
            Encounter::Set(given) => self.meets_value(given),
            // A value of any type is saved with that type, which a value from before lacks.
            Encounter::Saved(given) => {
                let [_, new] = given.nodes(Side::State);
                Impact::as_found_if(new.iter().any(|node| *node.kind() == Kind::Any))
            }
            Encounter::Read(reference)
                if reference.is_exact() && !reference.was.same_content(reference.is) =>
            {
                self.meets_reference(reference)
            }
            _ => None,
        }
    }

    fn wording(&self) -> Wording {
        let wording = self.how.wording();
        let outlook = match self.upgrader {
            None => return wording,
            Some(Upgrader::Unknown) => "Unless the provider upgrades saved state".to_owned(),
            Some(Upgrader::NotRun { state_version }) => {
                format!("The state version stays at {state_version}, so no upgrader runs")
            }
        };
        let remedy = Self::DOC.remedy;
        wording.fix(format!("{remedy} {outlook}: a state that holds a value here must be edited, or the resource imported again."))
    }
}

impl From<Retyping> for TypeChanged {
    fn from(how: Retyping) -> Self {
        Self { how, upgrader: None }
    }
}

impl TypeChanged {
    /// An exact conversion is no change.
    pub fn converted(conversion: Conversion, before: String, after: String) -> Option<Self> {
        Some(Retyping::Converted { before, after, effect: conversion.effect()? }.into())
    }

    /// A value that does not fit is refused already. What is left is one that is not known.
    fn meets_value(&self, given: &GivenValue) -> Option<Impact> {
        match self.severity() {
            _ if given.is_validated() && !given.value.is_unknown() => return None,
            Severity::Warning | Severity::Info => return None,
            Severity::Undecided => return Some(Impact::AsFound),
            Severity::Breaking => {}
        }
        if !given.value.is_unknown() {
            return given.value.items().iter().any(Tree::is_unknown).then_some(Impact::UNKNOWN_VALUE);
        }
        // Whatever the expression gives fitted the old type, which may be enough to tell.
        let [old, new] = given.nodes(Side::Input);
        let (&[old], &[new]) = (&old[..], &new[..]) else { return Some(Impact::UNKNOWN_VALUE) };
        let is_collection = |node: Node| node.element().is_some() || node.is_object();
        let cannot_fit =
            old.scalar().is_some() && is_collection(new) || is_collection(old) && new.scalar().is_some();
        Some(if cannot_fit { Impact::AsFound } else { Impact::UNKNOWN_VALUE })
    }

    /// An expression that takes the value as a whole.
    fn meets_reference(&self, reference: &ResolvedRead) -> Option<Impact> {
        let severity = match (reference.was.kind(), reference.is.kind()) {
            (Kind::Set(_), Kind::List(_)) if reference.purpose == Purpose::Keys => Severity::Breaking,
            (Kind::List(_) | Kind::Set(_), Kind::List(_) | Kind::Set(_))
            | (Kind::Scalar(_), Kind::Scalar(_)) => Severity::Warning,
            (Kind::Object(_), Kind::Object(_)) => return None,
            // It still resolves, and what becomes of it depends on what it is passed to.
            _ => self.severity().max(Severity::Undecided),
        };
        Some(Impact::Rated(severity))
    }
}

impl Retyping {
    fn wording(&self) -> Wording {
        const SWITCH: &str = "Switch to a variant that remains.";
        let changed = |before: &str, after: &str| format!("changed from {before} to {after}");
        let between = |predicate: String, before: &str, after: &str| Wording {
            brief: Some(changed(before, after)),
            ..Wording::new(predicate).showing(before, after)
        };
        match self {
            Self::Converted { before, after, effect } => {
                between(changed(before, after), before, after).because(effect.clause)
            }
            Self::Validated { before, after } => between(changed(before, after), before, after)
                .fix("Rewrite the values you set for the new type."),
            Self::Tuple { before, after } => {
                between(format!("held {before}, which is now {after}"), before, after)
            }
            Self::NewlyDeclared(declared) => {
                between(format!("took any value, and is now declared as {declared}"), "any", declared)
                    .fix("Give it a value of the declared type, or stop setting it.")
            }
            Self::VariantDropped(variant) => {
                Wording::new(format!("no longer accepts the variant {variant}")).before(variant).fix(SWITCH)
            }
            Self::VariantsDropped(tag) => {
                let wording = Wording::new("no longer accepts some of its variants").fix(SWITCH);
                match tag {
                    Some(Tag::Constant { field, value }) => {
                        wording.because(format!("the one whose `{field}` is {value}"))
                    }
                    Some(Tag::Condition { field, condition }) => {
                        wording.because(format!("the one whose `{field}` has {condition}"))
                    }
                    None => wording,
                }
            }
            Self::Refused(Mistype::Value { found, expected }) => {
                Wording::new(format!("is {found}, which does not convert to {expected}"))
            }
            Self::Refused(Mistype::Unconvertible) => {
                Wording::new("has parts that do not convert to one type")
            }
            Self::Refused(Mistype::BlockAsAttribute) => Wording::new("is a block, and is assigned with `=`"),
            Self::Refused(Mistype::AttributeAsBlock) => {
                Wording::new("must be assigned with `=`, and is written as a block")
            }
            Self::Refused(Mistype::Read) => Wording::new("can no longer be read this way"),
        }
    }
}
