//! Puts an instance to the changes that refuse nothing that can be seen. Each rule says what comes of that.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::hit::Hit;
use crate::apply::{EntityChanges, Upgrade};
use crate::changes::{Cause, Change};
use crate::documents::{Found, Instance, Role, Usage, conform};
use crate::model::{Affects, Node, Path, Reason, Segment, Severity, Side, Syntax};
use crate::rules::{Detail, Encounter, GivenValue, Impact, RequiredAdded, Rule, StateVersionChanged};

/// What concerns every instance, whatever it holds.
pub fn of_entity<'c>(changes: &'c EntityChanges, instance: &Instance) -> Vec<Hit<'c>> {
    if instance.role == Role::Returned {
        return Vec::new();
    }
    let hit = |cause: &'c Cause| {
        let encounter = Encounter::Instance {
            is_saved: instance.role.is_saved(),
            is_about_entity: cause.path.is_empty(),
        };
        // Another API version concerns an object only as a cluster may have stored it.
        let usage = if cause.entity == *changes.id { instance.role.into() } else { Usage::Stores };
        Some(Hit::of(cause, cause.change.detail.meets(encounter)?, usage, Path::ROOT))
    };
    changes.causes.iter().filter_map(hit).collect()
}

/// The version that an instance was saved with counts, not the one of the old schema.
pub fn state_version(changes: &EntityChanges, instance: &Instance) -> Option<Hit<'static>> {
    let Role::Saved { version: Some(saved) } = instance.role else { return None };
    let current = changes.new?.state_version?;
    (current != saved)
        .then(|| Hit::own(StateVersionChanged::Saved { saved, current }, Usage::Stores, Path::ROOT))
}

/// `is_edit` says that the instance is checked as the successor of another.
pub fn of_attributes<'c>(
    upgrade: &Upgrade,
    changes: &'c EntityChanges,
    instance: &Instance,
    is_edit: bool,
) -> Vec<Hit<'c>> {
    let roots = Side::ALL.map(|side| upgrade.roots(changes, side));
    let rewritten = OnceCell::new();
    let is_rewritten = |keys: &Path| {
        let places = rewritten.get_or_init(|| mistyped_before(upgrade, changes, instance));
        (1..=keys.len()).any(|length| places.contains(&Path::from(&keys[..length])))
    };
    // To a validator, an object is never a list of one.
    let is_exact = upgrade.roots(changes, Side::Input)[0].is_some_and(|root| root.shape().accepts.is_some());
    let lists =
        |path: &Path| path.iter().filter(|step| matches!(step, Segment::Items | Segment::Index(_))).count();
    let mut hits = Vec::new();
    for cause in changes.causes.iter().filter(|cause| !cause.path.is_empty()) {
        for site in instance.value.select(&cause.path) {
            if is_exact && site.found == Found::Value && lists(&site.keys) < lists(&cause.path) {
                continue;
            }
            let given = GivenValue {
                value: site.tree,
                keys: &site.keys,
                changed: &cause.path,
                role: instance.role,
                is_edit,
                new_schema: upgrade.new,
                roots_by_side: &roots,
            };
            let is_filled = instance.value.along(&site.keys).any(|tree| tree.form.is_filled());
            let found = match site.found {
                Found::Value if site.tree.form.is_filled() => Found::LeftOut,
                _ if is_filled => continue,
                found => found,
            };
            let Some(impact) = impact(&cause.change, found, &given) else { continue };
            // What is said of an expression rests on its having fitted the old version.
            let is_about_expression = found == Found::Hidden || cause.rule() == Rule::TypeChanged;
            if !(is_about_expression && instance.role == Role::Written && is_rewritten(&site.keys)) {
                let usage = if found == Found::LeftOut { Usage::Omits } else { instance.role.into() };
                hits.push(Hit::of(cause, impact, usage, site.keys));
            }
        }
    }
    hits
}

/// The places that the old version takes in no such form, which are thus written for the new one.
fn mistyped_before(upgrade: &Upgrade, changes: &EntityChanges, instance: &Instance) -> HashSet<Path> {
    let [old, _] = upgrade.roots(changes, Side::Input);
    let old = old.filter(|root| root.shape().accepts.is_none());
    let refusals = old.into_iter().flat_map(|root| conform::refusals(upgrade.old, root, instance));
    refusals
        .filter(|refusal| matches!(refusal.reason, Reason::Mistyped(_)))
        .map(|refusal| refusal.place)
        .collect()
}

fn impact(change: &Change, found: Found, given: &GivenValue) -> Option<Impact> {
    let concerns_config = change.hurts(Affects::Config) || change.hurts(Affects::Replacement);
    match (given.role, found) {
        (Role::Saved { .. }, Found::Value) if change.hurts(Affects::State) => {
            change.detail.meets(Encounter::Saved(given))
        }
        (Role::Returned, Found::Value)
            if change.hurts(Affects::References) && !change.hurts(Affects::Config) =>
        {
            let is_felt = change.severity == Severity::Breaking && !given.value.is_empty();
            is_felt.then_some(Impact::Noted(Severity::Warning, "it breaks the program only if that reads it"))
        }
        (Role::Saved { .. } | Role::Returned | Role::Planned, _) => None,
        (Role::Written | Role::Recorded, _) if !concerns_config => None,
        (Role::Written | Role::Recorded, Found::LeftOut) => change.detail.meets(Encounter::LeftOut),
        // A record spells out defaults, which nobody chose.
        (Role::Recorded, Found::Value) if is_old_default(given) => None,
        (Role::Written | Role::Recorded, Found::Value) if only_loses_block_syntax(change, given) => None,
        (Role::Written, Found::Hidden) if needs_key_in_literals(change) => Some(Impact::UNKNOWN_VALUE),
        (Role::Written | Role::Recorded, Found::Value) => change.detail.meets(Encounter::Set(given)),
        (Role::Written | Role::Recorded, Found::Hidden) => {
            // A checkpoint that hides all inputs has none.
            let has_inputs = given.role == Role::Written || !given.keys.is_empty();
            let may_be_hit = change.severity.may_break() && change.hurts(Affects::Config) && has_inputs;
            may_be_hit.then_some(Impact::UNKNOWN_VALUE)
        }
    }
}

fn needs_key_in_literals(change: &Change) -> bool {
    matches!(change.detail, Detail::RequiredAdded(RequiredAdded::InLiterals { .. }))
}

/// Blocks are refused as such, and whatever is assigned fits as before.
fn only_loses_block_syntax(change: &Change, given: &GivenValue) -> bool {
    let member = |root: Option<Node<'_>>| {
        let member = root?.descend(given.changed.names(), Side::Input)?;
        Some((member.field.syntax, member.node.innermost().0))
    };
    change.rule() == Rule::TypeChanged
        && matches!(
            given.roots(Side::Input).map(member),
            [Some((Syntax::Either, was)), Some((Syntax::Attribute, is))] if was == is
        )
}

fn is_old_default(given: &GivenValue) -> bool {
    let [old, _] = given.roots(Side::Input);
    let was = old.and_then(|root| root.descend(given.changed.names(), Side::Input));
    was.and_then(|was| was.field.default.as_deref()).is_some_and(|default| *default == given.value.to_value())
}
