//! `publish` and `versions`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};

use super::client::{Refused, Server, version_path, versions_path};
use super::operand::FileOptions;
use super::terminal::{self, Output};
use crate::api::{Problem, VersionList};
use crate::registry::{Reference, SubjectName, VersionInfo};
use crate::render::Inert;
use crate::version::Scheme;

#[derive(clap::Args)]
pub struct Publish {
    /// namespace/name@version
    reference: Reference,
    /// The schema: JSON or YAML, plain, gzip or zstd, or a directory of CRDs
    file: PathBuf,
    #[command(flatten)]
    options: FileOptions,
    /// Set how the subject's versions are ordered [default: inferred from the labels]
    #[arg(long)]
    scheme: Option<Scheme>,
    /// Succeed, and store nothing, if the version exists with other content
    #[arg(long)]
    skip_existing: bool,
    #[command(flatten)]
    server: Server,
}

impl Publish {
    pub async fn run(self) -> Result<()> {
        let Self { reference, file, options, scheme, skip_existing, server } = self;
        let body = super::files::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let request = server
            .request(Method::PUT, &version_path(&reference))?
            .query(&options)
            .query(&[("scheme", scheme)])
            .body(body);
        let progress = terminal::progress(format!("Publishing {reference}"));
        let answer = server.json::<VersionInfo>(request).await;
        drop(progress);

        let error = match answer {
            Ok((StatusCode::CREATED, stored)) => {
                return terminal::print(format!("Published {reference} ({}).\n", stored.format));
            }
            Ok(_) => return terminal::print(format!("{reference} is already stored with this content.\n")),
            Err(error) => error,
        };
        if let Some(Refused(problem)) =
            error.downcast_ref().filter(|Refused(problem)| problem.code == Problem::VERSION_CONFLICT)
        {
            if skip_existing {
                return terminal::print(format!(
                    "Skipped {reference}: it is already stored with other content.\n"
                ));
            }
            problem.differing_paths.iter().for_each(|path| anstream::eprintln!("differs: {}", Inert(path)));
        }
        Err(error.context(format!("cannot publish {}", file.display())))
    }
}

#[derive(clap::Args)]
pub struct Versions {
    /// namespace/name
    subject: SubjectName,
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    server: Server,
}

impl Versions {
    pub async fn run(self) -> Result<()> {
        let request = self.server.request(Method::GET, &versions_path(&self.subject))?;
        let pages = self.server.pages(request, |page: &VersionList| page.next_cursor.as_ref()).await?;
        let versions: Vec<VersionInfo> = pages.into_iter().flat_map(|page| page.versions).collect();
        if self.output == Output::Json {
            return terminal::print_json(&VersionList { versions, next_cursor: None });
        }
        let width = versions.iter().map(|version| version.version.len()).max().unwrap_or_default();
        let line = |version: &VersionInfo| {
            let marks = [(version.prerelease, "  prerelease"), (version.yanked, "  yanked")];
            let marks: String =
                marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
            format!("{}\n", Inert(&format!("{:width$}  {}{marks}", version.version, version.published_at)))
        };
        terminal::print(versions.iter().map(line).collect::<String>())
    }
}
