//! Holds what the expressions of an instance come to against a change, and tells it of the instance as it is written.
//!
//! A hit is sure if it is there in every way that a run may go, and otherwise undecided. Since each is placed in the
//! written instance, no value or key that an expression gives can reach a report.

mod settled;
mod sightings;

use std::collections::{BTreeMap, BTreeSet};

pub use settled::{common_value, settled, with_known_values};

use self::sightings::{Key, Sighting, Trial, doubt, key};
use super::hit::{Hit, Occasion};
use crate::apply::EntityChanges;
use crate::changes::{Cause, Note};
use crate::documents::{Basis, Evaluate, Found, Instance, Run, Tree};
use crate::model::{Affects, EntityKind, Node, Severity};
use crate::rules::Rule;

const MAY_BE_ABSENT: &str = "it is not known here whether the block is made";
const BY_DEFAULT: &str = "with the defaults of the variables";
const DEFAULTS_PASS: &str = "the defaults of the variables pass, but other values may not";

/// `written` are the hits of the instance as it stands, and `judge` gives those of another value in its place.
pub fn refine<'c>(
    written: Vec<Hit<'c>>,
    evaluator: &dyn Evaluate,
    changes: &EntityChanges,
    instance: &Instance,
    new_root: Node,
    judge: &dyn Fn(Tree) -> Vec<Hit<'c>>,
) -> Vec<Hit<'c>> {
    if !instance.value.has_expressions() {
        return written;
    }
    let open = open_arguments(changes, &instance.value);
    // A module's validations may rest on any of its variables.
    let is_wanted = |name: &str| changes.id.kind == EntityKind::Module || open.contains(name);
    let trial = Trial { written: &instance.value, new_root, judge };
    let mut outcomes = Outcomes::default();
    if !evaluator.runs(instance, &is_wanted, &mut |run| outcomes.add(&run, trial.sightings(&run))) {
        return written;
    }
    let stands = |hit: &Hit| match instance.value.at_keys(&hit.place) {
        Some(value) if is_presumed(hit, value) => outcomes.upheld.contains(&key(hit)),
        Some(value) if hit.severity == Severity::Undecided => {
            hit.place.is_empty() || !value.has_expressions()
        }
        _ => true,
    };
    let mut hits: Vec<Hit> = written.into_iter().filter(stands).collect();
    let said: BTreeMap<Key, Severity> = hits.iter().map(|hit| (key(hit), hit.severity)).collect();
    for (key, worst) in outcomes.worst {
        if said.get(&key).is_none_or(|&severity| worst.severity < severity) {
            hits.extend(worst.hits.into_values());
        }
    }
    hits
}

/// The arguments with an expression whose value may decide whether a change hits them.
fn open_arguments<'c>(changes: &'c EntityChanges, written: &Tree) -> BTreeSet<&'c str> {
    let is_open = |cause: &&Cause| {
        let is_about_name =
            matches!(cause.rule(), Rule::AttributeMoved | Rule::AttributeRemoved | Rule::Deprecated);
        written.select(&cause.path).iter().any(|site| match site.found {
            Found::Value => !is_about_name && site.tree.has_expressions(),
            Found::Hidden => true,
            Found::LeftOut => false,
        })
    };
    let felt = changes
        .causes
        .iter()
        .filter(|cause| cause.change.hurts(Affects::Config) || cause.change.hurts(Affects::Replacement));
    felt.filter(is_open).filter_map(|cause| cause.path.first()?.name()).collect()
}

/// Whether a break rests on no more than an unknown value's having fitted the old type.
fn is_presumed(hit: &Hit, value: &Tree) -> bool {
    hit.severity == Severity::Breaking
        && hit.rule() == Rule::TypeChanged
        && value.is_unknown()
        && !hit.has_own_detail()
}

#[derive(Default)]
struct Outcomes<'c> {
    worst: BTreeMap<Key, Worst<'c>>,
    /// The presumed breaks that some value bears out.
    upheld: BTreeSet<Key>,
}

/// The runs in which a place fares worst, by the address that they give the instance.
struct Worst<'c> {
    severity: Severity,
    hits: BTreeMap<String, Hit<'c>>,
    /// It is hit whatever the variables are.
    is_by_types: bool,
}

impl<'c> Outcomes<'c> {
    fn add(&mut self, run: &Run, sightings: Vec<Sighting<'c>>) {
        let knows_values = matches!(run.basis, Basis::Inputs | Basis::Defaults);
        for Sighting { mut hit, breaks_some_way, is_presumed } in sightings {
            if breaks_some_way && (knows_values || !is_presumed) {
                self.upheld.insert(key(&hit));
            }
            if is_presumed && !knows_values {
                doubt(&mut hit, DEFAULTS_PASS);
            }
            if run.may_be_absent {
                doubt(&mut hit, MAY_BE_ABSENT);
            }
            match (run.basis, hit.severity) {
                (Basis::Types, Severity::Breaking) if hit.rule() == Rule::TypeChanged => {}
                (Basis::Types, _) => continue,
                (Basis::Unseen, Severity::Undecided) => hit.note = Note::remark(DEFAULTS_PASS),
                (Basis::Overridden, Severity::Undecided) => {
                    (hit.severity, hit.note) = (Severity::Warning, Note::remark(DEFAULTS_PASS));
                }
                (Basis::Defaults, Severity::Breaking) => _ = hit.note.remark.get_or_insert(BY_DEFAULT),
                _ => {}
            }
            self.record(run, hit);
        }
    }

    fn record(&mut self, run: &Run, mut hit: Hit<'c>) {
        let (severity, is_by_types) = (hit.severity, run.basis == Basis::Types);
        let none = || Worst { severity, hits: BTreeMap::new(), is_by_types };
        let worst = self.worst.entry(key(&hit)).or_insert_with(none);
        // What is open even with the defaults must not be said to pass with them.
        let says_more = severity == Severity::Undecided && run.basis != Basis::Unseen;
        if severity < worst.severity || severity == worst.severity && says_more {
            *worst = none();
        }
        // Each call that breaks needs mending. Anything else is said once.
        let is_said = !worst.hits.is_empty() && (worst.is_by_types || severity != Severity::Breaking);
        if severity == worst.severity && !is_said {
            hit.occasion = Some(Occasion { address: run.address.clone(), inputs: BTreeSet::new() });
            let first = worst.hits.entry(run.address.clone()).or_insert(hit);
            first.occasion.iter_mut().for_each(|occasion| occasion.inputs.extend(run.inputs));
        }
    }
}
