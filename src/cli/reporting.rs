//! Showing a report, and the exit status that it gives.

use anyhow::Result;

use super::Outcome;
use super::terminal::{self, Output};
use crate::render::Text;
use crate::report::{Filter, Report, Rule, Severity, Verdict};

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Reporting {
    #[arg(long, short, default_value = "text")]
    output: Output,
    /// Show only these severities [default: all, but text leaves out info]
    #[arg(long, value_delimiter = ',')]
    severity: Vec<Severity>,
    /// Show only these rules
    #[arg(long, value_delimiter = ',')]
    rule: Vec<Rule>,
    /// Show only this entity; a final * matches any ending
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Exit with 0 if nothing breaks, even if something is undecided
    #[arg(long)]
    allow_undecided: bool,
}

impl Reporting {
    /// Filters narrow what is shown, never the verdict or the exit status.
    pub fn show(self, report: &Report) -> Result<Outcome> {
        let mut filter = Filter { severities: self.severity, rules: self.rule, entity: self.entity };
        if self.output == Output::Text && filter.severities.is_empty() && filter.rules.is_empty() {
            filter.severities = vec![Severity::Breaking, Severity::Undecided, Severity::Warning];
        }
        let shown = report.showing(report.findings.iter().filter(|finding| filter.matches(finding)));
        match self.output {
            Output::Text => terminal::print(Text(&shown))?,
            Output::Json => terminal::print_json(&shown)?,
        }
        Ok(outcome(report, self.allow_undecided))
    }
}

pub fn outcome(report: &Report, allow_undecided: bool) -> Outcome {
    match report.verdict {
        Verdict::Breaking => Outcome::FoundBreak,
        _ if report.findings.iter().any(|finding| finding.rule == Rule::DocumentUnreadable) => {
            Outcome::CouldNotCheck
        }
        Verdict::Undecided if !allow_undecided => Outcome::Undecided,
        Verdict::Undecided | Verdict::Compatible => Outcome::Passed,
    }
}
