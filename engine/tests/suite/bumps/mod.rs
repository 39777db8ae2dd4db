//! Pull requests, against upstreams in which every dependency loses `hay` in 2.0.0 and gains `straw`.
//!
//! A repository is one text. `--- NAME` starts a file, and `«before→after»` is what the pull request changes.

mod charts;
mod definitions;
mod modules;
mod pulumi;
mod terraform;
mod verdicts;

use std::cell::RefCell;

use futures_util::FutureExt;
use schemagate_engine::apply::impact::Options;
use schemagate_engine::budget::Budget;
use schemagate_engine::formats;
use schemagate_engine::model::Severity;
use schemagate_engine::origin::{Origin, Pin};
use schemagate_engine::read::File;
use schemagate_engine::report::{DependencyBump, Report};
use schemagate_engine::use_cases::{Failure, Loaded, PullRequest, Upstreams, check_bumps};
use serde_json::{Value, json};

const RELEASES: [&str; 12] = [
    "1.0.0",
    "1.0.1",
    "1.1.0",
    "1.2.0",
    "1.3.0",
    "1.3.1",
    "1.4.0-rc.1",
    "2.0.0",
    "2.0.1",
    "2.1.0",
    "2.2.0",
    "3.0.0",
];

#[derive(Default)]
struct Farm {
    /// Each pin that was loaded, with a `?` if it was a stranger's.
    loaded: RefCell<Vec<String>>,
}

impl Upstreams for Farm {
    async fn versions(&self, _: &Origin, _: bool) -> Result<Vec<String>, Failure> {
        Ok(RELEASES.iter().rev().map(ToString::to_string).collect())
    }

    async fn load(&self, pin: &Pin, is_known: bool) -> Result<Loaded, Failure> {
        let address = pin.to_string();
        self.loaded.borrow_mut().push(format!("{address}{}", if is_known { "" } else { "?" }));
        let version = RELEASES.iter().rfind(|release| address.contains(*release));
        let key =
            if *version.ok_or(Failure::new("there is no such version"))? < "2" { "hay" } else { "straw" };
        Ok(crate::load(upload(&pin.origin, key), None))
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        Ok(work(&Budget::default()))
    }
}

fn upload(origin: &Origin, key: &str) -> Vec<u8> {
    let folder = |files: &[(&str, String)]| {
        let files: Vec<File> = files.iter().map(|(name, text)| File::new(*name, text.clone())).collect();
        formats::pack(&files, &Budget::default()).unwrap()
    };
    let address = origin.to_string();
    let document = match origin {
        Origin::Provider(name) => {
            let barn = json!({"block": {"attributes": {key: {"type": "string", "optional": true}}}});
            let address = format!("registry.terraform.io/{}/{}", name.namespace, name.name);
            json!({"format_version": "1.0", "provider_schemas": {address: {"resource_schemas": {"farm_barn": barn}}}})
        }
        Origin::Pulumi { .. } => {
            let barn = json!({"inputProperties": {format!("{key}Size"): {"type": "string"}}});
            json!({"name": "farm", "resources": {"farm:storage/barn:Barn": barn}})
        }
        _ if address.contains("provider-") || address.contains("crd") => definition(key),
        _ if address.contains("modules") => {
            let code =
                format!("variable \"{key}\" {{ default = 1 }}\noutput \"{key}\" {{ value = var.{key} }}");
            return folder(&[("main.tf", code)]);
        }
        _ => {
            return folder(&[
                ("Chart.yaml", "{apiVersion: v2, name: barn, version: 1.0.0}".to_owned()),
                (
                    "templates/map.yaml",
                    format!("size: {{{{ .Values.size }}}}\n{key}: {{{{ .Values.{key} }}}}"),
                ),
            ]);
        }
    };
    document.to_string().into()
}

fn definition(key: &str) -> Value {
    let spec = json!({"type": "object", "properties": {key: {"type": "string"}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "barns.farm.example"},
        "spec": {
            "group": "farm.example",
            "scope": "Cluster",
            "names": {"kind": "Barn", "plural": "barns"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// The files before and after. One whose name is empty on a side is not there.
fn revisions(repository: &str) -> [Vec<File>; 2] {
    [0, 1].map(|side| {
        let pieces = repository.split(['«', '»']).enumerate();
        let text: String = pieces
            .map(|(at, piece)| if at % 2 == 1 { piece.split('→').nth(side).unwrap() } else { piece })
            .collect();
        let files = text
            .split("\n--- ")
            .filter_map(|file| file.split_once('\n'))
            .filter(|(name, _)| !name.is_empty());
        let mut files: Vec<File> =
            files.map(|(name, content)| File::new(name, format!("{content}\n"))).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files
    })
}

fn request(repository: &str) -> PullRequest {
    let [base, now] = revisions(repository);
    PullRequest { now, base, fork: None, base_name: "main".to_owned(), folder: String::new() }
}

fn judge(request: PullRequest) -> (Report, Vec<String>) {
    let farm = Farm::default();
    let bumped = check_bumps(&farm, request, &Options::default()).now_or_never().unwrap().unwrap();
    (bumped.into(), farm.loaded.into_inner())
}

fn report(repository: &str) -> Report {
    judge(request(repository)).0
}

/// For each bump: its source, its versions, where it is declared, its verdict, and the lines that it breaks.
fn lines(report: &Report) -> Vec<String> {
    let line = |bump: &DependencyBump| {
        let DependencyBump { from, to, verdict, .. } = bump;
        let declared = Vec::from_iter(bump.declared_at.iter().map(ToString::to_string)).join(" ");
        let findings = report.findings.iter().filter(|finding| bump.has_brought(finding));
        let locations =
            findings.flat_map(|finding| &finding.locations).filter(|at| at.severity != Severity::Warning);
        let broken: String = locations.map(|at| format!(" {}:{}", at.file, at.line)).collect();
        format!("{} {from} {to} in {declared}: {verdict}{broken}", bump.source.as_ref().unwrap_or(&bump.name))
    };
    report.bumps.iter().flatten().map(line).collect()
}

#[track_caller]
fn check(repository: &str, expected: &[&str]) {
    let report = report(repository);
    assert_eq!(lines(&report), expected, "{report:#?}");
}
