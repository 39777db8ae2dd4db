//! Stored versions as the JSON Schemas that editors and validators fetch.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use schemagate_engine::formats::DocumentType;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::params::{SubjectPath, VersionPath};
use super::{Problem, Result};
use crate::registry::{Reference, Registry};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ObjectPath {
    #[param(example = "storage.example.com")]
    group: String,
    /// `KIND_APIVERSION.json`, with the kind in any case.
    #[param(example = "database_v1beta1.json")]
    file: String,
}

/// Get a JSON Schema for one kind of object
///
/// It is made from the stored CRD or XRD, or from one under a chart's `crds/`, as kubeconform and the YAML language
/// server want it. Unknown fields are refused. CEL rules are not part of it.
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}/json-schema/{group}/{file}", tag = "versions",
    params(SubjectPath, VersionPath, ObjectPath),
    responses(
        (status = OK, description = "A JSON Schema of draft 7", body = Value),
        (status = NOT_FOUND, description = "No such subject or version, or it serves no such kind"),
    ),
)]
pub async fn get_object_schema(
    registry: Registry,
    reference: Reference,
    Path(ObjectPath { group, file }): Path<ObjectPath>,
) -> Result<Json<Value>> {
    let Some((kind, version)) = file.strip_suffix(".json").and_then(|stem| stem.rsplit_once('_')) else {
        return Err(missing(format!("{file:?} is not named KIND_APIVERSION.json")));
    };
    let absent = format!("{reference} serves no kind {kind} in {group}/{version}");
    let object = DocumentType::Object { group, kind: kind.to_owned(), version: version.to_owned() };
    registry.json_schema(&reference, object).await?.map(Json).ok_or_else(|| missing(absent))
}

/// Get a JSON Schema for a chart's values
///
/// It is the one that the chart ships, or else is inferred from its defaults and from what its templates read.
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/versions/{version}/json-schema/values.json", tag = "versions",
    params(SubjectPath, VersionPath),
    responses(
        (status = OK, description = "A JSON Schema", body = Value),
        (status = NOT_FOUND, description = "No such subject or version, or it is no chart"),
    ),
)]
pub async fn get_values_schema(registry: Registry, reference: Reference) -> Result<Json<Value>> {
    let schema = registry.json_schema(&reference, DocumentType::Values).await?;
    schema.map(Json).ok_or_else(|| missing(format!("{reference} is no chart, and so has no values")))
}

fn missing(detail: String) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "unknown-entity", detail)
}
