//! What `helm repo add` has saved: names, credentials and certificates.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use reqwest::Url;
use schemagate_engine::budget::Budget;
use schemagate_engine::origin::{ChartRepository, Location};
use schemagate_engine::read::Document;
use serde::Deserialize;

use crate::upstream::web::{Credential, Request, Tls};
use crate::upstream::{Visit, path_from, read_settings};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    name: String,
    url: String,
    username: String,
    password: String,
    #[serde(rename = "caFile")]
    ca_file: PathBuf,
    #[serde(rename = "certFile")]
    cert_file: PathBuf,
    #[serde(rename = "keyFile")]
    key_file: PathBuf,
    insecure_skip_tls_verify: bool,
    pass_credentials_all: bool,
}

pub struct Repository {
    pub url: Location,
    saved: Saved,
}

impl Repository {
    pub fn find(repository: &ChartRepository) -> Result<Self> {
        let mut all = saved()?.into_iter();
        match repository {
            ChartRepository::At(url) => {
                let is_same = |saved: &Saved| {
                    Location::web(&saved.url).is_ok_and(|it| it.to_string() == url.to_string())
                };
                Ok(Self { url: url.clone(), saved: all.find(is_same).unwrap_or_default() })
            }
            ChartRepository::Named(name) => {
                let saved = all.find(|saved| saved.name == **name);
                let saved =
                    saved.with_context(|| format!("Helm knows no repository {name}; run `helm repo add`"))?;
                let url =
                    Location::web(&saved.url).with_context(|| format!("cannot use the repository {name}"))?;
                Ok(Self { url, saved })
            }
        }
    }

    /// `address` is absolute, or below the repository. Then it keeps the repository's query.
    pub fn request(&self, visit: Visit, address: &str) -> Result<Request> {
        let mut folder = (*self.url).clone();
        folder.set_path(&format!("{}/", self.url.path().trim_end_matches('/')));
        let mut url = folder.join(address).context("the index gives something that is no URL")?;
        let is_home = url.origin() == folder.origin();
        if is_home && Url::parse(address).is_err() {
            url.set_query(url.query().or(folder.query()).map(str::to_owned).as_deref());
        }
        Location::web(url.as_str()).context("cannot use the URL that the index gives")?;

        let Saved { username, password, ca_file, cert_file, key_file, .. } = &self.saved;
        let given = |files: &[&PathBuf]| {
            files.iter().filter(|file| !file.as_os_str().is_empty()).map(|file| (*file).clone()).collect()
        };
        let mut request = Request::download(url);
        request.tls = Tls {
            authorities: given(&[ca_file]),
            identity: Vec::new(),
            skips_verification: self.saved.insecure_skip_tls_verify,
        };
        if visit.is_trusted() && (is_home || self.saved.pass_credentials_all) {
            request.tls.identity = given(&[cert_file, key_file]);
            if !username.is_empty() {
                request.credential =
                    Some(Credential::Basic { user: username.clone(), password: password.clone() });
            }
        }
        Ok(request)
    }
}

pub fn is_configured(name: &str) -> Result<bool> {
    Ok(saved()?.iter().any(|saved| saved.name == name))
}

fn saved() -> Result<Vec<Saved>> {
    #[derive(Deserialize)]
    struct Repositories {
        repositories: Option<Vec<Saved>>,
    }
    let path = path_from("HELM_REPOSITORY_CONFIG").or_else(|| Some(config_dir()?.join("repositories.yaml")));
    let Some(path) = path else { return Ok(Vec::new()) };
    let Some(bytes) = read_settings(&path)? else { return Ok(Vec::new()) };
    // The parser's own words could quote a password.
    let file =
        Document::new(&bytes, &Budget::default()).and_then(|document| document.parse::<Repositories>());
    let file = file.map_err(|_| anyhow!("{} is not a list of Helm's repositories", path.display()))?;
    Ok(file.repositories.unwrap_or_default())
}

pub fn config_dir() -> Option<PathBuf> {
    let of_system = || match std::env::consts::OS {
        "windows" => path_from("APPDATA"),
        "macos" => Some(std::env::home_dir()?.join("Library/Preferences")),
        _ => Some(std::env::home_dir()?.join(".config")),
    };
    path_from("HELM_CONFIG_HOME")
        .or_else(|| Some(path_from("XDG_CONFIG_HOME").or_else(of_system)?.join("helm")))
}
