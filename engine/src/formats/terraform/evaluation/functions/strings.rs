//! Functions on strings.

use super::{Arguments, Called, Stop, items, plain};
use crate::formats::terraform::evaluation::Value;

pub(super) fn call(name: &str, arguments: Arguments) -> Option<Called> {
    let one = |apply: fn(&str) -> Called| apply(&arguments.texts::<1>()?[0]);
    let two = |apply: fn(&str, &str) -> Value| arguments.texts().map(|[text, other]| apply(&text, &other));
    Some(match name {
        "chomp" => one(|text| Ok(text.trim_end_matches(['\r', '\n']).into())),
        "endswith" => two(|text, end| text.ends_with(end).into()),
        "indent" => indent(arguments),
        "join" => join(arguments),
        "lower" => one(|text| Ok(plain(text)?.to_lowercase().into())),
        "split" => split(arguments),
        "startswith" => two(|text, start| text.starts_with(start).into()),
        "strcontains" => two(|text, part| text.contains(part).into()),
        "strrev" => one(|text| Ok(plain(text)?.chars().rev().collect::<String>().into())),
        "substr" => substr(arguments),
        "title" => one(title),
        "trim" => two(|text, cut| text.trim_matches(|c| cut.contains(c)).into()),
        "trimprefix" => two(|text, start| text.strip_prefix(start).unwrap_or(text).into()),
        "trimspace" => one(|text| Ok(text.trim().into())),
        "trimsuffix" => two(|text, end| text.strip_suffix(end).unwrap_or(text).into()),
        "upper" => one(|text| Ok(plain(text)?.to_uppercase().into())),
        _ => return None,
    })
}

fn indent(arguments: Arguments) -> Called {
    let [width, text] = arguments.exactly()?;
    let (width, text) = (arguments.count(width)?, arguments.text(text)?);
    arguments.reserve_text(width.saturating_mul(text.split('\n').count()))?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(width))).into())
}

fn join(arguments: Arguments) -> Called {
    let [separator, lists @ ..] = arguments.values else { return Err(Stop::Fails) };
    let (separator, lists) =
        (arguments.text(separator)?, lists.iter().map(items).collect::<Called<Vec<_>>>()?);
    let texts: Vec<_> =
        lists.into_iter().flatten().map(|item| arguments.text(item)).collect::<Called<_>>()?;
    arguments.reserve_text(separator.len().saturating_mul(texts.len()))?;
    Ok(texts.join(&separator).into())
}

fn split(arguments: Arguments) -> Called {
    let [separator, text] = arguments.texts()?;
    arguments.reserve(text.matches(&*separator).count())?;
    // Rust finds an empty separator at both ends too.
    let pieces = text.split(&*separator).filter(|piece| !separator.is_empty() || !piece.is_empty());
    Ok(Value::list(pieces.map(Value::from).collect()))
}

fn substr(arguments: Arguments) -> Called {
    let [text, offset, length] = arguments.exactly()?;
    let (text, offset) = (arguments.text(text)?, arguments.integer(offset)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if offset < 0 { text.len().saturating_sub(distance) } else { distance.min(text.len()) };
    let rest = &plain(&text)?[start..];
    // A negative length takes all the rest.
    let length = usize::try_from(arguments.integer(length)?).unwrap_or(usize::MAX);
    Ok(rest[..length.min(rest.len())].into())
}

fn title(text: &str) -> Called {
    let words = plain(text)?.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    Ok(words.map(|word| word[..1].to_uppercase() + &word[1..]).collect::<String>().into())
}
