//! Judges a manifest as the API server does on a strict write: defaults, then the schema, then the rules.
//!
//! It shares no code with the search for witnesses: the `jsonschema` crate checks the schema, and rules run as written.

use std::sync::OnceLock;

use serde_json::{Map, Value, json};

use super::lower::{self, LIST_KEYS, LIST_TYPE, PRESERVE};
use super::rules::{OPTIONAL_OLD_SELF, VALIDATIONS};
use super::string_formats;
use crate::cel::{self, Expr, Interpreter, Old, Outcome, with_defaults};
use crate::formats::keywords;
use crate::model::Validator;

pub struct Admission {
    /// Kept as text, which is far smaller, until the first witness comes.
    json: Box<str>,
    envelope: Value,
    prepared: OnceLock<Option<Judge>>,
}

impl Admission {
    pub fn new(schema: &Value, envelope: Value) -> Self {
        Self { json: schema.to_string().into(), envelope, prepared: OnceLock::new() }
    }

    fn judge(&self) -> Option<&Judge> {
        self.prepared.get_or_init(|| Judge::new(serde_json::from_str(&self.json).ok()?)).as_ref()
    }
}

impl Validator for Admission {
    fn accepts(&self, document: &Value) -> Option<bool> {
        self.judge()?.admits(document, None)
    }

    fn accepts_edit(&self, before: &Value, after: &Value) -> Option<bool> {
        self.judge()?.admits(after, Some(before))
    }

    fn complete(&self, mut document: Value) -> Value {
        if let (Some(members), Some(envelope)) = (document.as_object_mut(), self.envelope.as_object()) {
            members.extend(envelope.clone());
        }
        document
    }

    fn size(&self) -> usize {
        self.json.len()
    }
}

/// Whether one value fits one schema, as a default must.
pub fn accepts(schema: &Value, value: &Value) -> Option<bool> {
    Judge::new(schema.clone())?.admits(value, None)
}

struct Judge {
    schema: Value,
    structure: jsonschema::Validator,
}

impl Judge {
    fn new(schema: Value) -> Option<Self> {
        Some(Self {
            structure: keywords::compile(as_draft_4(&schema, true), jsonschema::Draft::Draft4)?,
            schema,
        })
    }

    fn admits(&self, value: &Value, stored: Option<&Value>) -> Option<bool> {
        let mut outcomes = Vec::from_iter(has_unsure_format(&self.schema, value).then_some(Outcome::Unknown));
        let (value, stored) =
            (with_defaults(value, &self.schema), stored.map(|stored| with_defaults(stored, &self.schema)));
        if !self.structure.is_valid(&value) {
            return Some(false);
        }

        run_rules(&self.schema, &value, stored.as_ref(), &mut Interpreter::default(), &mut outcomes);
        let is_refused =
            outcomes.iter().any(|outcome| matches!(outcome, Outcome::Gives(false) | Outcome::Fails));
        (is_refused || !outcomes.contains(&Outcome::Unknown)).then_some(!is_refused)
    }
}

/// The schema with Kubernetes' extensions spelled out. Only the structural part, outside any `allOf` and its like, prunes.
fn as_draft_4(schema: &Value, is_structural: bool) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let mut plain = Map::new();
    for (keyword, value) in keywords.iter().filter(|(_, value)| !value.is_null() && **value != json!([])) {
        let converted = match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), as_draft_4(field, is_structural))).collect()
            }
            ("items" | "additionalProperties", _) => as_draft_4(value, is_structural),
            ("allOf" | "anyOf" | "oneOf", Value::Array(options)) => {
                options.iter().map(|option| as_draft_4(option, false)).collect()
            }
            ("not", _) => as_draft_4(value, false),
            ("type" | "format" | "description" | "default" | "id" | "$ref", _) => continue,
            _ => value.clone(),
        };
        plain.insert(keyword.clone(), converted);
    }
    if let Ok(Some(types)) = lower::types(schema) {
        plain.insert("type".to_owned(), types.named().map(|(name, _)| name).collect());
    }
    if let Some(format) = string_formats::of(schema) {
        let mut all = plain.remove("allOf").and_then(|all| all.as_array().cloned()).unwrap_or_default();
        all.push(json!({"pattern": format.outline}));
        plain.insert("allOf".to_owned(), all.into());
    }
    if is_structural && schema["type"] == "object" && schema[PRESERVE] != true {
        plain.entry("additionalProperties").or_insert(false.into());
    }
    plain.into()
}

/// A format's outline admits more than the server does, so only its example is sure to pass.
fn has_unsure_format(schema: &Value, value: &Value) -> bool {
    match value {
        Value::String(text) => string_formats::of(schema).is_some_and(|format| text != format.example),
        Value::Array(items) => items.iter().any(|item| has_unsure_format(&schema["items"], item)),
        Value::Object(members) => {
            members.iter().any(|(name, member)| has_unsure_format(cel::member_schema(schema, name), member))
        }
        _ => false,
    }
}

fn run_rules(
    schema: &Value,
    value: &Value,
    old: Option<&Value>,
    interpreter: &mut Interpreter,
    outcomes: &mut Vec<Outcome>,
) {
    for validation in schema[VALIDATIONS].as_array().into_iter().flatten().filter(|_| !value.is_null()) {
        let source = validation["rule"].as_str().unwrap_or_default();
        let old = match old {
            _ if validation[OPTIONAL_OLD_SELF] == true => Old::Optional(old),
            Some(old) => Old::Plain(old),
            None if source.contains("oldSelf")
                && Expr::parse(source).is_ok_and(|rule| rule.compares_with_old()) =>
            {
                continue;
            }
            None => Old::Optional(None),
        };
        outcomes.push(interpreter.run(source, schema, value, old));
    }
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                let field = cel::member_schema(schema, name);
                run_rules(field, member, old.and_then(|old| old.get(name)), interpreter, outcomes);
            }
        }
        Value::Array(items) => {
            let keys: Vec<&str> =
                schema[LIST_KEYS].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            let is_keyed = schema[LIST_TYPE] == "map";
            let identity = |item: &Value| {
                if is_keyed { keys.iter().map(|&key| item[key].clone()).collect() } else { item.clone() }
            };
            if is_keyed || schema[LIST_TYPE] == "set" {
                outcomes.push(Outcome::Gives(
                    items.iter().map(identity).collect::<foldhash::HashSet<_>>().len() == items.len(),
                ));
            }
            for item in items {
                let stored = old
                    .and_then(Value::as_array)
                    .filter(|_| is_keyed)
                    .and_then(|old| old.iter().find(|other| identity(other) == identity(item)));
                run_rules(&schema["items"], item, stored, interpreter, outcomes);
            }
        }
        _ => {}
    }
}
