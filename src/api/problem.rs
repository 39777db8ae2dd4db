//! The one error body, and the one place that picks a status for each error.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{ALLOW, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use schemagate_engine::formats::ReadError;
use schemagate_engine::read::InputError;
use schemagate_engine::report::Report;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::Denial;
use crate::registry::Error;

pub const MEDIA_TYPE: &str = "application/problem+json";
/// Errors quote what was sent, which may be of any length.
const MAX_DETAIL: usize = 2000;

/// An error, as RFC 9457 describes it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    #[schema(example = "Not Found")]
    pub title: String,
    #[schema(example = 404)]
    pub status: u16,
    /// Stable, for programs to match on.
    #[schema(example = "unknown-version")]
    pub code: String,
    /// The cause and the place, for people.
    #[schema(example = "demo/orchard has no version 9.9.9; it has 1.26.0, 1.28.0")]
    pub detail: String,
    /// With `version-conflict`: up to 50 places where the upload differs from what is stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differing_paths: Vec<String>,
    /// With `policy-violated`: why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub report: Option<Box<Report>>,
}

impl Problem {
    pub const VERSION_CONFLICT: &str = "version-conflict";
    pub const VERSION_PURGED: &str = "version-purged";

    pub fn new(status: StatusCode, code: &str, mut detail: String) -> Self {
        if detail.len() > MAX_DETAIL {
            // The place is at the start, and the line and column at the end.
            let cut = detail.floor_char_boundary(MAX_DETAIL / 2)
                ..detail.ceil_char_boundary(detail.len() - MAX_DETAIL / 2);
            detail.replace_range(cut, " … ");
        }
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        Self {
            title,
            status: status.as_u16(),
            code: code.to_owned(),
            detail,
            differing_paths: Vec::new(),
            report: None,
        }
    }

    pub fn invalid_request(detail: String) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid-request", detail)
    }

    pub fn too_large(detail: String) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", detail)
    }

    pub fn internal() -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "the server failed; its log has the cause under this request's id".to_owned(),
        )
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        const UNPROCESSABLE: StatusCode = StatusCode::UNPROCESSABLE_ENTITY;
        let (status, code) = match &error {
            Error::Unreadable(ReadError::Input(InputError::TooLarge { .. })) => {
                (StatusCode::PAYLOAD_TOO_LARGE, "too-large")
            }
            Error::Unreadable(
                ReadError::Input(InputError::Structure { .. }) | ReadError::SeveralRoots { .. },
            ) => (UNPROCESSABLE, "invalid-schema"),
            Error::Unreadable(ReadError::Input(_) | ReadError::InFile { .. } | ReadError::EmptyFolder) => {
                (StatusCode::BAD_REQUEST, "unreadable-file")
            }
            Error::Unreadable(ReadError::NotASchema { .. } | ReadError::NoSchemaInFolder) => {
                (UNPROCESSABLE, "not-a-schema")
            }
            Error::Unreadable(ReadError::Unrecognised(_)) => (UNPROCESSABLE, "unrecognised-format"),
            Error::Unreadable(ReadError::WrongFormat { .. }) => (UNPROCESSABLE, "wrong-format"),
            Error::Unreadable(ReadError::Provider(_)) => (UNPROCESSABLE, "provider-not-selected"),
            Error::Annotations(_) => (UNPROCESSABLE, "invalid-annotations"),
            Error::UnknownAnnotations { .. } => (StatusCode::NOT_FOUND, "unknown-annotations"),
            Error::Denied(Denial::NoToken | Denial::BadToken) => {
                (StatusCode::UNAUTHORIZED, "unauthenticated")
            }
            Error::Denied(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Error::Busy(_) => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
            Error::DocumentsTooLarge(_) => return Self::too_large(error.to_string()),
            Error::PolicyViolated(_, report) => {
                return Self {
                    report: Some(report.clone()),
                    ..Self::new(UNPROCESSABLE, "policy-violated", error.to_string())
                };
            }
            Error::Purged(_) => (StatusCode::CONFLICT, Self::VERSION_PURGED),
            Error::InvalidWaiver(_) => (UNPROCESSABLE, "invalid-waiver"),
            Error::UnknownWaiver { .. } => (StatusCode::NOT_FOUND, "unknown-waiver"),
            Error::InvalidToken(_) => (UNPROCESSABLE, "invalid-token"),
            Error::InvalidUsage(_) => (UNPROCESSABLE, "invalid-usage"),
            Error::UnknownConsumer(_) => (StatusCode::NOT_FOUND, "unknown-consumer"),
            Error::UnknownToken(_) => (StatusCode::NOT_FOUND, "unknown-token"),
            Error::UnknownSubject(_) => (StatusCode::NOT_FOUND, "unknown-subject"),
            Error::UnknownVersion { .. } => (StatusCode::NOT_FOUND, "unknown-version"),
            Error::Scope(_) => (StatusCode::NOT_FOUND, "unknown-entity"),
            Error::ReservedLabel => return Self::invalid_request(error.to_string()),
            Error::LabelOutsideScheme { .. } | Error::SchemeDoesNotFit { .. } => {
                (UNPROCESSABLE, "scheme-mismatch")
            }
            Error::VersionConflict { differences, .. } => {
                let problem = Self::new(StatusCode::CONFLICT, Self::VERSION_CONFLICT, error.to_string());
                return Self { differing_paths: differences.paths.clone(), ..problem };
            }
            Error::SubjectHasOtherFormat { .. } => (StatusCode::CONFLICT, "format-mismatch"),
            Error::FormatsDiffer(_) => (UNPROCESSABLE, "format-mismatch"),
            Error::Database(cause) if is_outage(cause) => {
                tracing::error!("the database is unreachable: {cause}");
                return Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "database-unavailable",
                    "the database is unreachable".to_owned(),
                );
            }
            Error::Database(_) | Error::Internal(_) => {
                tracing::error!("{error}");
                return Self::internal();
            }
        };
        Self::new(status, code, error.to_string())
    }
}

fn is_outage(error: &sqlx::Error) -> bool {
    /// SQLSTATE classes: connection exception, insufficient resources, operator intervention.
    const CLASSES: [&str; 3] = ["08", "53", "57"];
    match error {
        sqlx::Error::Database(error) => {
            error.code().is_some_and(|code| CLASSES.iter().any(|class| code.starts_with(class)))
        }
        other => matches!(
            other,
            sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed
        ),
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([(RETRY_AFTER, "1")]),
            _ => None,
        };
        // The dashboard shows the same problem as a page.
        (status, [(CONTENT_TYPE, MEDIA_TYPE)], advice, Extension(self.clone()), Json(self)).into_response()
    }
}

/// Turns the plain errors of the router, its extractors and its layers into problems.
pub async fn for_every_error(request: Request, next: Next) -> Response {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let status = response.status();
    let is_page =
        response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if status.as_u16() < 400
        || is_page
        || status == super::output::DID_NOT_PASS
        || response.extensions().get::<Problem>().is_some()
    {
        return response;
    }
    let (parts, body) = response.into_parts();
    let problem = match status {
        StatusCode::NOT_FOUND => {
            Problem::new(status, "unknown-route", format!("there is no route {}; see /docs", uri.path()))
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            Problem::new(status, "method-not-allowed", format!("{} does not take {method}", uri.path()))
        }
        StatusCode::REQUEST_TIMEOUT => {
            Problem::new(status, "timeout", "the request took too long (--request-seconds)".to_owned())
        }
        _ if status.is_server_error() => Problem::internal(),
        _ => {
            let text = axum::body::to_bytes(body, 1 << 20).await.unwrap_or_default();
            Problem::new(status, "invalid-request", String::from_utf8_lossy(&text).into_owned())
        }
    };
    let mut response = problem.into_response();
    response.headers_mut().extend(parts.headers.get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    response
}
