//! Attaching facts to a stored version. Its uploaded bytes are not touched.

use bytes::Bytes;
use schemagate_engine::annotations::{Annotations, Attached};

use super::{Error, Reference, Registry, Result};
use crate::access::Scope;
use crate::store::{Packed, VersionRow};

impl Registry {
    /// Oldest first.
    pub async fn annotations(&self, reference: &Reference) -> Result<Vec<Attached>> {
        self.annotations_of(&self.resolve(reference).await?.1).await
    }

    /// Stores the facts that `file` gives, in place of those that `source` gave before. The file is not kept.
    pub async fn annotate(&self, reference: &Reference, source: String, file: Bytes) -> Result<Attached> {
        let annotations = self
            .inspect(reference, move |schema, budget| {
                Annotations::read(&file, schema, budget).map_err(Error::Annotations)
            })
            .await?;
        let attached = Attached { source, annotations };
        self.replace_annotations(reference, &attached.source, Some(&attached)).await?;
        Ok(attached)
    }

    pub async fn remove_annotations(&self, reference: &Reference, source: &str) -> Result<()> {
        self.replace_annotations(reference, source, None).await
    }

    async fn replace_annotations(
        &self,
        reference: &Reference,
        source: &str,
        new: Option<&Attached>,
    ) -> Result<()> {
        let (mut lock, subject) = self.lock_existing(&reference.subject, Scope::Admin).await?;
        let version = subject.find(reference)?;
        let mut all = match &version.annotations {
            Some(digest) => unpack(&lock.source(digest).await?)?,
            None => Vec::new(),
        };
        if all.extract_if(.., |attached| attached.source == source).count() == 0 && new.is_none() {
            return Err(Error::UnknownAnnotations { reference: reference.clone(), name: source.to_owned() });
        }
        all.extend(new.cloned());
        let packed = (!all.is_empty())
            .then(|| Packed::new(&serde_json::to_vec(&all)?))
            .transpose()
            .map_err(Error::internal)?;
        lock.set_annotations(version, packed.as_ref()).await?;
        let action = if new.is_some() { "annotate" } else { "remove-annotations" };
        lock.commit(&self.did(action, serde_json::json!({"version": version.label, "source": source})))
            .await?;
        self.prepare_steps_later(reference.clone());
        Ok(())
    }

    pub(super) async fn annotations_of(&self, version: &VersionRow) -> Result<Vec<Attached>> {
        match &version.annotations {
            Some(digest) => unpack(&self.store.source(digest).await?),
            None => Ok(Vec::new()),
        }
    }
}

fn unpack(packed: &[u8]) -> Result<Vec<Attached>> {
    serde_json::from_slice(&zstd::decode_all(packed).map_err(Error::internal)?).map_err(Error::internal)
}
