//! A list in which an edit costs only its distance from the one before, and can be taken back.

use std::ops::{Index, Range};

pub struct GapList<T> {
    head: Vec<T>,
    /// The items after the latest edit or search, last first.
    tail: Vec<T>,
    /// What each edit since the last `commit` put in, and what it took out.
    journal: Vec<(Range<usize>, Vec<T>)>,
}

impl<T> GapList<T> {
    pub fn new(mut items: Vec<T>) -> Self {
        items.reverse();
        Self { head: Vec::new(), tail: items, journal: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.head.iter().chain(self.tail.iter().rev())
    }

    /// Goes to the nearest such item, and gives its index.
    pub fn seek(&mut self, is_wanted: impl Fn(&T) -> bool) -> Option<usize> {
        let gap = self.head.len();
        let outwards =
            (0..self.len()).flat_map(|distance| [Some(gap + distance), gap.checked_sub(distance + 1)]);
        let index = outwards.flatten().find(|&index| index < self.len() && is_wanted(&self[index]))?;
        self.splice(index..index, Vec::new());
        Some(index)
    }

    pub fn replace(&mut self, range: Range<usize>, items: Vec<T>) {
        let added = range.start..range.start + items.len();
        let removed = self.splice(range, items);
        self.journal.push((added, removed));
    }

    pub fn commit(&mut self) {
        self.journal.clear();
    }

    pub fn roll_back(&mut self) {
        while let Some((added, removed)) = self.journal.pop() {
            self.splice(added, removed);
        }
    }

    fn splice(&mut self, range: Range<usize>, items: Vec<T>) -> Vec<T> {
        if range.end < self.head.len() {
            self.tail.extend(self.head.drain(range.end..).rev());
        } else {
            let kept = self.len() - range.end;
            self.head.extend(self.tail.drain(kept..).rev());
        }
        self.head.splice(range, items).collect()
    }
}

impl<T> Index<usize> for GapList<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.head.get(index).unwrap_or_else(|| &self.tail[self.len() - 1 - index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_on_either_side_of_the_gap_are_made_and_taken_back() {
        let mut list = GapList::new("abcdef".chars().collect());
        list.replace(4..5, vec!['X', 'Y']);
        list.commit();
        list.replace(0..2, vec!['f']);
        assert_eq!((list.iter().collect::<String>().as_str(), list[5]), ("fcdXYf", 'f'));
        assert_eq!([list.seek(|&c| c == 'f'), list.seek(|&c| c == 'a')], [Some(0), None]);
        list.roll_back();
        assert_eq!(list.iter().collect::<String>(), "abcdXYf");
    }
}
