//! One bump: its two versions are fetched, and the files that use it are held against them.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::join;

use super::search::{Probe, highest_safe};
use super::survey::Bump;
use super::{Failure, Upstreams};
use crate::apply::impact::Options;
use crate::budget::Budget;
use crate::changes::{Analysis, CauseKey};
use crate::documents::DocumentStatus;
use crate::formats::{self, Hints, ReadError, Source, Versions, Wanted};
use crate::model::NotChecked;
use crate::origin::Origin;
use crate::read::File;
use crate::report::{BumpVerdict, DependencyBump, DependencyKind, Report, Summary};
use crate::rules::Rule;
use crate::use_cases::{Loaded, SchemaPair};
use crate::version::Scheme;

pub struct Outcome {
    pub bump: DependencyBump,
    pub analysis: Analysis,
}

/// What a row of the table says beyond its verdict.
#[derive(thiserror::Error, Debug)]
enum Remark {
    #[error("Both revisions come to this version, so nothing changes.")]
    SameVersion,
    #[error("No file in the repository uses anything of it.")]
    Unused,
    #[error("It defines no kind of object, so no manifest depends on its version.")]
    NoDefinitions,
    #[error("A higher version may be safe: {0}.")]
    SearchCutShort(Failure),
}

struct Judge<'j, U> {
    upstreams: &'j U,
    bump: Arc<Bump>,
    options: &'j Options,
}

pub async fn judge(upstreams: &impl Upstreams, bump: Arc<Bump>, options: &Options) -> Outcome {
    let mut row = DependencyBump {
        title: String::new(),
        kind: bump.kind,
        name: bump.name.clone(),
        source: bump.to.origin().map(ToString::to_string),
        from: bump.from.label(),
        to: bump.to.label(),
        declared_at: bump.declared_at.iter().cloned().collect(),
        verdict: BumpVerdict::Unchecked,
        summary: Summary::default(),
        reason: None,
        highest_safe: None,
    };
    let analysis = Judge { upstreams, bump, options }.fill_in(&mut row).await.unwrap_or_else(|failure| {
        row.reason = Some(failure.reason);
        Analysis::default()
    });
    row.title = format!("{} {} to {}", row.name, row.from, row.to);
    Outcome { bump: row, analysis }
}

impl<U: Upstreams> Judge<'_, U> {
    async fn fill_in(&self, row: &mut DependencyBump) -> Result<Analysis, Failure> {
        let Bump { from, to, is_known, files: [files_before, files_now], .. } = &*self.bump;
        let (from, to) =
            join(resolve(self.upstreams, from, true), resolve(self.upstreams, to, *is_known)).await;
        let (to, from) = (to?, from?);
        (row.from, row.to) = (from.label(), to.label());
        if from == to {
            return Ok(settled(row, BumpVerdict::Compatible, &Remark::SameVersion));
        }
        let (old, new) =
            match join(self.load(&from, files_before, true), self.load(&to, files_now, *is_known)).await {
                (
                    Err(Failure { holds_no_schema: true, .. }),
                    Ok(_) | Err(Failure { holds_no_schema: true, .. }),
                ) if self.may_define_nothing() => {
                    return Ok(settled(row, BumpVerdict::Compatible, &Remark::NoDefinitions));
                }
                (old, new) => (old?, new?),
            };
        let analysis = self.check(&old, new).await?;
        if analysis.causes.is_empty() && analysis.documents.iter().all(|document| document.checked == 0) {
            return Ok(Analysis {
                not_checked: analysis.not_checked,
                ..settled(row, BumpVerdict::Unused, &Remark::Unused)
            });
        }
        let report = Report::from(analysis.clone());
        (row.verdict, row.summary) = (report.verdict.into(), report.summary);

        let is_safe = row.verdict == BumpVerdict::Compatible;
        row.highest_safe = is_safe.then(|| row.to.clone());
        if let Some(origin) = to.origin().filter(|origin| is_listed(origin) && !report.could_not_check()) {
            let probe = Trial {
                judge: self,
                origin,
                from: &row.from,
                old: &old,
                unread: unread_keys(&analysis).collect(),
            };
            let (found, failure) = highest_safe(&probe, &row.from, &row.to, is_safe).await;
            row.highest_safe = found.or(row.highest_safe.take());
            if let Some(failure) = failure.filter(|_| !is_safe) {
                row.reason = Some(Remark::SearchCutShort(failure).to_string());
            }
        }
        Ok(analysis)
    }

    /// A folder of a git repository may take its definitions from another one.
    fn may_define_nothing(&self) -> bool {
        matches!(self.bump.kind, DependencyKind::Crds | DependencyKind::CrossplanePackage)
            && !matches!(self.bump.to.origin(), Some(Origin::Git { .. }))
    }

    async fn load(&self, wanted: &Wanted, tree: &[File], is_known: bool) -> Result<Loaded, Failure> {
        match wanted {
            Wanted::Exact(pin) => self.upstreams.load(pin, is_known).await,
            Wanted::Kept { files, .. } => {
                let files: Vec<File> = files.iter().map(|file| tree[file.index].clone()).collect();
                Ok(self.upstreams.run(move |budget| read_kept(&files, budget)).await??)
            }
            Wanted::Highest(..) | Wanted::Unclear { .. } => unreachable!("it was resolved"),
        }
    }

    async fn check(&self, old: &Loaded, new: Loaded) -> Result<Analysis, Failure> {
        let pair = SchemaPair::new(old.clone(), new).map_err(Failure::new)?;
        let (bump, options) = (Arc::clone(&self.bump), self.options.clone());
        let check = move |budget: &Budget| {
            let [_, files] = &bump.files;
            bump.finder.check(
                files,
                &bump.uses,
                Versions { old: &pair.old, new: &pair.new, options: &options },
                budget,
            )
        };
        Ok(without_others(self.upstreams.run(check).await?))
    }
}

/// A range becomes the version that is installed for it.
pub async fn resolve(upstreams: &impl Upstreams, wanted: &Wanted, is_known: bool) -> Result<Wanted, Failure> {
    let (origin, range) = match wanted {
        Wanted::Highest(origin, range) => (origin, range),
        Wanted::Unclear { cause, .. } => return Err(Failure::new(cause)),
        Wanted::Exact(_) | Wanted::Kept { .. } => return Ok(wanted.clone()),
    };
    let allowed = upstreams.versions(origin, is_known).await?.into_iter().filter(|label| range.allows(label));
    let highest = allowed.max_by_key(|label| Scheme::Semver.parse(label));
    let version =
        highest.ok_or_else(|| Failure::new(format!("no release of {origin} is within `{range}`")))?;
    Ok(Wanted::Exact(origin.clone().at(Some(&version))))
}

fn settled(row: &mut DependencyBump, verdict: BumpVerdict, remark: &Remark) -> Analysis {
    (row.verdict, row.reason) = (verdict, Some(remark.to_string()));
    Analysis::default()
}

fn read_kept(files: &[File], budget: &Budget) -> Result<Loaded, ReadError> {
    let (upload, hints) = (formats::pack(files, budget)?, Hints::default());
    let source = Source::open(&upload, &hints, budget)?;
    Ok(Loaded { format: source.format(), schema: source.read()?.into() })
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self { holds_no_schema: matches!(error, ReadError::NotASchema { .. }), ..Self::new(error) }
    }
}

/// Every other dependency is either checked on its own, or has not changed.
fn without_others(mut analysis: Analysis) -> Analysis {
    let is_empty = analysis.causes.iter().any(|cause| cause.rule() == Rule::NothingChecked);
    analysis.causes.retain(|cause| cause.rule() != Rule::NothingChecked);
    analysis.documents.retain(|document| match document.status {
        DocumentStatus::Skipped => false,
        DocumentStatus::Unchecked => !is_empty,
        _ => true,
    });
    analysis.not_checked.retain(|limit| {
        !matches!(
            limit,
            NotChecked::SkippedInstances(_)
                | NotChecked::SkippedFiles(_)
                | NotChecked::OtherDocuments(_)
                | NotChecked::OtherCalls(_)
        )
    });
    analysis
}

fn is_listed(origin: &Origin) -> bool {
    !matches!(origin, Origin::Download { .. } | Origin::Signpost { .. })
}

fn unread_keys(analysis: &Analysis) -> impl Iterator<Item = CauseKey> {
    analysis.causes.iter().filter(|cause| cause.rule() == Rule::KeyUnread).map(|cause| cause.key())
}

/// Holds the files against other versions than the one that was asked for.
struct Trial<'t, U> {
    judge: &'t Judge<'t, U>,
    origin: &'t Origin,
    from: &'t str,
    old: &'t Loaded,
    /// The keys that the version which was asked for does not read either.
    unread: BTreeSet<CauseKey>,
}

impl<U: Upstreams> Probe for Trial<'_, U> {
    async fn versions(&self) -> Result<Vec<String>, Failure> {
        self.judge.upstreams.versions(self.origin, self.judge.bump.is_known).await
    }

    async fn is_safe(&self, version: &str) -> Result<bool, Failure> {
        let pin = self.origin.clone().at(Some(version));
        let new = match version == self.from {
            true => self.old.clone(),
            false => self.judge.upstreams.load(&pin, self.judge.bump.is_known).await?,
        };
        let analysis = self.judge.check(self.old, new).await?;
        // A key that is already spelled for a later version is lost on this one.
        Ok(analysis.breaks().next().is_none() && unread_keys(&analysis).all(|key| self.unread.contains(&key)))
    }
}
