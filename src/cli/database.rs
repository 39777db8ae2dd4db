//! The database that a command works on, and `export` and `import`.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sqlx::postgres::PgConnectOptions;

use super::terminal;
use crate::store::archive;
use crate::store::cluster::{self, Cluster};

#[derive(clap::Args)]
pub struct Database {
    /// An outside PostgreSQL to use instead of the private one
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    #[command(flatten)]
    cluster: cluster::Settings,
}

/// A database that can be reached until this is stopped.
pub struct Running {
    pub options: PgConnectOptions,
    cluster: Option<Cluster>,
}

impl Database {
    pub async fn start(&self) -> Result<Running> {
        if let Some(url) = self.database_url.as_deref().filter(|url| !url.is_empty()) {
            ensure!(
                url.starts_with("postgres://") || url.starts_with("postgresql://"),
                "DATABASE_URL must start with postgres://"
            );
            return Ok(Running { options: url.parse().context("DATABASE_URL is not valid")?, cluster: None });
        }
        let cluster = Cluster::start(&self.cluster).await?;
        Ok(Running { options: cluster.connect_options(), cluster: Some(cluster) })
    }
}

impl Running {
    pub async fn stop(self) {
        if let Some(cluster) = self.cluster {
            cluster.stop().await;
        }
    }
}

#[derive(clap::Args)]
pub struct Transfer {
    /// The archive, a tar file
    file: PathBuf,
    #[command(flatten)]
    database: Database,
}

impl Transfer {
    /// The file appears only once it is whole, and never in place of another.
    pub async fn export(self) -> Result<()> {
        let cannot_write = || format!("cannot write {}", self.file.display());
        ensure!(!self.file.exists(), "{} exists; give a new file", self.file.display());
        let dir = self.file.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let partial = tempfile::NamedTempFile::new_in(dir).with_context(cannot_write)?;
        let database = self.database.start().await?;
        let exported = archive::export(&database.options, BufWriter::new(partial.as_file())).await;
        database.stop().await;
        let sources = exported?.sources;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(&self.file).with_context(cannot_write)?;
        terminal::print(format!(
            "Exported everything, with {sources} verified sources, to {}.\n",
            self.file.display()
        ))
    }

    pub async fn import(self) -> Result<()> {
        let cannot_import = || format!("cannot import {}", self.file.display());
        let file = File::open(&self.file).with_context(cannot_import)?;
        let database = self.database.start().await?;
        let imported = archive::import(&database.options, BufReader::new(file)).await;
        database.stop().await;
        terminal::print(format!(
            "Imported everything, with {} verified sources.\n",
            imported.with_context(cannot_import)?.sources
        ))
    }
}
