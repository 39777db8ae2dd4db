//! Finding the services of a registry, and its token.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use super::config::{entries, plugin_dirs};
use crate::upstream::web::{self, Credential, Request};
use crate::upstream::{Visit, program};

const DISCOVERY: &str = ".well-known/terraform.json";

/// One service of a registry.
pub struct Service {
    base: Url,
    pub credential: Option<Credential>,
}

impl Service {
    /// The registry's token goes to the service, wherever the registry says that it is.
    pub async fn find(visit: Visit<'_>, host: &str, service: &str, is_optional: bool) -> Result<Self> {
        let credential = credential(visit, host).await?;
        let discover = async {
            let url = visit.upstream.web.top_of(host, DISCOVERY).await?.join(DISCOVERY)?;
            let answer = visit
                .get(&Request { credential: credential.clone(), is_optional, ..Request::new(url) })
                .await?;
            let services: BTreeMap<String, Value> = answer.json()?;
            let located = |(name, path): (String, Value)| {
                Some((name, web::next(&answer.url, path.as_str()?).ok()?.as_str().into()))
            };
            Ok(services.into_iter().filter_map(located).collect())
        };
        let services: BTreeMap<String, Value> = match super::config(visit).await?.host.get(host) {
            Some(configured) => configured.services.clone(),
            None => visit.upstream.cache.listing(&format!("services {host}"), Box::pin(discover)).await?,
        };
        let base = services.get(service).and_then(Value::as_str);
        let base = base.with_context(|| format!("{host} does not offer the service {service}"))?;
        Self::at(base, credential.clone())
    }

    pub fn at(base: &str, credential: Option<Credential>) -> Result<Self> {
        let base = format!("{}/", base.trim_end_matches('/')).parse().context("a service is not at a URL")?;
        Ok(Self { base, credential })
    }

    /// `path` may start with a host and its port, which would pass for a scheme.
    pub fn request(&self, path: &str) -> Result<Request> {
        Ok(Request {
            credential: self.credential.clone(),
            ..Request::new(self.base.join(&format!("./{path}"))?)
        })
    }
}

pub async fn credential(visit: Visit<'_>, host: &str) -> Result<Option<Credential>> {
    #[derive(Deserialize)]
    struct Stored {
        token: Option<String>,
    }
    if !visit.is_trusted() {
        return Ok(None);
    }
    let config = super::config(visit).await?;
    if let Some(token) = config.token(host) {
        return Ok(Some(Credential::Bearer(token)));
    }
    let Some((name, helper)) = config.credentials_helper.first_key_value() else { return Ok(None) };
    let prefix = format!("terraform-credentials-{name}");
    let places = plugin_dirs().into_iter().flat_map(|dir| entries(&dir));
    let mut files = places.flat_map(|place| if place.is_dir() { entries(&place) } else { vec![place] });
    let Some(file) =
        files.find(|file| file.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&prefix)))
    else {
        return Ok(None);
    };
    let dir = tempfile::tempdir()?;
    let mut command = program::command(file, dir.path());
    command.args(&helper.args).args(["get", host]);
    let ran = program::run(&mut command, &format!("Asking {prefix}"), visit.upstream.settings.limits).await?;
    let stored: Option<Stored> = serde_json::from_slice(&ran.output(&prefix)?).ok();
    Ok(stored
        .with_context(|| format!("the answer of {prefix} is not understood"))?
        .token
        .map(Credential::Bearer))
}
