//! Compares one entity: walks its three sides, and turns what they saw into one finding per cause.

use super::change::{Change, Clue, Move, Placed, into_findings, merge_by_place};
use super::explore::{Exhausted, Explorer};
use super::lint::{self, Linter};
use super::proof::{Judges, Prover};
use super::scope::Platform;
use super::walk::{Pair, Versions};
use super::{Named, Renames, api_versions, fields, moves, signature};
use crate::model::{Conversion, EntityId, EntityKind, Field, Immutability, Node, Path, Rename, Side};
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
    renames: &'a Renames,
    versions: Versions<'a>,
    platform: Platform,
    explorer: Explorer<'a>,
    prover: Prover<'a>,
    old_linter: Linter<'a>,
    new_linter: Linter<'a>,
}

impl<'a> Comparison<'a> {
    pub fn new(versions: Versions<'a>, platform: Platform, renames: &'a Renames) -> Self {
        Self {
            renames,
            versions,
            platform,
            explorer: Explorer::default(),
            prover: Prover::new(versions),
            old_linter: Linter::new(versions.old, platform),
            new_linter: Linter::new(versions.new, platform),
        }
    }

    /// Findings are named after the old entity, which is the one that users have.
    pub fn entities(&mut self, before: Named<'a>, after: Named<'a>) -> Vec<Finding> {
        into_findings(self.changes(before, after), before.0)
    }

    pub fn gone(
        &mut self,
        before @ (id, entity): Named<'a>,
        successor: Option<(Named<'a>, Move)>,
    ) -> Vec<Finding> {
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
        let change = api_versions::explain_removal(change, before, self.versions.new);
        findings
            .push(Placed::at_root(fields::with_notice(change, entity.deprecation.as_ref())).into_finding(id));
        findings
    }

    pub fn added(&mut self, after: Named<'a>) -> Vec<Finding> {
        let mut findings = into_findings(self.new_linter.faults(after), after.0);
        findings.push(Placed::at_root(Change::info(Rule::EntityAdded, "is new")).into_finding(after.0));
        findings
    }

    /// A version that is not served has no users, but a fault in it still makes its definition uninstallable.
    pub fn dormant(&mut self, after @ (id, _): Named<'a>) -> Vec<Finding> {
        let old = self.versions.old;
        let before = old.dormant.get_key_value(id).or_else(|| old.entities.get_key_value(id));
        let earlier = before.map_or(Ok(Vec::new()), |before| self.old_linter.faults(before));
        let faults = earlier.and_then(|earlier| Ok(lint::between(earlier, self.new_linter.faults(after)?)));
        into_findings(faults, id)
    }

    fn changes(
        &mut self,
        before @ (id, old): Named<'a>,
        after @ (new_id, new): Named<'a>,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let Versions { old: old_schema, new: new_schema, .. } = self.versions;
        let is_same_entity = id == new_id;
        let versions = old.state_version.zip(new.state_version).filter(|_| is_same_entity);
        // Another state version means that the provider's upgrader, not the decoder, reads the old state.
        let decodes_state = is_same_entity && versions.is_none_or(|(old, new)| old == new);
        let sides = Side::ALL.into_iter().filter(|&side| side != Side::State || decodes_state);
        let second_inputs = old
            .second_input
            .zip(new.second_input)
            .map(|(old, new)| (Side::Input, old_schema.shapes.node(old), new_schema.shapes.node(new)));
        let roots = Roots(
            sides
                .filter_map(|side| Some((side, old_schema.root(old, side)?, new_schema.root(new, side)?)))
                .chain(second_inputs)
                .collect(),
        );

        let judges = old.validator.as_deref().zip(new.validator.as_deref());
        // Going back undoes the old version's renames.
        let undone = old.renames.iter().map(|rename| Rename {
            from: rename.to.clone(),
            to: rename.from.clone(),
            ..rename.clone()
        });
        let renames: Vec<Rename> = new
            .renames
            .iter()
            .chain(self.renames.get(id).into_iter().flatten())
            .cloned()
            .chain(undone)
            .collect();
        let mut changes = self.shapes(
            (id, &renames),
            &roots,
            (&Path::default(), &Path::default()),
            judges,
            MAX_NESTED_MOVES,
        )?;
        changes = changes.into_iter().filter_map(|placed| in_context(placed, id, &roots)).collect();
        drop_echoed_defaults(&mut changes);
        // Distinct entities are expected to have types of their own.
        changes.retain(|placed| is_same_entity || placed.change.rule != Rule::TypeRenamed);
        for placed in &mut changes {
            note_missing_upgrader(&mut placed.change, versions.map(|(version, _)| version));
            self.note_platform(&mut placed.change);
        }

        changes.extend(signature::changes(old, new, versions, self.versions).map(Placed::at_root));
        let mut faults = lint::between(self.old_linter.faults(before)?, self.new_linter.faults(after)?);
        faults.extend(
            api_versions::storage_moved(old_schema, before, new_schema, after).filter(|_| is_same_entity),
        );
        changes.extend(merge_by_place(faults));
        Ok(changes)
    }

    fn note_platform(&self, change: &mut Change) {
        let Some(version) = self.platform.kubernetes.filter(|_| change.severity <= Severity::Undecided)
        else {
            return;
        };
        match self.versions.new.semantics.on_platform(change.rule, version.0.into()) {
            Conversion::Exact => {}
            Conversion::Converts(clause) => {
                change.severity = Severity::Warning;
                change.because.push(clause.into());
            }
            Conversion::Unknown(clause) | Conversion::Fails(clause) => change.because.push(clause.into()),
        }
    }

    /// Changes below `roots`, which stand at the `prefixes` of the old and the new entity.
    fn shapes(
        &mut self,
        entity @ (id, renames): (&EntityId, &[Rename]),
        roots: &Roots<'a>,
        (old_prefix, new_prefix): (&Path<'a>, &Path<'a>),
        judges: Judges,
        nested_moves: usize,
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        let versions = self.versions;
        let mut seen = Vec::new();
        for &(side, old, new) in roots.0.iter().filter(|(_, old, new)| !old.same_content(*new)) {
            let changes = self.explorer.explore(Pair::new(old, new, side), |pair| versions.examine(pair))?;
            seen.extend(if old.shape().accepts.is_some() {
                self.prover.settle(changes, (old, new), judges)
            } else {
                changes
            });
        }
        let mut changes = merge_by_place(seen);
        changes.iter_mut().for_each(|placed| tell_one_sided_removal(placed, roots));

        let found =
            moves::find(&id.name, &changes, roots, &moves::below_prefixes(renames, old_prefix, new_prefix));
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
            let verb = if placed.change.affects.contains(&Affects::References) { "Use" } else { "Set" };
            let fix = format!("{verb} `{}` instead.", target.to);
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
                        entity,
                        &roots.below(&from, &to.path),
                        (&old_prefix, &new_prefix),
                        None,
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
    let is_replaceable = matches!(id.kind, EntityKind::Resource | EntityKind::Root);
    let rule = placed.change.rule;
    if matches!(rule, Rule::BecameImmutable | Rule::BecameMutable) {
        let (old, new) = roots.on(Side::Input).filter(|_| is_replaceable)?;
        let root = if rule == Rule::BecameImmutable { old } else { new };
        let is_pinned = |field: &Field| field.immutability == Some(Immutability::Enforced);
        placed.places = placed.places.filter(|path| !has_ancestor(root, Side::Input, path, is_pinned))?;
        placed.change.affects.remove(&Affects::Config);
    } else if matches!(rule, Rule::BecameSensitive | Rule::SensitivityRemoved) {
        let (side, old, new) =
            *roots.0.iter().find(|(side, ..)| *side == Side::Output).or(roots.0.first())?;
        let root = if rule == Rule::BecameSensitive { old } else { new };
        placed.places =
            placed.places.filter(|path| !has_ancestor(root, side, path, |field| field.sensitive))?;
    } else if !is_replaceable && placed.change.affects.remove(&Affects::Replacement) {
        placed.change.because.clear();
    }
    Some(placed)
}

/// Generators spell out an object's default from those of its fields, so one changed default shows at every level above.
fn drop_echoed_defaults(changes: &mut Vec<Placed>) {
    let is_default = |placed: &Placed| {
        placed.change.rule == Rule::DefaultChanged && placed.change.severity == Severity::Warning
    };
    let paths = changes
        .iter()
        .filter(|placed| is_default(placed))
        .flat_map(|placed| placed.places.all())
        .map(Path::names);
    let above: foldhash::HashSet<Vec<&str>> =
        paths.flat_map(|names| (1..names.len()).map(move |depth| names[..depth].to_vec())).collect();
    changes.retain(|placed| !(is_default(placed) && above.contains(&placed.places.shortest.names())));
}

/// Whether a field above `path` has a mark that reaches down to it.
fn has_ancestor(root: Node, side: Side, path: &Path, is_marked: impl Fn(&Field) -> bool) -> bool {
    let names = path.names();
    (1..names.len())
        .filter_map(|depth| root.descend(names[..depth].iter().copied(), side))
        .any(|ancestor| is_marked(ancestor.field))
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
