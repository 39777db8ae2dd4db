//! What all operations have in common, added to the API description in one place.

use std::collections::BTreeSet;

use axum::http::Method;
use clap::ValueEnum;
use schemagate_engine::documents::KindName;
use schemagate_engine::formats::{Format, Reader};
use utoipa::openapi::path::{Operation, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, Response, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::guard::Requirements;
use super::output::DID_NOT_PASS;
use super::problem::MEDIA_TYPE;
use crate::access::Scope;
use crate::render::Rendering;

const TOKEN: &str = "token";

/// Completes each operation, and gives the scope that each needs, so that what is described is what is enforced.
pub fn complete(api: &mut OpenApi) -> Requirements {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme(TOKEN, bearer);
    list_document_kinds(api);
    let mut requirements = Requirements::new();
    for (path, item) in &mut api.paths.paths {
        let operations = [
            (Method::GET, &mut item.get),
            (Method::PUT, &mut item.put),
            (Method::POST, &mut item.post),
            (Method::PATCH, &mut item.patch),
            (Method::DELETE, &mut item.delete),
        ];
        for (method, operation) in operations {
            let Some(operation) = operation else { continue };
            let scope = scope(&method, operation);
            add_errors(operation, scope);
            add_renderings(operation);
            requirements.insert((method, path.clone()), scope);
        }
    }
    requirements
}

/// Each format declares its own, and two may read the same kind.
fn list_document_kinds(api: &mut OpenApi) {
    let schema = api.components.get_or_insert_default().schemas.get_mut(&*KindName::name());
    if let Some(RefOr::T(Schema::Object(kind))) = schema {
        let mut seen = BTreeSet::new();
        let names = Format::readers().flat_map(Reader::document_kinds).map(|kind| kind.name);
        kind.enum_values = Some(names.filter(|&name| seen.insert(name)).map(Into::into).collect());
    }
}

/// Unless it says otherwise, an operation that reads needs a reader, and any other an admin.
fn scope(method: &Method, operation: &mut Operation) -> Option<Scope> {
    let requiring = |scope: Scope| SecurityRequirement::new(TOKEN, [scope.to_string()]);
    let default = if method.is_safe() { Scope::Read } else { Scope::Admin };
    let declared = operation.security.get_or_insert_with(|| vec![requiring(default)]);
    let scope = Scope::value_variants().iter().copied().find(|&scope| declared.contains(&requiring(scope)));
    assert!(
        scope.is_some() || *declared == [SecurityRequirement::default()],
        "an operation names an unknown scope"
    );
    scope
}

fn add_errors(operation: &mut Operation, scope: Option<Scope>) {
    let parameters =
        || {
            operation.parameters.iter().flatten().filter_map(|parameter| {
                if let RefOr::T(parameter) = parameter { Some(parameter) } else { None }
            })
        };
    let is_about_stored = parameters().any(|parameter| {
        parameter.parameter_in == ParameterIn::Path || ["from", "subject"].contains(&parameter.name.as_str())
    });
    let has_body = operation.request_body.is_some();
    let takes_json = matches!(&operation.request_body, Some(RefOr::T(body)) if body.content.contains_key("application/json"));
    let errors = [
        ("400", scope.is_some(), "The request is malformed"),
        ("401", scope.is_some(), "The token is missing, unknown, expired or revoked"),
        ("403", scope.is_some(), "The token's scope or limits do not allow it, or a web page sent it"),
        ("404", is_about_stored, "What the request names does not exist"),
        ("408", has_body, "The upload stalled or took too long"),
        ("413", has_body, "The body is over a limit"),
        ("415", takes_json, "The body is not sent as JSON"),
        (
            "422",
            has_body || has_renderings(operation),
            "The content is not valid, or the report is over the size limit",
        ),
        ("429", scope.is_some(), "Too many requests; see `Retry-After`"),
        ("500", scope.is_some(), "The server failed"),
        ("503", scope.is_some(), "The database is unreachable, or the server is busy; see `Retry-After`"),
    ];
    let responses = &mut operation.responses.responses;
    for (status, _, description) in errors.into_iter().filter(|(_, applies, _)| *applies) {
        responses.entry(status.to_owned()).or_insert_with(|| Response::new(description).into());
    }
    for (status, response) in responses {
        let is_error = status.as_str() >= "400";
        if is_error && let RefOr::T(response) = response {
            response
                .content
                .insert(MEDIA_TYPE.to_owned(), Content::new(Some(Ref::from_schema_name("Problem"))).into());
        }
    }
}

fn has_renderings(operation: &Operation) -> bool {
    operation
        .parameters
        .iter()
        .flatten()
        .any(|parameter| matches!(parameter, RefOr::T(parameter) if parameter.name == "output"))
}

fn add_renderings(operation: &mut Operation) {
    if !has_renderings(operation) {
        return;
    }
    let responses = &mut operation.responses.responses;
    let Some(RefOr::T(report)) = responses.get_mut("200") else { return };
    for rendering in Rendering::value_variants() {
        let schema =
            if *rendering == Rendering::Sarif { serde_json::Value::schema() } else { String::schema() };
        report
            .content
            .entry(rendering.media_type().to_owned())
            .or_insert_with(|| Content::new(Some(schema)).into());
    }
    let mut failed = report.clone();
    failed.description = "With `fail=true`: the same report, which does not pass".to_owned();
    responses.insert(DID_NOT_PASS.as_str().to_owned(), failed.into());
}
