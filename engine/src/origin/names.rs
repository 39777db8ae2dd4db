//! What people type for a version that is to be fetched, in the spelling of each ecosystem.

use super::modules::names_repository;
use super::parts::is_host;
use super::{Origin, OriginError, PULUMI, Pin, Result};

impl Pin {
    /// The result is none if the text is no such name. `NAMESPACE/NAME@VERSION` is none, since a server has those.
    pub fn named(text: &str) -> Option<Result<Self>> {
        let (name, version) = split_version(text);
        let pinned = |origin: Result<Origin>| Some(origin.map(|origin| origin.at(version)));
        if let Some(source) = name.strip_prefix("provider:") {
            return pinned(Origin::provider(source));
        }
        if let Some(package) = name.strip_prefix("pulumi:").or_else(|| name.strip_prefix("@pulumi/")) {
            let (publisher, package) = package.split_once('/').unwrap_or((PULUMI, package));
            return pinned(Origin::pulumi(publisher, package));
        }
        if let Some(chart) = name.strip_prefix("helm:") {
            return pinned(chart_named(chart));
        }
        if text.starts_with("oci://") {
            let is_module = text.contains('?');
            return Some(if is_module { Self::module(text) } else { Self::image(text) });
        }
        if names_repository(text) {
            let pin = if text.starts_with("git::") { Self::module(name) } else { Self::resource(name) };
            return Some(pin.map(|pin| pin.or_at(version)));
        }
        if text.starts_with("https://") || text.starts_with("http://") {
            return if version.is_some() { pinned(chart_named(name)) } else { Some(Self::download(text)) };
        }
        if text.contains("://") {
            return Some(Self::module(text));
        }
        Self::in_registry(text)
    }

    /// With no scheme, only a version tells a name from the path of a file that is missing.
    fn in_registry(text: &str) -> Option<Result<Self>> {
        let (name, version) = split_version(text);
        let parts: Vec<&str> = name.split("//").next()?.split('/').collect();
        let has_host = is_host(parts[0]);
        if !text.starts_with(|c: char| c.is_ascii_alphanumeric()) || text.contains('\\') {
            return None;
        }
        if has_host && text.rsplit_once('/').is_some_and(|(_, last)| last.contains(':')) {
            return Some(Self::image(text));
        }
        let version = version.filter(|version| is_version(version))?;
        match (has_host, parts.len()) {
            (true, 3) => Some(Origin::provider(name).map(|origin| origin.at(Some(version)))),
            (true, 4) | (false, 3) => Some(Self::module(name).map(|pin| pin.or_at(Some(version)))),
            _ => None,
        }
    }

    fn or_at(self, version: Option<&str>) -> Self {
        self.origin.at(self.version.as_deref().or(version))
    }
}

/// An `@` before the last `/` or a `:` belongs to a user or a scope, and one after a `?` to the query.
fn split_version(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once('@') {
        Some((name, version))
            if !version.contains(['/', ':']) && !name.contains('?') && !is_file(version) =>
        {
            (name, Some(version))
        }
        _ => (text, None),
    }
}

fn is_file(name: &str) -> bool {
    [".json", ".yaml", ".yml", ".gz", ".tgz", ".zst", ".zip"].iter().any(|ending| name.ends_with(ending))
}

fn is_version(text: &str) -> bool {
    text == "latest" || text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
}

/// `REPOSITORY/CHART`, where the repository is a URL or a name that Helm knows.
fn chart_named(text: &str) -> Result<Origin> {
    let (repository, name) =
        text.rsplit_once('/').ok_or(OriginError::Malformed("a chart, which is written REPOSITORY/NAME"))?;
    if repository.contains(':') {
        Origin::chart(repository, name)
    } else {
        Origin::chart(&format!("@{repository}"), name)
    }
}
