//! A chart as a schema: one entity for its values, beside those of the definitions that it installs.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::chart::Chart;
use super::parts::{Part, Release};
use super::template::HOLE;
use super::{Helm, kube_version, manifests, trace, values_schema};
use crate::budget::Budget;
use crate::formats::ReadError;
use crate::formats::reader::is_data_file;
use crate::model::templated::{Gap, Key, Layout, PartSchema, Templated, value_at};
use crate::model::{
    Conversion, Entity, EntityId, EntityKind, Fact, Field, Kind, Name, Node, NotChecked, Scalar, Schema,
    Semantics, Shape, ShapeId, Shapes, ShapesBuilder, Side,
};
use crate::read::{Content, Document, InputError};

const NOT_SHOWN: &str = "Templates are read and not rendered, so what a value means in the manifests is not compared, nor what users' own `tpl` strings read.";
const NOT_UPGRADED: &str = "`helm upgrade` does not apply what is under crds/, so this takes effect once the definition is applied some other way";

pub fn values_entity() -> EntityId {
    EntityId::new(EntityKind::Values, "")
}

pub fn read(helm: &Helm, chart: &Chart, budget: &Budget) -> Result<Schema, ReadError> {
    let mut release = Release::of(chart);
    let templates = release.templates();
    let Release { parts, defaults, mut gaps } = release;
    let defines = templates.defines();
    let rendered = || templates.files.iter().filter(|file| file.is_rendered);

    let workloads: Vec<_> = rendered().filter_map(|file| manifests::workload(file, &defines)).collect();
    let files: Vec<&str> = workloads.iter().map(|workload| workload.file.as_str()).collect();
    let traced = trace::trace(&parts, &templates, &defines, &defaults, &files);
    // With every dependency at hand, a template that nobody defines is never reached, or Helm would fail.
    let lacks_dependencies = gaps.iter().any(|gap| matches!(gap, Gap::MissingPart { .. }));
    gaps.extend(
        traced.gaps.into_iter().filter(|gap| lacks_dependencies || !matches!(gap, Gap::MissingTemplate(_))),
    );

    let sketches = rendered().filter_map(|file| Some((&*file.name, manifests::definitions(file, &defines)?)));
    let mut schema = definitions(helm, &parts, sketches.collect(), budget)?;
    schema.address = Some(chart.name.to_lowercase().into());
    schema.not_checked.insert(0, NotChecked::BlindSpot(NOT_SHOWN));
    schema.not_checked.extend(unfollowed(&gaps));
    drop_templates_of_applications(&mut gaps, &defaults);

    let mut shapes = ShapesBuilder::from(std::mem::take(&mut schema.shapes));
    let input = Some(shape(&traced.keys, &defaults, &mut shapes));
    schema.shapes = shapes.finish();
    let schemas = parts.iter().filter_map(|part| values_schema::read(helm, part, budget).transpose());
    let schemas: Vec<PartSchema> = schemas.collect::<Result<_, _>>()?;
    let limits = schemas.iter().flat_map(|part| &part.schema.not_checked);
    schema
        .not_checked
        .extend(limits.filter(|it| matches!(it, NotChecked::OutsideReferences { .. })).cloned());
    let templated = Templated {
        keys: traced.keys,
        guards: traced.guards,
        schemas,
        platforms: kube_version::platforms(chart.metadata["kubeVersion"].as_str()),
        app_version: chart.metadata["appVersion"].as_str().map(Into::into),
        defaults,
        gaps,
        workloads,
    };
    let deprecation = (chart.metadata["deprecated"] == true).then(Default::default);
    let values = Entity { input, deprecation, templated: Some(templated.into()), ..Entity::default() };
    schema.entities.insert(values_entity(), values);
    Ok(schema)
}

fn unfollowed(gaps: &[Gap]) -> Vec<NotChecked> {
    let parts = gaps.iter().filter_map(|gap| match gap {
        Gap::MissingPart { place, .. } => Some(place.to_string()),
        _ => None,
    });
    let templates = gaps.iter().filter_map(|gap| match gap {
        Gap::MissingTemplate(name) => Some(name),
        _ => None,
    });
    let (parts, templates): (Vec<_>, Vec<_>) = (parts.collect(), templates.collect());
    let templates = templates
        .first()
        .map(|&first| NotChecked::MissingTemplates { count: templates.len(), first: first.clone() });
    (!parts.is_empty())
        .then_some(NotChecked::MissingDependencies(parts))
        .into_iter()
        .chain(templates)
        .collect()
}

/// A missing dependency that is given values is no library, so its named templates have no use for its parent's keys.
fn drop_templates_of_applications(gaps: &mut Vec<Gap>, defaults: &Value) {
    let prefix = |gap: &Gap| match gap {
        Gap::MissingPart { place, name, .. } if value_at(defaults, place).is_some() => {
            Some(format!("{name}."))
        }
        _ => None,
    };
    let prefixes: Vec<String> = gaps.iter().filter_map(prefix).collect();
    gaps.retain(
        |gap| !matches!(gap, Gap::MissingTemplate(name) if prefixes.iter().any(|own| name.starts_with(own))),
    );
}

/// The definitions under `crds/`, and those of the `sketches` of templates that can be read.
fn definitions(
    helm: &Helm,
    parts: &[Part],
    sketches: Vec<(&str, String)>,
    budget: &Budget,
) -> Result<Schema, ReadError> {
    let mut bundle = Bundle::under_crds(parts, budget)?;
    let (never_upgraded, mut unread) = (bundle.definitions.len(), Vec::new());
    for (name, sketch) in &sketches {
        if bundle.add(sketch.as_bytes(), budget).is_err() {
            unread.push((*name).to_owned());
        }
    }
    let read = |definitions: &[(String, String)]| {
        if definitions.is_empty() {
            let shows = vec![Fact::Defaults, Fact::Deprecation];
            return Ok(Schema::new(BTreeMap::new(), Shapes::default(), &Unconverted, shows));
        }
        let stream = as_stream(definitions);
        helm.definitions.read_schema(&Content::Document(Document::excerpt(&stream)), None, budget)
    };
    // A hole may stand where a definition needs something else than a string.
    let mut schema = read(&bundle.definitions).or_else(|_| {
        unread = sketches.iter().map(|(name, _)| (*name).to_owned()).collect();
        read(&bundle.definitions[..never_upgraded])
    })?;
    for entity in schema.entities.values_mut() {
        let family = entity.api_version.as_ref().map(|version| version.family.as_str());
        if bundle.definitions[..never_upgraded].iter().any(|(name, _)| Some(name.as_str()) == family) {
            entity.caveat = Some(NOT_UPGRADED);
        }
    }
    if !unread.is_empty() {
        schema.unknown_kinds.push(EntityKind::Resource);
        schema.not_checked.push(NotChecked::TemplatedDefinitions(unread));
    }
    Ok(schema)
}

/// Those under `crds/` as one JSON list, if there are any.
pub fn installed_definitions(chart: &Chart, budget: &Budget) -> Result<Option<String>, ReadError> {
    let Bundle { definitions } = Bundle::under_crds(&Release::of(chart).parts, budget)?;
    Ok((!definitions.is_empty()).then(|| as_stream(&definitions)))
}

fn as_stream(definitions: &[(String, String)]) -> String {
    format!("[{}]", Vec::from_iter(definitions.iter().map(|(_, json)| json.as_str())).join(","))
}

/// The name and the JSON of each definition. Of two with one name, the first counts.
#[derive(Default)]
struct Bundle {
    definitions: Vec<(String, String)>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Manifest<'a> {
    kind: String,
    metadata: Value,
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

impl Bundle {
    fn under_crds(parts: &[Part], budget: &Budget) -> Result<Self, ReadError> {
        let mut bundle = Self::default();
        for part in parts {
            for file in part.chart.crds.iter().filter(|file| is_data_file(&file.name)) {
                let name = format!("{}{}", part.folder, file.name);
                bundle.add(&file.bytes, budget).map_err(|cause| ReadError::InFile { name, cause })?;
            }
        }
        Ok(bundle)
    }

    fn add(&mut self, bytes: &[u8], budget: &Budget) -> Result<(), InputError> {
        let document = match Document::new(bytes, budget) {
            Err(InputError::Empty) => return Ok(()),
            document => document?,
        };
        let mut pending = document.several()?;
        while let Some(json) = pending.pop() {
            let Manifest { kind, metadata, items } = serde_json::from_str(json.get()).unwrap_or_default();
            pending.extend(items);
            let name = metadata["name"].as_str().filter(|name| !name.contains(HOLE));
            if kind == "CustomResourceDefinition" {
                let name =
                    name.ok_or_else(|| InputError::at("metadata.name", "a definition must have one"))?;
                if self.definitions.iter().all(|(known, _)| known != name) {
                    self.definitions.push((name.to_owned(), json.get().to_owned()));
                }
            }
        }
        Ok(())
    }
}

/// The keys that are read as a shape, for all that lists attributes or looks them up.
fn shape(key: &Key, default: &Value, shapes: &mut ShapesBuilder) -> ShapeId {
    let field = |(name, part): &(Name, Key)| {
        let default = &default[name.as_str()];
        let is_shown = !default.is_null() && part.read_parts().next().is_none();
        let shape = shape(part, default, shapes);
        Field { default: is_shown.then(|| default.clone().into()), ..Field::new(name.as_str(), shape) }
    };
    let fields: Vec<Field> = key.read_parts().map(field).collect();
    let each =
        key.each.as_deref().filter(|each| each.is_read()).map(|each| shape(each, &Value::Null, shapes));
    let any = shapes.add(Kind::Any);
    let others = if key.is_open() { each.or(Some(any)) } else { each };
    let kind = match (Layout::of(default), default) {
        (layout, _) if layout == Layout::Map || !fields.is_empty() => {
            let others = Vec::from_iter(others.map(|values| (None, values)));
            return shapes.add(Shape { others, ..Kind::Object(fields).into() });
        }
        (Layout::List, _) => Kind::List(others.unwrap_or(any)),
        (_, Value::Bool(_)) => Kind::Scalar(Scalar::Bool),
        (_, Value::Number(_)) => Kind::Scalar(Scalar::Number),
        (_, Value::String(_)) => Kind::Scalar(Scalar::String),
        _ => each.map_or(Kind::Any, Kind::List),
    };
    shapes.add(kind)
}

struct Unconverted;

impl Semantics for Unconverted {
    fn convert(&self, _: Node, _: Node, _: Side) -> Conversion {
        Conversion::Fails("values are not converted")
    }
}
