//! One definition: its names, its versions, and the schema that the API server ends up applying to each.

use std::cell::RefCell;

use serde::Deserialize;
use serde_json::{Value, json};

use super::bundle::XRD;
use super::composite::{self, Composite, LEGACY_SCOPE};
use super::lower::PRESERVE;
use crate::model::{ApiVersion, Fault, Name};
use crate::read::{Document, InputError, Unique, normalise_numbers};

const LONGEST_DNS_NAME: usize = 253;
const DNS_NAME: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    api_version: Option<String>,
    #[serde(default)]
    kind: String,
    spec: Spec,
    status: Option<Status>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    group: Name,
    names: Names,
    claim_names: Option<Names>,
    scope: Option<Name>,
    versions: Vec<Version>,
    conversion: Option<Value>,
    default_composition_update_policy: Option<Name>,
    default_composite_delete_policy: Option<Name>,
    /// `apiextensions.k8s.io/v1beta1` could give these once, for all versions.
    version: Option<Name>,
    validation: Option<Validation>,
    subresources: Option<Value>,
    selectable_fields: Option<Vec<SelectableField>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Names {
    pub kind: Name,
    pub list_kind: Option<Name>,
    pub plural: Name,
    pub singular: Option<Name>,
    pub short_names: Option<Vec<Name>>,
    pub categories: Option<Vec<Name>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SelectableField {
    json_path: Name,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    stored_versions: Option<Vec<Name>>,
}

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Version {
    pub name: Name,
    pub served: bool,
    #[serde(alias = "referenceable")]
    storage: bool,
    deprecated: bool,
    deprecation_warning: Option<Name>,
    schema: Option<Validation>,
    subresources: Option<Value>,
    selectable_fields: Option<Vec<SelectableField>>,
}

#[derive(Deserialize)]
struct Validation {
    #[serde(default, rename = "openAPIV3Schema")]
    root: RefCell<Option<Unique>>,
}

/// It is most of a definition, and bears on no check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prose {
    Kept,
    Dropped,
}

impl Default for Version {
    fn default() -> Self {
        Self {
            name: Name::default(),
            served: true,
            storage: false,
            deprecated: false,
            deprecation_warning: None,
            schema: None,
            subresources: None,
            selectable_fields: None,
        }
    }
}

impl Version {
    pub fn deprecation(&self) -> Option<Name> {
        self.deprecated.then(|| self.deprecation_warning.clone().unwrap_or_default())
    }
}

impl Definition {
    pub fn parse(name: &str, json: &str) -> Result<Self, InputError> {
        let mut definition: Self = Document::excerpt(json).parse().map_err(|error| error.within(name))?;
        let spec = &mut definition.spec;
        if spec.versions.is_empty() {
            let name = spec
                .version
                .clone()
                .ok_or_else(|| InputError::at(name, "`spec.versions` lists no version"))?;
            spec.versions.push(Version { name, storage: true, ..Version::default() });
        }
        let is_repeated =
            |version: &&Version| spec.versions.iter().filter(|other| other.name == version.name).count() > 1;
        match spec.versions.iter().find(|version| version.name.is_empty() || is_repeated(version)) {
            Some(_) => Err(InputError::at(name, "each of `spec.versions` needs a `name` of its own")),
            None => Ok(definition),
        }
    }

    pub fn versions(&self) -> &[Version] {
        &self.spec.versions
    }

    /// The version's schema, with the fields that the server or Crossplane adds, and the faults of what is left out.
    pub fn take_schema(&self, version: &Version) -> (Value, Vec<Fault>) {
        self.take_schema_with(version, Prose::Dropped)
    }

    pub fn take_schema_with(&self, version: &Version, prose: Prose) -> (Value, Vec<Fault>) {
        let written = match &version.schema {
            Some(own) => own.root.take(),
            None => self.spec.validation.as_ref().and_then(|shared| shared.root.borrow().clone()),
        };
        let written = written.map(|written| normalise_numbers(written.0));
        let (mut schema, faults) = match self.composite() {
            Some(composite) => {
                let written = written.unwrap_or_default();
                (composite.schema(&written), composite::dropped(&written))
            }
            None => (written.unwrap_or_else(|| json!({"type": "object", PRESERVE: true})), Vec::new()),
        };
        prepare(&mut schema, true, prose);
        (schema, faults)
    }

    /// What every object of this version starts with.
    pub fn envelope(&self, version: &Version) -> Value {
        json!({"apiVersion": format!("{}/{}", self.spec.group, version.name), "kind": self.spec.names.kind})
    }

    pub fn api_version(&self, family: &str, version: &Version) -> ApiVersion {
        let stored = self.status.as_ref().and_then(|status| status.stored_versions.as_ref());
        ApiVersion {
            family: family.into(),
            name: version.name.clone(),
            kinds: self
                .spec
                .claim_names
                .iter()
                .chain([&self.spec.names])
                .map(|names| names.kind.clone())
                .collect(),
            is_storage: version.storage,
            was_stored: version.storage || stored.is_some_and(|stored| stored.contains(&version.name)),
            is_converted: self
                .spec
                .conversion
                .as_ref()
                .is_some_and(|conversion| conversion["strategy"] == "Webhook"),
        }
    }

    pub fn subresource<'d>(&'d self, version: &'d Version, name: &str) -> Option<&'d Value> {
        version.subresources.as_ref().or(self.spec.subresources.as_ref())?.get(name)
    }

    pub fn has_status_subresource(&self, version: &Version) -> bool {
        self.kind == XRD || self.subresource(version, "status").is_some()
    }

    pub fn selectable_fields(&self, version: &Version) -> Vec<Name> {
        let fields = version.selectable_fields.as_ref().or(self.spec.selectable_fields.as_ref());
        fields.into_iter().flatten().map(|field| field.json_path.clone()).collect()
    }

    pub fn names(&self) -> &Names {
        &self.spec.names
    }

    pub fn claim_names(&self) -> Option<&Names> {
        self.spec.claim_names.as_ref()
    }

    /// Its default depends on the API version of the definition itself.
    pub fn scope(&self) -> &str {
        let is_first_xrd =
            self.kind == XRD && self.api_version.as_ref().is_none_or(|own| own.ends_with("/v1"));
        self.spec.scope.as_deref().unwrap_or(if is_first_xrd { LEGACY_SCOPE } else { "Namespaced" })
    }

    fn composite(&self) -> Option<Composite<'_>> {
        (self.kind == XRD).then(|| Composite {
            is_legacy: self.scope() == LEGACY_SCOPE,
            update_policy: self.spec.default_composition_update_policy.as_deref(),
            delete_policy: self.spec.default_composite_delete_policy.as_deref(),
        })
    }
}

/// The root, and each embedded resource, has `apiVersion`, `kind` and `metadata` whether it says so or not.
fn prepare(schema: &mut Value, is_root: bool, prose: Prose) {
    if is_root || schema["x-kubernetes-embedded-resource"] == true {
        for name in ["apiVersion", "kind"] {
            declare(schema, name, json!({"type": "string"}));
            if !is_root {
                require(schema, name);
            }
        }
        if let Some(metadata) =
            declare(schema, "metadata", json!({"type": "object"})).and_then(Value::as_object_mut)
        {
            metadata.insert("x-kubernetes-preserve-unknown-fields".to_owned(), true.into());
        }
        if let Some(metadata) = schema.pointer_mut("/properties/metadata") {
            declare(metadata, "generateName", json!({"type": "string"}));
            if let Some(name) =
                declare(metadata, "name", json!({"type": "string"})).and_then(Value::as_object_mut)
                && is_root
            {
                let own = name.remove("allOf").map(|own| json!({"allOf": own}));
                name.insert(
                    "allOf".to_owned(),
                    own.into_iter()
                        .chain([json!({"pattern": DNS_NAME, "maxLength": LONGEST_DNS_NAME})])
                        .collect(),
                );
            }
        }
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    if prose == Prose::Dropped {
        keywords.remove("description");
    }
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| prepare(field, false, prose))
            }
            ("items" | "additionalProperties", inner) => prepare(inner, false, prose),
            _ => {}
        }
    }
}

fn require(schema: &mut Value, name: &str) {
    let required = schema.as_object_mut().map(|keywords| keywords.entry("required").or_insert(json!([])));
    if let Some(Value::Array(names)) = required {
        names.push(name.into());
    }
}

/// Adds a property unless it is there. A schema too malformed for that is reported when it is lowered.
fn declare<'s>(schema: &'s mut Value, name: &str, field: Value) -> Option<&'s mut Value> {
    let properties = schema.as_object_mut()?.entry("properties").or_insert(Value::Null);
    if properties.is_null() {
        *properties = json!({});
    }
    Some(properties.as_object_mut()?.entry(name).or_insert(field))
}
