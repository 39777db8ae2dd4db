//! What a document sets or stores for one entity.

use super::{Position, Tree};
use crate::model::{EntityId, EntityKind, Name, Path, Side};

/// One resource, object or config.
#[derive(Clone)]
pub struct Instance {
    pub selector: Selector,
    /// Whose entity it is, where the document says so.
    pub owner: Option<Owner>,
    pub role: Role,
    /// What its users call it.
    pub address: String,
    /// What it has in common with the same thing in another document.
    pub identity: String,
    pub value: Tree,
}

/// What an instance was called before it was moved.
pub struct FormerName {
    pub address: String,
    pub identity: String,
}

/// How a document names an entity.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Selector {
    Entity(EntityId),
    Object { api_version: Name, kind: Name },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// `name`, `namespace/name` or `host/namespace/name`, in lower case.
    pub address: Name,
    pub at: Position,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// What a person wrote.
    Written,
    /// A tool's record of what a person wrote, with things added and left out.
    Recorded,
    /// State that is decoded strictly.
    Saved { version: Option<u64> },
    /// Outputs that are kept, and never decoded.
    Returned,
    /// What the inputs will be once a plan is applied.
    Planned,
}

impl Instance {
    pub fn with_value(&self, value: Tree) -> Self {
        Self {
            selector: self.selector.clone(),
            owner: self.owner.clone(),
            role: self.role,
            address: self.address.clone(),
            identity: self.identity.clone(),
            value,
        }
    }

    /// Whether it is only another side of an instance that is counted.
    pub fn stands_beside_another(&self) -> bool {
        let is_identity = matches!(&self.selector, Selector::Entity(id) if id.kind == EntityKind::Identity);
        matches!(self.role, Role::Returned | Role::Planned) || is_identity && self.role != Role::Written
    }
}

impl Role {
    /// The side of an entity that such a value is held against.
    pub fn side(self) -> Side {
        match self {
            Self::Saved { .. } => Side::State,
            Self::Returned => Side::Output,
            Self::Written | Self::Recorded | Self::Planned => Side::Input,
        }
    }

    pub fn is_saved(self) -> bool {
        matches!(self, Self::Saved { .. })
    }
}

impl Owner {
    pub fn name(&self) -> &str {
        crate::model::provider_name(&self.address)
    }
}

/// The address of a value within the instance at `instance`.
pub fn address(instance: &str, keys: &Path) -> String {
    let path = keys.to_string();
    let dot = if instance.is_empty() || path.is_empty() || path.starts_with('[') { "" } else { "." };
    format!("{instance}{dot}{path}")
}
