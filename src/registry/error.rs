//! Everything that a use case can refuse.

use schemagate_engine::compare::ScopeError;
use schemagate_engine::formats::{Differences, Format, ReadError};
use schemagate_engine::model::UnknownEntity;
use schemagate_engine::read::InputError;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::FormatsDiffer;
use schemagate_engine::version::Scheme;

use super::{ConsumerName, Label, Reference, SubjectName};
use crate::access::Denial;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error(transparent)]
    UnknownSubject(MissingSubject),
    #[error("{} has no version {}; {hint}", .reference.subject, .reference.version)]
    UnknownVersion { reference: Reference, hint: String },
    #[error(transparent)]
    Scope(#[from] ScopeError),
    #[error(transparent)]
    Denied(#[from] Denial),
    #[error("the server is busy: {0}")]
    Busy(String),
    #[error("the documents hold more than the limit of {0} MiB (--max-documents-mib)")]
    DocumentsTooLarge(u32),
    #[error("{0} does not pass the subject's policy; the report says why")]
    PolicyViolated(Reference, Box<Report>),
    #[error("{0} was purged, and its label cannot be used again")]
    Purged(Reference),
    #[error("{0}")]
    InvalidWaiver(&'static str),
    #[error("{subject} has no waiver {id}")]
    UnknownWaiver { subject: SubjectName, id: i64 },
    #[error("{0}")]
    InvalidToken(String),
    #[error("the usage cannot be recorded: {0}")]
    InvalidUsage(String),
    #[error("there is no consumer {0}")]
    UnknownConsumer(ConsumerName),
    #[error("there is no token {0}")]
    UnknownToken(i64),
    #[error("`latest` names the highest release, so nothing can be published or purged as it")]
    ReservedLabel,
    #[error("{label} does not fit the {scheme} ordering of {subject}")]
    LabelOutsideScheme { subject: String, label: Label, scheme: Scheme },
    #[error("the {scheme} ordering cannot read all versions of {subject}, or takes two of them for one")]
    SchemeDoesNotFit { subject: String, scheme: Scheme },
    #[error(
        "{subject}@{stored} exists with other content, and versions are immutable; places that differ: {}, starting with {}",
        .differences.count,
        .differences.paths.first().map_or("", String::as_str)
    )]
    VersionConflict { subject: SubjectName, stored: String, differences: Differences },
    #[error("{subject} holds {stored} schemas, and this is a {sent} schema")]
    SubjectHasOtherFormat { subject: String, stored: Format, sent: Format },
    #[error(transparent)]
    FormatsDiffer(#[from] FormatsDiffer),
    #[error("the annotations cannot be used: {0}")]
    Annotations(InputError),
    #[error("{reference} has no annotations from {name:?}")]
    UnknownAnnotations { reference: Reference, name: String },
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("{0}")]
    Internal(String),
}

/// With the nearest name among those that the caller may see.
#[derive(Debug, thiserror::Error)]
#[error("there is no subject {name}{}", .nearest.as_ref().map(|name| format!("; the nearest is {name}")).unwrap_or_default())]
pub struct MissingSubject {
    pub name: SubjectName,
    pub nearest: Option<String>,
}

impl From<UnknownEntity> for Error {
    fn from(unknown: UnknownEntity) -> Self {
        Self::Scope(unknown.into())
    }
}

impl Error {
    pub(super) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::Internal(cause.to_string())
    }
}
