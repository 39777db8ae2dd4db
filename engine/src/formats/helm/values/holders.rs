//! Objects that install a chart and hold its values: those of Flux, Argo CD and kustomize.

use super::files::Files;
use super::layers::Layers;
use super::{Release, charts, helmfile};
use crate::documents::{Booleans, Data, Position, Text, Tree};
use crate::formats::dependencies::{base_name, folder_of, written};

/// The releases of a file that is no manifest: a kustomization, or a helmfile.
pub fn listed_in(document: &Tree, files: &Files) -> Vec<Release> {
    let inflated = document.items_at("helmCharts").iter().filter_map(|chart| kustomize(chart, files));
    inflated.chain(helmfile::releases(document, files)).collect()
}

pub fn installed_by(document: &Tree, files: &Files) -> Vec<Release> {
    let group = document.text_at("apiVersion").and_then(|version| version.split('/').next());
    let kind = document.text_at("kind").unwrap_or_default();
    let name = text_along(document, &["metadata", "name"]).unwrap_or_default();
    let address = format!("{kind}/{name}");
    match (group, kind) {
        (Some("helm.toolkit.fluxcd.io"), "HelmRelease") => {
            Vec::from_iter(document.get("spec").map(|spec| flux(spec, name, address, files)))
        }
        (Some("argoproj.io"), "Application" | "ApplicationSet") => {
            let spec = along(document, &["spec", "template", "spec"]).or(document.get("spec"));
            let sources = spec.and_then(|spec| spec.given("sources").or(spec.given("source")));
            let sources = sources.map_or(&[][..], Tree::one_or_many);
            sources.iter().filter_map(|source| argo(source, address.clone(), files)).collect()
        }
        (_, "List") => document.items_at("items").iter().flat_map(|item| installed_by(item, files)).collect(),
        _ => Vec::new(),
    }
}

fn flux(spec: &Tree, name: &str, address: String, files: &Files) -> Release {
    let referred = spec.get("chartRef").and_then(|reference| {
        let source = files.referred(reference).first().and_then(|source| source.get("spec"));
        source
            .and_then(|source| source.text_at("url").or(source.text_at("chart")))
            .or(reference.text_at("name"))
    });
    let named = text_along(spec, &["chart", "spec", "chart"]).or(referred);
    // One that names no chart is a patch for a release that is written elsewhere.
    let mut layers = Layers::default();
    layers.is_partial = named.is_none();
    for reference in spec.items_at("valuesFrom") {
        let key = reference.text_at("valuesKey").unwrap_or("values.yaml");
        let section = if reference.text_at("kind") == Some("Secret") { "stringData" } else { "data" };
        let text = files.referred(reference).first().and_then(|object| along(object, &[section, key]));
        match reference.text_at("targetPath") {
            None if text.is_none() => layers.push_file(generated_from(reference, key, files), files),
            Some(path) => layers.assign(path, Tree::new(reference.at, Data::Unknown(None))),
            None => layers.push_found(text.and_then(|text| embedded(text, files)).map(|mut values| {
                values.is_secret = section == "stringData";
                values
            })),
        }
    }
    spec.given("values").into_iter().for_each(|values| layers.push(values.clone()));
    let chart = Some(named.unwrap_or(name).to_owned());
    Release { chart, chosen: charts::of_flux(spec, files), address, at: spec.at, layers }
}

/// The file from which the kustomization beside a reference generates the ConfigMap that it names.
fn generated_from(reference: &Tree, key: &str, files: &Files) -> Option<usize> {
    let folder = folder_of(files.name(reference.at));
    let kustomization = files.documents(files.named(&format!("{folder}kustomization.yaml"))?).first()?;
    let is_meant = |generator: &&Tree| generator.text_at("name") == reference.text_at("name");
    let generator = kustomization.items_at("configMapGenerator").iter().find(is_meant)?;
    let mut entries = generator.items_at("files").iter().filter_map(Tree::text);
    let path = entries.find_map(|entry| {
        let (own_key, path) = entry.split_once('=').unwrap_or((base_name(entry), entry));
        (own_key == key).then_some(path)
    })?;
    files.at_path(generator.at, path)
}

fn argo(source: &Tree, address: String, files: &Files) -> Option<Release> {
    let helm = source.get("helm");
    let path = || source.text_at("path").filter(|path| *path != ".").or(source.text_at("repoURL"));
    let chart = source.get("chart").and_then(written).or_else(|| helm.and_then(|_| path()))?;
    let mut layers = Layers::default();
    if let Some(helm) = helm {
        for name in helm.items_at("valueFiles").iter().filter_map(written) {
            let path = match name.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
                Some((_, in_other_source)) => in_other_source.to_owned(),
                None => format!("{}/{name}", source.text_at("path").unwrap_or(chart)),
            };
            layers.push_file(files.at_path(source.at, &path), files);
        }
        match (helm.given("valuesObject"), helm.given("values")) {
            (Some(values), _) => layers.push(values.clone()),
            (None, Some(text)) => layers.push_found(embedded(text, files)),
            (None, None) => {}
        }
        for parameter in helm.items_at("parameters") {
            if let Some((path, value)) = parameter.text_at("name").zip(parameter.get("value")) {
                let is_string = parameter.get("forceString").is_some_and(Tree::is_true);
                layers.assign(
                    path,
                    Tree::new(parameter.at, if is_string { value.data.clone() } else { typed(value) }),
                );
            }
        }
    }
    let chosen = Vec::from_iter(charts::of_argo(source));
    Some(Release { chart: Some(chart.to_owned()), chosen, address, at: source.at, layers })
}

fn kustomize(chart: &Tree, files: &Files) -> Option<Release> {
    let name = chart.text_at("name")?;
    let file = |path: &Tree| files.at_path(chart.at, path.text()?);
    let (mut layers, inline) = (Layers::default(), chart.given("valuesInline").cloned());
    let manner = chart.text_at("valuesMerge");
    let (weaker, stronger) = if manner == Some("merge") { (inline, None) } else { (None, inline) };
    weaker.into_iter().for_each(|values| layers.push(values));
    if manner != Some("replace") || stronger.is_none() {
        chart.given("valuesFile").into_iter().for_each(|path| layers.push_file(file(path), files));
    }
    stronger.into_iter().for_each(|values| layers.push(values));
    chart.items_at("additionalValuesFiles").iter().for_each(|path| layers.push_file(file(path), files));
    let address = format!("helmCharts/{}", chart.text_at("releaseName").unwrap_or(name));
    let chosen = Vec::from_iter(charts::of_kustomize(chart));
    Some(Release { chart: Some(name.to_owned()), chosen, address, at: chart.at, layers })
}

/// The values in a string, placed as if that were a block which starts on the line after its key.
pub fn embedded(holder: &Tree, files: &Files) -> Option<Tree> {
    fn shift(tree: &mut Tree, by: Position) {
        tree.at.line = tree.at.line.saturating_add(by.line);
        tree.children_mut().for_each(|child| shift(child, by));
    }
    let documents =
        Text::new(written(holder)?, holder.at.file).documents(Booleans::Lenient, files.budget).ok()?;
    let mut values = documents.into_iter().next().unwrap_or(Tree::new(holder.at, Data::Map(Vec::new())));
    shift(&mut values, holder.at);
    values.at = holder.at;
    Some(values)
}

/// What `--set` makes of a string.
pub fn typed(value: &Tree) -> Data {
    match value.text() {
        Some("true") => Data::Bool(true),
        Some("false") => Data::Bool(false),
        Some("null") => Data::Null,
        Some(list) if list.starts_with('{') => Data::Unknown(None),
        Some(digits) if digits.parse::<i64>().is_ok_and(|number| number.to_string() == digits) => {
            Data::Number(digits.into())
        }
        _ => value.data.clone(),
    }
}

pub fn along<'t>(tree: &'t Tree, names: &[&str]) -> Option<&'t Tree> {
    names.iter().try_fold(tree, |tree, name| tree.get(name))
}

fn text_along<'t>(tree: &'t Tree, names: &[&str]) -> Option<&'t str> {
    along(tree, names)?.text()
}
