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
use crate::documents::{DocumentStatus, Text, decode};
use crate::formats::{Rewriting, Rewritten};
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

/// With `allow_loss`, values that have no place in the new version are dropped even if they are not empty.
pub fn migrate(
    pair: &SchemaPair,
    files: &[File],
    allow_loss: bool,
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
    let mut data = data::rewrite(reader, files, &is_data, &workspace, &upgrade, &mut logs, budget);

    let (mut documents, mut rewritten) = (Vec::new(), Vec::new());
    for (index, (file, read)) in files.iter().zip(&workspace.files).enumerate() {
        let mut document =
            Migrated { file: file.name.clone(), edits: Vec::new(), content: None, patch: None };
        if let (Ok(kind), Ok(original)) = (&read.recognised, decode(&file.bytes, budget)) {
            let rewriting = Rewriting { kind, workspace: &workspace, upgrade: &upgrade, allow_loss };
            let own = reader.rewrite(&Text::new(&original, index as u32), &rewriting, &mut logs[index]);
            match own.or(data[index].take().map(Rewritten::State)) {
                Some(Rewritten::Code(content)) => {
                    document.patch = Some(patch::between(&file.name, &original, &content));
                    document.content = Some(content);
                }
                Some(Rewritten::State(content)) => document.content = Some(content),
                None => {}
            }
        }
        let bytes = document.content.clone().map_or_else(|| file.bytes.clone(), Into::into);
        rewritten.push(File { bytes, ..file.clone() });
        documents.push(document);
    }

    let result = pair.read_documents(&rewritten, options, budget);
    let mut remaining = assess(&pair.old, &pair.new, &result, None, options, budget);
    note_obstacles(&mut remaining, files, &logs);
    for (document, log) in documents.iter_mut().zip(logs) {
        document.edits = log.edits;
        document.edits.sort_by_key(|edit| edit.line);
    }
    Migration { documents, remaining: remaining.into() }
}

/// Says at each place that is left why it was not edited.
fn note_obstacles(remaining: &mut Analysis, files: &[File], logs: &[EditLog]) {
    let log_of: HashMap<&str, &EditLog> = files.iter().map(|file| file.name.as_str()).zip(logs).collect();
    for occurrence in remaining.causes.iter_mut().flat_map(|cause| &mut cause.occurrences) {
        if let Some(reason) =
            log_of.get(occurrence.file.as_str()).and_then(|log| log.obstacles.get(&occurrence.address))
        {
            occurrence.note = Note::remark(reason);
        }
    }
}
