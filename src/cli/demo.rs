//! `serve --demo`: small schemas that each tell one story.

use anyhow::{Context, Result};
use bytes::Bytes;
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::{self, Hints};
use schemagate_engine::read::File;

use crate::registry::{Publishing, Registry};

macro_rules! examples {
    ($($reference:literal => $file:literal,)*) => {
        &[$(($reference, include_bytes!(concat!("../../examples/", $file)))),*]
    };
}

const EXAMPLES: &[(&str, &[u8])] = examples! {
    "demo/orchard@1.26.0" => "fork-upgrade/orchard-1.26.0.json",
    "demo-fork/orchard@1.28.0" => "fork-upgrade/orchard-1.28.0.json",
    "demo/trellis@2.1.0" => "provider-skew/trellis-2.1.0.json",
    "demo/trellis@2.2.0" => "provider-skew/trellis-2.2.0.json",
    "demo/trellis@3.0.0" => "provider-skew/trellis-3.0.0.json",
    "demo/nimbus@1.4.0" => "list-in-map-out/nimbus-1.4.0.yaml",
    "demo/nimbus@1.5.0" => "list-in-map-out/nimbus-1.5.0.yaml",
    "demo/workbench@2025.1.1" => "immutable-config/workbench-2025.1.1.json",
    "demo/workbench@2025.4.1" => "immutable-config/workbench-2025.4.1.json",
    "demo/databases@0.9.0" => "required-becomes-rule/databases-0.9.0.yaml",
    "demo/databases@0.10.0-rc.1" => "required-becomes-rule/databases-0.10.0-rc.1.yaml",
    "demo/databases@0.10.0" => "required-becomes-rule/databases-0.10.0.yaml",
};

macro_rules! chart {
    ($folder:literal) => {
        chart!($folder: "Chart.yaml", "values.yaml", "templates/_helpers.tpl", "templates/deployment.yaml")
    };
    ($folder:literal: $($file:literal),*) => {
        &[$(($file, include_str!(concat!("../../examples/", $folder, "/", $file)))),*]
    };
}

const CHARTS: &[(&str, &[(&str, &str)])] = &[
    ("demo/lantern@1.4.0", chart!("chart-upgrade/lantern-1.4.0")),
    ("demo/lantern@2.0.0", chart!("chart-upgrade/lantern-2.0.0")),
];

const TOUR: &[(&str, &str)] = &[
    ("Which values does a Helm chart stop reading?", "compare?from=demo/lantern@1.4.0&to=demo/lantern@2.0.0"),
    (
        "What was removed or moved when a Terraform provider was forked?",
        "compare?from=demo/orchard@1.26.0&to=demo-fork/orchard@1.28.0",
    ),
    ("Where do a Pulumi package's inputs and outputs disagree?", "subjects/demo/nimbus/versions/latest/lint"),
    (
        "What became immutable in its last release?",
        "compare?from=demo/nimbus@1.4.0&to=demo/nimbus@1.5.0&rule=became-immutable",
    ),
    (
        "Which configs does a new JSON Schema refuse, and which values does it freeze?",
        "compare?from=demo/workbench@2025.1.1&to=demo/workbench@2025.4.1",
    ),
    (
        "When did this attribute go, and what took its place?",
        "subjects/demo/trellis/history?entity=trellis_route&path=wait",
    ),
    ("Why did the API server refuse this CRD?", "subjects/demo/databases/versions/0.10.0-rc.1/lint"),
    (
        "Is a required field that became a CEL rule a break, and what does an old cluster miss?",
        "compare?from=demo/databases@0.9.0&to=demo/databases@0.10.0&kubernetes=1.24",
    ),
];

/// Publishes the examples, and returns requests to try on the server at `url`.
pub async fn load(registry: &Registry, url: &str) -> Result<String> {
    let mut uploads =
        Vec::from_iter(EXAMPLES.iter().map(|&(reference, file)| (reference, Bytes::from_static(file))));
    for &(reference, files) in CHARTS {
        let files = Vec::from_iter(files.iter().map(|&(name, text)| File::new(name, text)));
        uploads.push((reference, formats::pack(&files, &Budget::default())?.into()));
    }
    for (reference, upload) in uploads {
        let parsed = reference.parse().map_err(anyhow::Error::msg)?;
        let published = registry.publish(&parsed, upload, Hints::default(), Publishing::default()).await;
        published.with_context(|| format!("cannot load the example {reference}"))?;
    }
    Ok(TOUR.iter().map(|(question, path)| format!("\n{question}\n  curl '{url}/v1/{path}'\n")).collect())
}
