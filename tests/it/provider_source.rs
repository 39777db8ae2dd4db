//! A provider's Go source in place of annotations: as a directory on the command line, and as an archive over HTTP.

use std::process::Command;

use serde_json::json;

use crate::support::{Server, column, example, project, run, schemagate};

const EXAMPLE: &str = "examples/provider-source";

fn in_example(arguments: &str) -> Command {
    let mut command = schemagate();
    command.current_dir(project(EXAMPLE)).args(arguments.split(' '));
    command
}

#[test]
fn a_directory_gives_the_facts_or_says_why_not() {
    let facts = run(&mut in_example("annotate orchard.json new")).json();
    assert_eq!(facts["resources"]["orchard_volume"]["immutable"], json!(["disk", "name"]));
    run(&mut in_example("annotate orchard.json .")).assert_could_not_check("there is no go.mod");
    run(&mut in_example("annotate ../fork-upgrade/orchard-1.26.0.json new"))
        .assert_could_not_check("is it the source of this provider?");
}

#[tokio::test]
async fn the_route_takes_an_archive_and_the_command_sends_only_facts() {
    let server = Server::start();
    for version in ["1.0.0", "2.0.0"] {
        let dump = example("provider-source/orchard.json");
        server.publish(&format!("acme/orchard@{version}"), dump).await.expect(201);
    }
    let archive = Command::new("tar").current_dir(project(EXAMPLE)).args(["-cz", "old"]).output().unwrap();
    server.publish("acme/orchard@1/annotations/source", archive.stdout).await.expect(200);
    let new = project(EXAMPLE).join("new").display().to_string();
    assert_eq!(server.cli(&["annotate", "acme/orchard@2", &new]).code, 0);

    let report = server.get("/v1/compare?from=acme/orchard@1&to=acme/orchard@2").await.expect(200);
    assert_eq!(column(&report["findings"], "rule"), ["enum-narrowed", "became-immutable", "default-changed"]);
}
