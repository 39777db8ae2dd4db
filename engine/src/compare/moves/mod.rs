//! Recognises that something removed lives on elsewhere. A wrong target is worse than none, so doubt means no move.

mod attributes;
mod candidates;
mod entities;
mod keys;
mod shortlist;
mod siblings;
mod target;
mod words;

pub use attributes::{below_prefixes, find};
pub use entities::{Successor, Successors};
pub use keys::{KeyMoves, KeyTarget};
pub use target::Found;

use crate::model::Node;

/// The lead that the best target needs over the next.
const MARGIN: f32 = 0.04;

/// The share of field names that two objects, or collections of objects, have in common.
pub fn overlap(a: Node, b: Node) -> f32 {
    let (a, b) = (a.innermost().1, b.innermost().1);
    let shared = a.fields().iter().filter(|field| b.field(&field.name).is_some()).count();
    match a.fields().len() + b.fields().len() {
        0 => 1.0,
        total => 2.0 * shared as f32 / total as f32,
    }
}

/// The best of the scored options, unless another comes close.
fn clear_winner<T>(mut options: Vec<(f32, T)>) -> Option<(f32, T)> {
    options.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let best = options.pop()?;
    options.last().is_none_or(|(runner_up, _)| best.0 - runner_up >= MARGIN).then_some(best)
}
