//! A witness, with the value that it is about marked.

use maud::{Markup, html};
use schemagate_engine::model::{Path, Segment};
use serde_json::Value;

const LONGEST_LINE: usize = 80;
/// Holds the place of the marked value while the rest is laid out.
const STAND_IN: &str = "\u{0}";

/// Nothing is marked where the value at `path` is missing, or is the whole document.
pub fn marked(document: &Value, path: &str) -> Markup {
    let (mut rest, path) = (document.clone(), path.parse().unwrap_or(Path::ROOT));
    let value = value_at(&mut rest, &path)
        .filter(|_| !path.is_empty())
        .map(|value| std::mem::replace(value, STAND_IN.into()));
    let is_short = document.to_string().len() <= LONGEST_LINE;
    let laid_out = |value: &Value| if is_short { value.to_string() } else { format!("{value:#}") };
    let text = laid_out(&rest);
    match (value, &Vec::from_iter(text.split(&Value::from(STAND_IN).to_string()))[..]) {
        (Some(value), [before, after]) => html! { (before) mark { (value) } (after) },
        _ => html! { (laid_out(document)) },
    }
}

/// A witness is small, so of a list or a map the first member is the one that matters.
fn value_at<'v>(document: &'v mut Value, path: &Path) -> Option<&'v mut Value> {
    path.iter().try_fold(document, |value, segment| match segment {
        Segment::Field(name) => value.get_mut(name.as_str()),
        Segment::Items | Segment::Index(_) => value.get_mut(0),
        Segment::Values => value.as_object_mut()?.values_mut().next(),
    })
}
