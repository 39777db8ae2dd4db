//! Fetching by name, from upstreams on loopback.

mod charts;
mod git;
mod modules;
mod oci;
mod programs;
mod provider_source;
mod server;
mod strangers;
mod web;

use serde_json::json;

use crate::support::Ran;
use crate::upstreams::{Chart, User};

/// The third release of `lantern` drops the key `glow`.
fn lanterns() -> [Chart; 4] {
    [
        Chart::new("lantern", "1.0.0", &["glow", "wick"]),
        Chart::new("lantern", "1.10.0", &["glow", "wick", "hook"]),
        Chart::new("lantern", "2.0.0", &["wick", "hook"]),
        Chart::new("lantern", "3.0.0-rc.1", &["hook"]),
    ]
}

/// A CRD whose `spec` has these strings.
fn crd(fields: &[&str]) -> String {
    let fields: serde_json::Map<_, _> =
        fields.iter().map(|&name| (name.into(), json!({"type": "string"}))).collect();
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let names = json!({"kind": "Barn", "plural": "barns"});
    let spec = json!({"group": "farm.example", "scope": "Cluster", "names": names, "versions": [version]});
    let head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition";
    format!("{head}\nmetadata:\n  name: barns.farm.example\nspec: {spec}\n")
}

impl User {
    fn diff(&self, old: &str, new: &str) -> Ran {
        self.run(&["diff", old, new, "--output", "json"])
    }

    fn lint(&self, name: &str) -> Ran {
        self.run(&["lint", name])
    }
}

impl Ran {
    #[track_caller]
    fn assert_passed(&self) {
        assert_eq!(self.code, 0, "{self:?}");
    }

    /// Checks the paths of the breaking findings in a JSON report.
    #[track_caller]
    fn assert_breaks(&self, paths: &[&str]) {
        let report = self.json();
        let breaking =
            report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "breaking");
        let found: Vec<&str> = breaking.map(|finding| finding["path"].as_str().unwrap()).collect();
        assert_eq!((self.code, &found[..]), (1, paths), "{self:?}");
    }
}
