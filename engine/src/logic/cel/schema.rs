//! What an OpenAPI schema shows to CEL: field names, defaults, and the fields that an expression reads.

use serde_json::{Map, Value};

use super::Expr;
use super::syntax::op;
use super::types::formatted;
use crate::budget::{Budget, Exhausted, Memory};

const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// A property's name as a rule must spell it.
pub fn escape(name: &str) -> String {
    if is_reserved(name) {
        return format!("__{name}__");
    }
    name.replace("__", "__underscores__")
        .replace('.', "__dot__")
        .replace('-', "__dash__")
        .replace('/', "__slash__")
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub fn is_int_or_string(schema: &Value) -> bool {
    schema["x-kubernetes-int-or-string"] == true
}

/// The schema of a map's values.
pub fn map_values(schema: &Value) -> Option<&Value> {
    Some(&schema["additionalProperties"]).filter(|values| values.is_object())
}

/// The schema of an object's member, whether that is a field or an entry of a map.
pub fn member_schema<'s>(schema: &'s Value, name: &str) -> &'s Value {
    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
}

/// The real name and the schema of the field that a rule spells `spelled`. Any key may be selected on a map.
pub fn field<'s>(schema: &'s Value, spelled: &str) -> Option<(String, &'s Value)> {
    let plain = schema["properties"]
        .get(spelled)
        .filter(|_| !spelled.contains("__"))
        .map(|field| (spelled.to_owned(), field));
    let escaped = || {
        properties(schema)
            .find(|(name, _)| escape(name) == spelled)
            .map(|(name, field)| (name.clone(), field))
    };
    plain.or_else(escaped).or_else(|| Some((spelled.to_owned(), map_values(schema)?)))
}

/// The value as rules and validation see it. Children of an absent parent get no defaults.
pub fn with_defaults(value: &Value, schema: &Value, budget: &Budget) -> Result<Value, Exhausted> {
    Defaulting { budget, memory: budget.memory() }.fill(value, schema, false)
}

/// Defaults within defaults multiply, so a small schema can stand for a huge value.
struct Defaulting<'b> {
    budget: &'b Budget,
    memory: Memory,
}

impl Defaulting<'_> {
    const STEPS_PER_VALUE: usize = 4;
    /// The smallest node of a map.
    const BYTES_PER_OBJECT: usize = 640;

    fn fill(&mut self, value: &Value, schema: &Value, is_default: bool) -> Result<Value, Exhausted> {
        self.budget.spend(Self::STEPS_PER_VALUE)?;
        if is_default {
            let own = match value {
                Value::Object(members) => {
                    Self::BYTES_PER_OBJECT + members.keys().map(String::len).sum::<usize>()
                }
                other => other.as_str().map_or(0, str::len),
            };
            self.memory.grow(size_of::<(String, Value)>() + own)?;
        }
        match value {
            Value::Array(items) => {
                items.iter().map(|item| self.fill(item, &schema["items"], is_default)).collect()
            }
            Value::Object(members) => {
                // A null where none is allowed is dropped, and then defaulted like any absent field.
                let is_dropped = |field: &Value| field["type"].is_string() && field["nullable"] != true;
                let mut filled = Map::new();
                for (name, member) in members {
                    let field = member_schema(schema, name);
                    if !(member.is_null() && is_dropped(field)) {
                        filled.insert(name.clone(), self.fill(member, field, is_default)?);
                    }
                }
                for (name, field) in properties(schema) {
                    self.budget.spend(1)?;
                    if !field["default"].is_null() && !filled.contains_key(name) {
                        self.memory.grow(name.len())?;
                        filled.insert(name.clone(), self.fill(&field["default"], field, true)?);
                    }
                }
                Ok(filled.into())
            }
            scalar => Ok(scalar.clone()),
        }
    }
}

/// The part of `schema` that can change what `expr` gives. Two versions that agree on it give equal results.
pub fn bearing_on(expr: &Expr, schema: &Value) -> Value {
    let parts = expr.walk();
    let selected = parts.into_iter().filter_map(|part| match part {
        Expr::Select(_, name) => Some(name.as_str()),
        Expr::Literal(name) => name.as_str(),
        _ => None,
    });
    prune(schema, &selected.collect::<Vec<_>>()).unwrap_or(Value::Null)
}

fn prune(schema: &Value, selected: &[&str]) -> Option<Value> {
    let mut kept = Map::new();
    let fields = properties(schema).filter_map(|(name, field)| {
        let spelled = escape(name);
        if !selected.contains(&spelled.as_str()) && !selected.contains(&name.as_str()) {
            return None;
        }
        let mut pruned = prune(field, selected).or_else(|| (spelled != *name).then(|| Map::new().into()));
        if let Some(default) = field.get("default") {
            pruned.get_or_insert_with(|| Map::new().into())["default"] = default.clone();
        }
        Some((name.clone(), pruned?))
    });
    let fields = Some(fields.collect::<Map<_, _>>()).filter(|fields| !fields.is_empty());
    kept.extend(fields.map(|fields| ("properties".to_owned(), fields.into())));
    for key in ["items", "additionalProperties"] {
        kept.extend(
            schema.get(key).and_then(|inner| prune(inner, selected)).map(|inner| (key.to_owned(), inner)),
        );
    }
    kept.extend((schema["type"] == "number").then(|| ("type".to_owned(), "number".into())));
    kept.extend(formatted(schema).map(|_| ("format".to_owned(), schema["format"].clone())));
    (!kept.is_empty()).then(|| kept.into())
}

/// A chain of field selections from a variable, such as `self.spec.?size`.
#[derive(Clone)]
pub struct Access<'s> {
    pub steps: Vec<Selection<'s>>,
    /// The schema of what the chain ends at.
    pub schema: &'s Value,
}

#[derive(Clone)]
pub struct Selection<'s> {
    pub name: String,
    pub schema: &'s Value,
    /// An absent field gives an empty optional here, not an error.
    pub is_optional: bool,
}

impl<'s> Access<'s> {
    pub fn of(expr: &Expr, variable: &str, schema: &'s Value) -> Option<Self> {
        let (operand, spelled, is_optional) = match (expr, expr.as_call()) {
            (Expr::Name(name), _) => return (name == variable).then(|| Self { steps: Vec::new(), schema }),
            (Expr::Select(operand, spelled), _) => (&**operand, spelled, false),
            (
                _,
                Some((
                    function @ (op::INDEX | op::OPT_INDEX | op::OPT_SELECT),
                    [operand, Expr::Literal(Value::String(key))],
                )),
            ) => (operand, key, function != op::INDEX),
            _ => return None,
        };
        let mut access = Self::of(operand, variable, schema)?;
        let (name, schema) = field(access.schema, spelled)?;
        access.steps.push(Selection { name, schema, is_optional: is_optional || access.is_optional() });
        Some(Self { schema, ..access })
    }

    pub fn is_optional(&self) -> bool {
        self.steps.last().is_some_and(|step| step.is_optional)
    }

    pub fn names(&self) -> Vec<&str> {
        self.steps.iter().map(|step| step.name.as_str()).collect()
    }
}
