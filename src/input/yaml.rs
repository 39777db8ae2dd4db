//! YAML, with limits and scalar rules set on purpose.

use serde_json::Value;

use super::{InputError, MAX_BYTES};

/// As deep as `serde_json` goes.
const MAX_DEPTH: usize = 127;

pub fn to_json(text: &str) -> Result<String, InputError> {
    let syntax = |cause: String| InputError::Syntax { language: "JSON or YAML", cause };
    let mut documents: Vec<Value> =
        serde_saphyr::from_multiple_with_options(text, options(text)).map_err(|e| syntax(e.to_string()))?;
    documents.retain(|document| !document.is_null());
    match documents.as_slice() {
        [] => Err(InputError::Empty),
        [document] => Ok(document.to_string()),
        _ => Ok(Value::from(documents).to_string()),
    }
}

fn options(text: &str) -> serde_saphyr::Options {
    // Room for any file of this size and for aliases in reason, but not for an alias bomb.
    let nodes = text.len() + 1_000_000;
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: nodes,
            max_events: 2 * nodes,
            max_documents: nodes,
            max_total_scalar_bytes: MAX_BYTES,
            enforce_alias_anchor_ratio: false,
        },
    }
}
