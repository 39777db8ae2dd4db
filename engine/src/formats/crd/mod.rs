//! Kubernetes CustomResourceDefinitions and Crossplane's CompositeResourceDefinitions, and manifests.

mod admission;
mod allowance;
mod bundle;
mod combinators;
mod composite;
mod composition;
mod cost_limits;
mod defaults;
mod definition;
mod dependencies;
mod field_path;
mod folder;
mod json_schema;
mod kustomize;
mod list_types;
mod lower;
mod manifests;
mod messages;
mod number_formats;
mod object;
mod parting;
mod rules;
mod schema;
mod semantics;
mod settings;
mod size;
mod string_formats;
mod structure;
mod template;
mod write;

use serde_json::Value;

use super::reader::is_data_file;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Workspace};
use crate::formats::{DocumentType, Parted, ReadError, Reader, Recognition, Substance};
use crate::model::Schema;
use crate::read::{Content, Document, File};

pub struct Crd {
    /// The formats whose code may declare Kubernetes objects.
    pub hosts: &'static [&'static dyn Reader],
}

impl Reader for Crd {
    fn hallmark(&self) -> &'static str {
        "`kind` (CRD)"
    }

    fn recognise(&self, content: &Content, is_named: bool, budget: &Budget) -> Option<Recognition> {
        let has = |key| content.has_key(key);
        match content {
            Content::Tree(files) => {
                (is_named || folder::holds_only_manifests(files, budget)).then_some(Recognition::Likely)
            }
            Content::Document(document) => {
                let is_stream =
                    document.json().trim_start().starts_with('[') && bundle::is_manifest(document);
                (is_stream || has("kind") && (has("apiVersion") || has("spec")))
                    .then_some(Recognition::Schema)
            }
        }
    }

    fn read_schema(&self, content: &Content, _: Option<&str>, budget: &Budget) -> Result<Schema, ReadError> {
        as_document(content, budget, |document| schema::read(document, budget))
    }

    fn part(&self, old: &[u8], new: &[u8]) -> Option<Parted> {
        parting::part(old, new)
    }

    fn substance<'c>(
        &self,
        content: &'c Content,
        _: Option<&str>,
        budget: &Budget,
    ) -> Result<Substance<'c>, ReadError> {
        Ok(Substance { filed_under: None, json: as_document(content, budget, bundle::content)?.into() })
    }

    fn json_schema(
        &self,
        content: &Content,
        of: &DocumentType,
        budget: &Budget,
    ) -> Result<Option<Value>, ReadError> {
        let DocumentType::Object { group, kind, version } = of else { return Ok(None) };
        as_document(content, budget, |document| json_schema::of_object(document, group, kind, version))
    }

    fn is_schema_file(&self, name: &str) -> bool {
        is_data_file(name)
    }

    fn pack(&self, files: &[File], budget: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        folder::pack(files, budget)
    }

    fn remembers_storage(&self) -> bool {
        true
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind] {
        &[&manifests::MANIFESTS, &manifests::PIPELINES, &manifests::TEMPLATE, &manifests::CODE]
    }

    fn is_document(&self, name: &str) -> bool {
        is_data_file(name) || self.hosts.iter().any(|host| host.may_keep_objects(name))
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace {
        manifests::read(files, self.hosts, budget)
    }
}

fn as_document<T>(
    content: &Content,
    budget: &Budget,
    read: impl FnOnce(&Document) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    match content {
        Content::Document(document) => read(document),
        Content::Tree(files) => read(&Document::excerpt(&folder::as_stream(files, budget)?)),
    }
}
