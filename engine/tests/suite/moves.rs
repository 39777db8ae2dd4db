//! Moves are found however many there are, and a search that had to be narrowed says so.

use schemagate_engine::budget::Budget;
use schemagate_engine::read::File;
use schemagate_engine::report::Report;
use schemagate_engine::{compare, formats};
use serde_json::{Map, Value, json};

use crate::load;

const COUNT: usize = 1000;

/// Names from few words, so that each word is in many of them.
fn names() -> impl Iterator<Item = String> {
    let words = [
        ["barn", "field", "yard", "orchard", "meadow", "garden", "stable", "cellar", "pond", "wood"],
        ["door", "gate", "fence", "pump", "lamp", "trough", "ladder", "roof", "drain", "bench"],
        ["width", "colour", "maker", "price", "weight", "age", "length", "owner", "depth", "brand"],
    ];
    (0..COUNT).map(move |number| {
        [words[0][number / 100], words[1][number / 10 % 10], words[2][number % 10]].join("_")
    })
}

fn block(attributes: impl Iterator<Item = String>) -> Value {
    let attributes: Map<_, _> =
        attributes.map(|name| (name, json!({"type": "string", "optional": true}))).collect();
    json!({"block": {"attributes": attributes}})
}

fn report(resources: impl Fn(&str) -> Value, suffix: &str) -> Report {
    let [old, new] = ["", suffix].map(|suffix| {
        let provider = json!({"resource_schemas": resources(suffix)});
        load(json!({"format_version": "1.0", "provider_schemas": {"acme/farm": provider}}).to_string(), None)
    });
    compare::whole(&old.schema, &new.schema, &Default::default(), &Budget::default()).into()
}

fn is_narrowed(report: &Report) -> bool {
    report.not_checked.iter().any(|limit| limit.contains("only moves that change one word were sought"))
}

#[test]
fn a_thousand_attributes_each_find_their_target() {
    let resources = |suffix: &str| json!({"farm_barn": block(names().map(|name| name + suffix))});
    let renamed = report(resources, "_v2");
    assert!(renamed.findings.iter().all(|finding| finding.moved_to == Some(format!("{}_v2", finding.path))));
    assert_eq!((renamed.findings.len(), is_narrowed(&renamed)), (COUNT, false));
    assert!(is_narrowed(&report(resources, "_of_another_kind_entirely")));
}

#[test]
fn a_thousand_entities_each_find_their_successor() {
    let resources =
        |suffix: &str| names().map(|name| (format!("farm_{name}{suffix}"), block(names().take(5)))).collect();
    let renamed = report(resources, "_v2");
    assert!(
        renamed
            .findings
            .iter()
            .all(|finding| finding.moved_to == Some(format!("{}_v2", finding.entity.name)))
    );
    assert_eq!((renamed.findings.len(), is_narrowed(&renamed)), (COUNT, false));
}

#[test]
fn a_thousand_keys_of_a_chart_each_find_their_target() {
    let report = |key: fn(&str) -> String| {
        let [old, new] = [str::to_owned, key].map(|key| {
            let template: String =
                names().map(|name| format!("a: {{{{ .Values.{} }}}}\n", key(&name))).collect();
            let files = [File::new("Chart.yaml", "name: farm"), File::new("templates/a.yaml", template)];
            load(formats::pack(&files, &Budget::default()).unwrap(), None).schema
        });
        Report::of_comparison(compare::whole(&old, &new, &Default::default(), &Budget::default()))
    };
    let nested = report(|name| format!("shed.{name}"));
    let moved =
        nested.findings.iter().filter(|finding| finding.moved_to == Some(format!("shed.{}", finding.path)));
    assert_eq!((moved.count(), is_narrowed(&nested)), (COUNT, false));
    assert!(is_narrowed(&report(|name| format!("shed.{}", name.replace('_', "x")))));
}
