//! Calls that are worth putting to both versions of a module, to see whether they still make the same objects.

use serde_json::{Map, Value, json};

use super::Version;
use crate::budget::Budget;
use crate::model::module::{Argument, Arguments, Object};
use crate::model::{Field, Kind, Node, Scalar, Witness};
use crate::rules::LostAddress;

pub struct Probe {
    pub arguments: Arguments,
    pub witness: Option<Witness>,
    purpose: Purpose,
}

#[derive(PartialEq)]
enum Purpose {
    /// Any caller that leaves out what is new, gone, or has another default.
    NewDefaults,
    /// The caller that sets only what is required.
    AllDefaults,
    /// A caller that fills every collection. Its values are made up, so it only tells how keys are formed.
    Keys,
}

impl Probe {
    pub fn proves(&self, object: &Object, loss: LostAddress) -> bool {
        match (&self.purpose, loss) {
            (Purpose::NewDefaults | Purpose::AllDefaults, LostAddress::SwitchedOff) => true,
            (_, LostAddress::Keys) => object.is_certain,
            _ => false,
        }
    }
}

pub fn all(old: Version, new: Version, budget: &Budget) -> [Probe; 3] {
    let kept =
        || old.input.fields().iter().filter_map(|before| Some((before, new.input.field(&before.name)?)));
    let unchanged = kept().filter(|(before, after)| before.default == after.default);
    let open = unchanged.map(|(field, _)| (field.name.clone(), Argument::Unknown)).collect();

    let filled = kept().filter_map(|(before, after)| {
        let shape = old.input.at(before.shape);
        let value = if is_empty_collection(before) { Some(sample(shape, &before.name)?) } else { None };
        let is_same_kind = shape.innermost().0 == new.input.at(after.shape).innermost().0;
        Some((before.name.to_string(), value.filter(|_| is_same_kind)?))
    });
    let mut document: Map<String, Value> = filled.collect();
    for version in [old, new] {
        for refusal in version.module.code.refusals(&known(&document), budget) {
            refusal.place.names().first().map(|name| document.remove(*name));
        }
    }
    [
        Probe { arguments: open, witness: None, purpose: Purpose::NewDefaults },
        Probe { arguments: Arguments::new(), witness: None, purpose: Purpose::AllDefaults },
        Probe { arguments: known(&document), witness: None, purpose: Purpose::Keys },
    ]
}

pub fn known(document: &Map<String, Value>) -> Arguments {
    document.iter().map(|(name, value)| (name.into(), Argument::Known(value.clone()))).collect()
}

fn is_empty_collection(field: &Field) -> bool {
    match field.default.as_deref() {
        None | Some(Value::Null) => true,
        Some(Value::Array(items)) => items.is_empty(),
        Some(Value::Object(members)) => members.is_empty(),
        Some(_) => false,
    }
}

/// A value of a type, with one item in each collection. Each string is the name of what holds it.
pub fn sample(node: Node, name: &str) -> Option<Value> {
    Some(match node.kind() {
        Kind::Scalar(Scalar::String) => name.into(),
        Kind::Scalar(Scalar::Bool) => true.into(),
        Kind::Scalar(Scalar::Integer | Scalar::Number) => 1.into(),
        Kind::List(item) | Kind::Set(item) => json!([sample(node.at(*item), name)?]),
        Kind::Map(value) => json!({ "key": sample(node.at(*value), name)? }),
        Kind::Tuple { items, .. } => {
            items.iter().map(|&item| sample(node.at(item), name)).collect::<Option<_>>()?
        }
        Kind::Object(fields) => {
            let required = fields.iter().filter(|field| field.is_required());
            let member =
                |field: &Field| Some((field.name.to_string(), sample(node.at(field.shape), &field.name)?));
            required.map(member).collect::<Option<Map<_, _>>>()?.into()
        }
        _ => return None,
    })
}
