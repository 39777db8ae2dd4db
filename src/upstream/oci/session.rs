//! Getting in to a registry: Docker's token flow, with the logins that Helm and Docker have saved.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use reqwest::header::ACCEPT;
use reqwest::{StatusCode, Url};
use schemagate_engine::origin::Image;
use serde::Deserialize;
use tokio::sync::Mutex;
use url::form_urlencoded;

use crate::upstream::web::{self, Answer, Credential, Request, Tls};
use crate::upstream::{Trust, Visit, helm, path_from, read_settings};

const DOCKER_HUB: [&str; 3] = ["docker.io", "index.docker.io", DOCKER_HUB_API];
const DOCKER_HUB_API: &str = "registry-1.docker.io";
const DOCKER_HUB_LOGIN: &str = "https://index.docker.io/v1/";

/// What last opened each repository. They are kept for one run, and never on disk.
#[derive(Default)]
pub struct Tickets(Mutex<BTreeMap<(Image, Trust), Credential>>);

#[derive(Clone, Copy)]
pub struct Session<'s> {
    pub visit: Visit<'s>,
    pub image: &'s Image,
}

impl<'s> Session<'s> {
    pub fn new(visit: Visit<'s>, image: &'s Image) -> Self {
        Self { visit, image }
    }

    /// `path` is below the repository.
    pub async fn url(self, path: &str) -> Result<Url> {
        let host = if self.is_docker_hub() { DOCKER_HUB_API } else { &self.image.registry };
        let top = self.visit.upstream.web.top_of(host, "v2/").await?;
        Ok(top.join(&format!("v2/{}/{path}", self.image.repository))?)
    }

    /// A ticket that has run out is answered with a challenge again, like none at all.
    pub async fn get(self, url: Url, accept: &str, is_download: bool) -> Result<Answer> {
        let (upstream, key) = (self.visit.upstream, (self.image.clone(), self.visit.trust));
        let home = self.url("").await?.origin();
        let mut request = Request { is_download, tls: self.tls(), ..Request::new(url) };
        request.headers.push((ACCEPT, accept.to_owned()));
        if request.url.origin() != home {
            return self.visit.get(&request).await;
        }
        request.credential = upstream.tickets.0.lock().await.get(&key).cloned();
        let answer = upstream.web.send(&request).await?;
        // A challenge from where a redirect led is not the registry's.
        if answer.status != StatusCode::UNAUTHORIZED || answer.url.origin() != home {
            return self.visit.success(answer);
        }
        let Some(ticket) = self.meet(&answer).await? else { return self.visit.success(answer) };
        upstream.tickets.0.lock().await.insert(key, ticket.clone());
        self.visit.get(&Request { credential: Some(ticket), ..request }).await
    }

    async fn meet(self, refusal: &Answer) -> Result<Option<Credential>> {
        let parsed =
            refusal.headers("www-authenticate").filter_map(|header| http_auth::parse_challenges(header).ok());
        let bearer = parsed.flatten().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
        let parameters: Option<BTreeMap<String, String>> = bearer.map(|challenge| {
            challenge.params.iter().map(|(name, value)| (name.to_lowercase(), value.to_unescaped())).collect()
        });
        let login = self.login().await?;
        let Some(parameters) = parameters else { return Ok(login.and_then(basic)) };

        let realm =
            parameters.get("realm").context("the registry does not say where its tokens come from")?;
        let mut request = Request { tls: self.tls(), ..Request::new(web::next(&refusal.url, realm)?) };
        let scope = format!("repository:{}:pull", self.image.repository);
        let scopes = parameters.get("scope").unwrap_or(&scope).split(' ').map(|scope| ("scope", scope));
        let asked: Vec<_> =
            parameters.get("service").map(|name| ("service", &**name)).into_iter().chain(scopes).collect();
        if let Some(DockerCredential::IdentityToken(token)) = &login {
            let grant =
                [("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", "schemagate")];
            request.form = Some(
                form_urlencoded::Serializer::new(String::new())
                    .extend_pairs(asked)
                    .extend_pairs(grant)
                    .finish(),
            );
        } else {
            request.url.query_pairs_mut().extend_pairs(asked);
            request.credential = login.and_then(basic);
        }

        #[derive(Deserialize)]
        struct Issued {
            token: Option<String>,
            access_token: Option<String>,
        }
        let issued: Issued = self.visit.get(&request).await.context("the registry gives no token")?.json()?;
        let token = [issued.token, issued.access_token].into_iter().flatten().find(|token| !token.is_empty());
        Ok(token.map(Credential::Bearer))
    }

    async fn login(self) -> Result<Option<DockerCredential>> {
        if !self.visit.is_trusted() {
            return Ok(None);
        }
        let server = if self.is_docker_hub() { DOCKER_HUB_LOGIN } else { &self.image.registry }.to_owned();
        self.visit.work(move |_| saved_login(&server)).await
    }

    /// Docker trusts the `.crt` files in a folder that is named after the registry.
    fn tls(self) -> Tls {
        let tops = docker_dir().into_iter().chain([PathBuf::from("/etc/docker")]);
        let folders =
            tops.filter_map(|top| fs::read_dir(top.join("certs.d").join(&self.image.registry)).ok());
        let files = folders.flatten().flatten().map(|entry| entry.path());
        Tls {
            authorities: files.filter(|file| file.extension() == Some("crt".as_ref())).collect(),
            ..Tls::default()
        }
    }

    fn is_docker_hub(self) -> bool {
        DOCKER_HUB.contains(&&*self.image.registry)
    }
}

fn basic(login: DockerCredential) -> Option<Credential> {
    match login {
        DockerCredential::UsernamePassword(user, password) => Some(Credential::Basic { user, password }),
        DockerCredential::IdentityToken(_) => None,
    }
}

fn saved_login(server: &str) -> Result<Option<DockerCredential>> {
    let of_helm =
        path_from("HELM_REGISTRY_CONFIG").or_else(|| Some(helm::config_dir()?.join("registry/config.json")));
    for path in [of_helm, docker_dir().map(|dir| dir.join("config.json"))].into_iter().flatten() {
        let Some(config) = read_settings(&path)? else { continue };
        match docker_credential::get_credential_from_reader(&*config, server) {
            Ok(login) => return Ok(Some(login)),
            Err(CredentialRetrievalError::ConfigReadError) => {
                bail!("{} is not a file of logins", path.display())
            }
            // A helper fails for a host that it does not know, and the repository may be public.
            Err(_) => {}
        }
    }
    Ok(None)
}

fn docker_dir() -> Option<PathBuf> {
    path_from("DOCKER_CONFIG").or_else(|| Some(std::env::home_dir()?.join(".docker")))
}
