//! The providers that each root module depends on: those of its lock file, or else those that its modules require.

use std::collections::BTreeSet;

use super::Address;
use super::checks::Checks;
use super::demands::{Demand, Demands};
use crate::apply::impact::assess;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Position, Text, Unreadable, decode};
use crate::formats::terraform::Terraform;
use crate::formats::terraform::files::{Lock, Project, Root, is_code, is_project_file, read_locks};
use crate::formats::{Dependency, Finder, Inventory, Reader, Uses, Versions, Wanted};
use crate::model::{EntityKind, NotChecked, without_host};
use crate::origin::Origin;
use crate::read::File;
use crate::report::{Declaration, DependencyKind};
use crate::rules::Rule;
use crate::version::Dialect;

pub struct Providers;

pub fn locked_providers(lock_file: &[u8], budget: &Budget) -> Result<Vec<(Address, String)>, Unreadable> {
    let locks = read_locks(&Text::new(&decode(lock_file, budget)?, 0))?;
    Ok(locks.into_iter().filter_map(|lock| Some((lock.address.parse().ok()?, lock.version))).collect())
}

impl Finder for Providers {
    fn looks_at(&self, name: &str, _: &BTreeSet<&str>) -> bool {
        is_project_file(name)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let project = Project::read(files, budget);
        let by_module = project.files_by_module();
        let of_root = |root: &Root| {
            let own = root.modules.iter().filter_map(|(dir, _)| by_module.get(dir)).flatten();
            of_root(root, &project, &Uses::of_files(own.copied()))
        };
        let dependencies = project.all_roots().iter().flat_map(of_root).collect();
        Inventory { dependencies, unreadable: project.unreadable_files() }
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let mut files: Vec<File> = uses.among(files).cloned().collect();
        let obstacles = unresolved(&Project::read(&files, budget));
        files.retain(|file| is_code(&file.name));
        let Versions { old, new, options } = upgrade;
        let mut analysis = assess(old, new, &Terraform.read_documents(&files, budget), None, options, budget);
        // The obstacles name them.
        analysis.not_checked.retain(|limit| !matches!(limit, NotChecked::AbsentModules { .. }));
        for cause in analysis.causes.iter_mut().filter(|cause| cause.entity.kind == EntityKind::Provider) {
            cause.entity.name = without_host(new.address.as_deref().unwrap_or_default()).into();
        }
        Analysis::merged(vec![obstacles, analysis])
    }
}

fn of_root(root: &Root, project: &Project, uses: &Uses) -> Vec<Dependency> {
    let dependency = |address: &Address, version: &str, places: Vec<Position>| {
        let place =
            |at: Position| Declaration { file: project.names[at.file as usize].clone(), line: at.line };
        Some(Dependency {
            kind: DependencyKind::TerraformProvider,
            name: address.to_string(),
            wanted: Wanted::release(
                Origin::provider(&address.to_string()).ok()?,
                version,
                Dialect::Terraform,
            ),
            // After a move to a fork the address is another, and the name the same.
            holder: format!("{} {}", root.dir, address.name),
            declared_at: places.into_iter().map(place).collect(),
            uses: uses.clone(),
        })
    };
    let locked = |lock: &Lock| dependency(&lock.address.parse().ok()?, &lock.version, vec![lock.at]);
    let required = |(address, demand): (&Address, &Demand)| {
        let constraint = demand.combined();
        // A lock file that the constraints have left behind is replaced at the next `init -upgrade`.
        if demand.lock.is_some_and(|lock| demand.bounds.is_empty() || constraint.allows_label(&lock.version))
        {
            return None;
        }
        let mut places: Vec<Position> = demand.bounds.iter().map(|bound| bound.at).collect();
        if places.is_empty() {
            places.push(demand.mentions.first()?.at);
        }
        let version = constraint.exact().map_or_else(|| constraint.to_string(), ToString::to_string);
        dependency(address, &version, places)
    };
    let demands = Demands::of(root, &mut Checks::new(project));
    root.locks.iter().filter_map(locked).chain(demands.providers.iter().filter_map(required)).collect()
}

/// A module that cannot be reached cannot be checked.
fn unresolved(project: &Project) -> Analysis {
    let mut analysis = super::check(project).analysis;
    analysis.causes.retain(|cause| cause.rule() == Rule::ModuleUnresolved);
    analysis.not_checked.retain(|limit| matches!(limit, NotChecked::RemoteModules(_)));
    Analysis::new(analysis.causes, analysis.not_checked)
}
