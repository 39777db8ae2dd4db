//! The stored versions that a caller may see, as the engine's use cases ask for them.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemagate_engine::budget::Budget;
use schemagate_engine::compare::Question;
use schemagate_engine::history::Step;
use schemagate_engine::model::Name;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{Catalog, Loaded, StoredVersion};

use super::subject::labels_of;
use super::{Error, Reference, Registry, Result, SubjectName};
use crate::access::Scope;

fn reference(subject: &str, version: &str) -> Result<Reference> {
    Reference::new(subject, version).map_err(Error::internal)
}

impl Catalog for Registry {
    type Error = Error;

    async fn load(&self, subject: &str, version: &str) -> Result<StoredVersion> {
        let (subject, version) = self.resolve(&reference(subject, version)?).await?;
        let loaded =
            Loaded { format: subject.format(), schema: self.schema(&version, subject.format()).await? };
        Ok(StoredVersion { label: version.label, loaded })
    }

    async fn has(&self, subject: &str, version: &str) -> Result<bool> {
        let reference = reference(subject, version)?;
        Ok(self
            .subject_if_any(&reference.subject)
            .await?
            .is_some_and(|subject| subject.find(&reference).is_ok()))
    }

    async fn labels(&self, subject: &str) -> Result<Option<Vec<String>>> {
        // What the caller may not see is not stored, as far as they can tell.
        let is_visible = |name: &SubjectName| self.caller.require_on(name.as_str(), Scope::Read).is_ok();
        let Some(name) = subject.parse().ok().filter(is_visible) else { return Ok(None) };
        let Some(subject) = self.subject_if_any(&name).await? else { return Ok(None) };
        let usable = subject.versions().iter().filter(|version| !version.yanked);
        Ok(Some(usable.map(|version| version.label.clone()).collect()))
    }

    async fn labels_through(&self, subject: &str, version: &str) -> Result<Vec<String>> {
        let (subject, version) = self.resolve(&reference(subject, version)?).await?;
        let mut labels = labels_of(subject.before(&version));
        labels.push(version.label);
        Ok(labels)
    }

    async fn comparison(&self, subject: &str, from: &str, to: &str) -> Result<Arc<Report>> {
        let (from, to) = (reference(subject, from)?, reference(subject, to)?);
        let [(subject, old), (_, new)] = self.resolve_pair(&from, &to).await?;
        self.judge([(&subject, &old), (&subject, &new)], Question::default()).await
    }

    async fn steps_after(
        &self,
        subject: &str,
        version: &str,
        entities: Option<&BTreeSet<Name>>,
    ) -> Result<Vec<Step>> {
        let Reference { subject, version } = reference(subject, version)?;
        self.changes(&subject, Some(version), entities).await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Budget) -> T + Send + 'static) -> Result<T> {
        self.compute(|budget| Ok(work(budget))).await
    }
}
