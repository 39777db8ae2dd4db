//! What is built to loop, nest, multiply or stall gets an answer, never a hang or a crash.

use std::cell::Cell;
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::support::{Ran, Reply, Server, column, dump, eventually, run, schemagate, scratch};

fn diff(old: &Value, new: &Value) -> Ran {
    let dir = scratch();
    let files = [("old", old), ("new", new)].map(|(name, schema)| {
        fs::write(dir.path().join(name), schema.to_string()).unwrap();
        dir.path().join(name)
    });
    run(schemagate().arg("diff").args(files).args(["--output", "json"]))
}

type Link = fn(Value) -> Value;

/// `length` definitions, each made by `link` from a reference to the next, and then `last`.
fn chain(length: usize, link: Link, last: &str) -> Value {
    let mut definitions: Map<_, _> = (0..length)
        .map(|at| (at.to_string(), link(json!({"$ref": format!("#/$defs/{}", at + 1)}))))
        .collect();
    definitions.insert(length.to_string(), json!({"type": last}));
    json!({"$ref": "#/$defs/0", "$defs": definitions})
}

#[test]
fn long_and_branching_chains_of_references_never_pass_for_compatible() {
    let links: [(usize, Link); 5] = [
        (5000, |next| next),
        (3000, |next| json!({"type": "object", "properties": {"a": next}})),
        (3000, |next| json!({"type": "array", "items": next})),
        (60, |next| json!({"type": "object", "required": ["a", "b"], "properties": {"a": next, "b": next}})),
        (60, |next| json!({"anyOf": [{"minimum": 0, "allOf": [next]}, {"maxLength": 9, "allOf": [next]}]})),
    ];
    for (length, link) in links {
        let ran = diff(&chain(length, link, "string"), &chain(length, link, "null"));
        assert!([1, 3].contains(&ran.code), "{}: {ran:?}", link(Value::Null));
    }
}

#[test]
fn a_reference_that_consumes_nothing_is_survived() {
    let looping = |limit: u64| json!({"anyOf": [{"$ref": "#"}, {"type": "string", "maxLength": limit}]});
    assert_eq!(diff(&looping(5), &looping(5)).code, 0);
    assert!([1, 3].contains(&diff(&looping(5), &looping(2)).code));
}

#[test]
fn work_past_the_budget_is_undecided() {
    // The automaton for "the 30th character from the end" has a billion states.
    let pattern = |tail: &str| json!({"type": "string", "pattern": format!("a[ab]{{30}}{tail}$")});
    assert_eq!(diff(&pattern(""), &pattern("c?")).json()["verdict"], "undecided");
}

#[test]
fn deep_nesting_is_refused_with_its_place() {
    let nested = (0..70).fold(json!({}), |inner, _| json!({"properties": {"a": inner}}));
    diff(&nested, &nested).assert_could_not_check("nests deeper than the limit of 127 levels at line 1");
}

#[test]
fn a_deeply_nested_rule_is_undecided() {
    let definition = |rule: String| {
        let schema = json!({"type": "object", "x-kubernetes-validations": [{"rule": rule}]});
        let versions = json!([{"name": "v1", "storage": true, "schema": {"openAPIV3Schema": schema}}]);
        json!({"kind": "CustomResourceDefinition", "spec": {"group": "example.com", "names": {"plural": "barns"}, "versions": versions}})
    };
    for rule in
        [format!("{}true{}", "(".repeat(5000), ")".repeat(5000)), format!("1{} > 0", "+1".repeat(5000))]
    {
        let ran = diff(&definition("true".to_owned()), &definition(rule));
        assert!(ran.code == 3 && ran.stdout.contains("nested too deeply"), "{ran:?}");
    }
}

const IMPACT: &str = "/v1/impact?from=demo/orchard@1.26.0&to=demo-fork/orchard@1.28.0";

#[tokio::test]
async fn hostile_documents_get_a_report() {
    let server = Server::start_with(&["--demo"]);
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    let expressions = [
        deep("(", ")"),
        deep("[", "]"),
        deep("{a=", "}"),
        deep("!", ""),
        deep("-", ""),
        deep("1+", ""),
        deep("a?1:", ""),
        deep("a\n?\n1\n:\n", ""),
        deep("\"${", "}\""),
        deep("f(\")\",", ")"),
        deep("[/*]*/", "]"),
        deep("a.b[", "]"),
        format!("\"{}\"", deep("%{if a}", "%{endif}")),
        format!("a{}", ".b".repeat(50_000)),
        "9".repeat(50_000),
        "1e99999999".to_owned(),
        "\0".to_owned(),
    ];
    let mut documents: Vec<String> = expressions
        .iter()
        .map(|value| format!("resource \"orchard_cluster\" \"x\" {{\n name = ({value})\n}}"))
        .collect();
    documents.extend([
        deep("a {\n", "}\n"),
        deep("[", "]"),
        json!({"output": {"o": {"value": format!("${{{}}}", deep("(", ")"))}}}).to_string(),
    ]);
    for document in &documents {
        for route in [IMPACT.to_owned(), IMPACT.replace("impact", "migrate")] {
            assert_eq!(
                server.upload(&route, &[("document", "x", document)]).await.status,
                200,
                "{}",
                &document[..60]
            );
        }
    }

    let doubling = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    let bomb = std::iter::once("a0: &a0 [x]\n".to_owned()).chain(doubling).collect::<String>();
    server.publish("acme/bomb@1", bomb.clone()).await.expect_problem(400, "unreadable-file", "");
    let config = "/v1/impact?from=demo/workbench@2025.1.1&to=demo/workbench@2025.4.1";
    for document in [bomb, deep("- ", ""), deep("{a: ", "}"), deep("[", "]")] {
        assert_eq!(
            server.upload(config, &[("document", "x", &document)]).await.expect(200)["documents"][0]["status"],
            "unreadable"
        );
    }
    let huge = "{\"project\": \"p\", \"storage\": {\"size_gb\": 1e999999}}";
    assert_eq!(server.upload(config, &[("document", "x", huge)]).await.status, 200);
}

/// Low enough that reaching it is quick.
const FEW_ALIAS_NODES: &str = "--max-alias-nodes=10000";

/// The report of the command line and of the server, which must agree.
async fn impact_of(server: &Server, [from, to]: [&str; 2], files: &[(String, String)]) -> Value {
    let dir = scratch();
    files.iter().for_each(|(name, text)| fs::write(dir.path().join(name), text).unwrap());
    let impact = ["impact", FEW_ALIAS_NODES, "--output=json", "--from", from, "--to", to];
    let here = run(server.command().current_dir(&dir).args(impact).args(files.iter().map(|(name, _)| name)));
    let parts: Vec<_> = files.iter().map(|(name, text)| ("document", name.as_str(), text.as_str())).collect();
    let there = server.upload(&format!("/v1/impact?from={from}&to={to}"), &parts).await.expect(200);
    assert_eq!(here.json(), there);
    there
}

#[tokio::test]
async fn only_what_nests_counts_as_nesting_in_hcl() {
    const DOCUMENTED_DEPTH: usize = 200;
    let server = Server::start_with(&["--demo"]);
    let report = async |before: &str, name: &str| {
        let code = format!(
            "{before}resource \"orchard_node_pool\" \"x\" {{\n root_volume_size = 5\n}}\nlocals {{\n a = {name}\n}}\n"
        );
        let versions = ["demo/orchard@1.26.0", "demo-fork/orchard@1.28.0"];
        impact_of(&server, versions, &[("main.tf".to_owned(), code)]).await
    };
    let nested = |levels: usize| format!("{}1{}", "[".repeat(levels), "]".repeat(levels));
    let (rulers, encoded) = ("# ------------ (*/!) [\n".repeat(500), "aG+/".repeat(20_000));
    for (before, value) in [
        (rulers.as_str(), "1".to_owned()),
        ("", format!("\"{encoded}\"")),
        ("", format!("<<END\n{rulers}{encoded}\nEND")),
        // The block and the innermost value are levels too.
        ("", nested(DOCUMENTED_DEPTH - 2)),
    ] {
        let report = report(before, &value).await;
        assert!(column(&report["findings"], "rule").contains(&"attribute-moved"), "{report}");
    }
    let refused = report("", &nested(DOCUMENTED_DEPTH + 1)).await;
    let named = format!("at most {DOCUMENTED_DEPTH} nested levels");
    assert!(column(&refused["findings"], "message")[0].contains(&named), "{refused}");
}

#[tokio::test]
async fn the_limits_on_yaml_and_json_hold_for_a_request_and_name_themselves() {
    let server = Server::start_with(&["--demo", FEW_ALIAS_NODES]);
    let versions = ["demo/workbench@2025.1.1", "demo/workbench@2025.4.1"];
    // Its aliases add about 4,000 values, so two of them are within the limit.
    let copies = |anchor: &str, count: usize| vec![anchor; count].join(",");
    let aliased =
        format!("a: &a [{}]\nb: &b [{}]\nc: [{}]", copies("1", 10), copies("*a", 10), copies("*b", 40));
    let mut files = Vec::from_iter((0..20).map(|index| (format!("{index}.yaml"), aliased.clone())));
    files.push(("modest.yaml".to_owned(), "a: &a [1]\nb: *a".to_owned()));
    let report = impact_of(&server, versions, &files).await;
    let statuses = column(&report["documents"], "status");
    assert_eq!(Vec::from_iter((0..files.len()).filter(|&index| statuses[index] != "unreadable")), [0, 1, 20]);
    let named = "more than the limit of 10000 values to the files (--max-alias-nodes)";
    assert_eq!(column(&report["findings"], "message").iter().filter(|one| one.contains(named)).count(), 18);
    let bomb = format!("{}\nd: [{}]", aliased.replace("c: ", "c: &c "), copies("*c", 9));
    server.publish("acme/bomb@1", bomb).await.expect_problem(400, "unreadable-file", named);

    let deep = |open: &str, close: &str, levels| format!("{}1{}", open.repeat(levels), close.repeat(levels));
    for (open, close, limit) in [("- ", "", 127), ("{a: ", "}", 127), ("[", "]", 512)] {
        for levels in [limit, limit + 1, 10 * limit] {
            let report =
                impact_of(&server, versions, &[("deep".to_owned(), deep(open, close, levels))]).await;
            let is_refused = report.to_string().contains(&format!("deeper than the limit of {limit} levels"));
            assert_eq!(is_refused, levels > limit, "{open} {levels}: {report}");
        }
    }
}

#[tokio::test]
async fn each_limit_names_itself() {
    let server = Server::start_with(&[
        "--demo",
        "--max-file-mib=2",
        "--max-files=2",
        "--max-documents-mib=1",
        "--max-report-mib=1",
        "--stall-seconds=1",
    ]);
    server.publish("acme/farm@1", vec![b' '; (2 << 20) + 1]).await.expect_problem(
        413,
        "too-large",
        "2 MiB (--max-file-mib)",
    );
    server.upload(IMPACT, &[("document", "a", ""); 3]).await.expect_problem(
        413,
        "too-large",
        "2 files (--max-files)",
    );
    server.upload(IMPACT, &[("document", "a", &" ".repeat(600_000) as &str); 2]).await.expect_problem(
        413,
        "too-large",
        "1 MiB (--max-documents-mib)",
    );
    let reads = format!("locals {{ a = [\n{}] }}", "orchard_cluster.x.legacy_dns,\n".repeat(12_000));
    server.upload(IMPACT, &[("document", "a", &reads)]).await.expect_problem(
        422,
        "report-too-large",
        "1 MiB (--max-report-mib)",
    );

    assert!(answer(send(&server, 10, b"{")).contains("stalled for 1 s (--stall-seconds)"));
    let mut without_headers = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    without_headers.write_all(b"GET /healthz HTTP/1.1\r\n").unwrap();
    assert!(!answer(without_headers).contains("200 OK"));
}

/// Starts a publish that announces `length` bytes and sends only `start`.
pub fn send(server: &Server, length: usize, start: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    let head = format!(
        "PUT /v1/subjects/acme/slow/versions/1 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), start].concat()).unwrap();
    stream
}

pub fn answer(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[tokio::test]
async fn a_full_server_says_when_to_come_back_and_stays_healthy() {
    let server = Server::start_with(&["--upload-memory-mib=1"]);
    let padded = dump(&["a"]) + &" ".repeat(8 << 10);
    let holder = Cell::new(None);
    let check = || {
        Reply::to(server.request(reqwest::Method::POST, "/v1/subjects/acme/farm/check").body(padded.clone()))
    };
    // Whichever comes second is refused, and that may be the holder.
    eventually("the memory is taken", async || {
        drop(holder.take());
        holder.set(Some(send(&server, 2 << 20, &vec![b' '; (1 << 20) - 1024])));
        tokio::time::sleep(Duration::from_millis(200)).await;
        check().await.status == 503
    })
    .await;
    let busy = check().await;
    busy.expect_problem(503, "busy", "1 MiB (--upload-memory-mib)");
    assert_eq!(
        (busy.headers["retry-after"].to_str().unwrap(), server.get("/readyz").await.status),
        ("1", 200)
    );
    drop(holder);
    eventually("the memory is free", async || check().await.status == 200).await;

    let server = Server::start_with(&["--rate-limit=1", "--max-queue=0"]);
    server.publish("acme/farm@1", dump(&[])).await.expect_problem(503, "busy", "queue");
    eventually("the burst is used up", async || server.get("/v1/rules").await.status == 429).await;
    assert_eq!(server.get("/healthz").await.status, 200);
    let patient = run(server.command().args(["versions", "acme/farm", "--retries=5"]));
    patient.assert_could_not_check("there is no subject");
}
