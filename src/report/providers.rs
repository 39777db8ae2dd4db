//! What a requirements report says of each provider.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Finding, Summary, Verdict};
use crate::model::EntityId;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ProviderUse {
    /// Its source address, without the host of a default registry.
    #[schema(example = "demo/orchard")]
    pub provider: String,
    /// The constraints of all modules together. Empty if there are none.
    #[schema(example = ">= 1.26.0, < 2.0.0")]
    pub constraint: String,
    pub roots: Vec<RootUse>,
    /// The stored versions that satisfy every module, lowest first. Null if none of the provider is stored.
    #[schema(required)]
    pub satisfying: Option<Vec<String>>,
    /// Each stored version in use against the next higher one.
    pub between: Vec<Skew>,
    /// What the modules use of it.
    #[serde(skip)]
    pub entities: BTreeSet<EntityId>,
}

/// A provider under one root module.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RootUse {
    pub module: String,
    pub constraint: String,
    /// The version that is locked, or else pinned.
    #[schema(required)]
    pub version: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Skew {
    pub from: String,
    pub to: String,
    pub verdict: Verdict,
    pub summary: Summary,
    /// Those of its breaks that concern an entity which the modules use.
    pub breaks: Vec<Finding>,
}

impl ProviderUse {
    pub fn new(provider: String) -> Self {
        Self { provider, ..Self::default() }
    }

    /// `namespace/name`
    pub fn subject(&self) -> &str {
        crate::model::without_host(&self.provider)
    }
}
