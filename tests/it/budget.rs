//! The command line and the server hold a check to the same budget.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Server, column, run, schemagate, scratch};

const FEW_STEPS: &str = "--max-steps=200000";

/// The report on two versions, or on a document under them, which must be the same here and on the server.
async fn report(server: &Server, name: &str, versions: [Value; 2], document: Option<Value>) -> Value {
    let dir = scratch();
    for (label, schema) in ["1", "2"].into_iter().zip(versions) {
        fs::write(dir.path().join(label), schema.to_string()).unwrap();
        server.publish(&format!("acme/{name}@{label}"), schema.to_string()).await.expect(201);
    }
    let pair = format!("from=acme/{name}@1&to=acme/{name}@2");
    let (arguments, there) = match document.map(|document| document.to_string()) {
        Some(text) => {
            fs::write(dir.path().join("a.json"), &text).unwrap();
            let there = server.upload(&format!("/v1/impact?{pair}"), &[("document", "a.json", &text)]).await;
            (vec!["impact", "--from=./1", "--to=./2", "a.json"], there)
        }
        None => (vec!["diff", "./1", "./2"], server.get(&format!("/v1/compare?{pair}")).await),
    };
    let here = run(schemagate().current_dir(&dir).args(arguments).args([FEW_STEPS, "--output=json"])).json();
    assert_eq!(here["findings"], there.expect(200)["findings"]);
    here
}

fn tagged(tag: impl Into<Value>, mut properties: Value) -> Value {
    properties["kind"] = json!({"const": tag.into()});
    json!({"type": "object", "required": ["kind"], "properties": properties, "additionalProperties": false})
}

#[tokio::test]
async fn awkward_schemas_are_decided_in_few_steps_and_what_takes_more_names_the_limit() {
    let server = Server::start_with(&[FEW_STEPS]);
    let filters = [9, 8].map(|most| {
        let mut kinds =
            ["all", "any", "none"].map(|kind| tagged(kind, json!({"of": {"$ref": "#"}}))).to_vec();
        kinds.push(tagged("size", json!({"is": {"maximum": most}})));
        json!({"type": "object", "oneOf": kinds})
    });
    let deep = (0..40).fold(json!({"kind": "size", "is": 9}), |inner, _| json!({"kind": "any", "of": inner}));
    assert_eq!(report(&server, "filters", filters, Some(deep)).await["verdict"], "breaking");

    let variants = [json!({}), json!({"note": {"type": "string"}})]
        .map(|keys| json!({"type": "object", "oneOf": Vec::from_iter((0..40).map(|tag| tagged(tag, keys.clone())))}));
    assert_eq!(report(&server, "variants", variants, None).await["verdict"], "compatible");

    let strings = |patterns: [&str; 2]| patterns.map(|pattern| json!({"type": "string", "pattern": pattern}));
    let names = strings([r"^\p{L}{1,64}$", r"^[\p{L}\p{N}]{1,64}$"]);
    assert_eq!(report(&server, "names", names, None).await["verdict"], "compatible");

    let endless = report(&server, "endless", strings(["a[ab]{30}$", "a[ab]{30}c?$"]), None).await;
    assert_eq!(endless["verdict"], "undecided");
    assert!(column(&endless["findings"], "message").concat().contains("limit of 200000 steps"), "{endless}");
}
