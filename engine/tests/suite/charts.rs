//! Charts that are packed oddly, or whose templates cannot be followed.

use std::io::Write;

use schemagate_engine::budget::{Budget, Limits, MIB};
use schemagate_engine::compare;
use schemagate_engine::formats::{Hints, Source};
use schemagate_engine::model::{Path, Severity, Side};

use crate::load;

const METADATA: (&str, &[u8]) = ("kiln/Chart.yaml", b"name: kiln");

/// Names are written as they are, which the builder would not do.
fn archive(files: &[(&str, &[u8])], links: &[&str]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, *content).unwrap();
    }
    for name in links {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Symlink);
        header.set_size(0);
        builder.append_link(&mut header, name, "../../outside.yaml").unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn reads(chart: &[u8], key: &str) -> bool {
    let schema = load(chart, None).schema;
    schema.has_attribute(
        schema.entities.values().next().unwrap(),
        &key.parse::<Path>().unwrap(),
        &[Side::Input],
    )
}

fn severities(old_template: &str, new_template: &str) -> Vec<Severity> {
    let [old, new] = [old_template, new_template].map(|template| {
        load(archive(&[METADATA, ("kiln/templates/a.yaml", template.as_bytes())], &[]), None)
    });
    let analysis = compare::whole(&old.schema, &new.schema, &Default::default(), &Budget::default());
    analysis.causes.iter().map(|cause| cause.change.severity).collect()
}

#[test]
fn links_and_names_that_leave_the_archive_lead_nowhere() {
    let outside: &[u8] = b"{{ .Values.outside }}";
    let files = [
        METADATA,
        ("kiln/templates/a.yaml", b"{{ .Values.heat }}"),
        ("kiln/templates/../../b.yaml", outside),
        ("outside.yaml", outside),
    ];
    let chart = archive(&files, &["kiln/templates/link.yaml"]);
    assert_eq!((reads(&chart, "heat"), reads(&chart, "outside")), (true, false));
}

#[test]
fn a_packed_subchart_is_read_within_the_limits() {
    let padding = vec![b'#'; MIB];
    let files = [
        ("fan/Chart.yaml", &b"name: fan"[..]),
        ("fan/templates/a.yaml", b"{{ .Values.speed }}"),
        ("fan/notes", &padding),
    ];
    let chart = archive(&[METADATA, ("kiln/charts/fan-1.0.0.tgz", &gzip(&archive(&files, &[])))], &[]);
    assert!(reads(&chart, "fan.speed"));

    let (hints, budget) = (Hints::default(), Budget::new(Limits { max_file_mib: 1, ..Limits::DEFAULT }));
    let error = Source::open(&chart, &hints, &budget).unwrap().read().err().unwrap().to_string();
    assert!(error.starts_with("in charts/fan-1.0.0.tgz: ") && error.contains("unpacks to more"), "{error}");
}

#[test]
fn a_key_is_not_called_dropped_while_a_template_does_not_parse() {
    assert_eq!(severities("{{ .Values.heat }}", "{{ if .Values.heat }}"), [Severity::Undecided; 2]);
}

#[test]
fn templates_that_multiply_are_given_up_on() {
    const LEVELS: usize = 50;
    let define = |level: usize, body: &str| format!(r#"{{{{ define "{level}" }}}}{body}{{{{ end }}}}"#);
    let include = |level: usize| format!(r#"{{{{ include "{level}" . }}}}"#);
    let doubling: String = (0..LEVELS).map(|level| define(level, &include(level + 1).repeat(2))).collect();
    // Much work at the bottom uses the budget up in few calls.
    let bottom = define(LEVELS, &format!(r#"{{{{ splitList "," "{}" }}}}"#, "a".repeat(MIB)));
    assert_eq!(severities("", &format!("{doubling}{bottom}{}", include(0))), [Severity::Undecided]);
}
