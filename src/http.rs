//! The one HTTP client, for the command line and for fetching a portable PostgreSQL.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// As long as a server works on one request by default.
const READ_TIMEOUT: Duration = Duration::from_secs(600);

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// How long to wait before each retry.
pub fn pauses(retries: u32) -> impl Iterator<Item = Duration> {
    (0..retries).map(|attempt| FIRST_PAUSE.saturating_mul(2u32.saturating_pow(attempt)).min(LONGEST_PAUSE))
}

/// Whether the same request may get another answer later.
pub fn is_passing(status: StatusCode) -> bool {
    matches!(status.as_u16(), 429 | 502..=504)
}

/// The pause that an answer asks for, in seconds or by a date.
pub fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let asked = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until_date = || (DateTime::parse_from_rfc2822(asked).ok()?.to_utc() - Utc::now()).to_std().ok();
    Some(asked.parse().ok().map(Duration::from_secs).or_else(until_date)?.min(LONGEST_PAUSE))
}

pub fn client() -> reqwest::Result<reqwest::Client> {
    builder().build()
}

pub fn builder() -> reqwest::ClientBuilder {
    // The only failure is that a provider is installed already, which is as good.
    #[expect(deprecated, reason = "sqlx uses ring, and a second provider would double the TLS code")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("schemagate/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
}
