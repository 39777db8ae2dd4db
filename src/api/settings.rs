//! How the server faces its clients.

use std::sync::Arc;

use axum::http::{Extensions, HeaderValue};
use url::Url;

use super::{Problem, Result};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "HTTP")]
#[group(id = "http")]
pub struct Settings {
    /// Listen beyond loopback though no token exists, so that anyone who reaches the server can do anything
    #[arg(long, env = "SCHEMAGATE_ALLOW_UNAUTHENTICATED")]
    pub allow_unauthenticated: bool,
    /// The address under which people reach the server, for links and behind a proxy
    #[arg(long, env = "SCHEMAGATE_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<Url>,
    /// An origin whose pages may call the API, such as https://portal.example.com
    #[arg(long, env = "SCHEMAGATE_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    pub cors_origin: Vec<HeaderValue>,
    /// Requests a second for each token or address; 0 turns the limit off
    #[arg(long, env = "SCHEMAGATE_RATE_LIMIT", value_name = "COUNT", default_value_t = 500)]
    pub rate_limit: u32,
    /// Files in one request
    #[arg(long, env = "SCHEMAGATE_MAX_FILES", value_name = "COUNT", default_value_t = 20_000)]
    pub max_files: usize,
    /// The size of one report
    #[arg(long, env = "SCHEMAGATE_MAX_REPORT_MIB", value_name = "MIB", default_value_t = 64)]
    pub max_report_mib: u32,
    /// Memory for all uploads that arrive or wait; more gets a 503
    #[arg(long, env = "SCHEMAGATE_UPLOAD_MEMORY_MIB", value_name = "MIB", default_value_t = 1024)]
    pub upload_memory_mib: u32,
    /// How long an upload may send nothing, and a connection take over its headers
    #[arg(long, env = "SCHEMAGATE_STALL_SECONDS", value_name = "COUNT", default_value_t = 30)]
    pub stall_seconds: u64,
    /// How long a request may take in all
    #[arg(long, env = "SCHEMAGATE_REQUEST_SECONDS", value_name = "COUNT", default_value_t = 600)]
    pub request_seconds: u64,
}

impl Settings {
    /// As the guard has put them on a request.
    pub fn of(extensions: &Extensions) -> Result<&Self> {
        extensions.get::<Arc<Self>>().map(Arc::as_ref).ok_or_else(Problem::internal)
    }
}

fn origin(text: &str) -> anyhow::Result<HeaderValue> {
    let url = Url::parse(text)?;
    anyhow::ensure!(url.origin().is_tuple(), "an origin is a scheme and a host");
    Ok(url.origin().ascii_serialization().parse()?)
}
