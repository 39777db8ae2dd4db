//! The places that a removed attribute could have gone.

use std::collections::VecDeque;

use super::shortlist::Shortlist;
use super::target::End;
use crate::compare::sighting::{Clue, Placed};
use crate::model::{Member, Node, Path, Side};

/// How far below a new or remaining attribute a target is looked for, and how many are gathered there.
const MAX_DEPTH: usize = 4;
const MAX_CANDIDATES: usize = 2000;
/// Up to this many pairs of a removal and a candidate, each is tried. Beyond it, a removal gets a shortlist.
const MAX_PAIRS: usize = 20_000;
const SHORTLIST: usize = 40;

pub struct Candidates<'e, 'a> {
    ends: &'e [End<'a>],
    shortlist: Option<Shortlist>,
}

impl<'e, 'a> Candidates<'e, 'a> {
    pub fn new(ends: &'e [End<'a>], removals: usize) -> Self {
        let are_many = ends.len() > SHORTLIST && ends.len() * removals > MAX_PAIRS;
        Self { ends, shortlist: are_many.then(|| Shortlist::new(ends.iter().map(|end| &end.words))) }
    }

    /// Those worth trying for `from`, and whether likely ones were left out.
    pub fn of(&self, from: &End) -> (Vec<&'e End<'a>>, bool) {
        let Some(shortlist) = &self.shortlist else { return (self.ends.iter().collect(), false) };
        let mut near = shortlist.near(&from.words, SHORTLIST);
        near.places
            .extend(from.named_in_notice().iter().flat_map(|name| shortlist.near(name, SHORTLIST).places));
        near.places.sort_unstable();
        near.places.dedup();
        (near.places.into_iter().map(|place| &self.ends[place]).collect(), near.is_narrowed)
    }
}

/// The attributes on `side` that the old version lacked, shallowest first.
pub fn arrivals<'a>(changes: &[Placed<'a>], new_root: Node<'a>, side: Side) -> Vec<End<'a>> {
    let mut ends = Vec::new();
    let mut parents = Vec::new();
    for (index, placed) in changes.iter().enumerate() {
        let Some(clue @ (Clue::Arrived | Clue::Opened)) = placed.clue else { continue };
        // A removal is judged at its shortest path, so far-off copies of a shared type would only be decoys.
        let depth = placed.places.shortest.names().len();
        for (nth, path) in placed.places.all().take_while(|path| path.names().len() <= depth + 1).enumerate()
        {
            let Some(member) = new_root.descend(path.names(), side) else { continue };
            parents.push((member.path.clone(), member.node));
            if matches!(clue, Clue::Arrived) {
                ends.push(End::new(member, (nth == 0).then_some(index)));
            }
        }
    }
    ends.extend(below(parents, side));
    ends
}

/// The successor of a deprecated attribute usually exists already, beside it in `parents` or a little below.
pub fn remaining<'a>(parents: &Path, old_root: Node<'a>, new_root: Node<'a>, side: Side) -> Vec<End<'a>> {
    let parent = match new_root.descend(parents.names(), side) {
        Some(parent) => (parent.path, parent.node),
        None if parents.is_empty() => (Path::default(), new_root),
        None => return Vec::new(),
    };
    let as_alternative = |end: End<'a>| {
        let earlier = old_root.descend(end.member.path.names(), side)?.field;
        // Nobody could have used the old attribute in place of one that was required beside it.
        let was_needed_too = side == Side::Input && earlier.is_required() && end.parents == *parents;
        (earlier.deprecation.is_none() && !was_needed_too).then_some(End { earlier: Some(earlier), ..end })
    };
    below(vec![parent], side).into_iter().filter_map(as_alternative).collect()
}

fn below<'a>(parents: Vec<(Path, Node<'a>)>, side: Side) -> Vec<End<'a>> {
    let mut ends = Vec::new();
    let mut queue: VecDeque<_> = parents.into_iter().map(|(path, node)| (path, node, 1)).collect();
    while ends.len() < MAX_CANDIDATES
        && let Some((path, node, depth)) = queue.pop_front()
    {
        for member in node.members(side) {
            let path = path.join(&member.path);
            if depth < MAX_DEPTH {
                queue.push_back((path.clone(), member.node, depth + 1));
            }
            ends.push(End::new(Member { path, ..member }, None));
        }
    }
    ends
}
