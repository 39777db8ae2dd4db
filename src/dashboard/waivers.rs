//! A subject's waivers, and the form that adds one.

use axum::Form;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use chrono::{NaiveDate, Utc};
use maud::{Markup, html};
use schemagate_engine::history::Step;
use schemagate_engine::report::{Finding, Waiver};
use serde::Deserialize;

use super::fields::{self, Mistake};
use super::layout::{Page, badge};
use super::{link, session};
use crate::api::{IdPath, Problem, Result};
use crate::registry::{Registry, StoredWaiver, Subject, SubjectName};

/// Who accepts a finding, why, and for how long.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Grounds {
    pub reason: String,
    pub author: String,
    pub expires: String,
}

impl Grounds {
    pub fn waiver(&self, fingerprint: &str) -> std::result::Result<Waiver, Mistake> {
        let wrong_day =
            |detail: &str| Mistake::in_field("expires")(Problem::invalid_request(detail.to_owned()));
        let expires: Option<NaiveDate> = (!self.expires.is_empty())
            .then(|| {
                self.expires.parse().map_err(|_| wrong_day("the last day must be written as YYYY-MM-DD"))
            })
            .transpose()?;
        let (fingerprint, reason, author) =
            (Some(fingerprint.to_owned()), self.reason.clone(), self.author.clone());
        let waiver = Waiver { fingerprint, rule: None, entity: None, path: None, reason, author, expires };
        if waiver.has_expired(Utc::now().date_naive()) {
            return Err(wrong_day("that day is past, so the waiver would never hold"));
        }
        Ok(waiver)
    }

    pub fn fields(&self, are_required: bool, mistake: Option<&Mistake>) -> Markup {
        html! {
            label.field { "Reason" input name="reason" value=(self.reason) required[are_required] maxlength="500"; }
            label.field { "Author" input name="author" value=(self.author) required[are_required] maxlength="100"; }
            label.field {
                "Last day, if it expires"
                input type="date" name="expires" value=(self.expires);
                (fields::error(mistake, Some("expires")))
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Request {
    pub fingerprint: String,
    /// The page that shows the finding.
    pub next: String,
    #[serde(flatten)]
    pub grounds: Grounds,
}

impl Request {
    pub fn form(&self, subject: &SubjectName, mistake: Option<&Mistake>) -> Markup {
        html! {
            form #waive.card.padded.stacked.narrow method="post" action={ "/subjects/" (subject) "/waivers" } {
                h2 { "Waive it" }
                p.muted { "It then no longer fails the gate of " (subject) ", and stays visible." }
                (fields::error(mistake, None))
                (fields::hidden([("fingerprint", self.fingerprint.as_str()), ("next", &self.next)]))
                (self.grounds.fields(true, mistake))
                button.primary { "Waive this finding" }
            }
        }
    }
}

pub async fn add(
    registry: Registry,
    name: SubjectName,
    headers: HeaderMap,
    Form(request): Form<Request>,
) -> Result<Response> {
    let finding = session::local(&request.next);
    let add = async {
        Ok::<_, Mistake>(registry.add_waiver(&name, request.grounds.waiver(&request.fingerprint)?).await?)
    };
    let Err(mistake) = add.await else { return Ok(Redirect::to(finding).into_response()) };
    let body = html! {
        div.heading { h1 { "Finding " code { (request.fingerprint) } } a href=(finding) { "Back to it" } }
        (request.form(&name, Some(&mistake)))
    };
    mistake.answer(&headers, Page::new(&registry, "Waive a finding", body))
}

pub async fn remove(
    registry: Registry,
    name: SubjectName,
    Path(IdPath { id }): Path<IdPath>,
) -> Result<Redirect> {
    registry.remove_waiver(&name, id).await?;
    Ok(Redirect::to(&format!("/subjects/{name}")))
}

pub async fn list(registry: &Registry, subject: &Subject, is_admin: bool) -> Result<Markup> {
    let (name, waivers) = (subject.name(), registry.waivers(subject).await?);
    let fingerprints = waivers.iter().filter_map(|stored| stored.waiver.fingerprint.clone()).collect();
    let steps = registry.steps_mentioning(subject, fingerprints).await?;
    Ok(html! {
        section.card.padded {
            h2 { "Waivers" }
            @if waivers.is_empty() { p.muted { "None. A finding can be waived where a comparison or a refusal shows it." } }
            @for StoredWaiver { id, waiver } in &waivers {
                div.heading {
                    p {
                        @if waiver.has_expired(Utc::now().date_naive()) { (badge("warning", "expired")) " " }
                        @if let Some((step, finding)) = accepted_by(waiver, &steps) { (waived(name, step, finding)) br; }
                        (waiver)
                    }
                    @if is_admin {
                        form method="post" action={ "/subjects/" (name) "/waivers/" (id) "/remove" } { button aria-label={ "Remove the waiver " (waiver) } { "Remove" } }
                    }
                }
            }
        }
    })
}

/// The finding that a fingerprint stands for, in the last release that has it.
fn accepted_by<'s>(waiver: &Waiver, steps: &'s [Step]) -> Option<(&'s Step, &'s Finding)> {
    let fingerprint = waiver.fingerprint.as_ref()?;
    let is_it = |finding: &&Finding| finding.fingerprint.eq_ignore_ascii_case(fingerprint);
    steps.iter().rev().find_map(|step| Some((step, step.findings.iter().find(is_it)?)))
}

fn waived(subject: &str, step: &Step, finding: &Finding) -> Markup {
    let [from, to] = [&step.previous, &step.version].map(|version| format!("{subject}@{version}"));
    html! {
        a href=(link("/compare", &[("from", &from), ("to", &to), ("finding", &finding.fingerprint)])) { (finding.rule) }
        " in " (finding.entity) @if !finding.path.is_empty() { " at " code { (finding.path) } }
    }
}
