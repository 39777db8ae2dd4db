//! Config files, and the copies of them that another tool's state keeps.

use crate::budget::Budget;
use crate::documents::{Booleans, Data, DocumentKind, Instance, Recognised, Role, Selector, Text, Tree};
use crate::formats::Reader;
use crate::model::{EntityId, EntityKind};

pub const CONFIG: DocumentKind = DocumentKind::complete("config");
pub const STORED_CONFIG: DocumentKind = DocumentKind {
    name: "stored-config",
    blind_spot: Some("A stored copy is not validated; check the config that it was made from."),
    completed_by: &[CONFIG.name],
};

pub fn read(
    text: &Text,
    hosts: &[&dyn Reader],
    budget: &Budget,
    instances: &mut Vec<Instance>,
) -> Recognised {
    let mut documents = text.documents(Booleans::Strict, budget)?;
    if let Some(copies) =
        documents.last().and_then(|last| hosts.iter().find_map(|host| host.kept_configs(last)))
    {
        instances
            .extend(copies?.into_iter().map(|(address, copy)| instance(Role::Recorded, address, 0, copy)));
        return Ok(&STORED_CONFIG);
    }
    if documents.is_empty() {
        // A file of nothing but comments leaves every setting out.
        documents.push(Tree::new(text.line(1), Data::Map(Vec::new())));
    }
    let configs = documents.into_iter().enumerate();
    instances.extend(configs.map(|(index, config)| instance(Role::Written, String::new(), index, config)));
    Ok(&CONFIG)
}

fn instance(role: Role, address: String, index: usize, value: Tree) -> Instance {
    let selector = Selector::Entity(EntityId::new(EntityKind::Root, ""));
    Instance { selector, owner: None, role, address, identity: index.to_string(), value }
}
