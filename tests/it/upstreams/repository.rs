//! A git repository that a site serves.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::{Files, Site, write};
use crate::support::{git, run};

pub struct Repository {
    /// Static files serve git's older protocol only, which knows no shallow fetch.
    pub url: String,
    /// Through this URL, git speaks the protocol that forges do.
    pub file_url: String,
    pub dir: PathBuf,
}

impl Repository {
    pub fn new(site: &Site, name: &str) -> Self {
        let (dir, served) = (site.file(&format!("/{name}")), site.file(&format!("/{name}.git")));
        fs::create_dir_all(&dir).unwrap();
        git(&dir, &["init", "-q", "--initial-branch=main", "--separate-git-dir", served.to_str().unwrap()]);
        Self {
            url: format!("{}/{name}.git", site.url),
            file_url: format!("file://{}", served.display()),
            dir,
        }
    }

    /// Commits these files over the earlier ones, and sets or moves the tag. The result is the id of the commit.
    pub fn release(&self, tag: &str, files: &Files) -> String {
        files.iter().for_each(|(name, text)| write(&self.dir.join(name), text));
        git(&self.dir, &["add", "."]);
        git(&self.dir, &["commit", "-q", "--allow-empty", "-m", tag]);
        git(&self.dir, &["tag", "--force", "-m", tag, tag]);
        git(&self.dir, &["update-server-info"]);
        run(Command::new("git").current_dir(&self.dir).args(["rev-parse", "HEAD"])).stdout.trim().to_owned()
    }
}
