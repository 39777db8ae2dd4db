//! What was fetched before. Contents are kept by digest, and a small note leads from each question to its digest.
//!
//! Every file appears in one step and every content is checked as it is read, so runs may share the folder, and
//! anything in it may be deleted. Questions are kept only as hashes, since a URL may hold a password.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Error, Result, ensure};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use schemagate_engine::ENGINE_BUILD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use tempfile::{NamedTempFile, TempDir};
use tokio::task::spawn_blocking;

use super::path_from;

const LOCK_POLL: Duration = Duration::from_millis(10);
const CONTENTS: &str = "sha256";
const NOTES: &str = "notes";
const LOCKS: &str = "locks";

/// What answers a question. An `async fn` holds its arguments twice, so unboxed it would double at each level of nesting.
type Work<'w, T> = BoxFuture<'w, Result<T>>;

/// A SHA-256, in hex.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn verify(&self, bytes: &[u8]) -> Result<()> {
        let found = Self::of(bytes);
        ensure!(
            found == *self,
            "the download has the digest {found}, and should have {self}; try again, and if it stays so, tell its publisher"
        );
        Ok(())
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hex = text.strip_prefix("sha256:").unwrap_or(text);
        let is_sound = hex.len() == 2 * Sha256::output_size() && hex.bytes().all(|it| it.is_ascii_hexdigit());
        ensure!(is_sound, "{text:?} is not a SHA-256 digest");
        Ok(Self(hex.to_ascii_lowercase()))
    }
}

impl TryFrom<String> for Digest {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

/// How long an answer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    Forever,
    /// Upstream may change it, so each run asks once, unless it is offline.
    OneRun,
}

#[derive(Clone)]
pub struct Entry {
    pub bytes: Bytes,
    pub digest: Digest,
    pub etag: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    digest: Digest,
    etag: Option<String>,
}

pub enum Lookup<'c> {
    Found(Entry),
    Missing(Vacancy<'c>),
}

/// The turn to answer a question. Whoever else asks it, in this run or another, waits for that answer.
pub struct Vacancy<'c> {
    cache: &'c Cache,
    name: String,
    /// What an earlier run was told.
    pub earlier: Option<Entry>,
    _lock: File,
}

pub struct Cache {
    given: Option<PathBuf>,
    folder: OnceLock<io::Result<Folder>>,
    is_offline: bool,
    answered: Mutex<BTreeSet<String>>,
}

enum Folder {
    Lasting(PathBuf),
    /// For an account that has no home to write to, as in a container.
    Temporary(TempDir),
}

impl Cache {
    pub fn new(given: Option<PathBuf>, is_offline: bool) -> Self {
        Self { given, folder: OnceLock::new(), is_offline, answered: Mutex::default() }
    }

    pub async fn remember(&self, key: &str, life: Life, fetch: Work<'_, Bytes>) -> Result<Bytes> {
        match self.look_up(key, life).await? {
            Lookup::Found(entry) => Ok(entry.bytes),
            Lookup::Missing(vacancy) => {
                self.ensure_online()?;
                Ok(vacancy.fill(fetch.await?, None).await?.bytes)
            }
        }
    }

    /// The same for a value that holds for one run.
    pub async fn listing<T: Serialize + DeserializeOwned>(&self, key: &str, fetch: Work<'_, T>) -> Result<T> {
        let json = async { Ok(serde_json::to_vec(&fetch.await?)?.into()) };
        Ok(serde_json::from_slice(&self.remember(key, Life::OneRun, Box::pin(json)).await?)?)
    }

    /// Content that is known by its digest, wherever it came from first.
    pub async fn content(&self, digest: &Digest, fetch: Work<'_, Bytes>) -> Result<Bytes> {
        if let Some(bytes) = self.read(digest).await? {
            return Ok(bytes);
        }
        let verified = async {
            let bytes = fetch.await?;
            digest.verify(&bytes)?;
            Ok(bytes)
        };
        self.remember(&digest.0, Life::Forever, Box::pin(verified)).await
    }

    /// What this build works out from other entries, which it can do offline too.
    pub async fn derive(&self, key: &str, work: Work<'_, Bytes>) -> Result<Bytes> {
        match self.look_up_derived(key).await? {
            Lookup::Found(entry) => Ok(entry.bytes),
            Lookup::Missing(vacancy) => Ok(vacancy.fill(work.await?, None).await?.bytes),
        }
    }

    pub async fn look_up_derived(&self, key: &str) -> Result<Lookup<'_>> {
        self.look_up(&format!("{ENGINE_BUILD} {key}"), Life::Forever).await
    }

    pub async fn look_up(&self, key: &str, life: Life) -> Result<Lookup<'_>> {
        let name = Digest::of(key.as_bytes()).0;
        let lock = self.lock(&name).await?;
        let note =
            fs::read(self.path(NOTES, &name)?).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let earlier = match note {
            Some(Note { digest, etag }) => {
                self.read(&digest).await?.map(|bytes| Entry { bytes, digest, etag })
            }
            None => None,
        };
        let holds = life == Life::Forever
            || self.is_offline
            || self.answered.lock().unwrap_or_else(PoisonError::into_inner).contains(&name);
        Ok(match earlier {
            Some(entry) if holds => Lookup::Found(entry),
            earlier => Lookup::Missing(Vacancy { cache: self, name, earlier, _lock: lock }),
        })
    }

    pub fn ensure_online(&self) -> Result<()> {
        ensure!(
            !self.is_offline,
            "it is not in the cache, and --offline forbids fetching it; run once without that"
        );
        Ok(())
    }

    /// It polls, since a thread that waits for a lock could not be cancelled.
    async fn lock(&self, name: &str) -> Result<File> {
        let path = self.path(LOCKS, name)?;
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        // On a file system that has no locks, the worst is that something is fetched twice.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            tokio::time::sleep(LOCK_POLL).await;
        }
        Ok(file)
    }

    async fn read(&self, digest: &Digest) -> Result<Option<Bytes>> {
        let (path, digest) = (self.path(CONTENTS, &digest.0)?, digest.clone());
        let read = move || fs::read(path).ok().filter(|bytes| Digest::of(bytes) == digest).map(Bytes::from);
        Ok(spawn_blocking(read).await?)
    }

    fn path(&self, kind: &str, name: &str) -> Result<PathBuf> {
        Ok(self.top()?.join(kind).join(name))
    }

    fn top(&self) -> Result<&Path> {
        match self.folder.get_or_init(|| Folder::open(self.given.as_deref())) {
            Ok(Folder::Lasting(path)) => Ok(path),
            Ok(Folder::Temporary(dir)) => Ok(dir.path()),
            Err(error) => {
                Err(Error::msg(format!("cannot use the folder of the cache (--cache-dir): {error}")))
            }
        }
    }
}

impl Vacancy<'_> {
    pub async fn fill(self, bytes: Bytes, etag: Option<String>) -> Result<Entry> {
        let (top, name) = (self.cache.top()?.to_owned(), self.name.clone());
        let earlier = self.earlier.map(|entry| entry.digest);
        let write = move || {
            let note = Note { digest: Digest::of(&bytes), etag };
            if earlier.as_ref() != Some(&note.digest) {
                replace(&top.join(CONTENTS), &note.digest.0, &bytes)?;
            }
            replace(&top.join(NOTES), &name, &serde_json::to_vec(&note)?)?;
            io::Result::Ok(Entry { bytes, digest: note.digest, etag: note.etag })
        };
        let entry = spawn_blocking(write).await?.context("cannot write to the cache (--cache-dir)")?;
        self.cache.answered.lock().unwrap_or_else(PoisonError::into_inner).insert(self.name);
        Ok(entry)
    }
}

impl Folder {
    fn open(given: Option<&Path>) -> io::Result<Self> {
        let prepare = |top: &Path| {
            [CONTENTS, NOTES, LOCKS].iter().try_for_each(|kind| fs::create_dir_all(top.join(kind)))?;
            tempfile::tempfile_in(top).map(drop)
        };
        if let Some(given) = given {
            return prepare(given).map(|()| Self::Lasting(given.to_owned()));
        }
        let caches = path_from("XDG_CACHE_HOME")
            .or_else(|| path_from("LOCALAPPDATA"))
            .or_else(|| Some(std::env::home_dir()?.join(".cache")));
        match caches.map(|caches| caches.join("schemagate").join("fetched")) {
            Some(usual) if prepare(&usual).is_ok() => Ok(Self::Lasting(usual)),
            _ => tempfile::tempdir().and_then(|dir| prepare(dir.path()).map(|()| Self::Temporary(dir))),
        }
    }
}

/// Only its owner can read the file, since it may have taken credentials to get.
fn replace(dir: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(dir)?;
    file.write_all(bytes)?;
    file.persist(dir.join(name))?;
    Ok(())
}
