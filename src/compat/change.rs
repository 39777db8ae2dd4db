//! A finding in the making: what a rule saw, and then where it shows.

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::explore::{Exhausted, Places};
use crate::model::{EntityId, Field, Node, Path, ShapeId, Side};
use crate::report::{Affects, Confidence, Finding, Rule, Severity, Witness};
use crate::subsume::Documents;

#[derive(Clone)]
pub struct Change<'a> {
    pub rule: Rule,
    pub severity: Severity,
    /// The message without its subject, such as "is now required".
    pub predicate: String,
    /// What follows from it, one clause for each party.
    pub because: Vec<Cow<'static, str>>,
    /// Said in place of the rule's remedy.
    pub fix: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
    pub affects: BTreeSet<Affects>,
    pub clue: Option<Clue<'a>>,
    pub moved: Option<Move>,
    pub suspicion: Option<Suspicion<'a>>,
    pub witness: Option<Witness>,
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
    pub edit: Option<Edit<'a>>,
    /// Overrides the reading.
    pub documents: Option<Documents>,
}

#[derive(Clone)]
pub enum Edit<'a> {
    /// Of a value that is now marked.
    Marked,
    /// One that the `old` rules allow and the `new` one does not. Its `probes` lead to values worth trying.
    Ruled { old: Vec<ShapeId>, new: ShapeId, probes: &'a [ShapeId] },
}

impl Suspicion<'_> {
    pub fn of<const N: usize>(given: Node, violates: [Node; N]) -> Self {
        let violates = violates.iter().map(|node| node.id).collect();
        Self { given: Some(given.id), violates, with_key: None, above: 0, edit: None, documents: None }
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

#[derive(Clone)]
pub struct Move {
    pub to: String,
    pub confidence: Confidence,
    pub evidence: Vec<String>,
}

impl<'a> Change<'a> {
    pub fn new(rule: Rule, severity: Severity, predicate: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            predicate: predicate.into(),
            because: Vec::new(),
            fix: None,
            before: None,
            after: None,
            affects: BTreeSet::new(),
            clue: None,
            moved: None,
            suspicion: None,
            witness: None,
        }
    }

    pub fn breaking(rule: Rule, predicate: impl Into<String>) -> Self {
        Self::new(rule, Severity::Breaking, predicate)
    }

    pub fn warning(rule: Rule, predicate: impl Into<String>) -> Self {
        Self::new(rule, Severity::Warning, predicate)
    }

    pub fn info(rule: Rule, predicate: impl Into<String>) -> Self {
        Self::new(rule, Severity::Info, predicate).fix("Nothing to do.")
    }

    pub fn because(mut self, clause: impl Into<Cow<'static, str>>) -> Self {
        self.because.push(clause.into());
        self
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn showing(self, before: impl Display, after: impl Display) -> Self {
        Self { before: Some(before.to_string()), after: Some(after.to_string()), ..self }
    }

    pub fn affecting(mut self, parties: impl IntoIterator<Item = Affects>) -> Self {
        self.affects.extend(parties);
        self
    }

    pub fn clue(self, clue: Clue<'a>) -> Self {
        Self { clue: Some(clue), ..self }
    }

    pub fn suspecting(self, suspicion: Suspicion<'a>) -> Self {
        Self { suspicion: Some(suspicion), ..self }
    }

    /// Turns a removal into a move.
    pub fn move_to(&mut self, rule: Rule, target: Move) {
        let hedge =
            if target.confidence == Confidence::Medium { "was removed, and probably moved" } else { "moved" };
        self.rule = rule;
        self.predicate = format!("{hedge} to `{}`", target.to);
        self.moved = Some(target);
    }

    /// Takes in the same change as another side saw it. The worse view speaks for both.
    pub fn merge(&mut self, other: Self) {
        if other.severity < self.severity {
            *self = other;
        } else if other.severity == self.severity {
            self.affects.extend(other.affects);
            self.witness = self.witness.take().or(other.witness);
            if other.predicate == self.predicate {
                let news: Vec<_> =
                    other.because.into_iter().filter(|clause| !self.because.contains(clause)).collect();
                self.because.extend(news);
            }
        }
    }
}

impl From<Side> for Affects {
    fn from(side: Side) -> Self {
        match side {
            Side::Input => Self::Config,
            Side::Output => Self::References,
            Side::State => Self::State,
        }
    }
}

/// A change with the paths at which it shows in one entity.
#[derive(Clone)]
pub struct Placed<'a> {
    pub places: Places<'a>,
    pub change: Change<'a>,
}

impl<'a> Placed<'a> {
    pub fn at_root(change: Change<'a>) -> Self {
        Self { places: Places::default(), change }
    }

    pub fn into_finding(self, entity: &EntityId) -> Finding {
        let Self { places, change } = self;
        let path = places.shortest.to_string();
        let subject = Finding::subject(entity, &path);
        let because = if change.because.is_empty() {
            String::new()
        } else {
            format!(": {}", change.because.join("; "))
        };
        let (moved_to, confidence, evidence) = match change.moved {
            Some(Move { to, confidence, evidence }) => (Some(to), Some(confidence), evidence),
            None => (None, None, Vec::new()),
        };
        let message = format!("{subject} {}{because}.", change.predicate);
        let plain = Finding::new(change.rule, change.severity, entity, path, message);
        Finding {
            other_paths: places.others.iter().map(ToString::to_string).collect(),
            other_paths_count: (places.other_count > 0).then_some(places.other_count),
            moved_to,
            confidence,
            evidence,
            affects: change.affects.into_iter().filter(|_| change.severity != Severity::Info).collect(),
            before: change.before,
            after: change.after,
            witness: change.witness,
            fix: change.fix.unwrap_or(plain.fix),
            ..plain
        }
    }
}

/// An entity's findings, or the one that says it could not be checked.
pub fn into_findings(changes: Result<Vec<Placed>, Exhausted>, entity: &EntityId) -> Vec<Finding> {
    let changes = changes.unwrap_or_else(|Exhausted| {
        let predicate = "could not be checked within the work budget";
        vec![Placed::at_root(Change::new(Rule::BudgetExhausted, Severity::Undecided, predicate))]
    });
    changes.into_iter().map(|placed| placed.into_finding(entity)).collect()
}

/// One change for each rule and place, however many sides saw it.
pub fn merge_by_place(changes: Vec<Placed>) -> Vec<Placed> {
    let mut merged: BTreeMap<(Path, Rule), Placed> = BTreeMap::new();
    for placed in changes {
        match merged.entry((placed.places.shortest.clone(), placed.change.rule)) {
            Entry::Vacant(entry) => drop(entry.insert(placed)),
            Entry::Occupied(entry) => {
                let earlier = entry.into_mut();
                earlier.places.merge(placed.places);
                earlier.change.merge(placed.change);
            }
        }
    }
    // A new input that needs attention is usually a new output too, which is no second finding.
    let is_arrival = |placed: &Placed| matches!(placed.change.clue, Some(Clue::Arrived));
    let mut kept: Vec<Placed> = Vec::new();
    let (plain, notable): (Vec<_>, Vec<_>) =
        merged.into_values().partition(|placed| placed.change.rule == Rule::AttributeAdded);
    let announced: foldhash::HashSet<&Path> =
        notable.iter().filter(|placed| is_arrival(placed)).map(|placed| &placed.places.shortest).collect();
    kept.extend(plain.into_iter().filter(|placed| !announced.contains(&placed.places.shortest)));
    kept.extend(notable);
    kept
}

/// The first few values, for a message.
pub fn listing<T: Display>(values: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let mut values = values.into_iter().fuse();
    let shown = values.by_ref().take(SHOWN).map(|value| value.to_string()).collect::<Vec<_>>().join(", ");
    match values.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}
