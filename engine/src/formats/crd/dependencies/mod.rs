//! Where a repository's definitions come from: Crossplane packages, its own files, and other repositories.

mod kept;
mod packages;
mod remote;

use std::collections::{BTreeMap, BTreeSet};

use super::Crd;
use crate::apply::impact::assess;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Booleans, DocumentStatus, Instance, Text, Workspace, decode};
use crate::formats::dependencies::{
    base_name, emptied_but, folders_above, is_kustomization, may_patch, mentions,
};
use crate::formats::{Dependency, Finder, Inventory, Reader, Uses, Versions, Wanted};
use crate::model::Schema;
use crate::read::File;
use crate::rules::Rule;

impl Finder for Crd {
    fn looks_at(&self, name: &str, _: &BTreeSet<&str>) -> bool {
        self.is_document(name)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let mut inventory = Inventory::default();
        let objects = self.objects(files, &mut inventory, budget);
        inventory.dependencies.extend(objects.iter().flat_map(|object| packages::of_object(object, files)));
        inventory.dependencies.extend(remote::deployed(&objects, files));
        inventory.dependencies.extend(kept::definitions(files, budget));
        for (file, index) in files.iter().zip(0..).filter(|(file, _)| is_kustomization(file)) {
            let parse = |text: &str| Text::new(text, index).documents(Booleans::Loose, budget);
            match decode(&file.bytes, budget).and_then(|text| parse(&text)) {
                Ok(documents) => {
                    let listed = |list| documents.iter().flat_map(move |document| document.items_at(list));
                    let resources = listed("resources").chain(listed("bases"));
                    inventory.dependencies.extend(resources.filter_map(|url| remote::resource(url, files)));
                }
                Err(unreadable) => inventory.unreadable.push((file.name.clone(), unreadable)),
            }
        }
        share_out(files, &mut inventory.dependencies);
        inventory
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let Versions { old, new, options } = upgrade;
        let (manifests, own) = manifests_for(&[old, new], uses.among(files), budget);
        let mut analysis = assess(old, new, &self.read_documents(&manifests, budget), None, options, budget);

        // No file says which definitions it is written for, so what neither version has is somebody else's.
        analysis.causes.retain(|cause| match cause.rule() {
            Rule::EntityUnknown => false,
            Rule::DocumentUnreadable => own.contains(cause.entity.name.as_str()),
            _ => true,
        });
        analysis.documents.retain(|document| {
            own.contains(document.file.as_str()) || document.status != DocumentStatus::Unreadable
        });
        for document in analysis.documents.iter_mut().filter(|one| one.status == DocumentStatus::Unchecked) {
            document.status = DocumentStatus::Unaffected;
        }
        analysis
    }

    fn workspace(&self, files: &[File], uses: &Uses, schema: &Schema, budget: &Budget) -> Workspace {
        let (manifests, own) = manifests_for(&[schema], uses.among(files), budget);
        let mut workspace = self.read_documents(&manifests, budget);
        for file in workspace.files.iter_mut().filter(|file| !own.contains(file.name.as_str())) {
            if let Err(fault) = &mut file.recognised {
                fault.is_other_kind = true;
            }
        }
        workspace
    }
}

/// The files that may bear on objects of these schemas, and the names of those among them that name one of their groups.
fn manifests_for<'f>(
    schemas: &[&Schema],
    files: impl Iterator<Item = &'f File>,
    budget: &Budget,
) -> (Vec<File>, BTreeSet<&'f str>) {
    let served = schemas.iter().flat_map(|schema| schema.entities.values());
    let groups: BTreeSet<&str> =
        served.filter_map(|entity| Some(entity.api_version.as_ref()?.group())).collect();
    let groups = Vec::from_iter(groups);
    let (mut manifests, mut own) = (Vec::new(), BTreeSet::new());
    for file in files {
        let is_own = mentions(file, &groups, budget);
        own.extend(is_own.then_some(file.name.as_str()));
        manifests.extend((is_own || may_patch(file, budget)).then(|| file.clone().found()));
    }
    (manifests, own)
}

impl Crd {
    /// The objects that may install definitions, with their patches applied.
    fn objects(&self, files: &[File], inventory: &mut Inventory, budget: &Budget) -> Vec<Instance> {
        let installs = |file: &File| {
            mentions(file, &[packages::GROUP], budget) || remote::may_deploy_definitions(file, budget)
        };
        if !files.iter().any(installs) {
            return Vec::new();
        }
        let is_needed = |file: &File| {
            installs(file) || mentions(file, &[remote::FLUX_SOURCES], budget) || may_patch(file, budget)
        };
        let workspace = self.read_documents(&emptied_but(files, is_needed), budget);
        for (file, read) in files.iter().zip(workspace.files) {
            let fault = read.recognised.err().filter(|fault| !fault.is_other_kind && installs(file));
            inventory.unreadable.extend(fault.map(|fault| (read.name, fault)));
        }
        workspace.instances
    }
}

/// Where several clusters each install a dependency, a file uses the one that is declared nearest to it.
fn share_out(files: &[File], dependencies: &mut [Dependency]) {
    let mut all: BTreeMap<String, Vec<&mut Dependency>> = BTreeMap::new();
    dependencies
        .iter_mut()
        .for_each(|dependency| all.entry(series(dependency)).or_default().push(dependency));
    for rivals in all.into_values() {
        let places = rivals.iter().flat_map(|rival| folders_above(&rival.declared_at[0].file));
        // Each file goes to the deepest folder that it shares with one of them.
        let mut shares: BTreeMap<String, Vec<usize>> =
            places.map(|folder| (folder.to_owned(), Vec::new())).collect();
        for (index, file) in files.iter().enumerate() {
            let name = if is_kustomization(file) { "" } else { &file.name };
            let shared = folders_above(name).filter(|folder| shares.contains_key(*folder)).last();
            shared.and_then(|folder| shares.get_mut(folder)).into_iter().for_each(|share| share.push(index));
        }
        for rival in rivals {
            let own = folders_above(&rival.declared_at[0].file).flat_map(|folder| &shares[folder]);
            rival.uses = Uses::of_files(own.copied());
        }
    }
}

/// Copies of the same definitions are known by the names of their files.
fn series(dependency: &Dependency) -> String {
    match dependency.wanted {
        Wanted::Kept { .. } => base_name(&dependency.declared_at[0].file).to_owned(),
        _ => dependency.name.clone(),
    }
}
