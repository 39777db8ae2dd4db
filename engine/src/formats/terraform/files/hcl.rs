//! Configuration in the native syntax.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::code::{Block, Code, GENERATOR, no_blocks, push_block};
use super::references::Collector;
use crate::documents::{Data, Form, Text, Tree, Unreadable, fitted};
use crate::formats::terraform::syntax::{self, Attribute, Expression, Kind, Parser, Structure, SyntaxError};
use crate::model::Name;

pub fn parse(text: &Text) -> Result<Code, Unreadable> {
    let mut code = Code::default();
    each_structure(text, |structure| match structure {
        Structure::Attribute(argument) => {
            let cause = "it is not Terraform configuration, which has only blocks at the top";
            Err(Unreadable::at(text.position(argument.start), cause))
        }
        Structure::Block(block) => {
            let lowered = lower_top_block(&block, text);
            Collector::new(&lowered, code.references_of(&lowered)).body(&block, text);
            code.blocks.push(lowered);
            Ok(())
        }
    })?;
    Ok(code)
}

/// Only one is held at a time.
pub fn each_structure(
    text: &Text,
    mut take: impl FnMut(Structure) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let mut parser = Parser::new(text.content).map_err(|error| explain(&error, text))?;
    while let Some(structure) = parser.next_structure().map_err(|error| explain(&error, text))? {
        take(structure)?;
    }
    Ok(())
}

pub fn parse_template(text: &Text) -> Result<Expression, Unreadable> {
    Expression::parse_template(text.content).map_err(|error| explain(&error, text))
}

fn explain(SyntaxError { offset, problem }: &SyntaxError, text: &Text) -> Unreadable {
    let column = text.content[..*offset].chars().rev().take_while(|&c| c != '\n').count() + 1;
    Unreadable::at(text.position(*offset), format!("it is not valid HCL: {problem} in column {column}"))
}

pub fn lower_top_block(block: &syntax::Block, text: &Text) -> Block {
    Block { kind: block.kind.clone(), labels: block.labels.clone(), body: lower_block(block, text) }
}

fn lower_block(block: &syntax::Block, text: &Text) -> Tree {
    let mut members = BTreeMap::<Name, Tree>::new();
    for Attribute { name, value, start } in &block.attributes {
        let data = match name.as_str() {
            // JSON has this reference as a string.
            "provider" if super::kind_of_block(&block.kind).is_some() && value.text().is_none() => {
                Data::Text(source(value, text).into())
            }
            // Only evaluation looks into these, and their source takes the least room.
            _ if block.kind == "locals" => unevaluated(value, text),
            _ => lower(value, text),
        };
        members.insert(name.clone(), Tree { form: Form::Argument, ..Tree::new(text.position(*start), data) });
    }
    for nested in &block.blocks {
        let (name, label, form, content) = match nested.generated() {
            Some((name, content)) => {
                let label = nested.attribute("labels").map(|_| "*");
                (name, label, Form::GeneratedBlocks, lower_generated(nested, content, text))
            }
            None => (
                &*nested.kind,
                nested.labels.first().map(Name::as_str),
                Form::Blocks,
                lower_block(nested, text),
            ),
        };
        let blocks = members.entry(name.into()).or_insert_with(|| no_blocks(content.at, label, form));
        push_block(blocks, label, form, content);
    }
    Tree::new(text.position(block.start), Data::Map(fitted(members.into_iter().collect())))
}

fn lower_generated(dynamic: &syntax::Block, content: &syntax::Block, text: &Text) -> Tree {
    let at = text.position(dynamic.start);
    let setting =
        |Attribute { name, value, .. }: &Attribute| (name.clone(), Tree::new(at, unevaluated(value, text)));
    let mut body = Tree { at, ..lower_block(content, text) };
    body.set(GENERATOR, Tree::new(at, Data::Map(dynamic.attributes.iter().map(setting).collect())));
    body
}

/// What is not written out is kept as its source, which is parsed again if it comes to be evaluated.
pub fn lower(expression: &Expression, text: &Text) -> Data {
    let placed = |at: &Expression, value| Tree::new(text.position(at.span.range().start), lower(value, text));
    match &expression.kind {
        Kind::Null => Data::Null,
        Kind::Bool(value) => Data::Bool(*value),
        Kind::Number(digits) => Data::Number(digits.clone()),
        Kind::Negated(negated) if let Kind::Number(digits) = &negated.kind => {
            Data::Number(format!("-{digits}").into())
        }
        Kind::Text(string) => Data::Text(string.clone()),
        Kind::Tuple(items) => Data::List(items.iter().map(|item| placed(item, item)).collect()),
        Kind::Object(written) => {
            let (mut members, mut seen) = (Vec::with_capacity(written.len()), HashSet::default());
            // In an object, the last of two equal keys wins.
            for (key, value) in written.iter().rev() {
                let Some(name) = key.text() else { return unevaluated(expression, text) };
                if seen.insert(name) {
                    members.push((name.into(), placed(key, value)));
                }
            }
            members.reverse();
            Data::Map(members)
        }
        _ => unevaluated(expression, text),
    }
}

pub fn unevaluated(expression: &Expression, text: &Text) -> Data {
    Data::Unknown(Some(source(expression, text).into()))
}

fn source<'t>(expression: &Expression, text: &Text<'t>) -> &'t str {
    &text.content[expression.span.range()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(source: &str) -> Option<String> {
        let read = || parse(&Text::new(source, 0)).err().map(|unreadable| unreadable.cause);
        let thread = std::thread::Builder::new().stack_size(crate::threads::STACK_BYTES);
        std::thread::scope(|scope| thread.spawn_scoped(scope, read).unwrap().join().unwrap())
    }

    fn local(expression: &str) -> String {
        format!("locals {{\n  a = {expression}\n}}\n")
    }

    #[test]
    fn comments_and_strings_do_not_nest() {
        let signs = "-+/([{".repeat(5000);
        assert_eq!(refusal(&format!("# {signs}\n{}", local(&format!("\"{signs}\"")))), None);
    }

    #[test]
    fn code_nests_up_to_the_documented_limit() {
        let lists = |depth| local(&format!("{}1{}", "[".repeat(depth), "]".repeat(depth)));
        // The block is the first level.
        assert_eq!(
            [refusal(&lists(199)), refusal(&local(&format!("1{}", " + 1".repeat(100_000))))],
            [None, None]
        );
        assert!(refusal(&lists(200)).unwrap().contains("at most 200 nested levels"));
        for opening in ["(", "!", "-", "f(", "{a=", "\"${", "a[", "a?b:", "[for a in ", "1||1&&1==1<1+1*("] {
            assert!(refusal(&local(&opening.repeat(100_000))).unwrap().contains("at most 200"), "{opening}");
        }
        assert!(
            refusal(&local(&format!("\"{}\"", "%{if a}".repeat(100_000)))).unwrap().contains("at most 200")
        );
    }

    #[test]
    fn an_error_names_its_place_and_quotes_nothing() {
        for (source, expected) in [
            ("a {\n  b = \"hush\n}\n", "expected a closing quote in column 12"),
            ("a {\n  b = 1\n  b = 2\n}\n", "an argument is set twice in column 3"),
            ("a {\n  b = [1 hush]\n}\n", "expected `]` in column 10"),
            ("a {\n  b = 1 hush\n}\n", "expected a new line in column 9"),
            ("a {\n  b = <<END\nhush\n}\n", "expected the marker that ends a heredoc in column 1"),
            ("a {\n", "expected `}` in column 1"),
        ] {
            assert_eq!(refusal(source).unwrap(), format!("it is not valid HCL: {expected}"));
        }
    }
}
