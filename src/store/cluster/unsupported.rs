//! Takes the private cluster's place where there are no unix sockets, accounts and signals to run it with.

use anyhow::{Result, bail};
use sqlx::postgres::PgConnectOptions;

#[derive(clap::Args)]
pub struct Settings {}

/// There is never one.
pub enum Cluster {}

impl Cluster {
    pub async fn start(_: &Settings) -> Result<Self> {
        bail!("on this system schemagate brings no PostgreSQL of its own; set DATABASE_URL")
    }

    pub fn connect_options(&self) -> PgConnectOptions {
        match *self {}
    }

    pub async fn stop(self) {
        match self {}
    }
}
