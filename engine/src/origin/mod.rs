//! Where a dependency comes from. Addresses are only read here; the command line does the fetching.
//!
//! A pull request may have written any of them, so each part is checked as it is read: none can pass for an option of
//! a command, or lead out of the place that it is joined to.

mod modules;
mod names;
mod parts;
#[cfg(test)]
mod tests;

use std::fmt;

pub use parts::{Image, Location, SubPath, Word};

/// A series of versions, and the way to them. It is shown without credentials.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// A Terraform provider.
    Provider(RegistryName),
    /// A module in a Terraform registry.
    Module { name: RegistryName, system: Word, path: SubPath },
    /// A chart that an `index.yaml` lists.
    Chart { repository: ChartRepository, name: Word },
    /// A chart, a Crossplane package or a module. Its version is a tag, a digest, or `TAG@DIGEST`.
    Oci { image: Image, path: SubPath },
    /// A file or folder of a repository. Its version is a tag, a branch or a commit.
    Git { repository: Location, path: SubPath },
    /// A file, or a folder of an archive. It has no version but its address.
    Download { url: Location, path: SubPath },
    /// The address of a module, whose server says where the module is. It has no version but its address.
    Signpost { url: Location, path: SubPath },
    /// A Pulumi provider. Its publisher is the account on GitHub that releases it.
    Pulumi { publisher: Word, name: Word },
}

/// `[HOST/]NAMESPACE/NAME` in a Terraform registry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegistryName {
    /// With none, it is the public registry of the user's own tool.
    pub host: Option<String>,
    pub namespace: Word,
    pub name: Word,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChartRepository {
    At(Location),
    /// The name that `helm repo add` gave it.
    Named(Word),
}

/// An origin, with the version that its address names, if it does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pin {
    pub origin: Origin,
    pub version: Option<String>,
}

/// No error quotes the address, which may hold a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OriginError {
    #[error("it is a local path")]
    Local,
    #[error("sources of the kind `{0}` cannot be fetched")]
    Unsupported(Word),
    #[error("it is not {0}")]
    Malformed(&'static str),
}

type Result<T> = std::result::Result<T, OriginError>;

/// The registries of Terraform and of OpenTofu.
pub const TERRAFORM_REGISTRY: &str = "registry.terraform.io";
pub const OPENTOFU_REGISTRY: &str = "registry.opentofu.org";

/// The publisher of the providers that Pulumi itself releases.
pub const PULUMI: &str = "pulumi";

impl Origin {
    /// `[[HOST/]NAMESPACE/]TYPE`, as `required_providers` and lock files write it.
    pub fn provider(source: &str) -> Result<Self> {
        let source = source.to_lowercase();
        let name = match source.split('/').collect::<Vec<_>>()[..] {
            [name] => RegistryName::new(None, "hashicorp", name),
            [namespace, name] => RegistryName::new(None, namespace, name),
            [host, namespace, name] => RegistryName::new(Some(host), namespace, name),
            _ => Err(OriginError::Malformed("a provider source such as hashicorp/random")),
        };
        name.map(Self::Provider)
    }

    /// `repository` is a URL, `oci://HOST/PATH` without the chart's name, `@NAME` or `alias:NAME`.
    pub fn chart(repository: &str, name: &str) -> Result<Self> {
        if repository.is_empty() || repository.starts_with("file://") {
            return Err(OriginError::Local);
        }
        let repository = repository.trim_end_matches('/');
        if let Some(place) = repository.strip_prefix("oci://") {
            return Ok(Self::Oci { image: format!("{place}/{name}").parse()?, path: SubPath::default() });
        }
        let repository = match repository.strip_prefix('@').or_else(|| repository.strip_prefix("alias:")) {
            Some(alias) => ChartRepository::Named(alias.parse()?),
            None => ChartRepository::At(Location::web(repository)?),
        };
        Ok(Self::Chart { repository, name: name.parse()? })
    }

    /// `repository` is a URL, or `USER@HOST:PATH`.
    pub fn git(repository: &str, path: &str) -> Result<Self> {
        Ok(Self::Git { repository: Location::git(repository)?, path: path.parse()? })
    }

    pub fn pulumi(publisher: &str, name: &str) -> Result<Self> {
        Ok(Self::Pulumi { publisher: publisher.parse()?, name: name.parse()? })
    }

    pub fn at(self, version: Option<&str>) -> Pin {
        Pin { origin: self, version: version.map(str::to_owned) }
    }

    /// The `namespace/name` that a server keeps its versions under. It may be too long to be one.
    pub fn subject(&self) -> Option<String> {
        let joined = |namespace: &str, parts: &[&str]| {
            let words = parts.iter().flat_map(|part| part.split('/')).filter(|word| !word.is_empty());
            format!("{}/{}", namespace.replace(':', "-"), words.collect::<Vec<_>>().join(".")).to_lowercase()
        };
        Some(match self {
            Self::Provider(RegistryName { namespace, name, .. }) => joined(namespace, &[name]),
            Self::Module { name: full @ RegistryName { namespace, name, .. }, system, path } => {
                match full.private_host() {
                    Some(host) => joined(host, &[namespace, name, system, path]),
                    None => joined(namespace, &[name, system, path]),
                }
            }
            Self::Chart { repository: ChartRepository::At(url), name } => {
                joined(&url.host_and_port(), &[url.path(), name])
            }
            Self::Chart { repository: ChartRepository::Named(alias), name } => joined(alias, &[name]),
            Self::Oci { image, path } => joined(&image.registry, &[&image.repository, path]),
            Self::Git { repository, path } => {
                joined(&repository.host_and_port(), &[repository.path().trim_end_matches(".git"), path])
            }
            Self::Pulumi { publisher, name } => joined(publisher, &[name]),
            Self::Download { .. } | Self::Signpost { .. } => return None,
        })
    }
}

impl RegistryName {
    fn new(host: Option<&str>, namespace: &str, name: &str) -> Result<Self> {
        Ok(Self {
            host: host.map(parts::host).transpose()?,
            namespace: namespace.parse()?,
            name: name.parse()?,
        })
    }

    /// Its host, unless that is one of the two public registries.
    pub fn private_host(&self) -> Option<&str> {
        self.host.as_deref().filter(|host| ![TERRAFORM_REGISTRY, OPENTOFU_REGISTRY].contains(host))
    }
}

impl Pin {
    /// `[oci://]HOST/REPOSITORY[:TAG][@DIGEST]`, as Crossplane and Flux write it.
    pub fn image(reference: &str) -> Result<Self> {
        let reference = reference.strip_prefix("oci://").unwrap_or(reference);
        let last_part = reference.rfind('/').unwrap_or(reference.len());
        let (image, version) = match reference[last_part..].find([':', '@']) {
            Some(at) => (&reference[..last_part + at], Some(&reference[last_part + at + 1..])),
            None => (reference, None),
        };
        Ok(Origin::Oci { image: image.parse()?, path: SubPath::default() }.at(version))
    }
}

impl fmt::Display for RegistryName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.host.iter().try_for_each(|host| write!(f, "{host}/"))?;
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let below = |path: &SubPath| if path.is_empty() { String::new() } else { format!("//{path}") };
        match self {
            Self::Provider(name) => name.fmt(f),
            Self::Module { name, system, path } => write!(f, "{name}/{system}{}", below(path)),
            Self::Chart { repository: ChartRepository::At(url), name } => write!(f, "{url}/{name}"),
            Self::Chart { repository: ChartRepository::Named(alias), name } => write!(f, "{alias}/{name}"),
            Self::Oci { image, path } => write!(f, "oci://{image}{}", below(path)),
            Self::Git { repository, path } => write!(f, "git::{repository}{}", below(path)),
            Self::Download { url, path } | Self::Signpost { url, path } => write!(f, "{url}{}", below(path)),
            Self::Pulumi { publisher, name } if **publisher == *PULUMI => write!(f, "pulumi:{name}"),
            Self::Pulumi { publisher, name } => write!(f, "pulumi:{publisher}/{name}"),
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.origin, &self.version) {
            (origin, None) => origin.fmt(f),
            (origin @ Origin::Git { .. }, Some(version)) => write!(f, "{origin}?ref={version}"),
            (origin, Some(version)) => write!(f, "{origin}@{version}"),
        }
    }
}
