//! The dependencies that a tree of files has: what each is, which version is asked for, and which files use it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::FINDERS;
use crate::apply::impact::Options;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Data, Instance, Position, Tree, Unreadable, Workspace, decode};
use crate::model::Schema;
use crate::origin::{Origin, OriginError, Pin};
use crate::read::File;
use crate::report::{Declaration, DependencyKind};
use crate::version::{Dialect, Range, is_whole_version};

/// Knows one family of dependencies. Files are named from the top of the repository, and come in order of name.
pub trait Finder: Sync {
    /// Whether a file of this name may declare or use one, in a tree that has the files of `listing`.
    fn looks_at(&self, name: &str, listing: &BTreeSet<&str>) -> bool;

    fn find(&self, files: &[File], budget: &Budget) -> Inventory;

    /// What an upgrade does to the `uses` that `find` gave for these same files.
    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis;

    /// What those same `uses` hold for one version, where there is no upgrade to check.
    fn workspace(&self, files: &[File], uses: &Uses, schema: &Schema, budget: &Budget) -> Workspace;
}

pub fn is_looked_at(name: &str, listing: &BTreeSet<&str>) -> bool {
    FINDERS.iter().any(|finder| finder.looks_at(name, listing))
}

/// The files of a tree that a finder is to be given.
pub fn looked_at(finder: &dyn Finder, tree: &[File]) -> Arc<[File]> {
    let listing = tree.iter().map(|file| file.name.as_str()).collect();
    tree.iter().filter(|file| finder.looks_at(&file.name, &listing)).cloned().collect()
}

/// A format whose code may install charts.
pub trait ReleaseHost: Sync {
    fn looks_at(&self, name: &str) -> bool;

    /// Each with its address, and in the shape that a release has in a helmfile.
    fn releases(&self, files: &[File], budget: &Budget) -> Vec<(String, Tree)>;
}

#[derive(Clone, Copy)]
pub struct Versions<'v> {
    pub old: &'v Schema,
    pub new: &'v Schema,
    pub options: &'v Options,
}

#[derive(Default)]
pub struct Inventory {
    pub dependencies: Vec<Dependency>,
    /// The files that may declare some, and could not be read.
    pub unreadable: Vec<(String, Unreadable)>,
}

pub struct Dependency {
    pub kind: DependencyKind,
    /// What its users call it.
    pub name: String,
    pub wanted: Wanted,
    /// What has it, such as a root module or a release. It stays the same when the version changes.
    pub holder: String,
    /// The lines that name the version.
    pub declared_at: Vec<Declaration>,
    pub uses: Uses,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    Exact(Pin),
    /// The highest release within a range.
    Highest(Origin, Range),
    /// The schema itself lies in the tree. The label is the version that it gives itself.
    Kept {
        files: Vec<KeptFile>,
        label: Option<String>,
    },
    /// The files do not say what to fetch.
    Unclear {
        version: String,
        cause: Unclear,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeptFile {
    pub digest: [u8; blake3::OUT_LEN],
    pub index: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Unclear {
    #[error("its version or its source comes from a variable or a template")]
    Computed,
    #[error("the {kind} `{name}` that it refers to is not in the repository")]
    SourceMissing { kind: String, name: String },
    #[error("its source cannot be used: {0}")]
    Source(String),
    #[error("{file} cannot be read at the base revision: {cause}")]
    UnreadableBefore { file: String, cause: String },
}

/// What to hold against a new version.
#[derive(Clone, Default)]
pub struct Uses {
    /// By index among the files that were searched.
    pub files: BTreeSet<usize>,
    /// Where the files call several modules, the calls of this one.
    pub calls: BTreeSet<Declaration>,
    /// Where finding it took putting its instances together, those instances.
    pub instances: Vec<Instance>,
}

impl Wanted {
    /// One version, or a range of them.
    pub fn release(origin: Origin, written: &str, dialect: Dialect) -> Self {
        match written.trim().trim_start_matches(['=', ' ']) {
            version if is_whole_version(version) => Self::Exact(origin.at(Some(version))),
            _ => Self::Highest(origin, Range::new(written, dialect)),
        }
    }

    /// A tag or a branch may have any name, but none with the signs of a range.
    pub fn revision(origin: Origin, written: &str) -> Self {
        if written.contains(['*', '^', '~', '<', '>', ' ']) || written.ends_with(".x") {
            return Self::Highest(origin, Range::new(written, Dialect::Semver));
        }
        Self::Exact(origin.at(Some(written)))
    }

    pub fn computed(version: &str) -> Self {
        Self::Unclear { version: version.to_owned(), cause: Unclear::Computed }
    }

    /// The result is none for a local path, which is no dependency.
    pub fn refused(version: &str, error: &OriginError) -> Option<Self> {
        let cause = Unclear::Source(error.to_string());
        (*error != OriginError::Local).then(|| Self::Unclear { version: version.to_owned(), cause })
    }

    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Exact(Pin { origin, .. }) | Self::Highest(origin, _) => Some(origin),
            Self::Kept { .. } | Self::Unclear { .. } => None,
        }
    }

    /// The version as a report shows it.
    pub fn label(&self) -> String {
        match self {
            Self::Exact(Pin { version: Some(version), .. }) | Self::Unclear { version, .. } => {
                version.clone()
            }
            Self::Exact(Pin {
                origin: Origin::Download { url, .. } | Origin::Signpost { url, .. }, ..
            }) => version_within(url.path()).unwrap_or(url.path()).to_owned(),
            Self::Exact(_) => "latest".to_owned(),
            Self::Highest(_, range) => range.to_string(),
            Self::Kept { label: Some(label), .. } => label.clone(),
            Self::Kept { files, label: None } => {
                let digests: Vec<u8> = files.iter().flat_map(|file| file.digest).collect();
                blake3::hash(&digests).to_hex()[..SHOWN_DIGITS].to_owned()
            }
        }
    }
}

const SHOWN_DIGITS: usize = 8;
/// Every file with a CRD or an XRD that has a schema says this.
pub(super) const DEFINITION_MARK: &str = "openAPIV3Schema";

/// A tag and a commit have digits.
pub fn is_branch(revision: &str) -> bool {
    !revision.contains(|c: char| c.is_ascii_digit() || c == '*')
}

/// An origin without its host and its version.
pub(super) fn short_name(origin: &Origin) -> String {
    /// What a forge puts between a repository and its file.
    const FILLERS: [&str; 8] = ["", "*", "-", "releases", "download", "raw", "refs", "tags"];
    let path = match origin {
        Origin::Module { name, system, path } => format!("{}/{}/{system}/{path}", name.namespace, name.name),
        Origin::Git { repository, path } => {
            let place = repository.path().trim_end_matches('/').trim_end_matches(".git");
            // The folders above a repository on disk say nothing about it.
            format!("{}/{path}", if repository.scheme() == "file" { base_name(place) } else { place })
        }
        Origin::Oci { image, path } => format!("{}/{path}", image.repository),
        Origin::Download { url, path } | Origin::Signpost { url, path } => {
            format!("{}/{}", without_version(url.path()), without_version(path))
        }
        Origin::Provider(_) | Origin::Chart { .. } | Origin::Pulumi { .. } => return origin.to_string(),
    };
    Vec::from_iter(path.split('/').filter(|part| !FILLERS.contains(part))).join("/")
}

/// The version or the commit that a path or an address holds, as in `download/v1.2.3/crds.yaml` or `vpc-1.2.zip`.
pub fn version_within(path: &str) -> Option<&str> {
    const COMMIT_DIGITS: usize = 40;
    let is_numbered = |word: &&str| {
        let numbers = word.trim_start_matches('v').split_once('.');
        numbers.is_some_and(|(major, rest)| {
            major.parse::<u64>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit())
        })
    };
    let is_commit = |word: &&str| word.len() == COMMIT_DIGITS && word.bytes().all(|c| c.is_ascii_hexdigit());
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    folders.split('/').find(|folder| is_numbered(folder) || is_commit(folder)).or_else(|| {
        let word = folders.split(['/', '-', '_']).chain(file.split(['-', '_'])).find(is_numbered)?;
        Some(word.trim_end_matches(|c: char| !c.is_ascii_digit()))
    })
}

/// A path or an address that stays the same from one version to the next.
pub fn without_version(path: &str) -> String {
    version_within(path).map_or_else(|| path.to_owned(), |version| path.replace(version, "*"))
}

impl Uses {
    pub fn of_files(files: impl IntoIterator<Item = usize>) -> Self {
        Self { files: files.into_iter().collect(), ..Self::default() }
    }

    pub fn add(&mut self, other: &Self) {
        self.files.extend(&other.files);
        self.calls.extend(other.calls.iter().cloned());
        self.instances.extend(other.instances.iter().cloned());
    }

    pub fn among<'f>(&self, files: &'f [File]) -> impl Iterator<Item = &'f File> {
        self.files.iter().map(|&index| &files[index])
    }
}

pub(super) fn declaration(files: &[File], at: Position) -> Declaration {
    Declaration { file: files[at.file as usize].name.clone(), line: at.line }
}

/// A scalar or an expression as it stands in its file.
pub(super) fn written(tree: &Tree) -> Option<&str> {
    match &tree.data {
        Data::Text(text) | Data::Number(text) | Data::Unknown(Some(text)) => Some(text),
        _ => None,
    }
}

/// Most files of a repository need no parsing, since they lack the words. One that is no text may hold anything.
pub(super) fn mentions(file: &File, words: &[&str], budget: &Budget) -> bool {
    decode(&file.bytes, budget).map_or(true, |text| words.iter().any(|word| text.contains(word)))
}

pub(super) fn is_kustomization(file: &File) -> bool {
    ["kustomization.yaml", "kustomization.yml"].contains(&base_name(&file.name))
}

/// Whether it may change a Kubernetes object without naming its group.
pub(super) fn may_patch(file: &File, budget: &Budget) -> bool {
    is_kustomization(file)
        || mentions(file, &["kustomize.toolkit.fluxcd.io/v"], budget)
        || mentions(file, &[" op:", "{op:", "\"op\":"], budget) && !mentions(file, &[DEFINITION_MARK], budget)
}

/// The same files with only the wanted ones filled, so that a position means the same in both lists.
pub(super) fn emptied_but(files: &[File], is_wanted: impl Fn(&File) -> bool) -> Vec<File> {
    let kept = |file: &File| if is_wanted(file) { file.clone() } else { File::new(&file.name, "") };
    files.iter().map(|file| kept(file).found()).collect()
}

/// With its last slash.
pub(super) fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

/// From the top down, each with its last slash.
pub(super) fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(name.match_indices('/').map(|(slash, _)| &name[..=slash]))
}

pub(super) fn base_name(name: &str) -> &str {
    &name[folder_of(name).len()..]
}

/// How many folders the paths of two files share.
pub(super) fn nearness(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|name| folder_of(name).split_terminator('/'));
    one.zip(other).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_holds_its_version() {
        for (path, version) in [
            ("/acme/farm/releases/download/v1.2.3-rc.1/farm.crds.yaml", Some("v1.2.3-rc.1")),
            ("/acme/farm/release-1.12/crds.yaml", Some("1.12")),
            ("/modules/barn-2.0.1.tar.gz", Some("2.0.1")),
            ("/acme/k8s.io/main/v1/crds.yaml", None),
        ] {
            assert_eq!(version_within(path), version, "{path}");
        }
    }
}
