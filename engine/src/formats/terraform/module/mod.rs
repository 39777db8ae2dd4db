//! Terraform and OpenTofu modules, as a folder or an archive, and the code and state of their callers.

mod callers;
mod conditions;
mod conversions;
mod dependencies;
mod faults;
mod needs;
mod outputs;
mod package;
mod parts;
mod run;
mod schema;
mod units;
mod variables;

use self::package::Package;
use super::files::{CODE, LOCK_FILE, STATE, TERRAGRUNT, VARIABLES, is_code, may_give_inputs};
use super::migration;
use crate::apply::EditLog;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Workspace};
use crate::formats::{Folders, ReadError, Reader, Recognition, Rewriting, Rewritten, Substance};
use crate::model::Schema;
use crate::read::{Content, File};

pub struct TerraformModule;

impl Reader for TerraformModule {
    fn hallmark(&self) -> &'static str {
        "`.tf` file (a Terraform module's folder or archive)"
    }

    fn recognise(&self, content: &Content, is_named: bool, _: &Budget) -> Option<Recognition> {
        match content {
            Content::Tree(files) => {
                (is_named || package::root(files).is_some()).then_some(Recognition::Schema)
            }
            Content::Document(_) => is_named.then_some(Recognition::NotASchema {
                found: "a single file",
                advice: "send the module's folder, or a .tgz of it",
            }),
        }
    }

    fn read_schema(&self, content: &Content, _: Option<&str>, budget: &Budget) -> Result<Schema, ReadError> {
        schema::read(&Package::of_archive(content, budget)?, budget)
    }

    fn substance<'c>(
        &self,
        content: &'c Content,
        _: Option<&str>,
        budget: &Budget,
    ) -> Result<Substance<'c>, ReadError> {
        Ok(Substance { filed_under: None, json: Package::of_archive(content, budget)?.substance().into() })
    }

    fn pack_folder(&self, folders: &Folders, budget: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        Package::read(folders, budget).transpose().map(|package| Ok(package?.pack()?))
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind] {
        &[&CODE, &STATE, &callers::LOCKS, &VARIABLES, &TERRAGRUNT]
    }

    fn is_document(&self, name: &str) -> bool {
        is_code(name) || may_give_inputs(name) || callers::is_record(name)
    }

    fn hidden_document(&self) -> Option<&'static str> {
        Some(LOCK_FILE)
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace {
        callers::read(files, budget)
    }

    fn edits_text_of(&self, _: &str) -> bool {
        true
    }

    fn rewrite(&self, rewriting: &Rewriting, logs: &mut [EditLog]) -> Vec<Option<Rewritten>> {
        migration::rewrite(rewriting, logs)
    }
}
