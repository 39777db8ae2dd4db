//! Reads forced replacement, defaults and allowed values from a Terraform provider's Go source.
//!
//! `registrations` follows the provider's `main` to the value that stands for each entity. `sdk` and `framework` say what
//! such values mean in the two plugin libraries, and `survey` holds that against the dump, which leads the way.

mod attribute;
mod conditions;
mod framework;
mod registrations;
mod sdk;
mod survey;
mod validators;

use std::collections::BTreeMap;

use super::go::{Arenas, Folders, Machine, Module};
use super::{Annotations, Facts};
use crate::budget::Budget;
use crate::model::{EntityId, EntityKind, Node, Schema, Side};
use crate::read::InputError;
use registrations::{Definition, Registrations};
use survey::Unread;

const PLACE: &str = "the Go source";

pub fn read(folders: &dyn Folders, schema: &Schema, budget: &Budget) -> Result<Annotations, InputError> {
    let module = Module::find(folders)?;
    let arenas = Arenas::default();
    let machine = &mut Machine::new(&module, &arenas, budget);
    let wanted = schema.entities.iter().filter_map(|(id, entity)| {
        let is_read = matches!(id.kind, EntityKind::Resource | EntityKind::DataSource | EntityKind::Provider);
        Some((id, schema.root(entity, Side::Input).filter(|_| is_read)?))
    });
    let wanted: BTreeMap<&EntityId, Node> = wanted.collect();

    let mut results = BTreeMap::new();
    let registered = Registrations::from_main(machine, &module, schema)?;
    for (&id, &root) in &wanted {
        results.insert(id, first_fitting(machine, registered.of(id), id.kind, root)?);
    }
    let is_missing = |result: &Result<_, _>| matches!(result, Err(Unread::NotFound));
    if results.iter().any(|(id, result)| id.kind != EntityKind::Provider && is_missing(result)) {
        let declared = registered.rest(machine, &module)?;
        for (id, result) in results.iter_mut().filter(|(_, result)| is_missing(result)) {
            *result = only_fitting(machine, declared.of(id), id.kind, wanted[id])?;
        }
    }
    gather(results)
}

/// A provider that joins both libraries declares its own settings in each, and both must say the same.
fn first_fitting<'a>(
    machine: &mut Machine<'a>,
    definitions: &[Definition<'a>],
    kind: EntityKind,
    root: Node,
) -> Result<Result<Facts, Unread>, InputError> {
    let mut result = Err(Unread::NotFound);
    for &definition in definitions {
        result = survey::entity(machine, definition, kind, root)?;
        if result.is_ok() {
            break;
        }
    }
    Ok(result)
}

/// These may never be registered, so they count only if all that fit say the same.
fn only_fitting<'a>(
    machine: &mut Machine<'a>,
    definitions: &[Definition<'a>],
    kind: EntityKind,
    root: Node,
) -> Result<Result<Facts, Unread>, InputError> {
    let mut found = None;
    for &definition in definitions {
        match (survey::entity(machine, definition, kind, root)?, &found) {
            (Ok(facts), Some(earlier)) if facts != *earlier => return Ok(Err(Unread::NotFound)),
            (Ok(facts), _) => found = Some(facts),
            (Err(_), _) => {}
        }
    }
    Ok(found.ok_or(Unread::NotFound))
}

fn gather(results: BTreeMap<&EntityId, Result<Facts, Unread>>) -> Result<Annotations, InputError> {
    let named = || results.iter().filter(|(id, _)| id.kind != EntityKind::Provider);
    let fitting = named().filter(|(_, result)| result.is_ok()).count();
    let differing: Vec<_> = named()
        .filter_map(|(id, result)| Some((id, result.as_ref().err().filter(|unread| unread.is_difference())?)))
        .collect();
    if let [(id, first), ..] = differing[..]
        && differing.len() > fitting
    {
        let cause = format!(
            "it seems to be of another version, since {} of {} entities differ from the schema; in {id}, {first}",
            differing.len(),
            differing.len() + fitting
        );
        return Err(InputError::at(PLACE, cause));
    }
    if fitting == 0 {
        let cause = "none of the schema's resources was found in it; is it the source of this provider?";
        return Err(InputError::at(PLACE, cause));
    }

    let mut annotations = Annotations::default();
    for (id, result) in results {
        match (result, id.kind) {
            (Ok(facts), EntityKind::Resource) => _ = annotations.resources.insert(id.name.to_string(), facts),
            (Ok(facts), EntityKind::DataSource) => {
                annotations.data_sources.insert(id.name.to_string(), facts);
            }
            (Ok(facts), _) => annotations.provider = Some(facts),
            (Err(unread), _) => _ = annotations.unread.insert(id.to_string(), unread.to_string()),
        }
    }
    Ok(annotations)
}
