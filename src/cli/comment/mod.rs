//! `--comment`: keeps one comment on a pull request up to date with the report.

mod forge;
mod thread;

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use self::forge::Forge;
pub use self::forge::files_url;
use self::thread::Thread;
use crate::render::Inert;

#[derive(clap::Args)]
#[command(next_help_heading = "Pull request")]
pub struct Comment {
    /// Post the report on the pull request, and on later runs update that comment
    #[arg(long = "comment", value_name = "FORGE")]
    forge: Option<Forge>,
    /// Tells this comment from that of another check on the same pull request
    #[arg(long, value_name = "NAME", default_value = "report", requires = "forge")]
    comment_key: String,
    /// The number of the pull or merge request [default: the one that the CI job runs for]
    #[arg(long, value_name = "NUMBER", requires = "forge")]
    pull_request: Option<u64>,
}

/// Whether a report is worth a comment where there is none yet. One that is there is always brought up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    News,
    NothingToSay,
}

impl Comment {
    /// The verdict stands without its comment, so a failure here is a warning and leaves the exit status alone.
    pub async fn post(&self, markdown: impl FnOnce() -> String, occasion: Occasion) {
        let Some(forge) = self.forge else { return };
        let markdown = markdown();
        let Err(error) = self.try_post(forge, &markdown, occasion).await else { return };
        let instead = match add_to_job_summary(&markdown) {
            Ok(true) => "; the report is in the job summary instead".to_owned(),
            Ok(false) => String::new(),
            Err(error) => format!("; {error:#}"),
        };
        anstream::eprintln!("warning: {}", Inert(&format!("no comment was posted: {error:#}{instead}")));
    }

    async fn try_post(&self, forge: Forge, markdown: &str, occasion: Occasion) -> Result<()> {
        let key = utf8_percent_encode(&self.comment_key, NON_ALPHANUMERIC);
        let thread = Thread::new(forge, forge.address(self.pull_request)?)?;
        thread.keep(&format!("<!-- schemagate: {key} -->"), markdown, occasion).await
    }
}

/// Says whether the job has a summary, as those of GitHub Actions do.
fn add_to_job_summary(markdown: &str) -> Result<bool> {
    let Some(path) = forge::variable("GITHUB_STEP_SUMMARY") else { return Ok(false) };
    let summary = OpenOptions::new().create(true).append(true).open(&path);
    summary
        .and_then(|mut summary| summary.write_all(markdown.as_bytes()))
        .with_context(|| format!("cannot write the job summary {path}"))?;
    Ok(true)
}
