//! Names as clients send them, checked once so that nothing below meets a bad one.

use std::fmt;
use std::str::FromStr;

use schemagate_engine::use_cases::Stretch;
use schemagate_engine::version::Scheme;
use serde::Deserialize;

const MAX_PART: usize = 100;
const MAX_TEXT: usize = 300;
const LATEST: &str = "latest";

/// `namespace/name`, in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubjectName(String);

impl SubjectName {
    pub fn new(namespace: &str, name: &str) -> Result<Self, String> {
        joined(&[namespace, name], "subject").map(Self)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SubjectName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (namespace, name) = text
            .split_once('/')
            .ok_or_else(|| format!("{text:?} is not a subject, which is written namespace/name"))?;
        Self::new(namespace, name)
    }
}

/// `namespace/name`, or a name that is its own namespace, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct ConsumerName(String);

impl ConsumerName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ConsumerName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        joined(&Vec::from_iter(text.splitn(2, '/')), "consumer").map(Self)
    }
}

impl TryFrom<String> for ConsumerName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

fn joined(parts: &[&str], noun: &str) -> Result<String, String> {
    let is_valid = |part: &str| {
        part.len() <= MAX_PART
            && part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-'))
    };
    match parts.iter().find(|part| !is_valid(part)) {
        None => Ok(parts.join("/").to_ascii_lowercase()),
        Some(part) => Err(format!(
            "{part:?} cannot be part of a {noun}'s name: use up to {MAX_PART} letters, digits, `.`, `_` and `-`, starting with a letter or digit"
        )),
    }
}

/// A version label that at least one scheme can read, or `latest`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label(String);

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_latest(&self) -> bool {
        self.0 == LATEST
    }
}

impl FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let label = text.trim().to_owned();
        let is_plain = label.len() <= MAX_PART
            && label.chars().all(|c| c.is_ascii_alphanumeric() || "._-+!".contains(c));
        if is_plain && (label == LATEST || Scheme::infer(&[], &label).is_some()) {
            return Ok(Self(label));
        }
        Err(format!(
            "{text:?} is not a version: write one such as 1.2.3, v1.2, 2024.9.1rc1, v1beta1 or 2023-05-02"
        ))
    }
}

/// `namespace/name@version`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Reference {
    pub subject: SubjectName,
    pub version: Label,
}

impl Reference {
    pub fn new(subject: &str, version: &str) -> Result<Self, String> {
        Ok(Self { subject: subject.parse()?, version: version.parse()? })
    }

    /// The upgrade from here to another stored version, or to a file.
    pub fn stretch<'r>(&'r self, to: Option<&'r Self>) -> Stretch<'r> {
        let to = to.filter(|to| to.subject == self.subject).map(|to| to.version.as_str());
        Stretch { subject: self.subject.as_str(), from: self.version.as_str(), to }
    }
}

impl FromStr for Reference {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (subject, version) = text
            .split_once('@')
            .ok_or_else(|| format!("{text:?} is not a reference, which is written namespace/name@version"))?;
        Self::new(subject, version)
    }
}

impl TryFrom<String> for Reference {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        from_query(&text)
    }
}

/// Reads a label or a reference from a query, in which a `+` that was not escaped arrives as a space.
pub fn from_query<T: FromStr>(text: &str) -> Result<T, T::Err> {
    text.trim().replace(' ', "+").parse()
}

/// Short free text that is safe to hand to the database.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct ShortText(pub String);

impl TryFrom<String> for ShortText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() > MAX_TEXT || text.contains(char::is_control) {
            return Err(format!("use at most {MAX_TEXT} bytes, and no control characters"));
        }
        Ok(Self(text))
    }
}

impl fmt::Display for SubjectName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for ConsumerName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}@{}", self.subject, self.version)
    }
}
