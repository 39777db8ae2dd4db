//! What a comparison found, arranged by the entities that some documents use.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::Options;
use super::relocate::Move;
use crate::compat;
use crate::documents::{Instance, Owner, Selector, Workspace};
use crate::model::{
    Entity, EntityId, EntityKind, Name, Node, Route, Schema, Side, provider_name, without_host,
};
use crate::report::{Finding, Rule, Severity};

pub struct Upgrade<'s> {
    pub old: &'s Schema,
    pub new: &'s Schema,
    pub not_checked: Vec<String>,
    entities: BTreeMap<Selector, Changes<'s>>,
}

/// One entity in both versions.
pub struct Changes<'s> {
    pub id: &'s EntityId,
    pub old: Option<&'s Entity>,
    pub new: Option<&'s Entity>,
    /// A finding for each path at which a change shows.
    pub findings: Vec<(Route, Finding)>,
    by_names: HashMap<Vec<Name>, Vec<usize>>,
}

impl<'s> Upgrade<'s> {
    pub fn new<'w>(
        old: &'s Schema,
        new: &'s Schema,
        workspaces: impl IntoIterator<Item = &'w Workspace>,
        options: &Options,
    ) -> Self {
        let selectors: BTreeSet<Selector> = workspaces.into_iter().flat_map(Workspace::selectors).collect();
        let resolved: Vec<_> = (selectors.into_iter())
            .filter_map(|selector| {
                let (before, after) = (find(old, &selector), find(new, &selector));
                let id = before.or(after)?.0;
                let after = compat::counterpart(id, new).or(after);
                Some((selector, id, before.map(|(_, entity)| entity), after.map(|(_, entity)| entity)))
            })
            .collect();
        let report = compat::compare_for_users(
            old,
            new,
            &resolved.iter().map(|(_, id, ..)| *id).collect(),
            options.platform,
            &options.renames,
        );

        let mut by_entity: HashMap<&EntityId, Vec<&Finding>> = HashMap::default();
        for finding in report.findings.iter().filter(|finding| finding.severity != Severity::Info) {
            by_entity.entry(&finding.entity).or_default().push(finding);
        }
        let changes = |(selector, id, before, after)| {
            let of_entity = by_entity.get(id).into_iter().flatten();
            let seated = of_entity
                .flat_map(|finding| finding.paths().filter_map(|path| seat(finding, path, new, after)));
            (selector, Changes::new(id, before, after, seated.collect()))
        };
        Self {
            old,
            new,
            entities: resolved.into_iter().map(changes).collect(),
            not_checked: report.not_checked,
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = &'s EntityId> {
        self.entities.values().map(|changes| changes.id)
    }

    pub fn changes_of(&self, instance: &Instance) -> Option<&Changes<'s>> {
        self.changes(&instance.selector, instance.owner.as_ref())
    }

    /// The result is none for what belongs to another provider, or to neither version.
    pub fn changes(&self, selector: &Selector, owner: Option<&Owner>) -> Option<&Changes<'s>> {
        let names = || {
            [self.old, self.new].into_iter().filter_map(|schema| schema.address.as_deref()).map(provider_name)
        };
        let is_foreign =
            owner.is_some_and(|owner| names().count() > 0 && names().all(|name| name != owner.name()));
        self.entities.get(selector).filter(|_| !is_foreign)
    }

    /// The address that the new version has in place of `owner`, if the upgrade goes to a fork.
    pub fn new_address(&self, owner: &Owner) -> Option<&'s str> {
        let (old, new) = (self.old.address.as_deref()?, self.new.address.as_deref()?);
        let is_forked = without_host(old) != without_host(new) && old.contains('/') && new.contains('/');
        (is_forked && owner.name() == provider_name(old) && without_host(&owner.address) != without_host(new))
            .then_some(new)
    }

    /// The old and the new shape of one side. State that has no shape of its own is saved as it is read.
    pub fn roots(&self, changes: &Changes<'s>, side: Side) -> [Option<Node<'s>>; 2] {
        [(self.old, changes.old), (self.new, changes.new)].map(|(schema, entity)| {
            let root = |side| schema.root(entity?, side);
            root(side).or_else(|| root(Side::Output).filter(|_| side == Side::State))
        })
    }
}

impl<'s> Changes<'s> {
    fn new(
        id: &'s EntityId,
        old: Option<&'s Entity>,
        new: Option<&'s Entity>,
        findings: Vec<(Route, Finding)>,
    ) -> Self {
        let mut by_names: HashMap<_, Vec<_>> = HashMap::default();
        for (index, (route, _)) in findings.iter().enumerate() {
            by_names.entry(route.names()).or_default().push(index);
        }
        Self { id, old, new, findings, by_names }
    }

    /// The findings about the attribute with these names on its path, worst first.
    pub fn at(&self, names: &[Name]) -> impl Iterator<Item = &Finding> + use<'_, 's> {
        self.by_names.get(names).into_iter().flatten().map(|&index| &self.findings[index].1)
    }

    /// Outermost first.
    pub fn moves(&self) -> Vec<Move> {
        let moved = self.findings.iter().filter(|(_, finding)| finding.rule == Rule::AttributeMoved);
        let mut moves: Vec<Move> = moved
            .filter_map(|(from, finding)| {
                Some(Move {
                    from: from.clone(),
                    to: finding.moved_to.as_ref()?.parse().ok()?,
                    confidence: finding.confidence?,
                })
            })
            .collect();
        moves.sort_by_key(|one| one.from.names().len());
        moves
    }
}

fn find<'s>(schema: &'s Schema, selector: &Selector) -> Option<(&'s EntityId, &'s Entity)> {
    match selector {
        Selector::Entity(id) if id.kind == EntityKind::Provider && id.name.is_empty() => {
            compat::counterpart(id, schema)
        }
        Selector::Entity(id) => schema.entities.get_key_value(id),
        Selector::Object { api_version, kind } => {
            let (group, version) = api_version.split_once('/')?;
            schema.entities.iter().find(|(_, entity)| {
                entity.api_version.as_ref().is_some_and(|served| {
                    served.name == version
                        && served.kinds.contains(kind)
                        && served.family.split_once('.').is_some_and(|(_, own)| own == group)
                })
            })
        }
    }
}

/// A finding as it would read if `path` were the only place where it shows.
fn seat(finding: &Finding, path: &str, new: &Schema, entity: Option<&Entity>) -> Option<(Route, Finding)> {
    let route: Route = path.parse().ok()?;
    let mut seated =
        Finding { other_paths: Vec::new(), other_paths_count: None, witness: None, ..finding.clone() };
    if path == finding.path {
        return Some((route, seated));
    }
    let reword =
        |text: &str, from: &str, to: &str| text.replacen(&format!("`{from}`"), &format!("`{to}`"), 1);
    seated.message = reword(&finding.message, &finding.path, path);
    if let Some(target) = &finding.moved_to {
        let exists = |to: &Route| {
            entity.is_some_and(|entity| new.has_attribute(entity, &to.names(), &[Side::Input, Side::Output]))
        };
        match same_move(&finding.path, target, &route).filter(exists).map(|to| to.to_string()) {
            Some(to) => {
                (seated.message, seated.fix) =
                    (reword(&seated.message, target, &to), reword(&seated.fix, target, &to));
                seated.moved_to = Some(to);
            }
            None => {
                let removal = Finding::new(
                    Rule::AttributeRemoved,
                    finding.severity,
                    &finding.entity,
                    path.to_owned(),
                    format!("`{path}` was removed."),
                );
                seated = Finding { affects: seated.affects, ..removal };
            }
        }
    }
    let fingerprint = Finding::fingerprint(seated.rule, &seated.entity, path);
    Some((route, Finding { path: path.to_owned(), fingerprint, ..seated }))
}

/// Where `other` goes if it takes the same way up and down as `from` does to `to`.
fn same_move(from: &str, to: &str, other: &Route) -> Option<Route> {
    let (from, to): (Route, Route) = (from.parse().ok()?, to.parse().ok()?);
    let shared = from.shared_parents(&to);
    let kept = other.names().len().checked_sub(from.names().len() - shared)?;
    Some(Route([other.split_after(kept).0, to.split_after(shared).1].concat()))
}
