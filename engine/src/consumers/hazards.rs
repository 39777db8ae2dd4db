//! The findings of one comparison, arranged to be held against many footprints.

use foldhash::HashMap;

use super::footprint::{EntityUse, Footprint, Paths, way_to};
use crate::model::{Affects, EntityId, EntityKind, Name, Path, Severity};
use crate::report::{Finding, Verdict};
use crate::rules::Rule;

pub struct Hazards {
    by_entity: HashMap<EntityId, Vec<Hazard>>,
}

/// A finding as it hits one consumer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strike {
    /// No worse than the finding's, and `undecided` where it would take a value to tell.
    pub severity: Severity,
    /// An index into the findings.
    pub finding: usize,
}

struct Hazard {
    strike: Strike,
    trigger: Trigger,
    affects: Vec<Affects>,
    /// The attribute can no longer be read, even where a format has inputs alone.
    is_gone: bool,
    /// For each of its paths, the way from the entity down to there.
    places: Vec<Vec<Name>>,
    /// It also shows at paths that it does not list, or deeper within a recursive type.
    is_shared: bool,
}

/// What a consumer has to do to feel a change.
#[derive(Clone, Copy)]
enum Trigger {
    /// To use the entity in any way. The severity is the worst that can be said.
    Entity(Severity),
    /// To name the attribute.
    Presence,
    /// To leave it out.
    Absence(Severity),
    /// To give it, read it or store it with some value.
    Value(Severity),
    Reading(Severity),
}

/// As bad as the finding is.
const SURE: Severity = Severity::Breaking;
const UNSURE: Severity = Severity::Undecided;
const MILD: Severity = Severity::Warning;

impl Trigger {
    fn of(finding: &Finding) -> Self {
        match finding.rule {
            Rule::AttributeRemoved | Rule::AttributeMoved | Rule::BecameReadOnly | Rule::Deprecated => {
                Self::Presence
            }
            Rule::BecameRequired | Rule::RequiredAdded | Rule::DefaultChanged => Self::Absence(SURE),
            Rule::ConditionallyRequired => Self::Absence(UNSURE),
            Rule::ComputedRemoved | Rule::BecameWriteOnly => Self::Reading(SURE),
            Rule::BecameSensitive => Self::Reading(MILD),
            // Nothing breaks until it is edited.
            Rule::BecameImmutable => Self::Value(MILD),
            Rule::BecameAtomic => Self::Value(SURE),
            Rule::EntityRemoved | Rule::EntityMoved | Rule::PlatformNarrowed | Rule::StateVersionChanged => {
                Self::Entity(SURE)
            }
            // A definition with such a fault cannot be installed, wherever the fault is.
            Rule::SchemaInvalid | Rule::CelInvalid | Rule::CelUndefinedField => Self::Entity(SURE),
            Rule::DefinitionChanged | Rule::BudgetExhausted | Rule::TemplateRefuses => Self::Entity(UNSURE),
            _ if finding.path.is_empty() => Self::Entity(UNSURE),
            _ => Self::Value(UNSURE),
        }
    }
}

impl Hazards {
    pub fn of(findings: &[Finding]) -> Self {
        let mut by_entity: HashMap<EntityId, Vec<Hazard>> = HashMap::default();
        for (index, finding) in findings.iter().enumerate().filter(|(_, one)| one.severity != Severity::Info)
        {
            let paths = std::iter::once(&finding.path).chain(&finding.other_paths);
            by_entity.entry(finding.entity.clone()).or_default().push(Hazard {
                strike: Strike { severity: finding.severity, finding: index },
                trigger: Trigger::of(finding),
                affects: finding.affects.clone(),
                is_gone: matches!(finding.rule, Rule::AttributeRemoved | Rule::AttributeMoved),
                places: paths.map(|path| way_to(&path.parse().unwrap_or(Path::ROOT))).collect(),
                is_shared: finding.other_paths_count.is_some(),
            });
        }
        Self { by_entity }
    }

    /// One finding may be among them more than once.
    pub fn strikes(&self, footprint: &Footprint) -> Vec<Strike> {
        let mut strikes = Vec::new();
        for used in &footprint.entities {
            for hazard in self.by_entity.get(&used.entity).into_iter().flatten() {
                strikes.extend(hazard.worst_for(used).map(|worst| hazard.at_worst(worst)));
            }
            // Which of a module's objects a caller has, and which versions it runs, depends on its values.
            if used.entity.kind == EntityKind::Module {
                let inner = self.by_entity.iter().filter(|(entity, _)| **entity != used.entity);
                strikes.extend(inner.flat_map(|(_, hazards)| hazards).map(|hazard| hazard.at_worst(UNSURE)));
            }
        }
        if footprint.is_incomplete {
            strikes.extend(self.by_entity.values().flatten().map(|hazard| hazard.at_worst(UNSURE)));
        }
        strikes
    }

    /// The first of the worst strikes, if that breaks the consumer or may.
    pub fn obstacle(&self, footprint: &Footprint) -> Option<Strike> {
        if self.by_entity.is_empty() {
            return None;
        }
        self.strikes(footprint).into_iter().min().filter(|strike| strike.severity.may_break())
    }

    pub fn verdict(&self, footprint: &Footprint) -> Verdict {
        match self.obstacle(footprint) {
            Some(Strike { severity: Severity::Breaking, .. }) => Verdict::Breaking,
            Some(_) => Verdict::Undecided,
            None => Verdict::Compatible,
        }
    }
}

impl Hazard {
    fn at_worst(&self, worst: Severity) -> Strike {
        Strike { severity: self.strike.severity.max(worst), ..self.strike }
    }

    fn worst_for(&self, used: &EntityUse) -> Option<Severity> {
        let listed = self.places.iter().filter_map(|way| self.worst_at(Place { way, used })).min();
        listed.or_else(|| self.may_show_elsewhere(used).then_some(UNSURE))
    }

    fn worst_at(&self, place: Place) -> Option<Severity> {
        let Place { used, .. } = place;
        // A finding that a policy has made a break may name no party.
        let hurts = |party| self.affects.contains(&party) || self.affects.is_empty();
        let is_own = !place.lies_within(&used.leaves);
        let in_config = is_own && (hurts(Affects::Config) || hurts(Affects::Replacement));
        let in_references = hurts(Affects::References) || self.is_gone;
        let is_set = in_config && place.is_in(&used.sets);
        let may_be_set = in_config && place.lies_within(&used.computes);
        let is_read = in_references && place.is_in(&used.reads);
        let is_exported = in_references && place.lies_within(&used.exports);
        // The provider's upgrader may mend it.
        let is_stored = hurts(Affects::State) && place.is_in(&used.stores);
        match self.trigger {
            Trigger::Entity(worst) => Some(worst),
            Trigger::Presence if is_set || is_read => Some(SURE),
            Trigger::Presence => (may_be_set || is_exported || is_stored).then_some(UNSURE),
            Trigger::Absence(worst) => {
                place.absence().filter(|_| is_own).map(|certainty| certainty.max(worst))
            }
            Trigger::Value(worst) if is_set || is_read => Some(worst),
            Trigger::Value(worst) => {
                // A key that the old version did not declare is not on record.
                let may_be_own_key = in_config && place.parent_is_in(&used.extends);
                (may_be_set || may_be_own_key || is_exported || is_stored).then_some(worst.max(UNSURE))
            }
            Trigger::Reading(worst) if is_exported => {
                Some(if is_read && worst == SURE { SURE } else { UNSURE })
            }
            Trigger::Reading(worst) => is_read.then_some(worst),
        }
    }

    /// Whether the consumer has a path that is not listed, and ends as one of the hazard's does.
    fn may_show_elsewhere(&self, used: &EntityUse) -> bool {
        if !self.is_shared {
            return false;
        }
        let upwards = usize::from(matches!(self.trigger, Trigger::Absence(_)));
        let listed: Vec<&Name> = self.places.iter().filter_map(|way| way.iter().rev().nth(upwards)).collect();
        let ends_alike = |path: &Name| listed.iter().any(|own| last_name(own) == last_name(path));
        used.sets.iter().chain(&used.reads).any(|path| ends_alike(path) && !listed.contains(&path))
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// One path of a hazard, in one consumer's use of its entity.
#[derive(Clone, Copy)]
struct Place<'p> {
    way: &'p [Name],
    used: &'p EntityUse,
}

impl Place<'_> {
    fn is_in(self, paths: &Paths) -> bool {
        self.way.last().is_some_and(|path| paths.contains(path))
    }

    fn parent_is_in(self, paths: &Paths) -> bool {
        self.way.iter().rev().nth(1).is_some_and(|parent| paths.contains(parent))
    }

    fn lies_within(self, paths: &Paths) -> bool {
        self.way.iter().any(|outer| paths.contains(outer))
    }

    /// How sure it is that some instance leaves the attribute out.
    fn absence(self) -> Option<Severity> {
        let EntityUse { entity, sets, omits, computes, extends, .. } = self.used;
        let parents = Self { way: &self.way[..self.way.len() - 1], ..self };
        if self.is_in(omits) {
            Some(SURE)
        } else if parents.lies_within(computes) {
            Some(UNSURE)
        } else if self.is_in(sets) {
            None
        } else if self.parent_is_in(sets) {
            Some(if self.parent_is_in(extends) { UNSURE } else { SURE })
        } else {
            // A chart's defaults supply the objects that its user leaves out.
            (entity.kind == EntityKind::Values).then_some(UNSURE)
        }
    }
}
