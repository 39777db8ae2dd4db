//! Files as they are at another revision.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use schemagate_engine::budget::Budget;
use schemagate_engine::formats;
use schemagate_engine::read::{File, InputError};

/// A revision that is known to exist, by its commit id.
pub struct Revision(String);

impl Revision {
    pub fn find(name: &str, dir: &Path) -> Result<Self> {
        let id = git(dir, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let id = id.with_context(|| {
            format!("there is no revision {name:?}; a shallow clone has to fetch it first")
        })?;
        Ok(Self(String::from_utf8(id)?.trim().to_owned()))
    }

    /// A file, or one upload that stands for a directory.
    pub fn schema(&self, path: &str, budget: &Budget) -> Result<Vec<u8>> {
        let (here, path) = (Path::new("."), path.trim_start_matches("./").trim_end_matches('/'));
        let listed = String::from_utf8(git(
            here,
            &["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", &self.0, "--", path],
        )?)?;
        let names: Vec<&str> = listed.split_terminator('\0').collect();
        ensure!(!names.is_empty(), "the revision has no such path");
        if names == [path] {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let file = File::new(name, self.blob(here, path)?);
            let neighbours = |name: &str| self.blob(here, &format!("{folder}{name}")).ok();
            return Ok(formats::gather(file, &neighbours, budget)?);
        }
        let within = |name: &str| name.strip_prefix(&format!("{path}/")).unwrap_or(name).to_owned();
        if formats::is_whole_folder(&|mark| names.iter().any(|name| within(name) == mark)) {
            let read = |name: &&str| Ok(File::new(within(name), self.blob(here, name)?));
            return Ok(formats::pack(&names.iter().map(read).collect::<Result<Vec<_>>>()?, budget)?);
        }
        let folders = |way: &str, is_wanted: &dyn Fn(&str) -> bool| {
            let folder = formats::within_folders(path, way);
            self.in_folder(&folder, is_wanted)
                .map_err(|error| InputError::at(folder, format!("{error:#}")).into())
        };
        if let Some(upload) = formats::pack_folder(&folders, budget) {
            return Ok(upload?);
        }
        let is_wanted = |name: &&str| {
            formats::is_schema_file(name) && !name.strip_prefix(path).unwrap_or(name).contains("/.")
        };
        let read =
            |name: &str| Ok(File::new(name, self.blob(here, name).with_context(|| format!("in {name}"))?));
        let files: Vec<File> = names.into_iter().filter(is_wanted).map(read).collect::<Result<_>>()?;
        Ok(formats::pack(&files, budget)?)
    }

    /// The wanted files that stand directly in a folder. One that is outside the repository has none.
    fn in_folder(&self, folder: &str, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<File>> {
        let (here, folder) = (Path::new("."), if folder.is_empty() { "." } else { folder });
        let listing =
            git(here, &["ls-tree", "--full-tree", "-z", "--name-only", &format!("{}:./{folder}", self.0)]);
        let listed = String::from_utf8(listing.unwrap_or_default())?;
        let read = |name: &str| Ok(File::new(name, self.blob(here, &format!("{folder}/{name}"))?));
        listed.split_terminator('\0').filter(|name| is_wanted(name)).map(read).collect()
    }

    fn blob(&self, dir: &Path, path: &str) -> Result<Vec<u8>> {
        git(dir, &["cat-file", "blob", &format!("{}:./{path}", self.0)])
    }

    /// The file at `path` below `dir`, unless the revision has none.
    pub fn file(&self, dir: &Path, path: &str) -> Result<Option<Vec<u8>>> {
        let is_there =
            !git(dir, &["--literal-pathspecs", "ls-tree", "--name-only", &self.0, "--", path])?.is_empty();
        is_there.then(|| self.blob(dir, path)).transpose()
    }
}

fn git(dir: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git")
        .current_dir(dir)
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .context("cannot run git")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
