//! Migrations of Terraform code, as data. Each YAML file of this folder holds an upgrade, and cases for it.

use std::collections::BTreeMap;

use schemagate_engine::annotations::{Annotations, Attached, annotate};
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{Hints, Source};
use schemagate_engine::read::File;
use schemagate_engine::use_cases::{Loaded, Migration, MigrationOptions, SchemaPair, migrate};
use serde::Deserialize;
use serde_json::Value;

type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upgrade {
    old: Value,
    new: Value,
    annotations: Option<Value>,
    version: Option<String>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    before: Files,
    /// The files that change.
    #[serde(default)]
    after: Files,
    /// The places that are left to a person, each with the start of its note.
    #[serde(default)]
    left: Vec<String>,
    #[serde(default)]
    allow_loss: bool,
}

impl Upgrade {
    fn read(yaml: &str) -> Self {
        serde_saphyr::from_str_with_options(yaml, serde_saphyr::options! { strict_booleans: true }).unwrap()
    }

    fn migrate(&self, files: &Files, allow_loss: bool) -> Migration {
        let (budget, hints, new) = (&Budget::default(), Hints::default(), self.new.to_string());
        let source = Source::open(new.as_bytes(), &hints, budget).unwrap();
        let schema = source.read().unwrap();
        let attach = |facts: &Value| Attached {
            source: "facts".into(),
            annotations: Annotations::read(facts.to_string().as_bytes(), &schema, budget).unwrap(),
        };
        let attached = Vec::from_iter(self.annotations.as_ref().map(attach));
        let new = Loaded { format: source.format(), schema: annotate(schema, &attached).into() };
        let pair = SchemaPair::new(crate::load(self.old.to_string(), None), new).unwrap();

        let files = Vec::from_iter(files.iter().map(|(name, content)| File::new(name, content.clone())));
        let options = MigrationOptions { allow_loss, version: self.version.clone() };
        schemagate_engine::threads::join(
            || (),
            || migrate(&pair, &files, &options, &Default::default(), budget),
        )
        .1
    }

    fn check(&self) {
        let faults: Vec<String> = self.cases.iter().filter_map(|case| self.fault_of(case)).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    }

    fn fault_of(&self, Case { name, before, after, left, allow_loss }: &Case) -> Option<String> {
        for newline in ["\n", "\r\n"] {
            let [before, after] = [before, after].map(|files| {
                Files::from_iter(files.iter().map(|(name, text)| (name.clone(), text.replace('\n', newline))))
            });
            let migration = self.migrate(&before, *allow_loss);
            let (written, found) = (contents(&migration), places_left(&migration));
            if written != after {
                let shown: String =
                    written.iter().map(|(name, content)| format!("--- {name}\n{content}")).collect();
                return Some(format!("{name}: wrote\n{shown}and left {found:#?}"));
            }
            if found.len() != left.len()
                || !found.iter().zip(left).all(|(found, start)| found.starts_with(start))
            {
                return Some(format!("{name}: left {found:#?}"));
            }
            let again = contents(&self.migrate(&before.into_iter().chain(after).collect(), *allow_loss));
            if !again.is_empty() {
                return Some(format!("{name}: a second run wrote {again:#?}"));
            }
        }
        None
    }
}

fn contents(migration: &Migration) -> Files {
    migration
        .documents
        .iter()
        .filter_map(|document| Some((document.file.clone(), document.content.clone()?)))
        .collect()
}

fn places_left(migration: &Migration) -> Vec<String> {
    let findings = migration.remaining.findings.iter().filter(|finding| finding.severity.may_break());
    let places = findings.flat_map(|finding| &finding.locations);
    let mut lines: Vec<String> = places
        .map(|place| format!("{} - {}", place.address, place.note.as_deref().unwrap_or_default()))
        .collect();
    lines.sort();
    lines
}

const FORMS: &str = include_str!("forms.yaml");

#[test]
fn blocks_and_attributes() {
    Upgrade::read(FORMS).check();
}

#[test]
fn moves() {
    Upgrade::read(include_str!("moves.yaml")).check();
}

#[test]
fn renamed_types() {
    Upgrade::read(include_str!("types.yaml")).check();
}

#[test]
fn sources_and_constraints() {
    Upgrade::read(include_str!("requirements.yaml")).check();
}

/// Whatever is cut from code, what is left is either not read, or is written back as code that can be read.
#[test]
fn damaged_code_is_never_made_worse() {
    let upgrade = Upgrade::read(FORMS);
    for (name, text) in upgrade.cases.iter().flat_map(|case| &case.before) {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        for cut in 0..lines.len() {
            let damaged = [&lines[..cut], &lines[cut + 1..]].concat().concat();
            let migration = upgrade.migrate(&Files::from([(name.clone(), damaged.clone())]), false);
            let document = &migration.documents[0];
            assert_eq!(document.content.is_some(), !document.edits.is_empty(), "{damaged}");
        }
    }
}
