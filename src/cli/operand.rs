//! A version named on the command line: a file, or a reference on a server.

use std::convert::Infallible;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use schemagate_engine::annotations::{Annotations, Attached};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{Format, Hints};
use schemagate_engine::model::Schema;
use schemagate_engine::use_cases::{Catalog, Loaded, SchemaPair};
use serde::Serialize;

use super::files;
use super::git::Revision;
use super::remote::{Remote, Unparsed};
use crate::options::one_of;
use crate::registry::Reference;

#[derive(Clone)]
pub enum Operand {
    File(PathBuf),
    Stdin,
    /// A revision, and a path from the current directory.
    Git(String, String),
    Stored(Reference),
}

impl FromStr for Operand {
    type Err = Infallible;

    /// A file that exists wins over a reference of the same spelling.
    fn from_str(text: &str) -> Result<Self, Infallible> {
        let path = PathBuf::from(text);
        Ok(match text.strip_prefix("git:").and_then(|rest| rest.split_once(':')) {
            _ if text == "-" => Self::Stdin,
            _ if path.exists() => Self::File(path),
            Some((revision, path)) => Self::Git(revision.to_owned(), path.to_owned()),
            None => text.parse().map_or(Self::File(path), Self::Stored),
        })
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
            Self::Git(revision, path) => write!(f, "git:{revision}:{path}"),
            Self::Stored(reference) => reference.fmt(f),
        }
    }
}

#[derive(Default, clap::Args, Serialize)]
pub struct FileOptions {
    /// The format of the schema files [default: detected]
    #[arg(long, value_parser = one_of::<Format>())]
    format: Option<Format>,
    /// Which provider to take from a Terraform dump of several
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
}

/// How to read the two versions of an upgrade.
#[derive(Default, clap::Args)]
pub struct PairOptions {
    #[command(flatten)]
    files: FileOptions,
    /// Facts about the old version: annotations, a plan, a release file or a bridged Pulumi schema
    #[arg(long, value_name = "FILE")]
    from_annotations: Vec<PathBuf>,
    /// The same for the new version
    #[arg(long, value_name = "FILE")]
    to_annotations: Vec<PathBuf>,
}

impl PairOptions {
    pub fn has_annotations(&self) -> bool {
        !self.from_annotations.is_empty() || !self.to_annotations.is_empty()
    }

    pub async fn load(&self, old: &Operand, new: &Operand, remote: Remote<'_>) -> Result<SchemaPair> {
        ensure!(
            !matches!((old, new), (Operand::Stdin, Operand::Stdin)),
            "only one schema can come from standard input"
        );
        let (old, new) = tokio::try_join!(
            old.load(&self.files, &self.from_annotations, remote),
            new.load(&self.files, &self.to_annotations, remote)
        )?;
        Ok(SchemaPair::new(old, new)?)
    }
}

impl Operand {
    /// The name of the file in the repository, if it is one.
    pub fn file(&self) -> Option<String> {
        match self {
            Self::File(path) => Some(files::shown(path)),
            Self::Git(_, path) => Some(path.clone()),
            Self::Stdin | Self::Stored(_) => None,
        }
    }

    pub fn stored(&self) -> Option<&Reference> {
        if let Self::Stored(reference) = self { Some(reference) } else { None }
    }

    pub fn read_local(&self, limits: Limits) -> Result<Vec<u8>> {
        self.bytes(&Budget::new(limits)).with_context(|| format!("cannot read {self}"))
    }

    fn bytes(&self, budget: &Budget) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => files::schema(path, budget),
            Self::Stdin => {
                let mut bytes = Vec::new();
                std::io::stdin().read_to_end(&mut bytes)?;
                Ok(bytes)
            }
            Self::Git(revision, path) => Revision::find(revision, Path::new("."))?.schema(path, budget),
            Self::Stored(_) => bail!("it is not a file"),
        }
    }

    /// The model, with the annotations that the server has for it and then those in `annotation_files`.
    pub async fn load(
        &self,
        options: &FileOptions,
        annotation_files: &[PathBuf],
        remote: Remote<'_>,
    ) -> Result<Loaded> {
        let load = async {
            let fetched = if let Self::Stored(reference) = self {
                Some(remote.fetch(reference).await?.1)
            } else {
                None
            };
            let hints = Hints { format: options.format, provider: options.provider.clone() };
            let (operand, annotation_files) = (self.clone(), annotation_files.to_vec());
            let parse = move |budget: &Budget| {
                let unparsed = match fetched {
                    Some(stored) => stored,
                    None => Unparsed { bytes: operand.bytes(budget)?.into(), hints, attached: Vec::new() },
                };
                unparsed.parse(budget, |schema| {
                    annotation_files.iter().map(|path| read_annotations(path, schema, budget)).collect()
                })
            };
            remote.run(parse).await?
        };
        load.await.with_context(|| format!("cannot read {self}"))
    }
}

/// The facts in a file, under its name.
pub fn read_annotations(path: &Path, schema: &Schema, budget: &Budget) -> Result<Attached> {
    let read = || anyhow::Ok(Annotations::read(&std::fs::read(path)?, schema, budget)?);
    let annotations = read().with_context(|| format!("cannot take annotations from {}", path.display()))?;
    Ok(Attached { source: path.file_name().unwrap_or_default().display().to_string(), annotations })
}
