//! schemagate stores every version of a provider or config schema and says, between any two, what breaks,
//! for whom, and what to do.
//!
//! Its interfaces are the HTTP API and the command line. `docs/architecture.md` is the map of this crate.

mod api;
mod cel;
mod cli;
mod compat;
mod formats;
mod http;
mod input;
mod model;
mod registry;
mod render;
mod report;
mod store;
mod subsume;
mod version;

pub use cli::run;
