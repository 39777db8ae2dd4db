//! What an upgrade does to a user's files.

use super::SchemaPair;
use crate::apply::impact::{Options, assess};
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::read::File;

/// If there are `edited` files, they are checked in place of those of `documents` that people write.
pub fn impact(
    pair: &SchemaPair,
    documents: &[File],
    edited: &[File],
    options: &Options,
    budget: &Budget,
) -> Analysis {
    let read = |files| pair.read_documents(files, options, budget);
    let edited = (!edited.is_empty()).then(|| read(edited));
    assess(&pair.old, &pair.new, &read(documents), edited.as_ref(), options, budget)
}
