//! The module registry protocol. It carries no digests, and a released version is taken not to change.

use anyhow::{Context, Result};
use bytes::Bytes;
use schemagate_engine::origin::{Origin, RegistryName, SubPath, Word};
use serde::{Deserialize, Serialize};

use super::host_of;
use super::registry::Service;
use crate::upstream::cache::{Digest, Life};
use crate::upstream::download::{self, LOCATION_HEADER, Package};
use crate::upstream::web::{self, Refusal, Request};
use crate::upstream::{Fetched, Visit, exact, tree};

const SERVICE: &str = "modules.v1";

#[derive(Deserialize)]
pub struct Versions {
    versions: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    version: String,
}

impl Versions {
    pub fn labels(self) -> Vec<String> {
        self.versions.into_iter().map(|listed| listed.version).collect()
    }
}

pub async fn module_versions(visit: Visit<'_>, name: &RegistryName, system: &Word) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Modules {
        modules: Vec<Versions>,
    }
    let (host, module) = (host_of(visit, name), format!("{}/{}/{system}", name.namespace, name.name));
    let list = async {
        let request =
            Service::find(visit, host, SERVICE, false).await?.request(&format!("{module}/versions"))?;
        let Modules { modules } = visit.get(&request).await?.json()?;
        Ok(modules.into_iter().next().map(Versions::labels).unwrap_or_default())
    };
    visit.upstream.cache.listing(&format!("module {host} {module}"), Box::pin(list)).await
}

/// What the cache keeps of a release, since its location may be signed for a few minutes only.
#[derive(Serialize, Deserialize)]
struct Release {
    archive: Digest,
    is_tree: bool,
    path: String,
}

pub async fn module(
    visit: Visit<'_>,
    name: &RegistryName,
    system: &Word,
    path: &SubPath,
    version: &str,
) -> Result<Fetched> {
    let (host, module) = (host_of(visit, name), format!("{}/{}/{system}", name.namespace, name.name));
    let (cache, bare) = (&visit.upstream.cache, exact(version)?);
    let fetch = || async {
        // A registry may list its versions with a `v`, and then wants it back.
        match package(visit, host, &module, bare).await {
            Err(error) if error.is::<NoSuchVersion>() => {
                package(visit, host, &module, &format!("v{bare}")).await.map_err(|_| error)
            }
            outcome => outcome,
        }
    };
    let describe = async {
        let (package, path) = fetch().await?;
        let (is_tree, bytes) = (matches!(package, Package::Tree(_)), package.into_bytes());
        let archive = Digest::of(&bytes);
        cache.content(&archive, Box::pin(async { Ok(bytes) })).await?;
        Ok(Bytes::from(serde_json::to_vec(&Release { archive, is_tree, path: path.to_string() })?))
    };
    let release =
        cache.remember(&format!("module {host} {module} {bare}"), Life::Forever, Box::pin(describe)).await?;
    let release: Release = serde_json::from_slice(&release)?;
    let bytes =
        cache.content(&release.archive, Box::pin(async { Ok(fetch().await?.0.into_bytes()) })).await?;
    let package = if release.is_tree { Package::Tree(bytes) } else { Package::Download(bytes) };
    let path = release.path.parse::<SubPath>()?.join(path)?;
    visit.work(move |budget| tree::select(package, &path, budget)).await
}

#[derive(Debug, thiserror::Error)]
#[error("the registry has no such module or version")]
struct NoSuchVersion;

async fn package(visit: Visit<'_>, host: &str, module: &str, version: &str) -> Result<(Package, SubPath)> {
    #[derive(Default, Deserialize)]
    struct Located {
        location: Option<String>,
        use_registry_credentials: Option<bool>,
    }
    let service = Service::find(visit, host, SERVICE, false).await?;
    let answer = match visit.get(&service.request(&format!("{module}/{version}/download"))?).await {
        Err(error) if Refusal::is_not_found(&error) => return Err(error.context(NoSuchVersion)),
        answer => answer?,
    };
    let located: Located = answer.json().unwrap_or_default();
    let location = located.location.as_deref().or(answer.header(LOCATION_HEADER));
    let location = location.context("the registry does not say where the module is")?;
    let pin = download::follow(&answer.url, location)?;
    match (located.use_registry_credentials, pin.origin) {
        (Some(with_token), Origin::Download { url, path } | Origin::Signpost { url, path }) => {
            let mut request = Request::download(web::next(&answer.url, url.as_str())?);
            if with_token {
                request.credential = service.credential;
            }
            Ok((Package::Download(visit.get(&request).await?.body), path))
        }
        (_, origin) => download::package(visit, origin.at(pin.version.as_deref())).await,
    }
}
