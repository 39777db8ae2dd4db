//! What a comparison found, arranged by the entities that some documents use.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::relocate::Move;
use crate::budget::Budget;
use crate::changes::{Analysis, Cause, Change};
use crate::compare;
use crate::documents::{Instance, Owner, Selector, Workspace};
use crate::model::{
    Affects, Confidence, Entity, EntityId, EntityKind, Mistype, Named, Node, NotChecked, Path, Reason,
    Rename, Schema, Severity, Side, provider_name, without_host,
};
use crate::rules::{AttributeRemoved, Detail, Encounter, EntityMoved, Rule};

pub struct Upgrade<'s> {
    pub old: &'s Schema,
    pub new: &'s Schema,
    pub not_checked: Vec<NotChecked>,
    entities: BTreeMap<Selector, EntityChanges<'s>>,
}

/// One entity in both versions.
pub struct EntityChanges<'s> {
    pub id: &'s EntityId,
    pub old: Option<&'s Entity>,
    pub new: Option<&'s Entity>,
    /// One for each path at which a change shows, worst first.
    pub causes: Vec<Cause>,
    by_fields: HashMap<Path, Vec<usize>>,
    /// Declared moves out of an attribute that is gone. The cause for that stands for all that was in it.
    rescues: Vec<Move>,
}

impl<'s> Upgrade<'s> {
    pub fn new(
        old: &'s Schema,
        new: &'s Schema,
        workspaces: &[&Workspace],
        options: &compare::Options,
        budget: &Budget,
    ) -> Self {
        let selectors: BTreeSet<Selector> =
            workspaces.iter().flat_map(|workspace| workspace.selectors()).collect();
        let resolve = |selector| {
            let changes = EntityChanges::named_by(&selector, old, new)?;
            Some((selector, changes))
        };
        let mut entities: BTreeMap<_, _> = selectors.into_iter().filter_map(resolve).collect();
        let used = entities.values().map(|changes| changes.id).collect();
        let Analysis { mut causes, not_checked, .. } = compare::as_used(old, new, &used, options, budget);

        causes.retain(|cause| cause.change.severity != Severity::Info);
        causes.sort_by_cached_key(|cause| (cause.change.severity, cause.path.to_string(), cause.rule()));
        let mut by_entity: HashMap<&EntityId, Vec<&Cause>> = HashMap::default();
        for cause in &causes {
            by_entity.entry(&cause.entity).or_default().push(cause);
        }
        for (selector, changes) in &mut entities {
            let causes = by_entity.get(changes.id).map_or(&[][..], Vec::as_slice);
            changes.new = changes.new.or_else(|| heir(causes, new));
            for cause in causes {
                for path in cause.paths() {
                    changes.add(as_named(seated(cause, path, new, changes.new), selector));
                }
            }
            changes.rescues = changes.find_rescues(old, new);
            // A dropped version that the documents use has a cause of its own.
            if let Some(member) = changes.old.and_then(|entity| entity.api_version.as_ref()) {
                let dropped = compare::dropped_siblings(member, old, new).into_iter();
                dropped.filter(|cause| !used.contains(&cause.entity)).for_each(|cause| changes.add(cause));
            }
        }
        Self { old, new, not_checked, entities }
    }

    pub fn entities(&self) -> impl Iterator<Item = &'s EntityId> {
        self.entities.values().map(|changes| changes.id)
    }

    pub fn changes_of(&self, instance: &Instance) -> Option<&EntityChanges<'s>> {
        self.changes(&instance.selector, instance.owner.as_ref())
    }

    /// The result is none for what belongs to another provider, or to neither version.
    pub fn changes(&self, selector: &Selector, owner: Option<&Owner>) -> Option<&EntityChanges<'s>> {
        if owner.is_some_and(|owner| self.is_foreign(owner)) { None } else { self.entities.get(selector) }
    }

    pub fn is_foreign(&self, owner: &Owner) -> bool {
        let names = || {
            [self.old, self.new].into_iter().filter_map(|schema| schema.address.as_deref()).map(provider_name)
        };
        names().count() > 0 && names().all(|name| name != owner.name())
    }

    /// The address that the new version has in place of `owner`, if the upgrade goes to a fork.
    pub fn new_address(&self, owner: &Owner) -> Option<&'s str> {
        let (old, new) = (self.old.address.as_deref()?, self.new.address.as_deref()?);
        let is_forked = without_host(old) != without_host(new) && old.contains('/') && new.contains('/');
        (is_forked && owner.name() == provider_name(old) && without_host(&owner.address) != without_host(new))
            .then_some(new)
    }

    /// The entity that is sure to take the place of one that is gone.
    pub fn successor(&self, changes: &EntityChanges) -> Option<Named<'s>> {
        let moved = changes.renaming().filter(|moved| moved.confidence >= Confidence::High)?;
        self.new.entities.get_key_value(&EntityId::new(changes.id.kind, moved.to.clone()))
    }

    /// The old and the new shape of one side. State that has no shape of its own is saved as it is read.
    pub fn roots(&self, changes: &EntityChanges<'s>, side: Side) -> [Option<Node<'s>>; 2] {
        [(self.old, changes.old), (self.new, changes.new)].map(|(schema, entity)| {
            let root = |side| schema.root(entity?, side);
            if side == Side::State { root(side).or_else(|| root(Side::Output)) } else { root(side) }
        })
    }
}

impl<'s> EntityChanges<'s> {
    /// With no causes yet. The result is none if neither version has such an entity.
    fn named_by(selector: &Selector, old: &'s Schema, new: &'s Schema) -> Option<Self> {
        let (before, after) = match (find(old, selector), find(new, selector)) {
            (None, None) => (adopting(old, selector), None),
            found => found,
        };
        let (id, _) = before.or(after)?;
        let after = new.counterpart(id).or(after);
        let [old, new] = [before, after].map(|named| named.map(|(_, entity)| entity));
        Some(Self { id, old, new, causes: Vec::new(), by_fields: HashMap::default(), rescues: Vec::new() })
    }

    fn find_rescues(&self, old: &Schema, new: &Schema) -> Vec<Move> {
        let Some((before, after)) = self.old.zip(self.new) else { return Vec::new() };
        let is_removed = |path: &Path| {
            let mut there = self.by_fields.get(path).into_iter().flatten();
            there.any(|&index| self.causes[index].rule() == Rule::AttributeRemoved)
        };
        let place = |schema: &Schema, entity, path: &Path| {
            let on = |side| Some(schema.root(entity, side)?.descend(path.names(), side)?.path);
            on(Side::Input).or_else(|| on(Side::Output))
        };
        let rescue = |Rename { from, to, confidence, .. }: &Rename| {
            let names = from.names();
            (1..names.len()).find(|&depth| is_removed(&Path::of_names(names[..depth].iter().copied())))?;
            Some(Move {
                from: place(old, before, from)?,
                to: place(new, after, to)?,
                confidence: *confidence,
            })
        };
        after.renames.iter().filter_map(rescue).collect()
    }

    fn add(&mut self, cause: Cause) {
        self.by_fields.entry(cause.path.fields_only()).or_default().push(self.causes.len());
        self.causes.push(cause);
    }

    /// The change by which the entity loses its name, if it does.
    pub fn departure(&self) -> Option<&Cause> {
        self.causes.iter().find(|cause| cause.path.is_empty() && cause.rule().is_departure())
    }

    /// The same, if another entity may take its place.
    pub fn renaming(&self) -> Option<&EntityMoved> {
        if let Detail::EntityMoved(moved) = &self.departure()?.change.detail { Some(moved) } else { None }
    }

    /// The change that makes the new version refuse something at `path` for this reason.
    pub fn explaining(&self, reason: &Reason, path: &Path) -> Option<&Cause> {
        let mut there = self.by_fields.get(&path.fields_only())?.iter().map(|&index| &self.causes[index]);
        let is_read = matches!(reason, Reason::UnknownAttribute | Reason::Mistyped(Mistype::Read));
        there.find(|cause| {
            let is_other_side = self.id.kind == EntityKind::Module && cause.is_about_output() != is_read;
            !is_other_side && cause.change.detail.meets(Encounter::Refused(reason)).is_some()
        })
    }

    /// Outermost first.
    pub fn moves(&self) -> Vec<Move> {
        self.moves_among(self.causes.iter())
    }

    fn moves_among<'c>(&self, causes: impl Iterator<Item = &'c Cause>) -> Vec<Move> {
        let as_move = |cause: &Cause| {
            let Detail::AttributeMoved(moved) = &cause.change.detail else { return None };
            Some(Move {
                from: cause.path.through_every_item(),
                to: moved.to.through_every_item(),
                confidence: moved.confidence,
            })
        };
        let mut moves: Vec<Move> = causes.filter_map(as_move).chain(self.rescues.iter().cloned()).collect();
        moves.sort_by_key(|one| one.from.names().len());
        moves
    }

    pub fn sure_moves(&self) -> Vec<Move> {
        sure_among(&self.moves())
    }

    /// An input and an output of one name may go different ways.
    pub fn sure_moves_on(&self, side: Side) -> Vec<Move> {
        let party = if side == Side::Input { Affects::Config } else { Affects::References };
        sure_among(&self.moves_among(self.causes.iter().filter(|cause| cause.change.hurts(party))))
    }
}

/// What lies within a doubtful move is as doubtful.
fn sure_among(all: &[Move]) -> Vec<Move> {
    let is_in_doubt =
        |one: &Move| all.iter().any(|outer| !outer.is_sure() && one.from.lies_within(&outer.from));
    all.iter().filter(|one| !is_in_doubt(one)).cloned().collect()
}

fn find<'s>(schema: &'s Schema, selector: &Selector) -> Option<Named<'s>> {
    match selector {
        Selector::Entity(id) if id.kind == EntityKind::Provider && id.name.is_empty() => {
            schema.counterpart(id)
        }
        Selector::Entity(id) => schema.entities.get_key_value(id).or_else(|| {
            let is_spelled =
                |entity: &Entity| entity.spellings.iter().any(|own| own.eq_ignore_ascii_case(&id.name));
            schema.entities.iter().find(|(own, entity)| own.kind == id.kind && is_spelled(entity))
        }),
        Selector::Object { api_version, kind } => {
            let (group, version) = api_version.split_once('/')?;
            schema.entities.iter().find(|(_, entity)| {
                entity.api_version.as_ref().is_some_and(|served| {
                    served.name == version && served.kinds.contains(kind) && served.group() == group
                })
            })
        }
    }
}

/// The entity that takes over what is saved under a name from still earlier versions.
fn adopting<'s>(schema: &'s Schema, selector: &Selector) -> Option<Named<'s>> {
    let Selector::Entity(id) = selector else { return None };
    schema.entities.iter().find(|(own, entity)| own.kind == id.kind && entity.adopts(&id.name))
}

/// The entity that takes over the instances of one that is gone, as they are.
fn heir<'s>(causes: &[&Cause], new: &'s Schema) -> Option<&'s Entity> {
    causes.iter().find_map(|cause| {
        let Detail::EntityMoved(moved) = &cause.change.detail else { return None };
        let heir = new.entities.get(&EntityId::new(cause.entity.kind, moved.to.clone()))?;
        heir.adopts(&cause.entity.name).then_some(heir)
    })
}

/// A lost alias concerns those who name the entity by it.
fn as_named(mut cause: Cause, selector: &Selector) -> Cause {
    if let (Detail::AliasRemoved(removed), Selector::Entity(id)) = (&mut cause.change.detail, selector) {
        removed.is_in_use = removed.lost.contains(&id.name);
        cause.change.severity = cause.change.detail.severity();
    }
    cause
}

/// A cause as it would be if `path` were the only place where it shows.
fn seated(cause: &Cause, path: &Path, new: &Schema, entity: Option<&Entity>) -> Cause {
    let mut change = Change { witness: None, ..cause.change.clone() };
    if *path != cause.path
        && let Detail::AttributeMoved(moved) = &mut change.detail
    {
        let exists = |to: &Path| {
            entity.is_some_and(|entity| new.has_attribute(entity, to, &[Side::Input, Side::Output]))
        };
        match same_move(&cause.path, &moved.to, path).filter(exists) {
            Some(to) => moved.to = to,
            None => {
                change = Change { severity: change.severity, ..Change::new(AttributeRemoved::WithoutTarget) }
                    .affecting(change.affects)
            }
        }
    }
    Cause::new(&cause.entity, path.clone(), change)
}

/// Where `other` goes if it takes the same way up and down as `from` does to `to`.
fn same_move(from: &Path, to: &Path, other: &Path) -> Option<Path> {
    let shared = from.shared_parents(to);
    let kept = other.names().len().checked_sub(from.names().len() - shared)?;
    Some(Path::from(other.split_after(kept).0).join(to.split_after(shared).1).through_every_item())
}
