//! Schemas on disk.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;

use crate::input::{Document, InputError};

/// A file's bytes, or the documents of all YAML and JSON files below a directory as one JSON array.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    if !path.is_dir() {
        return Ok(fs::read(path)?);
    }
    let mut all = Vec::new();
    for file in manifests_below(path)? {
        all.extend(documents(&file).with_context(|| format!("in {}", file.display()))?);
    }
    ensure!(!all.is_empty(), "the directory holds no .yaml, .yml or .json document");
    Ok(serde_json::to_vec(&all)?)
}

fn documents(file: &Path) -> Result<Vec<Box<RawValue>>> {
    match Document::new(&fs::read(file)?) {
        Ok(document) => Ok(document.several()?.into_iter().map(ToOwned::to_owned).collect()),
        Err(InputError::Empty) => Ok(Vec::new()),
        Err(error) => Err(error.into()),
    }
}

/// In order of name. Hidden entries, and links to directories, are passed over.
fn manifests_below(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir)? {
        let (entry, path) = entry.map(|entry| (entry.file_type(), entry.path()))?;
        match path.extension().and_then(|extension| extension.to_str()) {
            _ if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) => {}
            _ if entry?.is_dir() => files.extend(manifests_below(&path)?),
            Some("yaml" | "yml" | "json") => files.push(path),
            _ => {}
        }
    }
    files.sort();
    Ok(files)
}
