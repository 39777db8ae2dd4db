//! Whether a root module meets what the new version of a module asks of it.

use crate::apply::impact::tally::Tally;
use crate::changes::Cause;
use crate::compare::module::{Version, changed_needs};
use crate::documents::{Caller, ModuleCall, Pin, Position, Usage};
use crate::model::module::Needs;
use crate::model::{EntityKind, Severity};
use crate::rules::{Detail, Impact, RequirementRaised};
use crate::version::Constraint;

pub struct Raised<'a> {
    causes: Vec<Cause>,
    needs: &'a Needs,
}

impl<'a> Raised<'a> {
    pub fn new(old: Version, new: Version<'a>) -> Self {
        let needs = &new.module.needs;
        Self { causes: changed_needs(old.id, &old.module.needs, needs), needs }
    }

    pub fn check(&self, caller: &Caller, call: &ModuleCall, tally: &mut Tally) {
        for cause in &self.causes {
            if let Some((impact, at)) = self.impact(cause, caller, call) {
                tally.add_at(at, call.instance.clone(), cause, impact, Usage::Declares);
            }
        }
    }

    fn impact(&self, cause: &Cause, caller: &Caller, call: &ModuleCall) -> Option<(Impact, Position)> {
        let Detail::RequirementRaised(raised) = &cause.change.detail else { return None };
        let provider = (cause.entity.kind == EntityKind::Provider).then_some(&cause.entity.name);
        let needed = provider
            .map_or(Some(&self.needs.tool), |name| Some(&self.needs.providers.get(name)?.versions))?;
        let pins: Vec<&Pin> = caller.pins.iter().filter(|pin| pin.provider.as_ref() == provider).collect();
        let is_felt = match raised {
            RequirementRaised::Versions { is_of_tool, .. } => {
                return versions(needed, &pins, *is_of_tool, call.at);
            }
            RequirementRaised::NewProvider(_) if pins.is_empty() => true,
            RequirementRaised::NewProvider(_) => return conflict(needed, &pins, false),
            RequirementRaised::OtherSource(_) => pins.is_empty(),
            RequirementRaised::Alias => {
                let passed = &call.block.as_ref()?.providers;
                !passed.iter().any(|passed| passed.split('.').eq(cause.path.names()))
            }
            RequirementRaised::OwnConfiguration => call.block.as_ref()?.has_meta_arguments,
        };
        is_felt.then_some((Impact::AsFound, call.at))
    }
}

fn versions(
    needed: &Constraint,
    pins: &[&Pin],
    is_of_tool: bool,
    call: Position,
) -> Option<(Impact, Position)> {
    let allowed = Constraint::all(pins.iter().map(|pin| &pin.versions));
    let remark = if is_of_tool {
        "these files do not show which version you run"
    } else {
        "no lock file was given, and a fresh `init` can find a version that fits"
    };
    let is_open = allowed.lost_in(needed).is_some();
    conflict(needed, pins, is_of_tool).or(is_open.then_some((Impact::Noted(Severity::Warning, remark), call)))
}

/// A demand of the caller's own goes before a record, which follows from it.
fn conflict(needed: &Constraint, pins: &[&Pin], is_of_tool: bool) -> Option<(Impact, Position)> {
    let conflicting = pins.iter().filter(|pin| !pin.versions.and(needed).is_satisfiable());
    let pin = conflicting.min_by_key(|pin| pin.is_record)?;
    let remark = match (pin.is_record, is_of_tool) {
        (false, _) => "no version fits this constraint too",
        (true, false) => "the locked version does not fit",
        (true, true) => "the version that wrote this state does not fit",
    };
    Some((Impact::Noted(Severity::Breaking, remark), pin.at))
}
