//! Runs rules on JSON values, with the libraries that the API server has.

mod conversions;
mod evaluate;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod quantity;
mod regexes;
mod strings;
#[cfg(test)]
mod tests;
mod time;
mod url;
mod value;
mod versions;

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use self::evaluate::{Evaluator, MAX_STEPS};
use self::regexes::Regexes;
use self::value::Val;
use super::schema::with_defaults;
use super::{Expr, OLD_SELF, SELF};
use crate::budget::{Budget, Exhausted};
use crate::model::Expression;

/// A step of a rule takes as long as this many of the budget's.
const STEPS_PER_STEP: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Gives(bool),
    /// An error that the API server would meet too, such as reading an absent field.
    Fails,
    /// The rule needs something that this interpreter lacks, such as a named time zone, or too many steps.
    Unknown,
}

/// What `oldSelf` is.
#[derive(Clone, Copy)]
pub enum Old<'a> {
    Plain(&'a Value),
    /// As with `optionalOldSelf`.
    Optional(Option<&'a Value>),
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stop {
    Fails,
    Unknown,
    /// The function, with these arguments, is not in the library that was asked.
    Unmatched,
}

type Ran<T = Val> = Result<T, Stop>;

#[derive(Default)]
pub struct Interpreter {
    parsed: HashMap<String, Option<Arc<Expr>>>,
    regexes: Regexes,
    budget: Budget,
    limit_met: Option<Exhausted>,
}

impl Interpreter {
    pub fn new(budget: &Budget) -> Self {
        Self::default().drawing_on(budget)
    }

    pub fn drawing_on(self, budget: &Budget) -> Self {
        Self { budget: budget.clone(), ..self }
    }

    /// The limit that ended the last run, if one did.
    pub fn limit_met(&self) -> Option<Exhausted> {
        self.limit_met
    }

    pub fn gives(&mut self, expression: &Expression, value: &Value) -> Option<bool> {
        let Expression { source, schema, result } = expression;
        let value = with_defaults(value, schema, &self.budget)
            .inspect_err(|&limit| self.limit_met = Some(limit))
            .ok()?;
        match self.run(source, schema, &value, Old::Optional(None)) {
            Outcome::Gives(given) => Some(given == *result),
            Outcome::Fails => Some(false),
            Outcome::Unknown => None,
        }
    }

    /// `value` must have its defaults already.
    pub fn run(&mut self, source: &str, schema: &Value, value: &Value, old: Old) -> Outcome {
        self.limit_met = self.budget.spend(0).err();
        let (None, Some(expr)) = (self.limit_met, self.tree(source)) else { return Outcome::Unknown };
        let old = match old {
            Old::Plain(old) => Val::of(old, schema),
            Old::Optional(old) => old.map(|old| Val::of(old, schema)).into(),
        };
        let own = Val::of(value, schema);
        let converted = own.weight() + old.weight();
        let mut evaluator = Evaluator::new(vec![(SELF, own), (OLD_SELF, old)], &mut self.regexes);
        let result = evaluator.evaluate(&expr);
        let steps = evaluator.steps_taken();
        let own_limit =
            (steps == MAX_STEPS).then_some(Exhausted::Fixed { most: MAX_STEPS, of: "steps for one rule" });
        self.limit_met = self.budget.spend(STEPS_PER_STEP * (converted + steps)).err().or(own_limit);
        match result {
            Ok(Val::Bool(result)) => Outcome::Gives(result),
            Err(Stop::Fails) => Outcome::Fails,
            _ => Outcome::Unknown,
        }
    }

    /// The tree of an expression, which is parsed only once.
    pub fn tree(&mut self, source: &str) -> Option<Arc<Expr>> {
        self.parsed.entry(source.to_owned()).or_insert_with(|| Expr::parse(source).ok().map(Arc::new)).clone()
    }
}

/// Whether an expression with no variables is sure to be an error.
pub(super) fn always_fails(constant: &Expr) -> bool {
    matches!(Evaluator::new(Vec::new(), &mut Regexes::default()).evaluate(constant), Err(Stop::Fails))
}
