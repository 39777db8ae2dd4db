//! PostgreSQL's processes: creating the cluster, starting it, and making sure that it ends with the server.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{Connection, PgConnection};
use tokio::process::{Child, Command};

use super::account::Account;

const ROLE: &str = "schemagate";
/// Only part of the socket's name: nothing listens on TCP.
const PORT: u16 = 5432;
const POLL: Duration = Duration::from_millis(25);
/// Crash recovery replays the log before the first connection is accepted.
const START_TIMEOUT: Duration = Duration::from_secs(300);
const ORPHAN_TIMEOUT: Duration = Duration::from_secs(60);
/// PostgreSQL's "fast" shutdown, which does not wait for clients.
const SHUT_DOWN: Signal = Signal::SIGINT;

pub struct Launcher {
    pub dir: PathBuf,
    pub pgdata: PathBuf,
    pub socket_dir: PathBuf,
    pub bin: PathBuf,
    pub account: Account,
}

pub struct Postmaster {
    process: Child,
    /// Stops PostgreSQL when its pipe from this process closes, as it does even after `kill -9`.
    watchdog: Child,
}

impl Launcher {
    pub fn connect_options(&self) -> PgConnectOptions {
        let options = PgConnectOptions::new_without_pgpass().socket(&self.socket_dir).port(PORT);
        options.username(ROLE).database("postgres").ssl_mode(PgSslMode::Disable)
    }

    pub async fn launch(&self) -> Result<Postmaster> {
        let launch = async {
            let presence = self.take_over().await?;
            if !self.pgdata.exists() {
                self.initialise(&presence).await?;
            }
            self.start(presence).await
        };
        launch.await.map_err(|error| {
            match self.account.obstacle(&self.dir).or_else(|| self.account.obstacle(&self.bin)) {
                Some(obstacle) => anyhow!(obstacle),
                None => error,
            }
        })
    }

    /// Waits until no process of an earlier run is left, and clears what they left behind.
    ///
    /// All of PostgreSQL's processes inherit the returned file as standard input, so its lock is free exactly
    /// when they are gone. A process id cannot tell that: it may be reused, or belong to a zombie.
    async fn take_over(&self) -> Result<File> {
        let path = self.dir.join("postgres.lock");
        let mut presence = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
        let mut recorded = String::new();
        presence.read_to_string(&mut recorded)?;
        let pid_file = self.pgdata.join("postmaster.pid");
        let is_ours =
            || fs::read_to_string(&pid_file).is_ok_and(|text| text.lines().next() == Some(&recorded));

        if presence.try_lock().is_err() {
            tracing::info!("waiting for the PostgreSQL of an earlier run to stop");
            if let (true, Ok(pid)) = (is_ours(), recorded.parse()) {
                // It may be gone already, with only its children left.
                let _ = kill(Pid::from_raw(pid), SHUT_DOWN);
            }
            let deadline = Instant::now() + ORPHAN_TIMEOUT;
            while presence.try_lock().is_err() {
                ensure!(
                    Instant::now() < deadline,
                    "the PostgreSQL of an earlier run still holds {}",
                    path.display()
                );
                tokio::time::sleep(POLL).await;
            }
        }
        // A PostgreSQL that somebody started by hand keeps its files, and makes ours refuse to start.
        if is_ours() {
            fs::remove_file(&pid_file)?;
            let _ = fs::remove_file(self.socket_dir.join(format!(".s.PGSQL.{PORT}.lock")));
        }
        Ok(presence)
    }

    /// Builds the cluster aside and renames it, so that an interrupted first start leaves nothing half made.
    async fn initialise(&self, presence: &File) -> Result<()> {
        let unfinished = self.pgdata.with_extension("new");
        if unfinished.exists() {
            fs::remove_dir_all(&unfinished)?;
        }
        self.account.make_private_dir(&unfinished)?;
        let output = (self.account.command(&self.bin.join("initdb")))
            .args([
                "--auth=trust",
                "--encoding=UTF8",
                "--locale=C",
                "--data-checksums",
                "--username",
                ROLE,
                "--pgdata",
            ])
            .arg(&unfinished)
            .stdin(presence.try_clone()?)
            .output()
            .await
            .context("cannot run initdb")?;
        ensure!(output.status.success(), "initdb failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        fs::rename(&unfinished, &self.pgdata)?;
        Ok(File::open(&self.dir)?.sync_all()?)
    }

    async fn start(&self, mut presence: File) -> Result<Postmaster> {
        let log_path = self.dir.join("postgres.log");
        let log = File::options().append(true).create(true).open(&log_path)?;
        let log_start = log.metadata()?.len();
        let socket_dir = self.socket_dir.to_string_lossy().replace('"', "\"\"");
        let process = (self.account.command(&self.bin.join("postgres")))
            .arg("-D")
            .arg(&self.pgdata)
            .args(["-p", &PORT.to_string(), "-k", &format!("\"{socket_dir}\"")])
            .args(["-c", "listen_addresses=", "-c", "fsync=on", "-c", "log_checkpoints=off"])
            .stdin(presence.try_clone()?)
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()
            .context("cannot run postgres")?;
        let pid = process.id().context("PostgreSQL ended at once")?.to_string();
        let watchdog = Command::new("/bin/sh")
            .args(["-c", r#"read -r _; kill -INT "$0""#, &pid])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        presence.set_len(0)?;
        presence.rewind()?;
        presence.write_all(pid.as_bytes())?;
        presence.sync_all()?;

        let mut postmaster = Postmaster { process, watchdog };
        tokio::select! {
            ready = self.ready() => ready.map(|()| postmaster),
            () = postmaster.exited() => {
                let log = fs::read(&log_path)?;
                bail!("PostgreSQL did not start: {}", String::from_utf8_lossy(log.get(log_start as usize..).unwrap_or(&log)).trim())
            }
        }
    }

    async fn ready(&self) -> Result<()> {
        let deadline = Instant::now() + START_TIMEOUT;
        loop {
            match PgConnection::connect_with(&self.connect_options()).await {
                Ok(connection) => return Ok(connection.close().await?),
                Err(error) if Instant::now() > deadline => {
                    return Err(error).context("PostgreSQL accepts no connection");
                }
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    }
}

impl Postmaster {
    pub async fn exited(&mut self) {
        let _ = self.process.wait().await;
        // The process id is free for reuse now, so the watchdog must never fire.
        let _ = self.watchdog.kill().await;
    }

    pub async fn shut_down(mut self) {
        if let Some(pid) = self.process.id() {
            let _ = kill(Pid::from_raw(pid.cast_signed()), SHUT_DOWN);
        }
        self.exited().await;
    }
}
