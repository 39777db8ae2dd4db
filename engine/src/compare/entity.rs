//! Compares one entity: walks its three sides, and turns what they saw into one cause for each change.

use std::collections::BTreeSet;

use super::explore::Explorer;
use super::lint::{self, Linter};
use super::moves::{Found, Successor};
use super::proof::{Judges, Prover};
use super::sighting::{Clue, Placed, into_causes, merge_by_place};
use super::walk::{Pair, Versions};
use super::{Options, api_versions, context, entity_facts, module, moves, templated};
use crate::budget::{Budget, Exhausted};
use crate::changes::{Cause, Change, Standing};
use crate::model::{
    Affects, Class, Confidence, Entity, EntityId, EntityKind, Member, Name, Named, Node, Path, Rename,
    Schema, Side,
};
use crate::rules::{
    AliasRemoved, AttributeMoved, AttributeRemoved, Detail, EntityAdded, EntityMoved, EntityRemoved, Rule,
};

/// Moved subtrees are compared with their targets, and so are moves within those, this many times over.
const MAX_NESTED_MOVES: usize = 3;

/// The old and new shape of each side, at an entity's root or at both ends of a move.
#[derive(Clone)]
pub struct Roots<'a> {
    sides: Vec<(Side, Node<'a>, Node<'a>)>,
    /// Where they stand in the old and the new entity.
    old_path: Path,
    new_path: Path,
}

impl<'a> Roots<'a> {
    fn of_entities(versions: Versions<'a>, old: &Entity, new: &Entity, decodes_state: bool) -> Self {
        let compared = Side::ALL.into_iter().filter(|&side| side != Side::State || decodes_state);
        let both = |side| Some((side, versions.old.root(old, side)?, versions.new.root(new, side)?));
        let mut sides: Vec<_> = compared.filter_map(both).collect();
        if let Some((old, new)) = old.second_input.zip(new.second_input) {
            sides.push((Side::Input, versions.old.shapes.node(old), versions.new.shapes.node(new)));
        }
        Self { sides, old_path: Path::ROOT, new_path: Path::ROOT }
    }

    pub fn on(&self, side: Side) -> Option<(Node<'a>, Node<'a>)> {
        self.sides.iter().find(|(other, ..)| *other == side).map(|&(_, old, new)| (old, new))
    }

    /// The outputs, or else whichever side there is.
    pub fn as_read(&self) -> Option<(Side, Node<'a>, Node<'a>)> {
        self.sides.iter().find(|(side, ..)| *side == Side::Output).or(self.sides.first()).copied()
    }

    /// The objects at both ends of a move.
    fn below(&self, from: &Path, moved: Node, to: &Member) -> Self {
        let ends = self.sides.iter().filter_map(|&(side, old, new)| {
            let (old, new) =
                (old.descend(from.names(), side)?.node, new.descend(to.path.names(), side)?.node);
            let (old, new) = (old.innermost().1, new.innermost().1);
            (old.is_object() && new.is_object()).then_some((side, old, new))
        });
        Self {
            sides: ends.collect(),
            old_path: self.old_path.join(from).join(&moved.innermost().0),
            new_path: self.new_path.join(&to.path).join(&to.node.innermost().0),
        }
    }
}

pub struct Comparison<'a> {
    options: &'a Options,
    budget: Budget,
    versions: Versions<'a>,
    explorer: Explorer<'a>,
    prover: Prover<'a>,
    old_linter: Linter<'a>,
    pub new_linter: Linter<'a>,
    /// The entities in which the search for moves was narrowed, and may have missed one.
    pub narrowed: BTreeSet<EntityId>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Schema, new: &'a Schema, options: &'a Options, budget: &Budget) -> Self {
        let versions = Versions::new(old, new, options.reading);
        Self {
            options,
            budget: budget.clone(),
            versions,
            explorer: Explorer::new(budget),
            prover: Prover::new(versions, budget),
            old_linter: Linter::new(old, options.platform, budget),
            new_linter: Linter::new(new, options.platform, budget),
            narrowed: BTreeSet::new(),
        }
    }

    /// Causes are named after the old entity, which is the one that users have.
    pub fn entities(&mut self, before: Named<'a>, after: Named<'a>) -> Vec<Cause> {
        let mut causes = into_causes(self.changes(before, after), before.0);
        for Cause { change, .. } in &mut causes {
            change.on_platform = after.1.caveat.or(change.on_platform);
        }
        causes
    }

    pub fn gone(&mut self, before @ (id, entity): Named<'a>, successor: Option<Successor<'a>>) -> Vec<Cause> {
        let is_resource = id.kind == EntityKind::Resource;
        let (notice, api_version) =
            (entity.deprecation.clone(), api_versions::lost(before, self.versions.new));
        let mut causes = Vec::new();
        let change = match successor {
            Some(Successor { named, confidence, evidence }) => {
                // What differs from a successor that is only a guess would be a guess too.
                if confidence == Confidence::Declared {
                    causes = self.entities(before, named);
                }
                Change::new(EntityMoved {
                    to: named.0.name.clone(),
                    confidence,
                    evidence,
                    notice,
                    api_version,
                    address: None,
                })
            }
            None => Change::new(EntityRemoved::InUse { is_resource, notice, api_version }),
        };
        let parties = [
            entity.input.is_some().then_some(Affects::Config),
            entity.output.is_some().then_some(Affects::References),
            (entity.state.is_some() || is_resource).then_some(Affects::State),
        ];
        let change = Change { on_platform: entity.caveat, ..change };
        causes.push(Cause::new(id, Path::ROOT, change.affecting(parties.into_iter().flatten())));
        causes
    }

    pub fn added(&mut self, after @ (id, _): Named<'a>) -> Vec<Cause> {
        let mut causes = into_causes(self.new_linter.faults(after), id);
        causes.push(Cause::new(
            id,
            Path::ROOT,
            Change { on_platform: after.1.caveat, ..Change::new(EntityAdded) },
        ));
        causes
    }

    /// A version that is not served has no users, but a fault in it still makes its definition uninstallable.
    pub fn dormant(&mut self, after @ (id, _): Named<'a>) -> Vec<Cause> {
        let old = self.versions.old;
        let before = old.dormant.get_key_value(id).or_else(|| old.entities.get_key_value(id));
        let earlier = before.map_or(Ok(Vec::new()), |before| self.old_linter.faults(before));
        let faults = earlier.and_then(|earlier| Ok(lint::between(earlier, self.new_linter.faults(after)?)));
        into_causes(faults, id)
    }

    fn changes(
        &mut self,
        before @ (id, old): Named<'a>,
        after @ (new_id, new): Named<'a>,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let is_same_entity = id == new_id;
        let state_versions = if is_same_entity { old.state_version.zip(new.state_version) } else { None };
        // Another state version means that the provider's upgrader, not the decoder, reads the old state.
        let decodes_state = is_same_entity && state_versions.is_none_or(|(old, new)| old == new);
        let roots = Roots::of_entities(self.versions, old, new, decodes_state);
        let judges = old.validator.as_deref().zip(new.validator.as_deref());

        let renames = self.renames(before, new);
        let seen = match old.templated.as_deref().zip(new.templated.as_deref()) {
            Some(_) if let Err(limit) = self.budget.spend(0) => return Err(limit),
            Some((old, new)) => {
                let (seen, is_narrowed) = templated::changes(old, new, &renames, self.options, &self.budget);
                self.narrowed.extend(is_narrowed.then(|| id.clone()));
                seen
            }
            None if id.kind == EntityKind::Module => self.variables_and_outputs(id, &renames, &roots)?,
            None => self.shapes(id, &renames, &roots, judges, MAX_NESTED_MOVES)?,
        };
        let mut changes: Vec<_> =
            seen.into_iter().filter_map(|placed| context::within_entity(placed, id, &roots)).collect();
        context::drop_echoed_defaults(&mut changes);
        // Distinct entities are expected to have types of their own.
        changes.retain(|placed| is_same_entity || placed.change.rule() != Rule::TypeRenamed);
        for Placed { change, .. } in &mut changes {
            context::note_upgrader(change, state_versions.map(|(version, _)| version));
            context::note_platform(change, self.versions.new, self.options.platform);
        }
        let own = entity_facts::changes(old, new, state_versions, self.versions);
        changes.extend(own.map(|change| Placed::at(Path::ROOT, change)));
        if let Some((was, is)) = old.class.as_deref().zip(new.class.as_deref()) {
            changes.extend(lost_aliases(was, after));
            changes.extend(self.methods(was, is)?);
        }

        if new.templated.is_some() {
            return Ok(changes);
        }
        let mut faults = lint::between(self.old_linter.faults(before)?, self.new_linter.faults(after)?);
        if is_same_entity
            && let Some(loss) = api_versions::storage_moved(self.versions.old, old, self.versions.new, new)
        {
            faults.push(Placed::at(Path::ROOT, Change::new(loss)));
        }
        changes.extend(merge_by_place(faults));
        Ok(changes)
    }

    /// A variable and an output of one name have nothing to do with each other, so each side is compared alone.
    fn variables_and_outputs(
        &mut self,
        id: &EntityId,
        known: &[Rename],
        roots: &Roots<'a>,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let modules = self.versions.old.module.as_deref().zip(self.versions.new.module.as_deref());
        let mut changes = Vec::new();
        for &(side, old, new) in &roots.sides {
            let likely =
                modules.into_iter().flat_map(|(was, is)| module::renames((was, old), (is, new), side));
            let renames: Vec<Rename> = known.iter().cloned().chain(likely).collect();
            let alone = Roots { sides: vec![(side, old, new)], ..roots.clone() };
            let mut seen = self.shapes(id, &renames, &alone, None, MAX_NESTED_MOVES)?;
            module::refine(&mut seen, old, new);
            changes.extend(seen);
        }
        Ok(changes)
    }

    /// What else changed about a module, given the `known` changes of its variables and outputs.
    pub fn modules(&self, old: module::Version, new: module::Version, known: &[Cause]) -> Vec<Cause> {
        module::causes(old, new, known, &self.budget)
    }

    /// A method is a function, and is compared as one. What is left is which function a name stands for.
    fn methods(&mut self, old: &Class, new: &Class) -> Result<Vec<Placed<'a>>, Exhausted> {
        let Versions { old: old_schema, new: new_schema, .. } = self.versions;
        let function = |schema: &'a Schema, token: &Name| {
            schema.entities.get_key_value(&EntityId::new(EntityKind::Function, token.clone()))
        };
        let mut changes = Vec::new();
        for (name, token) in old.methods.iter().filter(|(_, token)| function(new_schema, token).is_some()) {
            let path = Path::ROOT.field(name);
            match new.methods.iter().find(|(other, _)| other == name) {
                Some((_, same)) if same == token => {}
                Some((_, other)) => {
                    if let Some((before, after)) =
                        function(old_schema, token).zip(function(new_schema, other))
                    {
                        changes.extend(
                            self.changes(before, after)?.into_iter().map(|placed| placed.below(&path)),
                        );
                    }
                }
                None => {
                    let removed = AttributeRemoved::Gone { r#type: "method".to_owned(), notice: None };
                    changes.push(Placed::at(path, Change::new(removed).affecting([Affects::References])));
                }
            }
        }
        Ok(changes)
    }

    fn renames(&self, (id, old): Named, new: &Entity) -> Vec<Rename> {
        let from_history = self.options.renames.get(id).into_iter().flatten();
        // Going back undoes the old version's renames.
        let undo =
            |rename: &Rename| Rename { from: rename.to.clone(), to: rename.from.clone(), ..rename.clone() };
        new.renames.iter().chain(from_history).cloned().chain(old.renames.iter().map(undo)).collect()
    }

    /// The changes below `roots`, with those within whatever moved.
    fn shapes(
        &mut self,
        id: &EntityId,
        renames: &[Rename],
        roots: &Roots<'a>,
        judges: Judges,
        nested_moves: usize,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let mut changes = self.walk(roots, judges)?;
        let known = moves::below_prefixes(renames, &roots.old_path, &roots.new_path);
        let (mut within_moves, mut absorbed) = (Vec::new(), BTreeSet::new());
        let moves = moves::find(&id.name, &changes, roots, &known);
        if moves.may_lack_some {
            self.narrowed.insert(id.clone());
        }
        for found in moves.found {
            let placed = &mut changes[found.removal];
            let Some(Clue::Gone(field, node)) = placed.clue else { continue };
            turn_into_move(&mut placed.change, node, &found, &roots.new_path);
            // The target's own finding is no news, unless it demands more than the old field did.
            if field.is_required() || !found.target.field.is_required() {
                absorbed.extend(found.arrival);
            }
            if let Some(remaining) = nested_moves.checked_sub(1)
                && node.innermost().1.is_object()
            {
                let ends = roots.below(&placed.places.shortest, node, &found.target);
                within_moves.extend(self.shapes(id, renames, &ends, None, remaining)?);
            }
        }
        let kept = changes.into_iter().enumerate().filter(|(index, _)| !absorbed.contains(index));
        Ok(kept.map(|(_, placed)| placed.below(&roots.old_path)).chain(within_moves).collect())
    }

    /// What all sides see, proven where a validator allows, and merged.
    fn walk(&mut self, roots: &Roots<'a>, judges: Judges) -> Result<Vec<Placed<'a>>, Exhausted> {
        let versions = self.versions;
        let mut seen = Vec::new();
        for &(side, old, new) in roots.sides.iter().filter(|(_, old, new)| !old.same_content(*new)) {
            let changes = self
                .explorer
                .explore(Pair::new(old, new, side), |pair| versions.examine(pair, &self.budget))?;
            let has_terms = old.shape().accepts.is_some();
            seen.extend(if has_terms { self.prover.settle(changes, (old, new), judges) } else { changes });
        }
        let mut changes = merge_by_place(seen);
        for placed in &mut changes {
            context::tell_one_sided_removal(placed, roots);
        }
        Ok(changes)
    }
}

fn lost_aliases<'a>(old: &Class, (id, new): Named) -> Option<Placed<'a>> {
    let lost: Vec<Name> =
        old.adopts.iter().filter(|&alias| *alias != id.name && !new.adopts(alias)).cloned().collect();
    (!lost.is_empty()).then(|| Placed::at(Path::ROOT, Change::new(AliasRemoved { lost, is_in_use: false })))
}

fn turn_into_move(removal: &mut Change, moved: Node, found: &Found, new_prefix: &Path) {
    let is_ignored = |view: &Change| {
        view.standing == removal.standing
            && matches!(
                view.detail,
                Detail::AttributeRemoved(AttributeRemoved::Undeclared { is_ignored: true, .. })
            )
    };
    let moved = AttributeMoved {
        to: new_prefix.join(&found.target.path),
        confidence: found.confidence,
        evidence: found.evidence.clone(),
        old_type: moved.to_string(),
        new_type: found.target.node.to_string(),
        is_read: removal.hurts(Affects::References),
        is_ignored: is_ignored(removal) || removal.echoes.iter().any(is_ignored),
    };
    removal.detail = moved.into();
    removal.echoes.clear();
    // It stays undecided, but the target is better advice than a review.
    if matches!(removal.standing, Standing::Unproven | Standing::CutShort(_)) {
        removal.set_standing(Standing::Plain);
    }
}
