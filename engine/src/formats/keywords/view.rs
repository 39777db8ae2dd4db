//! Shapes for a schema that is defined by terms: the fields and alternatives that people see in it.
//!
//! The view only tells the walker where to look. Each shape keeps its exact term, and that decides.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use crate::model::{
    Access, Field, Immutability, JsonType, Kind, Marks, Name, NotChecked, Presence, Scalar, Shape, ShapeId,
    ShapesBuilder, Term, Terms, Types,
};

/// Unions multiply under `allOf`. Past these limits they stay terms, and findings within them are less exactly placed.
const MAX_ALTERNATIVES: usize = 2000;
const MAX_WORK: usize = 20_000_000;
/// References multiply too, so a schema gets this many shapes and fields, and some more for each of its terms.
const SPARE_PARTS: usize = 200_000;
const PARTS_PER_TERM: usize = 10;
const CUT_SHORT: &str = "Part of the schema is past the limit of 2000 alternatives in one place, or past that of \
    200000 further shapes for the ways in which its definitions combine. What is refused there is found, and no other change.";

pub struct View {
    /// Whether `anyOf` and `oneOf` may describe shapes, as opposed to only adding conditions.
    has_unions: bool,
    positions: HashMap<Vec<ShapeId>, ShapeId>,
    pending: Vec<(ShapeId, Vec<ShapeId>)>,
    work: usize,
    parts_left: usize,
    is_cut_short: bool,
}

impl View {
    pub fn new(has_unions: bool) -> Self {
        Self {
            has_unions,
            positions: HashMap::default(),
            pending: Vec::new(),
            work: 0,
            parts_left: 0,
            is_cut_short: false,
        }
    }

    /// What the shapes so far leave out.
    pub fn gap(&self) -> Option<NotChecked> {
        self.is_cut_short.then_some(NotChecked::BlindSpot(CUT_SHORT))
    }

    pub fn shape_of(&mut self, term: ShapeId, shapes: &mut ShapesBuilder) -> ShapeId {
        self.parts_left = SPARE_PARTS + PARTS_PER_TERM * shapes.count();
        let root = self.position(vec![term], shapes);
        while let Some((id, terms)) = self.pending.pop() {
            let shape = self.shape(terms, shapes);
            shapes.define(id, shape);
        }
        root
    }

    /// The shape of a value that must satisfy all of `terms`.
    fn position(&mut self, terms: Vec<ShapeId>, shapes: &mut ShapesBuilder) -> ShapeId {
        *self.positions.entry(shapes.conjuncts(&terms)).or_insert_with_key(|terms| {
            let id = shapes.reserve();
            self.pending.push((id, terms.clone()));
            id
        })
    }

    fn shape(&mut self, terms: Vec<ShapeId>, shapes: &mut ShapesBuilder) -> Shape {
        let accepts = Some(shapes.all(terms.clone()));
        if self.work > MAX_WORK || self.parts_left == 0 {
            self.is_cut_short = true;
            return Shape { accepts, ..Kind::Any.into() };
        }
        let mut alternatives = Vec::new();
        for atoms in self.branches(&terms, shapes) {
            self.parts_left = self.parts_left.saturating_sub(1 + atoms.len());
            if self.parts_left == 0 {
                self.is_cut_short = true;
                return Shape { accepts, ..Kind::Any.into() };
            }
            alternatives.extend(self.by_type(&atoms, shapes));
        }
        match <[Shape; 1]>::try_from(alternatives) {
            Ok([only]) => only,
            Err(several) => Shape {
                accepts,
                ..Kind::Union(several.into_iter().map(|shape| shapes.add(shape)).collect()).into()
            },
        }
    }

    /// The terms with each union replaced by one of its options, in every way.
    fn branches(&mut self, terms: &[ShapeId], shapes: &ShapesBuilder) -> Vec<Vec<ShapeId>> {
        let describes_shape = |&option: &ShapeId| {
            let mut atoms = shapes.conjuncts(&[option]).into_iter().map(|atom| shapes.term_at(atom));
            atoms.any(|atom| {
                matches!(
                    atom,
                    Term::Type(_)
                        | Term::Values(_)
                        | Term::Property(..)
                        | Term::ItemsFrom(..)
                        | Term::Any(_)
                        | Term::One(_)
                )
            })
        };
        let mut done = Vec::new();
        let mut pending = vec![(shapes.conjuncts(terms), Vec::new())];
        while let Some((atoms, opened)) = pending.pop() {
            self.work += atoms.len() + opened.len();
            let union =
                atoms.iter().filter(|atom| self.has_unions && !opened.contains(*atom)).find_map(|&atom| {
                    match shapes.term_at(atom) {
                        Term::Any(options) | Term::One(options) if options.iter().any(describes_shape) => {
                            Some((atom, options))
                        }
                        _ => None,
                    }
                });
            match union.filter(|(_, options)| {
                done.len() + pending.len() + options.len() <= MAX_ALTERNATIVES && self.work <= MAX_WORK
            }) {
                Some((union, options)) => pending.extend(options.iter().rev().map(|&option| {
                    let kept: Vec<ShapeId> =
                        atoms.iter().copied().filter(|&atom| atom != union).chain([option]).collect();
                    (shapes.conjuncts(&kept), [opened.as_slice(), &[union]].concat())
                })),
                None => {
                    self.is_cut_short |= union.is_some();
                    done.push(atoms);
                }
            }
        }
        done
    }

    /// One shape for each type that a branch allows.
    fn by_type(&mut self, atoms: &[ShapeId], shapes: &mut ShapesBuilder) -> Vec<Shape> {
        let (mut allowed, mut described, mut values) = (Types::ALL, Types::NONE, None);
        for term in atoms.iter().map(|&atom| shapes.term_at(atom)) {
            match term {
                Term::Type(types) => allowed = allowed.and(*types),
                Term::Values(listed) => {
                    let of = |value| {
                        if JsonType::of(value) == JsonType::Fraction {
                            Types::NUMBER
                        } else {
                            Types::of(JsonType::of(value))
                        }
                    };
                    allowed = allowed.and(listed.iter().map(of).fold(Types::NONE, Types::or));
                    values = Some(listed.clone());
                }
                Term::Property(..) | Term::Matching(..) | Term::Others { .. } | Term::ItemsFrom(..) => {
                    described = described.or(term.concerns())
                }
                _ if term.is_false() => allowed = Types::NONE,
                _ => {}
            }
        }
        let whole = shapes.all(atoms.iter().copied());
        if (allowed, described) == (Types::ALL, Types::NONE) {
            return vec![Shape { accepts: Some(whole), ..Kind::Any.into() }];
        }
        // With no `type`, a schema is shown as what its keywords describe, though it accepts other types too.
        let parts: Vec<Types> =
            if allowed == Types::ALL { described } else { allowed }.named().map(|(_, part)| part).collect();
        let shape = |&part: &Types| {
            let narrowing = (allowed != Types::ALL && parts.len() > 1).then(|| shapes.term(Term::Type(part)));
            let accepts = Some(shapes.all(std::iter::once(whole).chain(narrowing)));
            Shape { accepts, ..self.of_type(part, atoms, values.as_deref(), shapes) }
        };
        parts.iter().map(shape).collect()
    }

    fn of_type(
        &mut self,
        part: Types,
        atoms: &[ShapeId],
        values: Option<&[Value]>,
        shapes: &mut ShapesBuilder,
    ) -> Shape {
        let scalar = match JsonType::ALL.into_iter().rfind(|&one| part.has(one)) {
            Some(JsonType::Object) => return self.object(atoms, shapes),
            Some(JsonType::Array) => return Kind::List(self.position(items(atoms, shapes), shapes)).into(),
            Some(JsonType::Null) | None => return Kind::Null.into(),
            Some(JsonType::Bool) => Scalar::Bool,
            Some(JsonType::Integer) => Scalar::Integer,
            Some(JsonType::Fraction) => Scalar::Number,
            Some(JsonType::String) => Scalar::String,
        };
        let own =
            |values: &[Value]| values.iter().filter(|value| part.has(JsonType::of(value))).cloned().collect();
        values.map_or(Kind::Scalar(scalar), |values| Kind::Enum(scalar, own(values))).into()
    }

    fn object(&mut self, atoms: &[ShapeId], shapes: &mut ShapesBuilder) -> Shape {
        let mut properties: BTreeMap<Name, Vec<ShapeId>> = BTreeMap::new();
        let mut others: BTreeMap<Option<Name>, Vec<ShapeId>> = BTreeMap::new();
        let mut required = foldhash::HashSet::default();
        for term in atoms.iter().map(|&atom| shapes.term_at(atom)) {
            match term {
                Term::Property(name, value) => properties.entry(name.clone()).or_default().push(*value),
                Term::Matching(pattern, value) => {
                    others.entry(Some(pattern.clone())).or_default().push(*value)
                }
                Term::Others { value, .. } => others.entry(None).or_default().push(*value),
                Term::Required(name) => _ = required.insert(name.clone()),
                _ => {}
            }
        }
        let is_allowed = |terms: &Vec<ShapeId>| !terms.iter().any(|&term| shapes.term_at(term).is_false());
        properties.retain(|_, terms| is_allowed(terms));
        others.retain(|_, terms| is_allowed(terms));

        let mut fields = Vec::new();
        for (name, terms) in properties {
            let marks = marks(&terms, shapes);
            fields.push(Field {
                presence: Presence::required_if(required.contains(&name)),
                access: if marks.read_only { Access::ReadOnly } else { Access::ReadWrite },
                immutability: marks.immutable.then_some(Immutability::Enforced),
                pinned: marks.pinned,
                sensitive: marks.format.is_some_and(|format| format == "password"),
                default: marks.default.map(Box::new),
                deprecation: marks.deprecated.then(Name::default),
                ..Field::new(name, self.position(terms, shapes))
            });
        }
        let others =
            others.into_iter().map(|(pattern, terms)| (pattern, self.position(terms, shapes))).collect();
        Shape { others, ..Kind::Object(fields).into() }
    }
}

fn items(atoms: &[ShapeId], shapes: &ShapesBuilder) -> Vec<ShapeId> {
    atoms
        .iter()
        .filter_map(
            |&atom| if let Term::ItemsFrom(0, item) = shapes.term_at(atom) { Some(*item) } else { None },
        )
        .collect()
}

/// A field's own marks. It is also immutable if one of its alternatives is, or its items are.
fn marks(terms: &[ShapeId], shapes: &ShapesBuilder) -> Marks {
    let atoms = shapes.conjuncts(terms);
    let mut merged = Marks::default();
    let mut inner = items(&atoms, shapes);
    for term in atoms.iter().map(|&atom| shapes.term_at(atom)) {
        match term {
            Term::Marks(marks) => {
                merged.default = merged.default.or_else(|| marks.default.clone());
                merged.format = merged.format.or_else(|| marks.format.clone());
                merged.deprecated |= marks.deprecated;
                merged.read_only |= marks.read_only;
                merged.immutable |= marks.immutable;
                merged.pinned.once_set |= marks.pinned.once_set;
                merged.pinned.while_unset |= marks.pinned.while_unset;
            }
            Term::Any(options) | Term::One(options) => inner.extend(options),
            Term::Others { value, .. } | Term::Matching(_, value) => inner.push(*value),
            _ => {}
        }
    }
    merged.immutable |= shapes
        .conjuncts(&inner)
        .into_iter()
        .any(|atom| matches!(shapes.term_at(atom), Term::Marks(marks) if marks.immutable));
    merged
}
