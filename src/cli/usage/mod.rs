//! `usage`: what a repository uses of its dependencies, and whom a release hits.

mod survey;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use reqwest::{Method, RequestBuilder};
use schemagate_engine::budget::Limits;
use schemagate_engine::report::Verdict;

use self::survey::Survey;
use super::Exit;
use super::client::Server;
use super::fetching::Fetching;
use super::terminal::{self, Output};
use crate::api::ConsumerList;
use crate::registry::{ConsumerName, Label, Push, Reference, Standing, SubjectName, UsedVersion};
use crate::render::Inert;

#[derive(clap::Args)]
pub struct Usage {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Record the entities and schema paths that a repository uses, in place of its last push. No value is sent
    Push(Box<Pushing>),
    /// List a subject's consumers, with what a version does to each. Exits with 1 if it breaks one, or 3 if it may
    List {
        /// namespace/name
        subject: SubjectName,
        /// The version to go to [default: the newest]
        #[arg(long, value_name = "VERSION")]
        to: Option<Label>,
        /// The form of the answer
        #[arg(long, short, default_value = "text")]
        output: Output,
    },
    /// Print all that is on record of a consumer
    Show {
        /// namespace/name
        name: ConsumerName,
    },
    /// Forget a consumer
    Remove {
        /// namespace/name
        name: ConsumerName,
    },
}

#[derive(clap::Args)]
struct Pushing {
    /// What the repository is called, such as acme/payments
    name: ConsumerName,
    /// Its directories. With --from, also single states, manifests or values files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The stored version that the files are written for, in place of the dependencies that they declare
    #[arg(long, value_name = "NAMESPACE/NAME@VERSION")]
    from: Vec<Reference>,
    /// Print all that would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Push even if nothing is found in use
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    fetching: Fetching,
}

impl Usage {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let server = &self.server;
        match self.action {
            Action::Push(pushing) => return pushing.run(server, limits).await,
            Action::List { subject, to, output } => return list(server, &subject, to, output).await,
            Action::Show { name } => {
                terminal::print_json(&server.json::<Push>(request(server, Method::GET, &name)?).await?.1)?;
            }
            Action::Remove { name } => {
                server.send(request(server, Method::DELETE, &name)?).await?;
                terminal::print(format!("Forgot {name}.\n"))?;
            }
        }
        Ok(Exit::Passed)
    }
}

fn request(server: &Server, method: Method, consumer: &ConsumerName) -> Result<RequestBuilder> {
    Ok(server.request(method, "usage")?.query(&[("consumer", consumer.as_str())]))
}

impl Pushing {
    async fn run(self, server: &Server, limits: Limits) -> Result<Exit> {
        let fetcher = self.fetching.open(server.remote(limits));
        let Survey { dependencies, has_failed } = if self.from.is_empty() {
            Survey::of_declared(&self.paths, &fetcher).await?
        } else {
            Survey::of_given(&self.from, &self.paths, fetcher.remote, self.allow_empty).await?
        };
        ensure!(
            self.allow_empty || !dependencies.is_empty(),
            "no dependency was found, so nothing was pushed; name one with --from, or use --allow-empty"
        );
        let push = Push { dependencies };
        if self.dry_run {
            terminal::print_json(&push)?;
        } else {
            server.send(request(server, Method::PUT, &self.name)?.json(&push)).await?;
            let lines: String = push.dependencies.iter().map(recorded).collect();
            terminal::print(format!("Recorded what {} uses.\n{lines}", self.name))?;
        }
        Ok(if has_failed { Exit::CouldNotCheck } else { Exit::Passed })
    }
}

fn recorded(UsedVersion { subject, version, footprint }: &UsedVersion) -> String {
    let (entities, paths) = (footprint.entities.len(), footprint.path_count());
    let caveat = if footprint.is_incomplete {
        "; it may use more, since some of its code could not be read"
    } else {
        ""
    };
    format!("  {subject}@{version}: {entities} of its entities, {paths} paths{caveat}\n")
}

async fn list(server: &Server, subject: &SubjectName, to: Option<Label>, output: Output) -> Result<Exit> {
    let request = server.request(Method::GET, &format!("subjects/{subject}/consumers"))?;
    let request = request.query(&[("to", to.as_ref().map(Label::as_str))]);
    let pages = server.pages(request, |page: &ConsumerList| page.next_cursor.as_ref()).await?;
    let consumers: Vec<Standing> = pages.into_iter().flat_map(|page| page.consumers).collect();
    ensure!(
        !consumers.is_empty(),
        "{subject} has no consumer on record; `schemagate usage push` records one"
    );

    let has = |verdict| consumers.iter().any(|consumer| consumer.verdict == verdict);
    let exit = match (has(Verdict::Breaking), has(Verdict::Undecided)) {
        (true, _) => Exit::FoundBreak,
        (false, true) => Exit::Undecided,
        (false, false) => Exit::Passed,
    };
    let text: String = consumers.iter().map(standing).collect();
    output.print(&ConsumerList { consumers, next_cursor: None }, text)?;
    Ok(exit)
}

fn standing(Standing { name, version, verdict, highest_safe, blocked_by, stale, .. }: &Standing) -> String {
    let reach = highest_safe
        .as_ref()
        .map_or("which is not stored".to_owned(), |highest| format!("safe up to {highest}"));
    let age = if *stale { " (stale)" } else { "" };
    let mut text =
        format!("{:11} {}\n", verdict.to_string(), Inert(&format!("{name}{age} on {version}, {reach}")));
    if let Some(blocker) = blocked_by {
        let cause = format!("{}: {}: {}", blocker.version, blocker.entity, blocker.message);
        text += &format!("{:11} {}\n", "", Inert(&cause));
    }
    text
}
