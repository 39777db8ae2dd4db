//! What an entity is besides its shapes, where its format has a validator or a server behind it.

use std::ops::Range;

use serde_json::Value;

use super::{Conversion, Name, Path, Segment};
use crate::report::{Rule, Severity};

/// The format's own judge of documents, which has the last word on every witness.
///
/// An answer of `None` means that it cannot tell.
pub trait Validator: Send + Sync {
    fn accepts(&self, document: &Value) -> Option<bool>;

    fn accepts_edit(&self, _before: &Value, _after: &Value) -> Option<bool> {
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

/// A path segment that owns its name.
#[derive(Clone, Debug)]
pub enum Step {
    Field(Name),
    Items,
    Values,
}

impl Fault {
    pub fn path(&self) -> Path<'_> {
        let segments = self.place.iter().map(|step| match step {
            Step::Field(name) => Segment::Field(name),
            Step::Items => Segment::Items,
            Step::Values => Segment::Values,
        });
        segments.collect()
    }
}
