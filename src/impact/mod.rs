//! Which of the changes between two versions hit a user's own documents, and where.
//!
//! A document is held against the new version (`conform`, or the format's validator), and then against the findings
//! of a comparison, for the changes that refuse nothing (`notices`).

mod changes;
mod conform;
mod findings;
mod immutable;
mod notices;
mod place;
mod reads;
mod relocate;

use std::collections::{BTreeMap, BTreeSet};

pub use changes::{Changes, Upgrade};
pub use conform::fits;
pub use findings::{ABSENT_MODULES, SKIPPED};
pub use place::member_node;
pub use reads::Resolution;
pub use relocate::{Move, Outcome, Relocation, relocate};

use self::findings::{Cause, Findings, Hit};
use crate::compat::{Platform, Renames};
use crate::documents::{Instance, Role, Workspace};
use crate::model::{Entity, Refusal, Schema, Side, without_host};
use crate::report::{Report, Rule, Severity, Usage};

#[derive(Clone, Default)]
pub struct Options {
    /// Moves that the releases between the two versions show.
    pub renames: Renames,
    pub platform: Platform,
    /// Show strings too, unless they are sensitive.
    pub show_values: bool,
}

/// What going from `old` to `new` does to `documents`, or, if it is given, to the `edited` successors of those that
/// people write. State has no successor, and is checked in either case.
pub fn assess(
    old: &Schema,
    new: &Schema,
    documents: &Workspace,
    edited: Option<&Workspace>,
    options: &Options,
) -> Report {
    let upgrade = Upgrade::new(old, new, std::iter::once(documents).chain(edited), options);
    let mut findings = Findings::new(&upgrade, options);
    let checker = Checker { upgrade: &upgrade, options, is_same_schema: old.same_content(new) };

    findings.open(documents);
    for instance in &documents.instances {
        let is_superseded = edited.is_some() && matches!(instance.role, Role::Written | Role::Recorded);
        if let Some(changes) = findings.admit(instance).filter(|_| !is_superseded) {
            checker.instance(changes, instance, None, &mut findings);
        }
    }
    let Some(edited) = edited else {
        reads::check(documents, &upgrade, &mut findings);
        return findings.into_report();
    };

    findings.open(edited);
    let predecessors = predecessors(documents, edited);
    for instance in &edited.instances {
        let Some(changes) = findings.admit(instance) else { continue };
        let earlier =
            predecessors.get(&(instance.identity.as_str(), instance.role)).map_or(&[][..], Vec::as_slice);
        checker.instance(changes, instance, earlier.first().copied(), &mut findings);
        for &before in earlier {
            immutable::compare(&upgrade, changes, before, instance, &mut findings);
        }
    }
    reads::check(edited, &upgrade, &mut findings);
    findings.into_report()
}

/// What each edited instance is compared with. Of the roles that one thing has on either side, the most exact counts.
fn predecessors<'w>(
    documents: &'w Workspace,
    edited: &'w Workspace,
) -> BTreeMap<(&'w str, Role), Vec<&'w Instance>> {
    fn best(workspace: &Workspace, rank: fn(Role) -> Option<u8>) -> BTreeMap<&str, Vec<&Instance>> {
        let mut groups: BTreeMap<&str, Vec<&Instance>> = BTreeMap::new();
        for instance in workspace.instances.iter().filter(|instance| rank(instance.role).is_some()) {
            groups.entry(&instance.identity).or_default().push(instance);
        }
        for group in groups.values_mut() {
            let best = group.iter().map(|instance| rank(instance.role)).min().flatten();
            group.retain(|instance| rank(instance.role) == best);
        }
        groups
    }
    let mut before = best(documents, |role| match role {
        Role::Saved { .. } => Some(0),
        Role::Written | Role::Recorded => Some(1),
        Role::Planned | Role::Returned => None,
    });
    let after = best(edited, |role| match role {
        Role::Planned => Some(0),
        Role::Written | Role::Recorded => Some(1),
        Role::Saved { .. } => Some(2),
        Role::Returned => None,
    });
    after
        .into_iter()
        .filter_map(|(identity, group)| Some(((identity, group[0].role), before.remove(identity)?)))
        .collect()
}

struct Checker<'c> {
    upgrade: &'c Upgrade<'c>,
    options: &'c Options,
    is_same_schema: bool,
}

impl Checker<'_> {
    fn instance(
        &self,
        changes: &Changes,
        instance: &Instance,
        earlier: Option<&Instance>,
        findings: &mut Findings,
    ) {
        if instance.role == Role::Planned {
            return;
        }
        let mut hits = notices::of_entity(changes, instance);
        if matches!(instance.role, Role::Saved { .. }) {
            hits.extend(self.other_owner(instance));
        }
        let state_version = notices::state_version(changes, instance);
        // With another state version it is the provider's upgrader that reads the state, not the decoder.
        if changes.new.is_some() && state_version.is_none() {
            hits.extend(self.refusals(changes, instance, earlier));
            hits.extend(notices::of_attributes(self.upgrade, changes, instance));
        }
        // Whether this edit changes an immutable value is known, which says more than that an edit might.
        hits.retain(|hit| {
            earlier.is_none()
                || !matches!(hit.cause, Cause::Change(finding) if finding.rule == Rule::BecameImmutable)
        });
        hits.into_iter().chain(state_version).for_each(|hit| findings.add(changes, instance, hit));
    }

    fn other_owner(&self, instance: &Instance) -> Option<Hit<'static>> {
        let owner = instance.owner.as_ref()?;
        let (named, is) = (without_host(&owner.address), without_host(self.upgrade.new_address(owner)?));
        let predicate = format!("is `{named}` in the state, and `{is}` in the new version");
        Some(Hit {
            at: Some(owner.at),
            ..Hit::own(Rule::ProviderAddressChanged, Severity::Breaking, Usage::Stores, Vec::new(), predicate)
        })
    }

    fn refusals<'c>(
        &self,
        changes: &'c Changes,
        instance: &Instance,
        earlier: Option<&Instance>,
    ) -> Vec<Hit<'c>> {
        let Upgrade { old, new, .. } = self.upgrade;
        let stored = earlier.and_then(|earlier| {
            let validator = self.upgrade.changes_of(earlier)?.old?.validator.as_ref()?;
            validator.stored(&earlier.value.to_value())
        });
        let judge = |schema: &Schema, entity: Option<&Entity>, stored| {
            let entity = entity?;
            let root = |side| schema.root(entity, side);
            match instance.role {
                Role::Returned | Role::Planned => None,
                Role::Saved { .. } => {
                    Some(conform::refusals(schema, root(Side::State).or(root(Side::Output))?, instance))
                }
                _ if root(Side::Input)?.shape().accepts.is_none() => {
                    Some(conform::refusals(schema, root(Side::Input)?, instance))
                }
                // A stored copy spells out the old version's defaults, which the new one need not take.
                Role::Recorded => None,
                Role::Written => {
                    let (document, platform) = (instance.value.to_value(), self.options.platform.minor());
                    let judged = entity
                        .validator
                        .as_ref()
                        .and_then(|judge| judge.refusals(&document, stored, platform));
                    let unjudged = || {
                        Refusal::new(
                            Vec::new(),
                            Rule::InvalidValue,
                            "could not be used to validate the document",
                        )
                    };
                    Some(judged.unwrap_or_else(|| vec![unjudged().unsure()]))
                }
            }
        };
        let refusals = judge(new, changes.new, stored.as_ref()).unwrap_or_default();
        if refusals.is_empty() {
            return Vec::new();
        }

        let under_old = judge(old, changes.old, None).unwrap_or_default();
        let under_old: BTreeSet<_> = under_old.iter().map(|old| (&old.place, &old.predicate)).collect();
        let is_validated = changes.new.is_some_and(|entity| entity.validator.is_some());
        let hit = |refusal: Refusal| {
            let value =
                |instance: &Instance| instance.value.at_keys(&refusal.place).map(|value| value.to_value());
            let is_no_news = under_old.contains(&(&refusal.place, &refusal.predicate));
            let is_inherited = is_no_news
                && earlier.map_or(!(self.is_same_schema && is_validated), |earlier| {
                    value(earlier) == value(instance)
                });
            let severity = match instance.role {
                _ if !refusal.is_sure && is_no_news && !refusal.place.is_empty() => return None,
                _ if !refusal.is_sure => Severity::Undecided,
                Role::Recorded if is_no_news => return None,
                Role::Written if is_inherited => Severity::Warning,
                _ => Severity::Breaking,
            };
            let mut hit = Hit::refusal(self.upgrade, changes, instance, refusal, severity);
            if is_no_news && !self.is_same_schema && severity != Severity::Undecided {
                hit.note = Some("the old version refuses this too".to_owned());
            }
            Some(hit)
        };
        refusals.into_iter().filter_map(hit).collect()
    }
}
