//! Standard output and the progress line.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::render::inert_json;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    Text,
    Json,
}

impl Output {
    pub fn print(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self == Self::Json { print_json(value) } else { print(text) }
    }
}

/// Styles reach only a terminal. A reader that leaves early, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match anstream::stdout().write_all(text.to_string().as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn pretty_json(value: &impl Serialize) -> Result<String> {
    Ok(inert_json(&serde_json::to_string_pretty(value)?) + "\n")
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(pretty_json(value)?)
}

/// A spinner on standard error, shown only on a terminal and gone when dropped.
pub fn progress(message: impl Into<String>) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
    let spinner = ProgressBar::new_spinner()
        .with_style(style)
        .with_message(message.into())
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
