//! Storing a version, once and for all.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{self, Format, Hints, ReadError, Source};
use schemagate_engine::model::Schema;
use schemagate_engine::policy::Mode;
use schemagate_engine::report::GateResult;
use schemagate_engine::version::Scheme;
use schemagate_engine::{read, threads};
use serde_json::json;

use super::{Error, Reference, Registry, Result, Subject, VersionInfo};
use crate::access::Scope;
use crate::store::{Packed, VersionRow};

/// How long a release's event waits for annotations that were promised.
const WAIT_FOR_ANNOTATIONS: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Default)]
pub struct Publishing {
    /// Fixes the ordering, which is otherwise inferred.
    pub scheme: Option<Scheme>,
    /// They bear on the verdict in the release's event.
    pub annotations_follow: bool,
}

pub enum Publication {
    Created(VersionInfo),
    /// The version was there already, with the same content.
    Unchanged(VersionInfo),
}

pub struct Upload {
    pub format: Format,
    pub schema: Arc<Schema>,
    packed: Packed,
}

impl Registry {
    pub(super) async fn read_upload(&self, body: Bytes, hints: Hints) -> Result<Upload> {
        let size = if read::is_compressed(&body) { usize::MAX } else { body.len() };
        let read = move |budget: &Budget| {
            let bytes = read::decompress(&body, budget.limits).map_err(ReadError::from)?;
            let (read, packed) =
                threads::join(|| formats::read(&bytes, &hints, budget), || Packed::new(&bytes));
            let (format, schema) = read?;
            Ok(Upload { format, schema: Arc::new(schema), packed: packed.map_err(Error::internal)? })
        };
        self.workers.run(size, read).await
    }

    /// Stores `body` as it is, if the subject's policy allows.
    pub async fn publish(
        &self,
        reference: &Reference,
        body: Bytes,
        hints: Hints,
        Publishing { scheme, annotations_follow }: Publishing,
    ) -> Result<Publication> {
        let Reference { subject: name, version: label } = reference;
        self.caller.require_on(name.as_str(), Scope::Write)?;
        let own_scheme = Scheme::infer(&[], label.as_str()).ok_or(Error::ReservedLabel)?;
        let upload = self.read_upload(body.clone(), hints.clone()).await?;

        // The gate is run without the lock, and the version goes in only if the subject is still as the gate saw it.
        let mut passed_at = None;
        let (mut lock, subject) = loop {
            let (lock, row) = self.store.lock(name.as_str(), upload.format, own_scheme).await?;
            let subject = Subject::new(row).admitting(Some(upload.format), Some(label), scheme)?;
            if let Some(stored) = subject.spelled(label, subject.scheme()) {
                drop(lock);
                if (stored.digest, &stored.provider) != (upload.packed.digest, &hints.provider) {
                    self.refuse_other_content(reference, stored, body, hints).await?;
                }
                return Ok(Publication::Unchanged(subject.version_info(stored)));
            }
            let policy = self.policy(&subject).policy;
            if policy.mode == Mode::None
                || subject.versions().is_empty()
                || passed_at == Some(subject.revision())
            {
                break (lock, subject);
            }
            drop(lock);
            let report = self.gate(&subject, Some(label), &upload.schema, &policy).await?;
            if report.result(false) != GateResult::Passed {
                return Err(Error::PolicyViolated(reference.clone(), report.into()));
            }
            passed_at = Some(subject.revision());
        };

        let ordered = |label: &str| subject.scheme().parse(label);
        if lock.purged_labels().await?.iter().any(|purged| ordered(purged) == ordered(label.as_str())) {
            return Err(Error::Purged(reference.clone()));
        }
        lock.set_scheme(subject.scheme(), subject.scheme_is_set()).await?;
        let version = lock.add_version(label.as_str(), &upload.packed, hints.provider.as_deref()).await?;
        lock.queue_event(&version, if annotations_follow { WAIT_FOR_ANNOTATIONS } else { Duration::ZERO })
            .await?;
        let info = subject.version_info(&version);
        lock.commit(&self.did("publish", json!({"version": info.version, "digest": info.digest}))).await?;
        self.caches.schemas.insert(subject.content(&version), upload.schema);
        self.published.notify_one();
        Ok(Publication::Created(info))
    }

    async fn refuse_other_content(
        &self,
        reference: &Reference,
        stored: &VersionRow,
        body: Bytes,
        hints: Hints,
    ) -> Result<()> {
        let stored_hints = Hints::new(hints.format, stored.provider.clone());
        let differences = self.with_source(stored, move |stored, budget| {
            let sent = read::decompress(&body, budget.limits).map_err(ReadError::from)?;
            Ok(Source::open(&stored, &stored_hints, budget)?
                .differences(&Source::open(&sent, &hints, budget)?)?)
        });
        match differences.await? {
            differences if differences.count == 0 => Ok(()),
            differences => Err(Error::VersionConflict {
                subject: reference.subject.clone(),
                stored: stored.label.clone(),
                differences,
            }),
        }
    }
}
