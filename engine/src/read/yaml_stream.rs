//! Runs the YAML parser within a budget, for whatever its documents are read into.

use std::cell::RefCell;

use serde::de::{self, DeserializeOwned};
use serde_saphyr::budget::{BudgetBreach, BudgetReport};
use serde_saphyr::granit_parser::ErrorKind;
use serde_saphyr::{Error, ExternalMessageSource, Options};

use super::{Excess, MAX_DEPTH};
use crate::budget::Budget;

/// How much text each value that an alias adds may stand for, on average.
const BYTES_FOR_EACH_NODE: usize = 64;

thread_local! {
    /// That of the stream which this thread is reading. The parser has no other way to hand it to a visitor.
    static BUDGET: RefCell<Option<Budget>> = const { RefCell::new(None) };
}

pub struct YamlError {
    /// With none, the text is at fault.
    pub excess: Option<Excess>,
    /// Its message may quote the text.
    pub error: Box<Error>,
}

/// The documents of `text`. Of `options`, only the rules for scalars and keys count.
///
/// A text may hold a value for each of its bytes. What its aliases add beyond that is spent from the budget.
pub fn yaml_documents<T: DeserializeOwned>(
    text: &str,
    options: Options,
    budget: &Budget,
) -> Result<Vec<T>, YamlError> {
    let (size, account) = (text.len(), budget.clone());
    let options = within(options, size, budget).with_budget_report(move |report: BudgetReport| {
        let nodes = report.nodes.max(report.total_scalar_bytes / BYTES_FOR_EACH_NODE);
        account.spend_alias_nodes(nodes.saturating_sub(size));
    });
    BUDGET.set(Some(budget.clone()));
    let documents = serde_saphyr::from_multiple_with_options(text, options);
    BUDGET.set(None);
    documents.map_err(|error| YamlError { excess: excess(&error, budget), error: Box::new(error) })
}

/// For a visitor to call at each item and member, so that a long document does not outlast its cancellation.
pub fn heed_cancellation<E: de::Error>() -> Result<(), E> {
    let is_cancelled = BUDGET.with_borrow(|budget| budget.as_ref().is_some_and(Budget::is_cancelled));
    if is_cancelled { Err(E::custom(Excess::Cancelled)) } else { Ok(()) }
}

/// The parser has many limits, which would refuse a long file. All are made to follow from ours.
fn within(mut options: Options, size: usize, budget: &Budget) -> Options {
    let nodes = size + budget.alias_nodes_left();
    // A list or a mapping opens and closes.
    let events = 2 * (nodes + 2);
    // An alias copies its strings, so a few of them can stand for far more text than the file has.
    let bytes = budget.limits.max_file_bytes().min(BYTES_FOR_EACH_NODE * nodes);
    options.with_snippet = false;
    options.alias_limits.max_total_replayed_events = events;
    options.budget = serde_saphyr::budget! {
        max_depth: MAX_DEPTH,
        max_nodes: nodes,
        max_documents: nodes,
        max_aliases: nodes,
        max_anchors: nodes,
        max_merge_keys: nodes,
        max_events: events,
        max_recorded_anchor_events: events,
        max_total_scalar_bytes: bytes,
        max_recorded_anchor_bytes: bytes,
        enforce_alias_anchor_ratio: false,
    };
    options
}

fn excess(error: &Error, budget: &Budget) -> Option<Excess> {
    let is_too_deep = |source: &ExternalMessageSource| matches!(source, ExternalMessageSource::Parser(error) if matches!(error.kind(), ErrorKind::RecursionLimitExceeded));
    match error.original_error() {
        _ if budget.is_cancelled() => Some(Excess::Cancelled),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => Some(Excess::Depth(MAX_DEPTH)),
        Error::ExternalMessage { source, .. } if is_too_deep(source) => Some(Excess::Depth(MAX_DEPTH)),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            Some(Excess::Aliases(budget.limits.max_alias_nodes))
        }
        _ => None,
    }
}
