//! The use cases, between the store below and the API above.

mod annotations;
mod cache;
mod documents;
mod error;
mod history;
mod names;
mod publish;
mod reports;
mod steps;
mod subject;

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore};

pub use error::Error;
pub use history::{History, Release};
pub use names::{Label, Reference, ShortText, SubjectName};
pub use publish::Publication;
pub use reports::Comparing;
pub use subject::{Subject, SubjectInfo, VersionInfo};

use self::cache::Caches;
use crate::formats::Format;
use crate::store::{Store, SubjectLock, VersionRow};
use crate::version::Scheme;

pub type Result<T> = std::result::Result<T, Error>;

pub struct Registry {
    store: Store,
    caches: Caches,
    /// One permit for each core, so that heavy work queues instead of crowding out the async threads.
    workers: Arc<Semaphore>,
    /// Held by whatever is worked out ahead of a request, so that this takes one worker at most.
    background: Mutex<()>,
}

impl Registry {
    pub async fn open(store: Store) -> Result<Self> {
        store.forget_steps_of_others(steps::ENGINE_BUILD).await?;
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Self {
            store,
            caches: Caches::default(),
            workers: Arc::new(Semaphore::new(cores)),
            background: Mutex::default(),
        })
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.store.ping().await?)
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    pub async fn subjects(
        &self,
        search: &str,
        format: Option<Format>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<SubjectInfo>> {
        let rows = self.store.subjects(&search.to_lowercase(), format, after, limit).await?;
        Ok(rows.into_iter().map(|row| Subject::new(row).info()).collect())
    }

    pub async fn subject(&self, name: &SubjectName) -> Result<Subject> {
        self.store
            .subject(name.as_str())
            .await?
            .map(Subject::new)
            .ok_or_else(|| Error::UnknownSubject(name.clone()))
    }

    pub async fn set_scheme(&self, name: &SubjectName, scheme: Scheme) -> Result<SubjectInfo> {
        let (mut lock, subject) = self.lock_existing(name).await?;
        if !subject.can_be_ordered_by(scheme) {
            return Err(Error::SchemeDoesNotFit { subject: name.clone(), scheme });
        }
        lock.set_scheme(scheme, true).await?;
        lock.commit().await?;
        Ok(subject.ordered_by(scheme, true).info())
    }

    pub async fn version(&self, reference: &Reference) -> Result<VersionInfo> {
        let (subject, version) = self.resolve(reference).await?;
        Ok(subject.version_info(&version))
    }

    pub async fn set_yanked(&self, reference: &Reference, yanked: bool) -> Result<VersionInfo> {
        let (subject, version) = self.resolve(reference).await?;
        self.store.set_yanked(&version, yanked).await?;
        Ok(subject.version_info(&VersionRow { yanked, ..version }))
    }

    /// The uploaded bytes, decompressed.
    pub async fn source(&self, reference: &Reference) -> Result<Vec<u8>> {
        let (_, version) = self.resolve(reference).await?;
        self.with_source(&version, Ok).await
    }

    async fn lock_existing(&self, name: &SubjectName) -> Result<(SubjectLock, Subject)> {
        let subject = self.subject(name).await?;
        let (lock, row) = self.store.lock(name.as_str(), subject.format(), subject.scheme()).await?;
        Ok((lock, Subject::new(row)))
    }

    async fn resolve(&self, reference: &Reference) -> Result<(Subject, VersionRow)> {
        let subject = self.subject(&reference.subject).await?;
        let version = subject.find(reference)?.clone();
        Ok((subject, version))
    }

    async fn with_source<T: Send + 'static>(
        &self,
        version: &VersionRow,
        work: impl FnOnce(Vec<u8>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (packed, size) = (self.store.source(&version.digest).await?, version.size as usize);
        self.compute(move || {
            let damaged = |error| Error::Internal(format!("a stored source is damaged: {error}"));
            work(zstd::bulk::decompress(&packed, size).map_err(damaged)?)
        })
        .await
    }

    /// Runs parsing and comparing off the async threads.
    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = Arc::clone(&self.workers).acquire_owned().await.map_err(Error::internal)?;
        // The permit moves along, because the work goes on even if its request is dropped.
        let task = tokio::task::spawn_blocking(move || (work(), permit).0);
        task.await.map_err(Error::internal)?
    }
}
