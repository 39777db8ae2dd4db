//! The user's `tofu` or `terraform`, which installs a provider as their settings say, and verifies its signature.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use schemagate_engine::budget::Limits;
use schemagate_engine::origin::{OPENTOFU_REGISTRY, TERRAFORM_REGISTRY};
use serde_json::json;

use super::config::FILE_VARIABLES;
use crate::upstream::path_from;
use crate::upstream::program::{self, NotInstalled};

const TOFU: &str = "tofu";
const TERRAFORM: &str = "terraform";
/// They are meant for the user's own directory.
const NOT_INHERITED: [&str; 4] = ["TF_CLI_ARGS", "TF_CLI_ARGS_init", "TF_DATA_DIR", "TF_WORKSPACE"];

#[derive(Clone, Default, clap::Args)]
pub struct Tool {
    /// The program that installs providers [default: tofu, or else terraform]
    #[arg(long, env = "SCHEMAGATE_TERRAFORM", value_name = "PROGRAM")]
    terraform: Option<PathBuf>,
}

impl Tool {
    /// Runs the provider, in a directory of its own with no backend and no resources, so nothing is planned or touched.
    pub async fn dump(&self, source: &str, version: &str, limits: Limits) -> Result<Vec<u8>> {
        let dir = tempfile::tempdir()?;
        let provider = json!({"source": source, "version": format!("= {version}")});
        let code = json!({"terraform": {"required_providers": {"captured": provider}}});
        fs::write(dir.path().join("main.tf.json"), code.to_string())?;

        let (program, doing) = (self.program(source)?, format!("Installing {source}@{version}"));
        let run = |arguments| run(&program, dir.path(), arguments, &doing, limits);
        run(&["init", "-backend=false", "-input=false", "-no-color"]).await?;
        run(&["providers", "schema", "-json"]).await
    }

    /// The registry of an address that names none.
    pub(super) fn default_host(&self) -> &'static str {
        let is_tofu = match &self.terraform {
            Some(given) => given.file_name().is_some_and(|name| name.to_string_lossy().contains(TOFU)),
            None => is_installed(TOFU),
        };
        if is_tofu { OPENTOFU_REGISTRY } else { TERRAFORM_REGISTRY }
    }

    fn program(&self, source: &str) -> Result<PathBuf> {
        let by_preference =
            if source.starts_with(TERRAFORM_REGISTRY) { [TERRAFORM, TOFU] } else { [TOFU, TERRAFORM] };
        Ok(match &self.terraform {
            // A relative path would be looked up from the temporary directory.
            Some(given) if given.components().count() > 1 => std::path::absolute(given)?,
            Some(given) => given.clone(),
            None => by_preference.into_iter().find(|name| is_installed(name)).unwrap_or(TOFU).into(),
        })
    }
}

async fn run(program: &Path, dir: &Path, arguments: &[&str], doing: &str, limits: Limits) -> Result<Vec<u8>> {
    let mut command = program::command(program, dir);
    for variable in NOT_INHERITED {
        command.env_remove(variable);
    }
    for variable in FILE_VARIABLES {
        command.envs(path_from(variable).map(std::path::absolute).transpose()?.map(|path| (variable, path)));
    }
    match program::run(command.env("CHECKPOINT_DISABLE", "1").args(arguments), doing, limits).await {
        Err(error) if error.is::<NotInstalled>() => bail!("{error}; name the program with --terraform"),
        ran => ran?.output(&format!("{} {}", program.display(), arguments[0])),
    }
}

fn is_installed(name: &str) -> bool {
    let (file, path) = (format!("{name}{}", std::env::consts::EXE_SUFFIX), std::env::var_os("PATH"));
    std::env::split_paths(&path.unwrap_or_default()).any(|dir| dir.join(&file).is_file())
}
