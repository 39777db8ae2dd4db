//! What a `kustomization.yaml`, or a Kustomization of Flux's, is made of.

use foldhash::HashMap;

use super::patch::Patch;
use crate::budget::Budget;
use crate::documents::{Booleans, Position, Tree};
use crate::formats::crd::allowance::{Allowance, Exhausted};
use crate::formats::crd::manifests::Contents;
use crate::read::File;

const FILE_NAMES: [&str; 2] = ["kustomization.yaml", "kustomization.yml"];
/// In the order in which they are applied.
const PATCH_LISTS: [&str; 3] = ["patchesStrategicMerge", "patches", "patchesJson6902"];

/// What is remote, or not among the files, is left out.
pub struct Overlay {
    pub at: Position,
    pub resources: Vec<Resource>,
    pub components: Vec<usize>,
    pub patches: Vec<Patch>,
    pub patch_files: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Resource {
    File(usize),
    Overlay(usize),
}

impl Overlay {
    pub fn included(&self) -> impl Iterator<Item = usize> {
        let bases = self.resources.iter().filter_map(|resource| match resource {
            Resource::Overlay(index) => Some(*index),
            Resource::File(_) => None,
        });
        bases.chain(self.components.iter().copied())
    }
}

pub fn read_all(
    files: &[File],
    contents: &[Contents],
    budget: &Budget,
    allowance: &mut Allowance,
) -> Result<Vec<Overlay>, Exhausted> {
    let mut reader = OverlayReader { contents, budget, allowance, by_path: HashMap::default() };
    let mut kustomizations = Vec::new();
    for (index, (file, contents)) in files.iter().zip(contents).enumerate() {
        reader.by_path.insert(join("", &file.name), Resource::File(index));
        let name = file.name.rsplit('/').next().unwrap_or_default();
        if FILE_NAMES.contains(&name)
            && let Some(document) = documents(contents).next()
        {
            let dir = join(&file.name, "..");
            reader.by_path.insert(dir.clone(), Resource::Overlay(kustomizations.len()));
            kustomizations.push((dir, document));
        }
    }

    let mut overlays = Vec::new();
    for (dir, document) in &kustomizations {
        let listed = document.items_at("resources").iter().chain(document.items_at("bases"));
        let resources = listed.filter_map(|path| reader.find(dir, path.text()?)).collect();
        overlays.push(Overlay { resources, ..reader.read(Some(dir), document)? });
    }
    let objects = contents.iter().flat_map(|contents| &contents.objects);
    let of_flux = objects.filter(|object| object.is("kustomize.toolkit.fluxcd.io", "Kustomization"));
    for spec in of_flux.filter_map(|object| object.value.get("spec")) {
        // Its path starts at the top of a repository, which may lie anywhere in the files' names.
        let path = join("", spec.text_at("path").unwrap_or_default());
        let ending = format!("/{path}");
        reader.allowance.spend(kustomizations.len(), spec.at)?;
        let dirs = kustomizations.iter().map(|(dir, _)| dir).enumerate();
        let base =
            dirs.filter(|(_, dir)| **dir == path || dir.ends_with(&ending)).min_by_key(|(_, dir)| dir.len());
        let resources = Vec::from_iter(base.map(|(index, _)| Resource::Overlay(index)));
        overlays.push(Overlay { resources, ..reader.read(base.map(|(_, dir)| dir.as_str()), spec)? });
    }
    Ok(overlays)
}

struct OverlayReader<'r> {
    contents: &'r [Contents],
    budget: &'r Budget,
    allowance: &'r mut Allowance,
    by_path: HashMap<String, Resource>,
}

impl OverlayReader<'_> {
    fn find(&self, dir: &str, path: &str) -> Option<Resource> {
        self.by_path.get(&join(dir, path)).copied()
    }

    /// All but its resources. Its paths start at `dir`, if that is among the files.
    fn read(&mut self, dir: Option<&str>, document: &Tree) -> Result<Overlay, Exhausted> {
        let component = |path: &Tree| match self.find(dir?, path.text()?)? {
            Resource::Overlay(index) => Some(index),
            Resource::File(_) => None,
        };
        let components = document.items_at("components").iter().filter_map(component).collect();
        let (mut patches, mut patch_files) = (Vec::new(), Vec::new());
        for entry in PATCH_LISTS.iter().flat_map(|list| document.items_at(list)) {
            let path = entry.text().or(entry.text_at("path"));
            let bodies = match dir.zip(path).and_then(|(dir, path)| self.find(dir, path)) {
                Some(Resource::File(file)) => {
                    patch_files.push(file);
                    documents(&self.contents[file]).cloned().collect()
                }
                _ => {
                    let inline = entry.get("patch").unwrap_or(entry);
                    inline
                        .embedded_documents(Booleans::Loose, self.budget)
                        .and_then(Result::ok)
                        .unwrap_or_default()
                }
            };
            for body in bodies {
                self.allowance.keep(body.size(), entry.at)?;
                patches.extend(Patch::new(body, entry.get("target")));
            }
        }
        Ok(Overlay { at: document.at, resources: Vec::new(), components, patches, patch_files })
    }
}

fn documents(contents: &Contents) -> impl Iterator<Item = &Tree> {
    contents.objects.iter().map(|object| &object.value).chain(&contents.others)
}

/// `path` below `dir`, without any `.`, and with `..` only at its start.
fn join(dir: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in dir.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
