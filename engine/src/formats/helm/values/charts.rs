//! Which chart a release installs, from where, and in which version.

use super::files::Files;
use crate::documents::{Position, Tree};
use crate::formats::dependencies::{base_name, without_version, written};
use crate::formats::{Unclear, Wanted};
use crate::origin::{Origin, OriginError, Pin};
use crate::version::{Dialect, Range, is_whole_version};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chosen {
    pub name: String,
    pub wanted: Wanted,
    /// Of the version.
    pub at: Position,
}

/// A string that nothing fills in later.
fn literal(tree: Option<&Tree>) -> Option<&str> {
    tree?.text().filter(|text| !text.contains("{{") && !text.contains("${"))
}

impl Chosen {
    /// `origin` is none if it is computed. The result is none for a chart that lies in the repository.
    fn new(
        name: &Tree,
        origin: Option<Result<Origin, OriginError>>,
        version: Option<&Tree>,
        want: impl FnOnce(Origin, &str) -> Wanted,
    ) -> Option<Self> {
        let text = version.and_then(written).unwrap_or_default();
        let is_computed = version.is_some_and(Tree::is_unknown) || text.contains("{{") || text.contains("${");
        let wanted = match origin {
            Some(Err(error)) => Wanted::refused(text, &error)?,
            Some(Ok(origin)) if !is_computed => want(origin, text),
            _ => Wanted::computed(text),
        };
        let own_name = base_name(written(name)?.trim_end_matches('/').trim_end_matches(".git"));
        Some(Self { name: own_name.to_owned(), wanted, at: version.unwrap_or(name).at })
    }

    /// One that a repository lists, or a registry holds.
    pub fn listed(repository: Option<&str>, chart: &Tree, version: Option<&Tree>) -> Option<Self> {
        let origin = repository.zip(literal(Some(chart))).map(|(url, name)| Origin::chart(url, name));
        Self::new(chart, origin, version, release)
    }

    /// One that `reference` names in full, perhaps with its tag.
    pub fn in_registry(reference: &Tree, version: Option<&Tree>) -> Option<Self> {
        let pin = literal(Some(reference)).map(Pin::image);
        let tag = pin.as_ref().and_then(|pin| pin.as_ref().ok()?.version.clone());
        let want = |origin: Origin, version: &str| release(origin, tag.as_deref().unwrap_or(version));
        let mut chosen = Self::new(reference, pin.map(|pin| Ok(pin?.origin)), version, want)?;
        chosen.name.truncate(chosen.name.find([':', '@']).unwrap_or(chosen.name.len()));
        Some(chosen)
    }

    fn in_git(repository: &Tree, path: &Tree, revision: &Tree) -> Option<Self> {
        let origin = literal(Some(repository)).zip(literal(Some(path)));
        let name = if matches!(path.text(), Some("." | "./")) { repository } else { path };
        Self::new(name, origin.map(|(url, path)| Origin::git(url, path)), Some(revision), Wanted::revision)
    }
}

fn release(origin: Origin, version: &str) -> Wanted {
    if version.contains("sha256:") {
        return Wanted::Exact(origin.at(Some(version)));
    }
    Wanted::release(origin, version, Dialect::Semver)
}

/// A dependency of an umbrella chart. Its lock file counts unless the range has left that behind.
pub fn of_dependency(dependency: &Tree, lock: Option<&Tree>) -> Option<Chosen> {
    let (name, repository) = (dependency.get("name")?, dependency.text_at("repository")?);
    Chosen::listed(Some(repository), name, locked(lock, name.text()?, dependency.given("version")))
}

/// The version in a lock file of Helm's or helmfile's that stands for the range `asked`, or else that itself.
pub fn locked<'t>(lock: Option<&'t Tree>, chart: &str, asked: Option<&'t Tree>) -> Option<&'t Tree> {
    let text = asked.and_then(written).unwrap_or_default();
    if is_whole_version(text) {
        return asked;
    }
    let range = Range::new(text, Dialect::Semver);
    let entries = lock.into_iter().flat_map(|lock| lock.items_at("dependencies"));
    let mut versions =
        entries.filter(|entry| entry.text_at("name") == Some(chart)).filter_map(|entry| entry.get("version"));
    versions.find(|version| written(version).is_some_and(|version| range.allows(version))).or(asked)
}

pub fn of_kustomize(chart: &Tree) -> Option<Chosen> {
    Chosen::listed(literal(Some(chart.get("repo")?)), chart.get("name")?, chart.given("version"))
}

pub fn of_argo(source: &Tree) -> Option<Chosen> {
    let (repository, revision) = (source.get("repoURL")?, source.given("targetRevision"));
    let url = literal(Some(repository));
    match source.given("chart") {
        // Argo CD writes a registry without its scheme.
        Some(chart) => {
            let url =
                url.map(|url| if url.contains("://") { url.to_owned() } else { format!("oci://{url}") });
            let is_whole = url.as_ref().is_some_and(|url| url.starts_with("oci://"))
                && repository
                    .text()
                    .is_some_and(|url| url.starts_with("oci://") && chart.text() == Some(base_name(url)));
            match is_whole {
                true => Chosen::in_registry(repository, revision),
                false => Chosen::listed(url.as_deref(), chart, revision),
            }
        }
        None if url.is_some_and(|url| url.starts_with("oci://")) => Chosen::in_registry(repository, revision),
        None => Chosen::in_git(repository, source.get("path")?, revision?),
    }
}

/// Overlays may give the source of one HelmRelease several versions.
pub fn of_flux(spec: &Tree, files: &Files) -> Vec<Chosen> {
    let Some(reference) = spec.get("chartRef") else {
        let template = spec.get("chart").and_then(|chart| chart.get("spec"));
        return template.map(|template| of_flux_chart(template, files)).unwrap_or_default();
    };
    let of_source = |source: &Tree| match reference.text_at("kind") {
        Some("HelmChart") => of_flux_chart(source, files),
        _ => Vec::from_iter(of_flux_registry(source)),
    };
    specs(reference, files).into_iter().flat_map(of_source).collect()
}

fn specs<'f>(reference: &Tree, files: &'f Files) -> Vec<&'f Tree> {
    files.referred(reference).into_iter().filter_map(|source| source.get("spec")).collect()
}

/// A digest counts before a range, and that before a tag.
fn of_flux_registry(source: &Tree) -> Option<Chosen> {
    let (url, pins) = (source.get("url")?, source.get("ref"));
    let [digest, range, tag] = ["digest", "semver", "tag"].map(|key| pins?.given(key));
    let origin = literal(Some(url)).map(|url| Ok(Pin::image(url)?.origin));
    Chosen::new(url, origin, range.or(tag).or(digest), |origin, version| match (literal(digest), range) {
        (Some(digest), None) if digest != version => {
            Wanted::Exact(origin.at(Some(&format!("{version}@{digest}"))))
        }
        (Some(digest), _) => Wanted::Exact(origin.at(Some(digest))),
        (None, Some(_)) => release(origin, version),
        (None, None) => Wanted::Exact(origin.at(tag.and_then(written))),
    })
}

fn of_flux_chart(template: &Tree, files: &Files) -> Vec<Chosen> {
    let Some((chart, reference)) = template.get("chart").zip(template.get("sourceRef")) else {
        return Vec::new();
    };
    let (version, sources) = (template.given("version"), specs(reference, files));
    let [kind, name] = ["kind", "name"].map(|key| reference.get(key).and_then(written).unwrap_or_default());
    if kind == "HelmRepository" && sources.is_empty() {
        let cause = Unclear::SourceMissing { kind: kind.to_owned(), name: name.to_owned() };
        let wanted = Wanted::Unclear { version: version.and_then(written).unwrap_or("*").to_owned(), cause };
        return Vec::from_iter(
            Chosen::listed(None, chart, version).map(|chosen| Chosen { wanted, ..chosen }),
        );
    }
    let of_source = |source: &Tree| match kind {
        "HelmRepository" => Chosen::listed(literal(source.get("url")), chart, version),
        "GitRepository" => {
            let revision =
                ["commit", "semver", "tag", "branch"].iter().find_map(|key| source.get("ref")?.given(key));
            Chosen::in_git(source.get("url")?, chart, revision?)
        }
        _ => None,
    };
    sources.into_iter().filter_map(of_source).collect()
}

/// As helmfile and Terraform write a chart: a URL, a path, a name with its `repository`, or `ALIAS/NAME`.
pub fn of_reference(
    chart: &Tree,
    version: Option<&Tree>,
    repository: Option<&Tree>,
    aliases: impl Fn(&str) -> Option<Tree>,
) -> Option<Chosen> {
    let Some(reference) = literal(Some(chart)) else { return Chosen::listed(None, chart, version) };
    if reference.starts_with("oci://") {
        return Chosen::in_registry(chart, version);
    }
    if reference.contains("://") {
        let origin = Pin::download(reference).map(|pin| pin.origin);
        let chosen = Chosen::new(chart, Some(origin), None, |origin, _| Wanted::Exact(origin.at(None)))?;
        return Some(Chosen { name: without_version(&chosen.name), ..chosen });
    }
    if let Some(repository) = repository {
        let url = literal(Some(repository));
        let url = url.map(|url| if url.contains("://") { url.to_owned() } else { format!("@{url}") });
        return Chosen::listed(url.as_deref(), chart, version);
    }
    let (alias, name) = reference.split_once('/').filter(|(alias, _)| !["", ".", ".."].contains(alias))?;
    let url = match aliases(alias) {
        Some(url) => literal(Some(&url)).map(str::to_owned),
        // With no version, it is more likely a folder.
        None if version.is_none() => return None,
        None => Some(format!("@{alias}")),
    };
    Chosen::new(chart, url.map(|url| Origin::chart(&url, name)), version, release)
}
