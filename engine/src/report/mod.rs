//! What the engine answers: a verdict, and the findings behind it. These types are the API's contract.

mod bumps;
mod filter;
mod finding;
mod gate;
mod location;
mod providers;
pub mod sentences;

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use bumps::{BumpVerdict, Declaration, DependencyBump, DependencyKind};
pub use filter::Filter;
pub use finding::Finding;
pub use gate::{Gate, GateResult, Ruling, RulingOutcome, Waiver};
pub use location::Location;
pub use providers::{ProviderUse, RootUse, Skew};

use crate::changes::Analysis;
use crate::documents::{DocumentResult, DocumentStatus};
use crate::model::Severity;
use crate::version::{Bump, Version};

pub const ENGINE_VERSION: &str = env!("CARGO_PKG_VERSION");

/// The result of a comparison, a lint or a check of documents. `verdict` and `summary` cover all findings, whatever the page or filter.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Report {
    pub verdict: Verdict,
    pub summary: Summary,
    /// Present in a comparison.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub bump: Option<BumpCheck>,
    /// Present in a check of a candidate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub gate: Option<Gate>,
    /// In a report on a pull request: each dependency that it bumps, worst first. Empty if no bump was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub bumps: Option<Vec<DependencyBump>>,
    /// What the schemas cannot show. A `compatible` verdict says nothing about these.
    pub not_checked: Vec<String>,
    /// Worst first, in a stable order.
    pub findings: Vec<Finding>,
    /// In a report on documents: the result for each file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<DocumentResult>,
    /// In a report on requirements: each provider that the modules use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub providers: Vec<ProviderUse>,
    /// Pass this as `cursor` to get the next page; null on the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// The version of the engine that judged.
    pub engine_version: String,
}

/// `breaking` if any finding is, else `undecided` if any is, else `compatible`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Breaking,
    Undecided,
    Compatible,
}

/// The number of findings of each severity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    pub breaking: usize,
    pub undecided: usize,
    pub warning: usize,
    pub info: usize,
}

/// The version bump that the changes call for, beside the one that the labels declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BumpCheck {
    /// `major` for a break or anything undecided, `minor` for any other change, else `patch`.
    pub required: Bump,
    /// Null unless both versions have numbered labels and the second is the later one.
    #[schema(required)]
    pub declared: Option<Bump>,
    /// Whether the declared bump covers the required one. Below 1.0, a minor bump may break.
    #[schema(required)]
    pub sufficient: Option<bool>,
}

display_as_serialized!(Verdict);

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { breaking, undecided, warning, info } = self;
        write!(f, "{breaking} breaking, {undecided} undecided, {warning} warning, {info} info")
    }
}

impl From<Analysis> for Report {
    fn from(Analysis { causes, not_checked, documents }: Analysis) -> Self {
        let findings = causes.into_iter().map(Finding::from).collect();
        Self { documents, ..Self::new(findings, not_checked.iter().map(sentences::not_checked).collect()) }
    }
}

impl BumpCheck {
    pub fn of(comparison: &Analysis) -> Self {
        Self { required: comparison.required_bump(), declared: None, sufficient: None }
    }

    /// Held against the labels of the two versions.
    pub fn labelled(self, old: Option<Version>, new: Option<Version>) -> Self {
        let bump = old.zip(new).and_then(|(old, new)| old.bump_to(&new));
        Self {
            declared: bump.map(|(declared, _)| declared),
            sufficient: bump.map(|(_, allowed)| allowed >= self.required),
            ..self
        }
    }
}

impl Report {
    pub fn new(mut findings: Vec<Finding>, not_checked: Vec<String>) -> Self {
        findings.sort_by(Finding::order);
        let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
        let summary = Summary {
            breaking: count(Severity::Breaking),
            undecided: count(Severity::Undecided),
            warning: count(Severity::Warning),
            info: count(Severity::Info),
        };
        let verdict = match summary {
            Summary { breaking: 1.., .. } => Verdict::Breaking,
            Summary { undecided: 1.., .. } => Verdict::Undecided,
            _ => Verdict::Compatible,
        };
        Self {
            verdict,
            summary,
            bump: None,
            gate: None,
            bumps: None,
            not_checked,
            findings,
            documents: Vec::new(),
            providers: Vec::new(),
            next_cursor: None,
            engine_version: ENGINE_VERSION.to_owned(),
        }
    }

    /// With the version bump that the findings call for.
    pub fn of_comparison(comparison: Analysis) -> Self {
        Self { bump: Some(BumpCheck::of(&comparison)), ..Self::from(comparison) }
    }

    /// Whether a file could not be read, a bump or something of the schema's was skipped, or nothing was checked at all.
    pub fn could_not_check(&self) -> bool {
        let mut statuses = self.documents.iter().map(|document| document.status);
        statuses.any(|status| matches!(status, DocumentStatus::Unreadable | DocumentStatus::Unchecked))
            || self.unchecked_bumps().next().is_some()
    }

    pub fn unchecked_bumps(&self) -> impl Iterator<Item = &DependencyBump> {
        self.bumps.iter().flatten().filter(|bump| bump.verdict == BumpVerdict::Unchecked)
    }

    /// Whether it passes: its gate's result, or else what its verdict comes to. One that could not check never does.
    pub fn result(&self, allow_undecided: bool) -> GateResult {
        let of_verdict = match self.verdict {
            Verdict::Breaking => GateResult::Failed,
            Verdict::Undecided => GateResult::Undecided,
            Verdict::Compatible => GateResult::Passed,
        };
        match self.gate.as_ref().map_or(of_verdict, |gate| gate.result) {
            GateResult::Undecided if allow_undecided && !self.could_not_check() => GateResult::Passed,
            GateResult::Passed if self.could_not_check() => GateResult::Undecided,
            result => result,
        }
    }

    /// The same report showing only the given findings.
    pub fn showing<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        Self {
            findings: findings.into_iter().cloned().collect(),
            not_checked: self.not_checked.clone(),
            gate: self.gate.clone(),
            bumps: self.bumps.clone(),
            documents: self.documents.clone(),
            providers: self.providers.clone(),
            next_cursor: None,
            engine_version: self.engine_version.clone(),
            ..*self
        }
    }
}
