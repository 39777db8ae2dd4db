//! Definitions that lie in the repository. They are long, and are parsed only once they have changed.

use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::documents::decode;
use crate::formats::crd::bundle::{CRD, XRD};
use crate::formats::dependencies::{DEFINITION_MARK, folder_of, without_version};
use crate::formats::reader::is_data_file;
use crate::formats::{Dependency, KeptFile, Uses, Wanted};
use crate::read::File;
use crate::report::{Declaration, DependencyKind};

/// The keys of labels and annotations that say which release a definition is from end like this.
const VERSION_KEYS: [&str; 2] = ["app.kubernetes.io/version", "/bundle-version"];

struct Bundle {
    file: KeptFile,
    at: Declaration,
    version: Option<String>,
}

/// One for each folder that holds some.
pub fn definitions(files: &[File], budget: &Budget) -> Vec<Dependency> {
    let mut folders: BTreeMap<&str, Vec<Bundle>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| is_data_file(&file.name)) {
        if let Some(bundle) = Bundle::read(file, index, budget) {
            folders.entry(folder_of(&file.name)).or_default().push(bundle);
        }
    }
    let dependency = |(folder, bundles): (&str, Vec<Bundle>)| Dependency {
        kind: DependencyKind::Crds,
        name: if folder.is_empty() { "./".to_owned() } else { without_version(folder) },
        wanted: Wanted::Kept {
            files: bundles.iter().map(|bundle| bundle.file).collect(),
            label: bundles.iter().find_map(|bundle| bundle.version.clone()),
        },
        holder: without_version(folder),
        declared_at: bundles.into_iter().map(|bundle| bundle.at).collect(),
        uses: Uses::default(),
    };
    folders.into_iter().map(dependency).collect()
}

impl Bundle {
    fn read(file: &File, index: usize, budget: &Budget) -> Option<Self> {
        let text = decode(&file.bytes, budget).ok().filter(|text| text.contains(DEFINITION_MARK))?;
        if file.name.split('/').any(|folder| folder == "templates") && text.contains("{{") {
            return None;
        }
        let is_definition = |line: &str| matches!(entry(line), Some(("kind", CRD | XRD)));
        let (_, line) = text.lines().zip(1..).find(|(line, _)| is_definition(line))?;
        let is_version = |(key, value): &(&str, &str)| {
            !value.is_empty() && VERSION_KEYS.iter().any(|ending| key.ends_with(ending))
        };
        let version = text.lines().filter_map(entry).find(is_version).map(|(_, value)| value.to_owned());
        // A checkout may have other line endings than the repository.
        let digest = blake3::hash(text.replace('\r', "").as_bytes()).into();
        let at = Declaration { file: file.name.clone(), line };
        Some(Self { file: KeptFile { digest, index }, at, version })
    }
}

/// The key and the value on a line of YAML or of JSON.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let [key, value] = [key, value].map(|text| text.trim_matches([' ', '\t', '"', '\'', ',', '-']));
    Some((key, value))
}
