//! The runs of one instance: each instance of its block, in each frame of its module.

use std::rc::Rc;

use super::drafts::{Draft, weight};
use super::frames::{Frame, Session, Within, within_module};
use super::specimens::Specimen;
use crate::budget::Exhausted;
use crate::documents::{Basis, Evaluate, Instance, Role, Run, Selector, Tree, Way};
use crate::formats::terraform::evaluation::Value;
use crate::formats::terraform::files::code::generates;
use crate::model::EntityKind;

/// A hit takes longer to find than a value takes to make.
const PARTS_TO_JUDGE: usize = 16;

impl Evaluate for Session<'_> {
    fn runs(&self, instance: &Instance, is_wanted: &dyn Fn(&str) -> bool, see: &mut dyn FnMut(Run)) -> bool {
        let members = instance.value.members().iter();
        let wanted = members.filter(|(name, member)| member.has_expressions() && is_wanted(name));
        let wanted: Vec<&str> = wanted.map(|(name, _)| name.as_str()).collect();
        // An identity has the address of its resource, and stands in another block.
        let is_identity =
            matches!(&instance.selector, Selector::Entity(id) if id.kind == EntityKind::Identity);
        if wanted.is_empty() || is_identity || instance.role != Role::Written {
            return false;
        }
        let wanted = foldhash::HashSet::from_iter(wanted);
        self.runs_of_unit(instance, see).or_else(|| self.runs_of_block(instance, &wanted, see)).is_some()
    }

    fn limit_reached(&self) -> Option<Exhausted> {
        self.meter.take_reached()
    }
}

impl<'p> Session<'p> {
    fn runs_of_unit(&self, instance: &Instance, see: &mut dyn FnMut(Run)) -> Option<()> {
        let inputs = self.program.units.get(&instance.value.at.file)?;
        // What null comes to differs between versions of Terragrunt.
        let given = |name: &str| {
            inputs.values.get(name).filter(|value| **value != Value::Null).cloned().unwrap_or(Value::UNKNOWN)
        };
        let draft = Draft::object(&instance.value, |name, member| Draft::Evaluated(member, given(name)));
        let (address, ways) = (instance.address.clone(), self.ways(&draft)?);
        see(Run { basis: Basis::Inputs, address, inputs: None, may_be_absent: false, ways });
        Some(())
    }

    fn runs_of_block(
        &self,
        instance: &Instance,
        wanted: &foldhash::HashSet<&str>,
        see: &mut dyn FnMut(Run),
    ) -> Option<()> {
        let directory = self.program.directories.get(&instance.value.at.file)?;
        let (module, own_address) = (self.program.modules.get(directory)?, own_address(&instance.address));
        let block = module
            .unexpanded
            .get(own_address)
            .or_else(|| module.calls.get(own_address.strip_prefix("module.")?));
        let mut run_in = |frame: &Rc<Frame<'p>>| {
            self.meter.afford(1).then_some(())?;
            let within = Within { session: self, frame };
            let (basis, inputs) = (frame.root.basis, frame.root.inputs.and_then(|inputs| inputs.file));
            let address = match basis {
                Basis::Types => instance.address.clone(),
                _ => within_module(&frame.address, own_address),
            };
            for (binding, may_be_absent) in within.instances(block) {
                let draft = within.evaluator().with(binding, |evaluator| {
                    Draft::object(&instance.value, |name, member| match wanted.contains(name.as_str()) {
                        true => Draft::of(name, with_generators(name, member, block), basis, evaluator),
                        false => Draft::Written(member),
                    })
                });
                let may_be_absent = may_be_absent || frame.may_be_absent;
                see(Run { basis, address: address.clone(), inputs, may_be_absent, ways: self.ways(&draft)? });
            }
            Some(())
        };
        run_in(&self.declared(directory)?)?;
        self.frames(directory, 0)?.iter().try_for_each(run_in)
    }

    fn ways(&self, draft: &Draft) -> Option<Vec<Way>> {
        let paid = |tree: Tree| self.meter.afford(2 * weight(&tree) + PARTS_TO_JUDGE).then_some(tree);
        let specimens: &[Specimen] = if draft.has_types() { &Specimen::ALL } else { &[] };
        let way = |index| {
            let specimens = specimens.iter().map(|&specimen| paid(draft.pick(index, Some(specimen))));
            Some(Way { specimens: specimens.collect::<Option<_>>()?, value: paid(draft.pick(index, None))? })
        };
        let count = draft.ways();
        self.meter.within(count, Draft::MAX_WAYS, "values that one argument may have").then_some(())?;
        self.meter.has_room_for(draft.size()).then_some(())?;
        (0..count).map(way).collect()
    }
}

fn with_generators<'t>(name: &str, member: &'t Tree, block: Option<&'t Tree>) -> &'t Tree {
    block.filter(|_| generates(member)).and_then(|block| block.get(name)).unwrap_or(member)
}

/// An address as it is written within its module.
fn own_address(mut address: &str) -> &str {
    while let Some((_, inner)) = address.strip_prefix("module.").and_then(|call| call.split_once('.')) {
        address = inner;
    }
    address
}
