//! The parts of forms, and the way in which an error returns to its field.

use axum::http::HeaderMap;
use axum::response::Response;
use maud::{Markup, html};

use super::layout::{Page, sentence};
use crate::api::{Problem, Result, wants_page};
use crate::registry::{Reference, Registry, from_query};
use crate::store::Search;

/// How many subjects, and how many versions of each, a field for a reference suggests.
const SUGGESTED: (usize, usize) = (60, 8);

/// What is wrong with a form, and with which of its fields, if with one.
pub struct Mistake {
    pub field: Option<&'static str>,
    pub problem: Box<Problem>,
}

impl<E: Into<Problem>> From<E> for Mistake {
    fn from(error: E) -> Self {
        Self { field: None, problem: Box::new(error.into()) }
    }
}

impl Mistake {
    pub fn in_field<E: Into<Problem>>(field: &'static str) -> impl Fn(E) -> Self {
        move |error| Self { field: Some(field), problem: Box::new(error.into()) }
    }

    /// A browser gets its form back if filling that in otherwise could help. Anything else stays a problem.
    pub fn answer(self, headers: &HeaderMap, form: Page) -> Result<Response> {
        if wants_page(headers) && self.is_mendable() {
            Ok(form.refusing(&self.problem))
        } else {
            Err(*self.problem)
        }
    }

    pub fn is_mendable(&self) -> bool {
        matches!(self.problem.status, 400 | 404 | 409 | 413 | 422)
    }
}

/// The message of a mistake, if it is in this field. With no field, that of one which is in none.
pub fn error(mistake: Option<&Mistake>, field: Option<&str>) -> Markup {
    html! {
        @if let Some(Mistake { problem, .. }) = mistake.filter(|mistake| mistake.field == field) {
            span.notice.breaking role="alert" { (sentence(&problem.detail)) }
        }
    }
}

pub fn hidden<'f>(fields: impl IntoIterator<Item = (&'f str, &'f str)>) -> Markup {
    html! { @for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_empty()) { input type="hidden" name=(name) value=(value); } }
}

pub fn reference(
    name: &str,
    label: &str,
    value: &str,
    is_required: bool,
    mistake: Option<&Mistake>,
) -> Markup {
    let is_wrong = mistake.is_some_and(|mistake| mistake.field == Some(name));
    html! {
        label.field {
            (label)
            input name=(name) value=(value) list="references" required[is_required] autofocus[is_wrong] aria-invalid=[is_wrong.then_some("true")]
                placeholder="namespace/name@version" autocomplete="off" spellcheck="false";
            (error(mistake, Some(name)))
        }
    }
}

/// The stored versions that the fields `from` and `to` name. A bare version is of the other's subject, or else of `subject`.
pub async fn ends(
    registry: &Registry,
    [from, to]: [&str; 2],
    subject: &str,
) -> std::result::Result<[Reference; 2], Mistake> {
    let named = [from, to].into_iter().find_map(|text| Some(text.split_once('@')?.0.trim()));
    let subject = named.unwrap_or(subject);
    let from = stored(registry, from, subject).await.map_err(Mistake::in_field("from"))?;
    Ok([from, stored(registry, to, subject).await.map_err(Mistake::in_field("to"))?])
}

/// Under the label that it was published with, so that `latest` gets into no link.
async fn stored(registry: &Registry, text: &str, subject: &str) -> Result<Reference> {
    let is_bare = !text.contains(['@', '/']) && !subject.is_empty();
    let whole = if is_bare { format!("{subject}@{}", text.trim()) } else { text.to_owned() };
    let version = registry.version(&from_query(&whole).map_err(Problem::invalid_request)?).await?;
    Reference::new(&version.subject, &version.version).map_err(Problem::invalid_request)
}

/// Suggestions for the fields that take a reference, `first` before the newest versions of other subjects.
pub async fn references(registry: &Registry, first: Vec<String>) -> Result<Markup> {
    let subjects =
        registry.subjects(&Search { text: "", format: None, after: "", limit: SUGGESTED.0 }).await?;
    let newest = subjects.iter().flat_map(|subject| {
        subject
            .versions()
            .iter()
            .rev()
            .take(SUGGESTED.1)
            .map(|version| format!("{}@{}", subject.name(), version.label))
    });
    let others: Vec<String> = newest.filter(|reference| !first.contains(reference)).collect();
    Ok(
        html! { datalist #references { @for reference in first.iter().chain(&others) { option value=(reference) {} } } },
    )
}
