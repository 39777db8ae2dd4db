//! `schemagate.toml`: a repository's server, waivers and upstreams.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Error, Result, anyhow};
use schemagate_engine::origin::Origin;
use schemagate_engine::read;
use schemagate_engine::report::Waiver;
use schemagate_engine::version::Constraint;
use serde::Deserialize;

use super::git::{self, Revision};
use crate::registry::SubjectName;

const FILE_NAME: &str = "schemagate.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub server: Option<String>,
    pub token: Option<String>,
    #[serde(rename = "waiver")]
    pub waivers: Vec<Waiver>,
    #[serde(rename = "upstream")]
    pub upstreams: Vec<Upstream>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upstream {
    /// A name to fetch by, without its version.
    pub name: String,
    pub versions: Option<Constraint>,
    /// Where the server keeps it, if not under the subject that its name gives.
    pub subject: Option<String>,
}

impl Upstream {
    pub fn subject_of(&self, origin: &Origin) -> Result<SubjectName> {
        let subject = self.subject.clone().or_else(|| origin.subject());
        let subject = subject.with_context(|| format!("{origin} has no list of versions"))?;
        subject
            .parse()
            .map_err(Error::msg)
            .with_context(|| format!("{origin} needs a `subject` such as namespace/name"))
    }
}

static CONFIG: OnceLock<Config> = OnceLock::new();

pub fn get() -> &'static Config {
    CONFIG.get_or_init(Config::default)
}

/// Reads the given file, or else the nearest one from here up to the top of the repository.
///
/// A pull request must not have the token sent elsewhere, so a tracked file's server is the one that it had at `base`.
pub fn load(given: Option<PathBuf>, base: Option<&str>) -> Result<()> {
    let Some(path) = given.or_else(nearest) else { return Ok(()) };
    let read = || parse(&std::fs::read(&path)?);
    let mut config = read().with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(base) = base
        && config.server.is_some()
        && let Some((top, name)) = git::tracked(&path)
    {
        let server = server_at(base, &top, &name);
        if server != config.server {
            anstream::eprintln!("warning: the server in {FILE_NAME} is taken from the base revision");
        }
        config.server = server;
    }
    CONFIG.get_or_init(|| config);
    Ok(())
}

fn server_at(base: &str, top: &Path, name: &str) -> Option<String> {
    let files = Revision::find(base, top).ok()?.files(top, |other, _| other == name).ok()?;
    parse(&files.first()?.bytes).ok()?.server
}

/// Outside a repository, the directories above may be anybody's.
fn nearest() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let levels = here.ancestors().position(|dir| dir.join(".git").exists()).unwrap_or(0);
    here.ancestors().take(levels + 1).map(|dir| dir.join(FILE_NAME)).find(|path| path.is_file())
}

fn parse(bytes: &[u8]) -> Result<Config> {
    let text = read::decode(bytes)?;
    // The parser's own rendering quotes the line, which may hold the token.
    let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        anyhow!("line {line}: {}", error.message())
    })?;
    // A date may be written with or without quotes.
    let waivers = table.get_mut("waiver").and_then(toml::Value::as_array_mut).into_iter().flatten();
    for expires in waivers.filter_map(|waiver| waiver.get_mut("expires")) {
        if let Some(date) = expires.as_datetime() {
            *expires = date.to_string().into();
        }
    }
    let config: Config = serde_path_to_error::deserialize(table)
        .map_err(|error| anyhow!("at {}: {}", error.path(), error.inner().message()))?;
    for (index, waiver) in config.waivers.iter().enumerate() {
        waiver.validate().map_err(|cause| anyhow!("at waiver[{index}]: {cause}"))?;
    }
    Ok(config)
}
