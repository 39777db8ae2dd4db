//! The conditions that a value has gained, each as the change that it would be.

use foldhash::HashSet;
use serde_json::Value;

use super::objects::{closure, counterpart, is_closed};
use crate::compat::change::{Change, Clue, Edit, Suspicion, listing};
use crate::compat::fields;
use crate::compat::walk::Walk;
use crate::model::{JsonType, Kind, Node, Path, Segment, Term, Types};
use crate::report::{Rule, Severity};

/// Suspects each condition of `after` that `before` lacks, unless the walk below covers it.
pub fn conditions<'a>(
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
            Term::Matching(pattern, _) if is_below(counterpart(before, after, Some(pattern)).is_some()) => {
                continue;
            }
            Term::Others { .. } if is_below(counterpart(before, after, None).is_some()) => {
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
            Term::Transition { is_marked: true, .. } => continue,
            Term::Transition { allows, probes, .. } => {
                let old = earlier.iter().filter_map(|rule| {
                    if let Term::Transition { allows, .. } = rule.term() { Some(*allows) } else { None }
                });
                let edit = Some(Edit::Ruled { old: old.collect(), new: *allows, probes });
                let change = rule_added(condition, &earlier)
                    .suspecting(Suspicion { edit, ..Suspicion::of(before, []) });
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
    fn listed(node: Node<'_>) -> &[Value] {
        if let Kind::Enum(_, values) = node.kind() { values } else { &[] }
    }
    let remaining: Vec<&Value> = Some(new.alternatives().into_iter().flat_map(listed).collect::<Vec<_>>())
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| own.iter().collect());
    let lost = missing_from(remaining.iter().copied(), listed(before));
    let change = match lost.is_empty() {
        true => Change::breaking(Rule::EnumNarrowed, format!("now allows only {}", listing(&remaining)))
            .showing(before, listing(&remaining)),
        false => Change::breaking(Rule::EnumNarrowed, format!("no longer lists {}", listing(&lost)))
            .showing(listing(listed(before)), listing(&remaining)),
    };
    change.fix(format!("Switch to a value that remains: {}.", listing(&remaining)))
}

/// Those of `values` that are not in `list`. Real enums have thousands.
pub fn missing_from<'v>(list: impl IntoIterator<Item = &'v Value>, values: &'v [Value]) -> Vec<&'v Value> {
    let list: HashSet<&Value> = list.into_iter().collect();
    values.iter().filter(|value| !list.contains(value)).collect()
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

pub fn retyped<'a>(old: Node, new: Node) -> Change<'a> {
    Change::breaking(Rule::TypeChanged, format!("changed from {old} to {new}"))
        .showing(old, new)
        .fix("Rewrite the values you set for the new type.")
}
