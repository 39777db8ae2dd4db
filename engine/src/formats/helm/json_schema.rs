//! A JSON Schema for the values of a chart that ships none, from its defaults and from what its templates read.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::formats::reader::DRAFT_7;
use crate::model::templated::{GLOBAL, Key, Templated, is_truthy};

pub fn inferred(templated: &Templated) -> Value {
    let mut schema = of_key(Some(&templated.keys), &templated.defaults, !templated.gaps.is_empty());
    // Any chart may be given these, for the sake of another.
    schema["properties"][GLOBAL] = of_key(templated.keys.part(GLOBAL), &templated.defaults[GLOBAL], true);
    schema["$schema"] = DRAFT_7.into();
    schema
}

/// Unless it `is_open`, an object has no keys but those that are read or have a default.
fn of_key(key: Option<&Key>, default: &Value, is_open: bool) -> Value {
    let is_open = is_open || key.is_none_or(|key| key.is_open() || key.each.is_some() || key.has_type_test);
    let read = key.into_iter().flat_map(|key| &key.named).map(|(name, _)| name.as_str());
    let names: BTreeSet<&str> =
        read.chain(default.as_object().into_iter().flat_map(Map::keys).map(String::as_str)).collect();

    let mut schema = json!({});
    if let Some(types) = types(default).filter(|_| key.is_some_and(|key| !key.has_type_test)) {
        schema["type"] = types.into();
    }
    if names.is_empty() && !default.is_null() {
        schema["default"] = default.clone();
    }
    for &name in &names {
        let part = key.and_then(|key| key.part(name));
        schema["properties"][name] = of_key(part, &default[name], is_open);
    }
    if !names.is_empty() && !is_open {
        schema["additionalProperties"] = false.into();
    }
    schema
}

/// A null deletes a default, and a template prints a number as it does a string.
fn types(default: &Value) -> Option<&'static [&'static str]> {
    match default {
        // Authors write `false`, or something empty, for "nothing", whatever is expected.
        _ if !is_truthy(default) => None,
        Value::Object(_) => Some(&["object", "null"]),
        Value::Array(_) => Some(&["array", "null"]),
        Value::Bool(_) => Some(&["boolean", "null"]),
        _ => Some(&["string", "number", "boolean", "null"]),
    }
}
