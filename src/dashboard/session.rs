//! Signing in with a token. The browser gets a session in its place, in a cookie that no script can read.

use axum::extract::Query;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use chrono::TimeDelta;
use cookie::time::Duration;
use cookie::{Cookie, CookieBuilder, SameSite};
use maud::html;
use serde::Deserialize;

use super::layout::Page;
use crate::api::{Origin, Result, SESSION_COOKIE, session_of};
use crate::registry::{self, Registry};

const SESSION_HOURS: i64 = 12;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignIn {
    token: String,
    next: String,
}

/// An address on this server, so that no link can make it send someone elsewhere.
pub fn local(address: &str) -> &str {
    let is_local = address.starts_with('/')
        && !address.starts_with("//")
        && address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_local { address } else { "/" }
}

pub fn page(next: &str, refusal: Option<&str>) -> Page {
    let body = html! {
        form.narrow.stacked method="post" action="/sign-in" {
            h1 { "Sign in" }
            @if let Some(refusal) = refusal { p.notice.breaking role="alert" { (refusal) } }
            p { "This needs a token. An admin makes one with " code { "schemagate token create" } "." }
            input type="hidden" name="next" value=(local(next));
            label.field { "Token" input type="password" name="token" required autocomplete="current-password"; }
            button.primary { "Sign in" }
        }
    };
    Page::for_anyone("Sign in", body)
}

pub async fn form(Query(SignIn { next, .. }): Query<SignIn>) -> Page {
    page(&next, None)
}

pub async fn sign_in(
    registry: Registry,
    origin: Option<Extension<Origin>>,
    Form(SignIn { token, next }): Form<SignIn>,
) -> Result<Response> {
    let onwards = Redirect::to(local(&next));
    match registry.sign_in(token.trim(), TimeDelta::hours(SESSION_HOURS)).await {
        Ok(None) => Ok(onwards.into_response()),
        Ok(Some(session)) => {
            let is_https = origin.is_some_and(|Extension(Origin(origin))| origin.starts_with("https:"));
            let cookie = session_cookie(&session, Duration::hours(SESSION_HOURS)).secure(is_https);
            Ok(([(SET_COOKIE, cookie.to_string())], onwards).into_response())
        }
        Err(registry::Error::Denied(_)) => {
            Ok((StatusCode::FORBIDDEN, page(&next, Some("That token is unknown, expired or revoked.")))
                .into_response())
        }
        Err(error) => Err(error.into()),
    }
}

pub async fn sign_out(registry: Registry, headers: HeaderMap) -> Result<impl IntoResponse> {
    if let Some(session) = session_of(&headers) {
        registry.sign_out(session).await?;
    }
    Ok(([(SET_COOKIE, session_cookie("", Duration::ZERO).to_string())], Redirect::to("/")))
}

/// `Lax`, so that the link in a pull request opens signed in.
fn session_cookie(session: &str, length: Duration) -> CookieBuilder<'_> {
    Cookie::build((SESSION_COOKIE, session))
        .path("/")
        .max_age(length)
        .http_only(true)
        .same_site(SameSite::Lax)
}
