//! Which of the changes between two versions hit a user's own documents, and where.
//!
//! A document is held against the new version (`refusals`), and then against the changes that refuse nothing (`notices`).

mod belonging;
mod calls;
mod evaluated;
mod field_uses;
mod gaps;
mod guarded;
mod hit;
mod immutable;
mod notices;
mod pairing;
mod reads;
mod refusals;
mod secrets;
mod stored;
mod tally;
mod templated;

pub use calls::{CallChoice, choose_calls, refusals as refusals_of_call};
pub use evaluated::with_known_values;
pub use reads::Resolution;

use self::belonging::Unknowns;
use self::hit::Hit;
use self::pairing::Predecessors;
use self::refusals::Refusals;
use self::tally::Tally;
use crate::apply::{EntityChanges, Upgrade};
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::compare;
use crate::documents::{Evaluate, Instance, Role, Selector, Usage, Workspace};
use crate::model::{EntityKind, Path, Platform, Schema, Severity, Side, without_host};
use crate::rules::{BudgetExhausted, EntityUnknown, ProviderAddressChanged};

#[derive(Clone, Default)]
pub struct Options {
    pub comparison: compare::Options,
    /// Show strings too, unless they are sensitive.
    pub show_values: bool,
    /// Pass even if nothing was checked, or something of the schema's own provider or group was skipped.
    pub allow_empty: bool,
    /// For a module, the calls of it. With none they are recognised.
    pub calls: Vec<CallChoice>,
}

impl Options {
    pub fn new(platform: Platform, show_values: bool) -> Self {
        Self {
            comparison: compare::Options { platform, ..Default::default() },
            show_values,
            ..Self::default()
        }
    }
}

/// What going from `old` to `new` does to `documents`, or, if it is given, to the `edited` successors of those that
/// people write. State has no successor, and is checked in either case.
pub fn assess(
    old: &Schema,
    new: &Schema,
    documents: &Workspace,
    edited: Option<&Workspace>,
    options: &Options,
    budget: &Budget,
) -> Analysis {
    let workspaces: Vec<&Workspace> = std::iter::once(documents).chain(edited).collect();
    let upgrade = Upgrade::new(old, new, &workspaces, &options.comparison, budget);
    let evaluators = [Some(documents), edited].map(|files| Some(files?.program.as_ref()?.evaluator(budget)));
    let [original_evaluator, edited_evaluator] = evaluators.each_ref().map(Option::as_deref);
    let mut assessment = Assessment {
        evaluator: original_evaluator,
        original_evaluator,
        upgrade: &upgrade,
        refusals: Refusals::new(&upgrade, options.comparison.platform, budget),
        tally: Tally::new(&upgrade, options.show_values),
        unknowns: Unknowns::default(),
        allow_empty: options.allow_empty,
        budget,
    };
    assessment.originals(documents, edited);
    if let Some(edited) = edited {
        assessment.evaluator = edited_evaluator;
        assessment.successors(documents, edited);
    }
    reads::check(edited.unwrap_or(documents), &upgrade, &mut assessment.tally);
    field_uses::check(edited.unwrap_or(documents), &upgrade, &mut assessment.tally);
    calls::check(
        documents,
        edited,
        [original_evaluator, edited_evaluator],
        &upgrade,
        &mut assessment.tally,
        budget,
    );
    assessment.tally.evaluation_limit = evaluators.iter().flatten().find_map(|one| one.limit_reached());
    if !options.allow_empty {
        assessment.tally.require_a_check();
    }
    assessment.tally.into_analysis()
}

struct Assessment<'a> {
    /// For the expressions of the workspace that is being checked, and for those of the one that was edited.
    evaluator: Option<&'a dyn Evaluate>,
    original_evaluator: Option<&'a dyn Evaluate>,
    upgrade: &'a Upgrade<'a>,
    refusals: Refusals<'a>,
    tally: Tally<'a>,
    unknowns: Unknowns,
    allow_empty: bool,
    budget: &'a Budget,
}

impl<'a> Assessment<'a> {
    fn originals(&mut self, documents: &Workspace, edited: Option<&Workspace>) {
        self.tally.open(documents);
        let handed_over = stored::handed_over(edited.unwrap_or(documents), self.upgrade);
        let is_handed_over = |instance: &Instance| match &instance.selector {
            Selector::Entity(id) => handed_over.contains(&(instance.identity.as_str(), id.name.as_str())),
            Selector::Object { .. } => false,
        };
        for instance in &documents.instances {
            let is_superseded = edited.is_some() && matches!(instance.role, Role::Written | Role::Recorded);
            if is_superseded || instance.role.is_saved() && is_handed_over(instance) {
                self.tally.count(instance, self.upgrade.changes_of(instance).is_some());
            } else if let Some(changes) = self.admit(documents, instance) {
                self.instance(changes, instance, &[]);
            }
        }
    }

    fn successors(&mut self, documents: &Workspace, edited: &Workspace) {
        self.tally.open(edited);
        let predecessors = Predecessors::new(documents, edited);
        for instance in &edited.instances {
            let Some(changes) = self.admit(edited, instance) else { continue };
            self.instance(changes, instance, &predecessors.of(instance));
        }
    }

    /// Counts an instance, and gives the changes of its entity if it can be checked.
    fn admit(&mut self, workspace: &Workspace, instance: &Instance) -> Option<&'a EntityChanges<'a>> {
        let Some(changes) = self.upgrade.changes_of(instance) else {
            self.unknown(instance);
            return None;
        };
        let may_be_anything = matches!(changes.id.kind, EntityKind::Root | EntityKind::Values)
            && instance.owner.is_none()
            && instance.role == Role::Written
            && workspace.files[instance.value.at.file as usize].is_found;
        if may_be_anything && belonging::is_other_config(self.upgrade, &self.refusals, changes, instance) {
            self.tally.add_other_config(instance);
            return None;
        }
        self.tally.count(instance, true);
        Some(changes)
    }

    fn unknown(&mut self, instance: &Instance) {
        if instance.stands_beside_another() {
            return;
        }
        let Some((entity, unknown)) = self.unknowns.named_by(instance, self.upgrade) else {
            return self.tally.count(instance, false);
        };
        let severity = match unknown {
            EntityUnknown::Unserved { .. } if self.refusals.is_same_schema => Severity::Breaking,
            _ if self.allow_empty => Severity::Warning,
            _ => Severity::Undecided,
        };
        let mut hit = Hit { severity, ..Hit::own(unknown, instance.role.into(), Path::ROOT) };
        gaps::soften_for_patch(&mut hit, instance);
        self.tally.add_unknown(&entity, instance, hit);
    }

    fn instance(&mut self, changes: &EntityChanges, instance: &Instance, earlier: &[&Instance]) {
        if let Err(limit) = self.budget.spend(0) {
            let unchecked = Hit::own(BudgetExhausted(limit), instance.role.into(), Path::ROOT);
            return self.tally.add(changes, instance, unchecked);
        }
        // A plan's values are only there to be compared with the earlier ones.
        if instance.role != Role::Planned {
            let as_given = stored::as_given(self.upgrade, changes, instance);
            let instance = as_given.as_ref().unwrap_or(instance);
            for hit in self.evaluated_hits(changes, instance, earlier.first().copied()) {
                self.tally.add(changes, instance, hit);
            }
        }
        for before in earlier {
            let was = self.original_evaluator.and_then(|one| evaluated::settled(one, before, instance));
            let is = self.evaluator.and_then(|one| evaluated::settled(one, instance, before));
            let (was, is) = (was.as_ref().unwrap_or(before), is.as_ref().unwrap_or(instance));
            immutable::compare(self.upgrade, changes, was, is, &mut self.tally, self.budget);
        }
    }

    fn evaluated_hits<'c>(
        &self,
        changes: &'c EntityChanges,
        instance: &Instance,
        earlier: Option<&Instance>,
    ) -> Vec<Hit<'c>> {
        let written = self.hits(changes, instance, earlier);
        let [_, new_root] = self.upgrade.roots(changes, Side::Input);
        let Some((evaluator, new_root)) = self.evaluator.zip(new_root) else { return written };
        let judge = |value| self.hits(changes, &instance.with_value(value), earlier);
        evaluated::refine(written, evaluator, changes, instance, new_root, &judge)
    }

    fn hits<'c>(
        &self,
        changes: &'c EntityChanges,
        instance: &Instance,
        earlier: Option<&Instance>,
    ) -> Vec<Hit<'c>> {
        let mut hits = notices::of_entity(changes, instance);
        hits.iter_mut().for_each(|hit| gaps::soften_for_patch(hit, instance));
        // With another state version it is the provider's upgrader that reads the state, not the decoder.
        if let Some(other_version) = notices::state_version(changes, instance) {
            hits.push(other_version);
        } else if let Some((old, new)) = changes.old.zip(changes.new)
            && let Some((old, new)) = old.templated.as_deref().zip(new.templated.as_deref())
        {
            hits.extend(templated::hits(
                old,
                new,
                changes,
                &instance.value,
                self.refusals.is_same_schema,
                self.budget,
            ));
        } else if changes.id.kind == EntityKind::Module {
            hits.extend(calls::hits(self.upgrade, changes, instance, self.budget));
            hits.extend(notices::of_attributes(self.upgrade, changes, instance, earlier.is_some()));
        } else if changes.new.is_some() {
            hits.extend(self.refusals.hits(changes, instance, earlier));
            hits.extend(notices::of_attributes(self.upgrade, changes, instance, earlier.is_some()));
            hits.extend(gaps::open_rules(changes, instance, &hits));
            hits.extend(stored::unfit_outputs(self.upgrade, changes, instance));
        }
        stored::excuse_unread(&mut hits, changes, instance);
        if instance.role.is_saved() && !instance.stands_beside_another() {
            hits.extend(self.other_owner(instance));
        }
        hits.retain(|hit| !gaps::may_be_supplied(hit, changes, instance));
        hits
    }

    fn other_owner(&self, instance: &Instance) -> Option<Hit<'static>> {
        let owner = instance.owner.as_ref()?;
        let now = without_host(self.upgrade.new_address(owner)?).to_owned();
        let changed = ProviderAddressChanged { in_state: without_host(&owner.address).to_owned(), now };
        Some(Hit { at: Some(owner.at), ..Hit::own(changed, Usage::Stores, Path::ROOT) })
    }
}
