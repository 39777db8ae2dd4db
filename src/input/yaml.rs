//! YAML, with limits and scalar rules set on purpose.

use serde::Deserialize;
use serde_json::Value;

use super::{InputError, Limits, max_bytes};

/// As deep as `serde_json` goes.
const MAX_DEPTH: usize = 127;

/// One document, written out as soon as it is read, so that a long stream is never held as values.
#[derive(Deserialize)]
#[serde(from = "Value")]
struct JsonText(String);

impl From<Value> for JsonText {
    fn from(document: Value) -> Self {
        Self(document.to_string())
    }
}

pub fn to_json(text: &str) -> Result<String, InputError> {
    let documents: Vec<JsonText> = serde_saphyr::from_multiple_with_options(text, options(text))
        .map_err(|error| InputError::Syntax { language: "JSON or YAML", cause: error.to_string() })?;
    let mut documents: Vec<String> =
        documents.into_iter().map(|JsonText(json)| json).filter(|json| json != "null").collect();
    match documents.len() {
        0 => Err(InputError::Empty),
        1 => Ok(documents.remove(0)),
        _ => Ok(format!("[{}]", documents.join(","))),
    }
}

pub fn options(text: &str) -> serde_saphyr::Options {
    // Room for any file of this size and for aliases in reason, but not for an alias bomb.
    let nodes = text.len() + Limits::current().max_alias_nodes as usize;
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: nodes,
            max_events: 2 * nodes,
            max_documents: nodes,
            // An alias copies its strings, so a few of them can stand for far more text than the file has.
            max_total_scalar_bytes: max_bytes().min(text.len() + 64 * nodes),
            enforce_alias_anchor_ratio: false,
        },
    }
}
