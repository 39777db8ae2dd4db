//! Definitions that kustomize, Flux or Argo CD takes from somewhere else.

use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::documents::{Instance, Position, Tree};
use crate::formats::crd::object::{metadata, type_of};
use crate::formats::dependencies::{declaration, is_branch, mentions, nearness, short_name};
use crate::formats::{Dependency, Uses, Wanted};
use crate::origin::{Origin, Pin};
use crate::read::File;
use crate::report::DependencyKind;

pub const FLUX_SOURCES: &str = "source.toolkit.fluxcd.io/";
const FLUX: &str = "kustomize.toolkit.fluxcd.io/";
const ARGO: &str = "argoproj.io/v1";
/// A controller deploys any folder, and only a name says that this one holds definitions.
const NAMES: [&str; 2] = ["crd", "CRD"];

/// An item of a kustomization's `resources`.
pub fn resource(url: &Tree, files: &[File]) -> Option<Dependency> {
    let holder = files[url.at.file as usize].name.clone();
    dependency(Wanted::Exact(Pin::resource(url.text()?).ok()?), url.at, holder, files)
}

pub fn may_deploy_definitions(file: &File, budget: &Budget) -> bool {
    mentions(file, &[FLUX, ARGO], budget) && mentions(file, &NAMES, budget)
}

/// The folders of definitions that Flux's Kustomizations and Argo CD's Applications deploy.
pub fn deployed(objects: &[Instance], files: &[File]) -> Vec<Dependency> {
    let mut sources: BTreeMap<(&str, &str), Vec<&Tree>> = BTreeMap::new();
    for Instance { value, .. } in objects {
        let kind = type_of(value).filter(|(api_version, _)| api_version.starts_with(FLUX_SOURCES));
        if let Some(((_, kind), name)) = kind.zip(metadata(value, "name")) {
            sources.entry((kind, name)).or_default().push(value);
        }
    }
    let file_of = |object: &Tree| files[object.at.file as usize].name.as_str();
    let source_of = |reference: &Tree| {
        let named = sources.get(&(reference.text_at("kind")?, reference.text_at("name")?))?;
        named.iter().copied().max_by_key(|source| nearness(file_of(source), file_of(reference)))
    };

    let mut all = Vec::new();
    for Instance { value, address, .. } in objects {
        let Some((object_type, spec)) = type_of(value).zip(value.get("spec")) else { continue };
        let path_of = |place: &Tree| {
            let (name, path) = (metadata(value, "name"), place.text_at("path").unwrap_or_default());
            let says_so = |text: &str| NAMES.iter().any(|word| text.contains(word));
            (name.is_some_and(says_so) || says_so(path)).then(|| path.to_owned())
        };
        let folders: Vec<(Wanted, Position)> = match object_type {
            (api_version, "Kustomization") if api_version.starts_with(FLUX) => {
                let source = spec.get("sourceRef").and_then(source_of);
                Vec::from_iter(source.zip(path_of(spec)).and_then(|(source, path)| of_flux(source, &path)))
            }
            (api_version, "Application") if api_version.starts_with(ARGO) => {
                let sources = spec.get("source").into_iter().chain(spec.items_at("sources"));
                sources.filter_map(|source| of_argo(source, &path_of(source)?)).collect()
            }
            _ => continue,
        };
        let holder = format!("{} {address}", file_of(value));
        all.extend(
            folders.into_iter().filter_map(|(wanted, at)| dependency(wanted, at, holder.clone(), files)),
        );
    }
    all
}

fn of_flux(source: &Tree, path: &str) -> Option<(Wanted, Position)> {
    let spec = source.get("spec")?;
    let (url, pins) = (spec.text_at("url")?, spec.get("ref")?);
    let revision = ["commit", "digest", "semver", "tag"].iter().find_map(|key| pins.given(key))?;
    let origin = match Pin::image(url) {
        Ok(Pin { origin: Origin::Oci { image, .. }, .. }) if url.starts_with("oci://") => {
            Origin::Oci { image, path: path.parse().ok()? }
        }
        _ => Origin::git(url, path).ok()?,
    };
    Some((Wanted::revision(origin, revision.text()?), revision.at))
}

/// With `chart` or `helm` it is a chart, and on a branch most likely the repository itself.
fn of_argo(source: &Tree, path: &str) -> Option<(Wanted, Position)> {
    let revision = source.given("targetRevision")?;
    let is_chart = source.get("chart").or(source.get("helm")).is_some();
    let pinned = revision.text().filter(|text| !is_chart && !is_branch(text))?;
    Some((Wanted::revision(Origin::git(source.text_at("repoURL")?, path).ok()?, pinned), revision.at))
}

fn dependency(wanted: Wanted, at: Position, holder: String, files: &[File]) -> Option<Dependency> {
    Some(Dependency {
        kind: DependencyKind::Crds,
        name: short_name(wanted.origin()?),
        wanted,
        holder,
        declared_at: vec![declaration(files, at)],
        uses: Uses::default(),
    })
}
