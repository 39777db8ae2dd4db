//! Guesses the new address of a block that went without a `moved` block.

use std::collections::{BTreeMap, BTreeSet};

use crate::changes::{Cause, Change};
use crate::model::module::{Block, Content, Module};
use crate::model::{Affects, Confidence, EntityId, EntityKind, Evidence, Name, Path};
use crate::rules::{Detail, EntityMoved, EntityRemoved, LostAddress};

/// The share of its arguments, as written, by which a resource is known under another name.
const SAME_SETTINGS: f64 = 0.8;
/// The lead that the best guess needs over the next, with names and settings each scoring up to 1.
const MARGIN: f64 = 0.15;
/// Among more new blocks of one type than this, a guess would be slow and poor.
const MAX_CANDIDATES: usize = 100;

pub struct Successors<'a> {
    old: &'a Module,
    /// By the type of resource, or the source of an unseen module: the blocks that only one version has.
    gone: BTreeMap<&'a str, Vec<(&'a Name, &'a Block)>>,
    arrived: BTreeMap<&'a str, Vec<(&'a Name, &'a Block)>>,
}

struct Guess {
    to: Name,
    confidence: Confidence,
    evidence: Vec<Evidence>,
}

impl<'a> Successors<'a> {
    pub fn new(old: &'a Module, new: &'a Module) -> Self {
        let only_in = |own: &'a Module, other: &Module| {
            let mut by_sort: BTreeMap<&str, Vec<_>> = BTreeMap::new();
            for named @ (_, block) in own.blocks.iter().filter(|(name, _)| !other.blocks.contains_key(*name))
            {
                sort_of(block).into_iter().for_each(|sort| by_sort.entry(sort).or_default().push(named));
            }
            by_sort
        };
        let (mut gone, mut arrived) = (only_in(old, new), only_in(new, old));
        // Both ends of a declared move are accounted for.
        let mut taken = BTreeSet::new();
        for blocks in gone.values_mut() {
            blocks.retain(|(name, _)| {
                let target =
                    new.refactoring.block_after(name).filter(|target| new.blocks.contains_key(target));
                target.map(|target| taken.insert(target)).is_none()
            });
        }
        arrived.values_mut().for_each(|blocks| blocks.retain(|(name, _)| !taken.contains(*name)));
        Self { old, gone, arrived }
    }

    /// The finding for a block of the old version whose objects are lost.
    pub fn cause(&self, block: &Name, loss: LostAddress) -> Cause {
        let guess = match loss {
            LostAddress::Undeclared | LostAddress::UnseenCall => self.guess(block),
            _ if loss.is_about_keys() => Some(Guess {
                to: block.clone(),
                confidence: Confidence::High,
                evidence: vec![Evidence::SameName],
            }),
            _ => None,
        };
        let detail: Detail = match guess {
            Some(Guess { to, confidence, evidence }) => {
                EntityMoved { to, confidence, evidence, notice: None, api_version: None, address: Some(loss) }
                    .into()
            }
            None => EntityRemoved::Address(loss).into(),
        };
        let is_call = block.rsplit('.').nth(1) == Some("module");
        let kind = if is_call { EntityKind::Module } else { EntityKind::Resource };
        Cause::new(
            &EntityId::new(kind, block.clone()),
            Path::ROOT,
            Change::new(detail).affecting([Affects::State]),
        )
    }

    fn guess(&self, name: &Name) -> Option<Guess> {
        let before = self.old.blocks.get(name)?;
        let sort = sort_of(before)?;
        let candidates = self.arrived.get(sort).filter(|all| all.len() <= MAX_CANDIDATES)?;
        let score = |&(other, block): &(&'a Name, &Block)| {
            let shared = shared_settings(before, block);
            (strsim::sorensen_dice(&labels(name), &labels(other)) + shared, other, shared)
        };
        let mut scored: Vec<_> = candidates.iter().map(score).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (best, to, shared) = scored.pop()?;
        if scored.last().is_some_and(|(next, ..)| best - next < MARGIN) {
            return None;
        }

        let has_same_name = own_label(name) == own_label(to);
        let mut evidence = vec![Evidence::SameSort(sort.to_owned()), Evidence::TargetIsNew];
        evidence.extend(has_same_name.then_some(Evidence::SameName));
        evidence.extend(
            (shared > 0.0).then(|| Evidence::SameSettings { percent: (shared * 100.0).round() as u8 }),
        );
        let has_rivals = self.gone.get(sort).is_some_and(|gone| gone.len() > candidates.len());
        let is_sure = (has_same_name || shared >= SAME_SETTINGS) && !has_rivals;
        let confidence = if is_sure { Confidence::High } else { Confidence::Medium };
        Some(Guess { to: to.clone(), confidence, evidence })
    }
}

/// Only a block of the same sort can take over another's objects.
fn sort_of(block: &Block) -> Option<&str> {
    match &block.content {
        Content::Resource { r#type, .. } => Some(r#type),
        Content::Unseen(_) => block.origin(),
        Content::Child => None,
    }
}

fn shared_settings(a: &Block, b: &Block) -> f64 {
    match (&a.content, &b.content) {
        (Content::Resource { settings: a, .. }, Content::Resource { settings: b, .. }) if !a.is_empty() => {
            a.intersection(b).count() as f64 / a.len().max(b.len()) as f64
        }
        _ => 0.0,
    }
}

/// The names that an author chose: `net_main` for `module.net.orchard_subnet.main`.
fn labels(block: &str) -> String {
    block.split('.').skip(1).step_by(2).collect::<Vec<_>>().join("_")
}

fn own_label(block: &str) -> Option<&str> {
    block.rsplit('.').next()
}
