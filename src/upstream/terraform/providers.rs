//! Providers: their versions, the dump of each, and the source that it was built from.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use schemagate_engine::origin::{Location, OPENTOFU_REGISTRY, RegistryName};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::config::{Method, entries};
use super::modules::Versions;
use super::registry::{self, Service};
use super::{INSTALLS_AT_ONCE, full_name, host_of};
use crate::upstream::cache::Life;
use crate::upstream::web::{Refusal, Request};
use crate::upstream::{Visit, exact, git, oci};

const SERVICE: &str = "providers.v1";
/// Vendored packages can be most of a repository, and tell little more than the values of constants.
const GO_SOURCE: git::Selection =
    git::Selection { patterns: &["*go.mod", "*.go", ":(exclude)*_test.go"], dispensable: Some("vendor") };

pub async fn provider(visit: Visit<'_>, name: &RegistryName, version: &str) -> Result<Bytes> {
    let (upstream, version) = (visit.upstream, exact(version)?);
    let dump = async {
        ensure!(
            visit.is_trusted(),
            "a provider has to be run to give its schema, and the base revision did not use this source"
        );
        let config = super::config(visit).await?;
        ensure!(
            !config.overrides(host_of(visit, name), upstream.settings.terraform.default_host(), name),
            "dev_overrides in the CLI configuration puts a local build in the place of every version"
        );
        // A folder of plugins that is shared is not safe for two installs at once.
        let turns = if config.shares_plugins() { INSTALLS_AT_ONCE } else { 1 };
        let _turn = upstream.terraform.installs.acquire_many(turns).await?;
        let dump =
            upstream.settings.terraform.dump(&name.to_string(), version, upstream.settings.limits).await?;
        serde_json::from_slice::<IgnoredAny>(&dump)
            .context("what the program printed is no dump of a provider")?;
        Ok(dump.into())
    };
    upstream
        .cache
        .remember(&format!("provider {} {version}", full_name(visit, name)), Life::Forever, Box::pin(dump))
        .await
}

/// Those of every mirror and registry that the user's tool would look in.
pub async fn provider_versions(visit: Visit<'_>, name: &RegistryName) -> Result<Vec<String>> {
    let (mut all, mut last_absence) = (Vec::new(), None);
    for method in methods(visit, name).await? {
        match versions_by(visit, &method, name).await {
            Err(error) if Refusal::is_not_found(&error) => last_absence = Some(error),
            versions => all.extend(versions?),
        }
    }
    match last_absence {
        Some(error) if all.is_empty() => Err(error),
        _ => Ok(all),
    }
}

async fn methods(visit: Visit<'_>, name: &RegistryName) -> Result<Vec<Method>> {
    let default_host = visit.upstream.settings.terraform.default_host();
    Ok(super::config(visit).await?.methods(host_of(visit, name), default_host, name))
}

async fn versions_by(visit: Visit<'_>, method: &Method, name: &RegistryName) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Index {
        versions: BTreeMap<String, IgnoredAny>,
    }
    let (cache, host) = (&visit.upstream.cache, host_of(visit, name));
    let path = format!("{}/{}", name.namespace, name.name);
    match method {
        Method::Folder(top) => Ok(versions_in(&top.join(host).join(path), &name.name)),
        Method::Direct => {
            let list = async {
                let service = Service::find(visit, host, SERVICE, false).await?;
                Ok(visit
                    .get(&service.request(&format!("{path}/versions"))?)
                    .await?
                    .json::<Versions>()?
                    .labels())
            };
            cache.listing(&format!("provider {host} {path}"), Box::pin(list)).await
        }
        Method::Network(url) => {
            let list = async {
                let mirror = Location::web(url).context("cannot use a network_mirror")?;
                let service = Service::at(url, registry::credential(visit, &mirror.host_and_port()).await?)?;
                let index: Index =
                    visit.get(&service.request(&format!("{host}/{path}/index.json"))?).await?.json()?;
                Ok(index.versions.into_keys().collect())
            };
            cache.listing(&format!("mirror {url} {host} {path}"), Box::pin(list)).await
        }
        Method::Oci(template) => {
            let image = template
                .replace("${hostname}", host)
                .replace("${namespace}", &name.namespace)
                .replace("${type}", &name.name);
            oci::versions(visit, &image.parse().context("cannot use an oci_mirror")?).await
        }
    }
}

/// A mirror has a folder for each version, or `terraform-provider-TYPE_VERSION_OS_ARCH.zip`.
fn versions_in(dir: &Path, provider: &str) -> Vec<String> {
    let prefix = format!("terraform-provider-{provider}_");
    let version = |path: &Path| {
        let name = path.file_name()?.to_str()?;
        let version = if path.is_dir() { name } else { name.strip_prefix(&prefix)?.split('_').next()? };
        Some(version.to_owned())
    };
    entries(dir).iter().filter_map(|path| version(path)).collect()
}

/// An archive of the Go files at the tag of a version, in the repository that the registry names.
pub async fn provider_source(visit: Visit<'_>, name: &RegistryName, version: &str) -> Result<Bytes> {
    let version = exact(version)?;
    // Whoever has mirrors in its place means the registry not to be called.
    ensure!(
        methods(visit, name).await?.contains(&Method::Direct),
        "it is installed from a mirror, which names no source"
    );
    let fetch = async {
        let repository = repository(visit, name).await?;
        let tags = git::tags(visit, &repository).await?;
        let tag = tags.iter().find(|tag| tag.trim_start_matches('v') == version);
        let tag = tag.with_context(|| format!("{repository} has no tag v{version}"))?;
        git::snapshot(visit, &repository, Some(tag), GO_SOURCE).await
    };
    visit
        .upstream
        .cache
        .remember(&format!("source {} {version}", full_name(visit, name)), Life::Forever, Box::pin(fetch))
        .await
}

async fn repository(visit: Visit<'_>, name: &RegistryName) -> Result<Location> {
    #[derive(Deserialize)]
    struct Described {
        source: Option<String>,
    }
    let (host, RegistryName { namespace, name, .. }) = (host_of(visit, name), name);
    // OpenTofu's registry is an index of the repositories on GitHub that are named so.
    if host == OPENTOFU_REGISTRY && !super::config(visit).await?.host.contains_key(host) {
        return Ok(Location::web(&format!("https://github.com/{namespace}/terraform-provider-{name}"))?);
    }
    let ask = async {
        let request =
            Service::find(visit, host, SERVICE, true).await?.request(&format!("{namespace}/{name}"))?;
        match visit.get(&Request { is_optional: true, ..request }).await {
            Err(error) if Refusal::is_not_found(&error) => Ok(None),
            answer => Ok(answer?.json::<Described>()?.source),
        }
    };
    match visit.upstream.cache.listing(&format!("source {host} {namespace} {name}"), Box::pin(ask)).await? {
        Some(source) => Location::web(&source).context("cannot use the source that the registry names"),
        None => bail!("the registry names no source"),
    }
}
