//! The providers that each root module depends on: those of its lock file, or else those that its modules require.

use std::collections::{BTreeMap, BTreeSet};

use super::Address;
use super::checks::Checks;
use super::demands::{Demand, Demands};
use crate::apply::impact::assess;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Position, Text, Unreadable, Workspace, decode};
use crate::formats::terraform::Terraform;
use crate::formats::terraform::files::{Belongings, InputFiles, LOCK_FILE, Lock, Project, Root, read_locks};
use crate::formats::{Dependency, Finder, Inventory, Reader, Uses, Versions, Wanted};
use crate::model::{EntityKind, NotChecked, Schema, without_host};
use crate::origin::Origin;
use crate::read::File;
use crate::report::DependencyKind;
use crate::rules::Rule;
use crate::version::Dialect;

pub struct Providers;

pub fn locked_providers(lock_file: &[u8], budget: &Budget) -> Result<Vec<(Address, String)>, Unreadable> {
    let locks = read_locks(&Text::new(&decode(lock_file, budget)?, 0))?;
    Ok(locks.into_iter().filter_map(|lock| Some((lock.address.parse().ok()?, lock.version))).collect())
}

impl Finder for Providers {
    fn looks_at(&self, name: &str, _: &BTreeSet<&str>) -> bool {
        Belongings::may_have(name)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let (project, belongings) = (Project::read(files, budget), Belongings::new(files));
        let mut dependencies = Vec::new();
        for root in project.all_roots() {
            let holder = Holder { project: &project, dir: root.dir, uses: belongings.of_root(&root) };
            dependencies.extend(holder.locked(root.locks).chain(holder.required(&root)));
        }

        let units = InputFiles::read(files, budget).units;
        let modules: BTreeMap<&str, &str> =
            units.iter().filter_map(|unit| Some((&*unit.directory, unit.module.as_deref()?))).collect();
        for (dir, locks) in project.lone_locks() {
            let root = modules.get(dir).and_then(|module| project.root_at(module));
            let uses = root.map(|root| belongings.of_root(&root)).unwrap_or_default();
            dependencies.extend(Holder { project: &project, dir, uses }.locked(locks));
        }
        Inventory { dependencies, unreadable: project.unreadable_files() }
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let mut files = Belongings::new(files).documents(uses);
        let obstacles = unresolved(&Project::read(&files, budget));
        files.retain(|file| !file.name.ends_with(LOCK_FILE));
        let Versions { old, new, options } = upgrade;
        let mut analysis = assess(old, new, &Terraform.read_documents(&files, budget), None, options, budget);
        // The obstacles name them.
        analysis.not_checked.retain(|limit| !matches!(limit, NotChecked::AbsentModules { .. }));
        for cause in analysis.causes.iter_mut().filter(|cause| cause.entity.kind == EntityKind::Provider) {
            cause.entity.name = without_host(new.address.as_deref().unwrap_or_default()).into();
        }
        Analysis::merged(vec![obstacles, analysis])
    }

    fn workspace(&self, files: &[File], uses: &Uses, _: &Schema, budget: &Budget) -> Workspace {
        let mut files = Belongings::new(files).documents(uses);
        files.retain(|file| !file.name.ends_with(LOCK_FILE));
        Terraform.read_documents(&files, budget)
    }
}

/// A root module, or a Terragrunt unit.
struct Holder<'h> {
    project: &'h Project,
    dir: &'h str,
    uses: Uses,
}

impl Holder<'_> {
    fn locked(&self, locks: &[Lock]) -> impl Iterator<Item = Dependency> {
        locks
            .iter()
            .filter_map(|lock| self.dependency(&lock.address.parse().ok()?, &lock.version, &[lock.at]))
    }

    /// A lock file that the constraints have left behind is replaced at the next `init -upgrade`.
    fn required(&self, root: &Root) -> Vec<Dependency> {
        let required = |(address, demand): (&Address, &Demand)| {
            let constraint = demand.combined();
            let meets = |lock: &Lock| demand.bounds.is_empty() || constraint.allows_label(&lock.version);
            if demand.lock.is_some_and(meets) {
                return None;
            }
            let mut places: Vec<Position> = demand.bounds.iter().map(|bound| bound.at).collect();
            if places.is_empty() {
                places.push(demand.mentions.first()?.at);
            }
            let version = constraint.exact().map_or_else(|| constraint.to_string(), ToString::to_string);
            self.dependency(address, &version, &places)
        };
        Demands::of(root, &mut Checks::new(self.project)).providers.iter().filter_map(required).collect()
    }

    fn dependency(&self, address: &Address, version: &str, places: &[Position]) -> Option<Dependency> {
        let origin = Origin::provider(&address.to_string()).ok()?;
        Some(Dependency {
            kind: DependencyKind::TerraformProvider,
            name: address.to_string(),
            wanted: Wanted::release(origin, version, Dialect::Terraform),
            // After a move to a fork the address is another, and the name the same.
            holder: format!("{} {}", self.dir, address.name),
            declared_at: places.iter().map(|&at| self.project.declaration(at)).collect(),
            uses: self.uses.clone(),
        })
    }
}

/// A module that cannot be reached cannot be checked.
fn unresolved(project: &Project) -> Analysis {
    let mut analysis = super::check(project).analysis;
    analysis.causes.retain(|cause| cause.rule() == Rule::ModuleUnresolved);
    analysis.not_checked.retain(|limit| matches!(limit, NotChecked::RemoteModules(_)));
    Analysis::new(analysis.causes, analysis.not_checked)
}
