//! Each new release becomes an event, with its verdict and the consumers that it hits.

use std::time::Duration;

use chrono::{DateTime, Utc};
use schemagate_engine::consumers::{Consumer, Hazards};
use schemagate_engine::report::{Summary, Verdict};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::fleet::size_of_work;
use super::{Error, Registry, Result, Subject};
use crate::access::Scope;
use crate::store::{EventRow, EventSearch, VersionRow};

/// How soon a server notices what another one has left to do.
pub const POLL: Duration = Duration::from_secs(1);
const AT_ONCE: usize = 100;
const RELEASE_PUBLISHED: &str = "release.published";

/// Something that happened on the server. It is also the body of a webhook.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct ServerEvent {
    /// It rises from one event to the next.
    pub id: i64,
    /// `release.published`; the list may grow.
    pub r#type: String,
    pub timestamp: DateTime<Utc>,
    pub data: Announcement,
}

/// A release, as it was judged when it came.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Announcement {
    #[schema(example = "demo/trellis")]
    pub subject: String,
    pub version: String,
    /// The release that it was held against. Null for the first, as are `verdict` and `summary`.
    #[schema(required)]
    pub previous: Option<String>,
    #[schema(required)]
    pub verdict: Option<Verdict>,
    #[schema(required)]
    pub summary: Option<Summary>,
    /// Those on earlier versions that this release's own changes break, or may.
    pub consumers: Vec<HitConsumer>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct HitConsumer {
    pub name: String,
    /// The version that it uses.
    pub version: String,
    pub verdict: Verdict,
}

impl Registry {
    pub async fn events(&self, search: &EventSearch<'_>) -> Result<Vec<ServerEvent>> {
        match search.subject {
            Some(subject) => self.caller.require_on(subject, Scope::Read)?,
            None => self.caller.require(Scope::Read)?,
        }
        let event = |EventRow { id, at, release }| {
            let mut data: Announcement = serde_json::from_str(&release).map_err(Error::internal)?;
            data.consumers.retain(|consumer| self.caller.sees(&consumer.name));
            Ok(ServerEvent { id, r#type: RELEASE_PUBLISHED.to_owned(), timestamp: at, data })
        };
        self.store.events(search, self.caller.visible()).await?.into_iter().map(event).collect()
    }

    /// Runs for as long as the server does. What a stop cuts short stays due, for this server or another.
    pub async fn keep_announcing(&self) {
        loop {
            match self.announce_due().await {
                Ok(AT_ONCE) => continue,
                Ok(_) => {}
                Err(error) => tracing::debug!("events are left for later: {error}"),
            }
            _ = tokio::time::timeout(POLL, self.published.notified()).await;
        }
    }

    async fn announce_due(&self) -> Result<usize> {
        let due = self.store.unannounced(AT_ONCE).await?;
        for (name, version_id) in &due {
            let _turn = self.background.lock().await;
            let Some(subject) = self.store.subject(name).await?.map(Subject::new) else { continue };
            let Some(version) = subject.versions().iter().find(|version| version.id == *version_id) else {
                continue;
            };
            self.prepare_steps(&subject, version).await;
            let release = serde_json::to_string(&self.announcement(&subject, version).await?);
            self.store.announce(name, version.id, &release.map_err(Error::internal)?).await?;
        }
        Ok(due.len())
    }

    async fn announcement(&self, subject: &Subject, version: &VersionRow) -> Result<Announcement> {
        let previous = subject.predecessor(version);
        let bare = Announcement {
            subject: subject.name().to_owned(),
            version: version.label.clone(),
            previous: previous.map(|previous| previous.label.clone()),
            verdict: None,
            summary: None,
            consumers: Vec::new(),
        };
        let Some(previous) = previous else { return Ok(bare) };
        let report = match self.judge([(subject, previous), (subject, version)], Default::default()).await {
            // It would fail again, and hold up all later events.
            Err(Error::Internal(cause)) => {
                tracing::error!("{}@{} cannot be judged: {cause}", bare.subject, bare.version);
                return Ok(Announcement { verdict: Some(Verdict::Undecided), ..bare });
            }
            judged => judged?,
        };
        let own = subject.parse(version);
        let consumers = self.consumers_of(subject, |used| Some(used) < own.as_ref()).await?;
        let size = size_of_work(consumers.len());
        let judge =
            move |_: &_| {
                let hazards = Hazards::of(&report.findings);
                let judged = consumers.into_iter().map(|Consumer { name, version, footprint, .. }| {
                    HitConsumer { name: name.into(), version, verdict: hazards.verdict(&footprint) }
                });
                let consumers = judged.filter(|consumer| consumer.verdict != Verdict::Compatible).collect();
                Ok(Announcement {
                    verdict: Some(report.verdict),
                    summary: Some(report.summary),
                    consumers,
                    ..bare
                })
            };
        self.workers.run(size, judge).await
    }
}
