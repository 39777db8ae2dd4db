//! Faults within one version: an input and the output of the same name that disagree in shape.

use super::Named;
use super::change::{Change, Placed};
use super::explore::{Exhausted, Explorer, Step};
use crate::model::{EntityKind, Kind, Mismatch, Node, Path, Schema, Segment, ShapeId, Side};
use crate::report::{Affects, Rule, Severity};

const FILLED: &str = "a missing output is filled from the input";

/// An input object and the output object that it may stand in for.
type Pair = (ShapeId, ShapeId);

pub struct Linter<'a> {
    schema: &'a Schema,
    explorer: Explorer<'a, Pair>,
}

impl<'a> Linter<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, explorer: Explorer::default() }
    }

    pub fn faults(&mut self, (id, entity): Named) -> Result<Vec<Placed<'a>>, Exhausted> {
        let schema = self.schema;
        match (id.kind, entity.input, entity.output) {
            // Only a resource's outputs are ever filled from its inputs.
            (EntityKind::Resource, Some(input), Some(output)) if input != output => self
                .explorer
                .explore((input, output), |pair| examine(schema, pair))
                .map(super::entity::merge_by_place),
            _ => Ok(Vec::new()),
        }
    }
}

fn examine<'a>(schema: &'a Schema, (input, output): Pair) -> Step<'a, Pair> {
    let (input, output) = (schema.shapes.node(input), schema.shapes.node(output));
    let mut step = Step::default();
    for given in input.fields().iter().filter(|field| field.is_on(Side::Input)) {
        if let Some(returned) = output.field(&given.name).filter(|field| field.is_on(Side::Output)) {
            let path = Path::default().child(Segment::Field(&given.name));
            fill(schema, input.at(given.shape), output.at(returned.shape), path, &mut step);
        }
    }
    step
}

fn fill<'a>(schema: &Schema, input: Node<'a>, output: Node<'a>, path: Path<'a>, step: &mut Step<'a, Pair>) {
    if input.id == output.id {
        return;
    }
    let mut worst = None;
    for given in input.alternatives() {
        if let Kind::Union(_) = output.kind() {
            // A union is passed through unconverted, so at worst it is wrong, and nothing below it is checked.
            let fits = output
                .alternatives()
                .iter()
                .any(|&returned| schema.semantics.fill(given, returned).is_none());
            worst = worst.max(
                (!fits).then_some(Mismatch::SilentlyWrong("the program reads a value of the wrong type")),
            );
        } else if let Some(mismatch) = schema.semantics.fill(given, output) {
            worst = worst.max(Some(mismatch));
        } else if given.is_object() && output.is_object() {
            step.next.push((path.clone(), (given.id, output.id)));
        } else if let (Some((segment, given)), Some((_, returned))) = (given.element(), output.element()) {
            fill(schema, given, returned, path.child(segment), step);
        }
    }
    let (severity, effect) = match worst {
        Some(Mismatch::Crash(effect)) => (Severity::Breaking, effect),
        Some(Mismatch::SilentlyWrong(effect)) => (Severity::Warning, effect),
        None => return,
    };
    let predicate = format!("is {input} as input and {output} as output");
    let change = Change::new(Rule::ShapeMismatch, severity, predicate)
        .because(FILLED)
        .because(effect)
        .from_to(input, output);
    step.changes.push((path, change.affecting([Affects::Config, Affects::References])));
}

/// Faults that the old version lacked keep their severity. Those that persist, or were mended, are information.
pub fn between<'a>(old: Vec<Placed<'a>>, new: Vec<Placed<'a>>) -> Vec<Placed<'a>> {
    let meet = |a: &Placed, b: &Placed| {
        a.places.all().any(|path| b.places.all().any(|other| path.names() == other.names()))
    };
    let mut faults = Vec::new();
    for before in old.iter().filter(|before| !new.iter().any(|after| meet(before, after))) {
        let change = Change::info(Rule::ShapeMismatch, "no longer differs in shape between input and output");
        faults.push(Placed { places: before.places.clone(), change });
    }
    for mut after in new {
        if old.iter().any(|before| before.change.severity <= after.change.severity && meet(before, &after)) {
            after.change.severity = Severity::Info;
            after.change.because.push("the old version has this fault too");
        }
        faults.push(after);
    }
    faults
}
