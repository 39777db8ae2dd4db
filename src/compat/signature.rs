//! The rules about an entity itself, as opposed to its shapes.

use super::change::{Change, listing};
use super::fields;
use super::walk::{Versions, judged};
use crate::model::{Call, Entity};
use crate::report::{Affects, Rule, Severity};

/// `state_versions` are the old and the new one, where they can be compared.
pub fn changes<'a>(
    old: &Entity,
    new: &Entity,
    state_versions: Option<(u64, u64)>,
    versions: Versions,
) -> impl Iterator<Item = Change<'a>> {
    let deprecated = fields::newly_deprecated(old.deprecation.as_ref(), new.deprecation.as_ref(), versions);
    [
        deprecated.map(|change| change.affecting([Affects::Config])),
        state_versions.and_then(|(old, new)| state_version_changed(old, new)),
        call_changed(old, new),
        settings_changed(old, new),
    ]
    .into_iter()
    .flatten()
}

fn settings_changed<'a>(old: &Entity, new: &Entity) -> Option<Change<'a>> {
    let changes = old.settings.iter().zip(&new.settings).filter_map(|(before, after)| {
        let (effect, what) = match (&before.value, &after.value) {
            (None, Some(_)) => (before.if_added, format!("gained the {}", after.name)),
            (Some(_), None) => (before.if_changed, format!("lost the {}", after.name)),
            (Some(from), Some(to)) if from != to => {
                (before.if_changed, format!("changed its {} from {from} to {to}", after.name))
            }
            _ => return None,
        };
        judged(Rule::DefinitionChanged, effect, what)
    });
    let joined = changes.reduce(|mut all, next| {
        all.predicate = format!("{}, and {}", all.predicate, next.predicate);
        all.because.extend(next.because);
        all.because.dedup();
        all
    });
    joined.map(|change| change.affecting([Affects::Config]))
}

fn state_version_changed<'a>(old: u64, new: u64) -> Option<Change<'a>> {
    let change = match old.cmp(&new) {
        std::cmp::Ordering::Equal => return None,
        std::cmp::Ordering::Less => Change::warning(
            Rule::StateVersionChanged,
            format!("raised its state version from {old} to {new}"),
        )
        .because("the next apply upgrades saved state, which the old version cannot read"),
        std::cmp::Ordering::Greater => Change::new(
            Rule::StateVersionChanged,
            Severity::Breaking,
            format!("lowered its state version from {old} to {new}"),
        )
        .because("state saved by the old version is refused")
        .fix("Restore a state from before the upgrade, or remove the resource from state and import it."),
    };
    Some(change.showing(old, new).affecting([Affects::State]))
}

fn call_changed<'a>(old: &Entity, new: &Entity) -> Option<Change<'a>> {
    let describe = |call: &Call| match call {
        Call::NoArguments => "no arguments".to_owned(),
        Call::ArgumentObject => "an argument object".to_owned(),
        Call::Positional(names) => format!("({})", listing(names)),
    };
    match old.call.as_ref().zip(new.call.as_ref())? {
        (Call::Positional(before), Call::Positional(after)) if after.starts_with(before) => None,
        (before, after) if before == after => None,
        (before, after) => {
            let (before, after) = (describe(before), describe(after));
            let change =
                Change::breaking(Rule::SignatureChanged, format!("took {before} and now takes {after}"));
            Some(
                change
                    .because("calls in some SDKs stop compiling")
                    .showing(before, after)
                    .affecting([Affects::Config]),
            )
        }
    }
}
