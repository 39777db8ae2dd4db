//! `diff` and `lint`. Files and what is fetched are judged here; only stored versions need a server.

use anyhow::{Result, ensure};
use reqwest::Method;
use schemagate_engine::budget::Limits;
use schemagate_engine::compare;
use schemagate_engine::report::Report;
use schemagate_engine::use_cases::{Catalog, recall_storage};

use super::Exit;
use super::client::{Server, version_path};
use super::fetching::Fetching;
use super::operand::{FileOptions, Operand, PairOptions};
use super::reporting::Reporting;
use crate::options::{ComparisonOptions, PlatformOptions};
use crate::registry::Reference;
use crate::render::{Heading, pages};

#[derive(clap::Args)]
pub struct Diff {
    /// The version in use: a file, a directory, git:REV:PATH, - for standard input, namespace/name@version, or a name to fetch,
    /// such as oci://HOST/CHART:1.2.3, https://REPOSITORY/CHART@1.2.3, NAMESPACE/MODULE/aws@1.2.3 or pulumi:aws@7.0.0
    old: Operand,
    /// The version to go to
    new: Operand,
    #[command(flatten)]
    options: PairOptions,
    #[command(flatten)]
    platform: PlatformOptions,
    #[command(flatten)]
    scope: ComparisonOptions,
    /// Also look at the stored releases between two references: chain moves, and say which release brought each finding
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Diff {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let Self { old, new, options, platform, scope, history, server, reporting } = self;
        let fetcher = options.fetching.open(server.remote(limits));
        let (old, new) = tokio::try_join!(old.resolved(&fetcher), new.resolved(&fetcher))?;
        let span = match (&old, &new) {
            (Operand::Stored(from), Operand::Stored(to)) if !options.has_annotations() => Some((from, to)),
            _ => None,
        };
        let asked = pages::question(&scope, platform, history);
        let link = span.and_then(|(from, to)| server.page(&pages::comparison(from, to, &asked)));
        let compare = async {
            if let Some((from, to)) = span {
                let request = server
                    .request(Method::GET, "compare")?
                    .query(&[("from", from.to_string()), ("to", to.to_string())]);
                return server
                    .report(request.query(&scope).query(&platform).query(&[("history", history)]))
                    .await;
            }
            ensure!(
                !history,
                "--history needs two references, and no annotations from files; publish both versions, or leave it out"
            );
            let (remote, question) = (fetcher.remote, scope.question(platform));
            let compare = async {
                let pair = options.obtain(&old, &new, &fetcher).await?;
                let mut comparison = pair.compare(question.clone(), remote).await?;
                if let Some(Reference { subject, version }) = old.stored() {
                    recall_storage(&remote, subject.as_str(), version.as_str(), &mut comparison).await?;
                }
                Ok(Report::of_comparison(comparison))
            };
            match (&old, &new) {
                (Operand::Named(from), Operand::Named(to)) if !options.has_annotations() => {
                    let asked = format!("{question:?} {:?}", options.files.hints());
                    fetcher.remember_report([from, to], &asked, Box::pin(compare)).await
                }
                _ => compare.await,
            }
        };
        let file = new.file().or_else(|| old.file());
        reporting
            .show(Heading { title: format!("{old} to {new}"), link, file, ..Heading::default() }, compare)
            .await
    }
}

#[derive(clap::Args)]
pub struct Lint {
    /// A file, a directory, git:REV:PATH, - for standard input, namespace/name@version, or a name to fetch,
    /// such as oci://HOST/CHART:1.2.3, https://REPOSITORY/CHART@1.2.3, NAMESPACE/MODULE/aws@1.2.3 or pulumi:aws@7.0.0
    schema: Operand,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    platform: PlatformOptions,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Lint {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let Self { schema, options, fetching, platform, server, reporting } = self;
        let fetcher = fetching.open(server.remote(limits));
        let schema = schema.resolved(&fetcher).await?;
        let lint = async {
            if let Some(path) = schema.stored().map(version_path) {
                return server
                    .report(server.request(Method::GET, &format!("{path}/lint"))?.query(&platform))
                    .await;
            }
            let loaded = schema.obtain(&options, &[], &fetcher).await?.read(fetcher.remote).await?;
            fetcher
                .remote
                .run(move |budget| compare::lint(&loaded.schema, platform.into(), budget).into())
                .await
        };
        let link = schema
            .stored()
            .and_then(|stored| server.page(&pages::version(&stored.subject, &stored.version, platform)));
        reporting
            .show(
                Heading { title: schema.to_string(), link, file: schema.file(), ..Heading::default() },
                lint,
            )
            .await
    }
}
