//! A format's own judge of documents, and what it can hold against one.

use serde_json::Value;

use super::{Bounds, Path, Platform};
use crate::budget::{Budget, Exhausted};

/// It has the last word on every witness.
pub trait Validator: Send + Sync {
    /// Does ahead of time what the first document would wait for. It spends nothing, so any thread may.
    fn prepare(&self);

    fn accepts(&self, document: &Value, budget: &Budget) -> Result<bool, Doubt>;

    fn accepts_edit(&self, _before: &Value, _after: &Value, _: &Budget) -> Result<bool, Doubt> {
        Err(Doubt::Unsupported)
    }

    /// All that it holds against `document`, as an edit of `stored` if that is given.
    fn refusals(
        &self,
        document: &Value,
        stored: Option<&Value>,
        platform: Platform,
        budget: &Budget,
    ) -> Result<Vec<Refusal>, Doubt>;

    /// Whether `refusals` has the last word on immutable values.
    fn judges_edits(&self) -> bool {
        false
    }

    /// The object as it is stored after `document` was written.
    fn stored(&self, _document: &Value, _: &Budget) -> Result<Value, Doubt> {
        Err(Doubt::Unsupported)
    }

    /// Whether a value at this place is dropped from every document, since others write it.
    fn drops(&self, _place: &Path) -> bool {
        false
    }

    /// Whether it leaves part of the schema out, so that its word alone is no proof.
    fn is_partial(&self) -> bool {
        false
    }

    /// Adds what every real document has, and no schema constrains.
    fn complete(&self, document: Value) -> Value {
        document
    }

    /// Roughly how many bytes it holds.
    fn size(&self) -> usize;
}

/// Why a validator cannot tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Unsupported,
    Exhausted(Exhausted),
}

impl From<Exhausted> for Doubt {
    fn from(limit: Exhausted) -> Self {
        Self::Exhausted(limit)
    }
}

/// Something in a document that a schema does not take.
pub struct Refusal {
    pub place: Path,
    pub reason: Reason,
    /// False if it could only not be ruled out.
    pub is_sure: bool,
}

/// Why a value is refused, or an expression cannot read one. It never holds the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    UnknownKey,
    /// An expression names an attribute that is not there.
    UnknownAttribute,
    ReadOnly,
    Missing,
    /// It is no value of this enum.
    NotListed(String),
    Mistyped(Mistype),
    ItemCount {
        count: u64,
        allowed: Bounds,
    },
    NeededByRule(QuotedRule),
    ForbiddenEdit(QuotedRule),
    Invalid(Invalidity),
    /// A limit ended the check.
    Unchecked(Exhausted),
}

impl Reason {
    pub fn failed_rule(&self) -> Option<&QuotedRule> {
        if let Self::Invalid(Invalidity::FailsRule(rule)) = self { Some(rule) } else { None }
    }

    /// Whether it stands for a document that could not be validated at all.
    pub fn is_doubt(&self) -> bool {
        matches!(self, Self::Unchecked(_) | Self::Invalid(Invalidity::NoValidator))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mistype {
    Value {
        found: &'static str,
        expected: String,
    },
    /// Each part has a type that would do, and together they do not.
    Unconvertible,
    BlockAsAttribute,
    AttributeAsBlock,
    /// An expression indexes it, or names a part of it, in a way that its type does not allow.
    Read,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invalidity {
    /// What a validator says, without a subject: "is longer than 8 characters".
    Described(String),
    NoAlternative,
    RepeatedItem,
    Null,
    /// It must have this format, of which only an outline is known.
    Format(&'static str),
    FailsRule(QuotedRule),
    RuleRaisesError(QuotedRule),
    RuleCannotRun(QuotedRule),
    RuleTakesTooLong(QuotedRule, Exhausted),
    NoValidator,
}

/// A rule of a schema on one line, with its author's message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct QuotedRule {
    pub source: String,
    pub message: Option<String>,
}

impl From<Doubt> for Refusal {
    fn from(doubt: Doubt) -> Self {
        let reason = match doubt {
            Doubt::Unsupported => Reason::Invalid(Invalidity::NoValidator),
            Doubt::Exhausted(limit) => Reason::Unchecked(limit),
        };
        Self::new(Path::ROOT, reason).unsure()
    }
}

impl Refusal {
    pub fn new(place: Path, reason: Reason) -> Self {
        Self { place, reason, is_sure: true }
    }

    pub fn invalid(place: Path, invalidity: Invalidity) -> Self {
        Self::new(place, Reason::Invalid(invalidity))
    }

    pub fn unsure(self) -> Self {
        Self { is_sure: false, ..self }
    }
}
