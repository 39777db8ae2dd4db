//! What the new version refuses in an instance, and how much of that is news.

use foldhash::HashSet;
use serde_json::Value;

use super::gaps;
use super::hit::Hit;
use crate::apply::{EntityChanges, Upgrade};
use crate::budget::Budget;
use crate::changes::Note;
use crate::documents::{Instance, Role, Tree, conform};
use crate::model::{Doubt, Entity, Platform, Refusal, Schema, Severity, Side};

pub const INHERITED: &str = "the old version refuses this too";

pub struct Refusals<'j> {
    upgrade: &'j Upgrade<'j>,
    platform: Platform,
    budget: &'j Budget,
    pub is_same_schema: bool,
}

impl<'j> Refusals<'j> {
    pub fn new(upgrade: &'j Upgrade, platform: Platform, budget: &'j Budget) -> Self {
        Self { upgrade, platform, budget, is_same_schema: upgrade.old.same_content(upgrade.new) }
    }

    /// Whether the old version is sure to refuse an instance.
    pub fn by_old_version(&self, changes: &EntityChanges, instance: &Instance) -> bool {
        let refusals = self.under(self.upgrade.old, changes.old, instance, None);
        refusals.is_some_and(|refusals| refusals.iter().any(|refusal| refusal.is_sure))
    }

    /// `earlier` is what the instance was edited from.
    pub fn hits<'c>(
        &self,
        changes: &'c EntityChanges,
        instance: &Instance,
        earlier: Option<&Instance>,
    ) -> Vec<Hit<'c>> {
        let refusals = match earlier.and_then(|earlier| self.as_stored(earlier)) {
            Some(Err(doubt @ Doubt::Exhausted(_))) => vec![doubt.into()],
            stored => {
                let stored = stored.and_then(Result::ok);
                self.under(self.upgrade.new, changes.new, instance, stored.as_ref()).unwrap_or_default()
            }
        };
        if refusals.is_empty() {
            return Vec::new();
        }
        let under_old = self.under(self.upgrade.old, changes.old, instance, None).unwrap_or_default();
        let under_old: HashSet<_> = under_old.iter().map(|old| (&old.place, &old.reason)).collect();
        // With one schema and a validator, the question is whether the document is valid at all.
        let only_validates =
            self.is_same_schema && changes.new.is_some_and(|entity| entity.validator.is_some());

        let hit = |refusal: Refusal| {
            let is_no_news = under_old.contains(&(&refusal.place, &refusal.reason));
            let value = |instance: &Instance| instance.value.at_keys(&refusal.place).map(Tree::to_value);
            let is_inherited =
                is_no_news && earlier.map_or(!only_validates, |earlier| value(earlier) == value(instance));
            let severity = match instance.role {
                _ if !refusal.is_sure && is_no_news && !refusal.reason.is_doubt() => return None,
                _ if !refusal.is_sure => Severity::Undecided,
                Role::Recorded if is_no_news => return None,
                Role::Written if is_inherited => Severity::Warning,
                _ => Severity::Breaking,
            };
            let mut hit = Hit::refusal(self.upgrade, changes, instance, refusal, severity);
            if is_no_news && !self.is_same_schema && severity != Severity::Undecided {
                hit.note = Note::remark(INHERITED);
            }
            Some(hit)
        };
        refusals.into_iter().filter_map(hit).collect()
    }

    fn as_stored(&self, instance: &Instance) -> Option<Result<Value, Doubt>> {
        let validator = self.upgrade.changes_of(instance)?.old?.validator.as_ref()?;
        Some(validator.stored(&instance.value.with_stand_ins(), self.budget))
    }

    /// The result is none where this version does not judge the instance.
    fn under(
        &self,
        schema: &Schema,
        entity: Option<&Entity>,
        instance: &Instance,
        stored: Option<&Value>,
    ) -> Option<Vec<Refusal>> {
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
                let document = instance.value.with_stand_ins();
                let validator = entity.validator.as_ref().ok_or(Doubt::Unsupported);
                let judged =
                    validator.and_then(|judge| judge.refusals(&document, stored, self.platform, self.budget));
                let weighed = |refusal| gaps::weigh(refusal, &instance.value);
                Some(match judged {
                    Ok(refusals) => refusals.into_iter().filter_map(weighed).collect(),
                    Err(doubt) => vec![doubt.into()],
                })
            }
        }
    }
}
