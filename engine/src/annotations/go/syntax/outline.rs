//! Cuts a file into its declarations without parsing them. Most of a provider calls an API, and is never needed.

use std::ops::Range;

/// The words, literals, line ends and single marks of some text, without its comments.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// Passes over all up to the bracket that closes the one just taken, and gives that.
    fn close(&mut self) -> Option<&'a str> {
        let mut depth = 1_usize;
        loop {
            let matters =
                |byte| matches!(byte, b'(' | b'[' | b'{' | b')' | b']' | b'}' | b'"' | b'\'' | b'`' | b'/');
            self.offset += self.text.as_bytes()[self.offset..]
                .iter()
                .copied()
                .position(matters)
                .unwrap_or(self.text.len() - self.offset);
            match self.next()? {
                "(" | "[" | "{" => depth += 1,
                closing @ (")" | "]" | "}") if depth == 1 => return Some(closing),
                ")" | "]" | "}" => depth -= 1,
                _ => {}
            }
        }
    }

    /// Passes over the signature and the body that follow `func`. The result is none for a function's type.
    fn body(&mut self) -> Option<Range<usize>> {
        let mut last = "";
        loop {
            let token = self.next()?;
            let start = self.offset - token.len();
            match token {
                "{" if !["struct", "interface"].contains(&last) => {
                    return self.close().map(|_| start..self.offset);
                }
                "(" | "[" | "{" => _ = self.close()?,
                "\n" | "," | ";" | ")" | "]" | "}" => return None,
                _ => {}
            }
            last = token;
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let rest = &self.text[self.offset..];
            let run =
                |is_part: fn(u8) -> bool| rest.bytes().position(|byte| !is_part(byte)).unwrap_or(rest.len());
            let through = |start: usize, end: &str| {
                rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len())
            };
            let (length, is_token) = match rest.as_bytes() {
                [] => return None,
                [b' ' | b'\t' | b'\r', ..] => (run(|byte| matches!(byte, b' ' | b'\t' | b'\r')), false),
                [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), false),
                [b'/', b'*', ..] => (through(2, "*/"), false),
                [b'`', ..] => (through(1, "`"), true),
                [b'"' | b'\'', ..] => (quoted_length(rest.as_bytes()), true),
                [first, ..] if is_word_byte(*first) => (run(is_word_byte), true),
                _ => (1, true),
            };
            self.offset += length;
            if is_token {
                return Some(&rest[..length]);
            }
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn is_word(token: &str) -> bool {
    token.bytes().next().is_some_and(is_word_byte)
}

fn quoted_length(bytes: &[u8]) -> usize {
    let mut is_escaped = false;
    let mut ends = |&byte: &u8| {
        let is_end = byte == b'\n' || byte == bytes[0] && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    };
    bytes[1..].iter().position(&mut ends).map_or(bytes.len(), |at| at + 2)
}

/// The pieces between the semicolons, written or implied, that stand outside all brackets.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut tokens = Tokens::new(text);
    std::iter::from_fn(move || {
        let first = tokens.find(|token| !["\n", ";"].contains(token))?;
        let start = tokens.offset - first.len();
        let (mut last, mut end) = (first, tokens.offset);
        while let Some(token) = tokens.next() {
            last = match token {
                "(" | "[" | "{" => tokens.close().unwrap_or(token),
                ";" => break,
                "\n" if is_word(last) || last.ends_with([')', ']', '}', '"', '\'', '`']) => break,
                "\n" => continue,
                _ => token,
            };
            end = tokens.offset;
        }
        Some(&text[start..end])
    })
}

/// Where the body stands in what follows the `func` of a declaration.
pub fn function_body(rest: &str) -> Option<Range<usize>> {
    Tokens::new(rest).body()
}

/// Where the bodies stand of the functions that are the values of fields, as a resource's operations are.
pub fn bodies_in_fields(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut last, mut bodies) = (Tokens::new(text), "", Vec::new());
    while let Some(token) = tokens.next() {
        if (last, token) == (":", "func") {
            bodies.extend(tokens.body());
        }
        last = token;
    }
    bodies
}

/// A declaration's keyword, and what follows, less the parentheses of a group.
pub fn keyword_and_specs(declaration: &str) -> (&str, &str) {
    let mut tokens = Tokens::new(declaration);
    let keyword = tokens.next().unwrap_or_default();
    let rest = &declaration[tokens.offset..];
    if keyword != "func" && tokens.next() == Some("(") {
        let group = &declaration[tokens.offset..];
        return (keyword, group.strip_suffix(')').unwrap_or(group));
    }
    (keyword, rest)
}

/// The names with which a spec opens, as `a, b` in `a, b int`.
pub fn names(spec: &str) -> impl Iterator<Item = &str> {
    let mut tokens = Tokens::new(spec).filter(|token| *token != "\n");
    std::iter::successors(tokens.next(), move |_| if tokens.next()? == "," { tokens.next() } else { None })
}

/// The type of a function's receiver, which may be empty, and its name. `rest` follows `func`.
pub fn function_name(rest: &str) -> Option<(&str, &str)> {
    let mut tokens = Tokens::new(rest);
    match tokens.next()? {
        "(" => {
            let before_generics = tokens.clone().take_while(|token| !["[", ")"].contains(token));
            let receiver = before_generics.filter(|token| is_word(token)).last()?;
            tokens.find(|token| *token == ")")?;
            Some((receiver, tokens.next()?))
        }
        name => Some(("", name)),
    }
}

/// Whether a file's `//go:build` line, if it has one, lets it into a plain build for Linux.
pub fn is_built(text: &str) -> bool {
    let mut header = text.lines().take_while(|line| !line.starts_with("package "));
    let Some(condition) = header.find_map(|line| line.strip_prefix("//go:build ")) else { return true };
    let is_set = |tag: &str| ["linux", "unix", "amd64", "gc"].contains(&tag) || tag.starts_with("go1.");
    let holds = |term: &str| {
        let term = term.trim_matches([' ', '(', ')']);
        is_set(term.trim_start_matches(['!', '('])) != term.starts_with('!')
    };
    condition.split("||").any(|all| all.split("&&").all(holds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_literals_and_comments_end_nothing() {
        let text = "package p // }\nvar a = \"}\\\"\" +\n `\n)` /* ( */\n\nfunc (r *T[K]) f() {\n_ = '}'\n}; type B int";
        let pieces: Vec<&str> = pieces(text).collect();
        assert_eq!(
            pieces[1..],
            ["var a = \"}\\\"\" +\n `\n)`", "func (r *T[K]) f() {\n_ = '}'\n}", "type B int"]
        );
        assert_eq!(function_name(keyword_and_specs(pieces[2]).1), Some(("T", "f")));
    }
}
