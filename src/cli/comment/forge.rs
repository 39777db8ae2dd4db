//! What GitHub and GitLab do differently, and how a CI job names its pull request.

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[value(rename_all = "lower")]
pub enum Forge {
    /// Needs GITHUB_TOKEN and GITHUB_REPOSITORY
    GitHub,
    /// Needs GITLAB_TOKEN, CI_API_V4_URL and CI_MERGE_REQUEST_PROJECT_ID
    GitLab,
}

/// Where a pull request's comments are, and the token for them.
pub struct Address {
    pub token: String,
    /// Says whose the token is.
    pub user: String,
    /// Lists the comments, and takes a new one.
    pub comments: String,
    /// With a comment's id after it, takes an edit.
    pub comment: String,
}

impl Forge {
    pub fn address(self, number: Option<u64>) -> Result<Address> {
        match self {
            Self::GitHub => github_address(number),
            Self::GitLab => gitlab_address(number),
        }
    }

    pub fn authorise(self, request: RequestBuilder, token: &str) -> RequestBuilder {
        match self {
            Self::GitHub => request.bearer_auth(token).header("accept", "application/vnd.github+json"),
            Self::GitLab => request.header("private-token", token),
        }
    }

    pub fn edit_method(self) -> Method {
        match self {
            Self::GitHub => Method::PATCH,
            Self::GitLab => Method::PUT,
        }
    }

    /// The same Markdown, with no line that the forge would run as a command.
    pub fn defuse(self, markdown: &str) -> String {
        match self {
            Self::GitHub => markdown.to_owned(),
            Self::GitLab => markdown.replace("\n/", "\n\\/"),
        }
    }

    pub fn who_may_write(self) -> &'static str {
        match self {
            Self::GitHub => "the job needs `permissions: pull-requests: write`, which a fork's does not get",
            Self::GitLab => "GITLAB_TOKEN must be an access token with the scope `api`",
        }
    }
}

fn github_address(number: Option<u64>) -> Result<Address> {
    let api = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
    let api = api.trim_end_matches('/');
    let issues = format!("{api}/repos/{}/issues", required("GITHUB_REPOSITORY")?);
    let number = number.or_else(number_in_event).context(NO_PULL_REQUEST)?;
    Ok(Address {
        token: required("GITHUB_TOKEN")?,
        user: format!("{api}/user"),
        comments: format!("{issues}/{number}/comments"),
        comment: format!("{issues}/comments/"),
    })
}

fn number_in_event() -> Option<u64> {
    let event: Value = serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()?;
    event["pull_request"]["number"].as_u64()
}

fn gitlab_address(number: Option<u64>) -> Result<Address> {
    let number =
        number.or_else(|| variable("CI_MERGE_REQUEST_IID")?.parse().ok()).context(NO_PULL_REQUEST)?;
    let api = required("CI_API_V4_URL")?;
    let api = api.trim_end_matches('/');
    // A fork's pipeline has the fork in CI_PROJECT_ID.
    let project = required("CI_MERGE_REQUEST_PROJECT_ID")?;
    let project = utf8_percent_encode(&project, NON_ALPHANUMERIC);
    let notes = format!("{api}/projects/{project}/merge_requests/{number}/notes");
    Ok(Address {
        token: required("GITLAB_TOKEN")?,
        user: format!("{api}/user"),
        comment: format!("{notes}/"),
        comments: notes,
    })
}

const NO_PULL_REQUEST: &str = "this job does not run for a pull request, and --pull-request names none";

/// Where the forge that runs this job shows the files of a commit, whose id is to follow.
pub fn files_url() -> Option<String> {
    let github =
        || Some(format!("{}/{}/blob", variable("GITHUB_SERVER_URL")?, variable("GITHUB_REPOSITORY")?));
    github().or_else(|| Some(variable("CI_PROJECT_URL")? + "/-/blob"))
}

/// CI sets a variable to nothing where a secret is missing.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name).with_context(|| format!("{name} is not set"))
}
