//! The paths that a resource's own code may replace it for, when it is asked for a plan.

use std::collections::BTreeSet;

use super::{framework, sdk};
use crate::annotations::go::{Call, HOLE, Machine, Symbol, Value, is_plugin_library};

/// Stands for the `ResourceDiff` that the SDK hands over.
const DIFF: Symbol = Symbol { package: "schemagate", name: "diff" };

/// Each path also stands for all below it, so the empty one stands for all.
#[derive(Default)]
pub struct Conditional<'a>(BTreeSet<Vec<&'a str>>);

impl<'a> Conditional<'a> {
    pub fn everything() -> Self {
        Self(BTreeSet::from([Vec::new()]))
    }

    pub fn covers(&self, path: &[&'a str]) -> bool {
        (0..=path.len()).any(|length| self.0.contains(&path[..length]))
    }

    /// A key that is built at run time may go on in any way from its first hole.
    fn add_key(&mut self, key: Value<'a>) {
        self.0.insert(sdk::names_in_key(key.pattern()).take_while(|name| !name.contains(HOLE)).collect());
    }
}

pub fn of_sdk<'a>(machine: &mut Machine<'a>, resource: Value<'a>) -> Conditional<'a> {
    let mut conditional = Conditional::default();
    let diff = machine.symbol(DIFF);
    let mut pending = vec![machine.field(resource, "CustomizeDiff")];
    while let Some(hook) = pending.pop()
        && machine.spend(1)
    {
        match (hook.plain(), hook.named_call()) {
            (Value::Nil, _) => {}
            (Value::Function(_), _) => {
                // The first SDK passed no context.
                let arguments =
                    if machine.arity(hook) == Some(2) { &[diff][..] } else { &[Value::Unknown, diff] };
                machine.skim(|machine| machine.call(hook, arguments));
            }
            (Value::Among(hooks), _) => pending.extend(hooks),
            (_, Some((function, arguments))) if is_plugin_library(function.package) => {
                match (function.name, arguments) {
                    ("ForceNewIf" | "ForceNewIfChange", &[key, _]) => conditional.add_key(key),
                    ("All" | "Sequence", hooks) => pending.extend(hooks),
                    ("If" | "IfValue" | "IfValueChange", [.., hook]) => pending.push(*hook),
                    ("ComputedIf" | "ValidateChange" | "ValidateValue", _) => {}
                    _ => return Conditional::everything(),
                }
            }
            _ => return Conditional::everything(),
        }
        for Call { function, arguments } in std::mem::take(&mut machine.foreign_calls) {
            match (function.method(), arguments) {
                (Some(method), &[key]) if method.name == "ForceNew" => conditional.add_key(key),
                _ if only_reads(function) => {}
                _ if !arguments
                    .iter()
                    .any(|&argument| machine.holds(argument, &|part| part.symbol() == Some(DIFF))) => {}
                _ if machine.arity(function).is_some() => return Conditional::everything(),
                _ => pending.push(function),
            }
        }
    }
    conditional
}

fn only_reads(function: Value) -> bool {
    function.symbol().is_some_and(|function| {
        ["fmt", "log", "reflect"].contains(&function.package) || is_plugin_library(function.package)
    })
}

pub fn of_framework<'a>(machine: &mut Machine<'a>, resource: Value<'a>) -> Conditional<'a> {
    const FIELD: &str = "RequiresReplace";
    let empty = machine.slice_of([]);
    let ask =
        |machine: &mut _| framework::ask(machine, resource, "ModifyPlan", Value::Unknown, &[(FIELD, empty)]);
    let Some(response) = machine.skim(ask) else { return Conditional::default() };
    let mut paths: Vec<_> =
        machine.items(machine.field(response, FIELD)).iter().map(|item| item.value).collect();
    for call in &machine.foreign_calls {
        let is_of_paths = |receiver: Value| matches!(receiver.plain(), Value::Slice(_));
        if call
            .function
            .method()
            .is_some_and(|method| method.name == "Append" && is_of_paths(method.receiver))
        {
            paths.extend(call.arguments);
        }
    }
    Conditional(
        paths.into_iter().map(|path| framework::names_in_path(path, None).unwrap_or_default()).collect(),
    )
}
