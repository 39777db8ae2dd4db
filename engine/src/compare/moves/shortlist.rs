//! Picks, from many names, the few that are worth comparing with another. It keeps the search for moves linear.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::words::Words;

/// A name of more words is found only by them one at a time.
const MAX_WORDS: usize = 12;

/// The places of names in the list that it was made from.
pub struct Shortlist {
    by_spelling: HashMap<u64, Vec<usize>>,
    by_word: HashMap<u64, Vec<usize>>,
}

pub struct Near {
    /// In ascending order.
    pub places: Vec<usize>,
    /// Even the rarest word is too common, so only names that differ in one word at most were picked.
    pub is_narrowed: bool,
}

impl Shortlist {
    pub fn new<'w>(names: impl IntoIterator<Item = &'w Words>) -> Self {
        let mut shortlist = Self { by_spelling: HashMap::default(), by_word: HashMap::default() };
        for (place, name) in names.into_iter().enumerate() {
            for spelling in spellings(name) {
                shortlist.by_spelling.entry(spelling).or_default().push(place);
            }
            for word in name.iter() {
                shortlist.by_word.entry(hash(word)).or_default().push(place);
            }
        }
        shortlist
    }

    /// About `most` names that are one word away from `name`, and as many that have its rarest words.
    pub fn near(&self, name: &Words, most: usize) -> Near {
        let spelled_alike =
            spellings(name).into_iter().filter_map(|spelling| self.by_spelling.get(&spelling));
        let with_a_word: Vec<_> = name.iter().filter_map(|word| self.by_word.get(&hash(word))).collect();
        let is_narrowed =
            with_a_word.iter().map(|places| places.len()).min().is_some_and(|rarest| rarest > most);
        let mut places = smallest(spelled_alike.collect(), most);
        places.extend(smallest(with_a_word, most));
        places.sort_unstable();
        places.dedup();
        Near { places, is_narrowed }
    }
}

/// Whole groups, smallest first, as far as they fit.
fn smallest(mut groups: Vec<&Vec<usize>>, most: usize) -> Vec<usize> {
    groups.sort_by_key(|group| group.len());
    let mut places = Vec::new();
    for group in groups {
        if places.len() + group.len() <= most {
            places.extend(group);
        }
    }
    places
}

/// Two names have one of these in common if they are the same letters, or the same words but for one each.
fn spellings(name: &Words) -> Vec<u64> {
    let words: Vec<&str> = name.iter().collect();
    let mut spellings = vec![hash(&words.concat())];
    if (2..=MAX_WORDS).contains(&words.len()) {
        let without = |left_out: usize| hash(&(words[..left_out].concat() + &words[left_out + 1..].concat()));
        spellings.extend((0..words.len()).map(without));
    }
    spellings
}

fn hash(letters: &str) -> u64 {
    FixedState::default().hash_one(letters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_stays_short_however_many_names_there_are() {
        let words = ["barn", "door", "gate", "hay", "loft", "pen", "roof", "silo", "stall", "yard"];
        let name = |number: usize| [1, 10, 100, 1000].map(|digit| words[number / digit % 10]).join("_");
        let renamed: Vec<Words> =
            (0..10_000).map(|number| Words::of([name(number).as_str(), "next"])).collect();
        let near = Shortlist::new(&renamed).near(&Words::of([name(4321).as_str()]), 20);
        assert!(near.is_narrowed && near.places.contains(&4321) && near.places.len() <= 40);
    }
}
