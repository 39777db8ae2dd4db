//! The one HTTP client, for the command line and for fetching a portable PostgreSQL.

use std::time::Duration;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// As long as a server works on one request by default.
const READ_TIMEOUT: Duration = Duration::from_secs(600);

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
