//! Events lose nothing: not to paging, to a late commit, to a receiver that is down, or to a server that is killed.

use std::path::Path;

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::Connection;

use super::events;
use super::receiver::{Receiver, SECRET};
use crate::support::{
    Reply, Server, connect, database_url, dump, eventually, run, schemagate, scratch, serve_in,
};

fn versions(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["data"]["version"].as_str().unwrap()).collect()
}

fn replica(dir: &Path, receiver: &Receiver, secret: &str) -> Server {
    let mut command = schemagate();
    command.args(["serve", "--listen", "127.0.0.1:0", "--webhook", &receiver.url]);
    Server::spawn(command.env("DATABASE_URL", database_url(dir)).env("SCHEMAGATE_WEBHOOK_SECRET", secret))
}

#[tokio::test]
async fn a_webhook_gets_every_event_in_order_across_outages_kills_and_replicas() {
    let (dir, receiver) = (scratch(), Receiver::start().await);
    let owner = Server::spawn(&mut serve_in(dir.path()));
    owner.publish("acme/farm@0.9.0", dump(&[])).await.expect(201);
    events(&owner, 1).await;

    receiver.set_down(true);
    let mut first = replica(dir.path(), &receiver, SECRET);
    first.publish("acme/farm@1.0.0", dump(&["hay"])).await.expect(201);
    eventually("a second try", async || receiver.ids().len() >= 2).await;
    assert_eq!(receiver.ids()[0], receiver.ids()[1]);
    assert!(first.log().contains("goes to a webhook again") && !first.log().contains("a-secret-path"));
    first.publish("acme/farm@2.0.0", dump(&[])).await.expect(201);
    first.signal(Signal::SIGKILL);
    owner.publish("acme/farm@3.0.0", dump(&["oats"])).await.expect(201);

    receiver.set_down(false);
    let rotating = format!("whsec_{} {SECRET}", "A".repeat(32));
    let others = [replica(dir.path(), &receiver, SECRET), replica(dir.path(), &receiver, &rotating)];
    others[0].publish("acme/farm@4.0.0", dump(&[])).await.expect(201);
    assert_eq!(versions(&receiver.accepted(4).await), ["1.0.0", "2.0.0", "3.0.0", "4.0.0"]);
    assert_eq!(events(&owner, 5).await.len(), 5);
}

#[test]
fn a_webhook_needs_a_key_and_a_web_address() {
    let serve = |url: &str, secret: &str| {
        run(schemagate().args(["serve", "--webhook", url]).env("SCHEMAGATE_WEBHOOK_SECRET", secret))
    };
    serve("http://127.0.0.1:9/", "").assert_could_not_check("needs a key of at least 24 bytes");
    serve("http://127.0.0.1:9/", "whsec_c2hvcnQ=").assert_could_not_check("needs a key of at least 24 bytes");
    serve("file:///hook", SECRET).assert_could_not_check("starts with https://");
}

#[tokio::test]
async fn an_event_that_commits_late_is_not_passed_by_a_later_one() {
    let dir = scratch();
    let server = Server::spawn(&mut serve_in(dir.path()));
    server.publish("acme/farm@1.0.0?annotations_follow=true", dump(&["hay"])).await.expect(201);
    let (mut holder, mut watcher) = (connect(dir.path()).await, connect(dir.path()).await);

    // A server that has drawn its event's id, and is slow to commit.
    let mut slow = holder.begin().await.unwrap();
    let announce = r#"SELECT pg_advisory_xact_lock(hashtext('schemagate events'));
        WITH due AS (DELETE FROM unannounced RETURNING version_id) INSERT INTO events (at, subject, version_id, release)
        SELECT now(), 'acme/farm', version_id, '{"subject": "acme/farm", "version": "1.0.0", "consumers": []}' FROM due"#;
    sqlx::raw_sql(announce).execute(&mut *slow).await.unwrap();
    server.publish("acme/farm@2.0.0", dump(&[])).await.expect(201);
    let waiting = "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted)";
    while !sqlx::query_scalar::<_, bool>(waiting).fetch_one(&mut watcher).await.unwrap() {
        assert_eq!(server.get("/v1/events").await.expect(200)["events"], json!([]));
    }
    slow.commit().await.unwrap();
    assert_eq!(versions(&events(&server, 2).await), ["1.0.0", "2.0.0"]);
}

#[tokio::test]
async fn events_are_paged_wait_for_promised_annotations_and_go_with_a_purge() {
    let server = Server::start();
    let annotate = async |version: &str, immutable: &[&str]| {
        let request = server
            .request(Method::PUT, &format!("/v1/subjects/acme/farm/versions/{version}/annotations/notes"));
        let facts = json!({"resources": {"farm_barn": {"immutable": immutable, "mutable": if immutable.is_empty() { vec!["hay"] } else { vec![] }}}});
        assert!(Reply::to(request.json(&facts)).await.status < 300);
    };
    server.publish("acme/farm@1.0.0", dump(&["hay"])).await.expect(201);
    annotate("1.0.0", &[]).await;
    server.publish("acme/farm@1.1.0?annotations_follow=true", dump(&["hay"])).await.expect(201);
    server.publish("acme/twin@5.0.0", dump(&[])).await.expect(201);
    assert_eq!(versions(&events(&server, 2).await), ["1.0.0", "5.0.0"]);
    annotate("1.1.0", &["hay"]).await;
    let all = events(&server, 3).await;
    assert_eq!((&all[0]["data"]["verdict"], &all[2]["data"]["verdict"]), (&Value::Null, &json!("breaking")));

    let page = server.get("/v1/events?limit=1&subject=acme/farm").await.expect(200);
    let cursor = page["next_cursor"].as_str().unwrap();
    let rest = server.get(&format!("/v1/events?limit=1&subject=acme/farm&cursor={cursor}")).await.expect(200);
    assert_eq!(rest, json!({"events": [all[2]], "next_cursor": null}));
    assert_eq!(server.cli(&["purge", "acme/twin@5.0.0"]).code, 0);
    assert_eq!(versions(&events(&server, 2).await), ["1.0.0", "1.1.0"]);
}
