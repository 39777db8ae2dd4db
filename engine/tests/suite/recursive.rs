//! Generated schemas whose definitions reach each other in many ways, with documents that go deep into them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use schemagate_engine::budget::Limits;
use schemagate_engine::report::Verdict;
use serde_json::{Value, json};

use crate::budget::{Check, link, messages};

const DEFINITIONS: usize = 3;
const TAGS: usize = 3;
/// A two-hundredth of the default.
const LIMITS: Limits = Limits { max_steps: 1_000_000, ..Limits::DEFAULT };

/// Applies a definition to a part of the value.
fn descent() -> impl Strategy<Value = Value> {
    (0..DEFINITIONS, 0..TAGS).prop_flat_map(|(definition, tag)| {
        let (next, tag) = (link(definition), json!({"const": tag}));
        select(vec![
            json!({"type": "object", "properties": {"of": next, "tag": tag}, "required": ["tag"]}),
            json!({"properties": {"of": next, "tag": tag}, "additionalProperties": false}),
            json!({"properties": {"of": next}, "items": next}),
            json!({"properties": {"tag": true}, "additionalProperties": next}),
            json!({"properties": {"tag": true}, "unevaluatedProperties": next}),
            json!({"patternProperties": {"^o": next, "f$": next}}),
            json!({"dependentSchemas": {"tag": {"properties": {"of": next}}}}),
            json!({"type": "array", "items": next}),
            json!({"prefixItems": [next], "contains": next}),
            json!({"unevaluatedItems": next}),
        ])
    })
}

fn definition() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![5 => descent(), 1 => Just(json!({"type": "integer"}))];
    let combined = leaf.prop_recursive(2, 10, 3, |inner| {
        let keyword = select(&["allOf", "anyOf", "oneOf"][..]);
        prop_oneof![
            6 => (keyword, vec(inner.clone(), 2..5)).prop_map(|(keyword, parts)| json!({keyword: parts})),
            2 => vec(inner.clone(), 3).prop_map(|of| json!({"if": of[0], "then": of[1], "else": of[2]})),
            1 => inner.clone().prop_map(|inner| json!({"not": inner})),
            1 => inner.prop_map(|inner| json!({"allOf": [inner], "unevaluatedProperties": false})),
        ]
    });
    combined.prop_map(|combined| json!({"allOf": [combined, link("size")]}))
}

/// A 9 within objects, each with a tag, and lists.
fn document(depth: std::ops::Range<usize>) -> impl Strategy<Value = Value> {
    vec(proptest::option::weighted(0.7, 0..TAGS), depth).prop_map(|levels| {
        levels.into_iter().fold(json!(9), |inner, tag| match tag {
            Some(tag) => json!({"tag": tag, "of": inner}),
            None => json!([inner]),
        })
    })
}

fn schema(definitions: &[Value], maximum: usize) -> Value {
    let mut named =
        Value::from_iter(definitions.iter().enumerate().map(|(at, one)| (at.to_string(), one.clone())));
    named["size"] = json!({"maximum": maximum});
    json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "$ref": "#/$defs/0", "$defs": named})
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0xb0d6);
    ProptestConfig { cases, rng_seed, max_shrink_iters: 0, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn no_deep_document_outruns_the_budget(definitions in vec(definition(), DEFINITIONS), document in document(20..50)) {
        let (report, steps) = Check::of(|_| schema(&definitions, 8)).on(document).run(LIMITS);
        prop_assert!(report.summary.undecided == 0, "{} steps: {}", steps, messages(&report));
    }
}

proptest! {
    // Comparing two such schemas can take tens of millions of steps.
    #![proptest_config(seeded(32))]

    /// Only a shallow document can be put to the `jsonschema` crate as it is.
    #[test]
    fn a_document_breaks_if_the_change_makes_it_invalid(
        definitions in vec(definition(), DEFINITIONS),
        document in document(1..5),
    ) {
        let check = Check::of(|new| schema(&definitions, 9 - new)).on(document.clone());
        let [was_valid, is_valid] = check.versions.each_ref().map(|one| jsonschema::is_valid(one, &document));
        let (report, steps) = check.run(Limits::DEFAULT);
        prop_assert!(steps <= Limits::DEFAULT.max_steps, "{}", messages(&report));
        if was_valid {
            prop_assert_eq!(report.verdict == Verdict::Breaking, !is_valid, "{}", messages(&report));
        }
    }
}
