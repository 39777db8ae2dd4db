//! Faults within one version: values that stand in for each other and disagree in shape, and what the reader found.

use super::api_versions;
use super::explore::{Examined, Explorer};
use super::sighting::{Placed, Sighting, merge_by_place};
use super::templated;
use super::walk::Pair;
use crate::budget::{Budget, Exhausted};
use crate::changes::{Change, Standing};
use crate::model::{EntityKind, Kind, Mismatch, Named, Node, Path, Platform, Schema, Side};
use crate::rules::{Detail, ShapeMismatch};

pub struct Linter<'a> {
    schema: &'a Schema,
    platform: Platform,
    /// Its pairs hold a value as `old`, and the one that it may stand in for as `new`.
    explorer: Explorer<'a>,
    budget: Budget,
}

impl<'a> Linter<'a> {
    pub fn new(schema: &'a Schema, platform: Platform, budget: &Budget) -> Self {
        Self { schema, platform, explorer: Explorer::new(budget), budget: budget.clone() }
    }

    pub fn faults(&mut self, (id, entity): Named<'a>) -> Result<Vec<Placed<'a>>, Exhausted> {
        let schema = self.schema;
        let (input, output) = (schema.root(entity, Side::Input), schema.root(entity, Side::Output));
        let of_templates = entity.templated.as_deref().map(|own| templated::faults(own, &self.budget));
        let mut faults = of_templates.unwrap_or_default();
        // Only a resource's outputs are ever filled from its inputs.
        if id.kind == EntityKind::Resource
            && let Some((input, output)) = input.zip(output)
        {
            faults.extend(self.mismatches(input, output)?);
        }
        for mirror in entity.mirrors {
            let at = |names: &[&str]| input?.descend(names.iter().copied(), Side::Input);
            let Some((original, copy)) = at(mirror.original).zip(at(mirror.copy)) else { continue };
            for mut placed in self.mismatches(original.node, copy.node)? {
                if let Detail::ShapeMismatch(mismatch) = &mut placed.change.detail {
                    mismatch.mirror_of = Some(original.path.clone());
                }
                faults.push(placed.below(&copy.path));
            }
        }
        for fault in entity.faults.iter().filter(|fault| self.platform.is_among(&fault.platforms)) {
            faults.push(Placed::at(fault.place.clone(), Change::new(fault.kind.clone())));
        }
        let is_served = schema.entities.contains_key(id);
        if is_served && let Some(loss) = api_versions::unconverted(schema, entity) {
            faults.push(Placed::at(Path::ROOT, Change::new(loss)));
        }
        Ok(merge_by_place(faults))
    }

    fn mismatches(&mut self, given: Node<'a>, taken: Node<'a>) -> Result<Vec<Placed<'a>>, Exhausted> {
        if given.id == taken.id {
            return Ok(Vec::new());
        }
        let schema = self.schema;
        self.explorer.explore(Pair::new(given, taken, Side::Input), |pair| Ok(examine(schema, pair)))
    }
}

fn examine(schema: &Schema, pair: Pair) -> Examined<'_> {
    let (input, output) = (schema.shapes.node(pair.old), schema.shapes.node(pair.new));
    let mut step = Examined::default();
    for given in input.fields().iter().filter(|field| field.is_on(Side::Input)) {
        if let Some(returned) = output.field(&given.name).filter(|field| field.is_on(Side::Output)) {
            let path = Path::ROOT.field(&given.name);
            fill(schema, input.at(given.shape), output.at(returned.shape), path, &mut step);
        }
    }
    step
}

fn fill<'a>(schema: &Schema, input: Node<'a>, output: Node<'a>, path: Path, step: &mut Examined<'a>) {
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
    if let Some(mismatch) = worst {
        let fault =
            ShapeMismatch { given: input.to_string(), taken: output.to_string(), mismatch, mirror_of: None };
        step.changes.push((path, Sighting::of(fault)));
    }
}

/// Faults that the old version lacked keep their severity. Those that persist, or were mended, are information.
pub fn between<'a>(old: Vec<Placed<'a>>, new: Vec<Placed<'a>>) -> Vec<Placed<'a>> {
    let meet = |a: &Placed, b: &Placed| {
        a.change.rule() == b.change.rule()
            && a.places.all().any(|path| b.places.all().any(|other| path.names() == other.names()))
    };
    let mut faults = Vec::new();
    for before in old.iter().filter(|before| !new.iter().any(|after| meet(before, after))) {
        let mut mended = before.clone();
        mended.change.set_standing(Standing::Mended);
        faults.push(mended);
    }
    for mut after in new {
        if old.iter().any(|before| before.change.severity <= after.change.severity && meet(before, &after)) {
            after.change.set_standing(Standing::Persisting);
        }
        faults.push(after);
    }
    faults
}
