//! The native syntax with its comments and layout, for a migration to edit.

use std::borrow::Cow;

use hcl_edit::Span;
use hcl_edit::expr::ObjectKey;
use hcl_edit::parser::Error as ParseError;
use hcl_edit::structure::{Block as HclBlock, Body};

use crate::documents::{Position, Text, Unreadable};

/// The parser bounds its own recursion, at 64 levels and 128 operators in a chain.
pub fn parse_body(text: &Text) -> Result<Body, Unreadable> {
    let mut source = Cow::Borrowed(text.content);
    // HCL lets an object repeat a key, and the parser does not. So each repeat gets another initial, which moves no span.
    let mut initials = 'A'..='Z';
    loop {
        let error = match hcl_edit::parser::parse_body(&source) {
            Ok(body) => return Ok(body),
            Err(error) => error,
        };
        let Some((offset, initial)) = repeated_key(&error, &source).zip(initials.next()) else {
            return Err(explain(&error, text));
        };
        source.to_mut().replace_range(offset..=offset, &initial.to_string());
    }
}

/// Where the first letter of the key stands, if the error is that an object has it twice.
fn repeated_key(error: &ParseError, source: &str) -> Option<usize> {
    let start = error.location().offset();
    let offset = start + usize::from(source.get(start..)?.starts_with('"'));
    let is_letter = source.as_bytes().get(offset).is_some_and(u8::is_ascii_alphanumeric);
    (is_letter && error.message().contains("redefined object key")).then_some(offset)
}

fn explain(error: &ParseError, text: &Text) -> Unreadable {
    let (line, column) = (error.location().line(), error.location().column());
    Unreadable::at(text.line(line), format!("it is not valid HCL: {} in column {column}", error.message()))
}

pub fn position(node: &impl Span, text: &Text) -> Position {
    text.position(node.span().map_or(0, |span| span.start))
}

/// The name that a `dynamic` block generates, and the body of each generated block.
pub fn generated(block: &HclBlock) -> Option<(&str, &HclBlock)> {
    if !block.has_ident("dynamic") {
        return None;
    }
    Some((block.labels.first()?.as_str(), block.body.get_blocks("content").next()?))
}

pub fn key_name(key: &ObjectKey) -> Option<&str> {
    match key {
        ObjectKey::Ident(name) => Some(name.as_str()),
        ObjectKey::Expression(name) => name.as_str(),
    }
}
