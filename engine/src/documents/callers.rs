//! The root modules among users' files, as far as they bear on the modules that they call.

use super::Position;
use crate::model::Name;
use crate::model::module::{Address, Refactoring};
use crate::version::Constraint;

#[derive(Default)]
pub struct Caller {
    pub calls: Vec<ModuleCall>,
    /// Its own, and that of its local children.
    pub refactoring: Refactoring,
    pub pins: Vec<Pin>,
    /// What its states hold. It is none if no state was given.
    pub held: Option<Vec<(Address, Position)>>,
}

/// A `module` block as a root module reaches it, or a module of which only a state tells.
pub struct ModuleCall {
    /// With [`Key::Any`](crate::model::module::Key::Any) at each step. Terragrunt runs a module as the root.
    pub address: Address,
    /// That of the instance that holds its arguments, and of the references to its outputs.
    pub instance: String,
    pub at: Position,
    /// The result is none where only a state tells of it.
    pub block: Option<CallBlock>,
}

pub struct CallBlock {
    /// The folder of its file.
    pub directory: String,
    /// As it is written, and where.
    pub source: Name,
    pub source_at: Position,
    /// What all calls of one module have in common, whatever their version and their folder.
    pub origin: Name,
    /// It has `count`, `for_each` or the like.
    pub has_meta_arguments: bool,
    /// The provider configurations that it passes, by the names that the module has for them.
    pub providers: Vec<Name>,
}

/// What is known of the version of a provider, or of the tool.
#[derive(Clone)]
pub struct Pin {
    /// `namespace/name`, or none for the tool.
    pub provider: Option<Name>,
    pub versions: Constraint,
    /// It is the version that was last used, as a lock file or a state records it, and no demand.
    pub is_record: bool,
    pub at: Position,
}
