//! Storing versions over HTTP.

use std::io::Write;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Reply, Server, column, dump, provider};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

async fn labels(server: &Server, subject: &str) -> String {
    column(&server.get(&format!("/v1/subjects/{subject}/versions")).await.expect(200)["versions"], "version")
        .join(" ")
}

#[tokio::test]
async fn a_version_is_immutable_however_it_is_packed() {
    let server = Server::start();
    let original = dump(&["door"]);
    let stored = server.publish("Acme/farm@v1.2.0", gzip(original.as_bytes())).await.expect(201);
    assert_eq!((&stored["subject"], &stored["format"]), (&json!("acme/farm"), &json!("terraform")));

    let pretty = format!("{:#}", serde_json::from_str::<Value>(&original).unwrap());
    let utf16: Vec<u8> = format!("\u{feff}{pretty}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let yaml = "provider_schemas:\n  registry.opentofu.org/acme/farm:\n    resource_schemas:\n      \
                farm_barn: {block: {attributes: {door: {optional: true, type: string}}}, version: 0}\n";
    for same in
        [original.clone().into_bytes(), zstd::encode_all(pretty.as_bytes(), 1).unwrap(), utf16, yaml.into()]
    {
        assert_eq!(server.publish("acme/farm@1.2", same).await.expect(200), stored);
    }
    let of_two = json!({"provider_schemas": {"example.com/acme/farm": provider(&["door"]), "example.com/acme/mill": provider(&[])}});
    server.publish("acme/farm@1.2.0?provider=farm", of_two.to_string()).await.expect(200);
    server.publish("acme/farm@1.2.0?provider=acme/mill", of_two.to_string()).await.expect(409);

    let problem = server.publish("acme/farm@1.2.0", dump(&["gate"])).await.expect_problem(
        409,
        "version-conflict",
        "acme/farm@v1.2.0",
    );
    let attributes = "resource_schemas.farm_barn.block.attributes";
    assert_eq!(
        problem["differing_paths"],
        json!([format!("{attributes}.door"), format!("{attributes}.gate")])
    );
    assert_eq!(server.get("/v1/subjects/acme/farm/versions/1.2/source").await.text(), original);
}

#[tokio::test]
async fn racing_publishes_have_one_winner() {
    let server = std::sync::Arc::new(Server::start());
    let mut racers = tokio::task::JoinSet::new();
    for racer in 0..16 {
        let server = server.clone();
        // Each spells the version in its own way, which no unique constraint would catch.
        racers.spawn(async move {
            server.publish(&format!("acme/farm@1.0.0+{racer}"), dump(&[&format!("a{racer}")])).await.status
        });
    }
    let mut statuses = racers.join_all().await;
    statuses.sort_unstable();
    assert_eq!(statuses, [[201].as_slice(), &[409; 15]].concat());
}

#[tokio::test]
async fn versions_are_ordered_by_a_scheme_that_follows_the_labels() {
    let server = Server::start();
    for (subject, published, scheme, ordered) in [
        ("acme/a", "1.10.0 v1.9 1.10.0-alpha1", "semver", "v1.9 1.10.0-alpha1 1.10.0"),
        (
            "acme/b",
            "2025.4.1 2024.9.1 2025.4.1rc1 2024.9.2.dev1+gc1",
            "pep440",
            "2024.9.1 2024.9.2.dev1+gc1 2025.4.1rc1 2025.4.1",
        ),
        ("acme/c", "v1 v2alpha1 v1beta1", "kubernetes", "v1beta1 v1 v2alpha1"),
        (
            "acme/d",
            "2023-01-01 2023-01-01-preview 2021-04-01",
            "date",
            "2021-04-01 2023-01-01-preview 2023-01-01",
        ),
    ] {
        for label in published.split(' ') {
            server.publish(&format!("{subject}@{label}"), dump(&[])).await.expect(201);
        }
        assert_eq!(labels(&server, subject).await, ordered);
        assert_eq!(server.get(&format!("/v1/subjects/{subject}")).await.expect(200)["scheme"], scheme);
    }
    server.get("/v1/compare?from=acme/b@2024.9.2.dev1+gc1&to=acme/b@latest").await.expect(200);
    server.publish("acme/d@1.0.0", dump(&[])).await.expect_problem(422, "scheme-mismatch", "date ordering");

    let set = |scheme: &str| {
        Reply::to(server.request(Method::PATCH, "/v1/subjects/acme/a").json(&json!({"scheme": scheme})))
    };
    set("date").await.expect_problem(422, "scheme-mismatch", "cannot read all versions");
    set("calendar").await.expect_problem(422, "invalid-request", "calendar");
    assert_eq!(set("semver").await.expect(200)["scheme_is_set"], true);
    server.publish("acme/a@2.0rc1", dump(&[])).await.expect_problem(
        422,
        "scheme-mismatch",
        "semver ordering",
    );
    server.publish("acme/a@2.0rc1?scheme=pep440", dump(&[])).await.expect(201);
}

#[tokio::test]
async fn latest_skips_prereleases_and_yanked_versions() {
    let server = Server::start();
    for label in ["1.0.0", "1.1.0", "2.0.0-rc.1"] {
        server.publish(&format!("acme/farm@{label}"), dump(&[])).await.expect(201);
    }
    let latest =
        async || server.get("/v1/subjects/acme/farm/versions/latest").await.expect(200)["version"].clone();
    let yank = |method| Reply::to(server.request(method, "/v1/subjects/acme/farm/versions/1.1/yank"));
    assert_eq!(latest().await, "1.1.0");
    assert_eq!(yank(Method::PUT).await.expect(200)["yanked"], true);
    assert_eq!(latest().await, "1.0.0");
    server.get("/v1/compare?from=acme/farm@1.0.0&to=acme/farm@1.1.0").await.expect(200);
    server.publish("acme/farm@1.1.0", dump(&["other"])).await.expect(409);
    yank(Method::DELETE).await.expect(200);
    assert_eq!(latest().await, "1.1.0");
}

#[tokio::test]
async fn lists_are_searched_and_paged() {
    let server = Server::start();
    for target in ["acme/farm@2.0.0", "acme/farm@1.0.0", "acme/mill_1@1.0.0", "other/farm@1.0.0"] {
        server.publish(target, dump(&[])).await.expect(201);
    }
    let subjects = async |query: &str| server.get(&format!("/v1/subjects?{query}")).await.expect(200);
    assert_eq!(column(&subjects("q=FARM").await["subjects"], "subject"), ["acme/farm", "other/farm"]);
    assert_eq!(column(&subjects("q=_").await["subjects"], "subject"), ["acme/mill_1"]);
    assert_eq!(subjects("format=pulumi").await["subjects"], json!([]));
    let first = subjects("limit=2").await;
    let second = subjects(&format!("limit=2&cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!(
        (column(&second["subjects"], "subject"), &second["next_cursor"]),
        (vec!["other/farm"], &Value::Null)
    );

    let first = server.get("/v1/subjects/acme/farm/versions?limit=1").await.expect(200);
    server.publish("acme/farm@0.9.0", dump(&[])).await.expect(201);
    let rest = server
        .get(&format!("/v1/subjects/acme/farm/versions?cursor={}", first["next_cursor"].as_str().unwrap()))
        .await;
    assert_eq!(column(&rest.expect(200)["versions"], "version"), ["2.0.0"]);
}

#[tokio::test]
async fn bad_uploads_are_explained_and_store_nothing() {
    let server = Server::start();
    let good = dump(&["door"]);
    let two = json!({"provider_schemas": {"a/b/c": {}, "a/b/d": {}}}).to_string();
    let repeated = r#"{"name": "x", "resources": {"x::A": {}, "x::A": {}}}"#;
    let uploads: [(&str, &str, u16, &str, &str); 21] = [
        ("1.0.0", r#"{"properties": {"a": {"type": "text"}}}"#, 422, "invalid-schema", "#/properties/a/type"),
        (
            "1.0.0",
            r##"{"items": {"$ref": "#/$defs/gone"}}"##,
            422,
            "invalid-schema",
            "nothing at \"#/$defs/gone\"",
        ),
        (
            "1.0.0",
            r#"{"properties": {"a": {"type": "null", "type": "string"}}}"#,
            422,
            "invalid-schema",
            "`type` appears twice",
        ),
        (
            "1.0.0",
            "apiVersion: v1\nkind: Secret\n---\napiVersion: v1\nkind: Pod",
            422,
            "not-a-schema",
            "no definition",
        ),
        ("1.0.0", "", 400, "unreadable-file", "empty"),
        ("1.0.0", &good[..60], 400, "unreadable-file", "line 1 column 60"),
        ("1.0.0", "a: [1\nb: 2", 400, "unreadable-file", "line 2"),
        ("1.0.0", "<html></html>", 422, "unrecognised-format", "not an object"),
        ("1.0.0", r#"{"hello": 1}"#, 422, "unrecognised-format", "provider_schemas"),
        (
            "1.0.0",
            r#"{"version": 4, "terraform_version": "1.9.0", "resources": []}"#,
            422,
            "not-a-schema",
            "Terraform state",
        ),
        ("1.0.0", r#"{"version": 3, "deployment": {}}"#, 422, "not-a-schema", "Pulumi stack"),
        ("1.0.0?format=pulumi", &good, 422, "wrong-format", "it is a terraform schema"),
        ("1.0.0?format=protobuf", &good, 400, "invalid-request", "protobuf"),
        (
            "1.0.0",
            &good.replace("string", "text"),
            422,
            "invalid-schema",
            "farm_barn.block.attributes.door.type",
        ),
        ("1.0.0", repeated, 422, "invalid-schema", "`x::A` appears twice"),
        ("1.0.0", &two, 422, "provider-not-selected", "a/b/c, a/b/d"),
        ("1.0.0?provider=mill", &good, 422, "provider-not-selected", "no provider `mill`"),
        ("1.0.0?provider=%00", &good, 400, "invalid-request", "control characters"),
        ("main", &good, 400, "invalid-request", "not a version"),
        ("latest", &good, 400, "invalid-request", "nothing can be published"),
        ("1%000", &good, 400, "invalid-request", "not a version"),
    ];
    for (version, body, status, code, detail) in uploads {
        server
            .publish(&format!("acme/farm@{version}"), body.to_owned())
            .await
            .expect_problem(status, code, detail);
    }
    server.publish("ac%00me/farm@1.0.0", good.clone()).await.expect_problem(
        400,
        "invalid-request",
        "subject's name",
    );
    assert_eq!(server.get("/v1/subjects").await.expect(200)["subjects"], json!([]));

    server.publish("acme/farm@1.0.0", good).await.expect(201);
    server.publish("acme/farm@2.0.0", "{name: farm, resources: {}}").await.expect_problem(
        409,
        "format-mismatch",
        "holds terraform",
    );
    assert_eq!(labels(&server, "acme/farm").await, "1.0.0");
}

#[tokio::test]
async fn a_file_that_unpacks_past_the_limit_is_refused() {
    let server = Server::start();
    let megabyte = zstd::encode_all(&vec![b' '; 1 << 20][..], 1).unwrap();
    server.publish("acme/farm@1.0.0", megabyte.repeat(513)).await.expect_problem(413, "too-large", "512 MiB");
}
