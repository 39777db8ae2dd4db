//! Where a repository's definitions come from: Crossplane packages, its own files, and kustomize's remote resources.

use std::collections::{BTreeMap, BTreeSet};

use super::Crd;
use super::bundle::{CRD, XRD};
use super::object::type_of;
use crate::apply::impact::assess;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Booleans, DocumentStatus, Text, Tree, decode};
use crate::formats::dependencies::{
    base_name, declaration, emptied_but, folder_of, folders_above, is_kustomization, may_patch, mentions,
    without_version, written,
};
use crate::formats::reader::is_data_file;
use crate::formats::{Dependency, Finder, Inventory, KeptFile, Reader, Uses, Versions, Wanted};
use crate::origin::{Origin, Pin};
use crate::read::File;
use crate::report::{Declaration, DependencyKind};
use crate::rules::Rule;
use crate::version::Dialect;

const PACKAGES: &str = "pkg.crossplane.io";
/// Where Crossplane 1 looks for a package whose name has no host.
const DEFAULT_REGISTRY: &str = "xpkg.upbound.io";
/// The keys of labels and annotations that say which release a definition is from end like this.
const VERSION_KEYS: [&str; 2] = ["app.kubernetes.io/version", "/bundle-version"];

impl Finder for Crd {
    fn looks_at(&self, name: &str, _: &BTreeSet<&str>) -> bool {
        self.is_document(name)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let mut inventory = self.packages(files, budget);
        inventory.dependencies.extend(kept_definitions(files, budget));
        for (file, index) in files.iter().zip(0..).filter(|(file, _)| is_kustomization(file)) {
            let parse = |text: &str| Text::new(text, index).documents(Booleans::Loose, budget);
            match decode(&file.bytes, budget).and_then(|text| parse(&text)) {
                Ok(documents) => {
                    let listed = |list| documents.iter().flat_map(move |document| document.items_at(list));
                    let resources = listed("resources").chain(listed("bases"));
                    inventory.dependencies.extend(resources.filter_map(|resource| remote(resource, files)));
                }
                Err(unreadable) => inventory.unreadable.push((file.name.clone(), unreadable)),
            }
        }
        share_out(files, &mut inventory.dependencies);
        inventory
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let Versions { old, new, options } = upgrade;
        let served = [old, new].into_iter().flat_map(|schema| schema.entities.values());
        let groups: BTreeSet<&str> =
            served.filter_map(|entity| Some(entity.api_version.as_ref()?.group())).collect();
        let groups = Vec::from_iter(groups);
        let is_own = |file: &File| mentions(file, &groups, budget);
        let manifests: Vec<File> = uses
            .among(files)
            .filter(|file| is_own(file) || may_patch(file, budget))
            .map(|file| file.clone().found())
            .collect();
        let mut analysis = assess(old, new, &self.read_documents(&manifests, budget), None, options, budget);

        // No file says which definitions it is written for, so what neither version has is somebody else's.
        let own: BTreeSet<&str> =
            manifests.iter().filter(|file| is_own(file)).map(|file| file.name.as_str()).collect();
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
}

impl Crd {
    fn packages(&self, files: &[File], budget: &Budget) -> Inventory {
        let names_package = |file: &File| mentions(file, &[PACKAGES], budget);
        if !files.iter().any(names_package) {
            return Inventory::default();
        }
        let chosen = emptied_but(files, |file| names_package(file) || may_patch(file, budget));
        let workspace = self.read_documents(&chosen, budget);
        let mut inventory = Inventory::default();
        for (file, read) in files.iter().zip(workspace.files) {
            let fault = read.recognised.err().filter(|fault| !fault.is_other_kind && names_package(file));
            inventory.unreadable.extend(fault.map(|fault| (read.name, fault)));
        }
        for instance in &workspace.instances {
            let group = type_of(&instance.value).and_then(|(api_version, _)| api_version.split('/').next());
            let Some(spec) = instance.value.get("spec").filter(|_| group.is_some_and(is_package_group))
            else {
                continue;
            };
            let holder = format!("{} {}", files[instance.value.at.file as usize].name, instance.address);
            let installed = spec.get("package").map(|package| (package, None));
            let required = spec.items_at("dependsOn").iter().filter_map(|needed| {
                let keys = ["package", "provider", "configuration", "function"];
                Some((keys.iter().find_map(|key| needed.get(key))?, needed.get("version")))
            });
            let all = installed.into_iter().chain(required);
            inventory
                .dependencies
                .extend(all.filter_map(|(name, range)| package(name, range, &holder, files)));
        }
        inventory
    }
}

fn is_package_group(group: &str) -> bool {
    group.trim_start_matches("meta.") == PACKAGES
}

fn package(reference: &Tree, range: Option<&Tree>, holder: &str, files: &[File]) -> Option<Dependency> {
    let text = written(reference)?;
    let (folder, last) = text.split_at(folder_of(text).len());
    let (name, tag) = last.split_once([':', '@']).unwrap_or((last, ""));
    let has_host =
        folder.split('/').next().is_some_and(|host| host == "localhost" || host.contains(['.', ':']));
    let pin = Pin::image(&if has_host { text.to_owned() } else { format!("{DEFAULT_REGISTRY}/{text}") });
    let wanted = match (pin, range.and_then(written)) {
        _ if reference.is_unknown() => Wanted::computed(tag),
        (Ok(pin), Some(range)) => Wanted::release(pin.origin, range, Dialect::Semver),
        (Ok(pin), None) => Wanted::Exact(pin),
        (Err(error), range) => Wanted::refused(range.unwrap_or(tag), &error)?,
    };
    Some(Dependency {
        kind: DependencyKind::CrossplanePackage,
        name: name.to_owned(),
        wanted,
        holder: holder.to_owned(),
        declared_at: vec![declaration(files, range.unwrap_or(reference).at)],
        uses: Uses::default(),
    })
}

fn remote(resource: &Tree, files: &[File]) -> Option<Dependency> {
    /// What a forge puts between a repository and its file.
    const FILLERS: [&str; 8] = ["", "*", "-", "releases", "download", "raw", "refs", "tags"];
    let pin = Pin::resource(resource.text()?).ok()?;
    let path = match &pin.origin {
        Origin::Git { repository, path } => format!("{}/{path}", repository.path().trim_end_matches(".git")),
        Origin::Download { url, .. } => without_version(url.path()),
        _ => return None,
    };
    Some(Dependency {
        kind: DependencyKind::Crds,
        name: Vec::from_iter(path.split('/').filter(|part| !FILLERS.contains(part))).join("/"),
        wanted: Wanted::Exact(pin),
        holder: files[resource.at.file as usize].name.clone(),
        declared_at: vec![declaration(files, resource.at)],
        uses: Uses::default(),
    })
}

/// One for each folder that holds definitions. They are long, and are parsed only once they have changed.
fn kept_definitions(files: &[File], budget: &Budget) -> Vec<Dependency> {
    let mut folders: BTreeMap<&str, Vec<(KeptFile, Declaration, Option<String>)>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| is_data_file(&file.name)) {
        let Ok(text) = decode(&file.bytes, budget) else { continue };
        let is_template = file.name.split('/').any(|folder| folder == "templates") && text.contains("{{");
        if is_template || !text.contains("openAPIV3Schema") {
            continue;
        }
        let is_definition = |line: &str| matches!(entry(line), Some(("kind", CRD | XRD)));
        let Some((_, line)) = text.lines().zip(1..).find(|(line, _)| is_definition(line)) else { continue };
        let mut entries = text.lines().filter_map(entry);
        let label = entries
            .find(|(key, value)| !value.is_empty() && VERSION_KEYS.iter().any(|own| key.ends_with(own)));
        // A checkout may have other line endings than the repository.
        let digest = blake3::hash(text.replace('\r', "").as_bytes()).into();
        folders.entry(folder_of(&file.name)).or_default().push((
            KeptFile { digest, index },
            Declaration { file: file.name.clone(), line },
            label.map(|(_, version)| version.to_owned()),
        ));
    }
    let dependency = |(folder, kept): (&str, Vec<(KeptFile, Declaration, Option<String>)>)| Dependency {
        kind: DependencyKind::Crds,
        name: if folder.is_empty() { "./".to_owned() } else { without_version(folder) },
        wanted: Wanted::Kept {
            files: kept.iter().map(|(file, ..)| *file).collect(),
            label: kept.iter().find_map(|(.., label)| label.clone()),
        },
        holder: without_version(folder),
        declared_at: kept.into_iter().map(|(_, place, _)| place).collect(),
        uses: Uses::default(),
    };
    folders.into_iter().map(dependency).collect()
}

/// The key and the value on a line of YAML or of JSON.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let [key, value] = [key, value].map(|text| text.trim_matches([' ', '\t', '"', '\'', ',', '-']));
    Some((key, value))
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
