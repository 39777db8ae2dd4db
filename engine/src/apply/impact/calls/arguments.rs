//! Holds the arguments of a call against a module's variables.

use crate::apply::impact::hit::Hit;
use crate::apply::impact::refusals::INHERITED;
use crate::apply::{EntityChanges, Upgrade};
use crate::budget::Budget;
use crate::changes::{Cause, Note};
use crate::compare::module::Version;
use crate::documents::{Data, Form, Instance, Place, Tree, Usage, conform};
use crate::model::module::{Argument, Arguments};
use crate::model::{Affects, Path, Reason, Refusal, Schema, Severity, Side};
use crate::rules::{AttributeRemoved, Encounter, Impact, KeyUnread, Rule};

const DROPPED: &str = "the call stays valid, and this value is dropped";
const MAY_BE_GIVEN: &str = "not all inputs of this unit are known here";

/// Where not all arguments can be seen, the others are unknown.
pub fn given(version: Version, call: &Tree) -> Arguments {
    let unseen = (call.form == Form::Incomplete).then(|| version.module.any_arguments());
    unseen.into_iter().flatten().chain(of(call)).collect()
}

fn of(call: &Tree) -> Arguments {
    call.members().iter().map(|(name, value)| (name.clone(), argument(value))).collect()
}

fn argument(value: &Tree) -> Argument {
    match &value.data {
        Data::List(items) => Argument::List(items.iter().map(argument).collect()),
        Data::Map(_) => Argument::Map(of(value)),
        _ if value.is_unknown() => Argument::Unknown,
        _ => Argument::Known(value.to_value()),
    }
}

/// What the new version refuses, drops, or takes to mean something else.
pub fn hits<'c>(
    upgrade: &Upgrade,
    changes: &'c EntityChanges,
    instance: &Instance,
    budget: &Budget,
) -> Vec<Hit<'c>> {
    let judge = |schema| {
        let version = Version::of(schema)?;
        Some((version.module.digest, refusals(schema, version, instance, budget)))
    };
    let Some(((old_code, before), (new_code, after))) = judge(upgrade.old).zip(judge(upgrade.new)) else {
        return Vec::new();
    };
    let before: foldhash::HashSet<_> =
        before.iter().map(|refusal| (&refusal.place, &refusal.reason)).collect();
    // Terragrunt passes inputs through the environment, which may hold more than a module declares, and than files show.
    let is_unit = matches!(instance.value.form, Form::Shared | Form::Incomplete);
    let hit = |refusal: Refusal| {
        let is_news = !before.contains(&(&refusal.place, &refusal.reason));
        let is_of_environment = is_unit && refusal.place.len() == 1;
        match refusal.reason {
            Reason::UnknownKey | Reason::Missing if is_of_environment && !is_news => return None,
            Reason::UnknownKey if is_of_environment || refusal.place.len() > 1 => {
                return Some(dropped(upgrade, changes, refusal.place, is_news));
            }
            Reason::Missing if is_of_environment && instance.value.form == Form::Incomplete => {
                let hit = Hit::refusal(upgrade, changes, instance, refusal, Severity::Undecided);
                return Some(Hit { note: Note::remark(MAY_BE_GIVEN), ..hit });
            }
            _ => {}
        }
        let explained = validation_change(changes, &refusal);
        if !refusal.is_sure {
            return Some(Hit::of(explained?, Impact::UNKNOWN_VALUE, Usage::Sets, refusal.place));
        }
        // With one version, the question is whether the call is valid at all.
        let severity = if is_news || old_code == new_code { Severity::Breaking } else { Severity::Warning };
        let mut hit = match explained {
            Some(cause) => {
                let usage =
                    if instance.value.at_keys(&refusal.place).is_some() { Usage::Sets } else { Usage::Omits };
                Hit::of(cause, Impact::Rated(severity), usage, refusal.place)
            }
            None => Hit::refusal(upgrade, changes, instance, refusal, severity),
        };
        if severity == Severity::Warning {
            hit.note = Note::remark(INHERITED);
        }
        Some(hit)
    };
    after.into_iter().filter_map(hit).chain(nulls(changes, instance)).collect()
}

/// Shapes tell best where a value does not fit. The module's code tells the rest.
pub fn refusals(schema: &Schema, version: Version, instance: &Instance, budget: &Budget) -> Vec<Refusal> {
    let mut refusals = conform::refusals(schema, version.input, instance);
    // Null is a value here, and none is lost with it.
    refusals.retain(|Refusal { place, reason, .. }| {
        let is_null = instance.value.at_keys(place).is_some_and(Tree::is_null);
        !(is_null && (*reason == Reason::Missing || place.len() > 1))
    });
    let is_fatal = |refusal: &&Refusal| refusal.reason != Reason::UnknownKey;
    let refused: foldhash::HashSet<_> =
        refusals.iter().filter(is_fatal).map(|one| one.place.first().cloned()).collect();
    let further = version.module.code.refusals(&given(version, &instance.value), budget).into_iter();
    refusals.extend(further.filter(|refusal| !refused.contains(&refusal.place.first().cloned())));
    refusals
}

/// The change of a variable's validations, or of its taking null, that a refusal may stem from.
fn validation_change<'c>(changes: &'c EntityChanges, refusal: &Refusal) -> Option<&'c Cause> {
    let Reason::Invalid(_) = refusal.reason else { return None };
    changes.causes.iter().find(|cause| {
        cause.path.lies_within(&refusal.place)
            && cause.change.detail.meets(Encounter::Refused(&refusal.reason)).is_some()
    })
}

/// A key that the type of an object does not declare.
fn dropped<'c>(upgrade: &Upgrade, changes: &'c EntityChanges, place: Path, is_news: bool) -> Hit<'c> {
    if !is_news {
        return Hit::own(KeyUnread { closest: None }, Usage::Sets, place);
    }
    let places = Place::in_both(upgrade.roots(changes, Side::Input), &place);
    match places.iter().find_map(|known| changes.explaining(&Reason::UnknownKey, &known.path)) {
        Some(cause) => Hit::of(cause, Impact::Noted(Severity::Breaking, DROPPED), Usage::Sets, place),
        None => {
            let [_, new_root] = upgrade.roots(changes, Side::Input);
            let path = new_root.map(|root| Place::find(root, &place).path);
            Hit { path, ..Hit::own(AttributeRemoved::Dropped, Usage::Sets, place) }
        }
    }
}

fn nulls<'c>(changes: &'c EntityChanges, instance: &Instance) -> impl Iterator<Item = Hit<'c>> {
    let about_null = changes
        .causes
        .iter()
        .filter(|cause| cause.rule() == Rule::NullChanged && cause.change.hurts(Affects::Config));
    let passed = about_null.filter(|cause| instance.value.at_keys(&cause.path).is_some_and(Tree::is_null));
    passed.map(|cause| Hit::at(cause, Usage::Sets, cause.path.clone())).collect::<Vec<_>>().into_iter()
}
