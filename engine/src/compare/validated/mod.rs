//! Pairs shapes that have exact terms. What looks like a break here is only a suspicion, until `proof` settles it.

mod conditions;
mod guarded;
mod loosened;
mod objects;
mod variants;

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

pub use guarded::{Route, Step};
pub use objects::objects;

use self::conditions::{conditions, retyped};
use self::objects::{is_closed, report_gone};
use self::variants::{Variant, Variants};
use super::sighting::{Clue, Sighting, Suspicion};
use super::walk::Walk;
use crate::model::{Field, Kind, Node, Path, Segment, Term};
use crate::rules::{Listing, Retyping, Tag, TypeChanged};

/// Lists are compared where they stand, down to this depth. Deeper ones may be recursive, and are left to the explorer.
const MAX_INLINE_DEPTH: usize = 6;

/// Compares everything that may stand at one place.
pub fn positions<'a>(walk: &mut Walk<'a>, old: Node<'a>, new: Node<'a>, path: &Path) {
    if path.len() > MAX_INLINE_DEPTH {
        return walk.descend(path, old, new, new);
    }
    let (olds, news) = (old.alternatives(), new.alternatives());
    let kept: HashSet<_> = news.iter().map(|after| after.digest()).collect();
    let candidates = Variants::new(&olds, &news);
    let remaining = LazyCell::new(|| Remaining::of(new));
    let (mut continued, mut is_any_lost) = (HashMap::default(), false);
    walk.spend(olds.len() + candidates.size());
    for (place, before) in olds.iter().copied().enumerate().filter(|(_, one)| !kept.contains(one.digest())) {
        let variant = Variant::new(before);
        let rivals = candidates.open_to(&variant);
        if !walk.spend(variant.size() * (1 + rivals.len())) {
            return;
        }
        let partner = candidates.partner(&variant, place, rivals);
        match partner {
            Some(after) => _ = continued.entry(after.id).or_insert(before),
            None => is_any_lost = true,
        }
        match partner {
            Some(after) if after.is_object() => walk.descend(path, before, after, new),
            Some(after) => {
                conditions(walk, (before, old), (after, new), path);
                loosened::enum_values(walk, before, after, path);
                if let (Kind::List(old_item), Kind::List(new_item)) = (before.kind(), after.kind()) {
                    walk.values(before.at(*old_item), after.at(*new_item), &path.child(Segment::Items));
                }
            }
            None if before.is_object() && candidates.has_objects() => {
                variant_dropped(walk, before, candidates.tag_against(&variant), &remaining, path)
            }
            None => {
                let change = retyped(old, new).suspecting(Suspicion::of(before, [new]));
                walk.report(
                    path,
                    if new.innermost().1.is_object() { change.clue(Clue::Opened) } else { change },
                );
            }
        }
    }
    // Where a type was lost, what took its place is part of that change.
    if !is_any_lost {
        let is_further = |after: &Node| match continued.get(&after.id) {
            Some(&before) => loosened::is_broader(before, *after),
            None => candidates.is_new(*after),
        };
        for further in news.into_iter().filter(is_further) {
            loosened::alternative(walk, old, new, further, path);
        }
    }
}

/// All that the new version allows where a variant was dropped.
struct Remaining<'a> {
    node: Node<'a>,
    keys: HashSet<&'a str>,
    refuses_other_keys: bool,
}

impl<'a> Remaining<'a> {
    fn of(node: Node<'a>) -> Self {
        let refuses_other_keys = node.alternatives().iter().all(|one| !one.is_object() || is_closed(*one));
        Self { node, keys: node.declared_keys(), refuses_other_keys }
    }
}

/// Each key that no remaining variant declares is removed. If there is none, the variant itself is the loss.
fn variant_dropped<'a>(
    walk: &mut Walk<'a>,
    variant: Node<'a>,
    tag: Option<(&Field, Node)>,
    remaining: &Remaining,
    path: &Path,
) {
    let suspicion = Suspicion::of(variant, [remaining.node]);
    let lost: Vec<&Field> =
        variant.fields().iter().filter(|field| !remaining.keys.contains(field.name.as_str())).collect();
    for field in &lost {
        let with_key = Suspicion { above: 1, with_key: Some(&field.name), ..suspicion.clone() };
        report_gone(walk, field, variant, remaining.refuses_other_keys.then_some(with_key), path);
    }
    if lost.is_empty() {
        let tag = tag.map(|(field, tag)| match tag.term() {
            Term::Values(values) => Tag::Constant { field: field.name.clone(), value: Listing::of(values) },
            pattern => Tag::Condition { field: field.name.clone(), condition: pattern.to_string() },
        });
        let dropped = Sighting::of(TypeChanged::from(Retyping::VariantsDropped(tag)));
        walk.report(path, dropped.suspecting(suspicion));
    }
}
