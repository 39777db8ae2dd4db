//! Rewrites code and state for a new version, as far as that is sure.

mod arguments;
mod code;
mod estate;
mod objects;
mod references;
mod renames;
mod requirements;
mod route;
mod script;
mod state;

use self::estate::CodeFile;
use super::files::{CODE, INSTALLED, STATE};
use crate::apply::EditLog;
use crate::documents::DocumentKind;
use crate::formats::{Rewriting, Rewritten};

pub fn rewrite(rewriting: &Rewriting, logs: &mut [EditLog]) -> Vec<Option<Rewritten>> {
    let Rewriting { texts, workspace, .. } = *rewriting;
    let of_kind = |kind: &'static DocumentKind| {
        texts.iter().filter(move |text| {
            let file = &workspace.files[text.file()];
            file.recognised == Ok(kind) && !file.name.contains(INSTALLED)
        })
    };
    let mut files: Vec<CodeFile> =
        of_kind(&CODE).filter_map(|text| CodeFile::read(text, workspace)).collect();
    let forgotten = code::rewrite(&mut files, rewriting, logs);

    let mut rewritten: Vec<Option<Rewritten>> = logs.iter().map(|_| None).collect();
    for CodeFile { index, script, .. } in files.into_iter().filter(|file| !logs[file.index].edits.is_empty())
    {
        rewritten[index] = script.write().map(Rewritten::Code);
    }
    for text in of_kind(&STATE) {
        let is_forgotten = |address: &str| forgotten.contains(&(text.file(), address.to_owned()));
        rewritten[text.file()] =
            state::rewrite(text, rewriting, &is_forgotten, &mut logs[text.file()]).map(Rewritten::State);
    }
    rewritten
}
