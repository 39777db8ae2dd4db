//! Whether a version may be released: a policy rules on each finding, and waivers then lift some rulings.

mod pattern;
mod waivers;

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use waivers::waive;

use crate::changes::{Analysis, Cause};
use crate::consumers::{Consumer, name_users};
use crate::model::{EntityId, Schema, Severity};
use crate::report::{BumpCheck, Finding, Gate, GateResult, Report, Ruling, RulingOutcome, sentences};
use crate::rules::Rule;
use crate::version::{Bump, Version};

const FIRST_VERSION: &str = "It is the first version, so there is nothing to hold it against.";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"mode": "semver", "require_deprecation": true, "severities": {"default-changed": "breaking"}}))]
pub struct Policy {
    pub mode: Mode,
    /// Warnings count as breaks.
    #[serde(default)]
    pub fail_on_warnings: bool,
    /// What is undecided passes.
    #[serde(default)]
    pub allow_undecided: bool,
    /// Alpha and preview APIs may break, and so may a version that is, or follows only, a prerelease.
    #[serde(default)]
    pub exempt_prereleases: bool,
    /// Only what the baseline deprecates may be removed, even in a major version.
    #[serde(default)]
    pub require_deprecation: bool,
    /// A break passes if it hits no consumer. While no fresh consumer is on record, this changes nothing.
    // Left out while it is off, since earlier commands refuse a policy with a field that they do not know.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_if_used: bool,
    /// By rule id, the severity to give its findings.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, Severity>)]
    pub severities: BTreeMap<Rule, Severity>,
}

/// What a version is held against, and in which direction.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::VariantArray,
    strum::EnumMessage,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Breaks are only recorded
    #[default]
    None,
    /// What worked with the predecessor still works
    Backward,
    /// The same, for every earlier release
    BackwardTransitive,
    /// What works with this version works with the predecessor
    Forward,
    /// The same, for every earlier release
    ForwardTransitive,
    /// Backward and forward
    Full,
    /// The same, for every earlier release
    FullTransitive,
    /// A break needs a major bump, or below 1.0 a minor one
    Semver,
}

display_as_serialized!(Mode);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the baseline to the candidate.
    Backward,
    Forward,
}

impl Mode {
    pub fn is_transitive(self) -> bool {
        matches!(self, Self::BackwardTransitive | Self::ForwardTransitive | Self::FullTransitive)
    }

    pub fn directions(self) -> &'static [Direction] {
        match self {
            Self::None | Self::Semver | Self::Backward | Self::BackwardTransitive => &[Direction::Backward],
            Self::Forward | Self::ForwardTransitive => &[Direction::Forward],
            Self::Full | Self::FullTransitive => &[Direction::Backward, Direction::Forward],
        }
    }
}

impl FromStr for Policy {
    type Err = String;

    /// A mode alone, or a whole policy as JSON.
    fn from_str(text: &str) -> Result<Self, String> {
        let json = if text.trim_start().starts_with('{') {
            text.to_owned()
        } else {
            serde_json::json!({"mode": text}).to_string()
        };
        serde_json::from_str(&json).map_err(|error| error.to_string())
    }
}

/// The step from one baseline to the candidate.
pub struct Promotion<'r> {
    pub baseline: &'r str,
    pub baseline_schema: &'r Schema,
    pub from: Option<Version>,
    /// None if the candidate has no label yet, which declares no bump.
    pub to: Option<Version>,
}

/// One comparison, with a ruling on each finding that counts.
pub struct Ruled {
    findings: Vec<Finding>,
    not_checked: Vec<String>,
    bump: Option<BumpCheck>,
}

impl Promotion<'_> {
    fn bump(&self) -> Option<(Bump, Bump)> {
        self.from.as_ref()?.bump_to(self.to.as_ref()?)
    }
}

impl Policy {
    /// Gives each finding of one comparison its severity and its ruling.
    pub fn rule_on(&self, comparison: Analysis, release: &Promotion, direction: Direction) -> Ruled {
        let bump = (direction == Direction::Backward)
            .then(|| BumpCheck::of(&comparison).labelled(release.from.clone(), release.to.clone()));
        let rule_on = |cause: Cause| {
            let is_unannounced = self.require_deprecation
                && cause.rule().is_departure()
                && !release.baseline_schema.deprecates(&cause.entity, &cause.path);
            let mut finding = Finding::from(cause);
            if finding.is_news()
                && let Some(&severity) = self.severities.get(&finding.rule)
            {
                finding.severity = severity;
            }
            let ruling = self.ruling(&finding, is_unannounced, release, direction);
            let baseline = Some(release.baseline.to_owned());
            Finding {
                ruling: ruling.map(|(outcome, reason)| Ruling { outcome, reason, baseline }),
                ..finding
            }
        };
        let mut findings: Vec<Finding> = comparison.causes.into_iter().map(rule_on).collect();
        findings.sort_by(Finding::order);
        Ruled {
            findings,
            not_checked: comparison.not_checked.iter().map(sentences::not_checked).collect(),
            bump,
        }
    }

    /// Names the consumers that each finding hits, and with `only_if_used` lets those pass that hit none.
    pub fn heed(&self, consumers: &[Consumer], ruled: &mut Ruled) {
        name_users(&mut ruled.findings, consumers);
        if !self.only_if_used || consumers.iter().all(|consumer| consumer.is_stale) {
            return;
        }
        let is_spared = |finding: &&mut Finding| {
            finding.fails_gate() && finding.used_by.as_ref().is_some_and(Vec::is_empty)
        };
        for ruling in
            ruled.findings.iter_mut().filter(is_spared).filter_map(|finding| finding.ruling.as_mut())
        {
            (ruling.outcome, ruling.reason) = (RulingOutcome::Allowed, "it hits no consumer".to_owned());
        }
    }

    fn ruling(
        &self,
        finding: &Finding,
        is_unannounced: bool,
        release: &Promotion,
        direction: Direction,
    ) -> Option<(RulingOutcome, String)> {
        let allowed = |reason: &str| Some((RulingOutcome::Allowed, reason.to_owned()));
        let is_prerelease = [&release.from, &release.to].into_iter().flatten().any(Version::is_prerelease);
        let baseline = release.baseline;
        match finding.severity {
            Severity::Info => return None,
            Severity::Warning if !self.fail_on_warnings => return None,
            _ if self.mode == Mode::None => return allowed("the policy only records"),
            Severity::Undecided if self.allow_undecided => {
                return allowed("the policy allows what is undecided");
            }
            _ if self.exempt_prereleases && is_prerelease => return allowed("prereleases are exempt"),
            _ if self.exempt_prereleases && is_preview(&finding.entity) => {
                return allowed("alpha and preview APIs are exempt");
            }
            _ => {}
        }

        let reason = match (self.mode, direction) {
            (_, Direction::Forward) => format!("it breaks going back to {baseline}"),
            _ if is_unannounced => format!("{baseline} does not deprecate it"),
            (Mode::Semver, _) if release.bump().is_some_and(|(_, allows)| allows == Bump::Major) => {
                return allowed("this version may break");
            }
            (Mode::Semver, _) => format!("it needs a version that may break after {baseline}"),
            _ => format!("it breaks coming from {baseline}"),
        };
        Some((RulingOutcome::Fails, reason))
    }

    /// One report from those of every baseline and direction, nearest first. Waivers are not yet applied.
    pub fn gate(&self, baselines: Vec<String>, ruled: Vec<Ruled>) -> Report {
        let bump = ruled.first().and_then(|nearest| nearest.bump);
        let not_checked: BTreeSet<String> = ruled.iter().flat_map(|one| &one.not_checked).cloned().collect();
        let mut comparisons = ruled.into_iter().map(|one| one.findings);
        let mut findings = comparisons.next().unwrap_or_default();
        add_failures(&mut findings, comparisons.flatten());
        let basis = match &baselines[..] {
            [] => FIRST_VERSION.to_owned(),
            [only] => format!("Held against {only} under the policy `{}`.", self.mode),
            [nearest, .., first] => format!(
                "Held against {} releases from {first} to {nearest} under the policy `{}`.",
                baselines.len(),
                self.mode
            ),
        };
        let gate = unsettled_gate(basis, baselines);
        Report { bump, gate: Some(gate), ..Report::new(findings, not_checked.into_iter().collect()) }
    }
}

/// Adds those of `others` that fail the gate. Of the failures with one fingerprint, the first of the worst stays.
fn add_failures(findings: &mut Vec<Finding>, others: impl Iterator<Item = Finding>) {
    // Backwards, so that the worst of a comparison's own comes last and counts.
    let failures = findings.iter().enumerate().rev().filter(|(_, finding)| finding.fails_gate());
    let mut positions: HashMap<String, usize> =
        failures.map(|(position, finding)| (finding.fingerprint.clone(), position)).collect();
    for failure in others.filter(Finding::fails_gate) {
        let position = *positions.entry(failure.fingerprint.clone()).or_insert(findings.len());
        match findings.get_mut(position) {
            Some(known) if failure.severity < known.severity => *known = failure,
            Some(_) => {}
            None => findings.push(failure),
        }
    }
}

/// Gives a report that no policy has ruled on the plainest gate, so that waivers can apply to it.
pub fn gate_breaks(report: &mut Report, allow_undecided: bool) {
    let counts = |finding: &&mut Finding| {
        finding.severity == Severity::Breaking || finding.severity == Severity::Undecided && !allow_undecided
    };
    for finding in report.findings.iter_mut().filter(counts) {
        finding.ruling = Some(Ruling {
            outcome: RulingOutcome::Fails,
            reason: "no waiver accepts it".to_owned(),
            baseline: None,
        });
    }
    report.gate = Some(unsettled_gate("Every break counts unless it is waived.".to_owned(), Vec::new()));
}

/// The report on a candidate whose subject does not exist. It may be new, or misspelled.
pub fn gate_of_new_subject(name: &str, nearest: Option<&str>) -> Report {
    let nearest = nearest.map(|name| format!("; the nearest is {name}")).unwrap_or_default();
    let basis = format!("There is no subject {name}{nearest}. {FIRST_VERSION}");
    Report { gate: Some(unsettled_gate(basis, Vec::new())), ..Report::new(Vec::new(), Vec::new()) }
}

/// It passes until [`waive`] has settled its result.
fn unsettled_gate(basis: String, baselines: Vec<String>) -> Gate {
    Gate {
        result: GateResult::Passed,
        basis,
        baselines,
        expired_waivers: Vec::new(),
        unused_waivers: Vec::new(),
    }
}

/// Whether an entity's name holds an API version such as `v1alpha2` or `v20230502preview`.
fn is_preview(entity: &EntityId) -> bool {
    entity.name.split(['/', ':', '_', '.']).any(|part| {
        let stage = part.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        stage.is_some_and(|stage| stage.contains("alpha") || stage.ends_with("preview"))
    })
}
