//! The use cases, between the store below and the API and the dashboard above.
//!
//! A registry is always some caller's, and finds or locks a subject only if that caller may.

mod annotations;
mod cache;
mod catalog;
mod documents;
mod error;
mod events;
mod fleet;
mod gate;
mod history;
mod names;
mod publish;
mod reports;
mod steps;
mod subject;
mod tokens;
mod usage;
mod webhooks;
mod workers;

use std::ops::Deref;
use std::sync::Arc;

use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{DocumentType, Hints, Source};
use schemagate_engine::policy::Policy;
use schemagate_engine::use_cases::nearest_subject;
use schemagate_engine::version::Scheme;
use serde_json::{Value, json};
use tokio::sync::{Mutex, Notify};

pub use error::Error;
pub use events::{Announcement, ServerEvent};
pub use fleet::Standing;
pub use gate::{PolicyInfo, StoredWaiver};
pub use history::{History, Release};
pub use names::{ConsumerName, Label, Reference, ShortText, SubjectName, from_query};
pub use publish::{Publication, Publishing};
pub use subject::{Subject, SubjectInfo, VersionInfo};
pub use tokens::{IssuedToken, Secret};
pub use usage::{Push, Use, UsedVersion};
pub use webhooks::{Webhook, WebhookSettings};

use self::cache::Caches;
use self::error::MissingSubject;
use self::workers::Workers;
use crate::access::{Caller, Scope};
use crate::store::{Act, Search, Store, SubjectLock, VersionRow};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Registry")]
#[group(id = "registry")]
pub struct Settings {
    /// The policy of subjects that have none: a mode, or a whole policy as JSON
    #[arg(long, env = "SCHEMAGATE_DEFAULT_POLICY", value_name = "POLICY", default_value = "none")]
    default_policy: Policy,
    /// Let anyone read and compare, though tokens exist
    #[arg(long, env = "SCHEMAGATE_ANONYMOUS_READ")]
    anonymous_read: bool,
    /// How much parsing and comparing may wait or run at once; more gets a 503
    #[arg(long, env = "SCHEMAGATE_MAX_QUEUE", value_name = "COUNT", default_value_t = 256)]
    max_queue: u16,
    /// The most that the users' documents of one request may hold, decompressed
    #[arg(long, env = "SCHEMAGATE_MAX_DOCUMENTS_MIB", value_name = "MIB", default_value_t = 128)]
    max_documents_mib: u32,
    /// The days after its last push from which a consumer counts as stale
    #[arg(long, env = "SCHEMAGATE_STALE_DAYS", value_name = "COUNT", default_value_t = 30)]
    stale_days: u16,
    /// The memory to stay within. It sizes the caches, and decides how much heavy work runs at once
    #[arg(long, env = "SCHEMAGATE_MEMORY_MIB", value_name = "MIB", default_value_t = 512)]
    memory_mib: u32,
    /// Memory for parsed schemas, as much again for reports, and as much for what consumers use [default: a twelfth of --memory-mib]
    #[arg(long, env = "SCHEMAGATE_CACHE_MIB", value_name = "MIB")]
    cache_mib: Option<u32>,
}

#[derive(Clone)]
pub struct Registry {
    shared: Arc<Shared>,
    caller: Arc<Caller>,
    /// The size of the files that it works on, or the most that it could be.
    input_bytes: usize,
}

pub struct Shared {
    store: Store,
    settings: Settings,
    caches: Caches,
    workers: Workers,
    /// Held by whatever is worked out ahead of a request, so that this takes one worker at most.
    background: Mutex<()>,
    /// An event is due.
    published: Notify,
}

impl Deref for Registry {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl Registry {
    /// The operator's registry, which may do anything.
    pub async fn open(store: Store, settings: Settings, limits: Limits) -> Result<Self> {
        store.forget_steps_of_others(schemagate_engine::ENGINE_BUILD).await?;
        let caches = Caches::new(u64::from(settings.cache_mib.unwrap_or(settings.memory_mib / 12)) << 20);
        let workers = Workers::new(settings.max_queue.into(), settings.memory_mib / 2, limits);
        Ok(Self {
            shared: Arc::new(Shared {
                store,
                settings,
                caches,
                workers,
                background: Mutex::default(),
                published: Notify::new(),
            }),
            caller: Caller::local().into(),
            input_bytes: usize::MAX,
        })
    }

    pub fn for_caller(&self, caller: Caller) -> Self {
        Self { caller: caller.into(), ..self.clone() }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn limits(&self) -> Limits {
        self.workers.limits
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.store.ping().await?)
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    pub fn record_gauges(&self) {
        metrics::gauge!("schemagate_queued_work").set(self.workers.queued() as f64);
        metrics::gauge!("schemagate_cache_bytes", "cache" => "schemas")
            .set(self.caches.schemas.weight() as f64);
        metrics::gauge!("schemagate_cache_bytes", "cache" => "reports")
            .set(self.caches.reports.weight() as f64);
        metrics::gauge!("schemagate_cache_bytes", "cache" => "footprints")
            .set(self.caches.footprints.weight() as f64);
    }

    pub async fn subjects(&self, search: &Search<'_>) -> Result<Vec<Subject>> {
        self.caller.require(Scope::Read)?;
        Ok(self.store.subjects(search, self.caller.visible()).await?.into_iter().map(Subject::new).collect())
    }

    pub async fn subject(&self, name: &SubjectName) -> Result<Subject> {
        match self.subject_if_any(name).await? {
            Some(subject) => Ok(subject),
            None => {
                let visible = self.store.names_like(name.as_str(), self.caller.visible()).await?;
                let nearest = nearest_subject(name.as_str(), visible);
                Err(Error::UnknownSubject(MissingSubject { name: name.clone(), nearest }))
            }
        }
    }

    pub async fn subject_if_any(&self, name: &SubjectName) -> Result<Option<Subject>> {
        self.caller.require_on(name.as_str(), Scope::Read)?;
        Ok(self.store.subject(name.as_str()).await?.map(Subject::new))
    }

    pub async fn set_scheme(&self, name: &SubjectName, scheme: Scheme) -> Result<SubjectInfo> {
        let (mut lock, subject) = self.lock_existing(name, Scope::Admin).await?;
        let subject = subject.admitting(None, None, Some(scheme))?;
        lock.set_scheme(scheme, true).await?;
        lock.commit(&self.did("set-scheme", json!({"scheme": scheme}))).await?;
        Ok(subject.info())
    }

    pub async fn version(&self, reference: &Reference) -> Result<VersionInfo> {
        let (subject, version) = self.resolve(reference).await?;
        Ok(subject.version_info(&version))
    }

    pub async fn set_yanked(&self, reference: &Reference, yanked: bool) -> Result<VersionInfo> {
        let (mut lock, subject) = self.lock_existing(&reference.subject, Scope::Write).await?;
        let version = subject.find(reference)?;
        lock.set_yanked(version, yanked).await?;
        lock.commit(&self.did(if yanked { "yank" } else { "unyank" }, json!({"version": version.label})))
            .await?;
        Ok(subject.version_info(&VersionRow { yanked, ..version.clone() }))
    }

    /// Deletes a version for good. Its label can never be used again.
    pub async fn purge(&self, reference: &Reference) -> Result<()> {
        let (mut lock, subject) = self.lock_existing(&reference.subject, Scope::Admin).await?;
        // Repeating the request would take one more version each time.
        if reference.version.is_latest() {
            return Err(Error::ReservedLabel);
        }
        let version = subject.find(reference)?;
        lock.purge(version).await?;
        Ok(lock
            .commit(&self.did(
                "purge",
                json!({"version": version.label, "digest": subject.version_info(version).digest}),
            ))
            .await?)
    }

    /// The uploaded bytes, decompressed.
    pub async fn source(&self, reference: &Reference) -> Result<Vec<u8>> {
        let (_, version) = self.resolve(reference).await?;
        self.with_source(&version, |bytes, _| Ok(bytes)).await
    }

    /// The result is none if the version describes no such documents.
    pub async fn json_schema(&self, reference: &Reference, of: DocumentType) -> Result<Option<Value>> {
        let (subject, version) = self.resolve(reference).await?;
        let hints = Hints::new(Some(subject.format()), version.provider.clone());
        self.with_source(&version, move |bytes, budget| {
            Ok(Source::open(&bytes, &hints, budget)?.json_schema(&of)?)
        })
        .await
    }

    async fn lock_existing(&self, name: &SubjectName, scope: Scope) -> Result<(SubjectLock, Subject)> {
        self.caller.require_on(name.as_str(), scope)?;
        let subject = self.subject(name).await?;
        let (lock, row) = self.store.lock(name.as_str(), subject.format(), subject.scheme()).await?;
        Ok((lock, Subject::new(row)))
    }

    fn did(&self, action: &'static str, detail: Value) -> Act {
        Act { actor: self.caller.name(), action, detail }
    }

    async fn resolve(&self, reference: &Reference) -> Result<(Subject, VersionRow)> {
        let subject = self.subject(&reference.subject).await?;
        let version = subject.find(reference)?.clone();
        Ok((subject, version))
    }

    async fn with_source<T: Send + 'static>(
        &self,
        version: &VersionRow,
        work: impl FnOnce(Vec<u8>, &Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (packed, size) = (self.store.source(&version.digest).await?, version.size as usize);
        let unpack = move |budget: &Budget| {
            let damaged = |error| Error::Internal(format!("a stored source is damaged: {error}"));
            work(zstd::bulk::decompress(&packed, size).map_err(damaged)?, budget)
        };
        self.workers.run(size, unpack).await
    }

    /// For work that has no size of its own.
    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.workers.run(self.input_bytes, work).await
    }
}
