//! Runs a module for the arguments of a call, as far as they are known.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::parts::{Instances, Part, Parts};
use crate::budget::Budget;
use crate::formats::terraform::evaluation::{Evaluator, Meter, Scope, Sequence, Type, Value, evaluate};
use crate::formats::terraform::syntax::Expression;
use crate::model::module::{Address, Argument, Arguments, Code, Key, Object, Step};
use crate::model::{Invalidity, Mistype, Name, Path, Reason, Refusal};

/// Beyond these, the instances of a block are not told apart.
const MAX_KEYS: usize = 256;
const MAX_OBJECTS: usize = 20_000;

/// What the names in one instance of a module stand for. Whatever a provider or a child gives is unknown.
pub struct Frame<'f> {
    part: &'f Part,
    arguments: BTreeMap<Name, Value>,
    variables: RefCell<BTreeMap<Name, Value>>,
    locals: RefCell<BTreeMap<Name, Value>>,
    meter: &'f Meter,
}

impl<'f> Frame<'f> {
    pub fn new(part: &'f Part, arguments: BTreeMap<Name, Value>, meter: &'f Meter) -> Self {
        Self { part, arguments, variables: RefCell::default(), locals: RefCell::default(), meter }
    }

    /// One that stands for every call.
    pub fn of_any_call(part: &'f Part, meter: &'f Meter) -> Self {
        Self::new(part, part.variables.keys().map(|name| (name.clone(), Value::UNKNOWN)).collect(), meter)
    }

    /// One that refuses its argument is unknown.
    fn variable(&self, name: &str) -> Option<Value> {
        let (name, variable) = self.part.variables.get_key_value(name)?;
        let take = || {
            let value = variable.take(self.arguments.get(name), self.meter);
            value.unwrap_or_else(|_| Value::Unknown(variable.of.clone()))
        };
        Some(self.variables.borrow_mut().entry(name.clone()).or_insert_with(take).clone())
    }

    fn local(&self, name: &str) -> Option<Value> {
        if let Some(known) = self.locals.borrow().get(name) {
            return Some(known.clone());
        }
        let expression = self.part.locals.get(name)?;
        // One that names itself finds this.
        self.locals.borrow_mut().insert(name.into(), Value::UNKNOWN);
        let value = self.value(Some(expression));
        self.locals.borrow_mut().insert(name.into(), value.clone());
        Some(value)
    }

    fn value(&self, expression: Option<&Expression>) -> Value {
        expression
            .and_then(|expression| evaluate(expression, self, self.meter).ok())
            .unwrap_or(Value::UNKNOWN)
    }

    /// Each key that a block may have, whether it is sure to, and the value that goes with it.
    fn keys(&self, instances: &Instances, most: usize) -> Vec<(Key, bool, Value)> {
        let (expression, of, keys): (_, _, fn(&Value, usize) -> Option<Keys>) = match instances {
            Instances::One => return vec![(Key::None, true, Value::UNKNOWN)],
            Instances::Enabled(enabled) => (enabled, Type::Bool, enabled_keys),
            Instances::Count(count) => (count, Type::Number, counted_keys),
            Instances::ForEach(collection) => (collection, Type::Any, named_keys),
        };
        let value = of.convert(&self.value(expression.as_ref()), self.meter).unwrap_or(Value::UNKNOWN);
        let Some(ways) = value.alternatives().iter().map(|way| keys(way, most)).collect::<Option<Vec<_>>>()
        else {
            let open = match instances {
                Instances::One | Instances::Enabled(_) => vec![Key::None],
                Instances::Count(_) => vec![Key::Index(0), Key::LaterIndexes],
                Instances::ForEach(_) => vec![Key::SomeNames],
            };
            return open.into_iter().map(|key| (key, false, Value::UNKNOWN)).collect();
        };
        let possible: BTreeSet<&Key> = ways.iter().flat_map(Keys::keys).collect();
        let instance = |key: &Key| {
            let values: Vec<Value> = ways.iter().filter_map(|way| way.get(key).cloned()).collect();
            (key.clone(), values.len() == ways.len(), Value::one_of(values))
        };
        possible.into_iter().map(instance).collect()
    }
}

type Keys = BTreeMap<Key, Value>;

fn enabled_keys(enabled: &Value, _: usize) -> Option<Keys> {
    let Value::Bool(is_enabled) = enabled else { return None };
    Some(is_enabled.then_some((Key::None, Value::UNKNOWN)).into_iter().collect())
}

fn counted_keys(count: &Value, most: usize) -> Option<Keys> {
    let count = count.to_json()?.as_u64().filter(|&count| count <= most as u64)?;
    Some((0..count).map(|index| (Key::Index(index), Value::UNKNOWN)).collect())
}

fn named_keys(collection: &Value, most: usize) -> Option<Keys> {
    let entries = match collection {
        // Both branches of a conditional become sets, if one is.
        Value::Sequence(Sequence::Tuple | Sequence::List, items) => {
            items.iter().map(|item| (item.clone(), item.clone())).collect()
        }
        _ => collection.entries().ok()?,
    };
    if entries.len() > most {
        return None;
    }
    entries.into_iter().map(|(key, value)| Some((Key::Name((*key.spelled()?).into()), value))).collect()
}

impl Scope for Frame<'_> {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        let value = match names {
            ["var", name, ..] => self.variable(name),
            ["local", name, ..] => self.local(name),
            _ => None,
        };
        Some(value.map_or((Value::UNKNOWN, names.len()), |value| (value, 2)))
    }
}

impl Code for Parts {
    fn refusals(&self, arguments: &Arguments, budget: &Budget) -> Vec<Refusal> {
        self.refusals_of(&Vec::from_iter(self.root().variables.keys()), arguments, budget)
    }

    fn refusals_of(&self, variables: &[&Name], arguments: &Arguments, budget: &Budget) -> Vec<Refusal> {
        let meter = &Meter::new(budget);
        let frame = Frame::new(self.root(), values(arguments), meter);
        let (arguments, mut refusals) = (&frame.arguments, Vec::new());
        for (name, variable) in variables.iter().filter_map(|&name| self.root().variables.get_key_value(name))
        {
            let place = || Path::ROOT.field(name);
            if variable.take(arguments.get(name), meter).is_err() {
                let reason = match arguments.get(name) {
                    Some(Value::Null) => Reason::Invalid(Invalidity::Null),
                    _ => Reason::Mistyped(Mistype::Unconvertible),
                };
                refusals.push(Refusal::new(place(), reason));
                continue;
            }
            for condition in &variable.conditions {
                let outcome = evaluate(&condition.expression, &frame, meter);
                let fails = || Refusal::invalid(place(), Invalidity::FailsRule(condition.rule.clone()));
                match outcome.and_then(|outcome| Type::Bool.convert(&outcome, meter)) {
                    Ok(Value::Bool(true)) => {}
                    Ok(Value::Unknown(_) | Value::OneOf(_)) => refusals.push(fails().unsure()),
                    Ok(_) | Err(_) => refusals.push(fails()),
                }
            }
        }
        refusals
    }

    fn objects(&self, arguments: &Arguments, budget: &Budget) -> Vec<Object> {
        let mut run = Run { parts: self, meter: &Meter::new(budget), objects: Vec::new(), visited: 0 };
        run.module(0, values(arguments), &Object { address: Address::default(), is_certain: true });
        run.objects
    }
}

struct Run<'r> {
    parts: &'r Parts,
    meter: &'r Meter,
    objects: Vec<Object>,
    visited: usize,
}

impl Run<'_> {
    /// The reader has made sure that calls neither go round in a circle nor nest without end.
    fn module(&mut self, index: usize, arguments: BTreeMap<Name, Value>, call: &Object) {
        let part = &self.parts.0[index];
        let frame = Frame::new(part, arguments, self.meter);
        for (name, block) in &part.blocks {
            let most = if self.visited < MAX_OBJECTS { MAX_KEYS } else { 1 };
            for (key, is_certain, value) in frame.keys(&block.instances, most) {
                self.visited += 1;
                let address = call.address.join(&[Step { name: name.clone(), key: key.clone() }]);
                let object = Object { address, is_certain: call.is_certain && is_certain };
                let Some((child, arguments)) = &block.child else {
                    self.objects.push(object);
                    continue;
                };
                let passed =
                    Evaluator::new(&frame, self.meter).with(repetition_names(key, value), |evaluator| {
                        let value = |given: &Option<Expression>| evaluator.evaluate(given.as_ref()?).ok();
                        let values =
                            arguments.values().map(value).map(|value| value.unwrap_or(Value::UNKNOWN));
                        arguments.keys().cloned().zip(values).collect()
                    });
                self.module(*child, passed, &object);
            }
        }
    }
}

/// What `count` and `each` stand for in one instance of a call.
fn repetition_names(key: Key, value: Value) -> Option<(Name, Value)> {
    let (name, members) = match key {
        Key::Index(index) => ("count", vec![("index", Value::from(index as usize))]),
        Key::Name(key) => ("each", vec![("key", key.as_str().into()), ("value", value)]),
        _ => return None,
    };
    Some((
        name.into(),
        Value::object(members.into_iter().map(|(name, member)| (name.into(), member)).collect()),
    ))
}

fn values(arguments: &Arguments) -> BTreeMap<Name, Value> {
    arguments.iter().map(|(name, argument)| (name.clone(), value(argument))).collect()
}

fn value(argument: &Argument) -> Value {
    match argument {
        Argument::Unknown => Value::UNKNOWN,
        Argument::Known(json) => Value::from_json(json),
        Argument::List(items) => Value::tuple(items.iter().map(value).collect()),
        Argument::Map(members) => Value::object(values(members)),
    }
}
