//! Facts about a version that its schema does not show: forced replacement, defaults, allowed values and renames.

mod apply;
mod go;
mod import;
mod source;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use apply::annotate;
pub use go::{Folders, Listing, is_source_file};

use crate::budget::Budget;
use crate::model::{EntityId, EntityKind, Path, Schema, Side};
use crate::read::InputError;

/// Facts about the entities of one version.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Annotations {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub resources: BTreeMap<String, Facts>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub data_sources: BTreeMap<String, Facts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub provider: Option<Facts>,
    /// The one entity of a JSON Schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub root: Option<Facts>,
    /// The entities of which a provider's source told nothing, each with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unread: BTreeMap<String, String>,
}

/// What is known of one entity. Paths are written as in reports, and may leave out `[*]`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// A change to these forces replacement.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub immutable: BTreeSet<String>,
    /// These are updated in place.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub mutable: BTreeSet<String>,
    /// Null says that there is no default.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, Value>,
    /// The only values that an input, or each of its items, may have. Null says that it may have any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub allowed: BTreeMap<String, Option<Vec<Value>>>,
    /// The allowed values of these may be written in any case.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub any_case: BTreeSet<String>,
    /// The lists that leave nothing out. Of a path that is not listed, nothing is known otherwise.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub complete: BTreeSet<List>,
    /// Each earlier path, with the one that it has in this version.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// Earlier names of the entity.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub formerly: BTreeSet<String>,
    /// Earlier types of a resource, whose saved objects the provider takes over through a `moved` block.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub takes_state_of: BTreeSet<String>,
    /// Why the entity is deprecated.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub notice: Option<String>,
    /// Why each of these attributes is deprecated.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub notices: BTreeMap<String, String>,
    /// Each deprecated input, with the only other one that it conflicts with.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub successors: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum List {
    Immutable,
    Defaults,
    Allowed,
}

/// Annotations under the name of where they came from.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Attached {
    #[schema(example = "upgrade-guide")]
    pub source: String,
    pub annotations: Annotations,
}

impl Annotations {
    /// The facts that a file gives about `schema`: a file of annotations, a plan, a schema that shows more, or an
    /// archive of a provider's Go source.
    pub fn read(bytes: &[u8], schema: &Schema, budget: &Budget) -> Result<Self, InputError> {
        let annotations = import::read(bytes, schema, budget)?;
        for (id, facts) in annotations.entities() {
            facts.check(&id, schema).map_err(|cause| InputError::at(id.to_string(), cause))?;
        }
        if annotations.entities().next().is_none() {
            return Err(InputError::at("the top level", "the file tells nothing about this version"));
        }
        Ok(annotations)
    }

    /// The facts that a provider's Go source gives about `schema`. Only the folders that it needs are listed.
    pub fn from_source(folders: &dyn Folders, schema: &Schema, budget: &Budget) -> Result<Self, InputError> {
        source::read(folders, schema, budget)
    }

    pub fn entities(&self) -> impl Iterator<Item = (EntityId, &Facts)> {
        let named = [(EntityKind::Resource, &self.resources), (EntityKind::DataSource, &self.data_sources)];
        let named = named
            .into_iter()
            .flat_map(|(kind, all)| all.iter().map(move |(name, facts)| (EntityId::new(kind, name), facts)));
        let single = [(EntityKind::Provider, &self.provider), (EntityKind::Root, &self.root)];
        named.chain(
            single.into_iter().filter_map(|(kind, facts)| Some((EntityId::new(kind, ""), facts.as_ref()?))),
        )
    }
}

impl Facts {
    /// A misspelled name would silently tell nothing, so it is refused.
    fn check(&self, id: &EntityId, schema: &Schema) -> Result<(), String> {
        let (_, entity) = match schema.counterpart(id) {
            Some(named) => named,
            None => schema
                .find_entity(&id.name, Some(id.kind), "this version")
                .map_err(|error| error.to_string())?,
        };
        let has = |text: &String, sides: &[Side]| {
            let (path, what) = (fields_of(text)?, if sides.len() == 1 { "input" } else { "attribute" });
            let is_there = !path.is_empty() && schema.has_attribute(entity, &path, sides);
            is_there.then_some(()).ok_or_else(|| format!("it has no {what} `{text}`"))
        };
        let marked = self.immutable.iter().chain(&self.mutable).chain(self.defaults.keys());
        let successions = self.successors.iter().flat_map(|(deprecated, successor)| [deprecated, successor]);
        let mut marked = marked.chain(self.allowed.keys()).chain(successions).peekable();
        if entity.validator.is_some() && (marked.peek().is_some() || !self.complete.is_empty()) {
            return Err(
                "this format shows immutability and defaults itself, so only renames can be added".to_owned()
            );
        }
        if let Some(both) = self.immutable.intersection(&self.mutable).next() {
            return Err(format!("`{both}` is listed as both immutable and mutable"));
        }
        if let Some(unlisted) = self.any_case.iter().find(|path| !self.allowed.contains_key(*path)) {
            return Err(format!("`{unlisted}` is in `any_case`, and not in `allowed`"));
        }
        marked.try_for_each(|path| has(path, &[Side::Input]))?;
        self.notices.keys().try_for_each(|path| has(path, &[Side::Input, Side::Output]))?;
        self.renamed
            .iter()
            .try_for_each(|(from, to)| fields_of(from).and(has(to, &[Side::Input, Side::Output])))
    }
}

fn fields_of(path: &str) -> Result<Path, String> {
    Ok(path.parse::<Path>()?.fields_only())
}
