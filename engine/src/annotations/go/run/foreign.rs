//! What is assumed of the code that is not read: Go's standard library, and HashiCorp's plugin libraries.

use super::heap::Item;
use super::value::{Method, Place, Symbol, Type, Value};
use super::{Machine, standard};

const PLUGIN_LIBRARIES: &str = "github.com/hashicorp/terraform-plugin-";
/// Where the SDK stood before it had a repository.
const FIRST_SDK: &str = "github.com/hashicorp/terraform/";
/// `maps` and `slices` began here.
const EXPERIMENTS: &str = "golang.org/x/exp/";

/// The field in which the SDK's provider keeps what `SetMeta` is given.
const META: &str = "meta";

/// The type of what `slices.Values` and `maps.Keys` give: a slice whose items `range` puts in its first variable.
pub const SEQUENCE: Symbol = Symbol { package: "iter", name: "Seq" };

pub fn is_plugin_library(package: &str) -> bool {
    package.starts_with(PLUGIN_LIBRARIES) || package.starts_with(FIRST_SDK)
}

pub fn is_modelled(package: &str) -> bool {
    let is_standard = package.split('/').next().is_some_and(|host| !host.contains('.'));
    is_standard || is_plugin_library(package) || package.starts_with(EXPERIMENTS)
}

pub fn is_sequence(value: Value) -> bool {
    matches!(value, Value::Named((Type::Foreign(of), _)) if **of == SEQUENCE)
}

pub fn never_returns(function: Symbol) -> bool {
    match function.package {
        "" => function.name == "panic",
        "os" => function.name == "Exit",
        "log" => function.name.starts_with("Fatal") || function.name.starts_with("Panic"),
        _ => false,
    }
}

pub fn is_new_error(value: Value) -> bool {
    value.named_call().is_some_and(|(function, _)| {
        matches!((function.package, function.name), ("errors", "New") | ("fmt", "Errorf"))
    })
}

/// The plugin libraries' functions, and the validators and the like that they make, are never nil.
pub fn is_never_nil(value: Value) -> bool {
    let function = value.symbol().or(value.named_call().map(|(function, _)| function));
    is_new_error(value) || function.is_some_and(|function| is_plugin_library(function.package))
}

/// Whether a function that is not followed is known to write to nothing that it is handed.
pub fn leaves_arguments_alone(function: Value) -> bool {
    let Some(Symbol { package, name }) = function.symbol() else { return false };
    match package.trim_start_matches(EXPERIMENTS) {
        "" => name != "clear",
        "fmt" => !name.contains("can"),
        "reflect" => ["TypeOf", "DeepEqual"].contains(&name),
        "encoding/json" => name.starts_with("Marshal"),
        "context" | "log" | "slices" | "sort" | "strings" => true,
        _ => is_plugin_library(package) && !package.ends_with("/tfsdk"),
    }
}

/// A method that is named without being called. Any other name on a struct that is not read is taken for a field.
pub fn method_value<'a>(machine: &Machine<'a>, place: Place<'a>, name: &'a str) -> Option<Value<'a>> {
    (name == "GRPCProvider").then(|| machine.foreign_method(Value::Pointer(machine.arena.alloc(place)), name))
}

pub fn method_result<'a>(
    machine: &mut Machine<'a>,
    method: Method<'a>,
    arguments: &[Item<'a>],
) -> Option<Value<'a>> {
    match (method.name, arguments) {
        // A provider that gave a dump met no error on the way.
        ("HasError", []) => Some(Value::Bool(false)),
        ("SchemaMap", []) if machine.foreign_type(method.receiver).is_some() => {
            Some(machine.schema_map(method.receiver))
        }
        // A provider that joins both libraries may pass its registry from one to the other this way.
        ("SetMeta", [meta]) => {
            let Value::Pointer(&provider) = method.receiver else { return None };
            let place = machine.field_place(provider, META, Value::Nil);
            machine.store(place, meta.value);
            Some(Value::Nil)
        }
        ("Meta", []) if machine.foreign_type(method.receiver).is_some() => {
            Some(machine.field(method.receiver, META))
        }
        ("Do", [once]) if method.receiver.is_nil() => {
            let Value::Function(closure) = once.value else { return None };
            if machine.done_once.insert(std::ptr::from_ref(closure.function).addr()) {
                machine.call(once.value, &[]);
            }
            Some(Value::Nil)
        }
        _ => standard::method(machine, method),
    }
}

impl<'a> Machine<'a> {
    /// The attributes of one of the SDK's resources.
    pub fn schema_map(&mut self, resource: Value<'a>) -> Value<'a> {
        match self.field(resource, "SchemaFunc") {
            Value::Nil => self.field(resource, "Schema"),
            function => self.call(function, &[]),
        }
    }
}
