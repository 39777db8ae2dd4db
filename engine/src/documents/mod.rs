//! The model of users' own files: states, code, manifests and configs, as instances of a schema's entities.
//!
//! They hold secrets, so nothing here can be printed, and no error quotes them.

mod callers;
pub mod conform;
mod evaluation;
mod gaps;
mod instance;
pub mod json;
mod place;
mod reference;
mod result;
mod source;
mod tree;
mod workspace;
mod yaml;

pub use callers::{CallBlock, Caller, ModuleCall, Pin};
pub use evaluation::{ANY_KEY, Basis, Evaluate, Program, Run, Way};
pub use instance::{FormerName, Instance, Owner, Role, Selector, address};
pub use place::{Place, intended, member_node};
pub use reference::{Accessor, Detour, FieldUse, Operator, Purpose, Read};
pub use result::{DocumentResult, DocumentStatus, KindName, Usage};
pub use source::{Text, decode};
pub use tree::{Data, Form, Found, Position, Site, Tree, fitted};
pub use workspace::{DocumentKind, InstallingCall, ReadFile, Recognised, Unreadable, Workspace};
pub use yaml::Booleans;
