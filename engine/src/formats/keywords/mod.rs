//! The keywords that JSON Schema and Kubernetes' OpenAPI schemas have in common, as terms.

mod validator;
mod view;

use serde_json::Value;

pub use validator::{KeywordValidator, NoReferences, References};
pub use view::View;

use crate::model::{JsonType, Limit, Name, ShapeId, ShapesBuilder, Term, Terms, Types};
use crate::read::InputError;

/// A part of the file that is not what its keyword prescribes.
pub struct Invalid<'a> {
    pub at: &'a Value,
    pub cause: String,
}

pub type Lowered<'a, T> = Result<T, Invalid<'a>>;

impl<'a> Invalid<'a> {
    pub fn new(at: &'a Value, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into() }
    }

    /// Names the place, which is looked for only now that it is needed.
    pub fn within(self, root: &Value, prefix: &str) -> InputError {
        InputError::at(format!("{prefix}#{}", pointer_to(self.at, root).unwrap_or_default()), self.cause)
    }
}

/// The JSON Pointer of a value that lies within `root`.
pub fn pointer_to(target: &Value, root: &Value) -> Option<String> {
    match root {
        _ if std::ptr::eq(target, root) => Some(String::new()),
        Value::Object(members) => members.iter().find_map(|(key, member)| {
            pointer_to(target, member).map(|rest| format!("/{}{rest}", escaped(key)))
        }),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(at, item)| pointer_to(target, item).map(|rest| format!("/{at}{rest}"))),
        _ => None,
    }
}

/// A key as a step of a JSON Pointer.
pub fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// A keyword's value as `read` takes it. YAML's empty value counts as no value.
pub fn keyword<'a, T>(
    schema: &'a Value,
    name: &str,
    expected: &str,
    read: impl FnOnce(&'a Value) -> Option<T>,
) -> Lowered<'a, Option<T>> {
    let present = schema.get(name).filter(|value| !value.is_null());
    present
        .map(|value| read(value).ok_or_else(|| Invalid::new(value, format!("`{name}` must be {expected}"))))
        .transpose()
}

pub fn names<'a>(schema: &'a Value, name: &str) -> Lowered<'a, Vec<&'a str>> {
    Ok(keyword(schema, name, "a list of strings", |list| {
        list.as_array()?.iter().map(Value::as_str).collect()
    })?
    .unwrap_or_default())
}

/// The entries of a keyword such as `properties`, sorted by key.
pub fn entries<'a>(
    schema: &'a Value,
    name: &str,
) -> Lowered<'a, impl Iterator<Item = (&'a String, &'a Value)> + use<'a>> {
    Ok(keyword(schema, name, "an object", Value::as_object)?.into_iter().flatten())
}

pub fn types(schema: &Value) -> Lowered<'_, Option<Types>> {
    let one =
        |name: &Value| Types::NAMED.into_iter().find(|(known, _)| name == known).map(|(_, types)| types);
    let expected = "one of boolean, number, integer, string, array, object and null, or a list of them";
    keyword(schema, "type", expected, |value| match value {
        Value::Array(names) => names.iter().try_fold(Types::NONE, |types, name| Some(types.or(one(name)?))),
        name => one(name),
    })
}

/// The keywords that test a value without a subschema, other than `type` and `required`.
pub fn assertions(schema: &Value) -> Lowered<'_, Vec<Term<ShapeId>>> {
    let number = |name| keyword(schema, name, "a number", |value| value.as_number().cloned());
    let mut terms = Vec::new();
    terms.extend(keyword(schema, "enum", "a list", |values| values.as_array().cloned())?.map(Term::Values));
    terms.extend(
        keyword(schema, "pattern", "a string", Value::as_str)?.map(|pattern| Term::Pattern(pattern.into())),
    );
    let step = |step: &Value| step.as_number().filter(|number| number.as_f64() > Some(0.0)).cloned();
    terms.extend(keyword(schema, "multipleOf", "a positive number", step)?.map(Term::MultipleOf));

    let bounds = [
        ("minimum", "exclusiveMinimum", Term::Minimum as fn(_) -> _),
        ("maximum", "exclusiveMaximum", Term::Maximum),
    ];
    for (inclusive, exclusive, bound) in bounds {
        // Draft 4 and OpenAPI have a flag where later drafts have a number.
        terms.extend(
            number(inclusive)?.map(|value| bound(Limit { value, exclusive: schema[exclusive] == true })),
        );
        if !schema[exclusive].is_boolean() {
            terms.extend(number(exclusive)?.map(|value| bound(Limit { value, exclusive: true })));
        }
    }
    for (sized, min, max) in [
        (JsonType::String, "minLength", "maxLength"),
        (JsonType::Array, "minItems", "maxItems"),
        (JsonType::Object, "minProperties", "maxProperties"),
    ] {
        terms.extend(count(schema, min)?.filter(|&size| size > 0).map(|size| Term::MinSize(sized, size)));
        terms.extend(count(schema, max)?.map(|size| Term::MaxSize(sized, size)));
    }
    terms.extend((schema["uniqueItems"] == true).then(|| Term::Unique(Vec::new())));
    Ok(terms)
}

pub fn count<'a>(schema: &'a Value, name: &str) -> Lowered<'a, Option<u64>> {
    let huge = |value: &Value| {
        value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
    };
    keyword(schema, name, "a whole number, not negative", |value| value.as_u64().or_else(|| huge(value)))
}

/// A reader that can lower subschemas gets the keywords that hold them.
pub trait Applicators<'a>: Terms<Id = ShapeId> {
    fn shapes(&self) -> &ShapesBuilder;

    fn subschema(&mut self, schema: &'a Value) -> Lowered<'a, ShapeId>;

    fn optional(&mut self, schema: &'a Value, name: &str) -> Lowered<'a, Option<ShapeId>> {
        schema.get(name).filter(|inner| !inner.is_null()).map(|inner| self.subschema(inner)).transpose()
    }

    fn listed(&mut self, schema: &'a Value, name: &str) -> Lowered<'a, Option<Vec<ShapeId>>> {
        let list = keyword(schema, name, "a list of schemas", Value::as_array)?;
        list.map(|list| list.iter().map(|inner| self.subschema(inner)).collect()).transpose()
    }

    fn combinators(&mut self, schema: &'a Value) -> Lowered<'a, Vec<Term<ShapeId>>> {
        let terms = [
            self.listed(schema, "allOf")?.map(Term::All),
            self.listed(schema, "anyOf")?
                .map(|options| as_enum(&options, self.shapes()).map_or(Term::Any(options), Term::Values)),
            self.listed(schema, "oneOf")?
                .map(|options| as_enum(&options, self.shapes()).map_or(Term::One(options), Term::Values)),
            self.optional(schema, "not")?.map(Term::Not),
        ];
        Ok(terms.into_iter().flatten().collect())
    }

    /// One term for all of `parts`. Nested conjunctions are opened, so that wrapping a schema changes nothing.
    fn conjunction(&mut self, parts: Vec<Term<ShapeId>>) -> ShapeId {
        let mut ids = Vec::new();
        for part in parts {
            match part {
                Term::All(inner) => ids.extend(inner),
                Term::Any(only) | Term::One(only) if only.len() == 1 => ids.extend(only),
                other => ids.push(self.term(other)),
            }
        }
        self.all(ids)
    }
}

/// A union of distinct constants is an enum that has room for a description of each.
fn as_enum(options: &[ShapeId], shapes: &ShapesBuilder) -> Option<Vec<Value>> {
    let mut values: Vec<Value> = Vec::new();
    for &option in options {
        let (mut listed, mut types) = (None, Types::ALL);
        for term in shapes.conjuncts(&[option]).into_iter().map(|atom| shapes.term_at(atom)) {
            match term {
                Term::Values(own) if listed.is_none() => listed = Some(own),
                Term::Type(own) => types = types.and(*own),
                Term::Marks(marks) if !marks.immutable && !marks.read_only => {}
                _ => return None,
            }
        }
        values.extend(listed?.iter().filter(|value| types.has(JsonType::of(value))).cloned());
    }
    let are_distinct = values.iter().collect::<foldhash::HashSet<_>>().len() == values.len();
    (are_distinct && !values.is_empty()).then_some(values)
}

pub fn sorted_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Name> {
    names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().map(Name::from).collect()
}
