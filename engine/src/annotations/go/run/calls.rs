//! Calls: of code that is followed, of what is built in, and of code that is not read.

use super::heap::Item;
use super::members::Lookup;
use super::statements::Flow;
use super::value::{Call, Closure, Foreign, Method, Place, Region, Scope, Type, Value};
use super::{Machine, foreign, standard};
use crate::annotations::go::syntax::outline::Tokens;
use crate::annotations::go::syntax::{Body, Expr, Function, Invocation, Stmt};

/// A deeper call is not followed.
const MAX_CALLS: usize = 64;
/// How often a function is entered again where it is not known whether it is.
const UNCERTAIN_RECURSIONS: usize = 2;
/// A slice that is made longer than this is a buffer.
const MAX_MADE_LENGTH: i64 = 4096;

pub struct Frame<'a> {
    function: &'a Function<'a>,
    /// The region of its caller.
    region: Region,
    /// What the `return` statements that were reached give, joined.
    result: Option<Value<'a>>,
    exits: Exits,
    deferred: Vec<(Scope<'a>, Expr<'a>, Region)>,
}

/// The ways in which branches that may not have run have left. What follows those may not run either.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Exits {
    pub breaks: bool,
    pub continues: bool,
    pub returns: bool,
}

impl Exits {
    pub fn and(self, other: Self) -> Self {
        Self {
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }
}

impl<'a> Machine<'a> {
    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("statements run only within a function")
    }

    pub(super) fn exits(&mut self) -> &mut Exits {
        &mut self.frame().exits
    }

    pub(super) fn defer(&mut self, scope: Scope<'a>, call: Expr<'a>) {
        let region = self.region;
        self.frame().deferred.push((scope, call, region));
    }

    pub(super) fn give_back(&mut self, scope: Scope<'a>, expressions: &'a [Expr<'a>]) -> Flow<'a> {
        let Frame { function, region, result, .. } = *self.frame();
        let values = match expressions {
            [] => {
                function.results.iter().map(|result| self.evaluate(scope, Expr::Name(result.name))).collect()
            }
            _ => self.values(scope, expressions, function.results.len()),
        };
        let gives_error = function.results.last().is_some_and(|last| matches!(last.of, Expr::Name("error")))
            && values.last().is_some_and(|&error| match expressions.last() {
                Some(Expr::Name(_)) => !error.is_nil(),
                _ => foreign::is_new_error(error),
            });
        if gives_error && self.region != region {
            return Flow::Fail;
        }
        let value = match values[..] {
            [] => Value::Nil,
            [only] => only,
            _ => Value::Tuple(self.arena.alloc_slice_copy(&values)),
        };
        self.frame().result = Some(result.map_or(value, |earlier| self.join(earlier, value)));
        Flow::Return
    }

    pub(super) fn invoke(&mut self, scope: Scope<'a>, invocation: &'a Invocation<'a>) -> Value<'a> {
        // A method that a value does not have is called only on a way that is not taken.
        let Some(function) = self.callee(scope, invocation.function) else { return Value::Unknown };
        let mut arguments: Vec<_> =
            self.values(scope, invocation.arguments, 0).into_iter().map(Item::sure).collect();
        if invocation.is_spread
            && let Some(last) = arguments.pop()
        {
            arguments.extend(self.items(last.value));
        }
        self.apply(function, &arguments)
    }

    fn callee(&mut self, scope: Scope<'a>, function: Expr<'a>) -> Option<Value<'a>> {
        let Expr::Select(&base, name) = function else { return Some(self.evaluate(scope, function)) };
        if self.package_named(scope, base).is_some() {
            return Some(self.evaluate(scope, function));
        }
        let base = self.locate(scope, base);
        let (Lookup::Found(member) | Lookup::Unsure(member)) = self.lookup(base, name) else { return None };
        Some(match self.load(member).plain() {
            known @ (Value::Function(_) | Value::Foreign(_)) => known,
            _ => self.foreign_method(self.load(base), name),
        })
    }

    pub(super) fn foreign_method(&self, receiver: Value<'a>, name: &'a str) -> Value<'a> {
        Value::Foreign(self.arena.alloc(Foreign::Method(Method { receiver, name })))
    }

    /// How many parameters a function has, if it is read.
    pub fn arity(&self, function: Value<'a>) -> Option<usize> {
        let Value::Function(closure) = function.plain() else { return None };
        Some(closure.function.parameters.len())
    }

    /// Whether a function is read, and has no condition and no loop.
    pub fn is_straight(&mut self, function: Value<'a>) -> bool {
        let Value::Function(closure) = function.plain() else { return false };
        match closure.function.body {
            Body::Parsed(statements) => {
                let branches =
                    |statement: &Stmt| matches!(statement, Stmt::Block(_) | Stmt::Choice(_) | Stmt::Loop(_));
                !statements.iter().take_while(|_| self.spend(1)).any(branches)
            }
            Body::Text(text) => !Tokens::new(text)
                .take_while(|_| self.spend(1))
                .any(|token| ["if", "for", "switch"].contains(&token)),
        }
    }

    /// Parameters that get no argument are unknown.
    pub fn call(&mut self, function: Value<'a>, arguments: &[Value<'a>]) -> Value<'a> {
        self.apply(function, &arguments.iter().copied().map(Item::sure).collect::<Vec<_>>())
    }

    fn apply(&mut self, function: Value<'a>, arguments: &[Item<'a>]) -> Value<'a> {
        let known = match (function.plain(), arguments) {
            (Value::Function(closure), _) if self.is_followed(closure, arguments) => {
                let body = self.program.statements(closure.function.body);
                body.and_then(|body| self.nested(|machine| machine.enter(closure, body, arguments)))
            }
            (Value::Type(&to), [only]) => Some(self.convert(to, only.value)),
            (Value::Foreign(Foreign::Symbol(symbol)), _) if symbol.package.is_empty() => {
                self.built_in_call(symbol.name, arguments)
            }
            (Value::Foreign(&Foreign::Symbol(symbol)), _) => standard::function(self, symbol, arguments),
            (Value::Foreign(&Foreign::Method(method)), _) => foreign::method_result(self, method, arguments),
            _ => None,
        };
        known.unwrap_or_else(|| self.unfollowed(function.plain(), arguments))
    }

    fn is_followed(&self, closure: &Closure<'a>, arguments: &[Item<'a>]) -> bool {
        let is_data =
            |item: &Item| matches!(item.value.plain(), Value::Unknown | Value::Among(_) | Value::Foreign(_));
        let is_handle = |value: Value<'a>| match value {
            Value::Struct(within) => matches!(within.of, Type::Unknown),
            other => other.symbol().is_some() || matches!(other, Value::Function(_)),
        };
        let only_works_on_data = || {
            closure.scope.locals.is_none()
                && arguments.iter().any(is_data)
                && !arguments.iter().any(|item| self.holds(item.value, &is_handle))
        };
        self.frames.len() < MAX_CALLS && !(self.is_skimming && only_works_on_data())
    }

    fn unfollowed(&mut self, function: Value<'a>, arguments: &[Item<'a>]) -> Value<'a> {
        if !foreign::leaves_arguments_alone(function) {
            let receiver =
                function.method().map(|method| method.receiver).filter(|&receiver| self.is_own(receiver));
            for held in
                arguments.iter().map(|item| item.value).chain(receiver).filter(|value| value.has_parts())
            {
                self.disturb(held);
            }
        }
        let as_value = |item: &Item<'a>| {
            if item.is_sure { item.value } else { Value::Among(self.arena.alloc([item.value])) }
        };
        let arguments: Vec<_> = arguments.iter().map(as_value).collect();
        let call = Call { function, arguments: self.arena.alloc_slice_copy(&arguments) };
        self.foreign_calls.push(call);
        Value::Foreign(self.arena.alloc(Foreign::Result(call)))
    }

    /// Whether a method of it that is not followed may be the provider's own code.
    fn is_own(&self, receiver: Value<'a>) -> bool {
        match self.pointee(receiver) {
            Value::Struct(within) => matches!(within.of, Type::Declared(_)),
            other => matches!(other, Value::Among(_) | Value::Named((Type::Declared(_), _))),
        }
    }

    fn enter(&mut self, closure: &'a Closure<'a>, body: &'a [Stmt<'a>], arguments: &[Item<'a>]) -> Value<'a> {
        let Closure { function, mut scope } = *closure;
        let region = self.region;
        let is_uncertain_self =
            |frame: &&Frame| std::ptr::eq(frame.function, function) && frame.region != region;
        if self.frames.iter().filter(is_uncertain_self).count() >= UNCERTAIN_RECURSIONS {
            return Value::Unknown;
        }
        self.spend(function.parameters.len() + function.results.len());
        for (index, parameter) in function.parameters.iter().enumerate() {
            let value = match arguments.get(index..) {
                Some([]) if parameter.is_variadic => Value::Nil,
                Some(rest) if parameter.is_variadic => self.new_slice(rest.iter().copied()),
                Some([argument, ..]) => argument.value,
                _ => Value::Unknown,
            };
            self.infer(&mut scope, function, parameter, value);
            self.bind(&mut scope, parameter.name, value);
        }
        for result in function.results.iter().filter(|result| !result.name.is_empty()) {
            let of = self.type_of(closure.scope, result.of);
            let zero = self.zero(of);
            self.bind(&mut scope, result.name, zero);
        }
        self.frames.push(Frame {
            function,
            region,
            result: None,
            exits: Exits::default(),
            deferred: Vec::new(),
        });
        self.block(scope, body);
        while let Some((scope, call, region)) = self.frame().deferred.pop() {
            self.region = region;
            self.evaluate(scope, call);
        }
        self.region = region;
        self.frames.pop().and_then(|frame| frame.result).unwrap_or(Value::Unknown)
    }

    fn built_in_call(&mut self, name: &str, arguments: &[Item<'a>]) -> Option<Value<'a>> {
        let (first, rest) = arguments.split_first()?;
        let (first, second) = (first.value, rest.first().map(|item| item.value));
        Some(match (name, first.plain()) {
            ("append", _) => {
                let longer = self.append(first, rest.to_vec());
                if let Value::Named(&(of, _)) = first { self.named(of, longer) } else { longer }
            }
            ("len", _) => self.length(first).map_or(Value::Unknown, |length| Value::Int(length as i64)),
            ("make", _) => self.make(self.as_type(first), second),
            ("new", _) => {
                let value = match self.as_type(first) {
                    Type::Unknown => first,
                    of @ Type::Foreign(_) => self.new_struct(of, &[]),
                    of => self.zero(of),
                };
                self.pointer_to(value)
            }
            ("delete", Value::Map(map)) => {
                self.delete(map, second?);
                Value::Nil
            }
            ("copy", Value::Slice(target)) => {
                match self.sure_items(second?) {
                    Some(items) => {
                        let places = (0..self.sure_length(target)).map(|index| Place::Item(target, index));
                        places.zip(items).for_each(|(place, item)| self.store(place, item));
                    }
                    None => self.forget_items(target),
                }
                Value::Unknown
            }
            _ => return None,
        })
    }

    fn length(&mut self, value: Value<'a>) -> Option<usize> {
        match value.plain() {
            Value::Slice(slice) => (self.sure_length(slice) == slice.length).then_some(slice.length),
            Value::Map(_) => {
                let entries = self.entries(value);
                (!entries.is_open && entries.known.iter().all(|(_, item)| item.is_sure))
                    .then_some(entries.known.len())
            }
            _ => value.text().map(str::len),
        }
    }

    fn make(&mut self, of: Type<'a>, size: Option<Value<'a>>) -> Value<'a> {
        let made = match (self.underlying(of), size.map(Value::int)) {
            (Type::Map(_), _) | (_, None) => Value::Map(self.new_map()),
            (Type::Slice(&inner), Some(Some(length @ 0..=MAX_MADE_LENGTH))) => {
                let zero = self.zero(inner);
                self.slice_of((0..length).map(|_| zero))
            }
            _ => Value::Unknown,
        };
        self.named(of, made)
    }
}
