//! Puts a case to the engine.

use std::collections::BTreeMap;

use schemagate_engine::annotations::{Annotations, Attached, annotate};
use schemagate_engine::apply::impact;
use schemagate_engine::budget::Budget;
use schemagate_engine::changes::Analysis;
use schemagate_engine::compare::{Pairing, Question, Renames};
use schemagate_engine::consumers::{Footprint, Recorder};
use schemagate_engine::formats::{self, Hints, PROJECTS, Requirements, Source};
use schemagate_engine::model::Platform;
use schemagate_engine::read::File;
use schemagate_engine::report::{Filter, Report};
use schemagate_engine::use_cases::{Loaded, SchemaPair};
use schemagate_engine::{compare, use_cases};
use serde_json::Value;

use crate::case::Case;

pub fn report(case: &Case) -> Report {
    let (budget, options) = (&Budget::default(), &case.options);
    let platform = Platform { minor: options.platform };
    let [old_facts, new_facts] = &case.annotations;
    let new = case.new.as_ref().map(|new| load(new, new_facts.as_ref(), "to-annotations"));
    let old = |old: &Value| load(old, old_facts.as_ref(), "from-annotations");
    let report = match (&case.old, new) {
        (_, None) => {
            let Requirements { analysis, providers } =
                PROJECTS.requirements(&files(&case.documents, false), budget);
            Report { providers, ..analysis.into() }
        }
        (before, Some(new)) if !case.documents.is_empty() => {
            let pair = SchemaPair::new(old(before.as_ref().or(case.new.as_ref()).unwrap()), new).unwrap();
            let [documents, edited] =
                [&case.documents, &case.edited].map(|given| files(given, options.in_folder));
            let options = impact::Options {
                allow_empty: options.allow_empty,
                calls: options.calls.iter().cloned().map(impact::CallChoice::Named).collect(),
                ..impact::Options::new(platform, options.show_values)
            };
            use_cases::impact(&pair, &documents, &edited, &options, budget).into()
        }
        (None, Some(new)) => compare::lint(&new.schema, platform, budget).into(),
        (Some(before), Some(new)) => {
            let entities =
                options.entities.clone().map(|[from, to]| Pairing::Entities { from, to, kind: None });
            let api_versions =
                options.api_versions.clone().map(|[from, to]| Pairing::ApiVersions { from, to });
            let question =
                Question { reading: options.reading, platform, pairing: entities.or(api_versions) };
            Report::of_comparison(
                compare::answer(&old(before).schema, &new.schema, &question, Renames::new(), budget).unwrap(),
            )
        }
    };
    let filter =
        Filter { severities: options.severities.clone(), rules: options.rules.clone(), entity: None };
    report.showing(filter.apply(&report, true))
}

/// For a case that checks documents against an upgrade: their footprint, and the comparison of the two versions.
pub fn without_values(case: &Case) -> Option<(Footprint, Report)> {
    let [old_facts, new_facts] = &case.annotations;
    let (old, new) = case.old.as_ref().zip(case.new.as_ref())?;
    if case.documents.is_empty() || !case.edited.is_empty() {
        return None;
    }
    let pair = SchemaPair::new(load(old, old_facts.as_ref(), ""), load(new, new_facts.as_ref(), "")).unwrap();
    let (budget, documents) = (&Budget::default(), files(&case.documents, case.options.in_folder));
    let options = impact::Options {
        calls: case.options.calls.iter().cloned().map(impact::CallChoice::Named).collect(),
        ..impact::Options::new(Platform { minor: case.options.platform }, false)
    };
    let mut recorder = Recorder::new(&pair.old);
    recorder.add(&pair.read_documents(&documents, &options, budget), budget);
    Some((recorder.finish(), compare::whole(&pair.old, &pair.new, &options.comparison, budget).into()))
}

/// The new version, read twice, of a case that has no documents.
pub fn against_itself(case: &Case) -> Option<Analysis> {
    if !case.documents.is_empty() {
        return None;
    }
    let schema = case.new.as_ref()?;
    let (first, second) = (load(schema, None, ""), load(schema, None, ""));
    Some(compare::whole(&first.schema, &second.schema, &Default::default(), &Budget::default()))
}

fn load(schema: &Value, facts: Option<&Value>, facts_name: &str) -> Loaded {
    let (bytes, hints) = (upload(schema), Hints::default());
    let source = Source::open(&bytes, &hints, &Budget::default()).unwrap();
    let schema = source.read().unwrap();
    let attach = |facts| Attached {
        source: facts_name.to_owned(),
        annotations: Annotations::read(self::text(facts).as_bytes(), &schema, &Budget::default()).unwrap(),
    };
    let attached = Vec::from_iter(facts.map(attach));
    Loaded { format: source.format(), schema: annotate(schema, &attached).into() }
}

fn files(contents: &BTreeMap<String, Value>, is_found: bool) -> Vec<File> {
    contents.iter().map(|(name, content)| File { is_found, ..File::new(name, text(content)) }).collect()
}

/// An object whose keys make a whole folder stands for that folder.
fn upload(schema: &Value) -> Vec<u8> {
    let is_folder = |files: &&serde_json::Map<String, Value>| {
        formats::is_whole_folder(&|name| files.contains_key(name))
            || files.keys().any(|name| PROJECTS.is_code(name))
    };
    let Some(folder) = schema.as_object().filter(is_folder) else { return text(schema).into() };
    let files: Vec<File> = folder.iter().map(|(name, content)| File::new(name, text(content))).collect();
    formats::pack(&files, &Budget::default()).unwrap()
}

/// A string stands for itself, and any other value for its JSON.
fn text(content: &Value) -> String {
    content.as_str().map_or_else(|| content.to_string(), str::to_owned)
}
