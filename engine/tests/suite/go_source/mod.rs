//! Facts from a provider's Go source.

mod framework;
mod language;
mod limits;
mod sdk;

use schemagate_engine::annotations::Annotations;
use schemagate_engine::budget::Budget;
use schemagate_engine::read::File;
use serde_json::{Value, json};

use crate::archives::archive;
use crate::load;

const MANIFEST: &str = "module example.com/farm/v2\n\ngo 1.24\n";

const SDK_MAIN: &str = r#"package main

import (
    "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
    "github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func main() {
    plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
        return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"farm_barn": barn()}}
    }})
}
"#;

const SDK_IMPORTS: &str = r#"package main

import (
    "fmt"
    "maps"
    "os"
    "time"

    "example.com/farm/v2/internal/common"
    "example.org/elsewhere"
    "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
    "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
    "github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

type fields = map[string]*schema.Schema

func updatable(all fields) *schema.Resource { return &schema.Resource{UpdateContext: elsewhere.Update, Schema: all} }
func plain() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }
func fixed() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: true} }
"#;

/// A provider with the one resource `farm_barn`, and its dump.
struct Provider {
    files: Vec<File>,
    dump: Value,
}

impl Provider {
    /// `paths` are those of optional strings, unless a type follows `:`. `a.b` stands in a list of blocks, and `a{}.b` in
    /// a set.
    fn new(paths: &str) -> Self {
        let mut barn = json!({"block": {}});
        for path in paths.split_whitespace() {
            let (path, kind) = path.split_once(':').unwrap_or((path, "string"));
            let mut names: Vec<&str> = path.split('.').collect();
            let name = names.pop().unwrap();
            let parent = names.into_iter().fold(&mut barn, |parent, name| {
                let nested = &mut parent["block"]["block_types"][name.trim_end_matches("{}")];
                nested["nesting_mode"] = json!(if name.ends_with("{}") { "set" } else { "list" });
                nested
            });
            let kind = if kind == "list" { json!(["list", "string"]) } else { json!(kind) };
            parent["block"]["attributes"][name] = json!({"type": kind, "optional": true});
        }
        let provider = json!({"resource_schemas": {"farm_barn": barn}});
        Self {
            files: vec![File::new("farm-1.0/go.mod", MANIFEST)],
            dump: json!({"format_version": "1.0", "provider_schemas": {"acme/farm": provider}}),
        }
    }

    /// `code` declares `barn()`.
    fn sdk(paths: &str, code: &str) -> Self {
        Self::new(paths).with("main.go", SDK_MAIN).with("barn.go", &format!("{SDK_IMPORTS}{code}"))
    }

    fn with(mut self, name: &str, text: &str) -> Self {
        let name = format!("farm-1.0/{name}");
        self.files.retain(|file| file.name != name);
        self.files.push(File::new(name, text.to_owned()));
        self
    }

    fn read(&self, budget: &Budget) -> Result<Value, String> {
        let schema = load(self.dump.to_string(), None).schema;
        let annotations = Annotations::read(&archive(&self.files), &schema, budget);
        annotations.map(|annotations| json!(annotations)).map_err(|error| error.to_string())
    }

    fn refusal(&self) -> String {
        self.read(&Budget::default()).unwrap_err()
    }

    fn facts(&self) -> Value {
        self.read(&Budget::default()).unwrap()["resources"]["farm_barn"].take()
    }

    /// The paths that replace, and after `|` those that do not. `*` stands for all the rest.
    fn marks(&self) -> String {
        let facts = self.facts();
        let listed = |list: &str| {
            let paths = facts[list].as_array().into_iter().flatten().filter_map(Value::as_str);
            paths.collect::<Vec<_>>().join(" ")
        };
        let rest = if listed("complete").contains("immutable") { "*".to_owned() } else { listed("mutable") };
        format!("{} | {rest}", listed("immutable")).trim().to_owned()
    }
}
