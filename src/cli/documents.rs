//! `impact` and `migrate`. Only schemas are fetched: the user's files never leave this machine.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::OptionFuture;
use schemagate_engine::apply::impact::{CallChoice, Options};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::read::File;
use schemagate_engine::use_cases::{Catalog, Migrated, MigrationOptions};
use schemagate_engine::version::Scheme;
use schemagate_engine::{read, use_cases};
use tempfile::{NamedTempFile, TempPath};

use super::client::Server;
use super::operand::{Operand, PairOptions};
use super::reporting::{Reporting, exit_for};
use super::terminal::Output;
use super::{Exit, bumps, files};
use crate::options::PlatformOptions;
use crate::render::{Heading, MigrationText};

#[derive(clap::Args)]
struct DocumentInputs {
    /// States, plans, code, manifests or configs, directories to search for them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show strings from the documents too, unless they are marked as sensitive
    #[arg(long)]
    show_values: bool,
    /// Pass even if nothing was checked, or something of the schema's own provider or group was skipped
    #[arg(long)]
    allow_empty: bool,
    /// For a Terraform module, a call of it: module.NAME, FOLDER:module.NAME or a source [default: recognised]
    #[arg(long = "call", value_name = "CALL")]
    calls: Vec<CallChoice>,
    #[command(flatten)]
    schemas: PairOptions,
    #[command(flatten)]
    platform: PlatformOptions,
    #[command(flatten)]
    server: Server,
}

impl DocumentInputs {
    fn options(&self) -> Options {
        Options {
            allow_empty: self.allow_empty,
            calls: self.calls.clone(),
            ..Options::new(self.platform.into(), self.show_values)
        }
    }

    /// What reads it second would find it empty.
    fn ensure_one_reader_of_stdin(&self, schemas: [Option<&Operand>; 2], edited: &[PathBuf]) -> Result<()> {
        let schemas = schemas.into_iter().flatten().filter(|schema| matches!(schema, Operand::Stdin));
        let documents = self.paths.iter().chain(edited).filter(|path| files::is_standard_input(path));
        ensure!(
            schemas.count() + documents.count() <= 1,
            "standard input (-) can be read only once; save the rest to files"
        );
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Impact {
    /// The version that the documents were written for: a file, a name to fetch, or namespace/name@version
    #[arg(long, value_name = "SCHEMA", required_unless_present = "base")]
    from: Option<Operand>,
    /// In place of two versions: find, fetch and check every dependency that was bumped since this revision
    #[arg(long, value_name = "git:REV", conflicts_with_all = ["from", "to", "edited", "from_annotations", "to_annotations"])]
    base: Option<String>,
    /// The version to go to [default: the same, to check an edit]
    #[arg(long, value_name = "SCHEMA")]
    to: Option<Operand>,
    /// The successor of the documents, to check in their place and for changed immutable values
    #[arg(long, value_name = "PATH")]
    edited: Vec<PathBuf>,
    #[command(flatten)]
    inputs: DocumentInputs,
    #[command(flatten)]
    reporting: Reporting,
}

impl Impact {
    pub fn base(&self) -> Option<&str> {
        self.base.as_deref()
    }

    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let Self { from, base, to, edited, inputs, reporting } = self;
        let title = match &from {
            Some(from) => format!("{from} to {}", to.as_ref().unwrap_or(from)),
            None => format!("the bumps since {}", base.as_deref().unwrap_or_default()),
        };
        let (remote, options) = (inputs.server.remote(limits), inputs.options());
        let check = async {
            let fetcher = inputs.schemas.fetching.open(remote);
            let Some(from) = from else {
                let [dir] = &inputs.paths[..] else {
                    bail!("--base takes one directory; give one that holds them all")
                };
                return bumps::check(dir, &base.unwrap_or_default(), &fetcher, &options).await;
            };
            inputs.ensure_one_reader_of_stdin([Some(&from), to.as_ref()], &edited)?;
            let from = from.resolved(&fetcher).await?;
            let to = OptionFuture::from(to.map(|to| to.resolved(&fetcher))).await.transpose()?;
            let unread = inputs.schemas.obtain(&from, to.as_ref().unwrap_or(&from), &fetcher).await?;
            let search = |format| {
                let documents = files::documents(&inputs.paths, format, inputs.allow_empty)?;
                // With no edited file, the documents would be checked in their place.
                Ok([documents, files::documents(&edited, format, false)?])
            };
            let (pair, [documents, edited]) = unread.read_with_files(search, remote).await?;
            let stretch = from.stored().map(|from| from.stretch(to.as_ref().and_then(Operand::stored)));
            let check = move |options: &Options, budget: &Budget| {
                use_cases::impact(&pair, &documents, &edited, options, budget)
            };
            Ok(use_cases::with_hindsight(&remote, stretch, options, check).await?.into())
        };
        reporting.show(Heading { title, ..Heading::default() }, check).await
    }
}

#[derive(clap::Args)]
pub struct Migrate {
    /// The version that the documents were written for: a file, a name to fetch, or namespace/name@version
    #[arg(long, value_name = "SCHEMA")]
    from: Operand,
    /// The version to go to
    #[arg(long, value_name = "SCHEMA")]
    to: Operand,
    /// The number of that version, for the constraints in code [default: the one that --to names]
    #[arg(long, value_name = "VERSION", value_parser = version_number)]
    to_version: Option<String>,
    /// Drop saved values that have no place in the new version, even if they are not empty
    #[arg(long)]
    allow_loss: bool,
    /// Replace the files, and keep each original beside it as NAME.before-migration
    #[arg(long)]
    write: bool,
    /// Write the one migrated document to this new file
    #[arg(long, value_name = "FILE", conflicts_with = "write")]
    out: Option<PathBuf>,
    /// With json, the migrated documents are printed too, unmasked
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    inputs: DocumentInputs,
}

impl Migrate {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let Self { from, to, to_version, allow_loss, write, out, output, inputs } = self;
        inputs.ensure_one_reader_of_stdin([Some(&from), Some(&to)], &[])?;
        let is_piped = inputs.paths.iter().any(|path| files::is_standard_input(path));
        ensure!(!(write && is_piped), "--write cannot replace standard input; use --out");
        let remote = inputs.server.remote(limits);
        let fetcher = inputs.schemas.fetching.open(remote);
        let (from, to) = tokio::try_join!(from.resolved(&fetcher), to.resolved(&fetcher))?;
        let pair = inputs.schemas.obtain(&from, &to, &fetcher).await?.read(remote).await?;
        let originals = files::documents(&inputs.paths, pair.format, inputs.allow_empty)?;
        ensure!(
            out.is_none() || originals.len() == 1,
            "--out takes one document, and there are {}; give just one, or use --write",
            originals.len()
        );
        let (files, options) = (originals.clone(), inputs.options());
        let named = match &to {
            Operand::Named(pin) => pin.version.clone(),
            other => other.stored().map(|stored| stored.version.as_str().to_owned()),
        };
        let wishes = MigrationOptions { allow_loss, version: to_version.or(named) };
        let migration =
            remote.run(move |budget| use_cases::migrate(&pair, &files, &wishes, &options, budget)).await?;

        if let (Some(out), [original], [migrated]) = (&out, &originals[..], &migration.documents[..]) {
            let content = migrated.content.as_ref().map(String::as_bytes);
            ensure!(
                content.is_some() || migrated.edits.is_empty(),
                "the edits to this kind of document can only be listed; leave out --out, and make them yourself"
            );
            create(out, content.unwrap_or(&original.bytes))
                .with_context(|| format!("cannot write {}", out.display()))?;
        } else if write {
            replace_all(&originals, &migration.documents)?;
        }
        output
            .print(&migration, MigrationText { migration: &migration, is_written: write || out.is_some() })?;
        Ok(exit_for(&migration.remaining, false))
    }
}

fn version_number(text: &str) -> Result<String> {
    ensure!(Scheme::Semver.parse(text).is_some(), "it is not a version such as 3.0.2");
    Ok(text.to_owned())
}

/// A file that only its owner can read, or on Windows those whom its folder admits. One that exists is never touched.
fn create(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(content)?;
    file.sync_all()
}

/// The edits to one file may rest on those to another, so none is replaced until all are ready.
fn replace_all(originals: &[File], documents: &[Migrated]) -> Result<()> {
    let cannot_write = |original: &File| format!("cannot write {}", original.name);
    // Links may lead to one file from several modules.
    let mut staged: BTreeMap<PathBuf, (&File, &str, TempPath)> = BTreeMap::new();
    for (original, content) in
        originals.iter().zip(documents).filter_map(|(file, new)| Some((file, new.content.as_deref()?)))
    {
        let (path, temporary) = stage(original, content).with_context(|| cannot_write(original))?;
        if let Some((other, its_content, _)) = staged.insert(path, (original, content, temporary)) {
            ensure!(
                its_content == content,
                "{} and {} are one file, and need different edits; give only one of them",
                other.name,
                original.name
            );
        }
    }
    for (path, (original, ..)) in &staged {
        back_up(path, &original.bytes).with_context(|| cannot_write(original))?;
    }
    for (path, (original, _, temporary)) in staged {
        temporary.persist(path).with_context(|| cannot_write(original))?;
    }
    Ok(())
}

/// The file's real path, and its successor beside it, with the same permissions.
fn stage(original: &File, content: &str) -> Result<(PathBuf, TempPath)> {
    ensure!(!read::is_compressed(&original.bytes), "it is compressed; use --out");
    let path = fs::canonicalize(&original.name)?;
    ensure!(fs::read(&path)? == original.bytes, "it was changed in the meantime; run this again");
    let mut temporary = NamedTempFile::new_in(path.parent().context("it has no directory")?)?;
    temporary.write_all(content.as_bytes())?;
    temporary.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
    temporary.as_file().sync_all()?;
    Ok((path, temporary.into_temp_path()))
}

fn back_up(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let mut result = create(&path.with_added_extension("before-migration"), content);
    for attempt in 2.. {
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) {
            break;
        }
        result = create(&path.with_added_extension(format!("before-migration-{attempt}")), content);
    }
    result
}
