//! Talking to a server.

use anyhow::{Context, Result, bail};
use reqwest::{Method, RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;

use crate::api::{Problem, VersionList};
use crate::registry::{Reference, SubjectName, VersionInfo};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Server {
    /// The server that holds the versions
    #[arg(
        long,
        env = "SCHEMAGATE_SERVER",
        value_name = "URL",
        default_value = "http://127.0.0.1:8080",
        hide_env_values = true
    )]
    server: Url,
}

/// A request that the server understood and turned down.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.detail)]
pub struct Refused(pub Problem);

impl Refused {
    pub fn is_not_found(error: &anyhow::Error) -> bool {
        error.downcast_ref().is_some_and(|Self(problem)| {
            matches!(problem.code.as_str(), "unknown-subject" | "unknown-version")
        })
    }
}

impl Server {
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

    pub fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(crate::http::client()?
            .request(method, format!("{}/v1/{path}", self.server.as_str().trim_end_matches('/'))))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<(StatusCode, bytes::Bytes)> {
        let origin = self.server.origin().ascii_serialization();
        let exchange = async {
            let response = request.send().await?;
            Ok((response.status(), response.bytes().await?))
        };
        let (status, body) = exchange
            .await
            .map_err(reqwest::Error::without_url)
            .with_context(|| format!("no answer from the server at {origin}"))?;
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
                request.query(&[("limit", "5000")]).query(&[("cursor", pages.last().and_then(cursor))]);
            pages.push(self.json(request).await?.1);
        }
        Ok(pages)
    }
}

/// Names and labels hold nothing that needs escaping in a path.
fn versions_path(subject: &SubjectName) -> String {
    format!("subjects/{subject}/versions")
}

pub fn version_path(reference: &Reference) -> String {
    format!("{}/{}", versions_path(&reference.subject), reference.version)
}
