//! Putting users' documents to stored versions. They pass through memory, and are neither stored nor logged.

use std::borrow::Cow;

use bytes::Bytes;
use schemagate_engine::apply::impact::Options;
use schemagate_engine::budget::{Budget, MIB};
use schemagate_engine::read::{File, InputError};
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{Catalog, Lookup, Migration, UpgradePath, UpgradeQuery};
use schemagate_engine::version::Constraint;
use schemagate_engine::{formats, read, use_cases};

use super::{Error, Reference, Registry, Result};
use crate::store::Packed;

impl Registry {
    pub async fn impact(
        &self,
        (from, to): (&Reference, &Reference),
        documents: Vec<File>,
        edited: Vec<File>,
        options: Options,
    ) -> Result<Report> {
        let pair = self.load_pair(from, to).await?;
        let (sized, [documents, edited]) = self.unpack([documents, edited]).await?;
        let check = move |options: &Options, budget: &Budget| {
            use_cases::impact(&pair, &documents, &edited, options, budget)
        };
        let analysis =
            use_cases::with_hindsight(&sized, Some(from.stretch(Some(to))), options, check).await?;
        sized.run(|_| analysis.into()).await
    }

    pub async fn migrate(
        &self,
        (from, to): (&Reference, &Reference),
        documents: Vec<File>,
        allow_loss: bool,
        options: Options,
    ) -> Result<Migration> {
        let pair = self.load_pair(from, to).await?;
        let (sized, [documents]) = self.unpack([documents]).await?;
        let migration =
            use_cases::MigrationOptions { allow_loss, version: Some(self.resolve(to).await?.1.label) };
        sized.run(move |budget| use_cases::migrate(&pair, &documents, &migration, &options, budget)).await
    }

    pub async fn requirements(&self, files: Vec<File>) -> Result<Report> {
        let (sized, [files]) = self.unpack([files]).await?;
        use_cases::requirements(&sized, files, Lookup::Required).await
    }

    pub async fn upgrade_path(
        &self,
        from: &Reference,
        constraint: Constraint,
        documents: Vec<File>,
        options: Options,
    ) -> Result<UpgradePath> {
        let (subject, from) =
            (from.subject.to_string(), self.load(from.subject.as_str(), from.version.as_str()).await?);
        // Its work grows with the releases, however small the files are.
        let (_, [documents]) = self.unpack([documents]).await?;
        use_cases::upgrade_path(self, UpgradeQuery { subject, from, documents, constraint, options }).await
    }

    /// One upload that stands for several files, as it does for a folder.
    pub async fn pack(&self, files: Vec<File>) -> Result<Bytes> {
        if let [only] = &files[..] {
            return Ok(only.bytes.clone());
        }
        let (sized, [files]) = self.unpack([files]).await?;
        sized.compute(move |budget| Ok(formats::pack(&files, budget)?.into())).await
    }

    /// The same upload, as small as it gets quickly.
    pub async fn compress(&self, upload: Bytes) -> Result<Bytes> {
        if read::is_compressed(&upload) {
            return Ok(upload);
        }
        self.workers
            .run(upload.len(), move |_| Ok(Packed::new(&upload).map_err(Error::internal)?.zstd.into()))
            .await
    }

    /// Holds all files of a request to one limit, so that many small archives cannot add up. A damaged one stays as it is.
    ///
    /// The registry that comes with them picks the lane for its work by their size.
    async fn unpack<const N: usize>(&self, mut groups: [Vec<File>; N]) -> Result<(Self, [Vec<File>; N])> {
        let (limit, packed) = (self.settings.max_documents_mib, size_of_all(&groups));
        let unpack = move |_: &Budget| {
            let mut room = limit as usize * MIB;
            for file in groups.iter_mut().flatten() {
                match read::decompress_within(&file.bytes, room) {
                    Err(InputError::TooLarge { .. }) => return Err(Error::DocumentsTooLarge(limit)),
                    // An archive in an archive is no document, and is not to be opened later.
                    Ok(Cow::Owned(bytes)) if read::is_compressed(&bytes) => {
                        file.bytes = Bytes::from_static(b"\0")
                    }
                    Ok(Cow::Owned(bytes)) => file.bytes = bytes.into(),
                    _ => {}
                }
                room = room.saturating_sub(file.bytes.len());
            }
            Ok(groups)
        };
        let groups = self.workers.run(packed, unpack).await?;
        Ok((Self { input_bytes: size_of_all(&groups), ..self.clone() }, groups))
    }
}

/// What is compressed may be of any size.
fn size_of_all(groups: &[Vec<File>]) -> usize {
    let size = |file: &File| if read::is_compressed(&file.bytes) { usize::MAX } else { file.bytes.len() };
    groups.iter().flatten().map(size).fold(0, usize::saturating_add)
}
