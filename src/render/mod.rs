//! Reports and schemas in the forms that people read.

mod migration;
mod outline;
mod text;

pub use migration::MigrationText;
pub use outline::Outline;
pub use text::{Inert, Text, explain};
