//! The files of a pull request's checkout. Its author may have put links anywhere, so none is followed out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use schemagate_engine::budget::Limits;
use schemagate_engine::formats::{PROJECTS, is_looked_at};
use schemagate_engine::read::File;

use super::{files, git};

pub struct WorkingTree {
    /// Those that git lists, named from the top of the repository.
    pub files: Vec<File>,
    /// Those that no revision has: the files of submodules, and the modules that `init` has installed.
    pub additions: Vec<File>,
    /// The links that lead out of it, and the files beyond the limit.
    pub left_out: BTreeSet<String>,
}

struct Reading {
    /// With no link in it.
    top: PathBuf,
    listed: BTreeSet<String>,
    limits: Limits,
    left_out: BTreeSet<String>,
}

impl WorkingTree {
    pub fn read(top: &Path, limits: Limits) -> Result<Self> {
        let (listed, top) = (git::checked_out(top)?, top.canonicalize()?);
        let mut reading = Reading { top, listed: listed.clone(), limits, left_out: BTreeSet::new() };
        let files = reading.files(&listed)?;

        let code = files.iter().filter(|file| PROJECTS.is_code(&file.name));
        let modules: BTreeSet<&Path> = code.filter_map(|file| Path::new(&file.name).parent()).collect();
        let installed =
            modules.iter().flat_map(|module| PROJECTS.companions().iter().map(|name| module.join(name)));
        let mut added = BTreeSet::new();
        for folder in installed {
            added.extend(reading.below(&folder)?.into_iter().filter(|name| PROJECTS.is_project_file(name)));
        }
        for submodule in listed.iter().filter(|name| !is_among(&files, name)) {
            added.extend(reading.below(Path::new(submodule))?);
        }
        let additions = reading.files(&(&added - &listed))?;
        Ok(Self { files, additions, left_out: reading.left_out })
    }
}

fn is_among(sorted: &[File], name: &str) -> bool {
    sorted.binary_search_by_key(&name, |file| &file.name).is_ok()
}

impl Reading {
    fn files(&mut self, names: &BTreeSet<String>) -> Result<Vec<File>> {
        let listing = names.iter().map(String::as_str).collect();
        let mut files = Vec::new();
        for name in names.iter().filter(|name| is_looked_at(name, &listing)) {
            // A file may have been deleted, and a link may lead nowhere.
            let Ok(path) = self.top.join(name).canonicalize() else { continue };
            // What git ignores may be a secret, as may its own folder.
            let is_inside = self.name_of(&path).is_some_and(|own| own == *name || self.listed.contains(&own));
            let metadata = path.metadata()?;
            if !is_inside || metadata.len() > self.limits.max_file_bytes() as u64 {
                self.left_out.insert(name.clone());
            } else if metadata.is_file() {
                files.push(File::new(name, fs::read(&path).with_context(|| format!("cannot read {name}"))?));
            }
        }
        Ok(files)
    }

    /// The files below a path, if that is a folder with no link on the way.
    fn below(&self, folder: &Path) -> Result<Vec<String>> {
        let path = self.top.join(folder);
        if !path.is_dir() || path.canonicalize()? != path {
            return Ok(Vec::new());
        }
        Ok(files::below(&path, &|_| true)?.iter().filter_map(|file| self.name_of(file)).collect())
    }

    fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.top).ok()?.iter().map(|part| part.to_string_lossy());
        Some(Vec::from_iter(parts).join("/"))
    }
}

/// The files of a revision with the `additions` that it lacks, in order of name.
pub fn completed(files: Vec<File>, additions: &[File]) -> Vec<File> {
    let by_name: BTreeMap<String, File> =
        additions.iter().cloned().chain(files).map(|file| (file.name.clone(), file)).collect();
    by_name.into_values().collect()
}
