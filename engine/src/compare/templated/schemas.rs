//! What the schemas of templated values refuse, given that defaults are laid beneath whatever users write.

use serde_json::{Map, Value};

use super::Findings;

use crate::changes::{Cause, Change};
use crate::compare::{self, Options};
use crate::model::templated::{Attention, GLOBAL, Key, PartSchema, Templated, lay_over, nested};
use crate::model::{Path, Reason, Refusal, Severity, Witness};
use crate::rules::{AttributeRemoved, BecameRequired, BudgetExhausted, Detail, RequiredAdded, Rule};

impl Findings<'_> {
    pub(super) fn schemas(&mut self, options: &Options) {
        let options = Options { reading: options.reading, ..Options::default() };
        for after in &self.new.schemas {
            match self.old.schemas.iter().find(|before| before.place == after.place) {
                Some(before) => {
                    for cause in compare::whole(&before.schema, &after.schema, &options, &self.budget).causes
                    {
                        self.schema_change(&after.place, cause);
                    }
                }
                None => self.first_schema(after),
            }
        }
        if !self.new.schemas.is_empty() {
            self.newly_refused(&Map::new().into(), |_| true);
        }
    }

    /// Keeps a change between two schemas if it bears on which merged values are taken.
    fn schema_change(&mut self, place: &Path, cause: Cause) {
        let paths: Vec<Path> = cause.paths().map(|path| place.join(path)).collect();
        let mut change = cause.change;
        let is_ignored = match &change.detail {
            Detail::AttributeRemoved(AttributeRemoved::Undeclared { is_ignored, .. }) => *is_ignored,
            Detail::AttributeMoved(moved) => moved.is_ignored,
            _ => false,
        };
        let is_about_presence = matches!(change.rule(), Rule::BecameRequired | Rule::RequiredAdded);
        let counts = change.severity.may_break() || change.rule() == Rule::Deprecated;
        let is_met_by_default = |path: &Path| is_about_presence && self.new.default_at(path).is_some();
        let is_news = |path: &Path| !self.has_departed(path) && !is_met_by_default(path);
        if is_ignored || !counts {
            return;
        }
        let Some(path) = paths.into_iter().find(is_news) else { return };
        if let Detail::AttributeMoved(moved) = &mut change.detail {
            moved.to = place.join(&moved.to);
        }
        let confirmed = |witness: Witness| {
            let document = nested(place, witness.document);
            let is_one = self.old.refusals(&document, &self.budget).is_empty()
                && self.new.refusals(&document, &self.budget).iter().any(|refusal| refusal.is_sure);
            is_one.then_some(Witness { document, edited: None })
        };
        change.witness = change.witness.take().and_then(confirmed);
        // A schema knows more of a type than a default does.
        self.changes.retain(|(own, known)| {
            *own != path || known.rule() != change.rule() && known.rule() != Rule::DefaultChanged
        });
        self.report(&path, change);
    }

    /// With no schema before it, a schema is held against the old defaults, and the names of the keys that were read.
    fn first_schema(&mut self, part: &PartSchema) {
        let is_within = |refusal: &Refusal| refusal.place.starts_with(&part.place);
        self.newly_refused(&self.old.defaults, |refusal| {
            is_within(refusal) && refusal.reason != Reason::UnknownKey
        });
        let mut all_keys = skeleton(&self.old.keys);
        lay_over(&mut all_keys, &self.new.defaults);
        self.newly_refused(&all_keys, |refusal| is_within(refusal) && refusal.reason == Reason::UnknownKey);
    }

    fn newly_refused(&mut self, values: &Value, counts: impl Fn(&Refusal) -> bool) {
        let before = self.old.schema_refusals(values, &self.budget);
        for Refusal { place, reason, is_sure } in self.refusals_or_limit(values).into_iter().filter(counts) {
            let is_known = before.iter().any(|earlier| earlier.place == place)
                || self.has_departed(&place)
                || self.changes.iter().any(|(path, change)| *path == place && change.severity.may_break());
            if is_sure && !is_known {
                self.report(&place, Change::new(self.explain(&place, reason)));
            }
        }
    }

    /// What the new schemas refuse. A limit that ends their check is reported.
    fn refusals_or_limit(&mut self, values: &Value) -> Vec<Refusal> {
        let refusals = self.new.schema_refusals(values, &self.budget);
        for Refusal { place, reason, .. } in &refusals {
            if let Reason::Unchecked(limit) = reason {
                self.report(place, Change::new(BudgetExhausted(*limit)));
            }
        }
        refusals
    }

    /// Defaults that lack a key only ask users for it. Any other refusal is the author's mistake.
    pub(super) fn refused_defaults(&mut self) {
        for Refusal { place, reason, is_sure } in self.refusals_or_limit(&Map::new().into()) {
            if is_sure && reason != Reason::Missing {
                // An empty default is there to be replaced.
                let is_placeholder = reason != Reason::UnknownKey;
                let change = Change::new(self.explain(&place, reason));
                self.report(
                    &place,
                    if is_placeholder { Change { severity: Severity::Warning, ..change } } else { change },
                );
            }
        }
    }

    fn explain(&self, place: &Path, reason: Reason) -> Detail {
        match reason {
            Reason::Missing => required(self.old, place),
            Reason::UnknownKey if place.names().last() == Some(&GLOBAL) => {
                AttributeRemoved::AlwaysGiven.into()
            }
            Reason::UnknownKey => AttributeRemoved::Refused.into(),
            other => other.into(),
        }
    }

    /// Whether the key at `path` is reported as gone already, or one around it or within it.
    fn has_departed(&self, path: &Path) -> bool {
        let is_near = |own: &Path| {
            path.lies_within(own) && own.names().len() == own.len()
                || own.lies_within(path) && self.new.keys.attention(path) <= Attention::Mentioned
        };
        self.changes.iter().any(|(own, change)| change.rule().is_departure() && is_near(own))
    }

    /// Whether a new schema refuses a key by that name.
    pub(super) fn is_undeclared(&self, path: &Path) -> bool {
        let refuses =
            |refusal: &Refusal| refusal.reason == Reason::UnknownKey && path.starts_with(&refusal.place);
        !self.new.schemas.is_empty()
            && self.new.schema_refusals(&nested(path, true.into()), &self.budget).iter().any(refuses)
    }
}

pub fn required(old: &Templated, key: &Path) -> Detail {
    if old.keys.attention(key) >= Attention::Perhaps {
        BecameRequired.into()
    } else {
        RequiredAdded::Key.into()
    }
}

/// An object with every key that is read.
fn skeleton(key: &Key) -> Value {
    key.read_parts().map(|(name, part)| (name.to_string(), skeleton(part))).collect()
}
