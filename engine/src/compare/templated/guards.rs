//! The calls of `required` and `fail` that refuse values which the old version took.

use serde_json::{Map, Value, json};

use super::{Findings, schemas};
use crate::changes::Change;
use crate::model::templated::{Attention, Guard, Layout, Test, lay_over, nested};
use crate::model::{Path, Segment, Witness};
use crate::rules::{Refused, Rule, TemplateRefuses};

/// Each takes a few merges with the defaults.
const MAX_NEW_GUARDS: usize = 200;

impl Findings<'_> {
    pub(super) fn guards(&mut self) {
        let Self { old, new, .. } = *self;
        let is_new = |guard: &&Guard| {
            let is_known = old.guards.iter().any(|known| known.when == guard.when);
            !is_known || guard.when.holds(&new.defaults) != guard.when.holds(&old.defaults)
        };
        for guard in new.guards.iter().filter(is_new).take(MAX_NEW_GUARDS) {
            let Some(values) = self.provoke(guard) else { continue };
            if self.was_refused(guard, &values) || self.is_about_known_break(guard) {
                continue;
            }
            let place = guard.required.clone().unwrap_or_else(|| guard.place_in(&values));
            let is_unconditional = values.as_object().is_some_and(Map::is_empty);
            let refuses = |refused| TemplateRefuses { refused, message: guard.message.clone() }.into();
            let detail = match (&guard.required, is_unconditional) {
                (Some(key), true) => schemas::required(old, key),
                (Some(_), false) => refuses(Refused::Lack),
                (None, true) => refuses(Refused::Defaults),
                (None, false) => refuses(Refused::SomeValues),
            };
            let witness = old
                .refusals(&values, &self.budget)
                .is_empty()
                .then_some(Witness { document: values, edited: None });
            self.report(&place, Change { witness, ..Change::new(detail) });
        }
    }

    fn is_about_known_break(&self, guard: &Guard) -> bool {
        let mut breaks =
            self.changes.iter().filter(|(path, change)| change.severity.may_break() && !path.is_empty());
        breaks.any(|(path, change)| {
            change.rule() != Rule::TemplateRefuses
                && guard.when.keys().iter().any(|key| key.starts_with(path))
        })
    }

    /// Values that run into a guard, and set only keys that the old version read.
    fn provoke(&self, guard: &Guard) -> Option<Value> {
        let mut values = Map::new().into();
        let is_arranged = self.arrange(&guard.when, true, &mut values);
        (is_arranged && guard.when.holds(&self.new.merged(&values)) == Some(true)).then_some(values)
    }

    /// Adds to `values` what gives `test` the wanted result. It never takes a choice back, so it may miss a way.
    fn arrange(&self, test: &Test, wanted: bool, values: &mut Value) -> bool {
        let merged = self.new.merged(values);
        if test.holds(&merged) == Some(wanted) {
            return true;
        }
        let (key, value) = match (test, wanted) {
            (Test::Not(inner), _) => return self.arrange(inner, !wanted, values),
            (Test::All(tests), true) | (Test::Any(tests), false) => {
                return tests.iter().all(|test| self.arrange(test, wanted, values));
            }
            (Test::All(tests) | Test::Any(tests), _) => {
                return tests.iter().any(|test| self.arrange(test, wanted, values));
            }
            (Test::Truthy(key) | Test::Present(key), true) | (Test::Blank(key), false) => {
                (key, self.example(key))
            }
            (Test::Truthy(key), false) if self.new.default_at(key).is_some_and(Value::is_boolean) => {
                (key, false.into())
            }
            (Test::Equals(key, value), true) => (key, value.clone()),
            // Hardly anybody blanks a default, and any other value would be a guess.
            _ => return false,
        };
        let was_read = self.old.keys.attention(key) == Attention::Read;
        if was_read {
            lay_over(values, &nested(key, value));
        }
        was_read
    }

    fn example(&self, key: &Path) -> Value {
        match self.old.layout_at(key) {
            Some(Layout::List) => json!([{}]),
            Some(Layout::Map) => json!({"example": "example"}),
            _ if self.old.default_at(key).is_some_and(Value::is_string) => "example".into(),
            _ if self.old.default_at(key).is_some_and(Value::is_number) => 1.into(),
            _ => true.into(),
        }
    }

    /// Whether the old version has, or may have, the same objection to these values.
    fn was_refused(&self, guard: &Guard, values: &Value) -> bool {
        let (merged, by_default) =
            (self.old.merged(values), self.old.refusals(&Map::new().into(), &self.budget));
        let keys = guard.when.keys();
        let is_own = |place: &[Segment]| keys.iter().any(|key| key.starts_with(place) && !place.is_empty());
        let objects = |known: &Guard| {
            known.when.holds(&merged) != Some(false)
                && known.when.keys().last().is_some_and(|key| is_own(key))
        };
        let is_provoked =
            |place: &Path| is_own(place) || by_default.iter().all(|refusal| refusal.place != *place);
        self.old.guards.iter().any(objects)
            || self.old.refusals(values, &self.budget).iter().any(|refusal| is_provoked(&refusal.place))
    }
}
