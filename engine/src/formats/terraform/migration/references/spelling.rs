//! How one reference is spelled for the new version, so that it gives what it gave before.

use std::ops::Range;

use super::Reference;
use crate::apply::impact::Resolution;
use crate::documents::{Accessor, Operator};
use crate::formats::terraform::migration::route::{Route, item_of, translated};
use crate::formats::terraform::migration::script::Piece;
use crate::model::{Kind, Node, Path, Segment};

pub struct Spelling {
    pub pieces: Vec<Piece>,
    /// The way that it goes afterwards.
    pub path: Path,
}

/// The result is none if it takes a person. `source` is the text in which its accesses have their spans.
pub fn of(reference: &Reference, route: &Route, source: &str) -> Option<Spelling> {
    let accesses = &reference.accesses[..];
    let fields = Resolution::of(route.old, accesses).fields;
    let old_path = |count: usize| Path::of_names(fields[..count].iter().map(|(_, name)| name.as_str()));
    let new_path = |count| translated(&old_path(count), route.moves.iter().map(|one| (&one.from, &one.to)));
    let end = new_path(fields.len());
    let mut speller =
        Speller { reference, source, spelling: Spelling { pieces: Vec::new(), path: Path::ROOT } };
    if !fields.is_empty() && route.was(&old_path(fields.len())).is_none() {
        // It is written for the new version, or for neither.
        return Some(speller.spelling);
    }

    // The first access, and the first name of `end`, that are not accounted for.
    let (mut first, mut reached) = (fields.first().map_or(0, |&(index, _)| index), 0);
    for (count, &(last, _)) in (1..).zip(&fields) {
        let path = new_path(count);
        // A parent that the value has left is spelled anew together with it.
        if count < fields.len() && !(end.starts_with(&path) && path.len() < end.len() && path.len() > reached)
        {
            continue;
        }
        let (was, is) = (route.was(&old_path(count))?, route.is(&path)?);
        let names = is.path.split_after(reached).1;
        let parents = (reached + 1..path.len()).map(|depth| route.is(&path[..depth].into()));
        if !parents.into_iter().all(|parent| parent.is_some_and(|parent| can_be_entered(parent.node))) {
            return None;
        }
        let next = fields.get(count).map_or(accesses.len(), |&(index, _)| index);
        speller.name(first..last + 1, names.iter().map(first_item).collect())?;
        speller.picks(last, next, was.node, is.node)?;
        (first, reached) = (next, path.len());
    }
    Some(speller.spelling)
}

fn can_be_entered(parent: Node) -> bool {
    matches!(parent.kind(), Kind::Object(_) | Kind::List(_))
}

fn first_item(segment: &Segment) -> Segment {
    segment.name().map_or(Segment::Index(0), Segment::field)
}

struct Speller<'s> {
    reference: &'s Reference<'s>,
    source: &'s str,
    spelling: Spelling,
}

impl Speller<'_> {
    /// Has some accesses, of which the last is a name, go along `path`.
    fn name(&mut self, range: Range<usize>, path: Path) -> Option<()> {
        self.spelling.path = self.spelling.path.join(&path);
        let accesses = &self.reference.accesses[range.clone()];
        let is_single = |access: &Accessor| {
            access.key.as_ref().is_some_and(|key| matches!(key, Segment::Field(_) | Segment::Index(0)))
        };
        if matches!((accesses, &path[..]), ([access], [name]) if access.key.as_ref() == Some(name)) {
            return Some(());
        } else if !accesses.iter().all(is_single) {
            return None;
        } else if range.end <= self.reference.borrowed {
            return Some(());
        }
        let spans: Vec<_> = accesses.iter().map(|access| access.span.clone()).collect::<Option<_>>()?;
        let span = spans.first()?.start..spans.last()?.end;
        let has_index = path.contains(&Segment::Index(0));
        if has_index && self.follows_legacy_splat(span.start)
            || spans.windows(2).any(|pair| pair[0].end > pair[1].start)
        {
            return None;
        }
        let written = self.source.get(span.clone())?;
        if written.contains(')') {
            return None;
        }
        let dot = if written.starts_with(['.', '[']) { "." } else { "" };
        self.spelling.pieces.push((span, format!("{dot}{path}")));
        Some(())
    }

    /// Adapts the accesses between the one at `name` and the next attribute to a list that came or went.
    fn picks(&mut self, name: usize, next: usize, was: Node, is: Node) -> Option<()> {
        let Reference { accesses, borrowed, is_ignored, .. } = self.reference;
        let picks = accesses[name + 1..next].iter().map(|pick| pick.key.clone().unwrap_or(Segment::Items));
        let mut picks: Vec<Segment> = picks.collect();
        let collections = |node: Node| node.innermost().0;
        let is_whole = name + 1 == accesses.len();
        if collections(was) == collections(is) || name < *borrowed || is_whole && *is_ignored {
            self.spelling.path = self.spelling.path.join(&picks);
            return Some(());
        }
        let end = accesses[name].span.as_ref()?.end;
        let adjacent =
            accesses.get(name + 1).filter(|next| next.span.as_ref().is_some_and(|span| span.start == end));
        let is_unwrapped =
            item_of(was).is_some_and(|item| collections(item).is_empty()) && collections(is).is_empty();
        let is_wrapped = was.is_object() && matches!(*is.kind(), Kind::List(item) if is.at(item).is_object());
        let piece = match adjacent {
            _ if !is_unwrapped && !is_wrapped => return None,
            // A splat takes a single value for a list of one.
            Some(next) if next.operator == Operator::Splat => None,
            _ if self.follows_legacy_splat(end) => return None,
            Some(next) if is_unwrapped && next.key == Some(Segment::Index(0)) => {
                picks.remove(0);
                Some((next.span.clone()?, ""))
            }
            Some(next) if is_wrapped && next.operator == Operator::Dot => {
                picks.insert(0, Segment::Index(0));
                Some((end..end, "[0]"))
            }
            None if is_unwrapped && is_whole => {
                picks.push(Segment::Items);
                Some((end..end, "[*]"))
            }
            // It is picked from by a function or through brackets, and the whole is a reference of its own.
            None if is_unwrapped => None,
            _ => return None,
        };
        self.spelling.path = self.spelling.path.join(&picks);
        self.spelling.pieces.extend(piece.map(|(span, text)| (span, text.to_owned())));
        Some(())
    }

    /// After `.*`, an index picks from the results and not from each attribute.
    fn follows_legacy_splat(&self, offset: usize) -> bool {
        let before = self.source.get(..offset).unwrap_or_default();
        before.trim_end_matches(|c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.')).ends_with(".*")
    }
}
