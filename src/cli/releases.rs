//! The releases of one origin, as the engine's use cases ask for a subject's stored versions.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Error, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use schemagate_engine::budget::Budget;
use schemagate_engine::compare::{self, Question, Renames};
use schemagate_engine::history::Step;
use schemagate_engine::model::Name;
use schemagate_engine::origin::Origin;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{Catalog, Loaded, SchemaPair, StoredVersion};
use schemagate_engine::version::Constraint;

use super::fetching::Fetcher;
use crate::upstream::{Trust, release};

/// Each one has to be fetched, and a provider to be run.
const MAX_RELEASES: usize = 200;
const FETCHED_AHEAD: usize = 4;

/// The version in use, and the later releases up to the highest that a constraint allows. Subjects are ignored.
pub struct Releases<'f> {
    fetcher: &'f Fetcher<'f>,
    origin: Origin,
    labels: Vec<String>,
}

impl<'f> Releases<'f> {
    pub async fn starting_at(
        fetcher: &'f Fetcher<'f>,
        origin: Origin,
        from: &str,
        constraint: &Constraint,
    ) -> Result<Self> {
        let start = release(from);
        ensure!(start.is_some(), "{from:?} is not an exact version such as 1.2.3, so it has no later ones");
        let is_wanted =
            |label: &String| *constraint == Constraint::default() || constraint.allows_label(label);
        let mut labels = fetcher.versions(&origin, Trust::Known).await?;
        labels.retain(|label| release(label) > start && release(label).is_some_and(|it| !it.is_prerelease()));
        labels.truncate(labels.iter().rposition(is_wanted).map_or(0, |last| last + 1));
        ensure!(
            labels.len() <= MAX_RELEASES,
            "{} releases follow, and at most {MAX_RELEASES} are fetched; give an upper bound with --constraint",
            labels.len()
        );
        labels.insert(0, from.to_owned());
        Ok(Self { fetcher, origin, labels })
    }

    async fn at(&self, version: String) -> Result<Loaded> {
        self.fetcher.load(&self.origin.clone().at(Some(&version)), Trust::Known).await
    }

    async fn compare(&self, old: Loaded, new: Loaded) -> Result<Report> {
        let SchemaPair { old, new, .. } = SchemaPair::new(old, new)?;
        let comparison =
            self.run(move |budget| compare::answer(&old, &new, &Question::default(), Renames::new(), budget));
        Ok(Report::of_comparison(comparison.await??))
    }

    fn count_through(&self, version: &str) -> usize {
        self.labels.iter().position(|label| label == version).map_or(0, |index| index + 1)
    }
}

impl Catalog for Releases<'_> {
    type Error = Error;

    async fn load(&self, _: &str, version: &str) -> Result<StoredVersion> {
        Ok(StoredVersion { label: version.to_owned(), loaded: self.at(version.to_owned()).await? })
    }

    async fn has(&self, _: &str, version: &str) -> Result<bool> {
        Ok(self.count_through(version) > 0)
    }

    async fn labels(&self, _: &str) -> Result<Option<Vec<String>>> {
        Ok(Some(self.labels.clone()))
    }

    async fn labels_through(&self, _: &str, version: &str) -> Result<Vec<String>> {
        Ok(self.labels[..self.count_through(version)].to_vec())
    }

    async fn comparison(&self, _: &str, from: &str, to: &str) -> Result<Arc<Report>> {
        let (old, new) = tokio::try_join!(self.at(from.to_owned()), self.at(to.to_owned()))?;
        Ok(Arc::new(self.compare(old, new).await?))
    }

    async fn steps_after(
        &self,
        _: &str,
        version: &str,
        entities: Option<&BTreeSet<Name>>,
    ) -> Result<Vec<Step>> {
        let later = self.labels[self.count_through(version)..].to_vec();
        let mut models =
            stream::iter(later.clone()).map(|label| self.at(label)).buffered(FETCHED_AHEAD).boxed();
        let (mut previous, mut old) = (version.to_owned(), self.at(version.to_owned()).await?);
        let mut steps = Vec::new();
        for version in later {
            let Some(new) = models.try_next().await? else { break };
            let mut findings = self.compare(old, new.clone()).await?.findings;
            if let Some(entities) = entities {
                let is_wanted = |name: &str| entities.contains(name);
                findings
                    .retain(|it| is_wanted(&it.entity.name) || it.moved_to.as_deref().is_some_and(is_wanted));
            }
            steps.push(Step { version: version.clone(), previous, findings });
            (previous, old) = (version, new);
        }
        Ok(steps)
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Budget) -> T + Send + 'static) -> Result<T> {
        self.fetcher.remote.run(work).await
    }
}
