//! A user's own files against an upgrade: impact, requirements and the upgrade path at once.

use axum::extract::Query;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use schemagate_engine::apply::impact::{CallChoice, Options};
use schemagate_engine::documents::{DocumentResult, DocumentStatus};
use schemagate_engine::formats::{Format, PROJECTS};
use schemagate_engine::read::File;
use schemagate_engine::report::{ProviderUse, Report};
use schemagate_engine::use_cases::{Destination, UpgradePath};
use serde::Deserialize;

use super::fields::{self, Mistake};
use super::layout::{self, Page, badge, counted, prose, scrollable};
use super::{comparison_link, findings, link, platform};
use crate::api::{Problem, Result, Uploads};
use crate::registry::Registry;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    from: String,
    to: String,
    kubernetes: String,
    call: String,
}

pub async fn form(registry: Registry, Query(params): Query<Params>) -> Result<Page> {
    page(&registry, &params, None).await
}

async fn page(registry: &Registry, params: &Params, mistake: Option<&Mistake>) -> Result<Page> {
    let body = html! {
        form.narrow.stacked method="post" action="/check" enctype="multipart/form-data" {
            h1 { "Check my files" }
            p { "See which changes of an upgrade hit you, and how far you can go." }
            p.notice { strong { "Your files are not kept. " } "They are read in memory, and neither stored nor logged. To keep them on your machine, run " code { "schemagate impact" } "." }
            (fields::error(mistake, None))
            @if mistake.is_some() { p.muted { "Nothing was checked. Since no file is kept, choose them again." } }
            div.row {
                (fields::reference("from", "The version that you use", &params.from, false, mistake))
                (fields::reference("to", "The version to go to (the latest if empty)", &params.to, false, mistake))
            }
            label.drop { strong { "Drop or choose files" } span.muted { "A state, a plan, code, manifests, a stack export or a config" } input type="file" name="document" multiple; }
            label.drop { strong { "Or choose a folder" } span.muted { "For a tree of Terraform modules, the versions may stay empty" } input type="file" name="folder" webkitdirectory; }
            label.drop { strong { "The edited files, if you have them" } span.muted { "To find the immutable values that differ" } input type="file" name="edited" multiple; }
            label.field { "Kubernetes version, for CRDs" input name="kubernetes" value=(params.kubernetes) placeholder="The newest"; }
            label.field { "The calls, for a Terraform module" input name="call" value=(params.call) placeholder="Recognised, or such as module.net, module.edge"; }
            button.primary { "Check" }
        }
        (fields::references(registry, Vec::new()).await?)
    };
    Ok(Page::new(registry, "Check my files", body))
}

/// The files that the form sent.
struct Submission {
    chosen: Vec<File>,
    folder: Vec<File>,
    edited: Vec<File>,
}

pub async fn results(registry: Registry, headers: HeaderMap, mut uploads: Uploads) -> Result<Response> {
    let [from, to, kubernetes, call] =
        ["from", "to", "kubernetes", "call"].map(|field| uploads.text(field).trim().to_owned());
    let [chosen, folder, edited] = uploads.fields(["document", "folder", "edited"])?;
    let params = Params { from, to, kubernetes, call };
    match check(&registry, &params, Submission { chosen, folder, edited }).await {
        Ok(page) => Ok(page.into_response()),
        Err(mistake) => {
            let form = page(&registry, &params, Some(&mistake)).await?;
            mistake.answer(&headers, form)
        }
    }
}

async fn check(
    registry: &Registry,
    params: &Params,
    submission: Submission,
) -> std::result::Result<Page, Mistake> {
    let (Params { from, to, kubernetes, call }, Submission { chosen, folder, edited }) =
        (params, &submission);
    let is_project_file = |file: &&File| PROJECTS.is_project_file(&file.name);
    let tree: Vec<File> = chosen.iter().chain(folder).filter(is_project_file).cloned().collect();
    let has_code = tree.iter().any(|file| PROJECTS.is_code(&file.name));
    let asks_only_for_requirements =
        has_code && to.is_empty() && edited.is_empty() && chosen.iter().all(|file| is_project_file(&file));

    let upgrade = if !from.is_empty() {
        upgrade(registry, params, submission).await?
    } else if asks_only_for_requirements {
        html! { p.notice { strong { "No upgrade was checked. " } "For that, name the version that you use." } }
    } else {
        let detail = "name the version that you use; only the requirements of Terraform code can be checked without one";
        return Err(Mistake::in_field("from")(Problem::invalid_request(detail.to_owned())));
    };
    let requirements = if has_code { Some(registry.requirements(tree).await?) } else { None };
    let body = html! {
        div.heading { h1 { "Your files" } p.actions { span.muted { "They were not kept." } a.button href=(link("/check", &[("from", from), ("to", to), ("kubernetes", kubernetes), ("call", call)])) { "Check others" } } }
        (upgrade)
        @if let Some(report) = &requirements {
            h2 { "Provider requirements" }
            (findings::faults(report))
            @for usage in &report.providers { (provider(usage)) }
        }
    };
    Ok(Page::new(registry, "Your files", body))
}

async fn upgrade(
    registry: &Registry,
    params: &Params,
    submission: Submission,
) -> std::result::Result<Markup, Mistake> {
    let (Params { from, to, kubernetes, call }, Submission { chosen: mut documents, folder, edited }) =
        (params, submission);
    let [from, to] = fields::ends(registry, [from, if to.is_empty() { "latest" } else { to }], "").await?;
    let options =
        Options { calls: CallChoice::list(call), ..Options::new(platform(kubernetes)?.into(), false) };
    let format = registry.version(&from).await?.format;
    documents.extend(folder.into_iter().filter(|file| may_be_document(&file.name, format)).map(File::found));
    if documents.is_empty() {
        let detail = format!("choose at least one file that goes with a {format} schema");
        return Err(Problem::invalid_request(detail).into());
    }

    // Edited files are meant for one version, and say nothing about the others.
    let is_edit = !edited.is_empty();
    let impact = registry.impact((&from, &to), documents.clone(), edited, options.clone()).await?;
    let path = if is_edit || impact.could_not_check() {
        None
    } else {
        Some(registry.upgrade_path(&from, Default::default(), documents, options).await?)
    };
    let comparison =
        |to: &str| link("/compare", &[("from", &from.to_string()), ("to", to), ("kubernetes", kubernetes)]);
    Ok(html! {
        div.heading { h2 { "Impact of " (from) " to " (to) } a href=(comparison(&to.to_string())) { "Every change" } }
        (findings::report(&impact))
        (files(&impact))
        @if let Some(path) = &path {
            h2 { "Upgrade path" }
            (upgrade_path(from.subject.as_str(), path, &comparison))
        }
    })
}

/// What is hidden in a folder is passed over, except for the modules that are installed there.
fn may_be_document(name: &str, format: Format) -> bool {
    let own_name = name.rsplit('/').next().unwrap_or(name);
    let installed = format.reader().installed_documents().filter(|installed| (installed.is_wanted)(own_name));
    let is_installed =
        |hidden: &str| installed.as_ref().is_some_and(|installed| hidden.starts_with(installed.folder));
    let is_wanted = |hidden: &str| format.reader().hidden_document() == Some(hidden) || is_installed(hidden);
    format.reader().is_document(name)
        && name.match_indices("/.").all(|(slash, _)| is_wanted(&name[slash + 1..]))
}

fn files(report: &Report) -> Markup {
    let mut documents: Vec<&DocumentResult> = report.documents.iter().collect();
    documents.sort_by_key(|document| document.status);
    let status = |status| match status {
        DocumentStatus::Unreadable => badge("undecided", "could not be read"),
        DocumentStatus::NeedsMigration => badge("breaking", "needs a migration"),
        DocumentStatus::NeedsEdit => badge("breaking", "needs an edit"),
        DocumentStatus::Unchecked => badge("undecided", "not checked"),
        DocumentStatus::Skipped => badge("info", "skipped"),
        DocumentStatus::Undecided => badge("undecided", "undecided"),
        DocumentStatus::Unaffected => badge("compatible", "unaffected"),
    };
    scrollable(
        "Files",
        html! {
            table {
                thead { tr { th { "File" } th { "Result" } th.wide.number { "Checked" } th.wide.number { "Not checked" } } }
                tbody {
                    @for document in documents {
                        tr { th scope="row" { (document.file) } td { (status(document.status)) } td.wide.number { (document.checked) } td.wide.number { (document.skipped) } }
                    }
                }
            }
        },
    )
}

fn upgrade_path(subject: &str, path: &UpgradePath, comparison: &dyn Fn(&str) -> String) -> Markup {
    let destination = |destination: &Option<Destination>| {
        html! {
            @if let Some(Destination { version, report, can_roll_back, .. }) = destination {
                a href=(comparison(&format!("{subject}@{version}"))) { (version) } ": " (layout::counts(report.summary)) ". "
                @if *can_roll_back { "Its state can be read after rolling back." } @else { "There is no rolling back once it has saved." }
            } @else { "None." }
        }
    };
    html! {
        @if path.candidates == 0 {
            p.notice { "No later release of " (subject) " is stored." }
        } @else if let Some(report) = &path.could_not_check {
            (findings::report(report))
        } @else {
            dl.facts.card.padded {
                dt { "Highest safe" } dd { (destination(&path.highest_safe)) }
                dt { "First breaking" } dd { (destination(&path.first_breaking)) }
                @for stop in &path.stops {
                    dt { "Stop at" }
                    dd {
                        strong { (stop.first) @if stop.first != stop.last { " to " (stop.last) } } ", where both names work. "
                        @for moved in &stop.moves { br; (moved.entity.name) ": " (prose(&moved.message)) }
                    }
                }
            }
        }
    }
}

fn provider(usage: &ProviderUse) -> Markup {
    let constraint = |text: &str| html! { @if text.is_empty() { "any version" } @else { code { (text) } } };
    html! {
        section.card.padded {
            h3 { (usage.provider) }
            dl.facts {
                @for root in &usage.roots {
                    dt { (root.module) } dd { "takes " (constraint(&root.constraint)) @if let Some(version) = &root.version { ", and runs " (version) } }
                }
                dt { "Fit all" }
                dd {
                    @match usage.satisfying.as_deref() {
                        None => "No version of it is stored.",
                        Some([]) => "No stored version.",
                        Some(versions) => (versions.join(", ")),
                    }
                }
                @for skew in &usage.between {
                    dt { a href=(comparison_link(usage.subject(), &skew.from, &skew.to)) { (skew.from) " to " (skew.to) } }
                    dd { (layout::verdict(skew.verdict)) " " (layout::counts(skew.summary)) "; " (counted(skew.breaks.len(), "break")) " in what you use" }
                }
            }
        }
    }
}
