//! A change while a comparison is still at work on it: what the walker saw, and then where that shows.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::explore::Places;
use super::validated::Route;
use crate::budget::Exhausted;
use crate::changes::{Cause, Change};
use crate::logic::solver::Documents;
use crate::model::{EntityId, Field, Node, Path, ShapeId};
use crate::rules::{BudgetExhausted, Detail, Rule};

#[derive(Clone)]
pub struct Sighting<'a> {
    pub change: Change,
    pub clue: Option<Clue<'a>>,
    pub suspicion: Option<Suspicion<'a>>,
}

/// What a document must hold at a change's place for the change to be a break.
#[derive(Clone)]
pub struct Suspicion<'a> {
    /// A value that this old shape accepts,
    pub given: Option<ShapeId>,
    /// that each of these new shapes or terms refuses,
    pub violates: Vec<ShapeId>,
    /// and that has this key.
    pub with_key: Option<&'a str>,
    /// The value stands this many steps above the place, as the parent of a missing key does.
    pub above: usize,
    /// Set if the break is an edit.
    pub edit: Option<SuspectedEdit<'a>>,
    /// Overrides the reading.
    pub documents: Option<Documents>,
    /// Set if the change is no break, and stands only if it lets more through.
    pub gain: Option<Gain>,
}

/// A value that a new shape accepts, and an old shape or term refuses.
#[derive(Clone)]
pub struct Gain {
    pub accepted: ShapeId,
    pub refused_by: ShapeId,
    /// The new terms that stand in place of the old one.
    pub successors: Vec<ShapeId>,
}

#[derive(Clone)]
pub enum SuspectedEdit<'a> {
    /// Of a value that is now marked.
    Marked,
    /// Of a value that the `new` route leads to, and none of the `old` ones.
    Guarded { old: Vec<Route>, new: Route },
    /// One that the `old` rules allow and the `new` one does not. Its `probes` lead to values worth trying.
    Ruled { old: Vec<ShapeId>, new: ShapeId, probes: &'a [ShapeId] },
}

impl Suspicion<'_> {
    pub fn of<const N: usize>(given: Node, violates: [Node; N]) -> Self {
        let violates = violates.iter().map(|node| node.id).collect();
        Self {
            given: Some(given.id),
            violates,
            with_key: None,
            above: 0,
            edit: None,
            documents: None,
            gain: None,
        }
    }
}

/// What a change tells the search for moves.
#[derive(Clone, Copy)]
pub enum Clue<'a> {
    Gone(&'a Field, Node<'a>),
    Arrived,
    /// A value that had no fields now has some.
    Opened,
}

impl<'a> Sighting<'a> {
    pub fn of(detail: impl Into<Detail>) -> Self {
        Self { change: Change::new(detail), clue: None, suspicion: None }
    }

    pub fn clue(self, clue: Clue<'a>) -> Self {
        Self { clue: Some(clue), ..self }
    }

    pub fn suspecting(self, suspicion: Suspicion<'a>) -> Self {
        Self { suspicion: Some(suspicion), ..self }
    }

    pub fn at(self, places: Places) -> Placed<'a> {
        Placed { places, change: self.change, clue: self.clue, suspicion: self.suspicion }
    }
}

/// A sighting with the paths at which it shows in one entity.
#[derive(Clone)]
pub struct Placed<'a> {
    pub places: Places,
    pub change: Change,
    pub clue: Option<Clue<'a>>,
    pub suspicion: Option<Suspicion<'a>>,
}

impl Placed<'_> {
    pub fn at(path: Path, change: Change) -> Self {
        Self { places: Places { shortest: path, ..Places::default() }, change, clue: None, suspicion: None }
    }

    /// The same, for a change that was found below `prefix`.
    pub fn below(self, prefix: &Path) -> Self {
        if prefix.is_empty() {
            return self;
        }
        Self { places: self.places.map(|path| prefix.join(path)), ..self }
    }

    pub fn into_cause(self, entity: &EntityId) -> Cause {
        let Places { shortest, others, other_count, .. } = self.places;
        Cause {
            other_paths: others,
            other_paths_count: other_count,
            ..Cause::new(entity, shortest, self.change)
        }
    }

    /// Takes in the same change as another side saw it. The worse view speaks for both.
    fn merge(&mut self, other: Self) {
        self.places.merge(other.places);
        if other.change.severity < self.change.severity {
            (self.change, self.clue) = (other.change, other.clue);
        } else if other.change.severity == self.change.severity {
            self.change.absorb(other.change);
        }
    }
}

/// An entity's causes, or the one that says it could not be checked.
pub fn into_causes(changes: Result<Vec<Placed>, Exhausted>, entity: &EntityId) -> Vec<Cause> {
    match changes {
        Ok(changes) => changes.into_iter().map(|placed| placed.into_cause(entity)).collect(),
        Err(limit) => vec![Cause::of_entity(entity, BudgetExhausted(limit))],
    }
}

/// One change for each rule and place, however many sides saw it.
pub fn merge_by_place(changes: Vec<Placed>) -> Vec<Placed> {
    let mut merged: BTreeMap<(Path, Rule), Placed> = BTreeMap::new();
    for placed in changes {
        match merged.entry((placed.places.shortest.clone(), placed.change.rule())) {
            Entry::Vacant(entry) => drop(entry.insert(placed)),
            Entry::Occupied(entry) => entry.into_mut().merge(placed),
        }
    }
    // A new input that needs attention is usually a new output too, which is no second finding.
    let (mut kept, notable): (Vec<_>, Vec<_>) =
        merged.into_values().partition(|placed| placed.change.rule() == Rule::AttributeAdded);
    let arrivals = notable.iter().filter(|placed| matches!(placed.clue, Some(Clue::Arrived)));
    let announced: foldhash::HashSet<&Path> = arrivals.map(|placed| &placed.places.shortest).collect();
    kept.retain(|placed| !announced.contains(&placed.places.shortest));
    kept.extend(notable);
    kept
}
