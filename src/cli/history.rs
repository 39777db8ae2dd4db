//! `history`, `timeline` and `upgrade-path`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result};
use reqwest::Method;

use super::client::Server;
use super::operand::{FileOptions, Operand};
use super::reporting::outcome;
use super::terminal::{self, Output};
use super::{Outcome, files};
use crate::api::{Changes, Timeline as Releases};
use crate::compat::Platform;
use crate::documents::Workspace;
use crate::history::{self, Goal, Schemas};
use crate::impact;
use crate::model::{EntityKind, Schema};
use crate::registry::{self, Reference, SubjectName};
use crate::render;
use crate::requirements::Constraint;

#[derive(clap::Args)]
pub struct History {
    /// namespace/name
    subject: SubjectName,
    /// The entity, under any name that it has had [default: each release against its predecessor]
    entity: Option<String>,
    /// One of its attributes
    path: Option<String>,
    /// Needed only to pick something else than the resource of that name
    #[arg(long, requires = "entity")]
    kind: Option<EntityKind>,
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
            let pages = server.pages(request, |page: &Releases| page.next_cursor.as_ref()).await?;
            let all = Releases {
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
        output.print(&found, render::events(&found.events) + &span)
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
    /// The version in use, as namespace/name@version
    from: Reference,
    /// Your states, code, manifests or configs, which stay on this machine [default: everything counts as in use]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Consider only the releases that satisfy this, such as "~> 5.0"
    #[arg(long)]
    constraint: Option<Constraint>,
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    platform: Platform,
    #[command(flatten)]
    server: Server,
}

impl UpgradePath {
    /// Passes if the highest candidate is safe, or there is none.
    pub async fn run(self) -> Result<Outcome> {
        let Self { from, paths, constraint, output, platform, server } = self;
        let progress = terminal::progress(format!("Looking at the releases after {from}"));
        let path: history::UpgradePath = if paths.is_empty() {
            let query = [
                ("from", Some(from.to_string())),
                ("constraint", constraint.map(|constraint| constraint.to_string())),
            ];
            server.json(server.request(Method::GET, "upgrade-path")?.query(&query).query(&platform)).await?.1
        } else {
            let (format, old) =
                Operand::Stored(from.clone()).load(&FileOptions::default(), &[], &server).await?;
            let files = files::documents(&paths, format)?;
            let documents = Some(tokio::task::spawn_blocking(move || Workspace::read(&files, format)).await?);
            let options = impact::Options { platform, ..Default::default() };
            let goal = Goal {
                from: from.version.to_string(),
                old: Arc::new(old),
                documents,
                constraint: constraint.unwrap_or_default(),
                options,
            };
            let entities: Vec<_> = goal.entities().into_iter().flatten().map(|id| id.name).collect();
            let request = server.request(Method::GET, &format!("subjects/{}/changes", from.subject))?;
            let (_, Changes { releases }) = server
                .json(request.query(&[("after", from.version.as_str()), ("entities", &entities.join(","))]))
                .await?;
            history::plan(goal, &releases, &Remote { server: &server, subject: &from.subject }).await?
        };
        drop(progress);
        output.print(&path, render::UpgradeText(&path))?;
        Ok(path
            .first_breaking
            .filter(|_| !path.is_highest_safe)
            .map_or(Outcome::Passed, |first| outcome(&first.report, false)))
    }
}

struct Remote<'r> {
    server: &'r Server,
    subject: &'r SubjectName,
}

impl Schemas for Remote<'_> {
    type Error = Error;

    async fn examine<T: Send + 'static>(
        &self,
        label: &str,
        look: impl FnOnce(&Schema) -> T + Send + 'static,
    ) -> Result<T> {
        let reference =
            Reference { subject: self.subject.clone(), version: label.parse().map_err(Error::msg)? };
        let (_, schema) = Operand::Stored(reference).load(&FileOptions::default(), &[], self.server).await?;
        Ok(tokio::task::spawn_blocking(move || look(&schema)).await?)
    }
}
