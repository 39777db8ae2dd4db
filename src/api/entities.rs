//! Browsing what a version holds.

use axum::Json;
use axum::extract::Query;
use schemagate_engine::model::{EntityId, EntityKind};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Result;
use super::params::{Paging, SubjectPath, VersionPath};
use crate::registry::{Reference, Registry, ShortText};
use crate::render::Outline;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EntitySearch {
    /// Only entities whose name contains this text, in any case.
    q: Option<String>,
    #[param(value_type = Option<String>, example = "resource")]
    kind: Option<EntityKind>,
}

#[derive(Serialize, ToSchema)]
pub struct EntityList {
    entities: Vec<EntityId>,
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List a version's entities
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}/entities", tag = "versions",
    params(SubjectPath, VersionPath, EntitySearch, Paging),
    responses(
        (status = OK, description = "Entities by kind and name", body = EntityList),
        (status = NOT_FOUND, description = "No such subject or version"),
    ),
)]
pub async fn list_entities(
    registry: Registry,
    reference: Reference,
    Query(search): Query<EntitySearch>,
    Query(paging): Query<Paging>,
) -> Result<Json<EntityList>> {
    let text = search.q.unwrap_or_default().to_lowercase();
    let matches = move |id: &&EntityId| {
        search.kind.is_none_or(|kind| kind == id.kind) && id.name.to_lowercase().contains(&text)
    };
    let found: Vec<EntityId> = registry
        .inspect(&reference, |schema, _| Ok(schema.entities.keys().filter(matches).cloned().collect()))
        .await?;
    let (entities, next_cursor) = paging.of_fixed(found.into_iter())?;
    Ok(Json(EntityList { entities, next_cursor }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EntityChoice {
    /// The entity's name, which is a parameter because it may be empty or hold slashes.
    #[param(value_type = String, example = "orchard_node_pool")]
    entity: ShortText,
    /// Needed only to pick something else than the resource of that name.
    #[param(value_type = Option<String>, example = "data-source")]
    kind: Option<EntityKind>,
}

/// Show one entity's shape
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}/shape", tag = "versions",
    params(SubjectPath, VersionPath, EntityChoice),
    responses(
        (status = OK, description = "Its inputs and outputs", body = Outline),
        (status = NOT_FOUND, description = "No such subject, version or entity"),
    ),
)]
pub async fn get_entity(
    registry: Registry,
    reference: Reference,
    Query(choice): Query<EntityChoice>,
) -> Result<Json<Outline>> {
    let outline = registry.inspect(&reference, move |schema, _| {
        let (id, entity) = schema.find_entity(&choice.entity.0, choice.kind, "this version")?;
        Ok(Outline::new(schema, id, entity))
    });
    Ok(Json(outline.await?))
}
