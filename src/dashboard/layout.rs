//! The frame of every page, and the small parts that pages share.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use schemagate_engine::model::Severity;
use schemagate_engine::report::{Summary, Verdict};

use super::assets;
use crate::access::{Caller, Identity, Scope};
use crate::api::Problem;
use crate::registry::Registry;

pub struct Page {
    title: String,
    caller: Option<Caller>,
    body: Markup,
}

impl Page {
    pub fn new(registry: &Registry, title: impl Into<String>, body: Markup) -> Self {
        Self { title: title.into(), caller: Some(registry.caller().clone()), body }
    }

    /// For where it is not known who is asking.
    pub fn for_anyone(title: &str, body: Markup) -> Self {
        Self { title: title.to_owned(), caller: None, body }
    }

    /// A form that comes back with what was wrong.
    pub fn refusing(self, problem: &Problem) -> Response {
        (StatusCode::from_u16(problem.status).unwrap_or(StatusCode::BAD_REQUEST), self).into_response()
    }
}

pub fn may_publish(caller: &Caller) -> bool {
    caller.require(Scope::Write).is_ok()
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · schemagate" }
                    link rel="icon" href=(assets::address("icon.svg"));
                    link rel="stylesheet" href=(assets::address("app.css"));
                    script defer src=(assets::address("app.js")) {}
                }
                body {
                    a.skip href="#main" { "Skip to the content" }
                    header.top {
                        a.brand href="/" { img src=(assets::address("icon.svg")) alt="" width="22" height="22"; "schemagate" }
                        nav aria-label="Main" {
                            a href="/" { "Subjects" }
                            a href="/fleet" { "Fleet" }
                            a href="/check" { "Check my files" }
                            @if self.caller.as_ref().is_some_and(may_publish) { a href="/publish" { "Publish" } }
                            a href="/rules" { "Rules" }
                            a href="/docs/" { "API" }
                            @match self.caller.as_ref().map(|caller| &caller.identity) {
                                Some(Identity::Anonymous) => a href="/sign-in" { "Sign in" },
                                Some(Identity::Token { name, .. }) => form method="post" action="/sign-out" { button.plain { "Sign out " (name) } },
                                _ => {},
                            }
                        }
                    }
                    main #main { (self.body) }
                    p #announcer.hidden role="status" {}
                }
            }
        };
        page.into_response()
    }
}

/// Text in which backticks mark code.
pub fn prose(text: &str) -> Markup {
    let pieces: Vec<&str> = text.split('`').collect();
    html! {
        @for (index, piece) in pieces.iter().enumerate() {
            @if index % 2 == 0 { (piece) } @else if index + 1 < pieces.len() { code { (piece) } } @else { "`" (piece) }
        }
    }
}

/// An error's text as a sentence. A name at its start keeps its case.
pub fn sentence(text: &str) -> Markup {
    let is_word = text
        .split(' ')
        .next()
        .is_some_and(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()));
    prose(&if is_word { format!("{}{}.", text[..1].to_uppercase(), &text[1..]) } else { format!("{text}.") })
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Each has a shape of its own beside its word, so that colour carries nothing alone.
pub fn badge(kind: &str, label: &str) -> Markup {
    html! { span class={ "badge " (kind) } { (label) } }
}

pub fn severity(severity: Severity) -> Markup {
    badge(&severity.to_string(), &severity.to_string())
}

pub fn verdict(verdict: Verdict) -> Markup {
    badge(&verdict.to_string(), &verdict.to_string())
}

/// The counts that are not zero.
pub fn counts(Summary { breaking, undecided, warning, info }: Summary) -> String {
    let all = [
        (breaking, format!("{breaking} breaking")),
        (undecided, format!("{undecided} undecided")),
        (warning, counted(warning, "warning")),
        (info, format!("{info} info")),
    ];
    let shown: Vec<String> = all.into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text).collect();
    if shown.is_empty() { "no findings".to_owned() } else { shown.join(", ") }
}

/// It copies the text of the element before it, and shows only where the script runs.
pub fn copy_button(what: &str) -> Markup {
    html! { button.copy type="button" hidden aria-label={ "Copy " (what) } { "Copy" } }
}

/// A table or chart that may be wider than a phone, and can then be scrolled by keyboard too.
pub fn scrollable(label: &str, content: Markup) -> Markup {
    html! { div.scroll role="region" aria-label=(label) tabindex="0" { (content) } }
}
