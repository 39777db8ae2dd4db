//! An input that templates read, as a chart's values are. What counts is what they read, not what a schema declares.

mod guards;
mod keys;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

pub use guards::{Guard, Test, is_truthy};
pub use keys::{Attention, Key, Layout, Use};

use super::{Doubt, Entity, Invalidity, Name, Path, Platform, Reason, Refusal, Schema, Segment};
use crate::budget::Budget;

/// The key whose values every included part receives.
pub const GLOBAL: &str = "global";

pub struct Templated {
    pub keys: Key,
    /// What users' values are laid over.
    pub defaults: Value,
    pub guards: Vec<Guard>,
    pub schemas: Vec<PartSchema>,
    pub gaps: Vec<Gap>,
    pub workloads: Vec<Workload>,
    pub platforms: Platforms,
    /// The version of the program that it installs.
    pub app_version: Option<Name>,
}

/// The schema of the values at one place: the root, or where an included part has its own.
pub struct PartSchema {
    pub place: Path,
    pub is_applied: Test,
    pub schema: Schema,
}

/// Something that may read values, and could not be followed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    Unparsed { file: String, line: u32, cause: &'static str },
    MissingPart { place: Path, name: Name, version: Name },
    MissingTemplate(Name),
    TooIntricate { limit: usize, of: &'static str },
}

/// An object that runs pods, known by the file of its template.
pub struct Workload {
    pub file: Name,
    pub kind: Name,
    /// Each field that cannot be updated, with the keys that the template spells out in it.
    pub immutable_fields: Vec<(&'static str, Vec<Spelled>)>,
}

/// A key, and its value unless that is computed.
pub type Spelled = (String, Option<String>);

/// The versions of the platform on which the templates may be used.
pub struct Platforms {
    pub written: Option<Name>,
    /// Each has a minor version in the upper half, and a patch version in the lower.
    pub allowed: Vec<Range<u64>>,
}

impl Platforms {
    pub fn version(minor: u32, patch: u32) -> u64 {
        u64::from(minor) << u32::BITS | u64::from(patch)
    }

    pub fn allows(&self, version: u64) -> bool {
        self.allowed.iter().any(|range| range.contains(&version))
    }

    /// A minor version in which this allows a release that `other` does not: that of `platform`, if it has one.
    pub fn lost_minor(&self, other: &Self, platform: Platform) -> Option<u32> {
        let just_below = other.allowed.iter().map(|range| range.start.saturating_sub(1));
        let edges = self.allowed.iter().chain(&other.allowed).flat_map(|range| [range.start, range.end]);
        let candidates = just_below.chain(edges).chain(platform.minor.map(|minor| Self::version(minor, 0)));
        let lost = candidates.filter(|&version| self.allows(version) && !other.allows(version));
        lost.map(|version| (version >> u32::BITS) as u32)
            .find(|&minor| platform.minor.is_none_or(|own| own == minor))
    }
}

impl PartSchema {
    fn entity(&self) -> Option<&Entity> {
        self.schema.entities.values().next()
    }

    fn refusals(&self, merged: &Value, budget: &Budget) -> Vec<Refusal> {
        if self.is_applied.holds(merged) == Some(false) {
            return Vec::new();
        }
        let mut own = value_at(merged, &self.place).map_or(Cow::Owned(Map::new().into()), Cow::Borrowed);
        if !self.place.is_empty()
            && let Value::Object(members) = own.to_mut()
        {
            let global = members.entry(GLOBAL).or_insert_with(|| Map::new().into());
            for depth in (0..self.place.len()).rev() {
                if let Some(outer) = value_at(merged, &self.place[..depth]).and_then(|part| part.get(GLOBAL))
                {
                    lay_over(global, outer);
                }
            }
        }
        let validator = self.entity().and_then(|entity| entity.validator.as_ref());
        let refusals = validator
            .ok_or(Doubt::Unsupported)
            .and_then(|validator| validator.refusals(&own, None, Platform::default(), budget))
            .unwrap_or_else(|doubt| vec![doubt.into()]);
        let placed = |refusal: Refusal| Refusal { place: self.place.join(&refusal.place), ..refusal };
        refusals.into_iter().map(placed).collect()
    }
}

impl Templated {
    pub fn merged(&self, values: &Value) -> Value {
        let mut merged = self.defaults.clone();
        lay_over(&mut merged, values);
        merged
    }

    pub fn schema_refusals(&self, values: &Value, budget: &Budget) -> Vec<Refusal> {
        self.schema_refusals_of_merged(&self.merged(values), budget)
    }

    fn schema_refusals_of_merged(&self, merged: &Value, budget: &Budget) -> Vec<Refusal> {
        self.schemas.iter().flat_map(|part| part.refusals(merged, budget)).collect()
    }

    pub fn may_refuse(&self) -> bool {
        !self.schemas.is_empty() || !self.guards.is_empty()
    }

    /// All that the schemas and the templates hold against a user's values.
    pub fn refusals(&self, values: &Value, budget: &Budget) -> Vec<Refusal> {
        let merged = self.merged(values);
        let mut refusals = self.schema_refusals_of_merged(&merged, budget);
        for guard in self.guards.iter().filter(|guard| guard.when.holds(&merged) == Some(true)) {
            refusals.push(match &guard.required {
                Some(key) => Refusal::new(key.clone(), Reason::Missing),
                None => Refusal::invalid(guard.place_in(values), Invalidity::Described(guard.predicate())),
            });
        }
        refusals
    }

    /// A null is no default.
    pub fn default_at(&self, path: &[Segment]) -> Option<&Value> {
        value_at(&self.defaults, path).filter(|default| !default.is_null())
    }

    /// How the value at `path` is laid out, as its default or else the templates show.
    pub fn layout_at(&self, path: &[Segment]) -> Option<Layout> {
        let has_named_parts = self.keys.matching(path).iter().any(|key| key.is_taken_apart());
        match self.default_at(path) {
            // Authors write an empty string or list for "nothing", whatever is expected.
            Some(default) if has_named_parts && !is_truthy(default) => Some(Layout::Map),
            Some(default) => Some(Layout::of(default)),
            None => has_named_parts.then_some(Layout::Map),
        }
    }

    /// Whether the templates that were not followed may read any key at all.
    pub fn may_read_anything(&self) -> bool {
        self.gaps.iter().any(|gap| !matches!(gap, Gap::MissingPart { .. }))
    }

    pub fn is_in_missing_part(&self, path: &[Segment]) -> bool {
        self.gaps.iter().any(|gap| matches!(gap, Gap::MissingPart { place, .. } if path.starts_with(place)))
    }

    pub fn same_content(&self, other: &Self) -> bool {
        let same_schema = |(a, b): (&PartSchema, &PartSchema)| a.schema.same_content(&b.schema);
        self.defaults == other.defaults
            && self.guards == other.guards
            && self.schemas.len() == other.schemas.len()
            && self.schemas.iter().zip(&other.schemas).all(same_schema)
    }
}

pub fn value_at<'v>(root: &'v Value, path: &[Segment]) -> Option<&'v Value> {
    path.iter().try_fold(root, |value, segment| match segment {
        Segment::Field(name) => value.get(name.as_str()),
        Segment::Index(index) => value.get(index),
        Segment::Items | Segment::Values => None,
    })
}

/// An object that holds nothing but `value`, under the names of `path`.
pub fn nested(path: &[Segment], value: Value) -> Value {
    let names = path.iter().rev().filter_map(Segment::name);
    names.fold(value, |inner, name| Map::from_iter([(name.to_owned(), inner)]).into())
}

/// Maps merge by key, anything else replaces, and a null deletes a key that is there.
pub fn lay_over(base: &mut Value, top: &Value) {
    let (Value::Object(members), Value::Object(above)) = (&mut *base, top) else {
        return base.clone_from(top);
    };
    for (name, value) in above {
        match members.get_mut(name) {
            Some(_) if value.is_null() => _ = members.remove(name),
            Some(member) => lay_over(member, value),
            None => _ = members.insert(name.clone(), value.clone()),
        }
    }
}
