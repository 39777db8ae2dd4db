//! The digest of each shape's content.

use std::hash::{Hash, Hasher};

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Digest, Shape, ShapeId};

/// Hashes children before parents. The members of a cycle are hashed as one, and told apart by position.
pub fn digests(shapes: &[Shape]) -> Vec<Digest> {
    let mut hashing =
        Hashing { digests: vec![Digest::default(); shapes.len()], bytes: HashedBytes::default() };
    // Without named types, each shape follows its children, and no search for cycles is needed.
    let in_order = (0..shapes.len()).take_while(|&index| hashing.add_in_order(shapes, index)).count();
    if in_order == shapes.len() {
        return hashing.digests;
    }
    let mut graph = DiGraph::<(), ()>::default();
    for _ in shapes {
        graph.add_node(());
    }
    for (parent, shape) in shapes.iter().enumerate().skip(in_order) {
        graph.extend_with_edges(
            shape.children().into_iter().map(|child| (NodeIndex::new(parent), child.0.into())),
        );
    }
    for mut component in petgraph::algo::kosaraju_scc(&graph) {
        component.sort_unstable();
        if component[0].index() >= in_order {
            hashing.add(shapes, &component);
        }
    }
    hashing.digests
}

struct Hashing {
    digests: Vec<Digest>,
    bytes: HashedBytes,
}

impl Hashing {
    /// The result is false, and the digest worthless, unless all children of the shape come before it.
    fn add_in_order(&mut self, shapes: &[Shape], index: usize) -> bool {
        self.add(shapes, &[NodeIndex::new(index)]).is_none_or(|last_child| last_child.index() < index)
    }

    /// `component` is sorted, and its children outside it have their digests. Gives the highest child.
    fn add(&mut self, shapes: &[Shape], component: &[NodeIndex]) -> Option<ShapeId> {
        let mut last_child = None;
        self.bytes.0.clear();
        for member in component {
            // Ids differ between schemas, so each child is hashed by its content.
            let outline = shapes[member.index()].map_children(|child| {
                last_child = last_child.max(Some(child));
                let position = component.binary_search(&child.0.into()).ok();
                position.hash(&mut self.bytes);
                if position.is_none() {
                    self.bytes.write(&self.digests[child.index()]);
                }
                ShapeId(0)
            });
            self.bytes.write_u8(u8::MAX);
            outline.hash(&mut self.bytes);
        }
        let whole = blake3::hash(&self.bytes.0);
        self.digests[component[0].index()] = whole.into();
        for (position, member) in component.iter().enumerate().skip(1) {
            self.digests[member.index()] =
                blake3::keyed_hash(whole.as_bytes(), &position.to_le_bytes()).into();
        }
        last_child
    }
}

/// Collects what `Hash` writes, so that a derived impl can feed a cryptographic hash.
#[derive(Default)]
struct HashedBytes(Vec<u8>);

impl Hasher for HashedBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Lengths and the tags of enums are most of what is written, and nearly all fit a byte.
    fn write_usize(&mut self, number: usize) {
        match u8::try_from(number) {
            Ok(small) if small < u8::MAX => self.0.push(small),
            _ => self.0.extend([u8::MAX].into_iter().chain(number.to_le_bytes())),
        }
    }

    fn finish(&self) -> u64 {
        unreachable!("the collected bytes are hashed instead")
    }
}
