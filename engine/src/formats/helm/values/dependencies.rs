//! The charts that a repository installs, each with the values of its release.

use std::collections::BTreeSet;

use super::charts::Chosen;
use super::files::{Files, parse};
use super::layers::merge;
use super::{PARTIAL_RELEASE, RELEASE, Release, helmfile, holders, is_metadata, templates};
use crate::apply::impact::assess;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Data, Form, Instance, Owner, ReadFile, Tree, Unreadable, Workspace, decode};
use crate::formats::dependencies::{
    base_name, declaration, emptied_but, may_patch, mentions, nearness, written,
};
use crate::formats::reader::is_data_file;
use crate::formats::{Dependency, Finder, Inventory, Reader, ReleaseHost, Uses, Versions};
use crate::model::{Schema, provider_name};
use crate::read::File;
use crate::report::DependencyKind;

/// A manifest that installs a chart, or says where one comes from, has one of these.
const CONTROLLERS: [&str; 3] = ["helm.toolkit.fluxcd.io/", "source.toolkit.fluxcd.io/", "argoproj.io/v1"];
/// And another file that lists releases, one of these.
const LISTS: [&str; 2] = ["helmCharts:", "releases:"];

pub struct Charts {
    /// The format that puts manifests together as kustomize does.
    pub manifests: &'static dyn Reader,
    pub host: &'static dyn ReleaseHost,
}

impl Finder for Charts {
    fn looks_at(&self, name: &str, _: &BTreeSet<&str>) -> bool {
        let is_lock = name.ends_with(".lock")
            && (["Chart.lock", "requirements.lock"].contains(&base_name(name)) || name.contains("helmfile"));
        is_data_file(name) || is_lock || templates::has_template_ending(name) || self.host.looks_at(name)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let mut inventory = Inventory::default();
        let objects = self.objects(files, &mut inventory, budget);
        let all = Files::of_tree(files, &objects, budget);
        let variants = objects.iter().flat_map(|object| variants(object, &all));
        let mut releases: Vec<Release> =
            variants.flat_map(|object| holders::installed_by(&object, &all)).collect();

        for (index, file) in files.iter().enumerate() {
            let is_yaml = [".yaml", ".yml", ".gotmpl"].iter().any(|ending| file.name.ends_with(ending));
            let names_charts = is_metadata(&file.name) || is_yaml && lists_releases(file, budget);
            if !names_charts {
                continue;
            }
            match all.parsed(index).as_deref() {
                Ok([metadata, ..]) if is_metadata(&file.name) => {
                    releases.extend(all.dependencies(index, metadata))
                }
                Ok(documents) => {
                    releases.extend(documents.iter().flat_map(|list| holders::listed_in(list, &all)))
                }
                Err(unreadable) => inventory.unreadable.push((file.name.clone(), unreadable.clone())),
            }
        }
        let in_code = self.host.releases(files, budget).into_iter();
        releases
            .extend(in_code.filter_map(|(address, own)| helmfile::release(&own, address, &all, &|_| None)));
        inventory.dependencies =
            releases.into_iter().flat_map(|release| dependencies(release, files)).collect();
        inventory
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let workspace = self.workspace(files, uses, upgrade.new, budget);
        assess(upgrade.old, upgrade.new, &workspace, None, upgrade.options, budget)
    }

    fn workspace(&self, files: &[File], uses: &Uses, schema: &Schema, budget: &Budget) -> Workspace {
        let is_partial = uses.instances.iter().any(|instance| instance.value.form == Form::Incomplete);
        let kind = if is_partial { &PARTIAL_RELEASE } else { &RELEASE };
        let read = |(index, file): (usize, &File)| {
            let is_used = uses.files.contains(&index);
            let recognised = match is_used {
                true if self.host.looks_at(&file.name) => Ok(kind),
                true => parse(file, index, budget).map(|_| kind),
                false => Err(Unreadable::other_kind(None, "")),
            };
            ReadFile { name: file.name.clone(), is_found: !is_used, recognised }
        };
        // An address need not end with the name that the chart gives itself.
        let address = provider_name(schema.address.as_deref().unwrap_or_default());
        let owned = |instance: &Instance| Instance {
            owner: Some(Owner { address: address.into(), at: instance.value.at }),
            ..instance.clone()
        };
        Workspace {
            files: files.iter().enumerate().map(read).collect(),
            instances: uses.instances.iter().map(owned).collect(),
            ..Workspace::default()
        }
    }
}

impl Charts {
    /// The objects of Flux and Argo CD and those that they may refer to, with their patches applied.
    fn objects(&self, files: &[File], inventory: &mut Inventory, budget: &Budget) -> Vec<Tree> {
        let has = |file: &File, words: &[&str]| is_data_file(&file.name) && mentions(file, words, budget);
        if !files.iter().any(|file| has(file, &CONTROLLERS)) {
            return Vec::new();
        }
        let takes_values = files.iter().any(|file| has(file, &["valuesFrom"]));
        let mut manifests = emptied_but(files, |file| {
            has(file, &CONTROLLERS)
                || takes_values && has(file, &["kind: ConfigMap", "kind: Secret"])
                || is_data_file(&file.name) && may_patch(file, budget)
        });
        for file in &mut manifests {
            let text =
                decode(&file.bytes, budget).ok().filter(|text| templates::is_template(&file.name, text));
            if let Some(plain) = text.map(|text| templates::without_actions(&text)) {
                file.bytes = plain.into();
            }
        }
        let Workspace { files: read, instances, .. } = self.manifests.read_documents(&manifests, budget);
        for (file, ReadFile { name, recognised, .. }) in files.iter().zip(read) {
            let fault = recognised.err().filter(|fault| !fault.is_other_kind && has(file, &CONTROLLERS));
            inventory.unreadable.extend(fault.map(|fault| (name, fault)));
        }
        let mut objects: Vec<Tree> = instances.into_iter().map(|instance| instance.value).collect();
        objects.iter_mut().for_each(templates::forget_actions);
        objects
    }
}

fn lists_releases(file: &File, budget: &Budget) -> bool {
    let starts_list = |line: &str| LISTS.iter().any(|list| line.starts_with(list));
    decode(&file.bytes, budget).is_ok_and(|text| text.lines().any(starts_list))
}

/// What an object stands for: itself, what it patches, or what it generates.
fn variants(object: &Tree, files: &Files) -> Vec<Tree> {
    match object.text_at("kind") {
        Some("HelmRelease") => vec![completed(object, files)],
        Some("Application") => vec![object.clone()],
        Some("ApplicationSet") => generated(object),
        _ => Vec::new(),
    }
}

/// A patch that no kustomization was seen to apply is laid over the nearest release of its name.
fn completed(release: &Tree, files: &Files) -> Tree {
    let names_chart = |release: &&Tree| {
        holders::along(release, &["spec", "chart", "spec", "sourceRef"]).is_some()
            || holders::along(release, &["spec", "chartRef"]).is_some()
    };
    let name = holders::along(release, &["metadata", "name"]).and_then(Tree::text).unwrap_or_default();
    let bases = files.objects("HelmRelease", name).iter().filter(names_chart);
    match bases.max_by_key(|base| nearness(files.name(base.at), files.name(release.at))) {
        Some(base) if !names_chart(&release) => {
            let mut whole = base.clone();
            merge(&mut whole, release);
            whole
        }
        _ => release.clone(),
    }
}

/// An ApplicationSet once for each element of its lists, filled in with that.
fn generated(set: &Tree) -> Vec<Tree> {
    const MAX_ELEMENTS: usize = 1000;
    let mut pending = Vec::from_iter(holders::along(set, &["spec", "generators"]));
    let mut elements = Vec::new();
    while let Some(generator) = pending.pop() {
        match holders::along(generator, &["list", "elements"]) {
            Some(list) => elements.extend(list.items()),
            None => pending
                .extend(generator.items().iter().chain(generator.members().iter().map(|(_, part)| part))),
        }
    }
    let Some(template) = holders::along(set, &["spec", "template"]) else { return Vec::new() };
    let name = holders::along(set, &["metadata", "name"]).and_then(written).unwrap_or_default();
    let application = |element: Option<&Tree>| {
        let mut application = template.clone();
        element.into_iter().for_each(|element| fill(&mut application, element));
        forget_parameters(&mut application);
        let own = holders::along(&application, &["metadata", "name"]).and_then(written).unwrap_or_default();
        let name = if element.is_some() { format!("{name}/{own}") } else { name.to_owned() };
        let head = serde_json::json!({"apiVersion": "argoproj.io/", "kind": "ApplicationSet", "metadata": {"name": name}});
        merge(&mut application, &Tree::from_value(&head, template.at));
        application
    };
    if elements.is_empty() {
        return vec![application(None)];
    }
    elements.into_iter().take(MAX_ELEMENTS).map(|element| application(Some(element))).collect()
}

/// A string that is one parameter alone takes that one's place in the file too.
fn fill(template: &mut Tree, element: &Tree) {
    for (key, value) in element.members() {
        let Some((text, filling)) = template.text().filter(|text| text.contains("{{")).zip(written(value))
        else {
            continue;
        };
        let spellings = [
            format!("{{{{{key}}}}}"),
            format!("{{{{ {key} }}}}"),
            format!("{{{{.{key}}}}}"),
            format!("{{{{ .{key} }}}}"),
        ];
        let filled = spellings.iter().fold(text.to_owned(), |text, spelling| text.replace(spelling, filling));
        if filled == filling {
            template.at = value.at;
        }
        template.data = Data::Text(filled.into());
    }
    template.children_mut().for_each(|child| fill(child, element));
}

fn forget_parameters(template: &mut Tree) {
    if let Some(text) = template.text().filter(|text| text.contains("{{")) {
        template.data = Data::Unknown(Some(text.into()));
    }
    template.children_mut().for_each(forget_parameters);
}

fn dependencies(mut release: Release, files: &[File]) -> Vec<Dependency> {
    let mut chosen = std::mem::take(&mut release.chosen);
    chosen.sort();
    chosen.dedup();
    let holder = format!("{} {}", files[release.at.file as usize].name, release.address);
    let mut uses =
        Uses::of_files(release.layers.files.iter().chain([&release.at.file]).map(|&file| file as usize));
    uses.instances = release.into_instances();
    // A patch may have written some of the values.
    let mut pending: Vec<&Tree> = uses.instances.iter().map(|instance| &instance.value).collect();
    while let Some(value) = pending.pop() {
        uses.files.insert(value.at.file as usize);
        pending.extend(value.items().iter().chain(value.members().iter().map(|(_, member)| member)));
    }
    let dependency = |chosen: Chosen| Dependency {
        kind: DependencyKind::HelmChart,
        name: chosen.name,
        wanted: chosen.wanted,
        holder: holder.clone(),
        declared_at: vec![declaration(files, chosen.at)],
        uses: uses.clone(),
    };
    chosen.into_iter().map(dependency).collect()
}
