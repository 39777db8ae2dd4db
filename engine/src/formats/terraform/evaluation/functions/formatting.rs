//! `format`, and JSON.

use super::{Arguments, Called, Stop, plain};
use crate::documents::{Text, json};
use crate::formats::terraform::evaluation::{Measured, Type, Value};

pub(super) fn call(name: &str, arguments: Arguments) -> Option<Called> {
    Some(match name {
        "format" => format(arguments.values, arguments),
        "formatlist" => formatlist(arguments),
        "jsondecode" => jsondecode(arguments),
        "jsonencode" => arguments.exactly().and_then(|[value]| jsonencode(value)).map(Value::from),
        _ => return None,
    })
}

fn format(values: &[Value], arguments: Arguments) -> Called {
    let (specification, values) = values.split_first().ok_or(Stop::Fails)?;
    let specification = arguments.text(specification)?;
    let (mut formatted, mut rest, mut values) = (String::new(), &*specification, values.iter());
    while let Some((before, after)) = rest.split_once('%') {
        formatted.push_str(before);
        let verb = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        let options = &after[..after.len() - verb.len()];
        let mut next = || values.next().ok_or(Stop::Fails);
        let piece = match verb.chars().next() {
            Some('%') if options.is_empty() => "%".to_owned(),
            Some('s') => arguments.text(next()?)?.to_string(),
            Some('d') => arguments.integer(next()?)?.to_string(),
            Some('t') if options.is_empty() => {
                arguments.text(&arguments.known(next()?, &Type::Bool)?)?.to_string()
            }
            Some('q') => jsonencode(&Value::Text(arguments.text(next()?)?))?,
            Some('v') => match next()? {
                Value::Text(text) => text.to_string(),
                // That is Go's `%g`.
                Value::Number(_) => return Err(Stop::Unknown),
                other => jsonencode(other)?,
            },
            _ => return Err(Stop::Unknown),
        };
        formatted.push_str(&padded(piece, options, arguments)?);
        rest = &verb[1..];
    }
    if values.next().is_some() { Err(Stop::Fails) } else { Ok((formatted + rest).into()) }
}

/// `options` are the flags and the width of a verb.
fn padded(piece: String, options: &str, arguments: Arguments) -> Called<String> {
    if options.is_empty() {
        return Ok(piece);
    }
    let width: usize = options.strip_prefix('-').unwrap_or(options).parse().map_err(|_| Stop::Unknown)?;
    arguments.reserve_text(width)?;
    let lacking = width.saturating_sub(plain(&piece)?.len());
    match options.as_bytes() {
        [b'-', b'0', ..] => Err(Stop::Unknown),
        [b'-', ..] => Ok(piece + &" ".repeat(lacking)),
        [b'0', ..] if piece.starts_with('-') => Err(Stop::Unknown),
        [b'0', ..] => Ok("0".repeat(lacking) + &piece),
        _ => Ok(" ".repeat(lacking) + &piece),
    }
}

fn formatlist(arguments: Arguments) -> Called {
    if arguments.values.iter().any(Value::is_open) {
        return Err(Stop::Unknown);
    }
    let mut lengths = arguments.values.iter().filter_map(|value| Some(value.items().ok()?.len()));
    let rows = lengths.next().unwrap_or(1);
    if lengths.any(|length| length != rows) {
        return Err(Stop::Fails);
    }
    let row = |index: usize| {
        let cell = |value: &Value| value.items().map_or(value, |items| &items[index]).clone();
        let cells: Vec<Value> = arguments.values.iter().map(cell).collect();
        arguments.reserve(cells.size())?;
        format(&cells, arguments)
    };
    (0..rows).map(row).collect::<Called<_>>().map(Value::list)
}

fn jsondecode(arguments: Arguments) -> Called {
    let [text] = arguments.texts()?;
    // A value may be as short as a digit and a comma.
    arguments.reserve(text.len() / 2)?;
    // The reader of trees keeps every digit, and takes comments, which Terraform does not.
    serde_json::from_str::<serde::de::IgnoredAny>(&text).map_err(|_| Stop::Fails)?;
    Ok(Value::from_tree(&json::parse(&Text::new(&text, 0)).map_err(|_| Stop::Unknown)?))
}

fn jsonencode(value: &Value) -> Called<String> {
    let joined = |parts: Called<Vec<String>>| parts.map(|parts| parts.join(","));
    Ok(match value {
        Value::Null => "null".to_owned(),
        Value::Text(text) => quoted(text),
        Value::Sequence(_, items) => format!("[{}]", joined(items.iter().map(jsonencode).collect())?),
        Value::Mapping(_, members) => {
            let members =
                members.iter().map(|(key, value)| Ok(format!("{}:{}", quoted(key), jsonencode(value)?)));
            format!("{{{}}}", joined(members.collect())?)
        }
        other => other.spelled().ok_or(Stop::Unknown)?.to_string(),
    })
}

/// As Go writes a string, with markup escaped.
fn quoted(text: &str) -> String {
    let escape = |json: String, c: char| json.replace(c, &format!("\\u{:04x}", u32::from(c)));
    ['<', '>', '&', '\u{2028}', '\u{2029}']
        .into_iter()
        .fold(serde_json::Value::from(text).to_string(), escape)
}
