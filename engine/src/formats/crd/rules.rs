//! `x-kubernetes-validations`: each rule as a term, and what the API server would hold against it.

use std::num::Saturating;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

use super::cost_limits::{Overrun, Spending};
use super::messages;
use super::structure::Place;
use crate::budget::Budget;
use crate::formats::keywords::{Invalid, Lowered, keyword};
use crate::logic::cel::{
    self, Cost, Expr, FIRST_WITH_RULES, Interpreter, Problem, Role, Sizing, Translator, Unparsed,
};
use crate::model::{Fault, FaultKind, ShapeId, ShapesBuilder, Term, Terms};

pub const VALIDATIONS: &str = "x-kubernetes-validations";
pub const OPTIONAL_OLD_SELF: &str = "optionalOldSelf";
const FIRST_WITH_OPTIONAL_OLD_SELF: u32 = 30;
const WITH_RULES: Range<u32> = FIRST_WITH_RULES..u32::MAX;

pub struct Rules {
    /// Generated definitions repeat a few rules many times.
    parsed: HashMap<String, Rc<Result<Expr, Unparsed>>>,
    interpreter: Interpreter,
    spending: Spending,
}

impl Rules {
    pub fn new(budget: &Budget) -> Self {
        Self {
            parsed: HashMap::default(),
            interpreter: Interpreter::new(budget),
            spending: Spending::default(),
        }
    }

    pub fn lower<'a>(
        &mut self,
        schema: &'a Value,
        place: &Place,
        shapes: &mut ShapesBuilder,
        faults: &mut Vec<Fault>,
    ) -> Lowered<'a, Vec<ShapeId>> {
        let mut terms = Vec::new();
        let validations =
            keyword(schema, VALIDATIONS, "a list of rules", Value::as_array)?.map_or(&[][..], Vec::as_slice);
        for validation in validations {
            let source = validation["rule"]
                .as_str()
                .ok_or_else(|| Invalid::new(validation, "a validation needs a `rule`"))?;
            let old_is_optional = validation[OPTIONAL_OLD_SELF] == true;
            let rule = self.parse(source);
            let message = validation["messageExpression"].as_str().filter(|source| !source.is_empty());
            let message = message.map(|source| (source, self.parse(source)));

            let mut review = Review { schema, place, old_is_optional, spending: &mut self.spending, faults };
            review.expression(source, &rule, Role::Rule);
            if let Some((source, message)) = &message {
                review.expression(source, message, Role::Message);
            }
            for problem in messages::refusals(validation, schema) {
                review.refuse(source, &problem, WITH_RULES);
            }
            terms.push(match &*rule {
                Ok(rule) => {
                    review.placement(source, rule, validation[OPTIONAL_OLD_SELF].is_boolean());
                    Translator::new(shapes, &mut self.interpreter).rule(rule, source, schema, old_is_optional)
                }
                Err(_) => shapes.term(Term::Opaque(format!("the rule `{source}`").into(), Vec::new())),
            });
        }
        if !validations.is_empty() {
            let fault = place.fault(FaultKind::RulesIgnored { first_minor_with_rules: FIRST_WITH_RULES });
            faults.push(Fault { platforms: 0..FIRST_WITH_RULES, ..fault });
        }
        Ok(terms)
    }

    /// What is wrong with a schema's rules taken together, once all are lowered.
    pub fn finish(&mut self) -> Vec<Fault> {
        let refusal = |Overrun { platforms, dearest, problem }| Fault {
            platforms,
            ..Place::root().fault(FaultKind::RuleRefused { rule: dearest, problem })
        };
        std::mem::take(&mut self.spending).overruns().into_iter().map(refusal).collect()
    }

    fn parse(&mut self, source: &str) -> Rc<Result<Expr, Unparsed>> {
        Rc::clone(self.parsed.entry(source.to_owned()).or_insert_with(|| Rc::new(Expr::parse(source))))
    }
}

/// The review of one validation.
struct Review<'r> {
    schema: &'r Value,
    place: &'r Place,
    old_is_optional: bool,
    spending: &'r mut Spending,
    faults: &'r mut Vec<Fault>,
}

impl Review<'_> {
    fn expression(&mut self, source: &str, parsed: &Result<Expr, Unparsed>, role: Role) {
        let checked = match parsed {
            Ok(expr) => cel::check(expr, role, self.schema, self.old_is_optional),
            Err(Unparsed::TooDeep) => return self.faults.push(self.place.fault(FaultKind::RuleTooDeep)),
            Err(Unparsed::Invalid(cause)) => {
                return self.refuse(source, &format!("does not parse: {cause}"), WITH_RULES);
            }
        };
        for problem in &checked.problems {
            match problem {
                Problem::UndefinedField(field) => {
                    let kind =
                        FaultKind::UndefinedField { rule: cel::on_one_line(source), field: field.clone() };
                    self.record(kind, WITH_RULES);
                }
                Problem::Invalid(cause) => {
                    self.refuse(source, &format!("does not compile: {cause}"), WITH_RULES)
                }
            }
        }
        let (version, feature) = &checked.needs;
        let problem = format!("uses {feature}, which needs Kubernetes 1.{version}");
        self.refuse(source, &problem, FIRST_WITH_RULES..*version);

        let runs = self.runs(role);
        for sizing in Sizing::ALL {
            if let Err(problem) = self.spending.charge(sizing, source, checked.cost(sizing), runs) {
                self.refuse(source, &problem, sizing.versions());
            }
        }
    }

    /// How often the server reckons that an expression runs for one object.
    fn runs(&self, role: Role) -> Cost {
        match role {
            Role::Rule => self.place.instances.unwrap_or_else(|| cel::most_instances(self.schema)),
            Role::Message => Saturating(1),
        }
    }

    fn placement(&mut self, source: &str, rule: &Expr, says_if_optional: bool) {
        let (problem, platforms) = match rule.compares_with_old() {
            true if !self.place.is_correlated => {
                ("uses `oldSelf` within a list that has no keys to match items by".to_owned(), WITH_RULES)
            }
            false if says_if_optional => {
                ("sets `optionalOldSelf` without using `oldSelf`".to_owned(), WITH_RULES)
            }
            true if self.old_is_optional => (
                format!("sets `optionalOldSelf`, which needs Kubernetes 1.{FIRST_WITH_OPTIONAL_OLD_SELF}"),
                FIRST_WITH_RULES..FIRST_WITH_OPTIONAL_OLD_SELF,
            ),
            _ => return,
        };
        self.refuse(source, &problem, platforms);
    }

    fn refuse(&mut self, source: &str, problem: &str, platforms: Range<u32>) {
        self.record(
            FaultKind::RuleRefused { rule: cel::on_one_line(source), problem: problem.to_owned() },
            platforms,
        );
    }

    fn record(&mut self, kind: FaultKind, platforms: Range<u32>) {
        if !platforms.is_empty() {
            self.faults.push(Fault { platforms, ..self.place.fault(kind) });
        }
    }
}
