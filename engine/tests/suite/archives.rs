//! A schema that is a tree of files.

use schemagate_engine::budget::Budget;
use schemagate_engine::formats;
use schemagate_engine::formats::{Format, Hints, Source};
use schemagate_engine::read::File;
use serde_json::json;

use crate::load;

fn definition(plural: &str) -> File {
    let spec = json!({"group": "example.com", "names": {"plural": plural}, "versions": [{"name": "v1", "storage": true}]});
    let bytes = json!({"kind": "CustomResourceDefinition", "spec": spec}).to_string();
    File::new(format!("crds/{plural}.json"), bytes)
}

pub fn archive(files: &[File]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.bytes.len() as u64);
        builder.append_data(&mut header, &file.name, &file.bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    Source::open(bytes, &Hints::default(), &Budget::default()).err().unwrap().to_string()
}

#[test]
fn a_folder_and_its_archive_are_one_schema() {
    let files = [definition("barns"), File::new("README.md", "# Farm"), definition("silos")];
    let (folder, archive) =
        (load(formats::pack(&files, &Budget::default()).unwrap(), None), load(archive(&files), None));
    assert_eq!((archive.format, archive.schema.entities.len()), (Format::Crd, 2));
    assert!(archive.schema.same_content(&folder.schema));
}

#[test]
fn an_archive_with_other_data_is_not_taken_for_definitions() {
    let files = [definition("barns"), File::new("values.yaml", "replicas: 1")];
    assert_eq!(
        refusal(&archive(&files)),
        "the format is not recognised: the files of the archive are no schema"
    );
}

#[test]
fn an_archive_that_is_cut_short_is_refused() {
    let whole = archive(&[definition("barns")]);
    let header_and_a_little = 520;
    assert!(refusal(&whole[..header_and_a_little]).starts_with("the tar data is damaged or cut short"));
}
