//! What a module asks of its callers that it did not ask before.

use crate::changes::{Cause, Change};
use crate::model::module::{Needs, ProviderNeed};
use crate::model::{EntityId, EntityKind, Name, Path, provider_name};
use crate::rules::RequirementRaised;
use crate::version::Constraint;

/// The tool's version is a change of the module called `id`. All else is one of a provider.
pub fn changes(id: &EntityId, old: &Needs, new: &Needs) -> Vec<Cause> {
    let mut causes =
        Vec::from_iter(narrowed(&old.tool, &new.tool, true).map(|raised| Cause::of_entity(id, raised)));
    let none = ProviderNeed::default();
    for (source, after) in &new.providers {
        let provider = EntityId::new(EntityKind::Provider, source.clone());
        let before = old.providers.get(source);
        let raised = match before {
            Some(before) => narrowed(&before.versions, &after.versions, false),
            None => Some(arrival(source, after, old, new)),
        };
        causes.extend(raised.map(|raised| Cause::of_entity(&provider, raised)));

        let at = |configuration: &str, raised| {
            let path = configuration.split('.').fold(Path::ROOT, |path, name| path.field(name));
            Cause::new(&provider, path, Change::new(raised))
        };
        let before = before.unwrap_or(&none);
        causes.extend(
            after.aliases.difference(&before.aliases).map(|alias| at(alias, RequirementRaised::Alias)),
        );
        if after.is_configured && old.providers.values().all(|provider| !provider.is_configured) {
            causes.push(at(provider_name(source), RequirementRaised::OwnConfiguration));
        }
    }
    causes
}

fn narrowed(before: &Constraint, after: &Constraint, is_of_tool: bool) -> Option<RequirementRaised> {
    let lost = before.lost_in(after)?.to_string();
    let [before, after] = [before, after].map(|constraint| constraint.simplified().to_string());
    Some(RequirementRaised::Versions { is_of_tool, before, after, lost })
}

fn arrival(source: &str, need: &ProviderNeed, old: &Needs, new: &Needs) -> RequirementRaised {
    let is_replaced =
        |other: &&Name| provider_name(other) == provider_name(source) && !new.providers.contains_key(*other);
    match old.providers.keys().find(is_replaced) {
        Some(replaced) => RequirementRaised::OtherSource(replaced.clone()),
        None => RequirementRaised::NewProvider(need.versions.simplified().to_string()),
    }
}
