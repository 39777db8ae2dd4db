//! A list of allowed values that is no part of a type.

use serde_json::Value;

use crate::read::normalise_numbers;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allowed {
    values: Vec<Value>,
    ignores_case: bool,
    /// Sorted. As in Terraform, a number and its digits in quotes are the same.
    spellings: Vec<String>,
}

impl Allowed {
    pub fn new(values: impl IntoIterator<Item = Value>, ignores_case: bool) -> Self {
        let values: Vec<Value> = values.into_iter().map(normalise_numbers).collect();
        let mut spellings: Vec<String> = values.iter().map(|value| spelling(value, ignores_case)).collect();
        spellings.sort_unstable();
        Self { values, ignores_case, spellings }
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn ignores_case(&self) -> bool {
        self.ignores_case
    }

    pub fn allows(&self, scalar: &Value) -> bool {
        self.spellings.binary_search(&spelling(scalar, self.ignores_case)).is_ok()
    }
}

fn spelling(scalar: &Value, ignores_case: bool) -> String {
    match scalar {
        Value::String(text) if ignores_case => text.to_lowercase(),
        Value::String(text) => text.clone(),
        other => normalise_numbers(other.clone()).to_string(),
    }
}
