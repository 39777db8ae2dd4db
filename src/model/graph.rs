//! The graph of a schema's shapes. Equal shapes are stored once, and each carries a digest of its content.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Kind, Node, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(u32);

impl ShapeId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Equal digests mean equal content, across schemas too. The reverse need not hold.
pub type Digest = [u8; blake3::OUT_LEN];

pub struct Shapes {
    shapes: Vec<Shape>,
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
    known: HashMap<Shape, ShapeId>,
}

impl ShapesBuilder {
    pub fn add(&mut self, shape: impl Into<Shape>) -> ShapeId {
        let shape = shape.into();
        if let Some(&id) = self.known.get(&shape) {
            return id;
        }
        let id = self.reserve();
        self.define(id, shape.clone());
        self.known.insert(shape, id);
        id
    }

    /// An id to refer to before its shape is defined, which is how types recurse.
    pub fn reserve(&mut self) -> ShapeId {
        self.shapes.push(Kind::Any.into());
        ShapeId(self.shapes.len() as u32 - 1)
    }

    pub fn define(&mut self, id: ShapeId, shape: Shape) {
        self.shapes[id.index()] = shape;
    }

    pub fn kind(&self, id: ShapeId) -> &Kind {
        &self.shapes[id.index()].kind
    }

    pub fn finish(self) -> Shapes {
        drop(self.known);
        Shapes { digests: digests(&self.shapes), shapes: self.shapes }
    }
}

/// Hashes children before parents. The members of a cycle are hashed as one, and told apart by position.
fn digests(shapes: &[Shape]) -> Vec<Digest> {
    let outlines: Vec<Outline> = shapes.iter().map(Outline::of).collect();
    let mut graph = DiGraph::<(), ()>::default();
    for _ in shapes {
        graph.add_node(());
    }
    for (parent, outline) in outlines.iter().enumerate() {
        graph
            .extend_with_edges(outline.children.iter().map(|child| (NodeIndex::new(parent), child.0.into())));
    }

    let mut digests = vec![Digest::default(); shapes.len()];
    for mut component in petgraph::algo::kosaraju_scc(&graph) {
        component.sort_unstable();
        let mut hasher = blake3::Hasher::new();
        for member in &component {
            let outline = &outlines[member.index()];
            hasher.update(&outline.digest);
            for child in &outline.children {
                match component.binary_search(&child.0.into()) {
                    Ok(position) => hasher.update(b"cycle").update(&position.to_le_bytes()),
                    Err(_) => hasher.update(b"child").update(&digests[child.index()]),
                };
            }
        }
        let whole = hasher.finalize();
        for (position, member) in component.iter().enumerate() {
            digests[member.index()] = blake3::keyed_hash(whole.as_bytes(), &position.to_le_bytes()).into();
        }
    }
    digests
}

/// A shape taken apart into its own content and the ids of its children, which differ between schemas.
struct Outline {
    digest: Digest,
    children: Vec<ShapeId>,
}

impl Outline {
    fn of(shape: &Shape) -> Self {
        let mut shape = shape.clone();
        let children =
            shape.kind.children_mut().into_iter().map(|id| std::mem::replace(id, ShapeId(0))).collect();
        let mut bytes = HashedBytes::default();
        shape.hash(&mut bytes);
        Self { digest: blake3::hash(&bytes.0).into(), children }
    }
}

/// Collects what `Hash` writes, so that a derived impl can feed a cryptographic hash.
#[derive(Default)]
struct HashedBytes(Vec<u8>);

impl Hasher for HashedBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the collected bytes are hashed instead")
    }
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
