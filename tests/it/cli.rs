//! The command line, with and without a server.

use std::fs;

use crate::support::{Server, column, dump, project, run, schemagate, scratch};

const OLD: &str = "examples/fork-upgrade/orchard-1.26.0.json";
const NEW: &str = "examples/fork-upgrade/orchard-1.28.0.json";
const PULUMI: &str = "examples/list-in-map-out/nimbus-1.5.0.yaml";

#[test]
fn the_exit_status_tells_a_break_from_a_failure_to_check() {
    let cli = |arguments: &[&str]| run(schemagate().args(arguments));
    let passed = cli(&["diff", OLD, OLD]);
    assert_eq!(passed.code, 0);
    assert!(
        passed.stdout.contains("Not checked: Terraform dumps") && passed.stdout.contains("COMPATIBLE"),
        "{passed:?}"
    );
    assert_eq!(cli(&["diff", OLD, NEW, "--severity", "info"]).code, 1);
    assert_eq!(cli(&["lint", PULUMI]).code, 1);
    cli(&["diff", OLD, "missing.json"]).assert_could_not_check("cannot read missing.json");
    cli(&["diff", OLD, PULUMI])
        .assert_could_not_check("a terraform schema cannot be compared with a pulumi schema");
    cli(&["diff", "acme/farm@1", "acme/farm@2"]).assert_could_not_check("no answer from the server");

    let dir = scratch();
    let [old, new] = ["Wheel", "Sail"].map(|name| {
        let file = dir.path().join(name).display().to_string();
        fs::write(&file, format!("{{name: a, resources: {{R: {{properties: {{p: {{$ref: '/b/v1/schema.json#/types/{name}'}}}}}}}}}}")).unwrap();
        file
    });
    assert_eq!(cli(&["diff", &old, &new]).code, 3);
    assert_eq!(cli(&["diff", &old, &new, "--allow-undecided"]).code, 0);
}

#[test]
fn text_from_a_schema_cannot_steer_the_terminal() {
    let dir = scratch();
    let (old, new) = (dir.path().join("old"), dir.path().join("new"));
    fs::write(&old, dump(&["a"]).replace("farm_barn", r"x\u001b[2J\nCOMPATIBLE")).unwrap();
    fs::write(&new, dump(&[])).unwrap();
    let plain = run(schemagate().arg("diff").args([&old, &new])).stdout;
    assert!(plain.starts_with("resource x\\u{1b}[2J COMPATIBLE\n") && !plain.contains('\u{1b}'), "{plain}");
    let coloured =
        run(schemagate().env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").arg("diff").args([&old, &new]))
            .stdout;
    assert!(coloured.contains("\u{1b}[31m") && !coloured.contains("\u{1b}[2J"), "{coloured}");
}

#[test]
fn a_directory_of_definitions_is_one_version() {
    let dir = scratch();
    let crd = "examples/required-becomes-rule/databases-0.9.0.yaml";
    fs::create_dir(dir.path().join("bases")).unwrap();
    fs::copy(project(crd), dir.path().join("bases/databases.yaml")).unwrap();
    fs::write(dir.path().join("kustomization.yaml"), "resources: [bases]\n").unwrap();
    fs::write(dir.path().join("README.md"), "# Not: [YAML").unwrap();
    let diff = || run(schemagate().args(["diff", crd]).arg(dir.path()));
    assert!(diff().code == 0 && diff().stdout.contains("other kinds were skipped: 1"), "{:?}", diff());

    fs::write(dir.path().join("bases/broken.yml"), "a: [").unwrap();
    diff().assert_could_not_check("broken.yml");
}

#[test]
fn explain_describes_a_rule() {
    assert!(
        run(schemagate().args(["explain", "became-required"]))
            .stdout
            .contains("Who is hurt: Breaks configurations")
    );
    run(schemagate().args(["explain", "became-requierd"]))
        .assert_could_not_check("the closest is `became-required`");
}

#[test]
fn files_and_references_give_the_same_report() {
    let server = Server::start();
    assert_eq!(
        server.cli(&["publish", "acme/orchard@1.28.0", NEW]).stdout,
        "Published acme/orchard@1.28.0 (terraform).\n"
    );
    assert_eq!(server.cli(&["publish", "acme/orchard@1.26.0", OLD]).code, 0);
    assert_eq!(server.cli(&["publish", "acme/orchard@1.26.0", OLD]).code, 0);
    server
        .cli(&["publish", "acme/orchard@1.26.0", NEW])
        .assert_could_not_check("differs: resource_schemas.orchard_cluster");
    assert_eq!(server.cli(&["publish", "acme/orchard@1.26.0", NEW, "--skip-existing"]).code, 0);
    server
        .cli(&["publish", "acme/orchard@1.26.0", PULUMI, "--skip-existing"])
        .assert_could_not_check("holds terraform");
    assert_eq!(
        column(&server.cli(&["versions", "acme/orchard", "-o", "json"]).json()["versions"], "version"),
        ["1.26.0", "1.28.0"]
    );

    let diff = |old, new| server.cli(&["diff", old, new, "-o", "json"]).json();
    let local = diff(OLD, NEW);
    assert_eq!(diff("acme/orchard@1.26", NEW), local);
    let mut stored = diff("acme/orchard@1.26", "acme/orchard@latest");
    assert_eq!(stored["bump"]["declared"], "minor");
    stored["bump"] = local["bump"].clone();
    assert_eq!(stored, local);
    assert_eq!(server.cli(&["lint", "acme/orchard@latest"]).stdout, server.cli(&["lint", NEW]).stdout);
}

#[test]
fn an_error_says_what_to_do_next() {
    let (dump, package) =
        ("examples/fork-upgrade/orchard-1.26.0.json", "examples/list-in-map-out/nimbus-1.4.0.yaml");
    for (arguments, advice) in [
        (&["lint", "absent.json"][..], "help: check the path"),
        (&["lint", "examples/chart-upgrade/my-values.yaml"], "help: give a schema"),
        (&["lint", dump, "--format=crd"], "help: leave out --format"),
        (&["diff", dump, package], "help: give versions of one format"),
        (&["versions", "acme/farm"], "help: start one with `schemagate serve`"),
    ] {
        run(schemagate().args(arguments)).assert_could_not_check(advice);
    }
}
