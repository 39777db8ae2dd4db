//! GitLab's Code Quality report, which a merge request shows beside its changes.

use foldhash::HashMap;
use schemagate_engine::model::Severity;
use schemagate_engine::report::{Finding, Report};
use serde_json::{Value, json};

use super::{Heading, Inert, Level, STAND_IN_FILE, level, sentences, why_unchecked};

const FAILURE: &str = "could-not-check";

pub fn report(report: &Report, heading: &Heading) -> String {
    let mut issues = Issues::default();
    for bump in report.unchecked_bumps() {
        for at in &bump.declared_at {
            issues.add(
                FAILURE,
                "blocker",
                &why_unchecked(bump),
                &bump.title,
                heading.in_repository(&at.file),
                at.line,
            );
        }
    }
    for finding in &report.findings {
        let (rule, severity, text) =
            (finding.rule.to_string(), severity(finding, report), sentences(finding));
        if finding.locations.is_empty() {
            issues.add(&rule, severity, &text, &finding.fingerprint, schema_file(heading), 1);
        }
        for location in &finding.locations {
            let identity = format!("{} {} {}", finding.fingerprint, location.usage, location.address);
            issues.add(
                &rule,
                severity,
                &text,
                &identity,
                heading.in_repository(&location.file),
                location.line,
            );
        }
    }
    issues.into_json()
}

/// An empty report would say that all is well.
pub fn failure(cause: &str, heading: &Heading) -> String {
    let mut issues = Issues::default();
    issues.add(FAILURE, "blocker", &format!("Could not check: {cause}"), FAILURE, schema_file(heading), 1);
    issues.into_json()
}

fn schema_file(heading: &Heading) -> String {
    heading.file.as_deref().map_or_else(|| STAND_IN_FILE.to_owned(), |file| heading.in_repository(file))
}

fn severity(finding: &Finding, report: &Report) -> &'static str {
    match level(finding, report) {
        Level::Error if finding.severity == Severity::Undecided => "major",
        Level::Error => "critical",
        Level::Warning => "minor",
        Level::Note => "info",
    }
}

#[derive(Default)]
struct Issues {
    all: Vec<Value>,
    repeats: HashMap<String, usize>,
}

impl Issues {
    /// GitLab shows issues of one fingerprint as one, and takes another fingerprint for another issue. So each place
    /// has its own, which leaves out the line.
    fn add(&mut self, rule: &str, severity: &str, text: &str, identity: &str, file: String, line: u32) {
        let identity = format!("{identity} {file}");
        let repeat = self.repeats.entry(identity.clone()).or_default();
        *repeat += 1;
        self.all.push(json!({
            "description": Inert(text).to_string(),
            "check_name": rule,
            "fingerprint": blake3::hash(format!("{identity} {repeat}").as_bytes()).to_string(),
            "severity": severity,
            "location": {"path": Inert(&file).to_string(), "lines": {"begin": line.max(1)}},
        }));
    }

    fn into_json(self) -> String {
        format!("{:#}\n", Value::from(self.all))
    }
}
