//! The HTTP API. A handler extracts, calls the registry and returns; its documentation is declared with it.

mod annotations;
mod documents;
mod entities;
mod health;
mod history;
mod params;
mod problem;
mod reports;
mod subjects;
mod uploads;
mod versions;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use tower_http::timeout::TimeoutLayer;
use tower_http::trace::{DefaultOnResponse, TraceLayer};
use tracing::Level;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub use annotations::AnnotationList;
pub use history::{Changes, Timeline};
pub use problem::Problem;
pub use versions::VersionList;

use crate::input::MAX_BYTES;
use crate::registry::Registry;

/// Room to upload the largest schema over a slow link.
const TIMEOUT: Duration = Duration::from_secs(600);

type AppState = Arc<Registry>;
type Result<T> = std::result::Result<T, Problem>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "schemagate",
        description = "Stores every version of a provider or config schema, and says what breaks between any two, \
                       for whom, and what to do. Errors are RFC 9457 problems with a stable `code`."
    ),
    tags(
        (name = "reports", description = "What breaks between two versions, and what is wrong in one"),
        (name = "documents", description = "What an upgrade means for your own files, which are never kept"),
        (name = "history", description = "Answers that take a whole series of releases"),
        (name = "annotations", description = "Facts that a schema does not show"),
        (name = "versions", description = "Publishing and reading versions"),
        (name = "subjects", description = "Named series of versions"),
        (name = "health"),
    ),
    components(schemas(Problem)),
)]
struct Api;

fn routes() -> (Router<AppState>, utoipa::openapi::OpenApi) {
    let (router, mut description) = OpenApiRouter::with_openapi(Api::openapi())
        .routes(routes!(reports::compare))
        .routes(routes!(reports::lint))
        .routes(routes!(reports::list_rules))
        .routes(routes!(documents::impact))
        .routes(routes!(documents::migrate))
        .routes(routes!(documents::requirements))
        .routes(routes!(history::get_timeline))
        .routes(routes!(history::list_changes))
        .routes(routes!(history::get_history))
        .routes(routes!(history::get_upgrade_path, history::find_upgrade_path))
        .routes(routes!(annotations::list_annotations))
        .routes(routes!(annotations::annotate, annotations::remove_annotations))
        .routes(routes!(subjects::list_subjects))
        .routes(routes!(subjects::get_subject, subjects::update_subject))
        .routes(routes!(versions::list_versions))
        .routes(routes!(versions::publish, versions::get_version))
        .routes(routes!(versions::get_source))
        .routes(routes!(versions::yank, versions::unyank))
        .routes(routes!(entities::list_entities))
        .routes(routes!(entities::get_entity))
        .routes(routes!(health::healthz))
        .routes(routes!(health::readyz))
        .split_for_parts();
    problem::describe_errors(&mut description);
    (router, description)
}

pub fn router(registry: AppState) -> Router {
    let (router, description) = routes();
    // The validator badge would send the API description to a third party.
    let docs = SwaggerUi::new("/docs")
        .url("/openapi.json", description)
        .config(Config::default().validator_url("none"));
    let trace = TraceLayer::new_for_http()
        .make_span_with(request_span)
        .on_response(DefaultOnResponse::new().level(Level::INFO));
    // Each layer wraps those above it.
    router
        .merge(docs)
        .route("/", get(async || Redirect::temporary("docs/")))
        .with_state(registry)
        .layer(DefaultBodyLimit::disable())
        .layer(RequestBodyLimitLayer::new(MAX_BYTES))
        .layer(TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, TIMEOUT))
        .layer(CatchPanicLayer::new())
        .layer(axum::middleware::from_fn(problem::for_every_error))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(trace)
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
}

fn request_span(request: &Request) -> tracing::Span {
    let id = request.headers().get("x-request-id").and_then(|id| id.to_str().ok());
    tracing::info_span!("request", id, method = %request.method(), path = request.uri().path())
}
