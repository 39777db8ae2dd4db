//! The values of expressions, and the places that they name.

use super::Machine;
use super::members::Lookup;
use super::operators::{MAX_TEXT, any, equal, unary};
use super::value::{Closure, Place, Scope, Type, Value};
use crate::annotations::go::syntax::Expr;

impl<'a> Machine<'a> {
    pub(super) fn evaluate(&mut self, scope: Scope<'a>, expression: Expr<'a>) -> Value<'a> {
        self.nested(|machine| machine.value_of(scope, expression)).unwrap_or(Value::Unknown)
    }

    fn value_of(&mut self, scope: Scope<'a>, expression: Expr<'a>) -> Value<'a> {
        let arena = self.arena;
        let of_type = |of| Value::Type(arena.alloc(of));
        match expression {
            Expr::Text(text) if text.len() <= MAX_TEXT => Value::Text(text),
            Expr::Unknown | Expr::Text(_) => Value::Unknown,
            Expr::Int(number) => Value::Int(number),
            Expr::Float(number) => Value::Float(number),
            Expr::Name(_) | Expr::Select(..) | Expr::Index(..) | Expr::Unary("*", _) => {
                let place = self.place_of(scope, expression);
                self.load(place)
            }
            Expr::Slice(whole, bounds) => self.part_of(scope, *whole, bounds).unwrap_or(Value::Unknown),
            Expr::Call(invocation) => self.invoke(scope, invocation),
            Expr::Unary("&", operand) => match self.locate(scope, *operand) {
                Place::Temporary(among @ Value::Among(_)) => among,
                Place::Temporary(value) => self.pointer_to(value),
                place => Value::Pointer(arena.alloc(place)),
            },
            Expr::Unary(operator, operand) => unary(operator, self.evaluate(scope, *operand)),
            Expr::Binary(operator @ ("&&" | "||"), &[left, right]) => {
                self.logical(scope, operator == "||", left, right)
            }
            Expr::Binary(operator, &[left, right]) => {
                let (left, right) = (self.evaluate(scope, left), self.evaluate(scope, right));
                self.binary(operator, left, right)
            }
            Expr::Assert(&[value, _]) => self.evaluate(scope, value),
            Expr::Composite(of, elements) => {
                let of = of.map_or(Type::Unknown, |of| self.type_of(scope, *of));
                self.composite(scope, of, elements)
            }
            Expr::Function(function) => Value::Function(arena.alloc(Closure { function, scope })),
            Expr::MapType(inner) => of_type(Type::Map(arena.alloc(self.type_of(scope, *inner)))),
            Expr::SliceType(inner) => of_type(Type::Slice(arena.alloc(self.type_of(scope, *inner)))),
            Expr::StructType(fields) => of_type(Type::Struct(arena.alloc((fields, scope)))),
            Expr::InterfaceType(interface) => of_type(Type::Interface(arena.alloc((interface, scope)))),
            Expr::FunctionType => of_type(Type::Function),
        }
    }

    /// `decisive` is the truth of one operand that settles the result.
    fn logical(&mut self, scope: Scope<'a>, decisive: bool, left: Expr<'a>, right: Expr<'a>) -> Value<'a> {
        let left = self.evaluate(scope, left).truth();
        let right = match left {
            Some(truth) if truth == decisive => left,
            Some(_) => self.evaluate(scope, right).truth(),
            None => self.perhaps(|machine| machine.evaluate(scope, right)).truth(),
        };
        let is_settled = any([left, right].map(|truth| truth.map(|truth| truth == decisive)));
        Value::of_truth(is_settled.map(|is_settled| is_settled == decisive))
    }

    fn part_of(
        &mut self,
        scope: Scope<'a>,
        whole: Expr<'a>,
        bounds: &[Option<Expr<'a>>; 2],
    ) -> Option<Value<'a>> {
        let whole = self.evaluate(scope, whole);
        let [start, end] = bounds.map(|bound| bound.map(|bound| self.evaluate(scope, bound)));
        let range = |length: usize| {
            let index = |bound: Option<Value>, default| {
                bound.map_or(Some(default), |bound| usize::try_from(bound.int()?).ok())
            };
            Some(index(start, 0)?..index(end, length)?)
        };
        if let Value::Text(text) = whole.plain() {
            return text.get(range(text.len())?).map(Value::Text);
        }
        let items = self.sure_items(whole)?;
        Some(self.slice_of(items.get(range(items.len())?)?.iter().copied()))
    }

    /// As many values as are `wanted`, where one expression may give several.
    pub(super) fn values(
        &mut self,
        scope: Scope<'a>,
        expressions: &[Expr<'a>],
        wanted: usize,
    ) -> Vec<Value<'a>> {
        let mut values = match *expressions {
            [] => return Vec::new(),
            [Expr::Assert(&[value, of])] if wanted == 2 => {
                let (value, of) = (self.evaluate(scope, value), self.type_of(scope, of));
                let holds = self.has_type(value, of);
                vec![if holds == Some(false) { self.zero(of) } else { value }, Value::of_truth(holds)]
            }
            [index @ Expr::Index(..)] if wanted == 2 => {
                let place = self.locate(scope, index);
                let is_there = match place {
                    Place::Entry(map, key) => self.has_key(map, key),
                    Place::Temporary(Value::Nil) => Some(false),
                    _ => None,
                };
                vec![self.load(place), Value::of_truth(is_there)]
            }
            [only] => match self.evaluate(scope, only) {
                Value::Tuple(results) => results.to_vec(),
                value => vec![value],
            },
            _ => expressions.iter().map(|expression| self.evaluate(scope, *expression).first()).collect(),
        };
        values.resize(wanted.max(values.len()), Value::Unknown);
        self.spend(values.len());
        values
    }

    pub(super) fn locate(&mut self, scope: Scope<'a>, expression: Expr<'a>) -> Place<'a> {
        self.nested(|machine| machine.place_of(scope, expression)).unwrap_or(Place::Temporary(Value::Unknown))
    }

    fn place_of(&mut self, scope: Scope<'a>, expression: Expr<'a>) -> Place<'a> {
        match expression {
            Expr::Name(name) => self.name(scope, name),
            Expr::Select(&base, name) => {
                if let Some(path) = self.package_named(scope, base) {
                    return self.exported(path, name);
                }
                let base = self.locate(scope, base);
                match self.lookup(base, name) {
                    Lookup::Found(place) | Lookup::Unsure(place) => place,
                    Lookup::Absent => Place::Temporary(Value::Unknown),
                }
            }
            Expr::Index(&base, indexes) => {
                let base = self.evaluate(scope, base);
                self.indexed(scope, base, indexes)
            }
            Expr::Unary("*", &operand) => match self.evaluate(scope, operand) {
                Value::Pointer(&place) => place,
                among @ Value::Among(_) => Place::Temporary(among),
                other => Place::Temporary(match self.as_type(other) {
                    Type::Unknown if !matches!(other, Value::Type(_)) => Value::Unknown,
                    of => Value::Type(self.arena.alloc(Type::Pointer(self.arena.alloc(of)))),
                }),
            },
            _ => Place::Temporary(self.value_of(scope, expression)),
        }
    }

    fn indexed(&mut self, scope: Scope<'a>, base: Value<'a>, indexes: &[Expr<'a>]) -> Place<'a> {
        if matches!(base, Value::Type(_)) {
            return Place::Temporary(base);
        }
        let indexes: Vec<_> = indexes.iter().map(|index| self.evaluate(scope, *index)).collect();
        Place::Temporary(match (base.plain(), &indexes[..]) {
            (Value::Map(map), &[key]) => return Place::Entry(map, key),
            (Value::Slice(slice), [index]) => match index.int().and_then(|index| usize::try_from(index).ok())
            {
                Some(index) if index < self.sure_length(slice) => return Place::Item(slice, index),
                _ => Value::Among(self.arena.alloc([base])),
            },
            (Value::Function(&(mut closure)), types) => {
                for (parameter, &of) in closure.function.type_parameters.iter().zip(types) {
                    self.bind(&mut closure.scope, parameter.name, of);
                }
                Value::Function(self.arena.alloc(closure))
            }
            (Value::Nil | Value::Among(_), _) | (_, [Value::Type(_), ..]) => base,
            _ => Value::Unknown,
        })
    }

    /// Whether a case of a `switch` is for a value.
    pub(super) fn is_case(
        &mut self,
        scope: Scope<'a>,
        value: Value<'a>,
        test: Expr<'a>,
        is_by_type: bool,
    ) -> Option<bool> {
        match self.evaluate(scope, test) {
            of if is_by_type && !matches!(of, Value::Nil) => self.has_type(value, self.as_type(of)),
            Value::Nil if is_by_type && !matches!(value, Value::Nil) => {
                equal(value, Value::Nil).filter(|is_nil| !is_nil)
            }
            other => equal(value, other),
        }
    }
}
