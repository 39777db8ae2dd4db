//! The native syntax to blocks and back, with no byte changed on the way.

use std::ops::Range;

use super::body::{Body, Member, Value};
use super::expression::Expression;
use super::tokens::{self, Kind, Token};
use crate::model::Name;

/// The top-level blocks of valid code, each with the range that it takes.
pub fn read(source: &str) -> Option<Vec<(Member, Range<usize>)>> {
    let tokens = tokens::of_code(source);
    let reader = Reader { source, tokens: &tokens };
    let members = reader.members(0..tokens.len(), Within::Block)?;
    Some(members.into_iter().map(|(member, own)| (member, reader.span(own))).collect())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Block,
    Object,
    List,
}

/// Ranges count tokens. It recurses as deep as the code nests, which was bounded when that was first read.
struct Reader<'r> {
    source: &'r str,
    tokens: &'r [Token<'r>],
}

impl Reader<'_> {
    fn span(&self, range: Range<usize>) -> Range<usize> {
        self.tokens[range.start].start..self.tokens[range.end - 1].end()
    }

    fn text(&self, span: Range<usize>) -> String {
        self.source[span].to_owned()
    }

    /// The tokens of a range, without those within brackets and strings.
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| self.tokens.get(index).map(|token| token.last + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&index| index < range.end)
    }

    fn members(&self, range: Range<usize>, within: Within) -> Option<Vec<(Member, Range<usize>)>> {
        let mut extents: Vec<Range<usize>> = Vec::new();
        let mut is_open = false;
        for index in self.outermost(range) {
            let token = &self.tokens[index];
            if token.is(",") || token.kind == Kind::Newline && within != Within::List {
                is_open = false;
            } else if !token.is_trivia() {
                match extents.last_mut() {
                    Some(extent) if is_open => extent.end = token.last + 1,
                    _ => extents.push(index..token.last + 1),
                }
                is_open = true;
            }
        }
        let is_loop = |first: &Range<usize>| within != Within::Block && self.tokens[first.start].is("for");
        if extents.first().is_some_and(is_loop) {
            return None;
        }
        extents.into_iter().map(|extent| Some((self.member(extent.clone(), within)?, extent))).collect()
    }

    fn member(&self, range: Range<usize>, within: Within) -> Option<Member> {
        if within == Within::List {
            return Some(Member { trail: String::new(), ..Member::new("", self.value(range)) });
        }
        let parts: Vec<usize> =
            self.outermost(range.clone()).filter(|&index| !self.tokens[index].is_trivia()).collect();
        let (mut key, mut labels) = (range.start, &parts[..0]);
        let (first, value) = match parts[1..] {
            [sign, first, ..] if self.tokens[sign].is("=") || self.tokens[sign].is(":") => {
                (first, self.value(first..range.end))
            }
            [label, brace] if self.tokens[key].is("dynamic") && within == Within::Block => {
                key = label;
                (brace, Value::Dynamic(self.body(brace, within)?))
            }
            [.., brace] if within == Within::Block => {
                labels = &parts[1..parts.len() - 1];
                (brace, Value::Block(self.body(brace, within)?))
            }
            _ => return None,
        };
        let name = self.name(key)?;
        let label = |&index: &usize| self.name(index).map_or_else(Name::default, |label| label.text.into());
        Some(Member {
            before_name: self.text(self.tokens[range.start].start..name.start),
            after_name: self.text(name.end()..self.tokens[first].start),
            labels: labels.iter().map(label).collect(),
            trail: String::new(),
            ..Member::new(name.text, value)
        })
    }

    /// The word at `index`, or the text of the plain string that starts there.
    fn name(&self, index: usize) -> Option<&Token<'_>> {
        match &self.tokens[index..=self.tokens[index].last] {
            [word] if word.kind == Kind::Word => Some(word),
            [quote, text, _] if quote.is("\"") => Some(text),
            _ => None,
        }
    }

    fn value(&self, range: Range<usize>) -> Value {
        let first = &self.tokens[range.start];
        let written_out = match first.text {
            _ if first.last + 1 != range.end => None,
            "{" => self.body(range.start, Within::Object).map(Value::Object),
            "[" => self.body(range.start, Within::List).map(Value::List),
            _ => None,
        };
        let expression =
            || Expression { start: Some(first.start), ..Expression::native(self.text(self.span(range))) };
        written_out.unwrap_or_else(|| expression().into())
    }

    fn body(&self, open: usize, within: Within) -> Option<Body> {
        let close = Some(self.tokens[open].last).filter(|&close| close > open)?;
        let mut body = Body::default();
        let mut previous = open;
        for (mut member, own) in self.members(open + 1..close, within)? {
            let [rest_of_line, apart, lead] = self.between(previous, own.start);
            *end_of(&mut body) = rest_of_line;
            (member.apart, member.lead, previous) = (apart, lead, own.end - 1);
            body.members.push(member);
        }
        let [rest_of_line, apart, lead] = self.between(previous, close);
        *end_of(&mut body) = rest_of_line;
        body.closing = apart + &lead;
        Some(body)
    }

    /// The text between two tokens: the rest of the first one's line, what follows down to the last blank line,
    /// and what is left.
    fn between(&self, first: usize, second: usize) -> [String; 3] {
        let (start, end) = (self.tokens[first].end(), self.tokens[second].start);
        let is_newline = |token: &Token| token.kind == Kind::Newline;
        let trivia = &self.tokens[first + 1..second];
        let line_end = trivia.iter().find(|token| is_newline(token)).map_or(end, Token::end);
        let blank = trivia.windows(2).rfind(|pair| pair.iter().all(is_newline));
        let blank_end = blank.map_or(line_end, |pair| pair[1].end());
        [start..line_end, line_end..blank_end, blank_end..end].map(|span| self.text(span))
    }
}

fn end_of(body: &mut Body) -> &mut String {
    body.members.last_mut().map_or(&mut body.opening, |last| &mut last.trail)
}

pub fn write(member: &Member, out: &mut String) {
    let Member { apart, lead, before_name, name, after_name, labels: _, value, trail } = member;
    out.extend([apart, lead, before_name, name.as_str(), after_name]);
    write_value(value, out);
    out.push_str(trail);
}

fn write_value(value: &Value, out: &mut String) {
    match value {
        Value::Expression(expression) => out.push_str(&expression.in_native_syntax()),
        Value::Object(body) | Value::Block(body) | Value::Dynamic(body) => write_body("{", body, "}", out),
        Value::List(items) => write_body("[", items, "]", out),
        Value::Concat(lists) => write_body("concat(", lists, ")", out),
        Value::For { variables, collection, item } => {
            // `fmt` takes `in (` for a call, and closes the gap.
            let has_parenthesis = collection.expression().is_some_and(|one| one.text.starts_with('('));
            out.extend(["[for ", variables, if has_parenthesis { " in" } else { " in " }]);
            write_value(collection, out);
            write_body(" : {", item, "}]", out);
        }
        Value::One(list) => {
            out.push_str("one(");
            write_value(list, out);
            out.push(')');
        }
    }
}

fn write_body(open: &str, body: &Body, close: &str, out: &mut String) {
    out.extend([open, &body.opening]);
    body.members.iter().for_each(|member| write(member, out));
    out.extend([&body.closing, close]);
}
