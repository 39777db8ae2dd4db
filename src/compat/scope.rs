//! What a comparison covers: two whole schemas, or one entity of each.

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::Named;
use crate::model::{EntityKind, Schema};

/// Bounds the search for a name that was probably meant.
const LONGEST_NAME: usize = 200;

/// The options of a comparison, as both the API and the command line take them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
pub struct Scope {
    /// Compare only this entity of the old version, such as one API version of a resource.
    #[arg(long, value_name = "NAME")]
    pub from_entity: Option<String>,
    /// The entity of the new version to compare it with. Either name defaults to the other.
    #[arg(long, value_name = "NAME")]
    pub to_entity: Option<String>,
    /// The kind of both entities, where a name alone would pick the resource.
    #[arg(long, value_name = "KIND")]
    #[param(value_type = Option<String>)]
    pub entity_kind: Option<EntityKind>,
}

#[derive(Debug, thiserror::Error)]
pub enum ScopeError {
    #[error("{schema} has no entity `{name}`{}", .closest.as_ref().map(|name| format!("; the closest is `{name}`")).unwrap_or_default())]
    UnknownEntity { schema: &'static str, name: String, closest: Option<String> },
}

impl Scope {
    /// The two entities to compare, if any are named.
    pub(super) fn entities<'a>(
        &self,
        old: &'a Schema,
        new: &'a Schema,
    ) -> Result<Option<(Named<'a>, Named<'a>)>, ScopeError> {
        let (from, to) = (self.from_entity.as_ref(), self.to_entity.as_ref());
        let Some((from, to)) = from.or(to).zip(to.or(from)) else { return Ok(None) };
        let before = find_entity(old, from, self.entity_kind, "the old version")?;
        Ok(Some((before, find_entity(new, to, Some(before.0.kind), "the new version")?)))
    }
}

/// Finds an entity by name. Without a kind, a resource wins over a data source of the same name.
pub fn find_entity<'a>(
    schema: &'a Schema,
    name: &str,
    kind: Option<EntityKind>,
    called: &'static str,
) -> Result<Named<'a>, ScopeError> {
    let of_kind = || schema.entities.iter().filter(|(id, _)| kind.is_none_or(|kind| kind == id.kind));
    of_kind().find(|(id, _)| id.name == name).ok_or_else(|| {
        let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let closest = of_kind().map(|(id, _)| &id.name).min_by_key(|other| strsim::levenshtein(other, start));
        ScopeError::UnknownEntity {
            schema: called,
            name: name.to_owned(),
            closest: closest.map(ToString::to_string),
        }
    })
}
