//! Immutable values that differ between a document and its successor, each read under its own version.

mod items;

use std::borrow::Cow;
use std::collections::BTreeMap;

use self::items::{Pairing, Signature};
use super::guarded::{self, Guards};
use super::hit::Hit;
use super::tally::Tally;
use crate::apply::{EntityChanges, Upgrade, relocate};
use crate::budget::Budget;
use crate::changes::Note;
use crate::documents::{Data, Form, Found, Instance, Role, Tree, Usage, intended, member_node};
use crate::model::{Fact, Field, Immutability, Kind, Name, Node, Path, Schema, Segment, Severity, Side};
use crate::rules::{BudgetExhausted, ImmutableValueChanged};

/// A default may hold an object that has defaults of its own, and with a recursive type, for ever.
const MAX_DEFAULTS_DEEP: usize = 4;
const STEPS_FOR_EACH_PLACE: usize = 5;

pub fn compare(
    upgrade: &Upgrade,
    changes: &EntityChanges,
    before: &Instance,
    after: &Instance,
    tally: &mut Tally,
    budget: &Budget,
) {
    let Some(earlier) = upgrade.changes_of(before) else { return };
    let ([old, _], [_, new]) = (upgrade.roots(earlier, Side::Input), upgrade.roots(changes, Side::Input));
    let judges_edits =
        changes.new.and_then(|entity| entity.validator.as_ref()).is_some_and(|judge| judge.judges_edits());
    let is_saved = |instance: &Instance| matches!(instance.role, Role::Saved { .. } | Role::Planned);
    let Some(new) = new else { return };
    if judges_edits {
        return;
    }

    let mut moved = Cow::Borrowed(&before.value);
    let moves = earlier.moves();
    for one in &moves {
        let field = old.and_then(|old| old.descend(one.from.names(), Side::Input));
        let Some(default) = field.and_then(|member| member.field.default.as_deref()) else { continue };
        let omissions =
            before.value.select(&one.from).into_iter().filter(|site| site.found == Found::LeftOut);
        for site in omissions {
            if let Some((Segment::Field(name), parent)) = site.keys.split_last() {
                moved
                    .to_mut()
                    .at_keys_mut(parent)
                    .into_iter()
                    .for_each(|parent| parent.set(name, Tree::from_value(default, site.tree.at)));
            }
        }
    }
    if !moves.is_empty() {
        relocate(moved.to_mut(), &moves, true);
    }

    let mut walk = Walk {
        schema: upgrade.new,
        has_zero_values: is_saved(before) || is_saved(after),
        guards: Guards::new(budget),
        budget,
        signature: None,
        place: Path::ROOT,
        differences: Vec::new(),
    };
    let ends = Ends { before: Some(&moved), after: Some(&after.value), old, new, guarded: &[] };
    walk.value(ends, Context { mark: None, field: None, is_sure: true, defaults_deep: 0 });
    // Items may have been paired wrongly by then.
    if let Err(limit) = budget.spend(0) {
        return tally.add(changes, after, Hit::own(BudgetExhausted(limit), after.role.into(), Path::ROOT));
    }
    for Difference { place, severity, note, earlier, later } in walk.differences {
        let Some(severity) = severity else {
            tally.unknown_immutable_values += 1;
            continue;
        };
        let usage = if after.value.at_keys(&place).is_some() { Usage::Sets } else { Usage::Omits };
        let is_secret = moved.along(&place).any(|tree| tree.is_secret);
        let values = Some(if is_secret { [None, None] } else { [earlier, later] });
        let note = note.map(Note::remark).unwrap_or_default();
        tally.add(
            changes,
            after,
            Hit { severity, note, values, ..Hit::own(ImmutableValueChanged::Marked, usage, place) },
        );
    }
}

/// One place in both documents. A null value counts as none.
#[derive(Clone, Copy)]
struct Ends<'e> {
    before: Option<&'e Tree>,
    after: Option<&'e Tree>,
    old: Option<Node<'e>>,
    new: Node<'e>,
    /// The terms of the new version that apply here, though `new` does not show them.
    guarded: &'e [Node<'e>],
}

#[derive(Clone, Copy)]
struct Context<'e> {
    /// The mark that covers this place.
    mark: Option<Immutability>,
    field: Option<&'e Field>,
    /// False below a parent that one side lacks.
    is_sure: bool,
    defaults_deep: usize,
}

struct Difference {
    place: Path,
    /// With none, the value is given by an expression, and cannot be compared.
    severity: Option<Severity>,
    note: Option<&'static str>,
    earlier: Option<Tree>,
    later: Option<Tree>,
}

struct Walk<'w> {
    schema: &'w Schema,
    /// Saved state holds "", 0 and false for what was never set.
    has_zero_values: bool,
    guards: Guards,
    budget: &'w Budget,
    /// With one, the walk is of an item against itself, and only serves to make this.
    signature: Option<Signature>,
    place: Path,
    differences: Vec<Difference>,
}

impl Walk<'_> {
    fn value(&mut self, ends: Ends, mut context: Context) {
        let Some(either) = ends.after.or(ends.before) else { return };
        if self.budget.spend(STEPS_FOR_EACH_PLACE).is_err() {
            return;
        }
        let shape = intended(ends.new, either);
        // It is what was there before the edit that a condition protects.
        let guarded = &self.guards.in_force(shape, ends.guarded, ends.before.unwrap_or(either));
        if [ends.new, shape].iter().chain(guarded).any(|node| node.marks().any(|marks| marks.immutable)) {
            context.mark = Some(Immutability::Enforced);
        }
        let old = ends.old.map(|old| intended(old, ends.before.unwrap_or(either)));
        let ends = Ends { old, new: shape, guarded, ..ends };

        if let (Some(signature), Some(_)) = (&mut self.signature, context.mark) {
            signature.add(&self.place, ends);
        }

        let present = || [ends.before, ends.after].into_iter().flatten();
        // An object that is left out may still have the same values, through the defaults of its fields.
        let has_defaults = context.mark == Some(Immutability::Enforced)
            && shape.fields().iter().any(|field| field.default.is_some());
        let is_list = matches!(shape.kind(), Kind::List(_) | Kind::Set(_));
        let is_one_object = |value: &Tree| {
            value.is_map() || shape.is_object() && value.one_or_many().iter().all(Tree::is_map)
        };
        if present().any(Tree::is_unknown) {
            self.unknown(ends, context);
        } else if context.mark.is_some() && present().count() == 1 && !has_defaults {
            self.one_sided(ends, context);
        } else if !is_list && present().all(is_one_object) {
            let [before, after] = [ends.before, ends.after].map(|value| value?.one_or_many().first());
            self.members(Ends { before, after, ..ends }, context);
        } else if is_list || present().all(|value| matches!(value.data, Data::List(_))) {
            self.items(ends, context);
        } else if context.mark.is_some()
            && !ends.before.zip(ends.after).is_some_and(|(a, b)| self.is_same_scalar(a, b))
        {
            self.differ(ends, context, None);
        }
    }

    fn members(&mut self, ends: Ends, context: Context) {
        let mut by_name: BTreeMap<&Name, [Option<&Tree>; 2]> =
            ends.new.fields().iter().map(|field| (&field.name, [None; 2])).collect();
        for (side, value) in [ends.before, ends.after].into_iter().enumerate() {
            for (name, member) in value.into_iter().flat_map(Tree::members) {
                by_name.entry(name).or_default()[side] = (!member.is_null()).then_some(member);
            }
        }
        let is_whole = ends.before.is_some() && ends.after.is_some();
        for (name, given) in by_name {
            let (was, is) = (ends.old.and_then(|old| old.field(name)), ends.new.field(name));
            // A field that is new had no value to keep, and one that is gone is reported as such.
            let is_comparable = match is {
                Some(field) => field.is_on(Side::Input) && (was.is_some() || given[0].is_some()),
                None => was.is_none(),
            };
            let is_defaulted = given.iter().all(Option::is_none);
            let undeclared = || {
                context.mark.map(|_| ends.new).filter(|node| matches!(node.kind(), Kind::Any | Kind::Term(_)))
            };
            let guarded = &self.guards.of_member(ends.guarded, name);
            let Some(new) = member_node(ends.new, name).or_else(undeclared).or(guarded.first().copied())
            else {
                continue;
            };
            if !is_comparable {
                continue;
            }
            // A note on a block covers its presence and count; on a map of plain values, all of it.
            let inherited = context
                .mark
                .filter(|&mark| mark == Immutability::Enforced || is.is_none() && !new.is_object());
            // A shape with terms carries its marks itself.
            let own =
                if new.shape().accepts.is_some() { None } else { is.and_then(|field| field.immutability) };
            if is_defaulted && context.defaults_deep >= MAX_DEFAULTS_DEEP {
                continue;
            }
            let [before, after] =
                [(given[0], was, ends.before), (given[1], is, ends.after)].map(|(given, field, parent)| {
                    let default =
                        field.and_then(|field| field.default.as_deref()).filter(|default| !default.is_null());
                    let at = parent.or(ends.after).or(ends.before)?.at;
                    given.map(Cow::Borrowed).or_else(|| Some(Cow::Owned(Tree::from_value(default?, at))))
                });
            let is_entry = is.is_none() && guarded.is_empty();
            if is_entry && inherited.is_none() && before.is_some() != after.is_some() {
                continue;
            }
            let old = ends.old.and_then(|old| member_node(old, name));
            self.below(
                Segment::Field(name.clone()),
                Ends { before: before.as_deref(), after: after.as_deref(), old, new, guarded },
                Context {
                    mark: inherited.max(own),
                    field: is,
                    is_sure: context.is_sure && (is_whole || inherited.is_some()),
                    defaults_deep: context.defaults_deep + usize::from(is_defaulted),
                },
            );
        }
    }

    fn items(&mut self, ends: Ends, context: Context) {
        let [before, after] = [ends.before, ends.after].map(|value| value.map_or(&[][..], Tree::one_or_many));
        let item = |node: Node<'_>| node.element().map_or(node.id, |(_, item)| item.id);
        let (old, new) = (ends.old.map(|old| old.at(item(old))), ends.new.at(item(ends.new)));
        let covers_items = context.mark.filter(|&mark| mark == Immutability::Enforced || !new.is_object());
        let inner = Context { mark: covers_items, field: None, ..context };
        if ends.after.is_some_and(|after| after.form == Form::GeneratedBlocks) {
            return self.differences.extend(context.mark.map(|_| Difference {
                place: self.place.clone(),
                severity: None,
                note: None,
                earlier: None,
                later: None,
            }));
        }
        if context.mark.is_some() && before.len() != after.len() {
            return self.differ(ends, context, Some("the number of its items differs"));
        }
        let positions = guarded::positions(ends.guarded);
        for index in 0..positions.min(before.len().max(after.len())) {
            let guarded = &guarded::of_item(ends.guarded, index);
            let ends = Ends { before: before.get(index), after: after.get(index), old, new, guarded };
            self.below(Segment::Index(index), ends, inner);
        }
        let guarded = &guarded::of_item(ends.guarded, positions);
        let is_ordered = covers_items.is_some() && !matches!(ends.new.kind(), Kind::Set(_));
        let ends = Ends { before: None, after: None, old, new, guarded };
        if !is_ordered {
            return Pairing::new(self, ends, inner, [before, after], positions).compare();
        }
        for index in positions..after.len() {
            let ends = Ends { before: before.get(index), after: after.get(index), ..ends };
            self.below(Segment::Index(index), ends, inner);
        }
    }

    fn below(&mut self, key: Segment, ends: Ends, context: Context) {
        self.place.push(key);
        self.value(ends, context);
        self.place.pop();
    }

    fn unknown(&mut self, ends: Ends, context: Context) {
        let expression = |value: Option<&Tree>| match &value?.data {
            Data::Unknown(Some(expression)) => Some(expression.split_whitespace().collect::<String>()),
            _ => None,
        };
        let (severity, note) = match (expression(ends.before), expression(ends.after)) {
            _ if context.mark.is_none() => return,
            (Some(before), Some(after)) if before == after => return,
            (Some(_), _) => (Some(Severity::Undecided), Some("the expression for it changed")),
            _ => (None, None),
        };
        self.differences.push(Difference {
            place: self.place.clone(),
            severity,
            note,
            earlier: None,
            later: None,
        });
    }

    fn one_sided(&mut self, ends: Ends, context: Context) {
        let Some(value) = ends.before.or(ends.after) else { return };
        let is_zero = matches!(&value.data, Data::Bool(false)) || value.whole_number() == Some(0);
        let is_computed = context.field.is_some_and(|field| field.computed);
        if self.has_zero_values && (value.is_empty() || is_zero) || is_computed && ends.after.is_none() {
            return;
        }
        let is_plainly_unset = !is_computed
            && !ends.new.marks().any(|marks| marks.defaults_to_null)
            && context.field.is_none_or(|field| self.schema.shows_of(Fact::Defaults, field));
        match is_plainly_unset {
            true => self.differ(
                ends,
                context,
                Some(if ends.after.is_some() { "it was not set" } else { "it is no longer set" }),
            ),
            false => self.differ(ends, Context { is_sure: false, ..context }, None),
        }
    }

    fn differ(&mut self, ends: Ends, context: Context, note: Option<&'static str>) {
        let (severity, note) = match context.is_sure {
            true => (Severity::Breaking, note),
            false => (
                Severity::Warning,
                Some("one side leaves it out, and the schema does not say what is used then"),
            ),
        };
        // Only a scalar is ever shown.
        let is_scalar = |value: &&Tree| !matches!(value.data, Data::List(_) | Data::Map(_));
        let [earlier, later] = [ends.before, ends.after].map(|value| value.filter(is_scalar).cloned());
        self.differences.push(Difference {
            place: self.place.clone(),
            severity: Some(severity),
            note,
            earlier,
            later,
        });
    }

    fn is_same_scalar(&self, a: &Tree, b: &Tree) -> bool {
        let converts = self.schema.semantics.converts_scalars();
        match (&a.data, &b.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::Number(a), Data::Number(b)) => is_same_number(a, b),
            (Data::Number(a), Data::Text(b)) | (Data::Text(b), Data::Number(a)) => {
                converts && is_same_number(a, b)
            }
            (Data::Bool(a), Data::Text(b)) | (Data::Text(b), Data::Bool(a)) => {
                converts && b.parse() == Ok(*a)
            }
            _ => false,
        }
    }
}

/// Whole numbers are compared by their digits, which a float would round.
fn is_same_number(a: &str, b: &str) -> bool {
    let is_whole = |text: &str| !text.contains(['.', 'e', 'E']);
    a == b || !(is_whole(a) && is_whole(b)) && a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a))
}
