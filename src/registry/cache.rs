//! Parsed schemas, finished reports and consumers' footprints. Keys name content, which never changes, so nothing goes stale.

use std::hash::Hash;
use std::sync::Arc;

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use schemagate_engine::compare::Question;
use schemagate_engine::consumers::{EntityUse, Footprint};
use schemagate_engine::formats::Format;
use schemagate_engine::model::{Field, Name, Platform, Schema, Shape};
use schemagate_engine::report::{Finding, Report};

use crate::store::{Digest, VersionRow};

const EXPECTED_ITEMS: usize = 1000;

/// All that a model is made from. The same bytes may be a schema of two formats.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Content {
    format: Format,
    digest: Digest,
    provider: Option<String>,
    annotations: Option<Digest>,
}

impl Content {
    pub fn new(format: Format, version: &VersionRow) -> Self {
        let VersionRow { digest, annotations, .. } = *version;
        Self { format, digest, provider: version.provider.clone(), annotations }
    }

    pub fn hash_into(&self, hasher: &mut blake3::Hasher) {
        hasher.update(blake3::hash(self.format.to_string().as_bytes()).as_bytes());
        let provider = blake3::hash(self.provider.as_deref().unwrap_or_default().as_bytes());
        hasher.update(&self.digest).update(provider.as_bytes()).update(&self.annotations.unwrap_or_default());
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ReportKey {
    Lint(Content, Platform),
    /// The digest is of the other releases that bear on the answer.
    Compare(Content, Content, Question, Digest),
}

pub struct Caches {
    pub schemas: Cache<Content, Arc<Schema>, Bytes>,
    pub reports: Cache<ReportKey, Arc<Report>, Bytes>,
    pub footprints: Cache<Digest, Arc<Footprint>, Bytes>,
}

impl Caches {
    pub fn new(bytes_each: u64) -> Self {
        Self { schemas: cache(bytes_each), reports: cache(bytes_each), footprints: cache(bytes_each) }
    }
}

fn cache<K: Eq + Hash, V: Clone>(bytes: u64) -> Cache<K, V, Bytes>
where
    Bytes: Weighter<K, V>,
{
    // One shard, because an item must fit its shard and the largest are the ones most worth keeping.
    let options = OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(EXPECTED_ITEMS)
        .weight_capacity(bytes)
        .build();
    Cache::with_options(
        options.expect("both capacities are set"),
        Bytes,
        DefaultHashBuilder::default(),
        DefaultLifecycle::default(),
    )
}

/// Weighs items by an estimate of their memory.
#[derive(Clone)]
pub struct Bytes;

impl Weighter<Content, Arc<Schema>> for Bytes {
    fn weight(&self, _: &Content, schema: &Arc<Schema>) -> u64 {
        let shapes =
            schema.shapes.nodes().map(|node| 2 * size_of::<Shape>() + size_of_val::<[Field]>(node.fields()));
        let validators =
            schema.entities.values().filter_map(|entity| Some(entity.validator.as_ref()?.size()));
        (size_of::<Schema>()
            + shapes.chain(validators).chain(schema.module.iter().map(|module| module.size)).sum::<usize>())
            as u64
    }
}

impl Weighter<Digest, Arc<Footprint>> for Bytes {
    fn weight(&self, _: &Digest, footprint: &Arc<Footprint>) -> u64 {
        let entities = size_of_val::<[EntityUse]>(&footprint.entities);
        (size_of::<Footprint>() + entities + 2 * size_of::<Name>() * footprint.path_count()) as u64
    }
}

impl Weighter<ReportKey, Arc<Report>> for Bytes {
    fn weight(&self, _: &ReportKey, report: &Arc<Report>) -> u64 {
        let finding = |finding: &Finding| {
            let texts =
                [&finding.path, &finding.message, &finding.fix].into_iter().chain(&finding.other_paths);
            size_of::<Finding>() + texts.map(|text| size_of::<String>() + text.len()).sum::<usize>()
        };
        (size_of::<Report>() + report.findings.iter().map(finding).sum::<usize>()) as u64
    }
}
