//! `serve`: the database, then the API, until a signal comes.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use sqlx::postgres::PgConnectOptions;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing_subscriber::EnvFilter;

use super::{demo, terminal};
use crate::api;
use crate::registry::Registry;
use crate::store::Store;
use crate::store::cluster::{self, Cluster};

/// How long requests in flight get to finish after a signal.
const GRACE: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on
    #[arg(long, env = "SCHEMAGATE_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Allow an address other than loopback, where anyone who reaches it can read and publish
    #[arg(long, env = "SCHEMAGATE_ALLOW_UNAUTHENTICATED")]
    allow_unauthenticated: bool,
    /// An outside PostgreSQL to use instead of the private one
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// Load example schemas, and print requests to try
    #[arg(long)]
    demo: bool,
    #[command(flatten)]
    cluster: cluster::Settings,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let filter =
            EnvFilter::try_from_env("SCHEMAGATE_LOG").unwrap_or_else(|_| EnvFilter::new("info,sqlx=error"));
        let log =
            tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
        log.with_ansi(std::io::stderr().is_terminal()).init();
        let stopping = stop_signal()?;
        // Binding first makes a taken port fail at once, before a database is started for nothing.
        let listener = self.bind().await?;

        if let Some(url) = self.database_url.as_deref().filter(|url| !url.is_empty()) {
            ensure!(
                url.starts_with("postgres://") || url.starts_with("postgresql://"),
                "DATABASE_URL must start with postgres://"
            );
            return self.serve(listener, url.parse().context("DATABASE_URL is not valid")?, stopping).await;
        }
        let cluster = tokio::select! {
            cluster = Cluster::start(&self.cluster) => cluster?,
            () = stopped(stopping.clone()) => return Ok(()),
        };
        let served = self.serve(listener, cluster.connect_options(), stopping).await;
        cluster.stop().await;
        served
    }

    async fn bind(&self) -> Result<TcpListener> {
        let cannot_listen = || format!("cannot listen on {}", self.listen);
        let addresses: Vec<SocketAddr> =
            tokio::net::lookup_host(&self.listen).await.with_context(cannot_listen)?.collect();
        ensure!(
            self.allow_unauthenticated || addresses.iter().all(|address| address.ip().is_loopback()),
            "{} is not a loopback address, and the server asks for no credentials; pass --allow-unauthenticated if that is what you want",
            self.listen
        );
        TcpListener::bind(addresses.as_slice()).await.with_context(cannot_listen)
    }

    async fn serve(
        &self,
        listener: TcpListener,
        database: PgConnectOptions,
        stopping: watch::Receiver<bool>,
    ) -> Result<()> {
        let store = tokio::select! {
            store = Store::open(database) => store.map_err(|error| anyhow!("cannot open the database: {error}"))?,
            () = stopped(stopping.clone()) => return Ok(()),
        };
        let registry = Arc::new(Registry::open(store).await?);
        let url = format!("http://{}", listener.local_addr()?);
        let mut greeting = format!("schemagate is listening on {url} (API documentation: {url}/docs/)\n");
        if self.demo {
            greeting += &demo::load(&registry, &url).await?;
        }
        terminal::print(greeting)?;

        let server = axum::serve(listener, api::router(Arc::clone(&registry)))
            .with_graceful_shutdown(stopped(stopping.clone()));
        let out_of_patience = async {
            stopped(stopping).await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = server => {
                served?;
                registry.close().await;
            }
            () = out_of_patience => tracing::warn!("stopping with requests still in flight"),
        }
        Ok(())
    }
}

/// Turns true at SIGTERM or SIGINT.
fn stop_signal() -> Result<watch::Receiver<bool>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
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
