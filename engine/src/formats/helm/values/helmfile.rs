//! The releases of a helmfile, and those that code declares in the same shape.

use super::Release;
use super::charts::{locked, of_reference};
use super::files::Files;
use super::holders::{embedded, typed};
use super::layers::Layers;
use super::templates::forget_actions;
use crate::documents::{Data, Tree};
use crate::formats::dependencies::{base_name, written};

pub fn releases(document: &Tree, files: &Files) -> Vec<Release> {
    if document.items_at("releases").is_empty() {
        return Vec::new();
    }
    let parts = parts(document, files);
    let installed = document.items_at("releases").iter().map(|own| with_templates(own, &parts));
    let lock = lock(document, files);
    let release = |mut own: Tree| {
        let is_off = own.get("installed").is_some_and(|switch| matches!(switch.data, Data::Bool(false)));
        if is_off {
            return None;
        }
        let chart = base_name(written(own.get("chart")?)?);
        if let Some(version) = locked(lock, chart, own.given("version")).cloned() {
            own.set("version", version);
        }
        let address = format!("releases/{}", own.get("name").and_then(written)?);
        release(&own, address, files, &|alias| repository(alias, &parts))
    };
    installed.filter_map(release).collect()
}

/// `repositories` gives the URL that an alias stands for.
pub fn release(
    own: &Tree,
    address: String,
    files: &Files,
    repositories: &dyn Fn(&str) -> Option<Tree>,
) -> Option<Release> {
    let chart = own.get("chart")?;
    let mut layers = Layers::default();
    layers.is_partial = own.given("secrets").is_some();
    for values in
        ["valuesTemplate", "values"].iter().filter_map(|key| own.given(key)).flat_map(Tree::one_or_many)
    {
        match written(values).map(|text| with_own_names(text, own)) {
            None => layers.push_found(values.is_map().then(|| values.clone())),
            Some(text) if text.contains('\n') => {
                let mut values = embedded(values, files);
                values.iter_mut().for_each(forget_actions);
                layers.push_found(values);
            }
            Some(path) => layers.push_file(files.at_path(values.at, &path), files),
        }
    }
    for (key, is_string) in [("set", false), ("setTemplate", false), ("setString", true)] {
        for assignment in own.items_at(key) {
            let Some(path) = assignment.text_at("name") else {
                layers.is_partial = true;
                continue;
            };
            let value = assignment
                .get("value")
                .map(|value| if is_string { value.data.clone() } else { typed(value) });
            layers.assign(path, Tree::new(assignment.at, value.unwrap_or(Data::Unknown(None))));
        }
    }
    let chosen = of_reference(chart, own.given("version"), own.given("repository"), repositories);
    let name = chosen.as_ref().map_or(written(chart)?, |chosen| &chosen.name).to_owned();
    Some(Release { chart: Some(name), chosen: Vec::from_iter(chosen), address, at: own.at, layers })
}

/// The documents of its own file and of its bases.
fn parts<'f>(document: &Tree, files: &'f Files) -> Vec<&'f Tree> {
    let own = files.documents(document.at.file as usize);
    let bases = own.iter().flat_map(|part| part.items_at("bases"));
    let bases = bases.filter_map(|path| files.at_path(path.at, path.text()?));
    own.iter().chain(bases.flat_map(|base| files.documents(base))).collect()
}

fn lock<'f>(document: &Tree, files: &'f Files) -> Option<&'f Tree> {
    let (stem, _) = files.name(document.at).trim_end_matches(".gotmpl").rsplit_once('.')?;
    files.documents(files.named(&format!("{stem}.lock"))?).first()
}

fn with_templates(release: &Tree, parts: &[&Tree]) -> Tree {
    let mut whole = release.clone();
    for name in release.items_at("inherit").iter().filter_map(|inherited| inherited.text_at("template")) {
        let template = parts.iter().find_map(|part| part.get("templates")?.get(name));
        for (key, value) in template.map_or(&[][..], Tree::members) {
            match (whole.get_mut(key).map(|own| &mut own.data), &value.data) {
                (None, _) => whole.set(key, value.clone()),
                (Some(Data::List(own)), Data::List(inherited)) => drop(own.splice(..0, inherited.clone())),
                (Some(_), _) => {}
            }
        }
    }
    whole
}

fn repository(alias: &str, parts: &[&Tree]) -> Option<Tree> {
    let mut listed = parts.iter().flat_map(|part| part.items_at("repositories"));
    let repository = listed.find(|repository| repository.text_at("name") == Some(alias))?;
    let mut url = repository.get("url")?.clone();
    if let Data::Text(text) = &mut url.data
        && repository.get("oci").is_some_and(Tree::is_true)
        && !text.contains("://")
    {
        text.insert_str(0, "oci://");
    }
    Some(url)
}

/// A path may be made of the release's own name and namespace.
fn with_own_names(path: &str, release: &Tree) -> String {
    let fill = |path: String, (action, key)| match release.text_at(key) {
        Some(name) => path.replace(action, name),
        None => path,
    };
    let unpadded = path.replace("{{ ", "{{").replace(" }}", "}}");
    [("{{.Release.Name}}", "name"), ("{{.Release.Namespace}}", "namespace")].into_iter().fold(unpadded, fill)
}
