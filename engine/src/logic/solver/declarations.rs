//! Keys that the old version declares only under a condition, or in some alternatives.
//!
//! A written document has no key that the premises leave undeclared. Choices are split only once a value fails them, so
//! one that would declare the key may still be whole when an object turns out to be impossible without it.

use std::rc::Rc;

use foldhash::HashMap;

use super::choices::Choice;
use super::{Claim, Documents, Solver, TermId};
use crate::model::{Name, Term, Terms};

impl Solver {
    /// The claims under which the premises declare a key that an object needs, and that no atom declares.
    pub(super) fn declaration(&mut self, atoms: &[Claim], choices: &[Rc<Choice>]) -> Option<[Claim; 2]> {
        let premises =
            || choices.iter().map(|choice| choice.whole).filter(|whole| whole.is_premise && whole.holds);
        if self.documents != Documents::Written || premises().next().is_none() {
            return None;
        }
        let mut needed = atoms.iter().filter_map(|&claim| self.needed_key(claim));
        let key = needed.find(|key| !atoms.iter().any(|&claim| self.declares(claim, key)))?;
        let mut known = HashMap::default();
        let cases: Vec<TermId> =
            premises().filter_map(|premise| self.declared_if(premise.term, &key, &mut known)).collect();
        if cases.is_empty() {
            return None;
        }
        let anything = self.term(Term::TRUE);
        Some([self.term(Term::Property(key, anything)), self.any(cases)].map(Claim::premise))
    }

    fn needed_key(&self, claim: Claim) -> Option<Name> {
        match (&*self.get(claim.term), claim.holds) {
            _ if claim.is_premise => None,
            (Term::Property(name, _), false) | (Term::Required(name), true) => Some(name.clone()),
            _ => None,
        }
    }

    /// Whether an atom of the premises names `key`, or may have a rule for it.
    fn declares(&self, claim: Claim, key: &Name) -> bool {
        claim.is_premise
            && match &*self.get(claim.term) {
                Term::Property(name, _) | Term::Required(name) => name == key,
                Term::Others { .. } => claim.holds,
                Term::All(_) => self.indexes.declares(claim.term, key),
                _ => false,
            }
    }

    /// The condition under which a term that holds declares `key`, if it ever does.
    fn declared_if(
        &mut self,
        id: TermId,
        key: &Name,
        known: &mut HashMap<TermId, Option<TermId>>,
    ) -> Option<TermId> {
        let term = self.get(id);
        let guarded: Vec<(Option<Term<TermId>>, TermId)> = match &*term {
            Term::Property(name, _) if name == key => return Some(self.term(Term::TRUE)),
            _ if let Some(&condition) = known.get(&id) => return condition,
            Term::All(parts) => parts.iter().map(|&part| (None, part)).collect(),
            Term::Any(options) | Term::One(options) => {
                options.iter().map(|&option| (Some(Term::All(vec![option])), option)).collect()
            }
            Term::If { test, then, otherwise } => {
                vec![(Some(Term::All(vec![*test])), *then), (Some(Term::Not(*test)), *otherwise)]
            }
            _ => return None,
        };
        known.insert(id, None);
        self.spend(guarded.len());
        let mut cases = Vec::new();
        for (guard, inner) in guarded {
            // Past a limit the key may be declared, and the search that follows says that it cannot tell.
            let declared = self.deeper(|solver| solver.declared_if(inner, key, known));
            if let Some(declared) = declared.unwrap_or(Some(inner)) {
                let guard = guard.map(|guard| self.term(guard));
                cases.push(self.all(guard.into_iter().chain([declared])));
            }
        }
        let condition = (!cases.is_empty()).then(|| self.any(cases));
        known.insert(id, condition);
        condition
    }
}
