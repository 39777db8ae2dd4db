//! The one model that every format lowers to.
//!
//! A schema is a set of entities, an entity has a shape on each side, and shapes form a graph.

mod definition;
mod graph;
mod node;
mod path;
mod semantics;
mod shape;
mod term;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use definition::{ApiVersion, Fault, Mirror, Refusal, Rename, Setting, Validator};
pub use graph::{Digest, ShapeId, Shapes, ShapesBuilder};
pub use node::{Member, Node};
pub use path::{Key, Path, Route, Segment, Step};
pub use semantics::{Conversion, Fact, Mismatch, Semantics};
pub use shape::{Access, Bounds, Field, Immutability, Kind, Known, Pinned, Presence, Scalar, Shape, Syntax};
pub use term::{
    EDIT_AFTER, EDIT_BEFORE, Expression, JsonType, Limit, Marks, StringFormat, Term, Terms, Types,
};

pub type Name = compact_str::CompactString;

pub struct Schema {
    /// Whose schema it is, where the file says so: `name` or `host/namespace/name`, in lower case.
    pub address: Option<Name>,
    pub entities: BTreeMap<EntityId, Entity>,
    /// API versions that are defined but not served.
    pub dormant: BTreeMap<EntityId, Entity>,
    pub shapes: Shapes,
    pub semantics: &'static dyn Semantics,
    /// What this file can show. Where a fact is not shown, silence about it means nothing.
    pub shows: Vec<Fact>,
    /// Kinds of entity that the tool which wrote the file may have left out.
    pub unknown_kinds: Vec<EntityKind>,
    /// The limits of this file, as sentences for a report.
    pub not_checked: Vec<String>,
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
        digests(self).eq(digests(other))
    }

    /// Whether one of these sides has an attribute with `names` on its path. With no names, the entity itself is meant.
    pub fn has_attribute(&self, entity: &Entity, names: &[Name], sides: &[Side]) -> bool {
        let is_on = |&side: &Side| {
            self.root(entity, side)
                .and_then(|root| root.descend(names.iter().map(Name::as_str), side))
                .is_some()
        };
        names.is_empty() || sides.iter().any(is_on)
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

/// The three parties to a change: what users write, what they read, and what is saved for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    Output,
    State,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::State];
}

#[derive(Default)]
pub struct Entity {
    pub input: Option<ShapeId>,
    /// Another way to give much the same inputs, as a Pulumi stack's config is for its provider.
    pub second_input: Option<ShapeId>,
    pub output: Option<ShapeId>,
    /// The shape that saved state is decoded with, where the format decodes it strictly.
    pub state: Option<ShapeId>,
    pub state_version: Option<u64>,
    /// The deprecation notice, which may be empty.
    pub deprecation: Option<Name>,
    /// Earlier names that this entity answers to.
    pub aliases: Vec<Name>,
    /// Earlier paths of its attributes.
    pub renames: Vec<Rename>,
    pub call: Option<Call>,
    pub validator: Option<Box<dyn Validator>>,
    pub settings: Vec<Setting>,
    pub api_version: Option<ApiVersion>,
    pub mirrors: &'static [Mirror],
    pub faults: Vec<Fault>,
}

/// How generated code passes arguments to a function.
#[derive(Debug, PartialEq, Eq)]
pub enum Call {
    NoArguments,
    ArgumentObject,
    Positional(Vec<Name>),
}

/// A resource, data source, function or other part of a schema that users name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct EntityId {
    /// `resource`, `data-source`, `ephemeral`, `function`, `provider`, `type`, `root` and others; the list may grow.
    #[schema(value_type = String, example = "resource")]
    pub kind: EntityKind,
    #[schema(value_type = String, example = "orchard_node_pool")]
    pub name: Name,
}

impl EntityId {
    pub fn new(kind: EntityKind, name: impl Into<Name>) -> Self {
        Self { kind, name: name.into() }
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name.as_str() {
            "" => write!(f, "{}", self.kind),
            name => write!(f, "{} {name}", self.kind),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum EntityKind {
    Provider,
    Resource,
    DataSource,
    Ephemeral,
    Function,
    Action,
    ListResource,
    Identity,
    Type,
    Root,
    /// One of a user's own.
    File,
    Module,
}

display_as_serialized!(EntityKind);

impl EntityKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Resource => "resource",
            Self::DataSource => "data source",
            Self::Ephemeral => "ephemeral resource",
            Self::Function => "function",
            Self::Action => "action",
            Self::ListResource => "list resource",
            Self::Identity => "resource identity",
            Self::Type => "type",
            Self::Root => "schema",
            Self::File => "file",
            Self::Module => "module",
        }
    }
}
