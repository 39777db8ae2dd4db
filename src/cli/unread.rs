//! Versions that are at hand, and are read no further than a command needs.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Context, Result};
use schemagate_engine::budget::Budget;
use schemagate_engine::changes::Analysis;
use schemagate_engine::compare::{self, Question, Renames};
use schemagate_engine::formats::{self, Format};
use schemagate_engine::model::Name;
use schemagate_engine::read::File;
use schemagate_engine::use_cases::{Catalog, Loaded, SchemaPair, shortcuts};

use super::operand::read_annotations;
use super::remote::{Remote, Unparsed};

#[derive(Clone)]
pub struct Unread {
    /// What an error calls it.
    pub name: String,
    pub unparsed: Unparsed,
    pub annotation_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct UnreadPair(pub [Unread; 2]);

/// Users' files, and their edited successors.
type Documents = [Vec<File>; 2];

impl Unread {
    pub async fn read(self, remote: Remote<'_>) -> Result<Loaded> {
        let Self { name, unparsed, annotation_files } = self;
        let parse = move |budget: &Budget| {
            unparsed.parse(budget, |schema| {
                annotation_files.iter().map(|path| read_annotations(path, schema, budget)).collect()
            })
        };
        remote.run(parse).await?.with_context(|| format!("cannot read {name}"))
    }

    fn is_bare(&self) -> bool {
        self.annotation_files.is_empty()
            && self.unparsed.attached.is_empty()
            && self.unparsed.not_checked.is_empty()
    }
}

impl UnreadPair {
    pub async fn read(self, remote: Remote<'_>) -> Result<SchemaPair> {
        let Self([old, new]) = self;
        let (old, new) = tokio::try_join!(old.read(remote), new.read(remote))?;
        Ok(SchemaPair::new(old, new)?)
    }

    pub async fn compare(self, question: Question, remote: Remote<'_>) -> Result<Analysis> {
        if self.0.iter().all(Unread::is_bare) {
            let ([old, new], question) = (self.0.clone().map(|one| one.unparsed), question.clone());
            let in_parts = move |budget: &Budget| {
                shortcuts::compare_in_parts([&old.bytes, &new.bytes], &old.hints, &question, budget)
            };
            if let Some(analysis) = remote.run(in_parts).await? {
                return Ok(analysis);
            }
        }
        // The process is about to end, and freeing them takes longer than leaving.
        let pair = ManuallyDrop::new(self.read(remote).await?);
        let compare =
            move |budget: &Budget| compare::answer(&pair.old, &pair.new, &question, Renames::new(), budget);
        Ok(remote.run(compare).await??)
    }

    /// The files that `search` gives for their format, and as much of both versions as it takes to check those.
    pub async fn read_with_files(
        self,
        search: impl Fn(Format) -> Result<Documents>,
        remote: Remote<'_>,
    ) -> Result<(SchemaPair, Documents)> {
        let Some(format) = self.presumed_format() else {
            let pair = self.read(remote).await?;
            return search(pair.format).map(|documents| (pair, documents));
        };
        let documents = search(format)?;
        let [originals, edited] = documents.clone();
        let names =
            remote.run(move |budget| shortcuts::names_in_use(format, [&originals, &edited], budget)).await?;
        if let Some(names) = names {
            let pair = self.only(&names).read(remote).await?;
            if pair.format == format && shortcuts::is_enough(&pair, &names) {
                return Ok((pair, documents));
            }
        }
        let pair = self.read(remote).await?;
        let documents = if pair.format == format { documents } else { search(pair.format)? };
        Ok((pair, documents))
    }

    /// The result is none unless it pays to read only some entities. Annotations are held against all of them.
    fn presumed_format(&self) -> Option<Format> {
        let [old, new] = &self.0;
        let may_gain = old.unparsed.bytes != new.unparsed.bytes
            && self.0.iter().all(|one| one.annotation_files.is_empty());
        formats::presumed(&old.unparsed.bytes, &old.unparsed.hints).filter(|_| may_gain)
    }

    fn only(&self, names: &BTreeSet<Name>) -> Self {
        let mut narrowed = self.clone();
        for one in &mut narrowed.0 {
            one.unparsed.hints.only = Some(names.clone());
        }
        narrowed
    }
}
