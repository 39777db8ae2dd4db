//! A dump cut into its blocks, each kept once. Large providers repeat the same nested blocks hundreds of times, and a
//! repeat can be recognised much faster than it can be parsed.

use std::io::Write;
use std::ops::Range;

use foldhash::HashMap;

/// Blocks that start alike for this long are tried as repeats of each other, the latest few of them.
const START_BYTES: usize = 96;
const MAX_TRIES: usize = 8;
/// What nests deeper is left to the parser, whose limit it may exceed.
const MAX_DEPTH: usize = 100;

/// JSON texts in which the value of a `block` may be the number of a piece. A piece refers only to earlier ones.
#[derive(Default)]
pub struct Pieces {
    text: String,
    ranges: Vec<Range<usize>>,
}

impl Pieces {
    /// What is left of the dump, and its pieces. Neither is known to be well formed, but all are if the dump is.
    pub fn cut(dump: &[u8]) -> Option<(String, Self)> {
        let mut cutter = Cutter { dump, ..Cutter::default() };
        cutter.scan()?;
        let pieces = Self { text: String::from_utf8(cutter.finished).ok()?, ranges: cutter.ranges };
        Some((String::from_utf8(cutter.unfinished).ok()?, pieces))
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    pub fn get(&self, number: usize) -> Option<&str> {
        self.text.get(self.ranges.get(number)?.clone())
    }
}

#[derive(Default)]
struct Cutter<'d> {
    dump: &'d [u8],
    at: usize,
    /// The dump is copied up to here.
    copied: usize,
    depth: usize,
    /// The greatest depth within the innermost open block.
    deepest: usize,
    open: Vec<Open>,
    /// The text of the dump's top, and then that of each open block.
    unfinished: Vec<u8>,
    finished: Vec<u8>,
    ranges: Vec<Range<usize>>,
    by_start: HashMap<&'d [u8], Vec<Known<'d>>>,
}

struct Open {
    in_dump: usize,
    in_unfinished: usize,
    depth: usize,
    deepest_before: usize,
}

#[derive(Clone, Copy)]
struct Known<'d> {
    text: &'d [u8],
    number: usize,
    height: usize,
}

impl<'d> Cutter<'d> {
    fn scan(&mut self) -> Option<()> {
        while let Some(&byte) = self.dump.get(self.at) {
            self.at += 1;
            match byte {
                b'"' => self.string()?,
                b'{' | b'[' => {
                    self.depth += 1;
                    self.deepest = self.deepest.max(self.depth);
                }
                b'}' | b']' => {
                    self.depth = self.depth.checked_sub(1)?;
                    if let Some(block) = self.open.pop_if(|block| block.depth == self.depth) {
                        self.close(&block);
                    }
                }
                _ => {}
            }
        }
        self.copy_up_to(self.at);
        (self.open.is_empty() && self.deepest <= MAX_DEPTH).then_some(())
    }

    /// Gives up where a number of the dump's own could pass for that of a piece.
    fn string(&mut self) -> Option<()> {
        let (start, mut has_escape) = (self.at, false);
        loop {
            self.at += self.dump.get(self.at..)?.iter().position(|&byte| byte == b'"' || byte == b'\\')? + 1;
            if self.dump[self.at - 1] == b'"' {
                break;
            }
            (self.at, has_escape) = (self.at + 1, true);
        }
        if !has_escape && self.dump[start..self.at - 1] != *b"block" {
            return Some(());
        }
        let Some(value) = after(b":", &self.dump[self.at..]).map(<[u8]>::trim_ascii_start) else {
            return Some(());
        };
        if value.first()?.is_ascii_digit() {
            return None;
        }
        // An attribute or a nested block may be called `block` too.
        let is_block =
            |members| after(b"\"attributes\"", members).or(after(b"\"block_types\"", members)).is_some();
        if !has_escape && after(b"{", value).is_some_and(is_block) {
            self.block(self.dump.len() - value.len());
        }
        Some(())
    }

    fn block(&mut self, start: usize) {
        self.copy_up_to(start);
        let mut tries = self.by_start.get(self.start_at(start)).into_iter().flatten().rev().take(MAX_TRIES);
        if let Some(&Known { text, number, height }) =
            tries.find(|known| self.dump[start..].starts_with(known.text))
        {
            self.deepest = self.deepest.max(self.depth + height);
            (self.at, self.copied) = (start + text.len(), start + text.len());
            self.refer_to(number);
        } else {
            let deepest_before = std::mem::replace(&mut self.deepest, self.depth);
            self.open.push(Open {
                in_dump: start,
                in_unfinished: self.unfinished.len(),
                depth: self.depth,
                deepest_before,
            });
        }
    }

    fn close(&mut self, block: &Open) {
        self.copy_up_to(self.at);
        let (number, start) = (self.ranges.len(), self.finished.len());
        self.finished.extend_from_slice(&self.unfinished[block.in_unfinished..]);
        self.unfinished.truncate(block.in_unfinished);
        self.ranges.push(start..self.finished.len());
        let known =
            Known { text: &self.dump[block.in_dump..self.at], number, height: self.deepest - block.depth };
        self.by_start.entry(self.start_at(block.in_dump)).or_default().push(known);
        self.deepest = self.deepest.max(block.deepest_before);
        self.refer_to(number);
    }

    fn start_at(&self, start: usize) -> &'d [u8] {
        &self.dump[start..self.dump.len().min(start + START_BYTES)]
    }

    fn copy_up_to(&mut self, end: usize) {
        self.unfinished.extend_from_slice(&self.dump[self.copied..end]);
        self.copied = end;
    }

    /// The space keeps it apart from whatever follows.
    fn refer_to(&mut self, number: usize) {
        write!(self.unfinished, "{number} ").expect("a vector takes all bytes");
    }
}

fn after<'t>(token: &[u8], text: &'t [u8]) -> Option<&'t [u8]> {
    text.trim_ascii_start().strip_prefix(token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_block_is_kept_once() {
        let inner = format!(r#"{{"attributes":{{"block":{{"type":"\"{}}}"}}}}}}"#, "x".repeat(START_BYTES));
        let dump =
            format!(r#"[{{"block": {{"block_types":{{"a":{{"block":{inner}}}}}}}}},{{"block":{inner}}}]"#);
        let (top, pieces) = Pieces::cut(dump.as_bytes()).unwrap();
        assert_eq!(top, r#"[{"block": 1 },{"block":0 }]"#);
        assert_eq!(
            [0, 1, 2].map(|number| pieces.get(number)),
            [Some(&*inner), Some(r#"{"block_types":{"a":{"block":0 }}}"#), None]
        );
    }

    #[test]
    fn what_could_be_misread_is_not_cut() {
        let nested = |inner: &str| format!(r#"{}{{"block":{inner}}}{}"#, "[".repeat(60), "]".repeat(60));
        let tall = format!(r#"{{"attributes":{}}}"#, nested("null"));
        let deep_repeat = format!(r#"[{{"block":{tall}}},{}]"#, nested(&tall));
        for dump in [
            r#"{"block": 0}"#,
            r#"{"\u0062lock":0}"#,
            r#"{"block":{"attributes":{}"#,
            r#"["a\"#,
            "]",
            &deep_repeat,
        ] {
            assert!(Pieces::cut(dump.as_bytes()).is_none(), "{dump}");
        }
    }
}
