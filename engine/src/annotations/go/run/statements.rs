//! Runs statements, and every branch that may be taken.

use super::calls::Exits;
use super::heap::Item;
use super::operators::any;
use super::value::{Place, Scope, Value};
use super::{Machine, foreign};
use crate::annotations::go::syntax::{Choice, Expr, Head, Loop, Stmt, Subject};

/// After this many, a loop is taken to go on for an unknown time.
const MAX_ROUNDS: usize = 10_000;
/// Such a loop runs once to make unknown what it changes, and once more to pass that on.
const UNCERTAIN_ROUNDS: usize = 2;

/// How a statement ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow<'a> {
    Next,
    Break(Option<&'a str>),
    Continue(Option<&'a str>),
    Return,
    /// With an error or a panic. A provider that gave a dump did not take this way.
    Fail,
}

impl<'a> Machine<'a> {
    pub(super) fn block(&mut self, mut scope: Scope<'a>, statements: &'a [Stmt<'a>]) -> Flow<'a> {
        for statement in statements {
            let flow = self.nested(|machine| machine.statement(&mut scope, *statement)).unwrap_or(Flow::Fail);
            if flow != Flow::Next {
                return flow;
            }
        }
        Flow::Next
    }

    fn statement(&mut self, scope: &mut Scope<'a>, statement: Stmt<'a>) -> Flow<'a> {
        match statement {
            Stmt::Expr(expression) => {
                let result = self.evaluate(*scope, expression);
                if result.named_call().is_some_and(|(function, _)| foreign::never_returns(function)) {
                    return Flow::Fail;
                }
            }
            Stmt::Declare(variables) => self.declare(scope, variables),
            Stmt::Type { name, of, is_alias } => {
                let declared = self.declared_type(*scope, name, of, is_alias);
                self.bind(scope, name, declared);
            }
            Stmt::Assign { targets, values } => {
                let values = self.values(*scope, values, targets.len());
                targets.iter().zip(values).for_each(|(target, value)| self.assign(*scope, *target, value));
            }
            Stmt::Return(values) => return self.give_back(*scope, values),
            Stmt::Block(statements) => return self.block(*scope, statements),
            Stmt::Choice(choice) if matches!(choice.subject, Subject::Condition) => {
                return self.choose(*scope, choice);
            }
            Stmt::Choice(choice) => return self.switch(*scope, choice),
            Stmt::Loop(repetition) => return self.repeat(*scope, repetition),
            Stmt::Break(label) => return Flow::Break(label),
            Stmt::Continue(label) => return Flow::Continue(label),
            Stmt::Defer(call) => self.defer(*scope, call),
            Stmt::Function(_) => {}
        }
        Flow::Next
    }

    fn assign(&mut self, scope: Scope<'a>, target: Expr<'a>, value: Value<'a>) {
        if matches!(target, Expr::Name("_")) {
            return;
        }
        let place = self.locate(scope, target);
        if let Place::Temporary(Value::Among(&[within])) = place
            && let Value::Slice(slice) = within.plain()
        {
            self.disturb(within);
            return self.forget_items(slice);
        }
        self.store(place, value);
    }

    /// Runs statements that may not run. If they leave, so that what follows may not run either, that is noted.
    fn branch(&mut self, scope: Scope<'a>, statements: &'a [Stmt<'a>]) {
        let flow = self.perhaps(|machine| machine.block(scope, statements));
        let exits = self.exits();
        match flow {
            Flow::Break(None) => exits.breaks = true,
            Flow::Continue(None) => exits.continues = true,
            Flow::Return | Flow::Break(_) | Flow::Continue(_) => exits.returns = true,
            Flow::Next | Flow::Fail => {}
        }
        if *exits != Exits::default() {
            self.enter_region();
        }
    }

    fn choose(&mut self, mut scope: Scope<'a>, choice: &'a Choice<'a>) -> Flow<'a> {
        let (value, is_by_type) = match choice.subject {
            Subject::Condition => (Value::Bool(true), false),
            Subject::Value(value) => (self.evaluate(scope, value), false),
            Subject::TypeOf { value, alias } => {
                let value = self.evaluate(scope, value);
                self.bind(&mut scope, alias, value);
                (value, true)
            }
        };
        let (mut last, mut is_certain) = (choice.otherwise, true);
        for case in choice.cases {
            match any(case.tests.iter().map(|test| self.is_case(scope, value, *test, is_by_type))) {
                Some(true) => {
                    last = case.body;
                    break;
                }
                Some(false) => {}
                None => {
                    is_certain = false;
                    self.branch(scope, case.body);
                }
            }
        }
        if is_certain {
            return self.block(scope, last);
        }
        self.branch(scope, last);
        Flow::Next
    }

    fn switch(&mut self, scope: Scope<'a>, choice: &'a Choice<'a>) -> Flow<'a> {
        let (region, outer) = (self.region, std::mem::take(self.exits()));
        let flow = self.choose(scope, choice);
        let inner = Exits { breaks: false, ..*self.exits() };
        if inner == Exits::default() {
            self.region = region;
        }
        *self.exits() = outer.and(inner);
        if flow == Flow::Break(None) { Flow::Next } else { flow }
    }

    fn repeat(&mut self, scope: Scope<'a>, repetition: &'a Loop<'a>) -> Flow<'a> {
        let (region, outer) = (self.region, std::mem::take(self.exits()));
        let flow = match repetition.head {
            Head::While { condition, update } => self.repeat_while(scope, repetition, condition, update),
            Head::Range { targets, are_assigned, over } => {
                self.range(scope, repetition, targets, are_assigned, over)
            }
        };
        let inner = Exits { returns: self.exits().returns, ..Exits::default() };
        if !inner.returns {
            self.region = region;
        }
        *self.exits() = outer.and(inner);
        flow.unwrap_or(Flow::Next)
    }

    /// Runs a loop's body once. The result says how the loop ends, if it does.
    fn round(&mut self, scope: Scope<'a>, repetition: &'a Loop<'a>, is_sure: bool) -> Option<Flow<'a>> {
        let region = self.region;
        let flow = if is_sure {
            self.block(scope, repetition.body)
        } else {
            self.branch(scope, repetition.body);
            Flow::Next
        };
        self.exits().continues = false;
        if *self.exits() == Exits::default() {
            self.region = region;
        }
        let is_own = |label: Option<&str>| label.is_none() || label == repetition.label;
        match flow {
            _ if !self.spend(1) => Some(Flow::Fail),
            Flow::Next => None,
            Flow::Continue(label) if is_own(label) => None,
            Flow::Break(label) if is_own(label) => Some(Flow::Next),
            flow => Some(flow),
        }
    }

    fn repeat_while(
        &mut self,
        scope: Scope<'a>,
        repetition: &'a Loop<'a>,
        condition: Expr<'a>,
        update: &'a [Stmt<'a>],
    ) -> Option<Flow<'a>> {
        for _ in 0..MAX_ROUNDS {
            match self.evaluate(scope, condition).truth() {
                Some(false) => return None,
                Some(true) if *self.exits() == Exits::default() => {}
                _ => break,
            }
            if let Some(end) = self.round(scope, repetition, true) {
                return Some(end);
            }
            self.block(scope, update);
        }
        for _ in 0..UNCERTAIN_ROUNDS {
            self.round(scope, repetition, false);
            self.branch(scope, update);
        }
        None
    }

    fn range(
        &mut self,
        scope: Scope<'a>,
        repetition: &'a Loop<'a>,
        targets: &'a [Expr<'a>],
        are_assigned: bool,
        over: Expr<'a>,
    ) -> Option<Flow<'a>> {
        let over = self.evaluate(scope, over);
        self.rounds_over(over).into_iter().find_map(|(key, item)| {
            let mut inner = scope;
            for (&target, value) in targets.iter().zip([key, item.value]) {
                match target {
                    Expr::Name(name) if !are_assigned => self.bind(&mut inner, name, value),
                    _ => self.assign(scope, target, value),
                }
            }
            self.round(inner, repetition, item.is_sure)
        })
    }

    /// The two variables of each round.
    fn rounds_over(&mut self, over: Value<'a>) -> Vec<(Value<'a>, Item<'a>)> {
        let unknown = |value| (Value::Unknown, Item::maybe(value));
        match over.plain() {
            Value::Nil => Vec::new(),
            Value::Int(count) if count <= MAX_ROUNDS as i64 => {
                self.spend(usize::try_from(count).unwrap_or_default());
                (0..count).map(|index| (Value::Int(index), Item::sure(Value::Nil))).collect()
            }
            Value::Slice(_) if foreign::is_sequence(over) => {
                self.items(over).into_iter().map(|item| (item.value, item)).collect()
            }
            Value::Slice(slice) => {
                let sure = self.sure_length(slice);
                let index =
                    |index: usize| if index < sure { Value::Int(index as i64) } else { Value::Unknown };
                self.items(over).into_iter().enumerate().map(|(at, item)| (index(at), item)).collect()
            }
            Value::Map(_) => {
                let entries = self.entries(over);
                entries.is_open.then(|| unknown(Value::Unknown)).into_iter().chain(entries.known).collect()
            }
            among @ Value::Among(_) => vec![unknown(among); UNCERTAIN_ROUNDS],
            _ => vec![unknown(Value::Unknown); UNCERTAIN_ROUNDS],
        }
    }
}
