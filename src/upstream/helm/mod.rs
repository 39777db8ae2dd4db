//! Chart repositories that have an `index.yaml`.

mod repositories;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use reqwest::header::ACCEPT_ENCODING;
use schemagate_engine::budget::Budget;
use schemagate_engine::origin::{ChartRepository, Origin, Pin, Word};
use schemagate_engine::read::{self, Document};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use self::repositories::Repository;
pub use self::repositories::{config_dir, is_configured};
use super::cache::Digest;
use super::{Fetched, LATEST, Visit, oci, release, web};

#[derive(Serialize, Deserialize)]
struct Release {
    version: String,
    urls: Vec<String>,
    digest: Option<String>,
}

pub fn locate(repository: &ChartRepository, name: &Word) -> Result<Origin> {
    Ok(Origin::Chart {
        repository: ChartRepository::At(Repository::find(repository)?.url),
        name: name.clone(),
    })
}

pub async fn versions(visit: Visit<'_>, repository: &ChartRepository, name: &Word) -> Result<Vec<String>> {
    let releases = releases(visit, &Repository::find(repository)?, name).await?;
    Ok(releases.into_iter().map(|release| release.version).collect())
}

pub async fn chart(
    visit: Visit<'_>,
    repository: &ChartRepository,
    name: &Word,
    version: &str,
) -> Result<Fetched> {
    let repository = Repository::find(repository)?;
    let releases = releases(visit, &repository, name).await?;
    let is_same =
        |listed: &&Release| release(version).is_some_and(|wanted| release(&listed.version) == Some(wanted));
    let listed =
        releases.iter().find(|listed| listed.version == version).or_else(|| releases.iter().find(is_same));
    let listed =
        listed.with_context(|| format!("{} lists no version {version} of {name}", repository.url))?;
    let address = listed.urls.first().context("the index gives no URL for it")?;

    if address.starts_with("oci://") {
        let Pin { origin: Origin::Oci { image, .. }, version } = Pin::image(address)? else {
            bail!("the index gives no image for it")
        };
        let version = version.filter(|tag| tag != LATEST).unwrap_or_else(|| listed.version.clone());
        return Ok(oci::content(visit, &image, &version).await?.into());
    }
    let request = repository.request(visit, address)?;
    let Some(digest) = listed.digest.as_deref().filter(|digest| !digest.is_empty()) else {
        return Ok(visit.get_current(request).await?.bytes.into());
    };
    let digest: Digest = digest.parse().context("the index is faulty")?;
    let download = async {
        let archive = visit.get(&request).await?.body;
        digest.verify(&archive).with_context(|| {
            let url = web::shown(&request.url);
            format!(
                "{url} is not what the index lists (Helm does not compare them, so the index may be stale)"
            )
        })?;
        Ok(archive)
    };
    Ok(visit.upstream.cache.content(&digest, Box::pin(download)).await?.into())
}

/// An index may have tens of megabytes, so what it says of one chart is kept apart.
async fn releases(visit: Visit<'_>, repository: &Repository, name: &Word) -> Result<Vec<Release>> {
    let mut request = repository.request(visit, "index.yaml")?;
    request.headers.push((ACCEPT_ENCODING, "gzip".to_owned()));
    let index = visit.get_current(request).await?;
    let (key, wanted) = (format!("releases {} {name}", index.digest), name.clone());
    let read =
        visit.work(move |budget| Ok(serde_json::to_vec(&read_index(&index.bytes, &wanted, budget)?)?.into()));
    let json = visit.upstream.cache.derive(&key, Box::pin(read)).await;
    let json = json.with_context(|| format!("cannot read the index of {}", repository.url))?;
    let releases: Option<Vec<Release>> = serde_json::from_slice(&json)?;
    releases.ok_or_else(|| NoSuchChart { repository: repository.url.to_string(), name: name.clone() }.into())
}

#[derive(Debug, thiserror::Error)]
#[error("{repository} has no chart {name}")]
pub struct NoSuchChart {
    repository: String,
    name: Word,
}

/// Entries that are not valid are passed over, as Helm does.
fn read_index(bytes: &[u8], name: &str, budget: &Budget) -> Result<Option<Vec<Release>>> {
    #[derive(Deserialize)]
    struct Index<'i> {
        #[serde(borrow)]
        entries: BTreeMap<String, &'i RawValue>,
    }
    let bytes = read::decompress(bytes, budget.limits)?;
    let document = Document::new(&bytes, budget)?;
    // What is no index may be anything that this machine can reach, so it is not quoted.
    let index: Index = document.parse().ok().context("it has no `entries`")?;
    let Some(listed) = index.entries.get(name) else { return Ok(None) };
    let listed: Option<Vec<Value>> = document.parse_part(listed)?;
    Ok(Some(listed.into_iter().flatten().filter_map(|entry| serde_json::from_value(entry).ok()).collect()))
}
