//! What the values of the plugin SDK's `helper/schema` mean.

use serde_json::Value as Json;

use super::attribute::{self, Attribute, Members};
use super::validators::{self, Values};
use crate::annotations::go::{Machine, Value, is_plugin_library};

pub fn has_type<'a>(machine: &Machine<'a>, value: Value<'a>, name: &str) -> bool {
    machine.foreign_type(value).is_some_and(|of| {
        of.name == name && is_plugin_library(of.package) && of.package.ends_with("/helper/schema")
    })
}

/// `operation` is `Create`, `Update` or the like.
pub fn lacks<'a>(machine: &Machine<'a>, resource: Value<'a>, operation: &str) -> bool {
    let is_unset = |suffix: &&str| machine.field(resource, &format!("{operation}{suffix}")).is_nil();
    ["", "Context", "WithoutTimeout"].iter().all(is_unset)
}

pub fn members<'a>(machine: &mut Machine<'a>, resource: Value<'a>) -> Members<'a> {
    let mut members = Members::default();
    let map = machine.schema_map(resource);
    members.add(machine, map);
    members
}

pub fn attribute<'a>(machine: &mut Machine<'a>, schema: Value<'a>) -> Attribute<'a> {
    if !has_type(machine, schema, "Schema") {
        return Attribute::default();
    }
    let field = |name| machine.field(schema, name);
    let (element, rivals) = (field("Elem"), [field("ConflictsWith"), field("ExactlyOneOf")]);
    let has_computed_default = !field("DefaultFunc").is_nil();
    Attribute {
        // If the function yields a value, the dump calls it optional.
        is_required: field("Required").truth().filter(|_| !has_computed_default),
        replaces: field("ForceNew").truth(),
        covers_members: false,
        default: match field("Default") {
            _ if has_computed_default => None,
            Value::Nil => Some(Json::Null),
            default => attribute::scalar(default),
        },
        notice: attribute::notice(field("Deprecated")),
        body: has_type(machine, element, "Resource").then_some(element),
        values: values(machine, schema, element),
        conflicts: rivals
            .into_iter()
            .flat_map(|keys| machine.sure_items(keys).unwrap_or_default())
            .filter_map(|key| Some(names_in_key(key.text()?).collect()))
            .collect(),
    }
}

/// The SDK runs the validators of the items of lists and sets, and not those of the values of maps.
fn values<'a>(machine: &mut Machine<'a>, schema: Value<'a>, element: Value<'a>) -> Values {
    let of = |schema| ["ValidateFunc", "ValidateDiagFunc"].map(|name| machine.field(schema, name));
    let (own, of_items) = (of(schema), of(element));
    match machine.field(schema, "Type").symbol().map(|of| of.name) {
        Some("TypeList" | "TypeSet") => validators::of_all(machine, &of_items),
        Some("TypeMap") if own.iter().all(|validator| validator.is_nil()) => Values::Any,
        Some("TypeMap") | None => Values::Unknown,
        Some(_) => validators::of_all(machine, &own),
    }
}

/// `a` and `b` for `a.0.b`.
pub fn names_in_key(key: &str) -> impl Iterator<Item = &str> {
    key.split('.').filter(|part| !["#", "%"].contains(part) && part.parse::<u64>().is_err())
}
