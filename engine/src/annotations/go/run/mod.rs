//! Follows Go code with values that may be unknown.
//!
//! Where a condition is not known, every branch is taken, each in a `Region` of its own. What such a branch writes to older
//! values is joined with what they held. Code that is not read makes all that it is handed unknown. So a value that is known
//! at the end is the one that a real run would give.

mod calls;
mod expressions;
mod foreign;
mod heap;
mod members;
mod names;
mod operators;
mod standard;
mod statements;
mod types;
mod value;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

pub use foreign::is_plugin_library;
pub use heap::Entries;
pub use value::{Call, HOLE, Symbol, Value};

use super::module::Module;
use super::program::{PackageId, Program};
use crate::budget::{Budget, Exhausted, Memory};
use crate::read::InputError;
use calls::Frame;
use heap::Heap;
use value::{Region, Variable};

/// Of statements, expressions and calls within each other.
const MAX_DEPTH: usize = 500;
/// How often the budget hears of the steps taken.
const STEPS_PER_REPORT: usize = 1024;
/// Bytes that are copied, or names that are passed over, in the time of one step.
const SMALL_ITEMS_PER_STEP: usize = 16;

/// What a machine's values live in.
#[derive(Default)]
pub struct Arenas {
    texts: Bump,
    values: Bump,
}

pub struct Machine<'a> {
    arena: &'a Bump,
    pub program: Program<'a>,
    heap: Heap<'a>,
    globals: HashMap<(PackageId, &'a str), &'a Variable<'a>>,
    /// The names from packages that are not read, by path and name.
    unread_names: HashMap<(&'a str, &'a str), Value<'a>>,
    frames: Vec<Frame<'a>>,
    is_skimming: bool,
    /// The addresses of the functions that a `sync.Once` has run.
    done_once: HashSet<usize>,
    region: Region,
    latest_region: Region,
    depth: usize,
    /// The calls that were not followed, since the current attempt began.
    pub foreign_calls: Vec<Call<'a>>,
    meter: Meter<'a>,
}

struct Meter<'a> {
    budget: &'a Budget,
    memory: Memory,
    reported_bytes: usize,
    unreported_steps: usize,
    /// Of the current attempt. With none, every expression is unknown and no statement runs.
    steps_left: usize,
    exhausted: Option<Exhausted>,
}

impl<'a> Machine<'a> {
    pub fn new(module: &'a Module, arenas: &'a Arenas, budget: &'a Budget) -> Self {
        Self {
            arena: &arenas.values,
            program: Program::new(module, &arenas.texts, &arenas.values, foreign::is_modelled),
            heap: Heap::default(),
            globals: HashMap::default(),
            unread_names: HashMap::default(),
            frames: Vec::new(),
            is_skimming: false,
            done_once: HashSet::default(),
            region: Region::default(),
            latest_region: Region::default(),
            depth: 0,
            foreign_calls: Vec::new(),
            meter: Meter {
                budget,
                memory: budget.memory(),
                reported_bytes: 0,
                unreported_steps: 0,
                steps_left: 0,
                exhausted: None,
            },
        }
    }

    /// The result is none if the work takes more than `steps`, or nests too deeply. An error ends all work.
    pub fn attempt<T>(
        &mut self,
        steps: usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<Option<T>, InputError> {
        self.foreign_calls.clear();
        self.meter.steps_left = steps;
        let result = work(self);
        self.report();
        if let Some(limit) = self.meter.exhausted {
            return Err(InputError::at("the Go source", format!("following it takes more than {limit}")));
        }
        self.program.failure.take().map_or(Ok((!self.is_spent()).then_some(result)), Err)
    }

    /// Whether the work may go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.meter.steps_left = self.meter.steps_left.saturating_sub(steps);
        self.meter.unreported_steps += steps;
        if self.meter.unreported_steps >= STEPS_PER_REPORT {
            self.report();
        }
        !self.is_spent()
    }

    fn is_spent(&self) -> bool {
        self.meter.steps_left == 0
    }

    fn report(&mut self) {
        let meter = &mut self.meter;
        // The part of the arena that is not used yet takes no memory.
        let bytes = self.arena.allocated_bytes() - self.arena.chunk_capacity() + self.heap.bytes();
        let steps = meter.budget.spend(std::mem::take(&mut meter.unreported_steps));
        if let Err(limit) = steps.and_then(|()| meter.memory.grow(bytes.saturating_sub(meter.reported_bytes)))
        {
            (meter.exhausted, meter.steps_left) = (Some(limit), 0);
        }
        meter.reported_bytes = bytes;
    }

    /// Takes one step, a level deeper. The result is none if that is not to be had.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.meter.steps_left = 0;
        }
        if !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Does work that a real run may or may not do.
    pub fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.region;
        self.enter_region();
        let result = work(self);
        self.region = outer;
        result
    }

    /// The same for code that works on users' data. A function that is handed nothing else is not followed.
    pub fn skim<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_skimming, true);
        let result = self.perhaps(work);
        self.is_skimming = outer;
        result
    }

    fn enter_region(&mut self) {
        self.latest_region.0 += 1;
        self.region = self.latest_region;
    }

    pub fn keep(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }
}
