//! What releases mean for the consumers that are on record.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use foldhash::HashMap;
use schemagate_engine::consumers::{Consumer, Footprint, Hazards, name_users};
use schemagate_engine::model::EntityId;
use schemagate_engine::report::{Finding, Report, Verdict};
use schemagate_engine::version::Version;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Registry, Result, Subject, Use};
use crate::store::{UsageSearch, VersionRow};

/// Where one consumer stands with one subject. One that uses several versions has an entry for each.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Standing {
    #[schema(example = "demo/greenhouse")]
    pub name: String,
    /// The version that it uses.
    pub version: String,
    /// What going to the version that was asked about does to it. What would depend on a value is `undecided`.
    pub verdict: Verdict,
    /// The highest release that it can go to, which may be its own. Null if its own is not stored.
    #[schema(required)]
    pub highest_safe: Option<String>,
    /// What keeps it from the release after that one.
    #[schema(required)]
    pub blocked_by: Option<Blocker>,
    /// Its last push is older than the server's `--stale-days`.
    pub stale: bool,
    /// It could not read all of its files, so any break may hit it.
    pub incomplete: bool,
    pub pushed_at: DateTime<Utc>,
}

/// The worst finding of a release, for one consumer.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Blocker {
    pub version: String,
    /// The version that it was found against.
    pub previous: String,
    pub entity: EntityId,
    pub path: String,
    pub message: String,
    pub fingerprint: String,
}

/// A comparison, ready for footprints.
struct Leg {
    from: String,
    to: String,
    report: Arc<Report>,
    hazards: Hazards,
}

/// What lies before the consumers of one version.
struct Route {
    start: String,
    /// Each later release against the one before it.
    steps: Vec<Arc<Leg>>,
    /// To the version that was asked about, unless that is the start.
    direct: Option<Arc<Leg>>,
}

impl Registry {
    /// One for each of the `uses` of this subject. With no version to go `to`, its newest is meant.
    pub async fn standings(
        &self,
        subject: &Subject,
        to: Option<&VersionRow>,
        uses: Vec<Use>,
    ) -> Result<Vec<Standing>> {
        let (mut routes, mut legs) = (HashMap::default(), HashMap::default());
        for Use { consumer, .. } in &uses {
            if !routes.contains_key(&consumer.version) {
                let route =
                    self.route(subject, &consumer.version, to.or(subject.newest()), &mut legs).await?;
                routes.insert(consumer.version.clone(), route);
            }
        }
        let size = size_of_work(uses.len() * legs.len());
        let stand = move |used: Use| Standing::new(routes[&used.consumer.version].as_ref(), used);
        self.workers.run(size, move |_| Ok(uses.into_iter().map(stand).collect())).await
    }

    async fn route(
        &self,
        subject: &Subject,
        label: &str,
        to: Option<&VersionRow>,
        known: &mut HashMap<[i64; 2], Arc<Leg>>,
    ) -> Result<Option<Route>> {
        let start = label.parse().ok().and_then(|label| subject.spelled(&label, subject.scheme()));
        let Some(start) = start else { return Ok(None) };
        let mut steps = Vec::new();
        for pair in subject.line(Some(start), None).windows(2) {
            steps.push(self.leg(subject, [pair[0], pair[1]], known).await?);
        }
        let direct = match to.filter(|to| to.id != start.id) {
            Some(to) => Some(self.leg(subject, [start, to], known).await?),
            None => None,
        };
        Ok(Some(Route { start: start.label.clone(), steps, direct }))
    }

    async fn leg(
        &self,
        subject: &Subject,
        [from, to]: [&VersionRow; 2],
        known: &mut HashMap<[i64; 2], Arc<Leg>>,
    ) -> Result<Arc<Leg>> {
        Ok(Arc::clone(match known.entry([from.id, to.id]) {
            Entry::Occupied(leg) => leg.into_mut(),
            Entry::Vacant(place) => {
                let report = self.judge([(subject, from), (subject, to)], Default::default()).await?;
                let hazards = Hazards::of(&report.findings);
                place.insert(Arc::new(Leg {
                    from: from.label.clone(),
                    to: to.label.clone(),
                    report,
                    hazards,
                }))
            }
        }))
    }

    /// All consumers whose version `is_concerned`, whoever asks. One with a version that has no place in the order is.
    pub(super) async fn consumers_of(
        &self,
        subject: &Subject,
        is_concerned: impl Fn(&Version) -> bool,
    ) -> Result<Vec<Consumer>> {
        if !self.store.has_consumers(subject.name()).await? {
            return Ok(Vec::new());
        }
        let search = UsageSearch { subject: Some(subject.name()), ..Default::default() };
        let consumers = self.uses_within(&search, &[]).await?.into_iter().map(|used| used.consumer);
        let version = |consumer: &Consumer| subject.scheme().parse(&consumer.version);
        Ok(consumers.filter(|consumer| version(consumer).as_ref().is_none_or(&is_concerned)).collect())
    }

    /// The report with the consumers that each finding hits, among those that have yet to get to `to`.
    pub(super) async fn with_users(
        &self,
        report: Arc<Report>,
        [(subject, from), (other, to)]: [(&Subject, &VersionRow); 2],
    ) -> Result<Arc<Report>> {
        let ends = subject.parse(from).zip(other.parse(to)).filter(|_| subject.id() == other.id());
        let is_concerned = |own: &Version| ends.as_ref().is_none_or(|(from, to)| own.cmp(to) == from.cmp(to));
        let mut consumers = self.consumers_of(subject, is_concerned).await?;
        consumers.retain(|consumer| self.caller.sees(&consumer.name));
        if consumers.is_empty() {
            return Ok(report);
        }
        let size = size_of_work(consumers.len());
        let name = move |_: &_| {
            let mut report = Arc::unwrap_or_clone(report);
            name_users(&mut report.findings, &consumers);
            Ok(Arc::new(report))
        };
        self.workers.run(size, name).await
    }

    /// Takes out the names of the consumers that the caller may not see.
    pub(super) fn hide_users(&self, findings: &mut [Finding]) {
        for users in findings.iter_mut().filter_map(|finding| finding.used_by.as_mut()) {
            users.retain(|name| self.caller.sees(name));
        }
    }
}

/// Holding a footprint against a comparison costs about as much as reading a hundred bytes.
pub(super) fn size_of_work(pairs: usize) -> usize {
    pairs.saturating_mul(100)
}

impl Standing {
    fn new(route: Option<&Route>, Use { consumer, pushed_at, .. }: Use) -> Self {
        let Consumer { name, version, is_stale, footprint } = consumer;
        let (highest_safe, blocked_by) = route.map(|route| route.furthest(&footprint)).unzip();
        let verdict = route.map_or(Verdict::Undecided, |route| {
            route.direct.as_ref().map_or(Verdict::Compatible, |leg| leg.hazards.verdict(&footprint))
        });
        Self {
            name: name.into(),
            version,
            verdict,
            highest_safe,
            blocked_by: blocked_by.flatten(),
            stale: is_stale,
            incomplete: footprint.is_incomplete,
            pushed_at,
        }
    }
}

impl Route {
    /// The last release before the first that hits. The direct way overrules the steps, since a break can be taken back.
    fn furthest(&self, footprint: &Footprint) -> (String, Option<Blocker>) {
        let (mut reached, mut blocker) = (&self.start, None);
        for step in &self.steps {
            match self.direct.as_ref().filter(|direct| direct.to == step.to) {
                Some(direct) => {
                    blocker = direct
                        .blocker(footprint)
                        .map(|own| blocker.or(step.blocker(footprint)).unwrap_or(own));
                }
                None => blocker = blocker.or_else(|| step.blocker(footprint)),
            }
            if blocker.is_none() {
                reached = &step.to;
            }
        }
        (reached.clone(), blocker)
    }
}

impl Leg {
    fn blocker(&self, footprint: &Footprint) -> Option<Blocker> {
        let finding = &self.report.findings[self.hazards.obstacle(footprint)?.finding];
        Some(Blocker {
            version: self.to.clone(),
            previous: self.from.clone(),
            entity: finding.entity.clone(),
            path: finding.path.clone(),
            message: finding.message.clone(),
            fingerprint: finding.fingerprint.clone(),
        })
    }
}
