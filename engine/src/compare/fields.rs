//! What changed about a field itself, as opposed to the value it holds.

use super::sighting::{Clue, Sighting, SuspectedEdit, Suspicion};
use super::walk::Versions;
use crate::model::{Access, Effect, Fact, Field, Immutability, Name, Node, Presence, Severity, Side, Syntax};
use crate::rules::{
    AttributeAdded, AttributeRemoved, BecameImmutable, BecameMutable, BecameReadOnly, BecameRequired,
    BecameSensitive, BecameWriteOnly, ComputedRemoved, ConstraintTightened, DefaultChanged, Defaults,
    Deprecated, EnumNarrowed, EnumWidened, Forbidden, Listing, Mutability, OutputBecameOptional,
    RequiredAdded, RequirementRelaxed, SensitivityRemoved,
};

type Check = for<'a> fn(&'a Field, &'a Field, Versions) -> Option<Sighting<'a>>;

/// What changed about a field that both versions have on `side`.
pub fn changes<'a>(old: &'a Field, new: &'a Field, versions: Versions, side: Side) -> Vec<Sighting<'a>> {
    let checks: &[Check] = match side {
        Side::Input => &[
            requirement,
            computed_removed,
            literal_only,
            default_changed,
            allowed_values,
            immutability,
            sensitivity_removed,
            deprecated,
        ],
        Side::Output => &[output_became_optional, became_sensitive, sensitivity_removed, deprecated],
        Side::State => &[],
    };
    checks.iter().filter_map(|check| check(old, new, versions)).collect()
}

/// A field that `side` no longer has. `hidden` is the field as it lives on for the other side.
pub fn gone<'a>(old: &'a Field, node: Node<'a>, hidden: Option<&Field>, side: Side) -> Option<Sighting<'a>> {
    match (hidden, side) {
        (_, Side::Input) if old.access == Access::Nominal => None,
        (Some(_), Side::Input) if old.syntax == Syntax::Block && only_groups_outputs(node, 0) => None,
        (Some(_), Side::Input) => Some(Sighting::of(BecameReadOnly::Changed)),
        (Some(_), _) => Some(Sighting::of(BecameWriteOnly)),
        (None, _) => {
            let removed =
                AttributeRemoved::Gone { r#type: node.to_string(), notice: old.deprecation.clone() };
            Some(Sighting::of(removed).clue(Clue::Gone(old, node)))
        }
    }
}

/// Whether a block holds outputs and nothing to set, so that nobody had reason to write it.
fn only_groups_outputs(block: Node, depth: usize) -> bool {
    const MAX_DEPTH: usize = 8;
    let is_such_block =
        |field: &Field, node| field.syntax == Syntax::Block && only_groups_outputs(node, depth + 1);
    depth < MAX_DEPTH
        && !block.members(Side::Output).is_empty()
        && block.members(Side::Input).iter().all(|member| is_such_block(member.field, member.node))
}

/// A field that `side` did not have.
pub fn arrived<'a>(new: &Field, node: Node<'a>, versions: Versions, side: Side) -> Option<Sighting<'a>> {
    if side == Side::State || side == Side::Input && new.access == Access::Nominal {
        return None;
    }
    let r#type = node.to_string();
    let sighting = match (side, new.presence, &new.default) {
        (Side::Input, Presence::Required | Presence::Key, _) => Sighting::of(RequiredAdded::Input { r#type }),
        (Side::Input, Presence::InLiterals, _) => Sighting::of(RequiredAdded::InLiterals { r#type }),
        (Side::Input, _, Some(default)) if versions.new.shows_of(Fact::Defaults, new) => {
            Sighting::of(DefaultChanged {
                defaults: Defaults::NewInput { r#type, default: default.to_string() },
                severity: Severity::Warning,
                effect: None,
                mutability: mutability(new, versions),
            })
        }
        _ => Sighting::of(AttributeAdded { r#type }),
    };
    Some(sighting.clue(Clue::Arrived))
}

/// As `arrived`, where whether the field must be set is left to be proven.
pub fn optional_arrival<'a>(new: &Field, node: Node<'a>, versions: Versions) -> Option<Sighting<'a>> {
    arrived(&Field { presence: Presence::Optional, ..new.clone() }, node, versions, Side::Input)
}

fn requirement<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    // With exact terms, the old version may have demanded it in other words, so a proof decides.
    let has_terms = versions.old.shapes.node(old.shape).shape().accepts.is_some();
    match (old.presence, new.presence) {
        (Presence::Optional, Presence::Required | Presence::Key) if !has_terms => {
            Some(Sighting::of(BecameRequired))
        }
        (Presence::Required | Presence::Key, Presence::Optional) => {
            Some(Sighting::of(RequirementRelaxed::ToOptional))
        }
        _ => None,
    }
}

fn computed_removed<'a>(old: &'a Field, new: &'a Field, _: Versions) -> Option<Sighting<'a>> {
    // A dump never marks a block as computed, and members of an object type have no marks at all.
    let shows_computed =
        new.presence == Presence::Optional && (new.syntax != Syntax::Block || old.syntax == Syntax::Block);
    // A default that takes over is reported as such.
    let is_left_empty = !new.computed && new.default.is_none() && new.access == Access::ReadWrite;
    (old.computed && shows_computed && is_left_empty).then(|| Sighting::of(ComputedRemoved))
}

fn literal_only<'a>(old: &'a Field, new: &'a Field, _: Versions) -> Option<Sighting<'a>> {
    (new.literal_levels & !old.literal_levels != 0)
        .then(|| Sighting::of(ConstraintTightened::PlainValuesOnly))
}

fn default_changed<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    // Whoever had to set it, or has to now, never sees a default.
    let is_seen = !old.is_required() && !new.is_required();
    if !is_seen || !versions.both_show_of(Fact::Defaults, old, new) || old.default == new.default {
        return None;
    }
    let defaults = match (&old.default, &new.default) {
        (Some(before), Some(after)) => {
            Defaults::Changed { before: before.to_string(), after: after.to_string() }
        }
        (None, Some(after)) => Defaults::Added(after.to_string()),
        (Some(before), None) => Defaults::Dropped(before.to_string()),
        (None, None) => return None,
    };
    let shape = versions.new.shapes.node(new.shape);
    let Effect { severity, clause } =
        versions.new.semantics.change_default(old.default.as_deref(), new, shape).effect()?;
    Some(Sighting::of(DefaultChanged {
        defaults,
        severity,
        effect: Some(clause),
        mutability: mutability(new, versions),
    }))
}

fn mutability(new: &Field, versions: Versions) -> Mutability {
    match new.immutability {
        Some(_) => Mutability::Immutable,
        None if new.known.immutability => Mutability::Mutable,
        None if new.known.default && !versions.new.shows(Fact::Immutability) => Mutability::Unknown,
        None => Mutability::Unstated,
    }
}

fn allowed_values<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    if !old.known.allowed || old.allowed == new.allowed {
        return None;
    }
    let is = new.allowed.as_deref()?;
    let after = Listing::of(is.values());
    let Some(was) = old.allowed.as_deref() else {
        let (_, item) = versions.old.shapes.node(old.shape).innermost();
        return Some(Sighting::of(EnumNarrowed::Introduced { before: item.to_string(), after }));
    };
    let before = Listing::of(was.values());
    let lost = Listing::of(was.values().iter().filter(|value| !is.allows(value)));
    let gained = Listing::of(is.values().iter().filter(|value| !was.allows(value)));
    if !lost.is_empty() {
        Some(Sighting::of(EnumNarrowed::Lost { lost, before, after, is_input: true }))
    } else if was.ignores_case() && !is.ignores_case() {
        Some(Sighting::of(EnumNarrowed::CaseMatters(after)))
    } else {
        (!gained.is_empty()).then(|| Sighting::of(EnumWidened { gained, before, after, is_input: true }))
    }
}

fn immutability<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    let is_evident =
        |mark| mark == Immutability::Enforced || versions.both_show_of(Fact::Immutability, old, new);
    let forbidden = match (old.immutability, new.immutability) {
        (None, Some(mark)) if is_evident(mark) => Forbidden::Updating,
        _ if new.pinned.once_set && !old.pinned.once_set && !old.is_required() => Forbidden::Removing,
        _ if new.pinned.while_unset && !old.pinned.while_unset && !old.is_required() => {
            Forbidden::SettingLater
        }
        (Some(mark), None) if is_evident(mark) => return Some(Sighting::of(BecameMutable)),
        _ => return None,
    };
    let sighting =
        Sighting::of(BecameImmutable { forbidden, effect: versions.new.semantics.edit_immutable() });
    let value = versions.old.shapes.node(old.shape);
    if value.shape().accepts.is_none() {
        return Some(sighting);
    }
    Some(sighting.suspecting(Suspicion { edit: Some(SuspectedEdit::Marked), ..Suspicion::of(value, []) }))
}

fn output_became_optional<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    (versions.both_show(Fact::OutputPresence) && old.is_required() && !new.is_required())
        .then(|| Sighting::of(OutputBecameOptional))
}

/// Members of an object type cannot carry a mark, so their lack of one says nothing.
fn sensitivity_differs(old: &Field, new: &Field, versions: Versions) -> bool {
    versions.both_show(Fact::Sensitivity)
        && !matches!(new.presence, Presence::Key | Presence::InLiterals)
        && old.sensitive != new.sensitive
}

fn became_sensitive<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    if !(sensitivity_differs(old, new, versions) && new.sensitive) {
        return None;
    }
    Some(Sighting::of(BecameSensitive { effect: versions.new.semantics.read_sensitive().effect()? }))
}

fn sensitivity_removed<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    (sensitivity_differs(old, new, versions) && old.sensitive).then(|| Sighting::of(SensitivityRemoved))
}

fn deprecated<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Sighting<'a>> {
    newly_deprecated(old.deprecation.as_ref(), new.deprecation.as_ref(), versions).map(Sighting::of)
}

pub fn newly_deprecated(old: Option<&Name>, new: Option<&Name>, versions: Versions) -> Option<Deprecated> {
    let notice = new?;
    (versions.both_show(Fact::Deprecation) && old.is_none()).then(|| Deprecated { notice: notice.clone() })
}
