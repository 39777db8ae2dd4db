//! Gathers the removed attributes of an entity, and hands out the targets.

use foldhash::HashMap;

use super::candidates::{Candidates, arrivals, remaining};
use super::clear_winner;
use super::target::{End, Found, Search};
use super::words::Words;
use crate::compare::entity::Roots;
use crate::compare::sighting::{Clue, Placed};
use crate::model::{Affects, Confidence, Evidence, Member, Node, Path, Rename, Side};

#[derive(Default)]
pub struct Moves<'a> {
    pub found: Vec<Found<'a>>,
    /// There were too many candidates to try them all for some attribute, and it is left without a target.
    pub may_lack_some: bool,
}

/// The renames that lead from below one place to below another, with both taken off.
pub fn below_prefixes(renames: &[Rename], old: &Path, new: &Path) -> Vec<Rename> {
    let strip = |path: &Path, prefix: &Path| {
        path.lies_within(prefix).then(|| Path::from(path.split_after(prefix.names().len()).1))
    };
    let below = |rename: &Rename| {
        Some(Rename { from: strip(&rename.from, old)?, to: strip(&rename.to, new)?, ..rename.clone() })
    };
    renames.iter().filter_map(below).collect()
}

/// What is `known` overrides every guess, and its targets are taken.
pub fn find<'a>(entity: &str, changes: &[Placed<'a>], roots: &Roots<'a>, known: &[Rename]) -> Moves<'a> {
    let entity = Words::of([entity]);
    let mut moves = Moves::default();
    for side in [Side::Input, Side::Output] {
        let removed = removals(changes, side);
        if removed.is_empty() {
            continue;
        }
        let Some((old_root, new_root)) = roots.on(side) else { continue };
        let arrived = arrivals(changes, new_root, side);
        let mut matching = Matching { entity: &entity, side, old_root, new_root, arrived, moves: &mut moves };
        // Subtrees go first: what came along inside one is no target for anything else.
        let (subtrees, leaves) = matching
            .follow(removed, known)
            .into_iter()
            .partition(|end| end.member.node.innermost().1.is_object());
        matching.infer(subtrees);
        matching.infer(leaves);
    }
    moves
}

/// A removed input moves to an input; only a pure output may move to any output.
fn removals<'a>(changes: &[Placed<'a>], side: Side) -> Vec<End<'a>> {
    let removal = |(index, placed): (usize, &Placed<'a>)| match placed.clue? {
        Clue::Gone(field, node) if placed.change.hurts(Affects::Config) == (side == Side::Input) => {
            Some(End::new(Member { path: placed.places.shortest.clone(), field, node }, Some(index)))
        }
        _ => None,
    };
    changes.iter().enumerate().filter_map(removal).collect()
}

/// The work on one side of an entity.
struct Matching<'m, 'a> {
    entity: &'m Words,
    side: Side,
    old_root: Node<'a>,
    new_root: Node<'a>,
    /// The new attributes that are not taken yet.
    arrived: Vec<End<'a>>,
    moves: &'m mut Moves<'a>,
}

impl<'a> Matching<'_, 'a> {
    /// Gives back the removals that no rename explains.
    fn follow(&mut self, mut removed: Vec<End<'a>>, known: &[Rename]) -> Vec<End<'a>> {
        let mut targets = HashMap::default();
        for rename in known {
            if let Some(target) = self.new_root.descend(rename.to.names(), self.side) {
                targets.entry(rename.from.names()).or_insert((rename, target));
            }
        }
        if targets.is_empty() {
            return removed;
        }
        let mut free: HashMap<Path, Option<usize>> =
            self.arrived.iter().rev().map(|end| (end.member.path.clone(), end.change)).collect();
        removed.retain(|from| {
            let Some((removal, (rename, target))) = from.change.zip(targets.get(&from.member.path.names()))
            else {
                return true;
            };
            self.moves.found.push(Found {
                removal,
                arrival: free.remove(&target.path).flatten(),
                target: target.clone(),
                confidence: rename.confidence,
                evidence: vec![rename.evidence.clone()],
            });
            false
        });
        self.arrived.retain(|end| free.contains_key(&end.member.path));
        removed
    }

    fn infer(&mut self, mut removed: Vec<End<'a>>) {
        removed.sort_by(|a, b| a.parents.cmp(&b.parents));
        let arrived = Candidates::new(&self.arrived, removed.len());
        let mut proposals = Vec::new();
        for siblings in removed.chunk_by(|a, b| a.parents == b.parents) {
            let is_deprecated = |end: &End| end.member.field.deprecation.is_some();
            let beside = if siblings.iter().any(is_deprecated) {
                remaining(&siblings[0].parents, self.old_root, self.new_root, self.side)
            } else {
                Vec::new()
            };
            let beside = Candidates::new(&beside, siblings.len());
            for from in siblings {
                let (mut candidates, mut is_narrowed) = arrived.of(from);
                if is_deprecated(from) {
                    let (more, are_more_narrowed) = beside.of(from);
                    candidates.extend(more);
                    is_narrowed |= are_more_narrowed;
                }
                let best = Search { from, entity: self.entity }.best(&candidates);
                self.moves.may_lack_some |= is_narrowed && best.is_none();
                proposals.extend(best);
            }
        }
        let settled = settle_rivals(proposals);
        self.take_targets(&settled, &removed);
        self.moves.found.extend(settled);
    }

    /// Takes each target out of the new attributes, with whatever came along inside it.
    fn take_targets(&mut self, settled: &[Found<'a>], removed: &[End<'a>]) {
        let sources: HashMap<_, _> = removed.iter().map(|end| (end.change, end.member.node)).collect();
        let moved: HashMap<Vec<&str>, Node> = settled
            .iter()
            .filter_map(|found| Some((found.target.path.names(), *sources.get(&Some(found.removal))?)))
            .collect();
        self.arrived.retain(|end| {
            let names = end.member.path.names();
            !(1..=names.len()).map(|depth| names.split_at(depth)).any(|(target, within)| {
                moved
                    .get(target)
                    .is_some_and(|source| source.descend(within.iter().copied(), self.side).is_some())
            })
        });
    }
}

/// Of several attributes that claim one target, at most the clear best gets it.
fn settle_rivals(mut proposals: Vec<(f32, Found)>) -> Vec<Found> {
    proposals.sort_by(|(_, a), (_, b)| a.target.path.cmp(&b.target.path));
    let claims = proposals.chunk_by(|(_, a), (_, b)| a.target.path == b.target.path);
    let winners = claims.flat_map(|rivals| {
        let (declared, inferred): (Vec<_>, Vec<_>) =
            rivals.iter().cloned().partition(|(_, found)| found.confidence == Confidence::Declared);
        if !declared.is_empty() {
            return declared;
        }
        let mut winner = clear_winner(inferred);
        // A target that was there before, and that several resemble, may be the successor of any of them.
        if let Some((_, found)) = &mut winner
            && rivals.len() > 1
            && found.evidence.contains(&Evidence::DeprecatedBesideTarget)
        {
            found.confidence = Confidence::Medium;
        }
        Vec::from_iter(winner)
    });
    winners.map(|(_, found)| found).collect()
}
