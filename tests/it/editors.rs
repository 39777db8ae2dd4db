//! Stored versions as JSON Schemas, for editors and validators.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Server, example, run, scratch};
use crate::upstreams::tar_gz;

const KILN: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.pottery.example.com}
spec:
  group: pottery.example.com
  scope: Namespaced
  names: {kind: GlazeKiln, plural: kilns}
  versions:
    - {name: v1alpha1, served: false, storage: false}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [heat, fuel]
              properties:
                heat: {type: integer, minimum: 0, exclusiveMinimum: true, description: In degrees.}
                fuel: {type: string, enum: [gas, wood], default: gas}
                soak: {type: string, format: duration}
                port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                notes: {type: object, x-kubernetes-preserve-unknown-fields: true}
";

async fn with_kiln() -> Server {
    let server = Server::start();
    server.publish("acme/pottery@1.0.0", KILN).await.expect(201);
    server
}

#[tokio::test]
async fn a_definition_is_served_for_each_kind_and_served_version() {
    let server = with_kiln().await;
    let get = async |file: &str| {
        server.get(&format!("/v1/subjects/acme/pottery/versions/latest/json-schema/{file}")).await
    };
    let schema = get("pottery.example.com/glazekiln_v1.json").await.expect(200);
    assert_eq!(schema["properties"]["kind"]["enum"], json!(["GlazeKiln"]));
    let spec = &schema["properties"]["spec"];
    assert_eq!((&spec["required"], &spec["additionalProperties"]), (&json!(["heat"]), &json!(false)));
    assert_eq!(
        spec["properties"]["heat"],
        json!({"type": "integer", "exclusiveMinimum": 0, "description": "In degrees."})
    );
    for file in [
        "pottery.example.com/glazekiln_v1alpha1.json",
        "example.com/glazekiln_v1.json",
        "pottery.example.com/glazekiln",
        "values.json",
    ] {
        get(file).await.expect_problem(404, "unknown-entity", "");
    }
}

#[tokio::test]
async fn a_chart_gives_its_own_schema_or_one_that_is_inferred() {
    let server = Server::start();
    let chart = [
        ("c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n"),
        ("c/values.yaml", "image: {tag: stable}\nlabels: {team: a}\nunread: 1\n"),
        (
            "c/templates/a.yaml",
            "a: {{ .Values.image.tag }}{{ .Values.image.digest }}\nb: {{ toYaml .Values.labels }}\n",
        ),
        ("c/crds/kiln.yaml", KILN),
    ];
    server.publish("acme/c@1", tar_gz(&chart)).await.expect(201);
    let shipped = [("c/values.schema.json", r#"{"type": "object", "title": "Shipped"}"#)];
    server.publish("acme/c@2", tar_gz(&[&chart[..], &shipped].concat())).await.expect(201);
    let get =
        async |path: &str| server.get(&format!("/v1/subjects/acme/c/versions/{path}")).await.expect(200);

    assert_eq!(get("latest/json-schema/values.json").await["title"], "Shipped");
    let inferred = get("1/json-schema/values.json").await;
    let keys = &inferred["properties"];
    assert_eq!(Vec::from_iter(keys.as_object().unwrap().keys()), ["global", "image", "labels", "unread"]);
    let closed =
        [&inferred, &keys["image"], &keys["labels"]].map(|object| object["additionalProperties"] == false);
    assert_eq!(closed, [true, true, false]);
    assert_eq!(
        (&keys["image"]["properties"]["digest"], &keys["image"]["properties"]["tag"]["default"]),
        (&json!({}), &json!("stable"))
    );
    assert_eq!(get("1/json-schema/pottery.example.com/GlazeKiln_v1.json").await["type"], "object");
}

#[tokio::test]
#[ignore = "needs kubeconform"]
async fn kubeconform_validates_against_the_server() {
    let (server, dir) = (with_kiln().await, scratch());
    server
        .publish("acme/pottery@0.1.0", example("required-becomes-rule/databases-0.10.0.yaml"))
        .await
        .expect(201);
    let is_valid = |version: &str, manifest: &str| {
        let file = dir.path().join("manifest.yaml");
        fs::write(&file, manifest).unwrap();
        let location = format!(
            "{}/v1/subjects/acme/pottery/versions/{version}/json-schema/{}",
            server.url, "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
        );
        let mut kubeconform = Command::new(std::env::var("KUBECONFORM").expect("KUBECONFORM is not set"));
        let ran = run(kubeconform.env_clear().args(["-summary", "-schema-location", &location]).arg(file));
        assert!(ran.stdout.contains("Errors: 0, Skipped: 0"), "{ran:?}");
        ran.code == 0
    };
    assert!(is_valid("0.1.0", &example("required-becomes-rule/manifests.yaml")));
    for (spec, expected) in [
        ("{heat: 900}", true),
        ("{heat: 900, soak: 90m, port: http, fuel: null, notes: {any: thing}}", true),
        ("{heat: 0}", false),
        ("{heat: 900, fuel: coal}", false),
        ("{heat: 900, haet: 900}", false),
        ("{}", false),
    ] {
        let metadata = "{name: big, labels: {a: b}, creationTimestamp: null}";
        let manifest = format!(
            "apiVersion: pottery.example.com/v1\nkind: GlazeKiln\nmetadata: {metadata}\nspec: {spec}\n"
        );
        assert_eq!(is_valid("latest", &manifest), expected, "{spec}");
    }
}
