//! From two schemas, or one, to their changes. It knows the model and the rules, and no format.

mod api_versions;
mod context;
mod entity;
mod entity_facts;
mod explore;
mod fields;
mod lint;
pub mod module;
mod moves;
mod options;
mod proof;
mod sighting;
mod templated;
mod unions;
mod validated;
mod walk;

use std::collections::BTreeSet;

use foldhash::HashSet;

pub use api_versions::dropped_siblings;
pub use options::{Options, Pairing, Question, Reading, Renames, ScopeError};

use self::entity::Comparison;
use self::lint::Linter;
use self::sighting::into_causes;
use crate::budget::Budget;
use crate::changes::{Analysis, Cause};
use crate::model::{EntityId, EntityKind, Name, Node, NotChecked, Platform, Schema};
use crate::rules::{EntityRemoved, Rule};

/// What going from `old` to `new` breaks.
pub fn whole(old: &Schema, new: &Schema, options: &Options, budget: &Budget) -> Analysis {
    entities(old, new, &mut Comparison::new(old, new, options, budget), &|_| true)
}

/// The same, or what `question` asks in its place.
pub fn answer(
    old: &Schema,
    new: &Schema,
    question: &Question,
    renames: Renames,
    budget: &Budget,
) -> Result<Analysis, ScopeError> {
    let options = Options { reading: question.reading, platform: question.platform, renames };
    let Some(pairing) = &question.pairing else { return Ok(whole(old, new, &options, budget)) };
    let mut comparison = Comparison::new(old, new, &options, budget);
    let causes =
        pairing.pairs(old, new)?.into_iter().flat_map(|(before, after)| comparison.entities(before, after));
    Ok(Analysis::new(causes.collect(), not_checked(old, new)))
}

/// The same for some entities alone, as the people who write documents see it: a mismatch counts even if it is not new.
pub fn as_used(
    old: &Schema,
    new: &Schema,
    used: &BTreeSet<&EntityId>,
    options: &Options,
    budget: &Budget,
) -> Analysis {
    let mut comparison = Comparison::new(old, new, options, budget);
    let mut analysis = entities(old, new, &mut comparison, &|id| used.contains(id));
    let is_mismatch = |cause: &Cause| cause.rule() == Rule::ShapeMismatch;
    analysis.causes.retain(|cause| !is_mismatch(cause));
    for named @ (id, _) in used.iter().filter_map(|id| new.entities.get_key_value(*id)) {
        analysis
            .causes
            .extend(into_causes(comparison.new_linter.faults(named), id).into_iter().filter(is_mismatch));
    }
    analysis
}

/// The faults of one version.
pub fn lint(schema: &Schema, platform: Platform, budget: &Budget) -> Analysis {
    let mut linter = Linter::new(schema, platform, budget);
    let all = schema.entities.iter().chain(&schema.dormant);
    let causes = all.flat_map(|named| into_causes(linter.faults(named), named.0));
    Analysis::new(causes.collect(), schema.not_checked.clone())
}

fn entities<'a>(
    old: &'a Schema,
    new: &'a Schema,
    comparison: &mut Comparison<'a>,
    is_wanted: &dyn Fn(&EntityId) -> bool,
) -> Analysis {
    let mut causes = Vec::new();
    let (mut gone, mut missing_sections) = (Vec::new(), BTreeSet::new());
    for before @ (id, _) in old.entities.iter().filter(|(id, _)| is_wanted(id)) {
        match new.counterpart(id) {
            Some(after) => causes.extend(comparison.entities(before, after)),
            None if new.unknown_kinds.contains(&id.kind) => _ = missing_sections.insert(id.kind),
            None => gone.push(before),
        }
    }

    if let Some((old, new)) = module::Version::of(old).zip(module::Version::of(new)) {
        causes.extend(comparison.modules(old, new, &causes));
    }

    let mut successors = moves::Successors::new(old, new, !gone.is_empty());
    let mut moved_to = HashSet::default();
    for before in gone {
        let successor = successors.of(before);
        moved_to.extend(successor.as_ref().map(|successor| successor.named.0));
        causes.extend(comparison.gone(before, successor));
    }
    for after @ (id, _) in new.entities.iter().filter(|(id, _)| is_wanted(id)) {
        if old.counterpart(id).is_none() && !old.unknown_kinds.contains(&id.kind) && !moved_to.contains(id) {
            causes.extend(comparison.added(after));
        }
    }
    causes.extend(unused_types_gone(old, new));
    causes.extend(
        new.dormant.iter().filter(|(id, _)| is_wanted(id)).flat_map(|after| comparison.dormant(after)),
    );
    causes.extend(api_versions::dormant_dropped(old, new));

    let mut not_checked = not_checked(old, new);
    not_checked.extend(missing_sections.into_iter().map(NotChecked::MissingSection));
    let narrowed: Vec<&EntityId> = comparison.narrowed.iter().chain(successors.narrowed).collect();
    not_checked.extend(
        narrowed
            .first()
            .map(|&first| NotChecked::DistantMoves { count: narrowed.len(), first: first.clone() }),
    );
    Analysis::new(causes, not_checked)
}

fn not_checked(old: &Schema, new: &Schema) -> Vec<NotChecked> {
    let only_in_old = old.not_checked.iter().filter(|limit| !new.not_checked.contains(limit));
    new.not_checked.iter().chain(only_in_old).cloned().collect()
}

/// A named type that an entity uses is reported where it is used. The others are still classes in an SDK.
fn unused_types_gone(old: &Schema, new: &Schema) -> Vec<Cause> {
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
    let removal = |name: &Name| {
        Cause::of_entity(&EntityId::new(EntityKind::Type, name.clone()), EntityRemoved::UnusedType)
    };
    unused.filter(|name| !kept.contains(name)).map(removal).collect()
}
