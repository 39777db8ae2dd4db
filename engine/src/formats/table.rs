//! The list of all formats.

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use super::{Finder, Projects, Reader, crd, helm, json_schema, pulumi, terraform};

/// The language that a schema is written in.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    VariantArray,
    strum::EnumMessage,
)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Terraform,
    Pulumi,
    Crd,
    JsonSchema,
    Helm,
    TerraformModule,
}

display_as_serialized!(Format);

/// The format whose users keep trees of modules with lock files.
pub const PROJECTS: &dyn Projects = &terraform::Terraform;

/// One for each family of dependencies.
pub const FINDERS: &[&dyn Finder] = &[
    &terraform::Providers,
    &terraform::TerraformModule,
    &helm::Charts { manifests: CRD, host: &terraform::Terraform },
    CRD,
    &pulumi::Pulumi,
];

const CRD: &crd::Crd = &crd::Crd { hosts: &[&terraform::Terraform] };

impl Format {
    pub fn reader(self) -> &'static dyn Reader {
        match self {
            Self::Terraform => &terraform::Terraform,
            Self::TerraformModule => &terraform::TerraformModule,
            Self::Pulumi => &pulumi::Pulumi,
            Self::Crd => CRD,
            Self::JsonSchema => &json_schema::JsonSchema { hosts: &[&terraform::Terraform] },
            Self::Helm => {
                &helm::Helm { values_schemas: &json_schema::JsonSchema { hosts: &[] }, definitions: CRD }
            }
        }
    }

    /// Where two recognise a file alike, the earlier one has it.
    pub fn readers() -> impl Iterator<Item = &'static dyn Reader> {
        Self::VARIANTS.iter().map(|format| format.reader())
    }
}
