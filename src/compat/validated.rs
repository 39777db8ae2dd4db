//! Pairs shapes that have exact terms. What looks like a break here is only a suspicion, until `proof` settles it.

use std::collections::VecDeque;

use foldhash::HashSet;
use serde_json::Value;

use super::change::{Change, Clue, Suspicion, listing};
use super::fields;
use super::moves::overlap;
use super::walk::Walk;
use crate::model::{Field, JsonType, Kind, Name, Node, Path, Scalar, Segment, Side, Term, Types};
use crate::report::{Rule, Severity};
use crate::subsume::{Documents, Regexes};

/// Lists are compared where they stand, down to this depth. Deeper ones may be recursive, and are left to the explorer.
const MAX_INLINE_DEPTH: usize = 6;
/// Object variants that share fewer of their fields than this are different variants.
const SAME_VARIANT: f32 = 0.5;

/// Compares everything that may stand at one place.
pub fn positions<'a>(walk: &mut Walk<'a>, old: Node<'a>, new: Node<'a>, path: &Path<'a>) {
    if path.segments().count() > MAX_INLINE_DEPTH {
        return walk.descend(path, old, new, new);
    }
    let (olds, news) = (old.alternatives(), new.alternatives());
    let kept: HashSet<_> = news.iter().map(|after| after.digest()).collect();
    let claimed: HashSet<_> = olds.iter().map(|before| before.digest()).collect();
    let candidates: Vec<Variant> = news.iter().copied().map(Variant::new).collect();
    let has_variants = olds.iter().filter(|before| before.is_object()).nth(1).is_some();
    for before in olds.iter().copied().filter(|before| !kept.contains(before.digest())) {
        let variant = Variant::new(before);
        match variant.partner(&candidates, has_variants, |after| !claimed.contains(after.digest())) {
            Some(after) if after.is_object() => walk.descend(path, before, after, new),
            Some(after) => {
                conditions(walk, (before, old), (after, new), path);
                if let (Kind::List(old_item), Kind::List(new_item)) = (before.kind(), after.kind()) {
                    walk.values(before.at(*old_item), after.at(*new_item), &path.child(Segment::Items));
                }
            }
            None if before.is_object() && news.iter().any(|after| after.is_object()) => variant_dropped(
                walk,
                before,
                candidates.iter().find_map(|other| variant.tag_against(other)),
                new,
                path,
            ),
            None => {
                let change = retyped(old, new).suspecting(Suspicion::of(before, [new]));
                walk.report(
                    path,
                    if new.innermost().1.is_object() { change.clue(Clue::Opened) } else { change },
                );
            }
        }
    }
    if let (Kind::Enum(_, before), Kind::Enum(_, after)) = (old.kind(), new.kind())
        && before.iter().all(|value| after.contains(value))
        && before.len() < after.len()
    {
        let gained = listing(after.iter().filter(|value| !before.contains(value)));
        walk.report(
            path,
            Change::info(Rule::EnumWidened, format!("may now be {gained}"))
                .showing(listing(before), listing(after)),
        );
    }
}

/// An alternative, with the fields whose constant or pattern may tell it from the others.
struct Variant<'a> {
    node: Node<'a>,
    tags: Vec<(&'a Field, Node<'a>)>,
}

impl<'a> Variant<'a> {
    fn new(node: Node<'a>) -> Self {
        let is_tag = |condition: &Node| match condition.term() {
            Term::Values(values) => values.len() == 1,
            term => matches!(term, Term::Pattern(_)),
        };
        let tag =
            |field: &'a Field| Some((field, node.at(field.shape).conditions().into_iter().rfind(is_tag)?));
        Self { node, tags: node.fields().iter().filter_map(tag).collect() }
    }

    fn tag_against(&self, other: &Self) -> Option<(&'a Field, Node<'a>)> {
        let differs = |(field, tag): &(&Field, Node)| {
            other.tags.iter().any(|(same, theirs)| same.name == field.name && !tag.same_content(*theirs))
        };
        self.tags.iter().copied().find(differs)
    }

    /// The new alternative that continues this one. A sole object needs no likeness to be continued by another.
    fn partner(
        &self,
        candidates: &[Self],
        has_siblings: bool,
        is_unclaimed: impl Fn(Node) -> bool,
    ) -> Option<Node<'a>> {
        let before = self.node;
        let is_number = |node: Node| matches!(node.scalar(), Some(Scalar::Integer | Scalar::Number));
        let same_sort = |other: &&Self| match (before.kind(), other.node.kind()) {
            (Kind::Object(_), Kind::Object(_)) => {
                !has_siblings
                    || self.tag_against(other).is_none()
                        && is_unclaimed(other.node)
                        && overlap(before, other.node) >= SAME_VARIANT
            }
            (Kind::Any, _) | (Kind::List(_), Kind::List(_)) | (Kind::Null, Kind::Null) => true,
            _ => {
                before.scalar().is_some() && before.scalar() == other.node.scalar()
                    || is_number(before) && is_number(other.node)
            }
        };
        let likeness = |other: &&Self| {
            let after = other.node;
            let conditions: HashSet<_> =
                after.conditions().iter().map(|condition| condition.digest()).collect();
            let shared = before
                .conditions()
                .iter()
                .filter(|condition| conditions.contains(condition.digest()))
                .count();
            (self.tag_against(other).is_none(), (overlap(before, after) * 100.0) as u8, shared)
        };
        let best = match candidates.iter().filter(same_sort).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            ref several => several.iter().copied().rev().max_by_key(likeness),
        };
        best.or_else(|| candidates.iter().find(|other| *other.node.kind() == Kind::Any))
            .map(|other| other.node)
    }
}

fn retyped<'a>(old: Node, new: Node) -> Change<'a> {
    Change::breaking(Rule::TypeChanged, format!("changed from {old} to {new}"))
        .showing(old, new)
        .fix("Rewrite the values you set for the new type.")
}

/// Each key that no remaining variant declares is removed. If there is none, the variant itself is the loss.
fn variant_dropped<'a>(
    walk: &mut Walk<'a>,
    variant: Node<'a>,
    tag: Option<(&Field, Node)>,
    new: Node<'a>,
    path: &Path<'a>,
) {
    let declared = new.declared_keys();
    let lost: Vec<&Field> =
        variant.fields().iter().filter(|field| !declared.contains(field.name.as_str())).collect();
    for field in &lost {
        let is_refused = new.alternatives().iter().all(|after| !after.is_object() || is_closed(*after));
        let suspicion = Suspicion { above: 1, with_key: Some(&field.name), ..Suspicion::of(variant, [new]) };
        report_gone(walk, field, variant, is_refused.then_some(suspicion), path);
    }
    if lost.is_empty() {
        let tagged = tag.map(|(field, tag)| match tag.term() {
            Term::Values(values) => format!("the one whose `{}` is {}", field.name, listing(values)),
            pattern => format!("the one whose `{}` has {pattern}", field.name),
        });
        let change = Change::breaking(Rule::TypeChanged, "no longer accepts some of its variants")
            .fix("Switch to a variant that remains.");
        walk.report(
            path,
            tagged.into_iter().fold(change, Change::because).suspecting(Suspicion::of(variant, [new])),
        );
    }
}

/// Compares two object alternatives. `position` is all that the new version allows in their place.
pub fn objects<'a>(walk: &mut Walk<'a>, old: Node<'a>, new: Node<'a>, position: Node<'a>) {
    let here = Path::default();
    conditions(walk, (old, old), (new, position), &here);
    let mut regexes = Regexes::default();
    let mut declared = None;
    for before in old.fields().iter().filter(|field| field.is_on(Side::Input)) {
        let (path, value) = (here.child(Segment::Field(&before.name)), old.at(before.shape));
        match new.field(&before.name) {
            Some(after) if after.is_on(Side::Input) => {
                fields::changes(before, after, walk.versions, Side::Input)
                    .into_iter()
                    .for_each(|change| walk.report(&path, change));
                walk.values(value, new.at(after.shape), &path);
            }
            Some(_) => walk.report(&path, fields::became_read_only()),
            None if let Some(values) = undeclared(new, &before.name, &mut regexes, walk) => {
                walk.values(value, values, &path)
            }
            None if is_closed(new) || forbids(new, &before.name) => {
                report_gone(walk, before, old, Some(Suspicion::of(value, [])), &here)
            }
            // It may live on in a condition, or in another variant.
            None if declared
                .get_or_insert_with(|| position.declared_keys())
                .contains(before.name.as_str()) => {}
            None => report_gone(walk, before, old, None, &here),
        }
    }
    for after in
        new.fields().iter().filter(|field| field.is_on(Side::Input) && old.field(&field.name).is_none())
    {
        let (path, value) = (here.child(Segment::Field(&after.name)), new.at(after.shape));
        fields::optional_arrival(after, value, walk.versions)
            .into_iter()
            .for_each(|change| walk.report(&path, change));
        match undeclared(old, &after.name, &mut regexes, walk) {
            Some(values) => walk.values(values, value, &path),
            None if is_closed(old) => {}
            None => newly_declared(walk, value, path),
        }
    }
    for (pattern, values) in &new.shape().others {
        if let Some(before) = others(old, pattern.as_ref()) {
            walk.values(before, new.at(*values), &here.child(Segment::Values));
        }
    }
}

/// A key that is refused now is a suspect. One that is merely ignored breaks only those who mean it as a setting.
fn report_gone<'a>(
    walk: &mut Walk<'a>,
    field: &'a Field,
    parent: Node<'a>,
    refusal: Option<Suspicion<'a>>,
    path: &Path<'a>,
) {
    let Some(change) = fields::gone(field, parent.at(field.shape), None, Side::Input) else { return };
    let change = change.fix("Stop setting it.");
    let change = match refusal {
        Some(suspicion) => change.suspecting(suspicion),
        None if walk.versions.documents == Documents::Written => {
            change.because("documents that set it stay valid, but the setting is ignored")
        }
        None => return,
    };
    walk.report(&path.child(Segment::Field(&field.name)), change);
}

/// A key that the old version let through unchecked. To those who never set it, that matters only if it can be nothing but null.
fn newly_declared<'a>(walk: &mut Walk<'a>, value: Node<'a>, path: Path<'a>) {
    let narrowed = |value: Node| {
        let change =
            Change::breaking(Rule::TypeChanged, format!("took any value, and is now declared as {value}"))
                .showing("any", value);
        let suspicion =
            Suspicion { given: None, documents: Some(Documents::Valid), ..Suspicion::of(value, [value]) };
        change.fix("Give it a value of the declared type, or stop setting it.").suspecting(suspicion)
    };
    if walk.versions.documents == Documents::Valid {
        return walk.report(&path, narrowed(value));
    }
    let mut seen = HashSet::default();
    let mut queue = VecDeque::from([(path, value)]);
    while let Some((path, value)) = queue.pop_front() {
        if *value.kind() == Kind::Null {
            walk.report(&path, narrowed(value));
        } else if seen.insert(value.id) {
            queue.extend(
                value
                    .fields()
                    .iter()
                    .map(|field| (path.child(Segment::Field(&field.name)), value.at(field.shape))),
            );
        }
    }
}

/// The shape that an object gives to a key that it does not declare.
fn undeclared<'a>(object: Node<'a>, key: &str, regexes: &mut Regexes, walk: &Walk) -> Option<Node<'a>> {
    let others = &object.shape().others;
    let matching = others.iter().find(|(pattern, _)| {
        pattern.as_ref().is_some_and(|pattern| regexes.matches(pattern, key) == Some(true))
    });
    let values = object.at(matching.or_else(|| others.iter().find(|(pattern, _)| pattern.is_none()))?.1);
    // Where unknown keys are ignored, allowing them in so many words is no different from saying nothing.
    (*values.kind() != Kind::Any || !walk.versions.new.semantics.ignores_unknown_keys()).then_some(values)
}

fn others<'a>(object: Node<'a>, pattern: Option<&Name>) -> Option<Node<'a>> {
    object
        .shape()
        .others
        .iter()
        .find(|(other, _)| other.as_ref() == pattern)
        .map(|&(_, values)| object.at(values))
}

/// The patterns that an object admits beside its declared keys, if it admits nothing else.
fn closure(object: Node<'_>) -> Option<&[Name]> {
    object.conditions().into_iter().find_map(|condition| match condition.term() {
        Term::Others { patterns, value, .. } if object.at(*value).term().is_false() => {
            Some(patterns.as_slice())
        }
        _ => None,
    })
}

fn is_closed(object: Node) -> bool {
    closure(object).is_some()
}

fn forbids(object: Node, key: &str) -> bool {
    object
        .conditions()
        .iter()
        .any(|condition| matches!(condition.term(), Term::Property(name, _) if name == key))
}

/// Suspects each condition of `after` that `before` lacks, unless the walk below covers it.
fn conditions<'a>(
    walk: &mut Walk<'a>,
    (before, old): (Node<'a>, Node<'a>),
    (after, new): (Node<'a>, Node<'a>),
    path: &Path<'a>,
) {
    let earlier = before.conditions();
    let known: HashSet<_> = earlier.iter().map(|condition| condition.digest()).collect();

    for condition in after.conditions().into_iter().filter(|condition| !known.contains(condition.digest())) {
        let suspicion = Suspicion::of(before, [condition, new]);
        let is_below = |covered: bool| covered && after.is_object();
        let (place, change) = match condition.term() {
            Term::Property(..) if is_below(true) => continue,
            Term::Matching(pattern, _)
                if is_below(
                    others(before, Some(pattern)).is_some() && others(after, Some(pattern)).is_some(),
                ) =>
            {
                continue;
            }
            Term::Others { .. }
                if is_below(others(before, None).is_some() && others(after, None).is_some()) =>
            {
                continue;
            }
            Term::Others { .. } if is_below(is_closed(after) && closure(before) == closure(after)) => {
                continue;
            }
            Term::ItemsFrom(0, _)
                if matches!((before.kind(), after.kind()), (Kind::List(_), Kind::List(_))) =>
            {
                continue;
            }
            Term::Marks(marks) => {
                let had_format = earlier
                    .iter()
                    .any(|other| matches!(other.term(), Term::Marks(other) if other.format == marks.format));
                if let Some(format) = marks.format.as_ref().filter(|_| !had_format) {
                    let change =
                        Change::warning(Rule::ConstraintTightened, format!("now has the format {format}"));
                    walk.report(path, change.because("validators that assert formats refuse other strings"));
                }
                continue;
            }
            Term::MinSize(JsonType::Object, _) | Term::MaxSize(JsonType::Object, _)
                if before.fields().is_empty() && closure(before) == Some(&[]) =>
            {
                let change = Change { severity: Severity::Warning, ..tightened(condition, &earlier) };
                walk.report(
                    path,
                    change.because("it declares no keys and allows no others, so nothing is lost"),
                );
                continue;
            }
            Term::Required(name) => (vec![name], required(before, after, name)),
            Term::Type(_) => (vec![], retyped(old, new)),
            Term::Values(values) => (vec![], enum_narrowed(before, new, values)),
            Term::Rule { needs, .. } => (needs.iter().collect(), rule_added(condition, &earlier)),
            Term::Transition { probes, .. } => {
                let change = rule_added(condition, &earlier)
                    .suspecting(Suspicion { edits: Some(probes), ..Suspicion::of(before, []) });
                walk.report(path, change);
                continue;
            }
            _ => (vec![], tightened(condition, &earlier)),
        };
        let path = place.iter().fold(path.clone(), |path, name| path.child(Segment::Field(name)));
        walk.report(&path, change.suspecting(Suspicion { above: place.len(), ..suspicion }));
    }
}

fn required<'a>(before: Node, after: Node, name: &str) -> Change<'a> {
    match (before.field(name), after.field(name)) {
        (Some(_), _) => fields::became_required(),
        (None, Some(_)) => fields::required_added().clue(Clue::Arrived),
        (None, None) => fields::required_added(),
    }
}

fn enum_narrowed<'a>(before: Node, new: Node, own: &[Value]) -> Change<'a> {
    let listed =
        |node: Node| if let Kind::Enum(_, values) = node.kind() { values.clone() } else { Vec::new() };
    let remaining: Vec<Value> = Some(new.alternatives().into_iter().flat_map(listed).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| own.to_vec());
    let lost: Vec<Value> = listed(before).into_iter().filter(|value| !remaining.contains(value)).collect();
    let change = match lost.is_empty() {
        true => Change::breaking(Rule::EnumNarrowed, format!("now allows only {}", listing(&remaining)))
            .showing(before, listing(&remaining)),
        false => Change::breaking(Rule::EnumNarrowed, format!("no longer lists {}", listing(&lost)))
            .showing(listing(listed(before)), listing(&remaining)),
    };
    change.fix(format!("Switch to a value that remains: {}.", listing(&remaining)))
}

fn rule_added<'a>(rule: Node, earlier: &[Node]) -> Change<'a> {
    let source = |node: &Node| match node.term() {
        Term::Rule { source, .. } | Term::Transition { source, .. } => Some(source.to_string()),
        _ => None,
    };
    let change = match rule.term() {
        Term::Rule { needs, .. } if !needs.is_empty() => {
            Change::breaking(Rule::ConditionallyRequired, "is now required in some cases")
        }
        _ => Change::breaking(Rule::CelRuleAdded, "must pass a new rule"),
    };
    let old_rules: Vec<String> = earlier.iter().filter_map(source).collect();
    let new_rule = source(&rule).unwrap_or_default();
    change
        .because(format!("`{new_rule}`"))
        .showing(if old_rules.is_empty() { "no rule".to_owned() } else { old_rules.join("\n") }, new_rule)
}

fn tightened<'a>(condition: Node, earlier: &[Node]) -> Change<'a> {
    let term = condition.term();
    let same_kind = |other: &&Node| {
        std::mem::discriminant(other.term()) == std::mem::discriminant(term)
            && other.term().concerns() == term.concerns()
    };
    let before = earlier.iter().find(same_kind).map(|other| other.term().to_string());
    let after = match term {
        Term::Others { value, .. } if condition.at(*value).term().is_false() => {
            "no keys but those it declares".to_owned()
        }
        _ => term.to_string(),
    };
    let clause = match &before {
        Some(before) if *before != after && !matches!(term, Term::Others { .. }) => {
            format!("{after}, in place of {before}")
        }
        _ => after.clone(),
    };
    let is_about_keys = term.concerns() == Types::of(JsonType::Object);
    let change = Change::breaking(Rule::ConstraintTightened, "has new conditions")
        .because(clause)
        .showing(before.unwrap_or_else(|| "no limit".to_owned()), after);
    if is_about_keys { change.fix("Remove or mend the keys that no longer fit.") } else { change }
}
