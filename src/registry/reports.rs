//! Putting stored versions to the engine.

use std::sync::Arc;

use super::cache::{Content, Question};
use super::{Error, Reference, Registry, Result, Subject};
use crate::annotations::annotate;
use crate::compat::{self, Platform, Scope};
use crate::formats::{Format, Hints, Source};
use crate::model::Schema;
use crate::report::{BumpCheck, Report};
use crate::store::VersionRow;

impl Registry {
    /// The report depends on content alone; the bump check also holds it against the two labels.
    pub async fn compare(
        &self,
        from: &Reference,
        to: &Reference,
        scope: Scope,
        platform: Platform,
    ) -> Result<(Arc<Report>, Option<BumpCheck>)> {
        let [(old_subject, old), (new_subject, new)] = self.resolve_pair(from, to).await?;
        let format = old_subject.format();
        let question = Question::Compare((&old).into(), (&new).into(), scope.clone(), platform);
        let judge = async {
            let (old, new) = tokio::try_join!(self.load(&old, format), self.load(&new, format))?;
            self.compute(move || Ok(Arc::new(compat::compare(&old, &new, &scope, platform)?))).await
        };
        let report = self.caches.reports.get_or_insert_async(&question, judge).await?;

        let labelled =
            old_subject.parse(&old).zip(new_subject.parse(&new)).and_then(|(old, new)| old.bump_to(&new));
        let bump = report.bump.map(|BumpCheck { required, .. }| BumpCheck {
            required,
            declared: labelled.map(|(declared, _)| declared),
            sufficient: labelled.map(|(_, allowed)| allowed >= required),
        });
        Ok((report, bump))
    }

    pub async fn lint(&self, reference: &Reference, platform: Platform) -> Result<Arc<Report>> {
        let (subject, version) = self.resolve(reference).await?;
        let judge = async {
            let schema = self.load(&version, subject.format()).await?;
            self.compute(move || Ok(Arc::new(compat::lint(&schema, platform)))).await
        };
        self.caches.reports.get_or_insert_async(&Question::Lint((&version).into(), platform), judge).await
    }

    /// Runs `look` on a stored version's model.
    pub async fn inspect<T: Send + 'static>(
        &self,
        reference: &Reference,
        look: impl FnOnce(&Schema) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (subject, version) = self.resolve(reference).await?;
        let schema = self.load(&version, subject.format()).await?;
        self.compute(move || look(&schema)).await
    }

    pub(super) async fn load_pair(
        &self,
        from: &Reference,
        to: &Reference,
    ) -> Result<(Format, Arc<Schema>, Arc<Schema>)> {
        let [(subject, old), (_, new)] = self.resolve_pair(from, to).await?;
        let (old, new) =
            tokio::try_join!(self.load(&old, subject.format()), self.load(&new, subject.format()))?;
        Ok((subject.format(), old, new))
    }

    async fn resolve_pair(&self, from: &Reference, to: &Reference) -> Result<[(Subject, VersionRow); 2]> {
        let (old, new) = tokio::try_join!(self.resolve(from), self.resolve(to))?;
        match (old.0.format(), new.0.format()) {
            (from, to) if from != to => Err(Error::FormatsDiffer { from, to }),
            _ => Ok([old, new]),
        }
    }

    /// The model with its annotations.
    pub(super) async fn load(&self, version: &VersionRow, format: Format) -> Result<Arc<Schema>> {
        let parse = async {
            let hints = Hints { format: Some(format), provider: version.provider.clone() };
            let attached = self.annotations_of(version).await?;
            self.with_source(version, move |bytes| {
                let schema = Source::open(&bytes, &hints).and_then(|source| source.read());
                // It was readable when it was published, so this is not the client's fault.
                let schema = schema
                    .map_err(|error| Error::internal(format!("a stored source is unreadable: {error}")))?;
                Ok(Arc::new(annotate(schema, &attached)))
            })
            .await
        };
        self.caches.schemas.get_or_insert_async(&Content::from(version), parse).await
    }
}
