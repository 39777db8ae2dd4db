//! The keys of two objects: those that stay, go and come, and what each version makes of keys it does not declare.

use std::cell::LazyCell;
use std::collections::VecDeque;

use foldhash::HashSet;

use super::conditions::conditions;
use crate::compare::fields;
use crate::compare::sighting::{Clue, Sighting, Suspicion};
use crate::compare::walk::Walk;
use crate::logic::solver::{Documents, Regexes};
use crate::model::{Field, Kind, Name, Node, Path, Segment, Side, Term};
use crate::rules::{AttributeRemoved, BecameReadOnly, Retyping, TypeChanged};

/// Compares two object alternatives. `position` is all that the new version allows in their place.
pub fn objects<'a>(walk: &mut Walk<'a>, old: Node<'a>, new: Node<'a>, position: Node<'a>) {
    let here = Path::default();
    conditions(walk, (old, old), (new, position), &here);
    let mut regexes = Regexes::default();
    let (was_closed, is_now_closed) = (is_closed(old), is_closed(new));
    let (was_free_form, forbidden) = (is_free_form(old), LazyCell::new(|| named_keys(new)));
    let mut declared = None;
    for before in old.fields().iter().filter(|field| field.is_on(Side::Input)) {
        let (path, value) = (here.field(&before.name), old.at(before.shape));
        match new.field(&before.name) {
            Some(after) if after.is_on(Side::Input) => {
                fields::changes(before, after, walk.versions, Side::Input)
                    .into_iter()
                    .for_each(|change| walk.report(&path, change));
                walk.values(value, new.at(after.shape), &path);
            }
            Some(_) => walk.report(&path, Sighting::of(BecameReadOnly::Changed)),
            None if let Some(values) = undeclared(new, &before.name, &mut regexes, walk) => {
                walk.values(value, values, &path)
            }
            None if is_now_closed || forbidden.contains(before.name.as_str()) => {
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
        let (path, value) = (here.field(&after.name), new.at(after.shape));
        fields::optional_arrival(after, value, walk.versions)
            .into_iter()
            .for_each(|change| walk.report(&path, change));
        match undeclared(old, &after.name, &mut regexes, walk) {
            Some(values) => walk.values(values, value, &path),
            None if was_closed => {}
            None => newly_declared(walk, was_free_form, value, path),
        }
    }
    walk.spend(declared.map_or(0, |keys| keys.len()));
    for (pattern, values) in &new.shape().others {
        if let Some(before) = counterpart(old, new, pattern.as_ref()) {
            walk.values(before, new.at(*values), &here.child(Segment::Values));
        }
    }
}

/// A key that is refused now is a suspect. One that is merely ignored breaks only those who mean it as a setting.
pub fn report_gone<'a>(
    walk: &mut Walk<'a>,
    field: &'a Field,
    parent: Node<'a>,
    refusal: Option<Suspicion<'a>>,
    path: &Path,
) {
    if refusal.is_none() && walk.versions.documents != Documents::Written {
        return;
    }
    let value = parent.at(field.shape);
    let removed = AttributeRemoved::Undeclared { r#type: value.to_string(), is_ignored: refusal.is_none() };
    let sighting = Sighting { suspicion: refusal, ..Sighting::of(removed).clue(Clue::Gone(field, value)) };
    walk.report(&path.field(&field.name), sighting);
}

/// A key that was let through unchecked. To those who never set it, that matters only if it can be nothing but null.
fn newly_declared<'a>(walk: &mut Walk<'a>, was_free_form: bool, value: Node<'a>, path: Path) {
    let narrowed = |value: Node| {
        let declared = TypeChanged::from(Retyping::NewlyDeclared(value.to_string()));
        let suspicion =
            Suspicion { given: None, documents: Some(Documents::Valid), ..Suspicion::of(value, [value]) };
        Sighting::of(declared).suspecting(suspicion)
    };
    if walk.versions.documents == Documents::Valid || was_free_form {
        return walk.report(&path, narrowed(value));
    }
    let mut seen = HashSet::default();
    let mut queue = VecDeque::from([(path, value)]);
    while let Some((path, value)) = queue.pop_front() {
        if *value.kind() == Kind::Null {
            walk.report(&path, narrowed(value));
        } else if seen.insert(value.id) && walk.spend(value.fields().len() * (1 + path.len())) {
            queue.extend(value.fields().iter().map(|field| (path.field(&field.name), value.at(field.shape))));
        }
    }
}

/// The shape that an object gives to a key that it does not declare.
fn undeclared<'a>(object: Node<'a>, key: &str, regexes: &mut Regexes, walk: &mut Walk) -> Option<Node<'a>> {
    let others = &object.shape().others;
    let mut matches = |pattern: &Name| {
        walk.spend(1 + key.len() + regexes.take_growth().0) && regexes.matches(pattern, key) == Some(true)
    };
    let matching = others.iter().find(|(pattern, _)| pattern.as_ref().is_some_and(&mut matches));
    walk.spend(regexes.take_growth().0);
    let values = object.at(matching.or_else(|| others.iter().find(|(pattern, _)| pattern.is_none()))?.1);
    // Where unknown keys are ignored, allowing them in so many words is no different from saying nothing.
    (*values.kind() != Kind::Any || !walk.versions.new.semantics.ignores_unknown_keys()).then_some(values)
}

/// What the old object held under the keys that the new one gives `pattern`, which may have been rewritten.
pub fn counterpart<'a>(old: Node<'a>, new: Node, pattern: Option<&Name>) -> Option<Node<'a>> {
    let (before, after) = (&old.shape().others, &new.shape().others);
    after.iter().find(|(own, _)| own.as_ref() == pattern)?;
    let same = before.iter().find(|(other, _)| other.as_ref() == pattern);
    let rewritten = if let ([only], [_]) = (&before[..], &after[..]) { Some(only) } else { None };
    same.or(rewritten).map(|&(_, values)| old.at(values))
}

/// The patterns that an object admits beside its declared keys, if it admits nothing else.
pub fn closure(object: Node<'_>) -> Option<&[Name]> {
    object.conditions().into_iter().find_map(|condition| match condition.term() {
        Term::Others { patterns, value, .. } if object.at(*value).term().is_false() => {
            Some(patterns.as_slice())
        }
        _ => None,
    })
}

pub fn is_closed(object: Node) -> bool {
    closure(object).is_some()
}

/// An object that declares no keys is a map, in which every key is the user's to choose.
pub fn is_free_form(object: Node) -> bool {
    matches!(object.kind(), Kind::Object(_) | Kind::Any)
        && object.fields().is_empty()
        && object.declared_keys().is_empty()
}

/// A key that is among these and is no field can have no value.
fn named_keys(object: Node<'_>) -> HashSet<&str> {
    let terms = object.conditions().into_iter().map(Node::term);
    terms
        .filter_map(|term| if let Term::Property(name, _) = term { Some(name.as_str()) } else { None })
        .collect()
}
