//! Whether a given value satisfies a term, in three-valued logic: `None` is "cannot tell".

use std::{mem, ptr};

use foldhash::HashSet;
use serde_json::Value;

use super::index::Fields;
use super::{Claim, Solver, TermId, count_values, numbers};
use crate::model::{JsonType, Name, Term};

/// Starting a CEL expression costs as much as this many terms.
const CEL_STEPS: usize = 200;
/// A longer list is worth a set, since each value of one enum is looked up in another.
const LONG_ENUM: usize = 32;
/// A result that took fewer steps is cheaper to work out again than to keep.
const WORTH_KEEPING: usize = 200;
const BYTES_PER_STEP: usize = 64;
const CHARACTERS_PER_STEP: usize = 8;

impl Solver {
    pub(super) fn meets(&mut self, claim: Claim, value: &Value) -> Option<bool> {
        self.evaluate(claim.term, value).map(|result| result == claim.holds)
    }

    pub(super) fn meets_all(&mut self, claims: &[Claim], value: &Value) -> Option<bool> {
        all(claims.iter().map(|&claim| self.meets(claim, value)))
    }

    pub(super) fn evaluate(&mut self, id: TermId, value: &Value) -> Option<bool> {
        // Results are kept by address, and so only for as long as `value` is borrowed.
        let outer = mem::take(&mut self.evaluated);
        let result = self.holds(id, value);
        self.evaluated = outer;
        result
    }

    /// The same for a part of the value at hand, which many ways may lead to.
    fn holds(&mut self, id: TermId, value: &Value) -> Option<bool> {
        let term = self.get(id);
        if !term.concerns().has(JsonType::of(value)) {
            return self.spend(1).then_some(true);
        }
        let visit = (id, ptr::from_ref(value).addr());
        if let Some(&known) = self.evaluated.get(&visit) {
            self.spend(1);
            return known;
        }
        let steps_before = self.steps_left;
        let result = self.deeper(|solver| solver.look_up(id, &term, value))?;
        if steps_before - self.steps_left >= WORTH_KEEPING {
            self.evaluated.insert(visit, result);
        }
        result
    }

    /// Evaluates a term through its index, if it is large enough to have one.
    fn look_up(&mut self, id: TermId, term: &Term<TermId>, value: &Value) -> Option<bool> {
        match (term, value) {
            (Term::Values(values), _) if values.len() > LONG_ENUM => Some(
                self.long_enums.entry(id).or_insert_with(|| values.iter().cloned().collect()).contains(value),
            ),
            (Term::All(_), _) if let Some(fields) = self.fields(id) => self.fit(&fields, value),
            (Term::Any(options) | Term::One(options), Value::Object(object))
                if let Some(variants) = self.variants(id) =>
            {
                let open = variants.open_to(object).into_iter().map(|option| options[option]).collect();
                let narrowed = if let Term::Any(_) = term { Term::Any(open) } else { Term::One(open) };
                self.evaluate_term(&narrowed, value)
            }
            _ => self.evaluate_term(term, value),
        }
    }

    fn fit(&mut self, fields: &Fields, value: &Value) -> Option<bool> {
        let members = value.as_object().into_iter().flatten();
        self.spend(value.as_object().map_or(0, |members| members.len()));
        let declared = members.flat_map(|(key, member)| {
            fields.values.get(key.as_str()).into_iter().flatten().map(move |&term| (term, member))
        });
        all(fields
            .rest
            .iter()
            .map(|&term| (term, value))
            .chain(declared)
            .map(|(term, value)| self.holds(term, value)))
    }

    fn evaluate_term(&mut self, term: &Term<TermId>, value: &Value) -> Option<bool> {
        self.spend(match (term, value) {
            (Term::Unique(_), _) => count_values(value),
            (Term::Matching(..) | Term::Others { .. }, Value::Object(members)) => members.len(),
            (_, Value::String(text)) => text.len() / BYTES_PER_STEP,
            _ => 0,
        });
        match (term, value) {
            (Term::All(terms), _) => all(terms.iter().map(|&term| self.holds(term, value))),
            (Term::Any(terms), _) => {
                all(terms.iter().map(|&term| self.holds(term, value).map(|holds| !holds))).map(|none| !none)
            }
            (Term::One(terms), _) => match count(terms.iter().map(|&term| self.holds(term, value))) {
                (1, 1) => Some(true),
                (2.., _) | (_, 0) => Some(false),
                _ => None,
            },
            (Term::Not(term) | Term::Violates(term), _) => self.holds(*term, value).map(|holds| !holds),
            (Term::If { test, then, otherwise }, _) => {
                let branch = if self.holds(*test, value)? { then } else { otherwise };
                self.holds(*branch, value)
            }
            (Term::Rule { holds, .. } | Term::Range { holds, .. }, _) => self.holds(*holds, value),
            (Term::Given(constant, term), _) => self.evaluate(*term, constant),
            (Term::Computed { expression, .. }, _) => {
                let spent_before = self.budget.steps_spent();
                let holds = self.interpreter.gives(expression, value);
                self.steps_left = self.steps_left.saturating_sub(self.budget.steps_spent() - spent_before);
                self.spend(CEL_STEPS);
                self.cut = self.cut.or(self.interpreter.limit_met());
                holds
            }
            (Term::Opaque(..), _) => None,
            (Term::Type(types), _) => Some(types.has(JsonType::of(value))),
            (Term::Values(values), _) => Some(values.contains(value)),
            (Term::MinSize(_, min), _) => Some(size(value) >= *min),
            (Term::MaxSize(_, max), _) => Some(size(value) <= *max),
            (_, Value::Number(number)) => numbers::satisfies(term, number),
            (Term::Pattern(pattern), Value::String(text)) => self.matches(pattern, text),
            (Term::Format(format), Value::String(text)) if text == format.example => Some(true),
            (Term::Format(format), Value::String(text)) => {
                self.matches(format.outline, text).filter(|fits| !fits)
            }
            (Term::Item(index, term), Value::Array(items)) => {
                items.get(*index).map_or(Some(true), |item| self.holds(*term, item))
            }
            (Term::ItemsFrom(start, term), Value::Array(items)) => {
                all(items.iter().skip(*start).map(|item| self.holds(*term, item)))
            }
            (Term::AtLeast(least, term), Value::Array(items)) => {
                let (surely, at_most) = count(items.iter().map(|item| self.holds(*term, item)));
                (surely >= *least || at_most < *least).then_some(surely >= *least)
            }
            (Term::Unique(keys), Value::Array(items)) => {
                let mut seen = HashSet::default();
                Some(items.iter().all(|item| seen.insert(identity(item, keys))))
            }
            (Term::Required(name), Value::Object(members)) => Some(members.contains_key(name.as_str())),
            (Term::Property(name, term), Value::Object(members)) => {
                members.get(name.as_str()).map_or(Some(true), |member| self.holds(*term, member))
            }
            (Term::Keys(term), Value::Object(members)) => {
                all(members.keys().map(|key| self.evaluate(*term, &key.as_str().into())))
            }
            (Term::Matching(_, inner) | Term::Others { value: inner, .. }, Value::Object(members)) => {
                all(members.iter().map(|(key, member)| match self.governs(term, key) {
                    Some(true) => self.holds(*inner, member),
                    Some(false) => Some(true),
                    None => self.holds(*inner, member).filter(|&holds| holds),
                }))
            }
            _ => Some(true),
        }
    }

    fn matches(&mut self, pattern: &str, text: &str) -> Option<bool> {
        if !self.spend(text.len() / CHARACTERS_PER_STEP) {
            return None;
        }
        let matches = self.regexes.matches(pattern, text);
        self.pay_for_automata();
        matches
    }

    /// Whether a term about some of an object's values is about the one under `key`.
    pub(super) fn governs(&mut self, term: &Term<TermId>, key: &str) -> Option<bool> {
        match term {
            Term::Matching(pattern, _) => self.matches(pattern, key),
            Term::Others { names, .. } if names.binary_search_by(|name| name.as_str().cmp(key)).is_ok() => {
                Some(false)
            }
            Term::Others { patterns, .. } => {
                all(patterns.iter().map(|pattern| self.matches(pattern, key).map(|hit| !hit)))
            }
            _ => Some(false),
        }
    }
}

/// What tells an item from the others in its list.
pub(super) fn identity<'v>(item: &'v Value, keys: &[Name]) -> Vec<Option<&'v Value>> {
    if keys.is_empty() { vec![Some(item)] } else { keys.iter().map(|key| item.get(key.as_str())).collect() }
}

fn size(value: &Value) -> u64 {
    let size = match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        _ => 0,
    };
    size as u64
}

fn all(results: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(true);
    for result in results {
        match result {
            Some(false) => return result,
            None => so_far = None,
            Some(true) => {}
        }
    }
    so_far
}

/// How many results are surely true, and how many may be.
fn count(results: impl Iterator<Item = Option<bool>>) -> (u64, u64) {
    results.fold((0, 0), |(surely, at_most), result| {
        (surely + u64::from(result == Some(true)), at_most + u64::from(result != Some(false)))
    })
}
