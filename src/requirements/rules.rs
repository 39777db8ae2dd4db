//! The findings of a requirements check. Each is about a provider or a module, and its path is the module at fault.

use std::collections::BTreeMap;

use super::demands::{Address, Bound, Demand, Demands};
use super::{Constraint, shown};
use crate::documents::Position;
use crate::documents::terraform::{DeadEnd, Project, Root};
use crate::model::{EntityId, EntityKind};
use crate::report::{Affects, Finding, Location, Rule, Severity, Usage};

pub struct Findings<'p> {
    project: &'p Project,
    /// By fingerprint, since several roots may reach one module.
    findings: BTreeMap<String, Finding>,
}

/// A finding before its places are known by name.
struct Draft {
    finding: Finding,
    places: Vec<(Position, String)>,
}

impl Draft {
    fn new(rule: Rule, severity: Severity, entity: EntityId, module: &str, message: String) -> Self {
        let path = if entity.kind == EntityKind::Module { "" } else { shown(module) };
        let finding = Finding {
            affects: vec![Affects::Config],
            ..Finding::new(rule, severity, &entity, path.to_owned(), message)
        };
        Self { finding, places: Vec::new() }
    }

    fn at(mut self, at: Position, what: impl Into<String>) -> Self {
        self.places.push((at, what.into()));
        self
    }

    fn at_bounds<'b>(self, bounds: impl IntoIterator<Item = &'b Bound<'b>>) -> Self {
        bounds.into_iter().fold(self, |draft, bound| draft.at(bound.at, bound.constraint.to_string()))
    }

    fn fix(mut self, fix: String) -> Self {
        self.finding.fix = fix;
        self
    }
}

fn provider(address: &Address) -> EntityId {
    EntityId::new(EntityKind::Provider, address.subject())
}

fn module(dir: &str) -> EntityId {
    EntityId::new(EntityKind::Module, shown(dir))
}

impl<'p> Findings<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, findings: BTreeMap::new() }
    }

    pub fn into_list(self) -> Vec<Finding> {
        self.findings.into_values().collect()
    }

    fn add(&mut self, Draft { finding, places }: Draft) {
        let (severity, message) = (finding.severity, finding.message.clone());
        let known = self.findings.entry(finding.fingerprint.clone()).or_insert_with(|| finding.clone());
        if severity < known.severity {
            *known = Finding { locations: std::mem::take(&mut known.locations), ..finding };
        }
        for (at, what) in places {
            let mut location = Location::new(
                &self.project.names[at.file as usize],
                at.line,
                what,
                Usage::Declares,
                severity,
            );
            if !known.locations.iter().any(|other| {
                (&other.file, other.line, &other.address) == (&location.file, at.line, &location.address)
            }) {
                location.note = (message != known.message).then(|| message.clone());
                known.locations.push(location);
            }
        }
    }

    pub fn invalid(&mut self, dir: &str, at: Position, cause: &str) {
        let message = format!("`init` refuses this module: {cause}.");
        self.add(
            Draft::new(Rule::RequirementInvalid, Severity::Breaking, module(dir), dir, message).at(at, ""),
        );
    }

    pub fn dead_ends(&mut self, root: &Root) {
        for (dir, call, dead_end) in &root.dead_ends {
            let (severity, what) = match dead_end {
                DeadEnd::Remote => continue,
                DeadEnd::Cycle => (Severity::Breaking, "leads back to a module that called this one"),
                DeadEnd::LeavesTree => (Severity::Undecided, "leads out of the tree that was given"),
                DeadEnd::Missing => (Severity::Undecided, "names a directory that holds no configuration"),
                DeadEnd::TooMany => (Severity::Undecided, "is one of too many to follow"),
            };
            let message = format!("The call `{}` {what}.", call.name);
            self.add(
                Draft::new(Rule::ModuleUnresolved, severity, module(dir), dir, message)
                    .at(call.at, format!("module.{}", call.name)),
            );
        }
    }

    pub fn of_root(&mut self, root: &Root, demands: &Demands) {
        self.conflict(&demands.core, "Terraform", module);
        for (address, demand) in &demands.providers {
            if !self.conflict(&demand.bounds, &address.to_string(), |_| provider(address)) {
                self.stale_lock(root, address, demand);
            }
            // Of the providers with one name, the one that is declared nearest to the root is taken to be meant.
            let rank = |(_, other): &(&Address, &Demand)| {
                let depth = |dir| root.modules.iter().position(|(other, _)| *other == dir);
                other.mentions.iter().map(|mention| (!mention.is_declared, depth(mention.module))).min()
            };
            let namesakes = demands.providers.iter().filter(|(other, _)| other.name == address.name);
            let meant = namesakes.min_by_key(rank).unwrap_or((address, demand));
            self.undeclared(address, demand, meant);
            if meant.0 != address {
                self.split(address, demand, meant);
            }
        }
    }

    /// Charges a conflict to the first module, going down from the root, with which no version is left.
    fn conflict(&mut self, bounds: &[Bound], what: &str, entity: impl Fn(&str) -> EntityId) -> bool {
        let mut so_far = Constraint::default();
        let Some(index) = bounds.iter().position(|bound| {
            so_far = so_far.and(&bound.constraint);
            !so_far.is_satisfiable()
        }) else {
            return false;
        };
        let (cause, earlier) = (&bounds[index], &bounds[..index]);
        let mut rivals: Vec<&Bound> = earlier
            .iter()
            .filter(|rival| !rival.constraint.and(&cause.constraint).is_satisfiable())
            .collect();
        if rivals.is_empty() {
            rivals = earlier.iter().collect();
        }
        let described = rivals
            .iter()
            .copied()
            .chain([cause])
            .map(|bound| format!("`{}` in {}", bound.constraint, shown(bound.module)));
        let message =
            format!("No version of {what} satisfies {}.", described.collect::<Vec<_>>().join(" and "));
        let draft = Draft::new(
            Rule::ConstraintsUnsatisfiable,
            Severity::Breaking,
            entity(cause.module),
            cause.module,
            message,
        );
        self.add(draft.at_bounds([cause]).at_bounds(rivals));
        true
    }

    fn stale_lock(&mut self, root: &Root, address: &Address, demand: &Demand) {
        let Some(lock) = demand.lock.filter(|lock| !demand.combined().allows_label(&lock.version)) else {
            return;
        };
        let unmet = || demand.bounds.iter().filter(|bound| !bound.constraint.allows_label(&lock.version));
        let Some(first) = unmet().next() else { return };
        let message = format!(
            "The lock file of {} holds {}, and {} asks for `{}`.",
            shown(root.dir),
            lock.version,
            shown(first.module),
            first.constraint
        );
        let draft =
            Draft::new(Rule::LockMismatch, Severity::Breaking, provider(address), first.module, message);
        self.add(draft.at_bounds(unmet()).at(lock.at, &lock.version));
    }

    fn undeclared(&mut self, address: &Address, demand: &Demand, (meant, _): (&Address, &Demand)) {
        for mention in demand.mentions.iter().filter(|mention| !mention.is_declared) {
            let name = mention.local_name;
            let (severity, effect) = match meant == address {
                true => (Severity::Warning, String::new()),
                false => (Severity::Breaking, format!(" and not {meant}, since a module inherits no source")),
            };
            let message = format!(
                "{} uses `{name}` without declaring it, so it gets {address}{effect}.",
                shown(mention.module)
            );
            let block = format!(
                "terraform {{\n  required_providers {{\n    {name} = {{ source = \"{meant}\" }}\n  }}\n}}"
            );
            let draft =
                Draft::new(Rule::ProviderUndeclared, severity, provider(address), mention.module, message);
            self.add(draft.at(mention.at, name).fix(format!(
                "Add this to {}, or to the block that it has:\n{block}",
                shown(mention.module)
            )));
        }
    }

    fn split(&mut self, address: &Address, demand: &Demand, (meant, other): (&Address, &Demand)) {
        let Some(theirs) = other.mentions.first() else { return };
        for mention in &demand.mentions {
            // Two providers of one name may well be meant, and then have local names of their own.
            let severity = if mention.local_name == theirs.local_name || !mention.is_declared {
                Severity::Breaking
            } else {
                Severity::Warning
            };
            let message = format!(
                "{} gets {address}, and {} gets {meant}: both are installed, and the constraints and configuration of one do not reach the other.",
                shown(mention.module),
                shown(theirs.module)
            );
            let draft =
                Draft::new(Rule::NamespaceSplit, severity, provider(address), mention.module, message);
            self.add(draft.at(mention.at, address.to_string()).at(theirs.at, meant.to_string()));
        }
    }

    pub fn across_roots(&mut self, roots: &[Demands]) {
        let mut by_name: BTreeMap<&str, BTreeMap<&Address, Vec<_>>> = BTreeMap::new();
        for root in roots {
            for (address, demand) in &root.providers {
                by_name
                    .entry(&address.name)
                    .or_default()
                    .entry(address)
                    .or_default()
                    .push((root.dir, demand));
            }
        }
        for namesakes in by_name.values() {
            namesakes.iter().for_each(|(address, users)| self.skew(address, users));
            let Some((first, first_users)) = namesakes.first_key_value() else { continue };
            let is_apart = |dir: &str| first_users.iter().all(|(other, _)| *other != dir);
            for (address, users) in namesakes.iter().skip(1) {
                for (dir, mention) in users
                    .iter()
                    .filter(|(dir, _)| is_apart(dir))
                    .filter_map(|(dir, demand)| Some((dir, demand.mentions.first()?)))
                {
                    let message = format!(
                        "The root module {} gets {address}, and {} gets {first}.",
                        shown(dir),
                        shown(first_users[0].0)
                    );
                    self.add(
                        Draft::new(
                            Rule::NamespaceSplit,
                            Severity::Warning,
                            provider(address),
                            mention.module,
                            message,
                        )
                        .at(mention.at, address.to_string()),
                    );
                }
            }
        }
    }

    /// Roots differ if they lock or pin other versions, or else if no version would satisfy them all.
    fn skew(&mut self, address: &Address, users: &[(&str, &Demand)]) {
        let effective = |demand: &Demand| match demand.in_use() {
            Some((version, at)) => Some((version.parse().ok()?, at)),
            None => Some((demand.combined(), demand.bounds.first()?.at))
                .filter(|(constraint, _)| constraint.is_satisfiable()),
        };
        let versions: Vec<(&str, (Constraint, Position))> =
            users.iter().filter_map(|(dir, demand)| Some((*dir, effective(demand)?))).collect();
        if versions
            .iter()
            .fold(Constraint::default(), |all, (_, (constraint, _))| all.and(constraint))
            .is_satisfiable()
        {
            return;
        }
        let mut by_version: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        versions.iter().for_each(|(dir, (version, _))| {
            by_version.entry(version.to_string()).or_default().push(shown(dir))
        });
        let listed: Vec<String> =
            by_version.iter().map(|(version, dirs)| format!("{version} in {}", dirs.join(", "))).collect();
        let message = format!("Root modules run different versions: {}.", listed.join("; "));
        let draft = Draft::new(Rule::VersionSkew, Severity::Warning, provider(address), "", message);
        self.add(versions.iter().fold(draft, |draft, (_, (version, at))| draft.at(*at, version.to_string())));
    }
}
