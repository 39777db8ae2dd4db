//! One file's text, and its JSON or YAML as trees. No error here quotes the file, which may hold secrets.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::tree::{Position, Tree};
use super::{Unreadable, json, yaml};
use crate::budget::Budget;
use crate::read;

pub struct Text<'a> {
    pub content: &'a str,
    file: u32,
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> Text<'a> {
    pub fn new(content: &'a str, file: u32) -> Self {
        Self { content, file, line_starts: OnceCell::new() }
    }

    /// Its index among the files that are read.
    pub fn file(&self) -> usize {
        self.file as usize
    }

    pub fn line(&self, line: usize) -> Position {
        Position { file: self.file, line: u32::try_from(line).unwrap_or(u32::MAX) }
    }

    pub fn position(&self, offset: usize) -> Position {
        let starts =
            self.line_starts.get_or_init(|| self.content.match_indices('\n').map(|(at, _)| at + 1).collect());
        self.line(starts.partition_point(|&start| start <= offset) + 1)
    }

    pub fn is_json(&self) -> bool {
        read::opens_like_json(self.content)
    }

    /// The file as JSON, or else the one JSON object that a log holds.
    pub fn json(&self) -> Result<Tree, Unreadable> {
        json::parse(self).or_else(|error| {
            json::parse(&Text::new(&read::within_log(self.content).ok_or(error)?, self.file))
        })
    }

    /// The documents that are not empty.
    pub fn documents(&self, booleans: yaml::Booleans, budget: &Budget) -> Result<Vec<Tree>, Unreadable> {
        if self.is_json() { Ok(vec![json::parse(self)?]) } else { yaml::parse(self, booleans, budget) }
    }
}

impl Tree {
    /// The documents that a string holds, placed where they stand in its file.
    pub fn embedded_documents(
        &self,
        booleans: yaml::Booleans,
        budget: &Budget,
    ) -> Option<Result<Vec<Self>, Unreadable>> {
        fn shift(tree: &mut Tree, lines: u32) {
            tree.at.line = tree.at.line.saturating_add(lines);
            tree.children_mut().for_each(|child| shift(child, lines));
        }

        let mut documents = Text::new(self.text()?, self.at.file).documents(booleans, budget);
        for document in documents.iter_mut().flatten() {
            shift(document, self.start_of_text().line.saturating_sub(1));
        }
        Some(documents)
    }

    /// A string of several lines starts below its key.
    pub fn start_of_text(&self) -> Position {
        let is_block = self.text().is_some_and(|text| text.contains('\n'));
        Position { line: self.at.line.saturating_add(is_block.into()), ..self.at }
    }
}

/// Unpacks and decodes a file.
pub fn decode<'b>(bytes: &'b [u8], budget: &Budget) -> Result<Cow<'b, str>, Unreadable> {
    let text = read::ensure_wanted(budget).and_then(|()| match read::decompress(bytes, budget.limits)? {
        Cow::Borrowed(bytes) => read::decode(bytes),
        Cow::Owned(bytes) => Ok(read::decode(&bytes)?.into_owned().into()),
    });
    text.map_err(|error| Unreadable::new(error.to_string()))
}
