//! Matches patterns for a run, which pays for each search and for its backtracking.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Keyword, PatternCache, PatternOptions, ValidationError};
use serde_json::{Value, json};

use super::metered::{Instance, Metered};
use super::run::{Run, abandon};
use crate::budget::Exhausted;
use crate::logic::dialect::in_rust_syntax;
use crate::logic::pattern_size::PatternSize;
use crate::model::Doubt;

const MAX_BACKTRACKS: usize = 1_000_000;
/// The engine does not say how far it went back. So it is given more room each time, and all that is paid for.
const ALLOWANCES: [usize; 3] = [100, 10_000, MAX_BACKTRACKS];

#[derive(Default)]
pub struct Patterns {
    by_source: HashMap<String, Arc<Pattern>>,
    /// What all of them take once they are compiled.
    pub bytes: usize,
    pub cache: PatternCache,
}

impl Patterns {
    pub fn add(&mut self, source: &str) -> Arc<Pattern> {
        let pattern = self.by_source.entry(source.to_owned()).or_insert_with(|| {
            let size = PatternSize::of(source);
            self.bytes += size.bytes();
            let cache = self.cache.clone();
            Arc::new(Pattern { source: source.to_owned(), size, cache, compiled: Default::default() })
        });
        Arc::clone(pattern)
    }

    pub fn keyword(&self, source: &Value) -> Option<PatternKeyword> {
        self.by_source.get(source.as_str()?).cloned().map(PatternKeyword)
    }
}

pub struct Pattern {
    source: String,
    size: PatternSize,
    cache: PatternCache,
    /// One for each allowance.
    compiled: [OnceLock<Option<jsonschema::Validator>>; ALLOWANCES.len()],
}

impl Pattern {
    /// Pays for a search of `key` that the crate is about to make.
    pub fn pay_for(&self, key: &str, run: &Run) {
        if self.size.backtracks {
            self.matches(&key.into(), run);
        }
        run.spend(self.size.steps_for(key));
    }

    fn matches(&self, value: &Value, run: &Run) -> bool {
        let Value::String(text) = value else { return true };
        for (compiled, allowance) in self.compiled.iter().zip(ALLOWANCES) {
            let allowance = self.size.backtracks.then_some(allowance);
            run.spend(self.size.steps_for(text).saturating_add(allowance.unwrap_or(0)));
            let Some(compiled) = compiled.get_or_init(|| self.compile(allowance)) else {
                abandon(Doubt::Unsupported)
            };
            match compiled.validate(value) {
                Err(error) if matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. }) => {}
                outcome => return outcome.is_ok(),
            }
        }
        abandon(Exhausted::Fixed { most: MAX_BACKTRACKS, of: "backtracking steps for one pattern" })
    }

    /// The crate takes fewer spellings of a pattern than real schemas have.
    fn compile(&self, allowance: Option<usize>) -> Option<jsonschema::Validator> {
        let mut options = jsonschema::options().with_pattern_cache(self.cache.clone());
        if let Some(allowance) = allowance {
            options = options.with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(allowance));
        }
        let build = |pattern: &str| options.build(&json!({"pattern": pattern})).ok();
        build(&self.source).or_else(|| build(&in_rust_syntax(&self.source)))
    }
}

pub struct PatternKeyword(Arc<Pattern>);

impl<'i> Keyword<'i, Metered> for PatternKeyword {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        self.0.matches(instance.value, instance.run)
    }

    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        let subject = if instance.is_key { instance.value.to_string() } else { String::new() };
        instance.run.hold(self.0.source.len());
        Err(ValidationError::custom(format!("{subject} does not match \"{}\"", self.0.source)))
    }
}
