//! Cases as data. Each YAML file of this folder holds an envelope, and cases to put inside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use schemagate_engine::compare::Reading;
use schemagate_engine::model::Severity;
use schemagate_engine::rules::Rule;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    /// A whole schema in which the string `$CASE` stands for a case's `old` or `new`.
    envelope: Value,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub file: PathBuf,
    pub name: String,
    /// Without it, `new` is linted, or stands for both versions of an impact.
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// Files by name. With them the case is an impact, or with no schema, a check of requirements.
    #[serde(default)]
    pub documents: BTreeMap<String, Value>,
    #[serde(default)]
    pub edited: BTreeMap<String, Value>,
    /// For the old and the new version.
    #[serde(default)]
    pub annotations: [Option<Value>; 2],
    #[serde(default)]
    pub options: Options,
    /// Every finding, in order, a line each.
    pub expect: Vec<String>,
    /// Text that some message, fix, witness or limit must contain.
    #[serde(default)]
    pub says: Vec<String>,
    /// Text that the report must not contain.
    #[serde(default)]
    pub hides: Vec<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub reading: Reading,
    /// The minor version of Kubernetes.
    pub platform: Option<u32>,
    /// The old and the new one, to compare with each other.
    pub entities: Option<[String; 2]>,
    pub api_versions: Option<[String; 2]>,
    pub show_values: bool,
    pub allow_empty: bool,
    pub calls: Vec<String>,
    /// The files were found in a folder, and not named.
    pub in_folder: bool,
    /// Only the findings of these are held against `expect`.
    pub severities: Vec<Severity>,
    pub rules: Vec<Rule>,
}

/// The cases of every file in `dir`, each schema in its envelope.
pub fn all(dir: &Path) -> Vec<Case> {
    let mut files: Vec<PathBuf> = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    files.iter().flat_map(|path| of_file(path)).collect()
}

fn of_file(path: &Path) -> Vec<Case> {
    let options = serde_saphyr::options! { strict_booleans: true };
    let parsed = serde_saphyr::from_str_with_options(&fs::read_to_string(path).unwrap(), options);
    let CaseFile { envelope, cases } = parsed.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let wrap = |content: Value| {
        serde_json::from_str(&envelope.to_string().replace("\"$CASE\"", &content.to_string())).unwrap()
    };
    let complete =
        |case: Case| Case { file: path.to_owned(), old: case.old.map(wrap), new: case.new.map(wrap), ..case };
    cases.into_iter().map(complete).collect()
}
