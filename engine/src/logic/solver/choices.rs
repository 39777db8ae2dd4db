//! The ways in which a claim about a union, a conjunction or a condition can be met.

use std::rc::Rc;

use super::{Claim, Solver, TermId};
use crate::budget::Exhausted;
use crate::model::{JsonType, Term, Terms};

/// The options of a `oneOf` that may overlap are spelled out in pairs.
const MAX_PAIRS: usize = 1_000_000;
const PAIRS_PER_STEP: usize = 16;

/// At least one option holds, and an option is claims that all hold.
pub struct Choice {
    pub options: Vec<Vec<Claim>>,
    /// The claim that gave rise to it.
    pub whole: Claim,
    /// The claim is quicker to evaluate than its options are.
    pub is_indexed: bool,
}

impl Solver {
    /// The choice that a claim leaves to a value of this type.
    pub(super) fn choice(&mut self, claim: Claim, json_type: JsonType) -> Rc<Choice> {
        if let Some(known) = self.choices.get(&(claim, json_type)) {
            return Rc::clone(known);
        }
        let options = match &*self.get(claim.term) {
            Term::One(terms) => self.exactly_one(terms, claim, json_type),
            Term::If { test, then, otherwise } => {
                let test = claim.on(*test);
                vec![
                    vec![test.holding(false), claim.on(*otherwise)],
                    vec![test.holding(true), claim.on(*then)],
                ]
            }
            other => other.in_place().into_iter().map(|term| vec![claim.on(term)]).collect(),
        };
        let is_indexed = self.fields(claim.term).is_some() || self.variants(claim.term).is_some();
        let choice = Rc::new(Choice { options, whole: claim, is_indexed });
        if self.cut.is_none() {
            self.choices.insert((claim, json_type), Rc::clone(&choice));
        }
        choice
    }

    fn exactly_one(&mut self, terms: &[TermId], claim: Claim, json_type: JsonType) -> Vec<Vec<Claim>> {
        let Some(rivals) = self.rivals(claim.term, terms, json_type) else {
            self.note(Exhausted::Fixed { most: MAX_PAIRS, of: "pairs of alternatives in one `oneOf`" });
            let unknown = self.term(Term::Opaque("too many alternatives".into(), terms.to_vec()));
            return vec![vec![claim.on(unknown)]];
        };
        let at = |term: TermId, holds| claim.on(term).holding(holds);
        if claim.holds {
            let alone = |(chosen, rivals): &(usize, Vec<usize>)| {
                rivals.iter().map(|&option| at(terms[option], option == *chosen)).collect()
            };
            return rivals.iter().map(alone).collect();
        }
        let mut options = vec![vec![at(self.term(Term::Any(terms.to_vec())), false)]];
        for (second, rivals) in rivals {
            let earlier: Vec<TermId> =
                rivals.into_iter().take_while(|&first| first < second).map(|first| terms[first]).collect();
            if !earlier.is_empty() {
                options.push(vec![at(terms[second], true), at(self.any(earlier), true)]);
            }
        }
        options
    }

    /// Each option that a value of this type may satisfy, with all that it may then satisfy, that one included.
    fn rivals(
        &mut self,
        union: TermId,
        terms: &[TermId],
        json_type: JsonType,
    ) -> Option<Vec<(usize, Vec<usize>)>> {
        let is_open: Vec<bool> = terms.iter().map(|&term| self.stated_types(term).has(json_type)).collect();
        let open: Vec<usize> = (0..terms.len()).filter(|&option| is_open[option]).collect();
        let variants = if json_type == JsonType::Object { self.variants(union) } else { None };
        let (mut all, mut pairs) = (Vec::new(), 0);
        for &option in &open {
            let mut rivals =
                variants.as_ref().map_or_else(|| open.clone(), |variants| variants.overlapping(option));
            self.spend(1 + rivals.len() / PAIRS_PER_STEP);
            pairs += rivals.len();
            if pairs > MAX_PAIRS {
                return None;
            }
            rivals.retain(|&rival| is_open[rival]);
            all.push((option, rivals));
        }
        Some(all)
    }
}
