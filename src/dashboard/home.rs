//! The list of subjects, and the rule catalogue.

use axum::Extension;
use axum::extract::Query;
use maud::{Markup, html};
use schemagate_engine::rules::Rule;
use serde::Deserialize;

use super::layout::{self, Page, copy_button, prose, scrollable};
use super::{comparison_link, link};
use crate::api::{Origin, Result};
use crate::registry::{Registry, ShortText};
use crate::store::Search;

const PAGE: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    q: ShortText,
    after: ShortText,
}

pub async fn subjects(
    registry: Registry,
    Query(params): Query<Params>,
    origin: Option<Extension<Origin>>,
) -> Result<Page> {
    let (text, after) = (params.q.0.trim(), params.after.0.as_str());
    let mut subjects = registry.subjects(&Search { text, format: None, after, limit: PAGE + 1 }).await?;
    let has_more = subjects.len() > PAGE;
    subjects.truncate(PAGE);
    if subjects.is_empty() && text.is_empty() && after.is_empty() {
        return Ok(Page::new(
            &registry,
            "Subjects",
            empty(&registry, origin.as_ref().map_or("http://127.0.0.1:8080", |origin| &origin.0.0)),
        ));
    }
    let changes = registry.last_changes(&subjects).await?;
    let table = html! {
        table {
            thead { tr { th { "Subject" } th.wide { "Format" } th { "Latest" } th.wide.number { "Versions" } th { "Last release" } } }
            tbody {
                @for (subject, change) in subjects.iter().zip(&changes) {
                    @let name = subject.name();
                    tr {
                        th scope="row" { a href={ "/subjects/" (name) } { (name) } }
                        td.wide { (subject.format()) }
                        td { @if let Some(latest) = subject.newest() { a href={ "/subjects/" (name) "/versions/" (latest.label) } { (latest.label) } } }
                        td.wide.number { (subject.versions().len()) }
                        td {
                            @match (change, subject.newest()) {
                                (Some(change), Some(latest)) => a.quiet href=(comparison_link(name, &change.previous, &latest.label)) {
                                    (layout::verdict(change.verdict)) " " span.muted.wide { (layout::counts(change.summary)) }
                                },
                                (_, Some(latest)) if subject.predecessor(latest).is_some() => span.muted { "being worked out" },
                                _ => span.muted { "first version" },
                            }
                        }
                    }
                }
            }
        }
    };
    let body = html! {
        div.heading {
            h1 { "Subjects" }
            form.inline role="search" {
                input type="search" name="q" value=(text) aria-label="Search subjects" placeholder="Search by name";
                button { "Search" }
            }
        }
        @if subjects.is_empty() { p.notice { "No subject's name contains “" (text) "”." } } @else { (scrollable("Subjects", table)) }
        @if let (true, Some(last)) = (has_more, subjects.last()) {
            p.actions { a.button href=(link("/", &[("q", text), ("after", last.name())])) { "More subjects" } }
        }
    };
    Ok(Page::new(&registry, "Subjects", body))
}

fn empty(registry: &Registry, origin: &str) -> Markup {
    html! {
        section.narrow {
            h1 { "Nothing is stored yet" }
            p { "Publish two versions of a Terraform, Pulumi, CRD or JSON schema, or of a Helm chart or a Terraform module, and this says what breaks between them." }
            div.snippet {
                pre tabindex="0" { "terraform providers schema -json > schema.json\ncurl -T schema.json " (origin) "/v1/subjects/acme/example/versions/1.0.0" }
                (copy_button("the commands"))
            }
            @if layout::may_publish(registry.caller()) { p.actions { a.button.primary href="/publish" { "Upload a schema" } } }
            p.muted { "To look around first, start the server with " code { "--demo" } "." }
        }
    }
}

pub async fn rules(registry: Registry) -> Page {
    let body = html! {
        h1 { "Rules" }
        nav.chips aria-label="Rules" { @for rule in Rule::ALL.iter().map(|rule| rule.doc()) { a.chip href={ "#" (rule.id) } { (rule.id) } } }
        @for rule in Rule::ALL.iter().map(|rule| rule.doc()) {
            section.card.padded id=(rule.id) {
                h2 { code { (rule.id) } }
                p { (prose(rule.meaning)) }
                dl.facts {
                    dt { "Who is hurt" } dd { (prose(rule.hurts)) }
                    dt { "Example" } dd { (prose(rule.example)) }
                    dt { "Remedy" } dd { (prose(rule.remedy)) }
                }
            }
        }
    };
    Page::new(&registry, "Rules", body)
}
