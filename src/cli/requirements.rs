//! `requirements`. The tree is read here; the server is asked only about versions.

use std::path::PathBuf;

use anyhow::Result;
use reqwest::Method;

use super::client::{Refused, Server};
use super::reporting::Reporting;
use super::{Outcome, files};
use crate::documents::terraform::Project;
use crate::render::Subject;
use crate::report::ProviderUse;
use crate::requirements;

#[derive(clap::Args)]
pub struct Requirements {
    /// A root module, or a directory that holds several and their children
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Do not ask a server which versions are stored
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    reporting: Reporting,
}

impl Requirements {
    pub async fn run(self) -> Result<Outcome> {
        let Self { dir, offline, server, reporting } = self;
        let check = async {
            let files = files::project(&dir)?;
            let mut report =
                tokio::task::spawn_blocking(move || requirements::check(&Project::read(&files))).await?;
            for provider in report.providers.iter_mut().filter(|_| !offline) {
                // The findings do not depend on the store, so they are shown without it.
                if let Err(error) = add_stored(provider, &server).await {
                    report.not_checked.push(format!("Stored versions were not looked up: {error}."));
                    break;
                }
            }
            Ok(report)
        };
        reporting
            .show(
                Subject { title: format!("the requirements of {}", dir.display()), ..Subject::default() },
                check,
            )
            .await
    }
}

async fn add_stored(provider: &mut ProviderUse, server: &Server) -> Result<()> {
    let Ok(subject) = provider.subject().parse() else { return Ok(()) };
    let versions = match server.versions(&subject).await {
        Err(error) if Refused::is_not_found(&error) => return Ok(()),
        versions => versions?,
    };
    let labels: Vec<&str> =
        versions.iter().filter(|version| !version.yanked).map(|version| version.version.as_str()).collect();
    for pair in provider.with_stored(&labels) {
        let query = [
            ("from", format!("{subject}@{}", pair.0)),
            ("to", format!("{subject}@{}", pair.1)),
            ("severity", "breaking,undecided".to_owned()),
        ];
        let comparison = server.report(server.request(Method::GET, "compare")?.query(&query)).await?;
        provider.add_skew(pair, &comparison);
    }
    Ok(())
}
