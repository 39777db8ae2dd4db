//! What a report says of users' own files.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Severity;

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

/// What a file does with the thing that changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    Sets,
    Omits,
    Reads,
    /// It only sits in state.
    Stores,
    Declares,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DocumentResult {
    pub file: String,
    /// Absent if the file could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub kind: Option<DocumentKind>,
    pub status: DocumentStatus,
    /// How many of its resources, objects or configs belong to the schema, and were checked.
    pub checked: usize,
    /// How many belong to something else.
    pub skipped: usize,
}

/// What a file was recognised as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DocumentKind {
    TerraformCode,
    TerraformState,
    TerraformPlan,
    PulumiStack,
    Manifests,
    Config,
    /// A config that a Terraform state keeps.
    StoredConfig,
}

/// Worst first. A file with only warnings is unaffected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DocumentStatus {
    Unreadable,
    NeedsMigration,
    NeedsEdit,
    Undecided,
    Unaffected,
}

display_as_serialized!(Usage, DocumentStatus);

impl DocumentResult {
    /// A file of which nothing is checked yet, or with no kind, one that could not be read.
    pub fn new(file: &str, kind: Option<DocumentKind>) -> Self {
        let status = if kind.is_some() { DocumentStatus::Unaffected } else { DocumentStatus::Unreadable };
        Self { file: file.to_owned(), kind, status, checked: 0, skipped: 0 }
    }
}

impl Location {
    pub fn new(file: &str, line: u32, address: String, usage: Usage, severity: Severity) -> Self {
        Self {
            file: file.to_owned(),
            line,
            address,
            usage,
            severity,
            note: None,
            value: None,
            earlier_value: None,
        }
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
