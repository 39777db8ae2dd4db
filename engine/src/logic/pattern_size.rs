//! What a regular expression costs, told from its text before it is compiled.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::dialect::in_rust_syntax;
use crate::budget::MIB;

/// An automaton takes about this much for each range of characters at each position.
const BYTES_PER_RANGE: usize = 100;
/// The engines refuse to build a larger one.
const MAX_BYTES: usize = 10 * MIB;
/// An automaton reads this many bytes in a step, and follows this many positions at once.
const WIDTH: usize = 16;

#[derive(Clone, Copy)]
pub struct PatternSize {
    /// How many characters and classes it has, with its repetitions written out.
    positions: usize,
    ranges: usize,
    /// It needs more than an automaton, as look-around does.
    pub backtracks: bool,
}

impl PatternSize {
    pub fn of(pattern: &str) -> Self {
        let Ok(hir) = regex_syntax::parse(&in_rust_syntax(pattern)) else {
            return Self { positions: pattern.len(), ranges: pattern.len(), backtracks: true };
        };
        Self {
            positions: written_out(&hir, |_| 1),
            ranges: written_out(&hir, ranges),
            backtracks: hir.properties().look_set().contains_word(),
        }
    }

    /// About how much memory it takes when compiled.
    pub fn bytes(self) -> usize {
        self.ranges.saturating_mul(BYTES_PER_RANGE).min(MAX_BYTES)
    }

    /// What it may take to search `text`, apart from backtracking.
    pub fn steps_for(self, text: &str) -> usize {
        let one_pass = (1 + text.len() / WIDTH).saturating_mul(1 + self.positions.min(text.len()) / WIDTH);
        // Look-around may read on to the end from every character.
        let passes = if self.backtracks { 1 + text.len() / WIDTH } else { 1 };
        one_pass.saturating_mul(passes)
    }
}

fn written_out(hir: &Hir, weight: fn(&Class) -> usize) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(class) => weight(class),
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            written_out(&repetition.sub, weight).saturating_mul(copies as usize)
        }
        other => other.subs().iter().map(|sub| written_out(sub, weight)).fold(0, usize::saturating_add),
    }
}

fn ranges(class: &Class) -> usize {
    match class {
        Class::Unicode(class) => class.ranges().len(),
        Class::Bytes(class) => class.ranges().len(),
    }
}
