//! JSON Schema, drafts 4 to 2020-12, with the marks that Pydantic models and CloudFormation add, and config files.

mod config;
mod folder;
mod linking;
mod lower;
mod pointer_marks;
mod resolver;
mod schema;
mod unevaluated;
mod validator;

use super::reader::is_data_file;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Workspace};
use crate::formats::{Neighbours, ReadError, Reader, Recognition, Substance};
use crate::model::Schema;
use crate::read::{Content, Document, File};

/// Top-level keys that only a JSON Schema has.
const KEYWORDS: [&str; 12] = [
    "$schema",
    "$ref",
    "$defs",
    "definitions",
    "properties",
    "patternProperties",
    "type",
    "items",
    "allOf",
    "anyOf",
    "oneOf",
    "enum",
];

pub struct JsonSchema {
    /// The formats whose state may keep a copy of a config.
    pub hosts: &'static [&'static dyn Reader],
}

impl Reader for JsonSchema {
    fn hallmark(&self) -> &'static str {
        "`$schema`, `type` or `properties` (JSON Schema)"
    }

    fn recognise(&self, content: &Content, is_named: bool, budget: &Budget) -> Option<Recognition> {
        let document = match content {
            Content::Document(document) => document,
            Content::Tree(files) => {
                return (is_named || folder::holds_schema(files, budget)).then_some(Recognition::Likely);
            }
        };
        let can_be_one = document.is_object() || matches!(document.json().trim(), "true" | "false");
        (is_named && can_be_one || KEYWORDS.into_iter().any(|key| content.has_key(key)))
            .then_some(Recognition::Likely)
    }

    fn read_schema(&self, content: &Content, _: Option<&str>, budget: &Budget) -> Result<Schema, ReadError> {
        match content {
            Content::Document(document) => schema::read(document),
            Content::Tree(files) => schema::read(&Document::excerpt(&bundled(files, budget)?)),
        }
    }

    fn substance<'c>(
        &self,
        content: &'c Content,
        _: Option<&str>,
        budget: &Budget,
    ) -> Result<Substance<'c>, ReadError> {
        let json = match content {
            Content::Document(document) => document.json().into(),
            Content::Tree(files) => bundled(files, budget)?.into(),
        };
        Ok(Substance { filed_under: None, json })
    }

    fn is_schema_file(&self, name: &str) -> bool {
        folder::is_part(name)
    }

    fn pack(&self, files: &[File], budget: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        Some(folder::bundle(files, budget)?.map(String::into_bytes))
    }

    fn gather(
        &self,
        file: &File,
        neighbours: &Neighbours,
        budget: &Budget,
    ) -> Option<Result<Vec<u8>, ReadError>> {
        Some(folder::with_neighbours(file, neighbours, budget)?.map(String::into_bytes))
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind] {
        &[&config::CONFIG, &config::STORED_CONFIG]
    }

    fn is_document(&self, name: &str) -> bool {
        is_data_file(name)
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace {
        Workspace::read(files, budget, |_, text, workspace| {
            config::read(text, self.hosts, budget, &mut workspace.instances)
        })
    }
}

fn bundled(files: &[File], budget: &Budget) -> Result<String, ReadError> {
    folder::bundle(files, budget).unwrap_or(Err(ReadError::NoSchemaInFolder))
}
