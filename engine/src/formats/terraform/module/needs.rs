//! What the `terraform` and `provider` blocks of some code say of versions and configurations.

use std::collections::BTreeMap;

use crate::documents::{Position, Tree};
use crate::formats::terraform::files::{Module, written_address};
use crate::model::module::Needs;
use crate::model::{Name, without_host};
use crate::version::Constraint;

/// The local name of the provider that is part of the tool.
const BUILT_IN: &str = "terraform";

/// The module's own code comes first.
pub fn of(modules: &[&Module]) -> Needs {
    let mut needs = Needs::default();
    let mut demands: BTreeMap<Option<Name>, Vec<Constraint>> = BTreeMap::new();
    for (provider, versions, _) in modules.iter().flat_map(|module| constraints(module)) {
        demands.entry(provider).or_default().push(versions);
    }
    for (provider, versions) in demands {
        let known = match provider {
            Some(provider) => &mut needs.providers.entry(provider).or_default().versions,
            None => &mut needs.tool,
        };
        *known = Constraint::all(&versions);
    }
    for module in modules {
        let source = sources(module);
        for block in module.blocks_of("provider") {
            // One that sets nothing only says that the caller passes it.
            let is_configured = block.body.members().iter().any(|(name, _)| name != "alias");
            needs.providers.entry(source(block.label(0))).or_default().is_configured |= is_configured;
        }
    }
    for module in modules.iter().take(1) {
        let (source, lists) = (
            sources(module),
            module.blocks_of("terraform").filter_map(|block| block.body.get("required_providers")),
        );
        for (name, entry) in lists.flat_map(Tree::one_or_many).flat_map(Tree::members) {
            let aliases = entry.items_at("configuration_aliases").iter().filter_map(written_address);
            aliases.for_each(|alias| {
                _ = needs.providers.entry(source(name)).or_default().aliases.insert(alias.into())
            });
        }
    }
    needs
}

/// Each provider that a module names or uses, or none for the tool, with one constraint on it and its place.
pub fn constraints(module: &Module) -> Vec<(Option<Name>, Constraint, Position)> {
    let parsed =
        |written: Option<&Tree>| written.and_then(|written| written.text()?.parse().ok()).unwrap_or_default();
    let tool =
        module.required_versions().into_iter().map(|written| (None, parsed(Some(written)), written.at));
    let declared =
        module.declarations().into_iter().map(|(name, declared)| (name, declared.version, declared.at));
    let used = module.provider_uses().map(|need| (need.local_name, need.version, need.at));
    let source = sources(module);
    let providers = declared.chain(used).filter(|(name, ..)| *name != BUILT_IN);
    tool.chain(providers.map(|(name, version, at)| (Some(source(name)), parsed(version), at))).collect()
}

/// From a local name to `namespace/name`.
fn sources(module: &Module) -> impl Fn(&str) -> Name {
    let declarations = module.declarations();
    move |name| {
        let source =
            declarations.get(name).and_then(|declared| declared.source).unwrap_or(name).to_lowercase();
        if source.contains('/') { without_host(&source).into() } else { format!("hashicorp/{source}").into() }
    }
}
