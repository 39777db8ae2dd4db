//! The HTTP API. A handler extracts, calls the registry and returns; its documentation is declared with it.

mod accept;
mod annotations;
mod connections;
mod consumers;
mod description;
mod documents;
mod entities;
mod events;
mod gate;
mod guard;
mod health;
mod history;
mod intake;
mod json_schemas;
mod metrics;
mod output;
mod params;
mod problem;
mod reports;
mod settings;
mod subjects;
mod tokens;
mod uploads;
mod versions;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::{from_fn, from_fn_with_state};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::cors::CorsLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::TimeoutLayer;
use tower_http::trace::{DefaultOnResponse, TraceLayer};
use tracing::Level;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub use accept::wants_page;
pub use annotations::AnnotationList;
pub use consumers::ConsumerList;
pub use gate::WaiverList;
pub use guard::{Origin, SESSION_COOKIE, session as session_of};
pub use history::{Changes, Timeline};
pub use params::IdPath;
pub use problem::Problem;
pub use settings::Settings;
pub use tokens::{AuditTrail, TokenList};
pub use uploads::Uploads;
pub use versions::VersionList;

use self::guard::Guard;
use crate::registry::Registry;

pub type Result<T> = std::result::Result<T, Problem>;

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
        (name = "gates", description = "Whether a version may be released"),
        (name = "consumers", description = "Who uses what, and whom each release hits"),
        (name = "access", description = "Tokens, and who did what"),
        (name = "health"),
    ),
    components(schemas(Problem, crate::render::Rendering, schemagate_engine::policy::Mode)),
)]
struct Api;

fn routes() -> OpenApiRouter {
    OpenApiRouter::with_openapi(Api::openapi())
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
        .routes(routes!(versions::publish, versions::get_version, versions::purge))
        .routes(routes!(versions::get_source))
        .routes(routes!(json_schemas::get_object_schema))
        .routes(routes!(json_schemas::get_values_schema))
        .routes(routes!(versions::yank, versions::unyank))
        .routes(routes!(entities::list_entities))
        .routes(routes!(entities::get_entity))
        .routes(routes!(gate::check))
        .routes(routes!(gate::get_policy, gate::set_policy, gate::reset_policy))
        .routes(routes!(gate::list_waivers, gate::add_waiver))
        .routes(routes!(gate::remove_waiver))
        .routes(routes!(consumers::list_consumers))
        .routes(routes!(consumers::push_usage, consumers::get_usage, consumers::remove_usage))
        .routes(routes!(events::list_events))
        .routes(routes!(events::get_feed))
        .routes(routes!(tokens::list_tokens, tokens::create_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(tokens::get_audit_trail))
        .routes(routes!(health::healthz))
        .routes(routes!(health::readyz))
        .routes(routes!(metrics::get_metrics))
}

/// Routes that are served beside the API, behind the same guard.
pub struct Pages {
    pub routes: Router,
    /// Those that need no token.
    pub open: Vec<(Method, &'static str)>,
    /// Adds a layer outside the guard, which sees its refusals too.
    pub wrap: fn(Router) -> Router,
}

/// Serves until `stop`, and then until the requests in flight are answered.
pub async fn serve(
    listener: TcpListener,
    registry: Registry,
    settings: Settings,
    pages: Pages,
    stop: impl Future<Output = ()>,
) {
    let patience = Duration::from_secs(settings.stall_seconds);
    connections::serve(listener, router(registry, settings, pages), patience, stop).await;
}

fn router(registry: Registry, settings: Settings, pages: Pages) -> Router {
    metrics::start();
    let (router, mut description) = routes().split_for_parts();
    let mut requirements = description::complete(&mut description);
    requirements.extend(pages.open.into_iter().map(|(method, route)| ((method, route.to_owned()), None)));
    // The validator badge would send the API description to a third party.
    let docs = SwaggerUi::new("/docs")
        .url("/openapi.json", description)
        .config(Config::default().validator_url("none"));
    let trace = TraceLayer::new_for_http()
        .make_span_with(request_span)
        .on_response(DefaultOnResponse::new().level(Level::INFO));
    let timeout = TimeoutLayer::with_status_code(
        StatusCode::REQUEST_TIMEOUT,
        Duration::from_secs(settings.request_seconds),
    );
    let origins = settings.cors_origin.clone();

    // Each layer wraps those above it.
    let mut router = router
        .merge(docs)
        .merge(pages.routes)
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(
            Arc::new(Guard::new(registry, settings.into(), requirements)),
            guard::guard,
        ))
        .layer(timeout)
        .layer(CatchPanicLayer::new())
        .layer(from_fn(problem::for_every_error));
    if !origins.is_empty() {
        let methods = [Method::GET, Method::PUT, Method::POST, Method::PATCH, Method::DELETE];
        router = router.layer(
            CorsLayer::new()
                .allow_origin(origins)
                .allow_methods(methods)
                .allow_headers([AUTHORIZATION, CONTENT_TYPE]),
        );
    }
    (pages.wrap)(router)
        .layer(SetResponseHeaderLayer::overriding(
            X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(from_fn(metrics::measure))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(trace)
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
}

fn request_span(request: &Request) -> tracing::Span {
    let id = request.headers().get("x-request-id").and_then(|id| id.to_str().ok());
    tracing::info_span!("request", id, method = %request.method(), path = request.uri().path())
}
