//! The `jsonschema` crate, held to a budget.
//!
//! Left to itself, the crate explains a refusal by trying every way through every reference, and cannot be stopped. So
//! a schema is cut into `pieces` that hold no reference, and the crate judges one piece at a time. A `run` joins them,
//! and remembers what a piece made of a value. The crate sees the document only as `metered` values.

mod metered;
mod patterns;
mod pieces;
mod refusals;
mod run;

use std::sync::{Arc, OnceLock};

use jsonschema::{Draft, Keyword, Registry, ValidationError};
use serde_json::Value;

use self::metered::{Instance, Metered};
use self::patterns::Patterns;
use self::pieces::{FOLLOW, Piece};
pub use self::pieces::{NoReferences, References};
use self::run::Run;
use crate::budget::Budget;
use crate::model::{Doubt, Refusal};

const ROOT: usize = 0;

type Compiled = jsonschema::Validator<Metered>;

pub struct KeywordValidator {
    draft: Draft,
    /// Each is compiled when a document first reaches it.
    pieces: Vec<(Piece, OnceLock<Option<Compiled>>)>,
    patterns: Arc<Patterns>,
    /// Where `unevaluatedProperties` and `unevaluatedItems` look into other pieces.
    registry: Option<Registry<'static>>,
}

impl KeywordValidator {
    pub fn new<'s>(schema: &'s Value, draft: Draft, references: &impl References<'s>) -> Option<Self> {
        let cut = pieces::cut(schema, draft, references);
        let mut registry = None;
        if cut.has_unevaluated {
            let named =
                (0..).zip(&cut.pieces).map(|(number, piece)| (pieces::address(number), piece.json.clone()));
            registry = Some(Registry::new().draft(draft).extend(named).ok()?.prepare().ok()?);
        }
        let pieces = cut.pieces.into_iter().map(|piece| (piece, OnceLock::new())).collect();
        Some(Self { draft, pieces, patterns: Arc::new(cut.patterns), registry })
    }

    /// Does ahead of time what the first document would wait for.
    pub fn prepare(&self) {
        self.compiled(ROOT);
    }

    pub fn accepts(&self, document: &Value, budget: &Budget) -> Result<bool, Doubt> {
        Run::start(self, budget, |run| run.holds(ROOT, Instance::new(document, run)))
    }

    pub fn refusals(&self, document: &Value, budget: &Budget) -> Result<Vec<Refusal>, Doubt> {
        Run::start(self, budget, |run| refusals::of_document(Instance::new(document, run)))
    }

    fn piece(&self, number: usize) -> &Piece {
        &self.pieces[number].0
    }

    fn compiled(&self, number: usize) -> Option<&Compiled> {
        let (piece, compiled) = &self.pieces[number];
        compiled.get_or_init(|| self.compile(piece)).as_ref()
    }

    fn compile(&self, piece: &Piece) -> Option<Compiled> {
        let patterns = Arc::clone(&self.patterns);
        let mut options = jsonschema::options_for::<Metered>()
            .with_draft(self.draft)
            .with_pattern_cache(patterns.cache.clone())
            .with_keyword(FOLLOW, |_, address, place| own(run::Follow::new(address, &place)))
            .with_keyword("$ref", |_, address, place| own(run::Follow::new(address, &place)))
            .with_keyword("pattern", move |_, source, _| own(patterns.keyword(source)))
            .offline();
        if let Some(registry) = &self.registry {
            options = options.with_registry(registry);
        }
        options.build(&piece.json).ok()
    }
}

type OwnKeyword = Box<dyn for<'i> Keyword<'i, Metered>>;

fn own<'a>(
    keyword: Option<impl for<'i> Keyword<'i, Metered> + 'static>,
) -> Result<OwnKeyword, ValidationError<'a>> {
    Ok(Box::new(keyword.ok_or_else(|| ValidationError::custom("its value is malformed"))?))
}
