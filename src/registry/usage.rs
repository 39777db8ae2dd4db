//! Recording what consumers use, and reading that back.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use chrono::{DateTime, TimeDelta, Utc};
use foldhash::HashMap;
use schemagate_engine::budget::MIB;
use schemagate_engine::consumers::{Consumer, Footprint};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{ConsumerName, Error, Reference, Registry, Result};
use crate::access::Scope;
use crate::store::{Digest, NewUsage, UsageRow, UsageSearch};

const MAX_PUSH_MIB: usize = 8;
const MAX_DEPENDENCIES: usize = 2000;

/// All that one consumer uses.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Push {
    pub dependencies: Vec<UsedVersion>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UsedVersion {
    #[schema(example = "demo/orchard")]
    pub subject: String,
    #[schema(example = "1.26.0")]
    pub version: String,
    pub footprint: Footprint,
}

/// One version that one consumer uses.
#[derive(Clone)]
pub struct Use {
    pub subject: String,
    pub consumer: Consumer,
    pub pushed_at: DateTime<Utc>,
}

impl Registry {
    /// `body` is a [`Push`], which takes the place of the consumer's last one.
    pub async fn push_usage(&self, consumer: &ConsumerName, body: Bytes) -> Result<()> {
        self.caller.require_on(consumer.as_str(), Scope::Usage)?;
        if body.len() > MAX_PUSH_MIB * MIB {
            return Err(Error::InvalidUsage(format!("a push may have {MAX_PUSH_MIB} MiB")));
        }
        let read =
            self.workers.run(body.len(), move |_| read_push(&body).map_err(Error::InvalidUsage)).await?;
        let (mut usages, mut references) = (Vec::new(), BTreeSet::new());
        for (reference, footprint) in read {
            self.caller.require_on(reference.subject.as_str(), Scope::Usage)?;
            let subject = self.subject_if_any(&reference.subject).await?;
            let stored = subject.as_ref().and_then(|subject| subject.find(&reference).ok());
            let version = stored.map_or(reference.version.as_str(), |stored| &stored.label).to_owned();
            if !references.insert(format!("{}@{version}", reference.subject)) {
                return Err(Error::InvalidUsage(format!("{reference} is listed twice")));
            }
            usages.push(NewUsage { subject: reference.subject.to_string(), version, footprint });
        }
        let act = self.did("push-usage", json!({"consumer": consumer.as_str(), "uses": references}));
        self.store.replace_usages(consumer.as_str(), &usages, &act).await?;
        Ok(())
    }

    pub async fn remove_usage(&self, consumer: &ConsumerName) -> Result<()> {
        self.caller.require_on(consumer.as_str(), Scope::Usage)?;
        let act = self.did("remove-usage", json!({"consumer": consumer.as_str()}));
        let was_there = self.store.replace_usages(consumer.as_str(), &[], &act).await?;
        if was_there { Ok(()) } else { Err(Error::UnknownConsumer(consumer.clone())) }
    }

    /// Its last push, as far as the caller may see the subjects.
    pub async fn usage(&self, consumer: &ConsumerName) -> Result<Push> {
        self.caller.require_on(consumer.as_str(), Scope::Read)?;
        let uses =
            self.uses(&UsageSearch { consumer: Some(consumer.as_str()), ..Default::default() }).await?;
        if uses.is_empty() {
            return Err(Error::UnknownConsumer(consumer.clone()));
        }
        let used = |Use { subject, consumer, .. }| UsedVersion {
            subject,
            version: consumer.version,
            footprint: Arc::unwrap_or_clone(consumer.footprint),
        };
        Ok(Push { dependencies: uses.into_iter().map(used).collect() })
    }

    /// Those of which the caller may see both the subject and the consumer.
    pub async fn uses(&self, search: &UsageSearch<'_>) -> Result<Vec<Use>> {
        self.caller.require(Scope::Read)?;
        self.uses_within(search, self.caller.visible()).await
    }

    pub(super) async fn uses_within(&self, search: &UsageSearch<'_>, limits: &[String]) -> Result<Vec<Use>> {
        let fresh_since = Utc::now() - TimeDelta::days(self.settings.stale_days.into());
        loop {
            let rows = self.store.usages(search, limits).await?;
            let footprints = self.footprints(&rows).await?;
            let complete = |UsageRow { subject, consumer, version, digest, pushed_at }| {
                let (footprint, is_stale) = (Arc::clone(footprints.get(&digest)?), pushed_at < fresh_since);
                Some(Use {
                    subject,
                    consumer: Consumer { name: consumer.into(), version, is_stale, footprint },
                    pushed_at,
                })
            };
            // A footprint is missing only if a push came in between.
            if let Some(uses) = rows.into_iter().map(complete).collect() {
                return Ok(uses);
            }
        }
    }

    async fn footprints(&self, rows: &[UsageRow]) -> Result<HashMap<Digest, Arc<Footprint>>> {
        let cached = |row: &UsageRow| Some((row.digest, self.caches.footprints.get(&row.digest)?));
        let mut footprints: HashMap<_, _> = rows.iter().filter_map(cached).collect();
        let missing: BTreeSet<Digest> =
            rows.iter().map(|row| row.digest).filter(|digest| !footprints.contains_key(digest)).collect();
        if missing.is_empty() {
            return Ok(footprints);
        }
        let stored = self.store.footprints(&Vec::from_iter(missing)).await?;
        let size = stored.iter().map(|(_, json)| json.len()).sum();
        let parse = |(digest, json): (Digest, String)| {
            Ok((digest, Arc::new(serde_json::from_str::<Footprint>(&json).map_err(Error::internal)?)))
        };
        let parsed: Vec<_> = self.workers.run(size, move |_| stored.into_iter().map(parse).collect()).await?;
        for (digest, footprint) in parsed {
            self.caches.footprints.insert(digest, Arc::clone(&footprint));
            footprints.insert(digest, footprint);
        }
        Ok(footprints)
    }
}

/// Each version with its footprint, as the JSON that is stored.
fn read_push(body: &[u8]) -> std::result::Result<Vec<(Reference, String)>, String> {
    let Push { dependencies } =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body))
            .map_err(|error| error.to_string())?;
    if dependencies.len() > MAX_DEPENDENCIES {
        return Err(format!("a push may list {MAX_DEPENDENCIES} dependencies"));
    }
    let read = |UsedVersion { subject, version, mut footprint }| {
        let reference = Reference::new(&subject, &version)?;
        if reference.version.is_latest() {
            return Err(format!("{reference} does not say which version is in use"));
        }
        footprint.normalise().map_err(|cause| format!("in {reference}: {cause}"))?;
        Ok((reference, serde_json::to_string(&footprint).map_err(|error| error.to_string())?))
    };
    dependencies.into_iter().map(read).collect()
}
