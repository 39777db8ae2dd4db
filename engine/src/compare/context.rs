//! Holds the changes of an entity against the rest of it, which may show one to be no news, or add to it.

use super::entity::Roots;
use super::sighting::Placed;
use crate::changes::Change;
use crate::model::{
    Affects, Enforcement, EntityId, EntityKind, Field, Immutability, Node, Path, Platform, Presence, Schema,
    Severity, Side, Syntax,
};
use crate::rules::{
    AttributeRemoved, BecameReadOnly, ConstraintTightened, Detail, Mutability, Rule, Upgrader,
};

/// Where inputs and outputs are separate types, a field may leave one and stay in the other.
pub fn tell_one_sided_removal(placed: &mut Placed, roots: &Roots) {
    let Detail::AttributeRemoved(AttributeRemoved::Gone { r#type, .. }) = &placed.change.detail else {
        return;
    };
    let names = placed.places.shortest.names();
    let stays_on = |side: Side| {
        let has_it = |root: Node| root.descend(names.iter().copied(), side).is_some();
        !placed.change.hurts(side.into())
            && roots.on(side).is_some_and(|(old, new)| has_it(old) && has_it(new))
    };
    if stays_on(Side::Output) {
        (placed.change, placed.clue) = (Change::new(BecameReadOnly::Changed), None);
    } else if stays_on(Side::Input) {
        placed.change.detail = AttributeRemoved::NoLongerOutput { r#type: r#type.clone() }.into();
        placed.clue = None;
    }
}

/// The result is none for a change that a mark above it, or the kind of its entity, makes no news.
pub fn within_entity<'a>(mut placed: Placed<'a>, id: &EntityId, roots: &Roots) -> Option<Placed<'a>> {
    let is_replaceable = matches!(id.kind, EntityKind::Resource | EntityKind::Root);
    match &mut placed.change.detail {
        Detail::BecameImmutable(_) | Detail::BecameMutable(_) if !is_replaceable => return None,
        detail @ (Detail::BecameImmutable(_) | Detail::BecameMutable(_)) => {
            let (old, new) = roots.on(Side::Input)?;
            let root = if detail.rule() == Rule::BecameImmutable { old } else { new };
            let is_pinned = |field: &Field| field.immutability == Some(Immutability::Enforced);
            placed.places = placed.places.filter(|path| !has_ancestor(root, Side::Input, path, is_pinned))?;
            placed.change.affects.remove(&Affects::Config);
        }
        detail @ (Detail::BecameSensitive(_) | Detail::SensitivityRemoved(_)) => {
            let (side, old, new) = roots.as_read()?;
            let root = if detail.rule() == Rule::BecameSensitive { old } else { new };
            placed.places =
                placed.places.filter(|path| !has_ancestor(root, side, path, |field| field.sensitive))?;
        }
        // That a literal needs every key is part of its no longer being a block.
        Detail::BecameRequired(_) if is_key_of_former_block(&placed.places.shortest, roots) => return None,
        Detail::DefaultChanged(default) if default.mutability == Mutability::Immutable && !is_replaceable => {
            (default.mutability, default.effect) = (Mutability::Unstated, None);
            placed.change.affects.remove(&Affects::Replacement);
            placed.change.echoes.clear();
        }
        Detail::DefaultChanged(default)
            if id.kind != EntityKind::Resource && default.mutability != Mutability::Immutable =>
        {
            default.mutability = Mutability::Unstated;
        }
        _ => {}
    }
    Some(placed)
}

fn is_key_of_former_block(path: &Path, roots: &Roots) -> bool {
    let names = path.names();
    let (Some((old, new)), [parents @ .., _]) = (roots.on(Side::Input), &names[..]) else { return false };
    let was = old.descend(parents.iter().copied(), Side::Input);
    let is = new.descend(names.iter().copied(), Side::Input);
    was.zip(is)
        .is_some_and(|(was, is)| was.field.syntax == Syntax::Block && is.field.presence == Presence::Key)
}

/// Whether a field above `path` has a mark that reaches down to it.
fn has_ancestor(root: Node, side: Side, path: &Path, is_marked: impl Fn(&Field) -> bool) -> bool {
    let names = path.names();
    (1..names.len())
        .filter_map(|depth| root.descend(names[..depth].iter().copied(), side))
        .any(|ancestor| is_marked(ancestor.field))
}

/// Generators spell out an object's default from those of its fields, so one changed default shows at every level above.
pub fn drop_echoed_defaults(changes: &mut Vec<Placed>) {
    let is_default = |placed: &Placed| {
        placed.change.rule() == Rule::DefaultChanged && placed.change.severity == Severity::Warning
    };
    let mut above = foldhash::HashSet::default();
    for path in changes.iter().filter(|placed| is_default(placed)).flat_map(|placed| placed.places.all()) {
        let fields = path.fields_only();
        above.extend((1..fields.len()).map(|depth| Path::from(&fields[..depth])));
    }
    changes.retain(|placed| !(is_default(placed) && above.contains(&placed.places.shortest.fields_only())));
}

/// `state_version` is the one that both versions have, if they tell it.
pub fn note_upgrader(change: &mut Change, state_version: Option<u64>) {
    if change.hurts(Affects::State)
        && let Detail::TypeChanged(retyped) = &mut change.detail
    {
        retyped.upgrader =
            Some(state_version.map_or(Upgrader::Unknown, |state_version| Upgrader::NotRun { state_version }));
    }
}

/// A platform that ignores the formats of numbers excuses a change only if there is no more to it.
fn enforcement(change: &Change) -> Option<Enforcement> {
    let is_format = |change: &Change| {
        matches!(change.detail, Detail::ConstraintTightened(ConstraintTightened::NumberFormat(_)))
    };
    if is_format(change) && change.echoes.iter().all(is_format) {
        return Some(Enforcement::NumberFormat);
    }
    change.rule().enforcement()
}

pub fn note_platform(change: &mut Change, new: &Schema, platform: Platform) {
    if change.severity.may_break()
        && let Some((minor, enforcement)) = platform.minor.zip(enforcement(change))
        && let Some(effect) = new.semantics.on_platform(enforcement, minor).effect()
    {
        change.on_platform = Some(effect.clause);
        // A platform may excuse a break, and never proves one.
        if effect.severity == Severity::Warning {
            change.severity = Severity::Warning;
        }
    }
}
