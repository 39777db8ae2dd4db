//! How alike two names are, word by word.

use std::ops::RangeInclusive;

use heck::ToSnakeCase;

/// Words so common in schemas that sharing one says little.
const FILLER: &[&str] = &[
    "config",
    "configuration",
    "enable",
    "enabled",
    "id",
    "is",
    "key",
    "mode",
    "name",
    "option",
    "setting",
    "status",
    "type",
    "value",
];

/// Names that differ in one of these pairs mean two things, however much else they share.
const OPPOSITES: &[&str] = &[
    "allow deny",
    "client server",
    "enable disable",
    "first last",
    "in out",
    "inbound outbound",
    "include exclude",
    "ingress egress",
    "input output",
    "internal external",
    "local remote",
    "lower upper",
    "min max",
    "minimum maximum",
    "old new",
    "primary secondary",
    "public private",
    "read write",
    "request response",
    "source destination",
    "source target",
    "start end",
    "up down",
];

/// The words of a name, in lower case and the singular.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let snake: Vec<String> = names.into_iter().map(ToSnakeCase::to_snake_case).collect();
        Self(
            snake
                .iter()
                .flat_map(|name| name.split('_'))
                .filter(|word| !word.is_empty())
                .map(singular)
                .collect(),
        )
    }

    pub fn and(&self, other: &Self) -> Self {
        Self([self.0.as_slice(), &other.0].concat())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn difference(&self, other: &Self) -> Difference {
        let (kept, dropped) = self.0.iter().cloned().partition(|word| other.best_match(word) > 0.0);
        let added = other.0.iter().filter(|word| self.best_match(word) == 0.0).cloned().collect();
        Difference { dropped: Self(dropped), kept: Self(kept), added: Self(added) }
    }

    /// Whether the words that both have stand in the same order.
    pub fn keeps_order(&self, other: &Self) -> bool {
        let in_other = self.iter().filter(|word| other.iter().any(|theirs| theirs == *word));
        in_other.eq(other.iter().filter(|word| self.iter().any(|ours| ours == *word)))
    }

    /// Whether the name alone could not tell one attribute from another elsewhere.
    pub fn is_vague(&self) -> bool {
        self.iter().all(is_filler)
    }

    fn best_match(&self, word: &str) -> f32 {
        self.iter().map(|other| alike(word, other)).fold(0.0, f32::max)
    }

    pub fn shares_word_with(&self, other: &Self) -> bool {
        self.iter().any(|word| other.best_match(word) > 0.0)
    }

    /// Whether one name could be the other with a word swapped: the same thing is named, and not its opposite.
    pub fn could_be_reworded(&self, other: &Self) -> bool {
        self.0.last() == other.0.last() && !self.is_opposed_to(other)
    }

    pub fn is_opposed_to(&self, other: &Self) -> bool {
        let has = |words: &Self, wanted: &str| words.iter().any(|word| word == wanted);
        let is_opposed = |(a, b)| has(self, a) && has(other, b) || has(self, b) && has(other, a);
        OPPOSITES.iter().filter_map(|pair| pair.split_once(' ')).any(is_opposed)
    }

    /// How much of these words is found in `other` or, failing that, around it.
    fn found_in(&self, other: &Self, surroundings: &Self) -> Coverage {
        /// A word that only the surroundings explain counts for a little less than one in the name.
        const FROM_SURROUNDINGS: f32 = 0.9;
        const WEIGHT_OF_FILLER: f32 = 0.5;
        let mut coverage = Coverage::default();
        for word in self.iter() {
            let weight = if is_filler(word) { WEIGHT_OF_FILLER } else { 1.0 };
            let is_around = surroundings.iter().any(|around| around == word);
            let found = other.best_match(word).max(if is_around { FROM_SURROUNDINGS } else { 0.0 });
            coverage.total += weight;
            coverage.found += weight * found;
            coverage.missing += usize::from(found == 0.0);
        }
        coverage
    }
}

/// What turns one name into another.
pub struct Difference {
    pub dropped: Words,
    pub kept: Words,
    pub added: Words,
}

#[derive(Default)]
struct Coverage {
    total: f32,
    found: f32,
    missing: usize,
}

pub struct Likeness {
    /// From 0 to 1.
    pub score: f32,
    /// How many words of each name have no counterpart.
    pub unexplained: (usize, usize),
}

/// How much of each name is found in the other, or in the words around the other.
pub fn likeness((a, around_a): (&Words, &Words), (b, around_b): (&Words, &Words)) -> Likeness {
    if a.iter().flat_map(str::bytes).eq(b.iter().flat_map(str::bytes)) {
        return Likeness { score: 1.0, unexplained: (0, 0) };
    }
    if !a.shares_word_with(b) {
        return Likeness { score: 0.0, unexplained: (a.0.len(), b.0.len()) };
    }
    let (a, b) = (a.found_in(b, around_b), b.found_in(a, around_a));
    /// Just short of the same words in the same order.
    const REARRANGED: f32 = 0.99;
    Likeness {
        score: REARRANGED * (a.found + b.found) / (a.total + b.total),
        unexplained: (a.missing, b.missing),
    }
}

fn is_filler(word: &str) -> bool {
    FILLER.contains(&word)
}

fn is_ending(letters: &str) -> bool {
    ["d", "ed", "er", "ing", "ion", "ation", "uration", "ment"].contains(&letters)
}

fn alike(a: &str, b: &str) -> f32 {
    const VARIANT: f32 = 0.9;
    const LONGER_ACRONYM: f32 = 0.7;
    const ABBREVIATION: RangeInclusive<usize> = 3..=4;
    const ACRONYM: RangeInclusive<usize> = 2..=3;
    /// In a shorter word, one other letter makes another word.
    const SHORTEST_WITH_TYPO: usize = 6;

    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if a == b {
        return 1.0;
    }
    if long.contains(|c: char| c.is_ascii_digit()) {
        return 0.0;
    }
    // As `num` and `number`, or `buffer` and `buffering`.
    let is_other_form = long.strip_prefix(short).is_some_and(|rest| {
        ABBREVIATION.contains(&short.len()) || short.len() > *ABBREVIATION.end() && is_ending(rest)
    });
    let is_typo = || {
        short.len() >= SHORTEST_WITH_TYPO && long.len() - short.len() <= 1 && strsim::osa_distance(a, b) == 1
    };
    if is_other_form || is_typo() {
        VARIANT
    } else if ACRONYM.contains(&short.len()) && long.len() == short.len() + 1 && long.ends_with(short) {
        LONGER_ACRONYM
    } else {
        0.0
    }
}

fn singular(word: &str) -> String {
    let stem = |suffix: &str| word.strip_suffix(suffix).filter(|stem| stem.len() >= 2);
    if let Some(stem) = stem("ies") {
        return format!("{stem}y");
    }
    let plain =
        stem("es").filter(|stem| ["ss", "x", "ch", "sh", "us", "ias"].iter().any(|end| stem.ends_with(end)));
    plain
        .or_else(|| stem("s").filter(|stem| !stem.ends_with(['s', 'u']) && !stem.ends_with("ia")))
        .unwrap_or(word)
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(a: &str, b: &str) -> f32 {
        likeness((&Words::of([a]), &Words::default()), (&Words::of([b]), &Words::default())).score
    }

    #[test]
    fn spelling_number_and_order_hardly_matter() {
        for (a, b) in [
            ("policies", "policy"),
            ("ipAddresses", "ip_address"),
            ("loadbalancer", "load_balancer"),
            ("aliases", "alias"),
        ] {
            assert_eq!(score(a, b), 1.0, "{a}");
        }
        assert!(score("enable_backups", "backups_enabled") > 0.9);
        assert!(score("number_nodes", "num_nodes") > 0.9);
    }

    #[test]
    fn near_names_with_other_meanings_stay_apart() {
        for (a, b) in [("min_size", "max_size"), ("ipv4_address", "ipv6_address"), ("owner_id", "zone_id")] {
            assert!(score(a, b) <= 0.5, "{a}");
        }
    }
}
