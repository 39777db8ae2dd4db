//! Gives each member the form that the new version wants of it: blocks or an argument, one value or a list.

use std::collections::BTreeSet;

use super::{Attempt, Obstacle, Operation, Step, forms};

use crate::formats::terraform::migration::route::{item_of, takes_all, translated};
use crate::formats::terraform::migration::script::{Body, Expression, Member, Value};
use crate::model::{Field, Node, Path, Presence, Side, Syntax};

const WITHDRAWN: Obstacle = "what holds it has to be rewritten first";
const MAY_NOT_FIT: Obstacle = "its value is an expression, which may not fit the new type";

/// What a body lies within.
#[derive(Clone, Copy, Default)]
struct Setting {
    /// A value that is assigned, no part of which can be a block.
    is_literal: bool,
    /// Something whose form has just changed.
    is_converted: bool,
}

/// A member's place in both versions.
struct Slot<'s> {
    field: &'s Field,
    is: Node<'s>,
    was: Option<Node<'s>>,
    is_moved: bool,
}

type Reshaped = Option<(Operation, Vec<Member>)>;

impl Attempt<'_> {
    pub(super) fn reshape(&mut self, body: &mut Body) {
        self.reshape_body(body, self.route.new, &Path::ROOT, Setting::default());
    }

    fn reshape_body(&mut self, body: &mut Body, object: Node, path: &Path, setting: Setting) {
        let mut seen = BTreeSet::new();
        let fields = body.members.iter().filter_map(|member| object.field(&member.name));
        let fields: Vec<&Field> =
            fields.filter(|field| field.is_on(Side::Input) && seen.insert(&field.name)).collect();
        for field in fields {
            let (node, path) = (object.at(field.shape), path.field(&field.name));
            let is_converted = match self.reshape_member(body, field, node, &path, setting) {
                Ok(is_converted) => is_converted || setting.is_converted,
                Err(obstacle) => {
                    self.obstacles.entry(self.origin(&path)).or_insert(obstacle);
                    self.faults.entry(path).or_insert(obstacle);
                    continue;
                }
            };
            let is_literal = setting.is_literal || self.is_assigned(body, field);
            let (collections, inner) = node.innermost();
            if inner.is_object() {
                for body in body.below(&Path::ROOT.field(&field.name).join(&collections)) {
                    self.reshape_body(body, inner, &path, Setting { is_literal, is_converted });
                }
            }
        }
        if setting.is_literal && setting.is_converted {
            add_required_keys(body, object);
        }
    }

    /// Says whether its form changed.
    fn reshape_member(
        &mut self,
        body: &mut Body,
        field: &Field,
        node: Node,
        path: &Path,
        setting: Setting,
    ) -> Result<bool, Obstacle> {
        let origin = self.origin(path);
        let was = self.route.was(&origin);
        let is_moved = origin != *path;
        let is_new_parent = self.made.iter().any(|(step, written)| {
            path.lies_within(written)
                && step.to.as_ref().is_some_and(|to| to.lies_within(path) && to.fields_only() != *path)
        });
        let keeps_form = was.as_ref().is_some_and(|was| {
            was.field.syntax == field.syntax && was.node.innermost().0 == node.innermost().0
        });
        if (keeps_form || was.is_none()) && !is_moved && !is_new_parent && !setting.is_converted {
            return Ok(false);
        }

        let slot = Slot { field, is: node, was: was.map(|was| was.node), is_moved };
        let members = body.lift(&field.name);
        let reshaped = match field.syntax {
            Syntax::Block => self.as_blocks(members, &slot)?,
            Syntax::Either if !setting.is_literal && members.iter().any(Member::is_block) => None,
            Syntax::Attribute | Syntax::Either => as_attribute(members, &slot)?,
        };
        let Some((operation, members)) = reshaped else { return Ok(false) };
        let step = Step { operation, from: origin, to: None };
        if self.withdrawn.contains(&step) {
            return Err(WITHDRAWN);
        }
        if members.is_empty() {
            body.remove(&field.name)
        } else {
            body.replace(&field.name, members)
        }
        let made = (step, path.clone());
        if !is_new_parent && !self.made.contains(&made) {
            self.made.push(made);
        }
        Ok(true)
    }

    fn as_blocks(&self, members: Vec<Member>, slot: &Slot) -> Result<Reshaped, Obstacle> {
        let [argument] = &members[..] else { return Ok(None) };
        let is_written_out = forms::objects(&argument.value).is_some();
        if argument.is_block() || self.is_json && is_written_out {
            return Ok(None);
        }
        let blocks = if is_written_out {
            forms::blocks(argument, slot.is)?
        } else {
            let objects = slot.was.map(|was| [was, slot.is].map(|node| item_of(node).unwrap_or(node)));
            let Some((was, [old, new])) = slot.was.zip(objects) else { return Err(MAY_NOT_FIT) };
            if !new.is_object() || !takes_all(old, new) {
                return Err(MAY_NOT_FIT);
            }
            vec![forms::dynamic_block(argument, was, new)]
        };
        Ok(Some((Operation::ToBlocks, blocks)))
    }

    /// Where what stands at `path` was in the old version.
    fn origin(&self, path: &Path) -> Path {
        translated(path, self.moved.iter().map(|one| (&one.to, &one.from)))
    }

    fn is_assigned(&self, body: &Body, field: &Field) -> bool {
        let is_block = body.named(&field.name).any(Member::is_block);
        !is_block && (!self.is_json || field.syntax != Syntax::Block)
    }
}

fn as_attribute(members: Vec<Member>, slot: &Slot) -> Result<Reshaped, Obstacle> {
    let Slot { field, is, was, is_moved } = *slot;
    if members.iter().any(Member::is_block) {
        return Ok(Some((Operation::ToAttribute, vec![forms::attribute(members, &field.name, was, is)?])));
    }
    let ([argument], Some(was)) = (&members[..], was) else { return Ok(None) };
    let depth = |node: Node| node.innermost().0.len();
    let (wraps, unwraps) = (
        item_of(is).is_some_and(|item| depth(item) == depth(was)),
        item_of(was).is_some_and(|item| depth(item) == depth(is)),
    );
    let (operation, reshaped) = match &argument.value {
        Value::Expression(expression) if expression.is_null() => return Ok(None),
        // In JSON, any block may have been written by itself or in a list.
        Value::List(_) if unwraps && depth(is) == 0 || is.is_object() => {
            (Operation::Unwrap, forms::unwrapped(argument)?)
        }
        Value::Object(_) if wraps || item_of(is).is_some_and(|item| item.is_object()) => {
            (Operation::Wrap, forms::wrapped(argument))
        }
        // Where it has not moved, an expression may be written for the new type already.
        Value::Expression(expression) if wraps && !expression.is_heredoc() => {
            let fits = expression.is_literal() || item_of(is).is_some_and(|item| takes_all(was, item));
            match expression.is_never_null() {
                true if fits && depth(was) == 0 && !expression.text.starts_with('[') => {
                    (Operation::Wrap, forms::wrapped(argument))
                }
                false if fits && is_moved => {
                    (Operation::Wrap, forms::wrapped_unless_null(argument, expression))
                }
                _ if is_moved => return Err(MAY_NOT_FIT),
                _ => return Ok(None),
            }
        }
        Value::Expression(expression) if is_moved && !expression.is_literal() && !takes_all(was, is) => {
            return Err(MAY_NOT_FIT);
        }
        _ => return Ok(None),
    };
    Ok(Some((operation, vec![reshaped])))
}

/// An object of a plain type needs every key, where a block could leave some out.
fn add_required_keys(body: &mut Body, object: Node) {
    let needs_key = |field: &&Field| matches!(field.presence, Presence::Key | Presence::InLiterals);
    let missing = object.fields().iter().filter(needs_key).filter(|field| !body.has(&field.name));
    let nulls: Vec<Member> =
        missing.map(|field| Member::new(&field.name, Expression::native("null").into())).collect();
    if !nulls.is_empty() {
        body.append(nulls);
    }
}
