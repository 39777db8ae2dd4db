//! One thing that changed or is wrong, at one place.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Location, Rule, Ruling, RulingOutcome};
use crate::model::EntityId;

/// One cause, with whom it hurts and what to do about it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    /// An id from `GET /v1/rules`; the list may grow.
    #[schema(value_type = String, example = "attribute-moved")]
    pub rule: Rule,
    pub severity: Severity,
    pub entity: EntityId,
    /// The place, from the entity down: `a.b`, `list[*].x`, `map.*.x`. Empty for the entity itself.
    #[schema(example = "root_volume_size")]
    pub path: String,
    /// Up to 100 longer paths at which the same change shows in this entity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_paths: Vec<String>,
    /// How many other paths there are. A recursive type is followed once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub other_paths_count: Option<u64>,
    /// The new path, or for `entity-moved` the new name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "root_volume[*].size")]
    pub moved_to: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub confidence: Option<Confidence>,
    /// Why `moved_to` is taken for the target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    pub affects: Vec<Affects>,
    /// What it was; for a shape mismatch, the input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub before: Option<String>,
    /// What it is now; for a shape mismatch, the output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub after: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub witness: Option<Witness>,
    /// In a report on documents: each place in them that this concerns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locations: Vec<Location>,
    /// In a comparison with history: the release that brought it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub introduced_in: Option<String>,
    /// In the same, for a removal or a move that was announced: the first of the releases in which it was deprecated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub deprecated_in: Option<String>,
    /// What a gate makes of it. Absent for what no gate counts, such as `info`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub ruling: Option<Ruling>,
    pub message: String,
    pub fix: String,
    /// Identifies the finding across runs. It does not depend on wording, severity or a guessed target.
    pub fingerprint: String,
}

/// A small document that the old version accepts and the new one refuses, as a validator has confirmed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Witness {
    pub document: serde_json::Value,
    /// Where the break is an update: `document` is stored, and this edit of it is what is no longer allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edited: Option<serde_json::Value>,
}

/// How bad a finding is, worst first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Breaking,
    Undecided,
    Warning,
    Info,
}

/// Who is hurt: what users write, what they read, what is saved, or the resource itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Affects {
    Config,
    References,
    State,
    Replacement,
}

/// How sure a move is: `declared` by the schema itself, or inferred from names and shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Medium,
    High,
    Declared,
}

impl Finding {
    /// A finding with its rule's own remedy, and nothing optional.
    pub fn new(rule: Rule, severity: Severity, entity: &EntityId, path: String, message: String) -> Self {
        Self {
            rule,
            severity,
            entity: entity.clone(),
            other_paths: Vec::new(),
            other_paths_count: None,
            moved_to: None,
            confidence: None,
            evidence: Vec::new(),
            affects: Vec::new(),
            before: None,
            after: None,
            witness: None,
            locations: Vec::new(),
            introduced_in: None,
            deprecated_in: None,
            ruling: None,
            message,
            fix: rule.doc().remedy.to_owned(),
            fingerprint: Self::fingerprint(rule, entity, &path),
            path,
        }
    }

    /// What a message about this place starts with.
    pub fn subject(entity: &EntityId, path: &str) -> String {
        if path.is_empty() { format!("This {}", entity.kind.noun()) } else { format!("`{path}`") }
    }

    /// Worst first, and then by place.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.severity, &self.entity, &self.path, self.rule).cmp(&(
            other.severity,
            &other.entity,
            &other.path,
            other.rule,
        ))
    }

    pub fn rename_entity(&mut self, name: &str) {
        self.entity.name = name.into();
        self.fingerprint = Self::fingerprint(self.rule, &self.entity, &self.path);
    }

    pub fn fails_gate(&self) -> bool {
        self.ruling.as_ref().is_some_and(|ruling| ruling.outcome == RulingOutcome::Fails)
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.path).chain(&self.other_paths)
    }

    pub fn fingerprint(rule: Rule, entity: &EntityId, path: &str) -> String {
        let identity = serde_json::json!([rule.identity(), entity.kind, entity.name, path]).to_string();
        blake3::hash(identity.as_bytes()).to_hex()[..16].to_owned()
    }
}

display_as_serialized!(Severity, Affects, Confidence, Rule);
