//! Publishing by upload. What is refused comes back in the form, file and all, so that it need not be chosen again.

use axum::response::{IntoResponse, Redirect, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use maud::{Markup, html};
use schemagate_engine::formats::Hints;
use schemagate_engine::read::File;
use schemagate_engine::report::{Finding, Report};

use super::fields::{self, Mistake};
use super::layout::{Page, sentence};
use super::waivers::Grounds;
use super::{findings, parse};
use crate::access::Scope;
use crate::api::{Problem, Result, Uploads};
use crate::registry::{self, Reference, Registry, ShortText, SubjectName};

#[derive(Default)]
struct Draft {
    subject: String,
    version: String,
    provider: String,
    /// The upload of the last try. The page carries it, so the server keeps nothing, and any replica can go on.
    held: Option<Bytes>,
    /// The fingerprints of the findings to waive first.
    waived: Vec<String>,
    grounds: Grounds,
}

pub async fn form(registry: Registry) -> Result<Page> {
    registry.caller().require(Scope::Write).map_err(registry::Error::from)?;
    Ok(Draft::default().page(&registry, "", None))
}

pub async fn submit(registry: Registry, mut uploads: Uploads) -> Result<Response> {
    let [subject, version, provider, held, reason, author, expires] =
        ["subject", "version", "provider", "held", "reason", "author", "expires"]
            .map(|field| uploads.text(field));
    let [files, waived] = uploads.fields(["schema", "waive"])?;
    let mut draft = Draft {
        subject,
        version,
        provider,
        held: BASE64_STANDARD.decode(held).ok().filter(|bytes| !bytes.is_empty()).map(Bytes::from),
        waived: waived.iter().map(|part| String::from_utf8_lossy(&part.bytes).into_owned()).collect(),
        grounds: Grounds { reason, author, expires },
    };
    let mistake = match draft.publish(&registry, files).await {
        Ok(subject) => return Ok(Redirect::to(&format!("/subjects/{subject}")).into_response()),
        Err(mistake) if mistake.is_mendable() => mistake,
        Err(mistake) => return Err(*mistake.problem),
    };
    let held = match draft.held.clone() {
        Some(upload) => BASE64_STANDARD.encode(registry.compress(upload).await?),
        None => String::new(),
    };
    Ok(draft.page(&registry, &held, Some(&mistake)).refusing(&mistake.problem))
}

impl Draft {
    async fn publish(
        &mut self,
        registry: &Registry,
        files: Vec<File>,
    ) -> std::result::Result<SubjectName, Mistake> {
        registry.caller().require(Scope::Write).map_err(registry::Error::from)?;
        if !files.is_empty() {
            self.held = None;
            self.held = Some(registry.pack(files).await?);
        }
        let reference = Reference { subject: parse(&self.subject)?, version: parse(&self.version)? };
        let upload =
            self.held.clone().ok_or_else(|| Problem::invalid_request("choose a schema file".to_owned()))?;
        let provider =
            ShortText::try_from(self.provider.trim().to_owned()).map_err(Problem::invalid_request)?.0;
        let hints = Hints::new(None, Some(provider).filter(|name| !name.is_empty()));
        for fingerprint in &self.waived {
            registry.add_waiver(&reference.subject, self.grounds.waiver(fingerprint)?).await?;
        }
        registry.publish(&reference, upload, hints, Default::default()).await?;
        Ok(reference.subject)
    }

    fn page(&self, registry: &Registry, held: &str, mistake: Option<&Mistake>) -> Page {
        let report = mistake.and_then(|mistake| mistake.problem.report.as_deref());
        let is_admin =
            registry.caller().require_on(&self.subject.trim().to_lowercase(), Scope::Admin).is_ok();
        let offers_waivers = is_admin && (report.is_some() || !self.waived.is_empty());
        let body = html! {
            form.narrow.stacked method="post" action="/publish" enctype="multipart/form-data" {
                h1 { "Publish a version" }
                @if let Some(Mistake { problem, .. }) = mistake {
                    p.notice.breaking role="alert" { strong { "It was not published. " } (sentence(&problem.detail)) }
                }
                @if let Some(report) = report { h2 { "Why" } (refusal(report, is_admin)) } @else {
                    (fields::hidden(self.waived.iter().map(|fingerprint| ("waive", fingerprint.as_str()))))
                }
                @if offers_waivers {
                    h2 { "To waive the findings that you tick" }
                    (self.grounds.fields(false, None))
                }
                div.row {
                    label.field { "Subject" input name="subject" value=(self.subject) required placeholder="namespace/name" spellcheck="false"; }
                    label.field { "Version" input name="version" value=(self.version) required placeholder="1.2.0" spellcheck="false"; }
                }
                (fields::hidden([("held", held)]))
                label.drop {
                    strong { @if held.is_empty() { "Drop or choose the schema" } @else { "Your file is still here. Drop or choose the schema only to replace it" } }
                    span.muted { "A Terraform dump, a Pulumi schema, a JSON Schema, a Helm chart's package, a Terraform module's archive, or one or more files of CRDs; plain, gzip or zstd" }
                    input type="file" name="schema" multiple required[held.is_empty()];
                }
                label.field { "Provider, if a Terraform dump holds several" input name="provider" value=(self.provider) spellcheck="false"; }
                p.muted { "A version cannot be changed once it is published." }
                button.primary { @if offers_waivers { "Waive and publish" } @else { "Publish" } }
            }
        };
        Page::new(registry, "Publish", body)
    }
}

fn refusal(report: &Report, may_waive: bool) -> Markup {
    let of_finding = |finding: &Finding| {
        html! {
            @if finding.fails_gate() {
                span { "fingerprint " code { (finding.fingerprint) } }
                @if may_waive { label.option { input type="checkbox" name="waive" value=(finding.fingerprint); "Waive it" } }
            }
        }
    };
    findings::report_with(report, of_finding)
}
