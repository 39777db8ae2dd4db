//! A subject with its versions in order, and how both appear to clients.

use chrono::SecondsFormat;
use schemagate_engine::formats::Format;
use schemagate_engine::policy::Policy;
use schemagate_engine::version::{Scheme, Version};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cache::Content;
use super::{Error, Label, Reference};
use crate::store::{Digest, SubjectRow, VersionRow};

/// A named series of schema versions in one format.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct SubjectInfo {
    #[schema(example = "demo/orchard")]
    pub subject: String,
    pub format: Format,
    pub scheme: Scheme,
    /// False while the scheme is inferred from the labels, and may still follow a new one.
    pub scheme_is_set: bool,
    /// The highest version that is neither a prerelease nor yanked.
    #[schema(required)]
    pub latest: Option<String>,
    pub version_count: usize,
}

/// One stored version.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct VersionInfo {
    #[schema(example = "demo/orchard")]
    pub subject: String,
    /// The label as it was first published.
    #[schema(example = "1.28.0")]
    pub version: String,
    pub format: Format,
    /// The `provider` parameter that it was published with.
    #[schema(required)]
    pub provider: Option<String>,
    pub prerelease: bool,
    /// A yanked version stays readable, but is never `latest`.
    pub yanked: bool,
    /// Present if it has annotations.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub annotated: bool,
    /// `blake3:` and the hash of the source.
    pub digest: String,
    /// Bytes of the source, decompressed.
    pub size: i64,
    #[schema(format = DateTime)]
    pub published_at: String,
}

#[derive(Clone)]
pub struct Subject {
    row: SubjectRow,
}

impl Subject {
    pub fn new(mut row: SubjectRow) -> Self {
        let scheme = row.scheme;
        row.versions.sort_by_cached_key(|version| scheme.parse(&version.label));
        Self { row }
    }

    pub fn format(&self) -> Format {
        self.row.format
    }

    pub fn scheme(&self) -> Scheme {
        self.row.scheme
    }

    pub fn scheme_is_set(&self) -> bool {
        self.row.scheme_is_set
    }

    /// Lowest first.
    pub fn versions(&self) -> &[VersionRow] {
        &self.row.versions
    }

    pub fn name(&self) -> &str {
        &self.row.name
    }

    /// The latest release, or failing that the highest prerelease.
    pub fn newest(&self) -> Option<&VersionRow> {
        self.last_of(self.versions())
    }

    pub fn id(&self) -> i64 {
        self.row.id
    }

    pub fn revision(&self) -> i64 {
        self.row.revision
    }

    /// Its own, if it has one.
    pub fn policy(&self) -> Option<&Policy> {
        self.row.policy.as_ref()
    }

    /// The subject as it is ordered once it takes a version with this format and label, and is given this scheme.
    pub fn admitting(
        mut self,
        format: Option<Format>,
        label: Option<&Label>,
        scheme: Option<Scheme>,
    ) -> Result<Self, Error> {
        let subject = self.row.name.clone();
        if let Some(sent) = format.filter(|&sent| sent != self.format()) {
            return Err(Error::SubjectHasOtherFormat { subject, stored: self.format(), sent });
        }
        if let Some(scheme) = scheme {
            if !scheme.separates(&self.labels()) {
                return Err(Error::SchemeDoesNotFit { subject, scheme });
            }
            (self.row.scheme, self.row.scheme_is_set) = (scheme, true);
        }
        if let Some(label) = label {
            let outside = Error::LabelOutsideScheme { subject, label: label.clone(), scheme: self.scheme() };
            self.row.scheme = self.scheme_for(label).ok_or(outside)?;
        }
        Ok(Self::new(self.row))
    }

    /// The scheme that reads `label` along with the stored ones. It changes only when it must.
    pub fn scheme_for(&self, label: &Label) -> Option<Scheme> {
        match self.row.scheme.parse(label.as_str()) {
            Some(_) => Some(self.row.scheme),
            None if self.row.scheme_is_set => None,
            None => Scheme::infer(&self.labels(), label.as_str()),
        }
    }

    /// The stored version that `label` is a spelling of.
    pub fn spelled(&self, label: &Label, scheme: Scheme) -> Option<&VersionRow> {
        let wanted = scheme.parse(label.as_str())?;
        self.versions().iter().find(|version| scheme.parse(&version.label).as_ref() == Some(&wanted))
    }

    pub fn find(&self, reference: &Reference) -> Result<&VersionRow, Error> {
        let label = &reference.version;
        let found = if label.is_latest() {
            self.latest()
        } else {
            self.scheme_for(label).and_then(|scheme| self.spelled(label, scheme))
        };
        found.ok_or_else(|| {
            let hint = match self.labels().as_slice() {
                _ if label.is_latest() => "each of its versions is a prerelease or yanked".to_owned(),
                [first, _, _, _, _, .., last] => format!("its versions run from {first} to {last}"),
                few => format!("it has {}", few.join(", ")),
            };
            Error::UnknownVersion { reference: reference.clone(), hint }
        })
    }

    /// What a version is held against: the highest earlier release, or if there is none, prerelease. Never a yanked one.
    pub fn predecessor(&self, version: &VersionRow) -> Option<&VersionRow> {
        self.last_of(self.before(version))
    }

    /// The predecessor that a version would have. One with no label follows all others.
    pub fn baseline_for(&self, candidate: Option<&Version>) -> Option<&VersionRow> {
        self.last_of(self.before_candidate(candidate))
    }

    /// The versions that it would follow, lowest first.
    pub fn before_candidate(&self, candidate: Option<&Version>) -> &[VersionRow] {
        let earlier = self.versions().partition_point(|version| {
            candidate.is_none_or(|candidate| self.parse(version).as_ref() < Some(candidate))
        });
        &self.versions()[..earlier]
    }

    /// The versions that lead from `start` to `end`, each the predecessor of the next. Both default to the far end.
    pub fn line<'s>(
        &'s self,
        start: Option<&'s VersionRow>,
        end: Option<&'s VersionRow>,
    ) -> Vec<&'s VersionRow> {
        let end = end.or_else(|| self.newest()).or(self.versions().last());
        let is_later =
            |version: &&VersionRow| start.is_none_or(|start| self.position(version) > self.position(start));
        let mut line: Vec<_> = std::iter::successors(end, |version| self.predecessor(version))
            .take_while(is_later)
            .chain(start)
            .collect();
        line.reverse();
        line
    }

    /// Whether history passes through this version. It leaves out yanked ones, and prereleases once there is a release.
    pub fn is_in_history(&self, reference: &Reference) -> bool {
        self.find(reference)
            .is_ok_and(|version| self.line(None, None).iter().any(|other| other.id == version.id))
    }

    /// The versions before this one, lowest first.
    pub fn before(&self, version: &VersionRow) -> &[VersionRow] {
        &self.versions()[..self.position(version)]
    }

    /// A digest of the versions before this one, for the format in which what they stored still matters.
    pub fn storage_history(&self, version: &VersionRow) -> Digest {
        self.digest_of(if self.format().reader().remembers_storage() { self.before(version) } else { &[] })
    }

    /// Names a series of versions by their labels and content.
    pub fn digest_of<'v>(&self, versions: impl IntoIterator<Item = &'v VersionRow>) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for version in versions {
            self.content(version).hash_into(hasher.update(version.label.as_bytes()).update(b"\0"));
        }
        hasher.finalize().into()
    }

    pub(super) fn content(&self, version: &VersionRow) -> Content {
        Content::new(self.format(), version)
    }

    fn position(&self, version: &VersionRow) -> usize {
        self.versions().iter().position(|other| other.id == version.id).unwrap_or_default()
    }

    fn last_of<'s>(&self, versions: &'s [VersionRow]) -> Option<&'s VersionRow> {
        let usable = || versions.iter().rev().filter(|version| !version.yanked);
        usable().find(|version| !self.is_prerelease(version)).or_else(|| usable().next())
    }

    pub fn parse(&self, version: &VersionRow) -> Option<Version> {
        self.row.scheme.parse(&version.label)
    }

    pub fn info(&self) -> SubjectInfo {
        SubjectInfo {
            subject: self.row.name.clone(),
            format: self.row.format,
            scheme: self.row.scheme,
            scheme_is_set: self.row.scheme_is_set,
            latest: self.latest().map(|version| version.label.clone()),
            version_count: self.versions().len(),
        }
    }

    pub fn version_info(&self, version: &VersionRow) -> VersionInfo {
        VersionInfo {
            subject: self.row.name.clone(),
            version: version.label.clone(),
            format: self.row.format,
            provider: version.provider.clone(),
            prerelease: self.is_prerelease(version),
            yanked: version.yanked,
            annotated: version.annotations.is_some(),
            digest: format!("blake3:{}", blake3::Hash::from_bytes(version.digest)),
            size: version.size,
            published_at: version.published_at.to_rfc3339_opts(SecondsFormat::Secs, true),
        }
    }

    fn latest(&self) -> Option<&VersionRow> {
        self.versions().iter().rfind(|version| !version.yanked && !self.is_prerelease(version))
    }

    fn is_prerelease(&self, version: &VersionRow) -> bool {
        self.parse(version).is_some_and(|version| version.is_prerelease())
    }

    fn labels(&self) -> Vec<&str> {
        self.versions().iter().map(|version| version.label.as_str()).collect()
    }
}

pub fn labels_of(versions: &[VersionRow]) -> Vec<String> {
    versions.iter().map(|version| version.label.clone()).collect()
}
