//! Reading less gives the same report as reading everything.

use schemagate_engine::budget::Budget;
use schemagate_engine::compare::{self, Question, Renames};
use schemagate_engine::formats::{self, Format, Hints};
use schemagate_engine::read::File;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{self, Loaded, SchemaPair, shortcuts};
use serde_json::{Map, Value, json};

use crate::load;

fn as_json(report: impl Into<Report>) -> Value {
    serde_json::to_value(report.into()).unwrap()
}

/// Each resource has these attributes, and twice the same nested block.
fn dump(resources: &[(&str, &[&str])]) -> String {
    let attributes = |names: &[&str]| -> Map<_, _> {
        names.iter().map(|&name| (name.into(), json!({"type": "string", "optional": true}))).collect()
    };
    let nested = json!({"nesting_mode": "list", "block": {"attributes": attributes(&["a", "b", "block"])}});
    let resource = |&(name, names): &(&str, _)| {
        let block = json!({"attributes": attributes(names), "block_types": {"pen": nested, "sty": nested}});
        (name.to_owned(), json!({"block": block}))
    };
    let provider = json!({"resource_schemas": resources.iter().map(resource).collect::<Map<_, _>>()});
    json!({"format_version": "1.0", "provider_schemas": {"acme/farm": provider}}).to_string()
}

#[test]
fn a_dump_in_pieces_is_the_same_schema_and_has_the_same_faults() {
    let (hints, budget) = (Hints::default(), Budget::default());
    let sound = dump(&[("farm_barn", &["door"]), ("farm_silo", &["hatch"])]);
    let in_pieces = Format::Terraform.reader().read_presumed(sound.as_bytes(), &hints).unwrap();
    assert!(in_pieces.same_content(&load(&sound, None).schema));

    for (from, to) in
        [(r#""b":{"#, r#""b"{"#), (r#""string""#, "7"), ("true", "tru"), (r#""list""#, r#""heap""#)]
    {
        let damaged = sound.replace(from, to);
        let whole =
            formats::Source::open(damaged.as_bytes(), &hints, &budget).and_then(|source| source.read());
        let quick = formats::read(damaged.as_bytes(), &hints, &budget);
        assert_eq!(quick.err().unwrap().to_string(), whole.err().unwrap().to_string());
    }
}

#[test]
fn the_entities_in_use_are_enough_unless_one_is_gone_or_none_changed() {
    let budget = Budget::default();
    let files = [File::new("main.tf", "resource \"farm_barn\" \"x\" {\n  door = \"red\"\n}\n")];
    let names = shortcuts::names_in_use(Format::Terraform, [&files, &[]], &budget).unwrap();
    let old = dump(&[("farm_barn", &["door"]), ("farm_silo", &["hatch"])]);
    let read = |new: &str, hints: &Hints| {
        let [old, new] = [&old, new].map(|dump| {
            let (format, schema) = formats::read(dump.as_bytes(), hints, &budget).unwrap();
            Loaded { format, schema: schema.into() }
        });
        SchemaPair::new(old, new).unwrap()
    };
    let only = Hints { only: Some(names.clone()), ..Hints::default() };
    let impact = |pair| as_json(use_cases::impact(&pair, &files, &[], &Default::default(), &budget));

    let changed = dump(&[("farm_barn", &[]), ("farm_silo", &[])]);
    assert!(shortcuts::is_enough(&read(&changed, &only), &names));
    let report = impact(read(&changed, &only));
    assert_eq!(report["verdict"], "breaking");
    assert_eq!(report, impact(read(&changed, &Hints::default())));

    let renamed = dump(&[("farm_shed", &["door"]), ("farm_silo", &["hatch"])]);
    let changed_elsewhere = dump(&[("farm_barn", &["door"]), ("farm_silo", &[])]);
    for new in [renamed, changed_elsewhere] {
        assert!(!shortcuts::is_enough(&read(&new, &only), &names));
    }
}

/// Ten of them are enough to be worth setting aside.
fn definition(number: usize, size: &str) -> String {
    let description = "long ".repeat(25_000);
    format!(
        "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: pen{number}s.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Pen{number}, plural: pen{number}s}}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: {description}
          properties:
            size: {size}
"
    )
}

#[test]
fn bundles_compared_in_parts_give_the_report_of_the_whole() {
    let (question, budget) = (Question::default(), Budget::default());
    let in_parts = |old: &str, new: &str| {
        shortcuts::compare_in_parts([old.as_bytes(), new.as_bytes()], &Hints::default(), &question, &budget)
    };
    let faulty = definition(20, "{type: integer, default: large}");
    let common = (0..12).map(|number| definition(number, "{type: string}")).collect::<String>() + &faulty;
    let old = common.clone() + &definition(30, "{type: string}") + &definition(31, "{type: string}");
    let new = definition(30, "{type: integer}") + &common + &definition(32, "{type: string}");

    let [before, after] = [&old, &new].map(|bundle| load(bundle, None).schema);
    let whole = compare::answer(&before, &after, &question, Renames::new(), &budget).unwrap();
    let report = as_json(Report::of_comparison(in_parts(&old, &new).unwrap()));
    assert_eq!(report, as_json(Report::of_comparison(whole)));
    assert_eq!(report["findings"].as_array().unwrap().len(), 4);

    let defined_twice = new + &definition(5, "{type: integer}");
    assert!(in_parts(&old, &defined_twice).is_none());
}
