//! The parts of a schema that some files use.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::documents::Usage;
use crate::model::{EntityId, Name, Path};

pub(super) type Paths = BTreeSet<Name>;

/// What a consumer uses of one version. It holds only names that the schema declares.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Footprint {
    pub entities: Vec<EntityUse>,
    /// Some of its files could not be read, so it may use anything else too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
}

/// Each path is spelled by its names alone, as `volume.size` for `volume[*].size`. The empty one is the entity itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EntityUse {
    pub entity: EntityId,
    /// What some instance sets. Any other attribute of these is left out by all.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>, example = json!(["", "name", "root_volume_size"]))]
    pub sets: Paths,
    /// What one instance sets, and another leaves out.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub omits: Paths,
    /// What is set from an expression whose parts are not known.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub computes: Paths,
    /// What has members that are not recorded: the keys of a map, undeclared ones, or those written elsewhere.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub extends: Paths,
    /// What an expression reads, or reads a part of.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub reads: Paths,
    /// What is handed on with all its parts, as by an output.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub exports: Paths,
    /// What saved state has a key for.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub stores: Paths,
    /// What is not the consumer's to write, such as a status that only a controller sets.
    #[serde(default, skip_serializing_if = "Paths::is_empty")]
    #[schema(value_type = Vec<String>)]
    pub leaves: Paths,
}

/// It stays the same when a list of one becomes an object.
pub(super) fn spelled(path: &Path) -> Name {
    path.fields_only().to_string().into()
}

impl Footprint {
    pub fn path_count(&self) -> usize {
        self.entities.iter().flat_map(EntityUse::lists).map(Paths::len).sum()
    }

    /// Puts paths that somebody else has written in the one spelling, each with the paths that lead to it.
    pub fn normalise(&mut self) -> Result<(), String> {
        for EntityUse { sets, omits, computes, extends, reads, exports, stores, leaves, .. } in
            &mut self.entities
        {
            for paths in [omits, computes, extends, exports, leaves] {
                *paths = parsed(paths)?.iter().map(spelled).collect();
            }
            for paths in [sets, reads, stores] {
                *paths = parsed(paths)?.iter().flat_map(way_to).collect();
            }
        }
        Ok(())
    }

    pub fn usages_of(&self, entity: &EntityId, path: &Path) -> BTreeSet<Usage> {
        let path = spelled(path);
        let own = self.entities.iter().filter(|used| used.entity == *entity);
        let lists = own.flat_map(|used| {
            [(Usage::Sets, &used.sets), (Usage::Reads, &used.reads), (Usage::Stores, &used.stores)]
        });
        lists.filter(|(_, paths)| paths.contains(&path)).map(|(usage, _)| usage).collect()
    }
}

impl EntityUse {
    pub(super) fn new(entity: EntityId) -> Self {
        let [sets, omits, computes, extends, reads, exports, stores, leaves] = Default::default();
        Self { entity, sets, omits, computes, extends, reads, exports, stores, leaves }
    }

    fn lists(&self) -> [&Paths; 8] {
        let Self { sets, omits, computes, extends, reads, exports, stores, leaves, .. } = self;
        [sets, omits, computes, extends, reads, exports, stores, leaves]
    }
}

/// The entity itself, each object on the way, and the path.
pub(super) fn way_to(path: &Path) -> Vec<Name> {
    let names = path.fields_only();
    (0..=names.len()).map(|length| spelled(&names[..length].into())).collect()
}

fn parsed(paths: &Paths) -> Result<Vec<Path>, String> {
    const LONGEST_PATH: usize = 1000;
    const MOST_NAMES: usize = 32;
    let parse = |text: &Name| match text.parse::<Path>()? {
        path if text.len() <= LONGEST_PATH && path.names().len() <= MOST_NAMES => Ok(path),
        _ => Err(format!("a path may have {MOST_NAMES} names and {LONGEST_PATH} bytes")),
    };
    paths.iter().map(parse).collect()
}
