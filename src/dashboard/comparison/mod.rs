//! Two versions against each other. Every view of it has an address.

mod listing;
mod view;

use std::sync::Arc;

use axum::extract::Query;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use schemagate_engine::compare::Reading;
use schemagate_engine::report::{BumpCheck, Report};
use serde::Deserialize;
use strum::VariantArray;

use self::listing::{Comparison, waived};
use self::view::View;
use super::fields::{self, Mistake};
use super::layout::Page;
use super::{findings, link, platform, version_link};
use crate::access::Scope;
use crate::api::{Problem, Result};
use crate::options::ComparisonOptions;
use crate::registry::{Reference, Registry};
use crate::render::{self, Heading, Rendering, pages};

struct Answer {
    ends: [Reference; 2],
    report: Arc<Report>,
    bump: Option<BumpCheck>,
}

/// It completes the view, so that all its links name the same two versions for good.
async fn compare(
    registry: &Registry,
    view: &mut View,
    options: &ComparisonOptions,
) -> std::result::Result<Answer, Mistake> {
    let with_history = view.has_history();
    view.question = pages::question(options, Default::default(), with_history);
    let platform = platform(&view.kubernetes)?;
    view.question = pages::question(options, platform, with_history);
    let [from, to] = fields::ends(registry, [&view.from, &view.to], &view.subject).await?;
    let (report, bump) = registry.compare(&from, &to, options.question(platform), with_history).await?;
    (view.from, view.to) = (from.to_string(), to.to_string());
    Ok(Answer { ends: [from, to], report, bump })
}

pub async fn show(
    registry: Registry,
    headers: HeaderMap,
    Query(mut view): Query<View>,
    Query(options): Query<ComparisonOptions>,
) -> Result<Response> {
    let reading = options.reading.unwrap_or_default();
    let Answer { ends: [from, to], report, bump } = match compare(&registry, &mut view, &options).await {
        Ok(answer) => answer,
        Err(mistake) => {
            let form = html! {
                section.narrow { h1 { "Compare two versions" } (options_form(&view, reading, Some(&mistake))) }
                (fields::references(&registry, Vec::new()).await?)
            };
            return mistake.answer(&headers, Page::new(&registry, "Compare", form));
        }
    };
    let subject = registry.subject(&to.subject).await?;
    let waivers = registry.waivers(&subject).await?;
    let page = Comparison {
        view: &view,
        report: &report,
        ends: [&from, &to],
        reading,
        is_in_history: from.subject == to.subject
            && options.question(Default::default()).pairing.is_none()
            && subject.is_in_history(&from)
            && subject.is_in_history(&to),
        waived: waived(&report, &waivers),
        may_waive: registry.caller().require_on(to.subject.as_str(), Scope::Admin).is_ok(),
    };
    let body = html! {
        p.crumbs { a href="/" { "Subjects" } " / " a href={ "/subjects/" (to.subject) } { (to.subject) } }
        div.heading {
            h1 {
                a.quiet href=(version_link(&from)) { (from) } " " span.muted { "to" } " "
                a.quiet href=(version_link(&to)) { @if from.subject == to.subject { (to.version) } @else { (to) } }
            }
            p.actions {
                a.button href=(link("/check", &[("from", &view.from), ("to", &view.to), ("kubernetes", &view.kubernetes)])) { "Does it hit me?" }
                a.button href=(view.download("markdown")) { "Markdown" }
                a.button href=(view.download("json")) { "JSON" }
            }
        }
        (findings::banner(&Report { bump, ..report.showing([]) }))
        @if view.finding.is_empty() { (page.list()) } @else { (page.single()) }
        (fields::references(&registry, Vec::new()).await?)
    };
    Ok(Page::new(&registry, format!("{from} to {to}"), body).into_response())
}

fn options_form(view: &View, reading: Reading, mistake: Option<&Mistake>) -> Markup {
    html! {
        form.stacked action="/compare" {
            (fields::error(mistake, None))
            (fields::reference("from", "From", &view.from, true, mistake))
            (fields::reference("to", "To", &view.to, true, mistake))
            label.field { "Kubernetes version, for CRDs" input name="kubernetes" value=(view.kubernetes) placeholder="The newest"; }
            label.field {
                "Reading, for JSON Schema"
                select name="reading" { @for one in Reading::VARIANTS { option selected[*one == reading] { (one) } } }
            }
            (view.kept_beside(&["from", "to", "kubernetes", "reading", "history"]))
            (fields::hidden([("subject", view.from.split_once('@').map_or(view.subject.as_str(), |(subject, _)| subject))]))
            label.option { input type="checkbox" name="history" value="true" checked[view.has_history()]; "Trace through the releases between" }
            button { "Compare" }
        }
    }
}

#[derive(Deserialize)]
pub struct Download {
    output: Rendering,
}

/// What the page shows, on all its pages.
pub async fn download(
    registry: Registry,
    Query(mut view): Query<View>,
    Query(options): Query<ComparisonOptions>,
    Query(Download { output }): Query<Download>,
) -> Result<Response> {
    let Answer { ends: [from, to], report, bump } =
        compare(&registry, &mut view, &options).await.map_err(|mistake| *mistake.problem)?;
    let shown = Report { bump, ..report.showing(view.findings(&report, "")) };
    let filters = view.filters().into_iter().map(|(_, value)| value).chain([view.finding.as_str()]);
    let filters: Vec<&str> = filters.filter(|value| !value.is_empty()).collect();
    let only = if filters.is_empty() { String::new() } else { format!(", only {}", filters.join(" ")) };
    let heading = Heading { title: format!("{from} to {to}{only}"), ..Heading::default() };
    let (body, ending) = match output {
        Rendering::Markdown => (render::whole_markdown(&shown, &heading), "md"),
        Rendering::Json => (output.render(&shown, &heading), "json"),
        _ => return Err(Problem::invalid_request("output: a download is `markdown` or `json`".to_owned())),
    };
    let disposition = format!("attachment; filename=\"{}.{ending}\"", file_name(&heading.title));
    Ok((
        [
            (CONTENT_TYPE, format!("{}; charset=utf-8", output.media_type())),
            (CONTENT_DISPOSITION, disposition),
        ],
        body,
    )
        .into_response())
}

fn file_name(title: &str) -> String {
    const LONGEST: usize = 200;
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c))
        .filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").chars().take(LONGEST).collect()
}
