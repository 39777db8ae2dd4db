//! A provider's Go source in a directory.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use schemagate_engine::annotations::{Folders, Listing, is_source_file};
use schemagate_engine::read::{File, InputError};

pub struct Checkout<'p>(pub &'p Path);

impl Folders for Checkout<'_> {
    fn list(&self, folder: &str) -> Result<Listing, InputError> {
        let path = self.0.join(folder);
        match listing(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Ok(Listing::default())
            }
            listed => listed.map_err(|error| InputError::at(path.display().to_string(), error.to_string())),
        }
    }
}

/// Links are passed over, as they are in an archive.
fn listing(path: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name().display().to_string(), entry.file_type()?);
        if kind.is_dir() && !name.starts_with('.') {
            listing.folders.insert(name);
        } else if kind.is_file() && is_source_file(&name) {
            listing.files.push(File::new(name, fs::read(entry.path())?));
        }
    }
    listing.files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(listing)
}
