//! Every rendering, from the API and the command line, with names that try to be markup.

use std::fs;

use reqwest::Method;
use serde_json::Value;

use crate::support::{Reply, Server, column, commit_all, dump, run, schemagate, scratch};

const HOSTILE: &str = "x` <img src=a> [l](http://e) @all ]]>&\u{1}\n::error::%0A ##[error]";

#[tokio::test]
async fn text_from_a_schema_stays_text() {
    let server = Server::start();
    server
        .publish("acme/farm@1", dump(&[HOSTILE]).replace("\"farm_barn\"", &Value::from(HOSTILE).to_string()))
        .await
        .expect(201);
    server
        .publish("acme/farm@2", dump(&[]).replace("\"farm_barn\"", &Value::from(HOSTILE).to_string()))
        .await
        .expect(201);
    let compare = "/v1/compare?from=acme/farm@1&to=acme/farm@2";
    let mut rendered = Vec::new();
    for (output, media_type) in [
        ("text", "text/plain"),
        ("markdown", "text/markdown"),
        ("sarif", "application/sarif+json"),
        ("junit", "application/xml"),
        ("github", "text/vnd.github.annotations"),
        ("gitlab", "text/vnd.gitlab.code-quality"),
    ] {
        let by_parameter = server.get(&format!("{compare}&output={output}&fail=true")).await;
        let by_header = Reply::to(
            server
                .request(Method::GET, compare)
                .header("accept", format!("application/json;q=0.5, {media_type}")),
        )
        .await;
        assert_eq!((by_parameter.status, by_header.status), (412, 200));
        assert!(by_header.headers["content-type"].to_str().unwrap().starts_with(media_type));
        assert_eq!(
            [by_parameter.text(), by_header.text()],
            [0; 2].map(|_| server.cli(&["diff", "acme/farm@1", "acme/farm@2", "-o", output]).stdout)
        );
        assert!(!by_header.text().contains("##[") && !by_header.text().contains('\u{1}'), "{output}");
        rendered.push(by_header.text());
    }
    let [text, markdown, sarif, junit, github, gitlab] = &rendered[..] else { unreachable!() };
    assert_eq!(column(&serde_json::from_str(gitlab).unwrap(), "check_name"), ["attribute-removed"]);

    assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
    let outside_code: String = markdown.lines().flat_map(|line| line.split('`').step_by(2)).collect();
    let unescaped = outside_code.replace(r"\<", "").replace(r"\]", "");
    assert!(["<img", "](", "@all"].iter().all(|markup| !unescaped.contains(markup)), "{markdown}");
    assert!(
        markdown.contains(&format!("href=\"{}/compare?from=acme/farm@1&amp;to=acme/farm@2\"", server.url))
    );
    assert_eq!(
        github.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(),
        ["::error", "::notice"]
    );
    assert!(github.contains("%250A"));

    let junit = roxmltree::Document::parse(junit).unwrap();
    let failures: Vec<_> = junit.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert!(failures.len() == 1 && failures[0].attribute("message").unwrap().contains("<img src=a>"));
    let sarif: Value = serde_json::from_str(sarif).unwrap();
    assert_eq!(column(&sarif["runs"][0]["results"], "level"), ["error"]);
    assert!(!sarif["runs"][0]["results"][0]["message"].to_string().contains("]("));
}

#[test]
fn a_comment_fits_however_much_breaks() {
    let (dir, names) = (scratch(), (0..5000).map(|index| format!("attribute_{index}")).collect::<Vec<_>>());
    fs::write(dir.path().join("old"), dump(&names.iter().map(String::as_str).collect::<Vec<_>>())).unwrap();
    fs::write(dir.path().join("new"), dump(&[])).unwrap();
    let comment = run(schemagate().current_dir(&dir).args(["diff", "old", "new", "-o", "markdown"])).stdout;
    assert!(
        comment.len() < 65_536
            && comment.contains("5000 breaking")
            && comment.contains("more findings do not fit")
    );
    assert_eq!(comment.matches("<details").count(), comment.matches("</details>").count());
}

#[test]
fn a_failure_to_check_is_neither_a_pass_nor_a_break() {
    let failure = |output| {
        let ran = run(schemagate().args(["diff", "missing", "missing", "-o", output]));
        ran.assert_could_not_check("cannot read missing");
        ran.stdout
    };
    let junit = failure("junit");
    let suite = roxmltree::Document::parse(&junit).unwrap();
    let suite = suite.descendants().find(|node| node.has_tag_name("testsuite")).unwrap();
    assert_eq!([suite.attribute("errors"), suite.attribute("failures")], [Some("1"), Some("0")]);
    let run = serde_json::from_str::<Value>(&failure("sarif")).unwrap()["runs"][0].take();
    assert!(run["invocations"][0]["executionSuccessful"] == false && run["results"].is_null());
    assert!(failure("github").starts_with("::error title=Could not check::") && failure("json").is_empty());
    assert_eq!(column(&serde_json::from_str(&failure("gitlab")).unwrap(), "severity"), ["blocker"]);
}

#[test]
fn code_quality_tells_places_apart_and_knows_them_on_other_lines() {
    let dir = scratch();
    fs::write(dir.path().join("old"), dump(&["hay"])).unwrap();
    fs::write(dir.path().join("new"), dump(&[])).unwrap();
    let issues = |lines_above: usize| {
        let code = "\n".repeat(lines_above) + "resource \"farm_barn\" \"red\" {\n  hay = \"dry\"\n}\n";
        for folder in ["east", "west"] {
            fs::create_dir_all(dir.path().join(folder)).unwrap();
            fs::write(dir.path().join(folder).join("main.tf"), &code).unwrap();
        }
        let line = "impact --from old --to new ./east ./west -o gitlab";
        run(schemagate().current_dir(&dir).args(line.split(' '))).json()
    };
    let (before, after) = (issues(0), issues(3));
    assert_eq!(after[1]["location"], serde_json::json!({"path": "west/main.tf", "lines": {"begin": 5}}));
    assert_eq!(column(&after, "severity"), ["critical"; 2]);
    assert_eq!(column(&before, "fingerprint"), column(&after, "fingerprint"));
    assert_ne!(after[0]["fingerprint"], after[1]["fingerprint"]);
}

#[tokio::test]
async fn every_sarif_result_is_in_a_file() {
    let (server, dir) = (Server::start(), scratch());
    let farm = dir.path().join("farm");
    fs::create_dir(&farm).unwrap();
    for (version, attributes) in [("1", &["hay"][..]), ("2", &[])] {
        fs::write(farm.join(format!("v {version}.json")), dump(attributes)).unwrap();
        server.publish(&format!("acme/farm@{version}"), dump(attributes)).await.expect(201);
    }
    commit_all(dir.path());
    let uri = |log: Value| {
        log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone()
    };
    let absolute = farm.canonicalize().unwrap().join("v 2.json").display().to_string();
    for (arguments, expected) in [
        (&["diff", "v 1.json", "../farm/v 2.json"][..], "farm/v%202.json"),
        (&["diff", "v 1.json", &absolute], "farm/v%202.json"),
        (&["diff", "acme/farm@1", "git:HEAD:v 2.json"], "farm/v%202.json"),
        (&["diff", "v 1.json", "-"], "farm/v%201.json"),
        (&["diff", "v 1.json", "acme/farm@2"], "farm/v%201.json"),
        (&["diff", "acme/farm@1", "acme/farm@2"], "schemagate.toml"),
        (&["check", "acme/farm@1.5", "-", "--schema-path", "provider.go"], "farm/provider.go"),
    ] {
        let mut command = server.command();
        command
            .current_dir(&farm)
            .args(arguments)
            .args(["-o", "sarif"])
            .stdin(fs::File::open(&absolute).unwrap());
        assert_eq!(uri(run(&mut command).json()), expected, "{arguments:?}");
    }
    let compare = "/v1/compare?from=acme/farm@1&to=acme/farm@2&output=sarif";
    assert_eq!(uri(server.get(compare).await.expect(200)), "schemagate.toml");
    assert_eq!(
        uri(server.get(&format!("{compare}&schema_path=api/schema.json")).await.expect(200)),
        "api/schema.json"
    );
}

#[test]
fn no_text_in_sarif_holds_a_control_character() {
    fn is_inert(value: &Value) -> bool {
        match value {
            Value::String(text) => !text.contains(|c: char| c.is_control() || c == '\u{202e}'),
            Value::Array(items) => items.iter().all(is_inert),
            Value::Object(members) => members.values().all(is_inert),
            _ => true,
        }
    }
    let (dir, name) = (scratch(), "a\u{1b}[2J\u{9b}\u{202e}b");
    let named = |text: String| text.replace("\"farm_barn\"", &Value::from(name).to_string());
    let waiver = "[[waiver]]\nrule = 'attribute-removed'\nreason = \"\\u001b[2J\"\nauthor = 'ops'\n";
    let code = serde_json::json!({"resource": {name: {name: {name: 1}}}}).to_string();
    for (file, content) in [
        ("old", named(dump(&[name]))),
        ("new", named(dump(&[]))),
        ("a.tf.json", code),
        ("schemagate.toml", waiver.to_owned()),
    ] {
        fs::write(dir.path().join(file), content).unwrap();
    }
    for line in ["diff old new -o sarif", "impact --from old --to new a.tf.json -o sarif"] {
        let log = run(schemagate().current_dir(&dir).args(line.split(' '))).json();
        assert!(log["runs"][0]["results"][0]["suppressions"][0].is_object() && is_inert(&log), "{log}");
    }
}
