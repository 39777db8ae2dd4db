//! Reads Go far enough to learn what a function builds. Nothing is compiled, and nothing that the source asks for is done.
//!
//! A `Module` finds the folder of a package, a `Program` lists its declarations and parses those that are asked for, and a
//! `Machine` follows them with values that may be unknown.

mod module;
mod program;
mod run;
mod syntax;

pub use module::{Archive, Folders, Listing, Module, is_source_file};
pub use program::PackageId;
pub use run::{Arenas, Call, Entries, HOLE, Machine, Symbol, Value, is_plugin_library};
pub use syntax::outline::Tokens;
