//! Terraform's pure functions. Of the others, and where an argument is unknown, at most the type of the result is known.

mod collections;
mod formatting;
mod networks;
mod numbers;
mod patterns;
mod strings;

use std::sync::Arc;

use super::{Failure, Measured, Meter, Number, Outcome, Type, Value};

/// Why a function gives no value.
enum Stop {
    Fails,
    Unknown,
}

type Called<T = Value> = Result<T, Stop>;

/// The arguments of one call. None of them is a choice, though their parts may be.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    values: &'a [Value],
    meter: &'a Meter,
}

pub fn call(name: &str, values: &[Value], meter: &Meter) -> Outcome {
    let arguments = Arguments { values, meter };
    // These pick from a collection without walking it.
    let walked = if matches!(name, "element" | "lookup") { 0 } else { values.iter().map(Value::size).sum() };
    let groups =
        [collections::call, strings::call, numbers::call, patterns::call, formatting::call, networks::call];
    let called =
        if meter.afford(walked) { groups.iter().find_map(|group| group(name, arguments)) } else { None };
    match called {
        Some(Ok(value)) => Ok(value),
        Some(Err(Stop::Fails)) => Err(Failure),
        Some(Err(Stop::Unknown)) | None => Ok(Value::Unknown(result_type(name, values))),
    }
}

/// What a function gives, whatever the values of its arguments.
fn result_type(name: &str, arguments: &[Value]) -> Type {
    let first = || arguments.first().map_or(Type::Any, Value::type_of);
    match name {
        "abspath" | "base64decode" | "base64encode" | "base64gzip" | "base64sha256" | "base64sha512"
        | "basename" | "bcrypt" | "chomp" | "cidrhost" | "cidrnetmask" | "cidrsubnet" | "dirname"
        | "file" | "filebase64" | "filebase64sha256" | "filebase64sha512" | "filemd5" | "filesha1"
        | "filesha256" | "filesha512" | "format" | "formatdate" | "indent" | "join" | "jsonencode"
        | "lower" | "md5" | "pathexpand" | "plantimestamp" | "replace" | "sha1" | "sha256" | "sha512"
        | "strrev" | "substr" | "timeadd" | "timestamp" | "title" | "trim" | "trimprefix" | "trimspace"
        | "trimsuffix" | "upper" | "urlencode" | "uuid" | "uuidv5" | "yamlencode" => Type::String,
        "abs" | "ceil" | "floor" | "index" | "length" | "log" | "max" | "min" | "parseint" | "pow"
        | "signum" | "sum" | "timecmp" => Type::Number,
        "alltrue" | "anytrue" | "contains" | "endswith" | "fileexists" | "issensitive" | "startswith"
        | "strcontains" => Type::Bool,
        "cidrsubnets" | "compact" | "formatlist" | "keys" | "sort" | "split" => {
            Type::List(Type::String.into())
        }
        "fileset" => Type::Set(Type::String.into()),
        "range" => Type::List(Type::Number.into()),
        "distinct" | "reverse" | "slice" | "values" => Type::List(first().entry().1.into()),
        "chunklist" | "coalescelist" | "concat" | "flatten" | "matchkeys" | "regexall" => {
            Type::List(Type::Any.into())
        }
        "setintersection" | "setsubtract" | "setunion" => Type::Set(Type::Any.into()),
        "transpose" => Type::Map(Type::List(Type::String.into()).into()),
        "element" | "one" => first().entry().1,
        _ => Type::Any,
    }
}

impl From<Failure> for Stop {
    fn from(_: Failure) -> Self {
        Self::Fails
    }
}

impl<'a> Arguments<'a> {
    /// Exactly so many, of which at least the outermost level is known.
    fn exactly<const N: usize>(self) -> Called<&'a [Value; N]> {
        let values: &[Value; N] = self.values.try_into().map_err(|_| Stop::Fails)?;
        if values.iter().any(Value::is_open) { Err(Stop::Unknown) } else { Ok(values) }
    }

    fn texts<const N: usize>(self) -> Called<[Arc<str>; N]> {
        let texts: Vec<_> =
            self.exactly::<N>()?.iter().map(|value| self.text(value)).collect::<Called<_>>()?;
        texts.try_into().map_err(|_| Stop::Fails)
    }

    /// Converted, known and not null.
    fn known(self, value: &Value, of: &Type) -> Called {
        match of.convert(value, self.meter)? {
            Value::Null => Err(Stop::Fails),
            converted if converted.is_known() => Ok(converted),
            _ => Err(Stop::Unknown),
        }
    }

    fn text(self, value: &Value) -> Called<Arc<str>> {
        self.known(value, &Type::String)?.spelled().ok_or(Stop::Unknown)
    }

    fn number(self, value: &Value) -> Called<Number> {
        if let Value::Number(number) = self.known(value, &Type::Number)? {
            Ok(number)
        } else {
            Err(Stop::Unknown)
        }
    }

    fn integer(self, value: &Value) -> Called<i64> {
        let number = self.number(value)?;
        if number.is_integer() { Ok(number.to_integer()) } else { Err(Stop::Fails) }
    }

    fn count(self, value: &Value) -> Called<usize> {
        self.integer(value)?.try_into().map_err(|_| Stop::Fails)
    }

    /// To be asked before a result is made that may be far larger than the arguments.
    fn reserve(self, size: usize) -> Called<()> {
        if self.meter.has_room_for(size) && self.meter.afford(size) { Ok(()) } else { Err(Stop::Unknown) }
    }

    fn reserve_text(self, bytes: usize) -> Called<()> {
        self.reserve(super::shared::Measure::of_text(bytes).size)
    }
}

fn items(value: &Value) -> Called<&[Value]> {
    if value.is_open() { Err(Stop::Unknown) } else { Ok(value.items()?) }
}

/// Terraform counts and cuts by what is seen as one character. In such a text that is a byte.
fn plain(text: &str) -> Called<&str> {
    if text.is_ascii() && !text.contains("\r\n") { Ok(text) } else { Err(Stop::Unknown) }
}
