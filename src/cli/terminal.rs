//! Standard output and the progress line.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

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

pub fn print(text: impl Display) -> Result<()> {
    print_with(|out| write!(out, "{text}"))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print_with(|out| write_json(out, value))
}

/// Styles reach only a terminal. A reader that leaves early, as `head` does, is no error.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(anstream::stdout().lock(), write) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    write(&mut out)?;
    out.flush()
}

/// Piece by piece, since a report may be larger than the files that it is about.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(InertJson(&mut out), value)?;
    writeln!(out)?;
    out.flush()
}

/// It relies on serde_json, which cuts a string into pieces only at its escapes.
struct InertJson<W>(W);

impl<W: Write> Write for InertJson<W> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.write_all(piece).map(|()| piece.len())
    }

    #[inline]
    fn write_all(&mut self, piece: &[u8]) -> io::Result<()> {
        if piece.contains(&b'#') {
            return self.0.write_all(inert_json(&String::from_utf8_lossy(piece)).as_bytes());
        }
        self.0.write_all(piece)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn json_holds_no_command_for_a_runner_and_keeps_its_meaning() {
        let value = json!({"##[error]": ["é##[a]\n###[b]", format!("{}[", "#".repeat(100_000))]});
        let mut written = Vec::new();
        write_json(&mut written, &value).unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&written).unwrap(), value);
        assert!(!String::from_utf8(written).unwrap().contains("##["));
    }
}
