//! References in the JSON syntax, where expressions stand within strings.

use super::{Collector, Origin};
use crate::documents::{Data, Tree};
use crate::formats::terraform::syntax::Expression;

impl Collector<'_> {
    pub fn json_body(mut self, body: &Tree) {
        if self.block.kind == "variable" {
            // Its default is a plain value, and its type an expression without `${}`.
            let constraint = body.text_at("type").and_then(|constraint| Expression::parse(constraint).ok());
            constraint.iter().for_each(|constraint| self.constraint(constraint));
            body.get("validation").into_iter().for_each(|validation| self.json(validation));
        } else if self.has_references() {
            self.iterate("each", body.get("for_each").and_then(interpolated).as_ref());
            self.json(body);
            for (name, member) in body.members() {
                interpolated(member).iter().for_each(|value| self.hold(name, value));
            }
        }
    }

    fn json(&mut self, tree: &Tree) {
        self.origin = Origin::String(tree.at);
        match &tree.data {
            Data::Text(text) if text.contains('{') => {
                Expression::parse_template(text).iter().for_each(|template| self.visit(template));
            }
            Data::List(items) => items.iter().for_each(|item| self.json(item)),
            Data::Map(members) => members.iter().for_each(|(name, member)| self.json_member(name, member)),
            _ => {}
        }
    }

    fn json_member(&mut self, name: &str, member: &Tree) {
        match name {
            "//" => {}
            "ignore_changes" => {
                for path in member.items() {
                    self.origin = Origin::String(path.at);
                    path.text()
                        .and_then(|path| Expression::parse(path).ok())
                        .iter()
                        .for_each(|path| self.ignored(path));
                }
            }
            "dynamic" if !member.one_or_many().iter().any(|one| one.text().is_some()) => {
                for (name, blocks) in member.one_or_many().iter().flat_map(Tree::members) {
                    blocks.one_or_many().iter().for_each(|block| self.json_dynamic(name, block));
                }
            }
            _ => self.json(member),
        }
    }

    fn json_dynamic(&mut self, name: &str, block: &Tree) {
        let outer = self.scope.len();
        let collection = block.get("for_each").and_then(interpolated);
        self.iterate(block.text_at("iterator").unwrap_or(name), collection.as_ref());
        self.json(block);
        self.scope.truncate(outer);
    }
}

/// The expression that a JSON string is made of, if it is only that.
fn interpolated(value: &Tree) -> Option<Expression> {
    Expression::parse(value.text()?.strip_prefix("${")?.strip_suffix('}')?).ok()
}
