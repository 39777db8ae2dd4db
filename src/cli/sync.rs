//! `sync`: publishes the releases of the upstreams in `schemagate.toml` that the server lacks.

use std::time::Duration;

use anyhow::{Context, Error, Result, ensure};
use reqwest::{Method, StatusCode};
use schemagate_engine::budget::Limits;
use schemagate_engine::formats::Hints;
use schemagate_engine::model::NotChecked;
use schemagate_engine::origin::{Origin, Pin};
use schemagate_engine::report::sentences;

use super::client::{Refused, Server, version_path};
use super::config::{self, Upstream};
use super::fetching::{Fetcher, Fetching};
use super::{Exit, terminal};
use crate::api::Problem;
use crate::registry::{Reference, VersionInfo};
use crate::render::Inert;
use crate::upstream::{Trust, release};

#[derive(clap::Args)]
pub struct Sync {
    /// Keep running, and look again after this long, such as 1h or 15m
    #[arg(long, env = "SCHEMAGATE_SYNC_EVERY", value_name = "DURATION", value_parser = humantime::parse_duration)]
    every: Option<Duration>,
    /// List what is missing, and fetch none of it
    #[arg(long, conflicts_with = "every")]
    dry_run: bool,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    server: Server,
}

/// One pass over all upstreams. It keeps nothing between passes, since the server knows what is done.
struct Round<'r> {
    fetcher: Fetcher<'r>,
    is_dry_run: bool,
    published: usize,
    present: usize,
    failed: usize,
}

impl Sync {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let upstreams = &config::get().upstreams;
        ensure!(
            !upstreams.is_empty(),
            "schemagate.toml lists no upstream; add one such as [[upstream]] with name = \"hashicorp/random\" and versions = \">= 3.6\""
        );
        loop {
            let fetcher = self.fetching.open(self.server.remote(limits));
            let mut round = Round { fetcher, is_dry_run: self.dry_run, published: 0, present: 0, failed: 0 };
            for (upstream, number) in upstreams.iter().zip(1..) {
                // Its name may hold a password, and is shown only once it is read.
                let synced = round.upstream(upstream).await.with_context(|| format!("upstream {number}"));
                round.go_past(synced);
            }
            let Round { published, present, failed, .. } = round;
            let verb = if self.dry_run { "to publish" } else { "published" };
            terminal::print(format!("{published} {verb}, {present} already stored, {failed} failed.\n"))?;
            match self.every {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Ok(if failed == 0 { Exit::Passed } else { Exit::CouldNotCheck }),
            }
        }
    }
}

impl Round<'_> {
    fn go_past(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.failed += 1;
            anstream::eprintln!("error: {}", Inert(&format!("{error:#}")));
        }
    }

    async fn upstream(&mut self, upstream: &Upstream) -> Result<()> {
        let origin = self.fetcher.origin_named(&upstream.name).await?;
        let subject = upstream.subject_of(&origin)?;
        let range = upstream
            .versions
            .as_ref()
            .with_context(|| format!("{origin} needs `versions`, such as \">= 1.2\""))?;
        let stored = match self.fetcher.remote.server.versions(&subject).await {
            Err(error) if Refused::is_not_found(&error) => Vec::new(),
            answer => answer?,
        };
        let mut labels = self.fetcher.released_versions(&origin).await?;
        labels.retain(|label| range.allows_label(label));
        ensure!(!labels.is_empty(), "no release of {origin} is within `{range}`; widen its `versions`");

        // Lowest first, so that each is held against the right predecessor.
        for label in labels {
            let stored = stored.iter().find(|stored| release(&stored.version) == release(&label));
            let pin = origin.clone().at(Some(&label));
            let synced = async {
                let reference = Reference::new(subject.as_str(), &label).map_err(Error::msg)?;
                self.version(&pin, &reference, stored).await
            };
            let synced = synced.await.with_context(|| format!("cannot publish {pin}"));
            self.go_past(synced);
        }
        Ok(())
    }

    async fn version(
        &mut self,
        pin: &Pin,
        reference: &Reference,
        stored: Option<&VersionInfo>,
    ) -> Result<()> {
        // A run may have been cut short between a version and its facts.
        let has_facts = matches!(pin.origin, Origin::Provider(_)) && self.fetcher.reads_provider_source();
        if stored.is_some_and(|stored| stored.annotated || !has_facts || self.is_dry_run) {
            self.present += 1;
            return Ok(());
        }
        if self.is_dry_run {
            self.published += 1;
            return terminal::print(format!("{reference} is missing.\n"));
        }
        let fetched = self.fetcher.fetch(pin, Trust::Known, Hints::default()).await?;
        let server = self.fetcher.remote.server;
        let request = server.request(Method::PUT, &version_path(reference))?.body(fetched.bytes);
        let request = request.query(&[("annotations_follow", !fetched.attached.is_empty())]);
        match if stored.is_some() {
            Ok(StatusCode::OK)
        } else {
            server.send(request).await.map(|(status, _)| status)
        } {
            Ok(StatusCode::CREATED) => {
                self.published += 1;
                terminal::print(format!("Published {reference}.\n"))?;
            }
            Ok(_) => self.present += 1,
            Err(error) if is_settled(&error) => return Ok(()),
            Err(error) => return Err(error),
        }
        fetched.not_checked.iter().for_each(|gap| warn(reference, gap));
        let attached = self.fetcher.remote.attach(reference, &fetched.attached).await;
        attached.context("it is stored, but not the facts from its source")
    }
}

/// Somebody has purged it on purpose.
fn is_settled(error: &Error) -> bool {
    error.downcast_ref().is_some_and(|Refused(problem)| problem.code == Problem::VERSION_PURGED)
}

fn warn(reference: &Reference, gap: &NotChecked) {
    anstream::eprintln!("warning: {reference}: {}", Inert(&sentences::not_checked(gap)));
}
