//! Reports and schemas in the forms that people read.

mod outline;
mod text;

pub use outline::Outline;
pub use text::{Inert, Text, explain};
