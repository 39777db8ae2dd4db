//! The graph of a schema's shapes. Equal shapes are stored once, and each carries a digest of its content.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::digests::digests;
use super::{Kind, Name, Node, Shape, Term, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(super) u32);

impl ShapeId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Equal digests mean equal content, across schemas too. The reverse need not hold.
pub type Digest = [u8; blake3::OUT_LEN];

#[derive(Default)]
pub struct Shapes {
    pub(super) shapes: Vec<Shape>,
    digests: Vec<Digest>,
}

impl Shapes {
    pub fn node(&self, id: ShapeId) -> Node<'_> {
        Node::new(self, id)
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> {
        (0..self.shapes.len() as u32).map(|index| self.node(ShapeId(index)))
    }

    pub(super) fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index()]
    }

    pub(super) fn digest(&self, id: ShapeId) -> &Digest {
        &self.digests[id.index()]
    }
}

#[derive(Default)]
pub struct ShapesBuilder {
    shapes: Vec<Shape>,
    /// The ids that `add` gave, each with its shape's hash.
    known: HashTable<(u64, ShapeId)>,
    hasher: RandomState,
}

impl ShapesBuilder {
    pub fn add(&mut self, shape: impl Into<Shape>) -> ShapeId {
        let shape = shape.into();
        let hash = self.hasher.hash_one(&shape);
        if let Some(&(_, id)) =
            self.known.find(hash, |&(other, id)| other == hash && *self.shape(id) == shape)
        {
            return id;
        }
        let id = self.reserve();
        self.define(id, shape);
        self.known.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    /// An id to refer to before its shape is defined, which is how types recurse.
    pub fn reserve(&mut self) -> ShapeId {
        self.shapes.push(Kind::Any.into());
        ShapeId(self.shapes.len() as u32 - 1)
    }

    pub fn define(&mut self, id: ShapeId, mut shape: Shape) {
        if let Kind::Object(fields) = &mut shape.kind {
            fields.shrink_to_fit();
        }
        self.shapes[id.index()] = shape;
    }

    pub fn count(&self) -> usize {
        self.shapes.len()
    }

    pub fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index()]
    }

    pub fn kind(&self, id: ShapeId) -> &Kind {
        &self.shapes[id.index()].kind
    }

    pub fn term_at(&self, id: ShapeId) -> &Term<ShapeId> {
        term_at(&self.shapes, id)
    }

    /// The terms that must all hold for `roots` to, with every conjunction opened.
    pub fn conjuncts(&self, roots: &[ShapeId]) -> Vec<ShapeId> {
        conjuncts(&self.shapes, roots)
    }

    /// Every term that applies to the same value as `roots`, whether it must hold or only may.
    pub fn applying_in_place(&self, roots: &[ShapeId]) -> Vec<ShapeId> {
        applying_in_place(&self.shapes, roots)
    }

    pub fn finish(mut self) -> Shapes {
        drop(self.known);
        self.shapes.shrink_to_fit();
        Shapes { digests: digests(&self.shapes), shapes: self.shapes }
    }
}

/// Opens a graph again, to add changed copies of its shapes.
impl From<Shapes> for ShapesBuilder {
    fn from(Shapes { shapes, .. }: Shapes) -> Self {
        Self { shapes, ..Self::default() }
    }
}

impl Terms for ShapesBuilder {
    type Id = ShapeId;

    fn term(&mut self, term: Term<ShapeId>) -> ShapeId {
        self.add(Kind::Term(term.into()))
    }
}

/// Nothing is known of an id that is reserved and not yet defined.
pub(super) fn term_at(shapes: &[Shape], id: ShapeId) -> &Term<ShapeId> {
    static UNKNOWN: Term<ShapeId> = Term::Opaque(Name::const_new("something unfinished"), Vec::new());
    if let Kind::Term(term) = &shapes[id.index()].kind { term } else { &UNKNOWN }
}

pub(super) fn conjuncts(shapes: &[Shape], roots: &[ShapeId]) -> Vec<ShapeId> {
    /// Searching a list this short is quicker than making a set.
    const FEW: usize = 8;
    let is_leaf = |id: &ShapeId| !matches!(term_at(shapes, *id), Term::All(_));
    let flat = match roots {
        [root] if let Term::All(inner) = term_at(shapes, *root) => inner,
        _ => roots,
    };
    if flat.len() <= FEW && flat.iter().enumerate().all(|(at, id)| is_leaf(id) && !flat[..at].contains(id)) {
        return flat.to_vec();
    }
    leaves(shapes, roots, |term| if let Term::All(inner) = term { Some(inner.clone()) } else { None })
}

pub(super) fn applying_in_place(shapes: &[Shape], roots: &[ShapeId]) -> Vec<ShapeId> {
    leaves(shapes, roots, |term| Some(term.in_place()).filter(|inner| !inner.is_empty()))
}

/// The terms below `roots` that `open` does not open, each once and in order.
fn leaves(
    shapes: &[Shape],
    roots: &[ShapeId],
    open: impl Fn(&Term<ShapeId>) -> Option<Vec<ShapeId>>,
) -> Vec<ShapeId> {
    let (mut leaves, mut seen) = (Vec::new(), foldhash::HashSet::default());
    let mut pending: Vec<ShapeId> = roots.iter().rev().copied().collect();
    while let Some(id) = pending.pop() {
        match open(term_at(shapes, id)) {
            _ if !seen.insert(id) => {}
            Some(inner) => pending.extend(inner.into_iter().rev()),
            None => leaves.push(id),
        }
    }
    leaves
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Field, Scalar};

    /// Two types that refer to each other, the second of which holds `leaf`.
    fn cycle(padding: usize, leaf: Scalar) -> (Shapes, ShapeId) {
        let mut builder = ShapesBuilder::default();
        for _ in 0..padding {
            builder.reserve();
        }
        let (first, second, leaf) = (builder.reserve(), builder.reserve(), builder.add(leaf));
        builder.define(first, Kind::object(vec![Field::new("next", second)]).into());
        builder
            .define(second, Kind::object(vec![Field::new("next", first), Field::new("leaf", leaf)]).into());
        (builder.finish(), first)
    }

    #[test]
    fn digests_follow_content_through_cycles() {
        let digest = |(shapes, id): (Shapes, ShapeId)| *shapes.digest(id);
        assert_eq!(digest(cycle(0, Scalar::Bool)), digest(cycle(3, Scalar::Bool)));
        assert_ne!(digest(cycle(0, Scalar::Bool)), digest(cycle(0, Scalar::String)));
    }
}
