//! What an expression comes to. All of it lives in one arena, so that values are copied freely and never dropped.

use std::cell::Cell;

use crate::annotations::go::program::{FileId, PackageId};
use crate::annotations::go::syntax::{Expr, Function, Interface, StructField};

/// Stands for the parts of a [`Value::Pattern`] that are not known.
pub const HOLE: char = '\0';

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Unknown,
    /// Unknown, but it is one of these or a part of one. Whatever is written to it may change them.
    Among(&'a [Value<'a>]),
    /// Also the zero of any type that is not known.
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'a str),
    /// A string of which only parts are known.
    Pattern(&'a str),
    /// An environment variable. It is empty in conditions, and no value to report.
    Unset,
    /// A value of a declared type that is no struct.
    Named(&'a (Type<'a>, Value<'a>)),
    Struct(&'a Struct<'a>),
    Pointer(&'a Place<'a>),
    Map(MapId),
    Slice(Slice),
    Function(&'a Closure<'a>),
    Type(&'a Type<'a>),
    /// The results of a call.
    Tuple(&'a [Value<'a>]),
    Foreign(&'a Foreign<'a>),
}

/// Something from code that is not read, known only by how it was come by.
pub enum Foreign<'a> {
    Symbol(Symbol<'a>),
    Method(Method<'a>),
    Result(Call<'a>),
}

/// The package is empty for what is built into the language.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub package: &'a str,
    pub name: &'a str,
}

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub receiver: Value<'a>,
    pub name: &'a str,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub function: Value<'a>,
    pub arguments: &'a [Value<'a>],
}

/// A field that is left out is zero.
pub struct Struct<'a> {
    pub of: Type<'a>,
    pub fields: &'a [(&'a str, Value<'a>)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MapId(pub usize);

/// The first items of a list, which later appends may share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slice {
    pub list: usize,
    pub length: usize,
}

#[derive(Clone, Copy)]
pub struct Closure<'a> {
    pub function: &'a Function<'a>,
    pub scope: Scope<'a>,
}

#[derive(Clone, Copy)]
pub enum Type<'a> {
    Unknown,
    Bool,
    Int,
    Float,
    Text,
    Declared(&'a Declared<'a>),
    Foreign(&'a Symbol<'a>),
    Pointer(&'a Type<'a>),
    /// With the type of its values.
    Map(&'a Type<'a>),
    Slice(&'a Type<'a>),
    Struct(&'a (&'a [StructField<'a>], Scope<'a>)),
    Interface(&'a (&'a Interface<'a>, Scope<'a>)),
    Function,
}

pub struct Declared<'a> {
    pub package: PackageId,
    pub name: &'a str,
    pub definition: &'a Expr<'a>,
    pub scope: Scope<'a>,
    /// Worked out when it is first needed, since types refer to each other.
    pub underlying: Cell<Option<Type<'a>>>,
}

/// Where a value is kept.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Variable(&'a Variable<'a>),
    Field(&'a FieldPlace<'a>),
    Entry(MapId, Value<'a>),
    Item(Slice, usize),
    /// Nowhere, or somewhere within a value that is not known.
    Temporary(Value<'a>),
}

pub struct FieldPlace<'a> {
    pub within: Place<'a>,
    pub name: &'a str,
    pub zero: Value<'a>,
    pub depth: usize,
}

pub struct Variable<'a> {
    pub value: Cell<Value<'a>>,
    pub born: Region,
}

/// A stretch of code that may or may not run. What it writes to anything older may or may not have been written.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region(pub usize);

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub file: FileId,
    pub locals: Option<&'a Local<'a>>,
}

pub struct Local<'a> {
    pub name: &'a str,
    pub variable: Variable<'a>,
    pub outer: Option<&'a Local<'a>>,
}

impl<'a> Value<'a> {
    /// Without its declared type.
    pub fn plain(self) -> Self {
        if let Self::Named(&(_, value)) = self { value } else { self }
    }

    /// Of the results of a call.
    pub fn first(self) -> Self {
        if let Self::Tuple(&[first, ..]) = self { first } else { self }
    }

    pub fn is_nil(self) -> bool {
        matches!(self.plain(), Self::Nil)
    }

    pub fn truth(self) -> Option<bool> {
        match self.plain() {
            Self::Bool(truth) => Some(truth),
            Self::Nil => Some(false),
            _ => None,
        }
    }

    pub fn int(self) -> Option<i64> {
        match self.plain() {
            Self::Int(number) => Some(number),
            Self::Nil => Some(0),
            _ => None,
        }
    }

    pub fn text(self) -> Option<&'a str> {
        match self.plain() {
            Self::Text(text) => Some(text),
            Self::Nil | Self::Unset => Some(""),
            _ => None,
        }
    }

    /// Its text, with a [`HOLE`] for each part that is not known.
    pub fn pattern(self) -> &'a str {
        match self.plain() {
            Self::Text(text) | Self::Pattern(text) => text,
            Self::Nil => "",
            _ => "\0",
        }
    }

    pub fn symbol(self) -> Option<Symbol<'a>> {
        if let Self::Foreign(&Foreign::Symbol(symbol)) = self { Some(symbol) } else { None }
    }

    pub fn method(self) -> Option<Method<'a>> {
        if let Self::Foreign(&Foreign::Method(method)) = self { Some(method) } else { None }
    }

    /// The call that gave it, if that was not followed.
    pub fn call(self) -> Option<Call<'a>> {
        if let Self::Foreign(&Foreign::Result(call)) = self.plain() { Some(call) } else { None }
    }

    /// The same, for a call of a function by its name.
    pub fn named_call(self) -> Option<(Symbol<'a>, &'a [Self])> {
        let call = self.call()?;
        Some((call.function.symbol()?, call.arguments))
    }

    /// Whether anything may be reached through it.
    pub fn has_parts(self) -> bool {
        matches!(
            self.plain(),
            Self::Among(_) | Self::Struct(_) | Self::Pointer(_) | Self::Map(_) | Self::Slice(_)
        )
    }

    pub fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }
}

impl<'a> Struct<'a> {
    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        self.fields.iter().find(|(field, _)| *field == name).map(|&(_, value)| value)
    }
}
