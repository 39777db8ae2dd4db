//! Differential tests against real OpenTofu, with the random provider from a filesystem mirror.
//!
//! `TOFU` names the program. `PROVIDER_MIRROR` holds `hashicorp/random` 2.3.0 and 3.1.0, as `.ci/run` lays them out.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Ran, Server, column, run, schemagate, scratch};

pub struct Workdir(TempDir);

impl Workdir {
    pub fn new() -> Self {
        let (dir, mirror) =
            (Self(scratch()), std::env::var("PROVIDER_MIRROR").expect("PROVIDER_MIRROR is not set"));
        dir.write(
            "cli.tfrc",
            &format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n"),
        );
        dir
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: &str) {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    fn run(&self, mut command: Command, arguments: &[&str]) -> Ran {
        command.env("CHECKPOINT_DISABLE", "1").env("TF_CLI_CONFIG_FILE", self.0.path().join("cli.tfrc"));
        run(command.env("SCHEMAGATE_TERRAFORM", tofu_program()).current_dir(&self.0).args(arguments))
    }

    pub fn tofu(&self, arguments: &[&str]) -> Ran {
        self.run(Command::new(tofu_program()), arguments)
    }

    /// What `tofu console` prints for one expression.
    pub fn console(&self, expression: &str) -> Ran {
        self.write("console.in", expression);
        let mut command = Command::new(tofu_program());
        command.stdin(fs::File::open(self.path().join("console.in")).unwrap());
        self.run(command, &["console"])
    }

    pub fn schemagate(&self, arguments: &[&str]) -> Ran {
        self.run(schemagate(), arguments)
    }

    /// Switches to a version of the provider, and dumps it to a file of that name.
    fn install(&self, version: &str) {
        self.write(
            "versions.tf",
            &format!("terraform {{\n  required_providers {{\n    random = \"{version}\"\n  }}\n}}\n"),
        );
        let init = self.tofu(&["init", "-upgrade"]);
        assert_eq!(init.code, 0, "{init:?}");
        self.write(version, &self.tofu(&["providers", "schema", "-json"]).stdout);
    }
}

fn tofu_program() -> String {
    std::env::var("TOFU").expect("TOFU is not set")
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn what_is_reported_fails_and_what_is_migrated_is_read() {
    let dir = Workdir::new();
    dir.write(
        "main.tf",
        "resource \"random_id\" \"x\" {\n  byte_length = 4\n}\noutput \"o\" { value = random_id.x.b64 }\n",
    );
    dir.install("2.3.0");
    assert_eq!(dir.tofu(&["apply", "-auto-approve"]).code, 0);
    dir.install("3.1.0");
    assert!(dir.tofu(&["show", "-json"]).stderr.contains("unsupported attribute \"b64\""));
    assert_eq!(dir.tofu(&["validate"]).code, 1);

    let span = ["--from", "2.3.0", "--to", "3.1.0", "."];
    let report = dir.schemagate(&[&["impact", "-o", "json"][..], &span].concat()).json();
    assert_eq!(column(&report["findings"], "path"), ["b64"]);
    assert_eq!(column(&report["findings"][0]["locations"], "usage"), ["reads", "stores"]);

    dir.write("facts.yaml", "resources: {random_id: {renamed: {b64: b64_url}}}");
    let migrated =
        dir.schemagate(&[&["migrate", "--write", "--to-annotations", "facts.yaml"][..], &span].concat());
    assert_eq!(migrated.code, 0, "{migrated:?}");
    let shown = dir.tofu(&["show", "-json"]).json();
    assert_eq!(
        shown["values"]["root_module"]["resources"][0]["values"]["b64_url"],
        shown["values"]["outputs"]["o"]["value"]
    );
    let plan = dir.tofu(&["plan", "-detailed-exitcode"]);
    assert_eq!(plan.code, 0, "{plan:?}");
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn a_reference_is_reported_as_breaking_exactly_where_it_fails() {
    let dir = Workdir::new();
    fs::create_dir(dir.0.path().join("child")).unwrap();
    dir.write(
        "child/main.tf",
        "resource \"random_id\" \"x\" { byte_length = 4 }\noutput \"id\" { value = random_id.x }\n",
    );
    let declarations = "module \"child\" { source = \"./child\" }\nresource \"random_id\" \"x\" {\n  count = 1\n  byte_length = 4\n}\nlocals {\n  all = random_id.x[*]\n  named = { id = random_id.x[0], other = { b64 = 1 } }\n}\n";
    dir.write("main.tf", declarations);
    dir.write("b64.tftpl", "${id.b64}");
    dir.install("2.3.0");
    dir.install("3.1.0");
    for (reference, fails) in [
        ("local.all[0].b64", true),
        ("local.named.id.b64", true),
        ("local.named.other.b64", false),
        ("module.child.id.b64", true),
        ("try(random_id.x[0].b64, null)", true),
        ("try(local.named.id.b64, null)", false),
        ("[for id in random_id.x : try(id.b64, null)]", false),
        ("lookup(random_id.x[0], \"b64\")", true),
        ("lookup(random_id.x[0], \"b64\", \"\")", false),
        ("[for pair in flatten([[local.named]]) : pair.id.b64]", true),
        ("templatefile(\"${path.module}/b64.tftpl\", local.named)", true),
        ("templatefile(\"${path.module}/b64.tftpl\", { id = local.named.other })", false),
    ] {
        dir.write("main.tf", &format!("{declarations}output \"o\" {{ value = {reference} }}\n"));
        let ours = dir.schemagate(&["impact", "--from", "2.3.0", "--to", "3.1.0", "."]);
        assert_eq!([dir.tofu(&["plan"]).code, ours.code], [i32::from(fails); 2], "{reference}: {ours:?}");
    }
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn versions_are_captured_and_published() {
    let (dir, server) = (Workdir::new(), Server::start());
    dir.install("3.1.0");
    let captured = dir.schemagate(&[
        "capture",
        "random@2.3.0",
        "hashicorp/random@9.9.9",
        "--lock-file",
        ".terraform.lock.hcl",
        "--out",
        "dumps",
    ]);
    captured.assert_could_not_check("cannot capture hashicorp/random@9.9.9");
    let read = |name: &str| fs::read(dir.0.path().join(name)).unwrap();
    assert_eq!(read("dumps/hashicorp/random/3.1.0.json"), read("3.1.0"));

    let capture =
        || dir.schemagate(&["capture", "random@3.1.0", "--publish", "--server", &server.url]).stdout;
    assert_eq!(
        [capture(), capture()],
        ["Published hashicorp/random@3.1.0 (terraform).\n", "hashicorp/random@3.1.0 is already stored.\n"]
    );
    assert_eq!(dir.schemagate(&["publish", "dumps", "--server", &server.url]).code, 0);
    assert!(server.cli(&["history", "hashicorp/random", "random_id", "b64"]).stdout.starts_with("3.1.0  "));
}
