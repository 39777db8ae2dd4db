//! Terraform's conversions of values: to a type, and to one type that several have in common.

use std::collections::BTreeMap;

use super::{Attribute, Failure, Mapping, Measured, Meter, Outcome, Sequence, Type, Value};
use crate::model::Name;

impl Type {
    /// Fills in the optional attributes that are left out, and drops those that the type does not have.
    pub fn convert(&self, value: &Value, meter: &Meter) -> Outcome {
        if !meter.afford(1) {
            return Ok(Value::Unknown(self.clone()));
        }
        let all = |item: &Self, values: &mut dyn Iterator<Item = &Value>| {
            let converted = values.map(|value| item.convert(value, meter)).collect::<Outcome<Vec<_>>>()?;
            if item.has_any() { unify(converted, meter) } else { Ok(converted) }
        };
        Ok(match (self, value) {
            (Self::Any, _) | (_, Value::Null) => value.clone(),
            (_, Value::OneOf(values)) => {
                let converted: Vec<_> =
                    values.iter().filter_map(|value| self.convert(value, meter).ok()).collect();
                if converted.is_empty() { return Err(Failure) } else { Value::one_of(converted) }
            }
            (_, Value::Unknown(given)) if !self.may_take(given) => return Err(Failure),
            (_, Value::Unknown(_)) => Value::Unknown(self.clone()),
            (Self::Bool | Self::Number | Self::String, _) => self.convert_scalar(value)?,
            (Self::List(item), _) => Value::list(all(item, &mut value.items()?.iter())?),
            (Self::Set(item), _) => Value::set(all(item, &mut value.items()?.iter())?),
            (Self::Map(item), _) => {
                let members = value.members()?;
                let converted = members.keys().cloned().zip(all(item, &mut members.values())?);
                Value::Mapping(Mapping::Map, BTreeMap::from_iter(converted).into())
            }
            (Self::Tuple(types), Value::Sequence(_, items)) if types.len() == items.len() => {
                let converted = types.iter().zip(items.iter()).map(|(of, item)| of.convert(item, meter));
                Value::tuple(converted.collect::<Outcome<_>>()?)
            }
            (Self::Tuple(_), _) => return Err(Failure),
            (Self::Object(attributes), _) if !meter.afford(attributes.len()) => Value::Unknown(self.clone()),
            (Self::Object(attributes), _) => {
                let members = value.members()?;
                let member = |(name, attribute): (&Name, &Attribute)| {
                    Ok((name.clone(), attribute.convert(members.get(name), meter)?))
                };
                Value::object(attributes.iter().map(member).collect::<Outcome<_>>()?)
            }
        })
    }

    fn convert_scalar(&self, value: &Value) -> Outcome {
        match (self, value) {
            (Self::Bool, Value::Bool(_)) | (Self::Number, Value::Number(_)) => Ok(value.clone()),
            (Self::Bool, Value::Text(text)) if matches!(&**text, "true" | "1") => Ok(true.into()),
            (Self::Bool, Value::Text(text)) if matches!(&**text, "false" | "0") => Ok(false.into()),
            (Self::Number, Value::Text(text)) => Value::from_digits(text),
            (Self::String, Value::Bool(_) | Value::Number(_) | Value::Text(_)) => {
                Ok(value.spelled().map_or(Value::Unknown(Self::String), Value::Text))
            }
            _ => Err(Failure),
        }
    }

    /// Whether some value of the other type converts, as far as its outermost level goes.
    fn may_take(&self, given: &Self) -> bool {
        match (self, given) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Bool, Self::Number) | (Self::Number, Self::Bool) => false,
            (Self::Bool | Self::Number | Self::String, _) => given.is_scalar(),
            (Self::Map(_) | Self::Object(_), _) => matches!(given, Self::Map(_) | Self::Object(_)),
            (Self::List(_) | Self::Set(_) | Self::Tuple(_), _) => {
                matches!(given, Self::List(_) | Self::Set(_) | Self::Tuple(_))
            }
        }
    }

    pub(super) fn has_any(&self) -> bool {
        match self {
            Self::Any => true,
            Self::Bool | Self::Number | Self::String => false,
            Self::List(item) | Self::Set(item) | Self::Map(item) => item.has_any(),
            Self::Tuple(items) => items.iter().any(Self::has_any),
            Self::Object(attributes) => attributes.values().any(|attribute| attribute.of.has_any()),
        }
    }

    /// The type that all of these convert to. One that is not known has no say.
    fn unified(types: &[Self]) -> Outcome<Self> {
        let types: Vec<&Self> = types.iter().filter(|one| **one != Self::Any).collect();
        let Some(&first) = types.first() else { return Ok(Self::Any) };
        let all = |is: &dyn Fn(&Self) -> bool| types.iter().all(|one| is(one));
        if all(&|one| one == first) {
            return Ok(first.clone());
        }
        if all(&Self::is_scalar) {
            return if types.contains(&&Self::String) { Ok(Self::String) } else { Err(Failure) };
        }
        let parts: Vec<Vec<Self>> = types.iter().map(|one| one.parts()).collect();
        let element = || Self::unified(&parts.concat());
        let columns = || {
            let column =
                |index: usize| Self::unified(&Vec::from_iter(parts.iter().map(|row| row[index].clone())));
            (0..parts[0].len()).map(column).collect::<Outcome<Vec<_>>>()
        };
        Ok(match first {
            Self::Tuple(items) if all(&|one| matches!(one, Self::Tuple(own) if own.len() == items.len())) => {
                Self::Tuple(columns()?.into())
            }
            Self::Object(named)
                if all(&|one| matches!(one, Self::Object(own) if own.keys().eq(named.keys()))) =>
            {
                Self::object(named.keys().cloned().zip(columns()?.into_iter().map(Attribute::of)))
            }
            _ if !all(&|one| first.may_take(one)) => return Err(Failure),
            Self::Map(_) | Self::Object(_) => Self::Map(element()?.into()),
            _ if all(&|one| !matches!(one, Self::List(_))) && !all(&|one| matches!(one, Self::Tuple(_))) => {
                Self::Set(element()?.into())
            }
            _ => Self::List(element()?.into()),
        })
    }

    fn parts(&self) -> Vec<Self> {
        match self {
            Self::Any | Self::Bool | Self::Number | Self::String => Vec::new(),
            Self::List(item) | Self::Set(item) | Self::Map(item) => vec![(**item).clone()],
            Self::Tuple(items) => items.to_vec(),
            Self::Object(attributes) => attributes.values().map(|attribute| attribute.of.clone()).collect(),
        }
    }
}

impl Attribute {
    fn convert(&self, given: Option<&Value>, meter: &Meter) -> Outcome {
        match given {
            None if !self.is_optional => Err(Failure),
            _ => Ok(self.of.convert(given.unwrap_or(&Value::Null), meter)?.or_if_null(self.default.as_ref())),
        }
    }
}

impl Value {
    /// With the default, if there is one, in place of null.
    pub fn or_if_null(self, default: Option<&Self>) -> Self {
        match default {
            Some(default) if self.alternatives().contains(&Self::Null) => {
                let given = self.alternatives().iter().filter(|value| **value != Self::Null);
                Self::one_of(given.chain([default]).cloned())
            }
            _ => self,
        }
    }

    /// The same, converted to a type that Terraform has inferred. It has no optional attributes, and `Any` stays.
    fn coerced(&self, to: &Type) -> Outcome {
        let all =
            |item: &Type| self.items()?.iter().map(|value| value.coerced(item)).collect::<Outcome<Vec<_>>>();
        let each = |kind, of: &dyn Fn(&Name) -> Option<Type>| {
            let member =
                |(name, value): (&Name, &Self)| Ok((name.clone(), value.coerced(&of(name).ok_or(Failure)?)?));
            Ok(Self::Mapping(
                kind,
                self.members()?.iter().map(member).collect::<Outcome<BTreeMap<_, _>>>()?.into(),
            ))
        };
        match (to, self) {
            // What is of no known type may be the one that decides the type of all.
            (Type::Any, _) | (_, Self::Null | Self::Unknown(Type::Any)) => Ok(self.clone()),
            (_, Self::Unknown(_)) => Ok(Self::Unknown(to.clone())),
            (_, Self::OneOf(values)) => {
                Ok(Self::one_of(values.iter().map(|value| value.coerced(to)).collect::<Outcome<Vec<_>>>()?))
            }
            (Type::Bool | Type::Number | Type::String, _) => to.convert_scalar(self),
            (Type::List(item), _) => all(item).map(Self::list),
            (Type::Set(item), _) => all(item).map(Self::set),
            (Type::Tuple(types), _) => {
                let items = self.items()?.iter().zip(types.iter()).map(|(value, of)| value.coerced(of));
                Ok(Self::Sequence(Sequence::Tuple, items.collect::<Outcome<Vec<_>>>()?.into()))
            }
            (Type::Map(item), _) => each(Mapping::Map, &|_| Some((**item).clone())),
            (Type::Object(named), _) => each(Mapping::Object, &|name| Some(named.get(name)?.of.clone())),
        }
    }
}

/// The values in one type, as the items of a list and the results of a conditional are.
pub(super) fn unify(values: Vec<Value>, meter: &Meter) -> Outcome<Vec<Value>> {
    if !meter.afford(values.size()) {
        return Ok(vec![Value::UNKNOWN; values.len()]);
    }
    let types: Vec<Type> = values.iter().flat_map(Value::alternatives).map(Value::type_of).collect();
    let unified = Type::unified(&types)?;
    values.iter().map(|value| value.coerced(&unified)).collect()
}
