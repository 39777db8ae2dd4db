//! Functions on collections, and conversions.

use std::collections::{BTreeMap, BTreeSet};

use super::{Arguments, Called, Stop, items, plain};
use crate::formats::terraform::evaluation::conversion::unify;
use crate::formats::terraform::evaluation::operators::{all, any, equals, truth};
use crate::formats::terraform::evaluation::{Mapping, Measured, Sequence, Type, Value};
use crate::model::Name;

pub(super) fn call(name: &str, arguments: Arguments) -> Option<Called> {
    let of_any = |collection: fn(_) -> Type| convert(arguments, &collection(Type::Any.into()));
    Some(match name {
        "alltrue" => truths(arguments).map(|truths| truth(all(truths.into_iter()))),
        "anytrue" => truths(arguments).map(|truths| truth(any(truths.into_iter()))),
        "chunklist" => chunklist(arguments),
        "coalesce" => coalesce(arguments),
        "coalescelist" => coalescelist(arguments),
        "compact" => compact(arguments),
        "concat" => concat(arguments),
        "contains" => contains(arguments),
        "distinct" => distinct(arguments),
        "element" => element(arguments),
        "flatten" => flatten(arguments),
        "index" => index(arguments),
        "keys" => entries(arguments, |key, _| key.as_str().into()),
        "length" => length(arguments),
        "lookup" => lookup(arguments),
        "matchkeys" => matchkeys(arguments),
        "merge" => merge(arguments),
        "nonsensitive" | "sensitive" => convert(arguments, &Type::Any),
        "one" => one(arguments),
        "reverse" => reverse(arguments),
        "setintersection" => sets(arguments, |a, b| a & b),
        "setproduct" => setproduct(arguments),
        "setsubtract" => sets(arguments, |a, b| a - b),
        "setunion" => sets(arguments, |a, b| a | b),
        "slice" => slice(arguments),
        "sort" => sort(arguments),
        "tobool" => convert(arguments, &Type::Bool),
        "tolist" => of_any(Type::List),
        "tomap" => of_any(Type::Map),
        "tonumber" => convert(arguments, &Type::Number),
        "toset" => of_any(Type::Set),
        "tostring" => convert(arguments, &Type::String),
        "transpose" => transpose(arguments),
        "values" => entries(arguments, |_, value| value.clone()),
        "zipmap" => zipmap(arguments),
        _ => return None,
    })
}

fn convert(arguments: Arguments, to: &Type) -> Called {
    let [value] = arguments.values else { return Err(Stop::Fails) };
    Ok(match (to.convert(value, arguments.meter)?, value) {
        (Value::Unknown(Type::List(_)), Value::Unknown(of)) => {
            Value::Unknown(Type::List(of.entry().1.into()))
        }
        (Value::Unknown(Type::Set(_)), Value::Unknown(of)) => Value::Unknown(Type::Set(of.entry().1.into())),
        (converted, _) => converted,
    })
}

/// The only argument, as a list of this type whose items are all known.
fn known_list(arguments: Arguments, item: Type) -> Called<Vec<Value>> {
    let [list] = arguments.exactly()?;
    Ok(items(&arguments.known(list, &Type::List(item.into()))?)?.to_vec())
}

/// A tuple stays one, and a set becomes a list.
fn like(original: &Value, items: Vec<Value>) -> Value {
    if matches!(original, Value::Sequence(Sequence::Tuple, _)) {
        Value::tuple(items)
    } else {
        Value::list(items)
    }
}

fn indexed(list: &Value) -> Called<&[Value]> {
    if matches!(list, Value::Sequence(Sequence::Set, _)) { Err(Stop::Fails) } else { items(list) }
}

fn truths(arguments: Arguments) -> Called<Vec<Option<bool>>> {
    let [list] = arguments.exactly()?;
    let list = Type::List(Type::Bool.into()).convert(list, arguments.meter)?;
    Ok(items(&list)?.iter().map(|item| item.is_known().then(|| *item == true.into())).collect())
}

fn chunklist(arguments: Arguments) -> Called {
    let [list, size] = arguments.exactly()?;
    let list = Type::List(Type::Any.into()).convert(list, arguments.meter)?;
    let size = match arguments.count(size)? {
        0 => usize::MAX,
        size => size,
    };
    Ok(Value::list(items(&list)?.chunks(size).map(|chunk| Value::list(chunk.to_vec())).collect()))
}

fn coalesce(arguments: Arguments) -> Called {
    let mut candidates = Vec::new();
    for value in unify(arguments.values.to_vec(), arguments.meter)? {
        if value.is_open() {
            candidates.push(value);
        } else if value != Value::Null && value != "".into() {
            return Ok(Value::one_of(candidates.into_iter().chain([value])));
        }
    }
    if candidates.is_empty() { Err(Stop::Fails) } else { Ok(Value::one_of(candidates)) }
}

fn coalescelist(arguments: Arguments) -> Called {
    for list in arguments.values.iter().filter(|list| **list != Value::Null) {
        if !indexed(list)?.is_empty() {
            return Ok(list.clone());
        }
    }
    Err(Stop::Fails)
}

fn compact(arguments: Arguments) -> Called {
    let mut texts = known_list(arguments, Type::String)?;
    texts.retain(|text| *text != Value::Null && *text != "".into());
    Ok(Value::list(texts))
}

fn concat(arguments: Arguments) -> Called {
    let joined = arguments.values.iter().map(indexed).collect::<Called<Vec<_>>>()?.concat();
    let are_lists = arguments.values.iter().all(|list| matches!(list, Value::Sequence(Sequence::List, _)));
    match are_lists.then(|| unify(joined.clone(), arguments.meter)) {
        Some(Ok(unified)) => Ok(Value::list(unified)),
        _ => Ok(Value::tuple(joined)),
    }
}

fn contains(arguments: Arguments) -> Called {
    let [list, wanted] = arguments.exactly()?;
    // Whether that is an error depends on the type of the null, and on the version.
    if *wanted == Value::Null {
        return Err(Stop::Unknown);
    }
    Ok(truth(any(items(list)?.iter().map(|item| equals(item, wanted)))))
}

fn distinct(arguments: Arguments) -> Called {
    let (mut list, mut seen) = (known_list(arguments, Type::Any)?, BTreeSet::new());
    list.retain(|item| seen.insert(item.clone()));
    Ok(Value::list(list))
}

fn element(arguments: Arguments) -> Called {
    let [list, index] = arguments.exactly()?;
    // Newer versions count a negative index from the end.
    let index = usize::try_from(arguments.integer(index)?).map_err(|_| Stop::Unknown)?;
    let list = indexed(list)?;
    Ok(list[index.checked_rem(list.len()).ok_or(Stop::Fails)?].clone())
}

fn flatten(arguments: Arguments) -> Called {
    fn add(value: &Value, flat: &mut Vec<Value>) -> Called<()> {
        let may_be_list = |value: &Value| {
            matches!(value.type_of(), Type::Any | Type::List(_) | Type::Set(_) | Type::Tuple(_))
        };
        match value {
            Value::Sequence(_, items) => return items.iter().try_for_each(|item| add(item, flat)),
            open if open.is_open() && may_be_list(open) => return Err(Stop::Unknown),
            item => flat.push(item.clone()),
        }
        Ok(())
    }
    let ([list], mut flat) = (arguments.exactly()?, Vec::new());
    items(list)?.iter().try_for_each(|item| add(item, &mut flat))?;
    Ok(Value::tuple(flat))
}

fn index(arguments: Arguments) -> Called {
    let [list, wanted] = arguments.exactly()?;
    for (index, item) in indexed(list)?.iter().enumerate() {
        if equals(item, wanted).ok_or(Stop::Unknown)? {
            return Ok(index.into());
        }
    }
    Err(Stop::Fails)
}

fn entries(arguments: Arguments, pick: fn(&Name, &Value) -> Value) -> Called {
    let [mapping] = arguments.exactly()?;
    let picked = mapping.members()?.iter().map(|(key, value)| pick(key, value)).collect();
    Ok(if matches!(mapping, Value::Mapping(Mapping::Map, _)) {
        Value::list(picked)
    } else {
        Value::tuple(picked)
    })
}

fn length(arguments: Arguments) -> Called {
    Ok(match arguments.exactly()? {
        [Value::Text(text)] => plain(text)?.len().into(),
        [Value::Mapping(_, members)] => members.len().into(),
        [list] => items(list)?.len().into(),
    })
}

fn lookup(arguments: Arguments) -> Called {
    let ([mapping, key] | [mapping, key, _]) = arguments.values else { return Err(Stop::Fails) };
    // The default takes the type of a map's values.
    let default = |of: &Type| Ok(of.convert(arguments.values.get(2).ok_or(Stop::Fails)?, arguments.meter)?);
    match mapping {
        Value::Unknown(Type::Map(of)) => Ok(Value::Unknown((**of).clone())),
        Value::Unknown(Type::Object(attributes)) => match attributes.get(&*arguments.text(key)?) {
            Some(attribute) => Ok(Value::Unknown(attribute.of.clone())),
            None => default(&Type::Any),
        },
        Value::Unknown(_) => Err(Stop::Unknown),
        Value::Mapping(kind, members) => {
            let scalar = members.values().next().filter(|one| *kind == Mapping::Map && one.size() == 1);
            let fallback = default(&scalar.map_or(Type::Any, Value::type_of));
            match members.get(&*arguments.text(key)?) {
                // One that does not convert is an error even if it is not needed.
                Some(found) if fallback.is_ok() || arguments.values.len() == 2 => Ok(found.clone()),
                _ => fallback,
            }
        }
        _ => Err(Stop::Fails),
    }
}

fn matchkeys(arguments: Arguments) -> Called {
    let [values, keys, sought] = arguments.exactly()?;
    let list = |value| arguments.known(value, &Type::List(Type::Any.into()));
    let (values, lists) = (list(values)?, unify(vec![list(keys)?, list(sought)?], arguments.meter)?);
    let (values, keys, sought) = (items(&values)?, items(&lists[0])?, BTreeSet::from_iter(items(&lists[1])?));
    if values.len() != keys.len() {
        return Err(Stop::Fails);
    }
    let matching = values.iter().zip(keys).filter(|(_, key)| sought.contains(key));
    Ok(Value::list(matching.map(|(value, _)| value.clone()).collect()))
}

fn merge(arguments: Arguments) -> Called {
    let given = || arguments.values.iter().filter(|mapping| **mapping != Value::Null);
    if given().any(Value::is_open) {
        return Err(Stop::Unknown);
    }
    let mut merged = BTreeMap::new();
    for mapping in given() {
        merged.extend(mapping.members()?.clone());
    }
    let types: BTreeSet<Type> = arguments.values.iter().map(Value::type_of).collect();
    let is_map = types.len() == 1 && matches!(types.first(), Some(Type::Map(_)));
    Ok(Value::Mapping(if is_map { Mapping::Map } else { Mapping::Object }, merged.into()))
}

fn one(arguments: Arguments) -> Called {
    let [list] = arguments.exactly()?;
    match items(list)? {
        [] => Ok(Value::Null),
        [only] => Ok(only.clone()),
        _ => Err(Stop::Fails),
    }
}

fn reverse(arguments: Arguments) -> Called {
    let [list] = arguments.exactly()?;
    Ok(like(list, items(list)?.iter().rev().cloned().collect()))
}

fn sets(arguments: Arguments, combine: fn(&BTreeSet<Value>, &BTreeSet<Value>) -> BTreeSet<Value>) -> Called {
    let set = |value| arguments.known(value, &Type::Set(Type::Any.into()));
    let sets = unify(arguments.values.iter().map(set).collect::<Called<_>>()?, arguments.meter)?;
    let (first, rest) = sets.split_first().ok_or(Stop::Fails)?;
    let mut combined: BTreeSet<Value> = items(first)?.iter().cloned().collect();
    for set in rest {
        arguments.reserve(combined.len())?;
        combined = combine(&combined, &items(set)?.iter().cloned().collect());
    }
    // The type of an empty list is not kept, and it may be the one that turns the other items into strings.
    let is_empty_list = |value: &Value| matches!(value, Value::Sequence(Sequence::List | Sequence::Set, items) if items.is_empty());
    if arguments.values.iter().any(is_empty_list)
        && combined.iter().any(|item| !matches!(item, Value::Text(_)))
    {
        return Err(Stop::Unknown);
    }
    Ok(Value::set(combined.into_iter().collect()))
}

fn setproduct(arguments: Arguments) -> Called {
    if arguments.values.len() < 2 {
        return Err(Stop::Fails);
    }
    let mut rows = vec![Vec::new()];
    for (column, factor) in arguments.values.iter().enumerate() {
        let factor = unify(items(factor)?.to_vec(), arguments.meter)?;
        arguments.reserve(rows.len().saturating_mul(factor.len()).saturating_mul(column + 1))?;
        let extended = |row: &Vec<Value>| {
            factor.iter().map(|item| [row, std::slice::from_ref(item)].concat()).collect::<Vec<_>>()
        };
        rows = rows.iter().flat_map(extended).collect();
    }
    let rows: Vec<Value> = rows.into_iter().map(Value::tuple).collect();
    arguments.reserve(rows.size())?;
    let has_set = arguments.values.iter().any(|factor| matches!(factor, Value::Sequence(Sequence::Set, _)));
    Ok(if has_set { Value::set(rows) } else { Value::list(rows) })
}

fn slice(arguments: Arguments) -> Called {
    let [list, start, end] = arguments.exactly()?;
    let range = arguments.count(start)?..arguments.count(end)?;
    Ok(like(list, indexed(list)?.get(range).ok_or(Stop::Fails)?.to_vec()))
}

fn sort(arguments: Arguments) -> Called {
    let mut texts = known_list(arguments, Type::String)?;
    texts.sort();
    if texts.contains(&Value::Null) { Err(Stop::Fails) } else { Ok(Value::list(texts)) }
}

fn transpose(arguments: Arguments) -> Called {
    let [lists] = arguments.exactly()?;
    let lists = arguments.known(lists, &Type::Map(Type::List(Type::String.into()).into()))?;
    let mut keys_by_item = BTreeMap::<Name, Vec<Value>>::new();
    for (key, list) in lists.members()? {
        let key = Value::from(key.as_str());
        for item in items(list)? {
            keys_by_item.entry(Name::from(&*arguments.text(item)?)).or_default().push(key.clone());
        }
    }
    let members = keys_by_item.into_iter().map(|(item, keys)| (item, Value::list(keys)));
    Ok(Value::Mapping(Mapping::Map, BTreeMap::from_iter(members).into()))
}

fn zipmap(arguments: Arguments) -> Called {
    let [keys, values] = arguments.exactly()?;
    let is_map = matches!(values, Value::Sequence(Sequence::List, _));
    let (keys, values) = (items(keys)?, indexed(values)?);
    if keys.len() != values.len() {
        return Err(Stop::Fails);
    }
    let member = |(key, value): (&Value, &Value)| Ok((Name::from(&*arguments.text(key)?), value.clone()));
    let members = keys.iter().zip(values).map(member).collect::<Called<BTreeMap<_, _>>>()?;
    Ok(Value::Mapping(if is_map { Mapping::Map } else { Mapping::Object }, members.into()))
}
