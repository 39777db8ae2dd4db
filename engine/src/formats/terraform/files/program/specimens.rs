//! Values as trees: one for each choice that a value holds, and with made-up parts where only a type is known.

use crate::documents::{ANY_KEY, Data, Position, Tree};
use crate::formats::terraform::evaluation::{Attribute, Type, Value};
use crate::model::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Specimen {
    /// Each scalar converts to as many types as it can, and each attribute is set.
    Obliging,
    /// Each converts to as few as it can, and what may be left out is null.
    Awkward,
}

impl Specimen {
    pub const ALL: [Self; 2] = [Self::Obliging, Self::Awkward];

    fn of(self, of: &Type, at: Position) -> Tree {
        let is_awkward = self == Self::Awkward;
        let member = |(name, attribute): (&Name, &Attribute)| {
            let is_null = is_awkward && attribute.is_optional && attribute.default.is_none();
            (name.clone(), if is_null { Tree::new(at, Data::Null) } else { self.of(&attribute.of, at) })
        };
        let data = match of {
            Type::Any => Data::Unknown(None),
            Type::Bool => Data::Bool(true),
            Type::Number => Data::Number(if is_awkward { "0.5" } else { "1" }.into()),
            Type::String => Data::Text(if is_awkward { "text" } else { "1" }.into()),
            Type::List(item) | Type::Set(item) => Data::List(vec![self.of(item, at)]),
            Type::Tuple(items) => Data::List(items.iter().map(|item| self.of(item, at)).collect()),
            Type::Map(value) => Data::Map(vec![(ANY_KEY.into(), self.of(value, at))]),
            Type::Object(attributes) => Data::Map(attributes.iter().map(member).collect()),
        };
        Tree::new(at, data)
    }
}

pub fn has_types(value: &Value) -> bool {
    match value {
        Value::Unknown(of) => *of != Type::Any,
        _ => open_parts(value).any(has_types),
    }
}

/// How many picks it takes to show each alternative of each part.
pub fn ways(value: &Value) -> usize {
    match value {
        Value::OneOf(values) => values.iter().map(ways).sum(),
        _ => open_parts(value).map(ways).max().unwrap_or(1),
    }
}

fn open_parts(value: &Value) -> impl Iterator<Item = &Value> {
    let listed = match value {
        Value::Sequence(_, values) | Value::OneOf(values) => values.as_slice(),
        _ => &[],
    };
    let named = value.members().into_iter().flat_map(|members| members.values());
    listed.iter().chain(named).filter(|part| !part.is_known())
}

/// The alternative that a way leads to, and which of that one's own ways it is.
pub fn choose<T>(alternatives: &[T], way: usize, ways: impl Fn(&T) -> usize) -> Option<(&T, usize)> {
    if let [only] = alternatives {
        return Some((only, way));
    }
    let each = alternatives.iter().flat_map(|one| (0..ways(one)).map(move |own| (one, own)));
    let each: Vec<_> = each.collect();
    each.get(way.checked_rem(each.len())?).copied()
}

pub fn pick(value: &Value, way: usize, specimen: Option<Specimen>, at: Position) -> Tree {
    let part = |part| pick(part, way, specimen, at);
    let data = match value {
        Value::Null => Data::Null,
        Value::Bool(value) => Data::Bool(*value),
        Value::Number(_) => {
            value.spelled().map_or(Data::Unknown(None), |digits| Data::Number((*digits).into()))
        }
        Value::Text(text) => Data::Text((**text).into()),
        Value::Sequence(_, items) => Data::List(items.iter().map(part).collect()),
        Value::Mapping(_, members) => {
            Data::Map(members.iter().map(|(name, member)| (name.clone(), part(member))).collect())
        }
        Value::OneOf(values) if let Some((value, way)) = choose(values, way, ways) => {
            return pick(value, way, specimen, at);
        }
        Value::Unknown(of) if let Some(specimen) = specimen => return specimen.of(of, at),
        Value::Unknown(_) | Value::OneOf(_) => Data::Unknown(None),
    };
    Tree::new(at, data)
}
