//! The files in which users keep a chart's values. They refer to each other, so all are parsed before any is read.

mod charts;
mod dependencies;
mod files;
mod helmfile;
mod holders;
mod layers;
mod templates;

pub use dependencies::Charts;

use self::charts::Chosen;
use self::files::Files;
use self::layers::Layers;
use super::chart::{METADATA, REQUIREMENTS, VALUES};
use super::schema::values_entity;
use crate::budget::Budget;
use crate::documents::{
    Booleans, Data, DocumentKind, Instance, Owner, Position, Role, Selector, Tree, Unreadable, Workspace,
};
use crate::formats::dependencies::base_name;
use crate::formats::reader::is_data_file;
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

/// One installation of a chart.
struct Release {
    /// The name of the chart or a path to it, where that is said.
    chart: Option<String>,
    /// Where it comes from, unless it lies in the repository.
    chosen: Vec<Chosen>,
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
    let all = Files::given(files, documents, budget);

    let mut releases = Vec::new();
    let mut is_taken = vec![false; files.len()];
    for (index, file) in workspace.files.iter_mut().enumerate() {
        let is_metadata = is_metadata(&file.name);
        let held = |document| {
            holders::installed_by(document, &all).into_iter().chain(holders::listed_in(document, &all))
        };
        let own: Vec<Release> = match all.documents(index) {
            [metadata, ..] if is_metadata => all.dependencies(index, metadata),
            documents => documents.iter().flat_map(held).collect(),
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
    for (file, index) in workspace.files.iter_mut().zip(0..) {
        // A failed command leaves a blank file. One with only comments, on the other hand, asks for the defaults.
        let is_blank = files[index as usize].bytes.trim_ascii().is_empty();
        if !is_taken[index as usize] && file.recognised.is_ok() && !is_blank {
            match plain_values(all.documents(index as usize), index) {
                Ok(values) => plain.push((values, file.is_found)),
                Err(unreadable) => file.recognised = Err(unreadable),
            }
        }
    }
    releases.extend(plain_releases(plain));
    workspace.instances = releases.into_iter().flat_map(Release::into_instances).collect();
    workspace
}

fn is_metadata(name: &str) -> bool {
    [METADATA, REQUIREMENTS].contains(&base_name(name))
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
    let release = |layers| Release {
        chart: None,
        chosen: Vec::new(),
        address: String::new(),
        at: Position::default(),
        layers,
    };
    all.into_iter().filter(|layers| !layers.files.is_empty()).map(release).collect()
}

impl Files<'_> {
    /// What an umbrella chart's values give to each of its dependencies.
    fn dependencies(&self, file: usize, metadata: &Tree) -> Vec<Release> {
        // Its other values files, such as one for each environment, come after its own.
        let beside = self.beside(&self.files[file].name).filter(|&other| {
            let name = &self.files[other].name;
            !is_metadata(name) && is_data_file(name)
        });
        let (own, others): (Vec<usize>, Vec<usize>) =
            beside.partition(|&other| base_name(&self.files[other].name) == VALUES);
        let values = || own.iter().chain(&others).filter_map(|&other| self.documents(other).first());
        let lock = self.named(&self.files[file].name.replace(".yaml", ".lock"));
        let lock = lock.and_then(|lock| self.documents(lock).first());

        let release = |dependency: &Tree| {
            let chart = dependency.text_at("name")?;
            let name = dependency.text_at("alias").unwrap_or(chart);
            let mut layers = Layers::default();
            layers.push(with_member(dependency.at, GLOBAL, Tree::new(dependency.at, Data::Map(Vec::new()))));
            layers.files.extend(own.iter().map(|&own| own as u32));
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
                chosen: Vec::from_iter(charts::of_dependency(dependency, lock)),
                address: name.to_owned(),
                at: dependency.at,
                layers,
            })
        };
        metadata.items_at("dependencies").iter().filter_map(release).collect()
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
