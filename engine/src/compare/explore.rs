//! Walks a graph of pairs from an entity's root. This alone deals with cycles, sharing and the work budget.
//!
//! A pair is examined once, however many entities and paths reach it. Nothing here recurses, so depth is harmless.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::sighting::{Placed, Sighting};
use super::walk::Pair;
use crate::budget::{Budget, Exhausted, MIB, Memory};
use crate::model::{Path, Segment};

const MAX_OTHER_PATHS: usize = 100;
/// An edge is followed, or kept as a part of a path. Two majors of the largest providers have a few million.
const STEPS_PER_EDGE: usize = 4;
/// Each with what it points to, and with the room that lists and tables keep free.
pub const BYTES_PER_CHANGE: usize = 2 * size_of::<Placed>();
pub const BYTES_PER_EDGE: usize = 128;
const BYTES_PER_PAIR: usize = 512;
const BYTES_PER_TRAIL: usize = 2 * size_of::<Trail>();
/// What earlier roots led to is forgotten once it takes more than this.
const MAX_KEPT_BYTES: usize = 256 * MIB;

/// What examining one pair gives: changes and further pairs, each at a path from it.
#[derive(Default)]
pub struct Examined<'a> {
    pub changes: Vec<(Path, Sighting<'a>)>,
    pub next: Vec<(Path, Pair)>,
}

impl Examined<'_> {
    fn bytes(&self) -> usize {
        BYTES_PER_PAIR + BYTES_PER_CHANGE * self.changes.len() + BYTES_PER_EDGE * self.next.len()
    }
}

#[derive(Clone, Default)]
pub struct Places {
    pub shortest: Path,
    pub others: Vec<Path>,
    pub other_count: u64,
    /// The pairs that the shortest path passes, each with the number of segments before it.
    pub route: Vec<(usize, Pair)>,
}

impl Places {
    pub fn all(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.shortest).chain(&self.others)
    }

    pub fn map(&self, f: impl Fn(&Path) -> Path) -> Self {
        Self {
            shortest: f(&self.shortest),
            others: self.others.iter().map(f).collect(),
            other_count: self.other_count,
            route: self.route.clone(),
        }
    }

    /// The places that satisfy `keep`, if any do.
    pub fn filter(&self, keep: impl Fn(&Path) -> bool) -> Option<Self> {
        let mut kept = self.all().filter(|path| keep(path)).cloned();
        let (shortest, others) = (kept.next()?, kept.collect::<Vec<_>>());
        let other_count = self.other_count - (self.others.len() - others.len()) as u64;
        Some(Self { shortest, others, other_count, route: Vec::new() })
    }

    pub fn merge(&mut self, other: Self) {
        for path in other.others {
            if self.others.len() < MAX_OTHER_PATHS && !self.others.contains(&path) {
                self.others.push(path);
            }
        }
        self.other_count = self.other_count.max(other.other_count).max(self.others.len() as u64);
    }
}

pub struct Explorer<'a> {
    steps: HashMap<Pair, Rc<Examined<'a>>>,
    kept_bytes: usize,
    budget: Budget,
}

impl<'a> Explorer<'a> {
    pub fn new(budget: &Budget) -> Self {
        Self { steps: HashMap::default(), kept_bytes: 0, budget: budget.clone() }
    }

    /// Every change that `root` leads to, each once, with the paths that reach it.
    pub fn explore(
        &mut self,
        root: Pair,
        examine: impl Fn(Pair) -> Result<Examined<'a>, Exhausted>,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        if self.kept_bytes > MAX_KEPT_BYTES {
            *self = Self::new(&self.budget);
        }
        let mut memory = self.budget.memory();
        let mut graph = Reached { pairs: vec![root], steps: Vec::new(), targets: Vec::new() };
        let mut numbers: HashMap<Pair, usize> = [(root, 0)].into_iter().collect();
        while let Some(&key) = graph.pairs.get(graph.steps.len()) {
            if !self.steps.contains_key(&key) {
                let step = examine(key)?;
                self.kept_bytes += step.bytes();
                self.steps.insert(key, Rc::new(step));
            }
            let step = Rc::clone(&self.steps[&key]);
            memory.grow(step.bytes())?;
            self.budget.spend(STEPS_PER_EDGE * (1 + step.next.len()))?;
            let number = |&(_, next): &(Path, Pair)| {
                *numbers.entry(next).or_insert_with(|| {
                    graph.pairs.push(next);
                    graph.pairs.len() - 1
                })
            };
            graph.targets.push(step.next.iter().map(number).collect());
            graph.steps.push(step);
        }
        graph.place_changes(&self.budget, &mut memory)
    }
}

/// The pairs that one root reaches, numbered from 0 in breadth-first order.
struct Reached<'a> {
    pairs: Vec<Pair>,
    steps: Vec<Rc<Examined<'a>>>,
    /// For each pair, the numbers of its `next` pairs.
    targets: Vec<Vec<usize>>,
}

/// One way to reach a pair: by edge `edge` of the pair that trail `from` reaches.
#[derive(Clone, Copy)]
struct Trail {
    pair: usize,
    from: Option<usize>,
    edge: usize,
}

impl<'a> Reached<'a> {
    fn place_changes(&self, budget: &Budget, memory: &mut Memory) -> Result<Vec<Placed<'a>>, Exhausted> {
        let leads_to_change = self.leads_to_change();
        if !leads_to_change[0] {
            return Ok(Vec::new());
        }
        let (trails, by_pair) = self.shortest_trails(&leads_to_change, budget, memory)?;
        let counts = self.count_paths();

        let mut placed = Vec::new();
        for (pair, step) in self.steps.iter().enumerate().filter(|(_, step)| !step.changes.is_empty()) {
            let paths: Vec<Path> = by_pair[pair].iter().map(|&trail| self.path(&trails, trail)).collect();
            let Some((shortest, others)) = paths.split_first() else { continue };
            let route = self.route(&trails, by_pair[pair][0]);
            let segments: usize = paths.iter().map(|path| 1 + path.len()).sum();
            budget.spend(STEPS_PER_EDGE * step.changes.len() * segments)?;
            memory.grow(step.changes.len() * (segments * size_of::<Segment>() + size_of_val(&*route)))?;
            let listed = others.len() as u64;
            let other_count = if others.len() < MAX_OTHER_PATHS {
                listed
            } else {
                listed.max(counts[pair].saturating_sub(1))
            };
            let places = Places { shortest: shortest.clone(), others: others.to_vec(), other_count, route };
            for (tail, sighting) in &step.changes {
                placed.push(sighting.clone().at(places.map(|path| path.join(tail))));
            }
        }
        Ok(placed)
    }

    fn leads_to_change(&self) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.steps.len()];
        for (source, targets) in self.targets.iter().enumerate() {
            targets.iter().for_each(|&target| sources[target].push(source));
        }
        let mut leads = vec![false; self.steps.len()];
        let mut pending: Vec<usize> =
            (0..self.steps.len()).filter(|&pair| !self.steps[pair].changes.is_empty()).collect();
        while let Some(pair) = pending.pop() {
            if !std::mem::replace(&mut leads[pair], true) {
                pending.extend(&sources[pair]);
            }
        }
        leads
    }

    /// The first trails to each wanted pair, shortest first. No trail passes a pair twice.
    fn shortest_trails(
        &self,
        wanted: &[bool],
        budget: &Budget,
        memory: &mut Memory,
    ) -> Result<(Vec<Trail>, Vec<Vec<usize>>), Exhausted> {
        let mut trails = vec![Trail { pair: 0, from: None, edge: 0 }];
        let mut by_pair = vec![Vec::new(); self.steps.len()];
        by_pair[0].push(0);
        let mut queue = VecDeque::from([0]);
        while let Some(from) = queue.pop_front() {
            let passed = LazyCell::new(|| Vec::from_iter(ancestry(&trails, from).map(|trail| trail.pair)));
            let targets = &self.targets[trails[from].pair];
            let mut further = Vec::new();
            for (edge, &pair) in targets.iter().enumerate().filter(|&(_, &pair)| wanted[pair]) {
                let known = by_pair[pair].len();
                if known == 0 || known <= MAX_OTHER_PATHS && !passed.contains(&pair) {
                    by_pair[pair].push(trails.len() + further.len());
                    further.push(Trail { pair, from: Some(from), edge });
                }
            }
            budget.spend(STEPS_PER_EDGE * (LazyCell::get(&passed).map_or(0, Vec::len) + targets.len()))?;
            memory.grow(BYTES_PER_TRAIL * further.len())?;
            drop(passed);
            queue.extend(trails.len()..trails.len() + further.len());
            trails.extend(further);
        }
        Ok((trails, by_pair))
    }

    fn path(&self, trails: &[Trail], trail: usize) -> Path {
        let edges: Vec<&Path> = ancestry(trails, trail)
            .filter_map(|trail| Some(&self.steps[trails[trail.from?].pair].next[trail.edge].0))
            .collect();
        edges.into_iter().rev().flat_map(|edge| edge.iter().cloned()).collect()
    }

    fn route(&self, trails: &[Trail], last: usize) -> Vec<(usize, Pair)> {
        let mut depth = 0;
        let waypoint = |trail: Trail| {
            depth += trail.from.map_or(0, |from| self.steps[trails[from].pair].next[trail.edge].0.len());
            (depth, self.pairs[trail.pair])
        };
        ancestry(trails, last).collect::<Vec<_>>().into_iter().rev().map(waypoint).collect()
    }

    /// How many paths reach each pair, leaving out the edges that close a cycle.
    fn count_paths(&self) -> Vec<u64> {
        /// JSON clients lose precision beyond this.
        const MOST: u64 = 1 << f64::MANTISSA_DIGITS;
        let mut seen = vec![false; self.steps.len()];
        let mut finished = Vec::new();
        let mut stack = vec![(0, self.targets[0].iter())];
        seen[0] = true;
        while let Some((pair, targets)) = stack.last_mut() {
            match targets.find(|&&target| !seen[target]) {
                Some(&target) => {
                    seen[target] = true;
                    stack.push((target, self.targets[target].iter()));
                }
                None => {
                    finished.push(*pair);
                    stack.pop();
                }
            }
        }
        let mut counts = vec![0; self.steps.len()];
        let mut counted = vec![false; self.steps.len()];
        counts[0] = 1;
        for &pair in finished.iter().rev() {
            counted[pair] = true;
            for &target in self.targets[pair].iter().filter(|&&target| !counted[target]) {
                counts[target] = MOST.min(counts[target] + counts[pair]);
            }
        }
        counts
    }
}

/// A trail and those it extends, back to the root.
fn ancestry(trails: &[Trail], last: usize) -> impl Iterator<Item = Trail> {
    std::iter::successors(Some(trails[last]), |trail| trail.from.map(|from| trails[from]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Limits;
    use crate::model::{ShapesBuilder, Side};
    use crate::rules::BecameRequired;

    /// Each level leads twice to the next, and the last holds a change.
    fn explore_doubling(
        levels: usize,
        mut explorer: Explorer<'static>,
    ) -> Result<Vec<Placed<'static>>, Exhausted> {
        let mut shapes = ShapesBuilder::default();
        let pairs: Vec<Pair> = (0..=levels)
            .map(|_| shapes.reserve())
            .map(|id| Pair { old: id, new: id, position: id, side: Side::Input })
            .collect();
        explorer.explore(pairs[0], |pair| {
            Ok(match pairs.iter().skip_while(|&&other| other != pair).nth(1) {
                Some(&next) => Examined {
                    next: ["a", "b"].map(|name| (Path::ROOT.field(name), next)).into(),
                    ..Examined::default()
                },
                None => Examined {
                    changes: vec![(Path::default(), Sighting::of(BecameRequired))],
                    ..Examined::default()
                },
            })
        })
    }

    #[test]
    fn exponentially_many_paths_are_counted_and_not_walked() {
        let placed = explore_doubling(40, Explorer::new(&Budget::default())).unwrap();
        let [Placed { places, .. }] = &placed[..] else { panic!("one change expected") };
        assert_eq!(places.shortest.names(), ["a"; 40]);
        assert_eq!((places.others.len(), places.other_count), (100, (1 << 40) - 1));
    }

    #[test]
    fn work_past_the_budget_is_refused() {
        let explorer = Explorer::new(&Budget::new(Limits { max_steps: 1000, ..Limits::DEFAULT }));
        assert_eq!(explore_doubling(40, explorer).err(), Some(Exhausted::Steps(1000)));
    }
}
