//! CI tools know a file by its path from the top of the repository.

use std::path::{Component, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub struct Checkout {
    pub top: PathBuf,
    /// Where the command runs, which a report names its files from.
    pub here: PathBuf,
    /// Where a forge shows its files.
    pub files_url: Option<String>,
}

impl Checkout {
    pub fn link_to(&self, file: &str, line: u32) -> Option<String> {
        let name = self.name_of(file);
        Some(format!("{}/{}#L{line}", self.files_url.as_ref()?, utf8_percent_encode(&name, ESCAPED)))
    }

    /// A file outside the repository gets its absolute path.
    pub fn name_of(&self, file: &str) -> String {
        let mut path = PathBuf::new();
        for component in self.here.join(file).components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                other => path.push(other),
            }
        }
        match path.strip_prefix(&self.top) {
            Ok(within) if within.as_os_str().is_empty() => ".".to_owned(),
            within => within.unwrap_or(&path).display().to_string(),
        }
    }
}
