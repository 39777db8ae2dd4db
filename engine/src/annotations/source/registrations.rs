//! Finds the value that defines each entity. The source also holds old schemas and look-alikes, so the way there counts.

use std::collections::BTreeMap;

use super::{framework, sdk};
use crate::annotations::go::{Machine, Module, PackageId, Tokens, Value, is_plugin_library};
use crate::model::{EntityId, EntityKind, Schema};
use crate::read::InputError;

/// For building a whole provider. The largest take less than a tenth of it.
const PROVIDER_STEPS: usize = 40_000_000;
/// For making one value, and asking its name.
const ENTITY_STEPS: usize = 1_000_000;
/// How deep a provider may lie in what is handed to the library.
const MAX_WRAPPING: usize = 4;

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Sdk(Value<'a>),
    Framework(Value<'a>),
}

pub struct Registrations<'a> {
    definitions: BTreeMap<EntityId, Vec<Definition<'a>>>,
    /// What the framework's resources put before their names, if the provider does not say.
    usual_prefix: &'a str,
}

impl<'a> Registrations<'a> {
    fn new(machine: &Machine<'a>, schema: &Schema) -> Self {
        let prefix = schema.entities.keys().find_map(|id| Some(id.name.split_once('_')?.0));
        Self { definitions: BTreeMap::new(), usual_prefix: machine.keep(prefix.unwrap_or_default()) }
    }

    pub fn of(&self, id: &EntityId) -> &[Definition<'a>] {
        self.definitions.get(id).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, kind: EntityKind, name: &str, definition: Definition<'a>) {
        self.definitions.entry(EntityId::new(kind, name)).or_default().push(definition);
    }

    /// Those of the providers that the program hands to the plugin libraries.
    pub fn from_main(
        machine: &mut Machine<'a>,
        module: &Module,
        schema: &Schema,
    ) -> Result<Self, InputError> {
        let mut found = Self::new(machine, schema);
        let mut programs = Vec::new();
        for import in module.own_imports()?.iter().filter(|import| is_usual_for_main(module, import)) {
            let package = machine.program.load(machine.keep(import));
            programs.extend(package.filter(|&package| machine.program.package(package).name == "main"));
        }
        for package in machine.program.with_imports(&programs) {
            machine.attempt(PROVIDER_STEPS, |machine| machine.initialize(package))?;
        }
        for package in programs {
            found.add_providers(machine, |machine| {
                let main = machine.member_of(package, "main");
                machine.call(main, &[]);
                served(machine)
            })?;
        }
        Ok(found)
    }

    /// For what `main` does not lead to: what the module's packages declare, going by signatures.
    pub fn rest(&self, machine: &mut Machine<'a>, module: &Module) -> Result<Self, InputError> {
        let mut found = Self { definitions: BTreeMap::new(), usual_prefix: self.usual_prefix };
        for import in module.own_imports()? {
            let Some(package) = machine.program.load(machine.keep(&import)) else { continue };
            for (receiver, name, text) in machine.program.members(package) {
                if name == "Metadata" {
                    found.add_type(machine, package, receiver)?;
                } else if receiver.is_empty() && self.definitions.is_empty() && makes_provider(text) {
                    found.add_providers(machine, |machine| {
                        let (function, mut providers) = (machine.member_of(package, name), Vec::new());
                        let made = machine.call(function, &[]).first();
                        search(machine, made, MAX_WRAPPING, &mut providers);
                        providers
                    })?;
                }
            }
        }
        Ok(found)
    }

    fn add_type(
        &mut self,
        machine: &mut Machine<'a>,
        package: PackageId,
        name: &'a str,
    ) -> Result<(), InputError> {
        let has = |method| machine.program.declares(package, name, method);
        let kind = match (has("Create"), has("Read") && !has("Delete")) {
            (true, _) => EntityKind::Resource,
            (false, true) => EntityKind::DataSource,
            (false, false) => return Ok(()),
        };
        self.add_named(machine, kind, Value::Text(self.usual_prefix), |machine| {
            let of = machine.member_of(package, name);
            machine.any_instance(of)
        })
    }

    fn add_providers(
        &mut self,
        machine: &mut Machine<'a>,
        make: impl FnOnce(&mut Machine<'a>) -> Vec<Definition<'a>>,
    ) -> Result<(), InputError> {
        for provider in machine.attempt(PROVIDER_STEPS, make)?.into_iter().flatten() {
            self.add(EntityKind::Provider, "", provider);
            match provider {
                Definition::Sdk(provider) => self.add_sdk(machine, provider)?,
                Definition::Framework(provider) => self.add_framework(machine, provider)?,
            }
        }
        Ok(())
    }

    fn add_sdk(&mut self, machine: &mut Machine<'a>, provider: Value<'a>) -> Result<(), InputError> {
        for (kind, field) in
            [(EntityKind::Resource, "ResourcesMap"), (EntityKind::DataSource, "DataSourcesMap")]
        {
            let entries =
                machine.attempt(PROVIDER_STEPS, |machine| machine.entries(machine.field(provider, field)))?;
            for (name, item) in entries.unwrap_or_default().known {
                if let Some(name) = name.text()
                    && sdk::has_type(machine, item.value, "Resource")
                {
                    self.add(kind, name, Definition::Sdk(item.value));
                }
            }
        }
        Ok(())
    }

    fn add_framework(&mut self, machine: &mut Machine<'a>, provider: Value<'a>) -> Result<(), InputError> {
        let prefix = machine.attempt(ENTITY_STEPS, |machine| type_name(machine, provider, Value::Unknown))?;
        let prefix = Value::Text(prefix.flatten().unwrap_or(self.usual_prefix));
        for (kind, method) in [(EntityKind::Resource, "Resources"), (EntityKind::DataSource, "DataSources")] {
            let constructors = machine.attempt(PROVIDER_STEPS, |machine| {
                let method = machine.method(provider, method).unwrap_or(Value::Unknown);
                let constructors = machine.call(method, &[Value::Unknown]);
                machine.items(constructors)
            })?;
            for constructor in constructors.into_iter().flatten() {
                self.add_named(machine, kind, prefix, |machine| machine.call(constructor.value, &[]))?;
            }
        }
        Ok(())
    }

    /// Adds one of the framework's entities under the name that it gives itself.
    fn add_named(
        &mut self,
        machine: &mut Machine<'a>,
        kind: EntityKind,
        prefix: Value<'a>,
        make: impl FnOnce(&mut Machine<'a>) -> Value<'a>,
    ) -> Result<(), InputError> {
        let named = machine.attempt(ENTITY_STEPS, |machine| {
            let entity = make(machine);
            let request = machine.foreign_struct(&[("ProviderTypeName", prefix)]);
            Some((type_name(machine, entity, machine.pointee(request))?, entity))
        })?;
        if let Some((name, entity)) = named.flatten() {
            self.add(kind, name, Definition::Framework(entity));
        }
        Ok(())
    }
}

fn is_usual_for_main(module: &Module, import: &str) -> bool {
    import == module.path
        || import.rsplit('/').next().is_some_and(|last| last.starts_with("terraform-provider-"))
}

/// Whether the last word of a function's results, but for an error, is a provider's type.
fn makes_provider(function: &str) -> bool {
    let signature = Tokens::new(function).take_while(|token| !["{", "="].contains(token));
    let last = signature.filter(|token| !["error", ",", ")"].contains(token)).last();
    last.is_some_and(|name| ["Provider", "ResourceProvider"].contains(&name))
}

fn type_name<'a>(machine: &mut Machine<'a>, entity: Value<'a>, request: Value<'a>) -> Option<&'a str> {
    let response = framework::ask(machine, entity, "Metadata", request, &[])?;
    machine.field(response, "TypeName").text()
}

/// The providers among what has been handed to the plugin libraries.
fn served<'a>(machine: &mut Machine<'a>) -> Vec<Definition<'a>> {
    let mut providers = Vec::new();
    // A function that is handed over may itself hand something over.
    for _ in 0..MAX_WRAPPING {
        for call in std::mem::take(&mut machine.foreign_calls) {
            let handed = match (call.function.symbol(), call.function.method()) {
                (Some(function), _)
                    if is_plugin_library(function.package) && is_server(function.package, function.name) =>
                {
                    call.arguments
                }
                (_, Some(method)) if method.name == "GRPCProvider" => &[method.receiver],
                _ => &[],
            };
            handed.iter().for_each(|&value| search(machine, value, MAX_WRAPPING, &mut providers));
        }
    }
    providers
}

/// Whether a function of the libraries serves a provider, or wraps one to be served.
fn is_server(package: &str, function: &str) -> bool {
    package.ends_with("server") || package.ends_with("/plugin") || function == "NewGRPCProviderServer"
}

fn search<'a>(machine: &mut Machine<'a>, value: Value<'a>, depth: usize, found: &mut Vec<Definition<'a>>) {
    let Some(depth) = depth.checked_sub(1).filter(|_| machine.spend(1)) else { return };
    let inner = match machine.pointee(value).plain() {
        _ if sdk::has_type(machine, value, "Provider") => return found.push(Definition::Sdk(value)),
        _ if matches!(machine.method(value, "Resources"), Some(Value::Function(_))) => {
            return found.push(Definition::Framework(value));
        }
        Value::Function(_) if machine.arity(value) == Some(0) => vec![machine.call(value, &[]).first()],
        Value::Struct(options) => options.fields.iter().map(|&(_, field)| field).collect(),
        Value::Among(values) => values.to_vec(),
        other => other.method().map(|method| method.receiver).into_iter().collect(),
    };
    inner.into_iter().for_each(|value| search(machine, value, depth, found));
}
