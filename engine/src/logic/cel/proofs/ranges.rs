//! Runs an expression on ranges in place of values, to show that bounds alone settle it: sixteen lists of at most
//! eight items hold at most 128.
//!
//! Throughout, `None` stands for "may be an error, or is not understood".

use serde_json::Value;

use super::span::Span;
use crate::budget::{Budget, Limits};
use crate::logic::cel::normal::{mirrored, opposite, with_standard_variables};
use crate::logic::cel::schema::{field, with_defaults};
use crate::logic::cel::syntax::{Macro, op};
use crate::logic::cel::types::formatted;
use crate::logic::cel::{Expr, SELF};
use crate::model::{JsonType, Path, Segment, Types};

/// The most parts that are looked at. A condition is read again for each branch, so nested ones multiply.
const FUEL: usize = 20_000;

/// What is true of every value at the end of some steps from `self`, as it is written.
pub type Facts<'f> = &'f dyn Fn(&[Segment]) -> Known;

#[derive(Clone, Copy)]
pub struct Known {
    pub types: Types,
    /// The last step is to a field that must be there.
    pub is_required: bool,
    pub size: Span,
    pub integer: Span,
}

pub fn always_gives(expr: &Expr, result: bool, schema: &Value, facts: Facts) -> bool {
    let expr = with_standard_variables(expr);
    let root = Place { steps: Path::ROOT, schema, defaults: Vec::new() };
    let mut analysis = Analysis { facts, variables: vec![(SELF, root)], assumed: Vec::new(), fuel: FUEL };
    analysis.truth(&expr) == Some(Truth::Always(result))
}

#[derive(Clone, Copy, PartialEq)]
enum Truth {
    Always(bool),
    Either,
}

/// The values that a chain of selections may lead to.
#[derive(Clone)]
struct Place<'a> {
    steps: Path,
    schema: &'a Value,
    /// Those that defaults put here, besides those that are written.
    defaults: Vec<Value>,
}

/// What the conditions on the way to a branch have shown.
enum Assumption<'a> {
    Present(&'a Expr),
    Size(&'a Expr, Span),
    Integer(&'a Expr, Span),
}

struct Analysis<'a> {
    facts: Facts<'a>,
    variables: Vec<(&'a str, Place<'a>)>,
    assumed: Vec<Assumption<'a>>,
    fuel: usize,
}

impl<'a> Analysis<'a> {
    fn truth(&mut self, condition: &'a Expr) -> Option<Truth> {
        self.fuel = self.fuel.checked_sub(1)?;
        match (condition, condition.as_call()) {
            (Expr::Literal(constant), _) => constant.as_bool().map(Truth::Always),
            (Expr::Loop { kind: kind @ (Macro::All | Macro::Exists), .. }, _) => {
                let if_empty = Truth::Always(*kind == Macro::All);
                let (_, each) = self.for_any_item(condition, Self::truth)?;
                Some(if each == if_empty { each } else { Truth::Either })
            }
            (_, Some((op::HAS, [Expr::Select(parent, _)]))) => {
                self.place_of(parent, JsonType::Object).map(|_| Truth::Either)
            }
            (_, Some((op::LOGICAL_NOT, [inner]))) => Some(match self.truth(inner)? {
                Truth::Always(truth) => Truth::Always(!truth),
                Truth::Either => Truth::Either,
            }),
            (_, Some((operator @ (op::LOGICAL_AND | op::LOGICAL_OR), [left, right]))) => {
                let decisive = operator == op::LOGICAL_OR;
                let settled = Truth::Always(decisive);
                let (then, otherwise) = (|_: &mut Self| Some(settled), |own: &mut Self| own.truth(right));
                self.branches(left, decisive, then, otherwise, Truth::or)
            }
            (_, Some((op::CONDITIONAL, [test, then, otherwise]))) => {
                self.branches(test, true, |own| own.truth(then), |own| own.truth(otherwise), Truth::or)
            }
            (_, Some((operator, [left, right]))) => {
                let contrary = opposite(operator)?;
                let (left, right) = (self.integer(left)?, self.integer(right)?);
                Some(match (left.may_be(operator, right), left.may_be(contrary, right)) {
                    (true, true) => Truth::Either,
                    (may_hold, _) => Truth::Always(may_hold),
                })
            }
            _ => None,
        }
    }

    fn integer(&mut self, expr: &'a Expr) -> Option<Span> {
        self.fuel = self.fuel.checked_sub(1)?;
        let span = match (expr, expr.as_call()) {
            (Expr::Literal(constant), _) => Span::exactly(constant.as_i64()?.into()),
            (_, Some(("size", [collection]))) => self.size(collection)?,
            (_, Some(("sum", [list @ Expr::Loop { kind: Macro::Map, .. }]))) => {
                let (count, each) = self.for_any_item(list, Self::integer)?;
                // Every sum on the way must fit too.
                count.or(Span::exactly(0)).apply(op::MULTIPLY, each)?
            }
            (_, Some(("sum", [list]))) => {
                let item = self.place_of(list, JsonType::Array)?.item();
                self.size(list)?.apply(op::MULTIPLY, self.integer_at(&item)?)?
            }
            (_, Some((op::CONDITIONAL, [test, then, otherwise]))) => {
                self.branches(test, true, |own| own.integer(then), |own| own.integer(otherwise), Span::or)?
            }
            (_, Some((operator, [left, right]))) if operator != op::INDEX => {
                self.integer(left)?.apply(operator, self.integer(right)?)?
            }
            _ => {
                let place = self.place(expr)?;
                self.integer_at(&place)?
            }
        };
        Some(self.assumed.iter().fold(span, |span, assumption| match assumption {
            Assumption::Integer(other, bounds) if *other == expr => span.and(*bounds),
            _ => span,
        }))
    }

    fn integer_at(&self, place: &Place) -> Option<Span> {
        let known = (self.facts)(&place.steps);
        // A rule sees a `number` as a double, even if it is whole.
        if known.types != Types::of(JsonType::Integer) || place.schema["type"] == "number" {
            return None;
        }
        place
            .defaults
            .iter()
            .try_fold(known.integer, |span, value| Some(span.or(Span::exactly(value.as_i64()?.into()))))
    }

    fn size(&mut self, collection: &'a Expr) -> Option<Span> {
        if let Expr::Loop { kind: Macro::Filter, .. } = collection {
            let (count, _) = self.for_any_item(collection, Self::truth)?;
            return Some(Span { min: 0, ..count });
        }
        let place = self.place(collection)?;
        let known = (self.facts)(&place.steps);
        let is_sized =
            [JsonType::String, JsonType::Array, JsonType::Object].map(Types::of).contains(&known.types);
        if !is_sized || formatted(place.schema).is_some() {
            return None;
        }
        // A map loses the entries that are null.
        let written =
            if known.types.has(JsonType::Object) { Span { min: 0, ..known.size } } else { known.size };
        let span = place.defaults.iter().try_fold(written, |span, value| Some(span.or(size_of(value)?)))?;
        Some(self.assumed.iter().fold(span, |span, assumption| match assumption {
            Assumption::Size(other, bounds) if *other == collection => span.and(*bounds),
            _ => span,
        }))
    }

    /// `None` unless there is surely a value.
    fn place(&mut self, expr: &'a Expr) -> Option<Place<'a>> {
        match (expr, expr.as_call()) {
            (Expr::Name(name), _) => {
                self.variables.iter().rfind(|(other, _)| other == name).map(|(_, place)| place.clone())
            }
            (Expr::Select(parent, spelled), _) => {
                let parent = self.place_of(parent, JsonType::Object)?;
                let place = parent.field(spelled)?;
                let is_tested = self
                    .assumed
                    .iter()
                    .any(|known| matches!(known, Assumption::Present(other) if *other == expr));
                let is_in_defaults = place.defaults.len() >= parent.defaults.len();
                let is_required = (self.facts)(&place.steps).is_required && is_in_defaults;
                (is_tested || is_required || !place.schema["default"].is_null()).then_some(place)
            }
            (_, Some((op::INDEX, [list, index]))) => {
                let (size, index) = (self.size(list)?, self.integer(index)?);
                let list = self.place_of(list, JsonType::Array)?;
                (index.min >= 0 && index.max < size.min).then(|| list.item())
            }
            _ => None,
        }
    }

    fn place_of(&mut self, expr: &'a Expr, wanted: JsonType) -> Option<Place<'a>> {
        let place = self.place(expr)?;
        let are_defaults_right = place.defaults.iter().all(|value| JsonType::of(value) == wanted);
        (are_defaults_right && (self.facts)(&place.steps).types == Types::of(wanted)).then_some(place)
    }

    /// How many rounds a loop over a list takes, and what `read` makes of its body in any of them.
    fn for_any_item<T>(
        &mut self,
        looping: &'a Expr,
        read: fn(&mut Self, &'a Expr) -> Option<T>,
    ) -> Option<(Span, T)> {
        let Expr::Loop { range, variables, body, .. } = looping else { return None };
        let ([variable], [body]) = (variables.as_slice(), body.as_slice()) else { return None };
        let (count, item) = (self.size(range)?, self.place_of(range, JsonType::Array)?.item());
        self.variables.push((variable, item));
        let each = read(self, body);
        self.variables.pop();
        Some((count, each?))
    }

    /// `then` where `test` gives `result`, and `otherwise` where it does not.
    fn branches<T>(
        &mut self,
        test: &'a Expr,
        result: bool,
        then: impl FnOnce(&mut Self) -> Option<T>,
        otherwise: impl FnOnce(&mut Self) -> Option<T>,
        join: fn(T, T) -> T,
    ) -> Option<T> {
        match self.truth(test)? {
            Truth::Always(truth) if truth == result => then(self),
            Truth::Always(_) => otherwise(self),
            Truth::Either => {
                Some(join(self.given(test, result, then)?, self.given(test, !result, otherwise)?))
            }
        }
    }

    fn given<T>(&mut self, test: &'a Expr, result: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.assumed.len();
        self.assume(test, result);
        let outcome = work(self);
        self.assumed.truncate(outer);
        outcome
    }

    fn assume(&mut self, test: &'a Expr, result: bool) {
        match (test.as_call(), result) {
            (Some((op::HAS, [field])), true) => self.assumed.push(Assumption::Present(field)),
            (Some((op::LOGICAL_NOT, [inner])), _) => self.assume(inner, !result),
            (Some((op::LOGICAL_AND, operands)), true) | (Some((op::LOGICAL_OR, operands)), false) => {
                operands.iter().for_each(|operand| self.assume(operand, result));
            }
            (Some((operator, [left, right])), _) if let Some(contrary) = opposite(operator) => {
                let relation = if result { operator } else { contrary };
                self.narrow(left, relation, right);
                self.narrow(right, mirrored(relation), left);
            }
            _ => {}
        }
    }

    fn narrow(&mut self, expr: &'a Expr, relation: &str, other: &'a Expr) {
        let Some(other) = self.integer(other) else { return };
        let bounds = Span::related(relation, other);
        self.assumed.push(match expr.as_call() {
            Some(("size", [collection])) => Assumption::Size(collection, bounds),
            _ => Assumption::Integer(expr, bounds),
        });
    }
}

impl Truth {
    fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Either }
    }
}

impl Place<'_> {
    fn field(&self, spelled: &str) -> Option<Self> {
        /// A proof gives up on defaults that take longer to fill in.
        const MAX_STEPS: usize = 5000;
        // The schema is pruned, and keeps only the fields that have a default or another spelling.
        let (name, schema) =
            field(self.schema, spelled).unwrap_or_else(|| (spelled.to_owned(), &Value::Null));
        let inherited = self.defaults.iter().map(|parent| &parent[&name]);
        let defaults = inherited.chain([&schema["default"]]).filter(|value| !value.is_null());
        let budget = Budget::new(Limits { max_steps: MAX_STEPS, ..Limits::DEFAULT });
        let defaults =
            defaults.map(|value| with_defaults(value, schema, &budget).ok()).collect::<Option<_>>()?;
        Some(Self { steps: self.steps.field(&name), schema, defaults })
    }

    fn item(&self) -> Self {
        let defaults = self.defaults.iter().filter_map(Value::as_array).flatten().cloned().collect();
        Self { steps: self.steps.child(Segment::Items), schema: &self.schema["items"], defaults }
    }
}

fn size_of(value: &Value) -> Option<Span> {
    let size = match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        _ => return None,
    };
    Some(Span::exactly(size as i128))
}
