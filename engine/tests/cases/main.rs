//! Runs each case as a test of its own. With `BLESS=1`, a case's `expect` is rewritten to what it gives.

mod bless;
mod case;
mod run;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use schemagate_engine::consumers::Hazards;
use schemagate_engine::model::Severity;
use schemagate_engine::report::{Finding, Report, Verdict};
use schemagate_engine::rules::Rule;
use schemagate_engine::version::Bump;

use self::case::Case;

fn main() -> ExitCode {
    let cases = case::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let lines = cases.iter().flat_map(|case| &case.expect);
    let covered: BTreeSet<String> =
        lines.filter_map(|line| line.split(' ').nth(1)).map(str::to_owned).collect();
    let mut trials = vec![Trial::test("every_rule_has_a_case", move || every_rule_has_a_case(&covered))];
    for case in cases {
        let name = format!("{}: {}", case.file.file_stem().unwrap().display(), case.name);
        trials.push(Trial::test(name, move || schemagate_engine::threads::join(|| (), || check(&case)).1));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn every_rule_has_a_case(covered: &BTreeSet<String>) -> Result<(), Failed> {
    let uncovered: Vec<&Rule> = Rule::ALL.iter().filter(|rule| !covered.contains(rule.doc().id)).collect();
    // No schema small enough for a case file exhausts the budget; the tests of cancelling do.
    assert_eq!(uncovered, [&Rule::BudgetExhausted]);
    Ok(())
}

fn check(case: &Case) -> Result<(), Failed> {
    let report = run::report(case);
    let found: Vec<String> = report.findings.iter().map(line).collect();
    if found != case.expect {
        if std::env::var_os("BLESS").is_none() {
            return Err(format!(
                "expected {:#?}\nfound {found:#?}\nBLESS=1 accepts what was found",
                case.expect
            )
            .into());
        }
        bless::expect(case, &found);
    }
    let json = serde_json::to_string(&report)?;
    if let Some(text) = case.says.iter().find(|text| !json.replace("\\\"", "\"").contains(*text)) {
        return Err(format!("does not say {text:?}: {json}").into());
    }
    if let Some(text) = case.hides.iter().find(|text| json.contains(*text)) {
        return Err(format!("shows {text:?}: {json}").into());
    }
    footprint_agrees(case, &report)?;
    match run::against_itself(case) {
        Some(unchanged) if unchanged.required_bump() != Bump::Patch => {
            Err(format!("differs from itself: {unchanged:#?}").into())
        }
        _ => Ok(()),
    }
}

/// Knowing only paths, a server may be undecided. It must miss no change that breaks the files, and invent no break.
fn footprint_agrees(case: &Case, impact: &Report) -> Result<(), Failed> {
    let Some((footprint, comparison)) = run::without_values(case) else { return Ok(()) };
    let hazards = Hazards::of(&comparison.findings);
    let strikes = hazards.strikes(&footprint).into_iter().filter(|strike| strike.severity.may_break());
    let struck: Vec<&str> =
        strikes.map(|strike| comparison.findings[strike.finding].fingerprint.as_str()).collect();
    let is_missed = |hit: &&Finding| {
        let is_same = |change: &Finding| change.fingerprint == hit.fingerprint && change.severity.may_break();
        hit.severity == Severity::Breaking
            && comparison.findings.iter().any(is_same)
            && !struck.contains(&hit.fingerprint.as_str())
    };
    let json = serde_json::to_string(&footprint)?;
    if let Some(missed) = impact.findings.iter().find(is_missed) {
        return Err(format!("its footprint misses {}: {json}", line(missed)).into());
    }
    if hazards.verdict(&footprint) == Verdict::Breaking && impact.verdict == Verdict::Compatible {
        let first = hazards.obstacle(&footprint).map(|strike| line(&comparison.findings[strike.finding]));
        return Err(format!("its footprint alone breaks on {first:?}: {json}").into());
    }
    Ok(())
}

/// `severity rule entity:path -> target (confidence) +other paths {affects} @usage file:line`, leaving out what is absent.
fn line(finding: &Finding) -> String {
    let entity = finding.entity.name.rsplit(':').next().unwrap();
    let mut line = format!("{} {} {entity}:{}", finding.severity, finding.rule, finding.path);
    if let Some((target, confidence)) = finding.moved_to.as_ref().zip(finding.confidence) {
        line += &format!(" -> {target} ({confidence})");
    }
    if !finding.other_paths.is_empty() {
        line += &format!(" +{}", finding.other_paths.join(" "));
    }
    if !finding.affects.is_empty() {
        let parties: Vec<String> = finding.affects.iter().map(ToString::to_string).collect();
        line += &format!(" {{{}}}", parties.join(" "));
    }
    for place in &finding.locations {
        line += &format!(" @{} {}:{}", place.usage, place.file, place.line);
    }
    line
}
