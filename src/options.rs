//! The options that the API and the command line take alike, and how they become the engine's.

use std::fmt::Display;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use schemagate_engine::budget::Limits;
use schemagate_engine::compare;
use schemagate_engine::compare::{Pairing, Reading};
use schemagate_engine::model::{EntityKind, Platform};
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, VariantArray};
use utoipa::IntoParams;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
#[command(next_help_heading = "Comparison")]
pub struct ComparisonOptions {
    /// How to read a JSON Schema; `config` unless given.
    #[arg(long, value_parser = one_of::<Reading>())]
    #[param(inline)]
    pub reading: Option<Reading>,
    /// Compare only this entity of the old version, such as one API version of a resource.
    #[arg(long, value_name = "NAME")]
    pub from_entity: Option<String>,
    /// The entity of the new version to compare it with. Either name defaults to the other.
    #[arg(long, value_name = "NAME")]
    pub to_entity: Option<String>,
    /// The kind of both entities, where a name alone would pick the resource.
    #[arg(long, value_name = "KIND", value_parser = one_of::<EntityKind>())]
    #[param(value_type = Option<String>)]
    pub entity_kind: Option<EntityKind>,
    /// Compare this API version of each old CRD, such as `v1beta1`.
    #[arg(long, value_name = "VERSION")]
    pub from_api_version: Option<String>,
    /// The API version of each new CRD to compare it with. Either defaults to the other.
    #[arg(long, value_name = "VERSION")]
    pub to_api_version: Option<String>,
}

impl ComparisonOptions {
    pub fn question(&self, platform: PlatformOptions) -> compare::Question {
        let both = |from: &Option<String>, to: &Option<String>| {
            from.clone().or(to.clone()).zip(to.clone().or(from.clone()))
        };
        let pairing = match both(&self.from_entity, &self.to_entity) {
            Some((from, to)) => Some(Pairing::Entities { from, to, kind: self.entity_kind }),
            None => both(&self.from_api_version, &self.to_api_version)
                .map(|(from, to)| Pairing::ApiVersions { from, to }),
        };
        compare::Question { reading: self.reading.unwrap_or_default(), platform: platform.into(), pairing }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams, clap::Args)]
#[into_params(parameter_in = Query)]
pub struct PlatformOptions {
    /// The Kubernetes version that CRDs are meant for, such as `1.29`; the newest unless given.
    #[arg(long, value_name = "VERSION", help_heading = None)]
    #[param(value_type = Option<String>, example = "1.29")]
    pub kubernetes: Option<KubernetesVersion>,
}

impl From<PlatformOptions> for Platform {
    fn from(options: PlatformOptions) -> Self {
        Self { minor: options.kubernetes.map(|KubernetesVersion(minor)| minor.into()) }
    }
}

/// The minor version, which is all that matters of `v1.29.4-eks-1`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KubernetesVersion(u16);

impl FromStr for KubernetesVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let after_major = text.trim_start_matches('v').strip_prefix("1.");
        let minor = after_major.and_then(|rest| rest.split(['.', '-', '+', ' ']).next()?.parse().ok());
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

/// The limits on the files that this process reads, and on its work with them.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// The most that one file may hold, decompressed. Real Pulumi schemas reach 184 MB
    #[arg(long, global = true, hide_short_help = true, env = "SCHEMAGATE_MAX_FILE_MIB", value_name = "MIB", default_value_t = Limits::DEFAULT.max_file_mib)]
    max_file_mib: u32,
    /// How many values YAML aliases may add to all the files of a check
    #[arg(long, global = true, hide_short_help = true, env = "SCHEMAGATE_MAX_ALIAS_NODES", value_name = "COUNT", default_value_t = Limits::DEFAULT.max_alias_nodes)]
    max_alias_nodes: u32,
    /// How many steps one check may take; what is left then is undecided
    #[arg(long, global = true, hide_short_help = true, env = "SCHEMAGATE_MAX_STEPS", value_name = "COUNT", default_value_t = Limits::DEFAULT.max_steps)]
    max_steps: usize,
    /// How much memory the searches and validators of one check may take
    #[arg(long, global = true, hide_short_help = true, env = "SCHEMAGATE_MAX_WORK_MIB", value_name = "MIB", default_value_t = Limits::DEFAULT.max_work_mib)]
    max_work_mib: u32,
}

impl From<LimitOptions> for Limits {
    fn from(LimitOptions { max_file_mib, max_alias_nodes, max_steps, max_work_mib }: LimitOptions) -> Self {
        Self { max_file_mib, max_alias_nodes, max_steps, max_work_mib }
    }
}

/// The value of one of the engine's enums that has this name.
pub fn named<T: VariantArray + Display + Copy>(name: &str) -> Option<T> {
    T::VARIANTS.iter().copied().find(|variant| variant.to_string() == name)
}

/// Parses a flag as one of the engine's enums, whose doc comments become its help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + Display + Copy + Send + Sync,
{
    let describe = |variant: &T| {
        let help = variant.get_documentation().map(|text| text.trim().trim_end_matches('.'));
        PossibleValue::new(variant.to_string()).help(help)
    };
    PossibleValuesParser::new(T::VARIANTS.iter().map(describe))
        .try_map(|name| named(&name).ok_or("it is no possible value"))
}
