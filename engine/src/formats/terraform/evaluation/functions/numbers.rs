//! Functions on numbers.

use num_traits::{CheckedAdd, Signed};

use super::{Arguments, Called, Stop, items};
use crate::formats::terraform::evaluation::{Number, Value};

/// Terraform refuses a longer one.
const MAX_RANGE: usize = 1024;

pub(super) fn call(name: &str, arguments: Arguments) -> Option<Called> {
    let all =
        |values: &[Value]| values.iter().map(|value| arguments.number(value)).collect::<Called<Vec<_>>>();
    let of = |apply: fn(&[Number]) -> Option<Number>| {
        apply(&all(arguments.values)?).map(Value::Number).ok_or(Stop::Fails)
    };
    let one = |apply: fn(Number) -> Number| {
        Ok(Value::Number(apply(arguments.number(&arguments.exactly::<1>()?[0])?)))
    };
    Some(match name {
        "abs" => one(|number| number.abs()),
        "ceil" => one(|number| -floor(-number)),
        "floor" => one(floor),
        "max" => of(|numbers| numbers.iter().max().copied()),
        "min" => of(|numbers| numbers.iter().min().copied()),
        "parseint" => parseint(arguments),
        "range" => all(arguments.values).and_then(|bounds| range(&bounds, arguments)),
        "signum" => arguments
            .exactly()
            .and_then(|[number]| Ok(Value::Number(arguments.integer(number)?.signum().into()))),
        "sum" => arguments.exactly().and_then(|[list]| sum(&all(items(list)?)?)),
        _ => return None,
    })
}

/// `Ratio::floor` may overflow.
fn floor(number: Number) -> Number {
    number.numer().div_euclid(*number.denom()).into()
}

fn parseint(arguments: Arguments) -> Called {
    let [Value::Text(text), base] = arguments.exactly()? else { return Err(Stop::Fails) };
    // Terraform goes up to 62.
    let base @ 2..=36 = arguments.count(base)? else { return Err(Stop::Unknown) };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(base as u32)) {
        return Err(Stop::Fails);
    }
    Ok(Value::from_number(i64::from_str_radix(text, base as u32).ok().map(Number::from)))
}

fn range(bounds: &[Number], arguments: Arguments) -> Called {
    let towards = |start: Number, end: Number| (start, end, Number::from(if end < start { -1 } else { 1 }));
    let (mut next, end, step) = match *bounds {
        [end] => towards(0.into(), end),
        [start, end] => towards(start, end),
        [start, end, step] => (start, end, step),
        _ => return Err(Stop::Fails),
    };
    let is_before = |a: Number, b: Number| if step.is_negative() { a > b } else { a < b };
    if is_before(end, next) {
        return Err(Stop::Fails);
    }
    let mut numbers = Vec::new();
    while is_before(next, end) {
        if numbers.len() == MAX_RANGE {
            return Err(Stop::Fails);
        }
        arguments.reserve(1)?;
        numbers.push(Value::from_number(Some(next)));
        next = next.checked_add(&step).ok_or(Stop::Unknown)?;
    }
    Ok(Value::list(numbers))
}

fn sum(numbers: &[Number]) -> Called {
    let (first, rest) = numbers.split_first().ok_or(Stop::Fails)?;
    Ok(Value::from_number(rest.iter().try_fold(*first, |sum, number| sum.checked_add(number))))
}
