//! A report's verdict and findings, as every page shows them.

use maud::{Markup, Render, html};
use schemagate_engine::model::{Affects, EntityId, Severity};
use schemagate_engine::report::{Finding, GateResult, Report, RulingOutcome, Verdict};
use schemagate_engine::rules::Rule;

use super::layout::{self, badge, copy_button, counted, prose};
use super::witness;
use crate::render::{by_entity, headline, users};

const OTHER_PATHS_SHOWN: usize = 5;
const LOCATIONS_SHOWN: usize = 25;
/// A report that has no pages shows this many findings.
const FINDINGS_SHOWN: usize = 200;

pub fn banner(report: &Report) -> Markup {
    banner_saying(headline(report), report)
}

fn banner_saying(headline: &str, report: &Report) -> Markup {
    let tone = match report.result(false) {
        GateResult::Failed => Verdict::Breaking,
        GateResult::Undecided => Verdict::Undecided,
        GateResult::Passed => Verdict::Compatible,
    };
    html! {
        div class={ "banner " (tone) } {
            p.headline { (headline) }
            p {
                (layout::counts(report.summary)) "."
                @if let Some(bump) = report.bump {
                    " It needs a " strong { (bump.required) } " version bump"
                    @match (bump.declared, bump.sufficient) {
                        (Some(declared), Some(false)) => { ", and the labels declare only a " strong { (declared) } " one." },
                        (Some(_), _) => ", which the labels allow.",
                        _ => ".",
                    }
                }
                @if let Some(gate) = &report.gate { " " (prose(&gate.basis)) }
            }
            @for limit in &report.not_checked { p.limit { strong { "Not checked: " } (prose(limit)) } }
        }
    }
}

/// A whole report, for a page that shows others too.
pub fn report(report: &Report) -> Markup {
    report_with(report, |_| html! {})
}

/// With what the page adds to each finding.
pub fn report_with(report: &Report, of_finding: impl Fn(&Finding) -> Markup) -> Markup {
    html! { (banner(report)) (list(report, |_| html! {}, of_finding)) }
}

/// The same for one that compares nothing, and so cannot call anything compatible.
pub fn faults(report: &Report) -> Markup {
    faults_with(report, |_| html! {})
}

/// With what the page adds to each heading.
pub fn faults_with(report: &Report, of_entity: impl Fn(&EntityId) -> Markup) -> Markup {
    let headline = match report.result(false) {
        GateResult::Passed if report.summary.warning == 0 => "No faults",
        GateResult::Passed => "Only warnings",
        GateResult::Failed | GateResult::Undecided => headline(report),
    };
    html! { (banner_saying(headline, report)) (list(report, of_entity, |_| html! {})) }
}

fn list(
    report: &Report,
    of_entity: impl Fn(&EntityId) -> Markup,
    of_finding: impl Fn(&Finding) -> Markup,
) -> Markup {
    let worth_showing: Vec<&Finding> =
        report.findings.iter().filter(|finding| finding.severity != Severity::Info).collect();
    html! {
        (groups(worth_showing.iter().copied().take(FINDINGS_SHOWN), of_entity, of_finding))
        @if worth_showing.len() > FINDINGS_SHOWN {
            p.notice { (counted(worth_showing.len() - FINDINGS_SHOWN, "more finding")) " are left out here. The API and the command line give them all." }
        }
    }
}

/// Findings by entity, with what the page adds to each heading and to each finding.
pub fn groups<'r>(
    findings: impl IntoIterator<Item = &'r Finding>,
    of_entity: impl Fn(&EntityId) -> Markup,
    of_finding: impl Fn(&Finding) -> Markup,
) -> Markup {
    html! {
        @for (entity, findings) in by_entity(findings) {
            section.card {
                header { h3 { span.muted { (entity.kind.noun()) } " " (entity.name) } span.links { (of_entity(entity)) } }
                @for finding in findings { (one(finding, of_finding(finding))) }
            }
        }
    }
}

pub fn one(finding: &Finding, links: Markup) -> Markup {
    let offers_code = finding.rule == Rule::ProviderUndeclared;
    let (fix, offered_code) = if offers_code { finding.fix.split_once('\n').unzip() } else { (None, None) };
    html! {
        article.finding {
            p.message { (layout::severity(finding.severity)) " " span { (prose(&finding.message)) } }
            (sides(finding))
            @if !finding.locations.is_empty() {
                ul.locations {
                    @for location in finding.locations.iter().take(LOCATIONS_SHOWN) {
                        @let place = format!("{}:{}", location.file, location.line);
                        li { code { (place) } (prose(location.to_string().strip_prefix(&place).unwrap_or_default())) }
                    }
                    @if finding.locations.len() > LOCATIONS_SHOWN { li.muted { "and " (counted(finding.locations.len() - LOCATIONS_SHOWN, "more place")) } }
                }
            }
            dl.facts {
                @if let Some(count) = finding.other_paths_count {
                    dt { "Also at" }
                    dd {
                        @for path in finding.other_paths.iter().take(OTHER_PATHS_SHOWN) { code { (path) } " " }
                        @if count > OTHER_PATHS_SHOWN as u64 { "and " (count - OTHER_PATHS_SHOWN as u64) " more" }
                    }
                }
                @if let Some(confidence) = finding.confidence { dt { "Why" } dd { (prose(&finding.evidence.join("; "))) " (confidence: " (confidence) ")" } }
                @if let Some(release) = &finding.introduced_in {
                    dt { "Since" } dd { (release) @if let Some(notice) = &finding.deprecated_in { ", deprecated in " (notice) } }
                }
                @if let Some(users) = users(finding) { dt { "Used by" } dd { (users) } }
                @if let Some(witness) = &finding.witness {
                    dt { "Witness" } dd.full { (snippet(witness::marked(&witness.document, &finding.path), "the witness")) }
                    @if let Some(edited) = &witness.edited {
                        dt { "Edited to" } dd.full { (snippet(witness::marked(edited, &finding.path), "the edited witness")) }
                    }
                }
                @if finding.severity != Severity::Info {
                    dt { "Fix" }
                    dd {
                        span { (prose(fix.unwrap_or(&finding.fix))) }
                        @if let Some(code) = offered_code { (snippet(code, "the block")) } @else { (copy_button("the fix")) }
                    }
                }
                @if let Some(ruling) = &finding.ruling {
                    dt { "Gate" }
                    dd { (badge(if ruling.outcome == RulingOutcome::Fails { "breaking" } else { "info" }, &ruling.outcome.to_string())) " " (ruling.reason) }
                }
            }
            p.links {
                a href={ "/rules#" (finding.rule) } { (finding.rule) }
                @if !finding.affects.is_empty() { span { "affects " (finding.affects.iter().map(party).collect::<Vec<_>>().join(", ")) } }
                (links)
            }
        }
    }
}

fn party(affects: &Affects) -> &'static str {
    match affects {
        Affects::Config => "what you write",
        Affects::References => "what you read",
        Affects::State => "saved state",
        Affects::Replacement => "replacement",
    }
}

fn snippet(text: impl Render, what: &str) -> Markup {
    html! { div.snippet { pre tabindex="0" { (text) } (copy_button(what)) } }
}

/// The two ends of a change, side by side.
fn sides(finding: &Finding) -> Markup {
    let typed = |name: &str, kind: &Option<String>| html! { code { (name) } @if let Some(kind) = kind { " " span.muted { (kind) } } };
    let plain = |text: &str| html! { code { (text) } };
    let ends = match (&finding.moved_to, &finding.before, &finding.after) {
        (Some(to), before, after) => {
            let from = if finding.path.is_empty() { finding.entity.name.as_str() } else { &finding.path };
            [("From", typed(from, before)), ("To", typed(to, after))]
        }
        (_, Some(input), Some(output)) if finding.rule == Rule::ShapeMismatch => {
            [("Input", plain(input)), ("Output", plain(output))]
        }
        (_, Some(before), Some(after)) => [("Before", plain(before)), ("After", plain(after))],
        _ => return html! {},
    };
    html! { dl.sides { @for (label, content) in ends { div { dt { (label) } dd { (content) } } } } }
}
