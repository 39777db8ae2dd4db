//! What one piece of work may take. The caller hands it in, and may end the work from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub const MIB: usize = 1 << 20;

/// The limits on the files that are read.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most that one file may hold, decompressed.
    pub max_file_mib: u32,
    /// How many values YAML aliases may add to all files together.
    pub max_alias_nodes: u32,
}

impl Limits {
    pub const DEFAULT: Self = Self { max_file_mib: 512, max_alias_nodes: 1_000_000 };

    pub fn max_file_bytes(self) -> usize {
        self.max_file_mib as usize * MIB
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Clones share one cancellation, and what has been spent.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    pub limits: Limits,
    is_cancelled: Arc<AtomicBool>,
    alias_nodes: Arc<AtomicUsize>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    pub fn alias_nodes_left(&self) -> usize {
        (self.limits.max_alias_nodes as usize).saturating_sub(self.alias_nodes.load(Ordering::Relaxed))
    }

    pub fn spend_alias_nodes(&self, count: usize) {
        self.alias_nodes.fetch_add(count, Ordering::Relaxed);
    }

    /// Ends the work soon. Whatever it has not checked by then is undecided, so it never passes by being cut short.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}
