//! The usual tests of one value against constants, as terms on that value where it is not null.

use serde_json::Value as Json;

use super::{Translator, Truth, negated};
use crate::formats::terraform::evaluation::Type;
use crate::formats::terraform::module::parts::plain_names;
use crate::formats::terraform::syntax::{Expression, Kind, Operator};
use crate::model::{JsonType, Limit, Path, ShapeId, Term, Terms};

impl Translator<'_> {
    /// `reference` names the value, whose type is `of`.
    pub(super) fn test_of_value(
        &mut self,
        expression: &Expression,
        reference: &[&str],
        of: &Type,
    ) -> Option<Truth> {
        let is_value = |operand: &Expression| plain_names(operand).is_some_and(|names| names == reference);
        let term = match &expression.kind {
            _ if is_value(expression) && *of == Type::Bool => Term::Values(vec![true.into()]),
            Kind::Operations(left, rest) => {
                let [(operator, right)] = &rest[..] else { return None };
                return match self.constant(right) {
                    Some(constant) => self.comparison(left, *operator, constant, &is_value, of),
                    None => self.comparison(right, mirrored(*operator), self.constant(left)?, &is_value, of),
                };
            }
            Kind::Call(call) => match (call.name.as_str(), &call.arguments[..]) {
                ("contains", [list, value]) if is_value(value) => {
                    return Some(self.one_of(self.constant(list)?.as_array()?.clone()));
                }
                ("can", [attempt]) => self.search(attempt, "regex", &is_value, of)?,
                (name @ ("startswith" | "endswith"), [value, part])
                    if is_value(value) && *of == Type::String =>
                {
                    let part = regex_syntax::escape(self.constant(part)?.as_str()?);
                    Term::Pattern(
                        if name == "startswith" { format!("^{part}") } else { format!("{part}$") }.into(),
                    )
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(self.plain(term))
    }

    fn comparison(
        &mut self,
        operand: &Expression,
        operator: Operator,
        constant: Json,
        is_value: &dyn Fn(&Expression) -> bool,
        of: &Type,
    ) -> Option<Truth> {
        let opposite = match operator {
            Operator::NotEqual => Some(Operator::Equal),
            Operator::Less => Some(Operator::AtLeast),
            Operator::AtMost => Some(Operator::Greater),
            _ => None,
        };
        if let Some(opposite) = opposite {
            return self.comparison(operand, opposite, constant, is_value, of).map(negated);
        }
        if is_value(operand) {
            return match (operator, constant) {
                (Operator::Equal, Json::Null) => Some(self.one_of(Vec::new())),
                (Operator::Equal, Json::Array(_) | Json::Object(_)) => None,
                (Operator::Equal, scalar) => Some(self.one_of(vec![scalar])),
                (Operator::AtLeast | Operator::Greater, Json::Number(value)) if *of == Type::Number => {
                    Some(self.plain(Term::Minimum(Limit { value, exclusive: operator == Operator::Greater })))
                }
                _ => None,
            };
        }
        let [measured] = &operand.call().filter(|call| call.name == "length")?.arguments[..] else {
            return None;
        };
        let size = constant.as_u64()?;
        let (least, most) = match operator {
            Operator::Equal => (size, Some(size)),
            Operator::AtLeast => (size, None),
            Operator::Greater => (size.checked_add(1)?, None),
            _ => return None,
        };
        if !is_value(measured) {
            let matches = self.search(measured, "regexall", is_value, of)?;
            let matches = self.plain(matches);
            return match (least, most) {
                (1, None) => Some(matches),
                (0, Some(0)) => Some(negated(matches)),
                _ => None,
            };
        }
        let sized = match of {
            Type::String => JsonType::String,
            Type::List(_) | Type::Set(_) => JsonType::Array,
            Type::Map(_) => JsonType::Object,
            _ => return None,
        };
        let bounds = [Some(Term::MinSize(sized, least)), most.map(|most| Term::MaxSize(sized, most))];
        let bounds = bounds.into_iter().flatten().map(|bound| self.shapes.term(bound)).collect();
        Some(self.plain(Term::All(bounds)))
    }

    /// That the value has a match, if `call` searches it for a pattern with this function.
    fn search(
        &self,
        call: &Expression,
        function: &str,
        is_value: &dyn Fn(&Expression) -> bool,
        of: &Type,
    ) -> Option<Term<ShapeId>> {
        match &call.call().filter(|call| call.name == function)?.arguments[..] {
            [pattern, value] if is_value(value) && *of == Type::String => {
                Some(Term::Pattern(self.constant(pattern)?.as_str()?.into()))
            }
            _ => None,
        }
    }

    fn one_of(&mut self, mut values: Vec<Json>) -> Truth {
        values.retain(|value| !value.is_null());
        let truth = self.plain(if values.is_empty() { Term::FALSE } else { Term::Values(values.clone()) });
        Truth { listed: Some((Path::ROOT, values)), ..truth }
    }

    fn plain(&mut self, term: Term<ShapeId>) -> Truth {
        let yes = self.shapes.term(term);
        Truth { yes, no: self.shapes.not(yes), listed: None }
    }
}

/// The operator that says the same with its operands swapped.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::AtMost => Operator::AtLeast,
        Operator::Greater => Operator::Less,
        Operator::AtLeast => Operator::AtMost,
        other => other,
    }
}
