//! Blocks and attributes, and what lies between tokens.

use std::mem;

use foldhash::HashSet;

use super::{Attribute, Block, Expression, Span, Structure};
use crate::model::Name;

/// All that walks the tree recurses, so this bounds them too.
const MAX_DEPTH: usize = 200;

pub struct Parser<'s> {
    source: &'s str,
    pub(super) offset: usize,
    depth: usize,
    /// Within brackets a line break is a blank. Elsewhere it ends what stands before it.
    is_bracketed: bool,
}

/// It quotes nothing of the text, which may hold secrets.
#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("expected `{0}`")]
    ExpectedToken(&'static str),
    #[error("an argument is set twice")]
    Repeated,
    #[error("expected at most {MAX_DEPTH} nested levels")]
    TooDeep,
    #[error("expected less than 4 GiB")]
    TooLong,
}

pub(super) type Parsed<T> = Result<T, SyntaxError>;

impl<'s> Parser<'s> {
    pub fn new(source: &'s str) -> Parsed<Self> {
        let parser = Self { source, offset: 0, depth: 0, is_bracketed: false };
        if u32::try_from(source.len()).is_ok() { Ok(parser) } else { Err(parser.error(Problem::TooLong)) }
    }

    /// The next one at the top of the file, so that only one is held at a time.
    pub fn next_structure(&mut self) -> Parsed<Option<Structure>> {
        self.skip_lines();
        if self.rest().is_empty() { Ok(None) } else { self.structure().map(Some) }
    }

    pub(super) fn whole_expression(mut self) -> Parsed<Expression> {
        let expression = self.nested(true, Self::expression)?;
        self.skip_lines();
        if self.rest().is_empty() { Ok(expression) } else { self.expected("the end of the expression") }
    }

    fn structure(&mut self) -> Parsed<Structure> {
        let start = self.offset;
        let name = self.name("a block or an argument")?;
        let structure = if self.take("=") {
            Structure::Attribute(Attribute { name, value: self.expression()?, start })
        } else {
            Structure::Block(self.block(name, start)?)
        };
        let rest = self.peek();
        if rest.is_empty() || rest.starts_with(['\n', '}']) {
            Ok(structure)
        } else {
            self.expected("a new line")
        }
    }

    fn block(&mut self, kind: Name, start: usize) -> Parsed<Block> {
        let mut block = Block { kind, labels: Vec::new(), attributes: Vec::new(), blocks: Vec::new(), start };
        while !self.take("{") {
            let is_quoted = self.peek().starts_with('"');
            block.labels.push(if is_quoted { self.label()? } else { self.name("`=`, a label or `{`")? });
        }
        self.nested(false, |parser| parser.body(&mut block))?;
        let mut names = HashSet::default();
        if let Some(second) = block.attributes.iter().find(|attribute| !names.insert(&attribute.name)) {
            return Err(SyntaxError { offset: second.start, problem: Problem::Repeated });
        }
        Ok(block)
    }

    fn body(&mut self, block: &mut Block) -> Parsed<()> {
        loop {
            self.skip_lines();
            if self.rest().is_empty() || self.rest().starts_with('}') {
                return self.expect("}");
            }
            match self.structure()? {
                Structure::Attribute(attribute) => block.attributes.push(attribute),
                Structure::Block(nested) => block.blocks.push(nested),
            }
        }
    }

    fn label(&mut self) -> Parsed<Name> {
        match self.quoted()? {
            super::Kind::Text(label) => Ok(label),
            _ => self.expected("a label that is no template"),
        }
    }

    /// Parses one level further in.
    pub(super) fn nested<T>(
        &mut self,
        is_bracketed: bool,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(Problem::TooDeep));
        }
        let outer = mem::replace(&mut self.is_bracketed, is_bracketed);
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        self.is_bracketed = outer;
        parsed
    }

    /// The same, where no bracket opens.
    pub(super) fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nested(self.is_bracketed, parse)
    }

    pub(super) fn rest(&self) -> &'s str {
        &self.source[self.offset..]
    }

    /// The text from the next token on.
    pub(super) fn peek(&self) -> &'s str {
        after_blanks(self.rest(), self.is_bracketed)
    }

    /// Goes to the next token, and gives its offset.
    pub(super) fn skip_blanks(&mut self) -> usize {
        self.go_to(self.peek());
        self.offset
    }

    pub(super) fn skip_lines(&mut self) {
        self.go_to(after_blanks(self.rest(), true));
    }

    pub(super) fn go_to(&mut self, rest: &str) {
        self.offset = self.source.len() - rest.len();
    }

    pub(super) fn take(&mut self, token: &str) -> bool {
        self.peek().strip_prefix(token).map(|rest| self.go_to(rest)).is_some()
    }

    pub(super) fn take_word(&mut self, word: &str) -> bool {
        leading_name(self.peek()) == word && self.take(word)
    }

    pub(super) fn expect(&mut self, token: &'static str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { Err(self.error(Problem::ExpectedToken(token))) }
    }

    /// `what` is said to be expected if there is none.
    pub(super) fn name(&mut self, what: &'static str) -> Parsed<Name> {
        let name = leading_name(self.peek());
        if !name.is_empty() && self.take(name) { Ok(name.into()) } else { self.expected(what) }
    }

    pub(super) fn expected<T>(&self, what: &'static str) -> Parsed<T> {
        Err(self.error(Problem::Expected(what)))
    }

    fn error(&self, problem: Problem) -> SyntaxError {
        SyntaxError { offset: self.source.len() - self.peek().len(), problem }
    }

    pub(super) fn span_from(&self, start: usize) -> Span {
        // `new` has seen to it that offsets fit.
        Span { start: start as u32, end: self.offset as u32 }
    }
}

/// It is empty if the text starts with none.
pub(super) fn leading_name(text: &str) -> &str {
    if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return "";
    }
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').unwrap_or(text.len())]
}

pub(super) fn after_blanks(mut text: &str, skips_lines: bool) -> &str {
    loop {
        text = match text.as_bytes() {
            [b' ' | b'\t' | b'\r', ..] => &text[1..],
            [b'\n', ..] if skips_lines => &text[1..],
            [b'#', ..] | [b'/', b'/', ..] => &text[text.find('\n').unwrap_or(text.len())..],
            [b'/', b'*', ..] if let Some((_, after)) = text[2..].split_once("*/") => after,
            _ => return text,
        };
    }
}
