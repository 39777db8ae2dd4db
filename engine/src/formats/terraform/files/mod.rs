//! Users' files: configuration in both syntaxes, state in both forms, and plans.

mod aliases;
mod belongings;
mod chain;
mod code;
mod hcl;
mod installed;
mod instances;
mod json_syntax;
mod manifests;
mod modules;
mod moves;
mod plan;
mod program;
mod project;
mod references;
mod releases;
mod state;
mod templates;

pub use belongings::Belongings;
pub use code::Block;
pub use installed::counts_if_installed;
pub use instances::written_address;
pub use json_syntax::labels_of;
pub use manifests::manifests;
pub use modules::{Call, Module, Modules, Sources, ancestors, directory, join, module_directory};
pub use plan::replaced_paths;
pub use program::{InputFiles, Source, Unit, may_give_inputs};
pub use project::{
    DeadEnd, INSTALLED, LOCK_FILE, Lock, Project, Root, is_code, is_installed, is_project_file, is_query,
    is_test, read_locks,
};
pub use state::{DEFAULT_HOSTS, RawState, Saved, is_state, stored_inputs, without_keys};
pub use templates::is_template;

use self::installed::Manifests;
use self::templates::Templates;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Recognised, Text, Unreadable, Workspace};
use crate::model::EntityKind;
use crate::read::File;

const CODE_NAME: &str = "terraform-code";
const STATE_NAME: &str = "terraform-state";

pub const CODE: DocumentKind = DocumentKind {
    name: CODE_NAME,
    blind_spot: Some("No state was given, so saved values were not checked."),
    completed_by: &[STATE_NAME, PLAN.name],
};
pub const STATE: DocumentKind = DocumentKind {
    name: STATE_NAME,
    blind_spot: Some("No configuration was given, so what it sets and reads was not checked."),
    completed_by: &[CODE_NAME, PLAN.name],
};
pub const PLAN: DocumentKind = DocumentKind {
    name: "terraform-plan",
    blind_spot: Some("A plan does not show `dynamic` blocks, locals or `ignore_changes`."),
    completed_by: &[CODE_NAME],
};
pub const TEMPLATE: DocumentKind = DocumentKind::complete("terraform-template");
pub const VARIABLES: DocumentKind = DocumentKind::complete("terraform-variables");
pub const TERRAGRUNT: DocumentKind = DocumentKind::complete("terragrunt");
pub const MODULE_LIST: DocumentKind = DocumentKind::complete("terraform-module-list");

pub fn read_all(files: &[File], budget: &Budget) -> Workspace {
    let inputs = InputFiles::read(files, budget);
    let (mut sources, mut manifests) = (Sources::default(), Manifests::default());
    let mut workspace = Workspace::read(files, budget, |name, text, workspace| {
        let known = inputs.recognised(text).or_else(|| manifests.read(name, text));
        known.unwrap_or_else(|| read(name, text, &mut sources, workspace))
    });
    let mut modules = sources.into_modules();
    let installations = manifests.keep_reached(&mut modules, &mut workspace, budget);
    let mut program = modules.add_to(&installations, &Templates::among(files, budget), &mut workspace);
    let elsewhere = inputs.units.iter().filter(|unit| unit.module.is_none());
    workspace.absent_modules.extend(elsewhere.map(|unit| files[unit.at.file as usize].name.clone()));
    program.add_inputs(inputs, &mut workspace);
    Workspace { modules_installed_in: INSTALLED, program: Some(Box::new(program)), ..workspace }
}

/// Code waits in `sources` until its whole module is read. All else goes straight to the workspace.
pub(super) fn read(name: &str, text: &Text, sources: &mut Sources, workspace: &mut Workspace) -> Recognised {
    if is_template(name) {
        return Err(templates::uncalled());
    }
    read_by_content(name, text, sources, workspace).map_err(|unreadable| {
        // A state or a plan may have any name, but most JSON files beside code are neither.
        let is_ours = is_code(name)
            || is_test(name)
            || is_query(name)
            || name.ends_with(".tfstate")
            || text.content.contains("\"terraform_version\":") && !name.ends_with(".tfvars.json");
        Unreadable { is_other_kind: unreadable.is_other_kind || !is_ours, ..unreadable }
    })
}

fn read_by_content(name: &str, text: &Text, sources: &mut Sources, workspace: &mut Workspace) -> Recognised {
    let is_json = text.is_json() || name.ends_with(".json") || name.ends_with(".tfstate");
    let document = match is_json.then(|| text.json()) {
        Some(document) => document?,
        None => match hcl::parse(text) {
            Ok(code) => {
                sources.add(name, code);
                return Ok(&CODE);
            }
            Err(not_hcl) => text
                .json()
                .ok()
                .filter(|document| is_state(document) || plan::is_plan(document))
                .ok_or(not_hcl)?,
        },
    };
    if plan::is_plan(&document) {
        plan::read(document, workspace)?;
        Ok(&PLAN)
    } else if is_state(&document) {
        workspace.instances.extend(state::instances(document)?);
        Ok(&STATE)
    } else {
        sources.add(name, json_syntax::read(document)?);
        Ok(&CODE)
    }
}

/// Each kind of entity that has instances: its block, its `mode` in JSON, and what its addresses start with.
const MODES: [(EntityKind, &str, &str, &str); 5] = [
    (EntityKind::Resource, "resource", "managed", ""),
    (EntityKind::DataSource, "data", "data", "data."),
    (EntityKind::Ephemeral, "ephemeral", "ephemeral", "ephemeral."),
    (EntityKind::Action, "action", "action", "action."),
    (EntityKind::ListResource, "list", "list", "list."),
];

pub fn kind_of_block(block: &str) -> Option<EntityKind> {
    MODES.iter().find(|mode| mode.1 == block).map(|mode| mode.0)
}

fn kind_of_mode(name: &str) -> Option<EntityKind> {
    MODES.iter().find(|mode| mode.2 == name).map(|mode| mode.0)
}

/// `module` is empty for the root, and otherwise an address such as `module.network`.
pub fn address(module: &str, kind: EntityKind, type_name: &str, name: &str) -> String {
    let prefix = MODES.iter().find(|mode| mode.0 == kind).map_or("", |mode| mode.3);
    format!("{module}{}{prefix}{type_name}.{name}", if module.is_empty() { "" } else { "." })
}
