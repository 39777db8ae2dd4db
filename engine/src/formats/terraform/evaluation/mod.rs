//! Evaluates expressions as far as they can be known without running anything.
//!
//! A result is never a guess. What cannot be told is unknown, with as much of its type as is sure, and a `Failure` is
//! an error that Terraform raises whatever the unknown values turn out to be.

mod access;
mod conversion;
mod evaluator;
mod functions;
mod loops;
mod meter;
mod number;
mod operators;
mod shared;
mod types;
mod value;

use std::collections::BTreeMap;

pub use evaluator::Evaluator;
pub use meter::Meter;
pub use number::Number;
pub use shared::Measured;
pub use types::{Attribute, Type};
pub use value::{Mapping, Sequence, Value};

use super::syntax::{Expression, Kind, Span};
use crate::documents::{Data, Form, Tree};
use crate::model::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure;

pub type Outcome<T = Value> = Result<T, Failure>;

/// What the names in an expression stand for.
pub trait Scope {
    /// `names` are a variable and the attributes that follow it. The result is the value of the first few of them, and
    /// how many those are.
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)>;

    /// The result of a function that only this scope has.
    fn call(&self, _function: &str, _arguments: &[Value]) -> Option<Value> {
        None
    }
}

/// A scope that knows only these under `var`.
#[derive(Default)]
pub struct Variables(pub BTreeMap<Name, Value>);

impl Scope for Variables {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        let ["var", name, ..] = names else { return None };
        Some((self.0.get(*name)?.clone(), 2))
    }
}

pub fn evaluate(expression: &Expression, scope: &dyn Scope, meter: &Meter) -> Outcome {
    Evaluator::new(scope, meter).evaluate(expression)
}

impl Expression {
    /// The argument of a block, from either syntax. Its spans mean nothing.
    pub fn of(argument: &Tree) -> Option<Self> {
        let unplaced = |kind| Self { kind, span: Span::default() };
        let member =
            |(name, member): &(Name, Tree)| Some((unplaced(Kind::Text(name.clone())), Self::of(member)?));
        Some(unplaced(match &argument.data {
            Data::Null => Kind::Null,
            Data::Bool(value) => Kind::Bool(*value),
            Data::Number(digits) => Kind::Number(digits.clone()),
            Data::Text(text) => Kind::Text(text.clone()),
            Data::List(items) => Kind::Tuple(items.iter().map(Self::of).collect::<Option<_>>()?),
            // In JSON a key is a template too.
            Data::Map(members)
                if argument.form == Form::Ambiguous && members.iter().any(|(key, _)| key.contains("${")) =>
            {
                return None;
            }
            Data::Map(members) => Kind::Object(members.iter().map(member).collect::<Option<_>>()?),
            Data::Unknown(source) if argument.form == Form::Ambiguous => {
                return Self::parse_template(source.as_ref()?).ok();
            }
            Data::Unknown(source) => return Self::parse(source.as_ref()?).ok(),
        }))
    }
}
