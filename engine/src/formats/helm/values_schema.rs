//! A chart's `values.schema.json`. Helm downloads what that refers to, and the package often has a copy.

use serde_json::Value;

use super::Helm;
use super::chart::{Chart, SCHEMA};
use super::parts::Part;
use crate::budget::Budget;
use crate::formats::ReadError;
use crate::model::templated::PartSchema;
use crate::read::{Content, Document, InputError};

pub fn read(helm: &Helm, part: &Part, budget: &Budget) -> Result<Option<PartSchema>, ReadError> {
    let chart = lender(part.chart, budget).unwrap_or(part.chart);
    let Some(file) = &chart.schema else { return Ok(None) };
    let neighbours = |name: &str| {
        chart.other_files.iter().find(|other| other.name == name).map(|other| other.bytes.to_vec())
    };
    let read = || {
        let bundle = helm.values_schemas.gather(file, &neighbours, budget).transpose()?;
        let content = Content::new(bundle.as_deref().unwrap_or(&file.bytes), budget)?;
        helm.values_schemas.read_schema(&content, None, budget)
    };
    match read() {
        Ok(schema) => {
            Ok(Some(PartSchema { place: part.place.clone(), is_applied: part.is_enabled.clone(), schema }))
        }
        Err(ReadError::Input(InputError::Empty)) => Ok(None),
        Err(ReadError::Input(cause)) => {
            Err(ReadError::InFile { name: format!("{}{SCHEMA}", part.folder), cause })
        }
        Err(other) => Err(other),
    }
}

/// The library whose schema a chart takes for its own, by a reference to that one's `$id` and nothing else.
fn lender<'c>(chart: &'c Chart, budget: &Budget) -> Option<&'c Chart> {
    let mut libraries =
        chart.subcharts.iter().filter(|one| one.is_library && one.schema.is_some()).peekable();
    libraries.peek()?;
    let parsed =
        |chart: &Chart| Document::new(&chart.schema.as_ref()?.bytes, budget).ok()?.parse::<Value>().ok();
    let own = parsed(chart)?;
    let address = own["$ref"].as_str()?;
    let says_no_more = own.as_object()?.keys().all(|keyword| keyword.starts_with('$'));
    libraries.find(|library| says_no_more && parsed(library).is_some_and(|schema| schema["$id"] == address))
}
