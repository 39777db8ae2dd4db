//! What the new version of a module does to those who call it.

mod arguments;
mod choice;
mod holdings;
mod needs;
mod objects;

pub use arguments::{hits, refusals};
pub use choice::{CallChoice, choose_calls};

use std::borrow::Cow;

use foldhash::HashMap;

use self::holdings::Holdings;
use super::evaluated::common_value;
use super::tally::Tally;
use crate::apply::Upgrade;
use crate::budget::Budget;
use crate::compare::module::Version;
use crate::documents::{Evaluate, Instance, ModuleCall, Tree, Workspace};

/// Holds each call, and the root module around it, against what its arguments do not show.
pub fn check(
    documents: &Workspace,
    edited: Option<&Workspace>,
    [original_evaluator, edited_evaluator]: [Option<&dyn Evaluate>; 2],
    upgrade: &Upgrade,
    tally: &mut Tally,
    budget: &Budget,
) {
    let Some((old, new)) = Version::of(upgrade.old).zip(Version::of(upgrade.new)) else { return };
    let workspace = edited.unwrap_or(documents);
    let written: HashMap<_, _> = workspace
        .instances
        .iter()
        .map(|instance| ((instance.value.at, instance.address.as_str()), instance))
        .collect();
    let before: HashMap<&str, &Instance> =
        documents.instances.iter().map(|instance| (instance.address.as_str(), instance)).collect();

    let needs = needs::Raised::new(old, new);
    let losses = objects::Losses::new(old, new, budget);
    for caller in &workspace.callers {
        let holdings = Holdings::of(caller);
        for call @ ModuleCall { at, instance, .. } in &caller.calls {
            let evaluator = edited_evaluator.or(original_evaluator);
            let now = written.get(&(*at, instance.as_str())).map(|now| evaluated(now, evaluator));
            let then = match edited {
                Some(_) => before.get(instance.as_str()).map(|then| evaluated(then, original_evaluator)),
                None => now.clone(),
            };
            let held = holdings.of_call(call);
            held.iter().for_each(|(_, at)| tally.count_checked(*at));
            needs.check(caller, call, tally);
            losses.check(caller, call, held, [then.as_deref(), now.as_deref()], tally);
        }
    }
}

/// A default is not trusted, since an object that another value has made would be destroyed without a word.
fn evaluated<'i>(call: &'i Instance, evaluator: Option<&dyn Evaluate>) -> Cow<'i, Tree> {
    let common = evaluator.and_then(|evaluator| common_value(evaluator, call, false));
    common.map_or(Cow::Borrowed(&call.value), Cow::Owned)
}
