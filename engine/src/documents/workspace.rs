//! What a set of users' files holds.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Caller, FieldUse, FormerName, Instance, Position, Program, Read, Selector, Text, decode};
use crate::budget::Budget;
use crate::read::File;

#[derive(Default)]
pub struct Workspace {
    pub files: Vec<ReadFile>,
    pub instances: Vec<Instance>,
    pub reads: Vec<Read>,
    /// By the present address, latest first.
    pub former_names: HashMap<String, Vec<FormerName>>,
    pub field_uses: Vec<FieldUse>,
    /// Where the schema is a module, the root modules that call it, and the calls that were taken for another's.
    pub callers: Vec<Caller>,
    pub skipped_calls: BTreeSet<String>,
    /// The addresses of the modules that are called, and whose code is not among the files.
    pub absent_modules: Vec<String>,
    /// Where the format's own tool puts such modules.
    pub modules_installed_in: &'static str,
    /// By the index of each file that was installed there.
    pub installed_by: HashMap<u32, InstallingCall>,
    /// There is one if the expressions of instances can be evaluated.
    pub program: Option<Box<dyn Program>>,
}

/// The call in users' own code that brings in a module of someone else's.
#[derive(Clone)]
pub struct InstallingCall {
    pub address: String,
    pub at: Position,
}

/// A file, and what it turned out to be.
pub struct ReadFile {
    pub name: String,
    /// It came with a folder.
    pub is_found: bool,
    pub recognised: Recognised,
}

pub type Recognised = Result<&'static DocumentKind, Unreadable>;

/// A kind of users' file. Each format declares its own.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DocumentKind {
    pub name: &'static str,
    /// What a check of such a file leaves open,
    pub blind_spot: Option<&'static str>,
    /// unless a file of one of the kinds with these names comes with it.
    pub completed_by: &'static [&'static str],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unreadable {
    pub line: Option<u32>,
    pub cause: String,
    /// Nothing is wrong with it, except that it is no document of this format.
    pub is_other_kind: bool,
}

impl Workspace {
    /// Has `read` add what each file holds. A file that cannot be read does not stop the others.
    pub fn read(
        files: &[File],
        budget: &Budget,
        mut read: impl FnMut(&str, &Text, &mut Self) -> Recognised,
    ) -> Self {
        let mut workspace = Self::default();
        for (file, index) in files.iter().zip(0..) {
            let recognised = decode(&file.bytes, budget)
                .and_then(|content| read(&file.name, &Text::new(&content, index), &mut workspace));
            workspace.files.push(ReadFile { name: file.name.clone(), is_found: file.is_found, recognised });
        }
        workspace
    }

    /// Every entity that the documents name, with repeats.
    pub fn selectors(&self) -> impl Iterator<Item = Selector> {
        let read = self.reads.iter().map(|read| Selector::Entity(read.entity.clone()));
        let used = self.field_uses.iter().map(|used| used.selector.clone());
        self.instances.iter().map(|instance| instance.selector.clone()).chain(read).chain(used)
    }
}

impl DocumentKind {
    /// One that shows all that a check needs.
    pub const fn complete(name: &'static str) -> Self {
        Self { name, blind_spot: None, completed_by: &[] }
    }
}

impl Unreadable {
    pub const REPEATED_KEY: &str = "a key appears twice, so either value could be meant";

    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), is_other_kind: false }
    }

    /// In a folder, such a file is skipped.
    pub fn other_kind(position: Option<Position>, cause: impl Into<String>) -> Self {
        Self { line: position.map(|position| position.line), cause: cause.into(), is_other_kind: true }
    }

    pub fn at(position: Position, cause: impl Into<String>) -> Self {
        Self { line: Some(position.line), cause: cause.into(), is_other_kind: false }
    }
}
