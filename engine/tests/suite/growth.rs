//! The steps of a check grow with its files, and the answer stays right where a long list is not searched through.

use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::compare;
use schemagate_engine::formats::{self, Format};
use schemagate_engine::read::File;
use schemagate_engine::report::{Report, Verdict};
use schemagate_engine::use_cases::{self, SchemaPair};
use serde_json::{Value, json};

use crate::load;

/// A stall's `wing` and `door` are immutable, and it may have stalls within.
fn edit(before: Value, after: Value, budget: &Budget) -> Report {
    let fixed = json!({"type": "integer", "immutable": true});
    let stalls = json!({"type": "array", "items": {"$ref": "#"}});
    let schema =
        json!({"type": "object", "properties": {"wing": fixed, "door": fixed, "name": {}, "stalls": stalls}});
    let pair = SchemaPair::new(load(schema.to_string(), None), load(schema.to_string(), None)).unwrap();
    let [before, after] = [before, after].map(|config| [File::new("farm.json", config.to_string())]);
    use_cases::impact(&pair, &before, &after, &Default::default(), budget).into()
}

fn stalls(indexes: impl Iterator<Item = usize>, stall: impl Fn(usize) -> Value) -> Value {
    json!({"stalls": Vec::from_iter(indexes.map(stall))})
}

/// The report at the larger size.
fn assert_linear(size: usize, configs: impl Fn(usize) -> (Value, Value)) -> Report {
    let [(few, _), (many, report)] = [size, 10 * size].map(|size| {
        let (budget, (before, after)) = (Budget::default(), configs(size));
        let report = edit(before, after, &budget);
        (budget.steps_spent(), report)
    });
    assert!(many < 15 * few, "{few} steps, and then {many}");
    report
}

#[test]
fn reordered_items_are_known_by_their_immutable_values_together() {
    let stall = |index, name| json!({"wing": index / 20, "door": index % 20, "name": name});
    let report = assert_linear(100, |count| {
        (stalls(0..count, |index| stall(index, "old")), stalls((0..count).rev(), |index| stall(index, "new")))
    });
    assert_eq!(report.verdict, Verdict::Compatible);
}

#[test]
fn changed_items_are_known_by_what_they_keep() {
    let report = assert_linear(100, |count| {
        let stall = |index, door| json!({"name": format!("stall {index}"), "door": door});
        (stalls(0..count, |at| stall(at, at)), stalls((0..count).rev(), |at| stall(at, at + 5000)))
    });
    let number = |value: &Option<Value>| value.as_ref().unwrap().as_u64().unwrap();
    let rises = report.findings[0].locations.iter().map(|at| number(&at.value) - number(&at.earlier_value));
    assert_eq!(Vec::from_iter(rises), [5000; 1000]);
}

#[test]
fn items_that_keep_nothing_are_each_reported() {
    let report = assert_linear(100, |count| {
        (stalls(0..count, |at| json!({"door": at})), stalls(0..count, |at| json!({"door": at + 5000})))
    });
    assert_eq!(report.findings[0].locations.len(), 1000);
}

/// Held against every object, the patches would use up what a kustomization is allowed.
#[test]
fn a_patch_is_held_only_against_the_objects_of_its_name() {
    const COUNT: usize = 5000;
    let list = |data: Value| {
        let items = (0..COUNT).map(|at| json!({"metadata": {"name": format!("map-{at}")}, "data": data}));
        json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": Vec::from_iter(items)}).to_string()
    };
    let patches = list(json!("new")).replace(r#""data""#, r#""apiVersion":"v1","kind":"ConfigMap","data""#);
    let files = [
        File::new("kustomization.yaml", "resources: [maps.json]\npatches: [{ path: patches.json }]"),
        File::new("maps.json", list(json!("old"))),
        File::new("patches.json", patches),
    ];
    let workspace = Format::Crd.reader().read_documents(&files, &Budget::default());
    let patched = workspace.instances.iter().filter(|object| object.value.text_at("data") == Some("new"));
    assert_eq!(patched.count(), COUNT);
    assert!(workspace.instances.iter().all(|object| object.value.at.file != 2));
}

#[test]
fn lists_within_lists_do_not_double_the_work() {
    let nested = |door: usize| {
        (0..40).fold(json!({"door": door}), |inner, _| json!({"stalls": [inner, {"wing": door}]}))
    };
    let report = edit(nested(1), nested(2), &Budget::new(Limits { max_steps: 1_000_000, ..Limits::DEFAULT }));
    assert_eq!((report.verdict, report.summary.undecided), (Verdict::Breaking, 0));
}

#[test]
fn a_witness_for_one_variable_does_not_run_the_validations_of_all() {
    let steps = |count: usize| {
        let [old, new] = [9, 5].map(|most| {
            let variable = |at| format!("variable \"v{at}\" {{\n type = number\n default = 1\n validation {{ condition = var.v{at} < {most} }}\n}}\n");
            let code = File::new("main.tf", (0..count).map(variable).collect::<String>());
            load(formats::pack(&[code], &Budget::default()).unwrap(), None).schema
        });
        let budget = Budget::default();
        let report = Report::of_comparison(compare::whole(&old, &new, &Default::default(), &budget));
        assert_eq!(report.findings.iter().filter(|finding| finding.witness.is_some()).count(), count);
        budget.steps_spent()
    };
    assert!(steps(300) < 15 * steps(30));
}
