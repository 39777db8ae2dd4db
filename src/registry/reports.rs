//! Putting stored versions to the engine.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemagate_engine::annotations::annotate;
use schemagate_engine::budget::Budget;
use schemagate_engine::changes::Analysis;
use schemagate_engine::compare::{Question, Renames};
use schemagate_engine::formats::{self, Format, Hints};
use schemagate_engine::history::LoggedStep;
use schemagate_engine::model::{Name, Platform, Schema};
use schemagate_engine::report::{BumpCheck, Report};
use schemagate_engine::use_cases::{FormatsDiffer, SchemaPair, recall_storage_among};
use schemagate_engine::{compare, history};

use super::cache::{Content, ReportKey};
use super::subject::labels_of;
use super::{Error, Reference, Registry, Result, Subject};
use crate::store::VersionRow;

/// A stored version with its subject.
type Stored<'s> = (&'s Subject, &'s VersionRow);

impl Registry {
    /// The report does not depend on the two labels; the bump check holds it against them.
    ///
    /// `with_history` also looks at the releases between the two, if the second is a later one of the same subject.
    pub async fn compare(
        &self,
        from: &Reference,
        to: &Reference,
        question: Question,
        with_history: bool,
    ) -> Result<(Arc<Report>, Option<BumpCheck>)> {
        let [(old_subject, old), (new_subject, new)] = self.resolve_pair(from, to).await?;
        let mut report = self.judge([(&old_subject, &old), (&new_subject, &new)], question.clone()).await?;
        if with_history && from.subject == to.subject {
            report = self
                .add_history(report, &old_subject, &old_subject.line(Some(&old), Some(&new)), question)
                .await?;
        }
        let bump = report.bump.map(|bump| bump.labelled(old_subject.parse(&old), new_subject.parse(&new)));
        Ok((self.with_users(report, [(&old_subject, &old), (&new_subject, &new)]).await?, bump))
    }

    pub(super) async fn judge(
        &self,
        [(subject, old), (_, new)]: [Stored<'_>; 2],
        question: Question,
    ) -> Result<Arc<Report>> {
        let key = ReportKey::Compare(
            subject.content(old),
            subject.content(new),
            question.clone(),
            subject.storage_history(old),
        );
        let judge = async {
            if question == Question::default()
                && let Some(report) = self.stored_step(subject, (old, new)).await?
            {
                return Ok(Arc::new(report));
            }
            let (_, new) =
                tokio::try_join!(self.schema(old, subject.format()), self.schema(new, subject.format()))?;
            let comparison = self.judge_against((subject, old), new, question, Renames::new()).await?;
            self.workers.run(old.size as usize, |_| Ok(Arc::new(Report::of_comparison(comparison)))).await
        };
        self.caches.reports.get_or_insert_async(&key, judge).await
    }

    pub(super) async fn judge_against(
        &self,
        (subject, version): Stored<'_>,
        new: Arc<Schema>,
        question: Question,
        renames: Renames,
    ) -> Result<Analysis> {
        let old = self.schema(version, subject.format()).await?;
        let compare = move |budget: &Budget| Ok(compare::answer(&old, &new, &question, renames, budget)?);
        let mut comparison = self.workers.run(version.size as usize, compare).await?;
        recall_storage_among(self, subject.name(), &labels_of(subject.before(version)), &mut comparison)
            .await?;
        Ok(comparison)
    }

    async fn add_history(
        &self,
        direct: Arc<Report>,
        subject: &Subject,
        line: &[&VersionRow],
        question: Question,
    ) -> Result<Arc<Report>> {
        let [first, .., last] = *line else { return Ok(direct) };
        let context = subject.digest_of(subject.before(first).iter().chain(line.iter().copied()));
        let key =
            ReportKey::Compare(subject.content(first), subject.content(last), question.clone(), context);
        let judge = async {
            let names = direct.findings.iter().map(|finding| finding.entity.name.clone()).collect();
            let steps = self.steps_through_moves(subject, line, names).await?;
            let (old, new) =
                tokio::try_join!(self.schema(first, subject.format()), self.schema(last, subject.format()))?;
            let renames = history::chained_renames(&steps);
            let mut comparison =
                self.judge_against((subject, first), Arc::clone(&new), question, renames).await?;
            self.compute(move |_| {
                history::chain_entity_moves(&mut comparison.causes, &steps, &new);
                history::date_causes(&mut comparison.causes, &steps, &old);
                Ok(Arc::new(Report::of_comparison(comparison)))
            })
            .await
        };
        self.caches.reports.get_or_insert_async(&key, judge).await
    }

    /// An entity may have had a name in between that neither end knows.
    async fn steps_through_moves(
        &self,
        subject: &Subject,
        line: &[&VersionRow],
        mut names: BTreeSet<Name>,
    ) -> Result<Vec<LoggedStep>> {
        loop {
            let steps = self.logged_steps(subject, line, &names).await?;
            let targets =
                steps.iter().flat_map(|step| &step.entries).filter_map(|entry| entry.target.as_ref());
            let known = names.len();
            names.extend(targets.map(|target| target.entity.name.clone()));
            if names.len() == known {
                return Ok(steps);
            }
        }
    }

    pub async fn lint(&self, reference: &Reference, platform: Platform) -> Result<Arc<Report>> {
        let (subject, version) = self.resolve(reference).await?;
        let judge = async {
            let schema = self.schema(&version, subject.format()).await?;
            self.compute(move |budget| Ok(Arc::new(compare::lint(&schema, platform, budget).into()))).await
        };
        self.caches
            .reports
            .get_or_insert_async(&ReportKey::Lint(subject.content(&version), platform), judge)
            .await
    }

    /// Runs `look` on a stored version's model.
    pub async fn inspect<T: Send + 'static>(
        &self,
        reference: &Reference,
        look: impl FnOnce(&Schema, &Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (subject, version) = self.resolve(reference).await?;
        let schema = self.schema(&version, subject.format()).await?;
        self.compute(move |budget| look(&schema, budget)).await
    }

    pub(super) async fn load_pair(&self, from: &Reference, to: &Reference) -> Result<SchemaPair> {
        let [(subject, old), (_, new)] = self.resolve_pair(from, to).await?;
        let (old, new) =
            tokio::try_join!(self.schema(&old, subject.format()), self.schema(&new, subject.format()))?;
        Ok(SchemaPair { format: subject.format(), old, new })
    }

    pub(super) async fn resolve_pair(
        &self,
        from: &Reference,
        to: &Reference,
    ) -> Result<[(Subject, VersionRow); 2]> {
        let old = self.resolve(from).await?;
        let new = match from.subject == to.subject {
            true => (old.0.clone(), old.0.find(to)?.clone()),
            false => self.resolve(to).await?,
        };
        match (old.0.format(), new.0.format()) {
            (from, to) if from != to => Err(FormatsDiffer { from, to }.into()),
            _ => Ok([old, new]),
        }
    }

    /// The model with its annotations.
    pub(super) async fn schema(&self, version: &VersionRow, format: Format) -> Result<Arc<Schema>> {
        let parse = async {
            let hints = Hints::new(Some(format), version.provider.clone());
            let attached = self.annotations_of(version).await?;
            self.with_source(version, move |bytes, budget| {
                // It was readable when it was published, so this is not the client's fault.
                let (_, schema) = formats::read(&bytes, &hints, budget)
                    .map_err(|error| Error::internal(format!("a stored source is unreadable: {error}")))?;
                Ok(Arc::new(annotate(schema, &attached)))
            })
            .await
        };
        self.caches.schemas.get_or_insert_async(&Content::new(format, version), parse).await
    }
}
