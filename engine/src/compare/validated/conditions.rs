//! The conditions that a value has gained, each as the change that it would be.

use foldhash::HashSet;
use serde_json::Value;

use super::objects::{closure, counterpart, is_closed, is_free_form};
use super::{guarded, loosened};
use crate::compare::sighting::{Clue, Sighting, SuspectedEdit, Suspicion};
use crate::compare::walk::{Walk, missing_from};
use crate::logic::solver::Documents;
use crate::model::{JsonType, Kind, Marks, Name, Node, Path, Segment, ShapeId, Term, Types};
use crate::rules::{
    BecameAtomic, BecameRequired, CelRuleAdded, Condition, ConditionallyRequired, ConstraintTightened,
    EnumNarrowed, Listing, RequiredAdded, Retyping, TypeChanged,
};

const STEPS_PER_CONDITION: usize = 4;

/// Suspects each condition of `after` that `before` lacks, unless the walk below covers it.
pub fn conditions<'a>(
    walk: &mut Walk<'a>,
    (before, old): (Node<'a>, Node<'a>),
    (after, new): (Node<'a>, Node<'a>),
    path: &Path,
) {
    let (earlier, later) = (before.conditions(), after.conditions());
    if !walk.spend(STEPS_PER_CONDITION * (earlier.len() + later.len())) {
        return;
    }
    loosened::conditions(walk, before, after, path);
    guarded::marks(walk, before, after, path);
    let documents = is_free_form(before).then_some(Documents::Valid);
    let known: HashSet<_> = earlier.iter().map(|condition| condition.digest()).collect();

    for condition in later.into_iter().filter(|condition| !known.contains(condition.digest())) {
        if is_walked_below(condition.term(), before, after) {
            continue;
        }
        let mut below = Path::ROOT;
        let sighting = match condition.term() {
            Term::Marks(marks) => {
                if let Some(annotated) = new_format(marks, &earlier) {
                    walk.report(path, Sighting::of(annotated));
                }
                if marks.atomic && was_merged(before) {
                    walk.report(path, Sighting::of(BecameAtomic));
                }
                continue;
            }
            Term::MinSize(JsonType::Object, _) | Term::MaxSize(JsonType::Object, _)
                if before.fields().is_empty() && closure(before) == Some(&[]) =>
            {
                let harmless = Condition { loses_nothing: true, ..tightened(condition, &earlier) };
                walk.report(path, Sighting::of(ConstraintTightened::Condition(harmless)));
                continue;
            }
            Term::Transition { is_marked: true, .. } => continue,
            Term::Transition { source, allows, probes, .. } => {
                let old = earlier.iter().filter_map(|rule| {
                    if let Term::Transition { allows, .. } = rule.term() { Some(*allows) } else { None }
                });
                let edit = Some(SuspectedEdit::Ruled { old: old.collect(), new: *allows, probes });
                let suspicion = Suspicion { edit, ..Suspicion::of(before, []) };
                walk.report(path, Sighting::of(rule_added(source, &earlier)).suspecting(suspicion));
                continue;
            }
            Term::Required(name) => {
                below.push(Segment::field(name));
                required(before, after, name)
            }
            Term::Rule { source, needs, .. } if needs.is_empty() => {
                Sighting::of(rule_added(source, &earlier))
            }
            Term::Rule { source, needs, .. } => {
                below = Path::of_names(needs.iter().map(Name::as_str));
                Sighting::of(ConditionallyRequired::ByNewRule(rule_added(source, &earlier)))
            }
            Term::Range { format, .. } => Sighting::of(ConstraintTightened::NumberFormat(format)),
            Term::Type(_) => retyped(old, new),
            Term::Values(values) => Sighting::of(enum_narrowed(before, new, values)),
            _ => Sighting::of(ConstraintTightened::Condition(tightened(condition, &earlier))),
        };
        let suspicion =
            Suspicion { above: below.len(), documents, ..Suspicion::of(before, [condition, new]) };
        walk.report(&path.join(&below), sighting.suspecting(suspicion));
    }
}

/// Whether the comparison of keys or items sees all that `term` demands.
fn is_walked_below(term: &Term<ShapeId>, before: Node, after: Node) -> bool {
    match term {
        Term::ItemsFrom(0, _) => matches!((before.kind(), after.kind()), (Kind::List(_), Kind::List(_))),
        _ if !after.is_object() => false,
        Term::Property(..) => true,
        Term::Matching(pattern, _) => counterpart(before, after, Some(pattern)).is_some(),
        Term::Others { .. } => {
            counterpart(before, after, None).is_some()
                || is_closed(after) && closure(before) == closure(after)
        }
        _ => false,
    }
}

fn was_merged(before: Node) -> bool {
    matches!(before.kind(), Kind::List(_) | Kind::Object(_)) && !before.marks().any(|marks| marks.atomic)
}

fn new_format(marks: &Marks, earlier: &[Node]) -> Option<ConstraintTightened> {
    let format = marks.format.as_ref()?;
    let had_it = earlier
        .iter()
        .any(|other| matches!(other.term(), Term::Marks(other) if other.format == marks.format));
    (!had_it).then(|| ConstraintTightened::Format(format.clone()))
}

fn required<'a>(before: Node, after: Node, name: &str) -> Sighting<'a> {
    match (before.field(name), after.field(name)) {
        (Some(_), _) => Sighting::of(BecameRequired),
        (None, Some(_)) => Sighting::of(RequiredAdded::Key).clue(Clue::Arrived),
        (None, None) => Sighting::of(RequiredAdded::Key),
    }
}

fn enum_narrowed(before: Node, new: Node, own: &[Value]) -> EnumNarrowed {
    fn listed(node: Node<'_>) -> &[Value] {
        if let Kind::Enum(_, values) = node.kind() { values } else { &[] }
    }
    let mut remaining: Vec<&Value> = new.alternatives().into_iter().flat_map(listed).collect();
    if remaining.is_empty() {
        remaining.extend(own);
    }
    let lost = Listing::of(missing_from(remaining.iter().copied(), listed(before)));
    let after = Listing::of(remaining);
    if lost.is_empty() {
        EnumNarrowed::Listed { before: before.to_string(), after }
    } else {
        EnumNarrowed::Lost { lost, before: Listing::of(listed(before)), after, is_input: true }
    }
}

fn rule_added(rule: &Name, earlier: &[Node]) -> CelRuleAdded {
    let source = |node: &Node| match node.term() {
        Term::Rule { source, .. } | Term::Transition { source, .. } => Some(source.clone()),
        _ => None,
    };
    CelRuleAdded { rule: rule.clone(), earlier: earlier.iter().filter_map(source).collect() }
}

fn tightened(condition: Node, earlier: &[Node]) -> Condition {
    let term = condition.term();
    let before =
        earlier.iter().find(|&&other| is_same_sort(other, condition)).map(|other| other.term().to_string());
    let after = demand(condition);
    Condition {
        replaces: before.as_ref() != Some(&after) && !matches!(term, Term::Others { .. }),
        before,
        after,
        is_about_keys: term.concerns() == Types::of(JsonType::Object),
        loses_nothing: false,
    }
}

pub fn is_same_sort(a: Node, b: Node) -> bool {
    let (a, b) = (a.term(), b.term());
    std::mem::discriminant(a) == std::mem::discriminant(b) && a.concerns() == b.concerns()
}

/// What a condition demands, in a few words.
pub fn demand(condition: Node) -> String {
    match condition.term() {
        Term::Others { value, .. } if condition.at(*value).term().is_false() => {
            "no keys but those it declares".to_owned()
        }
        Term::Values(values) => format!("one of {}", Listing::of(values)),
        term => term.to_string(),
    }
}

pub fn retyped<'a>(old: Node, new: Node) -> Sighting<'a> {
    Sighting::of(TypeChanged::from(Retyping::Validated { before: old.to_string(), after: new.to_string() }))
}
