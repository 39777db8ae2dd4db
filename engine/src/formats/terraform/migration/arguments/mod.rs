//! What one block sets, rewritten for the new version.
//!
//! Every edit is tried, and the result is held against the new version. An edit that has a fault within what it
//! wrote, or around it, is withdrawn and the rest are tried again. So each edit is whole or is not made.

mod faults;
mod forms;
mod loops;
mod moves;
mod reshape;

use std::collections::{BTreeMap, BTreeSet};

use super::route::Route;
use super::script::Body;
use crate::apply::Move;
use crate::formats::Rewriting;
use crate::model::Path;

const STEPS_FOR_EACH_MEMBER: usize = 10;

/// Why something is left to a person.
pub type Obstacle = &'static str;

#[derive(Default)]
pub struct Rewrite {
    pub body: Body,
    pub steps: Vec<Step>,
    /// By the path in the old version, and for what was not moved.
    pub obstacles: BTreeMap<Path, Obstacle>,
    /// The new version finds no fault with the result.
    pub is_valid: bool,
}

/// An edit, at every place in the block to which its path leads.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub operation: Operation,
    pub from: Path,
    pub to: Option<Path>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Move,
    Wrap,
    Unwrap,
    ToAttribute,
    ToBlocks,
}

pub fn rewrite(original: &Body, route: &Route, rewriting: &Rewriting, is_json: bool) -> Rewrite {
    let (mut withdrawn, mut obstacles) = (BTreeSet::new(), BTreeMap::new());
    // Each round withdraws a step, of which the schemas allow only so many.
    while rewriting.budget.spend(original.size() * STEPS_FOR_EACH_MEMBER).is_ok() {
        let mut attempt = Attempt {
            rewriting,
            route,
            is_json,
            withdrawn: &withdrawn,
            moved: Vec::new(),
            made: Vec::new(),
            faults: BTreeMap::new(),
            obstacles: &mut obstacles,
        };
        let mut body = original.clone();
        attempt.move_arguments(&mut body);
        attempt.reshape(&mut body);
        attempt.find_faults(&body, original);

        let Attempt { made, faults, .. } = attempt;
        let fault_of = |written: &Path| {
            let is_related = |fault: &&Path| fault.lies_within(written) || written.lies_within(fault);
            faults.keys().find(is_related).map(|fault| faults[fault])
        };
        let known = withdrawn.len();
        for (step, written) in &made {
            if let Some(obstacle) = fault_of(written) {
                obstacles.entry(step.from.fields_only()).or_insert(obstacle);
                withdrawn.insert(step.clone());
            }
        }
        if withdrawn.len() == known {
            let mut seen = BTreeSet::new();
            let steps =
                made.into_iter().map(|(step, _)| step).filter(|step| seen.insert(step.clone())).collect();
            return Rewrite { body, steps, obstacles, is_valid: faults.is_empty() };
        }
    }
    Rewrite::default()
}

struct Attempt<'a> {
    rewriting: &'a Rewriting<'a>,
    route: &'a Route<'a>,
    is_json: bool,
    withdrawn: &'a BTreeSet<Step>,
    /// The moves that found something to move.
    moved: Vec<&'a Move>,
    /// Each step with the outermost path that it wrote.
    made: Vec<(Step, Path)>,
    /// By the names of their path in the result.
    faults: BTreeMap<Path, Obstacle>,
    obstacles: &'a mut BTreeMap<Path, Obstacle>,
}
