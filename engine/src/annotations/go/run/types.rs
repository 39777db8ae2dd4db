//! As much of types as values need: zeros, conversions, literals and assertions.

use super::Machine;
use super::members::Lookup;
use super::operators::{any, float};
use super::value::{Foreign, Place, Scope, Struct, Symbol, Type, Value};
use crate::annotations::go::syntax::{Element, Expr, Function, Parameter};

impl<'a> Machine<'a> {
    pub(super) fn type_of(&mut self, scope: Scope<'a>, expression: Expr<'a>) -> Type<'a> {
        let value = self.evaluate(scope, expression);
        self.as_type(value)
    }

    pub(super) fn as_type(&self, value: Value<'a>) -> Type<'a> {
        match value {
            Value::Type(of) => *of,
            Value::Foreign(Foreign::Symbol(symbol)) => Type::Foreign(symbol),
            _ => Type::Unknown,
        }
    }

    pub(super) fn underlying(&mut self, of: Type<'a>) -> Type<'a> {
        let Type::Declared(declared) = of else { return of };
        if let Some(known) = declared.underlying.get() {
            return known;
        }
        declared.underlying.set(Some(Type::Unknown));
        let defined = self.type_of(declared.scope, *declared.definition);
        let underlying = self.nested(|machine| machine.underlying(defined)).unwrap_or(Type::Unknown);
        declared.underlying.set(Some(underlying));
        underlying
    }

    pub(super) fn named(&self, of: Type<'a>, value: Value<'a>) -> Value<'a> {
        match of {
            Type::Declared(_) | Type::Foreign(_) => Value::Named(self.arena.alloc((of, value.plain()))),
            _ => value,
        }
    }

    pub(super) fn new_struct(&self, of: Type<'a>, fields: &[(&'a str, Value<'a>)]) -> Value<'a> {
        Value::Struct(self.arena.alloc(Struct { of, fields: self.arena.alloc_slice_copy(fields) }))
    }

    /// A struct of a type that is not read, behind a pointer.
    pub fn foreign_struct(&mut self, fields: &[(&'a str, Value<'a>)]) -> Value<'a> {
        self.pointer_to(self.new_struct(Type::Unknown, fields))
    }

    /// The type of a struct, or of a pointer to one, if it is declared in code that is not read.
    pub fn foreign_type(&self, value: Value<'a>) -> Option<Symbol<'a>> {
        match self.pointee(value) {
            Value::Struct(Struct { of: Type::Foreign(symbol), .. }) => Some(**symbol),
            _ => None,
        }
    }

    pub(super) fn zero(&mut self, of: Type<'a>) -> Value<'a> {
        let zero = match self.underlying(of) {
            Type::Struct(_) => return self.new_struct(of, &[]),
            Type::Interface(_) | Type::Pointer(_) => return Value::Nil,
            Type::Foreign(_) if matches!(of, Type::Foreign(_)) => return Value::Nil,
            Type::Unknown => return Value::Unknown,
            Type::Bool => Value::Bool(false),
            Type::Int => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Text => Value::Text(""),
            _ => Value::Nil,
        };
        self.named(of, zero)
    }

    /// A pointer to a value of a type, which some constructor that is not known has filled in.
    pub fn any_instance(&mut self, of: Value<'a>) -> Value<'a> {
        let of = self.as_type(of);
        let instance = self.unknown_fields(of);
        self.pointer_to(instance)
    }

    fn unknown_fields(&mut self, of: Type<'a>) -> Value<'a> {
        let Type::Struct(&(declared, scope)) = self.underlying(of) else { return Value::Unknown };
        let mut fields = Vec::new();
        for field in declared {
            let inner = if field.is_embedded { self.type_of(scope, field.of) } else { Type::Unknown };
            fields.push((
                field.name,
                self.nested(|machine| machine.unknown_fields(inner)).unwrap_or(Value::Unknown),
            ));
        }
        self.new_struct(of, &fields)
    }

    pub(super) fn convert(&mut self, to: Type<'a>, value: Value<'a>) -> Value<'a> {
        let converted = match (self.underlying(to), value.plain()) {
            (Type::Interface(_) | Type::Unknown | Type::Pointer(_), _) => return value,
            (Type::Foreign(_), _) if matches!(to, Type::Foreign(_)) => return value,
            (_, Value::Struct(given)) => return self.new_struct(to, given.fields),
            (Type::Int, Value::Float(number)) => Value::Int(number as i64),
            (Type::Float, number) => float(number).map_or(Value::Unknown, Value::Float),
            (Type::Text, Value::Int(_) | Value::Slice(_)) | (Type::Slice(_), Value::Text(_)) => {
                Value::Unknown
            }
            (_, plain) => plain,
        };
        self.named(to, converted)
    }

    pub(super) fn composite(
        &mut self,
        scope: Scope<'a>,
        of: Type<'a>,
        elements: &'a [Element<'a>],
    ) -> Value<'a> {
        let first_key = elements.first().map(|element| element.key);
        match (self.underlying(of), first_key) {
            (Type::Pointer(&inner), _) => {
                let value = self.nested(|machine| machine.composite(scope, inner, elements));
                self.pointer_to(value.unwrap_or(Value::Unknown))
            }
            (Type::Map(&inner), _) => self.map_literal(scope, of, inner, elements),
            (Type::Slice(_), Some(Some(_))) => Value::Unknown,
            (Type::Slice(&inner), _) => self.slice_literal(scope, of, inner, elements),
            (Type::Struct(&(declared, _)), Some(None)) => {
                let fields = declared.iter().zip(elements);
                let fields: Vec<_> = fields
                    .map(|(field, element)| (field.name, self.evaluate(scope, element.value)))
                    .collect();
                self.new_struct(of, &fields)
            }
            // Of a type that is not read, only the form of the literal tells.
            (_, Some(None)) => self.slice_literal(scope, of, Type::Unknown, elements),
            (_, None | Some(Some(Expr::Name(_)))) => {
                let field = |element: &Element<'a>| match element.key {
                    Some(Expr::Name(name)) => Some((name, self.evaluate(scope, element.value))),
                    _ => None,
                };
                let fields: Vec<_> = elements.iter().filter_map(field).collect();
                self.new_struct(of, &fields)
            }
            _ => self.map_literal(scope, of, Type::Unknown, elements),
        }
    }

    fn map_literal(
        &mut self,
        scope: Scope<'a>,
        of: Type<'a>,
        inner: Type<'a>,
        elements: &'a [Element<'a>],
    ) -> Value<'a> {
        let mut entries = Vec::new();
        for element in elements {
            let key = element.key.map_or(Value::Unknown, |key| self.evaluate(scope, key));
            entries.push((key, self.element(scope, inner, element.value)));
        }
        // The keys of one literal differ, so one that is not known overwrites no other.
        entries.sort_by_key(|(key, _)| key.text().is_some() || key.int().is_some());
        let map = self.new_map();
        entries.into_iter().for_each(|(key, value)| self.store(Place::Entry(map, key), value));
        self.named(of, Value::Map(map))
    }

    fn slice_literal(
        &mut self,
        scope: Scope<'a>,
        of: Type<'a>,
        inner: Type<'a>,
        elements: &'a [Element<'a>],
    ) -> Value<'a> {
        let items: Vec<_> =
            elements.iter().map(|element| self.element(scope, inner, element.value)).collect();
        let slice = self.slice_of(items);
        self.named(of, slice)
    }

    fn element(&mut self, scope: Scope<'a>, of: Type<'a>, value: Expr<'a>) -> Value<'a> {
        match value {
            Expr::Composite(None, elements) => {
                self.nested(|machine| machine.composite(scope, of, elements)).unwrap_or(Value::Unknown)
            }
            _ => self.evaluate(scope, value),
        }
    }

    /// Gives a type parameter the type of an argument that is declared with just that, unless it has one.
    pub(super) fn infer(
        &mut self,
        scope: &mut Scope<'a>,
        function: &Function<'a>,
        parameter: &Parameter<'a>,
        argument: Value<'a>,
    ) {
        let Expr::Name(name) = parameter.of else { return };
        self.spend(function.type_parameters.len());
        if parameter.is_variadic
            || !function.type_parameters.iter().any(|generic| generic.name == name)
            || self.local(*scope, name).is_some()
        {
            return;
        }
        let of = match argument {
            Value::Struct(&Struct { of, .. }) | Value::Named(&(of, _)) => of,
            Value::Bool(_) => Type::Bool,
            Value::Text(_) => Type::Text,
            Value::Nil | Value::Pointer(_) => Type::Pointer(self.arena.alloc(Type::Unknown)),
            _ => return,
        };
        self.bind(scope, name, Value::Type(self.arena.alloc(of)));
    }

    /// Whether an assertion of the type holds.
    pub(super) fn has_type(&mut self, value: Value<'a>, of: Type<'a>) -> Option<bool> {
        if matches!(value, Value::Unknown | Value::Among(_) | Value::Foreign(_)) {
            return None;
        }
        if matches!(value, Value::Nil) {
            return Some(false);
        }
        if let Type::Interface(&(interface, scope)) = self.underlying(of) {
            let mut lacks = Vec::new();
            for method in interface.methods {
                lacks.push(match self.lookup(Place::Temporary(value), method) {
                    Lookup::Found(_) => Some(false),
                    Lookup::Absent => Some(true),
                    Lookup::Unsure(_) => None,
                });
            }
            for embedded in interface.embedded {
                let embedded = self.type_of(scope, *embedded);
                lacks
                    .push(self.nested(|machine| machine.has_type(value, embedded)).flatten().map(|has| !has));
            }
            return any(lacks).map(|lacks| !lacks);
        }
        let own = |value| match value {
            Value::Struct(&Struct { of, .. }) | Value::Named(&(of, _)) => Some(of),
            _ => None,
        };
        match (of, value) {
            (Type::Pointer(&inner), Value::Pointer(&place)) => is_same_type(own(self.load(place))?, inner),
            // One that is not read may be an interface.
            (Type::Foreign(_), _) => is_same_type(own(value)?, of).filter(|is_same| *is_same),
            (Type::Declared(_), _) => own(value).map_or(Some(false), |own| is_same_type(own, of)),
            (Type::Bool, Value::Bool(_))
            | (Type::Text, Value::Text(_) | Value::Pattern(_) | Value::Unset) => Some(true),
            (Type::Pointer(_) | Type::Bool | Type::Text, _) => Some(false),
            _ => None,
        }
    }
}

fn is_same_type<'a>(one: Type<'a>, other: Type<'a>) -> Option<bool> {
    match (one, other) {
        (Type::Declared(one), Type::Declared(other)) => Some(std::ptr::eq(one.definition, other.definition)),
        (Type::Foreign(one), Type::Foreign(other)) => Some(one == other),
        (Type::Declared(_), Type::Foreign(_)) | (Type::Foreign(_), Type::Declared(_)) => Some(false),
        _ => None,
    }
}
