//! The `jsonschema` crate as the judge of witnesses. All that it shares with their search is where a reference leads.

use std::sync::OnceLock;

use jsonschema::Draft;
use serde_json::Value;

use super::resolver::{REFERENCES, Resolver, Target};
use crate::budget::Budget;
use crate::formats::keywords::{KeywordValidator, References};
use crate::model::{Doubt, Platform, Refusal, Validator};

pub struct Library {
    json: Box<str>,
    draft: Draft,
    /// Some reference leaves the file.
    is_partial: bool,
    /// Made when the first witness comes, since most comparisons have none.
    keywords: OnceLock<Option<KeywordValidator>>,
}

impl Library {
    pub fn new(json: &str, draft: Draft, is_partial: bool) -> Self {
        Self { json: json.into(), draft, is_partial, keywords: OnceLock::new() }
    }

    fn keywords(&self) -> Result<&KeywordValidator, Doubt> {
        let make = || {
            let schema: Value = serde_json::from_str(&self.json).ok()?;
            KeywordValidator::new(&schema, self.draft, &Resolver::new(&schema))
        };
        self.keywords.get_or_init(make).as_ref().ok_or(Doubt::Unsupported)
    }
}

impl<'s> References<'s> for Resolver<'s> {
    fn targets_of(&self, schema: &Value) -> Vec<&'s Value> {
        let inside = |keyword| match self.resolve(schema, keyword, schema[keyword].as_str()?) {
            Target::Inside(target) => Some(target),
            Target::Outside(_) | Target::Missing { .. } => None,
        };
        REFERENCES.into_iter().filter_map(inside).collect()
    }

    fn all_targets(&self) -> Vec<&'s Value> {
        self.holders().flat_map(|holder| self.targets_of(holder)).collect()
    }
}

impl Validator for Library {
    fn prepare(&self) {
        if let Ok(keywords) = self.keywords() {
            keywords.prepare();
        }
    }

    fn accepts(&self, document: &Value, budget: &Budget) -> Result<bool, Doubt> {
        self.keywords()?.accepts(document, budget)
    }

    fn refusals(
        &self,
        document: &Value,
        _: Option<&Value>,
        _: Platform,
        budget: &Budget,
    ) -> Result<Vec<Refusal>, Doubt> {
        self.keywords()?.refusals(document, budget)
    }

    fn is_partial(&self) -> bool {
        self.is_partial
    }

    fn size(&self) -> usize {
        /// The compiled form takes a few times the text.
        const GROWTH: usize = 4;
        GROWTH * self.json.len()
    }
}
