//! A migration for the terminal: the edits to each file, and then what is left.

use std::fmt::{self, Display};

use schemagate_engine::use_cases::{Migrated, Migration};

use super::text::{BOLD, Inert, Text};

pub struct MigrationText<'a> {
    pub migration: &'a Migration,
    pub is_written: bool,
}

impl Display for MigrationText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Migration { documents, remaining } = self.migration;
        for Migrated { file, edits, content, patch } in
            documents.iter().filter(|document| !document.edits.is_empty())
        {
            let state = match (content, self.is_written) {
                (Some(_), true) => "rewritten",
                (Some(_), false) => "not written; pass --write or --out",
                (None, _) => "make these edits by hand",
            };
            writeln!(f, "{BOLD}{}{BOLD:#} ({state})", Inert(file))?;
            for edit in edits {
                let to = edit.to.as_ref().map(|to| format!(" -> {to}")).unwrap_or_default();
                let loss = if edit.loses_value { " (a value is lost)" } else { "" };
                writeln!(
                    f,
                    "  {:>5}  {:17}  {}{}{loss}",
                    edit.line,
                    edit.detail.map_or_else(|| edit.action.to_string(), |detail| detail.to_string()),
                    Inert(&edit.address),
                    Inert(&to)
                )?;
            }
            writeln!(f)?;
            if !self.is_written
                && let Some(patch) = patch
            {
                patch.lines().try_for_each(|line| writeln!(f, "{}", Inert(line)))?;
                writeln!(f)?;
            }
        }
        if documents.iter().all(|document| document.edits.is_empty()) {
            writeln!(f, "There is no edit that is sure.\n")?;
        }
        if !remaining.findings.is_empty() {
            writeln!(f, "{BOLD}Left to a person, once the edits are made:{BOLD:#}\n")?;
        }
        Text(remaining).fmt(f)
    }
}
