//! What git knows of a repository: its files, and how they are at another revision.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{self, Format};
use schemagate_engine::read::{File, InputError};

const LINK_MODE: &str = "120000";

/// A revision that is known to exist, by its commit id.
#[derive(PartialEq, Eq)]
pub struct Revision(String);

impl Revision {
    pub fn find(name: &str, dir: &Path) -> Result<Self> {
        let name = name.strip_prefix("git:").unwrap_or(name);
        let id = git(dir, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let id = id.with_context(|| match git(dir, &["rev-parse", "--git-dir"]) {
            Ok(_) => format!(
                "there is no revision {name:?}; check its spelling, or in a shallow clone fetch it first"
            ),
            Err(_) => format!("the revision {name:?} cannot be looked up; run this in a git checkout"),
        })?;
        Ok(Self(String::from_utf8(id)?.trim().to_owned()))
    }

    /// Where the history of `HEAD` left this revision's, unless it has all of that or the clone is too shallow to say.
    pub fn fork_point(&self, dir: &Path) -> Option<Self> {
        let id = git(dir, &["merge-base", &self.0, "HEAD"]).ok()?;
        Some(Self(String::from_utf8(id).ok()?.trim().to_owned())).filter(|fork| fork != self)
    }

    pub fn id(&self) -> &str {
        &self.0
    }

    /// The wanted files of the whole repository, in two processes. A link counts only if it stays within it.
    pub fn files(&self, top: &Path, is_wanted: impl Fn(&str, &BTreeSet<&str>) -> bool) -> Result<Vec<File>> {
        let listed = git(top, &["ls-tree", "-r", "-z", &self.0])?;
        let listed = String::from_utf8_lossy(&listed);
        let entries: Vec<(&str, &str)> =
            listed.split_terminator('\0').filter_map(|entry| entry.split_once('\t')).collect();
        let listing = entries.iter().map(|(_, name)| *name).collect();

        let (mut names, mut requests) = (Vec::new(), String::new());
        for (about, name) in entries.into_iter().filter(|(_, name)| is_wanted(name, &listing)) {
            match about.split(' ').collect::<Vec<_>>()[..] {
                [LINK_MODE, ..] if name.contains(['\n', '\r']) => continue,
                [LINK_MODE, ..] => requests += &format!("{}:{name}\n", self.0),
                [_, "blob", id] => requests += &format!("{id}\n"),
                _ => continue,
            }
            names.push(name);
        }
        let blobs = blobs(top, &requests)?;
        Ok(names.into_iter().zip(blobs).filter_map(|(name, blob)| Some(File::new(name, blob?))).collect())
    }

    /// A file, or one upload that stands for a directory.
    pub fn schema(&self, path: &str, format: Option<Format>, budget: &Budget) -> Result<Vec<u8>> {
        let (here, path) = (Path::new("."), path.trim_start_matches("./").trim_end_matches('/'));
        let listed = String::from_utf8(git(
            here,
            &["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", &self.0, "--", path],
        )?)?;
        let names: Vec<&str> = listed.split_terminator('\0').collect();
        ensure!(
            !names.is_empty(),
            "the revision has no such path; `git ls-tree -r REVISION` lists what it has"
        );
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
        if let Some(upload) = formats::pack_folder(&folders, format, budget) {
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
        let tree = format!("{}:./{folder}", self.0);
        let listed = String::from_utf8(
            git(here, &["ls-tree", "--full-tree", "-z", "--name-only", &tree]).unwrap_or_default(),
        )?;
        let names: Vec<&str> = listed.split_terminator('\0').filter(|name| is_wanted(name)).collect();
        let requests: Vec<String> = names.iter().map(|name| format!("{tree}/{name}")).collect();
        ensure!(!requests.iter().any(|request| request.contains(['\n', '\r'])), "a name holds a line break");
        let blobs = blobs(here, &requests.iter().flat_map(|request| [request, "\n"]).collect::<String>())?;
        Ok(names.into_iter().zip(blobs).filter_map(|(name, blob)| Some(File::new(name, blob?))).collect())
    }

    fn blob(&self, dir: &Path, path: &str) -> Result<Vec<u8>> {
        git(dir, &["cat-file", "blob", &format!("{}:./{path}", self.0)])
    }
}

/// The top of the repository that `dir` lies in, and the way down from there: empty, or with a last slash.
pub fn locate(dir: &Path) -> Result<(PathBuf, String)> {
    let answer = String::from_utf8(git(dir, &["rev-parse", "--show-toplevel", "--show-prefix"])?)?;
    let (top, folder) = answer.split_once('\n').context("git does not say where the repository is")?;
    Ok((top.into(), folder.trim_end_matches('\n').to_owned()))
}

/// The paths in the checkout that are tracked, or are new and not ignored. A submodule is one path.
pub fn checked_out(top: &Path) -> Result<BTreeSet<String>> {
    let listed = git(top, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect())
}

/// The top of the repository that tracks a file, and its name from there.
pub fn tracked(file: &Path) -> Option<(PathBuf, String)> {
    let file = std::path::absolute(file).ok()?;
    let (top, folder) = locate(file.parent()?).ok()?;
    let name = folder + file.file_name()?.to_str()?;
    git(&top, &["--literal-pathspecs", "ls-files", "--error-unmatch", "--", &name]).ok()?;
    Some((top, name))
}

/// The content for each line of `requests`, unless that is a link which leads to no file of the revision.
fn blobs(top: &Path, requests: &str) -> Result<Vec<Option<Bytes>>> {
    // From a file, git can take its input while nobody has read its output yet.
    let mut input = tempfile::tempfile()?;
    input.write_all(requests.as_bytes())?;
    input.rewind()?;
    let mut rest = Bytes::from(git_with(top, &["cat-file", "--batch", "--follow-symlinks"], input.into())?);
    let mut blobs = Vec::new();
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let header = String::from_utf8_lossy(&rest.split_to(end + 1)[..end]).into_owned();
        let Some((about, size)) =
            header.rsplit_once(' ').and_then(|(about, size)| Some((about, size.parse().ok()?)))
        else {
            bail!("the clone lacks a file of that revision; git says: {header}");
        };
        ensure!(rest.len() > size, "git's output is cut short");
        let content = rest.split_to(size + 1).slice(..size);
        blobs.push(about.ends_with(" blob").then_some(content));
    }
    Ok(blobs)
}

fn git(dir: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    git_with(dir, arguments, Stdio::null())
}

fn git_with(dir: &Path, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    // A hook is given this alone, which would make the top of the repository of whichever folder git is run in.
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        command.env_remove("GIT_DIR");
    }
    let output = command.current_dir(dir).args(arguments).stdin(input).output().context("cannot run git")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
