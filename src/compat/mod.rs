//! The engine: from two schemas, or one, to a report. It does no I/O and knows no format.

mod api_versions;
mod change;
mod entity;
mod explore;
mod fields;
mod lint;
mod moves;
mod proof;
#[cfg(test)]
mod properties;
mod scope;
mod signature;
mod unions;
mod validated;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

pub use scope::{Platform, Reading, Scope, ScopeError, find_entity};

use self::change::{Change, Placed, into_findings};
use self::entity::Comparison;
use self::lint::Linter;
use self::walk::Versions;
use crate::model::{Entity, EntityId, EntityKind, Node, Rename, Schema};
use crate::report::{Finding, Report, Rule};

/// An entity with its name.
pub type Named<'a> = (&'a EntityId, &'a Entity);

/// Moves that are known from elsewhere than the two schemas, by the entity of the old one.
pub type Renames = BTreeMap<EntityId, Vec<Rename>>;

/// What going from `old` to `new` breaks.
pub fn compare(
    old: &Schema,
    new: &Schema,
    scope: &Scope,
    platform: Platform,
    renames: &Renames,
) -> Result<Report, ScopeError> {
    let mut comparison =
        Comparison::new(Versions::new(old, new, scope.reading.unwrap_or_default()), platform, renames);
    let Some(pairs) = scope.pairs(old, new)? else { return Ok(compare_all(old, new, comparison, |_| true)) };
    let findings = pairs.into_iter().flat_map(|(before, after)| comparison.entities(before, after));
    Ok(Report::of_comparison(findings.collect(), limits(old, new)))
}

/// The same with no options that could fail.
pub fn compare_whole(old: &Schema, new: &Schema, platform: Platform, renames: &Renames) -> Report {
    compare_all(
        old,
        new,
        Comparison::new(Versions::new(old, new, Reading::Config), platform, renames),
        |_| true,
    )
}

/// The same for some entities alone, as the people who write documents see it: a fault counts even if it is not new.
pub fn compare_for_users(
    old: &Schema,
    new: &Schema,
    used: &BTreeSet<&EntityId>,
    platform: Platform,
    renames: &Renames,
) -> Report {
    let comparison = Comparison::new(Versions::new(old, new, Reading::Config), platform, renames);
    let mut report = compare_all(old, new, comparison, |id| used.contains(id));
    report.findings.retain(|finding| finding.rule != Rule::ShapeMismatch);
    let mut linter = Linter::new(new, platform);
    let faults = used
        .iter()
        .filter_map(|id| new.entities.get_key_value(*id))
        .flat_map(|named| into_findings(linter.faults(named), named.0));
    report.findings.extend(faults.filter(|fault| fault.rule == Rule::ShapeMismatch));
    report
}

fn compare_all<'a>(
    old: &'a Schema,
    new: &'a Schema,
    mut comparison: Comparison<'a>,
    is_wanted: impl Fn(&EntityId) -> bool,
) -> Report {
    let mut findings = Vec::new();
    let mut not_checked = limits(old, new);

    let (kept, gone): (Vec<Named>, Vec<Named>) = old
        .entities
        .iter()
        .filter(|(id, _)| is_wanted(id))
        .partition(|(id, _)| counterpart(id, new).is_some());
    for before in kept {
        findings.extend(
            counterpart(before.0, new).into_iter().flat_map(|after| comparison.entities(before, after)),
        );
    }

    let (unseen, gone): (Vec<Named>, Vec<Named>) =
        gone.into_iter().partition(|(id, _)| new.unknown_kinds.contains(&id.kind));
    for kind in unseen.iter().map(|(id, _)| id.kind).collect::<BTreeSet<_>>() {
        not_checked.push(format!(
            "The new file has no `{kind}` section, which the tool that wrote it may not know."
        ));
    }
    let successors = moves::Successors::new(old, new);
    let mut moved_to = HashSet::default();
    for before in gone {
        let successor = successors.of(before);
        moved_to.extend(successor.as_ref().map(|(after, _)| after.0));
        findings.extend(comparison.gone(before, successor));
    }

    for after @ (id, _) in new.entities.iter().filter(|(id, _)| is_wanted(id)) {
        if counterpart(id, old).is_none() && !old.unknown_kinds.contains(&id.kind) && !moved_to.contains(id) {
            findings.extend(comparison.added(after));
        }
    }
    findings.extend(unused_types_gone(old, new));
    findings.extend(
        new.dormant.iter().filter(|(id, _)| is_wanted(id)).flat_map(|after| comparison.dormant(after)),
    );
    findings.extend(api_versions::dormant_dropped(old, new));
    Report::of_comparison(findings, not_checked)
}

/// The faults of one version.
pub fn lint(schema: &Schema, platform: Platform) -> Report {
    let mut linter = Linter::new(schema, platform);
    let findings = schema
        .entities
        .iter()
        .chain(&schema.dormant)
        .flat_map(|named| into_findings(linter.faults(named), named.0));
    Report::new(findings.collect(), schema.not_checked.clone())
}

pub fn counterpart<'a>(id: &EntityId, other: &'a Schema) -> Option<Named<'a>> {
    match id.kind {
        // A schema has one provider, whose name changes with a fork.
        EntityKind::Provider => other.entities.iter().find(|(id, _)| id.kind == EntityKind::Provider),
        _ => other.entities.get_key_value(id),
    }
}

fn limits(old: &Schema, new: &Schema) -> Vec<String> {
    let only_in_old = old.not_checked.iter().filter(|limit| !new.not_checked.contains(limit));
    new.not_checked.iter().chain(only_in_old).cloned().collect()
}

/// A named type that an entity uses is reported where it is used. The others are still classes in an SDK.
fn unused_types_gone(old: &Schema, new: &Schema) -> Vec<Finding> {
    if old.shapes.nodes().all(|node| node.name().is_none()) {
        return Vec::new();
    }
    let kept: HashSet<_> = new.shapes.nodes().filter_map(Node::name).collect();
    let mut used = HashSet::default();
    let mut pending: Vec<_> = old
        .entities
        .values()
        .flat_map(|entity| [entity.input, entity.second_input, entity.output])
        .flatten()
        .collect();
    while let Some(id) = pending.pop() {
        if used.insert(id) {
            pending.extend(old.shapes.node(id).shape().children());
        }
    }
    let unused = old.shapes.nodes().filter(|node| !used.contains(&node.id)).filter_map(Node::name);
    let removal = |name: &crate::model::Name| {
        let change = Change::warning(Rule::EntityRemoved, "was removed; nothing in the schema used it")
            .fix("Stop naming this class in your code.");
        Placed::at_root(change).into_finding(&EntityId::new(EntityKind::Type, name.clone()))
    };
    unused.filter(|name| !kept.contains(name)).map(removal).collect()
}
