//! Checking and migrating users' own files.

use axum::Json;
use axum::extract::Query;
use axum::http::HeaderName;
use axum::http::header::CACHE_CONTROL;
use axum::response::IntoResponse;
use schemagate_engine::apply::impact::{CallChoice, Options};
use schemagate_engine::formats::PROJECTS;
use schemagate_engine::read::File;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::Migration;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::output::{OutputParams, Presenter};
use super::reports::Span;
use super::uploads::{Binary, Uploads, at_least_one};
use super::{Problem, Result};
use crate::options::PlatformOptions;
use crate::registry::Registry;

/// No answer about a user's files belongs in a cache.
pub const NO_STORE: [(HeaderName, &str); 1] = [(CACHE_CONTROL, "no-store")];

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Disclosure {
    /// Show strings from the documents too. A value that is marked as sensitive is never shown.
    #[serde(default)]
    show_values: bool,
    /// Pass even if nothing was checked, or something of the schema's own provider or group was skipped.
    #[serde(default)]
    allow_empty: bool,
    /// For a Terraform module, its calls, with commas between them: each an address such as `module.net`, or a source. Without it they are recognised.
    call: Option<String>,
}

impl Disclosure {
    pub fn options(&self, platform: PlatformOptions) -> Options {
        let calls = CallChoice::list(self.call.as_deref().unwrap_or_default());
        Options { allow_empty: self.allow_empty, calls, ..Options::new(platform.into(), self.show_values) }
    }
}

/// The documents of a form.
pub fn with_folder(mut named: Vec<File>, folder: Vec<File>) -> Result<Vec<File>> {
    named.extend(folder.into_iter().map(File::found));
    at_least_one(named, "document")
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
struct ImpactForm {
    /// Files written under `from`. Terraform code is put into modules by the directories in its file names.
    #[schema(inline)]
    document: Vec<Binary>,
    /// The files of a folder; `document` may then be empty. Those that are no documents for the schema are skipped.
    #[schema(inline, required = false)]
    folder: Vec<Binary>,
    /// Their successors, meant for `to`.
    #[schema(inline, required = false)]
    edited: Vec<Binary>,
}

/// Check your own files
///
/// Names the changes that hit these documents, with file, line and address. With `edited` it checks those in their
/// place, and reports each immutable value that differs. The files are neither stored nor logged.
#[utoipa::path(
    post, path = "/v1/impact", tag = "documents", security(("token" = ["read"])), params(Span, PlatformOptions, Disclosure, OutputParams),
    request_body(content = ImpactForm, content_type = "multipart/form-data"),
    responses(
        (status = OK, description = "What hits the documents, and a result for each", body = Report),
        (status = NOT_FOUND, description = "No such subject or version"),
        (status = UNPROCESSABLE_ENTITY, description = "The two versions have different formats"),
    ),
)]
pub async fn impact(
    registry: Registry,
    Query(span): Query<Span>,
    Query(platform): Query<PlatformOptions>,
    Query(disclosure): Query<Disclosure>,
    presenter: Presenter,
    uploads: Uploads,
) -> Result<impl IntoResponse> {
    let [named, folder, edited] = uploads.fields(["document", "folder", "edited"])?;
    let report = registry.impact(
        (&span.from, &span.to),
        with_folder(named, folder)?,
        edited,
        disclosure.options(platform),
    );
    Ok((NO_STORE, presenter.present(&report.await?, span.to_string(), None)?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Loss {
    /// Drop saved values that have no place in the new version, even if they are not empty.
    #[serde(default)]
    allow_loss: bool,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct DocumentsForm {
    /// Files written under `from`.
    #[schema(inline)]
    document: Vec<Binary>,
    /// The files of a folder; `document` may then be empty. Those that are no documents for the schema are skipped.
    #[schema(inline, required = false)]
    folder: Vec<Binary>,
}

/// Migrate your own files
///
/// Makes the edits that are sure, and reports what is left. The rewritten documents are not masked.
#[utoipa::path(
    post, path = "/v1/migrate", tag = "documents", security(("token" = ["read"])), params(Span, PlatformOptions, Disclosure, Loss),
    request_body(content = DocumentsForm, content_type = "multipart/form-data"),
    responses(
        (status = OK, description = "The documents, their edits, and what is left to a person", body = Migration),
        (status = NOT_FOUND, description = "No such subject or version"),
        (status = UNPROCESSABLE_ENTITY, description = "The two versions have different formats"),
    ),
)]
pub async fn migrate(
    registry: Registry,
    Query(span): Query<Span>,
    Query(platform): Query<PlatformOptions>,
    Query(disclosure): Query<Disclosure>,
    Query(Loss { allow_loss }): Query<Loss>,
    uploads: Uploads,
) -> Result<impl IntoResponse> {
    let [named, folder] = uploads.fields(["document", "folder"])?;
    Ok((
        NO_STORE,
        Json(
            registry
                .migrate(
                    (&span.from, &span.to),
                    with_folder(named, folder)?,
                    allow_loss,
                    disclosure.options(platform),
                )
                .await?,
        ),
    ))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
struct TreeForm {
    /// Code, lock files and `.terraform/modules`, each named by its path from the top of the tree.
    #[schema(inline)]
    file: Vec<Binary>,
}

/// Check the provider requirements of a tree of modules
#[utoipa::path(
    post, path = "/v1/requirements", tag = "documents", security(("token" = ["read"])),
    params(OutputParams),
    request_body(content = TreeForm, content_type = "multipart/form-data"),
    responses(
        (status = OK, description = "Where the modules disagree, and the versions that satisfy them all", body = Report),
    ),
)]
pub async fn requirements(
    registry: Registry,
    presenter: Presenter,
    uploads: Uploads,
) -> Result<impl IntoResponse> {
    let [files] = uploads.fields(["file"])?;
    if !files.iter().any(|file| PROJECTS.is_code(&file.name)) {
        return Err(Problem::invalid_request(
            "the form needs at least one `file` whose name ends in .tf, .tofu or .tf.json".to_owned(),
        ));
    }
    Ok((
        NO_STORE,
        presenter.present(&registry.requirements(files).await?, "the requirements".to_owned(), None)?,
    ))
}
