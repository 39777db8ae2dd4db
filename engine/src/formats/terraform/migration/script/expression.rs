//! An expression that is not taken apart, and the references within it.

use std::ops::Range;

use super::tokens::{self, Kind, Token};
use crate::documents::{Accessor, Data, Operator};
use crate::model::Segment;

#[derive(Clone, PartialEq)]
pub struct Expression {
    pub text: String,
    pub notation: Notation,
    /// Where it starts in its script's source, unless a migration wrote it.
    pub start: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Native,
    /// What a string in JSON holds.
    Template,
    /// The native syntax within a string in JSON, as in `depends_on`.
    Bare,
}

/// A replacement of some text.
pub type Piece = (Range<usize>, String);

/// A variable and the accesses that follow it.
pub type Chain = Vec<Accessor>;

impl Expression {
    pub fn native(text: impl Into<String>) -> Self {
        Self { text: text.into(), notation: Notation::Native, start: None }
    }

    pub fn bare(text: impl Into<String>) -> Self {
        Self { notation: Notation::Bare, ..Self::native(text) }
    }

    pub fn string(value: &str) -> Self {
        Self { notation: Notation::Template, ..Self::native(value.replace("${", "$${").replace("%{", "%%{")) }
    }

    fn tokens(&self) -> Vec<Token<'_>> {
        match self.notation {
            Notation::Template => tokens::of_template(&self.text),
            Notation::Native | Notation::Bare => tokens::of_code(&self.text),
        }
    }

    pub fn in_native_syntax(&self) -> String {
        if self.notation != Notation::Template {
            return self.text.clone();
        }
        let tokens = self.tokens();
        if tokens.first().is_some_and(|first| first.is("${") && first.last + 1 == tokens.len())
            && let Some(inner) = self.text[2..].strip_suffix('}')
        {
            return inner.trim_matches('~').trim().to_owned();
        }
        let (mut quoted, mut next) = (String::from('"'), 0);
        while let Some(token) = tokens.get(next) {
            match token.kind {
                Kind::Text => token.text.chars().for_each(|c| push_escaped(c, &mut quoted)),
                _ => quoted += &self.text[token.start..tokens[token.last].end()],
            }
            next = token.last + 1;
        }
        quoted + "\""
    }

    /// The same, fit to stand beside an operator.
    pub fn as_operand(&self) -> String {
        let text = self.in_native_syntax();
        let tokens = tokens::of_code(&text);
        let mut outermost = std::iter::successors(tokens.first(), |token| tokens.get(token.last + 1));
        let is_operation =
            outermost.any(|token| token.kind == Kind::Symbol && !token.is(".") && !token.is("::"));
        if is_operation { format!("({text})") } else { text }
    }

    /// Its value, if that is written out. Escapes in a string stay as they are.
    pub fn data(&self) -> Data {
        let text = self.in_native_syntax();
        let tokens = tokens::of_code(&text);
        match (text.as_str(), tokens.as_slice()) {
            ("null", _) => Data::Null,
            ("true", _) => Data::Bool(true),
            ("false", _) => Data::Bool(false),
            ("\"\"", _) => Data::Text("".into()),
            (_, [quote, inner, _]) if quote.is("\"") => Data::Text(inner.text.into()),
            _ if text.parse::<serde_json::Number>().is_ok() => Data::Number(text.as_str().into()),
            _ => Data::Unknown(None),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data(), Data::Null)
    }

    pub fn is_literal(&self) -> bool {
        !matches!(self.data(), Data::Unknown(_))
    }

    pub fn is_heredoc(&self) -> bool {
        self.notation == Notation::Native && self.text.starts_with("<<")
    }

    /// Whether its form shows that it is not null: it is a literal, a template with some text, or a `for`.
    pub fn is_never_null(&self) -> bool {
        let text = self.in_native_syntax();
        let tokens = tokens::of_code(&text);
        let is_one_piece = tokens.first().is_some_and(|first| first.last + 1 == tokens.len());
        match tokens.as_slice() {
            _ if self.is_literal() => !self.is_null(),
            [quote, inner, ..] if quote.is("\"") => {
                is_one_piece && (inner.kind == Kind::Text || inner.last + 2 < tokens.len())
            }
            [bracket, ..] => is_one_piece && (bracket.is("[") || bracket.is("{")),
            [] => false,
        }
    }

    /// Its references, with spans that count from `offset`.
    pub fn chains(&self, offset: usize) -> Vec<Chain> {
        let tokens = self.tokens();
        let is_variable = |&index: &usize| {
            let is_member = index > 0 && [".", "::"].iter().any(|sign| tokens[index - 1].is(sign));
            let is_key_or_function = tokens.get(index + 1).is_some_and(|next| next.is("=") || next.is("("));
            tokens[index].kind == Kind::Word && !is_member && !is_key_or_function
        };
        let chain = |first: usize| {
            let written =
                |from: usize, to: usize| Some(offset + tokens[from].start..offset + tokens[to].end());
            let key = Some(Segment::field(tokens[first].text));
            let mut chain = vec![Accessor { key, operator: Operator::Dot, span: written(first, first) }];
            let mut next = first + 1;
            while let Some((key, operator, last)) = access(&tokens, next) {
                chain.push(Accessor { key, operator, span: written(next, last) });
                next = last + 1;
            }
            chain
        };
        (0..tokens.len()).filter(is_variable).map(chain).collect()
    }

    /// `pieces` are in order, and their ranges count from `offset`.
    pub fn patch(&mut self, pieces: &[Piece], offset: usize) {
        let (mut patched, mut done) = (String::new(), 0);
        for (range, text) in pieces {
            // One piece of text may be found twice, as part of two references.
            if let Some(kept) = self.text.get(done..range.start - offset)
                && self.text.is_char_boundary(range.end - offset)
            {
                patched.extend([kept, text]);
                done = range.end - offset;
            }
        }
        self.text = patched + &self.text[done..];
    }
}

/// The access that starts at a token, and the index of its last one.
fn access(tokens: &[Token], first: usize) -> Option<(Option<Segment>, Operator, usize)> {
    let number = |token: &Token| token.text.parse().ok().map(Segment::Index);
    match tokens.get(first..)? {
        [dot, star, ..] if dot.is(".") && star.is("*") => Some((None, Operator::Splat, first + 1)),
        [dot, word, ..] if dot.is(".") && word.kind == Kind::Word => Some(match number(word) {
            Some(index) => (Some(index), Operator::Index, first + 1),
            None => (Some(Segment::field(word.text)), Operator::Dot, first + 1),
        }),
        [bracket, ..] if bracket.is("[") => Some(match tokens.get(first + 1..bracket.last)? {
            [star] if star.is("*") => (None, Operator::Splat, bracket.last),
            [word] => (number(word), Operator::Index, bracket.last),
            [quote, name, _] if quote.is("\"") => {
                (Some(Segment::field(name.text)), Operator::Index, bracket.last)
            }
            _ => (None, Operator::Index, bracket.last),
        }),
        _ => None,
    }
}

fn push_escaped(c: char, quoted: &mut String) {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
        _ if c.is_control() => *quoted += &format!("\\u{:04x}", u32::from(c)),
        _ => quoted.push(c),
    }
}
