//! Tokens and the audit trail.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::documents::NO_STORE;
use super::params::{IdPath, Paging};
use super::{Problem, Result};
use crate::registry::{IssuedToken, Registry, SubjectName};
use crate::store::{AuditEntry, NewToken, TokenInfo};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TokenList {
    pub tokens: Vec<TokenInfo>,
}

/// List tokens
#[utoipa::path(
    get, path = "/v1/tokens", tag = "access", security(("token" = ["admin"])),
    responses((status = OK, description = "Every token that has existed, without its secret", body = TokenList)),
)]
pub async fn list_tokens(registry: Registry) -> Result<Json<TokenList>> {
    Ok(Json(TokenList { tokens: registry.tokens().await? }))
}

/// Create a token
///
/// From the first one on, every request needs a token, on every server of this database.
#[utoipa::path(
    post, path = "/v1/tokens", tag = "access", request_body = NewToken,
    responses((status = CREATED, description = "The token, with its secret", body = IssuedToken)),
)]
pub async fn create_token(registry: Registry, Json(token): Json<NewToken>) -> Result<impl IntoResponse> {
    Ok((StatusCode::CREATED, NO_STORE, Json(registry.create_token(token).await?)))
}

/// Revoke a token
#[utoipa::path(
    delete, path = "/v1/tokens/{id}", tag = "access", params(IdPath),
    responses((status = OK, description = "The token, revoked", body = TokenInfo)),
)]
pub async fn revoke_token(registry: Registry, Path(IdPath { id }): Path<IdPath>) -> Result<Json<TokenInfo>> {
    Ok(Json(registry.revoke_token(id).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditParams {
    /// Only the writes to this subject.
    #[param(example = "demo/orchard")]
    subject: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct AuditTrail {
    pub entries: Vec<AuditEntry>,
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// Read the audit trail
#[utoipa::path(
    get, path = "/v1/audit", tag = "access", security(("token" = ["admin"])), params(AuditParams, Paging),
    responses((status = OK, description = "Every write, newest first", body = AuditTrail)),
)]
pub async fn get_audit_trail(
    registry: Registry,
    Query(params): Query<AuditParams>,
    Query(paging): Query<Paging>,
) -> Result<Json<AuditTrail>> {
    let subject: Option<SubjectName> =
        params.subject.map(|name| name.parse()).transpose().map_err(Problem::invalid_request)?;
    let entries = registry
        .audit(subject.as_ref(), paging.numeric_cursor()?.unwrap_or(i64::MAX), paging.limit() + 1)
        .await?;
    let (entries, next_cursor) = paging.take(entries.into_iter(), |last| last.id.to_string());
    Ok(Json(AuditTrail { entries, next_cursor }))
}
