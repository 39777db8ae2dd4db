//! A bundle of definitions as a schema, with an entity for each API version.

use std::collections::BTreeMap;

use super::admission::Admission;
use super::definition::Definition;
use super::lower::Lowering;
use super::{bundle, semantics, settings, size};
use crate::budget::Budget;
use crate::formats::ReadError;
use crate::formats::keywords::View;
use crate::model::{Entity, EntityId, EntityKind, Fact, Fault, Mirror, NotChecked, Path, Schema};
use crate::read::{Document, InputError};

const NOT_SHOWN: &str =
    "A CRD does not show what admission webhooks, conversion webhooks or its controller do.";

/// Crossplane's managed resources describe one set of parameters three times.
const MIRRORS: &[Mirror] = &[
    Mirror { original: &["spec", "forProvider"], copy: &["spec", "initProvider"] },
    Mirror { original: &["spec", "forProvider"], copy: &["status", "atProvider"] },
];

pub fn read(document: &Document, budget: &Budget) -> Result<Schema, ReadError> {
    let bundle = bundle::open(document)?;
    let (mut lowering, mut view) = (Lowering::new(budget), View::new(false));
    let (mut served, mut dormant) = (BTreeMap::new(), BTreeMap::new());
    for (name, json) in &bundle.definitions {
        let definition = Definition::parse(name, json)?;
        let too_large = size::fault(json);
        for version in definition.versions() {
            let id = EntityId::new(EntityKind::Resource, format!("{name}/{}", version.name));
            let (schema, dropped) = definition.take_schema(version);
            let (term, mut faults) =
                lowering.root(&schema).map_err(|invalid| invalid.within(&schema, &id.name))?;
            // Rules and defaults that were not run would be missing from the model.
            budget.spend(0).map_err(|limit| {
                InputError::at(id.name.as_str(), format!("it cannot be read within {limit}"))
            })?;
            faults.extend(dropped);
            faults.extend(too_large.clone().map(|kind| Fault::everywhere(Path::ROOT, kind)));
            let entity = Entity {
                input: Some(view.shape_of(term, &mut lowering.shapes)),
                deprecation: version.deprecation(),
                validator: Some(Box::new(Admission::new(
                    &schema,
                    definition.envelope(version),
                    definition.has_status_subresource(version),
                ))),
                settings: settings::of(&definition, version, &schema),
                api_version: Some(definition.api_version(name, version)),
                mirrors: MIRRORS,
                faults,
                ..Entity::default()
            };
            if version.served { &mut served } else { &mut dormant }.insert(id, entity);
        }
    }
    let mut not_checked = vec![NotChecked::BlindSpot(NOT_SHOWN)];
    if bundle.skipped > 0 {
        not_checked.push(NotChecked::OtherDocuments(bundle.skipped));
    }
    let shows = vec![Fact::Defaults, Fact::Deprecation, Fact::Immutability];
    Ok(Schema {
        dormant,
        not_checked,
        ..Schema::new(served, lowering.shapes.finish(), &semantics::ApiServer, shows)
    })
}
