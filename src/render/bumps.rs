//! What every rendering for people says of a pull request's bumps.

use std::collections::BTreeSet;

use schemagate_engine::model::Severity;
use schemagate_engine::report::{BumpVerdict, DependencyBump, Finding, Report, RulingOutcome};

pub const NO_BUMP: &str = "No bump found";
/// What a table shows where no version is known to be safe.
pub const NO_VERSION: &str = "-";

/// A bump with those of its findings that are shown.
pub struct Row<'r> {
    pub bump: &'r DependencyBump,
    pub findings: Vec<&'r Finding>,
}

pub fn rows(report: &Report) -> Vec<Row<'_>> {
    let findings =
        |bump: &DependencyBump| report.findings.iter().filter(|one| bump.has_brought(one)).collect();
    report.bumps.iter().flatten().map(|bump| Row { bump, findings: findings(bump) }).collect()
}

/// The findings that no bump brought, such as that a file cannot be read.
pub fn other_findings(report: &Report) -> impl Iterator<Item = &Finding> {
    let is_brought = |finding: &Finding| report.bumps.iter().flatten().any(|bump| bump.has_brought(finding));
    report.findings.iter().filter(move |finding| !is_brought(finding))
}

pub fn is_waived(finding: &Finding) -> bool {
    finding.ruling.as_ref().is_some_and(|ruling| ruling.outcome == RulingOutcome::Waived)
}

impl Row<'_> {
    /// Whether waivers accept all that it breaks.
    pub fn is_waived(&self) -> bool {
        let waived = self.findings.iter().filter(|finding| is_waived(finding)).count();
        self.bump.verdict != BumpVerdict::Unchecked
            && waived > 0
            && waived == self.bump.summary.breaking + self.bump.summary.undecided
    }

    pub fn verdict(&self) -> &'static str {
        match self.bump.verdict {
            _ if self.is_waived() => "waived",
            BumpVerdict::Breaking => "breaking",
            BumpVerdict::Unchecked => "could not check",
            BumpVerdict::Undecided => "undecided",
            BumpVerdict::Compatible => "compatible",
            BumpVerdict::Unused => "not used",
        }
    }

    /// The most pressing work that it leaves, as in "2 lines to edit".
    pub fn work(&self) -> Option<String> {
        let standing = self.findings.iter().filter(|finding| !is_waived(finding));
        let locations = standing.flat_map(|finding| &finding.locations);
        let lines = |severity| {
            let alike = locations.clone().filter(|location| location.severity == severity);
            alike.map(|location| (&location.file, location.line)).collect::<BTreeSet<_>>().len()
        };
        match (lines(Severity::Breaking), lines(Severity::Undecided), self.bump.summary.warning) {
            (0, 0, 0) => None,
            (0, 0, warnings) => Some(counted(warnings, "warning")),
            (0, doubtful, _) => Some(counted(doubtful, "line") + " to review"),
            (broken, ..) => Some(counted(broken, "line") + " to edit"),
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A commit or a digest by its first digits, and a tag without the digest that pins it.
pub fn short_version(version: &str) -> &str {
    const SHOWN_DIGITS: usize = 12;
    let version = version.split_once("@sha256:").map_or(version, |(tag, _)| tag);
    let digits = version.trim_start_matches("sha256:");
    let is_hash = digits.len() > SHOWN_DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_hash { &digits[..SHOWN_DIGITS] } else { version }
}
