//! Lays annotations over a schema's model. Shapes are shared, so those on a marked path are copied.

use foldhash::HashMap;
use serde_json::Value;

use super::{Attached, Facts, List, fields_of};
use crate::model::{
    Confidence, Evidence, Immutability, Kind, Known, Name, NotChecked, Path, Rename, Schema, Segment,
    ShapeId, ShapesBuilder,
};
use crate::read::normalise_numbers;

/// Types that refer to each other can form chains of any length.
const MAX_DEPTH: usize = 200;

/// Where two sources disagree, the later one holds.
pub fn annotate(mut schema: Schema, attached: &[Attached]) -> Schema {
    if attached.is_empty() {
        return schema;
    }
    let mut marker =
        Marker { shapes: std::mem::take(&mut schema.shapes).into(), known_copies: HashMap::default() };
    for Attached { source, annotations } in attached {
        for (id, facts) in annotations.entities() {
            let id = schema.counterpart(&id).map(|(id, _)| id.clone());
            let Some(entity) = id.and_then(|id| schema.entities.get_mut(&id)) else { continue };
            let known = Known {
                immutability: facts.complete.contains(&List::Immutable),
                default: facts.complete.contains(&List::Defaults),
            };
            let marks = marks(facts);
            let marks: Vec<_> = marks.iter().map(|(names, mark)| (&**names, *mark)).collect();
            entity.input = entity.input.map(|root| marker.shape(root, &marks, known, 0));
            entity.aliases.extend(facts.formerly.union(&facts.takes_state_of).map(Name::from));
            entity.takes_state_of.extend(facts.takes_state_of.iter().map(Name::from));
            let renames = facts.renamed.iter().filter_map(|(from, to)| {
                let evidence = Evidence::Annotations(source.clone());
                Some(Rename {
                    from: fields_of(from).ok()?,
                    to: fields_of(to).ok()?,
                    confidence: Confidence::Declared,
                    evidence,
                })
            });
            entity.renames.splice(0..0, renames);
        }
    }
    let sources = attached.iter().map(|attached| attached.source.clone()).collect();
    schema.not_checked.push(NotChecked::Annotated(sources));
    Schema { shapes: marker.shapes.finish(), ..schema }
}

#[derive(Clone, Copy)]
enum Mark<'f> {
    Immutable(bool),
    Default(&'f Value),
}

fn marks(facts: &Facts) -> Vec<(Path, Mark<'_>)> {
    let immutable = facts.immutable.iter().map(|path| (path, Mark::Immutable(true)));
    let mutable = facts.mutable.iter().map(|path| (path, Mark::Immutable(false)));
    let defaults = facts.defaults.iter().map(|(path, value)| (path, Mark::Default(value)));
    immutable
        .chain(mutable)
        .chain(defaults)
        .filter_map(|(path, mark)| Some((fields_of(path).ok()?, mark)))
        .collect()
}

struct Marker {
    shapes: ShapesBuilder,
    known_copies: HashMap<(ShapeId, Known), ShapeId>,
}

impl Marker {
    /// A copy of the shape with `marks` on the paths below it, and every field `known`.
    fn shape(&mut self, id: ShapeId, marks: &[(&[Segment], Mark)], known: Known, depth: usize) -> ShapeId {
        let mut shape = self.shapes.shape(id).clone();
        if marks.is_empty() && known == Known::default() || depth > MAX_DEPTH || shape.children().is_empty() {
            return id;
        }
        if let Some(&copy) = self.known_copies.get(&(id, known))
            && marks.is_empty()
        {
            return copy;
        }
        let copy = self.shapes.reserve();
        self.known_copies.extend(marks.is_empty().then_some(((id, known), copy)));
        match &mut shape.kind {
            Kind::List(inner) | Kind::Set(inner) | Kind::Map(inner) => {
                *inner = self.shape(*inner, marks, known, depth + 1)
            }
            Kind::Union(members) => {
                members.iter_mut().for_each(|member| *member = self.shape(*member, marks, known, depth + 1))
            }
            Kind::Object(fields) => {
                for field in fields {
                    let own = marks.iter().filter_map(|(names, mark)| {
                        Some((names.strip_prefix(&[Segment::field(&field.name)])?, *mark))
                    });
                    let (here, below): (Vec<_>, Vec<_>) = own.partition(|(rest, _)| rest.is_empty());
                    field.known.immutability |= known.immutability;
                    field.known.default |= known.default;
                    for (_, mark) in here {
                        match mark {
                            Mark::Immutable(is_immutable) => {
                                field.immutability = is_immutable
                                    .then(|| field.immutability.unwrap_or(Immutability::Documented));
                                field.known.immutability = true;
                            }
                            Mark::Default(value) => {
                                field.default =
                                    (!value.is_null()).then(|| normalise_numbers(value.clone()).into());
                                field.known.default = true;
                            }
                        }
                    }
                    field.shape = self.shape(field.shape, &below, known, depth + 1);
                }
            }
            _ => {}
        }
        self.shapes.define(copy, shape);
        copy
    }
}
