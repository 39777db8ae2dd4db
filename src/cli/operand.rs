//! A version named on the command line: a file, a reference on a server, or a name to fetch it by.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use schemagate_engine::annotations::{Annotations, Attached};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{Format, Hints};
use schemagate_engine::model::Schema;
use schemagate_engine::origin::{OriginError, Pin};
use schemagate_engine::use_cases::Catalog;
use serde::Serialize;

use super::checkout::Checkout;
use super::fetching::{Fetcher, Fetching};
use super::files;
use super::git::Revision;
use super::remote::Unparsed;
use super::unread::{Unread, UnreadPair};
use crate::options::one_of;
use crate::registry::Reference;
use crate::upstream::Trust;

#[derive(Clone)]
pub enum Operand {
    File(PathBuf),
    Stdin,
    /// A revision, and a path from the current directory.
    Git(String, String),
    Stored(Reference),
    Named(Box<Pin>),
}

impl FromStr for Operand {
    type Err = OriginError;

    /// A file that exists wins over a reference or a name of the same spelling.
    fn from_str(text: &str) -> Result<Self, OriginError> {
        let path = PathBuf::from(text);
        if text == "-" {
            return Ok(Self::Stdin);
        }
        if path.exists() {
            return Ok(Self::File(path));
        }
        // `git::` and `git://` start addresses.
        if let Some(rest) = text.strip_prefix("git:")
            && !rest.starts_with([':', '/'])
            && let Some((revision, path)) = rest.split_once(':')
        {
            return Ok(Self::Git(revision.to_owned(), path.to_owned()));
        }
        if let Ok(reference) = text.parse() {
            return Ok(Self::Stored(reference));
        }
        // A file that is missing from a folder of the user's is not looked for on the internet.
        let is_in_folder = text.split_once('/').is_some_and(|(first, _)| Path::new(first).is_dir());
        match Pin::named(text) {
            Some(pin) if !is_in_folder => Ok(Self::Named(pin?.into())),
            _ => Ok(Self::File(path)),
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
            Self::Git(revision, path) => write!(f, "git:{revision}:{path}"),
            Self::Stored(reference) => reference.fmt(f),
            Self::Named(pin) => pin.fmt(f),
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

impl FileOptions {
    pub fn hints(&self) -> Hints {
        Hints::new(self.format, self.provider.clone())
    }
}

/// How to read the two versions of an upgrade.
#[derive(Default, clap::Args)]
pub struct PairOptions {
    #[command(flatten)]
    pub files: FileOptions,
    /// Facts about the old version: the provider's Go source, annotations, a plan, a release file or a bridged Pulumi schema
    #[arg(long, value_name = "FILE")]
    from_annotations: Vec<PathBuf>,
    /// The same for the new version
    #[arg(long, value_name = "FILE")]
    to_annotations: Vec<PathBuf>,
    #[command(flatten)]
    pub fetching: Fetching,
}

impl PairOptions {
    pub fn has_annotations(&self) -> bool {
        !self.from_annotations.is_empty() || !self.to_annotations.is_empty()
    }

    pub async fn obtain(&self, old: &Operand, new: &Operand, fetcher: &Fetcher<'_>) -> Result<UnreadPair> {
        ensure!(
            !matches!((old, new), (Operand::Stdin, Operand::Stdin)),
            "only one schema can come from standard input; save the other to a file"
        );
        let (old, new) = tokio::try_join!(
            old.obtain(&self.files, &self.from_annotations, fetcher),
            new.obtain(&self.files, &self.to_annotations, fetcher)
        )?;
        Ok(UnreadPair([old, new]))
    }
}

impl Operand {
    /// The name of the file in the repository, if it is one.
    pub fn file(&self) -> Option<String> {
        match self {
            Self::File(path) => Some(files::shown(path)),
            Self::Git(_, path) => Some(path.clone()),
            Self::Stdin | Self::Stored(_) | Self::Named(_) => None,
        }
    }

    /// With no server to have it, a reference is a name.
    pub async fn resolved(self, fetcher: &Fetcher<'_>) -> Result<Self> {
        match &self {
            Self::Stored(reference) if !fetcher.is_left_to_server(reference).await => {
                let pin = fetcher.pin_for(reference).await.with_context(|| format!("cannot read {self}"))?;
                Ok(Self::Named(pin.into()))
            }
            _ => Ok(self),
        }
    }

    pub fn stored(&self) -> Option<&Reference> {
        if let Self::Stored(reference) = self { Some(reference) } else { None }
    }

    pub fn read_local(&self, format: Option<Format>, limits: Limits) -> Result<Vec<u8>> {
        self.bytes(format, &Budget::new(limits)).with_context(|| format!("cannot read {self}"))
    }

    fn bytes(&self, format: Option<Format>, budget: &Budget) -> Result<Vec<u8>> {
        match self {
            Self::File(path) => files::schema(path, format, budget),
            Self::Stdin => {
                let mut bytes = Vec::new();
                std::io::stdin().read_to_end(&mut bytes)?;
                Ok(bytes)
            }
            Self::Git(revision, path) => {
                Revision::find(revision, Path::new("."))?.schema(path, format, budget)
            }
            Self::Stored(_) | Self::Named(_) => bail!("it is not a file"),
        }
    }

    /// It comes with the annotations that the server has for it, and those in `annotation_files` follow them.
    pub async fn obtain(
        &self,
        options: &FileOptions,
        annotation_files: &[PathBuf],
        fetcher: &Fetcher<'_>,
    ) -> Result<Unread> {
        let (remote, hints, operand) = (fetcher.remote, options.hints(), self.clone());
        let obtain = async {
            match self {
                Self::Stored(reference) => Ok(remote.fetch(reference).await?.1),
                Self::Named(pin) => fetcher.obtain(pin, Trust::Known, hints).await,
                Self::File(_) | Self::Stdin | Self::Git(..) => {
                    let format = hints.format;
                    let bytes = remote.run(move |budget| operand.bytes(format, budget)).await??;
                    Ok(Unparsed::new(bytes.into(), hints))
                }
            }
        };
        let unparsed = obtain.await.with_context(|| format!("cannot read {self}"))?;
        Ok(Unread { name: self.to_string(), unparsed, annotation_files: annotation_files.to_vec() })
    }
}

/// The facts in a file, or in the directory of a provider's source, under its name.
pub fn read_annotations(path: &Path, schema: &Schema, budget: &Budget) -> Result<Attached> {
    let read = || {
        anyhow::Ok(if path.is_dir() {
            Annotations::from_source(&Checkout(path), schema, budget)?
        } else {
            Annotations::read(&std::fs::read(path)?, schema, budget)?
        })
    };
    let annotations = read().with_context(|| format!("cannot take annotations from {}", path.display()))?;
    // `.` has no name of its own.
    let named = if path.file_name().is_some() { path } else { &path.canonicalize()? };
    Ok(Attached { source: named.file_name().unwrap_or_default().display().to_string(), annotations })
}
