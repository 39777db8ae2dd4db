//! A place in a user's file.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::sentences;
use crate::changes::Occurrence;
use crate::documents::Usage;
use crate::model::Severity;

/// A place in a file that a finding concerns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Location {
    #[schema(example = "modules/pool/main.tf")]
    pub file: String,
    /// Counted from 1. For something that is left out, the line of its parent.
    pub line: u32,
    #[schema(example = "module.pool.orchard_node_pool.main.root_volume_size")]
    pub address: String,
    pub usage: Usage,
    /// How bad the finding is here. The finding's own severity is the worst of these.
    pub severity: Severity,
    /// What is particular to this place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub note: Option<String>,
    /// Shown for enums, booleans and numbers, for other strings only on request, and never if it is sensitive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// For a changed immutable value, what it was. Masked like `value`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier_value: Option<Value>,
}

impl From<Occurrence> for Location {
    fn from(occurrence: Occurrence) -> Self {
        let note = sentences::note(&occurrence);
        let Occurrence { file, line, address, usage, severity, value, earlier_value, .. } = occurrence;
        Self { file, line, address, usage, severity, note, value, earlier_value }
    }
}

/// On one line, as every rendering for people has it.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if !self.address.is_empty() {
            write!(f, " {} {}", self.usage, self.address)?;
        }
        self.value.iter().try_for_each(|value| write!(f, " = {value}"))?;
        self.earlier_value.iter().try_for_each(|value| write!(f, ", was {value}"))?;
        self.note.iter().try_for_each(|note| write!(f, " ({note})"))
    }
}
