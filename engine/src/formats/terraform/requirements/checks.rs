//! The checks of a tree's requirements. Each cause is about a provider or a module, and names the module at fault.

use std::collections::{BTreeMap, BTreeSet};

use super::demands::{Address, Bound, Demand, Demands, combined};
use super::shown;
use crate::changes::{Cause, CauseKey, Occurrence};
use crate::documents::{Position, Usage};
use crate::formats::terraform::files::{DeadEnd, Project, Root};
use crate::model::{EntityId, EntityKind};
use crate::rules::{
    ConstraintsUnsatisfiable, Detail, LockMismatch, ModuleUnresolved, NamespaceSplit, ProviderUndeclared,
    Relation, RequirementInvalid, VersionSkew,
};
use crate::version::Constraint;

pub struct Checks<'p> {
    project: &'p Project,
    /// Several roots may reach one module.
    causes: BTreeMap<CauseKey, (Cause, BTreeSet<Place>)>,
}

/// A position, and what stands there.
type Place = (Position, String);

/// A cause before its places are known by name.
struct Draft {
    cause: Cause,
    places: Vec<Place>,
}

impl Draft {
    fn new(detail: impl Into<Detail>, entity: &EntityId, module: &str) -> Self {
        let module = (entity.kind != EntityKind::Module).then(|| shown(module).to_owned());
        Self { cause: Cause { module, ..Cause::of_entity(entity, detail) }, places: Vec::new() }
    }

    fn at(mut self, at: Position, what: impl Into<String>) -> Self {
        self.places.push((at, what.into()));
        self
    }

    fn at_bounds<'b>(self, bounds: impl IntoIterator<Item = &'b Bound<'b>>) -> Self {
        bounds.into_iter().fold(self, |draft, bound| draft.at(bound.at, bound.constraint.to_string()))
    }
}

fn provider(address: &Address) -> EntityId {
    EntityId::new(EntityKind::Provider, address.subject())
}

fn module(dir: &str) -> EntityId {
    EntityId::new(EntityKind::Module, shown(dir))
}

impl<'p> Checks<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, causes: BTreeMap::new() }
    }

    pub fn into_causes(self) -> Vec<Cause> {
        self.causes.into_values().map(|(cause, _)| cause).collect()
    }

    fn add(&mut self, Draft { cause, places }: Draft) {
        let change = cause.change.clone();
        let (known, seen) = self.causes.entry(cause.key()).or_insert((cause, BTreeSet::new()));
        if change.severity < known.change.severity {
            known.change = change.clone();
        }
        let is_another_detail = change.detail != known.change.detail;
        for (at, what) in places.into_iter().filter(|place| seen.insert(place.clone())) {
            let file = &self.project.names[at.file as usize];

            let mut occurrence = Occurrence::new(file, at.line, what, Usage::Declares, change.severity);
            if is_another_detail {
                occurrence.note.detail = Some(change.detail.clone().into());
            }
            known.occurrences.push(occurrence);
        }
    }

    pub fn invalid(&mut self, dir: &str, at: Position, cause: &str) {
        self.add(Draft::new(RequirementInvalid { cause: cause.to_owned() }, &module(dir), dir).at(at, ""));
    }

    pub fn dead_ends(&mut self, root: &Root) {
        for (dir, call, dead_end) in &root.dead_ends {
            let DeadEnd::Local(obstacle) = *dead_end else { continue };
            let unresolved = ModuleUnresolved { call: call.name.to_owned(), obstacle };
            self.add(Draft::new(unresolved, &module(dir), dir).at(call.at, format!("module.{}", call.name)));
        }
    }

    pub fn of_root(&mut self, root: &Root, demands: &Demands) {
        self.conflict(&demands.core, "Terraform", module);
        // Of the providers with one name, the one that is declared nearest to the root is taken to be meant.
        let depths: BTreeMap<&str, usize> = root.modules.iter().map(|(dir, _)| *dir).zip(0..).collect();
        let mut ranked = Vec::from_iter(&demands.providers);
        ranked.sort_by_cached_key(|(_, demand)| {
            demand.mentions.iter().map(|mention| (!mention.is_declared, depths.get(mention.module))).min()
        });
        let by_name: BTreeMap<&str, _> =
            ranked.into_iter().rev().map(|best| (best.0.name.as_str(), best)).collect();
        for (address, demand) in &demands.providers {
            if !self.conflict(&demand.bounds, &address.to_string(), |_| provider(address)) {
                self.stale_lock(root, address, demand);
            }
            let meant = by_name[address.name.as_str()];
            self.undeclared(address, demand, meant);
            if meant.0 != address {
                self.split(address, demand, meant);
            }
        }
    }

    /// Charges a conflict to the first module, going down from the root, with which no version is left.
    fn conflict(&mut self, bounds: &[Bound], what: &str, entity: impl Fn(&str) -> EntityId) -> bool {
        if combined(bounds).is_satisfiable() {
            return false;
        }
        let shorter = Vec::from_iter(1..bounds.len());
        let index = shorter.partition_point(|&count| combined(&bounds[..count]).is_satisfiable());
        let (cause, earlier) = (&bounds[index], &bounds[..index]);
        let mut rivals: Vec<&Bound> = earlier
            .iter()
            .filter(|rival| !rival.constraint.and(&cause.constraint).is_satisfiable())
            .collect();
        if rivals.is_empty() {
            rivals = earlier.iter().collect();
        }
        let demand = |bound: &Bound| (bound.constraint.to_string(), shown(bound.module).to_owned());
        let demands = rivals.iter().copied().chain([cause]).map(demand).collect();
        let draft = Draft::new(
            ConstraintsUnsatisfiable { wanted: what.to_owned(), demands },
            &entity(cause.module),
            cause.module,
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
        let mismatch = LockMismatch {
            root: shown(root.dir).to_owned(),
            locked: lock.version.clone(),
            module: shown(first.module).to_owned(),
            constraint: first.constraint.to_string(),
        };
        self.add(
            Draft::new(mismatch, &provider(address), first.module)
                .at_bounds(unmet())
                .at(lock.at, &lock.version),
        );
    }

    fn undeclared(&mut self, address: &Address, demand: &Demand, (meant, _): (&Address, &Demand)) {
        for mention in demand.mentions.iter().filter(|mention| !mention.is_declared) {
            let undeclared = ProviderUndeclared {
                module: shown(mention.module).to_owned(),
                local_name: mention.local_name.to_owned(),
                gets: address.to_string(),
                meant: meant.to_string(),
            };
            self.add(
                Draft::new(undeclared, &provider(address), mention.module).at(mention.at, mention.local_name),
            );
        }
    }

    fn split(&mut self, address: &Address, demand: &Demand, (meant, other): (&Address, &Demand)) {
        let Some(theirs) = other.mentions.first() else { return };
        for mention in &demand.mentions {
            let has_own_name = mention.is_declared && mention.local_name != theirs.local_name;
            let split = NamespaceSplit {
                module: shown(mention.module).to_owned(),
                gets: address.to_string(),
                other_module: shown(theirs.module).to_owned(),
                other_gets: meant.to_string(),
                relation: if has_own_name { Relation::OwnLocalNames } else { Relation::SameLocalName },
            };
            let draft = Draft::new(split, &provider(address), mention.module);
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
            let first_dirs: BTreeSet<&str> = first_users.iter().map(|(dir, _)| *dir).collect();
            for (address, users) in namesakes.iter().skip(1) {
                for (dir, mention) in users
                    .iter()
                    .filter(|(dir, _)| !first_dirs.contains(dir))
                    .filter_map(|(dir, demand)| Some((dir, demand.mentions.first()?)))
                {
                    let split = NamespaceSplit {
                        module: shown(dir).to_owned(),
                        gets: address.to_string(),
                        other_module: shown(first_users[0].0).to_owned(),
                        other_gets: first.to_string(),
                        relation: Relation::SeparateRoots,
                    };
                    self.add(
                        Draft::new(split, &provider(address), mention.module)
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
        if Constraint::all(versions.iter().map(|(_, (constraint, _))| constraint)).is_satisfiable() {
            return;
        }
        let mut roots_by_version: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (dir, (version, _)) in &versions {
            roots_by_version.entry(version.to_string()).or_default().push(shown(dir).to_owned());
        }
        let draft = Draft::new(VersionSkew { roots_by_version }, &provider(address), "");
        self.add(versions.iter().fold(draft, |draft, (_, (version, at))| draft.at(*at, version.to_string())));
    }
}
