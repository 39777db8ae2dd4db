//! How far one can upgrade. The steps say which few releases could change the answer, and only those are examined.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Spot, Step, chained_renames, is_arrival};
use crate::compat::{self, Renames};
use crate::documents::Workspace;
use crate::impact::{self, Upgrade};
use crate::model::{EntityId, Name, Schema, Side};
use crate::report::{Affects, Finding, Report, Rule, Severity, Verdict};
use crate::requirements::Constraint;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct UpgradePath {
    pub from: String,
    /// How many later releases are stored and satisfy the constraint.
    pub candidates: usize,
    /// The highest release that breaks nothing in use. Null if none does, or none is stored.
    #[schema(required)]
    pub highest_safe: Option<Destination>,
    /// Whether that is the highest candidate.
    pub is_highest_safe: bool,
    /// The first release that breaks something in use, or may. It can be lower than a safe one that mends it.
    #[schema(required)]
    pub first_breaking: Option<Destination>,
    /// Where to pause on the way to the highest candidate, to switch names while both work.
    pub stops: Vec<Stop>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Destination {
    pub version: String,
    /// What going straight there does, without its `info` findings.
    pub report: Report,
    /// Whether what it saves can be read after going back, as far as the schemas show.
    pub can_roll_back: bool,
    pub rollback_obstacles: Vec<Finding>,
}

/// A range of releases that have both the old and the new names.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Stop {
    pub first: String,
    pub last: String,
    pub moves: Vec<Finding>,
}

/// The stored versions of one subject.
pub trait Schemas {
    type Error;

    /// Runs `look` on a version, somewhere where heavy work may be done.
    fn examine<T: Send + 'static>(
        &self,
        version: &str,
        look: impl FnOnce(&Schema) -> T + Send + 'static,
    ) -> impl Future<Output = Result<T, Self::Error>> + Send;
}

pub struct Goal {
    pub from: String,
    pub old: Arc<Schema>,
    /// Without them, everything counts as in use.
    pub documents: Option<Workspace>,
    pub constraint: Constraint,
    pub options: impact::Options,
}

impl Goal {
    /// The entities whose steps are needed; none stands for all.
    pub fn entities(&self) -> Option<BTreeSet<EntityId>> {
        let upgrade = Upgrade::new(&self.old, &self.old, [self.documents.as_ref()?], &self.options);
        Some(upgrade.entities().cloned().collect())
    }

    fn judge(&self, new: &Schema, renames: Renames) -> Report {
        let options = impact::Options { renames, ..self.options.clone() };
        let report = match &self.documents {
            Some(documents) => impact::assess(&self.old, new, documents, None, &options),
            None => compat::compare_whole(&self.old, new, options.platform, &options.renames),
        };
        report.showing(report.findings.iter().filter(|finding| finding.severity != Severity::Info))
    }

    fn rollback_obstacles(&self, new: &Schema) -> Vec<Finding> {
        let used = self.entities();
        let family = |schema: &Schema, id: &EntityId| {
            Some(schema.entities.get(id)?.api_version.as_ref()?.family.clone())
        };
        let families: BTreeSet<Name> = used.iter().flatten().filter_map(|id| family(&self.old, id)).collect();
        let is_storage = |id: &EntityId| {
            new.entities
                .get(id)
                .and_then(|entity| entity.api_version.as_ref())
                .is_some_and(|version| version.is_storage)
        };
        // Objects are saved in the storage version, whichever one they are written in.
        let is_used = |id: &&EntityId| {
            used.as_ref().is_none_or(|used| {
                used.contains(id)
                    || is_storage(id) && family(new, id).is_some_and(|family| families.contains(&family))
            })
        };
        let back = compat::compare_for_users(
            new,
            &self.old,
            &new.entities.keys().filter(is_used).collect(),
            self.options.platform,
            &Renames::new(),
        );
        // An attribute that the old version lacks is stripped from state, and stops nothing.
        let is_obstacle = |finding: &Finding| match finding.rule {
            Rule::StateVersionChanged | Rule::TypeChanged => finding.affects.contains(&Affects::State),
            Rule::EntityRemoved => is_storage(&finding.entity),
            _ => false,
        };
        back.findings
            .into_iter()
            .filter(|finding| finding.severity == Severity::Breaking && is_obstacle(finding))
            .collect()
    }
}

/// `steps` are those of every release after the one in use, in order.
pub async fn plan<S: Schemas + Sync>(
    goal: Goal,
    steps: &[Step],
    schemas: &S,
) -> Result<UpgradePath, S::Error> {
    let goal = Arc::new(goal);
    let candidates: Vec<usize> = (0..steps.len())
        .filter(|&index| {
            goal.constraint == Constraint::default() || goal.constraint.allows_label(&steps[index].version)
        })
        .collect();
    let judge = |index: usize| {
        let (goal, renames) = (Arc::clone(&goal), chained_renames(&steps[..=index]));
        schemas.examine(&steps[index].version, move |new| goal.judge(new, renames))
    };
    let destination = |index: usize| {
        let (goal, version) = (Arc::clone(&goal), steps[index].version.clone());
        let renames = chained_renames(&steps[..=index]);
        schemas.examine(&steps[index].version, move |new| {
            let rollback_obstacles = goal.rollback_obstacles(new);
            Destination {
                version,
                report: goal.judge(new, renames),
                can_roll_back: rollback_obstacles.is_empty(),
                rollback_obstacles,
            }
        })
    };

    let (mut safe, mut first_breaking) = (Vec::new(), None);
    // The breaks of the last release that was examined, less those that a later one may have mended.
    let mut standing: Vec<Spot> = Vec::new();
    let mut is_in_doubt = true;
    for (index, step) in steps.iter().enumerate() {
        let touched: Vec<Spot> = step
            .findings
            .iter()
            .flat_map(|finding| Spot::all_of(finding).chain(Spot::target_of(finding)))
            .collect();
        let was_broken = !standing.is_empty();
        standing.retain(|spot| {
            !touched.iter().any(|other| other.covers(spot) || spot.covers(other) && !spot.names.is_empty())
        });
        is_in_doubt |= was_broken
            || step
                .findings
                .iter()
                .any(|finding| finding.severity != Severity::Info && finding.rule != Rule::Deprecated);
        if !standing.is_empty() || !candidates.contains(&index) {
            continue;
        }
        if std::mem::take(&mut is_in_doubt) {
            standing = breaks(&judge(index).await?).map(Spot::of).collect();
        }
        if standing.is_empty() { safe.push(index) } else { _ = first_breaking.get_or_insert(index) }
    }

    let mut path = UpgradePath {
        from: goal.from.clone(),
        candidates: candidates.len(),
        highest_safe: None,
        is_highest_safe: false,
        first_breaking: None,
        stops: Vec::new(),
    };
    // No release is called safe on the word of the steps alone.
    while let Some(index) = safe.pop().filter(|_| path.highest_safe.is_none()) {
        path.highest_safe =
            Some(destination(index).await?).filter(|found| found.report.verdict == Verdict::Compatible);
        path.is_highest_safe = path.highest_safe.is_some() && candidates.last() == Some(&index);
        if path.highest_safe.is_none() {
            first_breaking = Some(first_breaking.map_or(index, |first| index.min(first)));
        }
    }
    if let Some((first, &last)) = first_breaking.zip(candidates.last()) {
        path.first_breaking = Some(destination(first).await?);
        let felt = breaks(&judge(last).await?).map(Spot::of).collect();
        path.stops = stops(&steps[..=last], felt, schemas).await?;
    }
    Ok(path)
}

fn breaks(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.severity <= Severity::Undecided)
}

/// For each release that moves something `felt`, the releases before it that already have the target.
async fn stops<S: Schemas>(
    steps: &[Step],
    mut felt: BTreeSet<Spot>,
    schemas: &S,
) -> Result<Vec<Stop>, S::Error> {
    let mut stops = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let moves = step.findings.iter().filter(|finding| felt.contains(&Spot::of(finding)));
        let moves: Vec<(Finding, Spot)> =
            moves.filter_map(|finding| Some((finding.clone(), Spot::target_of(finding)?))).collect();
        if moves.is_empty() {
            continue;
        }
        felt.extend(moves.iter().map(|(_, target)| target.clone()));
        let coexisting = schemas.examine(&step.previous, move |before| {
            moves.into_iter().filter(|(_, target)| has(before, target)).collect::<Vec<_>>()
        });
        let (moves, targets): (Vec<_>, Vec<_>) = coexisting.await?.into_iter().unzip();
        let brings_target = |earlier: &&Step| {
            earlier
                .findings
                .iter()
                .filter(|finding| is_arrival(finding))
                .flat_map(Spot::all_of)
                .any(|new| targets.iter().any(|target| new.covers(target)))
        };
        let first =
            steps[..index].iter().rfind(brings_target).map_or(&steps[0].previous, |earlier| &earlier.version);
        stops.extend((!moves.is_empty()).then(|| Stop {
            first: first.clone(),
            last: step.previous.clone(),
            moves,
        }));
    }
    Ok(stops)
}

fn has(schema: &Schema, spot: &Spot) -> bool {
    schema
        .entities
        .get(&spot.entity)
        .is_some_and(|entity| schema.has_attribute(entity, &spot.names, &[Side::Input, Side::Output]))
}
