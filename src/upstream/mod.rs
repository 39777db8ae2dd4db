//! Fetching versions from where they are released. Only the command line does so: the server calls no one.
//!
//! `cache` stands in front of everything, and `web` and `program` are the only ways out.

mod cache;
mod download;
mod git;
mod helm;
mod oci;
mod program;
mod pulumi;
mod terraform;
mod tree;
mod web;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::model::NotChecked;
use schemagate_engine::origin::{ChartRepository, Origin, Pin};
use schemagate_engine::version::{Scheme, Version};

use self::cache::Cache;
pub use self::cache::Lookup;
pub use self::pulumi::RELEASED_SCHEMAS;
pub use self::terraform::Tool;
use self::web::Web;
use crate::blocking;

pub const LATEST: &str = "latest";

pub struct Settings {
    pub cache_dir: Option<PathBuf>,
    pub is_offline: bool,
    pub retries: u32,
    /// Registries, as `HOST[:PORT]`, that speak HTTP without TLS.
    pub plain_http: Vec<String>,
    pub terraform: Tool,
    /// A URL with `{publisher}`, `{name}` and `{version}` in it.
    pub pulumi_schemas: String,
    pub limits: Limits,
}

/// Who chose an origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Only a pull request names it. Nothing of it is run, it gets no credentials, and it cannot be on this machine.
    Stranger,
    /// The user typed it, or the base revision used it already.
    Known,
}

/// One version, as it would be uploaded.
pub struct Fetched {
    pub bytes: Bytes,
    /// What the upload leaves out.
    pub not_checked: Vec<NotChecked>,
}

impl From<Bytes> for Fetched {
    fn from(bytes: Bytes) -> Self {
        Self { bytes, not_checked: Vec::new() }
    }
}

/// It touches neither disk nor network until it is asked for something.
pub struct Upstream {
    settings: Settings,
    cache: Cache,
    web: Web,
    git: git::Turns,
    terraform: terraform::State,
    tickets: oci::Tickets,
}

impl Upstream {
    pub fn new(settings: Settings) -> Self {
        Self {
            cache: Cache::new(settings.cache_dir.clone(), settings.is_offline),
            web: Web::new(&settings),
            git: git::Turns::default(),
            terraform: terraform::State::default(),
            tickets: oci::Tickets::default(),
            settings,
        }
    }

    pub fn visit(&self, trust: Trust) -> Visit<'_> {
        Visit { upstream: self, trust }
    }
}

/// The upstreams, as far as one origin is trusted.
#[derive(Clone, Copy)]
pub struct Visit<'u> {
    upstream: &'u Upstream,
    trust: Trust,
}

impl<'u> Visit<'u> {
    /// The labels that are versions, lowest first, and as upstream spells them.
    pub async fn versions(self, origin: &Origin) -> Result<Vec<String>> {
        let mut labels = match origin {
            Origin::Provider(name) => terraform::provider_versions(self, name).await?,
            Origin::Module { name, system, .. } => terraform::module_versions(self, name, system).await?,
            Origin::Chart { repository, name } => helm::versions(self, repository, name).await?,
            Origin::Oci { image, .. } => oci::versions(self, image).await?,
            Origin::Git { repository, .. } => git::tags(self, repository).await?,
            Origin::Pulumi { publisher, name } => pulumi::versions(self, publisher, name).await?,
            Origin::Download { .. } | Origin::Signpost { .. } => bail!("a URL has no list of versions"),
        };
        labels.retain(|label| release(label).is_some());
        labels.sort_by_cached_key(|label| (release(label), label.clone()));
        labels.dedup_by_key(|label| release(label));
        Ok(labels)
    }

    /// The same pin, with the highest release for `latest`, and the URL for the name of a chart repository.
    pub async fn settle(self, Pin { origin, version }: &Pin) -> Result<Pin> {
        let origin = match origin {
            Origin::Chart { repository, name } => helm::locate(repository, name)?,
            other => other.clone(),
        };
        let wants_highest = match (&origin, version.as_deref()) {
            (Origin::Download { .. } | Origin::Signpost { .. }, _) | (Origin::Git { .. }, None) => false,
            (_, version) => version.is_none_or(|version| version == LATEST),
        };
        if !wants_highest {
            return Ok(origin.at(version.as_deref()));
        }
        let labels = self.versions(&origin).await?;
        let highest = labels.iter().rfind(|label| release(label).is_some_and(|it| !it.is_prerelease()));
        match (highest, &origin) {
            (Some(highest), _) => Ok(origin.at(Some(highest))),
            (None, Origin::Oci { .. } | Origin::Git { .. }) => Ok(origin.at(Some(LATEST))),
            (None, _) => bail!("it has no release, so a version has to be named"),
        }
    }

    /// Takes a pin that is settled.
    pub async fn fetch(self, Pin { origin, version }: &Pin) -> Result<Fetched> {
        let named = || version.as_deref().context("it names no version");
        match origin {
            Origin::Provider(name) => Ok(terraform::provider(self, name, named()?).await?.into()),
            Origin::Module { name, system, path } => {
                terraform::module(self, name, system, path, named()?).await
            }
            Origin::Chart { repository, name } => helm::chart(self, repository, name, named()?).await,
            Origin::Pulumi { publisher, name } => {
                Ok(pulumi::schema(self, publisher, name, named()?).await?.into())
            }
            Origin::Oci { .. } | Origin::Git { .. } | Origin::Download { .. } | Origin::Signpost { .. } => {
                let (package, path) = download::package(self, origin.clone().at(version.as_deref())).await?;
                self.work(move |budget| tree::select(package, &path, budget)).await
            }
        }
    }

    /// What `read` makes of the Go source of a provider. It is kept, so the source is fetched and read once.
    pub async fn source_facts(
        self,
        pin: &Pin,
        read: impl FnOnce(&[u8], &Budget) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Option<Bytes>> {
        let Pin { origin: Origin::Provider(name), version: Some(version) } = pin else { return Ok(None) };
        let facts = async {
            let source = terraform::provider_source(self, name, version).await?;
            Ok(self.work(move |budget| read(&source, budget)).await?.into())
        };
        let key = format!("facts {} {version}", terraform::full_name(self, name));
        self.upstream.cache.derive(&key, Box::pin(facts)).await.map(Some)
    }

    /// A name under which it is the same on every run. Only a provider's release is sure to have one.
    pub fn lasting_name(self, pin: &Pin) -> Option<String> {
        let Pin { origin: Origin::Provider(name), version: Some(version) } = pin else { return None };
        Some(format!("{} {}", terraform::full_name(self, name), exact(version).ok()?))
    }

    pub async fn look_up_derived(self, key: &str) -> Result<Lookup<'u>> {
        self.upstream.cache.look_up_derived(key).await
    }

    /// Whether it is a chart of a repository that Helm knows by name.
    pub async fn is_known_chart(self, origin: &Origin) -> Result<bool> {
        match origin {
            Origin::Chart { repository: ChartRepository::Named(name), .. } if helm::is_configured(name)? => {
                match self.versions(origin).await {
                    Err(error) if error.is::<helm::NoSuchChart>() => Ok(false),
                    listed => listed.map(|_| true),
                }
            }
            _ => Ok(false),
        }
    }

    fn is_trusted(self) -> bool {
        self.trust == Trust::Known
    }

    async fn work<T: Send + 'static>(
        self,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        blocking::run(self.upstream.settings.limits, work).await?
    }
}

/// A label with all three numbers. One such as `v2` or `2.1` is a tag that moves along with the releases.
pub fn release(label: &str) -> Option<Version> {
    let numbers = label.split(['-', '+']).next()?;
    if numbers.split('.').count() == 3 { Scheme::Semver.parse(label) } else { None }
}

/// A version without its `v`, which is then safe in a path, a constraint or an argument.
fn exact(version: &str) -> Result<&str> {
    release(version).with_context(|| format!("{version:?} is not an exact version such as 1.2.3"))?;
    Ok(version.trim_start_matches(['v', 'V']))
}

/// A variable that is set to nothing counts as unset.
fn path_from(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// A file of settings, which need not exist.
fn read_settings(path: &std::path::Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes).filter(|bytes| !bytes.trim_ascii().is_empty())),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
