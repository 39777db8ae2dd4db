//! Each release against its predecessor: worked out once, stored by entity, and found again by content.

use std::collections::{BTreeMap, BTreeSet};

use schemagate_engine::ENGINE_BUILD;
use schemagate_engine::history::{LoggedStep, Step};
use schemagate_engine::model::Name;
use schemagate_engine::report::{Finding, Report};
use schemagate_engine::rules::Rule;

use super::{Error, Reference, Registry, Result, Subject};
use crate::store::{Digest, NewStep, StepRow, VersionRow, Wanted};

/// A version's predecessor, and the version.
pub type Pair<'s> = (&'s VersionRow, &'s VersionRow);

impl Registry {
    /// The steps that lead along `line`, with the findings about these entities, or about all.
    pub(super) async fn steps(
        &self,
        subject: &Subject,
        line: &[&VersionRow],
        entities: Option<&BTreeSet<Name>>,
    ) -> Result<Vec<Step>> {
        let digests = entities.map(digests);
        self.steps_with(subject, line, digests.as_deref().map_or(Wanted::All, Wanted::Of)).await
    }

    /// A subject's steps, with at least those findings that have one of these texts.
    pub async fn steps_mentioning(&self, subject: &Subject, texts: Vec<String>) -> Result<Vec<Step>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        self.steps_with(subject, &subject.line(None, None), Wanted::Mentioning(&texts)).await
    }

    async fn steps_with(
        &self,
        subject: &Subject,
        line: &[&VersionRow],
        wanted: Wanted<'_>,
    ) -> Result<Vec<Step>> {
        let pairs: Vec<Pair> = line.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let step = |((old, new), report): (&Pair, Report)| Step {
            version: new.label.clone(),
            previous: old.label.clone(),
            findings: report.findings,
        };
        Ok(pairs.iter().zip(self.step_reports(subject, &pairs, wanted).await?).map(step).collect())
    }

    pub(super) async fn logged_steps(
        &self,
        subject: &Subject,
        line: &[&VersionRow],
        entities: &BTreeSet<Name>,
    ) -> Result<Vec<LoggedStep>> {
        Ok(self.steps(subject, line, Some(entities)).await?.into_iter().map(LoggedStep::from).collect())
    }

    pub(super) async fn step_reports(
        &self,
        subject: &Subject,
        pairs: &[Pair<'_>],
        wanted: Wanted<'_>,
    ) -> Result<Vec<Report>> {
        let keys: Vec<Digest> = pairs.iter().map(|&pair| key(subject, pair)).collect();
        let mut rows = self.store.steps(&keys, wanted).await?;

        let missing: Vec<_> = pairs.iter().zip(&keys).filter(|(_, key)| !rows.contains_key(*key)).collect();
        if !missing.is_empty() {
            for &(&pair, key) in &missing {
                self.store_step(subject, pair, key).await?;
            }
            rows = self.store.steps(&keys, wanted).await?;
        }
        keys.iter()
            .map(|key| read(rows.get(key).ok_or_else(|| Error::internal("a step vanished"))?))
            .collect()
    }

    pub(super) async fn stored_step(&self, subject: &Subject, pair: Pair<'_>) -> Result<Option<Report>> {
        let rows = self.store.steps(&[key(subject, pair)], Wanted::All).await?;
        let Some(row) = rows.into_values().next() else { return Ok(None) };
        self.workers.run(row.findings.iter().map(String::len).sum(), move |_| read(&row).map(Some)).await
    }

    async fn store_step(&self, subject: &Subject, (old, new): Pair<'_>, key: &Digest) -> Result<()> {
        let report = self.judge([(subject, old), (subject, new)], Default::default()).await?;
        let (key, sources) = (*key, [old.digest, new.digest]);
        let step = self.compute(move |_| write(key, sources, &report).map_err(Error::internal)).await?;
        Ok(self.store.add_step(&step).await?)
    }

    /// Works out the steps into and out of a version, so that history need not wait for them.
    pub(super) async fn prepare_steps(&self, subject: &Subject, version: &VersionRow) {
        let pairs = subject.versions().iter().filter_map(|new| Some((subject.predecessor(new)?, new)));
        let pairs: Vec<Pair> =
            pairs.filter(|(old, new)| old.id == version.id || new.id == version.id).collect();
        if let Err(error) = self.step_reports(subject, &pairs, Wanted::Of(&[])).await {
            tracing::debug!("the steps of {}@{} are left for later: {error}", subject.name(), version.label);
        }
    }

    /// The same in the background. A new version needs no call, since it gets them when it is announced.
    pub fn prepare_steps_later(&self, reference: Reference) {
        let registry = self.clone();
        tokio::spawn(async move {
            let _turn = registry.background.lock().await;
            if let Ok((subject, version)) = registry.resolve(&reference).await {
                // Boxed, so that a task that waits for its turn is small.
                Box::pin(registry.prepare_steps(&subject, &version)).await;
            }
        });
    }
}

pub(super) fn key(subject: &Subject, (old, new): Pair) -> Digest {
    let mut hasher = blake3::Hasher::new();
    hasher.update(ENGINE_BUILD.as_bytes()).update(&subject.storage_history(old));
    [old, new].into_iter().for_each(|version| subject.content(version).hash_into(&mut hasher));
    hasher.finalize().into()
}

fn digest(entity_name: &str) -> Digest {
    blake3::hash(entity_name.as_bytes()).into()
}

fn digests(names: &BTreeSet<Name>) -> Vec<Digest> {
    names.iter().map(|name| digest(name)).collect()
}

fn write(key: Digest, sources: [Digest; 2], report: &Report) -> serde_json::Result<NewStep> {
    let mut by_entity: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in &report.findings {
        by_entity.entry(&finding.entity.name).or_default().push(finding);
        if finding.rule == Rule::EntityMoved
            && let Some(successor) = &finding.moved_to
        {
            by_entity.entry(successor).or_default().push(finding);
        }
    }
    let findings = by_entity.values().map(serde_json::to_string).collect::<serde_json::Result<_>>()?;
    let (outline, entities) =
        (serde_json::to_string(&report.showing([]))?, by_entity.into_keys().map(digest).collect());
    Ok(NewStep { key, engine: ENGINE_BUILD, sources, outline, entities, findings })
}

pub(super) fn read(row: &StepRow) -> Result<Report> {
    let mut report: Report = serde_json::from_str(&row.outline).map_err(Error::internal)?;
    for list in &row.findings {
        report.findings.extend(serde_json::from_str::<Vec<Finding>>(list).map_err(Error::internal)?);
    }
    report.findings.sort_by(Finding::order);
    // A moved entity is filed under both its names.
    report.findings.dedup_by(|a, b| a.rule == Rule::EntityMoved && a.fingerprint == b.fingerprint);
    Ok(report)
}
