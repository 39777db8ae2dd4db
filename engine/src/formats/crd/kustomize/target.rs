//! Which objects a patch is for.

use regex_automata::meta::Regex;

use crate::documents::Tree;
use crate::formats::crd::object::{Object, metadata, type_of};
use crate::model::Name;

const MAX_REGEX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Target {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    label_selector: Name,
    annotation_selector: Name,
}

#[derive(Default)]
enum Pattern {
    #[default]
    Any,
    Exact(Name),
    Regex(Regex),
}

impl Target {
    /// The `target` of a kustomization's entry.
    pub fn selected_by(target: &Tree) -> Self {
        let pattern = |key| Pattern::new(target.text_at(key));
        let selector = |key| target.text_at(key).unwrap_or_default().into();
        Self {
            group: pattern("group"),
            version: pattern("version"),
            kind: pattern("kind"),
            name: pattern("name"),
            namespace: pattern("namespace"),
            label_selector: selector("labelSelector"),
            annotation_selector: selector("annotationSelector"),
        }
    }

    /// The object that a patch names itself.
    pub fn named_by(patch: &Tree) -> Option<Self> {
        let (api_version, kind) = type_of(patch)?;
        let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
        let exact = |text: &str| Pattern::Exact(text.into());
        Some(Self {
            group: exact(group),
            version: exact(version),
            kind: exact(kind),
            name: exact(metadata(patch, "name")?),
            namespace: metadata(patch, "namespace").map(exact).unwrap_or_default(),
            ..Self::default()
        })
    }

    /// The name that every object which it matches has, if there is one.
    pub fn only_name(&self) -> Option<&Name> {
        if let Pattern::Exact(name) = &self.name { Some(name) } else { None }
    }

    pub fn matches(&self, object: &Object) -> bool {
        let marks = |key| object.value.get("metadata").and_then(|metadata| metadata.get(key));
        self.kind.matches(&object.kind)
            && self.group.matches(object.group())
            && self.version.matches(object.version())
            && self.name.matches(metadata(&object.value, "name").unwrap_or_default())
            // An overlay may give it any namespace.
            && metadata(&object.value, "namespace").is_none_or(|namespace| self.namespace.matches(namespace))
            && selects(&self.label_selector, marks("labels"))
            && selects(&self.annotation_selector, marks("annotations"))
    }
}

impl Pattern {
    fn new(text: Option<&str>) -> Self {
        let Some(text) = text.filter(|text| !text.is_empty()) else { return Self::Any };
        if !text.contains(['*', '+', '?', '[', '(', '|', '^', '$', '\\']) {
            return Self::Exact(text.into());
        }
        let limited = Regex::config().nfa_size_limit(Some(MAX_REGEX_BYTES));
        let regex = Regex::builder().configure(limited).build(&format!("^(?:{text})$"));
        regex.map_or_else(|_| Self::Exact(text.into()), Self::Regex)
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exact(exact) => exact == text,
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

/// Whether labels meet a selector such as `tier=web,zone notin (a,b),!canary`.
fn selects(selector: &str, labels: Option<&Tree>) -> bool {
    let mut is_in_set = false;
    let ends_requirement = |c| {
        is_in_set = c == '(' || is_in_set && c != ')';
        c == ',' && !is_in_set
    };
    let label = |key: &str| labels?.text_at(key.trim());
    let is_among = |key: &str, set: &str| {
        let mut values = set.split([',', '(', ')']).map(str::trim);
        label(key).is_some_and(|own| values.any(|value| value == own))
    };
    let meets = |requirement: &str| {
        if let Some((key, set)) = requirement.split_once(" notin ").or(requirement.split_once("!=")) {
            !is_among(key, set)
        } else if let Some((key, set)) = requirement.split_once(" in ").or(requirement.split_once('=')) {
            is_among(key, set.trim_start_matches('='))
        } else if let Some(key) = requirement.strip_prefix('!') {
            label(key).is_none()
        } else {
            requirement.is_empty() || label(requirement).is_some()
        }
    };
    selector.split(ends_requirement).map(str::trim).all(meets)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_selector_is_understood() {
        let labels = Tree::from_value(&serde_json::json!({"tier": "web", "zone": "c"}), Default::default());
        for met in
            ["", "tier", "!canary", "tier=web", "tier == web", "tier!=db", "zone in (a, c),tier notin (x,y)"]
        {
            assert!(selects(met, Some(&labels)), "{met}");
        }
        for unmet in ["canary", "!tier", "tier=db", "tier!=web", "tier=web,zone in (a,b)", "zone notin (c)"] {
            assert!(!selects(unmet, Some(&labels)), "{unmet}");
        }
    }
}
