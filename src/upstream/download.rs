//! Packages at an address of their own: a file, an archive, a repository or an image, perhaps behind a signpost.

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use reqwest::Url;
use schemagate_engine::origin::{Origin, Pin, SubPath};

use super::cache::Digest;
use super::web::{self, Credential, Request};
use super::{LATEST, Visit, git, oci};

const MAX_SIGNPOSTS: usize = 5;
pub const LOCATION_HEADER: &str = "x-terraform-get";

pub enum Package {
    /// One file, or an archive whose files may all lie in one folder.
    Download(Bytes),
    /// An archive whose top is the top.
    Tree(Bytes),
}

impl Package {
    pub fn into_bytes(self) -> Bytes {
        let (Self::Download(bytes) | Self::Tree(bytes)) = self;
        bytes
    }
}

/// The package, and the path that is meant in it.
pub async fn package(visit: Visit<'_>, mut pin: Pin) -> Result<(Package, SubPath)> {
    let mut below = SubPath::default();
    for _ in 0..=MAX_SIGNPOSTS {
        let version = pin.version.as_deref();
        let (package, path) = match &pin.origin {
            Origin::Signpost { url, path } => {
                below = path.join(&below)?;
                pin = read_signpost(visit, url).await?;
                continue;
            }
            Origin::Download { url, path } => (Package::Download(file(visit, url).await?), path),
            Origin::Git { repository, path } => (
                Package::Tree(git::snapshot(visit, repository, version, git::Selection::default()).await?),
                path,
            ),
            Origin::Oci { image, path } => {
                (Package::Download(oci::content(visit, image, version.unwrap_or(LATEST)).await?), path)
            }
            other => bail!("it leads to {other}, which is no package"),
        };
        return Ok((package, path.join(&below)?));
    }
    bail!("it leads through more than {MAX_SIGNPOSTS} other addresses")
}

/// Terraform's `checksum` parameter is meant for the client.
async fn file(visit: Visit<'_>, url: &Url) -> Result<Bytes> {
    let pairs = url.query().unwrap_or_default().split('&');
    let (checksums, others): (Vec<&str>, Vec<&str>) = pairs.partition(|pair| pair.starts_with("checksum="));
    let mut bare = url.clone();
    bare.set_query(Some(others.join("&")).filter(|query| !query.is_empty()).as_deref());
    let request = Request { credential: netrc(visit, url)?, ..Request::download(bare) };
    if checksums.is_empty() {
        return Ok(visit.get_current(request).await?.bytes);
    }
    let (_, checksum) = url.query_pairs().find(|(name, _)| name == "checksum").unwrap_or_default();
    let digest: Digest = checksum.parse().context("its checksum cannot be verified")?;
    visit.upstream.cache.content(&digest, Box::pin(async { Ok(visit.get(&request).await?.body) })).await
}

async fn read_signpost(visit: Visit<'_>, url: &Url) -> Result<Pin> {
    let ask = async {
        let mut request = Request { credential: netrc(visit, url)?, ..Request::new(url.clone()) };
        request.url.query_pairs_mut().append_pair("terraform-get", "1");
        let answer = visit.get(&request).await?;
        let page = String::from_utf8_lossy(&answer.body);
        let location = answer.header(LOCATION_HEADER).map(str::to_owned).or_else(|| meta_location(&page));
        location.with_context(|| format!("{} is no archive, and does not say where one is", web::shown(url)))
    };
    follow(url, &visit.upstream.cache.listing(&format!("signpost {}", url.as_str()), Box::pin(ask)).await?)
}

/// The content of `<meta name="terraform-get" content="…">`.
fn meta_location(page: &str) -> Option<String> {
    let mut tags = page.split("<meta").skip(1).filter_map(|rest| rest.split('>').next());
    let (_, quoted) = tags.find(|tag| tag.contains("terraform-get"))?.split_once("content=")?;
    let content = quoted.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
    Some(content.replace("&amp;", "&"))
}

/// The module source that the server at `asked` gave. No server may name a place on this machine.
pub fn follow(asked: &Url, location: &str) -> Result<Pin> {
    let is_relative = ["/", "./", "../"].iter().any(|start| location.starts_with(start));
    let location = if is_relative { web::next(asked, location)?.into() } else { location.to_owned() };
    let context = || format!("cannot use the source that {} gives", web::shown(asked));
    let pin = Pin::module(&location).with_context(context)?;
    let is_local = matches!(&pin.origin, Origin::Git { repository, .. } if repository.scheme() == "file");
    ensure!(!is_local, "{}: it is a local path", context());
    Ok(pin)
}

/// The entry of `.netrc` for this very host. Its `default` entry would go to anybody.
pub fn netrc(visit: Visit, url: &Url) -> Result<Option<Credential>> {
    let Some(path) = netrc::Netrc::get_file() else { return Ok(None) };
    if !visit.is_trusted() || url.host_str() == Some("default") {
        return Ok(None);
    }
    // The parser's own words could quote a password.
    let file = netrc::Netrc::from_file(&path).map_err(|_| anyhow!("cannot read {}", path.display()))?;
    let names =
        [&url[url::Position::BeforeHost..url::Position::AfterPort], url.host_str().unwrap_or_default()];
    let entry = names.iter().find_map(|name| file.hosts.get(*name));
    Ok(entry.map(|entry| Credential::Basic { user: entry.login.clone(), password: entry.password.clone() }))
}
