//! The web dashboard: pages that call the same use cases as the API. Templates escape everything by default.

mod assets;
mod browser;
mod check;
mod comparison;
mod fields;
mod findings;
mod fleet;
mod home;
mod layout;
mod publish;
mod search;
mod session;
mod subject;
mod waivers;
mod witness;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY,
};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use maud::html;

use self::layout::Page;
use crate::api::{Pages, Problem, wants_page};
use crate::options::PlatformOptions;
use crate::registry::Reference;
use crate::render::pages::link;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";

pub fn pages() -> Pages {
    let routes = Router::new()
        .route("/", get(home::subjects))
        .route("/fleet", get(fleet::show))
        .route("/rules", get(home::rules))
        .route("/subjects/{namespace}/{name}", get(subject::show))
        .route("/subjects/{namespace}/{name}/policy", post(subject::set_mode))
        .route("/subjects/{namespace}/{name}/waivers", post(waivers::add))
        .route("/subjects/{namespace}/{name}/waivers/{id}/remove", post(waivers::remove))
        .route("/subjects/{namespace}/{name}/history", get(browser::history))
        .route("/subjects/{namespace}/{name}/versions/{version}", get(browser::version))
        .route("/compare", get(comparison::show))
        .route("/compare/download", get(comparison::download))
        .route("/check", get(check::form).post(check::results))
        .route("/publish", get(publish::form).post(publish::submit))
        .route("/sign-in", get(session::form).post(session::sign_in))
        .route("/sign-out", post(session::sign_out))
        .merge(assets::routes());
    let open = &[(Method::GET, "/sign-in"), (Method::POST, "/sign-in"), (Method::POST, "/sign-out")];
    Pages { routes, open: open.to_vec(), wrap: |router| router.layer(from_fn(as_page)) }
}

/// Shows a browser a page in place of a problem, and gives every page its headers.
async fn as_page(request: Request, next: Next) -> Response {
    let is_api = ["/v1/", "/docs"].iter().any(|start| request.uri().path().starts_with(start));
    let wants_page = wants_page(request.headers());
    // Only a GET can be repeated by following a link.
    let here = match *request.method() {
        Method::GET => request.uri().path_and_query().map(ToString::to_string),
        _ => None,
    };
    let mut response = next.run(request).await;
    if is_api {
        return response;
    }
    if wants_page && let Some(problem) = response.extensions_mut().remove::<Problem>() {
        *response.body_mut() = problem_page(&problem, here.as_deref()).into_response().into_body();
        response.headers_mut().remove(CONTENT_LENGTH);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(HTML));
    }
    if response.headers().get(CONTENT_TYPE).is_some_and(|content_type| content_type == HTML) {
        let headers = [
            (CONTENT_SECURITY_POLICY, POLICY),
            (CACHE_CONTROL, "no-store"),
            (REFERRER_POLICY, "same-origin"),
        ];
        response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    }
    response
}

fn problem_page(problem: &Problem, here: Option<&str>) -> Page {
    if problem.status == StatusCode::UNAUTHORIZED {
        return session::page(here.unwrap_or("/"), None);
    }
    let (title, advice) = match problem.code.as_str() {
        "database-unavailable" => (
            "The database is unreachable",
            "Nothing is lost. This page works again as soon as the database is back.",
        ),
        "busy" | "rate-limited" => ("The server is busy", "Try again in a moment."),
        "unknown-subject" | "unknown-version" => {
            ("That is not stored", "Check the spelling, or publish it first.")
        }
        "unknown-entity" | "unknown-route" => {
            ("Not found", "Check the spelling, or start from the list of subjects.")
        }
        "forbidden" => ("Your token does not allow this", "Sign in with one that does."),
        "internal" => ("Something went wrong", "The server's log has the cause."),
        _ => ("That did not work", "Nothing was stored. Go back, and mend it."),
    };
    let is_temporary =
        problem.status == StatusCode::TOO_MANY_REQUESTS || problem.status == StatusCode::SERVICE_UNAVAILABLE;
    let body = html! {
        section.narrow {
            h1 { (title) }
            p.notice role="alert" { (layout::sentence(&problem.detail)) }
            p { (advice) }
            p.actions {
                @if let Some(here) = here && is_temporary { a.button.primary href=(session::local(here)) { "Try again" } }
                a.button href="/" { "All subjects" }
                @if problem.status == StatusCode::FORBIDDEN { a.button href="/sign-in" { "Sign in" } }
            }
        }
    };
    Page::for_anyone(title, body)
}

fn version_link(Reference { subject, version }: &Reference) -> String {
    format!("/subjects/{subject}/versions/{version}")
}

fn comparison_link(subject: &str, from: &str, to: &str) -> String {
    link("/compare", &[("from", &format!("{subject}@{from}")), ("to", &format!("{subject}@{to}"))])
}

fn parse<T: std::str::FromStr<Err = String>>(text: &str) -> Result<T, Problem> {
    text.trim().parse().map_err(Problem::invalid_request)
}

/// From a field that may be left empty.
fn platform(kubernetes: &str) -> Result<PlatformOptions, Problem> {
    Ok(PlatformOptions {
        kubernetes: (!kubernetes.trim().is_empty()).then(|| parse(kubernetes)).transpose()?,
    })
}
