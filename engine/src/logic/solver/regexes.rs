//! Patterns as lazily built automata. Look-around and back-references have none, and stay unknown.

use std::mem;

use foldhash::HashMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Dot, Hir, Repetition};

use super::symbols::Symbols;
use crate::budget::{Exhausted, MIB};
use crate::logic::dialect::in_rust_syntax;
use crate::model::Name;

const MAX_MIB: usize = 4;
const MAX_BYTES: usize = MAX_MIB * MIB;
const TOO_LARGE: Exhausted = Exhausted::Fixed { most: MAX_MIB, of: "MiB for the automaton of one pattern" };
/// All automata are dropped once they take more than this together.
const MAX_KEPT_BYTES: usize = 32 * MIB;
const BYTES_PER_STEP: usize = 32;

#[derive(Default)]
pub struct Regexes {
    numbers: HashMap<Name, Result<usize, Unbuilt>>,
    automata: Vec<Automaton>,
    bytes: usize,
    /// What has happened since [`Self::take_growth`].
    grown: usize,
    limit_met: Option<Exhausted>,
}

#[derive(Clone, Copy, PartialEq)]
enum Unbuilt {
    Unsupported,
    TooLarge,
}

/// Reads a whole string, and accepts if the pattern matches anywhere in it.
struct Automaton {
    dfa: DFA,
    cache: Cache,
    symbols: Symbols,
}

impl Regexes {
    pub fn matches(&mut self, pattern: &str, text: &str) -> Option<bool> {
        self.trim();
        let number = self.compile(pattern)?;
        let start = self.start(number)?;
        let end = text.chars().try_fold(start, |state, character| self.step(number, state, character))?;
        self.accepts(number, end)
    }

    /// The numbers and states that were given out mean nothing after this.
    pub(super) fn trim(&mut self) {
        if self.bytes > MAX_KEPT_BYTES {
            *self = Self { grown: self.grown, limit_met: self.limit_met, ..Self::default() };
        }
    }

    /// The steps that automata have taken to grow since the last call, and the limit if one could not.
    pub fn take_growth(&mut self) -> (usize, Option<Exhausted>) {
        (mem::take(&mut self.grown) / BYTES_PER_STEP, self.limit_met.take())
    }

    pub(super) fn compile(&mut self, pattern: &str) -> Option<usize> {
        let number = self.numbers.get(pattern).copied().unwrap_or_else(|| {
            let built = Automaton::new(pattern);
            self.grow(match &built {
                Ok(automaton) => automaton.dfa.get_nfa().memory_usage() + automaton.cache.memory_usage(),
                Err(Unbuilt::TooLarge) => MAX_BYTES,
                Err(Unbuilt::Unsupported) => pattern.len(),
            });
            let number = built.map(|automaton| {
                self.automata.push(automaton);
                self.automata.len() - 1
            });
            *self.numbers.entry(pattern.into()).or_insert(number)
        });
        if number == Err(Unbuilt::TooLarge) {
            self.limit_met = Some(TOO_LARGE);
        }
        number.ok()
    }

    pub(super) fn symbols(&self, number: usize) -> &Symbols {
        &self.automata[number].symbols
    }

    pub(super) fn start(&mut self, number: usize) -> Option<LazyStateID> {
        self.advance(number, |dfa, cache| {
            dfa.start_state(cache, &start::Config::new().anchored(Anchored::Yes)).ok()
        })
    }

    pub(super) fn step(&mut self, number: usize, state: LazyStateID, character: char) -> Option<LazyStateID> {
        let symbol = self.symbols(number).get(character);
        self.advance(number, |dfa, cache| {
            symbol
                .encode_utf8(&mut [0; 4])
                .bytes()
                .try_fold(state, |state, byte| dfa.next_state(cache, state, byte).ok())
        })
    }

    pub(super) fn accepts(&mut self, number: usize, state: LazyStateID) -> Option<bool> {
        self.advance(number, |dfa, cache| dfa.next_eoi_state(cache, state).ok()).map(|end| end.is_match())
    }

    /// States are made as they are reached, until the automaton is full.
    fn advance(
        &mut self,
        number: usize,
        next: impl FnOnce(&DFA, &mut Cache) -> Option<LazyStateID>,
    ) -> Option<LazyStateID> {
        let Automaton { dfa, cache, .. } = &mut self.automata[number];
        let before = cache.memory_usage();
        let state = next(dfa, cache);
        let grown = cache.memory_usage().saturating_sub(before);
        self.grow(grown);
        if state.is_none() {
            self.limit_met = Some(TOO_LARGE);
        }
        state
    }

    fn grow(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.grown += bytes;
    }
}

impl Automaton {
    fn new(pattern: &str) -> Result<Self, Unbuilt> {
        let hir = regex_syntax::parse(&in_rust_syntax(pattern)).map_err(|_| Unbuilt::Unsupported)?;
        if hir.properties().look_set().contains_word_unicode() {
            return Err(Unbuilt::Unsupported);
        }
        let symbols = Symbols::of(&hir).ok_or(Unbuilt::TooLarge)?;
        let anything = || {
            Hir::repetition(Repetition {
                min: 0,
                max: None,
                greedy: true,
                sub: Box::new(Hir::dot(Dot::AnyChar)),
            })
        };
        let limits = thompson::Config::new()
            .nfa_size_limit(Some(MAX_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(limits)
            .build_from_hir(&Hir::concat(vec![anything(), symbols.respell(&hir), anything()]))
            .map_err(|_| Unbuilt::TooLarge)?;
        // Clearing a full cache would invalidate the states that a search holds, so it fails instead.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).map_err(|_| Unbuilt::TooLarge)?;
        Ok(Self { cache: dfa.create_cache(), dfa, symbols })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_unanchored_and_read_as_ecma_reads_them() {
        let mut regexes = Regexes::default();
        for (pattern, text, expected) in [
            ("b", "abc", Some(true)),
            ("^b$", "abc", Some(false)),
            (r"^\d$", "٣", Some(false)),
            (r"^[\w-.]{2}$", "a-", Some(true)),
            (r"^\${{.*}}$", "${{ x }}", Some(true)),
            (r"^[[a]\p{L}$", "[é", Some(true)),
            (r"\bx", "a x", Some(true)),
            (r"\A[\uD800\uDC00-\uDBFF\uDFFF]\Z", "😀", Some(true)),
            (r"^\p{Lu}\p{Ll}+ß$", "Éléß", Some(true)),
            (r"^\p{Lu}\p{Ll}+ß$", "ÉlÉß", Some(false)),
            (r"^[^é]\p{N}é$", "è٣é", Some(true)),
            (r"^[^é]\p{N}é$", "é٣é", Some(false)),
            ("^(?!a)", "b", None),
        ] {
            assert_eq!(regexes.matches(pattern, text), expected, "{pattern}");
        }
    }
}
