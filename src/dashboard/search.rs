//! Attributes by their name: those that a version has, and those that earlier ones had.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;
use maud::{Markup, html};
use schemagate_engine::budget::Budget;
use schemagate_engine::model::{EntityId, Member, Node, Path, Schema, Side};
use schemagate_engine::report::Finding;

use super::browser::entity_query;
use super::{fields, version_link};
use crate::api::Result;
use crate::registry::{Reference, Registry, Subject};

const SHOWN: usize = 100;

/// `version` is the address of the page that answers.
pub fn form(version: &str, text: &str, kubernetes: &str) -> Markup {
    html! {
        form.inline role="search" action=(version) {
            input type="search" name="q" value=(text) aria-label="Search the entities and attributes" placeholder="Entity or attribute";
            (fields::hidden([("kubernetes", kubernetes)]))
            button { "Search" }
        }
    }
}

/// `text` is in lower case.
pub async fn attributes(
    registry: &Registry,
    subject: &Subject,
    reference: &Reference,
    text: &str,
) -> Result<Markup> {
    let wanted = text.to_owned();
    let present =
        registry.inspect(reference, move |schema, budget| Ok(present(schema, &wanted, budget))).await?;
    let steps = registry.steps_mentioning(subject, vec![text.to_owned()]).await?;
    let is_gone = |finding: &Finding| {
        finding.rule.is_departure() && finding.path.parse().is_ok_and(|path| is_named(&path, text))
    };
    let gone = steps.iter().rev().flat_map(|step| {
        step.findings.iter().filter(|finding| is_gone(finding)).map(move |finding| (step, finding))
    });
    let gone: Vec<_> = gone.take(SHOWN + 1).collect();

    let history = format!("/subjects/{}/history", reference.subject);
    let page = if subject.is_in_history(reference) { history.clone() } else { version_link(reference) };
    let item = |entity: &EntityId, path: &str, page: &str| {
        html! { a href=(entity_query(entity, path, page)) { code { (path) } } " " span.muted { "of " (entity) } }
    };
    Ok(html! {
        section.card.padded {
            h2 { "Attributes" }
            @if present.is_empty() && gone.is_empty() { p.muted { "No attribute's name contains that, here or in an earlier release." } } @else {
                ul.results {
                    @for (step, finding) in gone.iter().take(SHOWN) {
                        li { (item(&finding.entity, &finding.path, &history)) " " span.mark { "gone in " (step.version) } }
                    }
                    @for (entity, path) in present.iter().take(SHOWN) { li { (item(entity, &path.to_string(), &page)) } }
                }
            }
            @if present.len().max(gone.len()) > SHOWN { p.muted { "There are more. Type more of the name." } }
        }
    })
}

/// One more than is shown, at most.
fn present(schema: &Schema, text: &str, budget: &Budget) -> BTreeSet<(EntityId, Path)> {
    let mut found = BTreeSet::new();
    for (id, entity) in &schema.entities {
        if found.len() > SHOWN || budget.spend(0).is_err() {
            break;
        }
        for side in [Side::Input, Side::Output] {
            let paths =
                schema.root(entity, side).map(|root| named_below(root, side, text)).unwrap_or_default();
            found.extend(paths.into_iter().map(|path| (id.clone(), path)));
        }
    }
    found
}

/// A type that is shared is searched once, at the shortest path to it.
fn named_below(root: Node, side: Side, text: &str) -> Vec<Path> {
    let (mut seen, mut queue, mut found) =
        (HashSet::default(), VecDeque::from([(Path::ROOT, root)]), Vec::new());
    while let Some((parent, node)) = queue.pop_front() {
        for Member { path, node, .. } in node.members(side) {
            let path = parent.join(&path);
            found.extend(is_named(&path, text).then(|| path.clone()));
            queue.extend(seen.insert(node.innermost().1.id).then_some((path, node)));
        }
    }
    found
}

/// A text with a dot in it is held against the whole path, and any other against its last name.
fn is_named(path: &Path, text: &str) -> bool {
    let names = path.names();
    let compared = if text.contains('.') {
        names.join(".")
    } else {
        names.last().copied().unwrap_or_default().to_owned()
    };
    compared.to_lowercase().contains(text)
}
