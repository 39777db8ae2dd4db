//! Judges a manifest as the API server does on a strict write: defaults, then the schema, then the rules.
//!
//! It shares no code with the search for witnesses: the `jsonschema` crate checks the schema, and rules run as written.

use std::mem;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde_json::{Map, Value, json};

use super::lower::{self, LIST_KEYS, LIST_TYPE, PRESERVE};
use super::rules::{OPTIONAL_OLD_SELF, VALIDATIONS};
use super::{number_formats, string_formats};
use crate::budget::{Budget, Exhausted};
use crate::formats::keywords::{KeywordValidator, NoReferences};
use crate::logic::cel::{self, Interpreter, Old, Outcome, with_defaults};
use crate::model::{Doubt, Path, Platform, Refusal, Segment, Validator};

pub struct Admission {
    /// Kept as text, which is far smaller, until the first witness comes.
    json: Box<str>,
    envelope: Value,
    /// `status` is written through a subresource, and dropped from a manifest.
    is_status_apart: bool,
    prepared: OnceLock<Option<Judge>>,
}

impl Admission {
    pub fn new(schema: &Value, envelope: Value, is_status_apart: bool) -> Self {
        Self { json: schema.to_string().into(), envelope, is_status_apart, prepared: OnceLock::new() }
    }

    fn written(&self, manifest: &Value) -> Value {
        let mut manifest = manifest.clone();
        if self.is_status_apart
            && let Some(members) = manifest.as_object_mut()
        {
            members.remove("status");
        }
        manifest
    }

    /// As the newest server judges it.
    fn admits(&self, document: &Value, stored: Option<&Value>, budget: &Budget) -> Result<bool, Doubt> {
        let judge = self.judge()?;
        if !number_formats::out_of_range(&judge.schema, document).is_empty() {
            return Ok(false);
        }
        judge.admits(document, stored, budget)
    }

    fn judge(&self) -> Result<&Judge, Doubt> {
        let judge = self.prepared.get_or_init(|| Judge::new(serde_json::from_str(&self.json).ok()?));
        judge.as_ref().ok_or(Doubt::Unsupported)
    }
}

impl Validator for Admission {
    fn prepare(&self) {
        if let Ok(judge) = self.judge() {
            judge.structure.prepare();
        }
    }

    fn accepts(&self, document: &Value, budget: &Budget) -> Result<bool, Doubt> {
        self.admits(document, None, budget)
    }

    fn accepts_edit(&self, before: &Value, after: &Value, budget: &Budget) -> Result<bool, Doubt> {
        self.admits(after, Some(before), budget)
    }

    fn refusals(
        &self,
        document: &Value,
        stored: Option<&Value>,
        platform: Platform,
        budget: &Budget,
    ) -> Result<Vec<Refusal>, Doubt> {
        super::write::refusals(self.judge()?, &self.written(document), stored, platform, budget)
    }

    fn judges_edits(&self) -> bool {
        true
    }

    fn stored(&self, document: &Value, budget: &Budget) -> Result<Value, Doubt> {
        Ok(with_defaults(&self.written(document), &self.judge()?.schema, budget)?)
    }

    fn drops(&self, place: &Path) -> bool {
        self.is_status_apart && place.first().and_then(Segment::name) == Some("status")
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
pub fn accepts(schema: &Value, value: &Value, budget: &Budget) -> Result<bool, Doubt> {
    Judge::new(schema.clone()).ok_or(Doubt::Unsupported)?.admits(value, None, budget)
}

pub struct Judge {
    pub schema: Value,
    pub structure: KeywordValidator,
    /// Compiling a rule costs far more than running it, and many objects meet the same rules.
    interpreter: Mutex<Interpreter>,
}

/// A rule that a value did not pass.
pub struct Check<'c> {
    pub place: &'c Path,
    pub schema: &'c Value,
    pub value: &'c Value,
    pub stored: Option<&'c Value>,
    /// With none, the rule is that the items of a list differ.
    pub validation: Option<&'c Value>,
    pub outcome: Outcome,
    /// The limit on one rule, if that is why the outcome is unknown.
    pub limit: Option<Exhausted>,
}

impl Judge {
    fn new(schema: Value) -> Option<Self> {
        Some(Self {
            structure: KeywordValidator::new(
                &as_draft_4(&schema, true),
                jsonschema::Draft::Draft4,
                &NoReferences,
            )?,
            schema,
            interpreter: Mutex::default(),
        })
    }

    fn admits(&self, value: &Value, stored: Option<&Value>, budget: &Budget) -> Result<bool, Doubt> {
        let mut doubt = unsure_formats(&self.schema, value).first().map(|_| Doubt::Unsupported);
        let defaulted = |value| with_defaults(value, &self.schema, budget);
        let (value, stored) = (defaulted(value)?, stored.map(defaulted).transpose()?);
        if !self.structure.accepts(&value, budget)? {
            return Ok(false);
        }

        let mut is_refused = false;
        self.check_rules(&value, stored.as_ref(), budget, &mut |check| match check.outcome {
            Outcome::Unknown => doubt = Some(check.limit.map_or(Doubt::Unsupported, Doubt::from)),
            _ => is_refused = true,
        })?;
        if is_refused { Ok(false) } else { doubt.map_or(Ok(true), Err) }
    }

    /// Both values must have their defaults already.
    pub fn check_rules(
        &self,
        value: &Value,
        stored: Option<&Value>,
        budget: &Budget,
        on_failure: &mut dyn FnMut(Check),
    ) -> Result<(), Exhausted> {
        // It is taken out, so that no check waits for another's rules.
        let kept = || self.interpreter.lock().unwrap_or_else(PoisonError::into_inner);
        let mut interpreter = mem::take(&mut *kept()).drawing_on(budget);
        let mut run = RuleRun { interpreter: &mut interpreter, budget, place: Path::ROOT, on_failure };
        let result = run.visit(&self.schema, value, stored);
        *kept() = interpreter;
        result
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

/// The places of strings with a format, and its name. An outline admits more than the server does, so only a
/// format's example is sure to pass.
pub fn unsure_formats(schema: &Value, value: &Value) -> Vec<(Path, &'static str)> {
    let mut places = Vec::new();
    visit_scalars(schema, value, &mut |place, schema, value| {
        if let Some((text, format)) = value.as_str().zip(string_formats::of(schema))
            && text != format.example
        {
            places.push((place.clone(), format.name));
        }
    });
    places
}

/// Visits each scalar of a value with its place and its schema.
pub fn visit_scalars(schema: &Value, value: &Value, visit: &mut ScalarVisit) {
    fn descend(place: &mut Path, schema: &Value, value: &Value, visit: &mut ScalarVisit) {
        let mut below = |key, schema, value| {
            place.push(key);
            descend(place, schema, value, visit);
            place.pop();
        };
        match value {
            Value::Array(items) => (0..)
                .zip(items)
                .for_each(|(index, item)| below(Segment::Index(index), &schema["items"], item)),
            Value::Object(members) => (members.iter()).for_each(|(name, member)| {
                below(Segment::field(name), cel::member_schema(schema, name), member)
            }),
            scalar => visit(place, schema, scalar),
        }
    }
    descend(&mut Path::default(), schema, value, visit);
}

type ScalarVisit<'v> = dyn FnMut(&Path, &Value, &Value) + 'v;

/// What tells an item from the others in its list.
pub fn identity(list_schema: &Value, item: &Value) -> Value {
    match list_schema[LIST_KEYS].as_array() {
        Some(keys) if list_schema[LIST_TYPE] == "map" => {
            keys.iter().filter_map(Value::as_str).map(|key| item[key].clone()).collect()
        }
        _ => item.clone(),
    }
}

/// The items of a list by their keys. Only in a list with keys does an item have a stored counterpart.
pub fn by_identity<'v>(list_schema: &Value, list: &'v Value) -> Option<foldhash::HashMap<Value, &'v Value>> {
    if list_schema[LIST_TYPE] != "map" {
        return None;
    }
    // Of two items with one identity, the first counts.
    Some(list.as_array()?.iter().rev().map(|item| (identity(list_schema, item), item)).collect())
}

struct RuleRun<'r> {
    interpreter: &'r mut Interpreter,
    budget: &'r Budget,
    place: Path,
    on_failure: &'r mut dyn FnMut(Check),
}

impl RuleRun<'_> {
    fn visit(&mut self, schema: &Value, value: &Value, stored: Option<&Value>) -> Result<(), Exhausted> {
        let mut record = |validation, outcome, limit| {
            if outcome != Outcome::Gives(true) {
                (self.on_failure)(Check {
                    place: &self.place,
                    schema,
                    value,
                    stored,
                    validation,
                    outcome,
                    limit,
                });
            }
        };
        let validations = if value.is_null() { None } else { schema[VALIDATIONS].as_array() };
        for validation in validations.into_iter().flatten() {
            let source = validation["rule"].as_str().unwrap_or_default();
            let old = match stored {
                _ if validation[OPTIONAL_OLD_SELF] == true => Old::Optional(stored),
                Some(stored) => Old::Plain(stored),
                None if source.contains("oldSelf")
                    && self.interpreter.tree(source).is_some_and(|rule| rule.compares_with_old()) =>
                {
                    continue;
                }
                None => Old::Optional(None),
            };
            let outcome = self.interpreter.run(source, schema, value, old);
            self.budget.spend(0)?;
            record(Some(validation), outcome, self.interpreter.limit_met());
        }
        match value {
            Value::Object(members) => {
                for (name, member) in members {
                    let stored = stored.and_then(|stored| stored.get(name));
                    self.below(
                        Segment::Field(name.into()),
                        cel::member_schema(schema, name),
                        member,
                        stored,
                    )?;
                }
            }
            Value::Array(items) => {
                if schema[LIST_TYPE] == "map" || schema[LIST_TYPE] == "set" {
                    let distinct: foldhash::HashSet<_> =
                        items.iter().map(|item| identity(schema, item)).collect();
                    record(None, Outcome::Gives(distinct.len() == items.len()), None);
                }
                let stored_items = stored.and_then(|stored| by_identity(schema, stored));
                for (index, item) in items.iter().enumerate() {
                    let stored =
                        stored_items.as_ref().and_then(|known| known.get(&identity(schema, item)).copied());
                    self.below(Segment::Index(index), &schema["items"], item, stored)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn below(
        &mut self,
        key: Segment,
        schema: &Value,
        value: &Value,
        stored: Option<&Value>,
    ) -> Result<(), Exhausted> {
        self.place.push(key);
        self.visit(schema, value, stored)?;
        self.place.pop();
        Ok(())
    }
}
