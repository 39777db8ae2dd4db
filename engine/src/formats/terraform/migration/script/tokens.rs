//! The native syntax as tokens. Only spaces lie between them, so no comment or line break is lost.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A name, or a run of digits.
    Word,
    Symbol,
    /// A bracket of any kind, or the start of an interpolation or a directive.
    Open,
    Close,
    /// The start of a string or a heredoc.
    Quote,
    Unquote,
    /// What a string holds besides its interpolations.
    Text,
    Comment,
    Newline,
}

pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: usize,
    /// The index of the token that closes this one, or else its own.
    pub last: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether it is this name, operator or bracket.
    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Text && self.text == text
    }

    pub fn is_trivia(&self) -> bool {
        matches!(self.kind, Kind::Comment | Kind::Newline)
    }
}

const OPERATORS: [&str; 7] = ["...", "==", "!=", "<=", ">=", "=>", "::"];

pub fn of_code(text: &str) -> Vec<Token<'_>> {
    scan(text, Mode::Code)
}

/// The tokens of a string in the JSON syntax.
pub fn of_template(text: &str) -> Vec<Token<'_>> {
    scan(text, Mode::Template)
}

#[derive(Clone, Copy)]
enum Mode<'t> {
    Code,
    Quoted,
    /// It ends with a line that holds this word.
    Heredoc(&'t str),
    Template,
}

fn scan<'t>(text: &'t str, outermost: Mode<'t>) -> Vec<Token<'t>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut open: Vec<(usize, Mode)> = Vec::new();
    let mut start = 0;
    loop {
        let mode = open.last().map_or(outermost, |&(_, mode)| mode);
        if let Mode::Code = mode {
            start = text.len() - text[start..].trim_start_matches([' ', '\t']).len();
        }
        let rest = &text[start..];
        let Some(first) = rest.chars().next() else { return tokens };
        let (kind, length) = match mode {
            Mode::Code => in_code(first, rest),
            _ => in_string(rest, mode, text[..start].ends_with('\n')),
        };
        let (index, text) = (tokens.len(), &rest[..length]);
        tokens.push(Token { kind, text, start, last: index });
        match kind {
            Kind::Open => open.push((index, Mode::Code)),
            Kind::Quote if text == "\"" => open.push((index, Mode::Quoted)),
            Kind::Quote => open.push((index, Mode::Heredoc(text.trim_start_matches(['<', '-']).trim_end()))),
            Kind::Close | Kind::Unquote => {
                if let Some((opener, _)) = open.pop() {
                    tokens[opener].last = index;
                }
            }
            _ => {}
        }
        start += length;
    }
}

fn in_code(first: char, rest: &str) -> (Kind, usize) {
    let line = || rest.lines().next().unwrap_or_default().len();
    let run = |is_part: fn(char) -> bool| rest.find(|c| !is_part(c)).unwrap_or(rest.len());
    match first {
        '\n' => (Kind::Newline, 1),
        '\r' if rest.starts_with("\r\n") => (Kind::Newline, 2),
        '#' => (Kind::Comment, line()),
        '/' if rest.starts_with("//") => (Kind::Comment, line()),
        '/' if rest.starts_with("/*") => {
            (Kind::Comment, rest[2..].find("*/").map_or(rest.len(), |at| at + 4))
        }
        '<' if rest.starts_with("<<") => (Kind::Quote, rest.find('\n').map_or(rest.len(), |at| at + 1)),
        '"' => (Kind::Quote, 1),
        '(' | '[' | '{' => (Kind::Open, 1),
        ')' | ']' | '}' => (Kind::Close, 1),
        '0'..='9' => (Kind::Word, run(|c| c.is_ascii_digit())),
        _ if first != '-' && is_in_name(first) => (Kind::Word, run(is_in_name)),
        _ => {
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(*operator));
            (Kind::Symbol, operator.map_or(first.len_utf8(), |operator| operator.len()))
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

fn in_string(rest: &str, mode: Mode, starts_line: bool) -> (Kind, usize) {
    if let Mode::Heredoc(marker) = mode
        && starts_line
        && let Some(line) = rest.lines().next().filter(|line| line.trim() == marker)
    {
        return (Kind::Unquote, line.len());
    }
    let mut length = 0;
    loop {
        length += match (&rest.as_bytes()[length..], mode) {
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
            ([b'\\', b'\\' | b'"', ..], Mode::Quoted) => 2,
            ([b'$' | b'%', b'{', ..], _) if length == 0 => return (Kind::Open, 2),
            ([b'"', ..], Mode::Quoted) if length == 0 => return (Kind::Unquote, 1),
            ([] | [b'$' | b'%', b'{', ..], _) | ([b'"', ..], Mode::Quoted) => return (Kind::Text, length),
            ([b'\n', ..], Mode::Heredoc(_)) => return (Kind::Text, length + 1),
            _ => 1,
        };
    }
}
