//! Readers, which lower each schema format to the model. Nothing outside this module knows a format.

mod content;
mod crd;
mod json_schema;
mod keywords;
mod pulumi;
mod terraform;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use content::Differences;

use crate::input::{Document, InputError};
use crate::model::Schema;

/// The language that a schema is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Terraform,
    Pulumi,
    Crd,
    JsonSchema,
}

display_as_serialized!(Format);

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("this is {found}, not a schema; {advice}")]
    NotASchema { found: &'static str, advice: &'static str },
    #[error("the format is not recognised: {0}")]
    Unrecognised(String),
    #[error("the file was given as {given}, but it is a {found} schema")]
    WrongFormat { given: Format, found: Format },
    #[error("{0}")]
    Provider(String),
}

/// What the sender says about a file. Whatever is left out is detected.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub format: Option<Format>,
    /// Which provider to take from a Terraform dump of several.
    pub provider: Option<String>,
}

/// A well-formed file whose format is known.
pub struct Source<'a> {
    document: Document<'a>,
    dialect: Dialect,
    provider: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Dialect {
    TerraformDump,
    TerraformRelease,
    Pulumi,
    Crd,
    JsonSchema,
}

impl<'a> Source<'a> {
    /// Opens decompressed bytes.
    pub fn open(bytes: &'a [u8], hints: &'a Hints) -> Result<Self, ReadError> {
        let document = Document::new(bytes)?;
        let dialect = detect(&document, hints.format)?;
        let source = Self { document, dialect, provider: hints.provider.as_deref() };
        match hints.format {
            Some(given) if given != source.format() => {
                Err(ReadError::WrongFormat { given, found: source.format() })
            }
            _ => Ok(source),
        }
    }

    pub fn format(&self) -> Format {
        match self.dialect {
            Dialect::TerraformDump | Dialect::TerraformRelease => Format::Terraform,
            Dialect::Pulumi => Format::Pulumi,
            Dialect::Crd => Format::Crd,
            Dialect::JsonSchema => Format::JsonSchema,
        }
    }

    pub fn read(&self) -> Result<Schema, ReadError> {
        match self.dialect {
            Dialect::TerraformDump => terraform::read_dump(&self.document, self.provider),
            Dialect::TerraformRelease => terraform::read_release(&self.document),
            Dialect::Pulumi => pulumi::read(&self.document),
            Dialect::Crd => crd::read(&self.document),
            Dialect::JsonSchema => json_schema::read(&self.document),
        }
    }

    /// Where this file says something else than `other`, however the two are laid out or packed.
    pub fn differences(&self, other: &Source) -> Result<Differences, ReadError> {
        let ((my_name, mine), (their_name, theirs)) = (self.content()?, other.content()?);
        let mut differences = content::differences(&mine, &theirs)?;
        if my_name != their_name {
            differences.record("(provider address)".to_owned());
        }
        Ok(differences)
    }

    /// The JSON that makes up this version, and the name it is filed under if the file holds several.
    fn content(&self) -> Result<(Option<String>, Cow<'_, str>), ReadError> {
        match self.dialect {
            Dialect::TerraformDump => terraform::provider_content(&self.document, self.provider)
                .map(|(name, json)| (Some(name), json.into())),
            Dialect::Crd => Ok((None, crd::content(&self.document)?.into())),
            Dialect::TerraformRelease | Dialect::Pulumi | Dialect::JsonSchema => {
                Ok((None, self.document.json().into()))
            }
        }
    }
}

fn detect(document: &Document, given: Option<Format>) -> Result<Dialect, ReadError> {
    match document.json().trim() {
        "true" | "false" if given == Some(Format::JsonSchema) => return Ok(Dialect::JsonSchema),
        json if json.starts_with('[') && crd::is_manifest(document) => return Ok(Dialect::Crd),
        json if json.starts_with('{') => {}
        _ => return Err(ReadError::Unrecognised("the top level of the file is not an object".to_owned())),
    }
    let keys = document.keys()?;
    let has = |key: &str| keys.get(key).is_some();
    let not_a_schema = |found, advice| Err(ReadError::NotASchema { found, advice });

    if has("provider_schemas") {
        Ok(Dialect::TerraformDump)
    } else if has("providerSchema") {
        Ok(Dialect::TerraformRelease)
    } else if has("planned_values") || has("resource_changes") {
        not_a_schema("a Terraform plan", terraform::HOW_TO_DUMP)
    } else if has("terraform_version") || has("lineage") {
        not_a_schema("a Terraform state", terraform::HOW_TO_DUMP)
    } else if has("format_version") {
        not_a_schema("a Terraform dump that holds no provider", terraform::HOW_TO_DUMP)
    } else if has("deployment") || has("checkpoint") {
        not_a_schema("a Pulumi stack's state", pulumi::HOW_TO_DUMP)
    } else if has("name") && has("runtime") {
        not_a_schema("a Pulumi project file", pulumi::HOW_TO_DUMP)
    } else if has("kind") && (has("apiVersion") || has("spec")) {
        Ok(Dialect::Crd)
    } else if has("name") && (given == Some(Format::Pulumi) || pulumi::SECTIONS.into_iter().any(has)) {
        Ok(Dialect::Pulumi)
    } else if given == Some(Format::JsonSchema) || json_schema::KEYWORDS.into_iter().any(has) {
        Ok(Dialect::JsonSchema)
    } else {
        Err(ReadError::Unrecognised(
"the top level has no `provider_schemas` (Terraform), `name` with `resources` (Pulumi), `kind` (CRD), \
             or `$schema`, `type` or `properties` (JSON Schema)".to_owned()))
    }
}
