//! Settles suspicions: finds a document that shows the break, or proves that there is none.

mod edits;
mod gains;
mod guarded;

use std::mem;

use foldhash::{HashMap, HashSet};

use serde_json::Value;

use super::explore::Places;
use super::sighting::{Placed, SuspectedEdit, Suspicion};
use super::walk::{Pair, Versions};
use crate::budget::{Budget, Exhausted};
use crate::changes::{Change, Standing};
use crate::logic::solver::{Answer, Claim, Documents, Solver, TermId, count_values};
use crate::model::{Doubt, Node, Path, Segment, Severity, ShapeId, Side, Term, Terms, Validator, Witness};
use crate::rules::{ConditionallyRequired, ConstraintTightened, Detail, RequirementRelaxed};
use crate::threads;

/// Where a comparison's witnesses hold this many values together, only small ones are added.
const MAX_WITNESS_VALUES: usize = 500_000;
const SMALL_WITNESS: usize = 50;
/// After this many suspicions about one pair of shapes were refuted, one question is put for all the rest.
const REFUTED_ONE_BY_ONE: usize = 3;

/// The old and the new version's validator, where the roots are those of whole documents.
pub type Judges<'a> = Option<(&'a dyn Validator, &'a dyn Validator)>;

pub struct Prover<'a> {
    versions: Versions<'a>,
    solver: Solver,
    gain_solver: Solver,
    spent_on_gains: usize,
    budget: Budget,
    /// The first limit that the proof at hand has met.
    limit_met: Option<Exhausted>,
    plain_pairs: HashMap<Pair, bool>,
    /// How many suspicions were refuted, by the old shape and the new position that they were about.
    refutations: HashMap<Scope, usize>,
    harmless: HashSet<Scope>,
    witness_values: usize,
    has_judged: bool,
}

type Scope = (ShapeId, ShapeId, Documents);

enum Proof {
    Shown(Option<Witness>),
    Refuted,
    /// It would be a break, if the old version accepted any document at all.
    Moot,
    Open,
}

impl<'a> Prover<'a> {
    pub fn new(versions: Versions<'a>, budget: &Budget) -> Self {
        Self {
            versions,
            solver: Solver::new(budget),
            gain_solver: Solver::new(budget),
            spent_on_gains: 0,
            budget: budget.clone(),
            limit_met: None,
            plain_pairs: HashMap::default(),
            refutations: HashMap::default(),
            harmless: HashSet::default(),
            witness_values: 0,
            has_judged: false,
        }
    }

    /// The changes that stand: proven ones with their witness, and those left open as undecided.
    pub fn settle(
        &mut self,
        changes: Vec<Placed<'a>>,
        (old, new): (Node<'a>, Node<'a>),
        judges: Judges,
    ) -> Vec<Placed<'a>> {
        let mut refuses_something = false;
        let mut shown = HashSet::default();
        let mut settled = Vec::new();
        for mut placed in changes {
            let change = &mut placed.change;
            let Some(suspicion) = placed.suspicion.take() else {
                settled.push(placed);
                continue;
            };
            // Variants of a union repeat each other.
            let identity = (placed.places.shortest.clone(), change.detail.clone());
            if shown.contains(&identity) {
                continue;
            }
            if let Some(gain) = &suspicion.gain {
                if self.is_gained(gain, suspicion.given) {
                    shown.insert(identity);
                    settled.push(placed);
                }
                continue;
            }
            match self.prove_unless_harmless(&placed.places, &suspicion, judges) {
                Proof::Shown(witness) => {
                    change.witness = witness.filter(|witness| self.has_room_for(witness));
                    shown.insert(identity);
                }
                Proof::Open => change.set_standing(self.open_standing()),
                Proof::Moot => change.set_standing(Standing::Moot),
                Proof::Refuted => match &change.detail {
                    // The rule asks for a field in some cases, where the old version asked for it in all.
                    Detail::ConditionallyRequired(ConditionallyRequired::ByNewRule(added))
                        if self.is_no_longer_required(&placed.places) =>
                    {
                        *change = Change::new(RequirementRelaxed::ToRule(added.rule.clone()));
                    }
                    _ => continue,
                },
            }
            refuses_something |= suspicion.edit.is_none() && placed.change.severity == Severity::Breaking;
            settled.push(placed);
        }
        if !refuses_something {
            let is_undecided = settled.iter().any(|placed| placed.change.severity == Severity::Undecided);
            settled.extend(
                self.remainder(old, new, judges)
                    .filter(|rest| rest.change.severity == Severity::Breaking || !is_undecided),
            );
        }
        settled
    }

    /// Puts the whole question at once, for what no single place shows, such as two `oneOf` branches that now overlap.
    fn remainder(&mut self, old: Node<'a>, new: Node<'a>, judges: Judges) -> Option<Placed<'a>> {
        self.limit_met = None;
        let claims = vec![Claim::premise(self.accepted_by(old)), Claim::violation(self.accepted_by(new))];
        let answer = self.find(claims, self.versions.documents);
        let shortest = self.locate(new, answer.value()?);
        let mut change = Change::new(ConstraintTightened::AsAWhole);
        match self.judge(answer, judges) {
            Proof::Shown(witness) => change.witness = witness,
            Proof::Open => change.set_standing(self.open_standing()),
            Proof::Refuted | Proof::Moot => return None,
        }
        Some(Placed::at(shortest, change))
    }

    fn has_room_for(&mut self, witness: &Witness) -> bool {
        let values = count_values(&witness.document);
        self.witness_values += values;
        values <= SMALL_WITNESS || self.witness_values <= MAX_WITNESS_VALUES
    }

    /// If a position takes all that an old shape did, it does not matter how many of its conditions are new.
    fn prove_unless_harmless(&mut self, places: &Places, suspicion: &Suspicion, judges: Judges) -> Proof {
        let (Some(given), &[_, position], None) = (suspicion.given, &suspicion.violates[..], &suspicion.edit)
        else {
            return self.prove(places, suspicion, judges);
        };
        let documents = suspicion.documents.unwrap_or(self.versions.documents);
        let scope = (given, position, documents);
        if self.harmless.contains(&scope) {
            return Proof::Refuted;
        }
        let proof = self.prove(places, suspicion, judges);
        if let Proof::Refuted = proof
            && *self.refutations.entry(scope).and_modify(|count| *count += 1).or_insert(1)
                == REFUTED_ONE_BY_ONE
        {
            let lost = [self.accepted_by(self.versions.old.shapes.node(given)), self.refused_by(position)];
            if self.find(lost.map(Claim::premise).into(), documents) == Answer::Impossible {
                self.harmless.insert(scope);
            }
        }
        proof
    }

    fn prove(&mut self, places: &Places, suspicion: &Suspicion, judges: Judges) -> Proof {
        self.limit_met = None;
        let documents = suspicion.documents.unwrap_or(self.versions.documents);
        let mut at_place =
            Vec::from_iter(suspicion.given.map(|old| self.accepted_by(self.versions.old.shapes.node(old))));
        at_place.extend(suspicion.violates.iter().map(|&new| self.refused_by(new)));
        let anything = self.solver.term(Term::TRUE);
        at_place.extend(suspicion.with_key.map(|key| self.solver.with_key(key, anything)));
        let at_place = self.solver.all(at_place);
        match &suspicion.edit {
            Some(SuspectedEdit::Guarded { old, new }) => {
                return self.find_guarded_edit(places, (suspicion.above, at_place), (old, new), judges);
            }
            Some(edit) => return self.find_edit(places, at_place, edit, judges),
            None => {}
        }

        let local = self.find(vec![Claim::premise(at_place)], documents);
        if local == Answer::Impossible {
            return Proof::Refuted;
        }
        let whole = self.document(places, suspicion.above, at_place, true);
        let is_plain_route = places.route.iter().all(|(_, pair)| self.is_plain(pair));
        let answer = self.find(vec![Claim::premise(whole)], documents);
        let is_clear = is_plain_route && matches!(local, Answer::Found(_));
        let (old_root, new_root) = self.roots(places);
        let proof = match &answer {
            // Something that the old version demands was not met, and may rule the break out.
            Answer::Unknown(guess) if self.solver.satisfies(old_root, guess) == Some(false) => {
                return Proof::Open;
            }
            // A validator that refuses a mere guess may do so for another reason.
            Answer::Unknown(guess) if !is_clear && self.solver.satisfies(new_root, guess) == Some(false) => {
                Proof::Open
            }
            _ => self.judge(answer, judges),
        };
        match proof {
            Proof::Refuted
                if is_clear && self.find(vec![Claim::premise(old_root)], documents) == Answer::Impossible =>
            {
                Proof::Moot
            }
            // The place itself is clear. Only something else that a document needs is beyond the search.
            Proof::Open if is_clear => Proof::Shown(None),
            proof => proof,
        }
    }

    fn find(&mut self, claims: Vec<Claim>, documents: Documents) -> Answer {
        let answer = self.solver.find(claims, documents);
        self.limit_met = self.limit_met.or(self.solver.limit_met());
        answer
    }

    fn verdict(&mut self, given: Result<bool, Doubt>) -> Option<bool> {
        if let Err(Doubt::Exhausted(limit)) = given {
            self.limit_met.get_or_insert(limit);
        }
        given.ok()
    }

    fn open_standing(&self) -> Standing {
        self.limit_met.map_or(Standing::Unproven, Standing::CutShort)
    }

    /// The term for an old document that has a value satisfying `inner`, `above` steps up from the place.
    fn document(&mut self, places: &Places, above: usize, mut inner: TermId, is_refused: bool) -> TermId {
        let segments = &places.shortest;
        for depth in (0..=segments.len() - above).rev() {
            let mut parts = vec![inner];
            for (_, pair) in places.route.iter().filter(|(at, _)| *at == depth) {
                parts.push(self.accepted_by(self.versions.old.shapes.node(pair.old)));
                parts.extend(is_refused.then(|| self.refused_by(pair.position)));
            }
            inner = self.solver.all(parts);
            inner = match depth.checked_sub(1).map(|before| &segments[before]) {
                Some(Segment::Field(name)) => self.solver.with_key(name, inner),
                Some(Segment::Items | Segment::Index(_)) => self.solver.with_item(inner),
                Some(Segment::Values) => self.solver.with_value(inner),
                None => inner,
            };
        }
        inner
    }

    fn accepted_by(&mut self, node: Node) -> TermId {
        self.solver.import(node.exact())
    }

    fn refused_by(&mut self, new: ShapeId) -> TermId {
        let accepted = self.accepted_by(self.versions.new.shapes.node(new));
        self.solver.term(Term::Violates(accepted))
    }

    /// Whether nothing at a point of the way could make a break below it harmless: no other variant, and nothing unknown.
    fn is_plain(&mut self, pair: &Pair) -> bool {
        if let Some(&known) = self.plain_pairs.get(pair) {
            return known;
        }
        let (old, position) =
            (self.versions.old.shapes.node(pair.old), self.versions.new.shapes.node(pair.position));
        let has_variants = position
            .alternatives()
            .iter()
            .filter(|after| after.is_object() || after.element().is_some())
            .count()
            > 1;
        let is_plain = !has_variants && !old.applying_in_place().any(|term| matches!(term, Term::Opaque(..)));
        *self.plain_pairs.entry(*pair).or_insert(is_plain)
    }

    fn roots(&mut self, places: &Places) -> (TermId, TermId) {
        let (_, root) = places.route[0];
        (
            self.accepted_by(self.versions.old.shapes.node(root.old)),
            self.accepted_by(self.versions.new.shapes.node(root.position)),
        )
    }

    fn is_no_longer_required(&self, places: &Places) -> bool {
        let (_, roots) = places.route[0];
        let is_required = |root: Node| {
            root.descend(places.shortest.names(), Side::Input)
                .is_some_and(|member| member.field.is_required())
        };
        is_required(self.versions.old.shapes.node(roots.old))
            && !is_required(self.versions.new.shapes.node(roots.new))
    }

    /// Lets the real validators have the last word on what the search found.
    fn judge(&mut self, answer: Answer, judges: Judges) -> Proof {
        let is_sure = matches!(answer, Answer::Found(_));
        let Some(document) = answer.value() else { return Proof::Refuted };
        let Some((old, new)) = judges else { return if is_sure { Proof::Shown(None) } else { Proof::Open } };
        // Compiling both validators takes far longer than judging a document.
        if !mem::replace(&mut self.has_judged, true) {
            threads::join(|| old.prepare(), || new.prepare());
        }
        let document = old.complete(document.clone());
        match [old, new].map(|judge| self.verdict(judge.accepts(&document, &self.budget))).into() {
            (Some(true), Some(false)) if is_sure || !(old.is_partial() || new.is_partial()) => {
                Proof::Shown(Some(Witness { document, edited: None }))
            }
            (None, None | Some(false)) | (Some(true), None) if is_sure => Proof::Shown(None),
            _ => Proof::Open,
        }
    }

    /// The deepest place at which `new` surely refuses `value`.
    fn locate(&mut self, new: Node<'a>, value: &Value) -> Path {
        let below: Vec<(Segment, Node, &Value)> = match (value, new.element()) {
            (Value::Array(items), Some((segment, item))) => {
                items.iter().map(|value| (segment.clone(), item, value)).collect()
            }
            (Value::Object(members), element) => (members.iter())
                .filter_map(|(key, value)| match new.field(key) {
                    Some(field) => Some((Segment::field(&field.name), new.at(field.shape), value)),
                    None => element.clone().map(|(segment, values)| (segment, values, value)),
                })
                .collect(),
            _ => Vec::new(),
        };
        for (segment, node, value) in below {
            let term = self.accepted_by(node);
            if self.solver.satisfies(term, value) == Some(false) {
                return Path::from(segment).join(&self.locate(node, value));
            }
        }
        Path::default()
    }
}
