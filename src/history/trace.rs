//! The life of one entity or attribute, under every name that it has had.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Spot, Step, is_arrival, is_departure};
use crate::model::{EntityId, Name};
use crate::report::{Finding, Rule, Severity};

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = HistoryEvent)]
pub struct Event {
    pub version: String,
    pub event: EventKind,
    pub finding: Finding,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    Appeared,
    Deprecated,
    Moved,
    TypeChanged,
    BecameImmutable,
    Removed,
    /// Anything else; the finding says what.
    Changed,
}

display_as_serialized!(EventKind);

pub struct Trace {
    /// Every name, the one that was asked for first.
    spots: Vec<Spot>,
}

impl Trace {
    pub fn new(entity: &EntityId, path: &str) -> Self {
        Self { spots: vec![Spot::new(entity, path)] }
    }

    /// The entities whose findings are needed, as far as is known yet.
    pub fn entities(&self) -> BTreeSet<Name> {
        self.spots.iter().map(|spot| spot.entity.name.clone()).collect()
    }

    /// Takes in the names that the moves of these steps lead to and come from.
    pub fn follow(&mut self, steps: &[Step]) {
        /// A move into its own subtree would give ever longer names.
        const MAX_NAMES: usize = 50;
        let moves: Vec<(Spot, Spot)> = findings(steps)
            .filter_map(|(_, finding)| Some((Spot::of(finding), Spot::target_of(finding)?)))
            .collect();
        let mut next = 0;
        while let Some(spot) = self.spots.get(next).cloned().filter(|_| next < MAX_NAMES) {
            for other in
                moves.iter().flat_map(|(from, to)| [spot.carried(from, to), spot.carried(to, from)]).flatten()
            {
                if !self.spots.contains(&other) {
                    self.spots.push(other);
                }
            }
            next += 1;
        }
    }

    /// Whether some finding names it, which shows that it exists.
    pub fn is_named_in(&self, steps: &[Step]) -> bool {
        findings(steps).any(|(_, finding)| {
            Spot::all_of(finding).chain(Spot::target_of(finding)).any(|spot| self.spots[0].covers(&spot))
        })
    }

    /// What happened to it, to what lies within it, and what befell it along with a parent. Oldest first.
    pub fn events(&self, steps: &[Step]) -> Vec<Event> {
        let is_own = |finding: &Finding| {
            Spot::all_of(finding).any(|at| self.spots.iter().any(|spot| spot.covers(&at)))
        };
        let is_above = |at: Spot| self.spots.iter().any(|spot| at.covers(spot));
        let mut events: Vec<(bool, Event)> = Vec::new();
        for (step, finding) in findings(steps)
            .filter(|(_, finding)| !(finding.rule.is_fault() && finding.severity == Severity::Info))
        {
            let (is_own, event) = (is_own(finding), kind(finding));
            let reaches_down =
                is_arrival(finding) || is_departure(finding) || finding.rule == Rule::Deprecated;
            if !(is_own || reaches_down && Spot::all_of(finding).any(is_above)) {
                continue;
            }
            // If it appears by itself, it did not come with its parent.
            if event == EventKind::Appeared && self.spots.contains(&Spot::of(finding)) {
                events.pop_if(|(was_own, earlier)| !*was_own && earlier.event == EventKind::Appeared);
            }
            events.push((is_own, Event { version: step.version.clone(), event, finding: finding.clone() }));
        }
        events.into_iter().map(|(_, event)| event).collect()
    }
}

fn findings(steps: &[Step]) -> impl Iterator<Item = (&Step, &Finding)> {
    steps.iter().flat_map(|step| step.findings.iter().map(move |finding| (step, finding)))
}

fn kind(finding: &Finding) -> EventKind {
    match finding.rule {
        _ if is_arrival(finding) => EventKind::Appeared,
        Rule::EntityMoved | Rule::AttributeMoved => EventKind::Moved,
        Rule::EntityRemoved | Rule::AttributeRemoved => EventKind::Removed,
        Rule::Deprecated => EventKind::Deprecated,
        Rule::TypeChanged => EventKind::TypeChanged,
        Rule::BecameImmutable => EventKind::BecameImmutable,
        _ => EventKind::Changed,
    }
}
