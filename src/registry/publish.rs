//! Storing a version, once and for all.

use std::sync::Arc;

use bytes::Bytes;

use super::{Error, Reference, Registry, Result, Subject, VersionInfo};
use crate::formats::{Format, Hints, ReadError, Source};
use crate::input;
use crate::model::Schema;
use crate::store::{Packed, VersionRow};
use crate::version::Scheme;

pub enum Publication {
    Created(VersionInfo),
    /// The version was there already, with the same content.
    Unchanged(VersionInfo),
}

struct Upload {
    format: Format,
    schema: Schema,
    packed: Packed,
}

impl Upload {
    fn read(body: &[u8], hints: &Hints) -> Result<Self> {
        let bytes = input::decompress(body).map_err(ReadError::from)?;
        let source = Source::open(&bytes, hints)?;
        let schema = source.read()?;
        Ok(Self { format: source.format(), schema, packed: Packed::new(&bytes).map_err(Error::internal)? })
    }
}

impl Registry {
    /// Stores `body` as it is. `set_scheme` fixes the subject's ordering, which is otherwise inferred.
    pub async fn publish(
        &self,
        reference: &Reference,
        body: Bytes,
        hints: Hints,
        set_scheme: Option<Scheme>,
    ) -> Result<Publication> {
        let Reference { subject: name, version: label } = reference;
        let own_scheme = Scheme::infer(&[], label.as_str()).ok_or(Error::ReservedLabel)?;
        let upload = {
            let (body, hints) = (body.clone(), hints.clone());
            self.compute(move || Upload::read(&body, &hints)).await?
        };

        let (mut lock, row) = self.store.lock(name.as_str(), upload.format, own_scheme).await?;
        let mut subject = Subject::new(row);
        if subject.format() != upload.format {
            return Err(Error::SubjectHasOtherFormat {
                subject: name.clone(),
                stored: subject.format(),
                sent: upload.format,
            });
        }
        if let Some(scheme) = set_scheme {
            if !subject.can_be_ordered_by(scheme) {
                return Err(Error::SchemeDoesNotFit { subject: name.clone(), scheme });
            }
            subject = subject.ordered_by(scheme, true);
        }
        let outside = || Error::LabelOutsideScheme {
            subject: name.clone(),
            label: label.clone(),
            scheme: subject.scheme(),
        };
        let scheme = subject.scheme_for(label).ok_or_else(outside)?;

        if let Some(stored) = subject.spelled(label, scheme) {
            drop(lock);
            if (stored.digest, &stored.provider) != (upload.packed.digest, &hints.provider) {
                self.refuse_other_content(reference, stored, body, hints).await?;
            }
            return Ok(Publication::Unchanged(subject.version_info(stored)));
        }

        let scheme_is_set = subject.scheme_is_set();
        lock.set_scheme(scheme, scheme_is_set).await?;
        let version = lock.add_version(label.as_str(), &upload.packed, hints.provider.as_deref()).await?;
        lock.commit().await?;
        self.caches.schemas.insert((&version).into(), Arc::new(upload.schema));
        Ok(Publication::Created(subject.ordered_by(scheme, scheme_is_set).version_info(&version)))
    }

    async fn refuse_other_content(
        &self,
        reference: &Reference,
        stored: &VersionRow,
        body: Bytes,
        hints: Hints,
    ) -> Result<()> {
        let stored_hints = Hints { format: hints.format, provider: stored.provider.clone() };
        let differences = self.with_source(stored, move |stored| {
            let sent = input::decompress(&body).map_err(ReadError::from)?;
            Ok(Source::open(&stored, &stored_hints)?.differences(&Source::open(&sent, &hints)?)?)
        });
        match differences.await? {
            differences if differences.count == 0 => Ok(()),
            differences => Err(Error::VersionConflict {
                subject: reference.subject.clone(),
                stored: stored.label.clone(),
                differences,
            }),
        }
    }
}
