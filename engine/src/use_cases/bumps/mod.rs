//! What a pull request bumps, and what that does to the files that use it.

mod judging;
mod pairing;
mod search;
mod survey;

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, stream};

pub use self::judging::resolve;
use self::judging::{Outcome, judge};
pub(super) use self::survey::lies_within;
use self::survey::{Survey, survey};
use super::Loaded;
use crate::apply::impact::Options;
use crate::budget::Budget;
use crate::changes::{Analysis, Cause, Occurrence};
use crate::documents::{DocumentResult, DocumentStatus, Usage};
use crate::formats::FINDERS;
use crate::model::{EntityId, EntityKind, NotChecked, Severity};
use crate::origin::{Origin, Pin};
use crate::read::File;
use crate::report::{BumpVerdict, Declaration, DependencyBump, Report, Verdict};
use crate::rules::{NothingChecked, Rule};

/// Each holds two schemas or three in memory.
const BUMPS_AT_ONCE: usize = 8;

/// Where the versions of dependencies come from, and where heavy work runs.
pub trait Upstreams {
    /// Every version, in any order. `is_known` says that the base revision used this origin too.
    fn versions(&self, origin: &Origin, is_known: bool)
    -> impl Future<Output = Result<Vec<String>, Failure>>;

    fn load(&self, pin: &Pin, is_known: bool) -> impl Future<Output = Result<Loaded, Failure>>;

    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> impl Future<Output = Result<T, Failure>>;
}

#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub struct Failure {
    pub reason: String,
    /// It was fetched whole, and defines nothing.
    pub holds_no_schema: bool,
}

/// The files of a repository that some finder looks at, named from its top and in order of name.
pub struct PullRequest {
    pub now: Vec<File>,
    pub base: Vec<File>,
    /// Where the base has moved on since the pull request left it, the files as they were then.
    pub fork: Option<Vec<File>>,
    /// What the user calls the base.
    pub base_name: String,
    /// Only what is declared below it counts. It is empty, or ends with a slash.
    pub folder: String,
}

/// The checks of all bumps, before they are put into words.
pub struct Bumped {
    pub analysis: Analysis,
    pub bumps: Vec<DependencyBump>,
}

pub async fn check_bumps(
    upstreams: &impl Upstreams,
    request: PullRequest,
    options: &Options,
) -> Result<Bumped, Failure> {
    let surveys = FINDERS.iter().map(|&finder| survey(upstreams, finder, &request));
    let (mut bumps, mut parts) = (Vec::new(), Vec::new());
    for Survey { bumps: own, obstacles } in try_join_all(surveys).await? {
        bumps.extend(own);
        parts.push(obstacles);
    }
    if bumps.is_empty() {
        parts.insert(0, Analysis::new(Vec::new(), vec![NotChecked::NoBumpSince(request.base_name.clone())]));
    }

    let judged = bumps.into_iter().map(|bump| judge(upstreams, Arc::new(bump), options));
    let outcomes: Vec<Outcome> = stream::iter(judged).buffered(BUMPS_AT_ONCE).collect().await;
    let (mut bumps, mut titles) = (Vec::new(), BTreeSet::new());
    for Outcome { mut bump, mut analysis } in outcomes {
        let title = bump.title.clone();
        for number in 2.. {
            if titles.insert(bump.title.clone()) {
                break;
            }
            bump.title = format!("{title} ({number})");
        }
        for cause in analysis.causes.iter_mut().filter(|cause| !is_about_files(cause)) {
            cause.introduced_in = Some(bump.title.clone());
        }
        bumps.push(bump);
        parts.push(analysis);
    }
    // A dependency that is not used is no reason to doubt what the others gave.
    if !options.allow_empty && bumps.iter().all(|bump| bump.verdict == BumpVerdict::Unused) {
        parts.extend(bumps.first().and_then(|bump| bump.declared_at.first()).map(nothing_checked));
    }
    bumps.sort_by(|a, b| (a.verdict, a.kind, &a.title).cmp(&(b.verdict, b.kind, &b.title)));
    Ok(Bumped { analysis: Analysis::merged(parts), bumps })
}

/// Such a cause is the same whichever bump runs into it.
fn is_about_files(cause: &Cause) -> bool {
    cause.entity.kind == EntityKind::File || cause.rule() == Rule::ModuleUnresolved
}

fn nothing_checked(Declaration { file, line }: &Declaration) -> Analysis {
    let mut cause = Cause::of_entity(&EntityId::new(EntityKind::File, ""), NothingChecked);
    cause.occurrences.push(Occurrence::new(file, *line, String::new(), Usage::Declares, Severity::Undecided));
    let document = DocumentResult { status: DocumentStatus::Unchecked, ..DocumentResult::skipped(file) };
    Analysis { documents: vec![document], ..Analysis::new(vec![cause], Vec::new()) }
}

impl Bumped {
    /// Every name of a file in it.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Analysis { causes, documents, .. } = &mut self.analysis;
        let located = causes.iter_mut().flat_map(|cause| &mut cause.occurrences).map(|at| &mut at.file);
        let declared = self.bumps.iter_mut().flat_map(|bump| &mut bump.declared_at).map(|at| &mut at.file);
        located.chain(declared).chain(documents.iter_mut().map(|document| &mut document.file))
    }
}

impl From<Bumped> for Report {
    fn from(Bumped { analysis, bumps }: Bumped) -> Self {
        let report = Self { bumps: Some(bumps), ..analysis.into() };
        if report.verdict == Verdict::Compatible && report.unchecked_bumps().next().is_some() {
            return Self { verdict: Verdict::Undecided, ..report };
        }
        report
    }
}

impl Failure {
    pub fn new(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), holds_no_schema: false }
    }
}
