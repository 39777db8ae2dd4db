//! `capture`: dumps provider versions with the user's own `tofu` or `terraform`.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, ensure};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::terraform::{Address, locked_providers};

use super::client::{Refused, Server};
use super::stored::{Upload, publish};
use super::terminal;
use crate::registry::{Label, Reference};
use crate::render::Inert;
use crate::upstream::Tool;

#[derive(clap::Args)]
pub struct Capture {
    /// Providers, such as hashicorp/aws@6.0.0
    #[arg(value_name = "SOURCE@VERSION", required_unless_present = "lock_file")]
    providers: Vec<Wanted>,
    /// Also every provider of this lock file
    #[arg(long, value_name = "FILE")]
    lock_file: Vec<PathBuf>,
    /// Publish each dump as namespace/name@version, unless that is stored already
    #[arg(long)]
    publish: bool,
    /// Write each dump to DIR/namespace/name/version.json [default: ".", unless publishing]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    terraform: Tool,
    #[command(flatten)]
    server: Server,
}

#[derive(Clone)]
struct Wanted(Address, Label);

impl FromStr for Wanted {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (source, version) = text
            .split_once('@')
            .filter(|(_, version)| *version != "latest")
            .ok_or("write a source and an exact version, as in hashicorp/random@3.7.2")?;
        Ok(Self(source.parse()?, version.trim_start_matches('v').parse()?))
    }
}

impl Capture {
    /// One provider that fails does not keep the others from being captured.
    pub async fn run(mut self, limits: Limits) -> Result<()> {
        for path in &self.lock_file {
            let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            let locked = locked_providers(&bytes, &Budget::new(limits))
                .map_err(|unreadable| anyhow!("cannot read {}: {}", path.display(), unreadable.cause))?;
            for (address, version) in locked {
                self.providers.push(Wanted(address, version.parse().map_err(Error::msg)?));
            }
        }
        let mut failed = 0;
        for wanted @ Wanted(address, version) in &self.providers {
            if let Err(error) = self.capture(wanted, limits).await {
                anstream::eprintln!("cannot capture {address}@{version}: {}", Inert(&format!("{error:#}")));
                failed += 1;
            }
        }
        ensure!(failed == 0, "{failed} of {} could not be captured", self.providers.len());
        Ok(())
    }

    async fn capture(&self, Wanted(address, version): &Wanted, limits: Limits) -> Result<()> {
        let reference =
            Reference { subject: address.subject().parse().map_err(Error::msg)?, version: version.clone() };
        if self.publish && self.out.is_none() {
            match self.server.version(&reference).await {
                Ok(_) => return terminal::print(format!("{reference} is already stored.\n")),
                Err(error) => ensure!(Refused::is_not_found(&error), error),
            }
        }
        let dump = self.terraform.dump(&address.to_string(), version.as_str(), limits).await?;
        if let Some(out) = self.out.as_deref().or((!self.publish).then_some(Path::new("."))) {
            let dir = out.join(reference.subject.as_str());
            let file = dir.join(format!("{version}.json"));
            fs::create_dir_all(&dir)
                .and_then(|()| fs::write(&file, &dump))
                .with_context(|| format!("cannot write {}", file.display()))?;
            terminal::print(format!("Wrote {}.\n", file.display()))?;
        }
        if self.publish {
            publish(&self.server, &reference, dump, &Upload::default()).await?;
        }
        Ok(())
    }
}
