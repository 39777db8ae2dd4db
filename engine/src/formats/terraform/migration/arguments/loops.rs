//! A `dynamic` block as a `for` expression.

use super::{Obstacle, forms};
use crate::formats::terraform::migration::script::{
    Body, COMMENT, Expression, Member, Piece, Value, comments_in,
};
use crate::model::Segment;

const UNUSUAL: Obstacle =
    "its `dynamic` block has labels, or uses its iterator otherwise than for `key` and `value`";

/// An item of a list, with all the comments of the block.
pub fn for_expression(block: &Member) -> Result<Member, Obstacle> {
    let Value::Dynamic(generator) = &block.value else { return Err(UNUSUAL) };
    let (Some(collection), Some(content)) = (generator.get("for_each"), generator.get("content")) else {
        return Err(UNUSUAL);
    };
    let mut item = content.clone().only_body().cloned().ok_or(UNUSUAL)?;
    let value = iterator(block);
    let mut variables = Variables { key: format!("{value}_key"), value, uses_key: false, is_clear: true };
    variables.bind(&mut item);
    if !variables.is_clear || generator.has("labels") {
        return Err(UNUSUAL);
    }
    item.members.splice(0..0, generator.named(COMMENT).cloned());
    forms::quote_keyword(&mut item);

    let Variables { key, value, uses_key, .. } = variables;
    let variables = if uses_key { format!("{key}, {value}") } else { value };
    let collection = match collection {
        Value::Expression(collection) => Expression::native(collection.as_operand()).into(),
        written_out => written_out.clone(),
    };
    let mut each = block.recast("", Value::For { variables, collection: collection.into(), item });
    each.remark(&comments_in(&generator.opening));
    generator.members.iter().for_each(|member| each.remark(&member.own_comments()));
    each.remark(&comments_in(&generator.closing));
    Ok(each)
}

fn iterator(block: &Member) -> String {
    let named = block.value.body().and_then(|generator| generator.get("iterator")?.expression());
    named.map_or_else(|| block.name.to_string(), |name| name.text.clone())
}

/// What takes the place of an iterator, which has the name of the `value`.
struct Variables {
    key: String,
    value: String,
    uses_key: bool,
    /// Every use of the iterator was understood, and no name is taken for something else.
    is_clear: bool,
}

impl Variables {
    fn bind(&mut self, body: &mut Body) {
        for member in body.members.iter_mut().filter(|member| member.name != COMMENT) {
            let hides_iterator = iterator(member) == self.value;
            match &mut member.value {
                Value::Dynamic(inner) => {
                    for part in &mut inner.members {
                        match (part.name.as_str(), &mut part.value) {
                            ("for_each", collection) => {
                                collection.visit(&mut |expression| self.rewrite(expression))
                            }
                            ("content", content) if !hides_iterator => {
                                content.bodies_mut().into_iter().for_each(|content| self.bind(content));
                            }
                            _ => {}
                        }
                    }
                }
                Value::Expression(expression) => self.rewrite(expression),
                Value::Object(inner) | Value::List(inner) | Value::Block(inner) => self.bind(inner),
                built => built.visit(&mut |expression| self.rewrite(expression)),
            }
        }
    }

    fn rewrite(&mut self, expression: &mut Expression) {
        let mut pieces: Vec<Piece> = Vec::new();
        for chain in expression.chains(0) {
            let name = |index: usize| chain.get(index)?.key.as_ref().and_then(Segment::name);
            self.is_clear &= name(0) != Some(&self.key);
            if name(0) != Some(&self.value) {
                continue;
            }
            let span = chain[0].span.clone().zip(chain.get(1).and_then(|access| access.span.clone()));
            match (span.map(|(first, second)| first.start..second.end), name(1)) {
                (Some(span), Some("value")) => pieces.push((span, self.value.clone())),
                (Some(span), Some("key")) => {
                    self.uses_key = true;
                    pieces.push((span, self.key.clone()));
                }
                _ => self.is_clear = false,
            }
        }
        expression.patch(&pieces, 0);
    }
}
