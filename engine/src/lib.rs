//! The engine of schemagate: from bytes to a report, with no I/O and no global state.
//!
//! This crate serves the `schemagate` service and command line alone. Its Rust API is not promised to anyone else,
//! and changes without notice. `docs/architecture.md` is its map.
//!
//! The modules stand in the order in which data passes them, and each uses only those before it.

/// Shows an enum under the name that JSON gives it.
#[macro_export]
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

// What all others may need.
pub mod budget;
pub mod origin;
pub mod threads;
pub mod version;

// Bytes become JSON text, or a tree of files.
pub mod read;

// What schemas are lowered to.
pub mod model;

// What users' files are lowered to, and how conditions on values are reasoned about.
pub mod documents;
mod logic;

// What can be found, each kind in a file of its own.
pub mod rules;

// What was found, as data.
pub mod changes;

// Two schemas give changes.
pub mod compare;

// Changes meet users' files.
pub mod apply;

// Changes become findings and sentences.
pub mod report;

// Findings meet the paths that repositories use.
pub mod consumers;

// Each format plugs into all of the above, and a series of releases adds to it.
pub mod formats;
pub mod history;

// What takes a format, or a series of releases.
pub mod annotations;
pub mod policy;

// What the service and the command line call.
pub mod use_cases;

/// A hash of this crate's source and locked dependencies. Reports that are kept under it are this engine's own.
pub const ENGINE_BUILD: &str = env!("ENGINE_BUILD");
