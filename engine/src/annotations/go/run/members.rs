//! Finds a field or a method, through pointers and embedded fields.

use std::collections::VecDeque;

use super::value::{Closure, FieldPlace, Place, Scope, Struct, Type, Value};
use super::{Machine, SMALL_ITEMS_PER_STEP, foreign};
use crate::annotations::go::syntax::{Expr, StructField};

/// Of structs that stand within each other, and not behind a pointer.
const MAX_FIELD_DEPTH: usize = 16;
/// Embedded pointers may form a cycle.
const MAX_EMBEDDED: usize = 64;
/// How much of a value is searched.
const MAX_PARTS: usize = 32;

pub enum Lookup<'a> {
    Found(Place<'a>),
    /// A type that is not read may have it, and then it is here.
    Unsure(Place<'a>),
    Absent,
}

impl<'a> Machine<'a> {
    /// What a pointer leads to. Anything else is itself.
    pub fn pointee(&self, value: Value<'a>) -> Value<'a> {
        if let Value::Pointer(&place) = value { self.load(place) } else { value }
    }

    /// The field of a struct whose type is not read, or of a pointer to one.
    pub fn field(&self, value: Value<'a>, name: &str) -> Value<'a> {
        match self.pointee(value) {
            Value::Struct(within) => within.get(name).unwrap_or(Value::Nil),
            Value::Nil => Value::Nil,
            _ => Value::Unknown,
        }
    }

    /// Whether a value is what is sought, or has that among its first parts.
    pub fn holds(&self, value: Value<'a>, is_sought: &dyn Fn(Value<'a>) -> bool) -> bool {
        let mut pending = VecDeque::from([value]);
        for _ in 0..MAX_PARTS {
            match pending.pop_front().map(|value| self.pointee(value).plain()) {
                None => break,
                Some(value) if is_sought(value) => return true,
                Some(Value::Among(values)) => pending.extend(values),
                Some(Value::Struct(within)) => {
                    pending.extend(within.fields.iter().take(MAX_PARTS).map(|&(_, field)| field))
                }
                Some(_) => {}
            }
        }
        false
    }

    /// The result is none if it has no such method, and unknown if it may have.
    pub fn method(&mut self, receiver: Value<'a>, name: &'a str) -> Option<Value<'a>> {
        match self.lookup(Place::Temporary(receiver), name) {
            Lookup::Found(place) => Some(self.load(place)),
            Lookup::Unsure(_) => Some(Value::Unknown),
            Lookup::Absent => None,
        }
    }

    pub(super) fn lookup(&mut self, start: Place<'a>, name: &'a str) -> Lookup<'a> {
        let (mut embedded, mut next) = (VecDeque::new(), Some(start));
        let mut unsure = None;
        for _ in 0..MAX_EMBEDDED {
            let Some(place) = next else { return unsure.map_or(Lookup::Absent, Lookup::Unsure) };
            let place = if let Value::Pointer(&target) = self.load(place) { target } else { place };
            match self.own_member(place, name, &mut embedded) {
                Lookup::Found(found) => return Lookup::Found(found),
                Lookup::Unsure(guess) => unsure = unsure.or(Some(guess)),
                Lookup::Absent => {}
            }
            next = embedded.pop_front();
        }
        Lookup::Unsure(Place::Temporary(Value::Unknown))
    }

    fn own_member(
        &mut self,
        place: Place<'a>,
        name: &'a str,
        embedded: &mut VecDeque<Place<'a>>,
    ) -> Lookup<'a> {
        let value = self.load(place);
        let of = match value {
            Value::Struct(&Struct { of, .. }) | Value::Named(&(of, _)) => of,
            Value::Nil => Type::Unknown,
            Value::Among(_) => return Lookup::Unsure(Place::Temporary(value)),
            Value::Bool(_) | Value::Text(_) => return Lookup::Absent,
            _ => return Lookup::Unsure(Place::Temporary(Value::Unknown)),
        };
        if let Type::Declared(declared) = of
            && self.program.declares(declared.package, declared.name, name)
        {
            let method = self
                .program
                .member(declared.package, declared.name, name)
                .and_then(|id| self.declared(id, name));
            return Lookup::Found(Place::Temporary(
                method.map_or(Value::Unknown, |method| self.bound(method, place)),
            ));
        }
        match self.underlying(of) {
            Type::Struct(&(fields, scope)) => {
                self.spend(1 + fields.len() / SMALL_ITEMS_PER_STEP);
                if let Some(field) = fields.iter().find(|field| field.name == name) {
                    return Lookup::Found(self.declared_field(place, scope, field));
                }
                for field in fields.iter().filter(|field| field.is_embedded).take(MAX_EMBEDDED) {
                    let inner = self.declared_field(place, scope, field);
                    // The plugin libraries' interfaces are embedded to be implemented, and bring nothing else.
                    let is_empty = self.load(inner).is_nil()
                        && match self.type_of(scope, field.of) {
                            Type::Foreign(symbol) => foreign::is_modelled(symbol.package),
                            of => matches!(self.underlying(of), Type::Interface(_)),
                        };
                    embedded.extend((!is_empty).then_some(inner));
                }
                Lookup::Absent
            }
            Type::Foreign(_) | Type::Unknown => match foreign::method_value(self, place, name) {
                Some(method) => Lookup::Found(Place::Temporary(method)),
                None => Lookup::Unsure(self.field_place(place, name, Value::Nil)),
            },
            _ => Lookup::Absent,
        }
    }

    fn declared_field(&mut self, within: Place<'a>, scope: Scope<'a>, field: &StructField<'a>) -> Place<'a> {
        let zero = match self.load(within) {
            Value::Struct(given) if given.get(field.name).is_some() => Value::Unknown,
            _ if matches!(field.of, Expr::Unary(..)) => Value::Nil,
            _ => {
                let of = self.type_of(scope, field.of);
                self.zero(of)
            }
        };
        self.field_place(within, field.name, zero)
    }

    pub(super) fn field_place(&mut self, within: Place<'a>, name: &'a str, zero: Value<'a>) -> Place<'a> {
        let depth = if let Place::Field(outer) = within { outer.depth + 1 } else { 0 };
        if let Value::Struct(given) = self.load(within) {
            self.spend(given.fields.len() / SMALL_ITEMS_PER_STEP);
        }
        if depth > MAX_FIELD_DEPTH {
            return Place::Temporary(Value::Unknown);
        }
        Place::Field(self.arena.alloc(FieldPlace { within, name, zero, depth }))
    }

    /// A method with its receiver filled in.
    fn bound(&mut self, method: Value<'a>, place: Place<'a>) -> Value<'a> {
        let Value::Function(&(mut closure)) = method else { return Value::Unknown };
        let Some(receiver) = closure.function.receiver else { return Value::Unknown };
        let value = match (receiver.of, place) {
            (Expr::Unary(..), Place::Temporary(value)) => self.pointer_to(value),
            (Expr::Unary(..), _) => Value::Pointer(self.arena.alloc(place)),
            _ => self.load(place),
        };
        self.bind(&mut closure.scope, receiver.name, value);
        Value::Function(self.arena.alloc::<Closure>(closure))
    }
}
