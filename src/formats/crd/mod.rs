//! Kubernetes CustomResourceDefinitions and Crossplane's CompositeResourceDefinitions.

mod admission;
mod bundle;
mod definition;
mod lower;
mod rules;
mod semantics;
mod string_formats;
mod structure;
mod write;

use std::collections::BTreeMap;

pub use bundle::{content, is_manifest};

use self::admission::Admission;
use self::definition::Definition;
use self::lower::Lowering;
use super::ReadError;
use super::keywords::View;
use crate::input::Document;
use crate::model::{Entity, EntityId, EntityKind, Fact, Mirror, Schema};

const NOT_SHOWN: &str =
    "A CRD does not show what admission webhooks, conversion webhooks or its controller do.";

/// Crossplane's managed resources describe one set of parameters three times.
const MIRRORS: &[Mirror] = &[
    Mirror { original: &["spec", "forProvider"], copy: &["spec", "initProvider"] },
    Mirror { original: &["spec", "forProvider"], copy: &["status", "atProvider"] },
];

pub fn read(document: &Document) -> Result<Schema, ReadError> {
    let bundle = bundle::open(document)?;
    let (mut lowering, mut view) = (Lowering::default(), View::new(false));
    let (mut served, mut dormant) = (BTreeMap::new(), BTreeMap::new());
    for (name, json) in &bundle.definitions {
        let definition = Definition::parse(name, json)?;
        for version in definition.versions() {
            let id = EntityId::new(EntityKind::Resource, format!("{name}/{}", version.name));
            let schema = definition.take_schema(version);
            let (term, faults) =
                lowering.root(&schema).map_err(|invalid| invalid.within(&schema, &id.name))?;
            let entity = Entity {
                input: Some(view.shape_of(term, &mut lowering.shapes)),
                deprecation: version.deprecation(),
                validator: Some(Box::new(Admission::new(
                    &schema,
                    definition.envelope(version),
                    definition.subresource(version, "status").is_some(),
                ))),
                settings: definition.settings(version, &schema),
                api_version: Some(definition.api_version(name, version)),
                mirrors: MIRRORS,
                faults,
                ..Entity::default()
            };
            if version.served { &mut served } else { &mut dormant }.insert(id, entity);
        }
    }
    let mut not_checked = vec![NOT_SHOWN.to_owned()];
    not_checked.extend(
        (bundle.skipped > 0).then(|| format!("Documents of other kinds were skipped: {}.", bundle.skipped)),
    );
    let shows = vec![Fact::Defaults, Fact::Deprecation, Fact::Immutability];
    Ok(Schema {
        dormant,
        not_checked,
        ..Schema::new(served, lowering.shapes.finish(), &semantics::ApiServer, shows)
    })
}
