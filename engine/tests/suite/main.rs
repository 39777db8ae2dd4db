//! The tests of the whole engine that are not cases.

mod archives;
mod budget;
mod bumps;
mod cancelling;
mod charts;
mod evaluation;
mod go_source;
mod growth;
mod migration;
mod moves;
mod recursive;
mod references;
mod shapes;
mod shortcuts;
mod strict;

use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{Format, Hints, Source};
use schemagate_engine::use_cases::Loaded;

fn load(bytes: impl AsRef<[u8]>, format: Option<Format>) -> Loaded {
    let hints = Hints::new(format, None);
    let source = Source::open(bytes.as_ref(), &hints, &Budget::default()).unwrap();
    Loaded { format: source.format(), schema: source.read().unwrap().into() }
}
