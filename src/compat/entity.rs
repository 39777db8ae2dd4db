//! Compares one entity: walks its three sides, and turns what they saw into one finding per cause.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::change::{Change, Clue, Move, Placed, listing};
use super::explore::{Exhausted, Explorer};
use super::lint::{self, Linter};
use super::walk::{Pair, Versions};
use super::{Named, fields, moves};
use crate::model::{Call, Entity, EntityId, EntityKind, Immutability, Node, Path, Schema, Side};
use crate::report::{Affects, Confidence, Finding, Rule, Severity};

/// Moved subtrees are compared with their targets, and so are moves within those, this many times over.
const MAX_NESTED_MOVES: usize = 3;

/// The old and new shape of each side, at an entity's root or at both ends of a move.
#[derive(Clone)]
pub struct Roots<'a>(Vec<(Side, Node<'a>, Node<'a>)>);

impl<'a> Roots<'a> {
    pub fn on(&self, side: Side) -> Option<(Node<'a>, Node<'a>)> {
        self.0.iter().find(|(other, ..)| *other == side).map(|&(_, old, new)| (old, new))
    }

    /// The objects at both ends of a move.
    fn below(&self, from: &Path, to: &Path) -> Self {
        let ends = self.0.iter().filter_map(|&(side, old, new)| {
            let (old, new) = (old.descend(from.names(), side)?.node, new.descend(to.names(), side)?.node);
            let (old, new) = (old.innermost().1, new.innermost().1);
            (old.is_object() && new.is_object()).then_some((side, old, new))
        });
        Self(ends.collect())
    }
}

pub struct Comparison<'a> {
    versions: Versions<'a>,
    explorer: Explorer<'a, Pair>,
    old_linter: Linter<'a>,
    new_linter: Linter<'a>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Schema, new: &'a Schema) -> Self {
        Self {
            versions: Versions { old, new },
            explorer: Explorer::default(),
            old_linter: Linter::new(old),
            new_linter: Linter::new(new),
        }
    }

    /// Findings are named after the old entity, which is the one that users have.
    pub fn entities(&mut self, before: Named, after: Named) -> Vec<Finding> {
        let changes = self.changes(before, after).unwrap_or_else(|exhausted| vec![exhausted.into()]);
        changes.into_iter().map(|placed| placed.into_finding(before.0)).collect()
    }

    pub fn gone(&mut self, before @ (id, entity): Named, successor: Option<(Named, Move)>) -> Vec<Finding> {
        let parties = [
            entity.input.map(|_| Affects::Config),
            entity.output.map(|_| Affects::References),
            (entity.state.is_some() || id.kind == EntityKind::Resource).then_some(Affects::State),
        ];
        let mut change =
            Change::breaking(Rule::EntityRemoved, "was removed").affecting(parties.into_iter().flatten());
        let mut findings = Vec::new();
        if let Some((after, target)) = successor {
            // What differs from a successor that is only a guess would be a guess too.
            if target.confidence == Confidence::Declared {
                findings = self.entities(before, after);
            }
            change.move_to(Rule::EntityMoved, target);
        } else if id.kind != EntityKind::Resource {
            change = change.fix("Stop using it before you upgrade.");
        }
        findings
            .push(Placed::at_root(fields::with_notice(change, entity.deprecation.as_ref())).into_finding(id));
        findings
    }

    pub fn added(&mut self, after: Named) -> Vec<Finding> {
        let mut changes = self.new_linter.faults(after).unwrap_or_else(|exhausted| vec![exhausted.into()]);
        changes.push(Placed::at_root(Change::info(Rule::EntityAdded, "is new")));
        changes.into_iter().map(|placed| placed.into_finding(after.0)).collect()
    }

    fn changes(
        &mut self,
        before @ (id, old): Named,
        after @ (new_id, new): Named,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let Versions { old: old_schema, new: new_schema } = self.versions;
        let is_same_entity = id == new_id;
        let versions = old.state_version.zip(new.state_version).filter(|_| is_same_entity);
        // Another state version means that the provider's upgrader, not the decoder, reads the old state.
        let decodes_state = is_same_entity && versions.is_none_or(|(old, new)| old == new);
        let sides = Side::ALL.into_iter().filter(|&side| side != Side::State || decodes_state);
        let roots = Roots(
            sides
                .filter_map(|side| Some((side, old_schema.root(old, side)?, new_schema.root(new, side)?)))
                .collect(),
        );

        let mut changes = self.shapes(id, &roots, (&Path::default(), &Path::default()), MAX_NESTED_MOVES)?;
        changes = changes.into_iter().filter_map(|placed| in_context(placed, id, &roots)).collect();
        // Distinct entities are expected to have types of their own.
        changes.retain(|placed| is_same_entity || placed.change.rule != Rule::TypeRenamed);
        for placed in &mut changes {
            note_missing_upgrader(&mut placed.change, versions.map(|(version, _)| version));
        }

        let own = [
            fields::newly_deprecated(old.deprecation.as_ref(), new.deprecation.as_ref(), self.versions)
                .map(|change| change.affecting([Affects::Config])),
            versions.and_then(|(old, new)| state_version_changed(old, new)),
            call_changed(old, new),
        ];
        changes.extend(own.into_iter().flatten().map(Placed::at_root));
        changes.extend(lint::between(self.old_linter.faults(before)?, self.new_linter.faults(after)?));
        Ok(changes)
    }

    /// Changes below `roots`, which stand at the `prefixes` of the old and the new entity.
    fn shapes(
        &mut self,
        id: &EntityId,
        roots: &Roots<'a>,
        (old_prefix, new_prefix): (&Path<'a>, &Path<'a>),
        nested_moves: usize,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let versions = self.versions;
        let mut seen = Vec::new();
        for &(side, old, new) in roots.0.iter().filter(|(_, old, new)| !old.same_content(*new)) {
            seen.extend(
                self.explorer
                    .explore(Pair { old: old.id, new: new.id, side }, |pair| versions.examine(pair))?,
            );
        }
        let mut changes = merge_by_place(seen);
        changes.iter_mut().for_each(|placed| tell_one_sided_removal(placed, roots));

        let found = moves::find(&id.name, &changes, roots);
        let mut within_moves = Vec::new();
        let mut absorbed = Vec::new();
        for found in found {
            let placed = &mut changes[found.removal];
            let (from, to) = (placed.places.shortest.clone(), &found.target);
            let target = Move {
                to: new_prefix.join(&to.path).to_string(),
                confidence: found.confidence,
                evidence: found.evidence,
            };
            let fix = format!("Set and read `{}` instead.", target.to);
            placed.change.move_to(Rule::AttributeMoved, target);
            placed.change.after = Some(to.node.to_string());
            placed.change.fix = Some(fix);
            if let Some(Clue::Gone(field, node)) = placed.change.clue {
                if placed.change.before != placed.change.after {
                    placed.change.predicate += &format!(", as {} instead of {node}", to.node);
                }
                // The target's own finding is no news, unless it demands more than the old field did.
                absorbed.extend(found.arrival.filter(|_| field.is_required() || !to.field.is_required()));
                if let Some(remaining) = nested_moves.checked_sub(1) {
                    let old_prefix = old_prefix.join(&from).join(&node.innermost().0);
                    let new_prefix = new_prefix.join(&to.path).join(&to.node.innermost().0);
                    within_moves.extend(self.shapes(
                        id,
                        &roots.below(&from, &to.path),
                        (&old_prefix, &new_prefix),
                        remaining,
                    )?);
                }
            }
        }

        let kept = changes.into_iter().enumerate().filter(|(index, _)| !absorbed.contains(index));
        let prefixed = kept.map(|(_, placed)| match old_prefix.is_empty() {
            true => placed,
            false => Placed { places: placed.places.map(|path| old_prefix.join(path)), ..placed },
        });
        Ok(prefixed.chain(within_moves).collect())
    }
}

/// One change for each rule and place, however many sides saw it.
pub fn merge_by_place(changes: Vec<Placed>) -> Vec<Placed> {
    let mut merged: BTreeMap<(Path, Rule), Placed> = BTreeMap::new();
    for placed in changes {
        match merged.entry((placed.places.shortest.clone(), placed.change.rule)) {
            Entry::Vacant(entry) => drop(entry.insert(placed)),
            Entry::Occupied(entry) => {
                let earlier = entry.into_mut();
                earlier.places.merge(placed.places);
                earlier.change.merge(placed.change);
            }
        }
    }
    // A new input that needs attention is usually a new output too, which is no second finding.
    let is_arrival = |placed: &Placed| matches!(placed.change.clue, Some(Clue::Arrived));
    let mut kept: Vec<Placed> = Vec::new();
    let (plain, notable): (Vec<_>, Vec<_>) =
        merged.into_values().partition(|placed| placed.change.rule == Rule::AttributeAdded);
    let announced: foldhash::HashSet<&Path> =
        notable.iter().filter(|placed| is_arrival(placed)).map(|placed| &placed.places.shortest).collect();
    kept.extend(plain.into_iter().filter(|placed| !announced.contains(&placed.places.shortest)));
    kept.extend(notable);
    kept
}

/// Where inputs and outputs are separate types, a field may leave one and stay in the other.
fn tell_one_sided_removal<'a>(placed: &mut Placed<'a>, roots: &Roots<'a>) {
    let change = &mut placed.change;
    if change.rule != Rule::AttributeRemoved {
        return;
    }
    let names = placed.places.shortest.names();
    let stays_on = |side| {
        !change.affects.contains(&Affects::from(side))
            && roots.on(side).is_some_and(|(old, new)| {
                [old, new].iter().all(|root| root.descend(names.clone(), side).is_some())
            })
    };
    if stays_on(Side::Output) {
        *change = fields::became_read_only().affecting([Affects::Config]);
    } else if stays_on(Side::Input) {
        change.predicate = "is no longer an output, though it can still be set".to_owned();
        change.fix = Some("Read the value from where you set it.".to_owned());
        change.clue = None;
    }
}

/// Drops what the rest of the entity shows to be no news.
fn in_context<'a>(mut placed: Placed<'a>, id: &EntityId, roots: &Roots<'a>) -> Option<Placed<'a>> {
    let is_replaceable = id.kind == EntityKind::Resource;
    if matches!(placed.change.rule, Rule::BecameImmutable | Rule::BecameMutable) {
        let (old, new) = roots.on(Side::Input).filter(|_| is_replaceable)?;
        let root = if placed.change.rule == Rule::BecameImmutable { old } else { new };
        placed.places = placed.places.filter(|path| !is_pinned_from_above(root, path))?;
        placed.change.affects.remove(&Affects::Config);
    } else if !is_replaceable && placed.change.affects.remove(&Affects::Replacement) {
        placed.change.because.clear();
    }
    Some(placed)
}

fn is_pinned_from_above(root: Node, path: &Path) -> bool {
    let names = path.names();
    (1..names.len()).any(|depth| {
        let ancestor = root.descend(names[..depth].iter().copied(), Side::Input);
        ancestor.is_some_and(|ancestor| ancestor.field.immutability == Some(Immutability::Enforced))
    })
}

fn note_missing_upgrader(change: &mut Change, state_version: Option<u64>) {
    if change.rule == Rule::TypeChanged && change.affects.contains(&Affects::State) {
        let version = state_version.map_or_else(
            || "Unless the provider upgrades saved state".to_owned(),
            |version| format!("The state version stays at {version}, so no upgrader runs"),
        );
        change.fix = Some(format!(
            "{} {version}: a state that holds a value here must be edited, or the resource imported again.",
            Rule::TypeChanged.doc().remedy
        ));
    }
}

fn state_version_changed<'a>(old: u64, new: u64) -> Option<Change<'a>> {
    let change = match old.cmp(&new) {
        std::cmp::Ordering::Equal => return None,
        std::cmp::Ordering::Less => Change::warning(
            Rule::StateVersionChanged,
            format!("raised its state version from {old} to {new}"),
        )
        .because("the next apply upgrades saved state, which the old version cannot read"),
        std::cmp::Ordering::Greater => Change::new(
            Rule::StateVersionChanged,
            Severity::Breaking,
            format!("lowered its state version from {old} to {new}"),
        )
        .because("state saved by the old version is refused")
        .fix("Restore a state from before the upgrade, or remove the resource from state and import it."),
    };
    Some(change.from_to(old, new).affecting([Affects::State]))
}

fn call_changed<'a>(old: &Entity, new: &Entity) -> Option<Change<'a>> {
    let describe = |call: &Call| match call {
        Call::NoArguments => "no arguments".to_owned(),
        Call::ArgumentObject => "an argument object".to_owned(),
        Call::Positional(names) => format!("({})", listing(names)),
    };
    match old.call.as_ref().zip(new.call.as_ref())? {
        (Call::Positional(before), Call::Positional(after)) if after.starts_with(before) => None,
        (before, after) if before == after => None,
        (before, after) => {
            let (before, after) = (describe(before), describe(after));
            let change =
                Change::breaking(Rule::SignatureChanged, format!("took {before} and now takes {after}"));
            Some(
                change
                    .because("calls in some SDKs stop compiling")
                    .from_to(before, after)
                    .affecting([Affects::Config]),
            )
        }
    }
}
