//! JUnit XML: a test for each finding. A break is a failure, and what could not be checked is an error.

use schemagate_engine::model::Severity;
use schemagate_engine::report::{Finding, Report};

use super::{Heading, Level, escape_markup as escape, headline, level, remarks, sentences, why_unchecked};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Skipped,
    Failure,
    Error,
}

struct Case {
    class: String,
    name: String,
    outcome: Outcome,
    message: String,
    details: String,
}

pub fn report(report: &Report, heading: &Heading) -> String {
    let case = |finding: &Finding| {
        let outcome = match (level(finding, report), finding.severity) {
            (Level::Error, Severity::Undecided) => Outcome::Error,
            (Level::Error, _) => Outcome::Failure,
            (Level::Note, _) if finding.ruling.is_some() => Outcome::Skipped,
            _ => Outcome::Passed,
        };
        let lines =
            std::iter::once(sentences(finding)).chain(finding.locations.iter().map(ToString::to_string));
        Case {
            class: finding.entity.to_string(),
            name: format!("{} {}", finding.rule, finding.path).trim_end().to_owned(),
            outcome,
            message: finding.message.clone(),
            details: lines.map(|line| escape(&line) + "\n").collect(),
        }
    };
    // With no test at all, a pass would look like a run that never happened.
    let details = std::iter::once(format!("{}: {}", headline(report), report.summary)).chain(remarks(report));
    let ran =
        Case { details: details.map(|line| escape(&line) + "\n").collect(), ..whole(Outcome::Passed, "") };
    let unchecked = report
        .unchecked_bumps()
        .map(|bump| Case { name: bump.title.clone(), ..whole(Outcome::Error, &why_unchecked(bump)) });
    suite(heading, std::iter::once(ran).chain(unchecked).chain(report.findings.iter().map(case)).collect())
}

pub fn failure(cause: &str, heading: &Heading) -> String {
    suite(heading, vec![whole(Outcome::Error, &format!("Could not check: {cause}"))])
}

fn whole(outcome: Outcome, message: &str) -> Case {
    Case {
        class: "schemagate".to_owned(),
        name: "the check ran".to_owned(),
        outcome,
        message: message.to_owned(),
        details: String::new(),
    }
}

fn suite(heading: &Heading, cases: Vec<Case>) -> String {
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    let (failures, errors, skipped) =
        (count(Outcome::Failure), count(Outcome::Error), count(Outcome::Skipped));
    let counts =
        format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, cases.len());
    let element = |Case { class, name, outcome, message, details }: &Case| {
        let tagged = |tag: &str| format!(r#"<{tag} message="{}">{details}</{tag}>"#, escape(message));
        let inside = match outcome {
            Outcome::Passed => format!("<system-out>{details}</system-out>"),
            Outcome::Skipped => tagged("skipped"),
            Outcome::Failure => tagged("failure"),
            Outcome::Error => tagged("error"),
        };
        format!(
            "    <testcase classname=\"{}\" name=\"{}\">{inside}</testcase>\n",
            escape(class),
            escape(name)
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{}\" {counts}>\n{}  </testsuite>\n</testsuites>\n",
        escape(&heading.title),
        cases.iter().map(element).collect::<String>()
    )
}
