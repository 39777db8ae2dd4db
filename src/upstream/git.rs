//! Repositories, through the user's `git`, which brings their credentials, proxies and `insteadOf` rules.
//!
//! Nothing is checked out. A commit is fetched into an empty repository, and leaves it as an archive.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use bytes::Bytes;
use schemagate_engine::origin::Location;
use tempfile::TempDir;
use tokio::sync::Semaphore;

use super::Visit;
use super::cache::Life;
use super::program::{self, TooMuchOutput};
use crate::http;

const AT_ONCE: usize = 8;
const HEAD: &str = "HEAD";
const TAGS: &str = "refs/tags/";
/// The lengths of a commit's id, from the shortest that git takes, by SHA-1 and by SHA-256.
const ID_LENGTHS: [usize; 3] = [4, 40, 64];
const SIZE_POLL: Duration = Duration::from_millis(500);

/// A hook is run with these set, and they would lead git to the user's own repository.
const OF_ANOTHER_REPOSITORY: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];
/// These outrank a repository's own attributes, which could hide files or run the user's filters.
const VERBATIM: &str = "* -export-ignore -export-subst -filter -text -ident -working-tree-encoding\n";
const PASSING_FAULTS: [&str; 6] =
    ["error: 429", "error: 50", "early EOF", "RPC failed", "reset by peer", "timed out"];

pub struct Turns(Semaphore);

impl Default for Turns {
    fn default() -> Self {
        Self(Semaphore::new(AT_ONCE))
    }
}

pub async fn tags(visit: Visit<'_>, repository: &Location) -> Result<Vec<String>> {
    let references = references(visit, repository).await?;
    Ok(references.keys().filter_map(|name| name.strip_prefix(TAGS)).map(str::to_owned).collect())
}

/// Some of the files of a commit, or by default all.
#[derive(Debug, Default)]
pub struct Selection {
    pub patterns: &'static [&'static str],
    /// A folder that is left out if the files are too large with it.
    pub dispensable: Option<&'static str>,
}

/// A compressed tar archive. The revision is by default the remote's own.
pub async fn snapshot(
    visit: Visit<'_>,
    repository: &Location,
    revision: Option<&str>,
    selection: Selection,
) -> Result<Bytes> {
    ensure_reachable(visit, repository)?;
    let (commit, reference) = resolve(visit, repository, revision.unwrap_or(HEAD)).await?;
    let archive = async {
        let scratch = Scratch::new(visit, repository).await?;
        scratch.fetch(&commit, reference.as_deref()).await?;
        let tar = scratch.archive(&commit, &selection).await?;
        visit.work(move |_| Ok(zstd::encode_all(&*tar, 1)?.into())).await
    };
    let key = format!("git {repository} {commit} {selection:?}");
    visit.upstream.cache.remember(&key, Life::Forever, Box::pin(archive)).await
}

/// The id of a commit, and the full name that it has on the remote. What the caller wrote goes no further than here.
async fn resolve(
    visit: Visit<'_>,
    repository: &Location,
    revision: &str,
) -> Result<(String, Option<String>)> {
    if is_id(revision) && ID_LENGTHS[1..].contains(&revision.len()) {
        return Ok((revision.to_owned(), None));
    }
    let mut references = references(visit, repository).await?;
    let names = [format!("{TAGS}{revision}"), format!("refs/heads/{revision}"), revision.to_owned()];
    match names.iter().find_map(|name| references.remove_entry(name)) {
        Some((name, commit)) => Ok((commit, Some(name))),
        None if is_id(revision) => Ok((revision.to_owned(), None)),
        None => {
            bail!("{repository} has no tag or branch {revision:?}; `git ls-remote` lists those that it has")
        }
    }
}

fn is_id(text: &str) -> bool {
    text.len() >= ID_LENGTHS[0] && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The commit of each tag and branch.
async fn references(visit: Visit<'_>, repository: &Location) -> Result<BTreeMap<String, String>> {
    ensure_reachable(visit, repository)?;
    let list = async {
        let scratch = Scratch::new(visit, repository).await?;
        let listed = scratch.ask(&["ls-remote"], &[HEAD, "refs/heads/*", "refs/tags/*"]).await?;
        let mut commits = BTreeMap::new();
        // An annotated tag is followed by a line for its commit.
        for (id, name) in String::from_utf8_lossy(&listed).lines().filter_map(|line| line.split_once('\t')) {
            if is_id(id) && (name == HEAD || name.starts_with("refs/") && !name.contains([':', '*'])) {
                commits.insert(name.trim_end_matches("^{}").to_owned(), id.to_owned());
            }
        }
        Ok(commits)
    };
    visit.upstream.cache.listing(&format!("git {repository}"), Box::pin(list)).await
}

fn ensure_reachable(visit: Visit, repository: &Location) -> Result<()> {
    ensure!(
        protocols(visit).split(':').any(|protocol| protocol == repository.scheme()),
        "a source that the base revision did not use is not fetched by `{}`",
        repository.scheme()
    );
    Ok(())
}

/// SSH would offer the user's keys.
fn protocols(visit: Visit) -> &'static str {
    if visit.is_trusted() { "https:http:git:ssh:file" } else { "https:http:git" }
}

/// An empty repository that talks to one remote.
struct Scratch<'s> {
    visit: Visit<'s>,
    remote: &'s Location,
    dir: TempDir,
}

impl<'s> Scratch<'s> {
    async fn new(visit: Visit<'s>, remote: &'s Location) -> Result<Self> {
        let scratch = Self { visit, remote, dir: tempfile::tempdir()? };
        scratch.git(&["init", "--quiet", "--bare", "--template="]).await?;
        let info = scratch.dir.path().join("info");
        fs::create_dir_all(&info).and_then(|()| fs::write(info.join("attributes"), VERBATIM))?;
        Ok(scratch)
    }

    /// Not every server gives a commit without its history, or by its id.
    async fn fetch(&self, commit: &str, reference: Option<&str>) -> Result<()> {
        const FETCH: [&str; 4] = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        let fetch = async {
            let shallow =
                self.ask(&[&FETCH[..], &["--depth=1"]].concat(), &[reference.unwrap_or(commit)]).await;
            if shallow.is_err() {
                let everything = vec!["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"];
                self.ask(&FETCH, &reference.map_or(everything, |reference| vec![reference])).await?;
            }
            let found = self.git(&["cat-file", "-e", &format!("{commit}^{{commit}}")]).await;
            found.map(drop).map_err(|_| anyhow!("{} has no commit {commit}", self.remote))
        };
        tokio::select! {
            fetched = fetch => fetched,
            error = self.overflow() => Err(error),
        }
    }

    async fn archive(&self, commit: &str, selection: &Selection) -> Result<Vec<u8>> {
        let tree = format!("{commit}^{{commit}}");
        let arguments = [&["archive", "--format=tar", &tree, "--"], selection.patterns].concat();
        match (self.git(&arguments).await, selection.dispensable) {
            (Err(error), Some(folder)) if error.is::<TooMuchOutput>() => {
                self.git(&[&arguments[..], &[&format!(":(exclude){folder}")]].concat()).await
            }
            (tar, _) => tar,
        }
    }

    /// Ends when the repository has outgrown the limit, which git cannot be told.
    async fn overflow(&self) -> Error {
        let limits = self.visit.upstream.settings.limits;
        while size_of(self.dir.path()) <= limits.max_file_bytes() as u64 {
            tokio::time::sleep(SIZE_POLL).await;
        }
        anyhow!("{} is larger than the limit of {} MiB (--max-file-mib)", self.remote, limits.max_file_mib)
    }

    /// Runs a command on the remote.
    async fn ask(&self, command: &[&str], names: &[&str]) -> Result<Vec<u8>> {
        let arguments = [command, &["--", self.remote.as_str()], names].concat();
        let _turn = self.visit.upstream.git.0.acquire().await?;
        for pause in http::pauses(self.visit.upstream.settings.retries) {
            match self.git(&arguments).await {
                Err(error) if PASSING_FAULTS.iter().any(|fault| error.to_string().contains(fault)) => {
                    tokio::time::sleep(pause).await;
                }
                outcome => return outcome,
            }
        }
        self.git(&arguments).await
    }

    async fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = program::command("git", self.dir.path());
        for variable in OF_ANOTHER_REPOSITORY {
            command.env_remove(variable);
        }
        command.env("GIT_DIR", ".").env("GIT_ALLOW_PROTOCOL", protocols(self.visit));
        command.env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        let mut settings =
            vec!["maintenance.auto=false", "gc.auto=0", "http.lowSpeedLimit=1", "http.lowSpeedTime=120"];
        if !self.visit.is_trusted() {
            settings.extend(["credential.helper=", "http.extraHeader=", "http.cookieFile="]);
            command.env("GIT_ASKPASS", "");
        }
        command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let limits = self.visit.upstream.settings.limits;
        let mut ran = program::run(&mut command, &format!("Fetching {}", self.remote), limits).await?;
        for secret in [self.remote.password(), self.remote.query()].into_iter().flatten() {
            ran.stderr = ran.stderr.replace(secret, "…");
        }
        ran.stderr = ran.stderr.replace(&format!("//{}@", self.remote.username()), "//");
        ran.output(&format!("git {}", arguments.first().context("git needs a command")?))
    }
}

fn size_of(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| size_of(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |metadata| metadata.len()),
    }
}
