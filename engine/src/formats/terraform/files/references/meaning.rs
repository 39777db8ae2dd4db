//! What one expression stands for, given the names in scope.

use std::mem;

use super::Collector;
use crate::documents::{Accessor, Operator, Position, fitted};
use crate::formats::terraform::files::aliases::{Alias, Holder};
use crate::formats::terraform::files::chain::{Chain, is_splatted, name_of, named, pick, unwritten};
use crate::formats::terraform::syntax::{Access, Call, Expression, Iteration, Kind};
use crate::model::{Name, Segment};

/// Each use of a name copies what it stands for. No schema is half as deep.
const MAX_BOUND_ACCESSES: usize = 128;
/// Functions whose result has the members or items of one of their arguments.
const PASS_ARGUMENTS_ON: [&str; 12] = [
    "coalesce",
    "coalescelist",
    "concat",
    "distinct",
    "merge",
    "reverse",
    "setunion",
    "slice",
    "tolist",
    "tomap",
    "toset",
    "try",
];

impl Collector<'_> {
    /// Lets `name` stand for an item of the collection.
    pub(super) fn bind(&mut self, name: Vec<Name>, collection: Option<&Expression>) {
        let written = collection.map(|collection| self.operand(collection));
        // The text of the collection is a reference of its own, and is edited as such.
        let item = written.and_then(|written| self.meaning(written)).map(|(chain, _)| unwritten(pick(chain)));
        self.scope.push((name, item.filter(|chain| chain.len() <= MAX_BOUND_ACCESSES)));
    }

    /// The chain as it stands in the text, looking through functions that only pick from a collection.
    pub(super) fn written(&mut self, expression: &Expression) -> Option<Chain> {
        match &expression.kind {
            Kind::Variable(name) => Some(vec![named(name, self.span(expression.span))]),
            Kind::Call(call) => match call.name.as_str() {
                "values" => Some(self.operand(call.arguments.first()?)),
                "one" | "element" => Some(pick(self.operand(call.arguments.first()?))),
                "lookup" => self.looked_up(call),
                _ => None,
            },
            Kind::Traversal(start, steps) => {
                let mut chain = self.operand(start);
                chain.reserve_exact(steps.len());
                let mut is_mapped = start.variable().is_none() && is_splatted(&chain);
                for step in steps {
                    let (key, operator) = match &step.access {
                        Access::Attribute(name) => (Some(Segment::Field(name.clone())), Operator::Dot),
                        Access::AttributeSplat | Access::FullSplat => (None, Operator::Splat),
                        // This picks from the results of a splat, not from an attribute.
                        _ if mem::take(&mut is_mapped) => continue,
                        Access::LegacyIndex(index) => (Some(Segment::Index(*index)), Operator::Index),
                        Access::Index(index) => (constant_key(index), Operator::Index),
                    };
                    is_mapped |= matches!(step.access, Access::AttributeSplat);
                    chain.push(Accessor { key, operator, span: self.span(step.span) });
                }
                Some(chain)
            }
            _ => None,
        }
    }

    pub(super) fn looked_up(&mut self, call: &Call) -> Option<Chain> {
        let key = constant_key(call.arguments.get(1)?);
        let mut chain = self.operand(call.arguments.first()?);
        chain.push(Accessor { key, operator: Operator::Index, span: None });
        Some(chain)
    }

    /// What is picked from. Where that is no chain, it is taken for a local that has no name.
    pub(super) fn operand(&mut self, expression: &Expression) -> Chain {
        self.written(expression).unwrap_or_else(|| {
            let aliases = self.aliases(expression);
            let Position { file, line } = self.block.body.at;
            let name = format!("{file}:{line}:{}", self.found.aliases.len());
            self.found.aliases.insert(Holder::Local(name.as_str().into()), aliases);
            vec![named("local", None), named(&name, None)]
        })
    }

    pub(super) fn chain(&mut self, expression: &Expression) -> Option<(Chain, Option<usize>)> {
        self.written(expression).and_then(|written| self.meaning(written))
    }

    /// The chain with a name in scope replaced by what it stands for, and then how many accesses follow that name.
    pub(super) fn meaning(&self, written: Chain) -> Option<(Chain, Option<usize>)> {
        let starts_with = |names: &[Name]| {
            names.len() <= written.len()
                && names.iter().zip(&written).all(|(name, access)| name_of(access) == Some(name))
        };
        let Some((names, meaning)) = self.scope.iter().rfind(|(names, _)| starts_with(names)) else {
            return Some((written, None));
        };
        let own = &written[names.len()..];
        Some(([meaning.as_deref()?, own].concat(), Some(own.len())))
    }

    pub(super) fn within<T>(&mut self, over: &Iteration, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        self.bind(vec![over.value.clone()], Some(&over.collection));
        self.scope.extend(over.key.clone().map(|key| (vec![key], None)));
        let result = visit(self);
        self.scope.truncate(outer);
        result
    }

    /// The references that `value` may be, or have as parts.
    pub(super) fn aliases(&mut self, value: &Expression) -> Vec<Alias> {
        match &value.kind {
            Kind::Conditional(parts) => parts[1..].iter().flat_map(|result| self.aliases(result)).collect(),
            Kind::Call(call) if PASS_ARGUMENTS_ON.contains(&call.name.as_str()) => {
                let aliases = call.arguments.iter().flat_map(|argument| self.aliases(argument));
                aliases.map(Alias::at_any_position).collect()
            }
            Kind::Call(call) if call.name == "flatten" => {
                call.arguments.iter().flat_map(|lists| self.aliases(lists)).map(Alias::flattened).collect()
            }
            Kind::Tuple(items) => (items.iter().enumerate())
                .flat_map(|(index, item)| self.part(Some(Segment::Index(index)), item))
                .collect(),
            Kind::Object(members) => members
                .iter()
                .flat_map(|(key, member)| self.part(key.text().map(Segment::field), member))
                .collect(),
            Kind::For(each) if !each.is_grouped => {
                self.within(&each.over, |collector| collector.part(None, &each.value))
            }
            _ => self
                .chain(value)
                .map(|(meaning, _)| Alias { within: Vec::new(), meaning: fitted(meaning) })
                .into_iter()
                .collect(),
        }
    }

    fn part(&mut self, key: Option<Segment>, value: &Expression) -> Vec<Alias> {
        let mut aliases = self.aliases(value);
        aliases.iter_mut().for_each(|alias| alias.within.insert(0, key.clone()));
        aliases
    }
}

fn constant_key(index: &Expression) -> Option<Segment> {
    match &index.kind {
        Kind::Text(name) => Some(Segment::Field(name.clone())),
        Kind::Number(digits) => digits.parse().ok().map(Segment::Index),
        _ => None,
    }
}
