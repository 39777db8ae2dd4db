//! Who uses which parts of a schema, and which findings hit them. No value is known here, only paths.

mod footprint;
mod hazards;
mod recording;

use std::sync::Arc;

pub use footprint::{EntityUse, Footprint};
pub use hazards::{Hazards, Strike};
pub use recording::Recorder;

use crate::model::Name;
use crate::report::Finding;

/// A repository, as it uses one version of one schema.
#[derive(Clone)]
pub struct Consumer {
    pub name: Name,
    pub version: String,
    /// Its record is so old that it may use more by now.
    pub is_stale: bool,
    pub footprint: Arc<Footprint>,
}

/// Tells each finding which of the `consumers` it hits, or may. They are in order of name.
pub fn name_users(findings: &mut [Finding], consumers: &[Consumer]) {
    if consumers.is_empty() {
        return;
    }
    let mut users = vec![Vec::new(); findings.len()];
    let hazards = Hazards::of(findings);
    for consumer in consumers {
        for strike in hazards.strikes(&consumer.footprint) {
            users[strike.finding].push(consumer.name.clone());
        }
    }
    for (finding, mut names) in findings.iter_mut().zip(users) {
        names.dedup();
        finding.used_by = Some(names);
    }
}
