//! Files as they are at another revision.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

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

    /// The file at `path` below `dir`, unless the revision has none.
    pub fn file(&self, dir: &Path, path: &str) -> Result<Option<Vec<u8>>> {
        let is_there =
            !git(dir, &["--literal-pathspecs", "ls-tree", "--name-only", &self.0, "--", path])?.is_empty();
        is_there.then(|| git(dir, &["cat-file", "blob", &format!("{}:./{path}", self.0)])).transpose()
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
