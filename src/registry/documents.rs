//! Putting users' documents to stored versions. They pass through memory, and are neither stored nor logged.

use super::{Reference, Registry, Result, Subject};
use crate::documents::terraform::Project;
use crate::documents::{File, Workspace};
use crate::impact;
use crate::migrate::{self, Migration};
use crate::report::Report;
use crate::requirements;

impl Registry {
    pub async fn impact(
        &self,
        (from, to): (&Reference, &Reference),
        documents: Vec<File>,
        edited: Vec<File>,
        options: impact::Options,
    ) -> Result<Report> {
        let (format, old, new) = self.load_pair(from, to).await?;
        self.compute(move || {
            let edited = (!edited.is_empty()).then(|| Workspace::read(&edited, format));
            Ok(impact::assess(&old, &new, &Workspace::read(&documents, format), edited.as_ref(), &options))
        })
        .await
    }

    pub async fn requirements(&self, files: Vec<File>) -> Result<Report> {
        let mut report = self.compute(move || Ok(requirements::check(&Project::read(&files)))).await?;
        for provider in &mut report.providers {
            let Some(subject) = self.store.subject(provider.subject()).await?.map(Subject::new) else {
                continue;
            };
            let usable = || subject.versions().iter().filter(|version| !version.yanked);
            for pair in
                provider.with_stored(&usable().map(|version| version.label.as_str()).collect::<Vec<_>>())
            {
                if let [Some(old), Some(new)] =
                    [&pair.0, &pair.1].map(|label| usable().find(|version| version.label == *label))
                {
                    provider.add_skew(
                        pair,
                        &*self.judge([(&subject, old), (&subject, new)], Default::default()).await?,
                    );
                }
            }
        }
        Ok(report)
    }

    pub async fn migrate(
        &self,
        (from, to): (&Reference, &Reference),
        documents: Vec<File>,
        options: migrate::Options,
    ) -> Result<Migration> {
        let (format, old, new) = self.load_pair(from, to).await?;
        self.compute(move || Ok(migrate::migrate(&old, &new, format, &documents, options))).await
    }
}
