//! `check`, `policy` and `waiver`.

use anyhow::{Error, Result, ensure};
use chrono::NaiveDate;
use reqwest::Method;
use schemagate_engine::budget::Limits;
use schemagate_engine::policy::Mode;
use schemagate_engine::rules::Rule;
use schemagate_engine::{policy, report};

use super::client::Server;
use super::operand::{FileOptions, Operand};
use super::reporting::Reporting;
use super::{Exit, config, terminal};
use crate::api::WaiverList;
use crate::options::one_of;
use crate::registry::{Label, PolicyInfo, StoredWaiver, SubjectName};
use crate::render::{Heading, Inert};

#[derive(clap::Args)]
pub struct Check {
    /// namespace/name@version; without a version, the candidate follows the highest one and declares no bump
    reference: String,
    /// The candidate: a file, a directory, git:REV:PATH, or - for standard input
    schema: Operand,
    /// Use this mode in place of the policy's
    #[arg(long, value_parser = one_of::<Mode>())]
    mode: Option<Mode>,
    /// Exit with 2 if there is no such subject, so that a misspelled name cannot pass for a new one
    #[arg(long)]
    must_exist: bool,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Check {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let Self { reference, schema, mode, must_exist, options, server, reporting } = self;
        let (name, version) = reference
            .split_once('@')
            .map_or((reference.as_str(), None), |(name, version)| (name, Some(version)));
        let check = async {
            let name: SubjectName = name.parse().map_err(Error::msg)?;
            let request = server.request(Method::POST, &format!("subjects/{name}/check"))?;
            // The server would take a space in a query for a `+`.
            version.map(str::parse::<Label>).transpose().map_err(Error::msg)?;
            let request = request.query(&options).query(&[("version", version)]).query(&[("mode", mode)]);
            let request = request.query(&[("must_exist", must_exist)]);
            Ok(server.json(request.body(schema.read_local(options.hints().format, limits)?)).await?.1)
        };
        let heading = Heading {
            title: reference.clone(),
            link: server.page(&format!("subjects/{name}")),
            file: schema.file(),
            ..Heading::default()
        };
        reporting.show(heading, check).await
    }
}

#[derive(clap::Args)]
pub struct Policy {
    /// namespace/name
    subject: SubjectName,
    /// A mode such as semver, or a whole policy as JSON [default: show the policy]
    policy: Option<policy::Policy>,
    /// Go back to the server's default
    #[arg(long, conflicts_with = "policy")]
    reset: bool,
    #[command(flatten)]
    server: Server,
}

impl Policy {
    pub async fn run(self) -> Result<()> {
        let request = |method| self.server.request(method, &format!("subjects/{}/policy", self.subject));
        let request = match &self.policy {
            Some(policy) => request(Method::PUT)?.json(policy),
            None => request(if self.reset { Method::DELETE } else { Method::GET })?,
        };
        terminal::print_json(&self.server.json::<PolicyInfo>(request).await?.1)
    }
}

#[derive(clap::Args)]
pub struct Waiver {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List a subject's waivers
    List {
        /// namespace/name
        subject: SubjectName,
    },
    /// Accept a finding by its fingerprint, or those of a rule
    Add {
        /// namespace/name
        subject: SubjectName,
        /// That of one finding, as `check` shows it
        #[arg(required_unless_present = "rule")]
        fingerprint: Option<String>,
        /// Accept the findings of this rule
        #[arg(long)]
        rule: Option<Rule>,
        /// With --rule: an entity's name, in which * matches anything
        #[arg(long)]
        entity: Option<String>,
        /// With --rule: a path from a report, or a pattern in which * matches anything
        #[arg(long)]
        path: Option<String>,
        /// Why it is accepted
        #[arg(long)]
        reason: String,
        /// Who accepts it
        #[arg(long)]
        author: String,
        /// The last day on which it holds
        #[arg(long, value_name = "YYYY-MM-DD")]
        expires: Option<NaiveDate>,
    },
    /// Copy the waivers of schemagate.toml to the server, where publishing heeds them
    Push {
        /// namespace/name
        subject: SubjectName,
    },
    /// Remove a waiver
    Remove {
        /// namespace/name
        subject: SubjectName,
        /// As `waiver list` shows it
        id: i64,
    },
}

impl Waiver {
    pub async fn run(self) -> Result<()> {
        let server = &self.server;
        let request =
            |method, subject: &SubjectName| server.request(method, &format!("subjects/{subject}/waivers"));
        let show = |StoredWaiver { id, waiver }: StoredWaiver| {
            terminal::print(format!("{id}  {}\n", Inert(&waiver.to_string())))
        };
        let (subject, waivers) = match self.action {
            Action::List { subject } => {
                return server
                    .json::<WaiverList>(request(Method::GET, &subject)?)
                    .await?
                    .1
                    .waivers
                    .into_iter()
                    .try_for_each(show);
            }
            Action::Remove { subject, id } => {
                return server
                    .send(server.request(Method::DELETE, &format!("subjects/{subject}/waivers/{id}"))?)
                    .await
                    .map(drop);
            }
            Action::Add { subject, fingerprint, rule, entity, path, reason, author, expires } => {
                (subject, vec![report::Waiver { fingerprint, rule, entity, path, reason, author, expires }])
            }
            Action::Push { subject } => (subject, config::get().waivers.clone()),
        };
        ensure!(!waivers.is_empty(), "no schemagate.toml with waivers was found; name one with --config");
        for waiver in waivers {
            show(server.json(request(Method::POST, &subject)?.json(&waiver)).await?.1)?;
        }
        Ok(())
    }
}
