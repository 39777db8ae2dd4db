//! `history`, `timeline` and `upgrade-path`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use schemagate_engine::apply::impact::{CallChoice, Options};
use schemagate_engine::budget::Limits;
use schemagate_engine::model::EntityKind;
use schemagate_engine::origin::Pin;
use schemagate_engine::use_cases;
use schemagate_engine::use_cases::{Catalog, UpgradeQuery};
use schemagate_engine::version::Constraint;

use super::client::Server;
use super::fetching::Fetching;
use super::operand::Operand;
use super::releases::Releases;
use super::reporting::exit_for;
use super::terminal::{self, Output};
use super::{Exit, files};
use crate::api::Timeline;
use crate::options::{PlatformOptions, one_of};
use crate::registry::{self, Reference, SubjectName};
use crate::render;
use crate::upstream::Trust;

#[derive(clap::Args)]
pub struct History {
    /// namespace/name
    subject: SubjectName,
    /// The entity, under any name that it has had [default: each release against its predecessor]
    entity: Option<String>,
    /// One of its attributes
    path: Option<String>,
    /// Needed only to pick something else than the resource of that name
    #[arg(long, requires = "entity", value_parser = one_of::<EntityKind>())]
    kind: Option<EntityKind>,
    /// The form of the answer
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    server: Server,
}

impl History {
    pub async fn run(self) -> Result<()> {
        let Self { subject, entity, path, kind, output, server } = self;
        let progress = terminal::progress(format!("Reading the releases of {subject}"));
        if entity.is_none() {
            let request = server.request(Method::GET, &format!("subjects/{subject}/timeline"))?;
            let pages = server.pages(request, |page: &Timeline| page.next_cursor.as_ref()).await?;
            let all = Timeline {
                releases: pages.into_iter().flat_map(|page| page.releases).collect(),
                next_cursor: None,
            };
            drop(progress);
            return output.print(&all, timeline(&all.releases));
        }
        let request = server.request(Method::GET, &format!("subjects/{subject}/history"))?;
        let (_, found): (_, registry::History) = server
            .json(request.query(&[("entity", entity), ("path", path)]).query(&[("kind", kind)]))
            .await?;
        drop(progress);
        let span =
            format!("Releases from {} to {} were looked at.\n", found.first_version, found.last_version);
        let notice = found.already_deprecated_in.as_ref().map(|version| {
            format!("Already deprecated in {}, where it is first seen.\n", render::Inert(version))
        });
        output.print(&found, render::events(&found.events) + &notice.unwrap_or_default() + &span)
    }
}

fn timeline(releases: &[registry::Release]) -> String {
    let width = releases.iter().map(|release| release.version.version.len()).max().unwrap_or_default();
    let line = |registry::Release { version, change }: &registry::Release| {
        let change = change.as_ref().map_or_else(
            || "the first version".to_owned(),
            |change| {
                format!("{:10}  {} (against {})", change.verdict.to_string(), change.summary, change.previous)
            },
        );
        let yanked = if version.yanked { ", yanked" } else { "" };
        format!("{}\n", render::Inert(&format!("{:width$}  {change}{yanked}", version.version)))
    };
    releases.iter().map(line).collect()
}

#[derive(clap::Args)]
pub struct UpgradePath {
    /// The version in use, as namespace/name@version or a name to fetch
    #[arg(value_parser = released)]
    from: Operand,
    /// Your states, code, manifests or configs, which stay on this machine [default: everything counts as in use]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Consider only the releases that satisfy this, such as "~> 5.0"
    #[arg(long)]
    constraint: Option<Constraint>,
    /// Pass even if nothing was checked, or something of the schema's own provider or group was skipped
    #[arg(long)]
    allow_empty: bool,
    /// For a Terraform module, a call of it: module.NAME, FOLDER:module.NAME or a source [default: recognised]
    #[arg(long = "call", value_name = "CALL")]
    calls: Vec<CallChoice>,
    /// The form of the answer
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    platform: PlatformOptions,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    server: Server,
}

/// A file has no later releases.
fn released(text: &str) -> Result<Operand, String> {
    match Pin::named(text) {
        Some(pin) => pin.map(|pin| Operand::Named(pin.into())).map_err(|error| error.to_string()),
        None => text.parse().map(Operand::Stored),
    }
}

impl UpgradePath {
    /// Passes if the highest candidate is safe, or there is none.
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let fetcher = self.fetching.open(self.server.remote(limits));
        let progress = terminal::progress(format!("Looking at the releases after {}", self.from));
        let path = match self.from.clone().resolved(&fetcher).await? {
            Operand::Stored(from) if self.paths.is_empty() => self.ask_server(&from).await?,
            Operand::Stored(from) => {
                self.plan(&fetcher.remote, from.subject.to_string(), from.version.as_str()).await?
            }
            Operand::Named(pin) => {
                let Pin { origin, version } = fetcher.settle(&pin, Trust::Known).await?;
                let (name, version) = (origin.to_string(), version.context("it names no version")?);
                let constraint = self.constraint.clone().unwrap_or_default();
                self.plan(
                    &Releases::starting_at(&fetcher, origin, &version, &constraint).await?,
                    name,
                    &version,
                )
                .await?
            }
            file => bail!("{file} has no later releases; give namespace/name@version, or a name to fetch"),
        };
        drop(progress);
        self.output.print(&path, render::UpgradeText(&path))?;
        Ok(match (path.could_not_check, path.first_breaking) {
            (Some(report), _) => exit_for(&report, false),
            (None, Some(first)) if !path.is_highest_safe => exit_for(&first.report, false),
            _ => Exit::Passed,
        })
    }

    async fn ask_server(&self, from: &Reference) -> Result<use_cases::UpgradePath> {
        let query = [
            ("from", Some(from.to_string())),
            ("constraint", self.constraint.as_ref().map(Constraint::to_string)),
        ];
        let request = self.server.request(Method::GET, "upgrade-path")?.query(&query).query(&self.platform);
        Ok(self.server.json(request).await?.1)
    }

    async fn plan(
        &self,
        catalog: &impl Catalog<Error = anyhow::Error>,
        subject: String,
        version: &str,
    ) -> Result<use_cases::UpgradePath> {
        let from = catalog.load(&subject, version).await?;
        let documents = files::documents(&self.paths, from.loaded.format, false)?;
        let constraint = self.constraint.clone().unwrap_or_default();
        let options = Options {
            allow_empty: self.allow_empty,
            calls: self.calls.clone(),
            ..Options::new(self.platform.into(), false)
        };
        use_cases::upgrade_path(catalog, UpgradeQuery { subject, from, documents, constraint, options }).await
    }
}
