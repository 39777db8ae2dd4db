//! Types, as variables declare them and as unknown values have them.

use std::collections::BTreeMap;

use super::shared::{Measure, Measured, Shared};
use super::{Meter, Value, Variables, evaluate};
use crate::documents::{Data, Tree};
use crate::formats::terraform::syntax::{Expression, Kind};
use crate::model::Name;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Any,
    Bool,
    Number,
    String,
    List(Shared<Type>),
    Set(Shared<Type>),
    Map(Shared<Type>),
    Tuple(Shared<Vec<Type>>),
    Object(Shared<BTreeMap<Name, Attribute>>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attribute {
    pub of: Type,
    pub is_optional: bool,
    /// What takes the place of null, converted to the type.
    pub default: Option<Value>,
}

impl Attribute {
    pub fn of(of: Type) -> Self {
        Self { of, is_optional: false, default: None }
    }

    fn parse(constraint: &Expression, meter: &Meter) -> Option<Self> {
        let Some(optional) = constraint.call().filter(|call| call.name == "optional") else {
            return Type::parse(constraint, meter).map(Self::of);
        };
        let of = Type::parse(optional.arguments.first()?, meter)?;
        let default = match optional.arguments.get(1) {
            Some(default) => {
                Some(of.convert(&evaluate(default, &Variables::default(), meter).ok()?, meter).ok()?)
            }
            None => None,
        };
        Some(Self { of, is_optional: true, default: default.filter(|default| *default != Value::Null) })
    }
}

impl Type {
    /// What the `type` argument of a variable says. The result is none if that is no type constraint.
    pub fn declared(argument: &Tree, meter: &Meter) -> Option<Self> {
        // It is a string in JSON, as it was in the native syntax before 0.12.
        let (Data::Text(source) | Data::Unknown(Some(source))) = &argument.data else { return None };
        Self::parse(&Expression::parse(source).ok()?, meter)
    }

    fn parse(constraint: &Expression, meter: &Meter) -> Option<Self> {
        let Some(call) = constraint.call() else {
            return match constraint.variable()? {
                "any" => Some(Self::Any),
                "bool" => Some(Self::Bool),
                "number" => Some(Self::Number),
                "string" => Some(Self::String),
                "list" => Some(Self::List(Self::Any.into())),
                "map" => Some(Self::Map(Self::Any.into())),
                _ => None,
            };
        };
        let [inner] = &call.arguments[..] else { return None };
        let attribute = |(key, constraint): &(Expression, Expression)| {
            Some((key.text()?.into(), Attribute::parse(constraint, meter)?))
        };
        Some(match (call.name.as_str(), &inner.kind) {
            ("list", _) => Self::List(Self::parse(inner, meter)?.into()),
            ("set", _) => Self::Set(Self::parse(inner, meter)?.into()),
            ("map", _) => Self::Map(Self::parse(inner, meter)?.into()),
            ("tuple", Kind::Tuple(items)) => Self::Tuple(
                items.iter().map(|item| Self::parse(item, meter)).collect::<Option<Vec<_>>>()?.into(),
            ),
            ("object", Kind::Object(members)) => {
                Self::object(members.iter().map(attribute).collect::<Option<Vec<_>>>()?)
            }
            _ => return None,
        })
    }

    pub(super) fn object(attributes: impl IntoIterator<Item = (Name, Attribute)>) -> Self {
        Self::Object(BTreeMap::from_iter(attributes).into())
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// What is sure of the key and the value of any one of its entries.
    pub fn entry(&self) -> (Self, Self) {
        match self {
            Self::List(item) => (Self::Number, (**item).clone()),
            Self::Set(item) => ((**item).clone(), (**item).clone()),
            Self::Map(value) => (Self::String, (**value).clone()),
            Self::Tuple(items) => (Self::Number, Self::common(items.iter().cloned())),
            Self::Object(attributes) => {
                (Self::String, Self::common(attributes.values().map(|one| one.of.clone())))
            }
            Self::Any | Self::Bool | Self::Number | Self::String => (Self::Any, Self::Any),
        }
    }

    /// What is sure of the type of any one of these, as it is.
    pub(super) fn shared_by<'v>(values: impl IntoIterator<Item = &'v Value>) -> Self {
        Self::common(values.into_iter().filter(|value| **value != Value::Null).map(Value::type_of))
    }

    fn common(types: impl Iterator<Item = Self>) -> Self {
        types.reduce(|common, next| common.or(&next)).unwrap_or(Self::Any)
    }

    /// What is sure of a value that has this type or the other.
    fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::List(a), Self::List(b)) => Self::List(a.or(b).into()),
            (Self::Set(a), Self::Set(b)) => Self::Set(a.or(b).into()),
            (Self::Map(a), Self::Map(b)) => Self::Map(a.or(b).into()),
            (Self::Object(a), Self::Object(b)) if a.keys().eq(b.keys()) => Self::object(
                a.iter().zip(b.values()).map(|((name, a), b)| (name.clone(), Attribute::of(a.of.or(&b.of)))),
            ),
            _ if self == other => self.clone(),
            _ => Self::Any,
        }
    }
}

impl Measured for Type {
    fn measure(&self) -> Measure {
        match self {
            Self::Any | Self::Bool | Self::Number | Self::String => Measure::ONE,
            Self::List(item) | Self::Set(item) | Self::Map(item) => Measure::ONE.holding(item.measure()),
            Self::Tuple(items) => items.measure(),
            Self::Object(attributes) => attributes.measure(),
        }
    }
}

impl Measured for Attribute {
    fn measure(&self) -> Measure {
        let size = self.default.as_ref().map_or(0, Value::size).saturating_add(self.of.size());
        Measure { size, ..self.of.measure() }
    }
}
