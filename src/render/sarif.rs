//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemagate_engine::report::{ENGINE_VERSION, Finding, Location, Report, RulingOutcome};
use schemagate_engine::rules::Rule;
use serde_json::{Value, json};

use super::{Heading, Inert, Level, STAND_IN_FILE, level, remarks, sentences, why_unchecked};

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn report(report: &Report, heading: &Heading) -> String {
    let rules: BTreeSet<Rule> = report.findings.iter().map(|finding| finding.rule).collect();
    let describe = |rule: Rule| {
        let doc = rule.doc();
        json!({"id": rule, "shortDescription": {"text": doc.meaning}, "help": {"text": format!("{} {}", doc.hurts, doc.remedy)}})
    };
    let errors = report.unchecked_bumps().map(|bump| ("error", why_unchecked(bump)));
    let notes = errors
        .chain(remarks(report).into_iter().map(|remark| ("note", remark)))
        .map(|(level, text)| json!({"level": level, "message": message(&text)}))
        .collect();
    let results: Vec<Value> =
        report.findings.iter().flat_map(|finding| results(finding, report, heading)).collect();
    log(rules.into_iter().map(describe).collect(), !report.could_not_check(), notes, results.into())
}

/// Having no results says that the tool did not run, where an empty list would say that it found nothing.
pub fn failure(cause: &str) -> String {
    log(
        Vec::new(),
        false,
        vec![json!({"level": "error", "message": message(&format!("Could not check: {cause}"))})],
        Value::Null,
    )
}

fn log(rules: Vec<Value>, is_successful: bool, notifications: Vec<Value>, results: Value) -> String {
    let mut run = json!({
        "tool": {"driver": {"name": "schemagate", "version": ENGINE_VERSION, "rules": rules}},
        "invocations": [{"executionSuccessful": is_successful, "toolExecutionNotifications": notifications}],
    });
    if !results.is_null() {
        run["results"] = results;
    }
    format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}

/// One for each location, since viewers show only the first of a result's.
fn results(finding: &Finding, report: &Report, heading: &Heading) -> Vec<Value> {
    let result = |file: Option<&str>, line: u32, text: String, identity: String| {
        let file = file.map_or_else(|| STAND_IN_FILE.to_owned(), |file| heading.in_repository(file));
        let location = json!({
            "physicalLocation": {"artifactLocation": {"uri": uri(&file)}, "region": {"startLine": line.max(1)}},
            "logicalLocations": [{"fullyQualifiedName": inert(format!("{} {}", finding.entity, finding.path).trim_end())}],
        });
        let waiver = finding.ruling.iter().filter(|ruling| ruling.outcome == RulingOutcome::Waived);
        let level = match level(finding, report) {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        };
        json!({
            "ruleId": finding.rule,
            "level": level,
            "message": message(&text),
            "locations": [location],
            "partialFingerprints": {"schemagate/v1": inert(&identity)},
            "suppressions": waiver.map(|ruling| json!({"kind": "external", "justification": inert(&ruling.reason)})).collect::<Vec<_>>(),
        })
    };
    if finding.locations.is_empty() {
        return vec![result(heading.file.as_deref(), 1, sentences(finding), finding.fingerprint.clone())];
    }
    let at = |location: &Location| {
        let identity = format!("{} {} {}", finding.fingerprint, location.usage, location.address);
        result(
            Some(&location.file),
            location.line,
            format!("{} At {location}.", sentences(finding)),
            identity,
        )
    };
    finding.locations.iter().map(at).collect()
}

fn uri(file: &str) -> String {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(file, PATH))
}

fn inert(text: &str) -> String {
    Inert(text).to_string()
}

/// In a message, `[text](target)` would be a link.
fn message(text: &str) -> Value {
    json!({"text": inert(text).replace("](", "] (")})
}
