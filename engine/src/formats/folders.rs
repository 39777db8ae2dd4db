//! A schema that is some files of a folder, and of the other folders that those name.

use std::collections::BTreeMap;

use super::{Format, ReadError};
use crate::budget::Budget;
use crate::read::File;

/// Gives the wanted files that stand directly in a folder, under their own names. The folder is named by the way to it
/// from the schema's own, which is empty for that one and may start with `..`. One that is not there has no files.
pub type Folders<'f> = dyn Fn(&str, &dyn Fn(&str) -> bool) -> Result<Vec<File>, ReadError> + 'f;

/// One upload that stands for a folder, if it is a schema of that kind. `given` is the format that a user named.
pub fn pack_folder(
    folders: &Folders,
    given: Option<Format>,
    budget: &Budget,
) -> Option<Result<Vec<u8>, ReadError>> {
    match given {
        Some(format) => format.reader().pack_folder(folders, budget),
        None => Format::readers().find_map(|reader| reader.pack_folder(folders, budget)),
    }
}

/// The folders of a tree of files, as seen from its folder `start`.
pub fn folders_of<'f>(files: &'f [File], start: &'f str) -> Box<Folders<'f>> {
    let mut by_folder: BTreeMap<&str, Vec<(&str, &File)>> = BTreeMap::new();
    for file in files {
        let (folder, name) = file.name.rsplit_once('/').unwrap_or(("", &file.name));
        by_folder.entry(folder).or_default().push((name, file));
    }
    Box::new(move |way, is_wanted| {
        let own = by_folder.get(within_folders(start, way).as_str()).into_iter().flatten();
        let wanted = own.filter(|(name, _)| is_wanted(name));
        Ok(wanted.map(|(name, file)| File::new(*name, file.bytes.clone())).collect())
    })
}

/// The way to `relative` from where `base` starts, with `..` only at its front.
pub fn within_folders(base: &str, relative: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in base.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names.join("/")
}
