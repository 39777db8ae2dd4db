//! Users' own files: states, code, manifests and configs, read into instances of a schema's entities.
//!
//! They hold secrets, so nothing here can be printed, and no error quotes them.

mod config;
mod json;
mod manifests;
mod pulumi;
mod source;
pub mod terraform;
mod tree;
mod yaml;

use std::ops::Range;

use bytes::Bytes;

pub use source::{Text, decode};
pub use tree::{Data, Form, Found, Position, Site, Tree};

use crate::formats::Format;
use crate::model::{EntityId, EntityKind, Key, Name, Path};
use crate::report::{DocumentKind, Finding, Location, Rule, Severity, Usage};

#[derive(Clone)]
pub struct File {
    /// Only a name: nothing is ever opened by it.
    pub name: String,
    pub bytes: Bytes,
}

/// What a set of files holds.
#[derive(Default)]
pub struct Workspace {
    /// Each file's name, and what it turned out to be.
    pub files: Vec<(String, Result<DocumentKind, Unreadable>)>,
    pub instances: Vec<Instance>,
    pub reads: Vec<Read>,
    /// The addresses of the modules that are called, and whose code is not among the files.
    pub absent_modules: Vec<String>,
}

#[derive(Clone)]
pub struct Unreadable {
    pub line: Option<u32>,
    pub cause: String,
}

/// One resource, object or config.
pub struct Instance {
    pub selector: Selector,
    /// Whose entity it is, where the document says so.
    pub owner: Option<Owner>,
    pub role: Role,
    /// What its users call it.
    pub address: String,
    /// What it has in common with the same thing in another document.
    pub identity: String,
    pub value: Tree,
}

/// How a document names an entity.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selector {
    Entity(EntityId),
    Object { api_version: Name, kind: Name },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// `name`, `namespace/name` or `host/namespace/name`, in lower case.
    pub address: Name,
    pub at: Position,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// What a person wrote.
    Written,
    /// A tool's record of what a person wrote, with things added and left out.
    Recorded,
    /// State that is decoded strictly.
    Saved { version: Option<u64> },
    /// Outputs that are kept, and never decoded.
    Returned,
    /// What the inputs will be once a plan is applied.
    Planned,
}

/// An expression that reads from an entity.
pub struct Read {
    pub entity: EntityId,
    pub owner: Option<Owner>,
    /// The instance that is read.
    pub address: String,
    pub accesses: Vec<Access>,
    pub purpose: Purpose,
    pub detour: Option<Detour>,
    pub at: Position,
}

/// A read starts from a name that stands for another reference.
#[derive(Clone, Copy)]
pub struct Detour {
    /// How many of the last accesses it adds to that reference.
    pub own: usize,
    /// An error is caught, which that of a direct reference never is.
    pub is_tried: bool,
}

#[derive(Clone)]
pub struct Access {
    /// None for a splat, and for an index that is not known.
    pub key: Option<Key>,
    pub operator: Operator,
    /// Where it is written, if that text can be edited.
    pub span: Option<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Dot,
    Index,
    /// Every item, or any one, of whatever collection.
    Splat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Value,
    /// It is shown as an output that is not marked as sensitive.
    PlainOutput,
    /// Its items become the keys of instances.
    Keys,
    /// It names an input whose changes are ignored.
    Ignored,
}

impl Workspace {
    /// Reads the documents that go with schemas of `format`. A file that cannot be read does not stop the others.
    pub fn read(files: &[File], format: Format) -> Self {
        let mut workspace = Self::default();
        let mut code = terraform::Sources::default();
        for (file, index) in files.iter().zip(0..) {
            let read = decode(&file.bytes).and_then(|content| {
                let text = Text::new(&content, index);
                match format {
                    Format::Terraform => terraform::read(&file.name, &text, &mut code, &mut workspace),
                    Format::Pulumi => pulumi::read(&text, &mut workspace.instances),
                    Format::Crd => manifests::read(&text, &mut workspace.instances),
                    Format::JsonSchema => config::read(&text, &mut workspace.instances),
                }
            });
            workspace.files.push((file.name.clone(), read));
        }
        code.into_modules().add_to(&mut workspace);
        workspace
    }

    /// Every entity that the documents name, with repeats.
    pub fn selectors(&self) -> impl Iterator<Item = Selector> {
        let read = self.reads.iter().map(|read| Selector::Entity(read.entity.clone()));
        self.instances.iter().map(|instance| instance.selector.clone()).chain(read)
    }
}

/// The address of a value within the instance at `instance`.
pub fn address(instance: &str, keys: &[Key]) -> String {
    let path = Path::from(keys).to_string();
    let dot = if instance.is_empty() || path.is_empty() || path.starts_with('[') { "" } else { "." };
    format!("{instance}{dot}{path}")
}

/// Whether a file of this name is looked at when a directory is searched for the documents of `format`.
pub fn is_candidate(name: &str, format: Format) -> bool {
    let endings: &[&str] = match format {
        Format::Terraform if terraform::is_code(name) => return true,
        Format::Terraform => &[".tfstate"],
        Format::Pulumi => &[".json"],
        Format::Crd | Format::JsonSchema => &[".yaml", ".yml", ".json"],
    };
    endings.iter().any(|ending| name.ends_with(ending)) && !name.ends_with(".schema.json")
}

impl Unreadable {
    const REPEATED_KEY: &str = "a key appears twice, so either value could be meant";

    pub fn finding(&self, file: &str) -> Finding {
        let place = self.line.map(|line| format!(" at line {line}")).unwrap_or_default();
        let message = format!("This file could not be read{place}: {}.", self.cause);
        let location =
            Location::new(file, self.line.unwrap_or(1), String::new(), Usage::Declares, Severity::Undecided);
        let entity = EntityId::new(EntityKind::File, file);
        Finding {
            locations: vec![location],
            ..Finding::new(Rule::DocumentUnreadable, Severity::Undecided, &entity, String::new(), message)
        }
    }

    fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    fn at(position: Position, cause: impl Into<String>) -> Self {
        Self { line: Some(position.line), cause: cause.into() }
    }
}

impl Owner {
    pub fn name(&self) -> &str {
        crate::model::provider_name(&self.address)
    }
}
