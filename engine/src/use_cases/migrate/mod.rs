//! Rewrites a user's files for a new version, as far as that is sure. What is left is found by checking the result.

mod data;
mod gap_list;
mod outline;
mod patch;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::SchemaPair;
use crate::apply::impact::{Options, assess};
use crate::apply::{Edit, EditLog, Upgrade};
use crate::budget::Budget;
use crate::changes::{Analysis, Note};
use crate::documents::{DocumentStatus, ReadFile, Text, decode};
use crate::formats::{Rewriting, Rewritten};
use crate::model::NotChecked;
use crate::read::File;
use crate::report::Report;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Migration {
    /// One for each file that was sent, in that order.
    pub documents: Vec<Migrated>,
    /// What is left to a person: the impact on the documents once their edits are made.
    pub remaining: Report,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Migrated {
    pub file: String,
    pub edits: Vec<Edit>,
    /// The rewritten file, unmasked. Absent if nothing changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub content: Option<String>,
    /// For code, the same as a unified diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub patch: Option<String>,
}

#[derive(Default)]
pub struct MigrationOptions {
    /// Drop saved values that have no place in the new version, even if they are not empty.
    pub allow_loss: bool,
    /// The label of the new version. Without it, version constraints stay as they are.
    pub version: Option<String>,
}

pub fn migrate(
    pair: &SchemaPair,
    files: &[File],
    migration: &MigrationOptions,
    options: &Options,
    budget: &Budget,
) -> Migration {
    let reader = pair.format.reader();
    let workspace = pair.read_documents(files, options, budget);
    let upgrade = Upgrade::new(&pair.old, &pair.new, &[&workspace], &options.comparison, budget);

    let mut logs: Vec<EditLog> = files.iter().map(|_| EditLog::default()).collect();
    // A folder also holds the configs of other tools, which may have a key of the same name.
    let results = if files.iter().any(|file| file.is_found) {
        assess(&pair.old, &pair.new, &workspace, None, options, budget).documents
    } else {
        Vec::new()
    };
    let is_data = |index: usize| {
        let is_skipped = results.get(index).is_some_and(|result| result.status == DocumentStatus::Skipped);
        !is_skipped && !reader.edits_text_of(&files[index].name)
    };
    let data = data::rewrite(reader, files, &is_data, &workspace, &upgrade, &mut logs, budget);

    let originals: Vec<_> = files.iter().map(|file| decode(&file.bytes, budget).ok()).collect();
    let texts = originals
        .iter()
        .zip(0..)
        .filter_map(|(original, index)| Some(Text::new(original.as_deref()?, index)));
    let rewriting = Rewriting {
        texts: &Vec::from_iter(texts),
        workspace: &workspace,
        upgrade: &upgrade,
        allow_loss: migration.allow_loss,
        version: migration.version.as_deref(),
        budget,
    };
    let own = reader.rewrite(&rewriting, &mut logs);
    let mut documents = Vec::new();
    for (((file, original), own), data) in files.iter().zip(&originals).zip(own).zip(data) {
        let (content, patch) = match own.or(data.map(Rewritten::State)).zip(original.as_deref()) {
            Some((Rewritten::Code(content), original)) => {
                let patch = patch::between(&file.name, original, &content);
                (Some(content), Some(patch))
            }
            Some((Rewritten::State(content), _)) => (Some(content), None),
            None => (None, None),
        };
        documents.push(Migrated { file: file.name.clone(), edits: Vec::new(), content, patch });
    }

    let were_readable = Vec::from_iter(workspace.files.iter().map(|file| file.recognised.is_ok()));
    drop(workspace);
    let mut result = pair.read_documents(&as_migrated(files, &documents), options, budget);
    // The edits to one file may rest on those to another, so unless all are finished and readable, they are only listed.
    let is_spoilt = |(was_readable, after): (bool, &ReadFile)| was_readable && after.recognised.is_err();
    if budget.spend(0).is_err() || were_readable.into_iter().zip(&result.files).any(is_spoilt) {
        documents.iter_mut().for_each(|document| (document.content, document.patch) = (None, None));
        result = pair.read_documents(files, options, budget);
    }
    let mut remaining = assess(&pair.old, &pair.new, &result, None, options, budget);
    remaining.not_checked.extend(logs.iter().find_map(|log| log.caveat).map(NotChecked::BlindSpot));
    note_obstacles(&mut remaining, files, &logs);
    for (document, log) in documents.iter_mut().zip(logs) {
        document.edits = log.edits;
        document.edits.sort_by_key(|edit| edit.line);
    }
    Migration { documents, remaining: remaining.into() }
}

fn as_migrated(files: &[File], documents: &[Migrated]) -> Vec<File> {
    let migrated = |(file, document): (&File, &Migrated)| File {
        bytes: document.content.clone().map_or_else(|| file.bytes.clone(), Into::into),
        ..file.clone()
    };
    files.iter().zip(documents).map(migrated).collect()
}

/// Says at each place that is left why it was not edited.
fn note_obstacles(remaining: &mut Analysis, files: &[File], logs: &[EditLog]) {
    let log_of: HashMap<&str, &EditLog> = files.iter().map(|file| file.name.as_str()).zip(logs).collect();
    for occurrence in remaining.causes.iter_mut().flat_map(|cause| &mut cause.occurrences) {
        if let Some(reason) =
            log_of.get(occurrence.file.as_str()).and_then(|log| log.obstacle_at(&occurrence.address))
        {
            occurrence.note = Note::remark(reason);
        }
    }
}
