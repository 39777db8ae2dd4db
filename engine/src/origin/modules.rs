//! The addresses of Terraform modules, and those of kustomize's remote resources, which descend from them.

use url::form_urlencoded;

use super::{Location, Origin, OriginError, Pin, RegistryName, Result, SubPath};

/// Hosts on which `HOST/OWNER/REPOSITORY` is a git repository with no more said.
const FORGES: [&str; 2] = ["github.com", "bitbucket.org"];
const ARCHIVE_ENDINGS: [&str; 9] =
    [".zip", ".tar.gz", ".tgz", ".tar", ".tar.zst", ".tar.bz2", ".tbz2", ".tar.xz", ".txz"];
const MANIFEST_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];

/// `PLACE[//PATH][?QUERY]`
struct Address<'a> {
    place: &'a str,
    path: &'a str,
    query: &'a str,
}

impl Pin {
    /// The `source` of a module call or of Terragrunt. A registry's module has its version beside the source.
    pub fn module(source: &str) -> Result<Self> {
        if source.starts_with(['.', '/', '\\']) || source.starts_with("file:") {
            return Err(OriginError::Local);
        }
        if let Some((getter, rest)) = source.split_once("::").filter(|(getter, _)| !getter.contains('/')) {
            return match getter {
                "git" => Address::new(rest).git(),
                "http" | "https" => Address::new(rest).web(),
                other => Err(OriginError::Unsupported(other.parse()?)),
            };
        }
        let address = Address::new(source);
        match address.place.split_once("://") {
            Some(("oci", image)) => {
                let origin = Origin::Oci { image: image.parse()?, path: address.path.parse()? };
                Ok(origin.at(address.parameter(&["tag", "digest"]).as_deref()))
            }
            Some(("tfr", name)) => {
                let origin = registry_module(name.trim_start_matches('/'), address.path)?;
                Ok(origin.at(address.parameter(&["version"]).as_deref()))
            }
            Some(_) => address.web(),
            None if address.is_on_forge() || address.place.contains('@') => address.git(),
            None => Ok(registry_module(address.place, address.path)?.at(None)),
        }
    }

    /// An item of a kustomization's `resources`: the URL of a file, or a folder of a git repository.
    pub fn resource(text: &str) -> Result<Self> {
        let address = Address::new(text.strip_prefix("git::").unwrap_or(text));
        let has_scheme = address.place.contains("://");
        if !has_scheme && !address.is_on_forge() && !address.place.starts_with("git@") {
            return Err(OriginError::Local);
        }
        let is_file = text.starts_with("http")
            && address.path.is_empty()
            && !address.place.contains(".git/")
            && address.parameter(&["ref"]).is_none()
            && has_ending(address.place, &MANIFEST_ENDINGS);
        if is_file {
            return Ok(Origin::Download { url: Location::web(text)?, path: SubPath::default() }.at(None));
        }
        address.with_implied_path().git()
    }

    /// A URL that is known to give a file or an archive, with `//PATH` for a folder of that.
    pub fn download(text: &str) -> Result<Self> {
        let address = Address::new(text);
        Ok(Origin::Download { url: address.url()?, path: address.path.parse()? }.at(None))
    }
}

fn registry_module(name: &str, path: &str) -> Result<Origin> {
    let (name, system) = match name.split('/').collect::<Vec<_>>()[..] {
        [namespace, name, system] if !namespace.contains('.') => {
            (RegistryName::new(None, namespace, name)?, system)
        }
        [host, namespace, name, system] => (RegistryName::new(Some(host), namespace, name)?, system),
        _ => return Err(OriginError::Malformed("the source of a module")),
    };
    Ok(Origin::Module { name, system: system.parse()?, path: path.parse()? })
}

fn has_ending(place: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| place.ends_with(ending))
}

/// Whether the address can only be meant for git.
pub fn names_repository(text: &str) -> bool {
    let address = Address::new(text);
    text.starts_with("git::")
        || text.starts_with("git@")
        || address.is_on_forge()
        || address.place.ends_with(".git")
        || address.parameter(&["ref"]).is_some() && !has_ending(address.place, &ARCHIVE_ENDINGS)
}

impl<'a> Address<'a> {
    fn new(text: &'a str) -> Self {
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        // A URL with no host has a third slash.
        let start = text.find("://").map_or(0, |at| at + "://".len());
        let (place, path) = text[start..].find("//").map_or((text, ""), |at| text.split_at(start + at));
        Self { place, path, query }
    }

    fn parameter(&self, names: &[&str]) -> Option<String> {
        // In a tag, `+` is meant as it stands.
        let query = self.query.replace('+', "%2B");
        let mut pairs = form_urlencoded::parse(query.as_bytes());
        pairs.find(|(name, _)| names.contains(&&**name)).map(|(_, value)| value.into_owned())
    }

    fn is_on_forge(&self) -> bool {
        self.place.split_once('/').is_some_and(|(host, _)| FORGES.contains(&host))
    }

    /// Where no `//` says so, the repository ends with `.git`, or else with its owner and name.
    fn with_implied_path(self) -> Self {
        if !self.path.is_empty() {
            return self;
        }
        let (start, slashes) = self.place.find("://").map_or_else(
            || (0, if self.place.contains('@') { 1 } else { 2 }),
            |at| (at + "://".len(), if self.place.contains("/_git/") { 4 } else { 2 }),
        );
        let after_name = || self.place[start..].match_indices('/').nth(slashes).map(|(at, _)| start + at);
        let end = match format!("{}/", self.place).find(".git/") {
            Some(at) => at + ".git".len(),
            None if self.place.starts_with("file:") => self.place.len(),
            None => after_name().unwrap_or(self.place.len()),
        };
        let (place, path) = self.place.split_at(end);
        Self { place, path, ..self }
    }

    fn git(self) -> Result<Pin> {
        let version = self.parameter(&["ref", "version"]);
        let origin = if self.is_on_forge() {
            let Self { place, path, .. } = self.with_implied_path();
            Origin::git(&format!("https://{}.git", place.trim_end_matches(".git")), path)
        } else {
            Origin::git(self.place, self.path)
        };
        Ok(origin?.at(version.as_deref()))
    }

    fn web(self) -> Result<Pin> {
        let (url, path) = (self.url()?, self.path.parse()?);
        let is_archive = has_ending(self.place, &ARCHIVE_ENDINGS) || self.parameter(&["archive"]).is_some();
        Ok(if is_archive { Origin::Download { url, path } } else { Origin::Signpost { url, path } }.at(None))
    }

    /// Without `archive`, which is meant for the client. The rest may be signed, so it stays as it is written.
    fn url(&self) -> Result<Location> {
        let kept = self.query.split('&').filter(|pair| !pair.is_empty() && !pair.starts_with("archive="));
        let query = kept.collect::<Vec<_>>().join("&");
        Location::web(&if query.is_empty() {
            self.place.to_owned()
        } else {
            format!("{}?{query}", self.place)
        })
    }
}
