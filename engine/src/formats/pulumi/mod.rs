//! Pulumi package schemas, the state of stacks, and programs in YAML.

mod dependencies;
mod interpolation;
mod lower;
mod program;
mod reference;
mod sdk;
mod spec;
mod stack;

use super::reader::is_data_file;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Workspace};
use crate::formats::{ReadError, Reader, Recognition};
use crate::model::Schema;
use crate::read::{Content, File};

const HOW_TO_DUMP: &str = "run `pulumi package get-schema NAME@VERSION`";
/// Top-level keys of which a package has at least one.
const SECTIONS: [&str; 4] = ["resources", "functions", "types", "provider"];

pub struct Pulumi;

impl Reader for Pulumi {
    fn hallmark(&self) -> &'static str {
        "`name` with `resources` (Pulumi)"
    }

    fn recognise(&self, content: &Content, is_named: bool, _: &Budget) -> Option<Recognition> {
        let has = |key| content.has_key(key);
        let not_a_schema = |found| Some(Recognition::NotASchema { found, advice: HOW_TO_DUMP });
        if has("deployment") || has("checkpoint") {
            not_a_schema("a Pulumi stack's state")
        } else if has("name") && has("runtime") {
            not_a_schema("a Pulumi project file")
        } else {
            (has("name") && (is_named || SECTIONS.into_iter().any(has))).then_some(Recognition::Likely)
        }
    }

    fn read_schema(&self, content: &Content, _: Option<&str>, _: &Budget) -> Result<Schema, ReadError> {
        lower::read(content.document()?)
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind] {
        &[&stack::STACK, &program::PROGRAM]
    }

    fn is_document(&self, name: &str) -> bool {
        is_data_file(name) && name.ends_with(".json") || program::is_program_file(name)
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace {
        Workspace::read(files, budget, |name, text, workspace| match program::parse(name, text, budget)? {
            Some(document) => Ok(program::read(document, workspace)),
            None => stack::read(text, &mut workspace.instances),
        })
    }
}
