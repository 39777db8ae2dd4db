//! Sends each event to the URLs that the operator names, in order and at least once, signed as Standard Webhooks.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::Utc;
use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect;
use sha2::Sha256;
use url::Url;

use super::events::{POLL, ServerEvent};
use super::{Registry, Result};
use crate::http;
use crate::store::{Digest, EventSearch, Turn};

const SECRET: &str = "SCHEMAGATE_WEBHOOK_SECRET";
const SHORTEST_KEY: usize = 24;
const TIMEOUT: Duration = Duration::from_secs(15);
/// After this, the event that a server was sending when it died is sent again.
const LEASE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Webhooks")]
pub struct WebhookSettings {
    /// A URL that gets each new release, with its verdict and the consumers that it hits
    #[arg(
        long,
        env = "SCHEMAGATE_WEBHOOK",
        value_name = "URL",
        value_delimiter = ' ',
        hide_env_values = true
    )]
    webhook: Vec<String>,
    /// A file that holds the key which signs them, as whsec_ and base64 [default: the key in SCHEMAGATE_WEBHOOK_SECRET]
    #[arg(long, env = "SCHEMAGATE_WEBHOOK_SECRET_FILE", value_name = "FILE")]
    webhook_secret_file: Option<PathBuf>,
}

pub struct Webhook {
    url: Url,
    url_hash: Digest,
    /// Several sign at once while a key is being replaced.
    keys: Vec<Hmac<Sha256>>,
    client: reqwest::Client,
}

impl WebhookSettings {
    /// No error quotes a URL or a key, since either may be secret.
    pub fn read(&self) -> anyhow::Result<Vec<Webhook>> {
        let webhook = |url: &String| {
            let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
            let url = url.context("--webhook takes a URL that starts with https:// or http://")?;
            let client = http::builder().redirect(redirect::Policy::none()).timeout(TIMEOUT).build()?;
            Ok(Webhook {
                url_hash: blake3::hash(url.as_str().as_bytes()).into(),
                url,
                keys: self.keys()?,
                client,
            })
        };
        self.webhook.iter().filter(|url| !url.is_empty()).map(webhook).collect()
    }

    fn keys(&self) -> anyhow::Result<Vec<Hmac<Sha256>>> {
        let secrets = match &self.webhook_secret_file {
            Some(path) => {
                std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?
            }
            None => std::env::var(SECRET).unwrap_or_default(),
        };
        let key = |secret: &str| {
            let bytes = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).ok()?;
            Hmac::new_from_slice(&bytes).ok().filter(|_| bytes.len() >= SHORTEST_KEY)
        };
        let keys: Option<Vec<_>> = secrets.split_whitespace().map(key).collect();
        keys.filter(|keys| !keys.is_empty()).with_context(|| {
            format!(
                "a webhook needs a key of at least {SHORTEST_KEY} bytes to sign with; \
                 make one with: export {SECRET}=whsec_$(openssl rand -base64 32)"
            )
        })
    }
}

impl Webhook {
    async fn send(&self, event: &ServerEvent) -> anyhow::Result<()> {
        // The time keeps it apart from the event of the same id on another server.
        let id = format!("msg_{}_{}", event.id, event.timestamp.timestamp_micros());
        let (now, body) = (Utc::now().timestamp(), serde_json::to_string(event)?);
        let request = self
            .client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-signature", self.signatures(&format!("{id}.{now}.{body}")))
            .header("webhook-id", id)
            .header("webhook-timestamp", now);
        let status = request.body(body).send().await.map_err(reqwest::Error::without_url)?.status();
        ensure!(status.is_success(), "it answered {status}");
        Ok(())
    }

    fn signatures(&self, content: &str) -> String {
        let sign = |key: &Hmac<Sha256>| {
            format!(
                "v1,{}",
                BASE64_STANDARD.encode(key.clone().chain_update(content).finalize().into_bytes())
            )
        };
        Vec::from_iter(self.keys.iter().map(sign)).join(" ")
    }
}

impl Registry {
    /// From now on each gets every event, also those that come while no server that names it runs.
    pub async fn add_webhooks(&self, webhooks: &[Webhook]) -> Result<()> {
        for webhook in webhooks {
            self.store.add_webhook(&webhook.url_hash).await?;
        }
        Ok(())
    }

    /// Runs for as long as the server does.
    pub async fn keep_delivering(&self, webhooks: &[Webhook]) {
        let deliver = async |webhook| {
            loop {
                match self.deliver_next(webhook).await {
                    Ok(true) => continue,
                    Ok(false) => {}
                    Err(error) => tracing::debug!("a webhook is left for later: {error}"),
                }
                tokio::time::sleep(POLL).await;
            }
        };
        join_all(webhooks.iter().map(deliver)).await;
    }

    /// Whether there was an event that it could send.
    async fn deliver_next(&self, webhook: &Webhook) -> Result<bool> {
        let Some(turn) = self.store.take_turn(&webhook.url_hash, LEASE).await? else { return Ok(false) };
        let next = EventSearch { subject: None, after: turn.delivered, limit: 1, newest_first: false };
        let Some(event) = self.events(&next).await?.pop() else { return Ok(false) };
        let (outcome, pause) = match webhook.send(&event).await {
            Ok(()) => (Turn { delivered: event.id, failures: 0 }, Duration::ZERO),
            Err(error) => {
                let doublings = 2u32.saturating_pow(turn.failures.unsigned_abs());
                let (host, pause) =
                    (webhook.url.host_str(), POLL.saturating_mul(doublings).min(LONGEST_PAUSE));
                tracing::warn!(host, "event {} goes to a webhook again in {pause:?}: {error:#}", event.id);
                (Turn { failures: turn.failures.saturating_add(1), ..turn }, pause)
            }
        };
        let result = if pause.is_zero() { "delivered" } else { "failed" };
        metrics::counter!("schemagate_webhook_attempts_total", "result" => result).increment(1);
        self.store.end_turn(&webhook.url_hash, &outcome, pause).await?;
        Ok(pause.is_zero())
    }
}
