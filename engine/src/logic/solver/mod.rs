//! Finds a JSON value that satisfies some terms and violates others, or proves that there is none.
//!
//! "Does the new version accept all that the old one does?" is the search for a value in `old ∧ ¬new`.
//! Each question may take a share of the budget, past which the answer is [`Answer::Unknown`].

mod arrays;
mod choices;
mod computed;
mod declarations;
mod evaluate;
mod index;
mod numbers;
mod objects;
mod regexes;
mod search;
mod strings;
mod symbols;

use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

pub use regexes::Regexes;

use self::choices::Choice;
use self::index::Indexes;
use crate::budget::{Budget, Exhausted, MIB, Memory};
use crate::logic::cel::Interpreter;
use crate::model::{Digest, JsonType, Node, Term, Terms};

/// So that one hard question leaves steps for the others. A step is about one term looked at.
const STEPS_PER_SEARCH: usize = 4_000_000;
/// Answers are forgotten once they take more than this.
const MAX_ANSWER_BYTES: usize = 32 * MIB;
const BYTES_PER_ANSWER: usize = 160;
const BYTES_PER_VALUE: usize = 200;
/// The most values in one answer. A shared type that is required twice at each level doubles it each time.
const MAX_VALUES: usize = 25_000;
/// Bounds the stack, counting nested values and case splits alike.
const MAX_DEPTH: usize = 400;

/// A term of either version, or one made for a question. Equal terms have one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

/// That a term holds, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Claim {
    term: TermId,
    holds: bool,
    /// It stems from the version that documents were written for, as opposed to the one they are put to.
    is_premise: bool,
}

impl Claim {
    pub fn premise(term: TermId) -> Self {
        Self { term, holds: true, is_premise: true }
    }

    pub fn violation(term: TermId) -> Self {
        Self { term, holds: false, is_premise: false }
    }

    /// The same claim about another term.
    fn on(self, term: TermId) -> Self {
        Self { term, ..self }
    }

    fn holding(self, holds: bool) -> Self {
        Self { holds, ..self }
    }

    fn negated(self) -> Self {
        self.holding(!self.holds)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Found(Value),
    Impossible,
    /// Neither, with a value that satisfies as much as was understood.
    Unknown(Value),
}

impl Answer {
    const OUT_OF_REACH: Self = Self::Unknown(Value::Null);

    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Found(value) | Self::Unknown(value) => Some(value),
            Self::Impossible => None,
        }
    }

    /// Keeps the better of two answers to one question, and says whether the search is over.
    fn improve(&mut self, other: Self) -> bool {
        if matches!((&*self, &other), (Self::Impossible, _) | (Self::Unknown(_), Self::Found(_))) {
            *self = other;
        }
        matches!(self, Self::Found(_))
    }

    fn sure_if(is_sure: bool, value: Value) -> Self {
        if is_sure { Self::Found(value) } else { Self::Unknown(value) }
    }
}

/// Which documents the premises are taken to allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Documents {
    /// All that are valid.
    Valid,
    /// Those that set no read-only value, and no key that only the other version declares.
    Written,
}

type Question = (Documents, Vec<Claim>);

pub struct Solver {
    terms: Vec<Rc<Term<TermId>>>,
    imported: HashMap<Digest, TermId>,
    made: HashMap<Rc<Term<TermId>>, TermId>,
    documents: Documents,
    /// Each with the limit that left it unknown.
    answers: HashMap<Question, (Answer, Option<Exhausted>)>,
    answer_bytes: usize,
    memory: Memory,
    /// Questions being answered, and whether an inner one has assumed them impossible.
    open: HashMap<Question, bool>,
    /// Questions found impossible, in order, so that those resting on a wrong assumption can be withdrawn.
    refuted: Vec<Question>,
    long_enums: HashMap<TermId, foldhash::HashSet<Value>>,
    indexes: Indexes,
    choices: HashMap<(Claim, JsonType), Rc<Choice>>,
    /// Whether a term holds for the value at an address.
    evaluated: HashMap<(TermId, usize), Option<bool>>,
    regexes: Regexes,
    interpreter: Interpreter,
    /// For the question at hand.
    steps_left: usize,
    /// The first limit that the question at hand has met.
    cut: Option<Exhausted>,
    depth: usize,
    budget: Budget,
}

impl Solver {
    pub fn new(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            terms: Vec::new(),
            imported: HashMap::default(),
            made: HashMap::default(),
            documents: Documents::Valid,
            answers: HashMap::default(),
            answer_bytes: 0,
            memory: budget.memory(),
            indexes: Indexes::default(),
            choices: HashMap::default(),
            evaluated: HashMap::default(),
            open: HashMap::default(),
            long_enums: HashMap::default(),
            refuted: Vec::new(),
            regexes: Regexes::default(),
            interpreter: Interpreter::new(budget),
            steps_left: 0,
            cut: None,
            depth: 0,
        }
    }
}

impl Terms for Solver {
    type Id = TermId;

    fn term(&mut self, term: Term<TermId>) -> TermId {
        let terms = &mut self.terms;
        *self.made.entry(Rc::new(term)).or_insert_with_key(|term| {
            terms.push(Rc::clone(term));
            TermId(terms.len() as u32 - 1)
        })
    }
}

impl Solver {
    /// Takes in a term of a schema, with all that it refers to.
    pub fn import<'a>(&mut self, root: Node<'a>) -> TermId {
        let placeholder = Rc::new(Term::TRUE);
        let mut pending: Vec<(Node, TermId)> = Vec::new();
        let mut id_of = |node: Node<'a>, terms: &mut Vec<_>, pending: &mut Vec<_>| {
            *self.imported.entry(*node.digest()).or_insert_with(|| {
                terms.push(Rc::clone(&placeholder));
                pending.push((node, TermId(terms.len() as u32 - 1)));
                TermId(terms.len() as u32 - 1)
            })
        };
        let id = id_of(root, &mut self.terms, &mut pending);
        while let Some((node, id)) = pending.pop() {
            let term = node.term().map(|child| id_of(node.at(child), &mut self.terms, &mut pending));
            self.terms[id.0 as usize] = Rc::new(term);
        }
        id
    }

    /// A small value that meets all `claims`.
    pub fn find(&mut self, claims: Vec<Claim>, documents: Documents) -> Answer {
        self.documents = documents;
        self.refuted.clear();
        self.begin(STEPS_PER_SEARCH);
        let answer = self.solve(claims);
        if !matches!(answer, Answer::Unknown(_)) {
            self.cut = None;
        }
        answer
    }

    /// Whether `value` satisfies `term`, if that can be told.
    pub fn satisfies(&mut self, term: TermId, value: &Value) -> Option<bool> {
        // It takes no longer than the term and the value are large, so it needs no limit of its own.
        self.begin(usize::MAX);
        let holds = self.evaluate(term, value);
        if holds.is_some() {
            self.cut = None;
        }
        holds
    }

    /// The limit that left the last question open, if one did.
    pub fn limit_met(&self) -> Option<Exhausted> {
        self.cut
    }

    fn begin(&mut self, steps: usize) {
        (self.steps_left, self.cut) = (steps, None);
        self.regexes.trim();
    }

    fn solve(&mut self, mut claims: Vec<Claim>) -> Answer {
        self.spend(claims.len());
        claims.sort_unstable();
        claims.dedup();
        let question = (self.documents, claims);
        if let Some((answer, cut)) = self.answers.get(&question).cloned() {
            self.cut = self.cut.or(cut);
            self.spend(answer.value().map_or(0, count_values));
            return answer;
        }
        // Values are finite, so the smallest answer never holds an answer to the same question.
        if let Some(is_assumed) = self.open.get_mut(&question) {
            *is_assumed = true;
            return Answer::Impossible;
        }
        self.open.insert(question.clone(), false);
        let refuted_before = self.refuted.len();
        let outer_cut = self.cut.take();
        let mut answer = self.deeper(|solver| solver.search(&question.1)).unwrap_or(Answer::OUT_OF_REACH);
        let size = answer.value().map_or(0, count_values);
        if size > MAX_VALUES {
            answer = self.give_up(MAX_VALUES, "values in one witness");
        }
        let is_unknown = matches!(answer, Answer::Unknown(_));
        let own_cut = if is_unknown { self.cut } else { None };
        self.cut = outer_cut.or(own_cut);

        let was_assumed = self.open.remove(&question) == Some(true);
        if answer == Answer::Impossible {
            self.refuted.push(question.clone());
        } else if was_assumed {
            for withdrawn in self.refuted.drain(refuted_before..) {
                self.answers.remove(&withdrawn);
            }
        }
        // What ran out of budget may well be answered for the next question.
        if self.steps_left > 0 || !is_unknown {
            self.make_room(
                BYTES_PER_ANSWER + size_of_val(&*question.1) + size.min(MAX_VALUES) * BYTES_PER_VALUE,
            );
            self.answers.insert(question, (answer.clone(), own_cut));
        }
        answer
    }

    fn make_room(&mut self, bytes: usize) {
        self.answer_bytes += bytes;
        if self.answer_bytes > MAX_ANSWER_BYTES || self.memory.grow(bytes).is_err() {
            self.answers.clear();
            (self.answer_bytes, self.memory) = (0, self.budget.memory());
        }
    }

    fn get(&self, id: TermId) -> Rc<Term<TermId>> {
        Rc::clone(&self.terms[id.0 as usize])
    }

    /// False once the question has had its share, or the budget is used up.
    fn spend(&mut self, steps: usize) -> bool {
        let steps = steps.min(self.steps_left);
        self.steps_left -= steps;
        if let Err(limit) = self.budget.spend(steps) {
            (self.steps_left, self.cut) = (0, Some(limit));
        } else if self.steps_left == 0 {
            self.cut = Some(Exhausted::Fixed { most: STEPS_PER_SEARCH, of: "steps for one search" });
        }
        self.steps_left > 0
    }

    fn note(&mut self, limit: Exhausted) {
        self.cut.get_or_insert(limit);
    }

    fn give_up(&mut self, most: usize, of: &'static str) -> Answer {
        self.note(Exhausted::Fixed { most, of });
        Answer::OUT_OF_REACH
    }

    /// Pays for what automata have grown by.
    fn pay_for_automata(&mut self) -> bool {
        let (steps, limit) = self.regexes.take_growth();
        self.cut = self.cut.or(limit);
        self.spend(steps)
    }

    /// Runs `work` one level down, unless the stack or the budget forbids it.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.note(Exhausted::Fixed { most: MAX_DEPTH, of: "levels of values and cases in one search" });
            return None;
        }
        if !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}

/// A long string counts as several.
pub fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        Value::String(text) => text.len() / size_of::<Value>(),
        _ => 0,
    }
}

/// The sizes that a string, array or object may have.
#[derive(Clone, Copy)]
struct Sizes {
    min: u64,
    max: u64,
}

impl Sizes {
    const ANY: Self = Self { min: 0, max: u64::MAX };

    /// Takes in a claim if it is about size.
    fn narrow(&mut self, term: &Term<TermId>, holds: bool) {
        match (term, holds) {
            (Term::MinSize(_, size), true) => self.min = self.min.max(*size),
            (Term::MaxSize(_, size), true) => self.max = self.max.min(*size),
            (Term::MaxSize(_, size), false) => self.min = self.min.max(size.saturating_add(1)),
            (Term::MinSize(_, 0), false) => *self = Self { min: u64::MAX, max: 0 },
            (Term::MinSize(_, size), false) => self.max = self.max.min(size - 1),
            _ => {}
        }
    }
}
