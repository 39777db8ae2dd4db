//! Definitions that are spread over the files of a folder or an archive.

use super::bundle::is_manifest;
use crate::budget::Budget;
use crate::formats::ReadError;
use crate::formats::reader::is_data_file;
use crate::read::{Document, File, InputError};

fn data_files(files: &[File]) -> impl Iterator<Item = &File> {
    files.iter().filter(|file| is_data_file(&file.name))
}

pub fn holds_only_manifests(files: &[File], budget: &Budget) -> bool {
    let holds_objects =
        |file: &File| Document::new(&file.bytes, budget).is_ok_and(|document| is_manifest(&document));
    data_files(files).next().is_some() && data_files(files).all(holds_objects)
}

/// A folder with no Kubernetes object in it is left to the other formats.
pub fn pack(files: &[File], budget: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
    match as_stream(files, budget) {
        Ok(stream) => is_manifest(&Document::excerpt(&stream)).then(|| Ok(stream.into_bytes())),
        Err(ReadError::EmptyFolder) => None,
        Err(error) => Some(Err(error)),
    }
}

/// The documents of all files as one JSON array.
pub fn as_stream(files: &[File], budget: &Budget) -> Result<String, ReadError> {
    let mut all = Vec::new();
    for file in data_files(files) {
        all.extend(
            documents(file, budget).map_err(|cause| ReadError::InFile { name: file.name.clone(), cause })?,
        );
    }
    if all.is_empty() {
        return Err(ReadError::EmptyFolder);
    }
    Ok(format!("[{}]", all.join(",")))
}

fn documents(file: &File, budget: &Budget) -> Result<Vec<String>, InputError> {
    match Document::new(&file.bytes, budget) {
        Ok(document) => Ok(document.several()?.into_iter().map(|json| json.get().to_owned()).collect()),
        Err(InputError::Empty) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}
