//! Functions that search a string.

use std::collections::BTreeMap;

use regex_automata::PatternID;
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;

use super::{Arguments, Called, Stop};
use crate::formats::terraform::evaluation::Value;
use crate::logic::cel::pattern_refusal;
use crate::logic::dialect::in_rust_syntax;

/// The most that a compiled pattern may take.
const MAX_PATTERN_BYTES: usize = 1 << 20;
/// To compile any pattern takes about as long as to make so many parts of a value.
const COST_OF_COMPILING: usize = 200;

pub(super) fn call(name: &str, arguments: Arguments) -> Option<Called> {
    let matches = |most: usize| -> Called<Vec<Value>> {
        let [pattern, text] = arguments.texts()?;
        let regex = compile(&pattern, &text, arguments)?;
        regex.captures_iter(&*text).take(most).map(|found| matched(&found, &text, arguments)).collect()
    };
    Some(match name {
        "regex" => matches(1).and_then(|mut first| first.pop().ok_or(Stop::Fails)),
        "regexall" => matches(usize::MAX).map(Value::list),
        "replace" => replace(arguments),
        _ => return None,
    })
}

/// `text` is what it is going to search.
fn compile(pattern: &str, text: &str, arguments: Arguments) -> Called<Regex> {
    arguments.reserve(COST_OF_COMPILING)?;
    // A search may take a step for each pair of a byte of the text and a state of the pattern.
    arguments.reserve_text(pattern.len().saturating_mul(text.len().max(pattern.len())))?;
    if pattern_refusal(pattern).is_some() {
        return Err(Stop::Fails);
    }
    let config = Regex::config().nfa_size_limit(Some(MAX_PATTERN_BYTES));
    let built = Regex::builder().configure(config).build(&in_rust_syntax(pattern));
    arguments.reserve_text(built.as_ref().map_or(MAX_PATTERN_BYTES, Regex::memory_usage))?;
    built.map_err(|_| Stop::Unknown)
}

/// The whole match, or else its groups by position or by name.
fn matched(found: &Captures, text: &str, arguments: Arguments) -> Called {
    let length = found.get_match().map_or(0, |whole| whole.len());
    arguments.reserve_text(length.saturating_mul(found.group_len()))?;
    let group = |index: usize| found.get_group(index).map_or(Value::Null, |span| text[span].into());
    let names: Vec<Option<&str>> = found.group_info().pattern_names(PatternID::ZERO).skip(1).collect();
    let named: BTreeMap<_, _> =
        names.iter().zip(1..).filter_map(|(name, index)| Some(((*name)?.into(), group(index)))).collect();
    match (names.len(), named.len()) {
        (0, _) => Ok(group(0)),
        (count, 0) => Ok(Value::tuple((1..=count).map(group).collect())),
        (count, with_name) if count == with_name => Ok(Value::object(named)),
        _ => Err(Stop::Fails),
    }
}

fn replace(arguments: Arguments) -> Called {
    let [text, sought, replacement] = arguments.texts()?;
    let Some(pattern) = sought.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        arguments.reserve_text(text.matches(&*sought).count().saturating_mul(replacement.len()))?;
        return Ok(text.replace(&*sought, &replacement).into());
    };
    let (mut replaced, mut done) = (String::new(), 0);
    let groups_named = replacement.matches('$').count();
    for found in compile(pattern, &text, arguments)?.captures_iter(&*text) {
        let whole = found.get_match().ok_or(Stop::Unknown)?;
        arguments.reserve_text(whole.len().saturating_mul(groups_named).saturating_add(replacement.len()))?;
        replaced.push_str(&text[done..whole.start()]);
        found.interpolate_string_into(&text, &replacement, &mut replaced);
        done = whole.end();
    }
    Ok((replaced + &text[done..]).into())
}
