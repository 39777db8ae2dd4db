//! Publishing by upload.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use schemagate_engine::formats::Hints;

use super::layout::{Page, sentence};
use super::{findings, parse};
use crate::access::Scope;
use crate::api::{Problem, Result, Uploads};
use crate::registry::{self, Reference, Registry, ShortText};

pub async fn form(registry: Registry) -> Result<Page> {
    registry.caller().require(Scope::Write).map_err(registry::Error::from)?;
    Ok(page(&registry, &Default::default(), html! {}))
}

fn page(registry: &Registry, [subject, version, provider]: &[String; 3], refusal: Markup) -> Page {
    let body = html! {
        form.narrow.stacked method="post" action="/publish" enctype="multipart/form-data" {
            h1 { "Publish a version" }
            (refusal)
            div.row {
                label.field { "Subject" input name="subject" value=(subject) required placeholder="namespace/name" spellcheck="false"; }
                label.field { "Version" input name="version" value=(version) required placeholder="1.2.0" spellcheck="false"; }
            }
            label.drop {
                strong { "Drop or choose the schema" }
                span.muted { "A Terraform dump, a Pulumi schema, a JSON Schema, a Helm chart's package, a Terraform module's archive, or one or more files of CRDs; plain, gzip or zstd" }
                input type="file" name="schema" multiple required;
            }
            label.field { "Provider, if a Terraform dump holds several" input name="provider" value=(provider) spellcheck="false"; }
            p.muted { "A version cannot be changed once it is published." }
            button.primary { "Publish" }
        }
    };
    Page::new(registry, "Publish", body)
}

/// What is refused comes back in the form, with the reason.
pub async fn submit(registry: Registry, mut uploads: Uploads) -> Result<Response> {
    let fields @ [subject, version, provider] =
        &["subject", "version", "provider"].map(|field| uploads.text(field));
    let publish = async {
        let reference = Reference { subject: parse(subject)?, version: parse(version)? };
        let [files] = uploads.fields(["schema"])?;
        if files.is_empty() {
            return Err(Problem::invalid_request("choose a schema file".to_owned()));
        }
        let provider = ShortText::try_from(provider.trim().to_owned()).map_err(Problem::invalid_request)?.0;
        registry
            .publish(
                &reference,
                registry.pack(files).await?,
                Hints { format: None, provider: Some(provider).filter(|name| !name.is_empty()) },
                None,
            )
            .await?;
        Result::Ok(reference.subject)
    };
    let problem = match publish.await {
        Ok(subject) => return Ok(Redirect::to(&format!("/subjects/{subject}")).into_response()),
        Err(problem) if matches!(problem.status, 400 | 409 | 413 | 422) => problem,
        Err(problem) => return Err(problem),
    };
    let refusal = html! {
        p.notice.breaking role="alert" { strong { "It was not published. " } (sentence(&problem.detail)) }
        @if let Some(report) = &problem.report { h2 { "Why" } (findings::report(report)) }
    };
    Ok((
        StatusCode::from_u16(problem.status).unwrap_or(StatusCode::BAD_REQUEST),
        page(&registry, fields, refusal),
    )
        .into_response())
}
