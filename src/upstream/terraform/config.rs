//! The CLI configuration of Terraform and OpenTofu: tokens, hosts and mirrors.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use schemagate_engine::origin::RegistryName;
use serde::Deserialize;
use serde_json::Value;

use super::hcl1;
use crate::upstream::{path_from, read_settings};

pub const FILE_VARIABLES: [&str; 2] = ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"];
const TOKEN_PREFIX: &str = "TF_TOKEN_";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    credentials: BTreeMap<String, Login>,
    pub credentials_helper: BTreeMap<String, Helper>,
    /// What stands in for the discovery of a host.
    pub host: BTreeMap<String, Host>,
    provider_installation: Option<Several<Installation>>,
    plugin_cache_dir: Option<String>,
}

#[derive(Deserialize)]
struct Login {
    token: Option<String>,
}

#[derive(Deserialize)]
pub struct Helper {
    #[serde(default)]
    pub args: Vec<String>,
}

#[derive(Deserialize)]
pub struct Host {
    pub services: BTreeMap<String, Value>,
}

/// A block that may be repeated.
#[derive(Deserialize)]
#[serde(untagged)]
enum Several<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> Several<T> {
    fn all(&self) -> &[T] {
        match self {
            Self::Many(all) => all,
            Self::One(only) => std::slice::from_ref(only),
        }
    }
}

#[derive(Deserialize)]
struct Installation {
    /// The folder of a build that runs in place of every version of a provider.
    dev_overrides: Option<Several<BTreeMap<String, String>>>,
    #[serde(flatten)]
    methods: BTreeMap<String, Several<MethodBlock>>,
}

#[derive(Deserialize)]
struct MethodBlock {
    #[serde(alias = "path", alias = "url", alias = "repository_template", default)]
    place: String,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
}

/// A way to providers.
#[derive(PartialEq)]
pub enum Method {
    Direct,
    Folder(PathBuf),
    Network(String),
    /// The name of an image, with `${hostname}`, `${namespace}` and `${type}` in it.
    Oci(String),
}

impl Config {
    pub fn load() -> Result<Self> {
        let mut all = Self::default();
        for path in files() {
            let Some(bytes) = read_settings(&path)? else { continue };
            // The parsers' own words could quote a token.
            let file =
                parse(&bytes).with_context(|| format!("{} is not a CLI configuration", path.display()))?;
            all.credentials.extend(file.credentials);
            all.credentials_helper.extend(file.credentials_helper);
            all.host.extend(file.host);
            all.provider_installation = all.provider_installation.or(file.provider_installation);
            all.plugin_cache_dir = all.plugin_cache_dir.or(file.plugin_cache_dir);
        }
        Ok(all)
    }

    pub fn token(&self, host: &str) -> Option<String> {
        let from_variable = std::env::vars_os().filter_map(|(name, value)| {
            let written = name.to_str()?.strip_prefix(TOKEN_PREFIX)?.replace("__", "-").replace('_', ".");
            written.eq_ignore_ascii_case(host).then(|| value.into_string().ok())?
        });
        let from_file =
            || self.credentials.iter().find(|(name, _)| name.eq_ignore_ascii_case(host))?.1.token.clone();
        from_variable.filter(|token| !token.is_empty()).last().or_else(from_file)
    }

    pub fn shares_plugins(&self) -> bool {
        self.plugin_cache_dir.is_some() || path_from("TF_PLUGIN_CACHE_DIR").is_some()
    }

    pub fn overrides(&self, host: &str, default_host: &str, name: &RegistryName) -> bool {
        let installations = self.provider_installation.iter().flat_map(Several::all);
        let blocks = installations.flat_map(|it| &it.dev_overrides).flat_map(Several::all);
        blocks.flat_map(BTreeMap::keys).any(|source| covers(source, host, default_host, name))
    }

    /// The ways to one provider, whose registry is `host`.
    pub fn methods(&self, host: &str, default_host: &str, name: &RegistryName) -> Vec<Method> {
        let Some(installations) = &self.provider_installation else {
            // These folders are mirrors with no more said, and hide the registry for what they hold.
            let holds = |dir: &PathBuf| dir.join(host).join(&*name.namespace).join(&*name.name).is_dir();
            let implied: Vec<Method> = plugin_dirs().into_iter().filter(holds).map(Method::Folder).collect();
            return if implied.is_empty() { vec![Method::Direct] } else { implied };
        };
        let matches = |pattern: &String| covers(pattern, host, default_host, name);
        let mut methods = Vec::new();
        for (kind, blocks) in installations.all().iter().flat_map(|it| &it.methods) {
            for MethodBlock { place, include, exclude } in blocks.all() {
                if (include.is_empty() || include.iter().any(matches)) && !exclude.iter().any(matches) {
                    methods.extend(match kind.as_str() {
                        "direct" => Some(Method::Direct),
                        "filesystem_mirror" => Some(Method::Folder(place.into())),
                        "network_mirror" => Some(Method::Network(place.clone())),
                        "oci_mirror" => Some(Method::Oci(place.clone())),
                        _ => None,
                    });
                }
            }
        }
        methods
    }
}

fn covers(pattern: &str, host: &str, default_host: &str, name: &RegistryName) -> bool {
    let mut parts: Vec<&str> = pattern.split('/').collect();
    if parts.len() == 2 {
        parts.insert(0, default_host);
    }
    let own = [host, &name.namespace, &name.name];
    parts.iter().zip(own).all(|(part, own)| *part == "*" || part.eq_ignore_ascii_case(own))
}

/// A file that a variable names is the only one.
fn files() -> Vec<PathBuf> {
    if let Some(named) = FILE_VARIABLES.into_iter().find_map(path_from) {
        return vec![named];
    }
    let main = [
        below(std::env::home_dir(), &[".tofurc", ".terraformrc"]),
        below(path_from("XDG_CONFIG_HOME"), &["opentofu/tofurc"]),
        below(path_from("APPDATA"), &["tofu.rc", "terraform.rc"]),
    ];
    let is_settings =
        |path: &PathBuf| [".tfrc", ".tfrc.json"].iter().any(|end| path.to_string_lossy().ends_with(end));
    let mut further: Vec<PathBuf> =
        config_dirs().iter().flat_map(|dir| entries(dir)).filter(is_settings).collect();
    further.sort();
    main.concat().into_iter().find(|path| path.is_file()).into_iter().chain(further).collect()
}

fn config_dirs() -> Vec<PathBuf> {
    [
        below(std::env::home_dir(), &[".terraform.d"]),
        below(path_from("XDG_CONFIG_HOME"), &["opentofu"]),
        below(path_from("APPDATA"), &["terraform.d"]),
    ]
    .concat()
}

pub fn plugin_dirs() -> Vec<PathBuf> {
    let data = path_from("XDG_DATA_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    let of_config = config_dirs().into_iter().map(|dir| dir.join("plugins"));
    of_config.chain(below(data, &["terraform/plugins", "opentofu/plugins"])).collect()
}

fn below(dir: Option<PathBuf>, names: &[&str]) -> Vec<PathBuf> {
    dir.iter().flat_map(|dir| names.iter().map(|name| dir.join(name))).collect()
}

/// A folder that is not there has none.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn parse(bytes: &[u8]) -> Option<Config> {
    let text = schemagate_engine::read::decode(bytes).ok()?;
    let json = serde_json::from_str(&text).ok().or_else(|| hcl1::parse(&text))?;
    serde_json::from_value(json).ok()
}
