//! The files in which users keep a chart's values. They refer to each other, so all are parsed before any is read.

mod holders;
mod layers;

use self::layers::Layers;
use super::chart::{METADATA, REQUIREMENTS, VALUES};
use super::schema::values_entity;
use crate::budget::Budget;
use crate::documents::{
    Booleans, Data, DocumentKind, Instance, Owner, Position, Role, Selector, Tree, Unreadable, Workspace,
};
use crate::model::Path;
use crate::model::templated::GLOBAL;
use crate::read::File;

const VALUES_FILE: DocumentKind = DocumentKind::complete("values");
const RELEASE: DocumentKind = DocumentKind::complete("helm-release");
const PARTIAL_RELEASE: DocumentKind = DocumentKind {
    name: "partial-helm-release",
    blind_spot: Some(
        "A release takes values from a Secret, ConfigMap or file that was not given; those were not checked.",
    ),
    completed_by: &[],
};
const UMBRELLA: DocumentKind = DocumentKind::complete("umbrella-chart");
pub const KINDS: &[&DocumentKind] = &[&VALUES_FILE, &RELEASE, &PARTIAL_RELEASE, &UMBRELLA];

struct Files<'f> {
    files: &'f [File],
    /// Those of each file.
    documents: Vec<Vec<Tree>>,
    budget: &'f Budget,
}

/// One installation of a chart.
struct Release {
    /// The name of the chart or a path to it, where that is said.
    chart: Option<String>,
    address: String,
    at: Position,
    layers: Layers,
}

pub fn read(files: &[File], budget: &Budget) -> Workspace {
    let mut documents = vec![Vec::new(); files.len()];
    let mut workspace = Workspace::read(files, budget, |name, text, _| {
        let parsed = text.documents(Booleans::Lenient, budget).map_err(|unreadable| Unreadable {
            is_other_kind: name.split('/').any(|folder| folder == "templates"),
            ..unreadable
        })?;
        documents[text.line(1).file as usize] = parsed;
        Ok(&VALUES_FILE)
    });
    let all = Files { files, documents, budget };

    let mut releases = Vec::new();
    let mut is_taken = vec![false; files.len()];
    for (index, file) in workspace.files.iter_mut().enumerate() {
        let is_metadata = [METADATA, REQUIREMENTS].contains(&base_name(&file.name));
        let own: Vec<Release> = match all.documents[index].first() {
            Some(metadata) if is_metadata => all.dependencies(index, metadata),
            _ => all.documents[index].iter().flat_map(|document| holders::releases(document, &all)).collect(),
        };
        if is_metadata || !own.is_empty() {
            let is_partial = own.iter().any(|release| release.layers.is_partial);
            file.recognised = Ok(if is_metadata {
                &UMBRELLA
            } else if is_partial {
                &PARTIAL_RELEASE
            } else {
                &RELEASE
            });
            is_taken[index] = true;
        }
        for source in own.iter().flat_map(|release| &release.layers.files) {
            is_taken[*source as usize] = true;
        }
        releases.extend(own);
    }

    let mut plain = Vec::new();
    for ((file, documents), index) in workspace.files.iter_mut().zip(&all.documents).zip(0..) {
        // A failed command leaves a blank file. One with only comments, on the other hand, asks for the defaults.
        let is_blank = files[index as usize].bytes.trim_ascii().is_empty();
        if !is_taken[index as usize] && file.recognised.is_ok() && !is_blank {
            match plain_values(documents, index) {
                Ok(values) => plain.push((values, file.is_found)),
                Err(unreadable) => file.recognised = Err(unreadable),
            }
        }
    }
    releases.extend(plain_releases(plain));
    workspace.instances = releases.into_iter().flat_map(Release::into_instances).collect();
    workspace
}

fn plain_values(documents: &[Tree], file: u32) -> Result<Vec<Tree>, Unreadable> {
    let is_manifest =
        |document: &Tree| document.get("apiVersion").is_some() && document.get("kind").is_some();
    match documents.iter().find(|document| !document.is_map() || is_manifest(document)) {
        Some(other) => {
            let cause = "it holds no values, nor a HelmRelease, Application or kustomization with a chart";
            Err(Unreadable::other_kind(Some(other.at), cause))
        }
        None if documents.is_empty() => {
            Ok(vec![Tree::new(Position { file, line: 1 }, Data::Map(Vec::new()))])
        }
        None => Ok(documents.to_vec()),
    }
}

/// Files that were named are layers of one release. Those that were found have no order, so each stands alone.
fn plain_releases(files: Vec<(Vec<Tree>, bool)>) -> Vec<Release> {
    let (are_several, mut named, mut all) = (files.len() > 1, Layers::default(), Vec::new());
    for (documents, is_found) in files {
        let mut own = Layers::default();
        own.is_partial = are_several;
        let layers = if is_found { &mut own } else { &mut named };
        documents.into_iter().for_each(|document| layers.push(document));
        all.push(own);
    }
    all.push(named);
    let release = |layers| Release { chart: None, address: String::new(), at: Position::default(), layers };
    all.into_iter().filter(|layers| !layers.files.is_empty()).map(release).collect()
}

impl Files<'_> {
    /// What an umbrella chart's values give to each of its dependencies.
    fn dependencies(&self, file: usize, metadata: &Tree) -> Vec<Release> {
        let folder = folder_of(&self.files[file].name);
        // Its other values files, such as one for each environment, come after its own.
        let beside = (0..self.files.len()).filter(|&other| {
            let name = &self.files[other].name;
            folder_of(name) == folder && ![METADATA, REQUIREMENTS].contains(&base_name(name))
        });
        let (own, others): (Vec<usize>, Vec<usize>) =
            beside.partition(|&other| base_name(&self.files[other].name) == VALUES);
        let values = || own.iter().chain(&others).filter_map(|&other| self.documents[other].first());

        let release = |dependency: &Tree| {
            let chart = dependency.text_at("name")?;
            let name = dependency.text_at("alias").unwrap_or(chart);
            let mut layers = Layers::default();
            layers.push(with_member(dependency.at, GLOBAL, Tree::new(dependency.at, Data::Map(Vec::new()))));
            for values in values() {
                layers.files.push(values.at.file);
                values.given(name).into_iter().for_each(|own| layers.push(own.clone()));
                values
                    .given(GLOBAL)
                    .into_iter()
                    .for_each(|all| layers.push(with_member(all.at, GLOBAL, all.clone())));
            }
            let conditions = dependency.text_at("condition").into_iter().flat_map(|list| list.split(','));
            let switches =
                conditions.filter_map(|condition| condition.trim().strip_prefix(name)?.strip_prefix('.'));
            layers.shared = switches.chain([GLOBAL]).map(|key| Path::of_names(key.split('.'))).collect();
            Some(Release {
                chart: Some(chart.to_owned()),
                address: name.to_owned(),
                at: dependency.at,
                layers,
            })
        };
        metadata.items_at("dependencies").iter().filter_map(release).collect()
    }

    /// The file that `path` names, seen from the file `from` or else from the top of some repository.
    fn values_file(&self, from: u32, path: &str) -> Option<&Tree> {
        let mut names: Vec<&str> = folder_of(&self.files[from as usize].name).split_terminator('/').collect();
        for name in path.split('/').filter(|name| *name != ".") {
            if name != ".." || names.pop_if(|last| *last != "..").is_none() {
                names.push(name);
            }
        }
        let (near, path) = (names.join("/"), path.trim_start_matches('/'));
        let ends_alike =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|start| start.ends_with('/'));
        let is_elsewhere = |file: &File| {
            file.name == path
                || ends_alike(path, &file.name)
                || path.contains('/') && ends_alike(&file.name, path)
        };
        let index = self
            .files
            .iter()
            .position(|file| file.name == near)
            .or_else(|| self.files.iter().position(is_elsewhere))?;
        self.documents[index].first()
    }

    /// The object of one of these kinds that `reference` names, the nearest first.
    fn object(&self, reference: &Tree) -> Option<&Tree> {
        let is_meant = |object: &&Tree| {
            object.text_at("kind") == reference.text_at("kind")
                && object.get("metadata").and_then(|metadata| metadata.text_at("name"))
                    == reference.text_at("name")
        };
        let folder = |at: Position| folder_of(&self.files[at.file as usize].name);
        let objects = self.documents.iter().flatten().filter(is_meant);
        objects.min_by_key(|object| {
            (object.at.file != reference.at.file, folder(object.at) != folder(reference.at))
        })
    }
}

impl Release {
    fn into_instances(self) -> Vec<Instance> {
        let name = |chart: &str| base_name(chart.trim_end_matches('/')).to_lowercase().into();
        let owner = self.chart.as_deref().map(|chart| Owner { address: name(chart), at: self.at });
        let instance = |value: Tree| Instance {
            selector: Selector::Entity(values_entity()),
            owner: owner.clone(),
            role: Role::Written,
            address: self.address.clone(),
            identity: self.address.clone(),
            value,
        };
        self.layers.into_trees(self.at).into_iter().map(instance).collect()
    }
}

fn with_member(at: Position, name: &str, member: Tree) -> Tree {
    Tree::new(at, Data::Map(vec![(name.into(), member)]))
}

/// With its last slash.
fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

fn base_name(name: &str) -> &str {
    &name[folder_of(name).len()..]
}
