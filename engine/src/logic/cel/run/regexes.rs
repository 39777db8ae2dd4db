//! The functions that take a regular expression. Each expression is compiled once.

use std::cell::OnceCell;

use foldhash::HashMap;
use regex_automata::meta::Regex;

use super::value::Val;
use super::{Ran, Stop, strings};
use crate::budget::MIB;
use crate::logic::cel::pattern;
use crate::logic::pattern_size::PatternSize;

/// A rule may take its expressions from the document, so there can be any number.
const MAX_KEPT: usize = 256;
const MAX_KEPT_BYTES: usize = 64 * MIB;

#[derive(Default)]
pub struct Regexes {
    known: HashMap<String, (PatternSize, OnceCell<Ran<Regex>>)>,
    bytes: usize,
}

impl Regexes {
    pub fn call(&mut self, function: &str, args: &[Val]) -> Ran {
        let [Val::String(text), Val::String(regex), rest @ ..] = args else { return Err(Stop::Unmatched) };
        let most = match (function, rest) {
            ("matches", []) => return Ok(self.get(regex)?.is_match(&**text).into()),
            ("find", []) => {
                return Ok(self.get(regex)?.find(&**text).map_or("", |found| &text[found.range()]).into());
            }
            ("findAll", []) => usize::MAX,
            ("findAll", &[Val::Int(most)]) => strings::limit(most),
            _ => return Err(Stop::Unmatched),
        };
        Ok(self.get(regex)?.find_iter(&**text).take(most).map(|found| &text[found.range()]).collect())
    }

    pub fn size(&mut self, regex: &str) -> PatternSize {
        self.entry(regex).0
    }

    pub fn get(&mut self, regex: &str) -> Ran<&Regex> {
        let compile = || match pattern::refusal(regex) {
            Some(_) => Err(Stop::Fails),
            None => pattern::compile(regex).ok_or(Stop::Unknown),
        };
        self.entry(regex).1.get_or_init(compile).as_ref().map_err(|stop| *stop)
    }

    fn entry(&mut self, regex: &str) -> &(PatternSize, OnceCell<Ran<Regex>>) {
        if self.known.len() > MAX_KEPT || self.bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        self.known.entry(regex.to_owned()).or_insert_with(|| {
            let size = PatternSize::of(regex);
            self.bytes += size.bytes();
            (size, OnceCell::new())
        })
    }
}
