//! The entry points of the fuzz targets in `fuzz/`. No part of the interface.
//!
//! Each takes what a client could send as far as a request would, and must not panic. A NUL byte separates files.

use std::sync::LazyLock;

use bytes::Bytes;
use clap::ValueEnum;
use schemagate_engine::annotations::{Annotations, Attached, Folders, Listing, annotate};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{self, Format, Hints, PROJECTS, Source};
use schemagate_engine::model::{Path, Platform, Schema};
use schemagate_engine::read::{File, InputError};
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::SchemaPair;
use schemagate_engine::version::{Constraint, Scheme};
use schemagate_engine::{compare, use_cases};
use serde_json::json;
use strum::VariantArray;

use crate::render::{Heading, Outline, Rendering};

macro_rules! example {
    ($file:literal) => {
        read(include_bytes!(concat!("../examples/", $file))).expect("an example is readable")
    };
}

/// An upgrade in each format.
static UPGRADES: LazyLock<[SchemaPair; 4]> = LazyLock::new(|| {
    let pairs = [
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
    ];
    pairs.map(|[(format, old), (_, new)]| SchemaPair { format, old: old.into(), new: new.into() })
});

fn read(bytes: &[u8]) -> Option<(Format, Schema)> {
    let hints = Hints::default();
    let source = Source::open(bytes, &hints, &Budget::default()).ok()?;
    Some((source.format(), source.read().ok()?))
}

fn render(report: &Report) {
    Rendering::value_variants()
        .iter()
        .for_each(|rendering| drop(rendering.render(report, &Heading::default())));
}

fn compare(old: &Schema, new: &Schema) {
    render(&Report::of_comparison(compare::whole(old, new, &Default::default(), &Budget::default())));
}

fn files<'b>(names: &[&str], contents: impl Iterator<Item = &'b [u8]>) -> Vec<File> {
    names.iter().zip(contents).map(|(&name, bytes)| File::new(name, Bytes::copy_from_slice(bytes))).collect()
}

fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == 0)
}

/// One or two schemas, of any format.
pub fn schemas(input: &[u8]) {
    let schemas: Vec<_> = parts(input).take(2).filter_map(read).collect();
    for (_, schema) in &schemas {
        render(&compare::lint(schema, Platform::default(), &Budget::default()).into());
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
    let (options, budget) = (Default::default(), Budget::default());
    for pair in &*UPGRADES {
        render(&use_cases::impact(pair, &given, &edited, &options, &budget).into());
        let migration = use_cases::MigrationOptions { allow_loss: true, version: Some("2.0.0".into()) };
        use_cases::migrate(pair, &given, &migration, &options, &budget);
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
    let (tree, budget) = (files(&names, parts(input)), Budget::default());
    render(&PROJECTS.requirements(&tree, &budget).analysis.into());

    // Its first two files are also two versions of a module, which the whole tree may call.
    let version = |code| read(&formats::pack(&files(&["main.tf"], std::iter::once(code)), &budget).ok()?);
    let mut versions = parts(input).take(2).filter_map(version);
    if let Some(((format, old), (_, new))) = versions.next().zip(versions.next()) {
        compare(&old, &new);
        let pair = SchemaPair { format, old: old.into(), new: new.into() };
        render(&use_cases::impact(&pair, &tree, &[], &Default::default(), &budget).into());
    }
}

/// A module whose one package is this file.
struct GoModule<'t>(&'t [u8]);

impl Folders for GoModule<'_> {
    fn list(&self, folder: &str) -> Result<Listing, InputError> {
        let files = [File::new("go.mod", "module example.com/m"), File::new("main.go", self.0.to_vec())];
        Ok(Listing { files: if folder.is_empty() { files.into() } else { Vec::new() }, ..Listing::default() })
    }
}

/// Annotations, or a file that they are imported from.
pub fn annotations(input: &[u8]) {
    if input.starts_with(b"package ") {
        let (_, schema) = example!("provider-source/orchard.json");
        let budget = Budget::new(Limits { max_steps: 1_000_000, ..Limits::DEFAULT });
        return drop(Annotations::from_source(&GoModule(input), &schema, &budget));
    }
    let new = &UPGRADES[0].new;
    let (_, old) = example!("fork-upgrade/orchard-1.26.0.json");
    if let Ok(annotations) = Annotations::read(input, &old, &Budget::default()) {
        let old = annotate(old, &[Attached { source: String::new(), annotations }]);
        compare(&old, new);
        compare(new, &old);
    }
}

/// Two labels, constraints or paths.
pub fn words(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (first, second) = text.split_once('\0').unwrap_or((&text, ""));
    for scheme in Scheme::VARIANTS {
        scheme.parse(first).zip(scheme.parse(second)).and_then(|(from, to)| from.bump_to(&to));
    }
    if let Ok(constraint) = first.parse::<Constraint>() {
        constraint.allows_label(second);
        constraint.and(&second.parse().unwrap_or_default()).is_satisfiable();
    }
    if let Ok(path) = first.parse::<Path>() {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
}
