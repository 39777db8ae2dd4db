//! Numbers as exact fractions. Terraform keeps 512 bits, so one that does not fit here is unknown, and never rounded.

use num_rational::Ratio;

use super::{Failure, Outcome};

pub type Number = Ratio<i64>;

/// The most decimal places that are sure to fit.
const MAX_PLACES: u32 = 18;

/// The result is none for a number that does not fit.
pub fn parse(text: &str) -> Outcome<Option<Number>> {
    if text.parse::<f64>().map_err(|_| Failure)?.is_nan() {
        return Err(Failure);
    }
    let exact = || {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: i64 = format!("{whole}{fraction}").parse().ok()?;
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        let scale = 10_i64.checked_pow(exponent.unsigned_abs())?;
        // The least number has no negation.
        digits.checked_neg()?;
        Some(if exponent < 0 { Number::new(digits, scale) } else { digits.checked_mul(scale)?.into() })
    };
    Ok(exact())
}

/// As Terraform writes it. The result is none if its decimal places do not end.
pub fn digits(number: Number) -> Option<String> {
    let (numerator, denominator) = (i128::from(*number.numer()), i128::from(*number.denom()));
    let places = (0..=MAX_PLACES).find(|&places| 10_i128.pow(places) % denominator == 0)?;
    let (scale, sign) = (10_i128.pow(places), if numerator < 0 { "-" } else { "" });
    let scaled = numerator.abs() * (scale / denominator);
    Some(match places as usize {
        0 => format!("{sign}{scaled}"),
        width => format!("{sign}{}.{:0width$}", scaled / scale, scaled % scale),
    })
}
