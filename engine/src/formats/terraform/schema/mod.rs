//! Provider schemas, as a dump or a release file has them.

mod blocks;
mod conversions;
mod dump;
mod pieces;
mod release;
mod selection;
mod types;

pub use conversions::Terraform as Conversions;
pub use dump::{read as read_dump, read_in_pieces};
pub use release::read as read_release;
pub use selection::provider_content;

use crate::model::{Access, Entity, EntityKind, Field, Kind, ShapesBuilder};

/// The attribute that the old plugin SDK adds to every resource and data source.
const IMPLICIT_ID: &str = "id";

/// An entity whose configuration, references and state all follow one block.
fn entity(kind: EntityKind, mut fields: Vec<Field>, shapes: &mut ShapesBuilder) -> Entity {
    // The SDK publishes `id` as settable. Only a data source that asks for nothing else can mean that.
    let id_can_be_key = kind == EntityKind::DataSource && !fields.iter().any(Field::is_required);
    if let Some(id) = fields.iter_mut().find(|field| field.name == IMPLICIT_ID)
        && id.computed
        && id.access == Access::ReadWrite
        && !id_can_be_key
    {
        id.access = Access::Nominal;
    }
    let block = shapes.add(Kind::object(fields));
    let readable = matches!(kind, EntityKind::Resource | EntityKind::DataSource | EntityKind::Ephemeral);
    let saved = matches!(kind, EntityKind::Resource | EntityKind::Identity);
    Entity {
        input: Some(block),
        output: readable.then_some(block),
        state: saved.then_some(block),
        ..Entity::default()
    }
}
