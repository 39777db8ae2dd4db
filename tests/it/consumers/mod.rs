//! A server that fills itself, knows who uses what, and tells of each release.

mod events;
mod receiver;
mod sync;
mod usage;

use reqwest::Method;
use serde_json::{Value, json};

use self::receiver::{Receiver, SECRET};
use crate::support::{Reply, Server, column, commit_all, eventually, scratch, serve_in};
use crate::upstreams::{Chart, Site, User};

fn user_of(server: &Server) -> User {
    let mut user = User::new();
    user.set("SCHEMAGATE_SERVER", &server.url);
    user
}

/// Records that a consumer sets these attributes of the resource in `support::dump`.
async fn push(server: &Server, consumer: &str, reference: &str, sets: &[&str]) -> Reply {
    let (subject, version) = reference.split_once('@').unwrap();
    let entities = json!([{"entity": {"kind": "resource", "name": "farm_barn"}, "sets": sets}]);
    let push = json!({"dependencies": [{"subject": subject, "version": version, "footprint": {"entities": entities}}]});
    Reply::to(server.request(Method::PUT, &format!("/v1/usage?consumer={consumer}")).json(&push)).await
}

/// All events, once there are so many.
async fn events(server: &Server, count: usize) -> Vec<Value> {
    let listed = async || server.get("/v1/events").await.expect(200)["events"].as_array().unwrap().clone();
    eventually("the events", async || listed().await.len() >= count).await;
    listed().await
}

#[tokio::test]
async fn the_consumer_that_a_synced_release_hits_is_named_everywhere() {
    let (dir, site, receiver) = (scratch(), Site::start(), Receiver::start().await);
    let server = Server::spawn(
        serve_in(dir.path()).args(["--webhook", &receiver.url]).env("SCHEMAGATE_WEBHOOK_SECRET", SECRET),
    );
    let releases = [
        Chart::new("lantern", "1.0.0", &["glow", "wick", "hook"]),
        Chart::new("lantern", "1.1.0", &["glow", "wick", "hook", "shade"]),
        Chart::new("lantern", "2.0.0", &["wick", "hook", "shade"]),
    ];
    let (user, repository) = (user_of(&server), site.release_charts(&releases[..2]));
    let upstream = format!("name = '{repository}/lantern'\nversions = '>= 1.0'\nsubject = 'acme/lantern'");
    user.write("schemagate.toml", format!("[[upstream]]\n{upstream}\n"));
    let synced = user.run(&["sync"]);
    assert!(synced.stdout.ends_with("2 published, 0 already stored, 0 failed.\n"), "{synced:?}");

    for (name, version, key) in
        [("attic", "1.0.0", "wick"), ("porch", "1.0.0", "glow"), ("shed", "1.1.0", "shade")]
    {
        let dependency = format!("{{name: lantern, version: {version}, repository: '{repository}'}}");
        user.write(
            &format!("{name}/Chart.yaml"),
            format!("apiVersion: v2\nname: own\nversion: 0.1.0\ndependencies: [{dependency}]\n"),
        );
        user.write(&format!("{name}/values.yaml"), format!("lantern:\n  {key}: private\n"));
        commit_all(&user.path(name));
        let pushed = user.run(&["usage", "push", &format!("home/{name}"), name]);
        assert!(pushed.code == 0 && pushed.stdout.contains(&format!("acme/lantern@{version}")), "{pushed:?}");
    }

    let policy = r#"{"mode": "backward", "only_if_used": true}"#;
    assert_eq!(server.cli(&["policy", "acme/lantern", policy]).code, 0);
    let check = async |chart: Vec<u8>| {
        Reply::to(server.request(Method::POST, "/v1/subjects/acme/lantern/check").body(chart))
            .await
            .expect(200)
    };
    let refused = check(releases[2].archive.clone()).await;
    assert_eq!(
        (&refused["gate"]["result"], &refused["findings"][0]["used_by"]),
        (&json!("failed"), &json!(["home/porch"]))
    );
    let spared = check(Chart::new("lantern", "2.0.0", &["glow", "wick", "shade"]).archive).await;
    assert_eq!((&spared["verdict"], &spared["gate"]["result"]), (&json!("breaking"), &json!("passed")));
    assert_eq!(server.cli(&["policy", "acme/lantern", "--reset"]).code, 0);

    site.release_charts(&releases);
    assert_eq!(
        user.run(&["sync"]).stdout,
        "Published acme/lantern@2.0.0.\n1 published, 2 already stored, 0 failed.\n"
    );
    let listed = server.get("/v1/subjects/acme/lantern/consumers?to=2.0.0").await.expect(200);
    let each = |field| column(&listed["consumers"], field);
    assert_eq!(each("name"), ["home/attic", "home/porch", "home/shed"]);
    assert_eq!(each("verdict"), ["compatible", "breaking", "compatible"]);
    assert_eq!(each("highest_safe"), ["2.0.0", "1.1.0", "2.0.0"]);
    assert_eq!(listed["consumers"][1]["blocked_by"]["path"], "glow");
    let diff = server.cli(&["diff", "acme/lantern@1.1.0", "acme/lantern@2.0.0"]);
    assert!(diff.stdout.contains("used by: home/porch\n"), "{diff:?}");

    let last = events(&server, 3).await.pop().unwrap();
    assert_eq!(last["data"]["verdict"], "breaking");
    assert_eq!(
        last["data"]["consumers"],
        json!([{"name": "home/porch", "version": "1.0.0", "verdict": "breaking"}])
    );
    assert_eq!(receiver.accepted(3).await[2], last);
    let feed = server.get("/v1/events.atom").await.text();
    assert!(feed.contains("<title>acme/lantern 2.0.0: breaking</title>"), "{feed}");
    assert!(feed.contains("It hits home/porch on 1.0.0 (breaking)."), "{feed}");
    assert!(server.get("/fleet").await.text().contains("2.0.0 may hit 1 of 3 consumers"));
}
