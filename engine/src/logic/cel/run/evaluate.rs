//! Walks an expression: variables, the operators that may skip an operand, loops, and the count of steps.

use std::collections::BTreeMap;

use serde_json::Value;

use super::regexes::Regexes;
use super::value::{Key, Val};
use super::{
    Ran, Stop, conversions, formats, lists, network, operators, optionals, quantity, strings, time, url,
    versions,
};
use crate::logic::cel::syntax::{Macro, OPTIONAL_ENTRY, op};
use crate::logic::cel::types::TYPE_NAMES;
use crate::logic::cel::{Expr, overloads};

/// A step is about one unit of the server's cost, of which it allows a rule a million.
pub const MAX_STEPS: usize = 5_000_000;
/// For a regular expression that is not a constant, and so may have to be compiled each time.
const STEPS_TO_COMPILE: usize = 2000;
const BYTES_COMPILED_PER_STEP: usize = 16;

type Library = fn(&str, &[Val]) -> Ran;

const LIBRARIES: [Library; 10] = [
    operators::call,
    optionals::call,
    strings::call,
    lists::call,
    conversions::call,
    time::call,
    quantity::call,
    network::call,
    url::call,
    versions::call,
];

pub struct Evaluator<'e> {
    variables: Vec<(&'e str, Val)>,
    regexes: &'e mut Regexes,
    steps_left: usize,
}

/// One turn of a loop: an index and an item, or a key and a value.
struct Round {
    key: Val,
    value: Val,
    /// The one of them that a single variable gets.
    single: Val,
}

impl<'e> Evaluator<'e> {
    pub fn new(variables: Vec<(&'e str, Val)>, regexes: &'e mut Regexes) -> Self {
        Self { variables, regexes, steps_left: MAX_STEPS }
    }

    pub fn evaluate(&mut self, expr: &'e Expr) -> Ran {
        self.spend(1)?;
        match expr {
            Expr::Literal(constant) => Ok(Val::of(constant, &Value::Null)),
            Expr::Uint(value) => Ok(Val::Uint(*value)),
            Expr::Bytes(bytes) => Ok(Val::Bytes(bytes.as_slice().into())),
            Expr::Other(_) => Err(Stop::Unknown),
            Expr::Name(name) => self.name(name),
            Expr::Select(operand, field) => optionals::select(&self.evaluate(operand)?, field),
            Expr::List(items) => items.iter().filter_map(|item| self.entry(item).transpose()).collect(),
            Expr::Map(entries) => self.map(entries),
            Expr::Loop { kind, range, variables, body } => {
                let range = self.evaluate(range)?;
                self.comprehension(*kind, &range, variables, body)
            }
            Expr::Call { function, is_method, args } => match (function.as_str(), args.as_slice()) {
                (op::LOGICAL_AND | op::LOGICAL_OR, _) => {
                    any_is(function == op::LOGICAL_OR, args.iter().map(|arg| self.test(arg)))
                }
                (op::CONDITIONAL, [test, then, otherwise]) => {
                    let branch = if self.test(test)? { then } else { otherwise };
                    self.evaluate(branch)
                }
                (op::HAS, [Expr::Select(operand, field)]) => optionals::has(&self.evaluate(operand)?, field),
                ("or" | "orValue", [optional, fallback]) => match self.evaluate(optional)? {
                    Val::Optional(None) => self.evaluate(fallback),
                    Val::Optional(Some(value)) if function == "orValue" => Ok((*value).clone()),
                    present @ Val::Optional(_) => Ok(present),
                    _ => Err(Stop::Unknown),
                },
                _ => {
                    let values: Vec<Val> = args.iter().map(|arg| self.evaluate(arg)).collect::<Ran<_>>()?;
                    if let ("matches" | "find" | "findAll", [Val::String(text), Val::String(regex), ..]) =
                        (function.as_str(), values.as_slice())
                    {
                        self.pay_for_search(text, regex, args[1].as_literal().is_some())?;
                    }
                    self.call(function, *is_method, &values)
                }
            },
        }
    }

    pub fn steps_taken(&self) -> usize {
        MAX_STEPS - self.steps_left
    }

    fn pay_for_search(&mut self, text: &str, regex: &str, is_constant: bool) -> Ran<()> {
        let size = self.regexes.size(regex);
        if !is_constant {
            self.spend(STEPS_TO_COMPILE + size.bytes() / BYTES_COMPILED_PER_STEP)?;
        }
        self.spend(size.steps_for(text))
    }

    fn test(&mut self, condition: &'e Expr) -> Ran<bool> {
        self.evaluate(condition)?.as_bool()
    }

    fn name(&self, name: &str) -> Ran {
        match self.variables.iter().rfind(|(other, _)| *other == name) {
            Some((_, value)) => Ok(value.clone()),
            None => TYPE_NAMES.into_iter().find(|other| *other == name).map(Val::Type).ok_or(Stop::Unknown),
        }
    }

    /// A value that goes into a collection. It is paid for in full, since values that share parts can double.
    fn member(&mut self, expr: &'e Expr) -> Ran {
        let value = self.evaluate(expr)?;
        self.spend(value.weight())?;
        Ok(value)
    }

    fn entry(&mut self, expr: &'e Expr) -> Ran<Option<Val>> {
        let Some((OPTIONAL_ENTRY, [optional])) = expr.as_call() else { return self.member(expr).map(Some) };
        match self.member(optional)? {
            Val::Optional(value) => Ok(value.as_deref().cloned()),
            _ => Err(Stop::Unknown),
        }
    }

    fn map(&mut self, entries: &'e [(Expr, Expr)]) -> Ran {
        let mut map = BTreeMap::new();
        for (key, value) in entries {
            let key = self.evaluate(key)?.as_key()?;
            map.extend(self.entry(value)?.map(|value| (key, value)));
        }
        Ok(Val::Map(map.into()))
    }

    fn call(&mut self, function: &str, is_method: bool, args: &[Val]) -> Ran {
        self.spend(steps(function, args))?;
        let is_matched = |result: &Ran| !matches!(result, Err(Stop::Unmatched));
        let answer = (LIBRARIES.iter().map(|library| library(function, args)).find(is_matched))
            .or_else(|| Some(self.regexes.call(function, args)).filter(is_matched))
            .or_else(|| Some(formats::call(function, args, self.regexes)).filter(is_matched));
        answer.unwrap_or_else(|| {
            // A `dyn` value of the wrong type is an error on the server too.
            let types: Vec<_> = args.iter().map(Val::outer_type).collect();
            let is_mistyped = overloads::is_function(function)
                && overloads::resolve(function, is_method, &types).is_empty();
            Err(if is_mistyped { Stop::Fails } else { Stop::Unknown })
        })
    }

    fn comprehension(&mut self, kind: Macro, range: &Val, variables: &'e [String], body: &'e [Expr]) -> Ran {
        let Some((last, filter)) = body.split_last() else { return Err(Stop::Unknown) };
        let rounds = rounds(range, kind)?;
        self.spend(rounds.len())?;
        // For each round that the filter lets through, what the last part of the body gives.
        let results = rounds.iter().filter_map(|round| {
            let result = self.with(variables, round, |own| match filter {
                [condition] if !own.test(condition)? => Ok(None),
                _ => own.member(last).map(Some),
            });
            Some(result.transpose()?.map(|value| (round, value)))
        });
        if let Macro::All | Macro::Exists = kind {
            return any_is(kind == Macro::Exists, results.map(|result| result?.1.as_bool()));
        }
        gather(kind, results.collect::<Ran<_>>()?)
    }

    fn with<T>(&mut self, variables: &'e [String], round: &Round, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        let values = if variables.len() == 1 { [&round.single; 2] } else { [&round.key, &round.value] };
        self.variables.extend(variables.iter().map(String::as_str).zip(values.into_iter().cloned()));
        let result = work(self);
        self.variables.truncate(outer);
        result
    }

    fn spend(&mut self, steps: usize) -> Ran<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Stop::Unknown) } else { Ok(()) }
    }
}

/// `||` and `exists` with true, `&&` and `all` with false. One decisive result settles it, even after an error.
fn any_is(decisive: bool, results: impl Iterator<Item = Ran<bool>>) -> Ran {
    let mut otherwise = Ok(!decisive);
    for result in results {
        match result {
            Ok(value) if value == decisive => return Ok(decisive.into()),
            // What is unknown might have been decisive, so it outranks an error.
            Err(stop) if otherwise != Err(Stop::Unknown) => otherwise = Err(stop),
            _ => {}
        }
    }
    otherwise.map(Val::Bool)
}

fn rounds(range: &Val, kind: Macro) -> Ran<Vec<Round>> {
    let of_item =
        |(index, item): (usize, &Val)| Round { key: index.into(), value: item.clone(), single: item.clone() };
    Ok(match range {
        Val::Optional(inner) if kind.is_over_optional() => {
            inner.as_deref().into_iter().enumerate().map(of_item).collect()
        }
        Val::List(items, _) => items.iter().enumerate().map(of_item).collect(),
        Val::Map(entries) => entries
            .iter()
            .map(|(key, value)| Round { key: key.into(), value: value.clone(), single: key.into() })
            .collect(),
        Val::Unread(_) => return Err(Stop::Unknown),
        _ => return Err(Stop::Fails),
    })
}

/// What a loop makes of the results of all its rounds.
fn gather(kind: Macro, results: Vec<(&Round, Val)>) -> Ran {
    let chosen = || {
        let verdicts =
            results.iter().map(|(round, verdict)| Ok(verdict.as_bool()?.then(|| round.single.clone())));
        verdicts.filter_map(Result::transpose).collect::<Ran<Vec<Val>>>()
    };
    let mut values = results.iter().map(|(_, value)| value.clone());
    match kind {
        Macro::ExistsOne => Ok((chosen()?.len() == 1).into()),
        Macro::Filter => Ok(chosen()?.into_iter().collect()),
        Macro::Map | Macro::TransformList => Ok(values.collect()),
        Macro::OptMap => Ok(values.next().into()),
        Macro::OptFlatMap => Ok(values.next().unwrap_or(Val::Optional(None))),
        Macro::SortBy => lists::sorted(results.iter().map(|(round, key)| (key, &round.single)).collect()),
        Macro::TransformMap => {
            let entries = results.iter().map(|(round, value)| Ok((round.key.as_key()?, value.clone())));
            Ok(Val::Map(entries.collect::<Ran<BTreeMap<Key, Val>>>()?.into()))
        }
        Macro::TransformMapEntry => merged(values),
        Macro::All | Macro::Exists => Err(Stop::Unknown),
    }
}

/// One map of the entries of all. No key may come twice.
fn merged(maps: impl Iterator<Item = Val>) -> Ran {
    let mut all = BTreeMap::new();
    for map in maps {
        let Val::Map(entries) = map else { return Err(Stop::Unknown) };
        if entries.iter().any(|(key, value)| all.insert(key.clone(), value.clone()).is_some()) {
            return Err(Stop::Fails);
        }
    }
    Ok(Val::Map(all.into()))
}

/// A bound on the work of a call, and on the weight of its result.
fn steps(function: &str, args: &[Val]) -> usize {
    let weights = args.iter().map(Val::weight);
    match (function, args) {
        (op::INDEX | op::OPT_INDEX | op::OPT_SELECT | "hasValue" | "value", _) => 1,
        ("size", [Val::List(..) | Val::Map(_)]) | (op::IN, [_, Val::Map(_)]) => 1,
        ("lists.range", [Val::Int(length)]) => usize::try_from(*length).unwrap_or(0),
        ("distinct", [list]) => list.weight().saturating_pow(2),
        ("replace", [Val::String(text), _, new, ..]) => text.len().saturating_mul(new.weight()),
        ("split" | "findAll", [Val::String(text), ..]) => text.len(),
        ("join" | "sets.contains" | "sets.equivalent" | "sets.intersects", _) => {
            weights.fold(1, usize::saturating_mul)
        }
        _ => weights.sum(),
    }
}
