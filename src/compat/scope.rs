//! The options of a comparison or a lint, as both the API and the command line take them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Named;
use crate::model::{EntityId, EntityKind, Schema};

/// Bounds the search for a name that was probably meant.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
#[command(next_help_heading = "Comparison")]
pub struct Scope {
    /// How to read a JSON Schema; `config` unless given.
    #[arg(long)]
    #[param(inline)]
    pub reading: Option<Reading>,
    /// Compare only this entity of the old version, such as one API version of a resource.
    #[arg(long, value_name = "NAME")]
    pub from_entity: Option<String>,
    /// The entity of the new version to compare it with. Either name defaults to the other.
    #[arg(long, value_name = "NAME")]
    pub to_entity: Option<String>,
    /// The kind of both entities, where a name alone would pick the resource.
    #[arg(long, value_name = "KIND")]
    #[param(value_type = Option<String>)]
    pub entity_kind: Option<EntityKind>,
    /// Compare this API version of each old CRD, such as `v1beta1`.
    #[arg(long, value_name = "VERSION")]
    pub from_api_version: Option<String>,
    /// The API version of each new CRD to compare it with. Either defaults to the other.
    #[arg(long, value_name = "VERSION")]
    pub to_api_version: Option<String>,
}

/// What "compatible" means for a JSON Schema.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    /// A new optional key is fine, and a dropped key breaks even in an open object
    #[default]
    Config,
    /// Every document that was valid stays valid
    Strict,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, IntoParams, clap::Args,
)]
#[into_params(parameter_in = Query)]
pub struct Platform {
    /// The Kubernetes version that CRDs are meant for, such as `1.29`; the newest unless given.
    #[arg(long, value_name = "VERSION")]
    #[param(value_type = Option<String>, example = "1.29")]
    pub kubernetes: Option<KubernetesVersion>,
}

impl Platform {
    pub fn minor(self) -> u32 {
        self.kubernetes.map_or(u32::MAX - 1, |version| version.0.into())
    }
}

/// The minor version, which is all that matters of `v1.29.4-eks-1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KubernetesVersion(pub(super) u16);

impl FromStr for KubernetesVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let minor = text
            .trim_start_matches('v')
            .strip_prefix("1.")
            .and_then(|rest| rest.split(['.', '-', '+', ' ']).next()?.parse().ok());
        minor.map(Self).ok_or_else(|| format!("{text:?} is not a Kubernetes version such as 1.29"))
    }
}

impl TryFrom<String> for KubernetesVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<KubernetesVersion> for String {
    fn from(version: KubernetesVersion) -> Self {
        format!("1.{}", version.0)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ScopeError {
    #[error("{schema} has no entity `{name}`{}", .closest.as_ref().map(|name| format!("; the closest is `{name}`")).unwrap_or_default())]
    Entity { schema: &'static str, name: String, closest: Option<String> },
    #[error("no release has `{path}` in {entity}")]
    Path { entity: EntityId, path: String },
    #[error("no definition serves `{from}` in the old version and `{to}` in the new one")]
    ApiVersions { from: String, to: String },
}

impl Scope {
    /// The entities to compare with each other, if the options pick any.
    pub(super) fn pairs<'a>(
        &self,
        old: &'a Schema,
        new: &'a Schema,
    ) -> Result<Option<Vec<(Named<'a>, Named<'a>)>>, ScopeError> {
        fn both<'s>(from: &'s Option<String>, to: &'s Option<String>) -> Option<(&'s String, &'s String)> {
            from.as_ref().or(to.as_ref()).zip(to.as_ref().or(from.as_ref()))
        }
        if let Some((from, to)) = both(&self.from_entity, &self.to_entity) {
            let before = find_entity(old, from, self.entity_kind, "the old version")?;
            return Ok(Some(vec![(before, find_entity(new, to, Some(before.0.kind), "the new version")?)]));
        }
        let Some((from, to)) = both(&self.from_api_version, &self.to_api_version) else { return Ok(None) };
        let serving = |schema: &'a Schema, name: &String| {
            let versions =
                schema.entities.iter().filter_map(|named| Some((named.1.api_version.as_ref()?, named)));
            versions
                .filter(|(version, _)| version.name == name)
                .map(|(version, named)| (&version.family, named))
                .collect::<std::collections::BTreeMap<_, _>>()
        };
        let successors = serving(new, to);
        let pairs: Vec<_> = serving(old, from)
            .into_iter()
            .filter_map(|(family, before)| Some((before, *successors.get(family)?)))
            .collect();
        if pairs.is_empty() {
            Err(ScopeError::ApiVersions { from: from.clone(), to: to.clone() })
        } else {
            Ok(Some(pairs))
        }
    }
}

/// Finds an entity by name. Without a kind, a resource wins over a data source of the same name.
pub fn find_entity<'a>(
    schema: &'a Schema,
    name: &str,
    kind: Option<EntityKind>,
    called: &'static str,
) -> Result<Named<'a>, ScopeError> {
    let of_kind = || schema.entities.iter().filter(|(id, _)| kind.is_none_or(|kind| kind == id.kind));
    of_kind().find(|(id, _)| id.name == name).ok_or_else(|| {
        let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let closest = of_kind()
            .map(|(id, _)| &id.name)
            .filter(|other| !other.is_empty())
            .min_by_key(|other| strsim::levenshtein(other, start));
        ScopeError::Entity {
            schema: called,
            name: name.to_owned(),
            closest: closest.map(ToString::to_string),
        }
    })
}
