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

pub use definition::{ApiVersion, Fault, Mirror, Setting, Step, Validator};
pub use graph::{Digest, ShapeId, Shapes, ShapesBuilder};
pub use node::{Member, Node};
pub use path::{Path, Segment};
pub use semantics::{Conversion, Fact, Mismatch, Semantics};
pub use shape::{Access, Bounds, Field, Immutability, Kind, Pinned, Presence, Scalar, Shape, Syntax};
pub use term::{
    EDIT_AFTER, EDIT_BEFORE, Expression, JsonType, Limit, Marks, StringFormat, Term, Terms, Types,
};

pub type Name = compact_str::CompactString;

pub struct Schema {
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

    pub fn root(&self, entity: &Entity, side: Side) -> Option<Node<'_>> {
        let id = match side {
            Side::Input => entity.input,
            Side::Output => entity.output,
            Side::State => entity.state,
        };
        id.map(|id| self.shapes.node(id))
    }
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
}

impl fmt::Display for EntityKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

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
        }
    }
}
