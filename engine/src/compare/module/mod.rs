//! Compares two versions of a module, in all that the shapes of its variables and outputs do not show.

mod addresses;
mod fates;
mod needs;
mod probes;
mod successors;
mod validations;
mod variables;

pub use fates::{Fates, Objects};
pub use needs::changes as changed_needs;
pub use successors::Successors;
pub use variables::{refine, renames};

use crate::budget::Budget;
use crate::changes::Cause;
use crate::model::module::Module;
use crate::model::{EntityId, Node, Schema, Side};
use crate::rules::BudgetExhausted;

/// One version of a module.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub id: &'a EntityId,
    pub module: &'a Module,
    /// The object that has its variables as fields.
    pub input: Node<'a>,
}

impl<'a> Version<'a> {
    /// The result is none for a schema that is no module.
    pub fn of(schema: &'a Schema) -> Option<Self> {
        let (module, (id, entity)) = (schema.module.as_deref()?, schema.entities.first_key_value()?);
        Some(Self { id, module, input: schema.root(entity, Side::Input)? })
    }
}

/// `known` are the changes that the shapes have shown.
pub fn causes(old: Version, new: Version, known: &[Cause], budget: &Budget) -> Vec<Cause> {
    if old.module.digest == new.module.digest {
        return Vec::new();
    }
    let mut causes = variables::null_changes(old.id, old, new);
    causes.extend(validations::changes(old.id, old, new, known, budget));
    causes.extend(needs::changes(old.id, &old.module.needs, &new.module.needs));
    causes.extend(addresses::changes(old, new, budget));
    causes.extend(budget.spend(0).err().map(|limit| Cause::of_entity(old.id, BudgetExhausted(limit))));
    causes
}
