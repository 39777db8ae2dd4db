//! Putting users' documents to stored versions. They pass through memory, and are neither stored nor logged.

use super::{Reference, Registry, Result};
use crate::documents::{File, Workspace};
use crate::impact;
use crate::migrate::{self, Migration};
use crate::report::Report;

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
            Ok(impact::assess(&old, &new, &Workspace::read(&documents, format), edited.as_ref(), options))
        })
        .await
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
