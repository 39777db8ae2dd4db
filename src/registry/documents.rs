//! Putting users' documents to stored versions. They pass through memory, and are neither stored nor logged.

use std::borrow::Cow;

use bytes::Bytes;

use super::{Error, Reference, Registry, Result, SubjectName};
use crate::access::Scope;
use crate::documents::terraform::Project;
use crate::documents::{File, Workspace};
use crate::impact;
use crate::input::{self, InputError};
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
        let [documents, edited] = self.unpack([documents, edited]).await?;
        self.compute(move || {
            let edited = (!edited.is_empty()).then(|| Workspace::read(&edited, format));
            Ok(impact::assess(&old, &new, &Workspace::read(&documents, format), edited.as_ref(), &options))
        })
        .await
    }

    /// Holds all files of a request to one limit, so that many small archives cannot add up. A damaged one stays as it is.
    pub(super) async fn unpack<const N: usize>(&self, mut groups: [Vec<File>; N]) -> Result<[Vec<File>; N]> {
        let limit = self.settings.max_documents_mib;
        self.compute(move || {
            let mut room = (limit as usize) << 20;
            for file in groups.iter_mut().flatten() {
                match input::decompress_within(&file.bytes, room) {
                    Err(InputError::TooLarge) => return Err(Error::DocumentsTooLarge(limit)),
                    // An archive in an archive is no document, and is not to be opened later.
                    Ok(Cow::Owned(bytes)) if input::is_compressed(&bytes) => {
                        file.bytes = Bytes::from_static(b"\0")
                    }
                    Ok(Cow::Owned(bytes)) => file.bytes = bytes.into(),
                    _ => {}
                }
                room = room.saturating_sub(file.bytes.len());
            }
            Ok(groups)
        })
        .await
    }

    pub async fn requirements(&self, files: Vec<File>) -> Result<Report> {
        let [files] = self.unpack([files]).await?;
        let mut report = self.compute(move || Ok(requirements::check(&Project::read(&files)))).await?;
        for provider in &mut report.providers {
            // What the caller may not see is not stored, as far as they can tell.
            let is_visible = |name: &SubjectName| self.caller.require_on(name.as_str(), Scope::Read).is_ok();
            let Some(name) = provider.subject().parse().ok().filter(is_visible) else { continue };
            let Some(subject) = self.subject_if_any(&name).await? else { continue };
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
        let [documents] = self.unpack([documents]).await?;
        self.compute(move || Ok(migrate::migrate(&old, &new, format, &documents, options))).await
    }
}
