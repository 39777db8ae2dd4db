//! The parts of an address, each checked once.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use url::Url;

use super::{OriginError, Result};

/// Letters, digits, `.`, `_` and `-`, starting with a letter or digit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(String);

impl FromStr for Word {
    type Err = OriginError;

    fn from_str(text: &str) -> Result<Self> {
        let is_word = text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        if is_word {
            Ok(Self(text.to_owned()))
        } else {
            Err(OriginError::Malformed("a name of letters, digits, `.`, `_` and `-`"))
        }
    }
}

/// A path that stays within a repository or an archive. The empty one is the top.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubPath(String);

impl SubPath {
    pub fn join(&self, relative: &str) -> Result<Self> {
        format!("{self}/{relative}").parse()
    }
}

impl FromStr for SubPath {
    type Err = OriginError;

    fn from_str(text: &str) -> Result<Self> {
        let mut names = Vec::new();
        for name in text.split('/').filter(|name| !["", "."].contains(name)) {
            if name != ".." {
                names.push(name);
            } else if names.pop().is_none() {
                return Err(OriginError::Malformed("a path that stays within its package"));
            }
        }
        Ok(Self(names.join("/")))
    }
}

macro_rules! as_text {
    ($($name:ty),*) => {$(
        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

as_text!(Word, SubPath);

/// A URL that is shown without its user, password and query, since any of them may be a secret.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location(Url);

impl Location {
    pub fn web(text: &str) -> Result<Self> {
        Self::among(text, &["https", "http"])
    }

    /// Transports that run a program, such as `ext::`, are not among those that it takes.
    pub fn git(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some((user_and_host, path)) if user_and_host.contains('@') && !user_and_host.contains('/') => {
                Self::among(&format!("ssh://{user_and_host}/{}", path.trim_start_matches('/')), &["ssh"])
            }
            Some(_) => Self::among(text, &["https", "http", "ssh", "git", "file"]),
            None => Err(OriginError::Local),
        }
    }

    fn among(text: &str, schemes: &[&str]) -> Result<Self> {
        let malformed = OriginError::Malformed("a URL");
        let url = Url::parse(text).map_err(|_| malformed.clone())?;
        if !schemes.contains(&url.scheme()) {
            return Err(url.scheme().replace('+', "-").parse().map_or(malformed, OriginError::Unsupported));
        }
        // `ssh` gets these as arguments, after git has decoded them.
        let is_option = |part: &str| percent_encoding::percent_decode_str(part).next() == Some(b'-');
        let is_sound = url.host_str().map_or(url.scheme() == "file", |host| !is_option(host));
        if is_sound && !is_option(url.username()) { Ok(Self(url)) } else { Err(malformed) }
    }

    pub fn host_and_port(&self) -> String {
        self.0[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
    }
}

impl Deref for Location {
    type Target = Url;

    fn deref(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme(), self.host_and_port(), self.path().trim_end_matches('/'))
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A repository in an OCI registry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Image {
    pub registry: String,
    pub repository: String,
}

impl FromStr for Image {
    type Err = OriginError;

    fn from_str(text: &str) -> Result<Self> {
        let (registry, repository) = text
            .split_once('/')
            .filter(|(registry, _)| is_host(registry))
            .ok_or(OriginError::Malformed("a name that starts with the host of its registry"))?;
        repository.split('/').try_for_each(|word| word.parse::<Word>().map(drop))?;
        Ok(Self { registry: host(registry)?, repository: repository.to_owned() })
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.registry, self.repository)
    }
}

/// Whether the first part of a name is a host, and no namespace.
pub fn is_host(part: &str) -> bool {
    part == "localhost" || part.contains(['.', ':'])
}

/// `HOST[:PORT]` in lower case, and in ASCII.
pub fn host(text: &str) -> Result<String> {
    let is_bare = !text.starts_with('.') && !text.contains(['@', '/', '\\', '?', '#']);
    match Location::web(&format!("https://{text}")) {
        Ok(url) if is_bare => Ok(url.host_and_port()),
        _ => Err(OriginError::Malformed("the name of a host")),
    }
}
