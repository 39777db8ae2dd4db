//! JSON to a tree and back, keeping the order of keys and the digits of numbers.

use std::fmt::Write;

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::Unreadable;
use super::source::Text;
use super::tree::{Data, Position, Tree, fitted, repeated_key};
use crate::read::Excess;

const MAX_DEPTH: usize = 512;

/// JSON as people keep it in config files: with comments and trailing commas, and no other liberty.
const OPTIONS: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &Text) -> Result<Tree, Unreadable> {
    let mut parser = Parser { text, scanner: Scanner::new(text.content, &OPTIONS), offset: 0, line: 1 };
    let first = parser.next()?.ok_or_else(|| Unreadable::new("the file is empty"))?;
    let tree = Tree::new(parser.position(), parser.value(first, 0)?);
    match parser.next()? {
        None => Ok(tree),
        Some(_) => Err(parser.fault(&ParseErrorKind::MultipleRootJsonValues)),
    }
}

/// Builds a tree straight from the tokens. The library's own syntax tree would take twice the memory beside it.
struct Parser<'t> {
    text: &'t Text<'t>,
    scanner: Scanner<'t>,
    /// Where the latest token starts.
    offset: usize,
    line: usize,
}

impl<'t> Parser<'t> {
    /// The next token that is no comment.
    fn next(&mut self) -> Result<Option<Token<'t>>, Unreadable> {
        loop {
            let token = self.scanner.scan();
            let start =
                token.as_ref().map_or_else(|error| error.range().start, |_| self.scanner.token_start());
            let passed = &self.text.content.as_bytes()[self.offset..start];
            self.line += passed.iter().filter(|&&byte| byte == b'\n').count();
            self.offset = start;
            match token {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                token => return token.map_err(|error| self.fault(error.kind())),
            }
        }
    }

    /// The same, within a list or an object.
    fn next_within(&mut self, closing: &Token) -> Result<Token<'t>, Unreadable> {
        self.next()?.ok_or_else(|| {
            self.fault(match closing {
                Token::CloseBracket => &ParseErrorKind::UnterminatedArray,
                _ => &ParseErrorKind::UnterminatedObject,
            })
        })
    }

    fn value(&mut self, first: Token<'t>, depth: usize) -> Result<Data, Unreadable> {
        match first {
            Token::Null => Ok(Data::Null),
            Token::Boolean(value) => Ok(Data::Bool(value)),
            Token::Number(digits) => Ok(Data::Number(digits.into())),
            Token::String(text) => Ok(Data::Text(text.into())),
            Token::OpenBracket | Token::OpenBrace if depth == MAX_DEPTH => {
                Err(Unreadable::at(self.position(), Excess::Depth(MAX_DEPTH).to_string()))
            }
            Token::OpenBracket => self.list(depth + 1),
            Token::OpenBrace => self.object(depth + 1),
            Token::Word(_) => Err(self.fault(&ParseErrorKind::UnexpectedWord)),
            _ => Err(self.fault(&ParseErrorKind::UnexpectedToken)),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Data, Unreadable> {
        let item = |parser: &mut Self, first| Ok(Tree::new(parser.position(), parser.value(first, depth)?));
        self.entries(&Token::CloseBracket, item).map(Data::List)
    }

    fn object(&mut self, depth: usize) -> Result<Data, Unreadable> {
        let members = self.entries(&Token::CloseBrace, |parser, first| {
            let (at, Token::String(name)) = (parser.position(), first) else {
                return Err(parser.fault(&ParseErrorKind::ExpectedStringObjectProperty));
            };
            if parser.next_within(&Token::CloseBrace)? != Token::Colon {
                return Err(parser.fault(&ParseErrorKind::ExpectedColonAfterObjectKey));
            }
            let first = parser.next_within(&Token::CloseBrace)?;
            Ok((name.into(), Tree::new(at, parser.value(first, depth)?)))
        })?;
        match repeated_key(&members) {
            Some(second) => Err(Unreadable::at(second.at, Unreadable::REPEATED_KEY)),
            None => Ok(Data::Map(members)),
        }
    }

    /// All up to `closing`, with commas between. `entry` is given the first token of each.
    fn entries<T>(
        &mut self,
        closing: &Token,
        entry: impl Fn(&mut Self, Token<'t>) -> Result<T, Unreadable>,
    ) -> Result<Vec<T>, Unreadable> {
        let mut entries = Vec::new();
        let mut token = self.next_within(closing)?;
        while token != *closing {
            entries.push(entry(self, token)?);
            token = match self.next_within(closing)? {
                Token::Comma => self.next_within(closing)?,
                last if last == *closing => last,
                _ => return Err(self.fault(&ParseErrorKind::ExpectedComma)),
            };
        }
        Ok(fitted(entries))
    }

    fn position(&self) -> Position {
        self.text.line(self.line)
    }

    fn fault(&self, kind: &ParseErrorKind) -> Unreadable {
        let column = self.text.content[..self.offset].chars().rev().take_while(|&c| c != '\n').count() + 1;
        let cause = kind.to_string().to_lowercase();
        Unreadable::at(self.position(), format!("it is not valid JSON: {cause} in column {column}"))
    }
}

/// Writes a tree in the layout of the text that it was read from.
pub fn write_like(tree: &Tree, original: &str) -> String {
    let second_line = original.trim().split_once('\n').map(|(_, rest)| rest);
    let mut writer = Writer {
        out: String::with_capacity(original.len()),
        indent: second_line.map(|rest| &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()]),
        newline: if original.contains("\r\n") { "\r\n" } else { "\n" },
        escapes_markup: !original.contains(['<', '>', '&']),
    };
    writer.value(tree, 0);
    writer.out + &original[original.trim_end().len()..]
}

struct Writer<'a> {
    out: String,
    /// With none, all goes on one line.
    indent: Option<&'a str>,
    newline: &'a str,
    /// Go's encoder does, and so Terraform.
    escapes_markup: bool,
}

impl Writer<'_> {
    fn value(&mut self, tree: &Tree, depth: usize) {
        match &tree.data {
            Data::Null | Data::Unknown(_) => self.out.push_str("null"),
            Data::Bool(value) => self.out.push_str(if *value { "true" } else { "false" }),
            Data::Number(digits) => self.out.push_str(digits),
            Data::Text(text) => self.string(text),
            Data::List(items) => self.entries(['[', ']'], items.iter().map(|item| (None, item)), depth),
            Data::Map(members) => self.entries(
                ['{', '}'],
                members.iter().map(|(name, member)| (Some(name.as_str()), member)),
                depth,
            ),
        }
    }

    fn entries<'t>(
        &mut self,
        [open, close]: [char; 2],
        entries: impl ExactSizeIterator<Item = (Option<&'t str>, &'t Tree)>,
        depth: usize,
    ) {
        let count = entries.len();
        self.out.push(open);
        for (index, (name, value)) in entries.enumerate() {
            self.break_line(depth + 1);
            if let Some(name) = name {
                self.string(name);
                self.out.push_str(if self.indent.is_some() { ": " } else { ":" });
            }
            self.value(value, depth + 1);
            if index + 1 < count { self.out.push(',') } else { self.break_line(depth) }
        }
        self.out.push(close);
    }

    fn break_line(&mut self, depth: usize) {
        if let Some(indent) = self.indent {
            self.out.push_str(self.newline);
            self.out.extend(std::iter::repeat_n(indent, depth));
        }
    }

    fn string(&mut self, text: &str) {
        for c in serde_json::Value::from(text).to_string().chars() {
            match c {
                '<' | '>' | '&' | '\u{2028}' | '\u{2029}' if self.escapes_markup => {
                    _ = write!(self.out, "\\u{:04x}", u32::from(c));
                }
                _ => self.out.push(c),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_read_is_written_back_the_same() {
        for original in [
            "{\"z\":1.10,\"a\":[123456789012345678901234567890,{}],\"s\":\"\\u003cé\\n\"}\n",
            "{\r\n\t\"z\": [],\r\n\t\"a\": [\r\n\t\t1e400,\r\n\t\t\"<\"\r\n\t]\r\n}",
        ] {
            let tree = parse(&Text::new(original, 0)).ok().unwrap();
            assert_eq!(write_like(&tree, original), original);
        }
    }

    #[test]
    fn comments_and_trailing_commas_are_taken_and_lines_are_kept() {
        let tree = parse(&Text::new("// é\n{\"a\":\n [1, /*\n*/ 2,],}", 0)).ok().unwrap();
        assert_eq!(tree.to_value(), serde_json::json!({"a": [1, 2]}));
        let lines =
            [&tree, &tree.members()[0].1].into_iter().chain(tree.items_at("a")).map(|one| one.at.line);
        assert_eq!(Vec::from_iter(lines), [2, 2, 3, 4]);
    }

    #[test]
    fn a_fault_has_its_cause_and_its_place() {
        for (damaged, line, cause) in [
            ("[1\n 2]", 2, "expected comma in column 2"),
            ("[1,,]", 1, "unexpected token in column 4"),
            ("[1}", 1, "expected comma in column 3"),
            ("{\"é\": [\n", 2, "unterminated array in column 1"),
            ("{\"é\" 1}", 1, "expected colon after the string or word in object property in column 6"),
            ("{a: 1}", 1, "expected string for object property in column 2"),
            ("{}\n{}", 2, "more than one json value in column 1"),
            ("[\n'a']", 2, "single-quoted strings are not allowed in column 1"),
            ("{\"b\": 1,\n\"b\": 2}", 2, Unreadable::REPEATED_KEY),
        ] {
            let fault = parse(&Text::new(damaged, 0)).err().unwrap();
            assert!(fault.line == Some(line) && fault.cause.ends_with(cause), "{damaged}: {fault:?}");
        }
    }
}
