//! Breaks that no single document shows: the old version lets one be edited into another, and the new one does not.

use serde_json::Value;

use super::{Judges, Proof, Prover};
use crate::compare::explore::Places;
use crate::compare::sighting::SuspectedEdit;
use crate::logic::solver::{Answer, Claim, TermId};
use crate::model::{EDIT_AFTER, EDIT_BEFORE, Segment, ShapeId, Term, Terms, Witness};

/// How many values are tried as the two ends of an edit, and how many of those are simply the first that there are.
const MAX_VALUES: usize = 14;
const PLAIN_VALUES: usize = 3;

impl<'a> Prover<'a> {
    pub(super) fn find_edit(
        &mut self,
        places: &Places,
        at_place: TermId,
        edit: &SuspectedEdit,
        judges: Judges,
    ) -> Proof {
        let mut wishes = self.distinct_values(at_place);
        if let SuspectedEdit::Ruled { old, new, probes } = edit {
            let Some(ends) = self.ends_of_edit(at_place, old, *new) else { return Proof::Refuted };
            wishes.splice(..0, ends);
            wishes.extend(probes.iter().map(|&probe| self.accepted_by(self.versions.new.shapes.node(probe))));
        }
        let is_mark = matches!(edit, SuspectedEdit::Marked);
        // A mark means what it says, whether or not an edit can be found to show it.
        let unshown = if is_mark { Proof::Shown(None) } else { Proof::Open };
        let Some((old, new)) = judges else { return unshown };
        let documents =
            self.documents_with(places, at_place, &wishes).into_iter().map(|document| old.complete(document));
        let documents: Vec<Value> = documents
            .filter(|document| self.verdict(old.accepts(document, &self.budget)) == Some(true))
            .collect();

        let edits = documents.iter().flat_map(|before| documents.iter().map(move |after| (before, after)));
        let mut are_all_harmless = documents.len() > 1;
        // A rule may also refuse a write that changes nothing.
        for (before, after) in edits.filter(|(before, after)| before != after || !is_mark) {
            let verdicts =
                [old, new].map(|judge| self.verdict(judge.accepts_edit(before, after, &self.budget)));
            let shows_break = match verdicts.into() {
                (Some(false), _) | (_, Some(true)) => continue,
                (Some(true), Some(false)) => !is_mark || new.accepts(after, &self.budget) != Ok(false),
                // Where no validator judges edits, any change to a marked value shows the break.
                (None, None) => is_mark,
                _ => false,
            };
            if shows_break {
                return Proof::Shown(Some(Witness { document: before.clone(), edited: Some(after.clone()) }));
            }
            are_all_harmless = false;
        }
        if are_all_harmless { Proof::Open } else { unshown }
    }

    /// Terms for the two ends of an edit that the `old` rules allow and the `new` one may not; `None` if there is none.
    fn ends_of_edit(&mut self, at_place: TermId, old: &[ShapeId], new: ShapeId) -> Option<Vec<TermId>> {
        let ends = [EDIT_BEFORE, EDIT_AFTER];
        let mut terms = ends.map(|end| self.solver.with_key(end, at_place)).to_vec();
        terms.extend(old.iter().map(|&rule| self.accepted_by(self.versions.old.shapes.node(rule))));
        terms.push(self.refused_by(new));
        let answer = self.find(terms.into_iter().map(Claim::premise).collect(), self.versions.documents);
        let edit = answer.value()?;
        Some(ends.map(|end| self.solver.term(Term::Values(vec![edit[end].clone()]))).to_vec())
    }

    fn distinct_values(&mut self, at_place: TermId) -> Vec<TermId> {
        let mut taken = Vec::new();
        while taken.len() < PLAIN_VALUES {
            let claims = vec![
                Claim::premise(at_place),
                Claim::violation(self.solver.term(Term::Values(taken.clone()))),
            ];
            let Answer::Found(value) = self.find(claims, self.versions.documents) else { break };
            taken.push(value);
        }
        taken.into_iter().map(|value| self.solver.term(Term::Values(vec![value]))).collect()
    }

    /// An old document for each wish for the value at the place, and one that leaves the value out.
    fn documents_with(&mut self, places: &Places, at_place: TermId, wishes: &[TermId]) -> Vec<Value> {
        let mut wanted = Vec::new();
        for &wish in wishes.iter().take(MAX_VALUES) {
            let inner = self.solver.all([at_place, wish]);
            wanted.push(self.document(places, 0, inner, false));
        }
        if let Some(Segment::Field(name)) = places.shortest.last() {
            let is_set = self.solver.term(Term::Required(name.clone()));
            let is_unset = self.solver.not(is_set);
            wanted.push(self.document(places, 1, is_unset, false));
        }
        let answers =
            wanted.into_iter().map(|term| self.find(vec![Claim::premise(term)], self.versions.documents));
        answers.filter_map(|answer| answer.value().cloned()).collect()
    }
}
