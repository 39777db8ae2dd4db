//! Walks a graph of pairs from an entity's root. This alone deals with cycles, sharing and the work budget.
//!
//! A pair is examined once, however many entities and paths reach it. Nothing here recurses, so depth is harmless.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::sighting::{Placed, Sighting};
use super::walk::Pair;
use crate::budget::{Budget, Exhausted};
use crate::model::Path;

const MAX_OTHER_PATHS: usize = 100;
/// An edge is followed, or kept as a part of a path. Two majors of the largest providers have a few million.
const STEPS_PER_EDGE: usize = 4;

/// What examining one pair gives: changes and further pairs, each at a path from it.
#[derive(Default)]
pub struct Examined<'a> {
    pub changes: Vec<(Path, Sighting<'a>)>,
    pub next: Vec<(Path, Pair)>,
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
    budget: Budget,
}

impl<'a> Explorer<'a> {
    pub fn new(budget: &Budget) -> Self {
        Self { steps: HashMap::default(), budget: budget.clone() }
    }

    /// Every change that `root` leads to, each once, with the paths that reach it.
    pub fn explore(
        &mut self,
        root: Pair,
        examine: impl Fn(Pair) -> Examined<'a>,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let mut graph = Reached { pairs: vec![root], steps: Vec::new(), targets: Vec::new() };
        let mut numbers: HashMap<Pair, usize> = [(root, 0)].into_iter().collect();
        while let Some(&key) = graph.pairs.get(graph.steps.len()) {
            let step = Rc::clone(self.steps.entry(key).or_insert_with(|| Rc::new(examine(key))));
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
        graph.place_changes(&self.budget)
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
    fn place_changes(&self, budget: &Budget) -> Result<Vec<Placed<'a>>, Exhausted> {
        let leads_to_change = self.leads_to_change();
        if !leads_to_change[0] {
            return Ok(Vec::new());
        }
        let (trails, by_pair) = self.shortest_trails(&leads_to_change, budget)?;
        let counts = self.count_paths();

        let mut placed = Vec::new();
        for (pair, step) in self.steps.iter().enumerate().filter(|(_, step)| !step.changes.is_empty()) {
            let paths: Vec<Path> = by_pair[pair].iter().map(|&trail| self.path(&trails, trail)).collect();
            let Some((shortest, others)) = paths.split_first() else { continue };
            budget.spend(
                STEPS_PER_EDGE * step.changes.len() * paths.iter().map(|path| path.len()).sum::<usize>(),
            )?;
            let listed = others.len() as u64;
            let other_count = if others.len() < MAX_OTHER_PATHS {
                listed
            } else {
                listed.max(counts[pair].saturating_sub(1))
            };
            let places = Places {
                shortest: shortest.clone(),
                others: others.to_vec(),
                other_count,
                route: self.route(&trails, by_pair[pair][0]),
            };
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
    ) -> Result<(Vec<Trail>, Vec<Vec<usize>>), Exhausted> {
        let mut trails = vec![Trail { pair: 0, from: None, edge: 0 }];
        let mut by_pair = vec![Vec::new(); self.steps.len()];
        by_pair[0].push(0);
        let mut queue = VecDeque::from([0]);
        while let Some(from) = queue.pop_front() {
            let passed: Vec<usize> = ancestry(&trails, from).map(|trail| trail.pair).collect();
            let targets = &self.targets[trails[from].pair];
            budget.spend(STEPS_PER_EDGE * (passed.len() + targets.len()))?;
            for (edge, &pair) in targets.iter().enumerate() {
                if wanted[pair] && by_pair[pair].len() <= MAX_OTHER_PATHS && !passed.contains(&pair) {
                    by_pair[pair].push(trails.len());
                    queue.push_back(trails.len());
                    trails.push(Trail { pair, from: Some(from), edge });
                }
            }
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
        explorer.explore(pairs[0], |pair| match pairs.iter().skip_while(|&&other| other != pair).nth(1) {
            Some(&next) => Examined {
                next: ["a", "b"].map(|name| (Path::ROOT.field(name), next)).into(),
                ..Examined::default()
            },
            None => Examined {
                changes: vec![(Path::default(), Sighting::of(BecameRequired))],
                ..Examined::default()
            },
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
