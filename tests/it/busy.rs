//! A server at work: what becomes of work that nobody waits for, and of a signal in the middle of it.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::limits::send;
use crate::support::{Server, dump, eventually};

/// Many seconds of reading, even for an optimised build.
fn long_yaml() -> String {
    format!("examples:\n{}", "- 1\n".repeat(12 << 20))
}

fn publish_long_schema(server: &Server) -> TcpStream {
    let schema = long_yaml();
    send(server, schema.len(), schema.as_bytes())
}

async fn queued(server: &Server) -> usize {
    let metrics = server.get("/metrics").await.text();
    metrics.lines().find_map(|line| line.strip_prefix("schemagate_queued_work ")).unwrap().parse().unwrap()
}

/// Has the client leave once its work is well under way. Processor time does not depend on how busy the machine is.
#[cfg(target_os = "linux")]
async fn assert_work_stops_without(client: impl Sized, server: &Server) {
    const SECOND: Duration = Duration::from_secs(1);
    eventually("the work is queued", async || queued(server).await == 1).await;
    let at_start = server.cpu_time();
    eventually("the work is under way", async || server.cpu_time() > at_start + SECOND).await;
    server.publish("acme/farm@1", dump(&[])).await.expect_problem(503, "busy", "--max-queue");

    let at_leaving = server.cpu_time();
    drop(client);
    eventually("the queue is empty", async || queued(server).await == 0).await;
    assert!(server.cpu_time() - at_leaving < SECOND);
    server.publish("acme/farm@1", dump(&[])).await.expect(201);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn reading_a_schema_stops_within_a_second_of_its_client_leaving() {
    let server = Server::start_with(&["--max-queue=1"]);
    assert_work_stops_without(publish_long_schema(&server), &server).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn reading_documents_stops_within_a_second_of_their_client_leaving() {
    let server = Server::start_with(&["--max-queue=1"]);
    server.publish("acme/config@1", r#"{"properties": {"a": {}}}"#).await.expect(201);
    let reference = "acme/config@1";
    let part = "Content-Disposition: form-data; name=\"document\"; filename=\"long.yaml\"";
    // With the schema in the cache, the request is one piece of work at a time.
    eventually("the schema is read", async || {
        server.get("/v1/subjects/acme/config/versions/1/lint").await.status == 200
    })
    .await;
    let request = server
        .request(reqwest::Method::POST, &format!("/v1/impact?from={reference}&to={reference}"))
        .header("content-type", "multipart/form-data; boundary=cut")
        .body(format!("--cut\r\n{part}\r\n\r\n{}\r\n--cut--\r\n", long_yaml()));
    let mut client = tokio::task::JoinSet::new();
    client.spawn(request.send());
    assert_work_stops_without(client, &server).await;
}

#[tokio::test]
async fn sigterm_ends_a_busy_server_in_time() {
    const GRACE: Duration = Duration::from_secs(15);
    const STOPPING_THE_DATABASE: Duration = Duration::from_secs(10);
    let mut server = Server::start();
    let clients = [(); 3].map(|()| publish_long_schema(&server));
    eventually("all are queued", async || queued(&server).await == clients.len()).await;

    let start = Instant::now();
    assert_eq!(server.signal(Signal::SIGTERM), Some(0));
    assert!(start.elapsed() < GRACE + STOPPING_THE_DATABASE, "{:?}", start.elapsed());
}
