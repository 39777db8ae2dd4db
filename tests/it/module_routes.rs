//! Modules from end to end: folders, archives and revisions, the gate, and callers' files.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Server, column, commit_all, example, project, run, schemagate, scratch};

fn kiln(version: &str) -> String {
    project(&format!("examples/module-upgrade/kiln-{version}")).display().to_string()
}

fn write(dir: &Path, files: &[(&str, &str)]) {
    for (name, content) in files {
        fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
        fs::write(dir.join(name), content).unwrap();
    }
}

fn server_with_both_versions() -> Server {
    let server = Server::start();
    for version in ["1.4.0", "2.0.0"] {
        let published = server.cli(&["publish", &format!("acme/kiln@{version}"), &kiln(version)]);
        assert_eq!(published.stdout, format!("Published acme/kiln@{version} (terraform-module).\n"));
    }
    server
}

#[test]
fn a_folder_and_its_archives_are_one_version() {
    let (server, dir) = (server_with_both_versions(), scratch());
    let archive = dir.path().join("kiln.tgz").display().to_string();
    for top in [".", "../kiln-2.0.0"] {
        run(Command::new("tar").args(["-czf", &archive, "-C", &kiln("2.0.0"), top]));
        let again = server.cli(&["publish", "acme/kiln@2.0.0", &archive]);
        assert_eq!(again.stdout, "acme/kiln@2.0.0 is already stored with this content.\n", "{again:?}");
    }
    let one_file = server.cli(&["publish", "acme/kiln@3.0.0", &format!("{}/main.tf", kiln("2.0.0"))]);
    one_file.assert_could_not_check("give its folder");
}

#[test]
fn a_rename_passes_the_gate_as_a_minor_version_only_with_its_moved_block() {
    let (server, dir) = (server_with_both_versions(), scratch());
    server.cli(&["policy", "acme/kiln", "semver"]);
    let gate = |command, version| {
        server.cli(&[command, &format!("acme/kiln@{version}"), &dir.path().display().to_string()]).code
    };
    let renamed = example("module-upgrade/kiln-2.0.0/main.tf").replace("firing_chamber", "hearth");
    write(dir.path(), &[("main.tf", &renamed)]);
    assert_eq!([gate("check", "2.1.0"), gate("publish", "2.1.0"), gate("check", "3.0.0")], [1, 1, 0]);

    let moved = "moved {\n  from = terraform_data.firing_chamber\n  to = terraform_data.hearth\n}\n";
    write(dir.path(), &[("moved.tf", moved)]);
    assert_eq!(gate("publish", "2.1.0"), 0);

    let path = server.cli(&["upgrade-path", "acme/kiln@2.0.0", "--output=json"]).json();
    assert_eq!(path["highest_safe"]["version"], "2.1.0");
    assert_eq!(path["highest_safe"]["can_roll_back"], false, "{path:#}");
}

#[tokio::test]
async fn the_api_and_the_dashboard_check_the_chosen_call() {
    let server = server_with_both_versions();
    let code = example("module-upgrade/pottery/main.tf");
    let code =
        code.clone() + &code.replace("\"kiln\"", "\"oven\"").replace("../kiln-1.4.0", "farm/oven/cloud");
    let (route, document) =
        ("/v1/impact?from=acme/kiln@1.4.0&to=acme/kiln@2.0.0", ("document", "main.tf", &*code));

    let unchosen = server.upload(route, &[document]).await.expect(200);
    assert_eq!(column(&unchosen["findings"], "rule"), ["nothing-checked"]);
    let chosen = server.upload(&format!("{route}&call=module.oven"), &[document]).await.expect(200);
    assert_eq!(column(&chosen["findings"], "rule"), ["entity-moved", "attribute-removed"]);
    assert_eq!(column(&chosen["findings"][1]["locations"], "address"), ["module.oven.door.bolt"]);

    let form = [("from", "", "acme/kiln@1.4.0"), ("call", "", "module.oven"), document];
    let page = server.upload("/check", &form).await.text();
    assert!(page.contains("module.oven.door.bolt"), "{page}");
    for (path, shown) in [
        ("/subjects/acme/kiln/versions/1.4.0", "chamber_id"),
        ("/subjects/acme/kiln/history?kind=module&path=door.bolt", "was removed"),
        ("/compare?from=acme/kiln@1.4.0&to=acme/kiln@2.0.0", "terraform_data.firing_chamber"),
    ] {
        assert!(server.get(path).await.text().contains(shown), "{path}");
    }
}

#[test]
fn a_module_takes_along_its_children_beside_it_also_from_a_revision() {
    let dir = scratch();
    write(
        dir.path(),
        &[
            ("modules/kiln/main.tf", "module \"wall\" { source = \"../wall\" }\n"),
            ("modules/kiln/examples/broken.tf", "this is not read"),
            ("modules/wall/main.tf", "resource \"terraform_data\" \"left\" {}\n"),
            ("versions.tf", "terraform { required_version = \">= 1.5\" }\n"),
        ],
    );
    std::os::unix::fs::symlink("../../versions.tf", dir.path().join("modules/kiln/versions.tf")).unwrap();
    commit_all(dir.path());
    write(dir.path(), &[("modules/wall/main.tf", "resource \"terraform_data\" \"right\" {}\n")]);

    let diff = ["diff", "git:HEAD:modules/kiln", "modules/kiln", "--output=json"];
    let report = run(schemagate().current_dir(&dir).args(diff)).json();
    assert_eq!(column(&report["findings"], "moved_to"), ["module.wall.terraform_data.right"]);
}

#[test]
fn a_folder_with_code_is_no_module_if_another_format_is_named() {
    let dir = scratch();
    for (folder, r#type) in [("old", "string"), ("new", "integer")] {
        let schema = format!(r#"{{"type": "object", "properties": {{"heat": {{"type": "{type}"}}}}}}"#);
        write(&dir.path().join(folder), &[("main.tf", "locals {}\n"), ("schema.json", &schema)]);
    }
    let diff =
        |format: &[&str]| run(schemagate().current_dir(&dir).args(["diff", "old", "new"]).args(format));
    assert_eq!([diff(&[]).code, diff(&["--format=json-schema"]).code], [0, 1]);
}

#[test]
fn a_module_of_empty_files_is_refused() {
    let dir = scratch();
    write(dir.path(), &[("main.tf", "\n")]);
    run(schemagate().arg("diff").arg(dir.path()).arg(kiln("2.0.0"))).assert_could_not_check("are empty");
}

#[test]
fn the_lock_file_beside_a_caller_is_found() {
    let dir = scratch();
    let needs = |versions| format!("terraform {{\n  required_providers {{ clay = \"{versions}\" }}\n}}\n");
    let lock = "provider \"registry.opentofu.org/hashicorp/clay\" {\n  version = \"1.9.0\"\n}\n";
    write(
        dir.path(),
        &[
            ("old/main.tf", &needs(">= 1")),
            ("new/main.tf", &needs(">= 2")),
            ("live/main.tf", "module \"kiln\" { source = \"../old\" }\n"),
            ("live/.terraform.lock.hcl", lock),
        ],
    );
    let impact = ["impact", "--from=old", "--to=new", "live", "--output=json"];
    let report = run(schemagate().current_dir(&dir).args(impact)).json();
    assert_eq!(report["verdict"], "breaking");
    assert_eq!(column(&report["findings"][0]["locations"], "file"), ["live/.terraform.lock.hcl"]);
}
