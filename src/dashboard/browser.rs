//! What one version holds, and the history of one of its parts.

use axum::extract::Query;
use maud::{Markup, html};
use schemagate_engine::model::{EntityId, EntityKind, Path};
use schemagate_engine::report::{Finding, Report};
use serde::Deserialize;

use super::layout::{self, Page, counted};
use super::{comparison_link, findings, fleet, link, parse, platform, search, version_link};
use crate::api::Result;
use crate::registry::{History, Reference, Registry, Release, ShortText, SubjectName};
use crate::render::{Attribute, Outline};

const ENTITIES_SHOWN: usize = 300;
const VALUES_SHOWN: usize = 12;
/// A tree with more attributes than this starts folded.
const UNFOLDED: usize = 60;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Params {
    q: ShortText,
    entity: ShortText,
    kind: Option<EntityKind>,
    path: ShortText,
    kubernetes: String,
}

pub fn entity_query(entity: &EntityId, path: &str, page: &str) -> String {
    link(page, &[("entity", &entity.name), ("kind", &entity.kind.to_string()), ("path", path)])
}

pub async fn version(registry: Registry, reference: Reference, Query(params): Query<Params>) -> Result<Page> {
    let info = registry.version(&reference).await?;
    // No link is to say `latest`.
    let reference = Reference { version: parse(&info.version)?, ..reference };
    let (text, is_chosen) =
        (params.q.0.trim().to_lowercase(), params.kind.is_some() || !params.entity.0.is_empty());
    let wanted = text.clone();
    let look = registry.inspect(&reference, move |schema, _| {
        let matching: Vec<EntityId> =
            schema.entities.keys().filter(|id| id.name.to_lowercase().contains(&wanted)).cloned().collect();
        let only = if schema.entities.len() == 1 { schema.entities.first_key_value() } else { None };
        let chosen = is_chosen
            .then(|| schema.find_entity(&params.entity.0, params.kind, "this version"))
            .transpose()?;
        Ok((matching, chosen.or(only).map(|(id, entity)| Outline::new(schema, id, entity))))
    });
    let (entities, outline) = look.await?;
    let lint = registry.lint(&reference, platform(&params.kubernetes)?.into()).await?;
    let subject = registry.subject(&reference.subject).await?;
    let release =
        if is_chosen { None } else { registry.timeline(&subject, &[subject.find(&reference)?]).await?.pop() };
    let here = version_link(&reference);
    let history =
        subject.is_in_history(&reference).then(|| format!("/subjects/{}/history", reference.subject));
    let shown = outline.as_ref().map(|outline| &outline.entity);
    let is_searched = !is_chosen && !text.is_empty();
    let is_in_view = |fault: &&Finding| match is_chosen {
        true => shown == Some(&fault.entity),
        false => format!("{} {}", fault.entity.name, fault.path).to_lowercase().contains(&text),
    };
    let faults =
        Report::new(lint.findings.iter().filter(is_in_view).cloned().collect(), lint.not_checked.clone());
    let address = |id: &EntityId| {
        let query = [
            ("entity", id.name.as_str()),
            ("kind", &id.kind.to_string()),
            ("q", &params.q.0),
            ("kubernetes", &params.kubernetes),
        ];
        link(&here, &query)
    };

    let body = html! {
        p.crumbs { a href="/" { "Subjects" } " / " a href={ "/subjects/" (info.subject) } { (info.subject) } }
        div.heading {
            h1 { a.quiet href=(here) { (info.subject) "@" (info.version) } @if info.yanked { " " span.mark { "yanked" } } }
            p.actions { a.button download="schema" href={ "/v1" (here) "/source" } { "Download the source" } }
        }
        @if let Some(release) = &release { (against_predecessor(release)) }
        div.columns {
            aside aria-label="Entities" {
                (search::form(&here, &params.q.0, &params.kubernetes))
                @for group in entities.chunk_by(|a, b| a.kind == b.kind) {
                    details.facet.long open[entities.len() <= UNFOLDED || group[0].kind == shown.map_or(EntityKind::Resource, |shown| shown.kind)] data-folds-when-narrow[shown.is_some() || entities.len() > UNFOLDED] {
                        summary { (counted(group.len(), group[0].kind.noun())) }
                        @for id in group.iter().take(ENTITIES_SHOWN) {
                            a href=(address(id)) aria-current=[(shown == Some(id)).then_some("true")] { @if id.name.is_empty() { (id.kind.noun()) } @else { (id.name) } }
                        }
                        @if group.len() > ENTITIES_SHOWN { p.muted { "Search to find the other " (group.len() - ENTITIES_SHOWN) "." } }
                    }
                }
                @if entities.is_empty() { p.muted { "No entity's name contains that." } }
            }
            div {
                @if is_chosen && !faults.findings.is_empty() { h2 { "Its faults" } (findings::faults(&faults)) }
                @if is_searched { (search::attributes(&registry, &subject, &reference, &text).await?) }
                @if let Some(outline) = &outline { (entity(outline, history.as_deref())) }
                @if !is_chosen {
                    h2 { "Faults within this version" @if is_searched { " that match" } }
                    (findings::faults_with(&faults, |id| html! { a href=(address(id)) { "Open it" } }))
                }
            }
        }
    };
    Ok(Page::new(&registry, reference.to_string(), body))
}

fn against_predecessor(Release { version, change }: &Release) -> Markup {
    html! {
        p.notice {
            @if let Some(change) = change {
                "Against " (change.previous) ": " (layout::verdict(change.verdict)) " "
                a href=(comparison_link(&version.subject, &change.previous, &version.version)) { (layout::counts(change.summary)) }
            } @else { "It is the first version, so there is no release to compare it with." }
        }
    }
}

/// `history` is the address of the subject's history, if that passes through this version.
fn entity(outline: &Outline, history: Option<&str>) -> Markup {
    let id = &outline.entity;
    html! {
        div.heading {
            h2 { span.muted { (id.kind.noun()) } " " (id.name) @if outline.deprecated { " " span.mark { "deprecated" } } }
            p.links {
                @if let Some(version) = outline.state_version { span { "state version " (version) } }
                @if let Some(history) = history { a href=(entity_query(id, "", history)) { "History" } }
            }
        }
        @for (title, side) in [("Inputs", &outline.input), ("Outputs", &outline.output)] {
            @if let Some(side) = side {
                @let depths: Vec<usize> = side.attributes.iter().map(|attribute| attribute.path.parse::<Path>().map_or(1, |path| path.names().len())).collect();
                section.card {
                    header { h3 { (title) } span.muted { @if side.attributes.is_empty() { (side.r#type) } @else { (counted(side.attributes.len(), "attribute")) } } }
                    (Tree { id, history, is_open: side.attributes.len() <= UNFOLDED }.level(&side.attributes, &depths))
                }
            }
        }
    }
}

struct Tree<'t> {
    id: &'t EntityId,
    history: Option<&'t str>,
    is_open: bool,
}

impl Tree<'_> {
    /// `attributes` come parents first, and `depths` says how deep each is.
    fn level(&self, attributes: &[Attribute], depths: &[usize]) -> Markup {
        let starts: Vec<usize> = (0..attributes.len()).filter(|&index| depths[index] <= depths[0]).collect();
        let ends = starts.iter().copied().skip(1).chain([attributes.len()]);
        html! {
            @if !attributes.is_empty() {
                ul.tree {
                    @for (start, end) in starts.iter().copied().zip(ends) {
                        li {
                            (self.row(&attributes[start]))
                            @if end > start + 1 {
                                details open[self.is_open] {
                                    summary { (end - start - 1) " inside" }
                                    (self.level(&attributes[start + 1..end], &depths[start + 1..end]))
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn row(&self, attribute: &Attribute) -> Markup {
        let name = attribute
            .path
            .parse::<Path>()
            .ok()
            .and_then(|path| path.names().pop().map(str::to_owned))
            .unwrap_or_default();
        let marks = [
            (attribute.required, "required"),
            (attribute.immutable, "immutable"),
            (attribute.sensitive, "sensitive"),
            (attribute.deprecated, "deprecated"),
            (attribute.computed, "computed"),
            (attribute.block, "block"),
        ];
        html! {
            p {
                @if let Some(history) = self.history { a href=(entity_query(self.id, &attribute.path, history)) { code { (name) } } } @else { code { (name) } }
                " "
                span.muted { (attribute.r#type) }
                @for (_, mark) in marks.iter().filter(|(applies, _)| *applies) { " " span class={ "mark " (mark) } { (mark) } }
                @if let Some(default) = attribute.default.as_ref().filter(|default| !default.is_object()) { " " span.muted { "default " code { (default) } } }
                @for value in attribute.values.iter().take(VALUES_SHOWN) { " " code.value { (value) } }
                @if attribute.values.len() > VALUES_SHOWN { " …" }
                @if let Some(path) = &attribute.same_as { " " span.muted { "like " @if path.is_empty() { "the whole" } @else { code { (path) } } } }
            }
        }
    }
}

pub async fn history(registry: Registry, name: SubjectName, Query(params): Query<Params>) -> Result<Page> {
    let History { entity, path, first_version, last_version, already_deprecated_in, events } =
        registry.history(&name, &params.entity.0, params.kind, &parse(&params.path.0)?).await?;
    let subject = registry.subject(&name).await?;
    let previous =
        |label: &str| subject.predecessor(subject.versions().iter().find(|version| version.label == label)?);
    let title = format!("{} {path}", if entity.name.is_empty() { entity.kind.noun() } else { &entity.name });
    let body = html! {
        p.crumbs { a href="/" { "Subjects" } " / " a href={ "/subjects/" (name) } { (name) } }
        h1 { span.muted { "History of" } " " (title) }
        p.muted { "From " (first_version) " to " (last_version) ", newest first, under every name that it has had." }
        @if let Some(version) = &already_deprecated_in { p.notice { "Already deprecated in " (version) ", where it is first seen." } }
        (fleet::users_of(&registry, &name, &entity, &parse(&path)?).await?)
        @if events.is_empty() { p.notice { "It has not changed in these releases." } }
        @for release in events.chunk_by(|a, b| a.version == b.version).rev() {
            @let version = &release[0].version;
            section.card {
                header {
                    h2 { (version) }
                    @if let Some(previous) = previous(version) { a href=(comparison_link(name.as_str(), &previous.label, version)) { "All changes since " (previous.label) } }
                }
                @for event in release { (findings::one(&event.finding, html! { span.mark { (event.event) } })) }
            }
        }
    };
    Ok(Page::new(&registry, format!("History of {title}"), body))
}
