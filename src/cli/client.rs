//! Talking to a server.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use reqwest::{Method, RequestBuilder, StatusCode, Url};
use schemagate_engine::budget::Limits;
use schemagate_engine::report::Report;
use serde::de::DeserializeOwned;

use super::config;
use super::remote::Remote;
use crate::api::{Problem, VersionList};
use crate::http;
use crate::registry::{Reference, SubjectName, VersionInfo};

const DEFAULT_SERVER: &str = "http://127.0.0.1:8080";
const NO_SERVER: &str = "none";
const LARGEST_PAGE: usize = 5000;
const LONGEST_PROBE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Server {
    /// The server that holds the versions, or `none` [default: that of schemagate.toml, or http://127.0.0.1:8080]
    #[arg(long, global = true, env = "SCHEMAGATE_SERVER", value_name = "URL", hide_env_values = true)]
    server: Option<String>,
    /// A token for it. Other users of this machine can see a flag, so prefer the variable
    #[arg(long, global = true, env = "SCHEMAGATE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// How often to try again when the server or an upstream is unreachable or busy
    #[arg(long, global = true, env = "SCHEMAGATE_RETRIES", value_name = "COUNT", default_value_t = 4)]
    retries: u32,
}

/// A request that the server understood and turned down.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.detail)]
pub struct Refused(pub Problem);

#[derive(Debug, thiserror::Error)]
#[error("no answer from the server at {0}")]
pub struct Unreachable(String);

impl Refused {
    pub fn is_not_found(error: &anyhow::Error) -> bool {
        error.downcast_ref().is_some_and(|Self(problem)| {
            matches!(problem.code.as_str(), "unknown-subject" | "unknown-version")
        })
    }
}

impl Server {
    pub fn remote(&self, limits: Limits) -> Remote<'_> {
        Remote { server: self, limits }
    }

    pub fn retries(&self) -> u32 {
        self.retries
    }

    /// Whether the user has named one, or else one answers at the default address.
    pub async fn is_there(&self) -> bool {
        if let Some(named) = setting(&self.server, &config::get().server) {
            return named != NO_SERVER;
        }
        let Ok(request) = self.request(Method::GET, "subjects?limit=1") else { return false };
        match self.send_once(request.timeout(LONGEST_PROBE)).await {
            Ok((_, body)) => {
                serde_json::from_slice(&body).is_ok_and(|list: serde_json::Value| list["subjects"].is_array())
            }
            Err(error) => error.is::<Refused>(),
        }
    }

    pub async fn version(&self, reference: &Reference) -> Result<VersionInfo> {
        Ok(self.json(self.request(Method::GET, &version_path(reference))?).await?.1)
    }

    pub async fn versions(&self, subject: &SubjectName) -> Result<Vec<VersionInfo>> {
        let request = self.request(Method::GET, &versions_path(subject))?;
        let pages = self.pages(request, |page: &VersionList| page.next_cursor.as_ref()).await?;
        Ok(pages.into_iter().flat_map(|page| page.versions).collect())
    }

    /// A report with the findings of all its pages.
    pub async fn report(&self, request: RequestBuilder) -> Result<Report> {
        let pages = self.pages(request, |page: &Report| page.next_cursor.as_ref()).await?;
        let first = pages.first().context("the server sent no report")?;
        Ok(first.showing(pages.iter().flat_map(|page| &page.findings)))
    }

    fn url(&self) -> Result<Url> {
        let url = setting(&self.server, &config::get().server).unwrap_or(DEFAULT_SERVER);
        Url::parse(url)
            .ok()
            .filter(Url::has_host)
            .context("the server must be a URL such as https://schemagate.example.com")
    }

    /// A page of the dashboard.
    pub fn page(&self, path: &str) -> Option<String> {
        let url = self.url().ok()?;
        Some(format!("{}{}/{path}", url.origin().ascii_serialization(), url.path().trim_end_matches('/')))
    }

    pub fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let request = http::client()?
            .request(method, format!("{}/v1/{path}", self.url()?.as_str().trim_end_matches('/')));
        Ok(setting(&self.token, &config::get().token).into_iter().fold(request, RequestBuilder::bearer_auth))
    }

    /// For a call that may be repeated, as all but the making of a token may.
    pub async fn send(&self, request: RequestBuilder) -> Result<(StatusCode, Bytes)> {
        for pause in http::pauses(self.retries) {
            let asked = match exchange(request.try_clone().context("the request cannot be repeated")?).await {
                Ok(answer) if !http::is_passing(answer.status) => {
                    return self.interpret(Ok(answer));
                }
                Err(error) if error.is_builder() => return self.interpret(Err(error)),
                answer => answer.ok().and_then(|answer| answer.retry_after),
            };
            tokio::time::sleep(asked.unwrap_or(pause)).await;
        }
        self.send_once(request).await
    }

    pub async fn send_once(&self, request: RequestBuilder) -> Result<(StatusCode, Bytes)> {
        self.interpret(exchange(request).await)
    }

    fn interpret(&self, answer: reqwest::Result<Answer>) -> Result<(StatusCode, Bytes)> {
        let origin = self.url()?.origin().ascii_serialization();
        let Answer { status, body, .. } =
            answer.map_err(reqwest::Error::without_url).with_context(|| Unreachable(origin.clone()))?;
        match serde_json::from_slice(&body) {
            _ if status.is_success() => Ok((status, body)),
            Ok(problem) => Err(Refused(problem).into()),
            Err(_) => bail!("{origin} answered {status}; is it a schemagate server?"),
        }
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<(StatusCode, T)> {
        let (status, body) = self.send(request).await?;
        let answer = serde_json::from_slice(&body)
            .context("the server's answer is not understood; is it newer than this command?")?;
        Ok((status, answer))
    }

    /// Every page of a list, in order.
    pub async fn pages<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        cursor: fn(&T) -> Option<&String>,
    ) -> Result<Vec<T>> {
        let mut pages: Vec<T> = Vec::new();
        while pages.last().is_none_or(|page| cursor(page).is_some()) {
            let request = request.try_clone().context("the request cannot be repeated")?;
            let request =
                request.query(&[("limit", LARGEST_PAGE)]).query(&[("cursor", pages.last().and_then(cursor))]);
            pages.push(self.json(request).await?.1);
        }
        Ok(pages)
    }
}

/// CI sets a variable to nothing where a secret or an input is missing.
fn setting<'s>(given: &'s Option<String>, from_file: &'s Option<String>) -> Option<&'s str> {
    [given, from_file].into_iter().flatten().map(|text| text.trim()).find(|text| !text.is_empty())
}

struct Answer {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: Bytes,
}

async fn exchange(request: RequestBuilder) -> reqwest::Result<Answer> {
    let response = request.send().await?;
    Ok(Answer {
        status: response.status(),
        retry_after: http::asked_pause(response.headers()),
        body: response.bytes().await?,
    })
}

/// Names and labels hold nothing that needs escaping in a path.
fn versions_path(subject: &SubjectName) -> String {
    format!("subjects/{subject}/versions")
}

pub fn version_path(reference: &Reference) -> String {
    format!("{}/{}", versions_path(&reference.subject), reference.version)
}
