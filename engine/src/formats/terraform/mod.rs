//! Terraform and OpenTofu: provider schemas, and the code, state and plans of their users.

mod evaluation;
mod files;
mod migration;
mod module;
mod requirements;
mod schema;
mod syntax;

pub use module::TerraformModule;
pub use requirements::Providers;
// For the command that installs providers to dump their schemas.
pub use requirements::{Address, locked_providers};

use self::files::{
    CODE, INSTALLED, LOCK_FILE, MODULE_LIST, PLAN, Project, STATE, TEMPLATE, TERRAGRUNT, VARIABLES,
};
use crate::apply::EditLog;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Text, Tree, Unreadable, Workspace};
use crate::formats::{
    Hints, InstalledDocuments, Projects, ReadError, Reader, Recognition, Requirements, Rewriting, Rewritten,
    Substance,
};
use crate::model::{EntityId, Path, Schema};
use crate::read::{Content, File};

const HOW_TO_DUMP: &str = "run `terraform providers schema -json` (or `tofu`) in an initialised directory";
/// The keys by which a dump, and the file that AzureRM releases, are known.
const DUMP: &str = "provider_schemas";
const RELEASE_FILE: &str = "providerSchema";

pub struct Terraform;

impl Reader for Terraform {
    fn hallmark(&self) -> &'static str {
        "`provider_schemas` (Terraform)"
    }

    fn recognise(&self, content: &Content, _: bool, _: &Budget) -> Option<Recognition> {
        let has = |key| content.has_key(key);
        if has(DUMP) || has(RELEASE_FILE) {
            return Some(Recognition::Schema);
        }
        let found = if has("planned_values") || has("resource_changes") {
            "a Terraform plan"
        } else if has("terraform_version") || has("lineage") {
            "a Terraform state"
        } else if has("format_version") {
            "a Terraform dump that holds no provider"
        } else {
            return None;
        };
        Some(Recognition::NotASchema { found, advice: HOW_TO_DUMP })
    }

    fn read_schema(
        &self,
        content: &Content,
        provider: Option<&str>,
        _: &Budget,
    ) -> Result<Schema, ReadError> {
        let document = content.document()?;
        if content.has_key(DUMP) {
            schema::read_dump(document, provider)
        } else {
            schema::read_release(document)
        }
    }

    fn presumes(&self, bytes: &[u8]) -> bool {
        const OPENING_BYTES: usize = 100;
        bytes[..bytes.len().min(OPENING_BYTES)]
            .split(|&byte| byte == b'"')
            .any(|word| word == DUMP.as_bytes())
    }

    fn read_presumed(&self, bytes: &[u8], hints: &Hints) -> Option<Schema> {
        schema::read_in_pieces(bytes, hints)
    }

    fn substance<'c>(
        &self,
        content: &'c Content,
        provider: Option<&str>,
        _: &Budget,
    ) -> Result<Substance<'c>, ReadError> {
        let document = content.document()?;
        if !content.has_key(DUMP) {
            return Ok(Substance { filed_under: None, json: document.json().into() });
        }
        let (address, json) = schema::provider_content(document, provider)?;
        Ok(Substance { filed_under: Some(address), json: json.into() })
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind] {
        &[&CODE, &STATE, &PLAN, &TEMPLATE, &VARIABLES, &TERRAGRUNT, &MODULE_LIST]
    }

    fn is_document(&self, name: &str) -> bool {
        let kinds =
            [files::is_code, files::is_test, files::is_query, files::is_template, files::may_give_inputs];
        kinds.iter().any(|is_kind| is_kind(name)) || name.ends_with(".tfstate") || name.ends_with(".json")
    }

    fn installed_documents(&self) -> Option<InstalledDocuments> {
        Some(InstalledDocuments { folder: INSTALLED, is_wanted: files::counts_if_installed })
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace {
        files::read_all(files, budget)
    }

    fn edits_text_of(&self, _: &str) -> bool {
        true
    }

    fn rewrite(&self, rewriting: &Rewriting, logs: &mut [EditLog]) -> Vec<Option<Rewritten>> {
        migration::rewrite(rewriting, logs)
    }

    fn replaced_paths(&self, text: &Text) -> Option<Vec<(EntityId, Path)>> {
        files::replaced_paths(text)
    }

    fn may_keep_objects(&self, name: &str) -> bool {
        files::is_code(name)
    }

    fn kept_objects(&self, text: &Text) -> Result<Vec<(String, Tree)>, Unreadable> {
        files::manifests(text)
    }

    fn kept_configs(&self, document: &Tree) -> Option<Result<Vec<(String, Tree)>, Unreadable>> {
        files::is_state(document).then(|| files::stored_inputs(document.clone()))
    }
}

impl Projects for Terraform {
    fn code_noun(&self) -> &'static str {
        "Terraform configuration"
    }

    fn is_code(&self, name: &str) -> bool {
        files::is_code(name)
    }

    fn companions(&self) -> &'static [&'static str] {
        &[LOCK_FILE, INSTALLED]
    }

    fn is_project_file(&self, name: &str) -> bool {
        files::is_project_file(name)
    }

    fn requirements(&self, files: &[File], budget: &Budget) -> Requirements {
        requirements::check(&Project::read(files, budget))
    }
}
