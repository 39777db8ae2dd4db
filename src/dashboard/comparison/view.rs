//! All that a view of a comparison depends on. It lives in the address, and every link, form and download carries it.

use maud::Markup;
use schemagate_engine::model::{EntityId, Severity};
use schemagate_engine::report::{Finding, Report};
use serde::Deserialize;

use crate::dashboard::fields::hidden;
use crate::render::pages::{Parameters, link};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct View {
    pub from: String,
    pub to: String,
    /// That of a version which is written alone.
    pub subject: String,
    pub history: String,
    pub kubernetes: String,
    /// With none, all but `info`, unless there is nothing else or another filter is set.
    pub severity: String,
    pub rule: String,
    pub entity: String,
    pub q: String,
    /// A fingerprint, to show that finding alone.
    pub finding: String,
    pub page: usize,
    /// All that is asked beyond the two versions, which every link and form of the page keeps.
    #[serde(skip)]
    pub question: Parameters,
}

impl View {
    pub fn has_history(&self) -> bool {
        !["", "false"].contains(&self.history.as_str())
    }

    /// What names the comparison.
    pub fn span(&self) -> Vec<(&str, &str)> {
        let question = self.question.iter().map(|(name, value)| (*name, value.as_str()));
        [("from", self.from.as_str()), ("to", &self.to)].into_iter().chain(question).collect()
    }

    pub fn address(&self, path: &str, more: &[(&str, &str)]) -> String {
        link(path, &[&self.span(), more].concat())
    }

    pub fn filters(&self) -> [(&'static str, &str); 4] {
        [("severity", &self.severity), ("rule", &self.rule), ("entity", &self.entity), ("q", &self.q)]
    }

    pub fn is_filtered(&self) -> bool {
        self.filters().iter().any(|(_, value)| !value.is_empty())
    }

    /// All of the view that a form with these fields would otherwise lose.
    pub fn kept_beside(&self, fields: &[&str]) -> Markup {
        hidden(self.span().into_iter().chain(self.filters()).filter(|(name, _)| !fields.contains(name)))
    }

    /// This view with one filter, or its page, set otherwise.
    pub fn with(&self, name: &str, value: &str) -> String {
        let others = self.filters().into_iter().filter(|(other, _)| *other != name);
        self.address("/compare", &Vec::from_iter(others.chain([(name, value)])))
    }

    pub fn download(&self, output: &str) -> String {
        self.address(
            "/compare/download",
            &[&self.filters()[..], &[("finding", &self.finding), ("output", output)]].concat(),
        )
    }

    /// The findings that it shows, if the filter called `ignored` is lifted.
    pub fn findings<'r>(
        &self,
        report: &'r Report,
        ignored: &'static str,
    ) -> impl Iterator<Item = &'r Finding> {
        let hides_info = !self.is_filtered() && report.findings.len() > report.summary.info;
        report.findings.iter().filter(move |finding| match self.finding.as_str() {
            "" => self.shows(finding, ignored, hides_info),
            only => only == finding.fingerprint,
        })
    }

    fn shows(&self, finding: &Finding, ignored: &str, hides_info: bool) -> bool {
        let by_severity = match self.severity.as_str() {
            "" => finding.severity != Severity::Info || !hides_info,
            severity => severity == finding.severity.to_string(),
        };
        let by_text = || {
            let text =
                format!("{} {} {}", finding.entity.name, finding.message, finding.other_paths.join(" "))
                    .to_lowercase();
            self.q.to_lowercase().split_whitespace().all(|word| text.contains(word))
        };
        (ignored == "severity" || by_severity)
            && (ignored == "rule" || self.rule.is_empty() || self.rule == finding.rule.to_string())
            && (ignored == "entity" || self.entity.is_empty() || self.entity == filter_value(&finding.entity))
            && (self.q.is_empty() || by_text())
    }
}

/// A provider's own settings have no name.
pub fn filter_value(entity: &EntityId) -> &str {
    if entity.name.is_empty() { entity.kind.noun() } else { &entity.name }
}
