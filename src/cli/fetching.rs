//! Versions by name: from the server if it has them, and otherwise from the cache or from where they are released.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use clap::builder::FalseyValueParser;
use futures_util::future::LocalBoxFuture;
use reqwest::Method;
use schemagate_engine::annotations::{Annotations, Attached};
use schemagate_engine::budget::Budget;
use schemagate_engine::formats::Hints;
use schemagate_engine::model::NotChecked;
use schemagate_engine::origin::{Origin, Pin};
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{Catalog, Loaded};
use tokio::sync::OnceCell;

use super::client::{Refused, version_path};
use super::remote::{Remote, Unparsed};
use crate::progress;
use crate::registry::Reference;
use crate::upstream::{self, Fetched, LATEST, Lookup, RELEASED_SCHEMAS, Settings, Tool, Trust, Upstream};

/// The name that the facts from a provider's source are attached under.
const GO_SOURCE: &str = "go-source";

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Fetching")]
pub struct Fetching {
    /// Fetch nothing, and use what the cache or the server has
    #[arg(long, env = "SCHEMAGATE_OFFLINE", value_parser = FalseyValueParser::new())]
    offline: bool,
    /// Where what was fetched is kept [default: schemagate/fetched in your cache directory]
    #[arg(long, env = "SCHEMAGATE_CACHE_DIR", value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Publish what was fetched to the server, so that others need not fetch it
    #[arg(long, env = "SCHEMAGATE_FILL_SERVER", value_parser = FalseyValueParser::new())]
    fill_server: bool,
    /// A registry that speaks HTTP without TLS
    #[arg(long, env = "SCHEMAGATE_PLAIN_HTTP", value_name = "HOST[:PORT]", value_delimiter = ',')]
    plain_http: Vec<String>,
    #[command(flatten)]
    terraform: Tool,
    /// Do not fetch a provider's Go source, which shows forced replacement, defaults and validators
    #[arg(long, env = "SCHEMAGATE_NO_PROVIDER_SOURCE", value_parser = FalseyValueParser::new())]
    no_provider_source: bool,
    /// Where Pulumi schemas are if pulumi cannot give them, with {publisher}, {name} and {version} [default: on GitHub]
    #[arg(long, env = "SCHEMAGATE_PULUMI_SCHEMAS", value_name = "URL", hide_env_values = true)]
    pulumi_schemas: Option<String>,
}

impl Fetching {
    pub fn open<'s>(&self, remote: Remote<'s>) -> Fetcher<'s> {
        let upstream = Upstream::new(Settings {
            cache_dir: self.cache_dir.clone(),
            is_offline: self.offline,
            retries: remote.server.retries(),
            plain_http: self.plain_http.clone(),
            terraform: self.terraform.clone(),
            pulumi_schemas: self.pulumi_schemas.as_deref().unwrap_or(RELEASED_SCHEMAS).to_owned(),
            limits: remote.limits,
        });
        Fetcher {
            options: self.clone(),
            remote,
            upstream,
            has_server: OnceCell::new(),
            outage: OnceLock::new(),
            lacks_facts: AtomicBool::new(false),
        }
    }
}

pub struct Fetcher<'s> {
    pub remote: Remote<'s>,
    options: Fetching,
    upstream: Upstream,
    has_server: OnceCell<bool>,
    /// Why the server could not be asked. It is not asked again, since each try may take long.
    outage: OnceLock<String>,
    /// The source of some provider could not be had, which may be otherwise next time.
    lacks_facts: AtomicBool,
}

impl Fetcher<'_> {
    /// Lowest first, with prereleases. If upstream cannot say, those that the server has will do.
    pub async fn versions(&self, origin: &Origin, trust: Trust) -> Result<Vec<String>> {
        let listed = self.upstream.visit(trust).versions(origin).await;
        if listed.is_err()
            && let Some(subject) = origin.subject()
            && self.may_ask_server().await
            && let Ok(Some(stored)) = self.remote.labels(&subject).await
        {
            return Ok(stored);
        }
        listed.with_context(|| format!("cannot list the versions of {origin}"))
    }

    /// Upstream's own list, lowest first.
    pub async fn released_versions(&self, origin: &Origin) -> Result<Vec<String>> {
        let listed = self.upstream.visit(Trust::Known).versions(origin).await;
        listed.with_context(|| format!("cannot list the versions of {origin}"))
    }

    /// What a name means that is written without a version.
    pub async fn origin_named(&self, name: &str) -> Result<Origin> {
        let latest = if name.starts_with("oci://") { name.to_owned() } else { format!("{name}@{LATEST}") };
        let pin = match latest.parse() {
            Ok(reference) => self.pin_for(&reference).await?,
            Err(_) => Pin::named(&latest).context("its name is none that a schema can be fetched by")??,
        };
        // Any version keeps it from asking upstream for the highest.
        Ok(self.settle(&pin.origin.at(Some("0.0.0")), Trust::Known).await?.origin)
    }

    pub fn reads_provider_source(&self) -> bool {
        !self.options.no_provider_source
    }

    pub async fn load(&self, pin: &Pin, trust: Trust) -> Result<Loaded> {
        let load = async {
            let unparsed = self.obtain(pin, trust, Hints::default()).await?;
            self.remote.run(move |budget| unparsed.parse(budget, |_| Ok(Vec::new()))).await?
        };
        load.await.with_context(|| format!("cannot read {pin}"))
    }

    /// It comes with the server's annotations, or else with what a provider's source tells.
    pub async fn obtain(&self, pin: &Pin, trust: Trust, hints: Hints) -> Result<Unparsed> {
        let pin = self.settle(pin, trust).await?;
        let reference = reference_of(&pin);
        if let Some(reference) = &reference
            && let Some(stored) = self.stored(reference).await
        {
            return Ok(stored);
        }
        let mut unparsed = self.fetch(&pin, trust, hints).await?;
        if self.options.fill_server
            && trust == Trust::Known
            && let Some(reference) = &reference
            && let Err(error) = self.fill(reference, &unparsed).await
        {
            progress::note(format_args!("warning: {reference} was not stored on the server: {error:#}"));
        }
        unparsed.not_checked.extend(self.outage.get().cloned().map(NotChecked::StoredVersions));
        Ok(unparsed)
    }

    /// The report on two releases that never change is kept, unless a server may have annotations for them.
    pub async fn remember_report(
        &self,
        pins: [&Pin; 2],
        asked: &str,
        compare: LocalBoxFuture<'_, Result<Report>>,
    ) -> Result<Report> {
        let visit = self.upstream.visit(Trust::Known);
        let ([Some(old), Some(new)], false) =
            (pins.map(|pin| visit.lasting_name(pin)), self.has_server().await)
        else {
            return compare.await;
        };
        let key =
            format!("report {old} {new} {asked} {:?} {}", self.remote.limits, self.reads_provider_source());
        let vacancy = match visit.look_up_derived(&key).await? {
            Lookup::Found(entry) => return Ok(serde_json::from_slice(&entry.bytes)?),
            Lookup::Missing(vacancy) => vacancy,
        };
        let report = compare.await?;
        if !self.lacks_facts.load(Ordering::Relaxed) {
            vacancy.fill(serde_json::to_vec(&report)?.into(), None).await?;
        }
        Ok(report)
    }

    pub async fn settle(&self, pin: &Pin, trust: Trust) -> Result<Pin> {
        let settled = self.upstream.visit(trust).settle(pin).await?;
        if let Some(version) = settled.version.as_ref().filter(|_| settled.version != pin.version) {
            progress::note(format_args!("The latest version of {} is {version}.", pin.origin));
        }
        Ok(settled)
    }

    /// What upstream has for a settled pin, whatever the server has.
    pub async fn fetch(&self, pin: &Pin, trust: Trust, hints: Hints) -> Result<Unparsed> {
        let Fetched { bytes, not_checked } = Box::pin(self.upstream.visit(trust).fetch(pin)).await?;
        let mut unparsed = Unparsed { not_checked, ..Unparsed::new(bytes, hints) };
        match self.source_facts(pin, trust, &unparsed).await {
            Ok(facts) => unparsed.attached.extend(facts),
            Err(error) => {
                let (provider, cause) = (pin.to_string(), format!("{error:#}"));
                unparsed.not_checked.push(NotChecked::ProviderSource { provider, cause });
                self.lacks_facts.store(true, Ordering::Relaxed);
            }
        }
        Ok(unparsed)
    }

    /// Whether a reference means what a server has. It does wherever there is one, unless that is to be filled.
    pub async fn is_left_to_server(&self, reference: &Reference) -> bool {
        self.has_server().await && (!self.options.fill_server || self.stored(reference).await.is_some())
    }

    /// What `namespace/name@version` means to the users of Helm, if they have such a chart, or else of Terraform.
    pub async fn pin_for(&self, Reference { subject, version }: &Reference) -> Result<Pin> {
        let (namespace, name) = subject.as_str().split_once('/').context("a subject has two parts")?;
        let chart = Origin::chart(&format!("@{namespace}"), name)?;
        let is_chart = self.upstream.visit(Trust::Known).is_known_chart(&chart).await?;
        let origin = if is_chart { chart } else { Origin::provider(subject.as_str())? };
        Ok(origin.at(Some(version.as_str())))
    }

    async fn has_server(&self) -> bool {
        *self.has_server.get_or_init(|| self.remote.server.is_there()).await
    }

    async fn may_ask_server(&self) -> bool {
        self.outage.get().is_none() && self.has_server().await
    }

    async fn stored(&self, reference: &Reference) -> Option<Unparsed> {
        if !self.may_ask_server().await {
            return None;
        }
        match self.remote.fetch(reference).await {
            Ok((_, stored)) => return Some(stored),
            Err(error) if Refused::is_not_found(&error) => {}
            Err(error) => _ = self.outage.set(format!("{error:#}")),
        }
        None
    }

    async fn source_facts(&self, pin: &Pin, trust: Trust, dump: &Unparsed) -> Result<Option<Attached>> {
        if self.options.no_provider_source {
            return Ok(None);
        }
        let dump = Unparsed::new(dump.bytes.clone(), dump.hints.clone());
        let read = move |source: &[u8], budget: &Budget| {
            let schema = dump.parse(budget, |_| Ok(Vec::new()))?.schema;
            Ok(serde_json::to_vec(&Annotations::read(source, &schema, budget)?)?)
        };
        let Some(json) = self.upstream.visit(trust).source_facts(pin, read).await? else { return Ok(None) };
        Ok(Some(Attached { source: GO_SOURCE.to_owned(), annotations: serde_json::from_slice(&json)? }))
    }

    async fn fill(&self, reference: &Reference, fetched: &Unparsed) -> Result<()> {
        ensure!(self.may_ask_server().await, "there is no server that answers; name one with --server");
        let server = self.remote.server;
        server
            .send(server.request(Method::PUT, &version_path(reference))?.body(fetched.bytes.clone()))
            .await?;
        self.remote.attach(reference, &fetched.attached).await
    }
}

/// Where a server keeps it. A branch, a digest and a tag that moves have no place there.
pub fn reference_of(Pin { origin, version }: &Pin) -> Option<Reference> {
    let version = version.as_deref()?;
    upstream::release(version)?;
    Reference::new(&origin.subject()?, version).ok()
}
