//! Lays annotations over a schema's model. Shapes are shared, so those on a marked path are copied.

use foldhash::HashMap;
use serde_json::Value;

use super::{Attached, Facts, List, fields_of};
use crate::model::{
    Allowed, Confidence, Entity, Evidence, Field, Immutability, Kind, Known, Name, NotChecked, Path, Rename,
    Schema, ShapeId, ShapesBuilder,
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
            if let Some(entity) = id.and_then(|id| schema.entities.get_mut(&id)) {
                marker.entity(entity, facts, source);
            }
        }
    }
    let sources = attached.iter().map(|attached| attached.source.clone()).collect();
    schema.not_checked.push(NotChecked::Annotated(sources));
    schema.not_checked.extend(attached.iter().filter_map(|Attached { source, annotations }| {
        let (first, count) = (annotations.unread.keys().next()?.clone(), annotations.unread.len());
        Some(NotChecked::Unannotated { source: source.clone(), count, first })
    }));
    Schema { shapes: marker.shapes.finish(), ..schema }
}

#[derive(Clone, Copy)]
enum Mark<'f> {
    Immutable(bool),
    Default(&'f Value),
    Allowed { values: Option<&'f [Value]>, ignores_case: bool },
    Notice(&'f str),
    Successor(&'f str),
}

impl Mark<'_> {
    fn put_on(self, field: &mut Field) {
        match self {
            Self::Immutable(is_immutable) => {
                field.immutability =
                    is_immutable.then(|| field.immutability.unwrap_or(Immutability::Documented));
                field.known.immutability = true;
            }
            Self::Default(value) => {
                field.default = (!value.is_null()).then(|| normalise_numbers(value.clone()).into());
                field.known.default = true;
            }
            Self::Allowed { values, ignores_case } => {
                field.allowed =
                    values.map(|values| Allowed::new(values.iter().cloned(), ignores_case).into());
                field.known.allowed = true;
            }
            Self::Notice(notice) => field.deprecation = Some(notice.into()),
            Self::Successor(path) => field.successor = fields_of(path).ok().map(Box::new),
        }
    }
}

/// The marks of one field, and of those below it.
#[derive(Default)]
struct Marks<'f> {
    here: Vec<Mark<'f>>,
    below: HashMap<Name, Self>,
}

impl<'f> Marks<'f> {
    /// Those that every side shows.
    fn of_deprecations(facts: &'f Facts) -> Self {
        let mut marks = Self::default();
        facts.notices.iter().for_each(|(path, notice)| marks.add(path, Mark::Notice(notice)));
        facts.successors.iter().for_each(|(path, successor)| marks.add(path, Mark::Successor(successor)));
        marks
    }

    fn of_inputs(facts: &'f Facts) -> Self {
        let mut marks = Self::of_deprecations(facts);
        facts.immutable.iter().for_each(|path| marks.add(path, Mark::Immutable(true)));
        facts.mutable.iter().for_each(|path| marks.add(path, Mark::Immutable(false)));
        facts.defaults.iter().for_each(|(path, value)| marks.add(path, Mark::Default(value)));
        for (path, values) in &facts.allowed {
            let ignores_case = facts.any_case.contains(path);
            marks.add(path, Mark::Allowed { values: values.as_deref(), ignores_case });
        }
        marks
    }

    fn add(&mut self, path: &str, mark: Mark<'f>) {
        let path: Path = fields_of(path).unwrap_or_default();
        if path.len() <= MAX_DEPTH {
            let names = path.names().into_iter();
            names.fold(self, |marks, name| marks.below.entry(name.into()).or_default()).here.push(mark);
        }
    }
}

struct Marker {
    shapes: ShapesBuilder,
    known_copies: HashMap<(ShapeId, Known), ShapeId>,
}

impl Marker {
    fn entity(&mut self, entity: &mut Entity, facts: &Facts, source: &str) {
        let known = Known {
            immutability: facts.complete.contains(&List::Immutable),
            default: facts.complete.contains(&List::Defaults),
            allowed: facts.complete.contains(&List::Allowed),
        };
        entity.input = entity.input.map(|root| self.shape(root, &Marks::of_inputs(facts), known, 0));
        let deprecations = Marks::of_deprecations(facts);
        for root in [&mut entity.output, &mut entity.state].into_iter().flatten() {
            *root = self.shape(*root, &deprecations, Known::default(), 0);
        }
        if let Some(notice) = &facts.notice {
            entity.deprecation = Some(notice.into());
        }
        entity.aliases.extend(facts.formerly.union(&facts.takes_state_of).map(Name::from));
        entity.takes_state_of.extend(facts.takes_state_of.iter().map(Name::from));
        let renames = facts.renamed.iter().filter_map(|(from, to)| {
            Some(Rename {
                from: fields_of(from).ok()?,
                to: fields_of(to).ok()?,
                confidence: Confidence::Declared,
                evidence: Evidence::Annotations(source.to_owned()),
            })
        });
        entity.renames.splice(0..0, renames);
    }

    /// A copy of the shape with `marks` on the paths below it, and every field `known`.
    fn shape(&mut self, id: ShapeId, marks: &Marks, known: Known, depth: usize) -> ShapeId {
        let is_unmarked = marks.below.is_empty();
        if is_unmarked && known == Known::default() || depth > MAX_DEPTH {
            return id;
        }
        if let Some(&copy) = self.known_copies.get(&(id, known))
            && is_unmarked
        {
            return copy;
        }
        let mut shape = self.shapes.shape(id).clone();
        if shape.children().is_empty() {
            return id;
        }
        let copy = self.shapes.reserve();
        self.known_copies.extend(is_unmarked.then_some(((id, known), copy)));
        match &mut shape.kind {
            Kind::List(inner) | Kind::Set(inner) | Kind::Map(inner) => {
                *inner = self.shape(*inner, marks, known, depth + 1)
            }
            Kind::Union(members) => {
                members.iter_mut().for_each(|member| *member = self.shape(*member, marks, known, depth + 1))
            }
            Kind::Object(fields) => {
                let none = Marks::default();
                for field in fields {
                    let own = marks.below.get(&field.name).unwrap_or(&none);
                    field.known.immutability |= known.immutability;
                    field.known.default |= known.default;
                    field.known.allowed |= known.allowed;
                    own.here.iter().for_each(|mark| mark.put_on(field));
                    field.shape = self.shape(field.shape, own, known, depth + 1);
                }
            }
            _ => {}
        }
        self.shapes.define(copy, shape);
        copy
    }
}
