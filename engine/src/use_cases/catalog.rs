//! Where schemas come from, and where heavy work runs.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use crate::apply::impact::{Options, choose_calls};
use crate::budget::Budget;
use crate::documents::Workspace;
use crate::formats::Format;
use crate::history::Step;
use crate::model::{Name, Schema};
use crate::read::File;
use crate::report::Report;

/// The server answers from its database, and the command line by asking a server. A subject is `namespace/name`.
pub trait Catalog: Sync {
    type Error: From<FormatsDiffer> + Display + Send;

    /// The model, with its annotations.
    fn load(
        &self,
        subject: &str,
        version: &str,
    ) -> impl Future<Output = Result<StoredVersion, Self::Error>> + Send;

    fn has(&self, subject: &str, version: &str) -> impl Future<Output = Result<bool, Self::Error>> + Send;

    /// The labels that are not yanked, lowest first. The result is none if the caller can see no such subject.
    fn labels(&self, subject: &str) -> impl Future<Output = Result<Option<Vec<String>>, Self::Error>> + Send;

    /// The labels up to and including this version's, lowest first. Yanked ones count, since somebody may have run them.
    fn labels_through(
        &self,
        subject: &str,
        version: &str,
    ) -> impl Future<Output = Result<Vec<String>, Self::Error>> + Send;

    /// It has at least the findings that break or may.
    fn comparison(
        &self,
        subject: &str,
        from: &str,
        to: &str,
    ) -> impl Future<Output = Result<Arc<Report>, Self::Error>> + Send;

    /// What each release after `version` changed, in the entities of these names or else in all.
    fn steps_after(
        &self,
        subject: &str,
        version: &str,
        entities: Option<&BTreeSet<Name>>,
    ) -> impl Future<Output = Result<Vec<Step>, Self::Error>> + Send;

    /// Runs `work` where it may take long, with the budget that it has there.
    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> impl Future<Output = Result<T, Self::Error>> + Send;
}

/// The one of the `known` subjects that a misspelled name probably means.
pub fn nearest_subject(name: &str, known: Vec<String>) -> Option<String> {
    known.into_iter().min_by_key(|other| strsim::osa_distance(other, name))
}

#[derive(Clone)]
pub struct Loaded {
    pub format: Format,
    pub schema: Arc<Schema>,
}

pub struct StoredVersion {
    /// As it was published, however it was asked for.
    pub label: String,
    pub loaded: Loaded,
}

/// Two versions of one format.
pub struct SchemaPair {
    pub format: Format,
    pub old: Arc<Schema>,
    pub new: Arc<Schema>,
}

#[derive(Debug, thiserror::Error)]
#[error("a {from} schema cannot be compared with a {to} schema")]
pub struct FormatsDiffer {
    pub from: Format,
    pub to: Format,
}

impl SchemaPair {
    pub fn new(old: Loaded, new: Loaded) -> Result<Self, FormatsDiffer> {
        if old.format != new.format {
            return Err(FormatsDiffer { from: old.format, to: new.format });
        }
        Ok(Self { format: old.format, old: old.schema, new: new.schema })
    }

    /// What users' files hold. Of the module calls among them, only those of this module are kept.
    pub fn read_documents(&self, files: &[File], options: &Options, budget: &Budget) -> Workspace {
        let mut workspace = self.format.reader().read_documents(files, budget);
        choose_calls(&mut workspace, [&self.old, &self.new], &options.calls);
        workspace
    }
}
