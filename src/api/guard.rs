//! What every request passes before its handler: who it is from, how often, and whether a web page sent it.
//!
//! This is the only place where a handler gets a registry, so a new route cannot go around it.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts, MatchedPath, Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use cookie::Cookie;
use governor::{DefaultKeyedRateLimiter, Quota};

use super::intake::{self, Intake};
use super::{Problem, Result, Settings};
use crate::access::{Caller, Denial, Identity, Scope};
use crate::registry::{self, Registry, Secret};

pub const SESSION_COOKIE: &str = "schemagate_token";
/// How many seconds' worth of requests may come at once.
const BURST: NonZero<u32> = NonZero::new(5).unwrap();
/// Past this many clients, those that have been quiet are forgotten.
const CLIENTS_REMEMBERED: usize = 10_000;

/// The server's address as the client sees it, such as `https://schemagate.example.com`.
#[derive(Clone)]
pub struct Origin(pub String);

/// The scope that each operation needs, or none if anyone may call it.
pub type Requirements = HashMap<(Method, String), Option<Scope>>;

pub struct Guard {
    registry: Registry,
    settings: Arc<Settings>,
    requirements: Requirements,
    limiter: Option<DefaultKeyedRateLimiter<Client>>,
    intake: Intake,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Client {
    Token(i64),
    Address(Option<IpAddr>),
}

impl Guard {
    pub fn new(registry: Registry, settings: Arc<Settings>, requirements: Requirements) -> Self {
        let quota = NonZero::new(settings.rate_limit)
            .map(|rate| Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST)));
        Self {
            intake: Intake::new(&settings, registry.limits()),
            registry,
            settings,
            requirements,
            limiter: quota.map(DefaultKeyedRateLimiter::keyed),
        }
    }

    /// A route that declares nothing needs a reader. What it goes on to do, the registry checks.
    fn requirement(&self, parts: &Parts) -> Option<Scope> {
        let method = if parts.method == Method::HEAD { Method::GET } else { parts.method.clone() };
        let route = parts.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str);
        let is_static = ["/docs", "/openapi.json", "/assets/"].iter().any(|start| route.starts_with(start));
        self.requirements
            .get(&(method, route.to_owned()))
            .copied()
            .unwrap_or((!is_static).then_some(Scope::Read))
    }

    async fn admit(&self, parts: &Parts) -> Result<Registry> {
        let bearer = header(&parts.headers, AUTHORIZATION).map(|value| {
            value
                .split_once(' ')
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                .map_or("", |(_, secret)| secret.trim())
        });
        let cookie = if bearer.is_none() { session(&parts.headers) } else { None };
        // A browser adds a cookie and reaches loopback by itself, but never adds a token.
        if !parts.method.is_safe() && bearer.is_none() {
            self.refuse_other_sites(&parts.headers, cookie.is_some())?;
        }
        let Some(scope) = self.requirement(parts) else {
            return Ok(self.registry.for_caller(Caller::anonymous(false)));
        };

        let caller =
            match self.registry.authenticate(bearer.map(Secret::Token).or(cookie.map(Secret::Session))).await
            {
                // A session that has ended leaves what anyone may read readable.
                Err(registry::Error::Denied(Denial::BadToken)) if cookie.is_some() => {
                    self.registry.authenticate(None).await
                }
                other => other,
            };
        let identity = caller.as_ref().ok().map(|registry| &registry.caller().identity);
        self.limit(match identity {
            Some(Identity::Token { id, .. }) => Client::Token(*id),
            _ => Client::Address(parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip())),
        })?;
        if identity == Some(&Identity::Local) {
            self.refuse_other_hosts(&parts.headers)?;
        }
        let registry = caller?;
        registry.caller().require(scope).map_err(registry::Error::from)?;
        Ok(registry)
    }

    fn limit(&self, client: Client) -> Result<()> {
        let Some(limiter) = &self.limiter else { return Ok(()) };
        if limiter.len() > CLIENTS_REMEMBERED {
            limiter.retain_recent();
        }
        let detail = || format!("the limit is {} requests a second (--rate-limit)", self.settings.rate_limit);
        limiter
            .check_key(&client)
            .map_err(|_| Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate-limited", detail()))
    }

    /// A page can have its own name resolve to loopback, and then counts as the same site.
    fn refuse_other_hosts(&self, headers: &HeaderMap) -> Result<()> {
        let authority = header(headers, HOST).and_then(|host| host.parse::<Authority>().ok());
        let host = authority
            .as_ref()
            .map_or("localhost", Authority::host)
            .trim_matches(['[', ']'])
            .to_ascii_lowercase();
        let is_loopback = host == "localhost"
            || host.ends_with(".localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let is_public = match &self.settings.public_url {
            Some(url) => url.host_str().is_some_and(|public| public.trim_matches(['[', ']']) == host),
            None => self.settings.allow_unauthenticated,
        };
        let detail = format!(
            "a server without tokens answers only as localhost or its --public-url, and not as {host:?}"
        );
        if is_loopback || is_public {
            Ok(())
        } else {
            Err(Problem::new(StatusCode::FORBIDDEN, "wrong-host", detail))
        }
    }

    /// A request that names no origin is no browser's, unless it carries the browser's cookie.
    fn refuse_other_sites(&self, headers: &HeaderMap, has_cookie: bool) -> Result<()> {
        let is_own = |origin: &str| {
            let is_public = self
                .settings
                .public_url
                .as_ref()
                .is_some_and(|url| url.origin().ascii_serialization() == origin);
            is_public || origin.split_once("://").is_some_and(|(_, host)| Some(host) == header(headers, HOST))
        };
        let is_allowed =
            match (header(headers, HeaderName::from_static("sec-fetch-site")), header(headers, ORIGIN)) {
                (_, Some(origin))
                    if !has_cookie && self.settings.cors_origin.iter().any(|allowed| allowed == origin) =>
                {
                    true
                }
                (Some(site), _) => site == "same-origin" || site == "none",
                (None, Some(origin)) => is_own(origin),
                (None, None) => !has_cookie,
            };
        let detail = "a page of another site may not send this request".to_owned();
        if is_allowed { Ok(()) } else { Err(Problem::new(StatusCode::FORBIDDEN, "cross-site", detail)) }
    }

    fn origin(&self, headers: &HeaderMap) -> Option<Origin> {
        let public =
            self.settings.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/').to_owned());
        public
            .or_else(|| Some(format!("http://{}", header(headers, HOST)?.parse::<Authority>().ok()?)))
            .map(Origin)
    }
}

pub async fn guard(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let (mut parts, mut body) = request.into_parts();
    let admit = async {
        let registry = guard.admit(&parts).await?;
        let received = guard.intake.receive(&mut body, registry.caller().scope.is_some()).await?;
        Result::Ok((registry, received))
    };
    let (registry, (body, _reservation)) = match admit.await {
        Ok(admitted) => admitted,
        Err(problem) => return intake::refuse(problem, &parts.headers, body),
    };
    parts.extensions.insert(registry);
    parts.extensions.insert(Arc::clone(&guard.settings));
    if let Some(origin) = guard.origin(&parts.headers) {
        parts.extensions.insert(origin);
    }
    next.run(Request::from_parts(parts, body.into())).await
}

impl<S: Sync> FromRequestParts<S> for Registry {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(Problem::internal)
    }
}

fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub fn session(headers: &HeaderMap) -> Option<&str> {
    let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
    let cookie =
        lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == SESSION_COOKIE)?;
    cookie.value_raw().filter(|secret| !secret.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_session_is_found_among_other_cookies() {
        for (lines, expected) in [
            (&["schemagate_token=abc"][..], Some("abc")),
            (&["theme=\"dark; flag; schemagate_token=a%20b==; x=1"], Some("a%20b==")),
            (&["x=1", "schemagate_token=abc"], Some("abc")),
            (&["schemagate_token_old=abc; my_schemagate_token=abc"], None),
            (&["schemagate_token="], None),
        ] {
            let headers = lines.iter().map(|line| (COOKIE, line.parse().unwrap())).collect();
            assert_eq!(session(&headers), expected, "{lines:?}");
        }
    }
}
