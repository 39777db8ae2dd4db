//! What is recorded of a consumer, who may see it, and what it does to a gate.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Executor;

use super::{events, push, user_of};
use crate::access::{ADMIN, issue, secured};
use crate::support::{
    Reply, Server, column, commit_all, connect, database_url, dump, run, schemagate, scratch, serve_in,
};

/// A barn with a map of strings, a map of objects and a block, of which `size` has this type.
fn barn(size: &str) -> String {
    let optional = |r#type: Value| json!({"type": r#type, "optional": true});
    let stall = json!({"nested_type": {"nesting_mode": "map", "attributes": {"width": optional(json!("number"))}}, "optional": true});
    let block = json!({
        "attributes": {"tags": optional(json!(["map", "string"])), "stalls": stall, "id": {"type": "string", "computed": true}},
        "block_types": {"loft": {"nesting_mode": "list", "block": {"attributes": {"size": optional(json!(size)), "hay": optional(json!("bool"))}}}},
    });
    let provider = json!({"resource_schemas": {"farm_barn": {"version": 0, "block": block}}});
    json!({"format_version": "1.0", "provider_schemas": {"registry.terraform.io/acme/farm": provider}})
        .to_string()
}

const CODE: &str = r#"
terraform {
  required_providers {
    farm = { source = "acme/farm", version = "1.0.0" }
  }
}
resource "farm_barn" "private_name" {
  tags   = { private_key = "private_value" }
  stalls = { private_stall = { width = 48291736 } }
  private_typo = 1
  loft { size = "private_size" }
  loft { hay = true }
}
locals {
  private_local = [farm_barn.private_name.id, farm_barn.private_name.stalls["private_stall"].width, farm_barn.private_name.tags.private_key]
}
"#;

#[tokio::test]
async fn only_the_schemas_own_names_are_sent_and_a_value_decides_nothing() {
    let server = Server::start();
    server.publish("acme/farm@1.0.0", barn("string")).await.expect(201);
    server.publish("acme/farm@2.0.0", barn("number")).await.expect(201);
    let user = user_of(&server);
    user.write("infra/private_file.tf", CODE);
    commit_all(&user.path("infra"));

    let declared = user.run(&["usage", "push", "shop", "infra", "--dry-run"]);
    let used = json!({
        "entity": {"kind": "resource", "name": "farm_barn"},
        "sets": ["", "loft", "loft.hay", "loft.size", "stalls", "stalls.width", "tags"],
        "omits": ["loft.hay", "loft.size"],
        "extends": ["", "tags"],
        "reads": ["", "id", "stalls", "stalls.width", "tags"],
    });
    let sent = json!({"dependencies": [{"subject": "acme/farm", "version": "1.0.0", "footprint": {"entities": [used]}}]});
    assert_eq!(declared.json(), sent);
    user.run(&["usage", "show", "shop"]).assert_could_not_check("there is no consumer shop");

    assert_eq!(
        user.run(&["usage", "push", "Shop", "infra/private_file.tf", "--from", "acme/farm@1"]).code,
        0
    );
    assert_eq!(user.run(&["usage", "show", "shop"]).json(), sent);
    let listed = user.run(&["usage", "list", "acme/farm"]);
    assert!(
        listed.code == 3 && listed.stdout.starts_with("undecided   shop on 1.0.0, safe up to 1.0.0\n"),
        "{listed:?}"
    );
    let page = server.get("/subjects/acme/farm/history?entity=farm_barn&path=stalls.*.width").await.text();
    assert!(page.contains("shop</a> sets and reads it, on 1.0.0"), "{page}");

    user.write("other/main.tf", "resource \"other_thing\" \"a\" {}\n");
    user.run(&["usage", "push", "shop", "other", "--from", "acme/farm@1"])
        .assert_could_not_check("use nothing of");
    assert_eq!(user.run(&["usage", "remove", "shop"]).code, 0);
    user.run(&["usage", "list", "acme/farm"]).assert_could_not_check("no consumer on record");
}

#[tokio::test]
async fn what_could_not_be_read_may_use_anything() {
    let server = Server::start();
    server.publish("acme/farm@1.0.0", barn("string")).await.expect(201);
    server.publish("acme/farm@2.0.0", dump(&[])).await.expect(201);
    let user = user_of(&server);
    let (requirements, _) = CODE.split_once("resource").unwrap();
    user.write(
        "infra/main.tf",
        format!("{requirements}module \"far\" {{ source = \"git::https://example.com/far.git\" }}\n"),
    );
    commit_all(&user.path("infra"));
    let pushed = user.run(&["usage", "push", "shop", "infra"]);
    assert!(pushed.stdout.contains("it may use more") && pushed.code == 0, "{pushed:?}");
    assert_eq!(push(&server, "lost", "acme/farm@1.5.0", &[]).await.status, 204);

    let listed = server.get("/v1/subjects/acme/farm/consumers").await.expect(200)["consumers"].take();
    assert_eq!(column(&listed, "verdict"), ["undecided", "undecided"]);
    assert_eq!((&listed[0]["highest_safe"], &listed[1]["highest_safe"]), (&Value::Null, &json!("1.0.0")));
}

#[tokio::test]
async fn a_break_that_is_taken_back_blocks_only_the_releases_that_have_it() {
    let server = Server::start();
    for (version, attributes) in [
        ("1.0.0", &["hay", "oats"][..]),
        ("1.1.0", &["oats"]),
        ("1.2.0", &["hay", "oats"]),
        ("2.0.0", &["hay"]),
    ] {
        server.publish(&format!("acme/farm@{version}"), dump(attributes)).await.expect(201);
    }
    for (name, version, path) in [("a", "1.0.0", "hay"), ("b", "v1.0", "oats"), ("c", "2.0.0", "hay")] {
        assert_eq!(push(&server, name, &format!("acme/farm@{version}"), &[path]).await.status, 204);
    }
    let page = server.get("/v1/subjects/acme/farm/consumers?to=1.2.0&limit=2").await.expect(200);
    assert_eq!(column(&page["consumers"], "verdict"), ["compatible", "compatible"]);
    assert_eq!(column(&page["consumers"], "highest_safe"), ["2.0.0", "1.2.0"]);
    let cursor = page["next_cursor"].as_str().unwrap();
    let rest = server.get(&format!("/v1/subjects/acme/farm/consumers?cursor={cursor}")).await.expect(200);
    assert_eq!((column(&rest["consumers"], "name"), &rest["next_cursor"]), (vec!["c"], &Value::Null));

    // One that is past a release is not hit by it.
    let report = server.get("/v1/compare?from=acme/farm@1.0.0&to=acme/farm@1.1.0").await.expect(200);
    assert_eq!(report["findings"][0]["used_by"], json!(["a"]));
    server.get("/v1/subjects/acme/farm/consumers?to=9").await.expect_problem(
        404,
        "unknown-version",
        "no version 9",
    );
    push(&server, "a", "acme/farm@latest", &[]).await.expect_problem(422, "invalid-usage", "which version");
    push(&server, "a", "acme/farm@1", &["a..b"]).await.expect_problem(422, "invalid-usage", "is not a path");
}

#[tokio::test]
async fn only_a_fresh_record_lets_an_unused_break_pass() {
    let dir = scratch();
    let server = Server::spawn(&mut serve_in(dir.path()));
    server.publish("acme/farm@1.0.0", dump(&["hay", "oats"])).await.expect(201);
    assert_eq!(server.cli(&["policy", "acme/farm", r#"{"mode": "semver", "only_if_used": true}"#]).code, 0);
    let result = async || {
        let request = server.request(Method::POST, "/v1/subjects/acme/farm/check?version=1.1.0");
        Reply::to(request.body(dump(&["hay"]))).await.expect(200)["gate"]["result"].take()
    };
    let age = async || {
        connect(dir.path())
            .await
            .execute("UPDATE usages SET pushed_at = now() - interval '31 days'")
            .await
            .unwrap()
    };
    assert_eq!(result().await, "failed");
    push(&server, "stable", "acme/farm@1.0.0", &["hay"]).await;
    assert_eq!(result().await, "passed");
    age().await;
    assert_eq!(result().await, "failed");
    assert_eq!(
        server.get("/v1/subjects/acme/farm/consumers").await.expect(200)["consumers"][0]["stale"],
        true
    );

    push(&server, "mill", "acme/farm@1.0.0", &["oats"]).await;
    age().await;
    push(&server, "stable", "acme/farm@1.0.0", &["hay"]).await;
    assert_eq!(result().await, "failed");
    push(&server, "mill", "acme/farm@1.0.0", &["hay"]).await;
    server.publish("acme/farm@1.1.0", dump(&["hay"])).await.expect(201);
}

#[tokio::test]
async fn a_token_pushes_and_sees_only_within_its_reach_and_a_hidden_consumer_still_counts() {
    let dir = scratch();
    let mut server =
        secured(dir.path(), &["--default-policy", r#"{"mode": "semver", "only_if_used": true}"#]);
    server.publish("acme/farm@1.0.0", dump(&["hay"])).await.expect(201);
    push(&server, "secret/project", "acme/farm@1.0.0", &["hay"]).await;
    server.publish("acme/farm@2.0.0", dump(&[])).await.expect(201);
    assert_eq!(events(&server, 2).await[1]["data"]["consumers"][0]["name"], "secret/project");

    server.token =
        Some(issue(&server, json!({"name": "ci", "scope": "usage", "limits": ["shop", "acme"]})).await);
    assert_eq!(push(&server, "shop/web", "acme/farm@1.0.0", &[]).await.status, 204);
    push(&server, "secret/project", "acme/farm@1.0.0", &[]).await.expect_problem(
        403,
        "forbidden",
        "secret/project",
    );
    push(&server, "shop/web", "other/farm@1.0.0", &[]).await.expect_problem(403, "forbidden", "other/farm");
    server.publish("acme/farm@3.0.0", dump(&[])).await.expect_problem(403, "forbidden", "`write`");

    let check =
        Reply::to(server.request(Method::POST, "/v1/subjects/acme/farm/check?version=1.1.0").body(dump(&[])))
            .await;
    assert_eq!(check.expect(200)["gate"]["result"], "failed");
    assert!(!check.text().contains("secret"));
    for path in [
        "/v1/subjects/acme/farm/consumers",
        "/v1/compare?from=acme/farm@1&to=acme/farm@2",
        "/v1/events",
        "/v1/events.atom",
        "/fleet",
        "/subjects/acme/farm/history?entity=farm_barn&path=hay",
    ] {
        let reply = server.get(path).await;
        assert!(reply.status == 200 && !reply.text().contains("secret"), "{path}: {}", reply.text());
    }
    server.token = Some(ADMIN.to_owned());
    assert_eq!(server.get("/v1/audit").await.expect(200)["entries"][0]["action"], "push-usage");
}

#[tokio::test]
async fn an_export_keeps_consumers_and_events_and_a_purge_keeps_none_of_a_versions_paths() {
    let (dir, other) = (scratch(), scratch());
    let server = Server::spawn(&mut serve_in(dir.path()));
    server.publish("acme/farm@1.0.0", dump(&["mistake"])).await.expect(201);
    push(&server, "shop", "acme/farm@1.0.0", &["mistake"]).await;
    server.publish("acme/farm@2.0.0", dump(&[])).await.expect(201);
    let before = events(&server, 2).await;
    let transfer = |verb: &str, file: &str, url: String| {
        assert_eq!(run(schemagate().arg(verb).arg(dir.path().join(file)).env("DATABASE_URL", url)).code, 0);
    };
    transfer("export", "all.tar", database_url(dir.path()));

    let copy = Server::spawn(&mut serve_in(other.path()));
    transfer("import", "all.tar", database_url(other.path()));
    let consumers = async |server: &Server| server.get("/v1/subjects/acme/farm/consumers").await.expect(200);
    assert_eq!((consumers(&copy).await, events(&copy, 2).await), (consumers(&server).await, before));
    copy.publish("acme/farm@3.0.0", dump(&[])).await.expect(201);
    assert_eq!(events(&copy, 3).await[2]["id"], 3);

    assert_eq!(server.cli(&["purge", "acme/farm@1.0.0"]).code, 0);
    transfer("export", "purged.tar", database_url(dir.path()));
    assert!(!String::from_utf8_lossy(&fs::read(dir.path().join("purged.tar")).unwrap()).contains("mistake"));
    assert_eq!(consumers(&server).await["consumers"][0]["verdict"], "undecided");
}
