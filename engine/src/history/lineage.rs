//! What the releases between two versions, and before them, add to a comparison of the two.

use foldhash::HashMap;

use super::{Logged, LoggedStep, Spot};
use crate::changes::Cause;
use crate::compare::Renames;
use crate::model::{Confidence, EntityId, Evidence, Hop, Rename, Schema};
use crate::rules::{DefaultChanged, Defaults, Detail, EntityMoved, Nature, Rule};

/// Something that was at `from` in the first version, and is at `to` now.
struct Chain {
    from: Spot,
    to: Spot,
    confidence: Confidence,
    hops: Vec<Hop>,
}

fn chains(steps: &[LoggedStep], rule: Rule) -> Vec<Chain> {
    let mut chains: Vec<Chain> = Vec::new();
    for step in steps {
        // The moves of one release happen at once, so each is held against the chains from before it.
        let before: Vec<(Spot, Spot)> =
            chains.iter().map(|chain| (chain.from.clone(), chain.to.clone())).collect();
        for Logged { finding, spot: from, target, .. } in
            step.entries.iter().filter(|entry| entry.rule() == rule)
        {
            let (Some(to), Some(confidence), Some(shown)) = (target, finding.confidence, &finding.moved_to)
            else {
                continue;
            };
            let hop = Hop { to: shown.clone(), version: step.version.clone() };
            for (chain, (_, was)) in chains.iter_mut().zip(&before) {
                if let Some(carried) = was.carried(from, to) {
                    (chain.to, chain.confidence) = (carried, chain.confidence.min(confidence));
                    chain.hops.push(hop.clone());
                }
            }
            if before.iter().all(|(_, was)| was != from) {
                let first_name = before.iter().rev().find_map(|(origin, was)| from.carried(was, origin));
                chains.push(Chain {
                    from: first_name.unwrap_or_else(|| from.clone()),
                    to: to.clone(),
                    confidence,
                    hops: vec![hop],
                });
            }
        }
    }
    chains
}

pub fn chained_renames(steps: &[LoggedStep]) -> Renames {
    let mut renames = Renames::new();
    // One step is the comparison itself, and knows no more than that.
    if steps.len() <= 1 {
        return renames;
    }
    for Chain { from, to, confidence, hops } in chains(steps, Rule::AttributeMoved) {
        let rename =
            Rename { from: from.fields, to: to.fields, confidence, evidence: Evidence::Releases(hops) };
        renames.entry(from.entity).or_default().push(rename);
    }
    renames
}

pub fn chain_entity_moves(causes: &mut [Cause], steps: &[LoggedStep], new: &Schema) {
    for Chain { from, to, confidence, hops } in chains(steps, Rule::EntityMoved) {
        let is_removal =
            |cause: &&mut Cause| cause.rule() == Rule::EntityRemoved && cause.entity == from.entity;
        if new.entities.contains_key(&to.entity)
            && let Some(cause) = causes.iter_mut().find(is_removal)
        {
            let evidence = vec![Evidence::Releases(hops)];
            cause.change.detail = EntityMoved {
                to: to.entity.name,
                confidence,
                evidence,
                notice: None,
                api_version: None,
                address: None,
            }
            .into();
        }
    }
}

/// Says of each change which release brought it, and of a removal, which one announced it.
pub fn date_causes(causes: &mut [Cause], steps: &[LoggedStep], old: &Schema) {
    let mut by_entity: HashMap<&EntityId, Vec<(&LoggedStep, &Logged)>> = HashMap::default();
    for step in steps {
        for entry in &step.entries {
            by_entity.entry(&entry.spot.entity).or_default().push((step, entry));
        }
    }
    for cause in causes.iter_mut().filter(|cause| cause.change.is_news()) {
        let (rule, spot) = (cause.rule(), Spot::of(cause));
        let earlier = by_entity.get(&cause.entity).map_or(&[][..], Vec::as_slice);
        let releases = |is_origin: &dyn Fn(&Logged) -> bool| {
            let origins = earlier
                .iter()
                .filter(|(_, entry)| is_origin(entry) && entry.spots().any(|at| at.covers(&spot)));
            origins.map(|(step, _)| step.version.clone()).collect::<Vec<_>>()
        };
        if rule.is_departure() {
            // What went, came back and went again is gone since the last time.
            cause.introduced_in = releases(&|entry| entry.rule().is_departure()).pop();
            cause.deprecated_in = match steps.first() {
                Some(first) if old.deprecates(&cause.entity, &cause.path) => Some(first.previous.clone()),
                _ => releases(&|entry| entry.rule() == Rule::Deprecated).into_iter().next(),
            };
        } else if is_arrival(&cause.change.detail) {
            // It may have come as optional, and become required later.
            let later_step = if rule == Rule::RequiredAdded { Rule::BecameRequired } else { rule };
            cause.introduced_in = releases(&|entry| entry.is_arrival() || entry.rule() == later_step).pop();
        } else {
            let first_alike =
                releases(&|entry| entry.rule() == rule && entry.spot == spot).into_iter().next();
            cause.introduced_in = first_alike.or_else(|| releases(&|entry| entry.spot == spot).pop());
        }
    }
}

fn is_arrival(detail: &Detail) -> bool {
    detail.rule().nature() == Nature::Arrival
        || matches!(
            detail,
            Detail::DefaultChanged(DefaultChanged { defaults: Defaults::NewInput { .. }, .. })
        )
}
