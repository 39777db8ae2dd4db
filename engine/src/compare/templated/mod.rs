//! Compares two versions of an input that templates read.

mod defaults;
mod guards;
mod keys;
mod schemas;
mod workloads;

use super::Options;
use super::sighting::Placed;
use crate::budget::Budget;
use crate::changes::Change;
use crate::model::templated::{Gap, Templated};
use crate::model::{Affects, Path, Platform, Rename};
use crate::rules::{BudgetExhausted, PlatformNarrowed, TemplateUnfollowed};

/// The changes so far, and the two versions.
struct Findings<'a> {
    old: &'a Templated,
    new: &'a Templated,
    changes: Vec<(Path, Change)>,
    budget: Budget,
}

/// With them comes whether the search for moves was narrowed.
pub fn changes<'a>(
    old: &'a Templated,
    new: &'a Templated,
    renames: &[Rename],
    options: &Options,
    budget: &Budget,
) -> (Vec<Placed<'a>>, bool) {
    let mut findings = Findings { old, new, changes: Vec::new(), budget: budget.clone() };
    let is_narrowed = findings.keys(renames);
    findings.schemas(options);
    findings.guards();
    findings.gaps();
    findings.platforms(options.platform);
    findings.workloads();
    (findings.into_placed(), is_narrowed)
}

/// What is wrong with one version.
pub fn faults<'a>(templated: &'a Templated, budget: &Budget) -> Vec<Placed<'a>> {
    let mut findings =
        Findings { old: templated, new: templated, changes: Vec::new(), budget: budget.clone() };
    findings.gaps();
    findings.refused_defaults();
    findings.into_placed()
}

impl<'a> Findings<'a> {
    fn report(&mut self, path: &Path, change: Change) {
        self.changes.push((path.clone(), change.affecting([Affects::Config])));
    }

    /// Of several changes of one rule at one place, the first speaks for all.
    fn into_placed(mut self) -> Vec<Placed<'a>> {
        if let Err(limit) = self.budget.spend(0) {
            self.report(&Path::ROOT, Change::new(BudgetExhausted(limit)));
        }
        let mut seen = foldhash::HashSet::default();
        self.changes.retain(|(path, change)| seen.insert((path.clone(), change.rule())));
        self.changes.into_iter().map(|(path, change)| Placed::at(path, change)).collect()
    }

    fn gaps(&mut self) {
        for (own, other, is_old) in [(self.new, self.old, false), (self.old, self.new, true)] {
            for gap in &own.gaps {
                let is_read_by_other =
                    |place: &Path| other.keys.matching(place).iter().any(|key| key.is_read());
                let place = match gap {
                    Gap::Unparsed { .. } | Gap::TooIntricate { .. } => &Path::ROOT,
                    // The same version of a dependency reads the same keys.
                    Gap::MissingPart { place, .. }
                        if !other.gaps.contains(gap) && is_read_by_other(place) =>
                    {
                        place
                    }
                    Gap::MissingPart { .. } | Gap::MissingTemplate(_) => continue,
                };
                self.report(place, Change::new(TemplateUnfollowed::Gap { gap: gap.clone(), is_old }));
            }
        }
    }

    fn platforms(&mut self, platform: Platform) {
        let (old, new) = (&self.old.platforms, &self.new.platforms);
        if let Some(lost_minor) = old.lost_minor(new, platform) {
            let after = new.written.clone().unwrap_or_default();
            self.report(
                &Path::ROOT,
                Change::new(PlatformNarrowed { before: old.written.clone(), after, lost_minor }),
            );
        }
    }
}
