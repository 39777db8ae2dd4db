//! One thing that changed or is wrong, at one place.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Location, Ruling, RulingOutcome, sentences};
use crate::changes::Cause;
use crate::model::{Affects, Confidence, EntityId, Name, Severity, Witness};
use crate::rules::Rule;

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
    /// The consumers that it hits, or may, as far as the caller can see them. Absent if none is on record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>, nullable = false)]
    pub used_by: Option<Vec<Name>>,
    /// What a gate makes of it. Absent for what no gate counts, such as `info`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub ruling: Option<Ruling>,
    pub message: String,
    pub fix: String,
    /// Identifies the finding across runs. It does not depend on wording, severity or a guessed target.
    pub fingerprint: String,
}

impl From<Cause> for Finding {
    fn from(cause: Cause) -> Self {
        let wording = sentences::wording(&cause.change);
        let (rule, message) = (cause.rule(), sentences::message(&cause, &wording));
        // A variable and an output may have one name.
        let side = if cause.is_about_output() { "output " } else { "" };
        let Cause { entity, change, .. } = cause;
        let path = cause.module.unwrap_or_else(|| cause.path.to_string());
        let target = wording.target.as_ref();
        Self {
            rule,
            severity: change.severity,
            fingerprint: fingerprint(rule, &entity, &format!("{side}{path}")),
            entity,
            path,
            other_paths: cause.other_paths.iter().map(ToString::to_string).collect(),
            other_paths_count: (cause.other_paths_count > 0).then_some(cause.other_paths_count),
            moved_to: target.map(|target| target.to.clone()),
            confidence: target.map(|target| target.confidence),
            evidence: target.iter().flat_map(|target| &target.evidence).map(sentences::evidence).collect(),
            affects: if change.severity == Severity::Info {
                Vec::new()
            } else {
                Vec::from_iter(change.affects)
            },
            before: wording.before,
            after: wording.after,
            witness: change.witness,
            locations: cause.occurrences.into_iter().map(Location::from).collect(),
            introduced_in: cause.introduced_in,
            deprecated_in: cause.deprecated_in,
            used_by: None,
            ruling: None,
            message,
            fix: wording.fix.unwrap_or_else(|| rule.doc().remedy.to_owned()),
        }
    }
}

fn fingerprint(rule: Rule, entity: &EntityId, path: &str) -> String {
    let identity = serde_json::json!([rule.identity(), entity.kind, entity.name, path]).to_string();
    blake3::hash(identity.as_bytes()).to_hex()[..Finding::FINGERPRINT_DIGITS].to_owned()
}

impl Finding {
    pub const FINGERPRINT_DIGITS: usize = 16;

    /// Worst first, and then by place.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.severity, &self.entity, &self.path, self.rule).cmp(&(
            other.severity,
            &other.entity,
            &other.path,
            other.rule,
        ))
    }

    pub fn fails_gate(&self) -> bool {
        self.ruling.as_ref().is_some_and(|ruling| ruling.outcome == RulingOutcome::Fails)
    }

    /// A fault that persists or was mended is worth a mention, and is no change.
    pub fn is_news(&self) -> bool {
        !(self.rule.is_fault() && self.severity == Severity::Info)
    }
}
