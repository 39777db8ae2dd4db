//! Applies the changes between two versions to users' own files: what they hit, and the edits that follow.

mod edits;
pub mod impact;
mod relocate;
mod upgrade;

pub use edits::{Action, Detail, Edit, EditLog};
pub use relocate::{Fate, Move, Relocation, relocate};
pub use upgrade::{EntityChanges, Upgrade};
