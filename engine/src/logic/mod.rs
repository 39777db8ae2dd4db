//! Reasoning about the conditions that a schema puts on values.

pub mod cel;
pub mod dialect;
pub mod pattern_size;
pub mod solver;
