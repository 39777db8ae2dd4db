//! The schemas of Pulumi providers: from the user's `pulumi`, or else the file in the provider's release.

use anyhow::{Context, Result};
use bytes::Bytes;
use schemagate_engine::origin::{Location, PULUMI, Word};
use serde::de::IgnoredAny;

use super::cache::Life;
use super::program::{self, NotInstalled};
use super::web::Request;
use super::{Visit, download, exact, git};

/// Where providers keep their schema, by convention.
pub const RELEASED_SCHEMAS: &str = "https://raw.githubusercontent.com/{publisher}/pulumi-{name}/v{version}/provider/cmd/pulumi-resource-{name}/schema.json";

pub async fn versions(visit: Visit<'_>, publisher: &Word, name: &Word) -> Result<Vec<String>> {
    let tags =
        git::tags(visit, &Location::git(&format!("https://github.com/{publisher}/pulumi-{name}"))?).await?;
    Ok(tags.iter().filter_map(|tag| tag.strip_prefix('v')).map(str::to_owned).collect())
}

pub async fn schema(visit: Visit<'_>, publisher: &Word, name: &Word, version: &str) -> Result<Bytes> {
    let version = exact(version)?;
    let fetch = async {
        if !visit.is_trusted() {
            return released(visit, publisher, name, version).await;
        }
        let failure = match from_plugin(visit, publisher, name, version).await {
            Ok(schema) => return Ok(schema),
            Err(failure) => failure,
        };
        let released = released(visit, publisher, name, version).await;
        if failure.is::<NotInstalled>() {
            released.context("pulumi is not installed, and the release gives no schema")
        } else {
            released.with_context(|| format!("{failure:#}; and the release gives no schema"))
        }
    };
    visit
        .upstream
        .cache
        .remember(&format!("pulumi {publisher} {name} {version}"), Life::Forever, Box::pin(fetch))
        .await
}

/// This downloads the provider, and runs it.
async fn from_plugin(visit: Visit<'_>, publisher: &Word, name: &Word, version: &str) -> Result<Bytes> {
    let (dir, package) = (tempfile::tempdir()?, format!("{name}@{version}"));
    let mut command = program::command("pulumi", dir.path());
    command.env("PULUMI_SKIP_UPDATE_CHECK", "true").args(["package", "get-schema", &package]);
    if **publisher != *PULUMI {
        command.args(["--server", &format!("github://api.github.com/{publisher}")]);
    }
    let mut ran =
        program::run(&mut command, &format!("Installing {package}"), visit.upstream.settings.limits).await?;
    // It goes on to bind the schema that it has printed, which may fail for want of other plugins.
    ran.is_success = serde_json::from_slice::<IgnoredAny>(&ran.stdout).is_ok();
    Ok(ran.output("pulumi package get-schema")?.into())
}

async fn released(visit: Visit<'_>, publisher: &Word, name: &Word, version: &str) -> Result<Bytes> {
    let template = &visit.upstream.settings.pulumi_schemas;
    let url =
        template.replace("{publisher}", publisher).replace("{name}", name).replace("{version}", version);
    let url = Location::web(&url).context("cannot use --pulumi-schemas")?;
    let request = Request { credential: download::netrc(visit, &url)?, ..Request::download((*url).clone()) };
    let schema = visit.get(&request).await?;
    // It is kept for good, so it must not be the page of a proxy.
    schema.json::<IgnoredAny>()?;
    Ok(schema.body)
}
