//! What one piece of work may take. The caller hands it in, and may end the work from outside.
//!
//! It is counted in steps and bytes, never in time, so the same input ends at the same point on any machine. For the same
//! reason only one thread may spend at a time, and what a cache saves is spent all the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most that one file may hold, decompressed.
    pub max_file_mib: u32,
    /// How many values YAML aliases may add to all files together.
    pub max_alias_nodes: u32,
    /// A step is about one condition held against one value.
    pub max_steps: usize,
    /// The memory of searches and validators, which may outgrow their input.
    pub max_work_mib: u32,
}

impl Limits {
    pub const DEFAULT: Self =
        Self { max_file_mib: 512, max_alias_nodes: 1_000_000, max_steps: 200_000_000, max_work_mib: 256 };

    pub fn max_file_bytes(self) -> usize {
        self.max_file_mib as usize * MIB
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The limit that ended some work. It displays as a name for that limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Exhausted {
    #[error("the time for which its caller waited")]
    Cancelled,
    #[error("the limit of {0} steps (`--max-steps`)")]
    Steps(usize),
    #[error("the limit of {0} MiB of working memory (`--max-work-mib`)")]
    Memory(u32),
    /// A part of the work has a limit of its own, which is no setting.
    #[error("the limit of {most} {of}")]
    Fixed { most: usize, of: &'static str },
}

/// Clones share one cancellation, and what has been spent.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    pub limits: Limits,
    spent: Arc<Spent>,
}

#[derive(Debug, Default)]
struct Spent {
    is_cancelled: AtomicBool,
    steps: AtomicUsize,
    bytes: AtomicUsize,
    alias_nodes: AtomicUsize,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Once this has failed, it always does. Spending nothing asks whether the work may go on.
    pub fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        if self.is_cancelled() {
            return Err(Exhausted::Cancelled);
        }
        let total = self.steps_spent().saturating_add(steps);
        self.spent.steps.store(total, Relaxed);
        if total > self.limits.max_steps { Err(Exhausted::Steps(self.limits.max_steps)) } else { Ok(()) }
    }

    pub fn steps_spent(&self) -> usize {
        self.spent.steps.load(Relaxed)
    }

    /// An empty share of the working memory.
    pub fn memory(&self) -> Memory {
        Memory { budget: self.clone(), bytes: 0 }
    }

    pub fn alias_nodes_left(&self) -> usize {
        (self.limits.max_alias_nodes as usize).saturating_sub(self.spent.alias_nodes.load(Relaxed))
    }

    pub fn spend_alias_nodes(&self, count: usize) {
        self.spent.alias_nodes.fetch_add(count, Relaxed);
    }

    /// Ends the work soon. Whatever it has not checked by then is undecided, so it never passes by being cut short.
    pub fn cancel(&self) {
        self.spent.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.spent.is_cancelled.load(Relaxed)
    }
}

/// A share of the working memory, which is given back when this is dropped.
#[derive(Debug)]
pub struct Memory {
    budget: Budget,
    bytes: usize,
}

impl Memory {
    pub fn grow(&mut self, bytes: usize) -> Result<(), Exhausted> {
        let Budget { limits, spent } = &self.budget;
        if spent.bytes.load(Relaxed).saturating_add(bytes) > limits.max_work_mib as usize * MIB {
            return Err(Exhausted::Memory(limits.max_work_mib));
        }
        spent.bytes.fetch_add(bytes, Relaxed);
        self.bytes += bytes;
        Ok(())
    }

    pub fn shrink(&mut self, bytes: usize) {
        let bytes = bytes.min(self.bytes);
        self.budget.spent.bytes.fetch_sub(bytes, Relaxed);
        self.bytes -= bytes;
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.shrink(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_draw_on_the_same_steps() {
        let budget = Budget::new(Limits { max_steps: 10, ..Limits::DEFAULT });
        assert_eq!(budget.clone().spend(10), Ok(()));
        assert_eq!([budget.spend(1), budget.spend(0)], [Err(Exhausted::Steps(10)); 2]);
    }

    #[test]
    fn memory_that_is_given_back_can_be_had_again() {
        let budget = Budget::new(Limits { max_work_mib: 1, ..Limits::DEFAULT });
        let (mut first, mut second) = (budget.memory(), budget.memory());
        assert_eq!([first.grow(MIB), second.grow(1)], [Ok(()), Err(Exhausted::Memory(1))]);
        drop(first);
        assert_eq!(second.grow(MIB), Ok(()));
    }
}
