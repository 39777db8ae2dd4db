//! Charts, Crossplane packages and modules in OCI registries. The manifest says which of them it is.

mod session;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use schemagate_engine::origin::Image;
use serde::Deserialize;

use self::session::Session;
pub use self::session::Tickets;
use super::Visit;
use super::cache::{Digest, Life};
use super::tree::Tree;
use super::web::{self, Answer, Refusal};

const MANIFESTS: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";
/// Layers that are all that is wanted: a chart, a chart as older Helm pushed it, a module, and Flux's manifests.
const WHOLE_LAYERS: [&str; 4] = [
    "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
    "application/tar+gzip",
    "archive/zip",
    "application/vnd.cncf.flux.content.v1.tar+gzip",
];
const CROSSPLANE_LAYER: &str = "io.crossplane.xpkg";
const CROSSPLANE_FILE: &str = "package.yaml";
const MAX_LAYERS: usize = 128;
const MAX_TAG_LENGTH: usize = 128;
const TAGS_PER_PAGE: usize = 1000;
const MAX_PAGES: usize = 500;

/// A manifest, or an index of them.
#[derive(Deserialize)]
struct Manifest {
    manifests: Option<Vec<Descriptor>>,
    layers: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    #[serde(default)]
    media_type: String,
    digest: Digest,
    annotations: Option<BTreeMap<String, String>>,
    platform: Option<Platform>,
}

#[derive(Deserialize)]
struct Platform {
    os: String,
    architecture: String,
}

/// A tag cannot hold `+`, so Helm writes `_`.
pub async fn versions(visit: Visit<'_>, image: &Image) -> Result<Vec<String>> {
    let tags = visit
        .upstream
        .cache
        .listing(&format!("tags {image}"), Box::pin(tags(Session::new(visit, image))))
        .await?;
    Ok(tags.iter().map(|tag| tag.replace('_', "+")).collect())
}

async fn tags(session: Session<'_>) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Page {
        tags: Option<Vec<String>>,
    }
    let first = session.url(&format!("tags/list?n={TAGS_PER_PAGE}")).await?;
    let (mut all, mut url) = (Vec::new(), first.clone());
    for _ in 0..MAX_PAGES {
        let answer = session.get(url, "application/json", false).await?;
        let page = answer.json::<Page>()?.tags.unwrap_or_default();
        url = match (next_link(&answer), page.last()) {
            (Some(link), _) => web::next(&answer.url, link)?,
            (None, Some(last)) if page.len() == TAGS_PER_PAGE && all.last() != Some(last) => {
                let mut url = first.clone();
                url.query_pairs_mut().append_pair("last", last);
                url
            }
            (None, _) => return Ok([all, page].concat()),
        };
        all.extend(page);
    }
    bail!("its list of tags has more than {MAX_PAGES} pages")
}

fn next_link(answer: &Answer) -> Option<&str> {
    let links =
        answer.headers("link").flat_map(|header| header.split('<')).filter_map(|link| link.split_once('>'));
    links.filter(|(_, relation)| relation.contains("next")).map(|(target, _)| target).next()
}

/// A chart's or a module's archive, or the `package.yaml` of a Crossplane package.
pub async fn content(visit: Visit<'_>, image: &Image, version: &str) -> Result<Bytes> {
    let session = Session::new(visit, image);
    let layers = layers(session, version).await?;
    if let Some(layer) = layers.iter().find(|layer| WHOLE_LAYERS.contains(&&*layer.media_type)) {
        return blob(session, &layer.digest).await;
    }
    let is_base = |layer: &&Descriptor| {
        layer
            .annotations
            .as_ref()
            .and_then(|all| all.get(CROSSPLANE_LAYER))
            .is_some_and(|role| role == "base")
    };
    // With no layer marked, the last one that has the file decides.
    let candidates = layers.iter().find(is_base).map_or(&layers[..], std::slice::from_ref);
    ensure!(candidates.len() <= MAX_LAYERS, "it has more than {MAX_LAYERS} layers");
    for layer in candidates.iter().rev().filter(|layer| layer.media_type.contains("tar")) {
        let archive = blob(session, &layer.digest).await?;
        let file = visit.work(move |budget| Ok(Tree::unpack(&archive, budget.limits)?.file(CROSSPLANE_FILE)));
        if let Some(package) = file.await? {
            return Ok(package);
        }
    }
    bail!("it is not a chart, a Crossplane package or a module")
}

async fn layers(session: Session<'_>, version: &str) -> Result<Vec<Descriptor>> {
    let parse = |bytes: Bytes| serde_json::from_slice::<Manifest>(&bytes).context("its manifest is faulty");
    let top = match version.rsplit('@').next().filter(|last| last.contains(':')) {
        Some(digest) => manifest(session, &digest.parse()?).await?,
        None => tagged(session, &version.replace('+', "_")).await?,
    };
    let top = parse(top)?;
    let Some(choices) = top.manifests else { return Ok(top.layers.unwrap_or_default()) };
    let is_usual = |choice: &&Descriptor| {
        choice
            .platform
            .as_ref()
            .is_some_and(|platform| platform.os == "linux" && platform.architecture == "amd64")
    };
    let chosen = choices.iter().find(is_usual).or(choices.first()).context("its index lists no manifest")?;
    Ok(parse(manifest(session, &chosen.digest).await?)?.layers.unwrap_or_default())
}

/// A tag can move, so each run asks.
async fn tagged(session: Session<'_>, tag: &str) -> Result<Bytes> {
    let is_tag = tag.len() <= MAX_TAG_LENGTH
        && tag.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && tag.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    ensure!(is_tag, "{tag:?} is not a tag");
    let fetch = async {
        let answer =
            match session.get(session.url(&format!("manifests/{tag}")).await?, MANIFESTS, false).await {
                Err(error) if Refusal::is_not_found(&error) => {
                    return Err(error.context(format!("it has no tag {tag}")));
                }
                answer => answer?,
            };
        if let Some(digest) =
            answer.header("docker-content-digest").and_then(|text| text.parse::<Digest>().ok())
        {
            digest.verify(&answer.body)?;
        }
        Ok(answer.body)
    };
    session
        .visit
        .upstream
        .cache
        .remember(&format!("tag {} {tag}", session.image), Life::OneRun, Box::pin(fetch))
        .await
}

async fn manifest(session: Session<'_>, digest: &Digest) -> Result<Bytes> {
    let fetch = async {
        Ok(session.get(session.url(&format!("manifests/{digest}")).await?, MANIFESTS, false).await?.body)
    };
    session.visit.upstream.cache.content(digest, Box::pin(fetch)).await
}

async fn blob(session: Session<'_>, digest: &Digest) -> Result<Bytes> {
    let fetch =
        async { Ok(session.get(session.url(&format!("blobs/{digest}")).await?, "*/*", true).await?.body) };
    session.visit.upstream.cache.content(digest, Box::pin(fetch)).await
}
