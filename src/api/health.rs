//! Probes for load balancers and orchestrators.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use super::Result;
use crate::registry::Registry;

#[derive(Serialize, ToSchema)]
pub struct Health {
    #[schema(example = "ok")]
    status: &'static str,
}

const OK: Json<Health> = Json(Health { status: "ok" });

/// Whether the process is alive
#[utoipa::path(get, path = "/healthz", tag = "health", security(()), responses((status = OK, description = "Alive", body = Health)))]
pub async fn healthz() -> Json<Health> {
    OK
}

/// Whether the database is reachable
#[utoipa::path(
    get, path = "/readyz", tag = "health", security(()),
    responses(
        (status = OK, description = "Ready", body = Health),
        (status = SERVICE_UNAVAILABLE, description = "The database is unreachable"),
    ),
)]
pub async fn readyz(registry: Registry) -> Result<Json<Health>> {
    registry.ping().await?;
    Ok(OK)
}
