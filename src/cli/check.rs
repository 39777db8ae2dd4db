//! `diff` and `lint`. Files are judged here; only references need a server.

use anyhow::{Result, ensure};
use reqwest::Method;

use super::Outcome;
use super::client::{Server, version_path};
use super::operand::{FileOptions, Operand, PairOptions};
use super::reporting::Reporting;
use super::terminal;
use crate::compat::{self, Platform, Renames, Scope};

#[derive(clap::Args)]
pub struct Diff {
    /// The version in use: a file, a directory of CRDs, or namespace/name@version
    old: Operand,
    /// The version to go to
    new: Operand,
    #[command(flatten)]
    options: PairOptions,
    #[command(flatten)]
    platform: Platform,
    #[command(flatten)]
    scope: Scope,
    /// Also look at the stored releases between two references: chain moves, and say which release brought each finding
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Diff {
    pub async fn run(self) -> Result<Outcome> {
        let Self { old, new, options, platform, scope, history, server, reporting } = self;
        let progress = terminal::progress(format!("Comparing {old} with {new}"));
        let report = if let (Operand::Stored(from), Operand::Stored(to)) = (&old, &new)
            && !options.has_annotations()
        {
            let span = [("from", from.to_string()), ("to", to.to_string())];
            server
                .report(
                    server
                        .request(Method::GET, "compare")?
                        .query(&span)
                        .query(&scope)
                        .query(&platform)
                        .query(&[("history", history)]),
                )
                .await?
        } else {
            ensure!(!history, "--history needs two references, and no annotations from files");
            let (_, old, new) = options.load(&old, &new, &server).await?;
            tokio::task::spawn_blocking(move || {
                compat::compare(&old, &new, &scope, platform, &Renames::new())
            })
            .await??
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
                server
                    .report(
                        server
                            .request(Method::GET, &format!("{}/lint", version_path(reference)))?
                            .query(&platform),
                    )
                    .await?
            }
            Operand::File(_) => compat::lint(&schema.load(&options, &[], &server).await?.1, platform),
        };
        drop(progress);
        reporting.show(&report)
    }
}
