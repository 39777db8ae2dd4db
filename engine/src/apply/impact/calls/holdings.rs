//! What the states of a root module hold, by the calls that it belongs to.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::documents::{Caller, ModuleCall, Position};
use crate::model::Name;
use crate::model::module::Address;

pub type Held = (Address, Position);

pub struct Holdings<'c>(HashMap<Name, Vec<&'c Held>>);

impl<'c> Holdings<'c> {
    /// An object belongs to each call that it stands in, and to those that the caller's own moves take it to.
    pub fn of(caller: &'c Caller) -> Self {
        let mut by_call: HashMap<Name, Vec<&Held>> = HashMap::default();
        for held @ (address, _) in caller.held.iter().flatten() {
            let places = [address, &caller.refactoring.follow(address.clone())];
            let calls =
                places.iter().flat_map(|place| (0..place.len()).map(|end| Address::block_of(&place[..end])));
            for call in calls.collect::<BTreeSet<_>>() {
                by_call.entry(call).or_default().push(held);
            }
        }
        Self(by_call)
    }

    pub fn of_call(&self, call: &ModuleCall) -> &[&'c Held] {
        self.0.get(&Address::block_of(&call.address)).map_or(&[], Vec::as_slice)
    }
}
