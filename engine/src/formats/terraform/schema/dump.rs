//! The output of `providers schema -json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::blocks::{EntitySpec, Lowering};
use super::conversions::Terraform;
use super::pieces::Pieces;
use super::selection::Dump;
use super::types::Type;
use crate::formats::{Hints, ReadError};
use crate::model::{
    Entity, EntityId, EntityKind, Fact, Kind, Name, NotChecked, Schema, ShapeId, ShapesBuilder,
};
use crate::read::{Document, Entries, InputError};

const NOT_SHOWN: &str =
    "Terraform dumps do not show forced replacement, defaults, validators or conflicts between arguments.";

pub fn read(document: &Document, provider: Option<&str>) -> Result<Schema, ReadError> {
    lower(document, &Pieces::default(), &Hints { provider: provider.map(str::to_owned), ..Hints::default() })
}

/// With a fault there is no result, since only the whole text can give its place.
pub fn read_in_pieces(dump: &[u8], hints: &Hints) -> Option<Schema> {
    let (top, pieces) = Pieces::cut(dump)?;
    let document = Document::excerpt(&top);
    document.keys().ok()?;
    lower(&document, &pieces, hints).ok()
}

fn lower(document: &Document, pieces: &Pieces, hints: &Hints) -> Result<Schema, ReadError> {
    let dump: Dump<Provider> = document.parse()?;
    if let Some(version) =
        dump.format_version.as_deref().filter(|v| !v.starts_with("0.") && !v.starts_with("1."))
    {
        return Err(
            InputError::at("format_version", format!("{version} is not supported; 0.x and 1.x are")).into()
        );
    }
    let (address, provider) = dump.select(hints.provider.as_deref())?;

    let mut lowering = Lowering::new(pieces);
    let mut entities = BTreeMap::new();
    let sections = [
        (EntityKind::Resource, Some(&provider.resource_schemas)),
        (EntityKind::DataSource, Some(&provider.data_source_schemas)),
        (EntityKind::Ephemeral, Some(&provider.ephemeral_resource_schemas)),
        (EntityKind::Identity, provider.resource_identity_schemas.as_ref()),
        (EntityKind::ListResource, provider.list_resource_schemas.as_ref()),
        (EntityKind::Action, provider.action_schemas.as_ref()),
        (EntityKind::StateStore, provider.state_store_schemas.as_ref()),
    ];
    let named = sections.iter().flat_map(|&(kind, section)| {
        section.into_iter().flat_map(Entries::iter).map(move |(name, spec)| (EntityId::new(kind, name), spec))
    });
    for (id, spec) in named.chain([(EntityId::new(EntityKind::Provider, ""), &provider.provider)]) {
        let is_wanted =
            id.kind == EntityKind::Provider || hints.only.as_ref().is_none_or(|only| only.contains(&id.name));
        let entity = if is_wanted { lowering.entity(spec, id.kind) } else { Ok(Entity::default()) };
        entities.insert(id.clone(), entity.map_err(|cause| InputError::at(id.to_string(), cause))?);
    }
    if hints.only.is_none() && !lowering.can_parse_the_rest() {
        return Err(InputError::at("a block that is not used", "it is damaged").into());
    }
    let mut shapes = lowering.shapes;
    for (name, function) in provider.functions.iter() {
        entities.insert(EntityId::new(EntityKind::Function, name), function.lower(&mut shapes));
    }

    // OpenTofu and older Terraform leave sections out. A tool that writes a later one knows those before it.
    let knows_stores = provider.state_store_schemas.is_some();
    let knows_others =
        knows_stores || provider.list_resource_schemas.is_some() || provider.action_schemas.is_some();
    let is_known = |kind| if kind == EntityKind::StateStore { knows_stores } else { knows_others };
    let unknown_kinds = sections
        .iter()
        .filter(|(kind, section)| section.is_none() && !is_known(*kind))
        .map(|(kind, _)| *kind);
    Ok(Schema {
        address: Some(address.to_lowercase().into()),
        unknown_kinds: unknown_kinds.collect(),
        not_checked: vec![NotChecked::BlindSpot(NOT_SHOWN)],
        ..Schema::new(entities, shapes.finish(), &Terraform, vec![Fact::Deprecation, Fact::Sensitivity])
    })
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a provider's schema")]
struct Provider {
    provider: EntitySpec,
    resource_schemas: Entries<EntitySpec>,
    data_source_schemas: Entries<EntitySpec>,
    ephemeral_resource_schemas: Entries<EntitySpec>,
    functions: Entries<Function>,
    resource_identity_schemas: Option<Entries<EntitySpec>>,
    list_resource_schemas: Option<Entries<EntitySpec>>,
    action_schemas: Option<Entries<EntitySpec>>,
    state_store_schemas: Option<Entries<EntitySpec>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a function")]
struct Function {
    return_type: Type,
    #[serde(default)]
    parameters: Vec<Parameter>,
    variadic_parameter: Option<Parameter>,
    deprecation_message: Option<Name>,
}

#[derive(Deserialize)]
#[serde(expecting = "a parameter")]
struct Parameter {
    r#type: Type,
    #[serde(default)]
    is_nullable: bool,
}

impl Function {
    /// Arguments are positional, so their names are prose.
    fn lower(&self, shapes: &mut ShapesBuilder) -> Entity {
        let items = self.parameters.iter().map(|parameter| parameter.lower(shapes)).collect();
        let rest = self.variadic_parameter.as_ref().map(|parameter| parameter.lower(shapes));
        Entity {
            input: Some(shapes.add(Kind::Tuple { items, rest })),
            output: Some(self.return_type.lower(shapes)),
            deprecation: self.deprecation_message.clone().filter(|message| !message.is_empty()),
            ..Entity::default()
        }
    }
}

impl Parameter {
    fn lower(&self, shapes: &mut ShapesBuilder) -> ShapeId {
        let shape = self.r#type.lower(shapes);
        if !self.is_nullable {
            return shape;
        }
        let null = shapes.add(Kind::Null);
        shapes.add(Kind::Union(vec![shape, null]))
    }
}
