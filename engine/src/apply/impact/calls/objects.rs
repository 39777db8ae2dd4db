//! Which of a caller's objects the new version of a module destroys: those in its state, or else those that its
//! arguments make.

use std::collections::BTreeMap;

use super::arguments;
use super::holdings::Held;
use crate::apply::impact::tally::Tally;
use crate::budget::Budget;
use crate::compare::module::{Fates, Objects, Successors, Version};
use crate::documents::{Caller, Form, ModuleCall, Tree, Usage};
use crate::model::module::{Address, Arguments, Key, Object, Refactoring};
use crate::model::{Name, Severity};
use crate::rules::{Impact, LostAddress};

const MAY_EXIST: Impact = Impact::Noted(
    Severity::Undecided,
    "whether this call has made one is not known here; give its state too",
);

pub struct Losses<'a> {
    old: Version<'a>,
    new: Version<'a>,
    successors: Successors<'a>,
    budget: &'a Budget,
}

/// A version as one call uses it.
struct Called<'a> {
    version: Version<'a>,
    call: &'a Address,
    refactoring: Refactoring,
    objects: Objects,
}

impl<'a> Losses<'a> {
    pub fn new(old: Version<'a>, new: Version<'a>, budget: &'a Budget) -> Self {
        Self { old, new, successors: Successors::new(old.module, new.module), budget }
    }

    /// `arguments` are those that the call gave to the old version, and those that it gives to the new one.
    pub fn check(
        &self,
        caller: &Caller,
        call: &ModuleCall,
        held: &[&Held],
        arguments: [Option<&Tree>; 2],
        tally: &mut Tally,
    ) {
        if self.old.module.digest == self.new.module.digest {
            return;
        }
        let [then, now] = [(self.old, arguments[0]), (self.new, arguments[1])].map(|(version, given)| {
            given.map_or_else(|| version.module.any_arguments(), |given| self.given(version, given))
        });
        let made = self.old.module.code.objects(&then, self.budget);
        let new = Called::new(self.new, caller, call, self.new.module.code.objects(&now, self.budget));
        match &caller.held {
            Some(_) => self.held(held, &Called::new(self.old, caller, call, made), &new, tally),
            None => self.made(&made, caller, call, &new, tally),
        }
    }

    /// A call that sets what a version lacks has yet to be edited, so what it leaves out may not stay that way.
    fn given(&self, version: Version, call: &Tree) -> Arguments {
        let mut given = arguments::given(version, call);
        if matches!(call.form, Form::Shared | Form::Incomplete) {
            given.retain(|name, _| [self.old, self.new].iter().any(|one| one.input.field(name).is_some()));
        }
        if given.keys().all(|name| version.input.field(name).is_some()) {
            return given;
        }
        let is_in_both = |name: &Name| [self.old, self.new].iter().all(|one| one.input.field(name).is_some());
        let mut open = version.module.any_arguments();
        open.retain(|name, _| !is_in_both(name));
        open.into_iter().chain(given).collect()
    }

    fn held(&self, held: &[&Held], old: &Called, new: &Called, tally: &mut Tally) {
        let (before, after) = (old.fates(), new.fates());
        for (address, at) in held {
            let earlier = before.destination(address);
            // What the old version destroys as well is no news.
            if let Some(within) = before.within(&earlier)
                && before.loss(address).is_none()
                && let Some(loss) = after.loss(address).filter(|loss| loss.severity() != Severity::Info)
            {
                let cause = self.successors.cause(&Address::block_of(within), loss);
                // A state leaves no doubt that there is such an object.
                let impact = if loss.severity().may_break() {
                    Impact::Rated(Severity::Breaking)
                } else {
                    Impact::AsFound
                };
                tally.add_at(*at, address.to_string(), &cause, impact, Usage::Stores);
            }
        }
    }

    fn made(&self, made: &[Object], caller: &Caller, call: &ModuleCall, new: &Called, tally: &mut Tally) {
        let (fates, instance) = (new.fates(), some_instance(caller, &call.address));
        let mut worst: BTreeMap<Name, (Severity, LostAddress, bool)> = BTreeMap::new();
        for Object { address, is_certain } in made {
            let Some(loss) = fates.loss(&instance.join(address)) else { continue };
            let severity =
                loss.severity().max(if *is_certain { Severity::Breaking } else { Severity::Undecided });
            let known = worst.entry(Address::block_of(address)).or_insert((severity, loss, *is_certain));
            if severity < known.0 {
                *known = (severity, loss, *is_certain);
            }
        }
        for (block, (_, loss, is_certain)) in worst.into_iter().filter(|(_, lost)| lost.0 != Severity::Info) {
            let cause = self.successors.cause(&block, loss);
            let impact = if is_certain || !loss.severity().may_break() { Impact::AsFound } else { MAY_EXIST };
            let address = call.address.iter().map(|step| step.name.as_str()).chain([block.as_str()]);
            tally.add_at(call.at, address.collect::<Vec<_>>().join("."), &cause, impact, Usage::Declares);
        }
    }
}

impl<'a> Called<'a> {
    fn new(version: Version<'a>, caller: &Caller, call: &'a ModuleCall, objects: Vec<Object>) -> Self {
        let mut refactoring = caller.refactoring.below(&call.address);
        refactoring.add_called(&call.address, &version.module.refactoring);
        Self { version, call: &call.address, refactoring, objects: Objects::new(objects) }
    }

    fn fates(&self) -> Fates<'_> {
        Fates {
            module: self.version.module,
            call: self.call,
            refactoring: &self.refactoring,
            objects: &self.objects,
        }
    }
}

/// Without a state, one instance of a call stands for all. It is one that the caller's own moves name, if they do.
fn some_instance(caller: &Caller, call: &Address) -> Address {
    let named = caller.refactoring.moves().map(|statement| &statement.from).find(|from| call.holds(from));
    let mut instance = Address(named.unwrap_or(call)[..call.len()].to_vec());
    instance.0.iter_mut().filter(|step| step.key == Key::Any).for_each(|step| step.key = Key::None);
    instance
}
