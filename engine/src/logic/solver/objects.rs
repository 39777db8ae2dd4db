//! Objects: each demand for some key is given one, and each key's value is then a smaller question.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::{Answer, Claim, Documents, Sizes, Solver, TermId};
use crate::budget::Exhausted;
use crate::model::{JsonType, Name, Term, Terms, Types};

/// Keys that nothing names fall into regions, by the patterns that they match.
const MAX_REGIONS: usize = 64;
const MAX_KEYS: usize = 2000;
const KEYS_PER_STEP: usize = 2;

type Atom<'t> = (Claim, &'t Term<TermId>);
/// The keys that are present, each with what demands have added to its value's claims.
type Present = BTreeMap<Name, Vec<Claim>>;

#[derive(Default)]
struct NamedKey {
    claims: Vec<Claim>,
    is_forbidden: bool,
    is_in_premise: bool,
}

struct Wanted<'t> {
    sizes: Sizes,
    named: BTreeMap<Name, NamedKey>,
    /// Claims about every key of some class, and demands for one key that fails such a claim.
    rules: Vec<Atom<'t>>,
    demands: Vec<Atom<'t>>,
    patterns: BTreeSet<&'t Name>,
}

impl Solver {
    pub(super) fn object(&mut self, atoms: &[Atom]) -> Answer {
        let mut wanted = Wanted {
            sizes: Sizes::ANY,
            named: BTreeMap::new(),
            rules: vec![],
            demands: vec![],
            patterns: BTreeSet::new(),
        };
        let mut present = Present::new();
        for &(claim, term) in atoms {
            wanted.sizes.narrow(term, claim.holds);
            match term {
                Term::Property(name, _) | Term::Required(name) => {
                    let key = wanted.named.entry(name.clone()).or_default();
                    key.is_in_premise |= claim.is_premise;
                    match (term, claim.holds) {
                        (Term::Property(_, value), _) => key.claims.push(claim.on(*value)),
                        (_, holds) => key.is_forbidden |= !holds,
                    }
                    if matches!((term, claim.holds), (Term::Property(..), false) | (Term::Required(_), true))
                    {
                        present.entry(name.clone()).or_default();
                    }
                    continue;
                }
                Term::Matching(pattern, _) => wanted.patterns.extend([pattern]),
                Term::Others { patterns, .. } => wanted.patterns.extend(patterns),
                Term::Keys(_) => {}
                _ => continue,
            }
            if claim.holds { &mut wanted.rules } else { &mut wanted.demands }.push((claim, term));
        }
        self.spend(atoms.len());
        let may_add_keys = !wanted.demands.is_empty() || wanted.sizes.min > present.len() as u64;
        self.declare(atoms, &mut wanted.named, may_add_keys);
        if wanted.sizes.min > wanted.sizes.max
            || present.keys().any(|key| self.value_of(&wanted, key, &[]) == Answer::Impossible)
        {
            return Answer::Impossible;
        }
        self.meet_demands(&wanted, &wanted.demands, present)
    }

    /// Takes in the atoms that declare many keys at once. Unless keys may be added, only those named so far matter.
    fn declare(&mut self, atoms: &[Atom], named: &mut BTreeMap<Name, NamedKey>, may_add_keys: bool) {
        for &(claim, term) in atoms {
            let fields = self.fields(claim.term);
            let listed = if let Term::Others { names, .. } = term { names.as_slice() } else { &[] };
            if fields.is_none() && listed.is_empty() {
                continue;
            }
            if may_add_keys {
                for name in fields.iter().flat_map(|fields| fields.values.keys()).chain(listed) {
                    named.entry(name.clone()).or_default();
                }
            }
            self.spend(named.len() / KEYS_PER_STEP);
            for (name, key) in named.iter_mut() {
                let values = fields.as_ref().and_then(|fields| fields.values.get(name));
                key.is_in_premise |=
                    claim.is_premise && (values.is_some() || listed.binary_search(name).is_ok());
                key.claims.extend(values.into_iter().flatten().map(|&value| claim.on(value)));
            }
        }
    }

    /// A value that `key` could have.
    fn value_of(&mut self, wanted: &Wanted, key: &str, demanded: &[Claim]) -> Answer {
        let named = wanted.named.get(key);
        let mut claims = [demanded, named.map_or(&[], |named| &named.claims)].concat();
        let mut is_declared = named.is_none_or(|named| named.is_in_premise);
        let mut is_sure = true;
        for &(claim, rule) in &wanted.rules {
            let (applies, value) = match rule {
                Term::Keys(form) => match self.evaluate(*form, &key.into()) {
                    Some(false) => return Answer::Impossible,
                    fits => (fits.map(|_| false), *form),
                },
                Term::Matching(_, value) | Term::Others { value, .. } => (self.governs(rule, key), *value),
                _ => continue,
            };
            is_sure &= applies.is_some();
            is_declared |= claim.is_premise && applies != Some(false);
            claims.extend((applies == Some(true)).then_some(claim.on(value)));
        }
        if named.is_some_and(|named| named.is_forbidden)
            || !is_declared && self.documents == Documents::Written
        {
            return Answer::Impossible;
        }
        match self.solve(claims) {
            Answer::Found(value) => Answer::sure_if(is_sure, value),
            other => other,
        }
    }

    fn meet_demands(&mut self, wanted: &Wanted, demands: &[Atom], present: Present) -> Answer {
        let Some((&(claim, demand), later)) = demands.split_first() else {
            return self.assemble(wanted, present);
        };
        let (on_key, on_value) = match demand {
            Term::Keys(form) => (Some(claim.on(*form)), None),
            Term::Matching(_, value) | Term::Others { value, .. } => (None, Some(claim.on(*value))),
            _ => (None, None),
        };
        if on_value.is_some_and(|on_value| self.is_ruled_out(wanted, demand, on_value)) {
            return Answer::Impossible;
        }
        let (fresh, is_exhaustive) = self.fresh_keys(wanted, &present, on_key);
        let unnamed = present.keys().filter(|key| !wanted.named.contains_key(key.as_str())).cloned();
        let candidates: Vec<Name> = unnamed.chain(fresh).chain(wanted.named.keys().cloned()).collect();

        let mut answer = Answer::Impossible;
        for key in candidates {
            if !self.spend(1 + present.len() / KEYS_PER_STEP) {
                return Answer::OUT_OF_REACH;
            }
            let fits = match on_key {
                Some(claim) => self.meets(claim, &key.as_str().into()),
                None => self.governs(demand, &key),
            };
            if fits == Some(false) {
                continue;
            }
            let mut present = present.clone();
            let demanded = present.entry(key.clone()).or_default();
            demanded.extend(on_value);
            let attempt = match self.value_of(wanted, &key, demanded) {
                Answer::Impossible => Answer::Impossible,
                _ if fits.is_none() => Answer::OUT_OF_REACH,
                _ => self
                    .deeper(|solver| solver.meet_demands(wanted, later, present))
                    .unwrap_or(Answer::OUT_OF_REACH),
            };
            if answer.improve(attempt) {
                return answer;
            }
        }
        if !is_exhaustive {
            answer.improve(Answer::OUT_OF_REACH);
        }
        answer
    }

    /// Whether a rule about the very keys of a demand leaves no value for it, which spares looking for a key.
    fn is_ruled_out(&mut self, wanted: &Wanted, demand: &Term<TermId>, on_value: Claim) -> bool {
        wanted.rules.iter().any(|&(claim, rule)| {
            let value = match (rule, demand) {
                (Term::Matching(own, value), Term::Matching(other, _)) if own == other => value,
                (
                    Term::Others { names, patterns, value },
                    Term::Others { names: other, patterns: more, .. },
                ) if patterns == more && names.iter().all(|name| other.binary_search(name).is_ok()) => {
                    self.spend(names.len() / KEYS_PER_STEP);
                    value
                }
                _ => return false,
            };
            self.solve(vec![claim.on(*value), on_value]) == Answer::Impossible
        })
    }

    /// An unused key from each region, and whether those are all the regions.
    fn fresh_keys(&mut self, wanted: &Wanted, present: &Present, also: Option<Claim>) -> (Vec<Name>, bool) {
        let is_closed = |(_, rule): &Atom| matches!(rule, Term::Others { patterns, value, .. } if patterns.is_empty() && self.get(*value).is_false());
        if wanted.rules.iter().any(is_closed) {
            return (Vec::new(), true);
        }
        let taken = wanted.named.keys().chain(present.keys()).map(Name::as_str).chain([""]);
        let taken = self.term(Term::Values(taken.map(Value::from).collect()));
        let mut claims = vec![
            Claim::premise(self.term(Term::Type(Types::of(JsonType::String)))),
            Claim::premise(taken).negated(),
        ];
        claims.extend(also);
        claims.extend(wanted.rules.iter().filter_map(|(claim, rule)| {
            if let Term::Keys(form) = rule { Some(claim.on(*form)) } else { None }
        }));

        let mut is_exhaustive = true;
        let mut regions = vec![claims];
        for &pattern in &wanted.patterns {
            let matches = Claim::premise(self.term(Term::Pattern(pattern.clone())));
            let halves = regions.iter().flat_map(|region| {
                [matches, matches.negated()].map(|half| [region.as_slice(), &[half]].concat())
            });
            regions = halves.collect();
            regions.retain(|region| self.solve(region.clone()) != Answer::Impossible);
            if regions.len() > MAX_REGIONS {
                is_exhaustive = false;
                self.note(Exhausted::Fixed { most: MAX_REGIONS, of: "combinations of patterns for keys" });
            }
            regions.truncate(MAX_REGIONS);
        }
        let mut keys = Vec::new();
        for region in regions {
            let answer = self.solve(region);
            is_exhaustive &= !matches!(answer, Answer::Unknown(_));
            keys.extend(answer.value().and_then(Value::as_str).map(Name::from));
        }
        // The empty key makes a poor example, so it comes last.
        let is_free = !wanted.named.contains_key("") && !present.contains_key("");
        keys.extend(is_free.then(Name::default));
        (keys, is_exhaustive)
    }

    /// Adds keys until there are enough, and finds each a value.
    fn assemble(&mut self, wanted: &Wanted, mut present: Present) -> Answer {
        if present.len() as u64 > wanted.sizes.max {
            // A cleverer choice of key might have met two demands at once.
            let demands_key = wanted.demands.iter().any(|(_, demand)| matches!(demand, Term::Keys(_)));
            return if demands_key && wanted.demands.len() > 1 {
                Answer::OUT_OF_REACH
            } else {
                Answer::Impossible
            };
        }
        if wanted.sizes.min > MAX_KEYS as u64 {
            return self.give_up(MAX_KEYS, "keys in one object of a witness");
        }
        let mut spare = wanted.named.keys().cloned();
        while (present.len() as u64) < wanted.sizes.min {
            let is_usable = |solver: &mut Self, key: &Name| {
                !present.contains_key(key) && solver.value_of(wanted, key, &[]) != Answer::Impossible
            };
            let key = match spare.find(|key| is_usable(self, key)) {
                Some(named) => named,
                None => {
                    let (fresh, is_exhaustive) = self.fresh_keys(wanted, &present, None);
                    match fresh.into_iter().find(|key| is_usable(self, key)) {
                        Some(fresh) if self.spend(present.len()) => fresh,
                        None if is_exhaustive => return Answer::Impossible,
                        _ => return Answer::OUT_OF_REACH,
                    }
                }
            };
            present.insert(key, Vec::new());
        }

        let (mut members, mut is_sure) = (Map::new(), true);
        for (key, demanded) in &present {
            let answer = self.value_of(wanted, key, demanded);
            is_sure &= matches!(answer, Answer::Found(_));
            let Some(value) = answer.value() else { return Answer::Impossible };
            members.insert(key.to_string(), value.clone());
        }
        Answer::sure_if(is_sure, members.into())
    }
}
