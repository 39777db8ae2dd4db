//! The findings of a comparison, with their filters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use chrono::Utc;
use maud::{Markup, html};
use schemagate_engine::compare::Reading;
use schemagate_engine::model::{EntityId, Severity};
use schemagate_engine::report::{Finding, Report, Waiver};

use super::options_form;
use super::view::{View, filter_value};
use crate::dashboard::layout::{badge, counted};
use crate::dashboard::waivers::Request;
use crate::dashboard::{findings, link};
use crate::registry::{Reference, StoredWaiver};
use crate::render::by_entity;

/// Findings on a page.
const PAGE: usize = 60;
/// Of each entity, where a long list has several, so that none buries the others.
const SAMPLE: usize = 4;
/// The entities with the most findings that are offered as a way in.
const ENTITIES_SHOWN: usize = 12;

pub struct Comparison<'c> {
    pub view: &'c View,
    pub report: &'c Report,
    pub ends: [&'c Reference; 2],
    pub reading: Reading,
    /// Whether the history of the subject can show these changes.
    pub is_in_history: bool,
    /// By fingerprint.
    pub waived: HashMap<&'c str, &'c Waiver>,
    pub may_waive: bool,
}

impl Comparison<'_> {
    pub fn list(&self) -> Markup {
        let view = self.view;
        let groups = by_entity(view.findings(self.report, ""));
        let total = groups.iter().map(|(_, findings)| findings.len()).sum();
        let each =
            if total > PAGE && groups.len() > 1 && view.entity.is_empty() { SAMPLE } else { usize::MAX };
        let shown: Vec<&Finding> =
            groups.iter().flat_map(|(_, findings)| findings.iter().copied().take(each)).collect();
        let left_out: BTreeMap<_, _> = groups
            .iter()
            .filter(|(_, findings)| findings.len() > each)
            .map(|(entity, findings)| (*entity, findings.len() - each))
            .collect();
        let pages = shown.len().div_ceil(PAGE).max(1);
        let page = view.page.clamp(1, pages);
        let is_filtered = view.is_filtered();
        html! {
            div.columns {
                aside aria-label="Filters" {
                    form.inline role="search" {
                        (view.kept_beside(&["q"]))
                        input type="search" name="q" value=(view.q) aria-label="Search the findings" placeholder="Entity or attribute";
                        button { "Search" }
                    }
                    (self.facet("severity", "Severity", &view.severity, |finding| finding.severity.to_string()))
                    (self.facet("rule", "Rule", &view.rule, |finding| finding.rule.to_string()))
                    (self.facet("entity", "Most changed", &view.entity, |finding| filter_value(&finding.entity).to_owned()))
                    details.facet {
                        summary { "Versions and options" }
                        (options_form(view, self.reading, None))
                    }
                }
                div {
                    div.heading {
                        h2 { (counted(total, "finding")) @if groups.len() > 1 { " " span.muted { "in " (groups.len()) " entities" } } }
                        @if is_filtered { a href=(view.address("/compare", &[])) { "Clear the filters" } }
                    }
                    @if shown.is_empty() { p.notice { @if is_filtered { "Nothing matches." } @else { "The two versions do not differ in anything that was checked." } } }
                    (self.groups(shown.iter().copied().skip((page - 1) * PAGE).take(PAGE), &left_out))
                    @if pages > 1 {
                        nav.actions aria-label="Pages" {
                            @if page > 1 { a.button rel="prev" href=(view.with("page", &(page - 1).to_string())) { "Previous" } }
                            span.muted { "Page " (page) " of " (pages) }
                            @if page < pages { a.button rel="next" href=(view.with("page", &(page + 1).to_string())) { "Next" } }
                        }
                    }
                }
            }
        }
    }

    /// The values of one filter, each with how many findings it would show.
    fn facet(
        &self,
        name: &'static str,
        title: &str,
        chosen: &str,
        value_of: fn(&Finding) -> String,
    ) -> Markup {
        let mut counts: BTreeMap<String, (Severity, usize)> = BTreeMap::new();
        self.view
            .findings(self.report, name)
            .for_each(|finding| counts.entry(value_of(finding)).or_insert((finding.severity, 0)).1 += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(value, (worst, count))| {
            (name == "entity" && value != chosen, *worst, Reverse(*count))
        });
        counts.truncate(if name == "entity" { ENTITIES_SHOWN } else { usize::MAX });
        html! {
            @if counts.len() > 1 || !chosen.is_empty() || name == "severity" && !counts.is_empty() {
                details.facet open data-folds-when-narrow[name != "severity"] {
                    summary { (title) }
                    @for (value, (_, count)) in &counts {
                        a href=(self.view.with(name, if value == chosen { "" } else { value })) aria-current=[(value == chosen).then_some("true")] {
                            span { @if name == "severity" { (badge(value, value)) } @else { (value) } } " " span.muted { (count) }
                        }
                    }
                }
            }
        }
    }

    fn groups<'f>(
        &self,
        shown: impl IntoIterator<Item = &'f Finding>,
        left_out: &BTreeMap<&EntityId, usize>,
    ) -> Markup {
        let [from, _] = self.ends;
        let of_entity = |entity: &EntityId| {
            html! {
                @if let Some(&count) = left_out.get(entity) {
                    a href=(self.view.with("entity", filter_value(entity))) { strong { (counted(count, "more finding")) } }
                } @else if self.view.entity.is_empty() && !entity.name.is_empty() { a href=(self.view.address("/compare", &[("entity", &entity.name)])) { "All its changes" } }
            }
        };
        let of_finding = |finding: &Finding| {
            let address = self.view.address("/compare", &[("finding", &finding.fingerprint)]);
            let place = [
                ("entity", finding.entity.name.as_str()),
                ("kind", &finding.entity.kind.to_string()),
                ("path", &finding.path),
            ];
            html! {
                a href=(address) { "Link" }
                @if self.is_in_history { a href=(link(&format!("/subjects/{}/history", from.subject), &place)) { "History" } }
                @match self.waiver_of(finding) {
                    Some(waiver) => span { (badge("info", "waived")) " " (waiver.reason) " (" (waiver.author) ")" },
                    None if self.may_waive && finding.severity != Severity::Info => a href={ (address) "#waive" } { "Waive" },
                    None => {},
                }
            }
        };
        findings::groups(shown, of_entity, of_finding)
    }

    fn waiver_of(&self, finding: &Finding) -> Option<&Waiver> {
        self.waived.get(finding.fingerprint.as_str()).copied()
    }

    pub fn single(&self) -> Markup {
        let (view, [_, to]) = (self.view, self.ends);
        let finding = self.report.findings.iter().find(|finding| finding.fingerprint == view.finding);
        html! {
            div.heading { h2 { "Finding " code { (view.finding) } } a href=(view.address("/compare", &[])) { "All findings" } }
            @if finding.is_none() { p.notice { "This comparison has no such finding." } }
            (self.groups(finding, &BTreeMap::new()))
            @if finding.is_some_and(|finding| self.may_waive && finding.severity != Severity::Info && self.waiver_of(finding).is_none()) {
                @let (fingerprint, next) = (view.finding.clone(), view.address("/compare", &[("finding", &view.finding)]));
                (Request { fingerprint, next, grounds: Default::default() }.form(&to.subject, None))
            }
        }
    }
}

pub fn waived<'c>(report: &'c Report, waivers: &'c [StoredWaiver]) -> HashMap<&'c str, &'c Waiver> {
    let (today, mut waived) = (Utc::now().date_naive(), HashMap::new());
    for StoredWaiver { waiver, .. } in waivers.iter().filter(|stored| !stored.waiver.has_expired(today)) {
        let accepts = waiver.matcher(&report.findings);
        for finding in report.findings.iter().filter(|finding| accepts(finding)) {
            waived.entry(finding.fingerprint.as_str()).or_insert(waiver);
        }
    }
    waived
}
