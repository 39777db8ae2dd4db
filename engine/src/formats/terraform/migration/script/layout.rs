//! Indents and aligns code as `tofu fmt` and `terraform fmt` do. The other spaces within a line stay as they are.

use std::ops::Range;

use super::tokens::{self, Kind, Token};

const STANDARD_INDENT: &str = "  ";

/// Lays an edited block out in the manner of its `original`.
pub fn like(original: &str, edited: &str) -> String {
    let is_formatted = laid_out(original, STANDARD_INDENT, true) == original;
    if is_formatted {
        laid_out(edited, STANDARD_INDENT, true)
    } else if edited.lines().count() == original.lines().count() {
        edited.to_owned()
    } else {
        let indents = original.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
        laid_out(
            edited,
            indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or(STANDARD_INDENT),
            false,
        )
    }
}

/// A line in the cells that are aligned with those of its neighbours.
struct Line<'t> {
    text: String,
    /// From its `=`, unless the value goes on below.
    value: Option<&'t str>,
    comment: Option<&'t str>,
    ending: &'t str,
}

fn laid_out(code: &str, indent: &str, aligns: bool) -> String {
    let all = tokens::of_code(code);
    let text = |tokens: &[Token]| &code[extent(tokens)];
    let mut levels = Levels::default();
    let mut lines = Vec::new();
    for line in all.split_inclusive(|token| token.kind == Kind::Newline) {
        let (line, ending) = split_last_if(line, Kind::Newline);
        let (lead, comment) =
            if aligns && line.len() > 1 { split_last_if(line, Kind::Comment) } else { (line, None) };
        let sign = lead.iter().position(|token| token.is("="));
        let sign = sign.filter(|&sign| aligns && sign > 0 && opened(&lead[sign..]) == 0);
        let (lead, value) = lead.split_at(sign.unwrap_or(lead.len()));

        let heredoc = lead.iter().position(|token| token.kind == Kind::Quote && token.text != "\"");
        let depth = levels.enter(opened(&lead[..heredoc.unwrap_or(lead.len())]));
        lines.push(Line {
            text: if lead.is_empty() { String::new() } else { indent.repeat(depth) + text(lead) },
            value: sign.map(|_| text(value)),
            comment,
            ending: ending.unwrap_or_default(),
        });
    }
    align(&mut lines, |line| line.value);
    align(&mut lines, |line| line.comment);
    lines.iter().flat_map(|line| [line.text.as_str(), line.ending]).collect()
}

fn extent(tokens: &[Token]) -> Range<usize> {
    tokens.first().map_or(0, |first| first.start)..tokens.last().map_or(0, Token::end)
}

fn split_last_if<'a, 't>(tokens: &'a [Token<'t>], kind: Kind) -> (&'a [Token<'t>], Option<&'t str>) {
    match tokens.split_last() {
        Some((last, rest)) if last.kind == kind && !last.text.starts_with("/*") => (rest, Some(last.text)),
        _ => (tokens, None),
    }
}

/// How many more brackets are opened than closed.
fn opened(tokens: &[Token]) -> isize {
    tokens
        .iter()
        .map(|token| isize::from(token.kind == Kind::Open) - isize::from(token.kind == Kind::Close))
        .sum()
}

/// For each level of indentation, the brackets that are still open.
#[derive(Default)]
struct Levels(Vec<isize>);

impl Levels {
    /// The depth of the next line. However many brackets one line opens, they make one level.
    fn enter(&mut self, mut opened: isize) -> usize {
        if opened > 0 {
            self.0.push(opened);
            return self.0.len() - 1;
        }
        while opened < 0
            && let Some(level) = self.0.pop()
        {
            opened += level;
        }
        if opened > 0 {
            self.0.push(opened);
        }
        self.0.len()
    }
}

/// Appends a cell, in one column for each run of lines that have it.
fn align<'t>(lines: &mut [Line<'t>], cell: fn(&Line<'t>) -> Option<&'t str>) {
    let width = |line: &Line| line.text.chars().count();
    for run in lines.chunk_by_mut(|a, b| cell(a).is_some() && cell(b).is_some()) {
        let column = run.iter().map(width).max().unwrap_or(0) + 1;
        for line in run {
            if let Some(cell) = cell(line) {
                line.text += &(" ".repeat(column - width(line)) + cell);
            }
        }
    }
}
