//! An edit of a value that a new mark covers under some condition, and that no old mark covered.

use serde_json::Value;

use super::{Judges, Proof, Prover};
use crate::compare::explore::Places;
use crate::compare::validated::{Route, Step};
use crate::logic::solver::{Answer, Claim, TermId};
use crate::model::{JsonType, Segment, Shapes, Term, Terms, Types, Witness};

impl Prover<'_> {
    /// The routes start `above` steps up from the place, at a value that satisfies `at_start`.
    pub(super) fn find_guarded_edit(
        &mut self,
        places: &Places,
        (above, at_start): (usize, TermId),
        (old, new): (&[Route], &Route),
        judges: Judges,
    ) -> Proof {
        let (old_shapes, new_shapes) = (&self.versions.old.shapes, &self.versions.new.shapes);
        let anything = self.solver.term(Term::TRUE);
        let covered: Vec<TermId> =
            old.iter().map(|route| self.reaching(route, old_shapes, anything)).collect();
        let covered = self.solver.any(covered);
        let uncovered = self.solver.not(covered);

        let document_with = |prover: &mut Self, value: TermId| {
            // The keys that only the new version names are not thereby ones that users have written.
            let marked = prover.reaching(new, new_shapes, value);
            let unmarked = prover.solver.not(marked);
            let marked = prover.solver.term(Term::Violates(unmarked));
            let start = prover.solver.all([at_start, uncovered, marked]);
            let whole = prover.document(places, above, start, false);
            prover.find(vec![Claim::premise(whole)], prover.versions.documents)
        };
        let document = match document_with(self, anything) {
            Answer::Found(document) => document,
            Answer::Impossible => return Proof::Refuted,
            Answer::Unknown(_) => return Proof::Open,
        };
        let taken = self.solver.term(Term::Values(values_at(&document, &places.shortest)));
        let another = self.solver.not(taken);
        let (Answer::Found(edited), Some((judge, _))) = (document_with(self, another), judges) else {
            // A mark means what it says, whether or not an edit can be found to show it.
            return Proof::Shown(None);
        };

        let is_confirmed =
            [&document, &edited].into_iter().all(|end| judge.accepts(end, &self.budget) == Ok(true));
        Proof::Shown(is_confirmed.then_some(Witness { document, edited: Some(edited) }))
    }

    /// The term for a value in which `route` leads to one that satisfies `end`.
    fn reaching(&mut self, route: &Route, shapes: &Shapes, end: TermId) -> TermId {
        route.0.iter().rev().fold(end, |inner, step| match step {
            Step::Key(name) => self.solver.with_key(name, inner),
            Step::AnyValue => self.solver.with_value(inner),
            Step::Item(index) | Step::ItemsFrom(index) => {
                let parts = [
                    Term::Type(Types::of(JsonType::Array)),
                    Term::MinSize(JsonType::Array, *index as u64 + 1),
                    Term::Item(*index, inner),
                ];
                let parts = parts.map(|part| self.solver.term(part));
                self.solver.all(parts)
            }
            Step::Where(test, holds) => {
                let test = self.accepted_by(shapes.node(*test));
                let guard = if *holds { test } else { self.solver.not(test) };
                self.solver.all([guard, inner])
            }
        })
    }
}

fn values_at(value: &Value, path: &[Segment]) -> Vec<Value> {
    let Some((segment, rest)) = path.split_first() else { return vec![value.clone()] };
    let below: Vec<&Value> = match segment {
        Segment::Field(name) => Vec::from_iter(value.get(name.as_str())),
        Segment::Index(index) => Vec::from_iter(value.get(index)),
        Segment::Items => value.as_array().into_iter().flatten().collect(),
        Segment::Values => value.as_object().into_iter().flat_map(|members| members.values()).collect(),
    };
    below.into_iter().flat_map(|value| values_at(value, rest)).collect()
}
