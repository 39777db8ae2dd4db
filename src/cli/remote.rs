//! A server's stored versions, as the engine's use cases ask for them. The work itself is done on this machine.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Error, Result};
use bytes::Bytes;
use reqwest::Method;
use schemagate_engine::annotations::{Attached, annotate};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{self, Hints};
use schemagate_engine::history::Step;
use schemagate_engine::model::{Name, NotChecked, Schema};
use schemagate_engine::read;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{Catalog, Loaded, StoredVersion};

use super::client::{Refused, Server, version_path};
use crate::api::{AnnotationList, Changes};
use crate::blocking;
use crate::registry::Reference;

#[derive(Clone, Copy)]
pub struct Remote<'s> {
    pub server: &'s Server,
    pub limits: Limits,
}

/// A schema as it was read from disk, a server or an upstream.
#[derive(Clone)]
pub struct Unparsed {
    pub bytes: Bytes,
    pub hints: Hints,
    pub attached: Vec<Attached>,
    /// What could not be had along with it.
    pub not_checked: Vec<NotChecked>,
}

impl Unparsed {
    pub fn new(bytes: Bytes, hints: Hints) -> Self {
        Self { bytes, hints, attached: Vec::new(), not_checked: Vec::new() }
    }

    /// `more` gives annotations beyond those that came with it.
    pub fn parse(
        mut self,
        budget: &Budget,
        more: impl FnOnce(&Schema) -> Result<Vec<Attached>>,
    ) -> Result<Loaded> {
        let (format, mut schema) =
            formats::read(&read::decompress(&self.bytes, budget.limits)?, &self.hints, budget)?;
        drop(self.bytes);
        schema.not_checked.extend(self.not_checked);
        self.attached.extend(more(&schema)?);
        Ok(Loaded { format, schema: Arc::new(annotate(schema, &self.attached)) })
    }
}

fn reference(subject: &str, version: &str) -> Result<Reference> {
    Reference::new(subject, version).map_err(Error::msg)
}

impl Remote<'_> {
    /// A version, with the label that it was published under.
    pub async fn fetch(&self, wanted: &Reference) -> Result<(String, Unparsed)> {
        let server = self.server;
        let stored = server.version(wanted).await?;
        // `latest` may move between two requests.
        let exact = version_path(&reference(wanted.subject.as_str(), &stored.version)?);
        let ((_, bytes), (_, AnnotationList { sources })) = tokio::try_join!(
            server.send(server.request(Method::GET, &format!("{exact}/source"))?),
            server.json(server.request(Method::GET, &format!("{exact}/annotations"))?)
        )?;
        let hints = Hints::new(Some(stored.format), stored.provider);
        Ok((stored.version, Unparsed { attached: sources, ..Unparsed::new(bytes, hints) }))
    }

    /// Their names need no escaping in a path.
    pub async fn attach(&self, to: &Reference, attached: &[Attached]) -> Result<()> {
        for Attached { source, annotations } in attached {
            let request =
                self.server.request(Method::PUT, &format!("{}/annotations/{source}", version_path(to)))?;
            self.server.send(request.json(annotations)).await?;
        }
        Ok(())
    }
}

impl Catalog for Remote<'_> {
    type Error = Error;

    async fn load(&self, subject: &str, version: &str) -> Result<StoredVersion> {
        let load = async {
            let (label, unparsed) = self.fetch(&reference(subject, version)?).await?;
            let loaded = self.run(|budget| unparsed.parse(budget, |_| Ok(Vec::new()))).await??;
            anyhow::Ok(StoredVersion { label, loaded })
        };
        load.await.with_context(|| format!("cannot read {subject}@{version}"))
    }

    async fn has(&self, subject: &str, version: &str) -> Result<bool> {
        match self.server.version(&reference(subject, version)?).await {
            Err(error) if Refused::is_not_found(&error) => Ok(false),
            answer => answer.map(|_| true),
        }
    }

    async fn labels(&self, subject: &str) -> Result<Option<Vec<String>>> {
        let Ok(subject) = subject.parse() else { return Ok(None) };
        let versions = match self.server.versions(&subject).await {
            Err(error) if Refused::is_not_found(&error) => return Ok(None),
            answer => answer?,
        };
        Ok(Some(
            versions.into_iter().filter(|version| !version.yanked).map(|version| version.version).collect(),
        ))
    }

    async fn labels_through(&self, subject: &str, version: &str) -> Result<Vec<String>> {
        let wanted = reference(subject, version)?;
        let (last, all) =
            tokio::try_join!(self.server.version(&wanted), self.server.versions(&wanted.subject))?;
        let earlier = all.into_iter().map(|stored| stored.version).take_while(|label| *label != last.version);
        Ok(earlier.chain([last.version.clone()]).collect())
    }

    async fn comparison(&self, subject: &str, from: &str, to: &str) -> Result<Arc<Report>> {
        let query = [
            ("from", format!("{subject}@{from}")),
            ("to", format!("{subject}@{to}")),
            ("severity", "breaking,undecided".to_owned()),
        ];
        Ok(Arc::new(self.server.report(self.server.request(Method::GET, "compare")?.query(&query)).await?))
    }

    async fn steps_after(
        &self,
        subject: &str,
        version: &str,
        entities: Option<&BTreeSet<Name>>,
    ) -> Result<Vec<Step>> {
        let entities = entities.map(|names| Vec::from_iter(names.iter().map(Name::as_str)).join(","));
        let request = self.server.request(Method::GET, &format!("subjects/{subject}/changes"))?;
        let (_, Changes { releases }) = self
            .server
            .json(request.query(&[("after", Some(version)), ("entities", entities.as_deref())]))
            .await?;
        Ok(releases)
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Budget) -> T + Send + 'static) -> Result<T> {
        Ok(blocking::run(self.limits, work).await?)
    }
}
