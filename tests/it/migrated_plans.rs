//! Migrations, against real OpenTofu. What the new version refuses is migrated, and must then plan as if nothing had
//! happened. The cases are in `migrated_plans.yaml`. `TOFU` names the program, and `PROVIDER_MIRROR` holds the
//! providers that they name, as `.ci/run` lays them out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::modules::{Code, Outcome, Upgrade};
use crate::support::{Ran, project};
use crate::tofu::Workdir;

type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    moves: Vec<Case>,
    forms: Vec<Case>,
    types: Vec<Case>,
    calls: Vec<CallCase>,
}

/// The upgrade of a provider.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    old: Release,
    new: Release,
    /// What is applied in place of `code`, if the old version is only pretended.
    applied: Option<Files>,
    code: Files,
    /// The annotations of the new version.
    facts: Option<Value>,
    #[serde(default)]
    flags: Vec<String>,
    /// The files to migrate, where the real state does not fit the pretended schema.
    only: Option<Vec<String>>,
    /// The kinds of edit that it takes.
    edits: BTreeSet<String>,
    /// The provider manages something remote, so nothing is planned or applied.
    #[serde(default)]
    is_remote: bool,
    /// The addresses that the plan imports.
    #[serde(default)]
    imports: BTreeSet<String>,
}

/// A provider in the mirror, or the one that is built in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Release {
    provider: Option<String>,
    version: Option<String>,
    /// No local provider has had every kind of change. This merge patch of its schema stands in for one that has.
    pretend: Option<Value>,
}

/// The upgrade of a module.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallCase {
    name: String,
    old: Code,
    new: Code,
    caller: String,
    facts: Option<Value>,
    /// What OpenTofu makes of the caller until it is migrated.
    unmigrated: Outcome,
    edits: BTreeSet<String>,
}

impl Case {
    fn check(&self) {
        let dir = Workdir::new();
        let name = &self.name;
        let succeeds = |arguments: &[&str]| -> Ran {
            let ran = dir.tofu(&[&["-chdir=root"], arguments].concat());
            assert_eq!(ran.code, 0, "{name}: {ran:?}");
            ran
        };
        let write =
            |files: &Files| files.iter().for_each(|(file, text)| dir.write(&format!("root/{file}"), text));
        dir.write("old.json", &self.old.dump(&dir));
        dir.write("new.json", &self.new.dump(&dir));

        dir.write("root/versions.tf", &self.old.requirement());
        write(self.applied.as_ref().unwrap_or(&self.code));
        succeeds(&["init"]);
        succeeds(if self.is_remote { &["validate"] } else { &["apply", "-auto-approve"] });
        write(&self.code);
        succeeds(&["fmt", "-check", "-diff", "-recursive"]);

        dir.write("root/versions.tf", &self.new.requirement());
        succeeds(&["init", "-upgrade"]);
        assert_eq!(dir.tofu(&["-chdir=root", "validate"]).code, 1, "{name}: it needs no migration");
        dir.write("root/versions.tf", &self.old.requirement());

        assert_eq!(kinds_of_edit(&self.migrate(&dir)), self.edits, "{name}");
        assert_eq!(kinds_of_edit(&self.migrate(&dir)), BTreeSet::new(), "{name}: the second run");
        succeeds(&["fmt", "-check", "-diff", "-recursive"]);
        succeeds(&["init", "-upgrade"]);
        succeeds(&["validate"]);
        if !self.is_remote {
            succeeds(&["plan", "-out=../plan"]);
            let plan = succeeds(&["show", "-json", "../plan"]).json();
            assert_eq!(changes_in(&plan), Vec::<&Value>::new(), "{name}");
            assert_eq!(imports_in(&plan), self.imports, "{name}");
        }
    }

    fn migrate(&self, dir: &Workdir) -> Value {
        let mut arguments = vec!["migrate", "--write", "--output", "json"];
        arguments.extend(
            self.only.as_ref().map_or(vec!["root"], |files| files.iter().map(String::as_str).collect()),
        );
        arguments.extend(["--from", "old.json", "--to", "new.json"]);
        arguments.extend(annotating(dir, self.facts.as_ref()));
        arguments.extend(self.new.version.iter().flat_map(|version| ["--to-version", version]));
        arguments.extend(self.flags.iter().map(String::as_str));
        let ran = dir.schemagate(&arguments);
        assert_eq!(ran.code, 0, "{}: {ran:?}", self.name);
        ran.json()
    }
}

impl CallCase {
    fn check(&self) {
        let (name, upgrade) = (&self.name, Upgrade::applied(&self.old, &self.new, &self.caller));
        assert_eq!(upgrade.outcome(), self.unmigrated, "{name}");

        let mut arguments = vec!["root", "--write", "--output", "json"];
        arguments.extend(annotating(&upgrade.dir, self.facts.as_ref()));
        let ran = upgrade.schemagate("migrate", &arguments);
        assert_eq!((ran.code, &kinds_of_edit(&ran.json())), (0, &self.edits), "{name}: {ran:?}");
        assert_eq!(upgrade.tofu(&["fmt", "-check"]).code, 0, "{name}");
        assert_eq!(upgrade.outcome(), Outcome::Harmless, "{name}");
    }
}

/// The flags that add some facts to the new version.
fn annotating(dir: &Workdir, facts: Option<&Value>) -> Vec<&'static str> {
    let Some(facts) = facts else { return Vec::new() };
    dir.write("facts.json", &facts.to_string());
    vec!["--to-annotations", "facts.json"]
}

impl Release {
    fn requirement(&self) -> String {
        let (Some(source), Some(version)) = (&self.provider, &self.version) else { return String::new() };
        let name = source.rsplit('/').next().unwrap();
        let entry = format!("{name} = {{ source = \"{source}\", version = \"{version}\" }}");
        format!("terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\n")
    }

    fn dump(&self, dir: &Workdir) -> String {
        let built_in = "resource \"terraform_data\" \"x\" {}".to_owned();
        dir.write("dump/main.tf", &if self.provider.is_some() { self.requirement() } else { built_in });
        let init = dir.tofu(&["-chdir=dump", "init", "-upgrade"]);
        assert_eq!(init.code, 0, "{init:?}");
        let mut dump = dir.tofu(&["-chdir=dump", "providers", "schema", "-json"]).json();
        if let Some(patch) = &self.pretend {
            dump["provider_schemas"]
                .as_object_mut()
                .unwrap()
                .values_mut()
                .for_each(|schema| merge(schema, patch));
        }
        dump.to_string()
    }
}

fn merge(target: &mut Value, patch: &Value) {
    let (Some(members), Some(changes)) = (target.as_object_mut(), patch.as_object()) else {
        return target.clone_from(patch);
    };
    for (name, change) in changes {
        if change.is_null() {
            members.remove(name);
        } else {
            merge(members.entry(name).or_insert(Value::Null), change);
        }
    }
}

fn kinds_of_edit(migration: &Value) -> BTreeSet<String> {
    let edits = items(&migration["documents"]).flat_map(|document| items(&document["edits"]));
    edits.map(|edit| edit.get("detail").unwrap_or(&edit["action"]).as_str().unwrap().to_owned()).collect()
}

/// What a plan would create, update or destroy, and the outputs that would get another value.
fn changes_in(plan: &Value) -> Vec<&Value> {
    let resources = items(&plan["resource_changes"]).map(|resource| &resource["change"]);
    let outputs = plan["output_changes"].as_object().into_iter().flat_map(|outputs| outputs.values());
    let is_idle =
        |change: &Value| change["actions"] == json!(["no-op"]) || change["actions"] == json!(["forget"]);
    resources.chain(outputs).filter(|change| !is_idle(change)).collect()
}

fn imports_in(plan: &Value) -> BTreeSet<String> {
    let imported =
        items(&plan["resource_changes"]).filter(|resource| resource["change"]["importing"].is_object());
    imported.map(|resource| resource["address"].as_str().unwrap().to_owned()).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn cases() -> Cases {
    serde_saphyr::from_str(&fs::read_to_string(project("tests/it/migrated_plans.yaml")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_takes_moved_arguments() {
    cases().moves.iter().for_each(Case::check);
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_takes_blocks_and_attributes() {
    cases().forms.iter().for_each(Case::check);
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_takes_renamed_types() {
    cases().types.iter().for_each(Case::check);
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_takes_migrated_calls() {
    cases().calls.iter().for_each(CallCase::check);
}
