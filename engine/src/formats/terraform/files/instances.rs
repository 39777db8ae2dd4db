//! The instances that the blocks of a module configure, and what its expressions read from them.

use foldhash::HashMap;

use super::chain::{Repetition, Traversal};
use super::code::{Block, STATE_STORE, drop_generators, generates};
use super::state::{identity_instance, without_keys};
use crate::documents::{Data, Instance, Owner, Position, Role, Selector, Tree, Workspace, fitted};
use crate::model::{EntityId, EntityKind, Name};

/// What Terraform itself reads from these blocks, and no provider sees.
const RESOURCE_META: [&str; 8] =
    ["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner", "_"];
const PROVIDER_META: [&str; 3] = ["alias", "for_each", "version"];

/// `owners` are the providers that the module at the address `module` declares, sorted by local name.
pub fn add(
    mut blocks: Vec<Block>,
    traversals: Vec<Traversal>,
    owners: &[(Name, Owner)],
    module: &str,
    workspace: &mut Workspace,
) {
    let declared = |local_name: &str| {
        let index = owners.binary_search_by(|(name, _)| name.as_str().cmp(local_name)).ok()?;
        Some(owners[index].1.clone())
    };
    let named = |local_name: &str, at: Position| {
        declared(local_name).unwrap_or_else(|| Owner { address: local_name.into(), at })
    };

    // What is of no more use makes room first, and nothing is moved as it grows.
    blocks.retain(|block| block.kind == "import" || block.entity().is_some());
    workspace.instances.reserve(blocks.len());
    workspace.reads.reserve(traversals.len());
    let (first, mut repetitions) = (workspace.instances.len(), Vec::with_capacity(blocks.len()));
    let mut identities = Vec::new();
    for block in blocks {
        if block.kind == "import" {
            identities.extend(imported_identity(block.body, &declared));
            continue;
        }
        let Some(entity) = block.entity() else { continue };
        // A resource whose provider is declared in a file that was not given is known by its type alone.
        let owner = match entity.kind {
            EntityKind::Provider => Some(named(block.provider(), block.body.at)),
            _ => declared(block.provider()),
        };
        let address = address(&block, &entity, module);
        repetitions.push(Repetition::of(&block.body));
        let mut value = arguments(block.body, entity.kind);
        drop_generators(&mut value);
        let (selector, identity) = (Selector::Entity(entity), address.clone());
        workspace.instances.push(Instance { selector, owner, role: Role::Written, address, identity, value });
    }

    workspace.instances.extend(identities);

    let configured = workspace.instances[first..].iter().zip(repetitions);
    let configured: HashMap<&str, _> = configured
        .map(|(instance, repetition)| (instance.address.as_str(), (&instance.owner, repetition)))
        .collect();
    for traversal in traversals {
        let (owner, repetition) = match configured.get(traversal.address(module).as_str()) {
            Some(&(owner, repetition)) => (owner.clone(), repetition),
            None if traversal.entity.kind == EntityKind::Function => {
                (Some(named(&traversal.name, traversal.reading.at)), Repetition::Single)
            }
            None => (None, Repetition::Other),
        };
        workspace.reads.push(traversal.into_read(module, owner, repetition));
    }
}

/// What the instance of a block lacks, if anything: how it repeats, and its `dynamic` blocks as they are written.
/// The address is that within its module.
pub fn unexpanded(block: &Block) -> Option<(String, Tree)> {
    let entity = block.entity()?;
    let repeats = |(name, member): &&(Name, Tree)| match name.as_str() {
        "lifecycle" => member.one_or_many().iter().any(|lifecycle| lifecycle.get("enabled").is_some()),
        name => matches!(name, "count" | "for_each"),
    };
    let arguments = config(&block.body, entity.kind).map_or(&[][..], Tree::members);
    let generated = arguments.iter().filter(|(_, member)| generates(member));
    let members: Vec<_> = block.body.members().iter().filter(repeats).chain(generated).cloned().collect();
    (!members.is_empty())
        .then(|| (address(block, &entity, ""), Tree::new(block.body.at, Data::Map(fitted(members)))))
}

/// The body that holds the provider's arguments.
fn config(body: &Tree, kind: EntityKind) -> Option<&Tree> {
    match kind {
        EntityKind::Action | EntityKind::ListResource => body.get("config")?.one_or_many().first(),
        _ => Some(body),
    }
}

fn address(block: &Block, entity: &EntityId, module: &str) -> String {
    match entity.kind {
        EntityKind::Provider => {
            let alias = block.body.text_at("alias").map(|alias| format!(".{alias}")).unwrap_or_default();
            format!("provider.{}{alias}", block.label(0))
        }
        EntityKind::StateStore => format!("{STATE_STORE}.{}", entity.name),
        kind => super::address(module, kind, &entity.name, block.label(1)),
    }
}

/// What the provider gets to see of a block.
fn arguments(mut body: Tree, kind: EntityKind) -> Tree {
    let meta: &[&str] = match kind {
        EntityKind::Action | EntityKind::ListResource => {
            return config(&body, kind).cloned().unwrap_or(Tree::new(body.at, Data::Map(Vec::new())));
        }
        EntityKind::Provider => &PROVIDER_META,
        EntityKind::StateStore => &["provider"],
        _ => &RESOURCE_META,
    };
    meta.iter().for_each(|name| drop(body.take(name)));
    body
}

fn imported_identity(mut import: Tree, declared: &dyn Fn(&str) -> Option<Owner>) -> Option<Instance> {
    let target = without_keys(written_address(import.get("to")?)?);
    let type_name = target.rsplit('.').nth(1)?;
    let provider = import.get("provider").and_then(written_address).unwrap_or(type_name);
    let separators: &[char] = if import.get("provider").is_some() { &['.', '['] } else { &['_'] };
    let owner = declared(provider.split(separators).next()?);
    let identity = import.take("identity").filter(|identity| !identity.is_null())?;
    Some(identity_instance(type_name, &target, owner, Role::Written, identity))
}

/// An address stands bare in the native syntax, and as a string in JSON.
pub fn written_address(tree: &Tree) -> Option<&str> {
    match &tree.data {
        Data::Text(address) | Data::Unknown(Some(address)) => Some(address),
        _ => None,
    }
}
