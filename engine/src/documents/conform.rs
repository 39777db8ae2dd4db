//! Holds a value against shapes, for the formats that have no validator.

use super::place::member_node;
use super::{Data, Form, Instance, Role, Tree};
use crate::model::{
    Access, Allowed, Bounds, Discriminator, Field, Kind, Mistype, Name, Node, Path, Presence, Reason,
    Refusal, Scalar, Schema, Segment, Side, Syntax,
};
use crate::read::normalise_numbers;

pub fn refusals(schema: &Schema, root: Node, instance: &Instance) -> Vec<Refusal> {
    let mut check = Check::new(schema, instance.role);
    check.value(&instance.value, root);
    check.refusals
}

/// Whether a saved value decodes, as far as its outermost level goes.
pub fn fits(schema: &Schema, value: &Tree, node: Node) -> bool {
    let mut check = Check::new(schema, Role::Saved { version: None });
    check.is_shallow = true;
    check.value(value, node);
    check.refusals.is_empty()
}

struct Check {
    role: Role,
    converts_scalars: bool,
    is_shallow: bool,
    /// The value at this place is, or lies within, one that is assigned. No part of that can be a block.
    is_in_literal: bool,
    place: Path,
    refusals: Vec<Refusal>,
}

impl Check {
    fn new(schema: &Schema, role: Role) -> Self {
        let converts_scalars = schema.semantics.converts_scalars();
        Self {
            role,
            converts_scalars,
            is_shallow: false,
            is_in_literal: false,
            place: Path::ROOT,
            refusals: Vec::new(),
        }
    }

    /// What is stored is only decoded: nothing in it is required, limited or read-only.
    fn is_input(&self) -> bool {
        self.role.side() == Side::Input
    }

    fn refuse(&mut self, reason: Reason) {
        self.refusals.push(Refusal::new(self.place.clone(), reason));
    }

    fn below(&mut self, key: Segment, check: impl FnOnce(&mut Self)) {
        if !self.is_shallow {
            self.place.push(key);
            check(self);
            self.place.pop();
        }
    }

    fn value(&mut self, value: &Tree, node: Node) {
        let may_be_blocks = !self.is_in_literal
            && matches!(value.form, Form::Blocks | Form::GeneratedBlocks | Form::Ambiguous);
        match (&value.data, node.kind()) {
            (Data::Null | Data::Unknown(_), _) | (_, Kind::Any | Kind::Handle(_) | Kind::Foreign(_)) => {}
            (_, Kind::Union(_)) => self.union(value, node),
            (Data::Map(members), Kind::Object(_)) => self.object(value, members, node),
            (Data::Map(members), Kind::Map(inner)) => {
                for (name, member) in members {
                    self.below(Segment::Field(name.clone()), |check| check.value(member, node.at(*inner)));
                }
            }
            (Data::List(items), Kind::List(item) | Kind::Set(item)) => {
                self.items(value, items, node, node.at(*item))
            }
            (Data::List(items), Kind::Object(_)) if may_be_blocks => {
                self.items(value, items, node, node);
            }
            (Data::Map(_), Kind::List(item) | Kind::Set(item))
                if may_be_blocks && value.form == Form::Ambiguous =>
            {
                self.value(value, node.at(*item));
            }
            (Data::List(items), Kind::Tuple { items: shapes, .. }) if items.len() == shapes.len() => {
                for (index, (item, &shape)) in items.iter().zip(shapes).enumerate() {
                    self.below(Segment::Index(index), |check| check.value(item, node.at(shape)));
                }
            }
            (_, Kind::Enum(_, listed)) if !listed.contains(&normalise_numbers(value.to_value())) => {
                self.refuse(Reason::NotListed(node.to_string()));
            }
            _ if node.scalar().is_some_and(|scalar| self.is_scalar(value, scalar)) => {}
            _ => self
                .refuse(Reason::Mistyped(Mistype::Value { found: value.noun(), expected: node.to_string() })),
        }
    }

    fn is_scalar(&self, value: &Tree, scalar: Scalar) -> bool {
        let is_number = |text: &str| {
            let fits = |number: f64| scalar == Scalar::Number || number.fract() == 0.0 || !self.is_input();
            // Rust also reads `inf` and `nan`.
            text.contains(|c: char| c.is_ascii_digit()) && text.parse().is_ok_and(fits)
        };
        match (&value.data, scalar) {
            (Data::Bool(_), Scalar::Bool) | (Data::Text(_), Scalar::String) => true,
            (Data::Number(digits), Scalar::Integer | Scalar::Number) => is_number(digits),
            (_, Scalar::String) if value.form == Form::Convertible => true,
            _ if !self.converts_scalars => false,
            (Data::Bool(_) | Data::Number(_), Scalar::String) => true,
            (Data::Text(text), Scalar::Bool) => ["true", "false", "1", "0"].contains(&text.as_str()),
            (Data::Text(text), Scalar::Integer | Scalar::Number) => is_number(text),
            _ => false,
        }
    }

    /// A value that no alternative takes is held against the one that it comes closest to.
    fn union(&mut self, value: &Tree, node: Node) {
        if let Some(discriminator) = &node.shape().discriminator
            && value.is_map()
            && self.is_input()
            && let Some(variant) = self.tagged(value, node, discriminator)
        {
            return self.value(value, variant);
        }
        let known = self.refusals.len();
        let attempts = node.alternatives().into_iter().map(|alternative| {
            self.value(value, alternative);
            self.refusals.split_off(known)
        });
        let attempts: Vec<Vec<Refusal>> = attempts.collect();
        let depth = self.place.len();
        let closest = attempts.into_iter().min_by_key(|refusals| {
            (refusals.iter().any(|refusal| refusal.place.len() == depth), refusals.len())
        });
        self.refusals.extend(closest.unwrap_or_default());
    }

    /// The variant that an object's tag names. A tag that is missing, or names none, is refused.
    fn tagged<'s>(
        &mut self,
        object: &Tree,
        union: Node<'s>,
        discriminator: &Discriminator,
    ) -> Option<Node<'s>> {
        let Some(tag) = object.given(&discriminator.field) else {
            let untagged = Mistype::Value { found: "an object without a tag", expected: union.to_string() };
            self.refusals.push(Refusal::new(self.place.clone(), Reason::Mistyped(untagged)).unsure());
            return None;
        };
        let tag = tag.text()?;
        if !discriminator.variants.is_empty() && !discriminator.lists(tag) {
            let place = self.place.field(&discriminator.field);
            self.refusals.push(Refusal::new(place, Reason::NotListed(union.to_string())));
        }
        discriminator.variant(union, tag)
    }

    fn items(&mut self, list: &Tree, items: &[Tree], node: Node, item_node: Node) {
        let size = if node.is_object() { Bounds { min: 0, max: Some(1) } } else { node.shape().size };
        let count = items.len() as u64;
        let is_allowed = size.contains(Bounds { min: count, max: Some(count) });
        // How many blocks a template gives is left to the rule, which knows whether the limits changed.
        if !is_allowed && self.is_input() && list.form != Form::GeneratedBlocks {
            self.refuse(Reason::ItemCount { count, allowed: size });
        }
        for (index, item) in items.iter().enumerate() {
            self.below(Segment::Index(index), |check| check.value(item, item_node));
        }
    }

    fn object(&mut self, object: &Tree, members: &[(Name, Tree)], node: Node) {
        for (name, member) in members.iter().filter(|(_, member)| !member.form.is_filled()) {
            self.below(Segment::Field(name.clone()), |check| {
                match (node.field(name), member_node(node, name)) {
                    (Some(field), Some(inner)) if check.is_input() => check.input(member, field, inner),
                    (_, Some(inner)) => check.value(member, inner),
                    (_, None) => check.refuse(Reason::UnknownKey),
                }
            });
        }
        for field in node.fields().iter().filter(|field| field.is_on(Side::Input)) {
            let form = object.given(&field.name).map(|member| member.form);
            let is_missing = match field.presence {
                Presence::Required => form.is_none_or(Form::is_filled) && field.default.is_none(),
                Presence::Key | Presence::InLiterals => {
                    self.is_in_literal && object.get(&field.name).is_none()
                }
                Presence::Optional => false,
            };
            if is_missing && self.is_input() {
                let missing = Refusal::new(self.place.field(&field.name), Reason::Missing);
                // A plan's record of the configuration leaves generated blocks out.
                let may_be_generated = self.role == Role::Recorded && field.syntax == Syntax::Block;
                let may_be_written = may_be_generated || form == Some(Form::LikeFilled);
                self.refusals.push(if may_be_written { missing.unsure() } else { missing });
            }
        }
    }

    fn input(&mut self, value: &Tree, field: &Field, node: Node) {
        // Where the syntax does not tell, a person's file is read by what the schema says.
        let is_read_by_schema = value.form == Form::Ambiguous && self.role == Role::Written;
        let is_assigned = value.form == Form::Argument || is_read_by_schema && field.syntax != Syntax::Block;
        let was_in_literal = self.is_in_literal;
        self.is_in_literal |= is_assigned;
        match (value.form, field.syntax) {
            _ if field.access == Access::ReadOnly && !value.is_null() => {
                self.refuse(Reason::ReadOnly);
            }
            (Form::Argument, Syntax::Block) => {
                self.refuse(Reason::Mistyped(Mistype::BlockAsAttribute));
            }
            (_, Syntax::Block) if is_read_by_schema && value.is_unknown() => {
                self.refuse(Reason::Mistyped(Mistype::BlockAsAttribute));
            }
            (Form::Blocks | Form::GeneratedBlocks, Syntax::Attribute) => {
                self.refuse(Reason::Mistyped(Mistype::AttributeAsBlock));
                // What is inside needs mending as well, and is better known now than on the next attempt.
                if node.innermost().1.is_object() {
                    self.value(value, node);
                }
            }
            _ => self.value(value, node),
        }
        self.is_in_literal = was_in_literal;
        if field.allowed.as_deref().is_some_and(|allowed| !is_allowed(value, allowed)) {
            self.refuse(Reason::NotListed("the provider's list".to_owned()));
        }
    }
}

fn is_allowed(value: &Tree, allowed: &Allowed) -> bool {
    match &value.data {
        Data::Null | Data::Unknown(_) => true,
        Data::Bool(_) | Data::Number(_) | Data::Text(_) => allowed.allows(&value.to_value()),
        Data::List(items) => items.iter().all(|item| is_allowed(item, allowed)),
        Data::Map(members) => members.iter().all(|(_, member)| is_allowed(member, allowed)),
    }
}
