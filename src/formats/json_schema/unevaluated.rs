//! `unevaluatedProperties` and `unevaluatedItems`, in terms of what their siblings evaluate.

use std::collections::BTreeMap;

use crate::formats::keywords::sorted_names;
use crate::model::{JsonType, Kind, Name, ShapeId, ShapesBuilder, Term, Terms};

/// Siblings are searched this far, which only a cycle or a huge fan-out exceeds.
const MAX_TERMS: usize = 20_000;

pub struct Pending {
    pub id: ShapeId,
    pub of_type: JsonType,
    pub siblings: ShapeId,
    pub value: ShapeId,
}

/// A term that evaluates keys or items, and the branches that must hold for it to count.
type Evaluator = (Term<ShapeId>, Vec<ShapeId>);

impl Pending {
    pub fn define(self, shapes: &mut ShapesBuilder) {
        let exact = self.evaluators(shapes).and_then(|evaluators| match self.of_type {
            JsonType::Object => self.properties(evaluators, shapes),
            _ => self.items(&evaluators),
        });
        let term = exact.unwrap_or_else(|| {
            Term::Opaque(
                "a limit on what its other keywords leave unevaluated".into(),
                vec![self.siblings, self.value],
            )
        });
        shapes.define(self.id, Kind::Term(term.into()).into());
    }

    fn evaluators(&self, shapes: &mut ShapesBuilder) -> Option<Vec<Evaluator>> {
        let mut found = Vec::new();
        let mut pending = vec![(self.siblings, Vec::new())];
        for _ in 0..MAX_TERMS {
            let Some((id, branches)) = pending.pop() else { return Some(found) };
            let under = |branch: ShapeId| [branches.as_slice(), &[branch]].concat();
            match shapes.term_at(id).clone() {
                Term::All(terms) => pending.extend(terms.into_iter().map(|term| (term, branches.clone()))),
                Term::Any(options) | Term::One(options) => {
                    pending.extend(options.into_iter().map(|option| (option, under(option))))
                }
                Term::If { test, then, otherwise } => pending.extend([
                    (test, under(test)),
                    (then, under(test)),
                    (otherwise, under(shapes.not(test))),
                ]),
                Term::Opaque(..) => return None,
                term => found.push((term, branches)),
            }
        }
        None
    }

    fn properties(&self, evaluators: Vec<Evaluator>, shapes: &mut ShapesBuilder) -> Option<Term<ShapeId>> {
        let mut conditions: BTreeMap<Name, Vec<ShapeId>> = BTreeMap::new();
        let mut patterns = Vec::new();
        for (term, branches) in evaluators {
            match term {
                Term::Property(name, _) => conditions.entry(name).or_default().push(shapes.all(branches)),
                Term::Matching(..) | Term::Others { .. } if !branches.is_empty() => return None,
                Term::Matching(pattern, _) => patterns.push(pattern),
                Term::Others { .. } => return Some(Term::TRUE),
                _ => {}
            }
        }
        let names = sorted_names(conditions.keys().map(Name::as_str));
        let anything = shapes.term(Term::TRUE);
        conditions.retain(|_, evaluated_if| !evaluated_if.contains(&anything));
        if !conditions.is_empty() && !patterns.is_empty() {
            return None;
        }
        let mut parts = vec![shapes.term(Term::Others { names, patterns, value: self.value })];
        for (name, evaluated_if) in conditions {
            let (test, otherwise) = (shapes.any(evaluated_if), shapes.term(Term::Property(name, self.value)));
            parts.push(shapes.term(Term::If { test, then: anything, otherwise }));
        }
        Some(Term::All(parts))
    }

    fn items(&self, evaluators: &[Evaluator]) -> Option<Term<ShapeId>> {
        let mut start = 0;
        for (term, branches) in evaluators {
            match term {
                Term::Item(index, _) if branches.is_empty() => start = start.max(index + 1),
                Term::ItemsFrom(..) if branches.is_empty() => return Some(Term::TRUE),
                Term::Item(..) | Term::ItemsFrom(..) | Term::AtLeast(..) => return None,
                _ => {}
            }
        }
        Some(Term::ItemsFrom(start, self.value))
    }
}
