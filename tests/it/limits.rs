//! Schemas built to loop, nest or multiply get an answer, never a hang or a crash.

use std::fs;

use serde_json::{Map, Value, json};

use crate::support::{Ran, run, schemagate, scratch};

fn diff(old: &Value, new: &Value) -> Ran {
    let dir = scratch();
    let files = [("old", old), ("new", new)].map(|(name, schema)| {
        fs::write(dir.path().join(name), schema.to_string()).unwrap();
        dir.path().join(name)
    });
    run(schemagate().arg("diff").args(files).args(["--output", "json"]))
}

type Link = fn(Value) -> Value;

/// `length` definitions, each made by `link` from a reference to the next, and then `last`.
fn chain(length: usize, link: Link, last: &str) -> Value {
    let mut definitions: Map<_, _> = (0..length)
        .map(|at| (at.to_string(), link(json!({"$ref": format!("#/$defs/{}", at + 1)}))))
        .collect();
    definitions.insert(length.to_string(), json!({"type": last}));
    json!({"$ref": "#/$defs/0", "$defs": definitions})
}

#[test]
fn long_and_branching_chains_of_references_never_pass_for_compatible() {
    let links: [(usize, Link); 5] = [
        (5000, |next| next),
        (3000, |next| json!({"type": "object", "properties": {"a": next}})),
        (3000, |next| json!({"type": "array", "items": next})),
        (60, |next| json!({"type": "object", "required": ["a", "b"], "properties": {"a": next, "b": next}})),
        (60, |next| json!({"anyOf": [{"minimum": 0, "allOf": [next]}, {"maxLength": 9, "allOf": [next]}]})),
    ];
    for (length, link) in links {
        let ran = diff(&chain(length, link, "string"), &chain(length, link, "null"));
        assert!([1, 3].contains(&ran.code), "{}: {ran:?}", link(Value::Null));
    }
}

#[test]
fn a_reference_that_consumes_nothing_is_survived() {
    let looping = |limit: u64| json!({"anyOf": [{"$ref": "#"}, {"type": "string", "maxLength": limit}]});
    assert_eq!(diff(&looping(5), &looping(5)).code, 0);
    assert!([1, 3].contains(&diff(&looping(5), &looping(2)).code));
}

#[test]
fn work_past_the_budget_is_undecided() {
    // The automaton for "the 30th character from the end" has a billion states.
    let pattern = |tail: &str| json!({"type": "string", "pattern": format!("a[ab]{{30}}{tail}$")});
    assert_eq!(diff(&pattern(""), &pattern("c?")).json()["verdict"], "undecided");
}

#[test]
fn deep_nesting_is_refused_with_its_place() {
    let nested = (0..70).fold(json!({}), |inner, _| json!({"properties": {"a": inner}}));
    diff(&nested, &nested).assert_could_not_check("recursion limit exceeded at line 1");
}

#[test]
fn a_deeply_nested_rule_is_undecided() {
    let definition = |rule: String| {
        let schema = json!({"type": "object", "x-kubernetes-validations": [{"rule": rule}]});
        let versions = json!([{"name": "v1", "storage": true, "schema": {"openAPIV3Schema": schema}}]);
        json!({"kind": "CustomResourceDefinition", "spec": {"group": "example.com", "names": {"plural": "barns"}, "versions": versions}})
    };
    for rule in
        [format!("{}true{}", "(".repeat(5000), ")".repeat(5000)), format!("1{} > 0", "+1".repeat(5000))]
    {
        let ran = diff(&definition("true".to_owned()), &definition(rule));
        assert!(ran.code == 3 && ran.stdout.contains("nested too deeply"), "{ran:?}");
    }
}
