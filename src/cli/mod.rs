//! The command line.

mod admin;
mod advice;
mod annotate;
mod bumps;
mod capture;
mod checkout;
mod client;
mod comment;
mod compare;
mod config;
mod database;
mod demo;
mod documents;
mod examples;
mod fetching;
mod files;
mod gate;
mod git;
mod history;
mod operand;
mod releases;
mod remote;
mod reporting;
mod requirements;
mod serve;
mod stored;
mod sync;
mod terminal;
mod unread;
mod usage;
mod working_tree;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use schemagate_engine::budget::Limits;
use schemagate_engine::rules::Rule;
use schemagate_engine::threads::STACK_BYTES;

use crate::options::LimitOptions;
use crate::render::{self, Inert};

/// How long the process waits for cancelled work before it exits all the same.
const WINDING_DOWN: Duration = Duration::from_secs(1);

const EXIT_STATUS: &str = "Exit status: 0 passed, 1 found a break, 2 could not check, 3 undecided.";

/// Says what breaks between two versions of a provider or config schema, for whom, and what to do.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The file with a repository's server, waivers and upstreams [default: the nearest schemagate.toml]
    #[arg(long, global = true, env = "SCHEMAGATE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service
    Serve(serve::Serve),
    /// Compare two versions, given as files, by name, or as references on a server
    #[command(after_help = EXIT_STATUS)]
    Diff(compare::Diff),
    /// Find the faults within one version
    #[command(after_help = EXIT_STATUS)]
    Lint(compare::Lint),
    /// Find what an upgrade breaks in your own states, code, manifests or configs
    #[command(after_help = EXIT_STATUS)]
    Impact(documents::Impact),
    /// Make the edits to your own files that are sure, and list what is left
    #[command(after_help = EXIT_STATUS)]
    Migrate(documents::Migrate),
    /// Check that the modules of a Terraform tree agree on their providers
    #[command(after_help = EXIT_STATUS)]
    Requirements(requirements::Requirements),
    /// Show when an entity or attribute appeared, changed and went, or the verdict of each release
    History(history::History),
    /// Find the highest release that breaks nothing, and the first that does
    #[command(after_help = EXIT_STATUS)]
    UpgradePath(history::UpgradePath),
    /// Dump provider versions with your own tofu or terraform
    Capture(capture::Capture),
    /// Add facts that a schema does not show: forced replacement, defaults, renames
    Annotate(annotate::Annotate),
    /// Hold a candidate against a subject's policy, without storing it
    #[command(after_help = EXIT_STATUS)]
    Check(gate::Check),
    /// Show or set a subject's policy
    Policy(gate::Policy),
    /// Accept findings that would fail a subject's gate
    Waiver(gate::Waiver),
    /// Store a version on a server
    Publish(stored::Publish),
    /// Publish the releases of the upstreams in schemagate.toml that a server lacks
    Sync(sync::Sync),
    /// Record on a server which parts of its dependencies a repository uses, and see whom a release hits
    Usage(usage::Usage),
    /// List a subject's versions on a server
    Versions(stored::Versions),
    /// Create, list and revoke a server's tokens
    Token(admin::Token),
    /// Show who wrote what on a server
    Audit(admin::Audit),
    /// Delete a version that was uploaded by mistake
    Purge(admin::Purge),
    /// Write everything in a database to an archive
    Export(database::Transfer),
    /// Fill an empty database from an archive
    Import(database::Transfer),
    /// Describe a rule, or list them all
    Explain {
        /// The id in square brackets behind a finding
        rule: Option<Rule>,
    },
    /// Print a completion script
    Completions {
        /// The shell that it is for
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy)]
enum Exit {
    Passed = 0,
    FoundBreak = 1,
    CouldNotCheck = 2,
    Undecided = 3,
}

/// Runs the `schemagate` command with the arguments of this process.
pub fn run() -> ExitCode {
    let Cli { command, config, limits } = Cli::from_arg_matches(&examples::add(Cli::command()).get_matches())
        .unwrap_or_else(|error| error.exit());

    let mut runtime = match command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build();
    let base = if let Command::Impact(impact) = &command { impact.base() } else { None };
    let exit = config::load(config, base).and_then(|()| {
        let runtime = runtime?;
        let exit = runtime.block_on(command.run(limits.into()));
        runtime.shutdown_timeout(WINDING_DOWN);
        exit
    });
    let exit = exit.unwrap_or_else(|error| {
        anstream::eprintln!("error: {}", Inert(&format!("{error:#}")));
        if let Some(advice) = advice::on(&error) {
            anstream::eprintln!("help: {advice}");
        }
        Exit::CouldNotCheck
    });
    ExitCode::from(exit as u8)
}

impl Command {
    async fn run(self, limits: Limits) -> Result<Exit> {
        match self {
            Self::Diff(diff) => return diff.run(limits).await,
            Self::Lint(lint) => return lint.run(limits).await,
            Self::Impact(impact) => return impact.run(limits).await,
            Self::Migrate(migrate) => return migrate.run(limits).await,
            Self::Requirements(requirements) => return requirements.run(limits).await,
            Self::UpgradePath(path) => return path.run(limits).await,
            Self::History(history) => history.run().await?,
            Self::Capture(capture) => capture.run(limits).await?,
            Self::Annotate(annotate) => annotate.run(limits).await?,
            Self::Serve(serve) => serve.run(limits).await?,
            Self::Check(check) => return check.run(limits).await,
            Self::Publish(publish) => return publish.run(limits).await,
            Self::Sync(sync) => return sync.run(limits).await,
            Self::Usage(usage) => return usage.run(limits).await,
            Self::Token(token) => token.run().await?,
            Self::Audit(audit) => audit.run().await?,
            Self::Purge(purge) => purge.run().await?,
            Self::Export(transfer) => transfer.export().await?,
            Self::Import(transfer) => transfer.import().await?,
            Self::Policy(policy) => policy.run().await?,
            Self::Waiver(waiver) => waiver.run().await?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "schemagate", &mut script);
                terminal::print(String::from_utf8(script)?)?;
            }
            Self::Versions(versions) => versions.run().await?,
            Self::Explain { rule: Some(rule) } => terminal::print(render::explain(rule))?,
            Self::Explain { rule: None } => {
                let lines =
                    Rule::ALL.iter().map(|rule| format!("{:24} {}\n", rule.doc().id, rule.doc().meaning));
                terminal::print(lines.collect::<String>())?;
            }
        }
        Ok(Exit::Passed)
    }
}
