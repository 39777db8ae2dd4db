//! Putting stored versions to the engine.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cache::{Content, Question};
use super::subject::digest_of;
use super::{Error, Reference, Registry, Result, Subject};
use crate::annotations::annotate;
use crate::compat::{self, Platform, Renames, Scope};
use crate::formats::{Format, Hints, Source};
use crate::history;
use crate::model::{Name, Schema};
use crate::report::{BumpCheck, Report, Rule};
use crate::store::VersionRow;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Comparing {
    pub scope: Scope,
    pub platform: Platform,
}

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
        options: Comparing,
        with_history: bool,
    ) -> Result<(Arc<Report>, Option<BumpCheck>)> {
        let [(old_subject, old), (new_subject, new)] = self.resolve_pair(from, to).await?;
        let mut report = self.judge([(&old_subject, &old), (&new_subject, &new)], options.clone()).await?;
        if with_history && from.subject == to.subject {
            report = self
                .add_history(report, &old_subject, &old_subject.line(Some(&old), Some(&new)), options)
                .await?;
        }
        let bump = report.bump.map(|bump| bump.labelled(old_subject.parse(&old), new_subject.parse(&new)));
        Ok((report, bump))
    }

    pub(super) async fn judge(
        &self,
        [(subject, old), (_, new)]: [Stored<'_>; 2],
        options: Comparing,
    ) -> Result<Arc<Report>> {
        let question =
            Question::Compare(old.into(), new.into(), options.clone(), subject.storage_history(old));
        let judge = async {
            if options == Comparing::default()
                && let Some(report) = self.stored_step(subject, (old, new)).await?
            {
                return Ok(Arc::new(report));
            }
            let new = self.load(new, subject.format());
            let (_, new) = tokio::try_join!(self.load(old, subject.format()), new)?;
            self.judge_against((subject, old), new, options, Renames::new()).await.map(Arc::new)
        };
        self.caches.reports.get_or_insert_async(&question, judge).await
    }

    pub(super) async fn judge_against(
        &self,
        (subject, version): Stored<'_>,
        new: Arc<Schema>,
        options: Comparing,
        renames: Renames,
    ) -> Result<Report> {
        let old = self.load(version, subject.format()).await?;
        let compare = {
            let old = Arc::clone(&old);
            move || Ok(compat::compare(&old, &new, &options.scope, options.platform, &renames)?)
        };
        let Report { mut findings, not_checked, .. } =
            self.workers.run(version.size as usize, compare).await?;
        for earlier in subject.before(version).iter().rev() {
            if !findings.iter().any(|finding| history::may_have_been_storage(finding, &old)) {
                break;
            }
            history::mark_former_storage(
                &mut findings,
                &old,
                (&earlier.label, &*self.load(earlier, subject.format()).await?),
            );
        }
        Ok(Report::of_comparison(findings, not_checked))
    }

    async fn add_history(
        &self,
        direct: Arc<Report>,
        subject: &Subject,
        line: &[&VersionRow],
        options: Comparing,
    ) -> Result<Arc<Report>> {
        let [first, .., last] = *line else { return Ok(direct) };
        let context = digest_of(subject.before(first).iter().chain(line.iter().copied()));
        let question = Question::Compare(first.into(), last.into(), options.clone(), context);
        let judge = async {
            let mut names: BTreeSet<Name> =
                direct.findings.iter().map(|finding| finding.entity.name.clone()).collect();
            // An entity may have had a name in between that neither end knows.
            let steps = loop {
                let steps = self.steps(subject, line, Some(&names)).await?;
                let moved = steps
                    .iter()
                    .flat_map(|step| &step.findings)
                    .filter(|finding| finding.rule == Rule::EntityMoved);
                let known = names.len();
                names.extend(moved.filter_map(|finding| finding.moved_to.as_ref().map(Name::from)));
                if names.len() == known {
                    break steps;
                }
            };
            let (old, new) =
                tokio::try_join!(self.load(first, subject.format()), self.load(last, subject.format()))?;
            let mut report = match line.len() {
                2 => Report::clone(&direct),
                _ => {
                    self.judge_against(
                        (subject, first),
                        Arc::clone(&new),
                        options,
                        history::chained_renames(&steps),
                    )
                    .await?
                }
            };
            self.compute(move || {
                history::chain_entity_moves(&mut report, &steps, &new);
                history::date_findings(&mut report, &steps, &old);
                Ok(Arc::new(report))
            })
            .await
        };
        self.caches.reports.get_or_insert_async(&question, judge).await
    }

    pub async fn lint(&self, reference: &Reference, platform: Platform) -> Result<Arc<Report>> {
        let (subject, version) = self.resolve(reference).await?;
        let judge = async {
            let schema = self.load(&version, subject.format()).await?;
            self.compute(move || Ok(Arc::new(compat::lint(&schema, platform)))).await
        };
        self.caches.reports.get_or_insert_async(&Question::Lint((&version).into(), platform), judge).await
    }

    /// Runs `look` on a stored version's model.
    pub async fn inspect<T: Send + 'static>(
        &self,
        reference: &Reference,
        look: impl FnOnce(&Schema) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (subject, version) = self.resolve(reference).await?;
        let schema = self.load(&version, subject.format()).await?;
        self.compute(move || look(&schema)).await
    }

    pub(super) async fn load_pair(
        &self,
        from: &Reference,
        to: &Reference,
    ) -> Result<(Format, Arc<Schema>, Arc<Schema>)> {
        let [(subject, old), (_, new)] = self.resolve_pair(from, to).await?;
        let (old, new) =
            tokio::try_join!(self.load(&old, subject.format()), self.load(&new, subject.format()))?;
        Ok((subject.format(), old, new))
    }

    async fn resolve_pair(&self, from: &Reference, to: &Reference) -> Result<[(Subject, VersionRow); 2]> {
        let old = self.resolve(from).await?;
        let new = match from.subject == to.subject {
            true => (old.0.clone(), old.0.find(to)?.clone()),
            false => self.resolve(to).await?,
        };
        match (old.0.format(), new.0.format()) {
            (from, to) if from != to => Err(Error::FormatsDiffer { from, to }),
            _ => Ok([old, new]),
        }
    }

    /// The model with its annotations.
    pub(super) async fn load(&self, version: &VersionRow, format: Format) -> Result<Arc<Schema>> {
        let parse = async {
            let hints = Hints { format: Some(format), provider: version.provider.clone() };
            let attached = self.annotations_of(version).await?;
            self.with_source(version, move |bytes| {
                let schema = Source::open(&bytes, &hints).and_then(|source| source.read());
                // It was readable when it was published, so this is not the client's fault.
                let schema = schema
                    .map_err(|error| Error::internal(format!("a stored source is unreadable: {error}")))?;
                Ok(Arc::new(annotate(schema, &attached)))
            })
            .await
        };
        self.caches.schemas.get_or_insert_async(&Content::from(version), parse).await
    }
}
