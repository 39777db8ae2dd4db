//! What an expression gives, as far as that is known. It may be a secret, so it cannot be printed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::shared::{Measure, Measured, Shared};
use super::{Attribute, Failure, Number, Outcome, Type, number};
use crate::documents::{Data, Tree};
use crate::model::Name;

/// With more, only the type that they have in common is kept.
pub const MAX_ALTERNATIVES: usize = 16;

/// Values of one kind are ordered as Terraform orders the items of a set.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Number(Number),
    Text(Arc<str>),
    /// The items of a set are known, distinct and in order.
    Sequence(Sequence, Shared<Vec<Value>>),
    Mapping(Mapping, Shared<BTreeMap<Name, Value>>),
    Null,
    /// Any value of this type, or null.
    Unknown(Type),
    /// Which of them is not known. None of them is a choice itself.
    OneOf(Shared<Vec<Value>>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sequence {
    Tuple,
    List,
    Set,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mapping {
    Object,
    Map,
}

impl Value {
    pub const UNKNOWN: Self = Self::Unknown(Type::Any);

    pub fn tuple(items: Vec<Self>) -> Self {
        Self::Sequence(Sequence::Tuple, items.into())
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::Sequence(Sequence::List, items.into())
    }

    /// Unknown items may turn out to be equal, so then even the size of the set is unknown.
    pub fn set(items: Vec<Self>) -> Self {
        if !items.iter().all(Self::is_known) {
            return Self::Unknown(Type::Set(Type::shared_by(&items).into()));
        }
        Self::Sequence(Sequence::Set, Vec::from_iter(BTreeSet::from_iter(items)).into())
    }

    pub fn object(members: BTreeMap<Name, Self>) -> Self {
        Self::Mapping(Mapping::Object, members.into())
    }

    pub fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct = BTreeSet::new();
        values.into_iter().for_each(|value| distinct.extend(value.alternatives().iter().cloned()));
        let mut distinct = Vec::from_iter(distinct);
        match distinct.len() {
            1 => distinct.remove(0),
            2..=MAX_ALTERNATIVES => Self::OneOf(distinct.into()),
            _ => Self::Unknown(Type::shared_by(&distinct)),
        }
    }

    /// A number that is written so.
    pub fn from_digits(digits: &str) -> Outcome {
        Ok(Self::from_number(number::parse(digits)?))
    }

    /// None stands for one that does not fit.
    pub(super) fn from_number(number: Option<Number>) -> Self {
        number.filter(|number| *number.numer() != i64::MIN).map_or(Self::Unknown(Type::Number), Self::Number)
    }

    /// What is written out in a tree. Its expressions are unknown.
    pub fn from_tree(tree: &Tree) -> Self {
        match &tree.data {
            Data::Null => Self::Null,
            Data::Bool(value) => Self::Bool(*value),
            Data::Number(digits) => Self::from_digits(digits).unwrap_or(Self::UNKNOWN),
            Data::Text(text) => text.as_str().into(),
            Data::List(items) => Self::tuple(items.iter().map(Self::from_tree).collect()),
            Data::Map(members) => Self::object(
                members.iter().map(|(name, member)| (name.clone(), Self::from_tree(member))).collect(),
            ),
            Data::Unknown(_) => Self::UNKNOWN,
        }
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        Self::from_tree(&Tree::from_value(json, Default::default()))
    }

    /// The result is none unless all of it is known.
    pub fn to_json(&self) -> Option<serde_json::Value> {
        Some(match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(_) => serde_json::Value::Number(self.spelled()?.parse().ok()?),
            Self::Text(text) => (**text).into(),
            Self::Sequence(_, items) => items.iter().map(Self::to_json).collect::<Option<_>>()?,
            Self::Mapping(_, members) => members
                .iter()
                .map(|(name, member)| Some((name.as_str(), member.to_json()?)))
                .collect::<Option<_>>()?,
            Self::Unknown(_) | Self::OneOf(_) => return None,
        })
    }

    /// A known scalar as a string.
    pub fn spelled(&self) -> Option<Arc<str>> {
        match self {
            Self::Bool(value) => Some(value.to_string().into()),
            Self::Number(value) => number::digits(*value).map(Arc::from),
            Self::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    pub fn is_known(&self) -> bool {
        self.measure().is_known
    }

    /// Whether not even its outermost level is known.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::OneOf(_))
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Self::OneOf(values) = self { values } else { std::slice::from_ref(self) }
    }

    pub fn items(&self) -> Outcome<&[Self]> {
        if let Self::Sequence(_, items) = self { Ok(items) } else { Err(Failure) }
    }

    pub fn members(&self) -> Outcome<&BTreeMap<Name, Self>> {
        if let Self::Mapping(_, members) = self { Ok(members) } else { Err(Failure) }
    }

    /// The keys and values that a loop over it sees.
    pub fn entries(&self) -> Outcome<Vec<(Self, Self)>> {
        Ok(match self {
            Self::Sequence(Sequence::Set, items) => {
                items.iter().map(|item| (item.clone(), item.clone())).collect()
            }
            Self::Sequence(_, items) => {
                items.iter().enumerate().map(|(index, item)| (index.into(), item.clone())).collect()
            }
            other => {
                other.members()?.iter().map(|(key, value)| (key.as_str().into(), value.clone())).collect()
            }
        })
    }

    /// It has `Any` wherever no more is sure, as for null and for the items of an empty list.
    pub fn type_of(&self) -> Type {
        match self {
            Self::Null => Type::Any,
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::Text(_) => Type::String,
            Self::Sequence(Sequence::Tuple, items) => {
                Type::Tuple(Vec::from_iter(items.iter().map(Self::type_of)).into())
            }
            Self::Sequence(Sequence::List, items) => Type::List(Type::shared_by(items.iter()).into()),
            Self::Sequence(Sequence::Set, items) => Type::Set(Type::shared_by(items.iter()).into()),
            Self::Mapping(Mapping::Map, members) => Type::Map(Type::shared_by(members.values()).into()),
            Self::Mapping(Mapping::Object, members) => Type::object(
                members.iter().map(|(name, member)| (name.clone(), Attribute::of(member.type_of()))),
            ),
            Self::Unknown(known) => known.clone(),
            Self::OneOf(values) => Type::shared_by(values.iter()),
        }
    }
}

impl Measured for Value {
    fn measure(&self) -> Measure {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(_) => Measure::ONE,
            Self::Text(text) => Measure::of_text(text.len()),
            Self::Sequence(_, items) => items.measure(),
            Self::Mapping(_, members) => members.measure(),
            Self::Unknown(known) => Measure { is_known: false, ..known.measure() },
            Self::OneOf(values) => Measure { is_known: false, ..values.measure() },
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::from_number(i64::try_from(count).ok().map(Number::from))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}
