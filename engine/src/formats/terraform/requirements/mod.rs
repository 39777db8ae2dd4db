//! Whether the modules of a tree agree on their providers, and which versions they have locked.

mod checks;
mod demands;
mod providers;

use std::collections::{BTreeMap, BTreeSet};

pub use demands::Address;
pub use providers::{Providers, locked_providers};

use self::checks::Checks;
use self::demands::Demands;
use super::files::{DeadEnd, Project};
use crate::changes::{Analysis, Cause};
use crate::documents::DocumentResult;
use crate::formats::Requirements;
use crate::model::NotChecked;
use crate::report::{ProviderUse, RootUse};
use crate::version::Constraint;

const NOT_SHOWN: &str = "Whether a registry has these providers and versions was not checked.";

pub fn check(project: &Project) -> Requirements {
    let (roots, unreached) = project.roots();
    let mut checks = Checks::new(project);
    let demands: Vec<Demands> = roots.iter().map(|root| Demands::of(root, &mut checks)).collect();
    for (root, demands) in roots.iter().zip(&demands) {
        checks.dead_ends(root);
        checks.of_root(root, demands);
    }
    checks.across_roots(&demands);
    let mut analysis = Analysis::new(checks.into_causes(), vec![NotChecked::BlindSpot(NOT_SHOWN)]);

    let remote =
        roots.iter().flat_map(|root| &root.dead_ends).filter(|(.., dead_end)| *dead_end == DeadEnd::Remote);
    // A source may hold credentials, so a module is named by its call.
    let remote: BTreeSet<String> =
        remote.map(|(dir, call, _)| format!("{} in {}", call.name, shown(dir))).collect();
    if !remote.is_empty() {
        analysis.not_checked.push(NotChecked::RemoteModules(remote));
    }
    if !unreached.is_empty() {
        analysis
            .not_checked
            .push(NotChecked::UnreachedDirectories(unreached.into_iter().map(str::to_owned).collect()));
    }
    for (index, unreadable) in &project.unreadable {
        let name = &project.names[*index];
        let leaves_tree = name.starts_with("..") || name.contains("/../");
        if leaves_tree || roots.iter().any(|root| root.holds(name)) {
            analysis.causes.push(Cause::unreadable(name, unreadable));
            analysis.documents.push(DocumentResult::new(name, None));
        }
    }
    Requirements { analysis, providers: providers(&demands) }
}

fn providers(roots: &[Demands]) -> Vec<ProviderUse> {
    let mut providers: BTreeMap<&Address, (Vec<Constraint>, ProviderUse)> = BTreeMap::new();
    for root in roots {
        for (address, demand) in &root.providers {
            let (all, usage) = providers
                .entry(address)
                .or_insert_with(|| (Vec::new(), ProviderUse::new(address.to_string())));
            let constraint = demand.combined();

            usage.entities.extend(demand.entities.iter().cloned());
            let version = demand.in_use().map(|(version, _)| version);
            usage.roots.push(RootUse {
                module: shown(root.dir).to_owned(),
                constraint: constraint.to_string(),
                version,
            });
            all.push(constraint);
        }
    }
    let combine =
        |(all, usage): (Vec<_>, _)| ProviderUse { constraint: Constraint::all(&all).to_string(), ..usage };
    providers.into_values().map(combine).collect()
}

/// A directory as a report names it.
fn shown(dir: &str) -> &str {
    if dir.is_empty() { "." } else { dir }
}
