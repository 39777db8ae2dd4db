//! Showing a report, and the exit status that it gives.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result};
use chrono::Utc;
use clap::ValueEnum;
use schemagate_engine::model::Severity;
use schemagate_engine::policy;
use schemagate_engine::report::{Filter, GateResult, Report};
use schemagate_engine::rules::Rule;

use super::comment::{self, Comment, Occasion};
use super::git::Revision;
use super::{Exit, config, terminal};
use crate::options::one_of;
use crate::render::{Checkout, Heading, Rendering, Text};

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Reporting {
    #[arg(long, short, default_value = "text")]
    output: Rendering,
    /// Also write the report to a file, as in markdown=comment.md
    #[arg(long, value_name = "OUTPUT=FILE")]
    save: Vec<Copy>,
    /// The file at which SARIF and GitHub's annotations place the findings about a schema [default: its own]
    #[arg(long, value_name = "PATH")]
    schema_path: Option<String>,
    /// Show only these severities [default: all in JSON and Markdown, and otherwise all but info]
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Severity>())]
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
    #[command(flatten)]
    comment: Comment,
}

#[derive(Clone)]
struct Copy(Rendering, PathBuf);

impl FromStr for Copy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rendering, path) =
            text.split_once('=').ok_or("write an output and a file, as in junit=report.xml")?;
        Ok(Self(Rendering::from_str(rendering, true)?, path.into()))
    }
}

impl Reporting {
    /// Shows the report, with the repository's waivers applied, or that there is none.
    ///
    /// Filters narrow what is shown, never the verdict or the exit status.
    pub async fn show(self, heading: Heading, check: impl Future<Output = Result<Report>>) -> Result<Exit> {
        let progress = terminal::progress(format!("Checking {}", heading.title));
        let checked = check.await;
        drop(progress);
        let file = self.schema_path.clone().or(heading.file);
        self.present(&Heading { file, checkout: checkout(), ..heading }, checked).await
    }

    async fn present(&self, heading: &Heading, checked: Result<Report>) -> Result<Exit> {
        let mut report = match checked {
            Ok(report) => report,
            Err(error) => {
                let failure = |rendering: Rendering| rendering.render_failure(&format!("{error:#}"), heading);
                self.emit(|out, rendering, _| write!(out, "{}", failure(rendering)))?;
                self.comment.post(|| failure(Rendering::Markdown), Occasion::News).await;
                return Err(error);
            }
        };
        let waivers = &config::get().waivers;
        if !waivers.is_empty() {
            if report.gate.is_none() {
                policy::gate_breaks(&mut report, self.allow_undecided);
            }
            policy::waive(&mut report, waivers, Utc::now().date_naive());
        }

        let filter = Filter {
            severities: self.severity.clone(),
            rules: self.rule.clone(),
            entity: self.entity.clone(),
        };
        // A report may be larger than the files that it is about, so it is copied only to leave something out.
        let shown = |rendering: Rendering| {
            let findings = Vec::from_iter(filter.apply(&report, rendering.shows_info()));
            let is_whole = findings.len() == report.findings.len() && report.next_cursor.is_none();
            if is_whole { Cow::Borrowed(&report) } else { Cow::Owned(report.showing(findings)) }
        };
        self.emit(|out, rendering, is_for_terminal| {
            let shown = shown(rendering);
            match rendering {
                Rendering::Text if is_for_terminal => write!(out, "{}", Text(&shown)),
                Rendering::Json => terminal::write_json(out, &shown),
                _ => write!(out, "{}", rendering.render(&shown, heading)),
            }
        })?;
        let markdown = || Rendering::Markdown.render(&shown(Rendering::Markdown), heading);
        let has_no_bump = report.bumps.as_ref().is_some_and(Vec::is_empty) && report.findings.is_empty();
        self.comment.post(markdown, if has_no_bump { Occasion::NothingToSay } else { Occasion::News }).await;
        Ok(exit_for(&report, self.allow_undecided))
    }

    fn emit(&self, render: impl Fn(&mut dyn Write, Rendering, bool) -> io::Result<()>) -> Result<()> {
        for Copy(rendering, path) in &self.save {
            File::create(path)
                .and_then(|file| terminal::buffered(file, |out| render(out, *rendering, false)))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        terminal::print_with(|out| render(out, self.output, true))
    }
}

fn checkout() -> Option<Checkout> {
    let here = std::env::current_dir().ok()?;
    let top = here.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&here).to_owned();
    let commit = |pages| Some(format!("{pages}/{}", Revision::find("HEAD", &top).ok()?.id()));
    Some(Checkout { files_url: comment::files_url().and_then(commit), top, here })
}

pub fn exit_for(report: &Report, allow_undecided: bool) -> Exit {
    match report.result(allow_undecided) {
        _ if report.unchecked_bumps().next().is_some() => Exit::CouldNotCheck,
        GateResult::Failed => Exit::FoundBreak,
        GateResult::Undecided if report.could_not_check() => Exit::CouldNotCheck,
        GateResult::Undecided => Exit::Undecided,
        GateResult::Passed => Exit::Passed,
    }
}
