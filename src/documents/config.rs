//! Config files for a JSON Schema, and the copies of them that Terraform state keeps.

use super::source::Text;
use super::yaml::Booleans;
use super::{Data, Instance, Role, Selector, Tree, Unreadable, terraform};
use crate::model::{EntityId, EntityKind};
use crate::report::DocumentKind;

pub fn read(text: &Text, instances: &mut Vec<Instance>) -> Result<DocumentKind, Unreadable> {
    let mut documents = text.documents(Booleans::Strict)?;
    if let Some(state) = documents.pop_if(|document| terraform::is_state(document)) {
        let copies = terraform::stored_inputs(state)?;
        instances
            .extend(copies.into_iter().map(|(address, copy)| instance(Role::Recorded, address, 0, copy)));
        return Ok(DocumentKind::StoredConfig);
    }
    if documents.is_empty() {
        // A file of nothing but comments leaves every setting out.
        documents.push(Tree::new(text.line(1), Data::Map(Vec::new())));
    }
    let configs = documents.into_iter().enumerate();
    instances.extend(configs.map(|(index, config)| instance(Role::Written, String::new(), index, config)));
    Ok(DocumentKind::Config)
}

fn instance(role: Role, address: String, index: usize, value: Tree) -> Instance {
    let selector = Selector::Entity(EntityId::new(EntityKind::Root, ""));
    Instance { selector, owner: None, role, address, identity: index.to_string(), value }
}
