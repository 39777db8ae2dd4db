//! Modules, against real OpenTofu. Each case of `modules.yaml` is applied with its old version, and then validated and
//! planned with its new one. `TOFU` and `PROVIDER_MIRROR` are as in `tofu.rs`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Ran, column};
use crate::tofu::Workdir;

/// The files of a module by name, or only its `main.tf`.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Code {
    Main(String),
    Files(BTreeMap<String, String>),
}

/// What OpenTofu makes of a caller once the module has its new version.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    InitFails,
    Invalid,
    PlanFails,
    Destroys(BTreeSet<String>),
    /// The plan destroys nothing, and gives an output of the caller another value.
    OutputChanges,
    Harmless,
}

/// A root module in `root/` that calls `../called`, which is a copy of `old/` and later of `new/`.
pub struct Upgrade {
    pub dir: Workdir,
}

impl Upgrade {
    /// The caller has applied the old version.
    pub fn applied(old: &Code, new: &Code, caller: &str) -> Self {
        let upgrade = Self { dir: Workdir::new() };
        for (folder, code) in [("old", old), ("called", old), ("new", new)] {
            upgrade.write_module(folder, code);
        }
        upgrade.dir.write("root/main.tf", caller);
        for command in [&["init"][..], &["apply", "-auto-approve"]] {
            let ran = upgrade.tofu(command);
            assert_eq!(ran.code, 0, "{ran:?}");
        }
        std::fs::remove_dir_all(upgrade.dir.path().join("called")).unwrap();
        upgrade.write_module("called", new);
        upgrade
    }

    fn write_module(&self, folder: &str, code: &Code) {
        match code {
            Code::Main(main) => self.dir.write(&format!("{folder}/main.tf"), main),
            Code::Files(files) => {
                files.iter().for_each(|(name, content)| self.dir.write(&format!("{folder}/{name}"), content));
            }
        }
    }

    pub fn tofu(&self, arguments: &[&str]) -> Ran {
        self.dir.tofu(&[&["-chdir=root"], arguments].concat())
    }

    /// `impact` or `migrate`, from the old version to the new one.
    pub fn schemagate(&self, command: &str, arguments: &[&str]) -> Ran {
        self.dir.schemagate(&[&[command, "--from", "old", "--to", "new"], arguments].concat())
    }

    pub fn outcome(&self) -> Outcome {
        let stages = [
            (&["init"][..], Outcome::InitFails),
            (&["validate"], Outcome::Invalid),
            (&["plan", "-out=../plan"], Outcome::PlanFails),
        ];
        if let Some((_, failure)) = stages.into_iter().find(|(command, _)| self.tofu(command).code != 0) {
            return failure;
        }
        let plan = self.tofu(&["show", "-json", "../plan"]).json();
        let does =
            |change: &Value, action: &str| change["actions"].as_array().unwrap().contains(&action.into());
        let resources = plan["resource_changes"].as_array().into_iter().flatten();
        let destroyed = resources.filter(|resource| does(&resource["change"], "delete"));
        let address = |resource: &Value| {
            resource.get("previous_address").unwrap_or(&resource["address"]).as_str().unwrap().to_owned()
        };
        let destroyed: BTreeSet<String> = destroyed.map(address).collect();
        let mut outputs = plan["output_changes"].as_object().into_iter().flatten();
        if !destroyed.is_empty() {
            Outcome::Destroys(destroyed)
        } else if outputs.any(|(_, change)| does(change, "update")) {
            Outcome::OutputChanges
        } else {
            Outcome::Harmless
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    old: Code,
    new: Code,
    /// The arguments of the call `module.m`, and the caller's other blocks.
    #[serde(default)]
    arguments: String,
    #[serde(default)]
    caller: String,
    /// What the caller adds along with the upgrade.
    #[serde(default)]
    added: String,
    tofu: Outcome,
    /// The rule under which `impact` reports it, and `diff` too unless `diff` is given.
    rule: Option<String>,
    /// The verdict of `diff`, where that speaks of other callers than this one.
    diff: Option<String>,
    /// It is a warning, though OpenTofu shows a change.
    #[serde(default)]
    is_warning: bool,
}

impl Case {
    fn check(&self) {
        let Self { name, arguments, caller, .. } = self;
        let caller = format!("module \"m\" {{\n  source = \"../called\"\n{arguments}\n}}\n{caller}\n");
        let upgrade = Upgrade::applied(&self.old, &self.new, &caller);
        upgrade.dir.write("root/main.tf", &(caller + &self.added));
        let impact = upgrade.schemagate("impact", &["-o", "json", "root"]).json();
        let code_alone = upgrade.schemagate("impact", &["-o", "json", "root/main.tf"]).json();
        let diff = upgrade.dir.schemagate(&["diff", "old", "new", "-o", "json"]).json();
        assert_eq!(upgrade.outcome(), self.tofu, "{name}");

        let verdict =
            if self.tofu == Outcome::Harmless || self.is_warning { "compatible" } else { "breaking" };
        assert_eq!(impact["verdict"], verdict, "{name}: {impact:#}");
        assert_eq!(diff["verdict"], self.diff.as_deref().unwrap_or(verdict), "{name}: {diff:#}");
        let rules = BTreeSet::from_iter(column(&impact["findings"], "rule"));
        assert_eq!(rules, BTreeSet::from_iter(self.rule.as_deref()), "{name}: {impact:#}");
        if let (Some(rule), None) = (&self.rule, &self.diff) {
            assert!(column(&diff["findings"], "rule").contains(&rule.as_str()), "{name}: {diff:#}");
        }
        if let Outcome::Destroys(destroyed) = &self.tofu {
            let findings = impact["findings"].as_array().unwrap().iter();
            let reported = findings.flat_map(|finding| column(&finding["locations"], "address"));
            assert_eq!(&reported.map(str::to_owned).collect::<BTreeSet<_>>(), destroyed, "{name}");
            assert_eq!(code_alone["verdict"], "breaking", "{name}: {code_alone:#}");
        } else if self.tofu == Outcome::Harmless {
            assert_eq!(code_alone["verdict"], "compatible", "{name}: {code_alone:#}");
        }
    }
}

fn check_all(group: &str) {
    let mut groups: BTreeMap<String, Vec<Case>> =
        serde_saphyr::from_str(include_str!("modules.yaml")).unwrap();
    groups.remove(group).unwrap().iter().for_each(Case::check);
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_agrees_on_variables() {
    check_all("variables");
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_agrees_on_outputs() {
    check_all("outputs");
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_agrees_on_addresses() {
    check_all("addresses");
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_agrees_on_requirements() {
    check_all("requirements");
}
