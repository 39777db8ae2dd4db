//! Engine cases as data. Each file in `tests/cases` holds an envelope and cases to put inside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{project, run, schemagate, scratch};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    /// A whole schema in which the string `$CASE` stands for a case's `old` or `new`.
    envelope: Value,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// Without it, `new` is linted, or stands for both versions of an impact.
    old: Option<Value>,
    #[serde(default)]
    new: Value,
    /// Files by name. With them the case is an impact, or with no schema, a check of requirements.
    #[serde(default)]
    documents: BTreeMap<String, Value>,
    #[serde(default)]
    edited: BTreeMap<String, Value>,
    /// For the old and the new version.
    #[serde(default)]
    annotations: [Option<Value>; 2],
    #[serde(default)]
    flags: Vec<String>,
    /// Every finding, in order, as `line` writes it.
    expect: Vec<String>,
    /// Text that some message, fix, witness or limit must contain.
    #[serde(default)]
    says: Vec<String>,
    /// Text that the report must not contain.
    #[serde(default)]
    hides: Vec<String>,
}

fn case_files() -> Vec<(String, CaseFile)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let options = serde_saphyr::options! { strict_booleans: true };
        let parsed = serde_saphyr::from_str_with_options(&fs::read_to_string(&path).unwrap(), options);
        (
            path.file_name().unwrap().display().to_string(),
            parsed.unwrap_or_else(|error| panic!("{}: {error}", path.display())),
        )
    };
    fs::read_dir(project("tests/cases")).unwrap().map(read).collect()
}

/// The name and the whole schemas of each case that takes no options.
pub fn schemas_without_flags() -> Vec<(String, Option<Value>, Value)> {
    let of_file = |(_, CaseFile { envelope, cases })| {
        let plain = cases.into_iter().filter(|case| case.flags.is_empty() && case.documents.is_empty());
        plain.map(move |case| {
            (case.name, case.old.map(|old| wrapped(&envelope, &old)), wrapped(&envelope, &case.new))
        })
    };
    case_files().into_iter().flat_map(of_file).collect()
}

fn wrapped(envelope: &Value, content: &Value) -> Value {
    serde_json::from_str(&envelope.to_string().replace("\"$CASE\"", &content.to_string())).unwrap()
}

/// `severity rule entity:path -> target (confidence) +other paths {affects} @usage file:line`, leaving out what is absent.
fn line(finding: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let list = |value: &Value| value.as_array().into_iter().flatten().map(text).collect::<Vec<_>>().join(" ");
    let entity = text(&finding["entity"]["name"]);
    let mut line = format!(
        "{} {} {}:{}",
        text(&finding["severity"]),
        text(&finding["rule"]),
        entity.rsplit(':').next().unwrap(),
        text(&finding["path"])
    );
    if finding["moved_to"].is_string() {
        line += &format!(" -> {} ({})", text(&finding["moved_to"]), text(&finding["confidence"]));
    }
    for (open, items, close) in
        [(" +", list(&finding["other_paths"]), ""), (" {", list(&finding["affects"]), "}")]
    {
        if !items.is_empty() {
            line += &format!("{open}{items}{close}");
        }
    }
    for place in finding["locations"].as_array().into_iter().flatten() {
        line += &format!(" @{} {}:{}", text(&place["usage"]), text(&place["file"]), place["line"]);
    }
    line
}

fn faults(envelope: &Value, case: &Case) -> Vec<String> {
    let dir = scratch();
    let write = |name: &str, content: &Value| {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content.as_str().map_or_else(|| content.to_string(), str::to_owned)).unwrap();
        name.to_owned()
    };
    let new = write("new-schema", &wrapped(envelope, &case.new));
    let old = case.old.as_ref().map(|old| write("old-schema", &wrapped(envelope, old)));
    let documents: Vec<String> = case.documents.iter().map(|(name, content)| write(name, content)).collect();
    let mut command = schemagate();
    match (old, documents.is_empty()) {
        (Some(old), true) => command.args(["diff", &old, &new]),
        (None, true) => command.args(["lint", &new]),
        (None, false) if case.new.is_null() => command.args(["requirements", "--offline", "."]),
        (old, false) => {
            command.args(["impact", "--from", old.as_ref().unwrap_or(&new), "--to", &new]).args(documents)
        }
    };
    for (name, content) in &case.edited {
        command.args(["--edited", &write(name, content)]);
    }
    for (flag, annotations) in ["--from-annotations", "--to-annotations"].iter().zip(&case.annotations) {
        annotations.iter().for_each(|content| _ = command.args([flag, write(&flag[2..], content).as_str()]));
    }
    let report = run(command.args(["--output", "json"]).args(&case.flags).current_dir(&dir)).json();

    let mut faults = Vec::new();
    let found: Vec<String> = report["findings"].as_array().unwrap().iter().map(line).collect();
    if found != case.expect {
        faults.push(format!("found {found:#?}"));
    }
    let unsaid = case.says.iter().filter(|text| !report.to_string().replace("\\\"", "\"").contains(*text));
    faults.extend(unsaid.map(|text| format!("does not say {text:?}: {report}")));
    let shown = case.hides.iter().filter(|text| report.to_string().contains(*text));
    faults.extend(shown.map(|text| format!("shows {text:?}: {report}")));
    if case.documents.is_empty() {
        let unchanged =
            run(schemagate().args(["diff", &new, &new, "--output", "json"]).current_dir(&dir)).json();
        if unchanged["bump"]["required"] != "patch" {
            faults.push(format!("differs from itself: {unchanged}"));
        }
    }
    faults
}

#[test]
fn every_case_gives_its_findings() {
    let mut failures = Vec::new();
    for (name, file) in case_files() {
        for case in &file.cases {
            failures.extend(
                faults(&file.envelope, case)
                    .into_iter()
                    .map(|fault| format!("{name}: {}: {fault}", case.name)),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_rule_has_a_case() {
    let lines: Vec<String> =
        case_files().into_iter().flat_map(|(_, file)| file.cases).flat_map(|case| case.expect).collect();
    let covered: BTreeSet<&str> = lines.iter().filter_map(|line| line.split(' ').nth(1)).collect();
    let catalogue = run(schemagate().arg("explain")).stdout;
    let uncovered: Vec<&str> = catalogue
        .lines()
        .filter_map(|line| line.split(' ').next())
        .filter(|rule| !covered.contains(rule))
        .collect();
    // No schema small enough for a case file exhausts the budget; the explorer's own tests do.
    assert_eq!(uncovered, ["budget-exhausted"]);
}
