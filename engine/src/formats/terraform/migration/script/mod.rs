//! A file of configuration that can be edited, in either syntax. What is not edited is written back as it was.

mod body;
mod expression;
mod json;
mod layout;
mod native;
mod tokens;

use std::ops::Range;

pub use body::{Body, COMMENT, Member, Value, comments_in};
pub use expression::{Chain, Expression, Piece};

use crate::documents::{self, Text, Tree};

pub struct Script<'s> {
    text: &'s Text<'s>,
    syntax: Syntax,
    /// The top-level blocks that were read, each with its line.
    pub blocks: Vec<(Member, u32)>,
    /// Those to write after them.
    pub added: Vec<Member>,
}

enum Syntax {
    /// The range of each block.
    Native(Vec<Range<usize>>),
    Json {
        document: Tree,
        strings: json::Reader,
    },
}

impl<'s> Script<'s> {
    /// `text` has been read as code before.
    pub fn read(text: &'s Text<'s>) -> Option<Self> {
        let mut blocks = Vec::new();
        let syntax = if text.is_json() {
            let (mut document, mut strings) = (documents::json::parse(text).ok()?, json::Reader::default());
            json::retain_blocks(&mut document, &mut |kind, labels, body| {
                blocks.push((strings.block(kind, labels, body), body.at.line));
                true
            });
            Syntax::Json { document, strings }
        } else {
            let (members, ranges): (Vec<_>, Vec<_>) = native::read(text.content)?.into_iter().unzip();
            blocks
                .extend(members.into_iter().zip(ranges.iter().map(|range| text.position(range.start).line)));
            Syntax::Native(ranges)
        };
        Some(Self { text, syntax, blocks, added: Vec::new() })
    }

    pub fn is_json(&self) -> bool {
        matches!(self.syntax, Syntax::Json { .. })
    }

    /// The text in which its expressions have their places.
    pub fn source(&self) -> &str {
        match &self.syntax {
            Syntax::Native(_) => self.text.content,
            Syntax::Json { strings, .. } => &strings.source,
        }
    }

    /// The line of the file for a place in `source`.
    pub fn line(&self, offset: usize) -> u32 {
        let Syntax::Json { strings, .. } = &self.syntax else { return self.text.position(offset).line };
        let started = &strings.lines[..strings.lines.partition_point(|&(start, _)| start <= offset)];
        started.last().map_or(1, |&(_, line)| line)
    }

    /// Replaces ranges of `source` within expressions. It can be done once.
    pub fn patch(&mut self, mut pieces: Vec<Piece>) {
        pieces.sort_by_key(|(range, _)| (range.start, range.end));
        let first_from = |offset: usize| pieces.partition_point(|(range, _)| range.start < offset);
        for (block, _) in &mut self.blocks {
            block.value.visit(&mut |expression| {
                if let Some(start) = expression.start.take() {
                    // A piece may add to its very end.
                    let beyond = start + expression.text.len() + 1;
                    expression.patch(&pieces[first_from(start)..first_from(beyond)], start);
                }
            });
        }
    }

    /// The result is none if nothing was edited.
    pub fn write(self) -> Option<String> {
        let original = self.text.content;
        let blocks = self.blocks.into_iter().map(|(block, _)| block);
        match self.syntax {
            Syntax::Native(ranges) => Some(write_native(original, blocks.zip(ranges), &self.added))
                .filter(|edited| edited != original),
            Syntax::Json { document, .. } => write_json(document, blocks, self.added)
                .map(|edited| documents::json::write_like(&edited, original)),
        }
    }
}

fn write_native(
    original: &str,
    blocks: impl Iterator<Item = (Member, Range<usize>)>,
    added: &[Member],
) -> String {
    let has_carriage_returns =
        original.split_inclusive('\n').all(|line| line.ends_with("\r\n") || !line.ends_with('\n'))
            && original.contains('\n');
    let with_line_endings = |text: String| {
        if has_carriage_returns { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    };
    let text_of = |block: &Member, before: &str| {
        let mut text = String::new();
        native::write(block, &mut text);
        if text == before { text } else { with_line_endings(layout::like(before, &text)) }
    };
    let (mut out, mut done) = (String::with_capacity(original.len()), 0);
    for (block, range) in blocks {
        out += &original[done..range.start];
        done = range.end;
        out += &text_of(&block, &original[range]);
    }
    out += &original[done..];
    for block in added {
        out += &with_line_endings(if out.ends_with('\n') { "\n" } else { "\n\n" }.into());
        out += &text_of(block, "");
    }
    out
}

fn write_json(
    mut document: Tree,
    mut blocks: impl Iterator<Item = Member>,
    added: Vec<Member>,
) -> Option<Tree> {
    let (mut relabelled, mut is_edited) = (Vec::new(), !added.is_empty());
    json::retain_blocks(&mut document, &mut |kind, labels, body| {
        let Some(block) = blocks.next() else { return true };
        if block.labels != labels {
            relabelled.push(block);
            is_edited = true;
            return false;
        }
        let before = json::write(&json::Reader::default().block(kind, labels, body).value);
        let after = json::write(&block.value);
        if before.to_value() != after.to_value() {
            (*body, is_edited) = (after, true);
        }
        true
    });
    relabelled.iter().chain(&added).for_each(|block| json::add_block(&mut document, block));
    is_edited.then_some(document)
}
