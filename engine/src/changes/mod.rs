//! What was found, as data. Only `report` turns it into sentences.

mod analysis;
mod cause;
mod change;

pub use analysis::Analysis;
pub use cause::{CallSite, Cause, CauseKey, Note, Occurrence};
pub use change::{Change, Standing};
