//! Walks an expression.

use std::collections::BTreeMap;

use super::conversion::unify;
use super::shared::Measure;
use super::value::MAX_ALTERNATIVES;
use super::{Failure, Measured, Meter, Outcome, Scope, Type, Value, functions, operators};
use crate::formats::terraform::syntax::{Call, Expression, Kind, Operator, Part};
use crate::model::Name;

pub struct Evaluator<'e> {
    pub(super) scope: &'e dyn Scope,
    pub(super) meter: &'e Meter,
    /// The names that loops bind, innermost last.
    pub(super) bound: Vec<(Name, Value)>,
    /// How many operations went through that may fail after all, once their operands are known.
    pub(super) doubts: usize,
}

impl<'e> Evaluator<'e> {
    pub fn new(scope: &'e dyn Scope, meter: &'e Meter) -> Self {
        Self { scope, meter, bound: Vec::new(), doubts: 0 }
    }

    pub fn meter(&self) -> &'e Meter {
        self.meter
    }

    /// Runs with more names in scope.
    pub fn with<T>(
        &mut self,
        names: impl IntoIterator<Item = (Name, Value)>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.bound.len();
        self.bound.extend(names);
        let result = run(self);
        self.bound.truncate(outer);
        result
    }

    pub fn evaluate(&mut self, expression: &Expression) -> Outcome {
        let value = self.meter.descend(|| self.evaluate_kind(&expression.kind))?;
        Ok(value.unwrap_or_else(|| self.unsure(Type::Any)))
    }

    fn evaluate_kind(&mut self, kind: &Kind) -> Outcome {
        match kind {
            Kind::Null => Ok(Value::Null),
            Kind::Bool(value) => Ok((*value).into()),
            Kind::Number(digits) => Value::from_digits(digits),
            Kind::Text(text) => Ok(self.literal(text)),
            Kind::Template(parts) => match &parts[..] {
                [Part::Interpolation(only)] => self.evaluate(only),
                parts => self.template(parts),
            },
            Kind::Tuple(items) => Ok(self.all(items.iter())?.map_or(Value::UNKNOWN, Value::tuple)),
            Kind::Object(members) => self.object(members),
            Kind::Variable(name) => self.reference(name, &[]),
            Kind::Traversal(start, steps) => self.traversal(start, steps),
            Kind::Call(call) => self.call(call),
            Kind::Not(operand) => {
                let operand = self.typed(operand, &Type::Bool)?;
                self.operate(false.into(), Operator::Equal, operand)
            }
            Kind::Negated(operand) => {
                let operand = self.evaluate(operand)?;
                self.operate(0.into(), Operator::Minus, operand)
            }
            Kind::Operations(first, rest) => self.operations(first, rest),
            Kind::Conditional(parts) => self.conditional(parts),
            Kind::For(each) => self.for_expression(each),
        }
    }

    /// The result of an operation that was not carried out, and so may fail.
    pub(super) fn unsure(&mut self, of: Type) -> Value {
        self.doubts += 1;
        Value::Unknown(of)
    }

    fn literal(&mut self, text: &str) -> Value {
        if self.meter.afford(Measure::of_text(text.len()).size) {
            text.into()
        } else {
            Value::Unknown(Type::String)
        }
    }

    /// An expression's value as a scalar of this type, which must not be null.
    pub(super) fn typed(&mut self, expression: &Expression, scalar: &Type) -> Outcome {
        let value = self.evaluate(expression)?;
        self.for_each_choice(&[value], &mut |this, values| match &values[0] {
            Value::Null => Err(Failure),
            value => scalar.convert(value, this.meter),
        })
    }

    /// The result is none if they are too large together.
    fn all<'x>(&mut self, expressions: impl Iterator<Item = &'x Expression>) -> Outcome<Option<Vec<Value>>> {
        let (mut values, mut size) = (Vec::new(), 0);
        for expression in expressions {
            let value = self.evaluate(expression)?;
            size += value.size();
            if !self.meter.has_room_for(size) {
                self.doubts += 1;
                return Ok(None);
            }
            values.push(value);
        }
        Ok(Some(values))
    }

    /// Applies an operation to each way in which its operands may turn out. It fails only if all of those do.
    pub(super) fn for_each_choice(
        &mut self,
        operands: &[Value],
        apply: &mut dyn FnMut(&mut Self, &[Value]) -> Outcome,
    ) -> Outcome {
        self.doubts += usize::from(operands.iter().any(|operand| matches!(operand, Value::Unknown(_))));
        let Some(position) = operands.iter().position(|operand| matches!(operand, Value::OneOf(_))) else {
            return apply(self, operands);
        };
        let ways = operands.iter().map(|operand| operand.alternatives().len()).fold(1, usize::saturating_mul);
        if !self.meter.afford(operands.len()) {
            return Ok(self.unsure(Type::Any));
        }
        if ways > MAX_ALTERNATIVES {
            let widened = |operand: &Value| match operand {
                Value::OneOf(_) => Value::Unknown(operand.type_of()),
                plain => plain.clone(),
            };
            return self.for_each_choice(&Vec::from_iter(operands.iter().map(widened)), apply);
        }
        let (mut chosen, mut outcomes) = (operands.to_vec(), Vec::new());
        for alternative in operands[position].alternatives() {
            chosen[position] = alternative.clone();
            outcomes.push(self.for_each_choice(&chosen, apply));
        }
        self.any_of(outcomes)
    }

    /// One of these comes about. A run in which it is a failure has no value to speak of.
    pub(super) fn any_of(&mut self, outcomes: Vec<Outcome>) -> Outcome {
        self.doubts += usize::from(outcomes.iter().any(Result::is_err));
        let values: Vec<Value> = outcomes.into_iter().flatten().collect();
        match values.len() {
            0 => Err(Failure),
            2.. if !self.meter.afford(values.size()) => Ok(self.unsure(Type::Any)),
            _ => Ok(Value::one_of(values)),
        }
    }

    fn object(&mut self, members: &[(Expression, Expression)]) -> Outcome {
        let Some(values) = self.all(members.iter().map(|(_, value)| value))? else {
            return Ok(Value::UNKNOWN);
        };
        let mut object = BTreeMap::new();
        for ((key, _), value) in members.iter().zip(values) {
            let Value::Text(key) = self.typed(key, &Type::String)? else { return Ok(self.unsure(Type::Any)) };
            object.insert(Name::from(&*key), value);
        }
        Ok(Value::object(object))
    }

    fn operations(&mut self, first: &Expression, rest: &[(Operator, Expression)]) -> Outcome {
        let mut left = self.evaluate(first);
        for (operator, right) in rest {
            let right = self.evaluate(right);
            left = match operator {
                Operator::And | Operator::Or => self.connect(left, *operator, right),
                _ => self.operate(left?, *operator, right?),
            };
        }
        left
    }

    /// Older versions fail if a side does, or is null. In newer ones a side that decides excuses the other.
    fn connect(&mut self, left: Outcome, operator: Operator, right: Outcome) -> Outcome {
        let decisive = Value::Bool(operator == Operator::Or);
        let truth = |side: &Outcome| Type::Bool.convert(side.as_ref().ok()?, self.meter).ok();
        let truths: Vec<Value> = [&left, &right].into_iter().filter_map(truth).collect();
        let has_null = truths.iter().any(|truth| truth.alternatives().contains(&Value::Null));
        if truths.len() == 2 && !has_null {
            return self.operate(left?, operator, right?);
        }
        if has_null && !truths.contains(&decisive) {
            return Ok(self.unsure(Type::Bool));
        }
        let may_decide = truths.iter().any(|truth| *truth == decisive || truth.is_open());
        self.any_of(vec![may_decide.then_some(decisive).ok_or(Failure), Err(Failure)])
    }

    fn operate(&mut self, left: Value, operator: Operator, right: Value) -> Outcome {
        self.for_each_choice(&[left, right], &mut |this, operands| {
            operators::apply(&operands[0], operator, &operands[1], this.meter)
        })
    }

    fn conditional(&mut self, [condition, if_true, if_false]: &[Expression; 3]) -> Outcome {
        let condition = self.typed(condition, &Type::Bool)?;
        let mut outcomes = Vec::new();
        for (branch, case) in [(if_true, true), (if_false, false)] {
            let doubts = self.doubts;
            outcomes.push(self.evaluate(branch));
            // The branch that is not taken only lends its type.
            if condition == Value::Bool(!case) {
                self.doubts = doubts;
            }
        }
        if let [Ok(a), Ok(b)] = &outcomes[..] {
            match unify(vec![a.clone(), b.clone()], self.meter) {
                Ok(unified) => {
                    // A type that is not known may clash with the other.
                    let is_vague = |value: &Value| *value != Value::Null && value.type_of().has_any();
                    self.doubts += usize::from(!self.meter.afford(0) || is_vague(a) || is_vague(b));
                    outcomes = unified.into_iter().map(Ok).collect();
                }
                // Terraform's rules have corners, and the value is of use either way.
                Err(_) => self.doubts += 1,
            }
        }
        match condition {
            Value::Bool(case) => outcomes.swap_remove(usize::from(!case)),
            _ => self.any_of(outcomes),
        }
    }

    fn call(&mut self, call: &Call) -> Outcome {
        match (call.name.trim_start_matches("core::"), &call.arguments[..]) {
            ("try" | "can", _) if call.is_expanded => Ok(self.unsure(Type::Any)),
            ("try", attempts) => self.first_success(attempts),
            ("can", [attempt]) => Ok(match self.attempt(attempt) {
                Ok((_, false)) => Value::Unknown(Type::Bool),
                outcome => outcome.is_ok().into(),
            }),
            (name, arguments) => {
                let Some(arguments) = self.all(arguments.iter())? else { return Ok(Value::UNKNOWN) };
                self.for_each_choice(&arguments, &mut |this, arguments| match arguments {
                    [.., Value::Unknown(_)] if call.is_expanded => Ok(Value::UNKNOWN),
                    [plain @ .., last] if call.is_expanded => this
                        .for_each_choice(&[plain, last.items()?].concat(), &mut |this, all| {
                            this.apply(name, all)
                        }),
                    _ => this.apply(name, arguments),
                })
            }
        }
    }

    fn apply(&mut self, function: &str, arguments: &[Value]) -> Outcome {
        let own = self.scope.call(function, arguments);
        let result = own.map_or_else(|| functions::call(function, arguments, self.meter), Ok)?;
        self.doubts += usize::from(result.is_open() || !arguments.iter().all(Value::is_known));
        Ok(result)
    }

    /// With whether it is sure not to fail. Such a failure would be caught, so it casts no doubt on the rest.
    fn attempt(&mut self, expression: &Expression) -> Outcome<(Value, bool)> {
        let doubts = self.doubts;
        let outcome = self.evaluate(expression);
        let is_sure = std::mem::replace(&mut self.doubts, doubts) == doubts;
        Ok((outcome?, is_sure))
    }

    fn first_success(&mut self, attempts: &[Expression]) -> Outcome {
        let mut outcomes = Vec::new();
        for attempt in attempts {
            let Ok((value, is_sure)) = self.attempt(attempt) else { continue };
            outcomes.push(Ok(value));
            if is_sure {
                return self.any_of(outcomes);
            }
        }
        outcomes.push(Err(Failure));
        self.any_of(outcomes)
    }

    pub(super) fn template(&mut self, parts: &[Part]) -> Outcome {
        let mut texts = Vec::new();
        for part in parts {
            texts.push(match part {
                Part::Literal(text) => self.literal(text),
                Part::Interpolation(expression) => self.typed(expression, &Type::String)?,
                Part::If(choice) => match self.typed(&choice.0, &Type::Bool)? {
                    Value::Bool(case) => self.template(&choice.1[usize::from(!case)])?,
                    _ => self.unsure(Type::String),
                },
                Part::For(each) => self.for_directive(&each.0, &each.1)?,
            });
        }
        self.concatenate(&texts)
    }

    pub(super) fn concatenate(&mut self, texts: &[Value]) -> Outcome {
        self.for_each_choice(texts, &mut |this, texts| {
            let size = texts.iter().map(Value::size).sum();
            let spelled = texts.iter().map(Value::spelled).collect::<Option<Vec<_>>>();
            Ok(match spelled {
                Some(texts) if this.meter.has_room_for(size) && this.meter.afford(size) => {
                    texts.concat().into()
                }
                _ => this.unsure(Type::String),
            })
        })
    }
}
