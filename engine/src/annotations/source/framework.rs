//! What the values of the plugin framework mean.

use serde_json::Value as Json;

use super::attribute::{self, Attribute, Members};
use super::validators::{self, Values};
use crate::annotations::go::{Machine, Symbol, Value, is_plugin_library};

/// The kinds of value, as the names of types and methods spell them.
const KINDS: [&str; 12] = [
    "Bool", "Dynamic", "Float32", "Float64", "Int32", "Int64", "List", "Map", "Number", "Object", "Set",
    "String",
];

/// Calls a method that takes a context and a request, and gives the response that it fills in.
pub fn ask<'a>(
    machine: &mut Machine<'a>,
    receiver: Value<'a>,
    method: &'a str,
    request: Value<'a>,
    response: &[(&'a str, Value<'a>)],
) -> Option<Value<'a>> {
    let method = machine.method(receiver, method)?;
    let response = machine.foreign_struct(response);
    machine.call(method, &[Value::Unknown, request, response]);
    Some(response)
}

/// Of a resource, a data source or the provider.
pub fn schema_of<'a>(machine: &mut Machine<'a>, entity: Value<'a>) -> Value<'a> {
    let response = ask(machine, entity, "Schema", Value::Unknown, &[]);
    response.map_or(Value::Unknown, |response| machine.field(response, "Schema"))
}

pub fn members<'a>(machine: &mut Machine<'a>, body: Value<'a>) -> Members<'a> {
    let mut members = Members::default();
    for map in ["Attributes", "Blocks"].map(|name| machine.field(body, name)) {
        members.add(machine, map);
    }
    members
}

/// `parents` are the names of the blocks that it stands in.
pub fn attribute<'a>(machine: &mut Machine<'a>, schema: Value<'a>, parents: &[&'a str]) -> Attribute<'a> {
    let Some(of) = machine.foreign_type(schema).filter(|of| is_plugin_library(of.package)) else {
        return Attribute::default();
    };
    let kind = if of.name.starts_with("SingleNested") {
        Some("Object")
    } else {
        KINDS.into_iter().find(|kind| of.name.starts_with(kind))
    };
    let Some(kind) = kind else { return Attribute::default() };
    let item = machine.field(schema, "NestedObject");
    let (own, of_items) = (modifiers(machine, schema, kind), modifiers(machine, item, "Object"));
    let Effects { replaces, leaves_value } = own.and(of_items);
    let checks = listed(machine, schema, "Validators");
    Attribute {
        is_required: machine.field(schema, "Required").truth(),
        replaces,
        covers_members: true,
        default: default(machine, schema, kind).filter(|default| leaves_value || !default.is_null()),
        values: match validators::of_all(machine, &checks) {
            // A type of the provider's own may refuse values too.
            Values::Any if !machine.field(schema, "CustomType").is_nil() => Values::Unknown,
            values => values,
        },
        notice: attribute::notice(machine.field(schema, "DeprecationMessage")),
        conflicts: checks.iter().flat_map(|&check| conflicts(check, parents)).collect(),
        body: match of.name {
            name if name.starts_with("SingleNested") => Some(schema),
            name => name.contains("Nested").then_some(item),
        },
    }
}

/// The items of a field. One that may not be there is unknown.
fn listed<'a>(machine: &mut Machine<'a>, schema: Value<'a>, field: &str) -> Vec<Value<'a>> {
    let items = machine.items(machine.field(schema, field));
    items.into_iter().map(|item| if item.is_sure { item.value } else { Value::Unknown }).collect()
}

/// What plan modifiers do.
#[derive(Clone, Copy)]
struct Effects {
    replaces: Option<bool>,
    /// They supply no value that would act as a default.
    leaves_value: bool,
}

impl Effects {
    const NONE: Self = Self { replaces: Some(false), leaves_value: true };
    const UNKNOWN: Self = Self { replaces: None, leaves_value: false };

    fn and(self, other: Self) -> Self {
        let replaces = match (self.replaces, other.replaces) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (one, other) => one.and(other),
        };
        Self { replaces, leaves_value: self.leaves_value && other.leaves_value }
    }
}

fn modifiers<'a>(machine: &mut Machine<'a>, schema: Value<'a>, kind: &str) -> Effects {
    let all = listed(machine, schema, "PlanModifiers");
    all.into_iter().map(|one| modifier(machine, one, kind)).fold(Effects::NONE, Effects::and)
}

fn modifier<'a>(machine: &mut Machine<'a>, modifier: Value<'a>, kind: &str) -> Effects {
    if let Some((name, _)) = stock_call(modifier) {
        return match name {
            "RequiresReplace" | "RequiresReplaceIfConfigured" => {
                Effects { replaces: Some(true), ..Effects::NONE }
            }
            "RequiresReplaceIf" => Effects { replaces: None, ..Effects::NONE },
            "UseStateForUnknown" | "UseNonNullStateForUnknown" => Effects::NONE,
            _ => Effects::UNKNOWN,
        };
    }
    let method = machine.keep(&format!("PlanModify{kind}"));
    let response = machine.skim(|machine| ask(machine, modifier, method, Value::Unknown, &[]));
    response.map_or(Effects::UNKNOWN, |response| Effects {
        replaces: machine.field(response, "RequiresReplace").truth().filter(|replaces| !replaces),
        leaves_value: machine.field(response, "PlanValue").is_nil(),
    })
}

/// The name and arguments of the library's function that gave a value.
fn stock_call(value: Value<'_>) -> Option<(&str, &[Value<'_>])> {
    let (Symbol { package, name }, arguments) = value.named_call()?;
    is_plugin_library(package).then_some((name, arguments))
}

fn default<'a>(machine: &mut Machine<'a>, schema: Value<'a>, kind: &str) -> Option<Json> {
    let default = machine.field(schema, "Default");
    if default.is_nil() {
        return Some(Json::Null);
    }
    if let Some((name, &[value])) = stock_call(default) {
        return if name == "StaticValue" { constant(machine, value) } else { attribute::scalar(value) };
    }
    let method = machine.keep(&format!("Default{kind}"));
    let response = ask(machine, default, method, Value::Unknown, &[])?;
    constant(machine, machine.field(response, "PlanValue"))
}

/// What a call such as `types.StringValue` or `types.ListValueMust` gives.
fn constant<'a>(machine: &mut Machine<'a>, value: Value<'a>) -> Option<Json> {
    let (name, arguments) = stock_call(value)?;
    let name = name.trim_start_matches("New").trim_end_matches("Must");
    machine.nested(|machine| match (name, arguments) {
        _ if name.ends_with("Null") => Some(Json::Null),
        ("ListValue" | "SetValue", &[_, items]) => {
            let items = machine.sure_items(items)?;
            let mut items: Vec<Json> =
                items.into_iter().map(|item| constant(machine, item)).collect::<Option<_>>()?;
            if name == "SetValue" {
                items.sort_by_cached_key(Json::to_string);
            }
            Some(items.into())
        }
        ("MapValue" | "ObjectValue", &[_, map]) => {
            let entries = Some(machine.entries(map)).filter(|entries| !entries.is_open)?;
            let entries = entries.known.into_iter().map(|(key, item)| {
                Some((key.text()?.to_owned(), constant(machine, item.is_sure.then_some(item.value)?)?))
            });
            entries.collect::<Option<_>>().map(Json::Object)
        }
        (_, &[value]) if name.ends_with("Value") => attribute::scalar(value),
        _ => None,
    })?
}

fn conflicts<'a>(validator: Value<'a>, parents: &[&'a str]) -> Vec<Vec<&'a str>> {
    match stock_call(validator) {
        Some(("ConflictsWith" | "ExactlyOneOf", paths)) => {
            paths.iter().filter_map(|&path| names_in_path(path, Some(parents))).collect()
        }
        _ => Vec::new(),
    }
}

/// `a` and `b` for `path.Root("a").AtListIndex(0).AtName("b")`. A relative path starts at an attribute below `parents`.
pub fn names_in_path<'a>(path: Value<'a>, parents: Option<&[&'a str]>) -> Option<Vec<&'a str>> {
    const MAX_STEPS: usize = 64;
    let calls = std::iter::successors(path.call(), |call| call.function.method()?.receiver.call());
    let calls: Vec<_> = calls.take(MAX_STEPS).collect();
    let (start, steps) = calls.split_last()?;
    let mut names = match (start.function.symbol()?.name, start.arguments) {
        ("Root" | "MatchRoot", [name]) => vec![name.text()?],
        ("MatchRelative", []) => [parents?, &[""]].concat(),
        _ => return None,
    };
    for step in steps.iter().rev() {
        match (step.function.method()?.name, step.arguments) {
            ("AtName", [name]) => names.push(name.text()?),
            ("AtParent", []) => _ = names.pop(),
            _ => {}
        }
    }
    Some(names)
}
