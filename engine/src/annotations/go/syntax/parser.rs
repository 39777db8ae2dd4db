//! Parses one declaration with tree-sitter, which does not recurse, and within limits.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use bumpalo::Bump;
use tree_sitter::{Node, ParseOptions, ParseState};

use super::outline::{self, Tokens};
use super::{Body, Function, Stmt};

/// A tree takes up to a few hundred bytes for each byte of text.
const MAX_BYTES: usize = 512 * 1024;
/// Of statements and expressions within each other. A chain of `+` counts too.
const MAX_DEPTH: usize = 200;
/// The parser reports after each hundred operations. Real code takes less than one for each byte.
const BYTES_PER_REPORT: usize = 10;

pub struct Parser(tree_sitter::Parser);

impl Parser {
    pub fn new() -> Self {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).expect("the grammar fits the runtime");
        Self(parser)
    }

    pub fn declaration<'a>(
        &mut self,
        arena: &'a Bump,
        keyword: &str,
        rest: &'a str,
    ) -> Option<&'a [Stmt<'a>]> {
        let abridged = match keyword {
            "func" => Abridged::new("func ", rest, outline::function_body(rest), "\n"),
            _ => Abridged::new(&format!("{keyword} ("), rest, outline::bodies_in_fields(rest), "\n)\n"),
        };
        self.parse(arena, abridged)
    }

    pub fn body<'a>(&mut self, arena: &'a Bump, text: &'a str) -> Option<&'a [Stmt<'a>]> {
        let abridged = Abridged::new("func f() ", text, outline::bodies_in_fields(text), "\n");
        match self.parse(arena, abridged)? {
            [Stmt::Function(Function { body: Body::Parsed(statements), .. })] => Some(statements),
            _ => None,
        }
    }

    /// The result is none if any part of it cannot be read, since that part might undo the rest.
    fn parse<'a>(
        &mut self,
        arena: &'a Bump,
        Abridged { text, bodies }: Abridged<'a>,
    ) -> Option<&'a [Stmt<'a>]> {
        if text.len() > MAX_BYTES || nests_too_deeply(&text) {
            return None;
        }
        let text: &str = arena.alloc_str(&text);
        let spelled = with_plain_new(text);
        let mut reports = 0;
        let mut watch = |state: &ParseState| {
            reports += 1;
            // Recovery from an error is slow, and its result is of no use.
            let is_hopeless = state.has_error() || reports > 1 + text.len() / BYTES_PER_REPORT;
            if is_hopeless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.0.reset();
        let tree = self.0.parse_with_options(
            &mut |offset, _| spelled.get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut watch)),
        )?;
        let root = tree.root_node();
        if root.has_error() {
            None
        } else {
            Lowering { arena, text, bodies, depth: Cell::new(0) }.statements(root)
        }
    }
}

/// A text in which the bodies of some functions are left empty.
struct Abridged<'a> {
    text: String,
    /// What each held, by where it starts.
    bodies: BTreeMap<usize, &'a str>,
}

impl<'a> Abridged<'a> {
    fn new(before: &str, whole: &'a str, cuts: impl IntoIterator<Item = Range<usize>>, after: &str) -> Self {
        let (mut text, mut bodies, mut done) = (before.to_owned(), BTreeMap::new(), 0);
        for cut in cuts {
            text.push_str(&whole[done..cut.start]);
            done = cut.end;
            bodies.insert(text.len(), &whole[cut]);
            text.push_str("{}");
        }
        Self { text: text + &whole[done..] + after, bodies }
    }
}

fn nests_too_deeply(text: &str) -> bool {
    let mut depth = 0_usize;
    Tokens::new(text).any(|token| {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    })
}

/// Since Go 1.26 `new` takes a value too, where the grammar wants a type. Under another name it is any function.
fn with_plain_new(text: &str) -> Vec<u8> {
    const CALL: &str = "new(";
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices(CALL) {
        let first = Tokens::new(&text[at + CALL.len()..]).next();
        if !matches!(first, Some("[" | "map" | "struct" | "interface" | "func" | "chan")) {
            bytes[at] = b'N';
        }
    }
    bytes
}

/// Turns tree-sitter's nodes into syntax of our own.
pub struct Lowering<'a> {
    pub arena: &'a Bump,
    text: &'a str,
    bodies: BTreeMap<usize, &'a str>,
    depth: Cell<usize>,
}

impl<'a> Lowering<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn body(&self, block: Node) -> Option<Body<'a>> {
        match self.bodies.get(&block.start_byte()) {
            Some(text) => Some(Body::Text(text)),
            None => self.statements(block).map(Body::Parsed),
        }
    }

    pub fn nested<T>(&self, lower: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let lowered = if depth < MAX_DEPTH { lower() } else { None };
        self.depth.set(depth);
        lowered
    }

    pub fn each<'t, T: Copy>(
        &self,
        nodes: impl IntoIterator<Item = Node<'t>>,
        lower: impl FnMut(Node<'t>) -> Option<T>,
    ) -> Option<&'a [T]> {
        Some(self.arena.alloc_slice_copy(&nodes.into_iter().map(lower).collect::<Option<Vec<T>>>()?))
    }
}

/// Without comments and punctuation.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk())
        .filter(|child| child.is_named() && !child.is_extra())
        .collect()
}
