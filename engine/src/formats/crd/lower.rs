//! A structural schema as the term for the manifests that the API server takes without losing anything.
//!
//! The term is about a manifest as it is written: unknown fields count as refused, and defaults are worked in.

use serde_json::Value;

use super::rules::Rules;
use super::structure::{self, BadDefaults, Place};
use super::{number_formats, string_formats};
use crate::budget::Budget;
use crate::formats::keywords::{self, Applicators, Invalid, Lowered, entries, names, sorted_names};
use crate::model::{Fault, JsonType, Marks, Name, Segment, ShapeId, ShapesBuilder, Term, Terms, Types};

pub const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";

pub struct Lowering {
    pub shapes: ShapesBuilder,
    rules: Rules,
    bad_defaults: BadDefaults,
    faults: Vec<Fault>,
    /// The defaults of the fields of the object that `allOf` and its like are testing.
    defaults: Vec<(Name, Value)>,
}

impl Terms for Lowering {
    type Id = ShapeId;

    fn term(&mut self, term: Term<ShapeId>) -> ShapeId {
        self.shapes.term(term)
    }
}

/// What stands under `allOf`, `anyOf`, `oneOf` and `not` only tests values: it prunes nothing, and sees defaults filled in.
impl<'a> Applicators<'a> for Lowering {
    fn shapes(&self) -> &ShapesBuilder {
        &self.shapes
    }

    fn subschema(&mut self, schema: &'a Value) -> Lowered<'a, ShapeId> {
        let mut parts = self.tests(schema)?;
        parts.extend(keywords::types(schema)?.map(Term::Type));
        let defaults = std::mem::take(&mut self.defaults);
        let default_of =
            |name: &str| defaults.iter().find(|(own, _)| own == name).map(|(_, default)| default);
        let required = names(schema, "required")?.into_iter().filter(|name| default_of(name).is_none());
        parts.extend(required.map(|name| Term::Required(name.into())));
        parts.extend(self.optional(schema, "items")?.map(|item| Term::ItemsFrom(0, item)));
        for (name, field) in entries(schema, "properties")? {
            let value = self.subschema(field)?;
            parts.push(Term::Property(name.into(), value));
            if let Some(default) = default_of(name) {
                let either = [Term::Required(name.into()), Term::Given(default.clone(), value)];
                parts.push(Term::Any(either.map(|term| self.term(term)).into()));
            }
        }
        self.defaults = defaults;
        Ok(self.conjunction(parts))
    }
}

impl Lowering {
    pub fn new(budget: &Budget) -> Self {
        Self {
            shapes: ShapesBuilder::default(),
            rules: Rules::new(budget),
            bad_defaults: BadDefaults::new(budget),
            faults: Vec::new(),
            defaults: Vec::new(),
        }
    }

    /// The term of a whole object, and the faults of its schema.
    pub fn root<'a>(&mut self, schema: &'a Value) -> Lowered<'a, (ShapeId, Vec<Fault>)> {
        let own = self.node(schema, &Place::root())?;
        self.faults.extend(self.rules.finish());
        // Every object has a kind, an API version and a name, which rules may read.
        let anything = self.term(Term::TRUE);
        let named = self.with_key("name", anything);
        let named = self.with_key("metadata", named);
        let typed = ["apiVersion", "kind"].map(|key| self.term(Term::Required(key.into())));
        Ok((self.all([own, named].into_iter().chain(typed)), std::mem::take(&mut self.faults)))
    }

    fn tests<'a>(&mut self, schema: &'a Value) -> Lowered<'a, Vec<Term<ShapeId>>> {
        if !schema.is_object() {
            return Err(Invalid::new(schema, "a schema must be an object"));
        }
        let mut parts = keywords::assertions(schema)?;
        parts.extend(string_formats::of(schema).map(Term::Format));
        parts.extend(self.combinators(schema)?);
        Ok(parts)
    }

    fn node<'a>(&mut self, schema: &'a Value, place: &Place) -> Lowered<'a, ShapeId> {
        self.defaults = tested_defaults(schema);
        let mut parts = self.tests(schema)?;
        parts.extend(marks(schema).map(Term::Marks));
        parts.extend(number_formats::range(schema, &mut self.shapes));
        parts.extend(types(schema)?.map(Term::Type));
        match schema["type"].as_str() {
            Some("array") => parts.extend(self.list(schema, place)?),
            Some("object") => parts.extend(self.object(schema, place)?),
            _ if schema.get("properties").is_some() => parts.extend(self.object(schema, place)?),
            _ => {}
        }
        self.faults.extend(structure::faults(schema, place, &mut self.bad_defaults));
        self.faults.extend(number_formats::faults(schema, place));
        parts.push(Term::All(self.rules.lower(schema, place, &mut self.shapes, &mut self.faults)?));
        Ok(self.conjunction(parts))
    }

    fn list<'a>(&mut self, schema: &'a Value, place: &Place) -> Lowered<'a, Vec<Term<ShapeId>>> {
        let mut parts = Vec::new();
        if let Some(items) = schema.get("items").filter(|items| items.is_object()) {
            parts.push(Term::ItemsFrom(0, self.node(items, &place.below(Segment::Items, schema))?));
        }
        match schema[LIST_TYPE].as_str() {
            Some("set") => parts.push(Term::Unique(Vec::new())),
            Some("map") => parts.push(Term::Unique(sorted_names(names(schema, LIST_KEYS)?))),
            _ => {}
        }
        Ok(parts)
    }

    fn object<'a>(&mut self, schema: &'a Value, place: &Place) -> Lowered<'a, Vec<Term<ShapeId>>> {
        let mut parts = Vec::new();
        let mut declared = Vec::new();
        for (name, field) in entries(schema, "properties")? {
            parts.push(Term::Property(
                name.into(),
                self.node(field, &place.below(Segment::Field(name.into()), schema))?,
            ));
            declared.push(Name::from(name));
        }
        // Defaults are applied first, so a required field that has one may be left out.
        let required = names(schema, "required")?
            .into_iter()
            .filter(|&name| schema["properties"][name]["default"].is_null());
        parts.extend(sorted_names(required).into_iter().map(Term::Required));
        let value = match &schema["additionalProperties"] {
            values @ Value::Object(_) => self.node(values, &place.below(Segment::Values, schema))?,
            open if *open == true || schema[PRESERVE] == true => self.term(Term::TRUE),
            _ => self.term(Term::FALSE),
        };
        parts.push(Term::Others { names: declared, patterns: Vec::new(), value });
        Ok(parts)
    }
}

fn tested_defaults(schema: &Value) -> Vec<(Name, Value)> {
    if ["allOf", "anyOf", "oneOf", "not"].iter().all(|keyword| schema.get(keyword).is_none()) {
        return Vec::new();
    }
    let fields = schema["properties"].as_object().into_iter().flatten();
    let defaulted = fields.filter(|(_, field)| !field["default"].is_null());
    defaulted.map(|(name, field)| (name.into(), field["default"].clone())).collect()
}

fn marks(schema: &Value) -> Option<Marks> {
    let atomic = match schema["type"].as_str() {
        Some("array") => schema[LIST_TYPE] != "map" && schema[LIST_TYPE] != "set",
        _ => schema[MAP_TYPE] == "atomic",
    };
    let default = schema.get("default").filter(|default| !default.is_null()).cloned();
    (atomic || default.is_some()).then(|| Marks { default, atomic, ..Marks::default() })
}

pub fn types(schema: &Value) -> Lowered<'_, Option<Types>> {
    let stated = match keywords::types(schema)? {
        _ if schema[INT_OR_STRING] == true && schema[PRESERVE] != true => {
            Some(Types::of(JsonType::Integer).or(Types::of(JsonType::String)))
        }
        stated => stated,
    };
    Ok(stated
        .map(|types| if schema["nullable"] == true { types.or(Types::of(JsonType::Null)) } else { types }))
}
