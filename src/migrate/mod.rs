//! Rewrites documents for a new version, as far as that is sure. What is left is found by checking the result.

mod code;
mod state;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::documents::{self, File, Instance, Role, Text, Workspace};
use crate::formats::Format;
use crate::impact::{self, Changes, Move, Outcome, Relocation, Upgrade};
use crate::model::{Key, Schema};
use crate::report::{DocumentKind, Report};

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
    /// The rewritten state or code, unmasked. Absent if nothing changed, and for other kinds of document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub content: Option<String>,
    /// For code, the same as a unified diff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub patch: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Edit {
    pub action: Action,
    /// In the file as it was sent. For an argument in code, the line of its top-level block.
    pub line: u32,
    #[schema(example = "orchard_node_pool.main.root_volume_size")]
    pub address: String,
    /// The new address of the value, or of the provider.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "orchard_node_pool.main.root_volume[0].size")]
    pub to: Option<String>,
    /// A value was given up, which `allow_loss` permitted.
    pub loses_value: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Move,
    Drop,
    /// A value that does not fit the new type becomes null, or an empty list.
    Clear,
    /// A value becomes the only item of a list.
    Wrap,
    Unwrap,
    RewriteReference,
    ReplaceProvider,
}

display_as_serialized!(Action);

pub struct Options {
    pub impact: impact::Options,
    /// Drop values that have no place in the new version, even if they are not empty.
    pub allow_loss: bool,
}

pub fn migrate(old: &Schema, new: &Schema, format: Format, files: &[File], options: Options) -> Migration {
    let workspace = Workspace::read(files, format);
    let upgrade = Upgrade::new(old, new, [&workspace], &options.impact);
    let mut logs: Vec<Log> = files.iter().map(|_| Log::default()).collect();
    let mut documents = Vec::new();
    let mut rewritten = files.to_vec();

    for (index, (file, log)) in (0..).zip(rewritten.iter_mut().zip(&mut logs)) {
        let kind = workspace.files[index as usize].1.as_ref().ok();
        let original = documents::decode(&file.bytes).unwrap_or_default();
        let text = Text::new(&original, index);
        let content = match kind {
            Some(DocumentKind::TerraformState) => state::rewrite(&text, &upgrade, options.allow_loss, log),
            Some(DocumentKind::TerraformCode) if !text.is_json() => {
                code::rewrite(&text, &workspace, &upgrade, log)
            }
            _ => None,
        };
        let patch = content.as_deref().filter(|_| kind == Some(&DocumentKind::TerraformCode));
        let patch = patch.map(|content| unified_diff(&file.name, &original, content));
        content.iter().for_each(|content| file.bytes = content.clone().into());
        documents.push(Migrated { file: file.name.clone(), edits: Vec::new(), content, patch });
    }

    // What cannot be rewritten with its comments and layout is edited in memory, and its edits are only listed.
    let mut result = Workspace::read(&rewritten, format);
    for instance in result.instances.iter_mut().filter(|instance| instance.role == Role::Written) {
        let file = instance.value.at.file as usize;
        let is_text_edited = format == Format::Terraform && !files[file].name.ends_with(".json");
        if let Some(changes) = upgrade.changes_of(instance).filter(|_| !is_text_edited) {
            let relocations = impact::relocate(&mut instance.value, &sure_moves(changes), false);
            relocations.iter().for_each(|relocation| logs[file].relocation(instance, relocation));
        }
    }

    let mut remaining = impact::assess(old, new, &result, None, &options.impact);
    let mut obstacles = HashMap::default();
    for (document, log) in documents.iter_mut().zip(logs) {
        obstacles.extend(
            log.obstacles.into_iter().map(|(address, reason)| ((document.file.clone(), address), reason)),
        );
        document.edits = log.edits;
        document.edits.sort_by_key(|edit| edit.line);
    }
    for location in remaining.findings.iter_mut().flat_map(|finding| &mut finding.locations) {
        if let Some(reason) = obstacles.get(&(location.file.clone(), location.address.clone())) {
            location.note = Some((*reason).to_owned());
        }
    }
    Migration { documents, remaining }
}

fn sure_moves(changes: &Changes) -> Vec<Move> {
    let all = changes.moves();
    // What lies within a doubtful move is as doubtful.
    let is_in_doubt = |one: &Move| {
        all.iter().any(|outer| !outer.is_sure() && one.from.names().starts_with(&outer.from.names()))
    };
    all.iter().filter(|one| !is_in_doubt(one)).cloned().collect()
}

fn unified_diff(name: &str, before: &str, after: &str) -> String {
    let name = name.trim_start_matches("./").trim_start_matches('/').replace(char::is_control, "?");
    let diff = similar::TextDiff::from_lines(before, after);
    diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string()
}

/// What was done to one file, and what stood in the way.
#[derive(Default)]
struct Log {
    edits: Vec<Edit>,
    /// By address. The first reason given stays.
    obstacles: HashMap<String, &'static str>,
}

impl Log {
    fn edit(&mut self, action: Action, line: u32, address: String, to: Option<String>) -> &mut Edit {
        self.edits.push_mut(Edit { action, line, address, to, loses_value: false })
    }

    fn obstacle(&mut self, address: String, reason: &'static str) {
        self.obstacles.entry(address).or_insert(reason);
    }

    fn relocation(&mut self, instance: &Instance, Relocation { from, at, outcome, overwrote }: &Relocation) {
        let address = |keys: &[Key]| documents::address(&instance.address, keys);
        match outcome {
            Outcome::Moved(to) => {
                self.edit(Action::Move, at.line, address(from), Some(address(to))).loses_value = *overwrote
            }
            Outcome::Merged(to) => _ = self.edit(Action::Drop, at.line, address(from), Some(address(to))),
            Outcome::Blocked(reason) => self.obstacle(address(from), reason),
        }
    }
}
