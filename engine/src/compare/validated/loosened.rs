//! What a value may now be that it could not be before. It is reported only if the search finds such a value.

use foldhash::HashSet;

use super::conditions::{demand, is_same_sort};
use super::objects::is_closed;
use crate::compare::sighting::{Gain, Sighting, Suspicion};
use crate::compare::walk::{Walk, missing_from};
use crate::model::{Kind, Node, Path, Scalar, Term};
use crate::rules::{ConstraintLoosened, EnumWidened, Listing};

/// Reports each condition of `before` that `after` lacks, unless another finding tells of it.
pub fn conditions<'a>(walk: &mut Walk<'a>, before: Node<'a>, after: Node<'a>, path: &Path) {
    let (earlier, later) = (before.conditions(), after.conditions());
    let arrived = without(&later, &earlier);
    for lost in without(&earlier, &later).into_iter().filter(|&lost| is_news(lost, before, after)) {
        if !walk.spend(arrived.len()) {
            return;
        }
        let successors: Vec<Node> = arrived.iter().copied().filter(|&new| is_same_sort(new, lost)).collect();
        let loosened = ConstraintLoosened::Condition {
            before: demand(lost),
            after: successors.first().map(|&new| demand(new)),
        };
        let sighting = Sighting::of(loosened);
        if let Term::Transition { .. } = lost.term() {
            // No single value shows what a rule about edits allows.
            if successors.is_empty() {
                walk.report(path, sighting);
            }
            continue;
        }
        let successors = successors.iter().map(|new| new.id).collect();
        let gain = Some(Gain { accepted: after.id, refused_by: lost.id, successors });
        walk.report(path, sighting.suspecting(Suspicion { gain, ..Suspicion::of(before, []) }));
    }
}

fn without<'a>(conditions: &[Node<'a>], others: &[Node]) -> Vec<Node<'a>> {
    let others: HashSet<_> = others.iter().map(|other| other.digest()).collect();
    conditions.iter().copied().filter(|condition| !others.contains(condition.digest())).collect()
}

fn is_news(lost: Node, before: Node, after: Node) -> bool {
    let is_enum = |node: Node| matches!(node.kind(), Kind::Enum(..));
    match lost.term() {
        Term::Values(_) => !(is_enum(before) && is_enum(after)),
        Term::Others { .. } => is_closed(before) && !is_closed(after),
        Term::Unique(_) => !after.marks().any(|marks| marks.atomic),
        Term::Transition { is_marked, .. } => !is_marked,
        // Types, keys and items are compared for themselves.
        Term::Marks(_)
        | Term::Type(_)
        | Term::Required(_)
        | Term::Property(..)
        | Term::Matching(..)
        | Term::ItemsFrom(0, _) => false,
        _ => true,
    }
}

/// Whether `after` is of a type that holds all of `before`'s, and more.
pub fn is_broader(before: Node, after: Node) -> bool {
    match after.kind() {
        Kind::Any => *before.kind() != Kind::Any,
        _ => (before.scalar(), after.scalar()) == (Some(Scalar::Integer), Some(Scalar::Number)),
    }
}

/// `further` is an alternative of `new` that `old` did not have.
pub fn alternative<'a>(walk: &mut Walk<'a>, old: Node<'a>, new: Node<'a>, further: Node<'a>, path: &Path) {
    let loosened = ConstraintLoosened::Type { before: old.to_string(), after: new.to_string() };
    let gain = Some(Gain { accepted: further.id, refused_by: old.id, successors: Vec::new() });
    walk.report(path, Sighting::of(loosened).suspecting(Suspicion { gain, ..Suspicion::of(old, []) }));
}

pub fn enum_values(walk: &mut Walk, before: Node, after: Node, path: &Path) {
    if let (Kind::Enum(_, before), Kind::Enum(_, after)) = (before.kind(), after.kind())
        && before.len() < after.len()
        && missing_from(after, before).is_empty()
    {
        let gained = Listing::of(missing_from(before, after));
        let (before, after) = (Listing::of(before), Listing::of(after));
        walk.report(path, Sighting::of(EnumWidened { gained, before, after, is_input: true }));
    }
}
