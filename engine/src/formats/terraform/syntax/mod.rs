//! HCL's native syntax, as a small tree that is made for reading and is dropped once read.
//!
//! `hcl_edit`, which a migration edits with, keeps every comment and blank. That takes fifty times a file's size, and
//! time that grows with the square of an object's keys.

mod expressions;
mod parser;
mod templates;

use std::ops::Range;

pub use parser::{Parser, SyntaxError};

use crate::model::Name;

pub enum Structure {
    Attribute(Attribute),
    Block(Block),
}

pub struct Attribute {
    pub name: Name,
    pub value: Expression,
    pub start: usize,
}

pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    pub start: usize,
}

pub struct Expression {
    pub kind: Kind,
    /// With the parentheses around it.
    pub span: Span,
}

/// Offsets into the text that was parsed.
#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

pub enum Kind {
    Null,
    Bool(bool),
    /// Its digits.
    Number(Name),
    Text(Name),
    Template(Box<[Part]>),
    Tuple(Box<[Expression]>),
    /// A key that is a bare name is a text here.
    Object(Box<[(Expression, Expression)]>),
    Variable(Name),
    Traversal(Box<Expression>, Box<[Step]>),
    Call(Box<Call>),
    Not(Box<Expression>),
    Negated(Box<Expression>),
    /// Operators of one precedence, which apply from left to right.
    Operations(Box<Expression>, Box<[(Operator, Expression)]>),
    /// The condition, and the results for true and false.
    Conditional(Box<[Expression; 3]>),
    For(Box<For>),
}

pub struct Step {
    pub access: Access,
    pub span: Span,
}

pub enum Access {
    Attribute(Name),
    Index(Expression),
    /// As in `.0`.
    LegacyIndex(usize),
    /// `.*`, which reaches as far as the next `[`.
    AttributeSplat,
    /// `[*]`
    FullSplat,
}

pub struct Call {
    /// With its namespaces, as in `provider::time::rfc3339_parse`.
    pub name: Name,
    pub arguments: Vec<Expression>,
    /// The last argument is followed by `...`.
    pub is_expanded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Times,
    Divided,
    Modulo,
}

/// `for key, value in collection`
pub struct Iteration {
    pub key: Option<Name>,
    pub value: Name,
    pub collection: Expression,
}

pub struct For {
    pub over: Iteration,
    /// With one, it makes an object.
    pub key: Option<Expression>,
    pub value: Expression,
    pub is_grouped: bool,
    pub condition: Option<Expression>,
}

pub enum Part {
    Literal(String),
    Interpolation(Expression),
    /// The condition, and the parts for true and false.
    If(Box<(Expression, [Vec<Part>; 2])>),
    For(Box<(Iteration, Vec<Part>)>),
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Block {
    pub fn attribute(&self, name: &str) -> Option<&Expression> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.value)
    }

    /// The name that a `dynamic` block generates, and the body of each generated block.
    pub fn generated(&self) -> Option<(&str, &Self)> {
        if self.kind != "dynamic" {
            return None;
        }
        Some((self.labels.first()?, self.blocks.iter().find(|block| block.kind == "content")?))
    }
}

impl Expression {
    pub fn parse(source: &str) -> Result<Self, SyntaxError> {
        Parser::new(source)?.whole_expression()
    }

    /// A text that is a template from its first character, as a file or a string in JSON is.
    pub fn parse_template(source: &str) -> Result<Self, SyntaxError> {
        Parser::new(source)?.whole_template()
    }

    pub fn text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub fn variable(&self) -> Option<&str> {
        if let Kind::Variable(name) = &self.kind { Some(name) } else { None }
    }

    pub fn call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// The expressions that it is directly made of.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) | Kind::Variable(_) => Vec::new(),
            Kind::Template(parts) => parts.iter().flat_map(Part::expressions).collect(),
            Kind::Tuple(items) => items.iter().collect(),
            Kind::Object(members) => members.iter().flat_map(|(key, value)| [key, value]).collect(),
            Kind::Traversal(start, steps) => {
                std::iter::once(&**start).chain(steps.iter().filter_map(Step::index)).collect()
            }
            Kind::Call(call) => call.arguments.iter().collect(),
            Kind::Not(operand) | Kind::Negated(operand) => vec![operand],
            Kind::Operations(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand)).collect()
            }
            Kind::Conditional(parts) => parts.iter().collect(),
            Kind::For(each) => [&each.over.collection, &each.value]
                .into_iter()
                .chain(&each.key)
                .chain(&each.condition)
                .collect(),
        }
    }
}

impl Step {
    pub fn index(&self) -> Option<&Expression> {
        if let Access::Index(index) = &self.access { Some(index) } else { None }
    }
}

impl Part {
    fn expressions(&self) -> Vec<&Expression> {
        let (head, bodies) = match self {
            Self::Literal(_) => return Vec::new(),
            Self::Interpolation(expression) => return vec![expression],
            Self::If(choice) => (&choice.0, &choice.1[..]),
            Self::For(each) => (&each.0.collection, std::slice::from_ref(&each.1)),
        };
        std::iter::once(head).chain(bodies.iter().flatten().flat_map(Self::expressions)).collect()
    }
}
