//! What a migration did to one file, and what stood in its way.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Fate, Relocation};
use crate::documents;
use crate::documents::Instance;
use crate::model::Path;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Edit {
    pub action: Action,
    /// Says more than `action` of some edits to code: `to-attribute`, `to-blocks`, `rename-type`, `add-moved`,
    /// `add-removed`, `add-import` or `set-version`. The list may grow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false, example = "to-attribute")]
    pub detail: Option<Detail>,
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

/// Clients know `Action` as a closed list, so further kinds of edit are told apart here.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    ToAttribute,
    ToBlocks,
    RenameType,
    AddMoved,
    AddRemoved,
    AddImport,
    SetVersion,
}

display_as_serialized!(Action, Detail);

#[derive(Default)]
pub struct EditLog {
    pub edits: Vec<Edit>,
    /// What a report should say that it leaves open.
    pub caveat: Option<&'static str>,
    /// By address, with and without its indices. The first reason given stays.
    obstacles: HashMap<String, &'static str>,
}

impl EditLog {
    pub fn edit(&mut self, action: Action, line: u32, address: String, to: Option<String>) -> &mut Edit {
        self.edits.push_mut(Edit { action, detail: None, line, address, to, loses_value: false })
    }

    pub fn detailed(&mut self, detail: Detail, line: u32, address: String, to: Option<String>) -> &mut Edit {
        let action = if detail == Detail::SetVersion { Action::ReplaceProvider } else { Action::Move };
        self.edits.push_mut(Edit { action, detail: Some(detail), line, address, to, loses_value: false })
    }

    pub fn obstacle(&mut self, address: String, reason: &'static str) {
        if let Some(general) = without_indices(&address) {
            self.obstacles.entry(general).or_insert(reason);
        }
        self.obstacles.entry(address).or_insert(reason);
    }

    pub fn obstacle_at(&self, address: &str) -> Option<&'static str> {
        self.obstacles.get(address).or_else(|| self.obstacles.get(&without_indices(address)?)).copied()
    }

    pub fn relocation(&mut self, instance: &Instance, Relocation { from, at, fate, overwrote }: &Relocation) {
        let address = |path: &Path| documents::address(&instance.address, path);
        match fate {
            Fate::Moved(to) => {
                self.edit(Action::Move, at.line, address(from), Some(address(to))).loses_value = *overwrote
            }
            Fate::Merged(to) => _ = self.edit(Action::Drop, at.line, address(from), Some(address(to))),
            Fate::Blocked(reason) => self.obstacle(address(from), reason),
        }
    }
}

/// An edit to code concerns every item of a list at once.
fn without_indices(address: &str) -> Option<String> {
    Some(address.parse::<Path>().ok()?.fields_only().to_string())
}
