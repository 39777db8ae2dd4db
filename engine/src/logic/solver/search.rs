//! The boolean part of the search: for each JSON type, which branch of each choice to take.
//!
//! Choices are split lazily. A value is built from the plain claims alone, and only a choice that this value
//! fails is split, so hundreds of alternatives that it already avoids cost one evaluation each.

use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

use super::choices::Choice;
use super::index::Fields;
use super::{Answer, Claim, Documents, Solver, TermId, count_values};
use crate::model::{Expression, JsonType, Term, Terms, Types};

/// How many combinations of probes are tried to satisfy a CEL expression.
const MAX_PROBINGS: usize = 60;
const OPTIONS_PER_STEP: usize = 4;

#[derive(Clone)]
struct Branch {
    json_type: JsonType,
    assumed: HashMap<TermId, bool>,
    /// Claims with no boolean structure left. That of a wide object stands for all its properties.
    atoms: Vec<Claim>,
    wide: Vec<Rc<Fields>>,
    choices: Vec<Rc<Choice>>,
    /// Claims that no variant of a tagged union holds. Each variant is ruled out only once a value falls into it.
    avoided: Vec<Claim>,
}

impl Branch {
    fn new(json_type: JsonType) -> Self {
        let assumed = HashMap::default();
        Self { json_type, assumed, atoms: vec![], wide: vec![], choices: vec![], avoided: vec![] }
    }

    fn denies(&self, claim: Claim) -> bool {
        self.assumed.get(&claim.term) == Some(&!claim.holds)
            || !claim.holds && self.wide.iter().any(|fields| fields.properties.contains(&claim.term))
    }
}

impl Solver {
    pub(super) fn search(&mut self, claims: &[Claim]) -> Answer {
        let mut answer = Answer::Impossible;
        let types = (claims.iter())
            .filter(|claim| claim.holds)
            .fold(Types::ALL, |types, claim| types.and(self.plain_types(claim.term)));
        for json_type in JsonType::ALL.into_iter().filter(|&json_type| types.has(json_type)) {
            if answer.improve(self.extend(Branch::new(json_type), claims)) {
                break;
            }
        }
        answer
    }

    /// The types that a term states outright, which spares trying the others.
    fn plain_types(&mut self, id: TermId) -> Types {
        let fields = self.fields(id);
        let stated = |id: &TermId| if let Term::Type(types) = *self.get(*id) { Some(types) } else { None };
        match &*self.get(id) {
            Term::All(terms) => fields.as_ref().map_or(terms, |fields| &fields.rest).iter().find_map(stated),
            _ => stated(&id),
        }
        .unwrap_or(Types::ALL)
    }

    fn extend(&mut self, mut branch: Branch, claims: &[Claim]) -> Answer {
        if !self.assume(&mut branch, claims) {
            return Answer::Impossible;
        }
        self.spend(branch.assumed.len());
        self.deeper(|solver| solver.decide(branch)).unwrap_or(Answer::OUT_OF_REACH)
    }

    /// Breaks claims down into atoms and choices. False on a contradiction.
    fn assume(&mut self, branch: &mut Branch, claims: &[Claim]) -> bool {
        let mut pending = claims.to_vec();
        while let Some(claim) = pending.pop() {
            let earlier = branch.assumed.insert(claim.term, claim.holds);
            let term = self.get(claim.term);
            match earlier {
                Some(holds) if holds != claim.holds => return false,
                // Which side names a key matters, so an atom counts once for each.
                Some(_)
                    if matches!(
                        *term,
                        Term::All(_) | Term::Any(_) | Term::One(_) | Term::If { .. } | Term::Not(_)
                    ) =>
                {
                    continue;
                }
                _ => {}
            }
            let each = |terms: &[TermId]| terms.iter().map(|&term| claim.on(term)).collect::<Vec<_>>();
            let is_object = branch.json_type == JsonType::Object;
            match (&*term, claim.holds) {
                (Term::All(_), true) if let Some(fields) = self.fields(claim.term) => {
                    pending.extend(each(&fields.rest));
                    branch.atoms.extend(is_object.then_some(claim));
                    branch.wide.push(fields);
                }
                (Term::Any(_), false) if is_object && self.variants(claim.term).is_some() => {
                    branch.avoided.push(claim)
                }
                (Term::All(terms), true) | (Term::Any(terms), false) => pending.extend(each(terms)),
                (Term::All(_) | Term::Any(_) | Term::One(_) | Term::If { .. }, _) => {
                    branch.choices.push(self.choice(claim, branch.json_type))
                }
                (Term::Not(inner), _) => pending.push(claim.on(*inner).negated()),
                (Term::Violates(inner), holds) => pending.push(Claim::violation(*inner).holding(!holds)),
                (Term::Rule { holds, .. } | Term::Range { holds, .. }, _) => pending.push(claim.on(*holds)),
                (Term::Marks(marks), true)
                    if marks.read_only && claim.is_premise && self.documents == Documents::Written =>
                {
                    return false;
                }
                (Term::Type(types), holds) if types.has(branch.json_type) != holds => return false,
                (Term::Type(_), _) => {}
                (Term::Given(value, inner), holds) => match self.evaluate(*inner, value) {
                    Some(result) if result != holds => return false,
                    Some(_) => {}
                    None => branch.atoms.push(claim),
                },
                (Term::Values(values), false)
                    if matches!(branch.json_type, JsonType::Array | JsonType::Object) =>
                {
                    let excluded = values.iter().filter(|value| JsonType::of(value) == branch.json_type);
                    pending.extend(excluded.map(|value| claim.on(self.exactly(value))));
                }
                // Probes are only hints, so two terms that differ in them alone are one.
                (Term::Computed { expression, .. }, holds)
                    if branch
                        .atoms
                        .iter()
                        .any(|other| other.holds != holds && self.computes(other.term, expression)) =>
                {
                    return false;
                }
                (atom, _) if atom.concerns().has(branch.json_type) => branch.atoms.push(claim),
                (_, true) => {}
                (_, false) => return false,
            }
        }
        true
    }

    fn computes(&self, id: TermId, wanted: &Expression) -> bool {
        matches!(&*self.get(id), Term::Computed { expression, .. } if **expression == *wanted)
    }

    /// The term that only this array or object satisfies, spelled out so that its negation can be searched.
    fn exactly(&mut self, value: &Value) -> TermId {
        self.spend(count_values(value));
        let json_type = JsonType::of(value);
        let mut only = |value: &Value| self.term(Term::Values(vec![value.clone()]));
        let (size, mut parts): (usize, Vec<Term<TermId>>) = match value {
            Value::Array(items) => (
                items.len(),
                items.iter().enumerate().map(|(index, item)| Term::Item(index, only(item))).collect(),
            ),
            Value::Object(members) => {
                let parts = members.iter().flat_map(|(key, member)| {
                    [Term::Required(key.into()), Term::Property(key.into(), only(member))]
                });
                (members.len(), parts.collect())
            }
            scalar => return only(scalar),
        };
        parts.extend([Term::MinSize(json_type, size as u64), Term::MaxSize(json_type, size as u64)]);
        let parts: Vec<TermId> = parts.into_iter().map(|part| self.term(part)).collect();
        self.all(parts)
    }

    fn decide(&mut self, mut branch: Branch) -> Answer {
        let built = self.build(&branch);
        let Some(value) = built.value() else {
            return match self.declaration(&branch.atoms, &branch.choices) {
                Some(claims) => self.extend(branch, &claims),
                None => Answer::Impossible,
            };
        };

        // For each side, the choices that the value fails, by index and with the options still open.
        let mut failed = [Vec::new(), Vec::new()];
        let choices = branch.choices.clone();
        for (index, choice) in choices.iter().enumerate() {
            if choice.is_indexed && self.meets(choice.whole, value) == Some(true) {
                continue;
            }
            self.spend(choice.options.len() / OPTIONS_PER_STEP);
            let is_open = |option: &&[Claim]| !option.iter().any(|&claim| branch.denies(claim));
            let open: Vec<&[Claim]> = choice.options.iter().map(Vec::as_slice).filter(is_open).collect();
            if open.is_empty() {
                return Answer::Impossible;
            }
            if !open.iter().any(|option| option.iter().all(|&claim| self.meets(claim, value) == Some(true))) {
                failed[usize::from(choice.whole.is_premise)].push((index, open));
            }
        }
        // A forced choice goes first. Then the side with fewer to make, since its choices tend to settle the other's.
        let forced = failed.iter().flatten().find(|(_, open)| open.len() == 1);
        let side = failed.iter().filter(|side| !side.is_empty()).min_by_key(|side| side.len());
        let Some((index, options)) = forced.or_else(|| side?.iter().min_by_key(|(_, open)| open.len()))
        else {
            let entered = self.entered(&branch, value);
            return if entered.is_empty() {
                self.settle_computed(&branch, built)
            } else {
                self.extend(branch, &entered)
            };
        };

        branch.choices.swap_remove(*index);
        let mut answer = Answer::Impossible;
        for option in options {
            let attempt =
                if self.steps_left == 0 { Answer::OUT_OF_REACH } else { self.extend(branch.clone(), option) };
            if answer.improve(attempt) {
                break;
            }
        }
        answer
    }

    /// The claims that rule out the variants which `value` was to avoid, and may not have.
    fn entered(&mut self, branch: &Branch, value: &Value) -> Vec<Claim> {
        let mut entered = Vec::new();
        for &claim in &branch.avoided {
            let (union, variants) = (self.get(claim.term), self.variants(claim.term));
            let (Term::Any(options), Some(variants), Value::Object(object)) = (&*union, variants, value)
            else {
                continue;
            };
            let open = variants.open_to(object).into_iter().map(|option| claim.on(options[option]));
            entered.extend(
                open.filter(|&claim| {
                    !branch.denies(claim.negated()) && self.meets(claim, value) != Some(true)
                }),
            );
        }
        entered
    }

    /// A value that meets the atoms, leaving aside those that can only be evaluated.
    fn build(&mut self, branch: &Branch) -> Answer {
        let terms: Vec<_> = branch.atoms.iter().map(|claim| self.get(claim.term)).collect();
        let atoms: Vec<(Claim, &Term<TermId>)> =
            branch.atoms.iter().copied().zip(terms.iter().map(Rc::as_ref)).collect();
        let listed = atoms.iter().filter_map(|(claim, term)| match term {
            Term::Values(values) if claim.holds => Some(values),
            _ => None,
        });
        match (listed.min_by_key(|values| values.len()), branch.json_type) {
            (Some(values), json_type) => {
                self.pick(values.iter().filter(|value| JsonType::of(value) == json_type), &branch.atoms)
            }
            (None, JsonType::Null) => self.pick(&[Value::Null], &branch.atoms),
            (None, JsonType::Bool) => self.pick(&[Value::Bool(true), Value::Bool(false)], &branch.atoms),
            (None, json_type @ (JsonType::Integer | JsonType::Fraction)) => {
                super::numbers::find(json_type, &atoms)
            }
            (None, JsonType::String) => self.string(&atoms),
            (None, JsonType::Array) => self.array(&atoms),
            (None, JsonType::Object) => self.object(&atoms),
        }
    }

    /// The first of all the values there are that meets every claim.
    fn pick<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>, claims: &[Claim]) -> Answer {
        let mut answer = Answer::Impossible;
        for value in values {
            if let verdict @ (Some(true) | None) = self.meets_all(claims, value)
                && answer.improve(Answer::sure_if(verdict.is_some(), value.clone()))
            {
                break;
            }
        }
        answer
    }

    /// Checks the atoms that can only be evaluated. If the value fails one, a proof may show that every value
    /// must, or else their probes suggest others.
    fn settle_computed(&mut self, branch: &Branch, built: Answer) -> Answer {
        let is_computed = |claim: &Claim| {
            matches!(*self.get(claim.term), Term::Computed { .. } | Term::Opaque(..) | Term::Given(..))
        };
        let (computed, plain): (Vec<Claim>, Vec<Claim>) =
            branch.atoms.iter().partition(|claim| is_computed(claim));
        let Some(value) = built.value() else { return built };
        let unmet: Vec<Claim> =
            computed.iter().copied().filter(|&claim| self.meets(claim, value) != Some(true)).collect();
        if unmet.is_empty() {
            return built;
        }
        if self.contradicts_itself(&branch.atoms, branch.json_type) {
            return Answer::Impossible;
        }
        let Answer::Found(value) = built else { return built };
        // An example for an expression that is met may be what fails another.
        let met = computed.iter().filter(|claim| !unmet.contains(claim));
        let probes: Vec<TermId> = (unmet.iter().chain(met))
            .flat_map(|claim| match &*self.get(claim.term) {
                Term::Computed { probes, .. } => probes.clone(),
                _ => Vec::new(),
            })
            .collect();
        let pairs = probes
            .iter()
            .enumerate()
            .flat_map(|(index, &first)| probes[..index].iter().map(move |&second| vec![first, second]));
        for probing in probes.iter().map(|&probe| vec![probe]).chain(pairs).take(MAX_PROBINGS) {
            let claims: Vec<Claim> = probing.into_iter().map(Claim::premise).collect();
            let mut probed = Branch { atoms: plain.clone(), ..branch.clone() };
            // The choices stay, but may bring in no new atom that would be probed in turn.
            if self.assume(&mut probed, &claims)
                && let Answer::Found(other) = self.build(&probed)
                && self.meets_all(&branch.atoms, &other) == Some(true)
                && self.meets_all(&branch.avoided, &other) == Some(true)
                && branch.choices.iter().all(|choice| {
                    choice.options.iter().any(|option| self.meets_all(option, &other) == Some(true))
                })
            {
                return Answer::Found(other);
            }
        }
        Answer::Unknown(value)
    }
}
