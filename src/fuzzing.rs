//! The entry points of the fuzz targets in `fuzz/`. No part of the interface.
//!
//! Each takes what a client could send as far as a request would, and must not panic. A NUL byte separates files.

use std::sync::LazyLock;

use bytes::Bytes;
use clap::ValueEnum;
use serde_json::json;

use crate::annotations::{Annotations, Attached, annotate};
use crate::compat::{self, Platform, Renames};
use crate::documents::terraform::Project;
use crate::documents::{File, Workspace};
use crate::formats::{Format, Hints, Source};
use crate::model::{Route, Schema};
use crate::render::{Outline, Rendering, Subject};
use crate::report::Report;
use crate::requirements::{self, Constraint};
use crate::version::Scheme;
use crate::{impact, migrate};

macro_rules! example {
    ($file:literal) => {
        read(include_bytes!(concat!("../examples/", $file))).expect("an example is readable")
    };
}

/// An upgrade in each format.
static UPGRADES: LazyLock<[[(Format, Schema); 2]; 4]> = LazyLock::new(|| {
    [
        [example!("fork-upgrade/orchard-1.26.0.json"), example!("fork-upgrade/orchard-1.28.0.json")],
        [example!("list-in-map-out/nimbus-1.4.0.yaml"), example!("list-in-map-out/nimbus-1.5.0.yaml")],
        [
            example!("required-becomes-rule/databases-0.9.0.yaml"),
            example!("required-becomes-rule/databases-0.10.0.yaml"),
        ],
        [
            example!("immutable-config/workbench-2025.1.1.json"),
            example!("immutable-config/workbench-2025.4.1.json"),
        ],
    ]
});

fn read(bytes: &[u8]) -> Option<(Format, Schema)> {
    let hints = Hints::default();
    let source = Source::open(bytes, &hints).ok()?;
    Some((source.format(), source.read().ok()?))
}

fn render(report: &Report) {
    Rendering::value_variants()
        .iter()
        .for_each(|rendering| drop(rendering.render(report, &Subject::default())));
}

fn compare(old: &Schema, new: &Schema) {
    render(&compat::compare_whole(old, new, Platform::default(), &Renames::new()));
}

fn files<'b>(names: &[&str], contents: impl Iterator<Item = &'b [u8]>) -> Vec<File> {
    names
        .iter()
        .zip(contents)
        .map(|(&name, bytes)| File { name: name.to_owned(), bytes: Bytes::copy_from_slice(bytes) })
        .collect()
}

fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == 0)
}

/// One or two schemas, of any format.
pub fn schemas(input: &[u8]) {
    let schemas: Vec<_> = parts(input).take(2).filter_map(read).collect();
    for (_, schema) in &schemas {
        render(&compat::lint(schema, Platform::default()));
        schema.entities.iter().for_each(|(id, entity)| drop(Outline::new(schema, id, entity)));
    }
    if let [(from, old), (to, new)] = &schemas[..]
        && from == to
    {
        compare(old, new);
    }
}

/// Two CEL rules, of which the second replaces the first.
pub fn rules(input: &[u8]) {
    let definition = |rule: &[u8]| {
        let (text, number) = (json!({"type": "string", "maxLength": 9}), json!({"type": "integer"}));
        let spec = json!({
            "type": "object",
            "properties": {"s": text, "n": number, "l": {"type": "array", "items": text}, "m": {"type": "object", "additionalProperties": number}},
            "x-kubernetes-validations": [{"rule": String::from_utf8_lossy(rule)}],
        });
        let version = json!({"name": "v1", "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
        json!({"kind": "CustomResourceDefinition", "spec": {"group": "example.com", "names": {"plural": "barns"}, "versions": [version]}}).to_string()
    };
    schemas(parts(input).take(2).map(definition).collect::<Vec<_>>().join("\0").as_bytes());
}

/// A state, plan, stack, manifest, config or code, and perhaps its edited successor.
pub fn documents(input: &[u8]) {
    let (given, edited) = (files(&["document"], parts(input)), files(&["edited"], parts(input).skip(1)));
    for [(format, old), (_, new)] in &*UPGRADES {
        let edited = (!edited.is_empty()).then(|| Workspace::read(&edited, *format));
        render(&impact::assess(
            old,
            new,
            &Workspace::read(&given, *format),
            edited.as_ref(),
            &Default::default(),
        ));
        migrate::migrate(
            old,
            new,
            *format,
            &given,
            migrate::Options { allow_loss: true, impact: Default::default() },
        );
    }
}

/// The files of a Terraform tree.
pub fn modules(input: &[u8]) {
    let names = [
        "main.tf",
        "child/main.tf",
        ".terraform.lock.hcl",
        "override.tf.json",
        ".terraform/modules/modules.json",
    ];
    render(&requirements::check(&Project::read(&files(&names, parts(input)))));
}

/// Annotations, or a file that they are imported from.
pub fn annotations(input: &[u8]) {
    let [_, (_, new)] = &UPGRADES[0];
    let (_, old) = example!("fork-upgrade/orchard-1.26.0.json");
    if let Ok(annotations) = Annotations::read(input, &old) {
        let old = annotate(old, &[Attached { source: String::new(), annotations }]);
        compare(&old, new);
        compare(new, &old);
    }
}

/// Two labels, constraints or paths.
pub fn words(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (first, second) = text.split_once('\0').unwrap_or((&text, ""));
    for scheme in Scheme::value_variants() {
        scheme.parse(first).zip(scheme.parse(second)).and_then(|(from, to)| from.bump_to(&to));
    }
    if let Ok(constraint) = first.parse::<Constraint>() {
        constraint.allows_label(second);
        constraint.and(&second.parse().unwrap_or_default()).is_satisfiable();
    }
    if let Ok(route) = first.parse::<Route>() {
        assert_eq!(route.to_string().parse::<Route>().map(|again| again.names()), Ok(route.names()));
    }
}
