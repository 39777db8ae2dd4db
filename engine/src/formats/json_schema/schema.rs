//! One file as a schema of one entity.

use jsonschema::Draft;
use serde_json::Value;

use super::linking::FILES;
use super::lower::Lowering;
use super::pointer_marks;
use super::resolver::Resolver;
use super::validator::Library;
use crate::formats::ReadError;
use crate::formats::keywords::View;
use crate::model::{
    Conversion, Entity, EntityId, EntityKind, Fact, Node, NotChecked, Schema, Semantics, Side,
};
use crate::read::{Document, normalise_numbers};

const NOT_SHOWN: &str =
    "A JSON Schema does not show checks made in code, and `format` is taken for an annotation.";

pub fn read(document: &Document) -> Result<Schema, ReadError> {
    let root = normalise_numbers(document.parse::<crate::read::Unique>()?.0);
    let draft = declared_draft(&root);
    let resolver = Resolver::new(&root);
    let mut lowering = Lowering::new(&resolver, draft);
    let term = lowering.root(&root).map_err(|invalid| invalid.within(&root, ""))?;
    let Lowering { mut shapes, outside, implied_draft, .. } = lowering;
    let term = pointer_marks::apply(&root, term, &mut shapes);

    let mut not_checked = vec![NotChecked::BlindSpot(NOT_SHOWN)];
    if let Some(first) = outside.first() {
        let first = first["$ref"].as_str().unwrap_or_default();
        not_checked.push(NotChecked::OutsideReferences { count: outside.len(), first: first.into() });
    }
    let files = root[FILES].as_object().into_iter().flatten();
    let unused: Vec<&String> = files.filter(|(_, content)| content.is_null()).map(|(name, _)| name).collect();
    if let Some(&first) = unused.first() {
        not_checked.push(NotChecked::UnusedFiles { count: unused.len(), first: first.into() });
    }
    let library = Library::new(document.json(), draft.unwrap_or(implied_draft), !outside.is_empty());
    let mut view = View::new(true);
    let input = Some(view.shape_of(term, &mut shapes));
    not_checked.extend(view.gap());
    let entity = Entity {
        input,
        deprecation: (root["deprecated"] == true).then(Default::default),
        validator: Some(Box::new(library)),
        ..Entity::default()
    };
    let entities = [(EntityId::new(EntityKind::Root, ""), entity)].into();
    Ok(Schema {
        not_checked,
        ..Schema::new(
            entities,
            shapes.finish(),
            &Config,
            vec![Fact::Defaults, Fact::Deprecation, Fact::Immutability],
        )
    })
}

/// `$schema` is spelled loosely, so only the draft's name counts.
pub fn declared_draft(root: &Value) -> Option<Draft> {
    let declared = root["$schema"].as_str()?;
    let drafts = [
        ("draft-04", Draft::Draft4),
        ("draft-06", Draft::Draft6),
        ("draft-07", Draft::Draft7),
        ("2019-09", Draft::Draft201909),
        ("2020-12", Draft::Draft202012),
    ];
    drafts.into_iter().find(|(name, _)| declared.contains(name)).map(|(_, draft)| draft)
}

struct Config;

impl Semantics for Config {
    fn convert(&self, _: Node, _: Node, _: Side) -> Conversion {
        Conversion::Fails("values are not converted")
    }

    fn edit_immutable(&self) -> &'static str {
        "a change is refused, or replaces what it configures"
    }

    fn ignores_unknown_keys(&self) -> bool {
        true
    }
}
