//! YAML in block style as indented lines, so that a key can move with its comments and nothing else changes.

use std::fmt;
use std::ops::Range;

use super::gap_list::GapList;
use crate::model::{Name, Segment};

const USUAL_INDENT: usize = 2;

pub struct Outline {
    lines: GapList<Line>,
    newline: &'static str,
    ends_with_newline: bool,
}

#[derive(Clone)]
struct Line {
    indent: usize,
    /// The dash of a list's item is a line of its own, and what follows it another.
    text: Name,
    /// In the original text, if it comes from there.
    number: Option<u32>,
    /// The next line is printed right after it.
    is_joined: bool,
}

impl Line {
    fn is_remark(&self) -> bool {
        self.text.trim().is_empty() || self.text.starts_with('#')
    }

    fn is_dash(&self) -> bool {
        self.text.trim_end() == "-"
    }

    /// The items of a list may be indented no further than its key, and still lie within it.
    fn level(&self) -> usize {
        2 * self.indent + usize::from(self.is_dash())
    }

    /// Its key with any quotes, and all that follows the colon.
    fn entry(&self) -> Option<(&str, &str)> {
        let mut colons = self.text.match_indices(':').map(|(at, _)| (&self.text[..at], &self.text[at + 1..]));
        colons.find(|(_, rest)| rest.is_empty() || rest.starts_with([' ', '\t']))
    }

    fn is(&self, segment: &Segment) -> bool {
        match segment.name() {
            Some(name) => {
                !self.is_remark()
                    && self.entry().is_some_and(|(key, _)| key.trim_end().trim_matches(['"', '\'']) == name)
            }
            None => self.is_dash(),
        }
    }

    /// With room for keys below it, unless it holds a value of its own.
    fn opened(&self) -> Option<Self> {
        let (key, rest) = self.entry()?;
        let (value, comment) = rest.split_at(rest.find(" #").unwrap_or(rest.len()));
        match value.trim() {
            "" => Some(self.clone()),
            "{}" | "~" | "null" => Some(Self { text: format!("{key}:{comment}").into(), ..*self }),
            _ => None,
        }
    }
}

impl Outline {
    pub fn new(text: &str) -> Self {
        let mut lines = Vec::new();
        for (whole, number) in text.lines().zip(1..) {
            let mut rest = whole.trim_start_matches(' ');
            let mut push = |rest: &str, length: usize| {
                let (indent, is_joined) = (whole.len() - rest.len(), length < rest.len());
                lines.push(Line { indent, text: rest[..length].into(), number: Some(number), is_joined });
            };
            while let Some(item) = rest
                .strip_prefix("- ")
                .map(|item| item.trim_start_matches(' '))
                .filter(|item| !item.is_empty())
            {
                push(rest, rest.len() - item.len());
                rest = item;
            }
            push(rest, rest.len());
        }
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { lines: GapList::new(lines), newline, ends_with_newline: text.ends_with('\n') }
    }

    /// Keeps what `edit` does only if it succeeds, and says whether it did.
    pub fn attempt(&mut self, edit: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let is_made = edit(self).is_some();
        if is_made {
            self.lines.commit()
        } else {
            self.lines.roll_back()
        }
        is_made
    }

    /// Moves the key that stood on line `number`, or with no target, drops it. Parents that are left empty go too.
    ///
    /// Both paths start at the same map. With no result the layout does not allow it, and the `attempt` must fail.
    pub fn relocate(&mut self, number: u32, from: &[Segment], to: Option<&[Segment]>) -> Option<()> {
        let shared =
            to.map_or(0, |to| from.iter().zip(to).take_while(|(a, b)| a == b).count().min(from.len() - 1));
        let (up, down) = (&from[shared..], to.map(|to| &to[shared..]));
        let own = self.lines.seek(|line| line.number == Some(number) && !line.is_dash())?;
        // From the key itself outwards.
        let chain: Vec<usize> =
            std::iter::successors(Some(own), |&line| self.parent(line)).take(up.len()).collect();
        if chain.len() < up.len()
            || !chain.iter().zip(up.iter().rev()).all(|(&line, segment)| self.lines[line].is(segment))
        {
            return None;
        }
        let top = *chain.last()?;
        let is_emptied =
            |pair: &&[usize]| !self.lines[pair[1]].is_dash() && self.children(pair[1]).len() == 1;
        let outermost = chain[chain.windows(2).take_while(is_emptied).count()];
        let step = match chain[..] {
            [own, parent, ..] => self.lines[own].indent - self.lines[parent].indent,
            _ => USUAL_INDENT,
        };

        let (removed, kept) = (self.span(outermost), own..self.end(own));
        // The comments of the parents that go stay with the key.
        let comments =
            removed.clone().filter(|line| !kept.contains(line) && self.lines[*line].text.starts_with('#'));
        let indent = self.lines[own].indent;
        let mut moved: Vec<Line> = comments.map(|line| Line { indent, ..self.lines[line].clone() }).collect();
        let key = moved.len();
        moved.extend(kept.map(|line| self.lines[line].clone()));
        let Some(down) = down else {
            self.lines.replace(removed, Vec::new());
            return Some(());
        };

        let names: Vec<&str> = down.iter().map(Segment::name).collect::<Option<_>>()?;
        let (last, parents) = names.split_last()?;
        let (written, rest) = moved[key].entry()?;
        let quote = &written[..usize::from(written.starts_with(['"', '\'']))];
        moved[key].text = format!(
            "{quote}{}{quote}:{rest}",
            if quote.is_empty() { spelled(last) } else { (*last).to_owned() }
        )
        .into();

        let (mut siblings, mut depth) = (self.siblings(top), self.lines[top].indent);
        let mut place =
            if outermost == top { removed.start..removed.start } else { self.end(top)..self.end(top) };
        let mut created = Vec::new();
        for name in parents {
            match siblings.iter().copied().find(|&line| self.lines[line].is(&Segment::field(name))) {
                Some(line) => {
                    self.lines.replace(line..line + 1, vec![self.lines[line].opened()?]);
                    siblings = self.children(line);
                    depth = siblings.first().map_or(depth + step, |&first| self.lines[first].indent);
                    place = self.end(line)..self.end(line);
                }
                None => {
                    created.push(Line {
                        indent: depth,
                        text: format!("{}:", spelled(name)).into(),
                        number: None,
                        is_joined: false,
                    });
                    (siblings, depth) = (Vec::new(), depth + step);
                }
            }
        }
        // It can only hold an empty value.
        if let Some(line) = siblings.into_iter().find(|&line| self.lines[line].is(&Segment::field(last))) {
            place = line..self.end(line);
        }
        for line in moved.iter_mut().filter(|line| !line.text.is_empty()) {
            line.indent = (line.indent + depth).saturating_sub(indent);
        }
        created.extend(moved);
        if place.start >= removed.end {
            self.lines.replace(place, created);
            self.lines.replace(removed, Vec::new());
        } else if place.end <= removed.start {
            self.lines.replace(removed, Vec::new());
            self.lines.replace(place, created);
        } else {
            return None;
        }
        Some(())
    }

    fn parent(&self, line: usize) -> Option<usize> {
        let level = self.lines[line].level();
        (0..line).rfind(|&above| !self.lines[above].is_remark() && self.lines[above].level() < level)
    }

    /// The line after the last that lies within `line`.
    fn end(&self, line: usize) -> usize {
        let own = &self.lines[line];
        let is_within = |other: &Line| other.is_remark() || other.level() > own.level();
        let within = (line + 1..self.lines.len()).take_while(|&other| is_within(&self.lines[other]));
        let is_part =
            |other: &Line| !other.is_remark() || other.text.starts_with('#') && other.indent > own.indent;
        within.filter(|&other| is_part(&self.lines[other])).last().unwrap_or(line) + 1
    }

    /// With the comments right above it. Those that open the file are about the file.
    fn span(&self, line: usize) -> Range<usize> {
        let is_own = |above: &Line| above.text.starts_with('#') && above.indent == self.lines[line].indent;
        let start = (0..line).rfind(|&above| !is_own(&self.lines[above])).map_or(0, |other| other + 1);
        (if start == 0 { line } else { start })..self.end(line)
    }

    fn children(&self, line: usize) -> Vec<usize> {
        let first = (line + 1..self.end(line)).find(|&below| !self.lines[below].is_remark());
        first.map_or_else(Vec::new, |first| self.siblings(first))
    }

    /// With `line` itself.
    fn siblings(&self, line: usize) -> Vec<usize> {
        let level = self.lines[line].level();
        let is_outside = |other: &Line| {
            !other.is_remark()
                && (other.level() < level || other.indent == 0 && other.text.starts_with("---"))
        };
        let start = (0..line).rfind(|&above| is_outside(&self.lines[above])).map_or(0, |outside| outside + 1);
        let within = (start..self.lines.len()).take_while(|&other| !is_outside(&self.lines[other]));
        within.filter(|&other| !self.lines[other].is_remark() && self.lines[other].level() == level).collect()
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut continues = false;
        for (index, line) in self.lines.iter().enumerate() {
            if !continues {
                write!(f, "{}{}", if index == 0 { "" } else { self.newline }, " ".repeat(line.indent))?;
            }
            f.write_str(&line.text)?;
            continues = line.is_joined;
        }
        f.write_str(if self.ends_with_newline { self.newline } else { "" })
    }
}

/// A new key, in quotes unless it is plainly a name.
fn spelled(name: &str) -> String {
    let is_plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Path;

    fn moved(text: &str, line: u32, from: &str, to: &str) -> Option<String> {
        let (from, to): (Path, Path) = (from.parse().unwrap(), to.parse().unwrap());
        let mut outline = Outline::new(text);
        outline.relocate(line, &from, Some(&to)).map(|()| outline.to_string())
    }

    #[test]
    fn a_key_moves_with_its_comments_and_its_spelling() {
        for (before, line, from, to, after) in [
            ("# top\n'a': 1 # why\r\nz: 2", 2, "a", "b", "# top\r\n'b': 1 # why\r\nz: 2"),
            (
                "x: 0\n# why\na: |\n  # t\n\n  u\nz: 2\n",
                3,
                "a",
                "b.c",
                "x: 0\nb:\n  # why\n  c: |\n    # t\n\n    u\nz: 2\n",
            ),
            ("b: {} # none\na:\n    k:\n    - '1'\n", 3, "a.k", "b.k", "b: # none\n    k:\n    - '1'\n"),
            ("a:\n  k: 1\n  j: 2\nb:\n   i: 3\n", 2, "a.k", "b.k", "a:\n  j: 2\nb:\n   i: 3\n   k: 1\n"),
            ("l:\n- a: 1\n  z: 2\n", 2, "l[0].a", "l[0].b.c", "l:\n- b:\n    c: 1\n  z: 2\n"),
            ("b:\n  x: 1\n---\na: 1\n", 4, "a", "b.a", "b:\n  x: 1\n---\nb:\n  a: 1\n"),
        ] {
            assert_eq!(moved(before, line, from, to).as_deref(), Some(after));
        }
    }

    #[test]
    fn flow_style_and_anchored_targets_are_left_alone() {
        assert_eq!(moved("a: {k: 1}\n", 1, "a.k", "b.k"), None);
        assert_eq!(moved("a: 1\nb: &shared\n  k: 1\n", 1, "a", "b.a"), None);
    }
}
