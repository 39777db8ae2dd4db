//! Requests to upstreams: bounded in size, time and redirects, repeated when that may help, and with credentials only
//! for the host that they belong to.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use bytes::Bytes;
use indicatif::{HumanBytes, ProgressBar};
use reqwest::header::{self, HeaderMap, HeaderName};
use reqwest::{Certificate, Client, Identity, Response, StatusCode, Url, redirect};
use schemagate_engine::budget::MIB;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, Semaphore};

use super::cache::{Entry, Life, Lookup};
use super::{Settings, Visit};
use crate::{http, progress};

const AT_ONCE: usize = 8;
const MAX_REDIRECTS: usize = 10;
/// For what only leads to a download: a manifest, a token, a list of versions.
const MAX_DESCRIPTION_MIB: usize = 16;
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const LONGEST_REQUEST: Duration = Duration::from_secs(15 * 60);

#[derive(Clone)]
pub enum Credential {
    Basic { user: String, password: String },
    Bearer(String),
}

/// Files that add to the trust store of the machine.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tls {
    pub authorities: Vec<PathBuf>,
    /// The client's certificate and its key.
    pub identity: Vec<PathBuf>,
    pub skips_verification: bool,
}

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    /// It goes to the scheme, host and port of `url`, and follows no redirect to any other.
    pub credential: Option<Credential>,
    pub tls: Tls,
    pub headers: Vec<(HeaderName, String)>,
    /// A form to post, which is as private as the credential.
    pub form: Option<String>,
    /// It may be as large as a schema.
    pub is_download: bool,
    /// The caller can do without it, so it is not repeated.
    pub is_optional: bool,
}

impl Request {
    pub fn new(url: Url) -> Self {
        let (tls, headers) = Default::default();
        Self { url, credential: None, tls, headers, form: None, is_download: false, is_optional: false }
    }

    pub fn download(url: Url) -> Self {
        Self { is_download: true, ..Self::new(url) }
    }
}

pub struct Answer {
    /// Where the redirects ended.
    pub url: Url,
    pub status: StatusCode,
    headers: HeaderMap,
    pub body: Bytes,
}

/// An answer that is no success.
#[derive(Debug, thiserror::Error)]
#[error("{url} answered {status}{advice}")]
pub struct Refusal {
    url: String,
    status: StatusCode,
    advice: &'static str,
}

impl Refusal {
    pub fn is_not_found(error: &Error) -> bool {
        error.downcast_ref().is_some_and(|refusal: &Self| refusal.status == StatusCode::NOT_FOUND)
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers(name).next()
    }

    pub fn headers(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
    }

    /// The parser's own words could quote a token.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|error| {
            let place = format!("line {}, column {}", error.line(), error.column());
            anyhow!("the answer of {} is not what the protocol prescribes, at {place}", shown(&self.url))
        })
    }
}

enum Failure {
    /// The network failed, which it may not do again.
    Passing(Error),
    Lasting(Error),
}

pub struct Web {
    clients: Mutex<BTreeMap<Tls, Client>>,
    /// The URL of the top of each registry.
    tops: Mutex<BTreeMap<String, Url>>,
    turns: Semaphore,
    retries: u32,
    max_file_mib: usize,
}

impl Web {
    pub fn new(settings: &Settings) -> Self {
        let plain = |host: &String| Some((host.to_lowercase(), format!("http://{host}").parse().ok()?));
        Self {
            clients: Mutex::default(),
            tops: Mutex::new(settings.plain_http.iter().filter_map(plain).collect()),
            turns: Semaphore::new(AT_ONCE),
            retries: settings.retries,
            max_file_mib: settings.limits.max_file_bytes() / MIB,
        }
    }

    /// A registry speaks HTTPS. One on this machine may do without, as it may for Docker; asking for `path` tells.
    pub async fn top_of(&self, host: &str, path: &str) -> Result<Url> {
        let mut tops = self.tops.lock().await;
        if let Some(top) = tops.get(host) {
            return Ok(top.clone());
        }
        let (plain, secure) =
            (Url::parse(&format!("http://{host}"))?, Url::parse(&format!("https://{host}"))?);
        let probe = Request { is_optional: true, ..Request::new(plain.join(path)?) };
        let is_plain = is_loopback(&plain)
            && self.send(&probe).await.is_ok_and(|answer| answer.status != StatusCode::BAD_REQUEST);
        Ok(tops.entry(host.to_owned()).or_insert(if is_plain { plain } else { secure }).clone())
    }

    /// Any status is an answer.
    pub async fn send(&self, request: &Request) -> Result<Answer> {
        let client = self.client(&request.tls).await?;
        let _turn = self.turns.acquire().await?;
        let spinner = progress::spinner(format!("Fetching {}", shown(&request.url)));
        let attempts = async {
            let mut pauses = http::pauses(if request.is_optional { 0 } else { self.retries });
            loop {
                let outcome = self.follow(&client, request, &spinner).await;
                let pause = match &outcome {
                    // Storage services ask for a retry with 500 too.
                    Ok(answer)
                        if http::is_passing(answer.status)
                            || answer.status == StatusCode::INTERNAL_SERVER_ERROR =>
                    {
                        pauses.next().map(|pause| http::asked_pause(&answer.headers).unwrap_or(pause))
                    }
                    Err(Failure::Passing(_)) => pauses.next(),
                    Ok(_) | Err(Failure::Lasting(_)) => None,
                };
                let Some(pause) = pause else { return outcome };
                tokio::time::sleep(pause).await;
            }
        };
        progress::during(&spinner, Box::pin(attempts)).await.map_err(
            |(Failure::Passing(error) | Failure::Lasting(error))| {
                error.context(format!("cannot get {}", shown(&request.url)))
            },
        )
    }

    async fn follow(
        &self,
        client: &Client,
        request: &Request,
        spinner: &ProgressBar,
    ) -> Result<Answer, Failure> {
        let mut url = request.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = prepare(client, request, &url).send().await.map_err(classify)?;
            let (status, headers) = (response.status(), response.headers().clone());
            if status.is_redirection()
                && let Some(target) = headers.get(header::LOCATION)
            {
                url = next(&url, &String::from_utf8_lossy(target.as_bytes())).map_err(Failure::Lasting)?;
                continue;
            }
            let body = if status.is_success() {
                self.receive(response, request, spinner).await?
            } else {
                Bytes::new()
            };
            return Ok(Answer { url, status, headers, body });
        }
        Err(Failure::Lasting(anyhow!("it redirects more than {MAX_REDIRECTS} times")))
    }

    async fn receive(
        &self,
        mut response: Response,
        request: &Request,
        spinner: &ProgressBar,
    ) -> Result<Bytes, Failure> {
        let (most, flag) = if request.is_download {
            (self.max_file_mib, " (--max-file-mib)")
        } else {
            (MAX_DESCRIPTION_MIB, "")
        };
        let too_large = || Failure::Lasting(anyhow!("it is larger than the limit of {most} MiB{flag}"));
        let cut = |error: reqwest::Error| {
            Failure::Passing(Error::new(error.without_url()).context("the download was cut short"))
        };
        if response.content_length().is_some_and(|length| length > (most * MIB) as u64) {
            return Err(too_large());
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(cut)? {
            if body.len() + chunk.len() > most * MIB {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
            spinner.set_prefix(format!("{} ", HumanBytes(body.len() as u64)));
        }
        Ok(body.into())
    }

    async fn client(&self, tls: &Tls) -> Result<Client> {
        let mut clients = self.clients.lock().await;
        if let Some(client) = clients.get(tls) {
            return Ok(client.clone());
        }
        let read =
            |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let mut builder = http::builder()
            .redirect(redirect::Policy::none())
            .read_timeout(LONGEST_SILENCE)
            .timeout(LONGEST_REQUEST)
            .tls_danger_accept_invalid_certs(tls.skips_verification);
        for path in &tls.authorities {
            let certificates = Certificate::from_pem_bundle(&read(path)?);
            builder =
                builder.tls_certs_merge(certificates.with_context(|| format!("in {}", path.display()))?);
        }
        if let Some(first) = tls.identity.first() {
            let pem = tls.identity.iter().map(read).collect::<Result<Vec<_>>>()?.join(&b'\n');
            builder = builder
                .identity(Identity::from_pem(&pem).with_context(|| format!("in {}", first.display()))?);
        }
        Ok(clients.entry(tls.clone()).or_insert(builder.build()?).clone())
    }
}

impl Visit<'_> {
    pub(super) async fn get(self, request: &Request) -> Result<Answer> {
        self.success(self.upstream.web.send(request).await?)
    }

    /// For what may change under its URL. An earlier download is used again if the server says that it has not.
    pub(super) async fn get_current(self, mut request: Request) -> Result<Entry> {
        let cache = &self.upstream.cache;
        let vacancy = match cache.look_up(request.url.as_str(), Life::OneRun).await? {
            Lookup::Found(entry) => return Ok(entry),
            Lookup::Missing(vacancy) => vacancy,
        };
        cache.ensure_online()?;
        let etag = vacancy.earlier.as_ref().and_then(|earlier| earlier.etag.clone());
        request.headers.extend(etag.map(|etag| (header::IF_NONE_MATCH, etag)));
        let answer = self.upstream.web.send(&request).await?;
        let (bytes, etag) = match vacancy.earlier.clone() {
            Some(earlier) if answer.status == StatusCode::NOT_MODIFIED => (earlier.bytes, earlier.etag),
            _ => {
                let etag = answer.header("etag").map(str::to_owned);
                (self.success(answer)?.body, etag)
            }
        };
        vacancy.fill(bytes, etag).await
    }

    pub(super) fn success(self, answer: Answer) -> Result<Answer> {
        let advice = match answer.status {
            status if status.is_success() => return Ok(answer),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if self.is_trusted() => {
                "; it takes credentials that are missing or were refused, or else there is no such name"
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                "; a source that the base revision did not use is asked without credentials"
            }
            StatusCode::TOO_MANY_REQUESTS => "; try again later, or with credentials",
            _ => "",
        };
        bail!(Refusal { url: shown(&answer.url), status: answer.status, advice })
    }
}

fn prepare(client: &Client, request: &Request, url: &Url) -> reqwest::RequestBuilder {
    let is_home = url.origin() == request.url.origin();
    let builder = match &request.form {
        Some(form) if is_home => client
            .post(url.clone())
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form.clone()),
        _ => client.get(url.clone()),
    };
    let builder = request.headers.iter().fold(builder, |builder, (name, value)| builder.header(name, value));
    match &request.credential {
        // The client makes a header of a user in the URL.
        _ if !is_home || !url.username().is_empty() => builder,
        Some(Credential::Basic { user, password }) => builder.basic_auth(user, Some(password)),
        Some(Credential::Bearer(token)) => builder.bearer_auth(token),
        None => builder,
    }
}

/// Where a server sends the client on to, by a redirect or a link.
pub fn next(from: &Url, target: &str) -> Result<Url> {
    let to = from.join(target).context("it refers to something that is no URL")?;
    ensure!(
        to.scheme() == "https" || to.scheme() == "http" && from.scheme() == "http",
        "it refers to {}, which is not HTTPS",
        shown(&to)
    );
    Ok(to)
}

fn classify(error: reqwest::Error) -> Failure {
    let is_builder = error.is_builder();
    let error = Error::new(error.without_url());
    // TLS reports its refusals as I/O errors within I/O errors, which only their words tell apart.
    let cause = error.root_cause().to_string();
    if is_builder || cause.contains("certificate") {
        Failure::Lasting(Error::msg(cause))
    } else {
        Failure::Passing(Error::msg(cause))
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Without user, password and query, any of which may be a secret.
pub fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}
