//! Schemas and documents on disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{self, Format, InstalledDocuments, PROJECTS, ReadError};
use schemagate_engine::read::{File, InputError};

/// What a report calls it.
const STANDARD_INPUT: &str = "<stdin>";

/// One upload that stands for a directory, or for a file and those that it refers to.
pub fn schema(path: &Path, format: Option<Format>, budget: &Budget) -> Result<Vec<u8>> {
    if !path.is_dir() {
        let name = path.file_name().unwrap_or_default().display().to_string();
        let neighbours = |name: &str| {
            let neighbour = path.with_file_name(name);
            neighbour.is_file().then(|| fs::read(neighbour).ok())?
        };
        return Ok(formats::gather(File::new(name, fs::read(path)?), &neighbours, budget)?);
    }
    if formats::is_whole_folder(&|name| path.join(name).is_file()) {
        let mut files = Vec::new();
        whole_folder(path, "", &mut files, &mut budget.limits.max_file_bytes())?;
        return Ok(formats::pack(&files, budget)?);
    }
    if let Some(upload) =
        formats::pack_folder(&|way, is_wanted| in_folder(&path.join(way), is_wanted), format, budget)
    {
        return Ok(upload?);
    }
    let read = |file: PathBuf| {
        let name = shown(&file);
        Ok(File::new(&name, fs::read(&file).with_context(|| format!("in {name}"))?))
    };
    let files: Vec<File> =
        below(path, &formats::is_schema_file)?.into_iter().map(read).collect::<Result<_>>()?;
    Ok(formats::pack(&files, budget)?)
}

/// The wanted files that stand directly in a directory, if there is one.
fn in_folder(dir: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<File>, ReadError> {
    let read = || {
        let mut files = Vec::new();
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            if is_wanted(&name) && entry.path().is_file() {
                files.push(File::new(name, fs::read(entry.path())?));
            }
        }
        files.sort_by(|a, b| a.name.cmp(&b.name));
        io::Result::Ok(files)
    };
    if !dir.is_dir() {
        return Ok(Vec::new());
    }
    read().map_err(|error| InputError::at(shown(dir), error.to_string()).into())
}

/// Adds every file but those of hidden directories, as long as there is `room`. Links are followed, as Helm does.
fn whole_folder(top: &Path, within: &str, files: &mut Vec<File>, room: &mut usize) -> Result<()> {
    const MAX_DEPTH: usize = 32;
    ensure!(within.matches('/').count() < MAX_DEPTH, "{within} is nested too deeply, or links to itself");
    let mut paths: Vec<PathBuf> =
        fs::read_dir(top.join(within))?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    for path in paths {
        let own_name = path.file_name().unwrap_or_default().display().to_string();
        let name = format!("{within}{own_name}");
        if path.is_file() {
            let size = usize::try_from(path.metadata()?.len())?;
            *room =
                room.checked_sub(size).context("the directory holds more than the limit (--max-file-mib)")?;
            files.push(File::new(&name, fs::read(&path).with_context(|| format!("in {name}"))?));
        } else if path.is_dir() && !own_name.starts_with('.') {
            whole_folder(top, &format!("{name}/"), files, room)?;
        }
    }
    Ok(())
}

/// The given files, and below the given directories those that may be documents for `format`.
pub fn documents(paths: &[PathBuf], format: Format, allow_empty: bool) -> Result<Vec<File>> {
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    let read = |path: &Path| {
        fs::read(path).map(|bytes| File::new(shown(path), bytes)).with_context(|| cannot_read(path))
    };
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    for path in paths {
        if is_standard_input(path) {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            files.push(File::new(STANDARD_INPUT, bytes));
        } else if path.is_dir() {
            let found = search(path, format).with_context(|| cannot_read(path))?;
            ensure!(
                allow_empty || !found.is_empty(),
                "{} holds no file that could be checked against a {format} schema; if that is right, use --allow-empty",
                path.display()
            );
            // A link may lead nowhere, or to a directory.
            for path in found.iter().filter(|path| path.is_file() && seen.insert(shown(path))) {
                files.push(read(path)?.found());
            }
        } else {
            files.push(read(path)?);
        }
    }
    Ok(files)
}

/// The files below `dir` that may be documents, and what is installed beside them.
fn search(dir: &Path, format: Format) -> Result<Vec<PathBuf>> {
    let mut found = below(dir, &|name| format.reader().is_document(name))?;
    if let Some(hidden) = format.reader().hidden_document() {
        let beside: BTreeSet<PathBuf> = found.iter().map(|path| path.with_file_name(hidden)).collect();
        found.extend(beside.into_iter().filter(|path| path.is_file()));
    }
    if let Some(InstalledDocuments { folder, is_wanted }) = format.reader().installed_documents() {
        let beside: BTreeSet<PathBuf> = found.iter().map(|path| path.with_file_name(folder)).collect();
        for installed in beside.iter().filter(|installed| installed.is_dir()) {
            found.extend(below(installed, &is_wanted)?);
        }
    }
    Ok(found)
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

/// The code below `dir`, with the lock files and installed modules beside it, named from `dir` down.
pub fn project(dir: &Path) -> Result<Vec<File>> {
    let mut paths = below(dir, &|name| PROJECTS.is_code(name))
        .with_context(|| format!("cannot read {}", dir.display()))?;
    ensure!(
        !paths.is_empty(),
        "{} holds no {}; give the folder that does",
        dir.display(),
        PROJECTS.code_noun()
    );
    for module in paths.iter().filter_map(|path| path.parent()).map(Path::to_owned).collect::<BTreeSet<_>>() {
        for companion in PROJECTS.companions().iter().map(|name| module.join(name)) {
            if companion.is_dir() {
                paths.extend(
                    below(&companion, &|_| true)?
                        .into_iter()
                        .filter(|path| PROJECTS.is_project_file(&shown(path))),
                );
            } else if companion.is_file() {
                paths.push(companion);
            }
        }
    }
    let read = |path: PathBuf| {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(File::new(path.strip_prefix(dir)?.display().to_string(), bytes))
    };
    paths.into_iter().map(read).collect()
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
