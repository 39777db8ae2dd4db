//! Running the user's own tools: with no shell and no terminal, for a bounded time, and with bounded output.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use schemagate_engine::budget::Limits;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use crate::progress;

const LONGEST_RUN: Duration = Duration::from_secs(30 * 60);

pub struct Ran {
    pub is_success: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} was not found")]
pub struct NotInstalled(String);

#[derive(Debug, thiserror::Error)]
#[error("it gives more than the limit of {0} MiB (--max-file-mib)")]
pub struct TooMuchOutput(u32);

/// `dir` is never the user's checkout, whose files could configure the tool.
pub fn command(program: impl AsRef<OsStr>, dir: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(dir).env_remove("SCHEMAGATE_TOKEN").kill_on_drop(true);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub async fn run(command: &mut Command, doing: &str, limits: Limits) -> Result<Ran> {
    let name = command.as_std().get_program().display().to_string();
    let mut child = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(NotInstalled(name).into()),
        spawned => spawned.with_context(|| format!("cannot run {name}"))?,
    };
    let finish = async {
        let (stdout, stderr) =
            tokio::try_join!(read_all(child.stdout.take(), limits), read_all(child.stderr.take(), limits))?;
        let stderr = String::from_utf8_lossy(&stderr).trim().to_owned();
        anyhow::Ok(Ran { is_success: child.wait().await?.success(), stdout, stderr })
    };
    progress::during(&progress::spinner(doing), tokio::time::timeout(LONGEST_RUN, Box::pin(finish)))
        .await
        .map_err(|_| anyhow!("{name} did not finish in {} minutes", LONGEST_RUN.as_secs() / 60))?
        .with_context(|| format!("cannot run {name}"))
}

async fn read_all(pipe: Option<impl AsyncRead + Unpin>, limits: Limits) -> Result<Vec<u8>> {
    let (most, mut bytes) = (limits.max_file_bytes(), Vec::new());
    pipe.context("its output is closed")?.take(most as u64 + 1).read_to_end(&mut bytes).await?;
    ensure!(bytes.len() <= most, TooMuchOutput(limits.max_file_mib));
    Ok(bytes)
}

impl Ran {
    /// `what` names the command.
    pub fn output(self, what: &str) -> Result<Vec<u8>> {
        ensure!(self.is_success, "`{what}` failed: {}", self.stderr);
        Ok(self.stdout)
    }
}
