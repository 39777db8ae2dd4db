//! Finds what the expressions of a block read.

mod calls;
mod json;
mod meaning;

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use super::aliases::{Alias, Holder};
use super::chain::{Chain, ReadContext, SOME_ITEM, Traversal, name_of, named};
use super::code::{Block, append};
use crate::documents::{Data, Detour, Position, Purpose, Text, Tree, fitted};
use crate::formats::terraform::syntax::{self, Attribute, Expression, Kind, Part, Span, Step};
use crate::model::Name;

/// The name under which a template holds the object of its variables.
pub const TEMPLATE_VARIABLES: &str = "*";

#[derive(Default)]
pub struct References {
    pub traversals: Vec<Traversal>,
    /// Those to locals, variables and modules, which only the whole tree can resolve.
    pub indirect: Vec<(Chain, ReadContext)>,
    pub aliases: BTreeMap<Holder, Vec<Alias>>,
    pub templates: Vec<TemplateCall>,
}

/// A call of `templatefile` or `templatestring`.
pub struct TemplateCall {
    /// From the module's directory, where it is written out.
    pub path: Option<String>,
    /// What the template gets its variables from.
    pub variables: Chain,
    pub at: Position,
}

impl References {
    pub fn extend(&mut self, other: Self) {
        append(&mut self.traversals, other.traversals);
        append(&mut self.indirect, other.indirect);
        self.aliases.extend(other.aliases);
        self.templates.extend(other.templates);
    }

    /// The rest has served to find them, and makes room.
    pub fn into_traversals(self) -> Vec<Traversal> {
        self.traversals
    }
}

pub struct Collector<'c> {
    block: &'c Block,
    found: &'c mut References,
    /// What each name in scope starts with, innermost last. It stands for nothing of a provider's if it has no chain.
    scope: Vec<(Vec<Name>, Option<Chain>)>,
    purpose: Purpose,
    is_tried: bool,
    /// Expressions within JSON strings have no place of their own.
    origin: Origin<'c>,
}

#[derive(Clone, Copy)]
enum Origin<'c> {
    File(&'c Text<'c>),
    String(Position),
}

impl<'c> Collector<'c> {
    pub fn new(block: &'c Block, found: &'c mut References) -> Self {
        let is_plain_output = block.kind == "output" && block.body.get("sensitive").is_none_or(is_false);
        let own = super::kind_of_block(&block.kind).map(|kind| {
            let address = super::address("", kind, block.label(0), block.label(1));
            address.split('.').map(|part| named(part, None)).chain([SOME_ITEM]).collect()
        });
        Self {
            block,
            found,
            scope: vec![(vec!["self".into()], own)],
            purpose: if is_plain_output { Purpose::PlainOutput } else { Purpose::Value },
            is_tried: false,
            origin: Origin::String(block.body.at),
        }
    }

    pub fn body(mut self, block: &syntax::Block, text: &'c Text<'c>) {
        self.origin = Origin::File(text);
        if self.has_references() {
            self.iterate("each", block.attribute("for_each"));
            self.structures(block, 0);
            block.attributes.iter().for_each(|argument| self.hold(&argument.name, &argument.value));
        }
        if let Some(constraint) = block.attribute("type") {
            self.constraint(constraint);
        }
    }

    /// These blocks name what no longer exists, or hold no expressions.
    fn has_references(&self) -> bool {
        !matches!(self.block.kind.as_str(), "language" | "moved" | "removed" | "terraform")
    }

    /// Lets `iterator.value` stand for an item of the collection.
    fn iterate(&mut self, iterator: &str, collection: Option<&Expression>) {
        self.bind(vec![iterator.into(), "value".into()], collection);
        self.scope.insert(self.scope.len() - 1, (vec![iterator.into()], None));
    }

    fn structures(&mut self, block: &syntax::Block, depth: usize) {
        for Attribute { name, value, .. } in &block.attributes {
            match (name.as_str(), &value.kind) {
                ("ignore_changes", Kind::Tuple(paths)) => paths.iter().for_each(|path| self.ignored(path)),
                ("provider" | "providers", _) if depth == 0 => {}
                ("for_each", Kind::Traversal(..)) if depth == 0 => self.with(Purpose::Keys, value),
                ("value", _) => self.visit(value),
                ("type", _) if self.block.kind == "variable" => {}
                _ => self.with(Purpose::Value, value),
            }
        }
        for nested in &block.blocks {
            let outer = self.scope.len();
            if let Some((name, _)) = nested.generated() {
                let iterator = nested.attribute("iterator").and_then(Expression::variable);
                self.iterate(iterator.unwrap_or(name), nested.attribute("for_each"));
            }
            self.structures(nested, depth + 1);
            self.scope.truncate(outer);
        }
    }

    fn with(&mut self, purpose: Purpose, expression: &Expression) {
        let outer = mem::replace(&mut self.purpose, purpose);
        self.visit(expression);
        self.purpose = outer;
    }

    fn purpose_of_outline(&self) -> Purpose {
        if self.purpose.is_shown() { Purpose::PlainOutputOfOutline } else { self.purpose }
    }

    fn ignored(&mut self, path: &Expression) {
        let written = path.text().map(|quoted| vec![named(quoted, None)]).or_else(|| self.written(path));
        if let (Some(own), Some(path_chain)) = (self.scope[0].1.clone(), written) {
            let reading = ReadContext { purpose: Purpose::Ignored, detour: None, at: self.position(path) };
            self.found.traversals.extend(Traversal::of(&[own, path_chain].concat(), reading));
        }
    }

    fn record(&mut self, expression: &Expression) {
        let Some((chain, own)) = self.chain(expression) else { return };
        self.add(chain, own, self.position(expression));
    }

    /// `own` is how many accesses follow the name that stands for another reference, if it starts with one.
    fn add(&mut self, chain: Chain, own: Option<usize>, at: Position) {
        let (purpose, is_tried) = (self.purpose, self.is_tried);
        let reading =
            |own: Option<usize>| ReadContext { purpose, detour: own.map(|own| Detour { own, is_tried }), at };
        let first = chain.first().and_then(name_of).map(Name::as_str);
        if matches!(first, Some("local" | "module" | "output" | "var")) {
            let reading = reading(own.or(Some(chain.len())));
            self.found.indirect.push((chain, reading));
        } else {
            self.found.traversals.extend(Traversal::of(&chain, reading(own)));
        }
    }

    /// Notes the references that an argument of the block hands to other expressions.
    fn hold(&mut self, argument: &str, value: &Expression) {
        let holder = match self.block.kind.as_str() {
            "locals" => Holder::Local(argument.into()),
            "output" if argument == "value" => Holder::Output(self.block.label(0).into()),
            "module" => Holder::Argument { call: self.block.label(0).into(), variable: argument.into() },
            _ => return,
        };
        let aliases = self.aliases(value);
        self.found.aliases.insert(holder, fitted(aliases));
    }

    fn position(&self, expression: &Expression) -> Position {
        match self.origin {
            Origin::File(text) => text.position(expression.span.range().start),
            Origin::String(at) => at,
        }
    }

    fn span(&self, span: Span) -> Option<Range<usize>> {
        matches!(self.origin, Origin::File(_)).then(|| span.range())
    }

    fn visit(&mut self, expression: &Expression) {
        match &expression.kind {
            Kind::Variable(_) if self.purpose.is_shown() => self.record(expression),
            Kind::Traversal(start, steps) => {
                self.record(expression);
                if start.variable().is_none() {
                    self.with(Purpose::Value, start);
                }
                steps.iter().filter_map(Step::index).for_each(|index| self.with(Purpose::Value, index));
            }
            Kind::Call(call) => self.call(call, self.position(expression)),
            Kind::Conditional(parts) => {
                self.with(self.purpose_of_outline(), &parts[0]);
                parts[1..].iter().for_each(|result| self.visit(result));
            }
            Kind::For(each) => {
                self.with(Purpose::Value, &each.over.collection);
                let parts = each.key.iter().chain([&each.value]).chain(&each.condition);
                self.within(&each.over, |collector| parts.for_each(|part| collector.visit(part)));
            }
            Kind::Template(parts) => self.visit_parts(parts),
            _ => expression.children().into_iter().for_each(|child| self.visit(child)),
        }
    }

    fn visit_parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Literal(_) => {}
                Part::Interpolation(expression) => self.visit(expression),
                Part::If(choice) => {
                    let (condition, branches) = &**choice;
                    self.visit(condition);
                    branches.iter().for_each(|branch| self.visit_parts(branch));
                }
                Part::For(each) => {
                    let (over, body) = &**each;
                    self.with(Purpose::Value, &over.collection);
                    self.within(over, |collector| collector.visit_parts(body));
                }
            }
        }
    }
}

fn is_false(tree: &Tree) -> bool {
    matches!(tree.data, Data::Bool(false))
}

/// A reference as a plan lists it, such as `random_pet.name.id`.
pub fn from_text(reference: &str, purpose: Purpose, at: Position) -> Vec<Traversal> {
    let mut found = References::default();
    if let Ok(expression) = Expression::parse(reference) {
        Collector::new(&nowhere(at), &mut found).with(purpose, &expression);
    }
    found.traversals
}

/// What a template file reads. It counts as a module whose one variable holds all that it is given.
pub fn from_template(template: &Expression, text: &Text) -> References {
    let (block, mut found) = (nowhere(text.line(1)), References::default());
    let mut collector = Collector::new(&block, &mut found);
    collector.origin = Origin::File(text);
    collector.scope = vec![
        (Vec::new(), Some(vec![named("var", None), named(TEMPLATE_VARIABLES, None)])),
        // What is built in place is taken for a local.
        (vec!["local".into()], Some(vec![named("local", None)])),
    ];
    collector.visit(template);
    found
}

fn nowhere(at: Position) -> Block {
    Block { kind: Name::default(), labels: Vec::new(), body: Tree::new(at, Data::Null) }
}
