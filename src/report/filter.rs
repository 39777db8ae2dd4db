//! Narrowing a report to the findings that someone asked for.

use super::{Finding, Rule, Severity};

/// An empty list lets everything through.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub severities: Vec<Severity>,
    pub rules: Vec<Rule>,
    /// An entity's name, or the start of one followed by `*`.
    pub entity: Option<String>,
}

impl Filter {
    pub fn matches(&self, finding: &Finding) -> bool {
        let name = finding.entity.name.as_str();
        let is_wanted = |pattern: &str| {
            pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start))
        };
        (self.severities.is_empty() || self.severities.contains(&finding.severity))
            && (self.rules.is_empty() || self.rules.contains(&finding.rule))
            && self.entity.as_deref().is_none_or(is_wanted)
    }
}
