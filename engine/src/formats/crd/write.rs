//! Why the API server would refuse one write: each cause at its place, less what ratcheting lets pass.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::admission::{Check, Judge, by_identity, identity, unsure_formats};
use super::lower::{LIST_TYPE, PRESERVE};
use super::number_formats::{self, FIRST_WITH_NUMBER_FORMATS};
use super::rules::OPTIONAL_OLD_SELF;
use super::semantics::FIRST_WITH_RATCHETING;
use crate::budget::Budget;
use crate::logic::cel::{self, Expr, FIRST_WITH_RULES, Outcome, member_schema, with_defaults};
use crate::model::{Doubt, Invalidity, Name, Path, Platform, QuotedRule, Reason, Refusal, Segment};

pub fn refusals(
    judge: &Judge,
    manifest: &Value,
    stored: Option<&Value>,
    platform: Platform,
    budget: &Budget,
) -> Result<Vec<Refusal>, Doubt> {
    let schema = &judge.schema;
    let object = with_defaults(manifest, schema, budget)?;
    let stored = stored.map(|stored| with_defaults(stored, schema, budget)).transpose()?;
    let stored = stored.map(|stored| as_read(&stored, &object, schema));
    let untouched = LazyCell::new(|| {
        let mut places = HashSet::default();
        if let Some(stored) = &stored
            && !platform.is_before(FIRST_WITH_RATCHETING)
        {
            find_untouched(schema, &object, stored, Path::ROOT, &mut places);
        }
        places
    });
    let ratchets =
        |place: &[Segment]| (0..=place.len()).any(|end| untouched.contains(&Path::from(&place[..end])));

    let mut refusals = judge.structure.refusals(&object, budget)?;
    refusals.extend(
        unsure_formats(schema, &object)
            .into_iter()
            .map(|(place, format)| Refusal::invalid(place, Invalidity::Format(format)).unsure()),
    );
    if !platform.is_before(FIRST_WITH_NUMBER_FORMATS) {
        refusals.extend(number_formats::out_of_range(schema, &object));
        refusals.extend(number_formats::under_unfit_bounds(schema, &object));
    }
    refusals.retain(|refusal| !ratchets(&refusal.place));

    // Parsing is slow, and one rule may fail for many values.
    let mut parsed = HashMap::default();
    judge.check_rules(&object, stored.as_ref(), budget, &mut |check| {
        let Some(validation) = check.validation else {
            if !ratchets(check.place) {
                refusals.push(Refusal::invalid(check.place.clone(), Invalidity::RepeatedItem));
            }
            return;
        };
        let source = validation["rule"].as_str().unwrap_or_default();
        let rule = parsed.entry(source.to_owned()).or_insert_with(|| Expr::parse(source).ok());
        let is_transition = rule.as_ref().is_some_and(Expr::compares_with_old);
        // An error in a rule is never ratcheted, nor is a rule about edits.
        let is_excused = check.outcome != Outcome::Fails && !is_transition && ratchets(check.place);
        if !platform.is_before(FIRST_WITH_RULES) && !is_excused {
            refusals.extend(broken_rule(&check, validation, rule.as_ref()));
        }
    })?;
    Ok(refusals)
}

fn broken_rule(check: &Check, validation: &Value, rule: Option<&Expr>) -> Vec<Refusal> {
    let quoted = QuotedRule {
        source: cel::on_one_line(validation["rule"].as_str().unwrap_or_default()),
        message: validation["message"].as_str().map(|message| message.trim().to_owned()),
    };
    let at = |names: &[Name]| check.place.join(&Path::of_names(names.iter().map(Name::as_str)));
    let field = |value: &'_ Value, names: &[Name]| {
        names.iter().fold(value, |value, name| &value[name.as_str()]).clone()
    };
    let rule = match rule {
        Some(rule) if check.outcome != Outcome::Unknown => rule,
        _ if let Some(limit) = check.limit => {
            return vec![Refusal::invalid(at(&[]), Invalidity::RuleTakesTooLong(quoted, limit)).unsure()];
        }
        _ => return vec![Refusal::invalid(at(&[]), Invalidity::RuleCannotRun(quoted)).unsure()],
    };
    if let Some(stored) = check.stored {
        let pinned = cel::pinned_fields(rule, check.schema, validation[OPTIONAL_OLD_SELF] == true);
        let changed = pinned.iter().filter(|names| field(stored, names) != field(check.value, names));
        let refusals: Vec<_> =
            changed.map(|names| Refusal::new(at(names), Reason::ForbiddenEdit(quoted.clone()))).collect();
        if !refusals.is_empty() {
            return refusals;
        }
    }
    let needed = cel::conditionally_required(rule, check.schema);
    let refusal = if check.outcome == Outcome::Fails {
        Refusal::invalid(at(&[]), Invalidity::RuleRaisesError(quoted))
    } else if !needed.is_empty() && field(check.value, &needed).is_null() {
        Refusal::new(at(&needed), Reason::NeededByRule(quoted))
    } else {
        Refusal::invalid(at(&[]), Invalidity::FailsRule(quoted))
    };
    vec![refusal]
}

/// A stored value without the fields that are now pruned, and with its unordered lists in the order of `written`.
fn as_read(stored: &Value, written: &Value, schema: &Value) -> Value {
    match stored {
        Value::Object(members) if schema["type"] == "object" => {
            let is_kept = |name: &str| schema[PRESERVE] == true || !member_schema(schema, name).is_null();
            let kept = members.iter().filter(|(name, _)| is_kept(name));
            kept.map(|(name, member)| {
                (name.clone(), as_read(member, &written[name], member_schema(schema, name)))
            })
            .collect()
        }
        Value::Array(items) => {
            let is_unordered = schema[LIST_TYPE] == "set" || schema[LIST_TYPE] == "map";
            let mut items: Vec<(usize, &Value)> = items.iter().enumerate().collect();
            if is_unordered {
                let identities = written.as_array().into_iter().flatten().map(|item| identity(schema, item));
                let written_at: HashMap<Value, usize> = identities.zip(0..).collect();
                for (position, item) in &mut items {
                    *position = written_at.get(&identity(schema, item)).copied().unwrap_or(usize::MAX);
                }
                items.sort_by_key(|(position, _)| *position);
            }
            items
                .into_iter()
                .map(|(position, item)| as_read(item, &written[position], &schema["items"]))
                .collect()
        }
        other => other.clone(),
    }
}

/// The outermost places that the edit leaves alone. Items of a list without keys cannot be told apart, so all of it must be.
fn find_untouched(schema: &Value, value: &Value, stored: &Value, place: Path, found: &mut HashSet<Path>) {
    match value {
        _ if value == stored => _ = found.insert(place),
        Value::Object(members) => {
            for (name, member) in members {
                if let Some(stored) = stored.get(name) {
                    find_untouched(member_schema(schema, name), member, stored, place.field(name), found);
                }
            }
        }
        Value::Array(items) if let Some(stored) = by_identity(schema, stored) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(stored) = stored.get(&identity(schema, item)) {
                    find_untouched(&schema["items"], item, stored, place.child(Segment::Index(index)), found);
                }
            }
        }
        _ => {}
    }
}
