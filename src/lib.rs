//! schemagate stores every version of a provider or config schema and says, between any two, what breaks,
//! for whom, and what to do.
//!
//! Its interfaces are the HTTP API and the command line. `docs/architecture.md` is the map of this crate.

/// Shows an enum under the name that JSON gives it.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

mod access;
mod annotations;
mod api;
mod cel;
mod cli;
mod compat;
mod dashboard;
mod documents;
mod formats;
#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod history;
mod http;
mod impact;
mod input;
mod migrate;
mod model;
mod policy;
mod registry;
mod render;
mod report;
mod requirements;
mod store;
mod subsume;
mod threads;
mod version;

pub use cli::run;
