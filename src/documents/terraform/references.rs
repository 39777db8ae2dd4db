//! Finds what the expressions of a block read.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ForExpr, FuncCall, TraversalOperator};
use hcl_edit::structure::{Body, Structure};
use hcl_edit::template::ForDirective;
use hcl_edit::visit::{self, Visit};

use super::code::Block;
use super::hcl;
use crate::documents::{Access, Data, Operator, Position, Purpose, Text, Tree};
use crate::model::{EntityId, EntityKind, Key, Name};

/// The start of every reference that is not to a resource.
const NOT_RESOURCES: [&str; 8] = ["count", "each", "local", "module", "path", "self", "terraform", "var"];

/// A reference to something of a provider's.
pub struct Traversal {
    pub entity: EntityId,
    /// The name of the resource; for a function, the local name of its provider.
    pub name: Name,
    /// The first may pick one of several instances.
    pub accesses: Vec<Access>,
    pub purpose: Purpose,
    pub at: Position,
}

/// A variable and all that follows it.
type Chain = Vec<Access>;

pub struct Collector<'c> {
    block: &'c Block,
    found: &'c mut Vec<Traversal>,
    /// What each name in scope starts with, innermost last. It stands for nothing of a provider's if it has no chain.
    scope: Vec<(Vec<Name>, Option<Chain>)>,
    purpose: Purpose,
    /// Expressions within JSON strings have no place of their own.
    origin: Origin<'c>,
}

#[derive(Clone, Copy)]
enum Origin<'c> {
    File(&'c Text<'c>),
    String(Position),
}

impl<'c> Collector<'c> {
    pub fn new(block: &'c Block, found: &'c mut Vec<Traversal>) -> Self {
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
            origin: Origin::String(block.body.at),
        }
    }

    pub fn body(mut self, body: &Body, text: &'c Text<'c>) {
        self.origin = Origin::File(text);
        if self.has_references() {
            self.iterate(vec!["each".into(), "value".into()], body);
            self.structures(body, 0);
        }
    }

    pub fn json_body(mut self, body: &Tree) {
        if self.has_references() {
            self.json(body, false);
        }
    }

    /// These blocks name what no longer exists, or hold no expressions.
    fn has_references(&self) -> bool {
        !matches!(self.block.kind.as_str(), "moved" | "removed" | "terraform" | "variable")
    }

    /// Lets `name` stand for an item of the body's `for_each`.
    fn iterate(&mut self, name: Vec<Name>, body: &Body) {
        let item = body.get_attribute("for_each").and_then(|argument| self.item_of(&argument.value));
        self.scope.push((name, item));
    }

    fn structures(&mut self, body: &Body, depth: usize) {
        for structure in body.iter() {
            match structure {
                Structure::Attribute(argument) => match (argument.key.as_str(), &argument.value) {
                    ("ignore_changes", Expression::Array(paths)) => {
                        paths.iter().for_each(|path| self.ignored(path))
                    }
                    ("provider" | "providers", _) if depth == 0 => {}
                    ("for_each", keys @ Expression::Traversal(_)) if depth == 0 => {
                        self.with(Purpose::Keys, keys)
                    }
                    ("value", value) => self.visit_expr(value),
                    (_, value) => self.with(Purpose::Value, value),
                },
                Structure::Block(nested) => {
                    let outer = self.scope.len();
                    if let Some((name, _)) = hcl::generated(nested) {
                        let iterator =
                            nested.body.get_attribute("iterator").and_then(|it| it.value.as_variable());
                        let iterator = Name::from(iterator.map_or(name, |iterator| iterator.as_str()));
                        self.iterate(vec![iterator.clone(), "value".into()], &nested.body);
                        self.scope.insert(outer, (vec![iterator], None));
                    }
                    self.structures(&nested.body, depth + 1);
                    self.scope.truncate(outer);
                }
            }
        }
    }

    fn json(&mut self, tree: &Tree, is_ignored: bool) {
        self.origin = Origin::String(tree.at);
        match &tree.data {
            Data::Text(text) if hcl::too_deep(text).is_some() => {}
            Data::Text(path) if is_ignored => path.parse().iter().for_each(|path| self.ignored(path)),
            Data::Text(text) if text.contains('{') => {
                hcl_edit::parser::parse_template(text)
                    .iter()
                    .for_each(|template| self.visit_template(template));
            }
            Data::List(items) => items.iter().for_each(|item| self.json(item, is_ignored)),
            Data::Map(members) => {
                let code = members.iter().filter(|(name, _)| name != "//");
                code.for_each(|(name, member)| self.json(member, name == "ignore_changes"));
            }
            _ => {}
        }
    }

    fn with(&mut self, purpose: Purpose, expression: &Expression) {
        let outer = std::mem::replace(&mut self.purpose, purpose);
        self.visit_expr(expression);
        self.purpose = outer;
    }

    fn ignored(&mut self, path: &Expression) {
        let written = path.as_str().map(|quoted| vec![named(quoted, None)]).or_else(|| self.written(path));
        if let (Some(own), Some(path_chain)) = (self.scope[0].1.clone(), written) {
            self.record([own, path_chain].concat(), Purpose::Ignored, path);
        }
    }

    /// The chain as it stands in the text, looking through functions that only pick from a collection.
    fn written(&self, expression: &Expression) -> Option<Chain> {
        match expression {
            Expression::Variable(name) => Some(vec![named(name, self.span(name))]),
            Expression::Parenthesis(inner) => self.written(inner.inner()),
            Expression::FuncCall(call) if !call.name.is_namespaced() => {
                let collection = self.written(call.args.get(0)?)?;
                match call.name.name.as_str() {
                    "values" => Some(collection),
                    "one" | "element" => Some(pick(collection)),
                    _ => None,
                }
            }
            Expression::Traversal(traversal) => {
                let mut chain = self.written(&traversal.expr)?;
                let mut is_mapped = !matches!(traversal.expr, Expression::Variable(_)) && is_splatted(&chain);
                for written in &traversal.operators {
                    let (key, operator) = match written.value() {
                        TraversalOperator::GetAttr(name) => {
                            (Some(Key::Name(name.as_str().into())), Operator::Dot)
                        }
                        TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                            (None, Operator::Splat)
                        }
                        // This picks from the results of a splat, not from an attribute.
                        _ if std::mem::take(&mut is_mapped) => continue,
                        TraversalOperator::LegacyIndex(index) => {
                            (Some(Key::Index(*index.value() as usize)), Operator::Index)
                        }
                        TraversalOperator::Index(index) => (constant_key(index), Operator::Index),
                    };
                    is_mapped |= matches!(written.value(), TraversalOperator::AttrSplat(_));
                    chain.push(Access { key, operator, span: self.span(written) });
                }
                Some(chain)
            }
            _ => None,
        }
    }

    /// The chain with a name in scope replaced by what it stands for.
    fn chain(&self, expression: &Expression) -> Option<Chain> {
        let written = self.written(expression)?;
        let starts_with = |names: &[Name]| {
            names.len() <= written.len()
                && names.iter().zip(&written).all(|(name, access)| name_of(access) == Some(name))
        };
        match self.scope.iter().rfind(|(names, _)| starts_with(names)) {
            Some((names, meaning)) => Some([meaning.as_deref()?, &written[names.len()..]].concat()),
            None => Some(written),
        }
    }

    fn item_of(&self, collection: &Expression) -> Option<Chain> {
        let chain = pick(self.chain(collection)?);
        // The text of the collection is a reference of its own, and is edited as such.
        Some(chain.into_iter().map(|access| Access { span: None, ..access }).collect())
    }

    fn within(
        &mut self,
        key: Option<&str>,
        value: &str,
        collection: &Expression,
        visit: impl FnOnce(&mut Self),
    ) {
        self.with(Purpose::Value, collection);
        let outer = self.scope.len();
        self.scope.push((vec![value.into()], self.item_of(collection)));
        self.scope.extend(key.map(|key| (vec![key.into()], None)));
        visit(self);
        self.scope.truncate(outer);
    }

    fn record(&mut self, chain: Chain, purpose: Purpose, node: &impl Span) {
        let mut names = chain.iter().map_while(name_of);
        let Some(first) = names.next().filter(|first| !NOT_RESOURCES.contains(&first.as_str())) else {
            return;
        };
        let (kind, type_name, skipped) = match super::kind_of_block(first) {
            Some(kind) => (kind, names.next(), 3),
            None => (EntityKind::Resource, Some(first), 2),
        };
        if let Some((type_name, name)) = type_name.zip(names.next()) {
            self.found.push(Traversal {
                entity: EntityId::new(kind, type_name.clone()),
                name: name.clone(),
                accesses: chain[skipped..].to_vec(),
                purpose,
                at: self.position(node),
            });
        }
    }

    fn position(&self, node: &impl Span) -> Position {
        match self.origin {
            Origin::File(text) => hcl::position(node, text),
            Origin::String(at) => at,
        }
    }

    fn span(&self, node: &impl Span) -> Option<Range<usize>> {
        node.span().filter(|_| matches!(self.origin, Origin::File(_)))
    }
}

impl Visit for Collector<'_> {
    fn visit_expr(&mut self, expression: &Expression) {
        let Expression::Traversal(traversal) = expression else { return visit::visit_expr(self, expression) };
        if let Some(chain) = self.chain(expression) {
            self.record(chain, self.purpose, expression);
        }
        if !matches!(traversal.expr, Expression::Variable(_)) {
            self.with(Purpose::Value, &traversal.expr);
        }
        for operator in &traversal.operators {
            if let TraversalOperator::Index(index) = operator.value() {
                self.with(Purpose::Value, index);
            }
        }
    }

    fn visit_func_call(&mut self, call: &FuncCall) {
        if let [scheme, provider] = call.name.namespace.as_slice()
            && scheme.as_str() == "provider"
        {
            self.found.push(Traversal {
                entity: EntityId::new(EntityKind::Function, call.name.name.as_str()),
                name: provider.as_str().into(),
                accesses: Vec::new(),
                purpose: Purpose::Value,
                at: self.position(call),
            });
        }
        let purpose = if call.name.name.as_str() == "nonsensitive" { Purpose::Value } else { self.purpose };
        call.args.iter().for_each(|argument| self.with(purpose, argument));
    }

    fn visit_for_expr(&mut self, each: &ForExpr) {
        let intro = &each.intro;
        let key = intro.key_var.as_ref().map(|key| key.as_str());
        self.within(key, &intro.value_var, &intro.collection_expr, |collector| {
            let condition = each.cond.iter().map(|condition| &condition.expr);
            each.key_expr
                .iter()
                .chain([&each.value_expr])
                .chain(condition)
                .for_each(|part| collector.visit_expr(part));
        });
    }

    fn visit_for_directive(&mut self, each: &ForDirective) {
        let intro = &each.for_expr;
        let key = intro.key_var.as_ref().map(|key| key.as_str());
        self.within(key, &intro.value_var, &intro.collection_expr, |collector| {
            collector.visit_template(&intro.template);
        });
    }
}

/// Any one item of a collection, in a way that works for sets too.
const SOME_ITEM: Access = Access { key: None, operator: Operator::Splat, span: None };

/// The chain for one item of what `collection` gives. After a splat it is that already.
fn pick(mut collection: Chain) -> Chain {
    if !is_splatted(&collection) {
        collection.push(SOME_ITEM);
    }
    collection
}

fn is_splatted(chain: &[Access]) -> bool {
    chain.iter().any(|access| access.operator == Operator::Splat && access.span.is_some())
}

fn named(name: &str, span: Option<Range<usize>>) -> Access {
    Access { key: Some(Key::Name(name.into())), operator: Operator::Dot, span }
}

fn name_of(access: &Access) -> Option<&Name> {
    if let Some(Key::Name(name)) = &access.key { Some(name) } else { None }
}

fn constant_key(index: &Expression) -> Option<Key> {
    let position = || Some(Key::Index(index.as_number()?.as_u64()? as usize));
    index.as_str().map(|name| Key::Name(name.into())).or_else(position)
}

fn is_false(tree: &Tree) -> bool {
    matches!(tree.data, Data::Bool(false))
}

/// A reference as a plan lists it, such as `random_pet.name.id`.
pub fn from_text(reference: &str, purpose: Purpose, at: Position) -> Vec<Traversal> {
    let nowhere = Block { kind: Name::default(), labels: Vec::new(), body: Tree::new(at, Data::Null) };
    let mut found = Vec::new();
    if let (None, Ok(expression)) = (hcl::too_deep(reference), reference.parse::<Expression>()) {
        Collector::new(&nowhere, &mut found).with(purpose, &expression);
    }
    found
}
