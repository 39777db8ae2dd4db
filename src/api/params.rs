//! Parameters that several routes share.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Problem, Result};
use crate::registry::{Reference, ShortText, Subject, SubjectName};
use crate::store::VersionRow;

const DEFAULT_LIMIT: usize = 500;
const MAX_LIMIT: usize = 5000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SubjectPath {
    #[param(example = "demo", pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]
    namespace: String,
    #[param(example = "orchard", pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")]
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct VersionPath {
    /// Any spelling of the version. Except to publish, also `latest`.
    #[param(example = "1.26.0")]
    version: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct IdPath {
    #[param(example = 1)]
    pub id: i64,
}

async fn path<T: serde::de::DeserializeOwned + Send>(parts: &mut Parts) -> Result<T> {
    let extracted = Path::from_request_parts(parts, &()).await;
    extracted.map(|Path(path)| path).map_err(|rejection| Problem::invalid_request(rejection.body_text()))
}

impl<S: Sync> FromRequestParts<S> for SubjectName {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let SubjectPath { namespace, name } = path(parts).await?;
        Self::new(&namespace, &name).map_err(Problem::invalid_request)
    }
}

impl<S: Sync> FromRequestParts<S> for Reference {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let subject = SubjectName::from_request_parts(parts, state).await?;
        let VersionPath { version } = path(parts).await?;
        Ok(Self { subject, version: version.parse().map_err(Problem::invalid_request)? })
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// Items on a page. More than 5000 is taken for 5000.
    #[param(value_type = Option<usize>, minimum = 1, default = 500)]
    limit: Option<std::num::NonZero<usize>>,
    /// The `next_cursor` of the previous page.
    #[param(value_type = Option<String>)]
    cursor: Option<ShortText>,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit.map_or(DEFAULT_LIMIT, |limit| limit.get().min(MAX_LIMIT))
    }

    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_ref().map(|cursor| cursor.0.as_str()).filter(|cursor| !cursor.is_empty())
    }

    pub fn bad_cursor(&self) -> Problem {
        Problem::invalid_request(format!(
            "cursor: {:?} is not a `next_cursor` of this list",
            self.cursor().unwrap_or_default()
        ))
    }

    pub fn numeric_cursor<N: std::str::FromStr>(&self) -> Result<Option<N>> {
        self.cursor().map(|cursor| cursor.parse().map_err(|_| self.bad_cursor())).transpose()
    }

    /// A page of a list that never changes, so that a position can serve as the cursor.
    pub fn of_fixed<T>(&self, items: impl Iterator<Item = T>) -> Result<(Vec<T>, Option<String>)> {
        let start: usize = self.numeric_cursor()?.unwrap_or(0);
        Ok(self.take(items.skip(start), |_| (start + self.limit()).to_string()))
    }

    /// The cursor is an id, since a position would shift with each backport and a label needs escaping.
    pub fn of_versions<'s>(&self, subject: &'s Subject) -> Result<(Vec<&'s VersionRow>, Option<String>)> {
        let mut remaining = subject.versions().iter();
        if let Some(cursor) = self.cursor() {
            remaining.find(|version| version.id.to_string() == cursor).ok_or_else(|| self.bad_cursor())?;
        }
        Ok(self.take(remaining, |last| last.id.to_string()))
    }

    /// The first page of `items`, with a cursor made from its last item if more follow.
    pub fn take<T>(
        &self,
        mut items: impl Iterator<Item = T>,
        cursor: impl FnOnce(&T) -> String,
    ) -> (Vec<T>, Option<String>) {
        let page: Vec<T> = items.by_ref().take(self.limit()).collect();
        let next_cursor = items.next().and(page.last()).map(cursor);
        (page, next_cursor)
    }
}
