//! New releases, for programs and for feed readers.

use axum::extract::Query;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use chrono::{DateTime, SecondsFormat, Utc};
use maud::{Markup, PreEscaped, html};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::params::Paging;
use super::{Origin, Problem, Result, accept};
use crate::registry::{Announcement, Registry, ServerEvent, SubjectName};
use crate::render::pages;
use crate::store::EventSearch;

const ATOM: &str = "application/atom+xml";
/// Some generators of clients know no other type for XML.
const XML: &str = "text/xml";
const ENTRIES: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventParams {
    /// Only the releases of this subject.
    #[param(example = "demo/trellis")]
    subject: Option<String>,
}

impl EventParams {
    async fn events(
        &self,
        registry: &Registry,
        after: i64,
        limit: usize,
        newest_first: bool,
    ) -> Result<Vec<ServerEvent>> {
        let subject: Option<SubjectName> =
            self.subject.as_deref().map(str::parse).transpose().map_err(Problem::invalid_request)?;
        let subject = subject.as_ref().map(SubjectName::as_str);
        Ok(registry.events(&EventSearch { subject, after, limit, newest_first }).await?)
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct EventList {
    pub events: Vec<ServerEvent>,
    /// Null on the last page. To ask for newer events later, pass the `id` of the last one as `cursor`.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// List events
///
/// An event appears a moment after its release, once that is judged. None ever appears behind one that was listed.
#[utoipa::path(
    get, path = "/v1/events", tag = "consumers", params(EventParams, Paging),
    responses((status = OK, description = "Each new release with the consumers that it hits, oldest first", body = EventList)),
)]
pub async fn list_events(
    registry: Registry,
    Query(params): Query<EventParams>,
    Query(paging): Query<Paging>,
) -> Result<Json<EventList>> {
    let events =
        params.events(&registry, paging.numeric_cursor()?.unwrap_or(0), paging.limit() + 1, false).await?;
    let (events, next_cursor) = paging.take(events.into_iter(), |last| last.id.to_string());
    Ok(Json(EventList { events, next_cursor }))
}

/// Read the feed
#[utoipa::path(
    get, path = "/v1/events.atom", tag = "consumers", params(EventParams),
    responses((status = OK, description = "The newest hundred events", content((String = ATOM), (String = XML)))),
)]
pub async fn get_feed(
    registry: Registry,
    Query(params): Query<EventParams>,
    origin: Option<Extension<Origin>>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let events = params.events(&registry, 0, ENTRIES, true).await?;
    let origin = origin.as_ref().map_or("http://localhost", |Extension(Origin(origin))| origin);
    let subject = params.subject.as_deref();
    let here = pages::link(&format!("{origin}/v1/events.atom"), &[("subject", subject.unwrap_or_default())]);
    let feed = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="utf-8"?>"#))
        feed xmlns="http://www.w3.org/2005/Atom" {
            id { (here) }
            title { "Releases" @if let Some(subject) = subject { " of " (subject) } }
            updated { (time(events.first().map_or(DateTime::UNIX_EPOCH, |newest| newest.timestamp))) }
            author { name { "schemagate" } }
            link rel="self" href=(here) {}
            @for event in &events { (entry(event, origin)) }
        }
    };
    let wants_xml = accept::preferences(&headers).first().is_some_and(|wanted| wanted == XML);
    Ok(([(CONTENT_TYPE, if wants_xml { XML } else { ATOM })], feed.into_string()))
}

fn entry(event: &ServerEvent, origin: &str) -> Markup {
    let Announcement { subject, version, previous, verdict, summary, consumers } = &event.data;
    let reference = |label| format!("{subject}@{label}");
    let page = match previous {
        Some(previous) => pages::comparison(&reference(previous), &reference(version), &Vec::new()),
        None => pages::version(subject, version, Default::default()),
    };
    let hit = consumers.iter().map(|hit| format!("{} on {} ({})", hit.name, hit.version, hit.verdict));
    html! {
        entry {
            id { "urn:schemagate:event:" (event.id) ":" (event.timestamp.timestamp_micros()) }
            title { (subject) " " (version) @if let Some(verdict) = verdict { ": " (verdict) } }
            updated { (time(event.timestamp)) }
            link href={ (origin) "/" (page) } {}
            summary {
                @match (previous, summary) {
                    (Some(previous), Some(summary)) => { "Against " (previous) ": " (summary) "." },
                    (Some(_), None) => "It could not be judged.",
                    (None, _) => "It is the first version.",
                }
                @if !consumers.is_empty() { " It hits " (Vec::from_iter(hit).join(", ")) "." }
            }
        }
    }
}

fn time(at: DateTime<Utc>) -> String {
    at.to_rfc3339_opts(SecondsFormat::Secs, true)
}
