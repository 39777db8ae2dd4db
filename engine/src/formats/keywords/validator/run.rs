//! One document's way through the pieces of a schema.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use foldhash::HashMap;
use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Map, Value};

use super::metered::{Instance, Metered};
use super::refusals::Faults;
use super::{Compiled, KeywordValidator, pieces};
use crate::budget::{Budget, Exhausted, Memory};
use crate::model::Doubt;

/// Bounds the stack. A reference counts as a level, and so does each keyword around it.
const MAX_DEPTH: usize = 2000;
/// A result that took fewer steps is cheaper to work out again than to keep.
const WORTH_KEEPING: usize = 200;
const BYTES_PER_RESULT: usize = 64;

/// The number of a piece, and the address of a value.
type Visit = (usize, usize);

pub struct Run<'r> {
    validator: &'r KeywordValidator,
    budget: &'r Budget,
    /// For what lasts as long as the run, and for the errors of the pieces at hand.
    kept: RefCell<Memory>,
    errors: RefCell<Memory>,
    open: RefCell<Vec<Visit>>,
    depth: Cell<usize>,
    verdicts: RefCell<HashMap<Visit, bool>>,
    faults: RefCell<HashMap<Visit, Rc<Faults>>>,
}

/// Ends the run. The crate has no way to be stopped, so this unwinds through it, without being a panic.
pub fn abandon(doubt: impl Into<Doubt>) -> ! {
    resume_unwind(Box::new(doubt.into()))
}

impl Run<'_> {
    pub fn start<T>(
        validator: &KeywordValidator,
        budget: &Budget,
        work: impl FnOnce(&Run) -> T,
    ) -> Result<T, Doubt> {
        let mut kept = budget.memory();
        kept.grow(validator.patterns.bytes)?;
        let run = Run {
            validator,
            budget,
            kept: kept.into(),
            errors: budget.memory().into(),
            open: RefCell::default(),
            depth: Cell::new(0),
            verdicts: RefCell::default(),
            faults: RefCell::default(),
        };
        catch_unwind(AssertUnwindSafe(|| work(&run)))
            .map_err(|cause| *cause.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
    }

    pub fn spend(&self, steps: usize) {
        self.budget.spend(steps).unwrap_or_else(|limit| abandon(limit));
    }

    /// Takes memory until the piece at hand is explained.
    pub fn hold(&self, bytes: usize) {
        self.errors.borrow_mut().grow(bytes).unwrap_or_else(|limit| abandon(limit));
    }

    /// Takes memory until the run ends.
    pub fn keep(&self, bytes: usize) {
        self.kept.borrow_mut().grow(bytes).unwrap_or_else(|limit| abandon(limit));
    }

    pub fn holds(&self, piece: usize, instance: Instance) -> bool {
        // A reference that comes back to the same value demands nothing more of it.
        let is_circular = (self.open.borrow().iter().rev())
            .take_while(|(_, address)| *address == instance.address)
            .inspect(|_| self.spend(1))
            .any(|&(open, _)| open == piece);
        is_circular
            || self.remembered(&self.verdicts, piece, instance, |compiled| (compiled.is_valid(instance), 0))
    }

    /// Why a piece does not hold.
    pub fn faults(&self, piece: usize, instance: Instance) -> Rc<Faults> {
        self.remembered(&self.faults, piece, instance, |compiled| {
            self.spend(self.validator.piece(piece).bulk);
            let outer = self.errors.replace(self.budget.memory());
            let errors: Vec<_> = compiled.iter_errors(instance).collect();
            let faults = Faults::of(&errors, instance);
            self.errors.replace(outer);
            let bytes = faults.bytes();
            self.hold(bytes);
            (Rc::new(faults), bytes)
        })
    }

    /// Runs `work` this many levels further down.
    pub fn deeper<T>(&self, levels: usize, work: impl FnOnce() -> T) -> T {
        let outer = self.depth.replace(self.depth.get() + levels);
        if self.depth.get() > MAX_DEPTH {
            abandon(Exhausted::Fixed { most: MAX_DEPTH, of: "levels of references and keywords" });
        }
        let result = work();
        self.depth.set(outer);
        result
    }

    /// `work` gives a result, and the bytes that it takes to keep.
    fn remembered<T: Clone>(
        &self,
        results: &RefCell<HashMap<Visit, T>>,
        piece: usize,
        instance: Instance,
        work: impl FnOnce(&Compiled) -> (T, usize),
    ) -> T {
        let visit = (piece, instance.address);
        self.spend(1);
        if let Some(known) = results.borrow().get(&visit) {
            return known.clone();
        }
        let spent_before = self.budget.steps_spent();
        self.open.borrow_mut().push(visit);
        let (result, bytes) = work(self.enter(piece, instance));
        self.open.borrow_mut().pop();
        if self.budget.steps_spent() - spent_before >= WORTH_KEEPING {
            self.keep(BYTES_PER_RESULT + bytes);
            results.borrow_mut().insert(visit, result.clone());
        }
        result
    }

    fn enter(&self, piece: usize, instance: Instance) -> &Compiled {
        for pattern in &self.validator.piece(piece).key_patterns {
            let keys = instance.value.as_object().into_iter().flat_map(Map::keys);
            keys.for_each(|key| pattern.pay_for(key, self));
        }
        self.validator.compiled(piece).unwrap_or_else(|| abandon(Doubt::Unsupported))
    }
}

/// The keyword that leads to another piece. Its error only names that piece, to be explained if it matters.
pub struct Follow {
    piece: usize,
    levels: usize,
}

impl Follow {
    pub fn new(address: &Value, place: &Location) -> Option<Self> {
        Some(Self { piece: pieces::number(address.as_str()?)?, levels: place.segments().count() })
    }
}

impl<'i> Keyword<'i, Metered> for Follow {
    fn is_valid(&self, instance: Instance<'i>) -> bool {
        instance.run.deeper(self.levels, || instance.run.holds(self.piece, instance))
    }

    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        let run = instance.run;
        if self.is_valid(instance) {
            Ok(())
        } else if instance.is_key {
            // A key is no value of the document, so there is no coming back to it.
            run.deeper(self.levels, || run.enter(self.piece, instance).validate(instance))
        } else {
            Err(ValidationError::custom(pieces::address(self.piece)))
        }
    }
}
