//! Arrays: each demand for some item is given a position, and each position is then a smaller question.

use foldhash::HashSet;
use serde_json::Value;

use super::evaluate::identity;
use super::{Answer, Claim, Sizes, Solver, TermId};
use crate::model::{Name, Term, Terms};

const MAX_ITEMS: u64 = 20_000;
const ITEMS: &str = "items in one list of a witness";

/// Some item at or after `from` must meet `claim`. Demands of one `group` need an item each.
#[derive(Clone, Copy)]
struct Demand {
    claim: Claim,
    from: usize,
    group: Option<TermId>,
}

struct Wanted<'t> {
    sizes: Sizes,
    /// Claims on one position, in its order, and on all positions from one on.
    at: Vec<(usize, Claim)>,
    from: Vec<(usize, Claim)>,
    /// Positions from here on are all alike.
    tail: usize,
    demands: Vec<Demand>,
    /// At most this many items meet the claim.
    caps: Vec<(u64, Claim)>,
    unique: Vec<&'t [Name]>,
    repeated: Vec<&'t [Name]>,
}

impl Wanted<'_> {
    fn claims_at(&self, position: usize, placed: &[(usize, Demand)]) -> Vec<Claim> {
        let first = self.at.partition_point(|(at, _)| *at < position);
        let own = self.at[first..].iter().take_while(|(at, _)| *at == position);
        let shared = self.from.iter().filter(|(from, _)| *from <= position);
        let demanded = placed.iter().filter(|(at, _)| *at == position).map(|(_, demand)| demand.claim);
        own.chain(shared).map(|&(_, claim)| claim).chain(demanded).collect()
    }
}

impl Solver {
    pub(super) fn array(&mut self, atoms: &[(Claim, &Term<TermId>)]) -> Answer {
        let mut wanted = Wanted {
            sizes: Sizes::ANY,
            at: vec![],
            from: vec![],
            tail: 0,
            demands: vec![],
            caps: vec![],
            unique: vec![],
            repeated: vec![],
        };
        let mut seen = HashSet::default();
        for &(claim, term) in atoms.iter().filter(|(claim, _)| seen.insert(claim.term)) {
            wanted.sizes.narrow(term, claim.holds);
            match (term, claim.holds) {
                (Term::Item(position, item), holds) => {
                    wanted.at.push((*position, claim.on(*item)));
                    wanted.tail = wanted.tail.max(position + 1);
                    wanted.sizes.min = wanted.sizes.min.max(if holds { 0 } else { *position as u64 + 1 });
                }
                (Term::ItemsFrom(from, item), holds) => {
                    wanted.tail = wanted.tail.max(*from);
                    if holds {
                        wanted.from.push((*from, claim.on(*item)));
                    } else {
                        wanted.demands.push(Demand { claim: claim.on(*item), from: *from, group: None });
                    }
                }
                (Term::AtLeast(count, _), true) if *count > MAX_ITEMS => {
                    return self.give_up(MAX_ITEMS as usize, ITEMS);
                }
                (Term::AtLeast(count, item), true) => {
                    let demand = Demand { claim: claim.on(*item), from: 0, group: Some(claim.term) };
                    wanted.demands.extend(std::iter::repeat_n(demand, *count as usize));
                }
                (Term::AtLeast(0, _), false) => return Answer::Impossible,
                (Term::AtLeast(1, item), false) => wanted.from.push((0, claim.on(*item))),
                (Term::AtLeast(count, item), false) => {
                    wanted.caps.push((count - 1, claim.on(*item).negated()))
                }
                (Term::Unique(keys), true) => wanted.unique.push(keys),
                (Term::Unique(keys), false) => wanted.repeated.push(keys),
                _ => {}
            }
        }
        wanted.at.sort_by_key(|&(position, _)| position);
        // Items that differ in some keys also differ in more keys, and as a whole.
        let implies = |unique: &[Name], other: &[Name]| {
            other.is_empty() || !unique.is_empty() && unique.iter().all(|key| other.contains(key))
        };
        if wanted.repeated.iter().any(|repeated| wanted.unique.iter().any(|unique| implies(unique, repeated)))
        {
            return Answer::Impossible;
        }
        self.place_demands(&wanted, &mut Vec::new())
    }

    fn place_demands(&mut self, wanted: &Wanted, placed: &mut Vec<(usize, Demand)>) -> Answer {
        let used = placed.iter().map(|(position, _)| position + 1).max().unwrap_or(0);
        let Some(&demand) = wanted.demands.get(placed.len()) else {
            return self.lay_out(wanted, placed, used);
        };
        // Within a group the order is fixed, since any other order gives the same array.
        let sibling =
            placed.last().filter(|(_, earlier)| demand.group.is_some() && earlier.group == demand.group);
        let first = sibling.map_or(demand.from, |(position, _)| position + 1);
        let mut answer = Answer::Impossible;
        for position in
            (first..=wanted.tail.max(used)).take_while(|&position| (position as u64) < wanted.sizes.max)
        {
            placed.push((position, demand));
            let attempt = match self.solve(wanted.claims_at(position, placed)) {
                Answer::Impossible => Answer::Impossible,
                _ => {
                    self.deeper(|solver| solver.place_demands(wanted, placed)).unwrap_or(Answer::OUT_OF_REACH)
                }
            };
            placed.pop();
            if answer.improve(attempt) {
                break;
            }
        }
        answer
    }

    /// Settles the length and, if two items must be equal, which two.
    fn lay_out(&mut self, wanted: &Wanted, placed: &[(usize, Demand)], used: usize) -> Answer {
        let seconds = if wanted.repeated.is_empty() { 0..0 } else { 1..wanted.tail.max(used) + 2 };
        let twins = seconds.flat_map(|second| (0..second).map(move |first| Some((first, second))));
        let mut answer = Answer::Impossible;
        for twins in twins.chain(wanted.repeated.is_empty().then_some(None)) {
            if !self.spend(1) {
                return Answer::OUT_OF_REACH;
            }
            let length =
                wanted.sizes.min.max(used as u64).max(twins.map_or(0, |(_, second)| second as u64 + 1));
            let attempt = match length {
                _ if length > wanted.sizes.max => Answer::Impossible,
                _ if length > MAX_ITEMS => self.give_up(MAX_ITEMS as usize, ITEMS),
                _ if !self.spend(length as usize) => Answer::OUT_OF_REACH,
                _ => self.fill(
                    wanted,
                    (0..length as usize).map(|position| wanted.claims_at(position, placed)).collect(),
                    twins,
                ),
            };
            if answer.improve(attempt) {
                break;
            }
        }
        answer
    }

    fn fill(
        &mut self,
        wanted: &Wanted,
        mut positions: Vec<Vec<Claim>>,
        twins: Option<(usize, usize)>,
    ) -> Answer {
        // Items are chosen greedily. A dead end proves something only if no other choice could have helped.
        let are_alike = positions.windows(2).all(|pair| pair[0] == pair[1]);
        let greedy_choices = wanted.caps.len() + wanted.unique.len() + wanted.repeated.len();
        let dead_end = |is_proof: bool| {
            if is_proof && greedy_choices == 1 { Answer::Impossible } else { Answer::OUT_OF_REACH }
        };
        if let (Some((first, second)), [[]]) = (twins, wanted.repeated.as_slice()) {
            let both = [positions[first].as_slice(), &positions[second]].concat();
            (positions[first], positions[second]) = (both.clone(), both);
        }
        if positions.iter().any(|claims| self.solve(claims.clone()) == Answer::Impossible) {
            return Answer::Impossible;
        }

        for &(cap, claim) in &wanted.caps {
            let mut forced = 0;
            for claims in &mut positions {
                claims.push(claim.negated());
                if self.solve(claims.clone()) == Answer::Impossible {
                    claims.pop();
                    forced += 1;
                }
            }
            if forced > cap {
                return dead_end(true);
            }
        }

        let (mut items, mut is_sure) = (Vec::<Value>::new(), true);
        for (position, mut claims) in positions.into_iter().enumerate() {
            for keys in wanted.unique.iter().filter(|_| position > 0) {
                claims.push(Claim::premise(self.known_as(&items, keys)).negated());
            }
            if let Some((first, _)) = twins.filter(|&(_, second)| second == position) {
                claims.extend(
                    wanted
                        .repeated
                        .iter()
                        .map(|keys| Claim::premise(self.known_as(&items[first..=first], keys))),
                );
            }
            let answer = self.solve(claims);
            is_sure &= matches!(answer, Answer::Found(_));
            let Some(item) = answer.value() else {
                return dead_end(are_alike && is_sure_so_far(&items, wanted));
            };
            items.push(item.clone());
        }
        Answer::sure_if(is_sure, items.into())
    }

    /// The term for items with the identity of one of `items`.
    fn known_as(&mut self, items: &[Value], keys: &[Name]) -> TermId {
        self.spend(items.len());
        let one_of = |solver: &mut Self, values: Vec<Value>| solver.term(Term::Values(values));
        let identities = items.iter().map(|item| identity(item, keys));
        match keys {
            [] => one_of(self, items.to_vec()),
            [key] if items.iter().all(|item| item.get(key.as_str()).is_some()) => {
                let values = one_of(self, identities.flatten().flatten().cloned().collect());
                self.with_key(key, values)
            }
            _ => {
                let mut options = Vec::new();
                for identity in identities {
                    let mut parts = Vec::new();
                    for (key, value) in keys.iter().zip(identity) {
                        // An absent key may get a default, so any value there is taken for the same.
                        let Some(value) = value else { continue };
                        let value = one_of(self, vec![value.clone()]);
                        parts.push(self.term(Term::Property(key.clone(), value)));
                    }
                    options.push(self.all(parts));
                }
                self.any(options)
            }
        }
    }
}

/// Whether the identities of `items` are whole, so that running out of new ones is a proof.
fn is_sure_so_far(items: &[Value], wanted: &Wanted) -> bool {
    wanted.unique.iter().all(|keys| items.iter().all(|item| identity(item, keys).iter().all(Option::is_some)))
}
