//! Whether a change that looks like a loosening lets anything more through.

use serde_json::Value;

use super::Prover;
use crate::compare::sighting::Gain;
use crate::logic::solver::{Answer, Claim, Documents};
use crate::model::{Node, ShapeId};

/// What is merely news gets one of this many shares of the budget, so that it seldom leaves a break undecided.
const SHARES: usize = 10;

impl Prover<'_> {
    /// `given` is the old shape at the place.
    pub(super) fn is_gained(&mut self, gain: &Gain, given: Option<ShapeId>) -> bool {
        let (old, new) = (&self.versions.old.shapes, &self.versions.new.shapes);
        let (solver, budget) = (&mut self.gain_solver, &self.budget);
        let spent = &mut self.spent_on_gains;
        let mut find = |accepted: Node, refused: Node| {
            if *spent > budget.limits.max_steps / SHARES {
                return Answer::Unknown(Value::Null);
            }
            let (accepted, refused) = (solver.import(accepted.exact()), solver.import(refused.exact()));
            let spent_before = budget.steps_spent();
            let answer =
                solver.find(vec![Claim::premise(accepted), Claim::violation(refused)], Documents::Valid);
            *spent += budget.steps_spent() - spent_before;
            answer
        };
        let is_gained = match find(new.node(gain.accepted), old.node(gain.refused_by)) {
            Answer::Found(_) => true,
            Answer::Impossible => false,
            // A condition that is not understood, and has no successor, is still one less.
            Answer::Unknown(_) => gain.successors.is_empty(),
        };
        // A successor that also refuses something is reported as a tightening.
        let refuses_nothing = |&successor: &ShapeId| {
            given.is_some_and(|given| find(old.node(given), new.node(successor)) == Answer::Impossible)
        };
        is_gained && gain.successors.iter().all(refuses_nothing)
    }
}
