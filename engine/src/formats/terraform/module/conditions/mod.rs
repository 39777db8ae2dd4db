//! Translates the condition of a `validation` block into a term on the arguments of a call, as they are written.
//!
//! A condition sees defaults in place of what is left out. Those cases are not translated but run, and what has no
//! translation becomes an opaque term that equals only its own text.

mod tests_of_values;

use serde_json::Value as Json;

use super::parts::{Part, names, plain_names};
use super::run::Frame;
use super::variables::Condition;
use crate::formats::terraform::evaluation::{Meter, Scope, Type, Value, evaluate};
use crate::formats::terraform::syntax::{Expression, For, Kind, Operator};
use crate::model::module::Validation;
use crate::model::{JsonType, Name, Path, Segment, ShapeId, ShapesBuilder, Term, Terms, Types};

pub struct Translator<'t> {
    pub part: &'t Part,
    /// Every variable is unknown in it, so what is known there is a constant.
    pub frame: &'t Frame<'t>,
    pub meter: &'t Meter,
    pub shapes: &'t mut ShapesBuilder,
}

/// The terms under which an expression gives true, and false. An error is neither.
#[derive(Clone)]
struct Truth {
    yes: ShapeId,
    no: ShapeId,
    /// The place that it confines to some values. With no values, it only asks whether that is null.
    listed: Option<(Path, Vec<Json>)>,
}

/// The value that terms are about: the arguments, or the item of a loop.
struct Subject<'s> {
    name: &'s str,
    /// It is none for the arguments.
    of: Option<Type>,
    source: &'s str,
}

/// One name on the way from a subject to what an expression reads.
struct Stage {
    name: Name,
    of: Type,
    /// What the expression sees if it is left out, which it may not be if this is none, and if it is null.
    if_absent: Option<Value>,
    if_null: Value,
}

/// A scope in which one reference has a given value.
struct Assuming<'a> {
    names: &'a [&'a str],
    value: &'a Value,
    otherwise: &'a Frame<'a>,
}

impl Scope for Assuming<'_> {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        if names.starts_with(self.names) {
            Some((self.value.clone(), self.names.len()))
        } else {
            self.otherwise.resolve(names)
        }
    }
}

impl Translator<'_> {
    pub fn validation(&mut self, variable: &Name, condition: &Condition) -> Validation {
        let truth =
            self.truth(&condition.expression, &Subject { name: "var", of: None, source: &condition.source });
        let mut reads = self.part.variables_in(&condition.expression);
        reads.insert(variable.clone());
        let is_own_list = |(path, values): &(Path, Vec<Json>)| {
            !values.is_empty() && path.names().first() == Some(&variable.as_str())
        };
        let listed = truth.listed.filter(is_own_list);
        Validation {
            variable: variable.clone(),
            rule: condition.rule.clone(),
            reads,
            holds: truth.yes,
            listed,
        }
    }

    fn truth(&mut self, expression: &Expression, subject: &Subject) -> Truth {
        match &expression.kind {
            Kind::Bool(value) => self.constant_truth(*value),
            Kind::Not(operand) => {
                let operand = self.truth(operand, subject);
                negated(operand)
            }
            Kind::Operations(first, rest)
                if matches!(rest.first(), Some((Operator::And | Operator::Or, _))) =>
            {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                let operands = operands.map(|operand| self.truth(operand, subject)).collect();
                self.combined(operands, rest[0].0 == Operator::And)
            }
            Kind::Conditional(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.truth(part, subject));
                let is_null_test = test.listed.as_ref().is_some_and(|(_, values)| values.is_empty());
                let listed = then.listed.clone().xor(otherwise.listed.clone());
                let mut either = |a, b| {
                    let ways = [self.shapes.all([test.yes, a]), self.shapes.all([test.no, b])];
                    self.shapes.any(ways)
                };
                let (yes, no) = (either(then.yes, otherwise.yes), either(then.no, otherwise.no));
                Truth { yes, no, listed: if is_null_test { listed } else { None } }
            }
            Kind::Call(call)
                if matches!(call.name.as_str(), "alltrue" | "anytrue") && call.arguments.len() == 1 =>
            {
                self.quantified(expression, &call.arguments[0], call.name == "alltrue", subject)
            }
            _ => self.test(expression, subject),
        }
    }

    /// Whether all, or any, of the truths in a list hold, however deeply it is nested. `whole` asks just that.
    fn quantified(
        &mut self,
        whole: &Expression,
        list: &Expression,
        is_all: bool,
        subject: &Subject,
    ) -> Truth {
        match &list.kind {
            Kind::Call(call) if call.name == "flatten" && call.arguments.len() == 1 => {
                self.quantified(whole, &call.arguments[0], is_all, subject)
            }
            Kind::Tuple(items) => {
                let items = items.iter().map(|item| self.item(item, is_all, subject)).collect();
                self.combined(items, is_all)
            }
            Kind::For(each) if each.key.is_none() => {
                self.each(list, each, is_all, subject).unwrap_or_else(|| self.test(whole, subject))
            }
            _ => self.test(whole, subject),
        }
    }

    fn item(&mut self, item: &Expression, is_all: bool, subject: &Subject) -> Truth {
        match item.kind {
            Kind::For(_) | Kind::Tuple(_) => self.quantified(item, item, is_all, subject),
            _ => self.truth(item, subject),
        }
    }

    fn each(&mut self, list: &Expression, each: &For, is_all: bool, subject: &Subject) -> Option<Truth> {
        let collection = &each.over.collection;
        let values_of =
            collection.call().filter(|call| call.name == "values").and_then(|call| call.arguments.first());
        let reference = plain_names(values_of.unwrap_or(collection))?;
        let (stages, of) =
            self.stages(&reference, subject).filter(|(stages, _)| stages.len() + 1 == reference.len())?;

        let item = Subject { name: &each.over.value, of: Some(of.entry().1), source: subject.source };
        let mut body = self.item(&each.value, is_all, &item);
        if let Some(condition) = &each.condition {
            let (is_taken, listed) = (self.truth(condition, &item), body.listed.take());
            let other = if is_all { negated(is_taken) } else { is_taken };
            body = Truth { listed, ..self.combined(vec![body, other], !is_all) };
        }
        let step = if matches!(of, Type::Map(_)) { Segment::Values } else { Segment::Items };
        let listed = body.listed.clone().map(|(path, values)| (Path::ROOT.child(step).join(&path), values));
        let yes = self.for_all(if is_all { body.yes } else { body.no });
        let every = Truth { yes, no: self.shapes.not(yes), listed };
        Some(self.placed(list, is_all, &reference, &stages, if is_all { every } else { negated(every) }))
    }

    fn for_all(&mut self, value: ShapeId) -> ShapeId {
        let parts =
            [Term::ItemsFrom(0, value), Term::Others { names: Vec::new(), patterns: Vec::new(), value }];
        let parts = parts.map(|part| self.shapes.term(part));
        self.shapes.all(parts)
    }

    /// An expression that is not made of smaller truths.
    fn test(&mut self, expression: &Expression, subject: &Subject) -> Truth {
        let shared = shared_reference(expression, subject.name);
        let Some((stages, of)) = self.stages(&shared, subject) else {
            return self
                .outcome(expression, true, self.frame)
                .unwrap_or_else(|| self.opaque(expression, &[], subject));
        };
        let reference = &shared[..=stages.len()];
        let truth = self.test_of_value(expression, reference, &of);
        let truth = truth.unwrap_or_else(|| self.opaque(expression, reference, subject));
        self.placed(expression, true, reference, &stages, truth)
    }

    /// The way down a reference as far as objects declare it, and the type that it reaches.
    fn stages(&self, reference: &[&str], subject: &Subject) -> Option<(Vec<Stage>, Type)> {
        let mut names = reference.strip_prefix(&[subject.name])?.iter();
        let (mut stages, mut of) = match &subject.of {
            Some(of) => (Vec::new(), of.clone()),
            None => {
                let (name, variable) = self.part.variables.get_key_value(*names.next()?)?;
                let if_null = variable.take(Some(&Value::Null), self.meter).unwrap_or(Value::Null);
                let stage = Stage {
                    name: name.clone(),
                    of: variable.of.clone(),
                    if_absent: variable.default.clone(),
                    if_null,
                };
                (vec![stage], variable.of.clone())
            }
        };
        for &name in names {
            let Type::Object(attributes) = &of else { break };
            let Some(attribute) = attributes.get(name).cloned() else { break };
            let if_null = attribute.default.unwrap_or(Value::Null);
            let if_absent = attribute.is_optional.then(|| if_null.clone());
            stages.push(Stage { name: name.into(), of: attribute.of, if_absent, if_null });
            of = stages[stages.len() - 1].of.clone();
        }
        Some((stages, of))
    }

    /// From the truth about a value that is there, to that about the subject which may or may not hold it.
    fn placed(
        &mut self,
        expression: &Expression,
        is_all: bool,
        reference: &[&str],
        stages: &[Stage],
        mut truth: Truth,
    ) -> Truth {
        let null = self.shapes.term(Term::Type(Types::of(JsonType::Null)));
        let given = self.shapes.not(null);
        for (depth, Stage { name, if_absent, if_null, .. }) in stages.iter().enumerate().rev() {
            let mut assuming = |value: &Value| {
                let scope = Assuming { names: &reference[..depth + 2], value, otherwise: self.frame };
                let known = self.outcome(expression, is_all, &scope);
                known.or_else(|| self.search_for_null(expression, &scope)).unwrap_or_else(|| {
                    let name = format!("with {:?}", value.to_json()).into();
                    let yes = self.shapes.term(Term::Opaque(name, vec![truth.yes]));
                    Truth { yes, no: self.shapes.not(yes), listed: None }
                })
            };
            let (when_null, when_absent) = (assuming(if_null), if_absent.as_ref().map(assuming));
            let mut around = |pick: fn(&Truth) -> ShapeId| {
                let ways =
                    [self.shapes.all([null, pick(&when_null)]), self.shapes.all([given, pick(&truth)])];
                let value = self.shapes.any(ways);
                let mut parts = vec![self.shapes.term(Term::Property(name.clone(), value))];
                if let Some(when_absent) = &when_absent {
                    let present = self.shapes.term(Term::Required(name.clone()));
                    parts.push(self.shapes.any([present, pick(when_absent)]));
                }
                self.shapes.all(parts)
            };
            let (yes, no) = (around(|truth| truth.yes), around(|truth| truth.no));
            let listed = truth.listed.map(|(path, values)| (Path::ROOT.field(name).join(&path), values));
            truth = Truth { yes, no, listed };
        }
        truth
    }

    /// What running an expression gives, if that is known. Of a list of truths, all or any must hold.
    fn outcome(&mut self, expression: &Expression, is_all: bool, scope: &dyn Scope) -> Option<Truth> {
        fn holds(value: &Value, is_all: bool) -> Option<bool> {
            match value {
                Value::Bool(value) => Some(*value),
                _ => {
                    let each = value
                        .items()
                        .ok()?
                        .iter()
                        .map(|item| holds(item, is_all))
                        .collect::<Option<Vec<_>>>()?;
                    Some(if is_all { !each.contains(&false) } else { each.contains(&true) })
                }
            }
        }
        match evaluate(expression, scope, self.meter) {
            Ok(Value::Null) | Err(_) => {
                let never = self.shapes.term(Term::FALSE);
                Some(Truth { yes: never, no: never, listed: None })
            }
            Ok(value) => Some(self.constant_truth(holds(&value, is_all)?)),
        }
    }

    /// To look for null in a list is an error in some versions of the tools. Others find it, if it is there.
    fn search_for_null(&mut self, expression: &Expression, scope: &dyn Scope) -> Option<Truth> {
        let [list, wanted] = &expression.call().filter(|call| call.name == "contains")?.arguments[..] else {
            return None;
        };
        evaluate(wanted, scope, self.meter).ok().filter(|wanted| *wanted == Value::Null)?;
        let is_listed = self.constant(list)?.as_array()?.contains(&Json::Null);
        let is_no_error = self.shapes.term(Term::Opaque("contains takes null".into(), Vec::new()));
        let missed = Truth { yes: self.shapes.term(Term::FALSE), no: is_no_error, listed: None };
        Some(if is_listed { negated(missed) } else { missed })
    }

    /// It is named by its text, in which the name of what it is about does not count, and by the locals that it reads.
    fn opaque(&mut self, expression: &Expression, reference: &[&str], subject: &Subject) -> Truth {
        let mut name = String::new();
        let (mut pending, mut written) = (vec![expression], expression.span.range().start);
        let mut references = Vec::new();
        while let Some(part) = pending.pop() {
            match names(part)[..] {
                ["local", ..] => name += &format!("{:?} ", self.constant(part)),
                ref own
                    if !reference.is_empty() && plain_names(part).is_some() && own.starts_with(reference) =>
                {
                    references.push((part.span.range(), own[reference.len()..].join(".")));
                    continue;
                }
                _ => {}
            }
            pending.extend(part.children());
        }
        references.sort_by_key(|(span, _)| span.start);
        for (span, within) in references {
            name += subject.source.get(written..span.start).unwrap_or_default();
            name += &format!("@{within}");
            written = span.end;
        }
        name += subject.source.get(written..expression.span.range().end).unwrap_or_default();
        let name: String = name.split_whitespace().collect();
        let yes = self
            .shapes
            .term(Term::Opaque(name.trim_start_matches('(').trim_end_matches(')').into(), Vec::new()));
        Truth { yes, no: self.shapes.not(yes), listed: None }
    }

    fn constant(&self, expression: &Expression) -> Option<Json> {
        evaluate(expression, self.frame, self.meter).ok()?.to_json()
    }

    fn constant_truth(&mut self, value: bool) -> Truth {
        let [always, never] = [Term::TRUE, Term::FALSE].map(|term| self.shapes.term(term));
        let (yes, no) = if value { (always, never) } else { (never, always) };
        Truth { yes, no, listed: None }
    }

    /// All of them, or any.
    fn combined(&mut self, truths: Vec<Truth>, is_all: bool) -> Truth {
        let (yes, no) = (truths.iter().map(|truth| truth.yes), truths.iter().map(|truth| truth.no));
        if is_all {
            return Truth { yes: self.shapes.all(yes), no: self.shapes.any(no), listed: None };
        }
        let lists = truths.iter().map(|truth| truth.listed.as_ref()).collect::<Option<Vec<_>>>();
        let listed = lists.and_then(|lists| {
            let mut lists = lists.into_iter().filter(|(_, values)| !values.is_empty());
            let first = lists.next()?.clone();
            lists.try_fold(first, |(path, values), (other, more)| {
                (path == *other).then(|| (path, [values, more.clone()].concat()))
            })
        });
        Truth { yes: self.shapes.any(yes), no: self.shapes.all(no), listed }
    }
}

fn negated(truth: Truth) -> Truth {
    Truth { yes: truth.no, no: truth.yes, listed: truth.listed.filter(|(_, values)| values.is_empty()) }
}

/// The names that all references to a subject within an expression start with.
fn shared_reference<'e>(expression: &'e Expression, subject: &str) -> Vec<&'e str> {
    let (mut shared, mut pending): (Option<Vec<&str>>, _) = (None, vec![expression]);
    while let Some(part) = pending.pop() {
        let own = names(part);
        let is_reference = own.first() == Some(&subject);
        // The name that a reference starts with is no reference of its own.
        pending.extend(part.children().into_iter().skip(usize::from(is_reference)));
        if is_reference {
            let shared = shared.get_or_insert_with(|| own.clone());
            shared.truncate(shared.iter().zip(&own).take_while(|(a, b)| a == b).count());
        }
    }
    shared.unwrap_or_default()
}
