//! Blocks and values in either syntax. In the native one they hold all the text that lies between their parts.

use std::mem;

use super::expression::Expression;
use super::tokens::{self, Kind};
use crate::model::{Name, Segment};

/// The key of a comment in JSON.
pub const COMMENT: &str = "//";

/// What stands between two brackets.
#[derive(Clone, Default, PartialEq)]
pub struct Body {
    /// The rest of the line of the opening bracket.
    pub opening: String,
    pub members: Vec<Member>,
    /// What follows the line of the last member.
    pub closing: String,
}

/// An argument, a block, or an item of a list, which has no name.
#[derive(Clone, PartialEq)]
pub struct Member {
    /// What stands above it, down to the last blank line.
    pub apart: String,
    /// The comments right above it, and its indentation.
    pub lead: String,
    /// A quote, or `dynamic "`.
    pub before_name: String,
    /// For a `dynamic` block, the name that it generates.
    pub name: Name,
    /// All up to the value, with the labels.
    pub after_name: String,
    pub labels: Vec<Name>,
    pub value: Value,
    /// The rest of its last line.
    pub trail: String,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Expression(Expression),
    /// In JSON, a block too.
    Object(Body),
    List(Body),
    Block(Body),
    /// It holds `for_each` and `content`.
    Dynamic(Body),
    /// `[for variables in collection : {item}]`. This and the calls below are only ever written, never read.
    For {
        variables: String,
        collection: Box<Value>,
        item: Body,
    },
    Concat(Body),
    One(Box<Value>),
}

impl Body {
    /// One with a line for each member.
    pub fn of(members: Vec<Member>) -> Self {
        Self { opening: "\n".into(), members, closing: String::new() }
    }

    pub fn named<'b>(&'b self, name: &str) -> impl Iterator<Item = &'b Member> {
        self.members.iter().filter(move |member| member.name == name)
    }

    pub fn named_mut<'b>(&'b mut self, name: &str) -> impl Iterator<Item = &'b mut Member> {
        self.members.iter_mut().filter(move |member| member.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.named(name).next().map(|member| &member.value)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.named_mut(name).next().map(|member| &mut member.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// How many members are written out in it, at any depth.
    pub fn size(&self) -> usize {
        self.members.iter().map(|member| 1 + member.value.body().map_or(0, Self::size)).sum()
    }

    /// The bodies that a path of the schema leads to.
    pub fn below(&mut self, path: &[Segment]) -> Vec<&mut Self> {
        let Some((step, rest)) = path.split_first() else { return vec![self] };
        if matches!(step, Segment::Items | Segment::Index(_)) {
            return self.below(rest);
        }
        let members =
            self.members.iter_mut().filter(|member| step.name().is_none_or(|name| member.name == name));
        members.flat_map(|member| member.value.bodies_mut()).flat_map(|body| body.below(rest)).collect()
    }

    /// Gives each member of a block or an object a line of its own, and no comma.
    pub fn spread(&mut self) {
        end_line(&mut self.opening);
        self.members.iter_mut().for_each(Member::free);
        self.closing = without_commas(&self.closing);
    }

    pub fn insert(&mut self, index: usize, members: Vec<Member>) {
        self.spread();
        self.members.splice(index..index, members);
    }

    pub fn append(&mut self, members: Vec<Member>) {
        self.insert(self.members.len(), members);
    }

    /// Copies of the members of this name, for `replace`. What stands apart from the first one is not theirs.
    pub fn lift(&self, name: &str) -> Vec<Member> {
        let mut members: Vec<Member> = self.named(name).cloned().collect();
        for (index, member) in members.iter_mut().enumerate() {
            member.free();
            if index == 0 || member.apart.trim().is_empty() {
                member.apart.clear();
            }
        }
        members
    }

    /// Puts others where the first member of this name stood, in place of all that have it.
    pub fn replace(&mut self, name: &str, others: Vec<Member>) {
        let Some(index) = self.members.iter().position(|member| member.name == name) else { return };
        self.spread();
        let apart = mem::take(&mut self.members[index].apart);
        self.members.retain(|member| member.name != name);
        self.members.splice(index..index, others);
        match self.members.get_mut(index) {
            Some(next) if !apart.trim().is_empty() => next.apart = apart + next.apart.trim_start(),
            Some(next) if next.apart.is_empty() => next.apart = apart,
            Some(next) if index == 0 => next.apart = next.apart.trim_start().to_owned(),
            None if !apart.trim().is_empty() => {
                self.closing.insert_str(0, &format!("{}\n", apart.trim_end()))
            }
            _ => {}
        }
    }

    /// Removes the members of this name. Their comments stay.
    pub fn remove(&mut self, name: &str) {
        let comments: String = self.lift(name).iter().map(Member::comments).collect();
        if let Some(first) = self.named_mut(name).next().filter(|_| !comments.is_empty()) {
            first.apart += &format!("{comments}\n");
        }
        self.replace(name, Vec::new());
    }

    /// All the comments within it, each on a line of its own.
    pub fn comments(&self) -> String {
        let members: String = self.members.iter().map(Member::comments).collect();
        comments_in(&self.opening) + &members + &comments_in(&self.closing)
    }

    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Expression)) {
        let members = self.members.iter_mut().filter(|member| member.name != COMMENT);
        members.for_each(|member| member.value.visit(visit));
    }
}

impl Member {
    pub fn new(name: &str, value: Value) -> Self {
        let (before_name, after_name) = match value {
            _ if name.is_empty() => ("", ""),
            Value::Block(_) => ("", " "),
            Value::Dynamic(_) => ("dynamic \"", "\" "),
            _ => ("", " = "),
        };
        Self {
            apart: String::new(),
            lead: String::new(),
            before_name: before_name.into(),
            name: name.into(),
            after_name: after_name.into(),
            labels: Vec::new(),
            value,
            trail: if name.is_empty() { ",\n" } else { "\n" }.into(),
        }
    }

    /// Another member with the comments around this one.
    pub fn recast(&self, name: &str, value: Value) -> Self {
        let recast = Self::new(name, value);
        let mut trail = without_commas(&self.trail);
        end_line(&mut trail);
        Self {
            apart: without_commas(&self.apart),
            lead: without_commas(&self.lead) + &comments_in(self.after_name.trim_start_matches('"')),
            trail: format!("{}{trail}", recast.trail.trim_end()),
            ..recast
        }
    }

    /// Makes it independent of its neighbours.
    fn free(&mut self) {
        for text in [&mut self.apart, &mut self.lead, &mut self.trail] {
            *text = without_commas(text);
        }
        end_line(&mut self.trail);
    }

    /// Adds comments, which are whole lines, below those that it has.
    pub fn remark(&mut self, comments: &str) {
        self.lead += comments;
    }

    /// The comments around it, each on a line of its own.
    pub fn own_comments(&self) -> String {
        [&self.apart, &self.lead, self.after_name.trim_start_matches('"'), &self.trail]
            .map(comments_in)
            .concat()
    }

    /// Those within it too, unless they are part of an expression.
    pub fn comments(&self) -> String {
        self.own_comments() + &self.value.body().map(Body::comments).unwrap_or_default()
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", Name::as_str)
    }

    pub fn is_block(&self) -> bool {
        matches!(self.value, Value::Block(_) | Value::Dynamic(_))
    }
}

impl Value {
    pub fn expression(&self) -> Option<&Expression> {
        if let Self::Expression(expression) = self { Some(expression) } else { None }
    }

    /// The string that it is, if that is written out.
    pub fn text(&self) -> Option<Name> {
        if let crate::documents::Data::Text(text) = self.expression()?.data() { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.expression().is_some_and(Expression::is_null)
    }

    /// What stands between its outermost brackets.
    pub fn body(&self) -> Option<&Body> {
        match self {
            Self::Object(body) | Self::List(body) | Self::Block(body) | Self::Dynamic(body) => Some(body),
            _ => None,
        }
    }

    /// The one block or object that it is, by itself or as the only item of a list.
    pub fn only_body(&mut self) -> Option<&mut Body> {
        match self {
            Self::Object(body) | Self::Block(body) => Some(body),
            Self::List(Body { members, .. }) if members.len() == 1 => members[0].value.only_body(),
            _ => None,
        }
    }

    /// The blocks and objects that it stands for, as far as they are written out.
    pub fn bodies_mut(&mut self) -> Vec<&mut Body> {
        match self {
            Self::Expression(_) => Vec::new(),
            Self::Object(body) | Self::Block(body) | Self::For { item: body, .. } => vec![body],
            Self::List(items) | Self::Concat(items) => {
                items.members.iter_mut().flat_map(|item| item.value.bodies_mut()).collect()
            }
            Self::Dynamic(body) => body.get_mut("content").map(Self::bodies_mut).unwrap_or_default(),
            Self::One(list) => list.bodies_mut(),
        }
    }

    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Expression)) {
        match self {
            Self::Expression(expression) => visit(expression),
            Self::Object(body)
            | Self::List(body)
            | Self::Block(body)
            | Self::Dynamic(body)
            | Self::Concat(body) => body.visit(visit),
            Self::For { collection, item, .. } => {
                collection.visit(visit);
                item.visit(visit);
            }
            Self::One(list) => list.visit(visit),
        }
    }
}

impl From<Expression> for Value {
    fn from(expression: Expression) -> Self {
        Self::Expression(expression)
    }
}

fn end_line(text: &mut String) {
    if !text.ends_with('\n') {
        *text = format!("{}\n", text.trim_end());
    }
}

fn without_commas(between: &str) -> String {
    let mut text = between.to_owned();
    if let Some(comma) = tokens::of_code(between).iter().find(|token| token.is(",")) {
        text.replace_range(comma.span(), "");
    }
    text
}

pub fn comments_in(between: &str) -> String {
    let tokens = tokens::of_code(between);
    tokens
        .iter()
        .filter(|token| token.kind == Kind::Comment)
        .flat_map(|comment| [comment.text, "\n"])
        .collect()
}
