//! Answers that take a whole series of releases.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Server, column, commit_all, dump, example, project, run, schemagate, scratch};

/// A dump in which `old>new` is an attribute that is deprecated in favour of another.
fn release(attributes: &[&str], state_version: u64) -> String {
    let names: Vec<&str> = attributes.iter().filter_map(|attribute| attribute.split('>').next()).collect();
    let mut dump: Value = serde_json::from_str(&dump(&names)).unwrap();
    let barn =
        &mut dump["provider_schemas"]["registry.terraform.io/acme/farm"]["resource_schemas"]["farm_barn"];
    barn["version"] = state_version.into();
    for (old, new) in attributes.iter().filter_map(|attribute| attribute.split_once('>')) {
        barn["block"]["attributes"][old]["deprecated"] = true.into();
        barn["block"]["attributes"][old]["deprecation_message"] = format!("Use `{new}`.").into();
    }
    dump.to_string()
}

/// `hay` becomes `feed` and then `ration`; `door` is dropped by accident and restored. They arrive out of order.
async fn farm() -> Server {
    let server = Server::start();
    for (version, attributes, state_version) in [
        ("3.0.0", &["ration", "door"][..], 1),
        ("1.0.0", &["hay", "door"], 0),
        ("2.0.0", &["feed>ration", "ration", "door"], 1),
        ("1.1.0", &["hay", "feed"], 0),
        ("2.0.0-rc.1", &[], 0),
        ("1.3.0", &["hay>feed", "feed", "door"], 1),
        ("1.2.0", &["hay>feed", "feed", "door"], 0),
    ] {
        server.publish(&format!("acme/farm@{version}"), release(attributes, state_version)).await.expect(201);
    }
    server
}

async fn timeline(server: &Server) -> Vec<String> {
    let timeline = server.get("/v1/subjects/acme/farm/timeline").await.expect(200);
    let line = |release: &Value| {
        format!(
            "{} {} {}",
            release["version"]["version"], release["change"]["previous"], release["change"]["verdict"]
        )
        .replace('"', "")
    };
    timeline["releases"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn the_timeline_follows_late_versions_yanks_and_annotations() {
    let server = farm().await;
    assert_eq!(
        timeline(&server).await,
        [
            "1.0.0 null null",
            "1.1.0 1.0.0 breaking",
            "1.2.0 1.1.0 compatible",
            "1.3.0 1.2.0 compatible",
            "2.0.0-rc.1 1.3.0 breaking",
            "2.0.0 1.3.0 breaking",
            "3.0.0 2.0.0 breaking",
        ]
    );
    server.publish("acme/farm@1.1.0/yank", "").await.expect(200);
    assert_eq!(timeline(&server).await[2], "1.2.0 1.0.0 compatible");
    server
        .publish("acme/farm@1.2.0/annotations/a", "resources: {farm_barn: {mutable: [door]}}")
        .await
        .expect(200);
    server
        .publish("acme/farm@1.3.0/annotations/a", "resources: {farm_barn: {immutable: [door]}}")
        .await
        .expect(200);
    assert_eq!(timeline(&server).await[3], "1.3.0 1.2.0 breaking");
    assert!(
        server
            .cli(&["history", "acme/farm"])
            .stdout
            .contains("breaking    1 breaking, 0 undecided, 1 warning, 0 info (against 1.2.0)")
    );
}

#[tokio::test]
async fn an_attribute_is_traced_under_all_its_names() {
    let server = farm().await;
    let events = async |path: &str| {
        let history = server
            .get(&format!("/v1/subjects/acme/farm/history?entity=farm_barn&path={path}"))
            .await
            .expect(200);
        let line = |event: &Value| {
            format!("{} {} {}", event["version"], event["event"], event["finding"]["path"]).replace('"', "")
        };
        history["events"].as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(events("door").await, ["1.1.0 removed door", "1.2.0 appeared door"]);
    let life = [
        "1.1.0 appeared feed",
        "1.2.0 deprecated hay",
        "2.0.0 moved hay",
        "2.0.0 deprecated feed",
        "2.0.0 appeared ration",
        "3.0.0 moved feed",
    ];
    assert_eq!(
        (events("hay").await, events("ration").await),
        (life.map(String::from).into(), life.map(String::from).into())
    );
    let history = "/v1/subjects/acme/farm/history";
    server.get(&format!("{history}?entity=farm_barn&path=dor")).await.expect_problem(
        404,
        "unknown-entity",
        "no release has `dor`",
    );
    server.get(&format!("{history}?entity=farm_bran")).await.expect_problem(
        404,
        "unknown-entity",
        "the closest is `farm_barn`",
    );
}

#[tokio::test]
async fn a_comparison_with_history_chains_moves_and_dates_them() {
    let server = farm().await;
    let compare = "/v1/compare?from=acme/farm@1.0.0&to=acme/farm@3.0.0";
    assert_eq!(server.get(compare).await.expect(200)["findings"][0]["rule"], "attribute-removed");
    let report = server.get(&format!("{compare}&history=true")).await.expect(200);
    let moved = &report["findings"][0];
    assert_eq!(
        [&moved["moved_to"], &moved["introduced_in"], &moved["deprecated_in"]],
        ["ration", "2.0.0", "1.2.0"]
    );
    assert_eq!(moved["evidence"], json!(["it moved to `feed` in 2.0.0, and to `ration` in 3.0.0"]));
    assert_eq!(column(&report["findings"], "introduced_in"), ["2.0.0", "1.3.0"]);
}

#[tokio::test]
async fn dropping_a_former_storage_version_breaks() {
    let server = Server::start();
    let crd = |versions: Value| {
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
               "spec": {"group": "example.com", "names": {"kind": "Barn", "plural": "barns"}, "versions": versions}}).to_string()
    };
    let current = json!({"name": "v2", "storage": true});
    server
        .publish("acme/farm@2.0.0", crd(json!([{"name": "v1", "served": false}, current])))
        .await
        .expect(201);
    server.publish("acme/farm@3.0.0", crd(json!([current]))).await.expect(201);
    assert_eq!(timeline(&server).await[1], "3.0.0 2.0.0 compatible");
    server.publish("acme/farm@1.0.0", crd(json!([{"name": "v1", "storage": true}]))).await.expect(201);
    assert_eq!(timeline(&server).await[2], "3.0.0 2.0.0 breaking");
    assert!(
        server
            .cli(&["diff", "acme/farm@2", "acme/farm@3"])
            .stdout
            .contains("It was the storage version in 1.0.0.")
    );
}

/// Each version of the definition is its name, whether it is served, and whether it is the storage version.
fn barns(versions: &[(&str, bool, bool)]) -> String {
    let version = |&(name, served, storage): &(&str, bool, bool)| json!({"name": name, "served": served, "storage": storage, "schema": {"openAPIV3Schema": {"type": "object"}}});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "barns.example.com"},
           "spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Barn", "plural": "barns"},
                    "versions": versions.iter().map(version).collect::<Value>()}}).to_string()
}

#[tokio::test]
async fn a_former_storage_version_is_remembered_by_every_way_of_asking() {
    let (server, dir) = (Server::start(), scratch());
    let (current, barn) =
        (("v2", true, true), "{apiVersion: example.com/v2, kind: Barn, metadata: {name: red}}");
    let releases = [
        barns(&[("v1", true, true), ("v2", true, false)]),
        barns(&[("v1", true, false), current]),
        barns(&[("v1", false, false), current]),
        barns(&[current]),
    ];
    for (version, release) in (1..).zip(&releases) {
        fs::write(dir.path().join(format!("{version}.json")), release).unwrap();
        server.publish(&format!("acme/farm@{version}"), release.clone()).await.expect(201);
        if version > 1 {
            server.publish(&format!("acme/young@{version}"), release.clone()).await.expect(201);
        }
    }
    server.publish("acme/farm@1/yank", "").await.expect(200);
    fs::write(dir.path().join("barn.yaml"), format!("---\n{barn}")).unwrap();
    let cli = |line: &str| run(server.command().current_dir(&dir).args(line.split(' ')));

    let document = format!("---\n{barn}");
    let parts = [("document", "barn.yaml", document.as_str())];
    let report = server.upload("/v1/impact?from=acme/farm@3&to=acme/farm@4", &parts).await.expect(200);
    assert_eq!(column(&report["documents"], "status"), ["needs-migration"]);
    let path = server.upload("/v1/upgrade-path?from=acme/farm@2", &parts).await.expect(200);
    assert_eq!([&path["highest_safe"]["version"], &path["first_breaking"]["version"]], ["3", "4"]);

    assert_eq!(report, cli("impact --from acme/farm@3 --to acme/farm@4 barn.yaml -o json").json());

    for line in [
        "diff acme/farm@3 4.json",
        "upgrade-path acme/farm@3",
        "upgrade-path acme/farm@3 barn.yaml",
        "upgrade-path acme/farm@2 barn.yaml",
        "impact --from acme/farm@3 --to acme/farm@4 barn.yaml",
        "impact --from acme/farm@2 --to 4.json barn.yaml",
    ] {
        let ran = cli(line);
        assert!(ran.code == 1 && ran.stdout.contains("It was the storage version in 1."), "{line}: {ran:?}");
        assert_eq!(cli(&line.replace("farm", "young")).code, 0, "{line}");
    }
    assert_eq!(cli("impact --from 1.json --to 4.json barn.yaml").code, 1);
    assert_eq!(cli("impact --from acme/farm@2 --to acme/farm@3 barn.yaml").code, 0);

    // Going back from a candidate that defines the version again would drop it.
    let forward = |subject: &str| cli(&format!("check acme/{subject}@5 3.json --mode forward")).code;
    assert_eq!([forward("farm"), forward("young")], [1, 0]);
}

#[tokio::test]
async fn impact_knows_the_moves_of_the_releases_between() {
    let (server, dir) = (farm().await, scratch());
    let (file, code) =
        (dir.path().join("main.tf").display().to_string(), "resource \"farm_barn\" \"x\" { hay = 1 }");
    fs::write(&file, code).unwrap();
    let local = server
        .cli(&["impact", "--from", "acme/farm@1", "--to", "acme/farm@latest", &file, "-o", "json"])
        .json();
    let report = server
        .upload("/v1/impact?from=acme/farm@1&to=acme/farm@3", &[("document", &file, code)])
        .await
        .expect(200);
    assert_eq!((column(&report["findings"], "moved_to"), &report), (vec!["ration"], &local));
}

#[tokio::test]
async fn files_that_cannot_be_checked_have_no_upgrade_path() {
    let (server, dir) = (farm().await, scratch());
    let file = dir.path().join("main.tf").display().to_string();
    for code in ["resource {{", "resource \"other_thing\" \"x\" {}"] {
        fs::write(&file, code).unwrap();
        let ran = server.cli(&["upgrade-path", "acme/farm@1", &file]);
        assert!(
            ran.code == 2 && ran.stdout.contains("COULD NOT CHECK") && !ran.stdout.contains("Highest"),
            "{ran:?}"
        );
        let path = server
            .upload("/v1/upgrade-path?from=acme/farm@1", &[("document", &file, code)])
            .await
            .expect(200);
        assert!(path["highest_safe"].is_null() && path["first_breaking"].is_null(), "{path}");
        assert_eq!(path["could_not_check"]["verdict"], "undecided");
    }
}

#[tokio::test]
async fn the_upgrade_path_depends_on_what_is_used() {
    let server = farm().await;
    let ends = |path: &Value| {
        format!("{} {}", path["highest_safe"]["version"], path["first_breaking"]["version"]).replace('"', "")
    };
    let route = "/v1/upgrade-path?from=acme/farm@1.0.0";
    assert_eq!(ends(&server.get(route).await.expect(200)), "1.3.0 1.1.0");
    let early = server.get(&format!("{route}&constraint=%3C1.3")).await.expect(200);
    assert_eq!(
        (ends(&early), &early["highest_safe"]["can_roll_back"]),
        ("1.2.0 1.1.0".to_owned(), &json!(true))
    );
    server.get(&format!("{route}&constraint=^1")).await.expect_problem(
        400,
        "invalid-request",
        "not a version constraint",
    );

    let dir = scratch();
    let file = dir.path().join("main.tf").display().to_string();
    let path_for = async |argument: &str| {
        let code = format!("resource \"farm_barn\" \"x\" {{ {argument} }}");
        fs::write(&file, &code).unwrap();
        let local = server.cli(&["upgrade-path", "acme/farm@1.0.0", &file, "-o", "json"]);
        assert_eq!(local.json(), server.upload(route, &[("document", &file, &code)]).await.expect(200));
        (local.code, local.json())
    };
    let (code, path) = path_for("").await;
    assert_eq!((code, ends(&path)), (0, "3.0.0 null".to_owned()));
    let (code, path) = path_for("hay = 1").await;
    assert_eq!((code, ends(&path)), (1, "1.3.0 2.0.0".to_owned()));
    assert_eq!(
        (column(&path["stops"], "first"), column(&path["stops"], "last")),
        (vec!["1.1.0", "2.0.0"], vec!["1.3.0", "2.0.0"])
    );
    assert_eq!(column(&path["highest_safe"]["rollback_obstacles"], "rule"), ["state-version-changed"]);
}

#[tokio::test]
async fn requirements_name_the_stored_versions_and_the_breaks_between_them() {
    let server = Server::start();
    let published = server.cli(&["publish", "demo/trellis", "examples/provider-skew"]);
    assert_eq!(published.stdout.lines().count(), 3, "{published:?}");
    let names = ["modules/routes/main.tf", "stages/ingress/main.tf", "stages/services/main.tf"];
    let contents = names.map(|name| example(&format!("provider-skew/{name}")));
    let mut parts: Vec<_> =
        names.iter().zip(&contents).map(|(name, content)| ("file", *name, content.as_str())).collect();
    let report = server.upload("/v1/requirements", &parts).await.expect(200);
    assert_eq!(report, server.cli(&["requirements", "examples/provider-skew", "-o", "json"]).json());
    let trellis = &report["providers"][0];
    assert_eq!((&trellis["provider"], &trellis["satisfying"]), (&json!("demo/trellis"), &json!([])));
    assert_eq!(column(&trellis["between"][0]["breaks"], "path"), ["wait"]);

    parts.push(("file", "../../etc/main.tf", "locals {}"));
    assert!(
        server.upload("/v1/requirements", &parts).await.text().contains("its name leads out of the tree")
    );
    let alone = run(schemagate().args(["requirements", "examples/provider-skew"]));
    assert!(alone.code == 1 && alone.stdout.contains("Stored versions were not looked up"), "{alone:?}");
}

#[test]
fn a_lock_file_bump_is_checked_against_its_own_module() {
    let (server, dir) = (Server::start(), scratch());
    let write = |name: &str, content: &str| {
        fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        fs::write(dir.path().join(name), content).unwrap();
    };
    let lock = |root: &str, version: &str| {
        write(
            &format!("{root}/.terraform.lock.hcl"),
            &format!("provider \"registry.terraform.io/demo/trellis\" {{ version = \"{version}\" }}"),
        );
    };
    write("bumped/main.tf", "module \"routes\" { source = \"../routes\" }");
    for module in ["routes", "left"] {
        write(&format!("{module}/main.tf"), &example("provider-skew/modules/routes/main.tf"));
    }
    ["bumped", "left"].into_iter().for_each(|root| lock(root, "2.1.0"));
    commit_all(dir.path());
    let check = |base: &str| {
        run(schemagate().current_dir(&dir).args([
            "impact",
            "--base",
            base,
            ".",
            "-o",
            "json",
            "--offline",
            "--server",
            &server.url,
        ]))
    };
    assert!(check("git:HEAD").code == 0 && check("git:HEAD").stdout.contains("No bump found"));
    check("git:--help").assert_could_not_check("there is no revision");

    lock("bumped", "3.0.0");
    check("git:HEAD")
        .assert_could_not_check("schemagate capture --publish demo/trellis@2.1.0 demo/trellis@3.0.0");
    server.cli(&["publish", "demo/trellis", &project("examples/provider-skew").display().to_string()]);
    let report = check("git:HEAD");
    assert_eq!(
        (report.code, column(&report.json()["findings"][0]["locations"], "file")),
        (1, vec!["routes/main.tf"])
    );
}
