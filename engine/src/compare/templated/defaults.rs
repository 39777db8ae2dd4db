//! The defaults of keys that both versions read.

use serde_json::Value;

use super::Findings;
use crate::changes::Change;
use crate::model::templated::{is_truthy, value_at};
use crate::model::{Path, Severity};
use crate::rules::{DefaultChanged, Defaults, Mutability, Rule};

/// How the names of the keys end that say which build of an image is run.
const IMAGE_VERSIONS: [&str; 4] = ["tag", "digest", "sha", "sha256"];

impl Findings<'_> {
    pub(super) fn default(&mut self, path: &Path) {
        let (before, after) = (self.old.default_at(path), self.new.default_at(path));
        let is_nothing =
            |value: Option<&Value>| value.is_none_or(|value| !is_truthy(value) && !value.is_number());
        if before == after || is_nothing(before) && is_nothing(after) || self.is_told_elsewhere(path) {
            return;
        }
        // The keys that the old map had are visited in their turn.
        if let (Some(Value::Object(before)), Some(Value::Object(after))) = (before, after) {
            let added = after.keys().filter(|name| !before.contains_key(*name)).map(|name| path.field(name));
            let old = self.old;
            for path in added.filter(|path| old.keys.matching(path).is_empty()) {
                self.default(&path);
            }
            return;
        }
        let defaults = match (before, after) {
            (Some(before), Some(after)) => {
                Defaults::Changed { before: before.to_string(), after: after.to_string() }
            }
            (None, Some(after)) => Defaults::Added(after.to_string()),
            (Some(before), None) => Defaults::Dropped(before.to_string()),
            (None, None) => return,
        };
        let (severity, effect) = if self.follows_release(path, after) {
            (Severity::Info, "it follows the release")
        } else {
            (Severity::Warning, "this affects whoever leaves it out")
        };
        self.report(
            path,
            Change::new(DefaultChanged {
                defaults,
                severity,
                effect: Some(effect),
                mutability: Mutability::Unstated,
            }),
        );
    }

    pub(super) fn has_left_defaults(&self, path: &Path) -> bool {
        value_at(&self.old.defaults, path).is_some() && value_at(&self.new.defaults, path).is_none()
    }

    /// Whether a change around it speaks for it, or those of its parts will.
    fn is_told_elsewhere(&self, path: &Path) -> bool {
        let is_told_above = self.changes.last().is_some_and(|(above, change)| {
            matches!(change.rule(), Rule::DefaultChanged | Rule::TypeChanged) && path.starts_with(above)
        });
        is_told_above || self.old.keys.matching(path).iter().any(|key| key.is_taken_apart())
    }

    fn follows_release(&self, path: &Path, default: Option<&Value>) -> bool {
        let spelled = path.to_string().to_lowercase();
        let is_image_version =
            spelled.contains("image") && IMAGE_VERSIONS.iter().any(|ending| spelled.ends_with(ending));
        let versions = default.and_then(Value::as_str).zip(self.new.app_version.as_deref());
        let is_app_version =
            versions.is_some_and(|(own, app)| own.trim_start_matches('v') == app.trim_start_matches('v'));
        is_image_version || is_app_version || path.names().last() == Some(&"tag")
    }
}
