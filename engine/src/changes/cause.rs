//! A change with its place in a schema, and with the places in users' files that it concerns.

use serde_json::Value;

use super::Change;
use crate::documents::{Unreadable, Usage};
use crate::model::{Affects, EntityId, EntityKind, Path, Severity};
use crate::rules::{Detail, DocumentUnreadable, Rule};

/// Each becomes one finding.
#[derive(Clone, Debug)]
pub struct Cause {
    pub entity: EntityId,
    pub path: Path,
    /// Some of the longer paths at which the same change shows, and the number of all.
    pub other_paths: Vec<Path>,
    pub other_paths_count: u64,
    /// Among modules, the one at fault. A report gives it as the path.
    pub module: Option<String>,
    pub change: Change,
    pub occurrences: Vec<Occurrence>,
    /// Its occurrences each say what follows, so its message need not.
    pub is_brief: bool,
    pub introduced_in: Option<String>,
    pub deprecated_in: Option<String>,
}

/// Causes with the same key get the same fingerprint.
pub type CauseKey = (Rule, EntityId, Path, Option<String>, bool);

/// A place in a user's file.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub file: String,
    pub line: u32,
    pub address: String,
    pub usage: Usage,
    pub severity: Severity,
    pub note: Note,
    /// The files of inputs with which the expressions here come to this.
    pub inputs: Vec<String>,
    /// In a module that was installed, the call that must be upgraded.
    pub installed_by: Option<Box<CallSite>>,
    /// Both are masked already.
    pub value: Option<Value>,
    pub earlier_value: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct CallSite {
    pub address: String,
    pub file: String,
    pub line: u32,
}

/// What is particular to one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    /// What is wrong here, where the cause's own change does not say it.
    pub detail: Option<Box<Detail>>,
    pub remark: Option<&'static str>,
}

impl Cause {
    pub fn new(entity: &EntityId, path: Path, change: Change) -> Self {
        Self {
            entity: entity.clone(),
            path,
            other_paths: Vec::new(),
            other_paths_count: 0,
            module: None,
            change,
            occurrences: Vec::new(),
            is_brief: false,
            introduced_in: None,
            deprecated_in: None,
        }
    }

    /// One about the entity itself.
    pub fn of_entity(entity: &EntityId, detail: impl Into<Detail>) -> Self {
        Self::new(entity, Path::ROOT, Change::new(detail))
    }

    pub fn unreadable(file: &str, unreadable: &Unreadable) -> Self {
        let mut cause =
            Self::of_entity(&EntityId::new(EntityKind::File, file), DocumentUnreadable(unreadable.clone()));
        let line = unreadable.line.unwrap_or(1);
        cause.occurrences.push(Occurrence::new(
            file,
            line,
            String::new(),
            Usage::Declares,
            cause.change.severity,
        ));
        cause
    }

    pub fn rule(&self) -> Rule {
        self.change.rule()
    }

    pub fn key(&self) -> CauseKey {
        (
            self.rule().identity(),
            self.entity.clone(),
            self.path.clone(),
            self.module.clone(),
            self.is_about_output(),
        )
    }

    /// Whether its path is that of a module's output, and not of a variable.
    pub fn is_about_output(&self) -> bool {
        self.entity.kind == EntityKind::Module && self.change.hurts(Affects::References)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.path).chain(&self.other_paths)
    }
}

impl Occurrence {
    pub fn new(file: &str, line: u32, address: String, usage: Usage, severity: Severity) -> Self {
        Self {
            file: file.to_owned(),
            line,
            address,
            usage,
            severity,
            note: Note::default(),
            inputs: Vec::new(),
            installed_by: None,
            value: None,
            earlier_value: None,
        }
    }
}

impl Note {
    pub fn remark(remark: &'static str) -> Self {
        Self { detail: None, remark: Some(remark) }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
