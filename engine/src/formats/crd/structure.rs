//! What the API server refuses in a schema, other than its rules.

use std::num::Saturating;
use std::ops::Range;

use serde_json::Value;

use super::lower::{INT_OR_STRING, LIST_TYPE, PRESERVE};
use super::{admission, combinators, list_types};
use crate::budget::Budget;
use crate::logic::cel::{self, Cost};
use crate::model::{Fault, FaultKind, Path, Segment};

pub const EVERY_VERSION: Range<u32> = 0..u32::MAX;
const ONCE: Cost = Saturating(1);
const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED: [&str; 6] =
    ["$ref", "additionalItems", "definitions", "dependencies", "id", "patternProperties"];

/// Where a schema stands, and what its parents mean for its rules.
#[derive(Clone)]
pub struct Place {
    pub steps: Path,
    /// Whether a value here can be matched with its old self.
    pub is_correlated: bool,
    /// How many values an object can hold here, if the parents limit that.
    pub instances: Option<Cost>,
}

impl Place {
    pub fn root() -> Self {
        Self { steps: Path::ROOT, is_correlated: true, instances: Some(ONCE) }
    }

    pub fn below(&self, step: Segment, parent: &Value) -> Self {
        let limit = |keyword: &str| parent[keyword].as_f64().map(|limit| Saturating(limit as u64));
        let (limit, is_correlated) = match step {
            Segment::Items | Segment::Index(_) => (limit("maxItems"), parent[LIST_TYPE] == "map"),
            Segment::Field(_) if parent["additionalProperties"].is_null() => (Some(ONCE), true),
            Segment::Field(_) | Segment::Values => (limit("maxProperties"), true),
        };
        Self {
            steps: self.steps.child(step),
            is_correlated: self.is_correlated && is_correlated,
            instances: self.instances.zip(limit).map(|(above, here)| above * here),
        }
    }

    pub fn fault(&self, kind: FaultKind) -> Fault {
        Fault { kind, place: self.steps.clone(), platforms: EVERY_VERSION }
    }
}

/// Whether a schema's default fails it. Finding out compiles a validator, and a bundle repeats itself.
pub struct BadDefaults {
    known: foldhash::HashMap<Value, bool>,
    budget: Budget,
}

impl BadDefaults {
    pub fn new(budget: &Budget) -> Self {
        Self { known: foldhash::HashMap::default(), budget: budget.clone() }
    }

    fn contains(&mut self, schema: &Value) -> bool {
        let Some(default) = schema.get("default").filter(|default| !default.is_null()) else { return false };
        self.known.get(schema).copied().unwrap_or_else(|| {
            let mut checked = schema.clone();
            prepare_for_default(&mut checked);
            let is_bad = admission::accepts(&checked, default, &self.budget) == Ok(false);
            self.known.insert(schema.clone(), is_bad);
            is_bad
        })
    }
}

/// A default is checked as it is written, with no defaults filled in below it.
fn prepare_for_default(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.remove("default");
    // An integer-or-string has no `type` to hold its default to, and no fields either.
    if keywords.get(INT_OR_STRING) == Some(&true.into()) && !keywords.contains_key(PRESERVE) {
        keywords.extend([(PRESERVE.to_owned(), true.into()), ("maxProperties".to_owned(), 0.into())]);
    }
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(prepare_for_default),
            ("items" | "additionalProperties", inner) => prepare_for_default(inner),
            _ => {}
        }
    }
}

pub fn faults(schema: &Value, place: &Place, bad_defaults: &mut BadDefaults) -> Vec<Fault> {
    let refusals = refusals(schema, place, bad_defaults).into_iter().map(FaultKind::SchemaRefused);
    let oddities = oddities(schema).into_iter().map(FaultKind::SchemaMisread);
    refusals.chain(oddities).map(|kind| place.fault(kind)).collect()
}

fn refusals(schema: &Value, place: &Place, bad_defaults: &mut BadDefaults) -> Vec<String> {
    let has = |keyword: &str| !schema[keyword].is_null();
    let has_fields = schema["properties"].as_object().is_some_and(|fields| !fields.is_empty());
    let is_root = place.steps.is_empty();
    // The server does not look at the defaults within a map.
    let is_default_checked = !place.steps.contains(&Segment::Values);
    let is_embedded = schema["x-kubernetes-embedded-resource"] == true;
    let mut refusals = failed([
        (
            has_fields && has("additionalProperties") && schema["additionalProperties"] != true,
            "`additionalProperties` cannot stand beside `properties`",
        ),
        (
            !has("type") && !has("$ref") && schema[INT_OR_STRING] != true && schema[PRESERVE] != true,
            "it has no `type`",
        ),
        (
            has("type") && !TYPES.iter().any(|name| schema["type"] == *name),
            "`type` must be one type; use `nullable` for null",
        ),
        (is_root && has("type") && schema["type"] != "object", "the root must be an object"),
        (is_root && schema["nullable"] == true, "the root cannot be nullable"),
        (is_embedded && schema["type"] != "object", "an embedded resource must be an object"),
        (
            (is_root || is_embedded) && schema["additionalProperties"] == true,
            "a resource cannot have `additionalProperties`",
        ),
        (schema["type"] == "array" && !schema["items"].is_object(), "an array needs one schema in `items`"),
        (schema[PRESERVE] == false, "`x-kubernetes-preserve-unknown-fields` must be true or absent"),
        (is_default_checked && bad_defaults.contains(schema), "its default fails its own schema"),
    ]);
    refusals.extend(refusals_anywhere(schema));
    refusals.extend(list_types::refusals(schema));
    refusals.extend(combinators::refusals(schema, is_root));
    refusals
}

/// What is refused under `allOf` and its like as well.
pub fn refusals_anywhere(schema: &Value) -> Vec<String> {
    let unsupported = UNSUPPORTED.into_iter().filter(|keyword| is_set(&schema[keyword]));
    let mut refusals: Vec<String> =
        unsupported.map(|keyword| format!("`{keyword}` is not supported")).collect();
    if schema["uniqueItems"] == true {
        refusals.push("`uniqueItems` is not allowed; use `x-kubernetes-list-type: set`".to_owned());
    }
    if let Some(cause) = schema["pattern"].as_str().and_then(cel::pattern_refusal) {
        refusals.push(format!("its `pattern` {cause}"));
    }
    refusals
}

/// To the server, a keyword that is empty is not there.
pub fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Bool(_) | Value::Number(_) => true,
    }
}

/// The details of the checks that fail.
pub fn failed<const N: usize>(checks: [(bool, &str); N]) -> Vec<String> {
    checks.into_iter().filter(|(fails, _)| *fails).map(|(_, detail)| detail.to_owned()).collect()
}

fn oddities(schema: &Value) -> Vec<String> {
    let is_closed =
        schema["type"] == "object" && schema[PRESERVE] != true && schema["additionalProperties"].is_null();
    let undeclared =
        listed(schema, "required").filter(|&name| is_closed && schema["properties"].get(name).is_none());
    let dropped = schema.get("const").map(|_| "`const` is dropped; use an `enum` of one value".to_owned());
    undeclared
        .map(|name| format!("`{name}` is required but not declared, so no object can have it"))
        .chain(dropped)
        .collect()
}

pub fn listed<'s>(schema: &'s Value, keyword: &str) -> impl Iterator<Item = &'s str> {
    schema[keyword].as_array().into_iter().flatten().filter_map(Value::as_str)
}
