//! A resource, data source, function or other part of a schema that users name.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::templated::Templated;
use super::{ApiVersion, Fault, Mirror, Name, Rename, Setting, ShapeId, Validator};

/// An entity with its name.
pub type Named<'a> = (&'a EntityId, &'a Entity);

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
    /// Those of them whose saved objects it takes over, where code says that they have moved.
    pub takes_state_of: Vec<Name>,
    /// Earlier paths of its attributes.
    pub renames: Vec<Rename>,
    pub call: Option<Call>,
    /// Other ways in which a program may spell its name, in any case.
    pub spellings: Vec<Name>,
    pub class: Option<Box<Class>>,
    pub validator: Option<Box<dyn Validator>>,
    pub settings: Vec<Setting>,
    pub api_version: Option<ApiVersion>,
    pub mirrors: &'static [Mirror],
    pub faults: Vec<Fault>,
    /// Where templates read the input, this is what is compared, and `input` only lists its keys.
    pub templated: Option<Box<Templated>>,
    /// A clause that holds for every change to it.
    pub caveat: Option<&'static str>,
}

/// What generated code has of a resource, besides its inputs and outputs.
pub struct Class {
    /// Each name with the function behind it.
    pub methods: Vec<(Name, Name)>,
    /// The names of the types whose saved resources it takes over, sorted.
    pub adopts: Vec<Name>,
}

impl Entity {
    pub fn adopts(&self, name: &str) -> bool {
        self.class
            .as_ref()
            .is_some_and(|class| class.adopts.binary_search_by(|own| own.as_str().cmp(name)).is_ok())
    }
}

/// How generated code passes arguments to a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::VariantArray,
    strum::EnumMessage,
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
    StateStore,
    Type,
    Root,
    /// Those of a chart.
    Values,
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
            Self::StateStore => "state store",
            Self::Type => "type",
            Self::Root => "schema",
            Self::Values => "chart",
            Self::File => "file",
            Self::Module => "module",
        }
    }
}
