//! Helm charts, as a folder or a package, and the files in which users keep their values.

mod chart;
mod json_schema;
mod kube_version;
mod manifests;
mod package;
mod parts;
mod schema;
mod template;
mod trace;
mod values;
mod values_schema;

use serde_json::Value;

pub use values::Charts;

use self::chart::{Chart, Loader, METADATA};
use super::reader::is_data_file;
use crate::budget::Budget;
use crate::documents::{DocumentKind, Workspace};
use crate::formats::{DocumentType, ReadError, Reader, Recognition, Substance};
use crate::model::Schema;
use crate::read::{Content, Document, File};

pub struct Helm {
    /// The format of a chart's schema for its values.
    pub values_schemas: &'static dyn Reader,
    /// The format of the definitions that a chart installs.
    pub definitions: &'static dyn Reader,
}

impl Reader for Helm {
    fn hallmark(&self) -> &'static str {
        "`Chart.yaml` (a Helm chart's folder or package)"
    }

    fn recognise(&self, content: &Content, is_named: bool, _: &Budget) -> Option<Recognition> {
        match content {
            Content::Tree(files) => {
                (is_named || package::top_folder(files).is_some()).then_some(Recognition::Schema)
            }
            Content::Document(_) => {
                let is_metadata = ["apiVersion", "name", "version"].iter().all(|key| content.has_key(key));
                is_metadata.then_some(Recognition::NotASchema {
                    found: "the metadata of a Helm chart",
                    advice: "send the chart's folder or its .tgz",
                })
            }
        }
    }

    fn read_schema(&self, content: &Content, _: Option<&str>, budget: &Budget) -> Result<Schema, ReadError> {
        schema::read(self, &load(content, budget)?, budget)
    }

    fn substance<'c>(
        &self,
        content: &'c Content,
        _: Option<&str>,
        budget: &Budget,
    ) -> Result<Substance<'c>, ReadError> {
        Ok(Substance { filed_under: None, json: package::substance(files(content)?, budget)?.into() })
    }

    fn own_version(&self, content: &Content, budget: &Budget) -> Result<Option<String>, ReadError> {
        let version = &load(content, budget)?.metadata["version"];
        Ok(version.as_str().map(str::to_owned).or_else(|| version.as_number().map(ToString::to_string)))
    }

    fn json_schema(
        &self,
        content: &Content,
        of: &DocumentType,
        budget: &Budget,
    ) -> Result<Option<Value>, ReadError> {
        let chart = load(content, budget)?;
        if *of != DocumentType::Values {
            let stream = schema::installed_definitions(&chart, budget)?;
            let bundle = stream.as_deref().map(|stream| Content::Document(Document::excerpt(stream)));
            return bundle.map_or(Ok(None), |bundle| self.definitions.json_schema(&bundle, of, budget));
        }
        if let Some(shipped) = chart.schema.as_ref().filter(|file| !file.bytes.trim_ascii().is_empty()) {
            return Ok(Some(Document::new(&shipped.bytes, budget)?.parse()?));
        }
        let schema = schema::read(self, &chart, budget)?;
        Ok(schema.entities.values().find_map(|entity| entity.templated.as_deref()).map(json_schema::inferred))
    }

    fn folder_mark(&self) -> Option<&'static str> {
        Some(METADATA)
    }

    fn pack(&self, files: &[File], _: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        files.iter().any(|file| file.name == METADATA).then(|| Ok(package::pack(files)?))
    }

    fn document_kinds(&self) -> &'static [&'static DocumentKind] {
        values::KINDS
    }

    fn is_document(&self, name: &str) -> bool {
        is_data_file(name)
    }

    fn read_documents(&self, files: &[File], budget: &Budget) -> Workspace {
        values::read(files, budget)
    }
}

fn files<'c>(content: &'c Content) -> Result<&'c [File], ReadError> {
    if let Content::Tree(files) = content { Ok(files) } else { Err(package::no_chart().into()) }
}

fn load(content: &Content, budget: &Budget) -> Result<Chart, ReadError> {
    Loader::new(budget).load(files(content)?)
}
