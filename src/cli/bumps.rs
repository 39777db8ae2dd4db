//! `impact --base`: reads a repository as it is and as it was, and fetches the versions that differ.

use std::path::Path;

use anyhow::{Error, Result, ensure};
use schemagate_engine::apply::impact::Options;
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{ReadError, is_looked_at};
use schemagate_engine::model::{EntityKind, NotChecked};
use schemagate_engine::origin::{Origin, Pin};
use schemagate_engine::report::{DependencyKind, Report};
use schemagate_engine::use_cases::{Catalog, Failure, Loaded, PullRequest, Upstreams, check_bumps};

use super::fetching::Fetcher;
use super::files;
use super::git::{self, Revision};
use super::working_tree::{WorkingTree, completed};
use crate::render::Inert;
use crate::upstream::Trust;

pub async fn check(dir: &Path, base: &str, fetcher: &Fetcher<'_>, options: &Options) -> Result<Report> {
    ensure!(
        dir.is_dir(),
        "--base takes a directory, and {} is none; give the folder of the repository",
        dir.display()
    );
    let revision = Revision::find(base, dir)?;
    let (top, folder) = git::locate(dir)?;
    let WorkingTree { files, additions, left_out } = WorkingTree::read(&top, fetcher.remote.limits)?;
    ensure!(
        options.allow_empty || files.iter().any(|file| file.name.starts_with(&folder)),
        "No bump found, since {} holds no file that could name a dependency; if that is right, use --allow-empty",
        dir.display()
    );
    let read = |revision: &Revision| anyhow::Ok(completed(revision.files(&top, is_looked_at)?, &additions));
    let request = PullRequest {
        now: completed(files, &additions),
        base: read(&revision)?,
        fork: revision.fork_point(&top).as_ref().map(read).transpose()?,
        base_name: base.to_owned(),
        folder: folder.clone(),
    };
    let mut bumped = check_bumps(fetcher, request, options).await?;

    if !left_out.is_empty() {
        bumped.analysis.not_checked.push(NotChecked::FilesLeftOut(left_out));
    }
    // The engine names files from the top of the repository, and a report from where the command runs.
    for file in bumped.files_mut() {
        *file = files::shown(&dir.join(seen_from(&folder, file)));
    }
    let entities = bumped.analysis.causes.iter_mut().map(|cause| &mut cause.entity);
    for file in entities.filter(|entity| entity.kind == EntityKind::File && !entity.name.is_empty()) {
        file.name = seen_from(&folder, &file.name).into();
    }
    let report = Report::from(bumped);
    name_unchecked(&report, fetcher).await;
    Ok(report)
}

fn seen_from(folder: &str, file: &str) -> String {
    match file.strip_prefix(folder) {
        Some(below) => below.to_owned(),
        None => "../".repeat(folder.matches('/').count()) + file,
    }
}

/// The cause of an exit with 2 is on standard error, wherever the report goes.
async fn name_unchecked(report: &Report, fetcher: &Fetcher<'_>) {
    for bump in report.unchecked_bumps() {
        let mut line =
            format!("could not check {}: {}", bump.title, bump.reason.as_deref().unwrap_or_default());
        if bump.kind == DependencyKind::TerraformProvider && fetcher.remote.server.is_there().await {
            let [from, to] = [&bump.from, &bump.to].map(|version| format!("{}@{version}", bump.name));
            line += &format!("; to store it on the server, run: schemagate capture --publish {from} {to}");
        }
        anstream::eprintln!("error: {}", Inert(&line));
    }
}

impl Upstreams for Fetcher<'_> {
    async fn versions(&self, origin: &Origin, is_known: bool) -> Result<Vec<String>, Failure> {
        Fetcher::versions(self, origin, trust(is_known)).await.map_err(failure)
    }

    async fn load(&self, pin: &Pin, is_known: bool) -> Result<Loaded, Failure> {
        Fetcher::load(self, pin, trust(is_known)).await.map_err(failure)
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        self.remote.run(work).await.map_err(failure)
    }
}

fn trust(is_known: bool) -> Trust {
    if is_known { Trust::Known } else { Trust::Stranger }
}

fn failure(error: Error) -> Failure {
    let holds_no_schema = matches!(error.downcast_ref(), Some(ReadError::NotASchema { .. }));
    Failure { reason: format!("{error:#}"), holds_no_schema }
}
