//! Reports and schemas in the forms that people read.

mod history;
mod migration;
mod outline;
mod text;

pub use history::{UpgradeText, events};
pub use migration::MigrationText;
pub use outline::Outline;
pub use text::{Inert, Text, explain};
