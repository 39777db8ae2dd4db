//! schemagate stores every version of a provider or config schema and says, between any two, what breaks,
//! for whom, and what to do.
//!
//! This crate is the service and the command line, whose interfaces are the HTTP API and the commands. The judging is
//! done by `schemagate_engine`. `docs/architecture.md` is the map of both.
//!
//! Each module uses only those before it.

// What all others may need.
mod access;
mod blocking;
mod http;
mod options;
mod render;

// What is said while work goes on.
mod progress;

// Versions where they are released.
mod upstream;

// Stored versions.
mod store;

// What can be done with them.
mod registry;

// The ways in: routes,
mod api;

// pages,
mod dashboard;

// and commands.
mod cli;

#[cfg(feature = "_fuzzing")]
#[doc(hidden)]
pub mod fuzzing;

pub use cli::run;
