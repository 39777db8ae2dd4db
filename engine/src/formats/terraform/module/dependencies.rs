//! The remote modules that a repository calls, from `module` blocks and from Terragrunt's units.

use std::collections::{BTreeMap, BTreeSet};

use super::TerraformModule;
use super::callers::unfetchable;
use crate::apply::impact::{CallChoice, assess, choose_calls};
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{CallBlock, ModuleCall, Tree, Workspace};
use crate::formats::dependencies::{
    declaration, emptied_but, short_name, version_within, without_version, written,
};
use crate::formats::terraform::files::{Belongings, Block, Project, is_installed, is_project_file};
use crate::formats::{Dependency, Finder, Inventory, Reader, Uses, Versions, Wanted};
use crate::model::Schema;
use crate::origin::{Origin, Pin};
use crate::read::File;
use crate::report::{Declaration, DependencyKind};
use crate::version::Dialect;

impl Finder for TerraformModule {
    fn looks_at(&self, name: &str, _: &BTreeSet<&str>) -> bool {
        Belongings::may_have(name) && !is_installed(name)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let (project, belongings) = (Project::read(files, budget), Belongings::new(files));
        let mut uses: BTreeMap<&str, Uses> = BTreeMap::new();
        for root in project.all_roots() {
            let own = belongings.of_root(&root);
            root.modules.iter().for_each(|(dir, _)| uses.entry(dir).or_default().add(&own));
        }
        let mut dependencies = Vec::new();
        for (dir, module) in project.modules().iter() {
            let Some(uses) = uses.get(dir) else { continue };
            dependencies
                .extend(module.blocks_of("module").filter_map(|call| of_call(call, dir, uses, &project)));
        }

        let is_terragrunt = |file: &File| file.name.ends_with(".hcl") && !is_project_file(&file.name);
        let units = self.read_documents(&emptied_but(files, is_terragrunt), budget);
        let calls = units.callers.iter().flat_map(|caller| &caller.calls);
        dependencies.extend(calls.filter_map(|call| of_unit(call, files, &belongings)));
        let mut unreadable = project.unreadable_files();
        for (_, read) in files.iter().zip(units.files).filter(|(file, _)| is_terragrunt(file)) {
            let fault = read.recognised.err().filter(|fault| !fault.is_other_kind);
            unreadable.extend(fault.map(|fault| (read.name, fault)));
        }
        Inventory { dependencies, unreadable }
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let Versions { old, new, options } = upgrade;
        assess(old, new, &self.workspace(files, uses, old, budget), None, options, budget)
    }

    fn workspace(&self, files: &[File], uses: &Uses, schema: &Schema, budget: &Budget) -> Workspace {
        let mut workspace = self.read_documents(&Belongings::new(files).documents(uses), budget);
        let choice = |Declaration { file, line }| CallChoice::At { file, line };
        choose_calls(&mut workspace, [schema; 2], &Vec::from_iter(uses.calls.iter().cloned().map(choice)));
        workspace
    }
}

fn of_call(call: &Block, dir: &str, uses: &Uses, project: &Project) -> Option<Dependency> {
    let (source, version) = (call.body.get("source")?, call.body.given("version"));
    let version_text = version.and_then(written).unwrap_or_default();
    let (name, wanted) = match source.text() {
        Some(source) if !version.is_some_and(Tree::is_unknown) => named(source, version_text)?,
        _ => (format!("module.{}", call.label(0)), Wanted::computed(version_text)),
    };
    Some(Dependency {
        kind: DependencyKind::TerraformModule,
        name,
        wanted,
        holder: format!("{dir} {}", call.label(0)),
        declared_at: vec![project.declaration(version.unwrap_or(source).at)],
        uses: Uses { calls: [project.declaration(call.body.at)].into(), ..uses.clone() },
    })
}

fn of_unit(call: &ModuleCall, files: &[File], belongings: &Belongings) -> Option<Dependency> {
    let CallBlock { directory, source, source_at, .. } = call.block.as_ref()?;
    let own = declaration(files, call.at);
    let (name, wanted) =
        if source.is_empty() { (own.file.clone(), Wanted::computed("")) } else { named(source, "")? };
    Some(Dependency {
        kind: DependencyKind::TerraformModule,
        name,
        wanted,
        holder: directory.clone(),
        declared_at: vec![declaration(files, *source_at)],
        uses: Uses { calls: [own].into(), ..belongings.of_folders([directory.as_str()]) },
    })
}

/// What a source is called, and what it asks for with a `version` beside it. The result is none for a local one.
fn named(source: &str, version: &str) -> Option<(String, Wanted)> {
    Some(match Pin::module(source) {
        Ok(Pin { origin: origin @ Origin::Module { .. }, version: own }) => (
            short_name(&origin),
            Wanted::release(origin, own.as_deref().unwrap_or(version), Dialect::Terraform),
        ),
        Ok(pin) => (short_name(&pin.origin), Wanted::Exact(pin)),
        Err(error) => {
            let place = unfetchable(source);
            let revision = source.split(['?', '&']).find_map(|part| part.strip_prefix("ref="));
            let version = revision.or(version_within(&place)).unwrap_or(version);
            (without_version(&place), Wanted::refused(version, &error)?)
        }
    })
}
