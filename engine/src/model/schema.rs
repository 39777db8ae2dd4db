//! One version of a schema, and how its entities are found.

use std::collections::BTreeMap;

use super::module::Module;
use super::{
    Digest, Entity, EntityId, EntityKind, Fact, Field, Name, Named, Node, NotChecked, Path, Semantics,
    Shapes, Side,
};

/// Bounds the search for a name that was probably meant.
const LONGEST_NAME: usize = 200;

pub struct Schema {
    /// Whose schema it is, where the file says so: `name` or `host/namespace/name`, in lower case.
    pub address: Option<Name>,
    pub entities: BTreeMap<EntityId, Entity>,
    /// API versions that are defined but not served.
    pub dormant: BTreeMap<EntityId, Entity>,
    /// Set if the schema is a module, whose variables and outputs are its one entity.
    pub module: Option<Box<Module>>,
    pub shapes: Shapes,
    pub semantics: &'static dyn Semantics,
    /// What this file can show. Where a fact is not shown, silence about it means nothing.
    pub shows: Vec<Fact>,
    /// Kinds of entity that the tool which wrote the file may have left out.
    pub unknown_kinds: Vec<EntityKind>,
    pub not_checked: Vec<NotChecked>,
}

#[derive(Debug, thiserror::Error)]
#[error("{schema} has no entity `{name}`{}", .closest.as_ref().map(|name| format!("; the closest is `{name}`")).unwrap_or_default())]
pub struct UnknownEntity {
    schema: &'static str,
    name: String,
    closest: Option<Name>,
}

impl Schema {
    pub fn new(
        entities: BTreeMap<EntityId, Entity>,
        shapes: Shapes,
        semantics: &'static dyn Semantics,
        shows: Vec<Fact>,
    ) -> Self {
        Self {
            address: None,
            entities,
            dormant: BTreeMap::new(),
            module: None,
            shapes,
            semantics,
            shows,
            unknown_kinds: Vec::new(),
            not_checked: Vec::new(),
        }
    }

    pub fn shows(&self, fact: Fact) -> bool {
        self.shows.contains(&fact)
    }

    pub fn shows_of(&self, fact: Fact, field: &Field) -> bool {
        self.shows(fact)
            || fact == Fact::Immutability && field.known.immutability
            || fact == Fact::Defaults && field.known.default
    }

    /// Whether two schemas have the same entities with the same shapes.
    pub fn same_content(&self, other: &Self) -> bool {
        fn digests(schema: &Schema) -> impl Iterator<Item = (&EntityId, [Option<&Digest>; 3])> {
            let sides = |entity| Side::ALL.map(|side| schema.root(entity, side).map(Node::digest));
            schema.entities.iter().map(move |(id, entity)| (id, sides(entity)))
        }
        let same_templates = |(a, b): (&Entity, &Entity)| {
            a.templated.as_ref().zip(b.templated.as_ref()).is_none_or(|(a, b)| a.same_content(b))
        };
        let code = |schema: &Self| schema.module.as_ref().map(|module| module.digest);
        digests(self).eq(digests(other))
            && code(self) == code(other)
            && self.entities.values().zip(other.entities.values()).all(same_templates)
    }

    /// The entity that continues one of another version.
    pub fn counterpart(&self, id: &EntityId) -> Option<Named<'_>> {
        match id.kind {
            // A schema has one provider, whose name changes with a fork.
            EntityKind::Provider => self.entities.iter().find(|(id, _)| id.kind == EntityKind::Provider),
            // Annotations call the one entity of a module its root.
            EntityKind::Root if self.module.is_some() => self.entities.first_key_value(),
            _ => self.entities.get_key_value(id),
        }
    }

    /// Finds an entity by name. Without a kind, a resource wins over a data source of the same name.
    ///
    /// `called` is what an error calls this schema.
    pub fn find_entity(
        &self,
        name: &str,
        kind: Option<EntityKind>,
        called: &'static str,
    ) -> Result<Named<'_>, UnknownEntity> {
        let of_kind = || self.entities.iter().filter(|(id, _)| kind.is_none_or(|kind| kind == id.kind));
        of_kind().find(|(id, _)| id.name == name).ok_or_else(|| {
            let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
            let names = of_kind().map(|(id, _)| &id.name).filter(|other| !other.is_empty());
            let closest = names.min_by_key(|other| strsim::levenshtein(other, start)).cloned();
            UnknownEntity { schema: called, name: name.to_owned(), closest }
        })
    }

    /// Whether one of these sides has an attribute with the names of `path`. With no names, the entity itself is meant.
    pub fn has_attribute(&self, entity: &Entity, path: &Path, sides: &[Side]) -> bool {
        let names = path.names();
        let is_on = |&side: &Side| {
            self.root(entity, side).and_then(|root| root.descend(names.iter().copied(), side)).is_some()
        };
        names.is_empty() || sides.iter().any(is_on)
    }

    /// Whether an entity is deprecated, or the attribute at `path`, or something that holds that.
    pub fn deprecates(&self, id: &EntityId, path: &Path) -> bool {
        let Some((_, entity)) = self.counterpart(id) else { return false };
        let names = path.names();
        let is_marked = |side: Side, depth: usize| {
            let member =
                self.root(entity, side).and_then(|root| root.descend(names[..depth].iter().copied(), side));
            member.is_some_and(|member| member.field.deprecation.is_some())
        };
        entity.deprecation.is_some()
            || (1..=names.len()).any(|depth| is_marked(Side::Input, depth) || is_marked(Side::Output, depth))
    }

    pub fn root(&self, entity: &Entity, side: Side) -> Option<Node<'_>> {
        let id = match side {
            Side::Input => entity.input,
            Side::Output => entity.output,
            Side::State => entity.state,
        };
        id.map(|id| self.shapes.node(id))
    }
}

/// The last part of an address, which a fork keeps.
pub fn provider_name(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or(address)
}

/// `namespace/name`, since the host differs from tool to tool. A shorter address stays as it is.
pub fn without_host(address: &str) -> &str {
    address.rmatch_indices('/').nth(1).map_or(address, |(slash, _)| &address[slash + 1..])
}
