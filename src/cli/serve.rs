//! `serve`: the database, then the API, until a signal comes.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use schemagate_engine::budget::Limits;
use sqlx::postgres::PgConnectOptions;
use tokio::net::TcpListener;

use tokio::sync::watch;
use tracing_subscriber::EnvFilter;

use super::database::Database;
use super::{demo, terminal};
use crate::access::Identity;
use crate::registry::{self, Registry, Webhook, WebhookSettings};
use crate::store::Store;
use crate::{api, dashboard};

/// How long requests in flight get to finish after a signal.
const GRACE: Duration = Duration::from_secs(15);
const ADMIN_TOKEN: &str = "SCHEMAGATE_ADMIN_TOKEN";

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "SCHEMAGATE_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    listen: String,
    /// A file that holds the first admin token [default: the token in SCHEMAGATE_ADMIN_TOKEN, if any]
    #[arg(long, env = "SCHEMAGATE_ADMIN_TOKEN_FILE", value_name = "FILE")]
    admin_token_file: Option<PathBuf>,
    /// Write the log as lines of JSON
    #[arg(long, env = "SCHEMAGATE_LOG_JSON")]
    log_json: bool,
    /// Load example schemas, and print requests to try
    #[arg(long)]
    demo: bool,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    http: api::Settings,
    #[command(flatten)]
    registry: registry::Settings,
    #[command(flatten)]
    webhooks: WebhookSettings,
}

impl Serve {
    pub async fn run(self, limits: Limits) -> Result<()> {
        self.start_log();
        // Huge pages make a short command quicker, but would keep a server's freed memory resident.
        #[cfg(target_os = "linux")]
        let _ = nix::sys::prctl::set_thp_disable(true);
        let (stopping, webhooks) = (stop_signal()?, self.webhooks.read()?);
        let addresses: Vec<SocketAddr> =
            tokio::net::lookup_host(&self.listen).await.with_context(|| self.cannot_listen())?.collect();
        // Binding first makes a taken port fail at once. Beyond loopback, the database has to say whether tokens exist.
        let may_listen =
            self.http.allow_unauthenticated || addresses.iter().all(|address| address.ip().is_loopback());
        let listener = if may_listen { Some(self.bind(&addresses).await?) } else { None };

        let database = tokio::select! {
            database = self.database.start() => database?,
            () = stopped(stopping.clone()) => return Ok(()),
        };
        let serve = async {
            let registry = tokio::select! {
                registry = self.open(database.options.clone(), limits) => registry?,
                () = stopped(stopping.clone()) => return Ok(()),
            };
            let listener = match listener {
                Some(listener) => listener,
                None => self.bind_with_tokens(&addresses, &registry).await?,
            };
            registry.add_webhooks(&webhooks).await?;
            self.serve(listener, registry, &webhooks, stopping).await
        };
        let served = serve.await;
        database.stop().await;
        served
    }

    fn start_log(&self) {
        let filter =
            EnvFilter::try_from_env("SCHEMAGATE_LOG").unwrap_or_else(|_| EnvFilter::new("info,sqlx=error"));
        let log =
            tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
        if self.log_json {
            log.json().with_span_list(false).init();
        } else {
            log.with_ansi(std::io::stderr().is_terminal()).init();
        }
        // A panic's message may quote a user's document, so only its place is logged.
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(ToString::to_string), "panicked")
        }));
    }

    fn cannot_listen(&self) -> String {
        format!("cannot listen on {}", self.listen)
    }

    async fn bind(&self, addresses: &[SocketAddr]) -> Result<TcpListener> {
        TcpListener::bind(addresses).await.with_context(|| self.cannot_listen())
    }

    async fn bind_with_tokens(&self, addresses: &[SocketAddr], registry: &Registry) -> Result<TcpListener> {
        ensure!(
            registry.authenticate(None).await?.caller().identity != Identity::Local,
            "{} is not a loopback address, and no token exists; set {ADMIN_TOKEN}, or pass --allow-unauthenticated if anyone may do anything",
            self.listen
        );
        self.bind(addresses).await
    }

    async fn open(&self, database: PgConnectOptions, limits: Limits) -> Result<Registry> {
        let store = Store::open(database).await.context("cannot open the database")?;
        let registry = Registry::open(store, self.registry.clone(), limits).await?;
        let secret = match &self.admin_token_file {
            Some(path) => Some(
                std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?,
            ),
            None => std::env::var(ADMIN_TOKEN).ok().filter(|secret| !secret.is_empty()),
        };
        if let Some(secret) = secret {
            registry.bootstrap(secret.trim()).await?;
        }
        Ok(registry)
    }

    async fn serve(
        &self,
        listener: TcpListener,
        registry: Registry,
        webhooks: &[Webhook],
        stopping: watch::Receiver<bool>,
    ) -> Result<()> {
        let url = format!("http://{}", listener.local_addr()?);
        let mut greeting = format!(
            "schemagate is listening on {url} (the dashboard; API documentation is at {url}/docs/)\n"
        );
        if self.demo {
            greeting += &demo::load(&registry, &url).await?;
        }
        terminal::print(greeting)?;

        let server = api::serve(
            listener,
            registry.clone(),
            self.http.clone(),
            dashboard::pages(),
            stopped(stopping.clone()),
        );
        let out_of_patience = async {
            let background =
                async { tokio::join!(registry.keep_announcing(), registry.keep_delivering(webhooks)) };
            tokio::select! {
                _ = background => {}
                () = stopped(stopping) => {}
            }
            tokio::time::sleep(GRACE).await;
        };
        let has_finished = tokio::select! {
            () = server => true,
            () = out_of_patience => false,
        };
        if has_finished {
            registry.close().await;
        } else {
            tracing::warn!("stopping with requests still in flight");
        }
        Ok(())
    }
}

/// Turns true at SIGTERM or SIGINT, or at what Windows has in their place.
fn stop_signal() -> Result<watch::Receiver<bool>> {
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?)
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::windows::{ctrl_c, ctrl_shutdown};
        (ctrl_shutdown()?, ctrl_c()?)
    };
    let (stop, stopping) = watch::channel(false);
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        stop.send_replace(true);
    });
    Ok(stopping)
}

async fn stopped(mut stopping: watch::Receiver<bool>) {
    // The sender goes away only after it has sent, or with the runtime.
    let _ = stopping.wait_for(|&stop| stop).await;
}
