//! Operators on values that may be unknown.

use std::cmp::Ordering;

use super::Machine;
use super::foreign::{is_never_nil, is_plugin_library};
use super::value::{HOLE, Value};

/// A longer string is unknown.
pub const MAX_TEXT: usize = 16 * 1024;

pub fn equal<'a>(one: Value<'a>, other: Value<'a>) -> Option<bool> {
    use Value::{Bool, Function, Map, Nil, Pointer, Slice, Struct};
    if let Some(order) = compare(one, other) {
        return Some(order.is_eq());
    }
    match (one.plain(), other.plain()) {
        (Bool(_) | Nil, Bool(_) | Nil) => Some(one.truth() == other.truth()),
        (Nil, present) | (present, Nil) => match present {
            Pointer(_) | Map(_) | Slice(_) | Function(_) | Struct(_) => Some(false),
            _ => is_never_nil(present).then_some(false),
        },
        (one, other) => {
            let (one, other) = (one.symbol()?, other.symbol()?);
            let are_distinct = one.package == other.package && is_plugin_library(one.package);
            (one == other || are_distinct).then_some(one == other)
        }
    }
}

fn compare<'a>(one: Value<'a>, other: Value<'a>) -> Option<Ordering> {
    if let Some((one, other)) = one.int().zip(other.int()) {
        return Some(one.cmp(&other));
    }
    if let Some((one, other)) = one.text().zip(other.text()) {
        return Some(one.cmp(other));
    }
    float(one)?.partial_cmp(&float(other)?)
}

pub fn float(value: Value) -> Option<f64> {
    if let Value::Float(number) = value.plain() {
        Some(number)
    } else {
        value.int().map(|number| number as f64)
    }
}

/// True if any is, and unknown if any may be.
pub fn any(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for truth in truths {
        match truth {
            Some(true) => return truth,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

impl<'a> Machine<'a> {
    pub(super) fn binary(&mut self, operator: &str, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let ordered = |holds: fn(Ordering) -> bool| Value::of_truth(compare(left, right).map(holds));
        let is_text =
            |value: Value| matches!(value.plain(), Value::Text(_) | Value::Pattern(_) | Value::Unset);
        let result = match operator {
            "==" => return Value::of_truth(equal(left, right)),
            "!=" => return Value::of_truth(equal(left, right).map(|is_equal| !is_equal)),
            "<" => return ordered(Ordering::is_lt),
            "<=" => return ordered(Ordering::is_le),
            ">" => return ordered(Ordering::is_gt),
            ">=" => return ordered(Ordering::is_ge),
            "+" if is_text(left) || is_text(right) => self.concatenated([left.pattern(), right.pattern()]),
            _ => arithmetic(operator, left, right).unwrap_or(Value::Unknown),
        };
        match (left, right) {
            (Value::Named(&(of, _)), _) | (_, Value::Named(&(of, _))) => self.named(of, result),
            _ => result,
        }
    }

    /// The parts may have holes.
    pub(super) fn concatenated<S: AsRef<str>>(&mut self, parts: impl IntoIterator<Item = S>) -> Value<'a> {
        let mut text = String::new();
        for part in parts {
            if text.len() + part.as_ref().len() > MAX_TEXT {
                return Value::Unknown;
            }
            text.push_str(part.as_ref());
        }
        self.spend(text.len() / super::SMALL_ITEMS_PER_STEP);
        let text = self.arena.alloc_str(&text);
        if text.contains(HOLE) { Value::Pattern(text) } else { Value::Text(text) }
    }
}

pub fn unary<'a>(operator: &str, operand: Value<'a>) -> Value<'a> {
    match operator {
        "!" => Value::of_truth(operand.truth().map(|truth| !truth)),
        "+" => operand,
        "-" => arithmetic("-", Value::Int(0), operand).unwrap_or(Value::Unknown),
        _ => Value::Unknown,
    }
}

fn arithmetic<'a>(operator: &str, left: Value<'a>, right: Value<'a>) -> Option<Value<'a>> {
    if let Some((left, right)) = left.int().zip(right.int()) {
        let power = || 2_i64.checked_pow(u32::try_from(right).ok()?);
        return Some(Value::Int(match operator {
            "+" => left.checked_add(right)?,
            "-" => left.checked_sub(right)?,
            "*" => left.checked_mul(right)?,
            "/" => left.checked_div(right)?,
            "%" => left.checked_rem(right)?,
            "<<" => left.checked_mul(power()?)?,
            ">>" => left.div_euclid(power()?),
            "&" => left & right,
            "|" => left | right,
            _ => return None,
        }));
    }
    let (left, right) = (float(left)?, float(right)?);
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => return None,
    };
    // Go works constants out exactly, so a result that may have been rounded is of no use.
    (result.fract() == 0.0 || left == 0.0).then_some(Value::Float(result))
}
