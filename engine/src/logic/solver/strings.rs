//! The shortest string that some patterns match and others do not: a breadth-first walk of their automata together.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;
use regex_automata::hybrid::LazyStateID;
use serde_json::Value;

use super::{Answer, Claim, Sizes, Solver, TermId};
use crate::model::Term;

/// A longer witness would be of no use to anyone.
const MAX_LENGTH: usize = 1 << 20;
/// What a walk keeps of each string that it reaches, besides the states of its automata.
const BYTES_PER_STRING: usize = 160;
const TRANSITIONS_PER_STEP: usize = 4;

/// An automaton's number, and whether it must accept.
type Wanted = (usize, bool);

impl Solver {
    pub(super) fn string(&mut self, atoms: &[(Claim, &Term<TermId>)]) -> Answer {
        if let Some(unused) = self.unused_string(atoms) {
            return unused;
        }
        let mut sizes = Sizes::ANY;
        let mut patterns: Vec<(String, bool)> = Vec::new();
        let mut unmet_formats = Vec::new();
        let mut is_exact = true;
        for &(claim, term) in atoms {
            sizes.narrow(term, claim.holds);
            match (term, claim.holds) {
                (Term::Pattern(pattern), holds) => patterns.push((pattern.to_string(), holds)),
                (Term::Values(values), false) => {
                    let listed: Vec<String> =
                        values.iter().filter_map(Value::as_str).map(regex_syntax::escape).collect();
                    patterns
                        .extend((!listed.is_empty()).then(|| (format!("^(?:{})$", listed.join("|")), false)));
                }
                (Term::Format(format), true) => {
                    let claims: Vec<Claim> = atoms.iter().map(|&(claim, _)| claim).collect();
                    if self.meets_all(&claims, &format.example.into()) == Some(true) {
                        return Answer::Found(format.example.into());
                    }
                    patterns.push((format.outline.to_owned(), true));
                    is_exact = false;
                }
                (Term::Format(format), false) => unmet_formats.push((format.outline.to_owned(), false)),
                _ => {}
            }
        }
        let mut search = |solver: &mut Self, patterns: &[(String, bool)]| {
            let wanted: Vec<Wanted> = patterns
                .iter()
                .filter_map(|(pattern, holds)| Some((solver.automaton(pattern)?, *holds)))
                .collect();
            is_exact &= wanted.len() == patterns.len();
            match solver.shortest(&wanted, sizes) {
                Answer::Found(text) => Answer::sure_if(is_exact, text),
                other => other,
            }
        };
        match search(self, &[patterns.as_slice(), &unmet_formats].concat()) {
            // A string may fit a format's outline and still not be valid.
            Answer::Impossible if !unmet_formats.is_empty() => {
                search(self, &patterns).value().cloned().map_or(Answer::Impossible, Answer::Unknown)
            }
            answer => answer,
        }
    }

    fn automaton(&mut self, pattern: &str) -> Option<usize> {
        if self.steps_left == 0 {
            return None;
        }
        let number = self.regexes.compile(pattern);
        self.pay_for_automata();
        number
    }

    /// An automaton for many excluded strings is costly, and counting past them usually finds a free one.
    fn unused_string(&mut self, atoms: &[(Claim, &Term<TermId>)]) -> Option<Answer> {
        const MANY: usize = 30;
        const STEPS_EACH: usize = 100;
        let excluded = atoms.iter().map(|(claim, term)| match term {
            Term::Values(values) if !claim.holds => values.len(),
            _ => 0,
        });
        let count = excluded.max().filter(|&count| count >= MANY)?;
        let claims: Vec<Claim> = atoms.iter().map(|&(claim, _)| claim).collect();
        let mut counted = ["a", "", "A"].into_iter().map(|start| Value::from(format!("{start}{count}")));
        match counted.find(|candidate| self.meets_all(&claims, candidate) == Some(true)) {
            Some(free) => Some(Answer::Found(free)),
            None => (!self.spend(count * STEPS_EACH)).then_some(Answer::OUT_OF_REACH),
        }
    }

    fn shortest(&mut self, wanted: &[Wanted], sizes: Sizes) -> Answer {
        if sizes.min > sizes.max {
            return Answer::Impossible;
        }
        if sizes.min > MAX_LENGTH as u64 {
            return self.give_up(MAX_LENGTH, "characters in one string of a witness");
        }
        // The empty string is a poor example, and often refused for a second reason.
        if sizes.min == 0
            && sizes.max > 0
            && let found @ Answer::Found(_) = self.shortest(wanted, Sizes { min: 1, ..sizes })
        {
            return found;
        }
        if wanted.is_empty() {
            return Answer::Found("a".repeat(sizes.min as usize).into());
        }
        let mut boundaries = BTreeSet::from([0, '\n' as u32, '\n' as u32 + 1, ' ' as u32, 0x7f, 0xe000]);
        wanted.iter().for_each(|&(number, _)| boundaries.extend(&self.regexes.symbols(number).boundaries));
        self.spend(boundaries.len() * wanted.len());
        let mut alphabet = alphabet(&boundaries);
        // Of the ranges that no pattern tells apart, one is enough.
        let mut seen = HashSet::default();
        let symbols = |character| {
            Vec::from_iter(wanted.iter().map(|&(number, _)| self.regexes.symbols(number).get(character)))
        };
        alphabet.retain(|&character| seen.insert(symbols(character)));
        // Validators disagree about line breaks and about Unicode, so those come last.
        let printable: Vec<char> = alphabet.iter().copied().filter(|c| (' '..='~').contains(c)).collect();
        let answer = match self.walk(wanted, sizes, &printable) {
            Some(Answer::Impossible) => self.walk(wanted, sizes, &alphabet),
            answer => answer,
        };
        self.pay_for_automata();
        answer.unwrap_or(Answer::OUT_OF_REACH)
    }

    /// `None` if an automaton or the budget gives out.
    fn walk(&mut self, wanted: &[Wanted], sizes: Sizes, alphabet: &[char]) -> Option<Answer> {
        let start: Vec<LazyStateID> =
            wanted.iter().map(|&(number, _)| self.regexes.start(number)).collect::<Option<_>>()?;
        // Each string so far is its last character and the index of the string before that.
        let mut strings: Vec<(char, usize)> = vec![('\0', 0)];
        let mut queue = VecDeque::from([(start, 0u64, 0usize)]);
        let mut seen = HashSet::default();
        let mut answer = Answer::Impossible;
        let mut memory = self.budget.memory();
        while let Some((states, length, index)) = queue.pop_front() {
            if !self.spend(alphabet.len() * wanted.len() / TRANSITIONS_PER_STEP + 1)
                || !self.pay_for_automata()
            {
                return None;
            }
            let mut is_accepted = length >= sizes.min;
            for (&(number, holds), &state) in wanted.iter().zip(&states) {
                is_accepted = is_accepted && self.regexes.accepts(number, state)? == holds;
            }
            if is_accepted {
                let backwards =
                    std::iter::successors(Some(index), |&at| Some(strings[at].1)).take(length as usize);
                let text: String =
                    backwards.map(|at| strings[at].0).collect::<Vec<_>>().into_iter().rev().collect();
                // In Python, `$` also matches before a final line break.
                let is_plain = !text.ends_with('\n');
                answer = Answer::Found(text.into());
                if is_plain {
                    break;
                }
            }
            for &character in alphabet.iter().filter(|_| length < sizes.max) {
                let next = wanted
                    .iter()
                    .zip(&states)
                    .map(|(&(number, _), &state)| self.regexes.step(number, state, character));
                let next: Vec<LazyStateID> = next.collect::<Option<_>>()?;
                let is_hopeless =
                    wanted.iter().zip(&next).any(|(&(_, holds), state)| holds && state.is_dead());
                if !is_hopeless && seen.insert((next.clone(), sizes.min.min(length + 1), character == '\n')) {
                    memory
                        .grow(BYTES_PER_STRING + 2 * size_of_val(&*next))
                        .inspect_err(|&limit| self.note(limit))
                        .ok()?;
                    strings.push((character, index));
                    queue.push_back((next, length + 1, strings.len() - 1));
                }
            }
        }
        Some(answer)
    }
}

/// One character from between each two boundaries, letters and digits first.
fn alphabet(boundaries: &BTreeSet<u32>) -> Vec<char> {
    let rank = |c: &char| {
        (!c.is_ascii_lowercase(), !c.is_ascii_alphanumeric(), !c.is_ascii_graphic(), c.is_control(), *c)
    };
    let ends = boundaries.iter().copied().skip(1).chain([char::MAX as u32 + 1]);
    let nicest = |(&start, end): (&u32, u32)| {
        (start..end.min(start + 128)).filter_map(char::from_u32).min_by_key(rank)
    };
    let mut alphabet: Vec<char> = boundaries.iter().zip(ends).filter_map(nicest).collect();
    alphabet.sort_by_key(rank);
    alphabet
}
