//! Who uses what, and whom a release hits.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::params::{Paging, SubjectPath};
use super::{Problem, Result};
use crate::registry::{ConsumerName, Push, Reference, Registry, Standing, SubjectName, from_query};
use crate::store::UsageSearch;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ConsumerParams {
    /// `namespace/name`, or a name alone.
    #[param(value_type = String, example = "demo/greenhouse")]
    consumer: ConsumerName,
}

/// Record what a consumer uses
///
/// It takes the place of that consumer's last push. The token must reach the consumer's name and each subject.
#[utoipa::path(
    put, path = "/v1/usage", tag = "consumers", security(("token" = ["usage"])), params(ConsumerParams), request_body = Push,
    responses((status = NO_CONTENT, description = "Recorded")),
)]
pub async fn push_usage(
    registry: Registry,
    Query(params): Query<ConsumerParams>,
    body: Bytes,
) -> Result<StatusCode> {
    registry.push_usage(&params.consumer, body).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Show what a consumer uses
#[utoipa::path(
    get, path = "/v1/usage", tag = "consumers", params(ConsumerParams),
    responses(
        (status = OK, description = "Its last push", body = Push),
        (status = NOT_FOUND, description = "No such consumer"),
    ),
)]
pub async fn get_usage(registry: Registry, Query(params): Query<ConsumerParams>) -> Result<Json<Push>> {
    Ok(Json(registry.usage(&params.consumer).await?))
}

/// Forget a consumer
#[utoipa::path(
    delete, path = "/v1/usage", tag = "consumers", security(("token" = ["usage"])), params(ConsumerParams),
    responses(
        (status = NO_CONTENT, description = "Forgotten"),
        (status = NOT_FOUND, description = "No such consumer"),
    ),
)]
pub async fn remove_usage(registry: Registry, Query(params): Query<ConsumerParams>) -> Result<StatusCode> {
    registry.remove_usage(&params.consumer).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TargetParams {
    /// The version that the verdicts are about. By default the newest.
    #[param(example = "1.26.0")]
    to: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ConsumerList {
    pub consumers: Vec<Standing>,
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// List a subject's consumers
#[utoipa::path(
    get, path = "/v1/subjects/{namespace}/{name}/consumers", tag = "consumers", params(SubjectPath, TargetParams, Paging),
    responses((status = OK, description = "By name, each with what the version does to it", body = ConsumerList)),
)]
pub async fn list_consumers(
    registry: Registry,
    name: SubjectName,
    Query(params): Query<TargetParams>,
    Query(paging): Query<Paging>,
) -> Result<Json<ConsumerList>> {
    let label = params.to.map(|label| from_query(&label)).transpose().map_err(Problem::invalid_request)?;
    let subject = registry.subject(&name).await?;
    let to = label.map(|version| subject.find(&Reference { subject: name.clone(), version })).transpose()?;

    let cursor = paging.cursor().unwrap_or("@").replace(' ', "+");
    let (consumer, version) = cursor.split_once('@').ok_or_else(|| paging.bad_cursor())?;
    let search = UsageSearch {
        subject: Some(name.as_str()),
        consumer: None,
        after: [name.as_str(), consumer, version],
        limit: Some(paging.limit() + 1),
    };
    let uses = registry.uses(&search).await?.into_iter();
    let (uses, next_cursor) =
        paging.take(uses, |last| format!("{}@{}", last.consumer.name, last.consumer.version));
    Ok(Json(ConsumerList { consumers: registry.standings(&subject, to, uses).await?, next_cursor }))
}
