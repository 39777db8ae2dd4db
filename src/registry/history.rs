//! The use cases that read a subject's whole series of releases.

use std::collections::BTreeSet;

use schemagate_engine::compare::ScopeError;
use schemagate_engine::history::{Event, LoggedStep, Step, Trace};
use schemagate_engine::model::{EntityId, EntityKind, Name, Path, Schema, Side};
use schemagate_engine::report::{BumpCheck, Report, Summary, Verdict};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::steps::{self, Pair};
use super::{Error, Label, MissingSubject, Reference, Registry, Result, Subject, SubjectName, VersionInfo};
use crate::store::{VersionRow, Wanted};

/// A version, and how it compares with its predecessor.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub version: VersionInfo,
    /// Null for the first version.
    #[schema(required)]
    pub change: Option<ReleaseChange>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ReleaseChange {
    /// The highest earlier version that is neither yanked nor, if there is a choice, a prerelease.
    pub previous: String,
    pub verdict: Verdict,
    pub summary: Summary,
    #[schema(required)]
    pub bump: Option<BumpCheck>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct History {
    pub entity: EntityId,
    pub path: String,
    /// The releases that were looked at run from this one. What has no `appeared` event was there already.
    pub first_version: String,
    pub last_version: String,
    /// The release in which it was first seen, if it was deprecated from the start. No event then says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub already_deprecated_in: Option<String>,
    /// Oldest first, under every name that it has had.
    pub events: Vec<Event>,
}

impl ReleaseChange {
    fn new(subject: &Subject, (previous, version): Pair, report: &Report) -> Self {
        let bump = report.bump.map(|bump| bump.labelled(subject.parse(previous), subject.parse(version)));
        Self { previous: previous.label.clone(), verdict: report.verdict, summary: report.summary, bump }
    }
}

impl Registry {
    /// What the newest version of each subject changed, where that is worked out. The rest is begun, and not waited for.
    pub async fn last_changes(&self, subjects: &[Subject]) -> Result<Vec<Option<ReleaseChange>>> {
        let pairs: Vec<Option<Pair>> = subjects
            .iter()
            .map(|subject| subject.newest().and_then(|new| Some((subject.predecessor(new)?, new))))
            .collect();
        let keys: Vec<_> = subjects
            .iter()
            .zip(&pairs)
            .filter_map(|(subject, pair)| Some(steps::key(subject, (*pair)?)))
            .collect();
        let rows = self.store.steps(&keys, Wanted::Of(&[])).await?;
        // Otherwise each view of the list would queue the same work again.
        let is_idle = self.background.try_lock().is_ok();
        let change = |(subject, pair): (&Subject, Option<Pair>)| {
            let (pair, row) = (pair?, rows.get(&steps::key(subject, pair?)));
            if row.is_none() && is_idle {
                self.prepare_steps_later(format!("{}@{}", subject.name(), pair.1.label).parse().ok()?);
            }
            Some(ReleaseChange::new(subject, pair, &steps::read(row?).ok()?))
        };
        Ok(subjects.iter().zip(pairs).map(change).collect())
    }

    pub async fn timeline(&self, subject: &Subject, versions: &[&VersionRow]) -> Result<Vec<Release>> {
        let pairs: Vec<Pair> =
            versions.iter().filter_map(|&new| Some((subject.predecessor(new)?, new))).collect();
        let mut reports = self.step_reports(subject, &pairs, Wanted::Of(&[])).await?.into_iter();
        let release = |&version: &&VersionRow| {
            let change = subject.predecessor(version).and_then(|previous| {
                Some(ReleaseChange::new(subject, (previous, version), &reports.next()?))
            });
            Release { version: subject.version_info(version), change }
        };
        Ok(versions.iter().map(release).collect())
    }

    /// The findings of each release after `after`, or after the first.
    pub async fn changes(
        &self,
        name: &SubjectName,
        after: Option<Label>,
        entities: Option<&BTreeSet<Name>>,
    ) -> Result<Vec<Step>> {
        let subject = self.subject(name).await?;
        let start =
            after.map(|version| subject.find(&Reference { subject: name.clone(), version })).transpose()?;
        self.steps(&subject, &subject.line(start, None), entities).await
    }

    /// Without a kind, a resource wins over a data source of the same name.
    pub async fn history(
        &self,
        name: &SubjectName,
        entity: &str,
        kind: Option<EntityKind>,
        path: &Path,
    ) -> Result<History> {
        let subject = self.subject(name).await?;
        let line = subject.line(None, None);
        let (Some(&first), Some(&last)) = (line.first(), line.last()) else {
            return Err(Error::UnknownSubject(MissingSubject { name: name.clone(), nearest: None }));
        };
        let mut names = BTreeSet::from([Name::from(entity)]);
        let mut steps = self.logged_steps(&subject, &line, &names).await?;

        let kinds = steps.iter().flat_map(|step| &step.entries).map(|entry| entry.spot.entity.kind);
        let id = match kind.or(kinds.min().filter(|&kind| kind <= EntityKind::Resource)) {
            Some(kind) => EntityId::new(kind, entity),
            None => self.identify(&subject, last, entity, &steps).await?,
        };
        let mut trace = Trace::new(&id, path);
        loop {
            trace.follow(&steps);
            if trace.entities() == names {
                break;
            }
            names = trace.entities();
            steps = self.logged_steps(&subject, &line, &names).await?;
        }
        let events = trace.events(&steps);

        // A misspelled name has no events of its own either, and must not look like something that never changed.
        if !trace.is_named_in(&steps) {
            let departure = steps.iter().rfind(|step| {
                events.iter().any(|event| event.version == step.version && event.finding.rule.is_departure())
            });
            let before = departure
                .and_then(|step| line.iter().copied().find(|version| version.label == step.previous));
            let mut found = Ok(());
            for version in [Some(last), before].into_iter().flatten() {
                found = confirm(&*self.schema(version, subject.format()).await?, &id, path);
                if found.is_ok() {
                    break;
                }
            }
            found?;
        }
        let arrival = trace
            .arrival(&steps)
            .and_then(|label| line.iter().copied().find(|version| version.label == label));
        let already_deprecated_in =
            self.deprecated_at_first_sight(&subject, [Some(first), arrival], &id, path).await?;
        Ok(History {
            already_deprecated_in,
            entity: id,
            path: path.to_string(),
            first_version: first.label.clone(),
            last_version: last.label.clone(),
            events,
        })
    }

    /// The first of the `versions` that has an attribute, if it also deprecates it.
    async fn deprecated_at_first_sight(
        &self,
        subject: &Subject,
        versions: [Option<&VersionRow>; 2],
        id: &EntityId,
        path: &Path,
    ) -> Result<Option<String>> {
        for version in versions.into_iter().flatten() {
            let schema = self.schema(version, subject.format()).await?;
            if confirm(&schema, id, path).is_ok() {
                return Ok(schema.deprecates(id, path).then(|| version.label.clone()));
            }
        }
        Ok(None)
    }

    async fn identify(
        &self,
        subject: &Subject,
        last: &VersionRow,
        name: &str,
        steps: &[LoggedStep],
    ) -> Result<EntityId> {
        let gone = steps
            .iter()
            .flat_map(|step| &step.entries)
            .map(|entry| EntityId::new(entry.spot.entity.kind, name))
            .min();
        let schema = self.schema(last, subject.format()).await?;
        let current = schema.find_entity(name, None, "this subject").map(|(id, _)| id.clone());
        Ok(current.or_else(|unknown| gone.ok_or(unknown))?)
    }
}

fn confirm(schema: &Schema, id: &EntityId, path: &Path) -> Result<()> {
    let (_, entity) = schema.find_entity(&id.name, Some(id.kind), "this subject")?;
    if !schema.has_attribute(entity, path, &[Side::Input, Side::Output]) {
        return Err(ScopeError::Path { entity: id.clone(), path: path.clone() }.into());
    }
    Ok(())
}
