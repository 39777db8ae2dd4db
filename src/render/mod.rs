//! Reports and schemas in the forms that people and their tools read. What came from a schema stays text in each.

mod bumps;
mod checkout;
mod github;
mod gitlab;
mod history;
mod junit;
mod markdown;
mod migration;
mod outline;
pub mod pages;
mod sarif;
mod text;

use std::collections::BTreeMap;

use schemagate_engine::model::{EntityId, Severity};
use schemagate_engine::report::{DependencyBump, Finding, GateResult, Report, RulingOutcome};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use checkout::Checkout;
pub use history::{UpgradeText, events};
pub use markdown::whole as whole_markdown;
pub use migration::MigrationText;
pub use outline::{Attribute, Outline};
pub use text::{Inert, Text, explain};

/// Forges refuse a result that has no file, and do not mind if that file does not exist.
const STAND_IN_FILE: &str = "schemagate.toml";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Rendering {
    Text,
    Json,
    /// For a pull request or release notes
    Markdown,
    /// SARIF 2.1.0
    Sarif,
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// GitLab's Code Quality report
    #[value(alias = "codequality")]
    Gitlab,
}

/// What a report is about.
#[derive(Default)]
pub struct Heading {
    pub title: String,
    /// Where the dashboard shows it.
    pub link: Option<String>,
    /// The schema file, for the renderings that place every finding in one.
    pub file: Option<String>,
    /// Without one, files keep the names that they came with.
    pub checkout: Option<Checkout>,
}

impl Heading {
    fn in_repository(&self, file: &str) -> String {
        self.checkout.as_ref().map_or_else(|| file.to_owned(), |checkout| checkout.name_of(file))
    }
}

impl Rendering {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Text => "text/plain",
            Self::Json => "application/json",
            Self::Markdown => "text/markdown",
            Self::Sarif => "application/sarif+json",
            Self::Junit => "application/xml",
            Self::Github => "text/vnd.github.annotations",
            Self::Gitlab => "text/vnd.gitlab.code-quality",
        }
    }

    /// Whether `info` findings are shown without being asked for.
    pub fn shows_info(self) -> bool {
        matches!(self, Self::Json | Self::Markdown)
    }

    pub fn render(self, report: &Report, heading: &Heading) -> String {
        match self {
            Self::Text => anstream::adapter::strip_str(&Text(report).to_string()).to_string(),
            Self::Json => serde_json::to_string(report).expect("a report has only string keys"),
            Self::Markdown => markdown::report(report, heading),
            Self::Sarif => inert_json(&sarif::report(report, heading)),
            Self::Junit => junit::report(report, heading),
            Self::Github => github::report(report, heading),
            Self::Gitlab => inert_json(&gitlab::report(report, heading)),
        }
    }

    /// That nothing could be checked, in a form that is neither a pass nor a break. Text and JSON have none.
    pub fn render_failure(self, cause: &str, heading: &Heading) -> String {
        match self {
            Self::Text | Self::Json => String::new(),
            Self::Markdown => markdown::failure(cause, heading),
            Self::Sarif => inert_json(&sarif::failure(cause)),
            Self::Junit => junit::failure(cause, heading),
            Self::Github => github::failure(cause),
            Self::Gitlab => inert_json(&gitlab::failure(cause, heading)),
        }
    }
}

/// The findings of each entity, worst entities first.
pub fn by_entity<'r>(
    findings: impl IntoIterator<Item = &'r Finding>,
) -> Vec<(&'r EntityId, Vec<&'r Finding>)> {
    let mut groups: BTreeMap<&EntityId, Vec<&Finding>> = BTreeMap::new();
    findings.into_iter().for_each(|finding| groups.entry(&finding.entity).or_default().push(finding));
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, findings)| findings[0].severity);
    groups
}

/// The consumers that a finding hits, if any are on record and it could hit one.
pub fn users(finding: &Finding) -> Option<String> {
    const NAMED: usize = 10;
    let users = finding.used_by.as_ref().filter(|_| finding.severity != Severity::Info)?;
    Some(match users.len() {
        0 => "no consumer on record".to_owned(),
        1..=NAMED => users.join(", "),
        count => format!("{} and {} more", users[..NAMED].join(", "), count - NAMED),
    })
}

/// The result in a word or two.
pub fn headline(report: &Report) -> &'static str {
    match (report.result(false), report.gate.is_some()) {
        (GateResult::Undecided, _) if report.could_not_check() => "Could not check",
        (GateResult::Undecided, _) => "Undecided",
        (GateResult::Failed, true) => "Failed",
        (GateResult::Failed, false) => "Breaking",
        (GateResult::Passed, true) => "Passed",
        (GateResult::Passed, false) => "Compatible",
    }
}

/// How a CI tool should take a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Error,
    Warning,
    Note,
}

fn level(finding: &Finding, report: &Report) -> Level {
    match (finding.ruling.as_ref().map(|ruling| ruling.outcome), finding.severity) {
        (Some(RulingOutcome::Fails), _) => Level::Error,
        (None, Severity::Breaking | Severity::Undecided) if report.gate.is_none() => Level::Error,
        (Some(RulingOutcome::Waived), _) | (_, Severity::Info) => Level::Note,
        _ => Level::Warning,
    }
}

/// A finding in full sentences, for where it stands alone.
fn sentences(finding: &Finding) -> String {
    let ruling = finding
        .ruling
        .as_ref()
        .map(|ruling| format!(" [{}: {}]", ruling.outcome, ruling.reason))
        .unwrap_or_default();
    let doubt = if finding.severity == Severity::Undecided { "Undecided: " } else { "" };
    format!("{doubt}{}: {} {}{ruling}", finding.entity, finding.message, finding.fix)
}

/// A bump that could not be checked has no finding, so this stands for it.
fn why_unchecked(bump: &DependencyBump) -> String {
    format!("Could not check {}: {}", bump.title, bump.reason.as_deref().unwrap_or_default())
}

/// What goes with the result: its basis, the waivers that need a look, and what was not checked.
fn remarks(report: &Report) -> Vec<String> {
    let of_gate = report.gate.iter().flat_map(|gate| {
        let expired = gate.expired_waivers.iter().map(|waiver| format!("Expired waiver: {waiver}"));
        let unused = gate.unused_waivers.iter().map(|waiver| format!("Unused waiver: {waiver}"));
        std::iter::once(gate.basis.clone()).chain(expired).chain(unused)
    });
    report.not_checked.iter().map(|limit| format!("Not checked: {limit}")).chain(of_gate).collect()
}

/// The same JSON, without the `##[` that a CI runner takes for a command anywhere in a log's line.
pub fn inert_json(json: &str) -> String {
    json.replace("##[", "#\\u0023[")
}

/// For HTML and XML alike.
fn escape_markup(text: &str) -> String {
    let plain = Inert(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
