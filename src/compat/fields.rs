//! The rules about a field itself, as opposed to the value it holds.

use super::change::{Change, Clue, Edit, Suspicion};
use super::walk::{Versions, judged};
use crate::model::{Access, Fact, Field, Immutability, Name, Node, Presence, Side, Syntax};
use crate::report::{Affects, Rule};

type FieldRule = for<'a> fn(&'a Field, &'a Field, Versions) -> Option<Change<'a>>;

/// What changed about a field that both versions have on `side`.
pub fn changes<'a>(old: &'a Field, new: &'a Field, versions: Versions, side: Side) -> Vec<Change<'a>> {
    let rules: &[FieldRule] = match side {
        Side::Input => &[
            requirement,
            computed_removed,
            literal_only,
            default_changed,
            immutability,
            sensitivity_removed,
            deprecated,
        ],
        Side::Output => &[output_became_optional, became_sensitive, sensitivity_removed, deprecated],
        Side::State => &[],
    };
    rules.iter().filter_map(|rule| rule(old, new, versions)).collect()
}

/// A field that `side` no longer has. `hidden` is the field as it lives on for the other side.
pub fn gone<'a>(old: &'a Field, node: Node<'a>, hidden: Option<&Field>, side: Side) -> Option<Change<'a>> {
    match (hidden, side) {
        (_, Side::Input) if old.access == Access::Nominal => None,
        (Some(_), Side::Input) if old.syntax == Syntax::Block && only_groups_outputs(node, 0) => None,
        (Some(_), Side::Input) => Some(became_read_only()),
        (Some(_), _) => {
            Some(Change::breaking(Rule::BecameWriteOnly, "is now write-only").because("it reads as null"))
        }
        (None, _) => {
            let change = Change {
                before: Some(node.to_string()),
                ..Change::breaking(Rule::AttributeRemoved, "was removed")
            };
            Some(with_notice(change, old.deprecation.as_ref()).clue(Clue::Gone(old, node)))
        }
    }
}

pub fn became_read_only<'a>() -> Change<'a> {
    Change::breaking(Rule::BecameReadOnly, "can no longer be set, only read").showing("input", "output only")
}

/// A deprecation notice usually names the way out, so it follows the rule's own remedy.
pub fn with_notice<'a>(change: Change<'a>, notice: Option<&Name>) -> Change<'a> {
    match notice.map(|notice| notice.trim()).filter(|notice| !notice.is_empty()) {
        Some(notice) => {
            let fix = format!("{} Its deprecation notice says: {notice}", change.rule.doc().remedy);
            change.fix(fix)
        }
        None => change,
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
pub fn arrived<'a>(new: &Field, node: Node<'a>, versions: Versions, side: Side) -> Option<Change<'a>> {
    let change = match (side, new.presence, &new.default) {
        (Side::State, ..) => return None,
        (Side::Input, ..) if new.access == Access::Nominal => return None,
        (Side::Input, Presence::Required, _) => required_added(),
        (Side::Input, Presence::InLiterals, _) => Change::warning(Rule::RequiredAdded, "is new")
            .because("block syntax may leave it out, but a list written with `=` needs every key")
            .fix("Add the key, as null, wherever you write its parent with `=`."),
        (Side::Input, _, Some(default)) if versions.new.shows_of(Fact::Defaults, new) => {
            let change =
                Change::warning(Rule::DefaultChanged, format!("is new and defaults to {}", brief(default)));
            with_effect_of_default(change, new)
                .fix("Check that the default suits existing resources, or set it to their current value.")
        }
        _ => Change::info(Rule::AttributeAdded, "is new"),
    };
    Some(Change { after: Some(node.to_string()), ..change }.clue(Clue::Arrived))
}

/// As `arrived`, where whether the field must be set is left to be proven.
pub fn optional_arrival<'a>(new: &Field, node: Node<'a>, versions: Versions) -> Option<Change<'a>> {
    arrived(&Field { presence: Presence::Optional, ..new.clone() }, node, versions, Side::Input)
}

pub fn required_added<'a>() -> Change<'a> {
    Change::breaking(Rule::RequiredAdded, "is a new input, and required")
}

pub fn became_required<'a>() -> Change<'a> {
    Change::breaking(Rule::BecameRequired, "was optional and is now required").showing("optional", "required")
}

fn requirement<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    match (old.presence, new.presence) {
        // With exact terms, the old version may have demanded it in other words, so a proof decides.
        (Presence::Optional, Presence::Required)
            if versions.old.shapes.node(old.shape).shape().accepts.is_none() =>
        {
            Some(became_required())
        }
        (Presence::Required, Presence::Optional) => Some(
            Change::info(Rule::RequirementRelaxed, "was required and is now optional")
                .showing("required", "optional"),
        ),
        _ => None,
    }
}

fn computed_removed<'a>(old: &'a Field, new: &'a Field, _: Versions) -> Option<Change<'a>> {
    // A dump never marks a block as computed, and members of an object type have no marks at all.
    let shows_computed =
        new.presence == Presence::Optional && (new.syntax != Syntax::Block || old.syntax == Syntax::Block);
    // A default that takes over is reported as such.
    (old.computed
        && !new.computed
        && shows_computed
        && new.default.is_none()
        && new.access == Access::ReadWrite)
        .then(|| {
            Change::breaking(Rule::ComputedRemoved, "is no longer filled in by the provider")
                .because("where it is left out, it reads as null or shows as a diff")
                .showing("optional, computed", "optional")
                .affecting([Affects::References])
        })
}

fn literal_only<'a>(old: &'a Field, new: &'a Field, _: Versions) -> Option<Change<'a>> {
    (new.literal_levels & !old.literal_levels != 0).then(|| {
        Change::breaking(Rule::ConstraintTightened, "now takes only plain values")
            .because("the output of another resource is refused")
            .showing("any input", "plain value")
            .fix("Pass a value that is known before the deployment runs.")
    })
}

fn default_changed<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    // Whoever had to set it, or has to now, never sees a default.
    if !versions.both_show_of(Fact::Defaults, old, new)
        || old.is_required()
        || new.is_required()
        || old.default == new.default
    {
        return None;
    }
    let predicate = match (old.default.as_deref().map(brief), new.default.as_deref().map(brief)) {
        (Some(before), Some(after)) => format!("defaulted to {before} and now defaults to {after}"),
        (None, Some(after)) => format!("had no default and now defaults to {after}"),
        (Some(before), None) => format!("no longer defaults to {before}"),
        (None, None) => return None,
    };
    let shown =
        |field: &Field| field.default.as_ref().map_or_else(|| "no default".to_owned(), ToString::to_string);
    let change = judged(Rule::DefaultChanged, versions.new.semantics.change_default(), predicate)?;
    Some(with_effect_of_default(change, new).showing(shown(old), shown(new)))
}

/// A default may be a whole document, of which a message shows the start.
fn brief(value: &serde_json::Value) -> String {
    const LONGEST: usize = 80;
    let text = value.to_string();
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text }
}

fn with_effect_of_default<'a>(change: Change<'a>, field: &Field) -> Change<'a> {
    match field.immutability {
        Some(_) => change
            .because("it is immutable, so resources that leave it out may be replaced")
            .affecting([Affects::Replacement]),
        None => change,
    }
}

fn immutability<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    let is_evident =
        |mark| mark == Immutability::Enforced || versions.both_show_of(Fact::Immutability, old, new);
    let (predicate, after) = match (old.immutability, new.immutability) {
        (None, Some(mark)) if is_evident(mark) => ("can no longer be updated in place", "immutable"),
        _ if new.pinned.once_set && !old.pinned.once_set && !old.is_required() => {
            ("can no longer be removed once it is set", "set once")
        }
        _ if new.pinned.while_unset && !old.pinned.while_unset && !old.is_required() => {
            ("can no longer be set after creation", "set at creation")
        }
        (Some(mark), None) if is_evident(mark) => {
            return Some(
                Change::info(Rule::BecameMutable, "can now be updated in place")
                    .showing("immutable", "mutable"),
            );
        }
        _ => return None,
    };
    let change =
        Change::breaking(Rule::BecameImmutable, predicate).because(versions.new.semantics.edit_immutable());
    let value = versions.old.shapes.node(old.shape);
    let suspicion =
        value.shape().accepts.map(|_| Suspicion { edit: Some(Edit::Marked), ..Suspicion::of(value, []) });
    Some(Change { suspicion, ..change }.showing("mutable", after).affecting([Affects::Replacement]))
}

fn output_became_optional<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    (versions.both_show(Fact::OutputPresence) && old.is_required() && !new.is_required()).then(|| {
        Change::breaking(Rule::OutputBecameOptional, "was always present as an output and may now be missing")
            .showing("always present", "optional")
    })
}

/// Members of an object type cannot carry a mark, so their lack of one says nothing.
fn sensitivity_shows(old: &Field, new: &Field, versions: Versions) -> bool {
    versions.both_show(Fact::Sensitivity)
        && new.presence != Presence::InLiterals
        && old.sensitive != new.sensitive
}

fn became_sensitive<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    if !(sensitivity_shows(old, new, versions) && new.sensitive) {
        return None;
    }
    let change = judged(
        Rule::BecameSensitive,
        versions.new.semantics.read_sensitive(),
        "is now sensitive".to_owned(),
    )?;
    Some(change.showing("plain", "sensitive"))
}

fn sensitivity_removed<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    (sensitivity_shows(old, new, versions) && old.sensitive).then(|| {
        Change::warning(Rule::SensitivityRemoved, "is no longer sensitive")
            .because("its value will show in plans and logs")
            .showing("sensitive", "plain")
    })
}

fn deprecated<'a>(old: &'a Field, new: &'a Field, versions: Versions) -> Option<Change<'a>> {
    newly_deprecated(old.deprecation.as_ref(), new.deprecation.as_ref(), versions)
}

pub fn newly_deprecated<'a>(
    old: Option<&Name>,
    new: Option<&Name>,
    versions: Versions,
) -> Option<Change<'a>> {
    (versions.both_show(Fact::Deprecation) && old.is_none() && new.is_some())
        .then(|| with_notice(Change::warning(Rule::Deprecated, "is now deprecated"), new))
}
