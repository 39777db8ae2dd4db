//! The one model that every format lowers to.
//!
//! A schema is a set of entities, an entity has a shape on each side, and shapes form a graph.

mod allowed;
mod definition;
mod digests;
mod entity;
mod graph;
mod judgement;
pub mod module;
mod moves;
mod node;
mod not_checked;
mod path;
mod schema;
mod semantics;
mod shape;
pub mod templated;
mod term;
mod validator;

pub use allowed::Allowed;
pub use definition::{ApiVersion, Fault, FaultKind, Mirror, Platform, Setting};
pub use entity::{Call, Class, Entity, EntityId, EntityKind, Named, Side};
pub use graph::{Digest, ShapeId, Shapes, ShapesBuilder};
pub use judgement::{Affects, Confidence, Severity, Witness};
pub use moves::{Evidence, Hop, Rename};
pub use node::{Member, Node};
pub use not_checked::NotChecked;
pub use path::{Path, Segment};
pub use schema::{Schema, UnknownEntity, provider_name, without_host};
pub use semantics::{Conversion, Effect, Enforcement, Fact, Mismatch, Semantics};
pub use shape::{
    Access, Bounds, Discriminator, Field, Immutability, Kind, Known, Pinned, Presence, Scalar, Shape, Syntax,
};
pub use term::{
    EDIT_AFTER, EDIT_BEFORE, Expression, JsonType, Limit, Marks, StringFormat, Term, Terms, Types,
};
pub use validator::{Doubt, Invalidity, Mistype, QuotedRule, Reason, Refusal, Validator};

pub type Name = compact_str::CompactString;
