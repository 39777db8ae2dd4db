//! Whether the `validation` blocks of a new version refuse arguments that the old one took.
//!
//! The solver proves that they do not, or finds such arguments. The module's own code has the last word on those.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde_json::{Map, Value, json};

use super::{Version, probes};
use crate::budget::Budget;
use crate::changes::{Cause, Change, Standing};
use crate::compare::walk::missing_from;
use crate::logic::solver::{Answer, Claim, Documents, Solver, TermId};
use crate::model::module::{Arguments, Validation};
use crate::model::{
    Affects, EntityId, JsonType, Name, Path, QuotedRule, Refusal, Severity, Term, Terms, Types, Witness,
};
use crate::rules::{
    ConstraintLoosened, ConstraintTightened, Detail, EnumNarrowed, EnumWidened, Listing, Rule,
};

pub fn changes(id: &EntityId, old: Version, new: Version, known: &[Cause], budget: &Budget) -> Vec<Cause> {
    let is_retyping = |cause: &&Cause| {
        cause.rule() == Rule::TypeChanged
            && cause.change.severity == Severity::Breaking
            && cause.change.hurts(Affects::Config)
    };
    // No old value of these gets as far as a validation.
    let retyped: BTreeSet<&str> = known
        .iter()
        .filter(is_retyping)
        .filter_map(|cause| cause.path.last()?.name().filter(|_| cause.path.len() == 1))
        .collect();
    let refusals = new.module.code.refusals(&Arguments::new(), budget);
    let failed_by_defaults = refusals.iter().filter_map(|one| one.reason.failed_rule().cloned()).collect();
    let mut search = Search { old, new, failed_by_defaults, solver: Solver::new(budget), budget };
    let mut causes = Vec::new();
    for name in new.module.variables.keys().filter(|name| !retyped.contains(name.as_str())) {
        let at = |(path, change): (Path, Change)| Cause::new(id, path, change.affecting([Affects::Config]));
        causes.extend(search.tightened(name).or_else(|| loosened(old, new, name)).map(at));
    }
    causes
}

/// Those of a variable that the other version does not have as they are.
fn only_in<'a>(own: Version<'a>, other: Version, variable: &str) -> Vec<&'a Validation> {
    let term = |version: Version, validation: &Validation| *version.input.at(validation.holds).digest();
    let others: BTreeSet<_> =
        other.module.validations_of(variable).iter().map(|one| term(other, one)).collect();
    own.module.validations_of(variable).iter().filter(|one| !others.contains(&term(own, one))).collect()
}

struct Search<'a> {
    old: Version<'a>,
    new: Version<'a>,
    /// The new conditions that may not hold for a call that sets nothing.
    failed_by_defaults: HashSet<QuotedRule>,
    solver: Solver,
    budget: &'a Budget,
}

impl Search<'_> {
    /// The first of a variable's validations that is shown to refuse something, or else one that may.
    fn tightened(&mut self, variable: &Name) -> Option<(Path, Change)> {
        let mut open = None;
        for validation in only_in(self.new, self.old, variable) {
            // Every caller has to be edited anyway.
            let is_newly_required = |name: &Name| {
                self.old.input.field(name).is_none()
                    && self.new.input.field(name).is_some_and(|field| field.is_required())
            };
            if validation.reads.iter().any(is_newly_required) || self.is_met_by_new_defaults(validation) {
                continue;
            }
            let answers = self.ask(validation);
            if answers.is_empty() {
                continue;
            }
            let mut candidates = answers.into_iter().chain(self.samples(validation));
            let witness = candidates.find(|document| self.is_witness(document, validation));
            let (path, detail) = self.describe(validation);
            let mut change = Change::new(detail);
            if let Some(document) = witness {
                change.witness = Some(Witness { document, edited: None });
                return Some((path, change));
            }
            change.set_standing(Standing::Unproven);
            open = open.or(Some((path, change)));
        }
        open
    }

    /// No caller sets a variable that is new, so a validation that reads only such sees their defaults.
    fn is_met_by_new_defaults(&self, validation: &Validation) -> bool {
        validation.reads.iter().all(|name| self.old.input.field(name).is_none())
            && !self.failed_by_defaults.contains(&validation.rule)
    }

    /// Arguments that may pass the old version and fail `validation`. There are none if that is impossible.
    fn ask(&mut self, validation: &Validation) -> Vec<Value> {
        let Self { old, new, .. } = *self;
        let mut premises = vec![self.solver.term(Term::Type(Types::of(JsonType::Object)))];
        let mut names = Vec::new();
        for (name, variable) in
            validation.reads.iter().filter_map(|name| old.module.variables.get_key_value(name))
        {
            let values = self.solver.import(old.input.at(variable.values));
            premises.push(self.solver.term(Term::Property(name.clone(), values)));
            if old.input.field(name).is_some_and(|field| field.is_required()) {
                premises.push(self.solver.term(Term::Required(name.clone())));
            }
            let own =
                old.module.validations_of(name).iter().filter(|one| one.reads.is_subset(&validation.reads));
            premises.extend(own.map(|one| self.solver.import(old.input.at(one.holds))));
            names.push(name.clone());
        }
        let nothing = self.solver.term(Term::FALSE);
        premises.push(self.solver.term(Term::Others { names, patterns: Vec::new(), value: nothing }));
        let (premise, rule) = (self.solver.all(premises), self.solver.import(new.input.at(validation.holds)));

        let mut find = |further: &dyn Fn(&mut Solver) -> TermId| {
            let claims = vec![
                Claim::premise(premise),
                Claim::premise(further(&mut self.solver)),
                Claim::violation(rule),
            ];
            self.solver.find(claims, Documents::Valid)
        };
        let any = find(&|solver| solver.term(Term::TRUE));
        if any == Answer::Impossible {
            return Vec::new();
        }
        // A value makes a better witness than null does.
        let given = find(&|solver| {
            let null = solver.term(Term::Type(Types::of(JsonType::Null)));
            let value = solver.not(null);
            solver.with_key(&validation.variable, value)
        });
        [given, any].iter().filter_map(Answer::value).cloned().collect()
    }

    /// For the conditions that the solver does not understand.
    fn samples(&self, validation: &Validation) -> Vec<Value> {
        let name = validation.variable.as_str();
        let Some(field) = self.old.input.field(name) else { return vec![json!({})] };
        let typed =
            ["?", "A b"].into_iter().filter_map(|text| probes::sample(self.old.input.at(field.shape), text));
        let listed = self.old.module.validations_of(name).iter().filter_map(|one| one.listed.as_ref());
        let listed = listed.filter(|(path, _)| path.len() == 1).flat_map(|(_, values)| values.clone());
        let plain =
            [json!("?"), json!(""), json!(0), json!(-1), json!(0.5), json!(false), json!([]), json!({})];
        let values =
            listed.chain(typed).chain(field.default.as_deref().cloned()).chain(plain).chain([Value::Null]);
        values.map(|value| json!({ name: value })).chain([json!({})]).collect()
    }

    fn is_witness(&self, document: &Value, validation: &Validation) -> bool {
        let arguments = probes::known(document.as_object().unwrap_or(&Map::new()));
        let refusals = |version: Version, names: &[&Name]| {
            version.module.code.refusals_of(names, &arguments, self.budget)
        };
        let is_failure =
            |refusal: &Refusal| refusal.is_sure && refusal.reason.failed_rule() == Some(&validation.rule);
        refusals(self.new, &[&validation.variable]).iter().any(is_failure)
            && refusals(self.old, &Vec::from_iter(&validation.reads)).is_empty()
    }

    fn describe(&self, validation: &Validation) -> (Path, Detail) {
        let (variable, rule) = (&validation.variable, validation.rule.clone());
        let earlier = only_in(self.old, self.new, variable);
        if let Some((path, values)) = &validation.listed {
            let after = Listing::of(values);
            match listed_at(self.old, variable, path) {
                Some(before) if !missing_from(values, before).is_empty() => {
                    let (lost, before) = (Listing::of(missing_from(values, before)), Listing::of(before));
                    return (path.clone(), EnumNarrowed::Lost { lost, before, after, is_input: true }.into());
                }
                None if self.old.input.field(variable).is_some() => {
                    return (
                        path.clone(),
                        EnumNarrowed::Listed { before: "any value".to_owned(), after }.into(),
                    );
                }
                _ => {}
            }
        }
        let earlier = earlier.first().map(|one| one.rule.source.clone());
        (Path::ROOT.field(variable), ConstraintTightened::Validation { rule, earlier }.into())
    }
}

fn listed_at<'a>(version: Version<'a>, variable: &str, path: &Path) -> Option<&'a [Value]> {
    let mut lists = version.module.validations_of(variable).iter().filter_map(|one| one.listed.as_ref());
    lists.find(|(place, _)| place == path).map(|(_, values)| values.as_slice())
}

/// What is said of a variable whose validations changed, and refuse nothing more.
fn loosened(old: Version, new: Version, variable: &Name) -> Option<(Path, Change)> {
    let is_reworded = |one: &&Validation| {
        new.module.validations_of(variable).iter().all(|kept| kept.rule.source != one.rule.source)
    };
    let gone = only_in(old, new, variable).into_iter().find(is_reworded)?;
    if let Some((path, before)) = &gone.listed
        && let Some(after) = listed_at(new, variable, path)
    {
        let gained = Listing::of(missing_from(before, after));
        let widened =
            EnumWidened { gained, before: Listing::of(before), after: Listing::of(after), is_input: true };
        return (!widened.gained.is_empty()).then(|| (path.clone(), Change::new(widened)));
    }
    let quoted = |validation: &Validation| format!("`{}`", validation.rule.source);
    let after = only_in(new, old, variable).first().map(|one| quoted(one));
    Some((
        Path::ROOT.field(variable),
        Change::new(ConstraintLoosened::Condition { before: quoted(gone), after }),
    ))
}
