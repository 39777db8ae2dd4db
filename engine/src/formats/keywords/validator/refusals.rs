//! The `jsonschema` crate's errors as refusals, each at the place that is at fault and without the value.

use std::ptr;
use std::rc::Rc;

use foldhash::HashSet;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::metered::Instance;
use super::pieces::{self, AS_WRITTEN};
use super::{ROOT, run::Run};
use crate::model::{Invalidity, Path, Reason, Refusal, Segment};

const BYTES_PER_FAULT: usize = 200;
/// Explaining a piece takes as much of the stack as this many keywords do.
const LEVELS_PER_PIECE: usize = 2;

pub fn of_document(document: Instance) -> Vec<Refusal> {
    let run = document.run;
    if run.holds(ROOT, document) {
        return Vec::new();
    }
    let mut listing =
        Listing { run, visited: HashSet::default(), told: HashSet::default(), refusals: Vec::new() };
    listing.add(&run.faults(ROOT, document), &Path::ROOT);
    if listing.refusals.is_empty() {
        // Only references that go round in a circle leave nothing to point at.
        return vec![Refusal::invalid(Path::ROOT, Invalidity::NoAlternative)];
    }
    listing.refusals
}

/// What one schema holds against one value. Those of another piece are shared, however many ways lead to them.
#[derive(Default)]
pub struct Faults {
    /// Each at its path from the value that the piece is held against.
    found: Vec<(Path, Fault)>,
    /// How many keywords fail, where a choice counts as one.
    count: usize,
    is_mistyped: bool,
    is_unlisted: bool,
    /// A constant one level down is what tells alternatives apart.
    has_other_tag: bool,
}

enum Fault {
    Own(Reason),
    OfPiece(Rc<Faults>),
}

impl Faults {
    pub fn of(errors: &[ValidationError], top: Instance) -> Self {
        Self::at_depth(0, errors, top)
    }

    /// The errors of a schema for a value that lies `depth` steps below `top`.
    fn at_depth(depth: usize, errors: &[ValidationError], top: Instance) -> Self {
        let mut faults = Self::default();
        for error in errors {
            let (place, value) = locate(error, top.value);
            let below = place.len() - depth;
            if let Kind::Custom { message, .. } = error.kind()
                && let Some(piece) = pieces::number(message)
            {
                let run = top.run;
                let inner = run.deeper(LEVELS_PER_PIECE, || run.faults(piece, Instance::new(value, run)));
                faults.note(&inner, below);
                faults.found.push((place, Fault::OfPiece(inner)));
            } else {
                faults.note(&Self::nature_of(error), below);
                faults.explain(error, (place, value), top);
            }
        }
        faults
    }

    fn nature_of(error: &ValidationError) -> Self {
        Self {
            count: 1,
            is_mistyped: matches!(error.kind(), Kind::Type { .. }),
            is_unlisted: matches!(error.kind(), Kind::Constant { .. } | Kind::Enum { .. }),
            ..Self::default()
        }
    }

    /// Takes in what tells how well an alternative fits, from faults that lie this far `below`.
    fn note(&mut self, other: &Self, below: usize) {
        self.count = self.count.saturating_add(other.count);
        self.is_mistyped |= below == 0 && other.is_mistyped;
        self.is_unlisted |= below == 0 && other.is_unlisted;
        self.has_other_tag |= below == 0 && other.has_other_tag || below == 1 && other.is_unlisted;
    }

    fn explain(&mut self, error: &ValidationError, (place, value): (Path, &Value), top: Instance) {
        let mut add = |place, reason| self.found.push((place, Fault::Own(reason)));
        match error.kind() {
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                top.run.spend(unexpected.len() * (1 + place.len()));
                unexpected.iter().for_each(|name| add(place.field(name), Reason::UnknownKey));
            }
            Kind::Required { property: Value::String(name) } => add(place.field(name), Reason::Missing),
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                let alternatives = context.iter().map(|errors| Self::at_depth(place.len(), errors, top));
                match intended(alternatives) {
                    Some(intended) => self.found.extend(intended.found),
                    None => add(place, Reason::Invalid(Invalidity::NoAlternative)),
                }
            }
            _ => add(place, Reason::Invalid(Invalidity::Described(predicate(error, value)))),
        }
    }

    /// About how much memory it takes, apart from what it shares.
    pub fn bytes(&self) -> usize {
        let own = |(place, fault): &(Path, Fault)| match fault {
            Fault::Own(reason) => bytes(place, reason),
            Fault::OfPiece(_) => BYTES_PER_FAULT,
        };
        self.found.iter().map(own).sum()
    }
}

/// The alternative that the author most likely meant.
fn intended(alternatives: impl Iterator<Item = Faults>) -> Option<Faults> {
    alternatives
        .filter(|faults| !faults.is_mistyped)
        .min_by_key(|faults| (faults.has_other_tag, faults.count))
}

fn predicate(error: &ValidationError, value: &Value) -> String {
    let excluded =
        |schema: &Value| schema[AS_WRITTEN].as_str().map_or_else(|| schema.to_string(), str::to_owned);
    match error.kind() {
        Kind::AdditionalItems { limit } => {
            format!("has {} items, where {limit} are allowed", value.as_array().map_or(0, Vec::len))
        }
        Kind::Not { schema } => format!("{} is not allowed for it", excluded(schema)),
        Kind::PropertyNames { error } if let Kind::Not { schema } = error.kind() => {
            format!("{} is not allowed for {}", excluded(schema), error.instance())
        }
        _ => error.masked_with("").to_string().trim().replace("  ", " it "),
    }
}

/// A pointer does not tell an index from a key made of digits, so the document has to.
fn locate<'v>(error: &ValidationError, mut value: &'v Value) -> (Path, &'v Value) {
    let key = |token: &str| match token.parse() {
        Ok(index) if value.is_array() => {
            value = &value[index];
            Segment::Index(index)
        }
        _ => {
            let name = token.replace("~1", "/").replace("~0", "~");
            value = &value[&name];
            Segment::Field(name.into())
        }
    };
    (error.instance_path().as_str().split('/').skip(1).map(key).collect(), value)
}

fn bytes(place: &Path, reason: &Reason) -> usize {
    let segment = |segment: &Segment| size_of::<Segment>() + segment.name().map_or(0, str::len);
    let text = if let Reason::Invalid(Invalidity::Described(text)) = reason { text.len() } else { 0 };
    BYTES_PER_FAULT + place.iter().map(segment).sum::<usize>() + text
}

/// Faults as refusals, each once.
struct Listing<'r> {
    run: &'r Run<'r>,
    visited: HashSet<*const Faults>,
    told: HashSet<(Path, Reason)>,
    refusals: Vec<Refusal>,
}

impl Listing<'_> {
    fn add(&mut self, faults: &Faults, top: &Path) {
        if !self.visited.insert(ptr::from_ref(faults)) {
            return;
        }
        let run = self.run;
        for (below, fault) in &faults.found {
            let place = top.join(below);
            run.spend(1 + place.len());
            match fault {
                Fault::OfPiece(inner) => run.deeper(1, || self.add(inner, &place)),
                Fault::Own(reason) if self.told.insert((place.clone(), reason.clone())) => {
                    run.keep(bytes(&place, reason));
                    self.refusals.push(Refusal::new(place, reason.clone()));
                }
                Fault::Own(_) => {}
            }
        }
    }
}
