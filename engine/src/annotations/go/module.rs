//! Where the packages of a Go module stand in its tree of files.

use std::collections::{BTreeMap, BTreeSet};

use crate::read::{File, InputError};

const MANIFEST: &str = "go.mod";
const VENDOR: &str = "vendor";

/// A tree of files that is read one folder at a time, since most of `vendor/` is never needed.
pub trait Folders {
    /// The top is `""`. A folder that is not there is empty. Only files that pass [`is_source_file`] are needed.
    fn list(&self, folder: &str) -> Result<Listing, InputError>;
}

/// What one folder holds, under plain names.
#[derive(Clone, Default)]
pub struct Listing {
    pub files: Vec<File>,
    pub folders: BTreeSet<String>,
}

pub fn is_source_file(name: &str) -> bool {
    name == MANIFEST || name.ends_with(".go") && !name.ends_with("_test.go") && !name.starts_with(['.', '_'])
}

/// The source files of an archive.
pub struct Archive(BTreeMap<String, Listing>);

impl Archive {
    /// The result is none if the files hold no Go.
    pub fn of_source(files: Vec<File>) -> Option<Self> {
        const MAX_DEPTH: usize = 32;
        let mut folders: BTreeMap<String, Listing> = BTreeMap::new();
        for file in files {
            let (mut folder, name) = split(&file.name);
            if !is_source_file(name) || folder.matches('/').count() > MAX_DEPTH {
                continue;
            }
            folders.entry(folder.to_owned()).or_default().files.push(File::new(name, file.bytes.clone()));
            while !folder.is_empty() {
                let (parent, name) = split(folder);
                if !folders.entry(parent.to_owned()).or_default().folders.insert(name.to_owned()) {
                    break;
                }
                folder = parent;
            }
        }
        (!folders.is_empty()).then_some(Self(folders))
    }
}

impl Folders for Archive {
    fn list(&self, folder: &str) -> Result<Listing, InputError> {
        Ok(self.0.get(folder).cloned().unwrap_or_default())
    }
}

pub struct Module<'a> {
    pub folders: &'a dyn Folders,
    /// What its packages' import paths start with.
    pub path: String,
    /// The folder of `go.mod`.
    top: String,
    /// Other modules that `go.mod` takes from a folder of this one.
    replaced: BTreeMap<String, String>,
}

impl<'a> Module<'a> {
    /// `go.mod` stands at the top, or in the only folder there.
    pub fn find(folders: &'a dyn Folders) -> Result<Self, InputError> {
        let manifest_in =
            |listing: &Listing| listing.files.iter().find(|file| file.name == MANIFEST).cloned();
        let listing = folders.list("")?;
        let (top, manifest) = match (manifest_in(&listing), listing.folders.first()) {
            (None, Some(only)) if listing.folders.len() == 1 => {
                (only.clone(), manifest_in(&folders.list(only)?))
            }
            (manifest, _) => (String::new(), manifest),
        };
        let manifest = manifest.ok_or_else(|| {
            InputError::at("the top level", "there is no go.mod, so this is no provider's source")
        })?;
        let (mut path, mut replaced) = (None, BTreeMap::new());
        for line in crate::read::decode(&manifest.bytes)?.lines() {
            let words = line.split_whitespace().take_while(|word| !word.starts_with("//"));
            let words: Vec<&str> = words.map(|word| word.trim_matches('"')).collect();
            match words[..] {
                ["module", name] => path = Some(name.to_owned()),
                ["replace", name, .., "=>", target] | [name, .., "=>", target] => {
                    if let Some(folder) = target.strip_prefix("./") {
                        replaced.insert(name.to_owned(), folder.trim_end_matches('/').to_owned());
                    }
                }
                _ => {}
            }
        }
        let path = path.ok_or_else(|| InputError::at(MANIFEST, "it has no `module` line"))?;
        Ok(Self { folders, path, top, replaced })
    }

    /// Whether a package is the module's own, and not vendored.
    pub fn owns(&self, import: &str) -> bool {
        self.own_folder(import).is_some()
    }

    /// The result is none for a path that would lead out of the tree.
    pub fn folder_of(&self, import: &str) -> Option<String> {
        let within = self.own_folder(import).unwrap_or_else(|| join(VENDOR, import));
        let is_plain = |name: &str| !["", ".", ".."].contains(&name) && !name.contains(['\\', ':']);
        (within.is_empty() || within.split('/').all(is_plain)).then(|| join(&self.top, &within))
    }

    fn own_folder(&self, import: &str) -> Option<String> {
        let mut prefixes = std::iter::successors(Some(import), |path| Some(path.rsplit_once('/')?.0));
        prefixes.find_map(|module| {
            let folder = if module == self.path { "" } else { self.replaced.get(module)? };
            Some(join(folder, import[module.len()..].trim_start_matches('/')))
        })
    }

    /// The import path of each of its own folders.
    pub fn own_imports(&self) -> Result<Vec<String>, InputError> {
        let (mut found, mut pending) = (Vec::new(), vec![self.path.clone()]);
        while let Some(import) = pending.pop() {
            let Some(folder) = self.folder_of(&import) else { continue };
            let is_built = |name: &&String| {
                ![VENDOR, "testdata"].contains(&name.as_str()) && !name.starts_with(['.', '_'])
            };
            pending.extend(
                self.folders.list(&folder)?.folders.iter().filter(is_built).map(|name| join(&import, name)),
            );
            found.push(import);
        }
        Ok(found)
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}
