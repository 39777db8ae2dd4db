//! `token`, `audit` and `purge`.

use anyhow::Result;
use chrono::{SecondsFormat, TimeDelta, Utc};
use reqwest::Method;

use super::client::{Server, version_path};
use super::terminal::{self, Output};
use crate::access::Scope;
use crate::api::{AuditTrail, TokenList};
use crate::registry::{IssuedToken, Reference, SubjectName};
use crate::render::Inert;
use crate::store::{AuditEntry, NewToken, TokenInfo};

#[derive(clap::Args)]
pub struct Token {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a token and print its secret, which is never shown again
    Create {
        /// What the audit trail calls it
        name: String,
        /// What it may do
        #[arg(long)]
        scope: Scope,
        /// A namespace or subject that it reaches [default: all]
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        limit: Vec<String>,
        /// How long it holds [default: until it is revoked]
        #[arg(long, value_name = "COUNT")]
        days: Option<u16>,
    },
    /// List every token that has existed
    List,
    /// End a token, on all servers at once
    Revoke {
        /// As `token list` shows it
        id: i64,
    },
}

impl Token {
    pub async fn run(self) -> Result<()> {
        let server = &self.server;
        let tokens = match self.action {
            Action::Create { name, scope, limit, days } => {
                let token = NewToken {
                    name,
                    scope,
                    limits: limit,
                    expires_at: days.map(|days| Utc::now() + TimeDelta::days(days.into())),
                };
                let (_, answer) =
                    server.send_once(server.request(Method::POST, "tokens")?.json(&token)).await?;
                return terminal::print(format!(
                    "{}\n",
                    Inert(&serde_json::from_slice::<IssuedToken>(&answer)?.secret)
                ));
            }
            Action::List => server.json::<TokenList>(server.request(Method::GET, "tokens")?).await?.1.tokens,
            Action::Revoke { id } => {
                vec![server.json(server.request(Method::DELETE, &format!("tokens/{id}"))?).await?.1]
            }
        };
        let line = |TokenInfo { id, name, scope, limits, expires_at, revoked_at, .. }: &TokenInfo| {
            let reach = if limits.is_empty() { "everything".to_owned() } else { limits.join(", ") };
            let end = match (revoked_at, expires_at) {
                (Some(at), _) => format!(", revoked {}", at.date_naive()),
                (None, Some(at)) => {
                    format!(", {} {}", if *at < Utc::now() { "expired" } else { "expires" }, at.date_naive())
                }
                (None, None) => String::new(),
            };
            format!("{}\n", Inert(&format!("{id}  {name}: {scope} on {reach}{end}")))
        };
        terminal::print(tokens.iter().map(line).collect::<String>())
    }
}

#[derive(clap::Args)]
pub struct Audit {
    /// Only the writes to this subject
    subject: Option<SubjectName>,
    /// The form of the answer
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    server: Server,
}

impl Audit {
    pub async fn run(self) -> Result<()> {
        let request = self
            .server
            .request(Method::GET, "audit")?
            .query(&[("subject", self.subject.map(|name| name.to_string()))]);
        let pages = self.server.pages(request, |page: &AuditTrail| page.next_cursor.as_ref()).await?;
        let trail = AuditTrail {
            entries: pages.into_iter().flat_map(|page| page.entries).collect(),
            next_cursor: None,
        };
        let line = |AuditEntry { at, actor, action, subject, detail, .. }: &AuditEntry| {
            let at = at.to_rfc3339_opts(SecondsFormat::Secs, true);
            format!(
                "{}\n",
                Inert(&format!("{at}  {actor}  {action} {} {detail}", subject.as_deref().unwrap_or("-")))
            )
        };
        self.output.print(&trail, trail.entries.iter().map(line).collect::<String>())
    }
}

#[derive(clap::Args)]
pub struct Purge {
    /// namespace/name@version
    reference: Reference,
    #[command(flatten)]
    server: Server,
}

impl Purge {
    pub async fn run(self) -> Result<()> {
        self.server.send(self.server.request(Method::DELETE, &version_path(&self.reference))?).await?;
        terminal::print(format!("Purged {}. Its label cannot be used again.\n", self.reference))
    }
}
