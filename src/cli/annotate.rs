//! `annotate`. The facts are taken from the file here, so a plan and its secrets are never sent.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use schemagate_engine::annotations::Attached;
use schemagate_engine::budget::Limits;
use schemagate_engine::use_cases::Catalog;

use super::client::{Server, version_path};
use super::fetching::Fetching;
use super::operand::{FileOptions, Operand, read_annotations};
use super::terminal;
use crate::progress;
use crate::render::Inert;

#[derive(clap::Args)]
pub struct Annotate {
    /// namespace/name@version to attach the facts to, or a schema file to print them for
    schema: Operand,
    /// The provider's Go source as a directory or an archive, a file of annotations, a plan, AzureRM's release file or a bridged Pulumi schema
    #[arg(required_unless_present = "remove")]
    file: Option<PathBuf>,
    /// The name to keep the facts under [default: the file's]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Remove what is kept under --source
    #[arg(long, requires = "source", conflicts_with = "file")]
    remove: bool,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    server: Server,
}

impl Annotate {
    pub async fn run(self, limits: Limits) -> Result<()> {
        let Self { schema, file, source, options, fetching, server, .. } = self;
        let attached = match file {
            Some(file) => {
                let remote = server.remote(limits);
                let loaded = schema.obtain(&options, &[], &fetching.open(remote)).await?.read(remote).await?;
                Some(remote.run(move |budget| read_annotations(&file, &loaded.schema, budget)).await??)
            }
            None => None,
        };
        if let Some(Attached { annotations, .. }) = &attached
            && let Some((first, reason)) = annotations.unread.first_key_value()
        {
            let (unread, read) = (annotations.unread.len(), annotations.entities().count());
            let total = unread + read;
            progress::note(format_args!(
                "warning: {unread} of {total} entities were not read, such as {first}: {reason}"
            ));
        }
        let reference = match (&schema, &attached) {
            (Operand::Stored(reference), _) => reference,
            (_, Some(attached)) => return terminal::print_json(&attached.annotations),
            (_, None) => {
                bail!("only a stored version has annotations to remove; give namespace/name@version")
            }
        };
        let source = source
            .or(attached.as_ref().map(|attached| attached.source.clone()))
            .context("--source is needed")?;
        let path = format!(
            "{}/annotations/{}",
            version_path(reference),
            utf8_percent_encode(&source, NON_ALPHANUMERIC)
        );
        let (request, done) = match &attached {
            Some(attached) => {
                let count = attached.annotations.entities().count();
                let entities = if count == 1 { "entity" } else { "entities" };
                (
                    server.request(Method::PUT, &path)?.json(&attached.annotations),
                    format!("Annotated {count} {entities} of {reference}"),
                )
            }
            None => {
                (server.request(Method::DELETE, &path)?, format!("Removed the annotations of {reference}"))
            }
        };
        server.send(request).await?;
        terminal::print(format!("{done} from {}.\n", Inert(&source)))
    }
}
