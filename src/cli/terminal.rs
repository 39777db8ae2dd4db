//! Standard output and the progress line.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::Result;
use serde::Serialize;

pub use crate::progress::spinner as progress;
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
    match write!(anstream::stdout().lock(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn pretty_json(value: &impl Serialize) -> Result<String> {
    Ok(inert_json(&(serde_json::to_string_pretty(value)? + "\n")))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(pretty_json(value)?)
}
