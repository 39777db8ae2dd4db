//! What a report on a pull request says of each dependency that it bumps.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Finding, Summary, Verdict};

/// A dependency that goes from one version to another. All places that make the same step share one.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DependencyBump {
    /// Its findings have this as `introduced_in`.
    #[schema(example = "demo/orchard 1.26.0 to 1.28.0")]
    pub title: String,
    pub kind: DependencyKind,
    pub name: String,
    /// Where the new version comes from, without credentials. Absent if the files do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub source: Option<String>,
    /// For a range, the highest release within it, unless that could not be found out.
    pub from: String,
    pub to: String,
    /// The lines that name the new version.
    pub declared_at: Vec<Declaration>,
    pub verdict: BumpVerdict,
    pub summary: Summary,
    /// Why it could not be checked, why there was nothing to check, or why `highest_safe` may not be the highest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub reason: Option<String>,
    /// The highest release that was found to break nothing in the files as they stand. It may be `from`.
    #[schema(required)]
    pub highest_safe: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DependencyKind {
    TerraformProvider,
    TerraformModule,
    HelmChart,
    CrossplanePackage,
    Crds,
    PulumiProvider,
}

/// A line that names a version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Declaration {
    pub file: String,
    pub line: u32,
}

/// Worst first. `unchecked` never passes, and `unused` says that no file holds anything of the dependency's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum BumpVerdict {
    Breaking,
    Unchecked,
    Undecided,
    Compatible,
    Unused,
}

display_as_serialized!(DependencyKind, BumpVerdict);

impl DependencyBump {
    pub fn has_brought(&self, finding: &Finding) -> bool {
        finding.introduced_in.as_ref() == Some(&self.title)
    }
}

impl DependencyKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::TerraformProvider => "Terraform provider",
            Self::TerraformModule => "Terraform module",
            Self::HelmChart => "Helm chart",
            Self::CrossplanePackage => "Crossplane package",
            Self::Crds => "CRDs",
            Self::PulumiProvider => "Pulumi provider",
        }
    }
}

impl From<Verdict> for BumpVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Breaking => Self::Breaking,
            Verdict::Undecided => Self::Undecided,
            Verdict::Compatible => Self::Compatible,
        }
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
