//! Faults within one version: values that stand in for each other and disagree in shape, and what the reader found.

use super::change::{Change, Placed};
use super::explore::{Exhausted, Explorer, Places, Step};
use super::scope::Platform;
use super::walk::Pair;
use super::{Named, api_versions};
use crate::model::{Entity, EntityKind, Kind, Mismatch, Node, Path, Schema, Segment, Side};
use crate::report::{Affects, Rule, Severity};

pub struct Linter<'a> {
    schema: &'a Schema,
    platform: Platform,
    /// Its pairs hold a value as `old`, and the one that it may stand in for as `new`.
    explorer: Explorer<'a>,
}

impl<'a> Linter<'a> {
    pub fn new(schema: &'a Schema, platform: Platform) -> Self {
        Self { schema, platform, explorer: Explorer::default() }
    }

    pub fn faults(&mut self, named @ (id, entity): Named<'a>) -> Result<Vec<Placed<'a>>, Exhausted> {
        let mut faults = Vec::new();
        // Only a resource's outputs are ever filled from its inputs.
        if let (EntityKind::Resource, Some(input), Some(output)) =
            (id.kind, self.root(entity, Side::Input), self.root(entity, Side::Output))
        {
            let mismatches = self.mismatches(input, output, ("as input", "as output"))?;
            faults.extend(mismatches.into_iter().map(|mut placed| {
                placed.change.because.insert(0, "a missing output is filled from the input".into());
                placed
            }));
        }
        for mirror in entity.mirrors {
            let at =
                |names: &[&str]| self.root(entity, Side::Input)?.descend(names.iter().copied(), Side::Input);
            let Some((original, copy)) = at(mirror.original).zip(at(mirror.copy)) else { continue };
            let mismatches =
                self.mismatches(original.node, copy.node, (&format!("in `{}`", original.path), "here"))?;
            faults.extend(
                mismatches.into_iter().map(|placed| Placed {
                    places: placed.places.map(|path| copy.path.join(path)),
                    ..placed
                }),
            );
        }
        faults.extend(
            entity.faults.iter().filter(|fault| fault.platforms.contains(&self.platform.minor())).map(
                |fault| Placed {
                    places: Places { shortest: fault.path(), ..Places::default() },
                    change: Change::new(fault.rule, fault.severity, fault.predicate)
                        .because(fault.detail.clone())
                        .affecting([Affects::Config]),
                },
            ),
        );
        faults.extend(
            api_versions::unconverted(self.schema, named).filter(|_| self.schema.entities.contains_key(id)),
        );
        Ok(super::change::merge_by_place(faults))
    }

    fn root(&self, entity: &Entity, side: Side) -> Option<Node<'a>> {
        self.schema.root(entity, side)
    }

    fn mismatches(
        &mut self,
        given: Node<'a>,
        taken: Node<'a>,
        (there, here): (&str, &str),
    ) -> Result<Vec<Placed<'a>>, Exhausted> {
        if given.id == taken.id {
            return Ok(Vec::new());
        }
        let schema = self.schema;
        let mut found =
            self.explorer.explore(Pair::new(given, taken, Side::Input), |pair| examine(schema, pair))?;
        for Placed { change, .. } in &mut found {
            let [before, after] =
                [&change.before, &change.after].map(|shown| shown.as_deref().unwrap_or_default());
            change.predicate = format!("is {before} {there} and {after} {here}");
        }
        Ok(found)
    }
}

fn examine(schema: &Schema, pair: Pair) -> Step<'_> {
    let (input, output) = (schema.shapes.node(pair.old), schema.shapes.node(pair.new));
    let mut step = Step::default();
    for given in input.fields().iter().filter(|field| field.is_on(Side::Input)) {
        if let Some(returned) = output.field(&given.name).filter(|field| field.is_on(Side::Output)) {
            let path = Path::default().child(Segment::Field(&given.name));
            fill(schema, input.at(given.shape), output.at(returned.shape), path, &mut step);
        }
    }
    step
}

fn fill<'a>(schema: &Schema, input: Node<'a>, output: Node<'a>, path: Path<'a>, step: &mut Step<'a>) {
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
            worst = worst
                .max((!fits).then_some(Mismatch::SilentlyWrong("it is read as a value of the wrong type")));
        } else if let Some(mismatch) = schema.semantics.fill(given, output) {
            worst = worst.max(Some(mismatch));
        } else if let (Some((segment, given)), Some((_, returned))) = (given.element(), output.element()) {
            fill(schema, given, returned, path.child(segment), step);
        } else if given.is_object() && output.is_object() {
            step.next.push((path.clone(), Pair::new(given, output, Side::Input)));
        }
    }
    let (severity, effect) = match worst {
        Some(Mismatch::Crash(effect)) => (Severity::Breaking, effect),
        Some(Mismatch::SilentlyWrong(effect)) => (Severity::Warning, effect),
        None => return,
    };
    let change = Change::new(Rule::ShapeMismatch, severity, "").because(effect).showing(input, output);
    step.changes.push((path, change.affecting([Affects::Config, Affects::References])));
}

/// Faults that the old version lacked keep their severity. Those that persist, or were mended, are information.
pub fn between<'a>(old: Vec<Placed<'a>>, new: Vec<Placed<'a>>) -> Vec<Placed<'a>> {
    let meet = |a: &Placed, b: &Placed| {
        a.change.rule == b.change.rule
            && a.places.all().any(|path| b.places.all().any(|other| path.names() == other.names()))
    };
    let mut faults = Vec::new();
    for before in old.iter().filter(|before| !new.iter().any(|after| meet(before, after))) {
        let change = Change::info(before.change.rule, "no longer has this fault")
            .because(format!("in the old version, it {}", before.change.predicate));
        faults.push(Placed { places: before.places.clone(), change });
    }
    for mut after in new {
        if old.iter().any(|before| before.change.severity <= after.change.severity && meet(before, &after)) {
            after.change.severity = Severity::Info;
            after.change.because.push("the old version has this fault too".into());
        }
        faults.push(after);
    }
    faults
}
