//! What evaluation may take. Past a limit, a value is unknown.

use std::cell::Cell;

use super::{Measured, Outcome, Value};
use crate::budget::{Budget, Exhausted};

/// The parts of one value, where a text has one for each few bytes. Locals that each double the last stop here.
pub const MAX_SIZE: usize = 250_000;
/// How deep a value may nest.
const MAX_NESTING: usize = 100;
/// Expressions within expressions, through the locals and variables that they name.
const MAX_RECURSION: usize = 600;
/// Evaluation only sharpens a check, so it leaves most of the budget to that.
const SHARE_OF_STEPS: usize = 4;
/// To evaluate one expression, or to make one part of a value, in the budget's steps.
const STEPS_EACH: usize = 4;

pub struct Meter {
    budget: Budget,
    steps: Cell<usize>,
    recursion: Cell<usize>,
    reached: Cell<Option<Exhausted>>,
}

impl Meter {
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            steps: Cell::new(0),
            recursion: Cell::new(0),
            reached: Cell::new(None),
        }
    }

    /// The limit that has left a value unknown since the last call.
    pub fn take_reached(&self) -> Option<Exhausted> {
        self.reached.take()
    }

    /// Whether there is room to evaluate or make this many parts.
    pub fn afford(&self, parts: usize) -> bool {
        let (steps, most) = (parts.saturating_mul(STEPS_EACH), self.budget.limits.max_steps / SHARE_OF_STEPS);
        self.steps.update(|taken| taken.saturating_add(steps));
        self.within(self.steps.get(), most, "steps of evaluation (a quarter of `--max-steps`)")
            && self.note(self.budget.spend(steps))
    }

    /// How many parts have been evaluated or made.
    pub fn parts(&self) -> usize {
        self.steps.get() / STEPS_EACH
    }

    /// Whether one value may have this many parts.
    pub fn has_room_for(&self, size: usize) -> bool {
        self.within(size, MAX_SIZE, "parts in one value")
    }

    /// Runs one level further in. The result is none if a limit stands in the way, or the value is past one.
    pub(super) fn descend(&self, evaluate: impl FnOnce() -> Outcome) -> Outcome<Option<Value>> {
        let outer = self.recursion.get();
        if !self.afford(1) || !self.within(outer, MAX_RECURSION, "expressions that rest on each other") {
            return Ok(None);
        }
        self.recursion.set(outer + 1);
        let outcome = evaluate();
        self.recursion.set(outer);
        let measure = outcome.as_ref().map_err(|failure| *failure)?.measure();
        let fits =
            self.has_room_for(measure.size) && self.within(measure.depth, MAX_NESTING, "levels in one value");
        Ok(if fits { outcome.ok() } else { None })
    }

    pub fn within(&self, count: usize, most: usize, of: &'static str) -> bool {
        self.note(if count <= most { Ok(()) } else { Err(Exhausted::Fixed { most, of }) })
    }

    pub fn note(&self, spent: Result<(), Exhausted>) -> bool {
        self.reached.update(|earlier| earlier.or(spent.err()));
        spent.is_ok()
    }
}
