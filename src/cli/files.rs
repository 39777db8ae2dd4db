//! Schemas and documents on disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;

use crate::documents::terraform::{INSTALLED, LOCK_FILE, is_code, is_project_file};
use crate::documents::{File, is_candidate};
use crate::formats::Format;
use crate::input::{Document, InputError};

/// A file's bytes, or the documents of all YAML and JSON files below a directory as one JSON array.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    if !path.is_dir() {
        return Ok(fs::read(path)?);
    }
    let files = below(path, &|name| is_candidate(name, Format::Crd))?;
    bundle(files.into_iter().map(|file| (shown(&file), fs::read(&file).map_err(Into::into))))
}

/// The documents of several named files as one JSON array.
pub fn bundle(files: impl Iterator<Item = (String, Result<Vec<u8>>)>) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    for (name, bytes) in files {
        all.extend(bytes.and_then(|bytes| manifests(&bytes)).with_context(|| format!("in {name}"))?);
    }
    ensure!(!all.is_empty(), "the directory holds no .yaml, .yml or .json document");
    Ok(serde_json::to_vec(&all)?)
}

/// The given files, and below the given directories those that may be documents for `format`.
pub fn documents(paths: &[PathBuf], format: Format) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = |path: &Path| format!("cannot read {}", path.display());
        let found = match path.is_dir() {
            true => below(path, &|name| is_candidate(name, format)).with_context(|| cannot_read(path))?,
            false => vec![path.clone()],
        };
        ensure!(
            !found.is_empty(),
            "{} holds no file that could be checked against a {format} schema",
            path.display()
        );
        for path in found {
            let bytes = fs::read(&path).with_context(|| cannot_read(&path))?.into();
            files.push(File { name: shown(&path), bytes });
        }
    }
    Ok(files)
}

pub fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

/// The Terraform code below `dir`, with the lock files and installed modules beside it, named from `dir` down.
pub fn project(dir: &Path) -> Result<Vec<File>> {
    let mut paths = below(dir, &is_code).with_context(|| format!("cannot read {}", dir.display()))?;
    ensure!(!paths.is_empty(), "{} holds no Terraform configuration", dir.display());
    for module in paths.iter().filter_map(|path| path.parent()).map(Path::to_owned).collect::<BTreeSet<_>>() {
        paths.extend(Some(module.join(LOCK_FILE)).filter(|lock| lock.is_file()));
        if module.join(INSTALLED).is_dir() {
            paths.extend(
                below(&module.join(INSTALLED), &|_| true)?
                    .into_iter()
                    .filter(|path| is_project_file(&shown(path))),
            );
        }
    }
    let read = |path: PathBuf| {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?.into();
        Ok(File { name: path.strip_prefix(dir)?.display().to_string(), bytes })
    };
    paths.into_iter().map(read).collect()
}

fn manifests(bytes: &[u8]) -> Result<Vec<Box<RawValue>>> {
    match Document::new(bytes) {
        Ok(document) => Ok(document.several()?.into_iter().map(ToOwned::to_owned).collect()),
        Err(InputError::Empty) => Ok(Vec::new()),
        Err(error) => Err(error.into()),
    }
}

/// In order of name. Hidden entries, and links to directories, are passed over.
pub fn below(dir: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let (name, is_dir) = (entry.file_name().display().to_string(), entry.file_type()?.is_dir());
        if is_dir && !name.starts_with('.') {
            files.extend(below(&entry.path(), is_wanted)?);
        } else if !name.starts_with('.') && is_wanted(&name) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
