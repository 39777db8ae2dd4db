//! Which item of a list continues which, where their order does not count.
//!
//! An item goes with one that it does not differ from, and else with the most alike. No two are compared twice, since
//! that would double the work with each list within a list.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::{Context, Difference, Ends, Walk};
use crate::documents::{Data, Tree};
use crate::model::{Name, Path, Segment};

/// With more pairs of changed items than this, only the likely ones are tried.
const MAX_PAIRS: usize = 64 * 64;

/// The index of an item before the edit, and of one after it.
type Pair = (usize, usize);

/// A digest of the immutable values that one side of a walk comes by. Items that do not differ mostly have the same.
pub struct Signature {
    is_of_later: bool,
    sum: u64,
}

impl Signature {
    pub fn add(&mut self, place: &Path, ends: Ends) {
        if let Some(scalar) = (if self.is_of_later { ends.after } else { ends.before }).and_then(digest) {
            self.sum = self.sum.wrapping_add(FixedState::default().hash_one((place.names(), scalar)));
        }
    }
}

/// It is the same for all spellings of a scalar. An empty one has none, since it may stand for no value.
fn digest(value: &Tree) -> Option<u64> {
    let text = match &value.data {
        Data::Bool(true) => "true",
        Data::Number(text) | Data::Text(text) if !text.is_empty() => text,
        _ => return None,
    };
    let hasher = FixedState::default();
    Some(
        text.parse::<f64>()
            .map_or_else(|_| hasher.hash_one(text), |number| hasher.hash_one(number.to_bits())),
    )
}

pub struct Pairing<'p, 'w> {
    walk: &'p mut Walk<'w>,
    /// The shapes of an item. Its values are filled in for each pair.
    ends: Ends<'p>,
    context: Context<'p>,
    before: &'p [Tree],
    after: &'p [Tree],
    /// The items that have no partner yet, in order.
    earlier: Vec<usize>,
    later: Vec<usize>,
    /// The pairs that were found to differ, and how.
    tried: HashMap<Pair, Vec<Difference>>,
}

impl<'p, 'w> Pairing<'p, 'w> {
    /// The items before `start` are told apart by their position, and left out.
    pub fn new(
        walk: &'p mut Walk<'w>,
        ends: Ends<'p>,
        context: Context<'p>,
        [before, after]: [&'p [Tree]; 2],
        start: usize,
    ) -> Self {
        let [earlier, later] = [before, after].map(|items| (start..items.len()).collect());
        Self { walk, ends, context, before, after, earlier, later, tried: HashMap::default() }
    }

    /// Adds the differences of the pairs to the walk.
    pub fn compare(mut self) {
        if self.walk.signature.is_some() {
            return self.later.iter().for_each(|&index| {
                let item = Some(&self.after[index]);
                self.walk.value(Ends { before: item, after: item, ..self.ends }, self.context);
            });
        }
        if self.earlier.len() * self.later.len() > 1 {
            self.pair_by_signature();
        }
        if self.earlier.len() * self.later.len() > MAX_PAIRS {
            self.pair_best(self.sharing_a_rare_member());
        }
        let (earlier, later) = (self.earlier.iter().copied(), self.later.iter().copied());
        let rest = if earlier.len() * later.len() > MAX_PAIRS {
            earlier.zip(later).collect()
        } else {
            later.flat_map(|to| earlier.clone().map(move |from| (from, to))).collect()
        };
        self.pair_best(rest);
    }

    fn pair_by_signature(&mut self) {
        let mut by_signature: HashMap<u64, VecDeque<usize>> = HashMap::default();
        for from in std::mem::take(&mut self.earlier) {
            by_signature.entry(self.signature(&self.before[from], false)).or_default().push_back(from);
        }
        for to in std::mem::take(&mut self.later) {
            let alike = by_signature.get_mut(&self.signature(&self.after[to], true));
            if alike.and_then(|alike| alike.pop_front_if(|&mut from| !self.differs((from, to)))).is_none() {
                self.later.push(to);
            }
        }
        self.earlier = by_signature.into_values().flatten().collect();
        self.earlier.sort_unstable();
    }

    fn signature(&mut self, item: &Tree, is_of_later: bool) -> u64 {
        let known = self.walk.differences.len();
        self.walk.signature = Some(Signature { is_of_later, sum: 0 });
        self.walk.value(Ends { before: Some(item), after: Some(item), ..self.ends }, self.context);
        self.walk.differences.truncate(known);
        self.walk.signature.take().map_or(0, |signature| signature.sum)
    }

    /// The pairs that agree in a member which no other earlier item has, such as a name.
    fn sharing_a_rare_member(&self) -> Vec<Pair> {
        fn scalars(item: &Tree) -> impl Iterator<Item = (&Name, u64)> {
            item.members().iter().filter_map(|(name, member)| Some((name, digest(member)?)))
        }
        let mut only_holder: HashMap<(&Name, u64), Option<usize>> = HashMap::default();
        for &from in &self.earlier {
            for scalar in scalars(&self.before[from]) {
                only_holder.entry(scalar).and_modify(|holder| *holder = None).or_insert(Some(from));
            }
        }
        let mut pairs = Vec::new();
        for &to in &self.later {
            pairs.extend(
                scalars(&self.after[to]).filter_map(|scalar| Some(((*only_holder.get(&scalar)?)?, to))),
            );
        }
        pairs.sort_unstable_by_key(|&(from, to)| (to, from));
        pairs.dedup();
        pairs
    }

    fn pair_best(&mut self, mut candidates: Vec<Pair>) {
        candidates.sort_by_cached_key(|&pair| (self.differs(pair), Reverse(self.likeness(pair))));
        let [mut taken_before, mut taken_after] =
            [self.before, self.after].map(|items| vec![false; items.len()]);
        for (from, to) in candidates {
            if !taken_before[from] && !taken_after[to] {
                (taken_before[from], taken_after[to]) = (true, true);
                self.walk.differences.extend(self.tried.remove(&(from, to)).unwrap_or_default());
            }
        }
        self.earlier.retain(|&from| !taken_before[from]);
        self.later.retain(|&to| !taken_after[to]);
    }

    /// A value that cannot be compared is no difference.
    fn differs(&mut self, pair @ (from, to): Pair) -> bool {
        if !self.tried.contains_key(&pair) {
            let known = self.walk.differences.len();
            let ends = Ends { before: Some(&self.before[from]), after: Some(&self.after[to]), ..self.ends };
            self.walk.below(Segment::Index(to), ends, self.context);
            let differences = self.walk.differences.split_off(known);
            if differences.iter().all(|difference| difference.severity.is_none()) {
                return false;
            }
            self.tried.insert(pair, differences);
        }
        true
    }

    fn likeness(&self, (from, to): Pair) -> usize {
        let is_shared = |(name, member): &&(Name, Tree)| {
            self.before[from].get(name).is_some_and(|other| self.walk.is_same_scalar(member, other))
        };
        self.after[to].members().iter().filter(is_shared).count()
    }
}
