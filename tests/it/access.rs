//! Tokens, and what keeps web pages from using a browser's access.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Reply, Server, client, column, connect, dump, example, scratch, serve_in};

pub const ADMIN: &str = "an-admin-token-of-enough-length";

pub fn secured(dir: &std::path::Path, arguments: &[&str]) -> Server {
    let mut server = Server::spawn(serve_in(dir).args(arguments).env("SCHEMAGATE_ADMIN_TOKEN", ADMIN));
    server.token = Some(ADMIN.to_owned());
    server
}

pub async fn issue(server: &Server, token: Value) -> String {
    Reply::to(server.request(Method::POST, "/v1/tokens").json(&token)).await.expect(201)["secret"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Each operation's method, scope, and an address at which it concerns `demo/orchard`.
async fn operations(server: &Server) -> Vec<(Method, Option<String>, String)> {
    let description = server.get("/openapi.json").await.expect(200);
    let mut operations = Vec::new();
    for (path, item) in description["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let mut address = format!("{path}?");
            for parameter in operation["parameters"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|parameter| parameter["required"] == true)
            {
                let (name, example) =
                    (parameter["name"].as_str().unwrap(), parameter["example"].to_string().replace('"', ""));
                address = if parameter["in"] == "path" {
                    address.replace(&format!("{{{name}}}"), &example)
                } else {
                    format!("{address}{name}={example}&")
                };
            }
            let scope = operation["security"][0]["token"][0].as_str().map(str::to_owned);
            operations.push((method.to_uppercase().parse().unwrap(), scope, address));
        }
    }
    operations
}

#[tokio::test]
async fn every_operation_refuses_a_missing_wrong_or_weak_token() {
    let dir = scratch();
    let mut server = secured(dir.path(), &["--demo"]);
    let reader = issue(&server, json!({"name": "r", "scope": "read"})).await;
    let writer = issue(&server, json!({"name": "w", "scope": "write"})).await;
    let expired =
        issue(&server, json!({"name": "e", "scope": "admin", "expires_at": "2001-01-01T00:00:00Z"})).await;
    let operations = operations(&server).await;
    let having = |wanted: Option<&str>| -> Vec<String> {
        let found = operations.iter().filter(|(_, scope, _)| scope.as_deref() == wanted);
        found
            .map(|(method, _, address)| {
                format!("{method} {}", address.trim_end_matches('?').rsplit('/').next().unwrap())
            })
            .collect()
    };
    assert_eq!(having(None), ["GET healthz", "GET readyz"]);
    assert_eq!(having(Some("write")), ["PUT 1.26.0", "DELETE yank", "PUT yank"]);

    for (method, scope, address) in operations.iter().filter(|(_, scope, _)| scope.is_some()) {
        let scope = scope.as_deref().unwrap();
        assert!(scope != "read" || [Method::GET, Method::POST].contains(method), "{method} {address}");
        let weak = [(&reader, scope != "read"), (&writer, scope == "admin" || scope == "usage")]
            .into_iter()
            .filter(|(_, is_weak)| *is_weak);
        let refused = [(None, 401), (Some("sgt_wrong"), 401), (Some(&expired), 401)].into_iter();
        for (token, status) in refused.chain(weak.map(|(token, _)| (Some(token.as_str()), 403))) {
            server.token = token.map(str::to_owned);
            assert_eq!(
                Reply::to(server.request(method.clone(), address)).await.status,
                status,
                "{method} {address} with {token:?}"
            );
        }
    }
    assert!(![&reader, &writer, ADMIN].iter().any(|secret| server.log().contains(secret)));
    let rows: String = sqlx::query_scalar(
        "SELECT json_agg(t)::text || (SELECT json_agg(a)::text FROM audit a) FROM tokens t",
    )
    .fetch_one(&mut connect(dir.path()).await)
    .await
    .unwrap();
    assert!(!rows.contains(&reader[4..]) && !rows.contains(ADMIN));
}

#[tokio::test]
async fn nothing_outside_a_tokens_reach_shows() {
    let dir = scratch();
    let mut server = secured(dir.path(), &["--demo"]);
    server.publish("mine/farm@1", dump(&[])).await.expect(201);
    server.token = Some(
        issue(&server, json!({"name": "m", "scope": "admin", "limits": ["Mine", "demo-fork/orchard"]})).await,
    );

    let code = example("provider-skew/stages/services/main.tf");
    for (method, _, address) in operations(&server).await.into_iter().filter(|(.., address)| {
        address.contains("demo/") || address.contains("token") || address.contains("audit")
    }) {
        let body = match address.rsplit('/').next().unwrap() {
            "policy?" => json!({"mode": "none"}),
            "waivers?" => json!({"rule": "deprecated", "reason": "r", "author": "a"}),
            "tokens?" => json!({"name": "n", "scope": "read"}),
            _ => json!({"scheme": "semver"}),
        };
        let ask = async |address: &str| match method == Method::POST && address.contains("from=") {
            true => server.upload(address, &[("document", "main.tf", &code)]).await,
            false => Reply::to(server.request(method.clone(), address).json(&body)).await,
        };
        let (stored, absent) =
            (ask(&address).await, ask(&address.replace("demo/orchard", "demo/nothing")).await);
        assert_eq!(
            (stored.status, stored.text().replace("orchard", "nothing")),
            (403, absent.text()),
            "{method} {address}"
        );
    }
    assert_eq!(
        column(&server.get("/v1/subjects").await.expect(200)["subjects"], "subject"),
        ["demo-fork/orchard", "mine/farm"]
    );
    assert_eq!(server.get("/v1/subjects?q=demo/").await.expect(200)["subjects"], json!([]));
    server.get("/v1/compare?from=demo-fork/orchard@latest&to=demo/orchard@latest").await.expect_problem(
        403,
        "forbidden",
        "does not reach",
    );
    assert!(server.upload("/v1/requirements", &[("file", "main.tf", &code)]).await.expect(200)["providers"][0]["satisfying"].is_null());
}

#[tokio::test]
async fn authentication_stays_on_once_a_token_has_existed() {
    let mut server = Server::start_with(&["--anonymous-read"]);
    server.cli(&["token", "create", "ci", "--scope", "write"]).assert_could_not_check("must be an admin's");
    server.token = Some(
        server.cli(&["token", "create", "ops", "--scope", "admin", "--days", "1"]).stdout.trim().to_owned(),
    );
    server.publish("acme/farm@1", dump(&[])).await.expect(201);
    server.publish("acme/farm@1/yank", "").await.expect(200);
    server.publish("acme/farm@1", dump(&["a"])).await.expect(409);
    let trail = server.cli(&["audit", "-o", "json"]).json()["entries"].take();
    assert_eq!(
        (column(&trail, "action"), column(&trail, "actor")),
        (vec!["yank", "publish", "create-token"], vec!["ops (token 1)", "ops (token 1)", "local"])
    );

    assert!(server.cli(&["token", "revoke", "1"]).stdout.contains("ops: admin on everything, revoked"));
    server.get("/v1/subjects").await.expect_problem(401, "unauthenticated", "revoked");
    server.token = None;
    server.get("/v1/subjects/acme/farm").await.expect(200);
    server.publish("acme/farm@2", dump(&[])).await.expect_problem(401, "unauthenticated", "needs a token");
}

#[tokio::test]
async fn a_web_page_cannot_use_a_server_without_tokens() {
    let server = Server::start_with(&["--cors-origin", "https://portal.example.com/"]);
    let publish = |name: &'static str, value: &str| {
        Reply::to(
            server
                .request(Method::PUT, "/v1/subjects/acme/farm/versions/1")
                .header(name, value)
                .body(dump(&[])),
        )
    };
    publish("origin", "https://other.example.com").await.expect_problem(403, "cross-site", "another site");
    publish("origin", "null").await.expect_problem(403, "cross-site", "another site");
    publish("sec-fetch-site", "same-site").await.expect_problem(403, "cross-site", "another site");
    publish("host", "rebound.example.com").await.expect_problem(403, "wrong-host", "rebound.example.com");
    Reply::to(server.request(Method::GET, "/v1/subjects").header("host", "rebound.example.com"))
        .await
        .expect(403);
    assert_eq!(server.get("/v1/subjects").await.expect(200)["subjects"], json!([]));

    let own = publish("origin", &server.url).await;
    assert!(own.status == 201 && !own.headers.contains_key("access-control-allow-origin"));
    assert_eq!(
        publish("origin", "https://portal.example.com").await.headers["access-control-allow-origin"],
        "https://portal.example.com"
    );
}

#[tokio::test]
async fn requests_are_counted_and_logged_under_their_id() {
    let server = Server::start_with(&["--log-json"]);
    let reply = server.get("/v1/subjects/acme/unknown?secret=hunter2").await;
    let metrics = server.get("/metrics").await.text();
    assert!(metrics.contains(r#"schemagate_requests_total{method="GET",route="/v1/subjects/{namespace}/{name}",status="404"} 1"#), "{metrics}");
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["span"]["id"] == reply.headers["x-request-id"].to_str().unwrap()
        && line["fields"]["status"] == 404));
    assert!(!server.log().contains("hunter2"));
}

#[tokio::test]
async fn a_session_cookie_writes_only_from_the_dashboards_own_pages() {
    let dir = scratch();
    let server = secured(dir.path(), &["--demo", "--public-url=https://schemas.example.com"]);
    let browser = client().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let post = |path: &str, form: String| {
        browser
            .post(format!("{}{path}", server.url))
            .header("content-type", "application/x-www-form-urlencoded")
            .body(form)
    };

    let signed_in = Reply::to(post("/sign-in", format!("token={ADMIN}&next=//example.org"))).await;
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.ends_with("HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=43200"), "{cookie}");
    assert_eq!(signed_in.headers["location"], "/");

    let cookie = cookie.split(';').next().unwrap();
    let set_mode = || post("/subjects/demo/orchard/policy", "mode=full".to_owned()).header("cookie", cookie);
    for forged in [
        set_mode(),
        set_mode().header("origin", "https://example.org"),
        set_mode().header("sec-fetch-site", "same-site"),
    ] {
        Reply::to(forged).await.expect_problem(403, "cross-site", "another site");
    }
    assert_eq!(Reply::to(set_mode().header("origin", "https://schemas.example.com")).await.status, 303);

    let page = server.get("/subjects/demo/orchard").await;
    assert!(page.text().contains("<code>full</code>"));
    assert!(
        page.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'; script-src 'self';")
    );
}
