//! Arithmetic, comparison and logic.

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Zero};

use super::{Failure, Measured, Meter, Number, Outcome, Sequence, Type, Value};
use crate::formats::terraform::syntax::Operator;

/// Neither operand is a choice.
pub fn apply(left: &Value, operator: Operator, right: &Value, meter: &Meter) -> Outcome {
    let both = |of: Type| match [left, right] {
        [Value::Null, _] | [_, Value::Null] => Err(Failure),
        _ => Ok([of.convert(left, meter)?, of.convert(right, meter)?]),
    };
    let numbers = |of: Type, apply: fn(Number, Number) -> Value| match both(Type::Number)? {
        [Value::Number(left), Value::Number(right)] => Ok(apply(left, right)),
        _ => Ok(Value::Unknown(of)),
    };
    match operator {
        Operator::Equal | Operator::NotEqual => {
            let is_affordable = meter.afford(left.size().min(right.size()));
            let is_equal = if is_affordable { equals(left, right) } else { None };
            Ok(truth(is_equal.map(|is_equal| is_equal == (operator == Operator::Equal))))
        }
        Operator::And | Operator::Or => {
            let (decisive, operands) = (Value::Bool(operator == Operator::Or), both(Type::Bool));
            match operands {
                _ if *left == decisive => Ok(decisive),
                Ok(operands) if operands.contains(&decisive) => Ok(decisive),
                Ok([Value::Bool(_), right]) => Ok(right),
                Err(failure) if !left.is_open() => Err(failure),
                _ => Ok(truth(None)),
            }
        }
        Operator::Less => numbers(Type::Bool, |a, b| (a < b).into()),
        Operator::AtMost => numbers(Type::Bool, |a, b| (a <= b).into()),
        Operator::Greater => numbers(Type::Bool, |a, b| (a > b).into()),
        Operator::AtLeast => numbers(Type::Bool, |a, b| (a >= b).into()),
        Operator::Plus => numbers(Type::Number, |a, b| Value::from_number(a.checked_add(&b))),
        Operator::Minus => numbers(Type::Number, |a, b| Value::from_number(a.checked_sub(&b))),
        Operator::Times => numbers(Type::Number, |a, b| Value::from_number(a.checked_mul(&b))),
        Operator::Divided => numbers(Type::Number, |a, b| Value::from_number(a.checked_div(&b))),
        Operator::Modulo => numbers(Type::Number, |a, b| Value::from_number(remainder(a, b))),
    }
}

fn remainder(dividend: Number, divisor: Number) -> Option<Number> {
    if divisor.is_zero() {
        return None;
    }
    dividend.checked_sub(&dividend.checked_div(&divisor)?.trunc().checked_mul(&divisor)?)
}

pub fn truth(known: Option<bool>) -> Value {
    known.map_or(Value::Unknown(Type::Bool), Value::Bool)
}

/// Nothing is converted, so a tuple equals no list. The result is none if it is not known.
pub fn equals(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        _ if left.is_open() || right.is_open() => None,
        // Their types decide, and those are not kept.
        (Value::Sequence(kind @ (Sequence::List | Sequence::Set), a), Value::Sequence(other, b))
            if kind == other && a.is_empty() && b.is_empty() =>
        {
            None
        }
        (Value::Sequence(kind, a), Value::Sequence(other, b)) if kind == other && a.len() == b.len() => {
            all(a.iter().zip(b.iter()).map(|(a, b)| equals(a, b)))
        }
        (Value::Mapping(kind, a), Value::Mapping(other, b)) if kind == other && a.keys().eq(b.keys()) => {
            all(a.values().zip(b.values()).map(|(a, b)| equals(a, b)))
        }
        _ => Some(left == right),
    }
}

/// One that is false decides, even beside some that are not known.
pub fn all(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for truth in truths {
        match truth {
            Some(false) => return Some(false),
            Some(true) => {}
            None => result = None,
        }
    }
    result
}

pub fn any(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    all(truths.map(|truth| truth.map(|truth| !truth))).map(|none| !none)
}
