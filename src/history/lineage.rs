//! What the releases between two versions, and before them, add to a comparison of the two.

use foldhash::HashMap;

use super::{Spot, Step, is_arrival, is_departure};
use crate::compat::{self, Renames};
use crate::model::{EntityId, Name, Rename, Schema, Side};
use crate::report::{Confidence, Finding, Report, Rule, Severity};

/// Something that was at `from` in the first version, and is at `to` now.
struct Chain {
    from: Spot,
    to: Spot,
    confidence: Confidence,
    /// Each move as "to `b` in 1.2".
    hops: Vec<String>,
}

fn chains(steps: &[Step], rule: Rule) -> Vec<Chain> {
    let mut chains: Vec<Chain> = Vec::new();
    for step in steps {
        // The moves of one release happen at once, so each is held against the chains from before it.
        let before: Vec<(Spot, Spot)> =
            chains.iter().map(|chain| (chain.from.clone(), chain.to.clone())).collect();
        for finding in step.findings.iter().filter(|finding| finding.rule == rule) {
            let (Some(to), Some(confidence), Some(shown)) =
                (Spot::target_of(finding), finding.confidence, &finding.moved_to)
            else {
                continue;
            };
            let (from, hop) = (Spot::of(finding), format!("to `{shown}` in {}", step.version));
            for (chain, (_, was)) in chains.iter_mut().zip(&before) {
                if let Some(carried) = was.carried(&from, &to) {
                    (chain.to, chain.confidence) = (carried, chain.confidence.min(confidence));
                    chain.hops.push(hop.clone());
                }
            }
            if before.iter().all(|(_, was)| *was != from) {
                let first_name = before.iter().rev().find_map(|(origin, was)| from.carried(was, origin));
                chains.push(Chain { from: first_name.unwrap_or(from), to, confidence, hops: vec![hop] });
            }
        }
    }
    chains
}

impl Chain {
    fn evidence(&self) -> String {
        format!("it moved {}", self.hops.join(", and "))
    }
}

pub fn chained_renames(steps: &[Step]) -> Renames {
    let mut renames = Renames::new();
    for chain in chains(steps, Rule::AttributeMoved) {
        let (evidence, Chain { from, to, confidence, .. }) = (chain.evidence(), chain);
        renames.entry(from.entity).or_default().push(Rename {
            from: from.names,
            to: to.names,
            confidence,
            evidence,
        });
    }
    renames
}

pub fn chain_entity_moves(report: &mut Report, steps: &[Step], new: &Schema) {
    for chain in chains(steps, Rule::EntityMoved)
        .into_iter()
        .filter(|chain| new.entities.contains_key(&chain.to.entity))
    {
        let is_removal = |finding: &&mut Finding| {
            finding.rule == Rule::EntityRemoved && finding.entity == chain.from.entity
        };
        if let Some(finding) = report.findings.iter_mut().find(is_removal) {
            let target = chain.to.entity.name.to_string();
            let message = format!("{} moved to `{target}`.", Finding::subject(&finding.entity, ""));
            *finding = Finding {
                moved_to: Some(target),
                confidence: Some(chain.confidence),
                evidence: vec![chain.evidence()],
                affects: finding.affects.clone(),
                ..Finding::new(Rule::EntityMoved, finding.severity, &finding.entity, String::new(), message)
            };
        }
    }
}

/// Says of each finding which release brought it, and of a removal, which one announced it.
pub fn date_findings(report: &mut Report, steps: &[Step], old: &Schema) {
    let mut by_entity: HashMap<&EntityId, Vec<(&Step, &Finding)>> = HashMap::default();
    for step in steps {
        step.findings
            .iter()
            .for_each(|finding| by_entity.entry(&finding.entity).or_default().push((step, finding)));
    }
    for finding in &mut report.findings {
        let (spot, earlier) =
            (Spot::of(finding), by_entity.get(&finding.entity).map_or(&[][..], Vec::as_slice));
        let releases = |is_cause: &dyn Fn(&Finding) -> bool| {
            let causes = earlier
                .iter()
                .filter(|(_, other)| is_cause(other) && Spot::all_of(other).any(|at| at.covers(&spot)));
            causes.map(|(step, _)| step.version.clone()).collect::<Vec<_>>()
        };
        // What went, came back and went again is gone since the last time.
        finding.introduced_in = match finding.rule {
            rule if rule.is_fault() && finding.severity == Severity::Info => None,
            _ if is_departure(finding) => releases(&is_departure).pop(),
            _ if is_arrival(finding) => {
                releases(&|other| is_arrival(other) || other.rule.is_like(finding.rule)).pop()
            }
            _ => releases(&|other| other.fingerprint == finding.fingerprint)
                .into_iter()
                .next()
                .or_else(|| releases(&|other| Spot::of(other) == spot).pop()),
        };
        if is_departure(finding) {
            let from_the_start =
                steps.first().filter(|_| was_deprecated(old, finding)).map(|step| step.previous.clone());
            finding.deprecated_in = from_the_start
                .or_else(|| releases(&|other| other.rule == Rule::Deprecated).into_iter().next());
        }
    }
}

/// Whether what a finding is about, or something that holds it, is deprecated in `schema`.
pub fn was_deprecated(schema: &Schema, finding: &Finding) -> bool {
    let Some((_, entity)) = compat::counterpart(&finding.entity, schema) else { return false };
    let names = Spot::of(finding).names;
    let is_marked = |side: Side, depth: usize| {
        let member = schema
            .root(entity, side)
            .and_then(|root| root.descend(names[..depth].iter().map(Name::as_str), side));
        member.is_some_and(|member| member.field.deprecation.is_some())
    };
    entity.deprecation.is_some()
        || (1..=names.len()).any(|depth| is_marked(Side::Input, depth) || is_marked(Side::Output, depth))
}

/// An API version that is dropped while it is not served is harmless only if nothing was ever stored in it.
pub fn may_have_been_storage(finding: &Finding, old: &Schema) -> bool {
    finding.rule == Rule::EntityRemoved
        && finding.severity == Severity::Warning
        && old.dormant.contains_key(&finding.entity)
}

pub fn mark_former_storage(findings: &mut [Finding], old: &Schema, (label, earlier): (&str, &Schema)) {
    for finding in findings.iter_mut().filter(|finding| may_have_been_storage(finding, old)) {
        let entity = earlier.entities.get(&finding.entity).or(earlier.dormant.get(&finding.entity));
        if entity.and_then(|entity| entity.api_version.as_ref()).is_some_and(|version| version.was_stored) {
            finding.severity = Severity::Breaking;
            finding.message += &format!(" It was the storage version in {label}.");
        }
    }
}
