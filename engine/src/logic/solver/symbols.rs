//! Gives one symbol to all the characters that a pattern cannot tell apart.
//!
//! A class such as `\p{L}` has hundreds of ranges, and an automaton over UTF-8 repeats them at each position. Over
//! symbols it has a few. ASCII stands for itself, so that anchors and word boundaries keep their meaning.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

const PAST_ASCII: u32 = 0x80;

/// The first and last character of each range.
type Ranges = Vec<(u32, u32)>;

pub struct Symbols {
    /// The characters at which the pattern's classes begin and end. Between two of them, all act alike.
    pub boundaries: BTreeSet<u32>,
    /// The same beyond ASCII, and the symbol of the stretch that each begins.
    starts: Vec<u32>,
    symbols: Vec<char>,
}

impl Symbols {
    pub fn of(pattern: &Hir) -> Option<Self> {
        let mut classes = BTreeSet::new();
        collect_classes(pattern, &mut classes);
        let boundaries: BTreeSet<u32> =
            classes.iter().flatten().flat_map(|&(first, last)| [first, last + 1]).collect();
        let starts = std::iter::once(PAST_ASCII).chain(boundaries.range(PAST_ASCII + 1..).copied()).collect();
        let mut this = Self { boundaries, starts, symbols: Vec::new() };

        // Each class splits the groups of stretches that it covers in part.
        let (mut groups, mut count) = (vec![0; this.starts.len()], 1);
        for class in &classes {
            let mut inside = HashMap::default();
            for stretch in class.iter().flat_map(|&range| this.stretches(range)) {
                let next = count + inside.len();
                groups[stretch] = *inside.entry(groups[stretch]).or_insert(next);
            }
            count += inside.len();
        }
        let mut numbers = HashMap::default();
        let symbol = |group: usize| {
            let next = numbers.len() as u32;
            char::from_u32(PAST_ASCII + *numbers.entry(group).or_insert(next))
        };
        this.symbols = groups.into_iter().map(symbol).collect::<Option<_>>()?;
        Some(this)
    }

    pub fn get(&self, character: char) -> char {
        if character.is_ascii() { character } else { self.symbols[self.stretch(character.into())] }
    }

    /// The pattern for the symbols of the strings that `pattern` matches.
    pub fn respell(&self, pattern: &Hir) -> Hir {
        let each = |parts: &[Hir]| parts.iter().map(|part| self.respell(part)).collect();
        match pattern.kind() {
            HirKind::Literal(literal) => {
                let symbols: String =
                    String::from_utf8_lossy(&literal.0).chars().map(|c| self.get(c)).collect();
                Hir::literal(symbols.into_bytes())
            }
            HirKind::Class(Class::Unicode(class)) => {
                let ascii = (class.iter().filter(|range| range.start().is_ascii()))
                    .map(|range| ClassUnicodeRange::new(range.start(), range.end().min('\x7f')));
                let stretches =
                    class.iter().flat_map(|range| self.stretches((range.start().into(), range.end().into())));
                let symbols = stretches
                    .map(|stretch| ClassUnicodeRange::new(self.symbols[stretch], self.symbols[stretch]));
                Hir::class(Class::Unicode(ClassUnicode::new(ascii.chain(symbols))))
            }
            HirKind::Repetition(repetition) => {
                Hir::repetition(repetition.with(self.respell(&repetition.sub)))
            }
            HirKind::Capture(capture) => self.respell(&capture.sub),
            HirKind::Concat(parts) => Hir::concat(each(parts)),
            HirKind::Alternation(parts) => Hir::alternation(each(parts)),
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => pattern.clone(),
        }
    }

    fn stretch(&self, character: u32) -> usize {
        self.starts.partition_point(|&start| start <= character) - 1
    }

    fn stretches(&self, (first, last): (u32, u32)) -> Range<usize> {
        if last < PAST_ASCII { 0..0 } else { self.stretch(first.max(PAST_ASCII))..self.stretch(last) + 1 }
    }
}

fn collect_classes(pattern: &Hir, classes: &mut BTreeSet<Ranges>) {
    let range = |first: char, last: char| (u32::from(first), u32::from(last));
    match pattern.kind() {
        HirKind::Literal(literal) => {
            classes.extend(String::from_utf8_lossy(&literal.0).chars().map(|c| vec![range(c, c)]))
        }
        HirKind::Class(Class::Unicode(class)) => {
            classes.insert(class.iter().map(|part| range(part.start(), part.end())).collect());
        }
        HirKind::Class(Class::Bytes(class)) => {
            classes.insert(class.iter().map(|part| (part.start().into(), part.end().into())).collect());
        }
        // Assertions tell line ends and word characters from the rest.
        HirKind::Look(_) => {
            classes.insert(
                [('\n', '\n'), ('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]
                    .map(|(a, b)| range(a, b))
                    .into(),
            );
        }
        other => other.subs().iter().for_each(|sub| collect_classes(sub, classes)),
    }
}
