//! Where the keys went that templates no longer read. Names speak, and so do the places at which a key is printed.

use foldhash::HashMap;

use super::clear_winner;
use super::shortlist::Shortlist;
use super::words::{Words, likeness};
use crate::model::templated::{Attention, Key, Layout, Templated};
use crate::model::{Confidence, Evidence, Path};

/// Past this many pairs, each key is held only against a shortlist.
const MAX_PAIRS: usize = 1_000_000;
const SHORTLIST: usize = 100;
/// The share of its keys that a map must find at its new place.
const SAME_MAP: f32 = 0.6;
/// The least likeness of whole paths: for a key that is printed at the same place, and for any other.
const AT_SAME_PLACE: f32 = 0.45;
const ELSEWHERE: f32 = 0.66;
/// Two names are alike to this degree if they have the same words.
const SAME_WORDS: f32 = 0.85;

#[derive(Clone)]
pub struct KeyTarget {
    pub to: Path,
    pub confidence: Confidence,
    pub evidence: Vec<Evidence>,
}

/// A key that is read, at one end of a possible move.
struct End<'a> {
    path: Path,
    key: &'a Key,
    layout: Option<Layout>,
    /// Those of its own name, of the names above it, and of both.
    words: Words,
    parents: Words,
    all_words: Words,
}

pub struct KeyMoves<'a> {
    old: &'a Templated,
    new: &'a Templated,
    /// The new maps.
    maps: Vec<End<'a>>,
    /// For the keys that have no parts.
    targets: HashMap<Path, KeyTarget>,
    /// Some key got no target, and was not held against all that might be one.
    pub may_lack_some: bool,
}

/// The places of keys in a long list, by what could make one a target.
struct Index<'e> {
    by_words: Shortlist,
    by_site: HashMap<u64, Vec<usize>>,
    by_path: HashMap<&'e Path, usize>,
}

impl<'a> KeyMoves<'a> {
    pub fn new(old: &'a Templated, new: &'a Templated, dropped: &[(Path, &'a Key)]) -> Self {
        let mut moves =
            Self { old, new, maps: Vec::new(), targets: HashMap::default(), may_lack_some: false };
        if dropped.is_empty() {
            return moves;
        }
        let all = dropped.iter().flat_map(|(path, key)| subtree(path, key));
        let sources: Vec<End> =
            all.filter(|(_, key)| is_leaf(key)).map(|found| End::new(found, old)).collect();
        let candidates: Vec<End> =
            subtree(&Path::ROOT, &new.keys).into_iter().skip(1).map(|found| End::new(found, new)).collect();
        let index = (sources.len() * candidates.len() > MAX_PAIRS).then(|| Index::new(&candidates));
        let are_new: Vec<bool> = candidates.iter().map(|to| moves.is_new(&to.path)).collect();
        let mut claims: HashMap<Path, Vec<(f32, &End, KeyTarget)>> = HashMap::default();
        for from in &sources {
            let places =
                index.as_ref().map_or_else(|| (0..candidates.len()).collect(), |index| index.near(from));
            let scored = places.into_iter().filter_map(|at| moves.judge(from, &candidates[at], are_new[at]));
            match clear_winner(scored.collect()) {
                Some((score, target)) => {
                    claims.entry(target.to.clone()).or_default().push((score, from, target))
                }
                None => moves.may_lack_some |= index.is_some(),
            }
        }
        for rivals in claims.values() {
            for (score, from, target) in rivals {
                if !rivals.iter().any(|(other, rival, _)| rival.path != from.path && other >= score) {
                    moves.targets.insert(from.path.clone(), target.clone());
                }
            }
        }
        let new_maps =
            candidates.into_iter().zip(are_new).filter(|(end, is_new)| *is_new && !is_leaf(end.key));
        moves.maps = new_maps.map(|(end, _)| end).collect();
        moves
    }

    /// Whether anything within a key has a target.
    pub fn leads_anywhere(&self, path: &Path, key: &'a Key) -> bool {
        subtree(path, key).iter().any(|(path, key)| self.target(path, key).is_some())
    }

    pub fn target(&self, path: &Path, key: &'a Key) -> Option<KeyTarget> {
        if is_leaf(key) {
            return self.targets.get(path).cloned();
        }
        let leaves: Vec<Path> = subtree(&Path::ROOT, key)
            .into_iter()
            .filter(|(_, key)| is_leaf(key))
            .map(|(path, _)| path)
            .collect();
        let moved: Vec<(&Path, &KeyTarget)> =
            leaves.iter().filter_map(|leaf| Some((leaf, self.targets.get(&path.join(leaf))?))).collect();
        let parent_of = |(leaf, target): &(&Path, &KeyTarget)| {
            let (above, within) = target.to.split_at(target.to.len().checked_sub(leaf.len())?);
            (!path.starts_with(above) && Words::of(Path::from(within).names()) == Words::of(leaf.names()))
                .then(|| Path::from(above))
        };
        let votes: Vec<Path> = moved.iter().filter_map(parent_of).collect();
        let count = |to: &Path| votes.iter().filter(|vote| *vote == to).count();
        let (to, confidence) = match votes.iter().max_by_key(|to| count(to)) {
            Some(to) if 2 * count(to) > moved.len() => {
                let is_sure = |(_, target): &(_, &KeyTarget)| {
                    target.to.starts_with(to) && target.confidence == Confidence::High
                };
                (to.clone(), if moved.iter().any(is_sure) { Confidence::High } else { Confidence::Medium })
            }
            None if moved.is_empty() => (self.twin(path, key)?, Confidence::Medium),
            _ => return None,
        };
        let is_kept = |leaf: &&Path| {
            self.new.keys.attention(&to.join(leaf)) == Attention::Read
                || self.targets.get(&path.join(leaf)).is_some_and(|target| target.to.starts_with(&to))
        };
        let (kept, total) = (leaves.iter().filter(is_kept).count(), leaves.len());
        let evidence = vec![Evidence::SharedFields { kept, total }];
        (kept as f32 >= SAME_MAP * total as f32).then_some(KeyTarget { to, confidence, evidence })
    }

    /// The one new map with just the same keys.
    fn twin(&self, path: &Path, key: &Key) -> Option<Path> {
        const TELLING_KEYS: usize = 4;
        let names = |key: &Key| Vec::from_iter(key.read_parts().map(|(name, _)| name.clone()));
        let (own, words) = (names(key), Words::of(path.names().last().copied()));
        let is_twin = |map: &&End| {
            names(map.key) == own
                && (own.len() >= TELLING_KEYS || own.len() > 1 && map.words.shares_word_with(&words))
        };
        let [twin] = self.maps.iter().filter(is_twin).collect::<Vec<_>>()[..] else { return None };
        Some(twin.path.clone())
    }

    fn is_new(&self, path: &Path) -> bool {
        !self.old.keys.matching(path).iter().any(|key| key.is_read())
    }

    fn judge(&self, from: &End, to: &End, is_new: bool) -> Option<(f32, KeyTarget)> {
        let shared = from.key.sites.iter().filter(|site| to.key.sites.contains(site)).count();
        let was_fallback = from.key.fallbacks.contains(&to.path);
        if shared == 0 && !is_new && !was_fallback {
            return None;
        }
        let is_related = from.words.shares_word_with(&to.words);
        if shared == 0 && !is_related {
            return None;
        }
        if from.layout.zip(to.layout).is_some_and(|(old, new)| old != new) {
            return None;
        }
        let none = Words::default();
        let name = likeness((&from.words, &from.parents), (&to.words, &to.parents));
        let whole = likeness((&from.all_words, &none), (&to.all_words, &none));
        let is_same_name = name.score >= SAME_WORDS && name.unexplained == (0, 0);
        let is_sibling = from.parents == to.parents;
        let place = shared as f32 / from.key.sites.len().max(to.key.sites.len()).max(1) as f32;
        let is_plausible = match (is_new, shared > 0) {
            // The old key was a fallback for one that stays.
            (false, _) if was_fallback => is_same_name,
            (false, _) => {
                is_same_name
                    && !from.words.is_vague()
                    && from.parents.iter().all(|word| to.parents.iter().any(|other| other == word))
            }
            (true, true) if is_related => {
                is_same_name && !from.words.is_vague()
                    || whole.score >= AT_SAME_PLACE
                    || is_same_name && place >= 1.0
            }
            (true, true) => place >= 1.0 && (is_sibling || whole.score >= AT_SAME_PLACE),
            (true, false) => {
                let is_nested = matches!(whole.unexplained, (0, 0..=2) | (0..=2, 0));
                is_same_name && whole.score >= ELSEWHERE && is_nested && !from.all_words.is_vague()
            }
        };
        if !is_plausible {
            return None;
        }
        let is_same_path = whole.unexplained == (0, 0);
        let evidence = [
            (from.words == to.words, Evidence::SameName),
            (from.words != to.words && is_same_name, Evidence::SameWords),
            (!is_same_name && is_related, Evidence::SimilarNames),
            (shared > 0 || was_fallback, Evidence::SamePlace),
            (is_new, Evidence::TargetIsNew),
        ];
        let evidence =
            evidence.into_iter().filter(|(applies, _)| *applies).map(|(_, evidence)| evidence).collect();
        let is_sure = if is_new {
            is_same_path || shared > 0 && is_same_name
        } else {
            was_fallback && from.key.fallbacks.len() == 1
        };
        let confidence = if is_sure { Confidence::High } else { Confidence::Medium };
        let score = name.score + whole.score + if was_fallback { 1.0 } else { place };
        Some((score, KeyTarget { to: to.path.clone(), confidence, evidence }))
    }
}

impl<'e> Index<'e> {
    fn new(ends: &'e [End]) -> Self {
        let mut by_site: HashMap<_, Vec<_>> = HashMap::default();
        for (place, end) in ends.iter().enumerate() {
            end.key.sites.iter().for_each(|&site| by_site.entry(site).or_default().push(place));
        }
        let by_path = ends.iter().map(|end| &end.path).zip(0..).collect();
        Self { by_words: Shortlist::new(ends.iter().map(|end| &end.all_words)), by_site, by_path }
    }

    fn near(&self, from: &End) -> Vec<usize> {
        let mut places = self.by_words.near(&from.all_words, SHORTLIST).places;
        let at_same_site = from.key.sites.iter().filter_map(|site| self.by_site.get(site));
        places.extend(at_same_site.filter(|others| others.len() <= SHORTLIST).flatten());
        places.extend(from.key.fallbacks.iter().filter_map(|path| self.by_path.get(path)));
        places.sort_unstable();
        places.dedup();
        places
    }
}

impl<'a> End<'a> {
    fn new((path, key): (Path, &'a Key), version: &Templated) -> Self {
        let mut names = path.names();
        let (words, parents) = (Words::of(names.pop()), Words::of(names));
        Self { all_words: parents.and(&words), words, parents, layout: version.layout_at(&path), path, key }
    }
}

/// What is written out whole moves as one, whatever its defaults hold.
fn is_leaf(key: &Key) -> bool {
    key.read_parts().next().is_none() || key.is_open() && !key.sites.is_empty()
}

/// A key and the named keys within it that are read, outermost first.
fn subtree<'k>(path: &Path, key: &'k Key) -> Vec<(Path, &'k Key)> {
    let (mut all, mut next) = (vec![(path.clone(), key)], 0);
    while let Some((path, key)) = all.get(next).cloned() {
        all.extend(key.read_parts().map(|(name, part)| (path.field(name), part)));
        next += 1;
    }
    all
}
