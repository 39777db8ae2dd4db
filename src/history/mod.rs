//! Answers that take a whole series of releases. All rest on each release's findings against its predecessor.

mod lineage;
mod trace;
mod upgrade;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use lineage::{
    chain_entity_moves, chained_renames, date_findings, mark_former_storage, may_have_been_storage,
    was_deprecated,
};
pub use trace::{Event, Trace};
pub use upgrade::{Destination, Goal, Schemas, UpgradePath, plan};

use crate::model::{EntityId, Name, Route};
use crate::report::{Finding, Rule};

/// What one release changed.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Step {
    pub version: String,
    pub previous: String,
    pub findings: Vec<Finding>,
}

/// An entity or one of its attributes, whatever collections lie on the way.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Spot {
    entity: EntityId,
    names: Vec<Name>,
}

impl Spot {
    fn new(entity: &EntityId, path: &str) -> Self {
        Self { entity: entity.clone(), names: path.parse::<Route>().unwrap_or_default().names() }
    }

    fn of(finding: &Finding) -> Self {
        Self::new(&finding.entity, &finding.path)
    }

    fn all_of(finding: &Finding) -> impl Iterator<Item = Self> {
        finding.paths().map(|path| Self::new(&finding.entity, path))
    }

    fn target_of(finding: &Finding) -> Option<Self> {
        let target = finding.moved_to.as_ref()?;
        Some(match finding.rule {
            Rule::EntityMoved => Self::new(&EntityId::new(finding.entity.kind, target), ""),
            _ => Self::new(&finding.entity, target),
        })
    }

    /// Whether `other` is this, or lies within it.
    fn covers(&self, other: &Self) -> bool {
        self.entity == other.entity && other.names.starts_with(&self.names)
    }

    /// Where this ends up when `from`, which covers it, becomes `to`.
    fn carried(&self, from: &Self, to: &Self) -> Option<Self> {
        from.covers(self).then(|| Self {
            entity: to.entity.clone(),
            names: [to.names.as_slice(), &self.names[from.names.len()..]].concat(),
        })
    }
}

fn is_arrival(finding: &Finding) -> bool {
    // A new input with a default has no value from before.
    matches!(finding.rule, Rule::EntityAdded | Rule::AttributeAdded | Rule::RequiredAdded)
        || finding.rule == Rule::DefaultChanged && finding.before.is_none()
}

pub fn is_departure(finding: &Finding) -> bool {
    matches!(
        finding.rule,
        Rule::EntityRemoved | Rule::EntityMoved | Rule::AttributeRemoved | Rule::AttributeMoved
    )
}
