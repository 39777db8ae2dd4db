//! Who uses what: every consumer with each subject that it depends on, and the users of one attribute.

use axum::extract::Query;
use maud::{Markup, html};
use schemagate_engine::model::{EntityId, Path};
use schemagate_engine::report::Verdict;
use serde::Deserialize;

use super::layout::{self, Page, copy_button, counted, prose, scrollable};
use super::link;
use crate::api::Result;
use crate::registry::{Registry, ShortText, Standing, SubjectName, Use};
use crate::store::UsageSearch;

const PAGE: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    subject: ShortText,
    consumer: ShortText,
    /// The last row of the page before.
    after_subject: ShortText,
    after_consumer: ShortText,
    after_version: ShortText,
}

pub async fn show(registry: Registry, Query(params): Query<Params>) -> Result<Page> {
    let [subject, consumer] = [&params.subject, &params.consumer].map(|name| name.0.trim().to_lowercase());
    let search = UsageSearch {
        subject: Some(subject.as_str()).filter(|name| !name.is_empty()),
        consumer: Some(consumer.as_str()).filter(|name| !name.is_empty()),
        after: [&params.after_subject.0, &params.after_consumer.0, &params.after_version.0],
        limit: Some(PAGE + 1),
    };
    let mut uses = registry.uses(&search).await?;
    let has_more = uses.len() > PAGE;
    uses.truncate(PAGE);
    if uses.is_empty() && search.subject.or(search.consumer).is_none() {
        return Ok(Page::new(&registry, "Fleet", empty()));
    }
    let next = |last: &Use| {
        let after = [
            ("after_subject", last.subject.as_str()),
            ("after_consumer", &last.consumer.name),
            ("after_version", &last.consumer.version),
        ];
        link("/fleet", &[&[("subject", subject.as_str()), ("consumer", &consumer)][..], &after].concat())
    };
    let body = html! {
        div.heading { h1 { "Fleet" } p.actions { a.button href=(link("/v1/events.atom", &[("subject", &subject)])) { "Feed of releases" } } }
        form.card.padded.row role="search" {
            label.field { "Subject" input name="subject" value=(subject) placeholder="namespace/name"; }
            label.field { "Consumer" input name="consumer" value=(consumer); }
            button { "Filter" }
        }
        @if uses.is_empty() { p.notice { "No such use is on record. Both names have to be whole." } }
        @for group in uses.chunk_by(|a, b| a.subject == b.subject) { (of_subject(&registry, group).await?) }
        @if let Some(last) = uses.last().filter(|_| has_more) { p.actions { a.button href=(next(last)) { "More consumers" } } }
    };
    Ok(Page::new(&registry, "Fleet", body))
}

async fn of_subject(registry: &Registry, uses: &[Use]) -> Result<Markup> {
    let name = uses[0].subject.as_str();
    let Some(subject) = registry.subject_if_any(&super::parse(name)?).await? else {
        let users = uses.iter().map(|used| format!("{} ({})", used.consumer.name, used.consumer.version));
        return Ok(html! {
            h2 { (name) }
            p.notice { "No version of it is stored, so nothing can be said for " (Vec::from_iter(users).join(", ")) "." }
        });
    };
    let standings = registry.standings(&subject, None, uses.to_vec()).await?;
    let newest = subject.newest().map_or("", |newest| &newest.label);
    let table = html! {
        table {
            thead { tr { th { "Consumer" } th { "In use" } th { "Highest safe" } th { "Going to " (newest) } th { "What blocks the next one" } } }
            tbody { @for standing in &standings { (row(name, standing)) } }
        }
    };
    let hit = standings.iter().filter(|standing| standing.verdict != Verdict::Compatible).count();
    Ok(html! {
        div.heading {
            h2 { a href={ "/subjects/" (name) } { (name) } }
            p.muted { (newest) " may hit " (hit) " of " (counted(standings.len(), "consumer")) }
        }
        (scrollable(&format!("Consumers of {name}"), table))
    })
}

fn row(subject: &str, standing: &Standing) -> Markup {
    let marks = [(standing.stale, "stale"), (standing.incomplete, "incomplete")];
    html! {
        tr {
            th scope="row" {
                a href=(link("/fleet", &[("consumer", &standing.name)])) { (standing.name) }
                @for (_, mark) in marks.iter().filter(|(applies, _)| *applies) { " " span.mark { (mark) } }
            }
            td { (standing.version) }
            td { @match &standing.highest_safe { Some(version) => (version), None => span.muted { "its own version is not stored" } } }
            td { (layout::verdict(standing.verdict)) }
            td {
                @if let Some(blocker) = &standing.blocked_by {
                    @let [from, to] = [&blocker.previous, &blocker.version].map(|version| format!("{subject}@{version}"));
                    a href=(link("/compare", &[("from", &from), ("to", &to), ("finding", &blocker.fingerprint)])) { (blocker.version) }
                    ": " span.muted { (blocker.entity.name) } " " (prose(&blocker.message))
                }
            }
        }
    }
}

fn empty() -> Markup {
    html! {
        section.narrow {
            h1 { "No consumer is on record" }
            p { "A consumer is a repository that depends on stored subjects. Run this in its CI, and this page says which releases it can take." }
            div.snippet { pre tabindex="0" { "schemagate usage push acme/payments ." } (copy_button("the command")) }
            p.muted { "Only the names of entities and attributes are sent, and never a value." }
        }
    }
}

/// Nothing, if the subject has no consumers.
pub async fn users_of(
    registry: &Registry,
    subject: &SubjectName,
    entity: &EntityId,
    path: &Path,
) -> Result<Markup> {
    let uses = registry.uses(&UsageSearch { subject: Some(subject.as_str()), ..Default::default() }).await?;
    let ways = |used: &Use| {
        Vec::from_iter(used.consumer.footprint.usages_of(entity, path).iter().map(ToString::to_string))
    };
    let users: Vec<_> =
        uses.iter().map(|used| (&used.consumer, ways(used))).filter(|(_, ways)| !ways.is_empty()).collect();
    Ok(html! {
        @if !uses.is_empty() {
            section.card.padded {
                h2 { "Who uses this" }
                @if users.is_empty() { p { "None of the consumers on record." } } @else {
                    ul {
                        @for (consumer, ways) in users.iter().take(PAGE) {
                            li {
                                a href=(link("/fleet", &[("consumer", &consumer.name)])) { (consumer.name) }
                                " " (ways.join(" and ")) " it, on " (consumer.version)
                            }
                        }
                        @if users.len() > PAGE { li.muted { "and " (users.len() - PAGE) " more" } }
                    }
                }
            }
        }
    })
}
