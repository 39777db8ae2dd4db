//! Whether the modules of a tree agree on their providers, and which versions satisfy them all.

mod constraint;
mod demands;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

pub use constraint::Constraint;
pub use demands::Address;

use self::demands::Demands;
use self::rules::Findings;
use crate::documents::terraform::{DeadEnd, Project};
use crate::report::{DocumentResult, Finding, ProviderUse, Report, RootUse, Severity, Skew};

pub const REMOTE_MODULES: &str = "Remote modules that are not installed";

/// The report has no facts from a store yet; see [`ProviderUse::with_stored`].
pub fn check(project: &Project) -> Report {
    let (roots, unreached) = project.roots();
    let mut findings = Findings::new(project);
    let demands: Vec<Demands> = roots.iter().map(|root| Demands::of(root, &mut findings)).collect();
    for (root, demands) in roots.iter().zip(&demands) {
        findings.dead_ends(root);
        findings.of_root(root, demands);
    }
    findings.across_roots(&demands);

    let mut not_checked =
        vec!["Whether a registry has these providers and versions was not checked.".to_owned()];
    let remote =
        roots.iter().flat_map(|root| &root.dead_ends).filter(|(.., dead_end)| *dead_end == DeadEnd::Remote);
    // A source may hold credentials, so a module is named by its call.
    let remote: BTreeSet<String> =
        remote.map(|(dir, call, _)| format!("{} in {}", call.name, shown(dir))).collect();
    let unreached: BTreeSet<String> = unreached.into_iter().map(str::to_owned).collect();
    for (what, names) in [(REMOTE_MODULES, remote), ("Directories that no root module reaches", unreached)] {
        not_checked
            .extend((!names.is_empty()).then(|| format!("{what}: {}.", Vec::from_iter(names).join(", "))));
    }

    let mut findings = findings.into_list();
    let unreadable = project.unreadable.iter().map(|(index, cause)| (&project.names[*index], cause));
    let matters = |name: &str| {
        name.starts_with("..") || name.contains("/../") || roots.iter().any(|root| root.holds(name))
    };
    let unreadable: Vec<_> = unreadable.filter(|(name, _)| matters(name)).collect();
    findings.extend(unreadable.iter().map(|(name, cause)| cause.finding(name)));
    let documents = unreadable.iter().map(|(name, _)| DocumentResult::new(name, None)).collect();
    Report { documents, providers: providers(&demands), ..Report::new(findings, not_checked) }
}

fn providers(roots: &[Demands]) -> Vec<ProviderUse> {
    let mut providers: BTreeMap<&Address, (Constraint, ProviderUse)> = BTreeMap::new();
    for root in roots {
        for (address, demand) in &root.providers {
            let (all, usage) = providers
                .entry(address)
                .or_insert_with(|| (Constraint::default(), ProviderUse::new(address.to_string())));
            let constraint = demand.combined();
            *all = all.and(&constraint);
            usage.constraint = all.to_string();
            usage.entities.extend(demand.entities.iter().cloned());
            let version = demand.in_use().map(|(version, _)| version);
            usage.roots.push(RootUse {
                module: shown(root.dir).to_owned(),
                constraint: constraint.to_string(),
                version,
            });
        }
    }
    providers.into_values().map(|(_, usage)| usage).collect()
}

/// A directory as a report names it.
fn shown(dir: &str) -> &str {
    if dir.is_empty() { "." } else { dir }
}

impl ProviderUse {
    /// Notes which of the `stored` labels, lowest first, satisfy every module. Gives the neighbouring pairs of stored
    /// versions that are in use, for `add_skew`.
    pub fn with_stored(&mut self, stored: &[&str]) -> Vec<(String, String)> {
        let constraint: Constraint = self.constraint.parse().unwrap_or_default();
        self.satisfying = Some(
            stored
                .iter()
                .filter(|label| constraint.allows_label(label))
                .map(|&label| label.to_owned())
                .collect(),
        );
        let pins: Vec<Constraint> =
            self.roots.iter().filter_map(|root| root.version.as_ref()?.parse().ok()).collect();
        let in_use: Vec<&str> =
            stored.iter().copied().filter(|label| pins.iter().any(|pin| pin.allows_label(label))).collect();
        in_use.windows(2).map(|pair| (pair[0].to_owned(), pair[1].to_owned())).collect()
    }

    pub fn add_skew(&mut self, (from, to): (String, String), comparison: &Report) {
        let is_felt = |finding: &&Finding| {
            finding.severity <= Severity::Undecided && self.entities.contains(&finding.entity)
        };
        let breaks = comparison.findings.iter().filter(is_felt).cloned().collect();
        self.between.push(Skew {
            from,
            to,
            verdict: comparison.verdict,
            summary: comparison.summary,
            breaks,
        });
    }
}
