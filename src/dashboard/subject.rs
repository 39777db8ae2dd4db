//! One subject: its timeline, policy and waivers.

use axum::Form;
use axum::response::Redirect;
use maud::{Markup, html};
use schemagate_engine::policy::{Mode, Policy};
use schemagate_engine::report::{Summary, Verdict};
use serde::Deserialize;
use strum::{EnumMessage, VariantArray};

use super::layout::{self, Page, badge, counted, scrollable};
use super::{comparison_link, fields, search, waivers};
use crate::access::Scope;
use crate::api::Result;
use crate::registry::{PolicyInfo, Registry, Release, SubjectName};

/// The newest versions that the page shows.
const VERSIONS_SHOWN: usize = 500;

pub async fn show(registry: Registry, name: SubjectName) -> Result<Page> {
    let subject = registry.subject(&name).await?;
    let versions: Vec<_> =
        subject.versions().iter().skip(subject.versions().len().saturating_sub(VERSIONS_SHOWN)).collect();
    let releases = registry.timeline(&subject, &versions).await?;
    let is_admin = registry.caller().require_on(name.as_str(), Scope::Admin).is_ok();
    let reference = |label: &str| format!("{name}@{label}");
    let to = subject.newest();
    let ends = [to.and_then(|to| subject.predecessor(to)), to]
        .map(|end| end.or(to).map(|end| reference(&end.label)).unwrap_or_default());

    let body = html! {
        p.crumbs { a href="/" { "Subjects" } }
        div.heading {
            h1 { (name) }
            p.muted { (subject.format()) " · " (counted(subject.versions().len(), "version")) " · ordered by " (subject.scheme()) }
        }
        div.heading {
            @if let Some(newest) = to { (search::form(&format!("/subjects/{name}/versions/{}", newest.label), "", "")) }
            a href={ "/fleet?subject=" (name) } { "Who uses it" }
        }
        @if releases.len() > 1 { (chart(name.as_str(), &releases)) }
        form.card.padded.row action="/compare" {
            (fields::hidden([("subject", name.as_str())]))
            (fields::reference("from", "From", &ends[0], true, None))
            (fields::reference("to", "To, in this or another subject", &ends[1], true, None))
            button.primary { "Compare" }
        }
        (fields::references(&registry, versions.iter().rev().map(|version| reference(&version.label)).collect()).await?)
        div.pair {
            (policy(&name, &registry.policy(&subject), is_admin))
            (waivers::list(&registry, &subject, is_admin).await?)
        }
        h2 { "Versions" }
        @if subject.versions().len() > versions.len() { p.muted { "These are the newest " (versions.len()) "." } }
        (scrollable("Versions", table(name.as_str(), &releases)))
    };
    Ok(Page::new(&registry, name.to_string(), body))
}

/// A bar for each release. The table below says the same, and is the way there by keyboard.
fn chart(name: &str, releases: &[Release]) -> Markup {
    const WIDTH: usize = 1040;
    const BASE: usize = 130;
    const TALLEST: f64 = 105.0;
    const LABEL_WIDTH: usize = 90;
    let slot = (WIDTH / releases.len()).clamp(5, LABEL_WIDTH);
    let (margin, bar) = (LABEL_WIDTH.saturating_sub(slot) / 2, (slot - 1).min(28));
    let size = |summary: Summary| {
        ((summary.breaking + summary.undecided + summary.warning + summary.info) as f64).ln_1p()
    };
    let largest = releases
        .iter()
        .filter_map(|release| release.change.as_ref())
        .map(|change| size(change.summary))
        .fold(3.0, f64::max);
    let width = slot * releases.len() + 2 * margin;
    let breaking = releases
        .iter()
        .filter(|release| release.change.as_ref().is_some_and(|change| change.verdict == Verdict::Breaking))
        .count();
    let svg = html! {
        svg.chart width=(width) height=(BASE + 24) viewBox={ "0 0 " (width) " " (BASE + 24) } aria-hidden="true" {
            line x1="0" x2=(width) y1=(BASE) y2=(BASE) {}
            @for (index, Release { version, change }) in releases.iter().enumerate() {
                @let middle = margin + index * slot + slot / 2;
                @if (releases.len() - 1 - index).is_multiple_of(LABEL_WIDTH.div_ceil(slot)) { text x=(middle) y=(BASE + 17) { (version.version) } }
                @if let Some(change) = change {
                    @let height = 3 + (TALLEST * size(change.summary) / largest) as usize;
                    a class=(change.verdict) tabindex="-1" href=(comparison_link(name, &change.previous, &version.version)) {
                        title { (version.version) ": " (layout::counts(change.summary)) }
                        rect x=(middle - bar / 2) y=(BASE - height) width=(bar) height=(height) rx="1.5" {}
                        @match change.verdict {
                            Verdict::Breaking => text.mark x=(middle) y=(BASE - height - 5) { "✕" },
                            Verdict::Undecided => text.mark x=(middle) y=(BASE - height - 5) { "?" },
                            Verdict::Compatible => {},
                        }
                    }
                } @else {
                    circle cx=(middle) cy=(BASE) r="3" {}
                }
            }
        }
    };
    html! {
        figure.card.padded {
            (scrollable("Timeline", svg))
            figcaption.muted { "Each release against its predecessor. A taller bar has more findings, and ✕ marks a break: " (breaking) " of " (releases.len() - 1) "." }
        }
    }
}

fn table(name: &str, releases: &[Release]) -> Markup {
    html! {
        table {
            thead { tr { th { "Version" } th { "Against its predecessor" } th.wide { "Bump" } th.wide { "Published" } } }
            tbody {
                @for Release { version, change } in releases.iter().rev() {
                    tr {
                        th scope="row" {
                            a href={ "/subjects/" (name) "/versions/" (version.version) } { (version.version) }
                            @if version.yanked { " " span.mark { "yanked" } }
                            @if version.prerelease { " " span.mark { "prerelease" } }
                        }
                        @if let Some(change) = change {
                            td { (layout::verdict(change.verdict)) " " a href=(comparison_link(name, &change.previous, &version.version)) { (layout::counts(change.summary)) } }
                            td.wide {
                                @if let Some((bump, declared)) = change.bump.and_then(|bump| Some((bump, bump.declared?))) {
                                    (declared) @if bump.sufficient == Some(false) { " " (badge("warning", &format!("needs {}", bump.required))) }
                                }
                            }
                        } @else {
                            td.muted { "first version" } td.wide {}
                        }
                        td.wide.muted { (version.published_at.split('T').next().unwrap_or_default()) }
                    }
                }
            }
        }
    }
}

fn policy(name: &SubjectName, PolicyInfo { policy, is_default }: &PolicyInfo, is_admin: bool) -> Markup {
    let meaning = policy.mode.get_documentation().unwrap_or_default().trim();
    let options = [
        (policy.fail_on_warnings, "Warnings count as breaks."),
        (policy.allow_undecided, "What is undecided passes."),
        (policy.exempt_prereleases, "Prereleases and alpha or preview APIs are exempt."),
        (policy.require_deprecation, "Only what is deprecated may be removed."),
        (policy.only_if_used, "A break passes if it hits no consumer."),
    ];
    html! {
        section.card.padded {
            h2 { "Policy" }
            p {
                code { (policy.mode) } @if *is_default { " (the server's default)" } ": " (meaning) "."
                @for (_, option) in options.iter().filter(|(is_on, _)| *is_on) { " " (option) }
                @for (rule, severity) in &policy.severities { " " code { (rule) } " is " (severity) "." }
            }
            @if is_admin {
                form.inline method="post" action={ "/subjects/" (name) "/policy" } {
                    select name="mode" aria-label="Mode" { @for mode in Mode::VARIANTS { option selected[*mode == policy.mode] { (mode) } } }
                    button { "Set the mode" }
                }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct ModeForm {
    mode: Mode,
}

pub async fn set_mode(
    registry: Registry,
    name: SubjectName,
    Form(ModeForm { mode }): Form<ModeForm>,
) -> Result<Redirect> {
    let policy = registry.policy(&registry.subject(&name).await?).policy;
    registry.set_policy(&name, Some(Policy { mode, ..policy })).await?;
    Ok(Redirect::to(&format!("/subjects/{name}")))
}
