//! `diff` and `lint`. Files are judged here; only references need a server.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use reqwest::{Method, RequestBuilder};
use serde::Serialize;

use super::client::{Server, version_path};
use super::terminal::{self, Output};
use super::{Outcome, files};
use crate::compat::{self, Platform, Scope};
use crate::formats::{Format, Hints, Source};
use crate::input;
use crate::model::Schema;
use crate::registry::{self, Reference, VersionInfo};
use crate::render::Text;
use crate::report::{Filter, Report, Rule, Severity, Verdict};

#[derive(clap::Args)]
pub struct Diff {
    /// The version in use: a file, a directory of CRDs, or namespace/name@version
    old: Operand,
    /// The version to go to
    new: Operand,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    platform: Platform,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Diff {
    pub async fn run(self) -> Result<Outcome> {
        let Self { old, new, options, platform, scope, server, reporting } = self;
        let progress = terminal::progress(format!("Comparing {old} with {new}"));
        let report = if let (Operand::Stored(from), Operand::Stored(to)) = (&old, &new) {
            let span = [("from", from.to_string()), ("to", to.to_string())];
            whole_report(
                &server,
                server.request(Method::GET, "compare")?.query(&span).query(&scope).query(&platform),
            )
            .await?
        } else {
            let ((from, old), (to, new)) =
                tokio::try_join!(old.load(&options, &server), new.load(&options, &server))?;
            if from != to {
                bail!(registry::Error::FormatsDiffer { from, to });
            }
            tokio::task::spawn_blocking(move || compat::compare(&old, &new, &scope, platform)).await??
        };
        drop(progress);
        reporting.show(&report)
    }
}

#[derive(clap::Args)]
pub struct Lint {
    /// A file, a directory of CRDs, or namespace/name@version
    schema: Operand,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    platform: Platform,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Lint {
    pub async fn run(self) -> Result<Outcome> {
        let Self { schema, options, platform, server, reporting } = self;
        let progress = terminal::progress(format!("Linting {schema}"));
        let report = match &schema {
            Operand::Stored(reference) => {
                whole_report(
                    &server,
                    server
                        .request(Method::GET, &format!("{}/lint", version_path(reference)))?
                        .query(&platform),
                )
                .await?
            }
            Operand::File(_) => compat::lint(&schema.load(&options, &server).await?.1, platform),
        };
        drop(progress);
        reporting.show(&report)
    }
}

async fn whole_report(server: &Server, request: RequestBuilder) -> Result<Report> {
    let pages = server.pages(request, |page: &Report| page.next_cursor.as_ref()).await?;
    let first = pages.first().context("the server sent no report")?;
    Ok(first.showing(pages.iter().flat_map(|page| &page.findings)))
}

#[derive(Clone)]
enum Operand {
    File(PathBuf),
    Stored(Reference),
}

impl FromStr for Operand {
    type Err = std::convert::Infallible;

    /// A file that exists wins over a reference of the same spelling.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let path = PathBuf::from(text);
        Ok(text.parse().ok().filter(|_| !path.exists()).map_or(Self::File(path), Self::Stored))
    }
}

impl std::fmt::Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stored(reference) => reference.fmt(f),
        }
    }
}

impl Operand {
    async fn load(&self, options: &FileOptions, server: &Server) -> Result<(Format, Schema)> {
        let load = async {
            let (bytes, hints) = match self {
                Self::File(path) => (
                    files::read(path)?.into(),
                    Hints { format: options.format, provider: options.provider.clone() },
                ),
                Self::Stored(reference) => {
                    let (_, stored): (_, VersionInfo) =
                        server.json(server.request(Method::GET, &version_path(reference))?).await?;
                    // `latest` may move between the two requests.
                    let exact = Reference {
                        version: stored.version.parse().map_err(anyhow::Error::msg)?,
                        ..reference.clone()
                    };
                    let (_, bytes) = server
                        .send(server.request(Method::GET, &format!("{}/source", version_path(&exact)))?)
                        .await?;
                    (bytes, Hints { format: Some(stored.format), provider: stored.provider })
                }
            };
            let parse = move || -> Result<_> {
                let bytes = input::decompress(&bytes)?;
                let source = Source::open(&bytes, &hints)?;
                Ok((source.format(), source.read()?))
            };
            tokio::task::spawn_blocking(parse).await?
        };
        load.await.with_context(|| format!("cannot read {self}"))
    }
}

#[derive(clap::Args, Serialize)]
pub struct FileOptions {
    /// The format of the files [default: detected]
    #[arg(long)]
    format: Option<Format>,
    /// Which provider to take from a Terraform dump of several
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
struct Reporting {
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
    fn show(self, report: &Report) -> Result<Outcome> {
        let mut filter = Filter { severities: self.severity, rules: self.rule, entity: self.entity };
        if self.output == Output::Text && filter.severities.is_empty() && filter.rules.is_empty() {
            filter.severities = vec![Severity::Breaking, Severity::Undecided, Severity::Warning];
        }
        let shown = report.showing(report.findings.iter().filter(|finding| filter.matches(finding)));
        match self.output {
            Output::Text => terminal::print(Text(&shown))?,
            Output::Json => terminal::print_json(&shown)?,
        }
        Ok(match report.verdict {
            Verdict::Breaking => Outcome::FoundBreak,
            Verdict::Undecided if !self.allow_undecided => Outcome::Undecided,
            Verdict::Undecided | Verdict::Compatible => Outcome::Passed,
        })
    }
}
