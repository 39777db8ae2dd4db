//! The comments of one pull request, through its forge's API.

use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::header::{LINK, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Occasion;
use super::forge::{Address, Forge};

const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 100;
const RETRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub struct Thread {
    forge: Forge,
    address: Address,
    client: Client,
}

#[derive(Deserialize)]
struct Posted {
    id: u64,
    body: String,
    /// GitHub has none for an account that was deleted.
    #[serde(alias = "user")]
    author: Option<Account>,
}

#[derive(Deserialize)]
struct Account {
    id: u64,
    r#type: Option<String>,
}

/// Who our comments are by. Anyone can write the marker, so it alone does not make a comment ours.
enum Author {
    Account(u64),
    /// A GitHub app, such as Actions, whose token may not ask who it is.
    App,
}

impl Author {
    fn wrote(&self, posted: &Posted) -> bool {
        posted.author.as_ref().is_some_and(|account| match self {
            Self::Account(id) => account.id == *id,
            Self::App => account.r#type.as_deref() == Some("Bot"),
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{forge} answered {status}{remarks}")]
struct Refusal {
    forge: String,
    status: StatusCode,
    remarks: String,
    /// How long to wait, if waiting may help.
    pause: Option<Duration>,
}

impl Thread {
    pub fn new(forge: Forge, address: Address) -> Result<Self> {
        // A redirect would carry GitLab's token, which is in a header of its own, to any host.
        let client = crate::http::builder().redirect(reqwest::redirect::Policy::none()).build()?;
        Ok(Self { forge, address, client })
    }

    /// A retry looks for the comment again, so one whose answer was lost is not posted twice.
    pub async fn keep(&self, marker: &str, markdown: &str, occasion: Occasion) -> Result<()> {
        let body = self.forge.defuse(&format!("{marker}\n{markdown}"));
        for _ in 0..RETRIES {
            let outcome = self.write(marker, &body, occasion).await;
            match outcome.as_ref().err().and_then(|error| error.downcast_ref::<Refusal>()?.pause) {
                Some(pause) => tokio::time::sleep(pause.min(LONGEST_PAUSE)).await,
                None => return outcome,
            }
        }
        self.write(marker, &body, occasion).await
    }

    async fn write(&self, marker: &str, body: &str, occasion: Occasion) -> Result<()> {
        let request = match self.find(marker).await? {
            Some(posted) if posted.body.trim_end() == body.trim_end() => return Ok(()),
            Some(posted) => self
                .client
                .request(self.forge.edit_method(), format!("{}{}", self.address.comment, posted.id)),
            None if occasion == Occasion::NothingToSay => return Ok(()),
            None => self.client.request(Method::POST, &self.address.comments),
        };
        self.send(request.json(&json!({"body": body}))).await.map(drop)
    }

    async fn find(&self, marker: &str) -> Result<Option<Posted>> {
        let author = self.author().await?;
        for page in 1..=MAX_PAGES {
            let request = self.client.get(&self.address.comments);
            let response = self.send(request.query(&[("per_page", PAGE_SIZE), ("page", page)])).await?;
            let is_last = !has_next_page(&response);
            let comments: Vec<Posted> = response.json().await.context("the comments are not understood")?;
            let ours =
                comments.into_iter().find(|posted| posted.body.starts_with(marker) && author.wrote(posted));
            if ours.is_some() || is_last {
                return Ok(ours);
            }
        }
        Ok(None)
    }

    async fn author(&self) -> Result<Author> {
        let is_forbidden =
            |refusal: &Refusal| refusal.status == StatusCode::FORBIDDEN && refusal.pause.is_none();
        match self.send(self.client.get(&self.address.user)).await {
            Ok(response) => {
                let account: Account =
                    response.json().await.context("the token's account is not understood")?;
                Ok(Author::Account(account.id))
            }
            Err(error) if self.forge == Forge::GitHub && error.downcast_ref().is_some_and(is_forbidden) => {
                Ok(Author::App)
            }
            Err(error) => Err(error),
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let sent = self.forge.authorise(request, &self.address.token).send().await;
        let response = sent.with_context(|| format!("no answer from {}", self.forge))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let pause = pause_after(&response);
        let problem: Value = response.json().await.unwrap_or_default();
        let mut remarks =
            problem["message"].as_str().map(|message| format!(" ({message})")).unwrap_or_default();
        if pause.is_none() && matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            remarks += &format!("; {}", self.forge.who_may_write());
        }
        Err(Refusal { forge: self.forge.to_string(), status, remarks, pause }.into())
    }
}

fn header<'r>(response: &'r Response, name: &str) -> &'r str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn has_next_page(response: &Response) -> bool {
    header(response, LINK.as_str()).contains(r#"rel="next""#) || !header(response, "x-next-page").is_empty()
}

/// GitHub's rate limit is a 403, which only its headers tell from a lack of rights.
fn pause_after(response: &Response) -> Option<Duration> {
    let asked = header(response, RETRY_AFTER.as_str()).parse().ok().map(Duration::from_secs);
    let is_passing = response.status() == StatusCode::TOO_MANY_REQUESTS
        || response.status().is_server_error()
        || header(response, "x-ratelimit-remaining") == "0";
    asked.or(is_passing.then_some(PAUSE))
}
