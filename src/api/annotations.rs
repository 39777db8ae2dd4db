//! Facts about a version that its schema does not show.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use schemagate_engine::annotations::Attached;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Result;
use super::params::{SubjectPath, VersionPath};
use super::uploads::Binary;
use crate::registry::{Reference, Registry, ShortText};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SourcePath {
    /// A name for where the facts come from.
    #[param(value_type = String, example = "upgrade-guide")]
    source: ShortText,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct AnnotationList {
    /// Where two disagree, the later one holds.
    pub sources: Vec<Attached>,
}

/// List a version's annotations
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}/annotations", tag = "annotations", params(SubjectPath, VersionPath),
    responses(
        (status = OK, description = "The annotations from each source, oldest first", body = AnnotationList),
        (status = NOT_FOUND, description = "No such subject or version"),
    ),
)]
pub async fn list_annotations(registry: Registry, reference: Reference) -> Result<Json<AnnotationList>> {
    Ok(Json(AnnotationList { sources: registry.annotations(&reference).await? }))
}

/// Attach annotations
///
/// The body is a file of annotations, a tar archive of the provider's Go source, a Terraform plan, AzureRM's release
/// file or a bridged Pulumi schema. Only the facts are kept, in place of those that this source gave before.
#[utoipa::path(
    put, path = "/v1/subjects/{namespace}/{name}/versions/{version}/annotations/{source}", tag = "annotations",
    params(SubjectPath, VersionPath, SourcePath),
    request_body(content = inline(Binary), content_type = "application/octet-stream"),
    responses(
        (status = OK, description = "The facts that were kept", body = Attached),
        (status = NOT_FOUND, description = "No such subject or version"),
        (status = UNPROCESSABLE_ENTITY, description = "The file is unreadable, or names what the version does not have"),
    ),
)]
pub async fn annotate(
    registry: Registry,
    reference: Reference,
    Path(SourcePath { source }): Path<SourcePath>,
    body: Bytes,
) -> Result<Json<Attached>> {
    Ok(Json(registry.annotate(&reference, source.0, body).await?))
}

/// Remove one source's annotations
#[utoipa::path(
    delete, path = "/v1/subjects/{namespace}/{name}/versions/{version}/annotations/{source}", tag = "annotations",
    params(SubjectPath, VersionPath, SourcePath),
    responses(
        (status = NO_CONTENT, description = "Removed"),
        (status = NOT_FOUND, description = "No such subject, version or source"),
    ),
)]
pub async fn remove_annotations(
    registry: Registry,
    reference: Reference,
    Path(SourcePath { source }): Path<SourcePath>,
) -> Result<StatusCode> {
    registry.remove_annotations(&reference, &source.0).await?;
    Ok(StatusCode::NO_CONTENT)
}
