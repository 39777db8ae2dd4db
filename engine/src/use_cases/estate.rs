//! What somebody runs today, to be held against any later release.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Loaded, SchemaPair};
use crate::apply::Upgrade;
use crate::apply::impact::{Options, assess};
use crate::budget::Budget;
use crate::changes::{Analysis, Cause};
use crate::compare;
use crate::compare::Renames;
use crate::documents::Workspace;
use crate::model::module::Address;
use crate::model::{Affects, ApiVersion, EntityId, Name, Schema, Severity};
use crate::read::File;
use crate::rules::Rule;

pub struct Estate {
    schema: Arc<Schema>,
    /// Without them, everything counts as in use.
    documents: Option<Workspace>,
    /// The entities that they name.
    pub used: Option<BTreeSet<EntityId>>,
    options: Options,
}

impl Estate {
    pub fn new(Loaded { format, schema }: Loaded, files: &[File], options: Options, budget: &Budget) -> Self {
        let today = SchemaPair { format, old: schema.clone(), new: schema.clone() };
        let documents = (!files.is_empty()).then(|| today.read_documents(files, &options, budget));
        let used = documents.as_ref().map(|documents| {
            Upgrade::new(&schema, &schema, &[documents], &options.comparison, budget)
                .entities()
                .cloned()
                .collect()
        });
        Self { schema, documents, used, options }
    }

    /// The names of the entities whose changes may matter: those in use, and the other API versions of their objects.
    pub fn watched(&self) -> Option<BTreeSet<Name>> {
        // A module's changes also stand under the names of its resources and providers.
        if self.schema.module.is_some() {
            return None;
        }
        let (used, families) = (self.used.as_ref()?, self.families());
        let siblings = self.schema.entities.iter().chain(&self.schema.dormant).filter(|(_, entity)| {
            entity.api_version.as_ref().is_some_and(|version| families.contains(&version.family))
        });
        Some(siblings.map(|(id, _)| id).chain(used).map(|id| id.name.clone()).collect())
    }

    /// The definitions of which some API version is in use.
    fn families(&self) -> BTreeSet<&Name> {
        self.used.iter().flatten().filter_map(|id| Some(&api_version(&self.schema, id)?.family)).collect()
    }

    pub fn judge(&self, new: &Schema, renames: Renames, budget: &Budget) -> Analysis {
        let mut options = self.options.clone();
        options.comparison.renames = renames;
        match &self.documents {
            Some(documents) => assess(&self.schema, new, documents, None, &options, budget),
            None => compare::whole(&self.schema, new, &options.comparison, budget),
        }
    }

    /// What keeps the version of today from reading what `new` has saved.
    pub fn rollback_obstacles(&self, new: &Schema, budget: &Budget) -> Analysis {
        let families = self.families();
        let storage = |id: &EntityId| api_version(new, id).filter(|version| version.is_storage);
        // Objects are saved in the storage version, whichever one they are written in.
        let is_used = |id: &&EntityId| {
            self.used.as_ref().is_none_or(|used| {
                used.contains(id) || storage(id).is_some_and(|version| families.contains(&version.family))
            })
        };
        let was_moved = |id: &EntityId| {
            let address = new.module.as_ref().zip(Address::parse(&id.name));
            address.is_some_and(|(module, address)| module.refactoring.leads_to(&address))
        };
        let used = new.entities.keys().filter(is_used).collect();
        let mut back = compare::as_used(new, &self.schema, &used, &self.options.comparison, budget);
        // An attribute that the old version lacks is stripped from state, and stops nothing.
        back.causes.retain(|Cause { entity, change, .. }| {
            let is_obstacle = match change.rule() {
                Rule::StateVersionChanged | Rule::TypeChanged => change.hurts(Affects::State),
                // No `moved` block leads back to an earlier address.
                Rule::EntityMoved => new.module.is_some(),
                Rule::EntityRemoved => storage(entity).is_some() || was_moved(entity),
                _ => false,
            };
            is_obstacle && change.severity == Severity::Breaking
        });
        back
    }
}

fn api_version<'s>(schema: &'s Schema, id: &EntityId) -> Option<&'s ApiVersion> {
    schema.entities.get(id)?.api_version.as_ref()
}
