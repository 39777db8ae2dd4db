//! Where a module's variables and outputs are judged otherwise than the attributes of a resource.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Version;
use crate::changes::{Cause, Change};
use crate::compare::sighting::Placed;
use crate::model::module::{Likeness, Module};
use crate::model::{Affects, Confidence, EntityId, Evidence, Kind, Name, Node, Path, Rename, Side};
use crate::rules::{AttributeAdded, ConstraintTightened, DefaultChanged, Defaults, Detail, NullChanged};

/// The variables or outputs that are gone, and have something in common with one new one and no other.
pub fn renames(old: (&Module, Node), new: (&Module, Node), side: Side) -> Vec<Rename> {
    let (gone, arrived) = (telling(old.0, new.1, side), telling(new.0, old.1, side));
    let mut targets: BTreeMap<&Name, Vec<&Likeness>> = BTreeMap::new();
    for (hash, before) in gone {
        targets.entry(&before.name).or_default().extend(arrived.get(&hash));
    }
    let rename = |(from, likenesses): (&Name, Vec<&Likeness>)| {
        let to = &likenesses.first()?.name;
        let shape = |root: Node<'_>, name| Some(*root.at(root.field(name)?.shape).digest());
        let mut evidence: Vec<Evidence> = Vec::new();
        for likeness in &likenesses {
            evidence.extend((!evidence.contains(&likeness.evidence)).then(|| likeness.evidence.clone()));
        }
        // A variable may be used in the same place, and mean something else there.
        let is_sure = shape(old.1, from) == shape(new.1, to) && evidence != [Evidence::SameArgument];
        let confidence = if is_sure { Confidence::High } else { Confidence::Medium };
        let is_clear = likenesses.iter().all(|likeness| likeness.name == *to);
        is_clear.then(|| Rename {
            from: Path::ROOT.field(from),
            to: Path::ROOT.field(to),
            confidence,
            evidence: evidence.remove(0),
        })
    };
    let mut renames: Vec<Rename> = targets.into_iter().filter_map(rename).collect();
    // Several that became one were merged, and none of them was renamed.
    renames.sort_by(|a, b| a.to.cmp(&b.to));
    renames.chunk_by(|a, b| a.to == b.to).filter(|claims| claims.len() == 1).flatten().cloned().collect()
}

/// By hash, the likenesses that only one name has, if `other` lacks that name.
fn telling<'m>(module: &'m Module, other: Node, side: Side) -> BTreeMap<u64, &'m Likeness> {
    let mut by_hash: BTreeMap<u64, Option<&Likeness>> = BTreeMap::new();
    for likeness in module.likenesses.iter().filter(|likeness| likeness.side == side) {
        let sole = by_hash.entry(likeness.hash).or_insert(Some(likeness));
        sole.take_if(|first| first.name != likeness.name);
    }
    let sole = by_hash.into_iter().filter_map(|(hash, likeness)| Some((hash, likeness?)));
    sole.filter(|(_, likeness)| other.field(&likeness.name).is_none()).collect()
}

/// Every optional variable has a default, so that of a new one is no news. Nor is one that only gained or lost keys
/// along with its type.
pub fn refine(changes: &mut Vec<Placed>, old: Node, new: Node) {
    changes.retain_mut(|placed| {
        let Detail::DefaultChanged(DefaultChanged { defaults, .. }) = &placed.change.detail else {
            return true;
        };
        if let Defaults::NewInput { r#type, .. } = defaults {
            placed.change =
                Change::new(AttributeAdded { r#type: r#type.clone() }).affecting([Affects::Config]);
            return true;
        }
        let [before, after] =
            [old, new].map(|root| root.descend(placed.places.shortest.names(), Side::Input));
        before.zip(after).is_none_or(|(before, after)| {
            let [was, is] =
                [&before, &after].map(|member| member.field.default.as_deref().unwrap_or(&Value::Null));
            !is_same_value((was, before.node), (is, after.node))
        })
    });
}

/// Two values, as far as both types can hold them.
fn is_same_value((was, old): (&Value, Node), (is, new): (&Value, Node)) -> bool {
    fn inner<'n>(node: Node<'n>, key: Option<&str>) -> Option<Node<'n>> {
        match (node.kind(), key) {
            (Kind::Object(_), Some(key)) => Some(node.at(node.field(key)?.shape)),
            _ => Some(node.element().map_or(node, |(_, element)| element)),
        }
    }
    let agree = |was, is, key| {
        inner(old, key).zip(inner(new, key)).is_none_or(|(old, new)| is_same_value((was, old), (is, new)))
    };
    match (was, is) {
        (Value::Object(was), Value::Object(is)) => {
            was.keys().chain(is.keys().filter(|key| !was.contains_key(*key))).all(|key| {
                let [was, is] = [was, is].map(|members| members.get(key).unwrap_or(&Value::Null));
                agree(was, is, Some(key.as_str()))
            })
        }
        (Value::Array(was), Value::Array(is)) => {
            was.len() == is.len() && was.iter().zip(is).all(|(was, is)| agree(was, is, None))
        }
        // The change of type is reported.
        (Value::String(text), other) | (other, Value::String(text))
            if other.is_number() || other.is_boolean() =>
        {
            text.parse::<Value>().is_ok_and(|spelled| spelled == *other)
        }
        _ => was == is,
    }
}

pub fn null_changes(id: &EntityId, old: Version, new: Version) -> Vec<Cause> {
    let change = |name: &Name| {
        let [was_nullable, is_nullable] =
            [old, new].map(|version| version.module.variables.get(name).map(|variable| variable.is_nullable));
        let [old_default, new_default] =
            [old, new].map(|version| version.input.field(name)?.default.as_deref());
        let detail: Detail = match (was_nullable?, is_nullable?) {
            (true, false) if new_default.is_none() => ConstraintTightened::NullRefused.into(),
            // Null was as good as leaving it out, and the new default is reported.
            (true, false) if old_default == Some(&Value::Null) => return None,
            (true, false) => NullChanged { now_means_default: true }.into(),
            (false, true) if old_default.is_some() => NullChanged { now_means_default: false }.into(),
            _ => return None,
        };
        Some(Cause::new(id, Path::ROOT.field(name), Change::new(detail)))
    };
    new.module.variables.keys().filter_map(change).collect()
}
