//! Rules about edits. Those that only pin a field are recognised by what they do, however they are spelled.

use serde_json::{Value, json};

use super::schema::Access;
use super::syntax::op;
use super::{Expr, Interpreter, OLD_SELF, Old, Outcome, SELF, probes};
use crate::model::{Marks, Name, Pinned, Term, Terms};

pub fn term<T: Terms>(
    terms: &mut T,
    interpreter: &mut Interpreter,
    rule: &Expr,
    source: Name,
    schema: &Value,
    old_is_optional: bool,
) -> T::Id {
    let mut parts = Vec::new();
    let mut is_understood = true;
    for clause in rule.operands(op::LOGICAL_AND) {
        let Some(pin) = Pin::of(clause, schema, old_is_optional, interpreter) else {
            is_understood = false;
            continue;
        };
        is_understood &= !pin.refuses_absence;
        let marks = terms.term(Term::Marks(pin.marks));
        parts.push(
            pin.path.iter().rev().fold(marks, |inner, name| terms.term(Term::Property(name.clone(), inner))),
        );
    }
    if !is_understood {
        let probes = probes::of(terms, &with_one_self(rule), schema);
        parts.push(terms.term(Term::Transition { source, probes }));
    }
    terms.all(parts)
}

/// What a clause does to the one field that it is about.
struct Pin {
    path: Vec<Name>,
    marks: Marks,
    /// It also refuses every edit of an object that leaves the field out.
    refuses_absence: bool,
}

impl Pin {
    fn of(
        clause: &Expr,
        schema: &Value,
        old_is_optional: bool,
        interpreter: &mut Interpreter,
    ) -> Option<Self> {
        let access = sole_field(&with_one_self(clause), schema)?;
        let names = access.names();
        // The clause can only test presence and equality, so two strings stand for all values.
        let holding = |value: Option<&str>| {
            let mut parents = names.iter().rev();
            let innermost = match (parents.next(), value) {
                (Some(_), None) => json!({}),
                (Some(name), Some(value)) => json!({*name: value}),
                (None, value) => json!(value),
            };
            parents.fold(innermost, |inner, name| json!({*name: inner}))
        };
        let source = clause.to_string();
        let mut allows = |before: Option<Option<&str>>, after: Option<&str>| {
            let before = before.map(holding);
            let old =
                if old_is_optional { Old::Optional(before.as_ref()) } else { Old::Plain(before.as_ref()?) };
            let outcome = interpreter.run(&source, schema, &holding(after), old);
            (outcome != Outcome::Unknown).then_some(outcome == Outcome::Gives(true))
        };
        let (one, other) = (Some("one value"), Some("another value"));
        if !allows(Some(one), one)? || old_is_optional && !allows(None, one)? {
            return None;
        }
        let mut marks = Marks { immutable: !allows(Some(one), other)?, ..Marks::default() };
        let mut refuses_absence = false;
        if may_be_absent(&access, schema) {
            marks.pinned =
                Pinned { once_set: !allows(Some(one), None)?, while_unset: !allows(Some(None), one)? };
            refuses_absence = !allows(Some(None), None)?;
        }
        Some(Self { path: names.into_iter().map(Name::from).collect(), marks, refuses_absence })
    }
}

/// The expression with `oldSelf`, optional or not, read as `self`.
fn with_one_self(expr: &Expr) -> Expr {
    let is_old = |expr: &Expr| matches!(expr, Expr::Name(name) if name == OLD_SELF);
    expr.rewrite(&mut |part| {
        (is_old(part) || matches!(part.as_call(), Some(("value", [inner])) if is_old(inner)))
            .then(|| Expr::Name(SELF.to_owned()))
    })
}

/// The field that a clause compares with its old value, if it does nothing else but test for presence.
fn sole_field<'s>(clause: &Expr, schema: &'s Value) -> Option<Access<'s>> {
    let (mut compared, mut tested) = (Vec::new(), Vec::new());
    let mut pending = vec![clause];
    while let Some(part) = pending.pop() {
        match part.as_call() {
            _ if let Some(access) = Access::of(part, SELF, schema) => compared.push(access),
            Some((op::HAS | "hasValue", [field])) => tested.push(Access::of(field, SELF, schema)?),
            Some(("orValue", [field, Expr::Literal(_)])) => pending.push(field),
            Some((
                op::LOGICAL_AND
                | op::LOGICAL_OR
                | op::LOGICAL_NOT
                | op::CONDITIONAL
                | op::EQUALS
                | op::NOT_EQUALS
                | "orValue",
                args,
            )) => {
                pending.extend(args);
            }
            _ if part.as_literal().is_some_and(Value::is_boolean) => {}
            _ => return None,
        }
    }
    let field = compared.iter().chain(&tested).max_by_key(|access| access.steps.len())?.clone();
    let is_sole = compared.iter().all(|other| other.names() == field.names())
        && tested.iter().all(|other| field.names().starts_with(&other.names()));
    is_sole.then_some(field)
}

/// Whether the field can be missing from a parent that is there.
fn may_be_absent(access: &Access, schema: &Value) -> bool {
    let Some((last, above)) = access.steps.split_last() else { return false };
    let parent = above.last().map_or(schema, |step| step.schema);
    let is_required =
        parent["required"].as_array().is_some_and(|required| required.iter().any(|name| *name == last.name));
    !is_required && last.schema.get("default").is_none()
}
