//! A JSON Schema whose references lead to other files.

use schemagate_engine::budget::Budget;
use schemagate_engine::compare;
use schemagate_engine::formats::{self, Format};
use schemagate_engine::read::File;
use schemagate_engine::report::Report;
use serde_json::{Value, json};

use crate::archives::archive;
use crate::load;

fn file(name: &str, content: Value) -> File {
    File::new(name, content.to_string())
}

/// The files refer to each other by path, by `$id` and by anchor, and in a circle.
fn folder(top: &str, highest_port: u32) -> Vec<File> {
    let root = json!({
        "$id": "https://example.com/schemas/gate.json",
        "properties": {"listen": {"$ref": "parts/net%20work.schema.json#/$defs/listener"}, "name": {"$ref": "#/$defs/name"}},
        "$defs": {"name": {"type": "string"}},
    });
    let network = json!({"$defs": {
        "name": {"type": "boolean"},
        "listener": {"properties": {"port": {"$ref": "../port.yaml#port"}, "tls": {"$ref": "#/$defs/name"}, "next": {"$ref": "../gate.json"}}},
    }});
    let port = json!({"$id": "urn:port", "$defs": {"any": {"$anchor": "port", "type": "integer", "maximum": highest_port}}});
    [("gate.json", root), ("parts/net work.schema.json", network), ("port.yaml", port)]
        .map(|(name, content)| file(&format!("{top}{name}"), content))
        .into()
}

fn packed(files: &[File]) -> Vec<u8> {
    formats::pack(files, &Budget::default()).unwrap()
}

fn gathered(files: &[File]) -> Vec<u8> {
    let neighbours = |name: &str| Some(files.iter().find(|file| file.name == name)?.bytes.to_vec());
    formats::gather(files[0].clone(), &neighbours, &Budget::default()).unwrap()
}

fn report(old: Vec<u8>, new: Vec<u8>) -> Report {
    let (old, new) = (load(old, None), load(new, None));
    assert_eq!(new.format, Format::JsonSchema);
    compare::whole(&old.schema, &new.schema, &Default::default(), &Budget::default()).into()
}

#[test]
fn a_break_in_another_file_is_found_however_the_files_are_sent() {
    for upload in [packed, gathered, archive] {
        let report = report(upload(&folder("", 9)), upload(&folder("", 8)));
        let [finding] = &report.findings[..] else { panic!("{:#?}", report.findings) };
        assert_eq!(finding.witness.as_ref().unwrap().document, json!({"listen": {"port": 9}}));
    }
}

#[test]
fn the_upload_does_not_depend_on_where_the_folder_lies() {
    assert_eq!(packed(&folder("/srv/v1/", 9)), packed(&folder("", 9)));
    assert_eq!(gathered(&folder("", 9)), packed(&folder("", 9)));
}

#[test]
fn splitting_a_schema_into_files_is_no_change() {
    let whole = [file("a.json", json!({"properties": {"size": {"type": "integer"}}}))];
    let split = [
        file("b.json", json!({"properties": {"size": {"$ref": "size.json"}}})),
        file("size.json", json!({"type": "integer"})),
        file("example.json", json!({"size": 1})),
    ];
    let report = report(packed(&whole), packed(&split));
    assert!(report.findings.is_empty());
    assert!(report.not_checked.iter().any(|limit| limit.contains("1, such as example.json")));
}

#[test]
fn nothing_outside_the_folder_is_asked_for() {
    let references = [
        "../up.json",
        "a/../../up.json",
        "%2e%2e/up.json",
        "/etc/a.json",
        ".hidden.json",
        "https://example.com/a.json",
    ];
    let root = file("a.json", json!({"allOf": references.map(|reference| json!({"$ref": reference}))}));
    let upload = formats::gather(root.clone(), &|name| panic!("asked for {name}"), &Budget::default());
    assert_eq!(upload.unwrap(), root.bytes);
}

#[test]
fn two_unrelated_schemas_are_not_guessed_between() {
    let files = ["a.json", "b.json"].map(|name| file(name, json!({"type": "object"})));
    let error = formats::pack(&files, &Budget::default()).unwrap_err().to_string();
    assert!(error.starts_with("both a.json and b.json may be the schema's root"), "{error}");
}

#[test]
fn a_schema_beside_definitions_does_not_change_their_upload() {
    let definition = file("barn.json", json!({"kind": "CustomResourceDefinition"}));
    let beside = [definition.clone(), file("barn.schema.json", json!({"type": "object"}))];
    assert_eq!(packed(&beside), packed(&[definition]));
}
