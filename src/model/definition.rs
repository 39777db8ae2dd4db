//! What an entity is besides its shapes, where its format has a validator or a server behind it.

use std::ops::Range;

use serde_json::Value;

use super::{Conversion, Key, Name, Path, Step};
use crate::report::{Confidence, Rule, Severity};

/// The format's own judge of documents, which has the last word on every witness.
///
/// An answer of `None` means that it cannot tell.
pub trait Validator: Send + Sync {
    fn accepts(&self, document: &Value) -> Option<bool>;

    fn accepts_edit(&self, _before: &Value, _after: &Value) -> Option<bool> {
        None
    }

    /// All that it holds against `document`, as an edit of `stored` if that is given, on this minor version of the platform.
    fn refusals(&self, document: &Value, stored: Option<&Value>, platform: u32) -> Option<Vec<Refusal>>;

    /// Whether `refusals` has the last word on immutable values.
    fn judges_edits(&self) -> bool {
        false
    }

    /// The object as it is stored after `document` was written.
    fn stored(&self, _document: &Value) -> Option<Value> {
        None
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

/// A fact about an entity that its users depend on, such as whether it is namespaced.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    pub value: Option<Name>,
    /// What it would do to the users of this version.
    pub if_added: Conversion,
    pub if_changed: Conversion,
}

/// One of several API versions under which the same objects are served.
#[derive(Debug)]
pub struct ApiVersion {
    pub family: Name,
    pub name: Name,
    /// The kinds that its objects may name.
    pub kinds: Vec<Name>,
    /// Objects are saved in this version.
    pub is_storage: bool,
    /// Objects may have been saved in this version.
    pub was_stored: bool,
    /// Something converts between the versions. Otherwise objects are only relabelled.
    pub is_converted: bool,
}

/// Two subtrees of a document that describe the same thing, and so must agree in shape.
#[derive(Debug)]
pub struct Mirror {
    pub original: &'static [&'static str],
    pub copy: &'static [&'static str],
}

/// Something wrong within one version, which its reader found.
#[derive(Debug)]
pub struct Fault {
    pub rule: Rule,
    pub severity: Severity,
    pub place: Vec<Step>,
    pub predicate: &'static str,
    pub detail: String,
    /// The minor versions of the platform on which it is a fault.
    pub platforms: Range<u32>,
}

impl Fault {
    pub fn path(&self) -> Path<'_> {
        self.place.iter().map(Step::segment).collect()
    }
}

/// Something in a document that a schema does not take.
pub struct Refusal {
    pub place: Vec<Key>,
    pub rule: Rule,
    /// What is wrong, without a subject and without the value: "is longer than 8 characters".
    pub predicate: String,
    /// False if it could only not be ruled out.
    pub is_sure: bool,
}

impl Refusal {
    pub fn new(place: Vec<Key>, rule: Rule, predicate: impl Into<String>) -> Self {
        Self { place, rule, predicate: predicate.into(), is_sure: true }
    }

    pub fn unknown_key(place: Vec<Key>) -> Self {
        Self::new(place, Rule::AttributeRemoved, "is not known to the new version")
    }

    pub fn missing(place: Vec<Key>) -> Self {
        Self::new(place, Rule::BecameRequired, "is required, and is left out")
    }

    pub fn unsure(self) -> Self {
        Self { is_sure: false, ..self }
    }
}

/// A move that is known from elsewhere than the two schemas. Each end is the names on a path.
#[derive(Clone)]
pub struct Rename {
    pub from: Vec<Name>,
    pub to: Vec<Name>,
    pub confidence: Confidence,
    pub evidence: String,
}
