//! The values that an attribute's validators allow.

use serde_json::Value as Json;

use super::attribute::scalar;
use crate::annotations::go::{Machine, Symbol, Value, is_plugin_library};
use crate::model::Allowed;

/// Stands for the value that a validator is asked about.
const CANDIDATE: Symbol = Symbol { package: "schemagate", name: "candidate" };

#[derive(Default)]
pub enum Values {
    #[default]
    Unknown,
    /// Nothing is refused, except perhaps what is empty.
    Any,
    /// Nothing else is allowed.
    Listed(Allowed),
}

impl Values {
    fn listed<'a>(values: impl IntoIterator<Item = Value<'a>>, ignores_case: bool) -> Option<Self> {
        let values: Vec<Json> = values.into_iter().map(scalar).collect::<Option<_>>()?;
        (!values.is_empty()).then(|| Self::Listed(Allowed::new(values, ignores_case)))
    }

    /// A list bounds the values whatever else must hold.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Listed(one), Self::Listed(other)) => {
                let (strict, lenient) = if one.ignores_case() { (other, one) } else { (one, other) };
                let shared = strict.values().iter().filter(|value| lenient.allows(value));
                Self::Listed(Allowed::new(shared.cloned(), strict.ignores_case()))
            }
            (Self::Listed(list), _) | (_, Self::Listed(list)) => Self::Listed(list),
            (Self::Any, Self::Any) => Self::Any,
            _ => Self::Unknown,
        }
    }

    /// Alternatives bound the values only if each is a list.
    fn either(branches: &[Self]) -> Option<Self> {
        let lists =
            branches.iter().map(|branch| if let Self::Listed(list) = branch { Some(list) } else { None });
        let lists: Vec<&Allowed> = lists.collect::<Option<_>>()?;
        let values = lists.iter().flat_map(|list| list.values()).cloned();
        Some(Self::Listed(Allowed::new(values, lists.iter().any(|list| list.ignores_case()))))
    }
}

pub fn of_all<'a>(machine: &mut Machine<'a>, validators: &[Value<'a>]) -> Values {
    validators.iter().map(|&validator| of_one(machine, validator)).fold(Values::Any, Values::and)
}

fn of_one<'a>(machine: &mut Machine<'a>, validator: Value<'a>) -> Values {
    let values = machine.nested(|machine| match validator.plain() {
        Value::Nil => Some(Values::Any),
        Value::Function(_) if machine.is_straight(validator) => wrapped(machine, validator),
        plain => match plain.symbol() {
            Some(function) => stock(machine, function, &[]),
            None => plain.named_call().and_then(|(function, arguments)| stock(machine, function, arguments)),
        },
    });
    values.flatten().unwrap_or_default()
}

/// One of the provider's own that only hands its value on to another.
fn wrapped<'a>(machine: &mut Machine<'a>, validator: Value<'a>) -> Option<Values> {
    let candidate = machine.symbol(CANDIDATE);
    let inner = machine.perhaps(|machine| machine.call(validator, &[candidate])).first().call()?;
    (inner.arguments.first()?.symbol()? == CANDIDATE).then(|| of_one(machine, inner.function))
}

fn stock<'a>(machine: &mut Machine<'a>, function: Symbol, arguments: &[Value<'a>]) -> Option<Values> {
    if !is_plugin_library(function.package) || !machine.spend(arguments.len()) {
        return None;
    }
    match (function.name, arguments) {
        ("StringInSlice", &[list, ignores_case]) => {
            Values::listed(machine.sure_items(list)?, ignores_case.truth()?)
        }
        ("IntInSlice", &[list]) => Values::listed(machine.sure_items(list)?, false),
        ("OneOf", _) => Values::listed(arguments.iter().copied(), false),
        ("OneOfCaseInsensitive", _) => Values::listed(arguments.iter().copied(), true),
        ("All" | "AllDiag" | "ToDiagFunc", _) => Some(of_all(machine, arguments)),
        (name, _) if name.starts_with("Value") && name.ends_with("sAre") => Some(of_all(machine, arguments)),
        ("Any" | "AnyDiag" | "AnyWithAllWarnings", [_, ..]) => {
            Values::either(&Vec::from_iter(arguments.iter().map(|&branch| of_one(machine, branch))))
        }
        ("StringIsNotEmpty" | "StringIsNotWhiteSpace" | "NoZeroValues", _)
        | ("LengthAtLeast", [Value::Int(0 | 1)])
        | ("AlsoRequires" | "AtLeastOneOf" | "ConflictsWith" | "ExactlyOneOf", _)
        | (
            "IsRequired" | "NoNullValues" | "SizeAtLeast" | "SizeAtMost" | "SizeBetween" | "UniqueValues",
            _,
        ) => Some(Values::Any),
        _ => None,
    }
}
