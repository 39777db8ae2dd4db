//! One version of a definition as a JSON Schema, for editors and for validators that know nothing of Kubernetes.
//!
//! It refuses unknown fields, as `kubectl` does. Where JSON Schema would be stricter than the API server, it gives way.

use serde_json::{Map, Value, json};

use super::bundle;
use super::definition::{Definition, Prose};
use super::lower::{INT_OR_STRING, PRESERVE};
use crate::formats::ReadError;
use crate::formats::reader::DRAFT_7;
use crate::read::Document;

/// The other formats mean something else to Kubernetes, or nothing to JSON Schema.
const SHARED_FORMATS: [&str; 4] = ["date", "date-time", "ipv4", "ipv6"];

/// `kind` may be in any case.
pub fn of_object(
    document: &Document,
    group: &str,
    kind: &str,
    version: &str,
) -> Result<Option<Value>, ReadError> {
    let is_in_group = |name: &str| name.split_once('.').is_some_and(|(_, own)| own == group);
    for (name, json) in bundle::open(document)?.definitions.iter().filter(|(name, _)| is_in_group(name)) {
        let definition = Definition::parse(name, json)?;
        let mut kinds = definition.claim_names().into_iter().chain([definition.names()]);
        let names = kinds.find(|names| names.kind.eq_ignore_ascii_case(kind));
        let served = definition.versions().iter().find(|own| own.served && own.name == version);
        let Some((names, served)) = names.zip(served) else { continue };

        let (mut schema, _) = definition.take_schema_with(served, Prose::Kept);
        let Some(root) = schema.as_object_mut() else { continue };
        convert(root, true);
        root.insert("$schema".to_owned(), DRAFT_7.into());
        if let Some(Value::Object(fields)) = root.get_mut("properties") {
            for (name, only) in
                [("apiVersion", format!("{group}/{version}")), ("kind", names.kind.to_string())]
            {
                fields.insert(name.to_owned(), json!({"type": "string", "enum": [only]}));
            }
        }
        return Ok(Some(schema));
    }
    Ok(None)
}

/// The schemas within `allOf` and its like only add conditions, and so are not `structural`.
fn convert(schema: &mut Map<String, Value>, is_structural: bool) {
    let is_set = |schema: &Map<_, _>, keyword: &str| schema.get(keyword) == Some(&Value::Bool(true));
    if is_set(schema, INT_OR_STRING) {
        schema.remove("anyOf");
        schema.insert("type".to_owned(), json!(["integer", "string"]));
    }
    if is_structural && schema.get("type").is_some_and(|own| own == "object") && !is_set(schema, PRESERVE) {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    for (mark, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if schema.remove(mark) == Some(true.into())
            && let Some(bound) = schema.remove(bound)
        {
            schema.insert(mark.to_owned(), bound);
        }
    }
    schema
        .retain(|keyword, value| keyword != "format" || SHARED_FORMATS.iter().any(|shared| value == shared));
    let required = without_defaulted(schema);

    for (keyword, inner) in schema.iter_mut() {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => {
                for (name, field) in
                    fields.iter_mut().filter_map(|(name, field)| Some((name, field.as_object_mut()?)))
                {
                    convert(field, is_structural);
                    // The server drops a null, and then misses only what is required.
                    if !required.iter().any(|own| own == name) {
                        allow_null(field);
                    }
                }
            }
            ("items" | "additionalProperties", Value::Object(inner)) => convert(inner, is_structural),
            ("not", Value::Object(inner)) => convert(inner, false),
            ("allOf" | "anyOf" | "oneOf", Value::Array(members)) => {
                members.iter_mut().filter_map(Value::as_object_mut).for_each(|member| convert(member, false));
            }
            _ => {}
        }
    }
    if schema.remove("nullable") == Some(true.into()) {
        allow_null(schema);
    }
}

/// Drops from `required` what the server fills in before it validates, and gives the rest.
fn without_defaulted(schema: &mut Map<String, Value>) -> Vec<Value> {
    let Some(Value::Array(mut required)) = schema.remove("required") else { return Vec::new() };
    let default = |name: &Value| schema.get("properties")?.get(name.as_str()?)?.get("default");
    required.retain(|name| default(name).is_none());
    required.sort_by_cached_key(Value::to_string);
    required.dedup();
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.clone().into());
    }
    required
}

fn allow_null(schema: &mut Map<String, Value>) {
    if let Some(single @ Value::String(_)) = schema.get_mut("type") {
        *single = json!([single.take()]);
    }
    for (keyword, null) in [("type", "null".into()), ("enum", Value::Null)] {
        if let Some(Value::Array(allowed)) = schema.get_mut(keyword)
            && !allowed.contains(&null)
        {
            allowed.push(null);
        }
    }
}
