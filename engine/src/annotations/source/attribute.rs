//! What the source says of one attribute, in either library.

use serde_json::Value as Json;

use super::validators::Values;
use crate::annotations::go::{Entries, Machine, Value};

/// Whatever is none is not known.
#[derive(Default)]
pub struct Attribute<'a> {
    pub is_required: Option<bool>,
    pub replaces: Option<bool>,
    /// Whether `replaces` holds for its members too.
    pub covers_members: bool,
    /// Null says that there is none.
    pub default: Option<Json>,
    pub values: Values,
    pub notice: Option<&'a str>,
    /// The paths that may not be set together with it.
    pub conflicts: Vec<Vec<&'a str>>,
    /// What declares its members.
    pub body: Option<Value<'a>>,
}

/// The attributes and blocks that one body declares.
#[derive(Default)]
pub struct Members<'a> {
    pub declared: foldhash::HashMap<&'a str, Member<'a>>,
    /// There may be others.
    pub is_open: bool,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub value: Value<'a>,
    /// Otherwise it may not be there.
    pub is_sure: bool,
}

impl<'a> Members<'a> {
    pub fn add(&mut self, machine: &mut Machine<'a>, map: Value<'a>) {
        let Entries { known, is_open } = machine.entries(map);
        self.is_open |= is_open;
        self.declared.extend(known.into_iter().filter_map(|(key, item)| {
            let may_be_overwritten = is_open && !item.is_sure;
            let value = if may_be_overwritten { Value::Unknown } else { item.value };
            Some((key.text()?, Member { value, is_sure: item.is_sure }))
        }));
    }
}

/// A string, number or boolean.
pub fn scalar(value: Value) -> Option<Json> {
    match value.plain() {
        Value::Bool(truth) => Some(truth.into()),
        Value::Int(number) => Some(number.into()),
        Value::Float(number) => Some(crate::read::normalise_numbers(number.into())),
        Value::Text(text) => Some(text.into()),
        _ => None,
    }
}

/// The result is none if it is empty, or if any of it is not known.
pub fn notice(value: Value<'_>) -> Option<&str> {
    value.text().map(str::trim).filter(|text| !text.is_empty())
}
