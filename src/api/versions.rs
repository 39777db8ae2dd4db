//! Publishing, listing, fetching and yanking versions.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::StatusCode;
use schemagate_engine::formats::{Format, Hints};
use schemagate_engine::version::Scheme;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Result;
use super::params::{Paging, SubjectPath, VersionPath};
use super::uploads::Binary;
use crate::registry::{Publication, Publishing, Reference, Registry, ShortText, SubjectName, VersionInfo};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SchemaParams {
    /// Detected if left out.
    format: Option<Format>,
    /// Picks from a Terraform dump of several providers: a name, `namespace/name` or a whole address.
    #[param(value_type = Option<String>)]
    provider: Option<ShortText>,
}

impl From<SchemaParams> for Hints {
    fn from(SchemaParams { format, provider }: SchemaParams) -> Self {
        Self::new(format, provider.map(|text| text.0).filter(|provider| !provider.is_empty()))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PublishParams {
    /// Sets the subject's ordering along with a new version. Inferred from the labels if never set.
    scheme: Option<Scheme>,
    /// Hold the release's event back until the version has annotations, for ten minutes at most.
    #[serde(default)]
    annotations_follow: bool,
}

/// Publish a version
///
/// The body is the schema file: JSON or YAML, plain, gzip or zstd, whatever the `Content-Type`.
/// Versions are immutable, and may arrive in any order. The first one creates the subject.
#[utoipa::path(
    put, path = "/v1/subjects/{namespace}/{name}/versions/{version}", tag = "versions",
    security(("token" = ["write"])), params(SubjectPath, VersionPath, SchemaParams, PublishParams),
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses(
        (status = CREATED, description = "Stored", body = VersionInfo),
        (status = OK, description = "Already stored with the same content", body = VersionInfo),
        (status = BAD_REQUEST, description = "The request is malformed, or the file is not JSON or YAML"),
        (status = CONFLICT, description = "Already stored with other content, purged, or the subject has another format"),
        (status = UNPROCESSABLE_ENTITY, description = "The file is no schema, the label does not fit the subject, or the policy is violated"),
    ),
)]
pub async fn publish(
    registry: Registry,
    reference: Reference,
    Query(schema): Query<SchemaParams>,
    Query(PublishParams { scheme, annotations_follow }): Query<PublishParams>,
    body: Bytes,
) -> Result<(StatusCode, Json<VersionInfo>)> {
    Ok(
        match registry
            .publish(&reference, body, schema.into(), Publishing { scheme, annotations_follow })
            .await?
        {
            Publication::Created(version) => (StatusCode::CREATED, Json(version)),
            Publication::Unchanged(version) => (StatusCode::OK, Json(version)),
        },
    )
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct VersionList {
    pub versions: Vec<VersionInfo>,
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// List a subject's versions
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions", tag = "versions", params(SubjectPath, Paging),
    responses(
        (status = OK, description = "Versions, lowest first", body = VersionList),
        (status = NOT_FOUND, description = "No such subject"),
    ),
)]
pub async fn list_versions(
    registry: Registry,
    name: SubjectName,
    Query(paging): Query<Paging>,
) -> Result<Json<VersionList>> {
    let subject = registry.subject(&name).await?;
    let (page, next_cursor) = paging.of_versions(&subject)?;
    Ok(Json(VersionList {
        versions: page.into_iter().map(|version| subject.version_info(version)).collect(),
        next_cursor,
    }))
}

/// Describe a version
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}", tag = "versions", params(SubjectPath, VersionPath),
    responses(
        (status = OK, description = "The version", body = VersionInfo),
        (status = NOT_FOUND, description = "No such subject or version"),
    ),
)]
pub async fn get_version(registry: Registry, reference: Reference) -> Result<Json<VersionInfo>> {
    Ok(Json(registry.version(&reference).await?))
}

/// Fetch a version's source
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}/source", tag = "versions", params(SubjectPath, VersionPath),
    responses(
        (status = OK, description = "The uploaded bytes, decompressed", body = inline(Binary), content_type = "application/octet-stream"),
        (status = NOT_FOUND, description = "No such subject or version"),
    ),
)]
pub async fn get_source(registry: Registry, reference: Reference) -> Result<Vec<u8>> {
    Ok(registry.source(&reference).await?)
}

/// Yank a version
///
/// It stays readable and comparable, but is never `latest`.
#[utoipa::path(
    put, path = "/v1/subjects/{namespace}/{name}/versions/{version}/yank", tag = "versions", security(("token" = ["write"])), params(SubjectPath, VersionPath),
    responses(
        (status = OK, description = "The version, yanked", body = VersionInfo),
        (status = NOT_FOUND, description = "No such subject or version"),
    ),
)]
pub async fn yank(registry: Registry, reference: Reference) -> Result<Json<VersionInfo>> {
    Ok(Json(registry.set_yanked(&reference, true).await?))
}

/// Undo a yank
#[utoipa::path(
    delete, path = "/v1/subjects/{namespace}/{name}/versions/{version}/yank", tag = "versions", security(("token" = ["write"])), params(SubjectPath, VersionPath),
    responses(
        (status = OK, description = "The version, no longer yanked", body = VersionInfo),
        (status = NOT_FOUND, description = "No such subject or version"),
    ),
)]
pub async fn unyank(registry: Registry, reference: Reference) -> Result<Json<VersionInfo>> {
    Ok(Json(registry.set_yanked(&reference, false).await?))
}

/// Purge a version
///
/// Deletes what was uploaded by mistake. Its label can never be used again.
#[utoipa::path(
    delete, path = "/v1/subjects/{namespace}/{name}/versions/{version}", tag = "versions", params(SubjectPath, VersionPath),
    responses((status = NO_CONTENT, description = "Purged")),
)]
pub async fn purge(registry: Registry, reference: Reference) -> Result<StatusCode> {
    registry.purge(&reference).await?;
    Ok(StatusCode::NO_CONTENT)
}
