//! Asking a server about stored versions.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Reply, Server, column, dump};

const FORK: &str = "/v1/compare?from=demo/orchard@1.26.0&to=demo-fork/orchard@latest";

#[tokio::test]
async fn the_demo_answers_the_three_founding_questions() {
    let server = Server::start_with(&["--demo"]);
    let moved = server.get(&format!("{FORK}&rule=attribute-moved,attribute-removed")).await.expect(200);
    assert_eq!(
        column(&moved["findings"], "path"),
        ["api_allowed_ranges", "legacy_dns", "root_volume_size", "root_volume_type"]
    );
    assert_eq!(moved["findings"][2]["moved_to"], "root_volume[*].size");
    assert_eq!(moved["bump"], json!({"required": "major", "declared": "minor", "sufficient": false}));
    assert_eq!(moved["engine_version"], env!("CARGO_PKG_VERSION"));

    let lint = server.get("/v1/subjects/demo/nimbus/versions/latest/lint").await.expect(200);
    assert_eq!(
        (&lint["verdict"], column(&lint["findings"], "path")),
        (&json!("breaking"), vec!["identity.assigned"])
    );

    let immutable = server
        .get("/v1/compare?from=demo/nimbus@1.4&to=demo/nimbus@1.5&rule=became-immutable")
        .await
        .expect(200);
    assert_eq!(column(&immutable["findings"], "path"), ["zone"]);
}

#[tokio::test]
async fn the_demo_tells_the_config_and_crd_stories() {
    let server = Server::start_with(&["--demo"]);
    let config = server
        .get("/v1/compare?from=demo/workbench@2025.1.1&to=demo/workbench@latest&severity=breaking")
        .await
        .expect(200);
    assert_eq!(column(&config["findings"], "rule"), ["enum-narrowed", "became-immutable"]);
    assert_eq!(config["findings"][0]["witness"], json!({"document": {"cloud": "tide", "project": "a"}}));

    let refused = server.get("/v1/subjects/demo/databases/versions/0.10.0-rc.1/lint").await.expect(200);
    assert_eq!(column(&refused["findings"], "rule"), ["cel-undefined-field"]);
    let relaxed = server
        .get("/v1/compare?from=demo/databases@0.9&to=demo/databases@latest&kubernetes=1.24")
        .await
        .expect(200);
    assert_eq!(relaxed["verdict"], "compatible");
    assert_eq!(
        column(&relaxed["findings"], "rule"),
        ["not-enforced", "default-changed", "requirement-relaxed"]
    );
}

#[tokio::test]
async fn pages_and_filters_never_change_the_verdict() {
    let server = Server::start_with(&["--demo"]);
    let whole = server.get(FORK).await.expect(200);
    let (mut joined, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = server.get(&format!("{FORK}&limit=3&cursor={cursor}")).await.expect(200);
        assert_eq!(page["summary"], whole["summary"]);
        joined.extend(page["findings"].as_array().unwrap().clone());
        let Some(next) = page["next_cursor"].as_str() else { break };
        cursor = next.to_owned();
    }
    assert_eq!((joined.len(), &Value::from(joined)), (8, &whole["findings"]));

    let warnings = server.get(&format!("{FORK}&severity=warning&entity=orchard_node*")).await.expect(200);
    assert_eq!(
        (&warnings["verdict"], column(&warnings["findings"], "path")),
        (&json!("breaking"), vec!["max_surge"])
    );
    let one_entity = server.get(&format!("{FORK}&from_entity=orchard_node_pool")).await.expect(200);
    assert_eq!(one_entity["summary"], json!({"breaking": 2, "undecided": 0, "warning": 1, "info": 1}));
}

#[tokio::test]
async fn a_fingerprint_does_not_depend_on_a_guessed_target() {
    let server = Server::start();
    for (label, attributes) in [("1.0.0", ["door"]), ("2.0.0", ["doors"]), ("3.0.0", ["pond"])] {
        server.publish(&format!("acme/farm@{label}"), dump(&attributes)).await.expect(201);
    }
    let first = async |to| {
        server.get(&format!("/v1/compare?from=acme/farm@1&to=acme/farm@{to}")).await.expect(200)["findings"]
            [0]
        .clone()
    };
    let (moved, removed) = (first(2).await, first(3).await);
    assert_eq!((&moved["rule"], &removed["rule"]), (&json!("attribute-moved"), &json!("attribute-removed")));
    assert_eq!(moved["fingerprint"], removed["fingerprint"]);
}

#[tokio::test]
async fn entities_can_be_browsed() {
    let server = Server::start_with(&["--demo"]);
    let version = "/v1/subjects/demo-fork/orchard/versions/1.28.0";
    let found = server.get(&format!("{version}/entities?kind=resource&q=POOL")).await.expect(200);
    assert_eq!(found["entities"], json!([{"kind": "resource", "name": "orchard_node_pool"}]));

    let shape = server.get(&format!("{version}/shape?entity=orchard_node_pool")).await.expect(200);
    let inputs = &shape["input"]["attributes"];
    assert_eq!(
        column(inputs, "path"),
        ["id", "max_surge", "name", "root_volume", "root_volume[*].size", "root_volume[*].type"]
    );
    assert_eq!(
        (&inputs[2]["required"], &inputs[3]["block"], &inputs[4]["type"]),
        (&json!(true), &json!(true), &json!("number"))
    );
}

#[tokio::test]
async fn every_refusal_is_a_problem() {
    let server = Server::start_with(&["--demo"]);
    for (path, status, code, detail) in [
        ("/v1/compare?from=demo/orchard@1.26.0", 400, "invalid-request", "`to`"),
        ("/v1/compare?from=orchard&to=demo/orchard@1", 400, "invalid-request", "namespace/name@version"),
        ("/v1/compare?from=demo/nimbus@1.4&to=demo/nimbus@9", 404, "unknown-version", "it has 1.4.0, 1.5.0"),
        ("/v1/compare?from=demo/nimbus@1.4&to=demo/orchard@latest", 422, "format-mismatch", "pulumi"),
        (
            &format!("{FORK}&from_entity=orchard_clustre"),
            404,
            "unknown-entity",
            "the closest is `orchard_cluster`",
        ),
        (&format!("{FORK}&rule=type-change"), 400, "invalid-request", "the closest is `type-changed`"),
        (&format!("{FORK}&severity=fatal"), 400, "invalid-request", "fatal"),
        (&format!("{FORK}&cursor=x"), 400, "invalid-request", "cursor"),
        (&format!("{FORK}&limit=0"), 400, "invalid-request", "limit"),
        ("/v1/subjects/demo/nothing/versions", 404, "unknown-subject", "demo/nothing"),
        ("/v1/nothing", 404, "unknown-route", "/v1/nothing"),
    ] {
        server.get(path).await.expect_problem(status, code, detail);
    }
    Reply::to(server.request(Method::DELETE, "/v1/rules")).await.expect_problem(
        405,
        "method-not-allowed",
        "DELETE",
    );
}

#[tokio::test]
async fn answers_are_traceable_and_compressed_and_the_docs_are_self_contained() {
    let server = Server::start();
    let reply = Reply::to(server.request(Method::GET, "/v1/rules").header("accept-encoding", "gzip")).await;
    assert_eq!(reply.headers["content-encoding"], "gzip");
    assert!(server.log().contains(reply.headers["x-request-id"].to_str().unwrap()));

    let page = server.get("/docs/").await.text();
    assert!(page.contains("swagger-ui-bundle.js") && !page.contains("//"), "{page}");
    assert_eq!(server.get("/docs/swagger-ui-bundle.js").await.status, 200);
}
