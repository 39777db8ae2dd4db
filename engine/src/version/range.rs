//! Ranges of versions, as the tools that install dependencies read them.

use std::fmt;

use semver::{Comparator, VersionReq};

use super::{Constraint, parse_semver};

/// It is kept as written. One that does not parse allows nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    written: String,
    dialect: Dialect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    /// `~> 1.2, != 1.4.0`
    Terraform,
    /// `^1.2 || 2.x`, as Helm, Flux, Argo CD, Crossplane, npm and Poetry have it
    Semver,
    /// `>=1.2,<2`, `~=1.2`
    Pep440,
}

impl Range {
    pub fn new(written: &str, dialect: Dialect) -> Self {
        Self { written: written.trim().to_owned(), dialect }
    }

    pub fn allows(&self, label: &str) -> bool {
        self.try_allows(label).unwrap_or(false)
    }

    fn try_allows(&self, label: &str) -> Option<bool> {
        Some(match self.dialect {
            Dialect::Terraform => {
                self.written.replace('v', "").parse::<Constraint>().ok()?.allows_label(label)
            }
            Dialect::Semver => {
                let version = parse_semver(label)?;
                self.written.split("||").any(|terms| all_allow(terms, &version) == Some(true))
            }
            Dialect::Pep440 => {
                let version: pep440_rs::Version = label.parse().ok()?;
                let specifiers: pep440_rs::VersionSpecifiers = self.written.parse().ok()?;
                !version.any_prerelease() && specifiers.contains(&version)
            }
        })
    }
}

/// Whether a text is one version with all three numbers, and so no range in any dialect.
pub fn is_whole_version(text: &str) -> bool {
    text.matches('.').count() >= 2 && parse_semver(text).is_some()
}

/// The terms are respelled for Cargo's parser, which takes a bare `1.2` for `^1.2` and has no `!=`.
fn all_allow(terms: &str, version: &semver::Version) -> Option<bool> {
    let terms = terms.split_once(" - ").map_or(terms.to_owned(), |(low, high)| format!(">={low} <={high}"));
    let mut words = terms.split([' ', ',']).filter(|word| !word.is_empty());
    let mut comparators = Vec::new();
    while let Some(word) = words.next() {
        let (operator, bound) = word.split_at(word.find(|c| !"<>=!~^".contains(c)).unwrap_or(word.len()));
        let bound = if bound.is_empty() { words.next()? } else { bound }.trim_start_matches('v');
        if bound.starts_with(['*', 'x', 'X']) {
            continue;
        }
        let comparator = |operator| Comparator::parse(&format!("{operator}{bound}")).ok();
        match operator {
            "!=" if comparator("=")?.matches(version) => return Some(false),
            "!=" => {}
            "" | "==" => comparators.push(comparator("=")?),
            "~>" => comparators.push(comparator("~")?),
            other => comparators.push(comparator(other)?),
        }
    }
    Some(VersionReq { comparators }.matches(version))
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.written.is_empty() { "*" } else { &self.written })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_dialect_has_its_own_meaning() {
        for (dialect, written, allowed, refused) in [
            (Dialect::Terraform, "~> 1.2", "1.9.0", "2.0.0"),
            (Dialect::Terraform, "", "7.0.0", "7.0.0-rc1"),
            (Dialect::Semver, "~1.2", "v1.2.9", "1.3.0"),
            (Dialect::Semver, "1.2", "1.2.9", "1.3.0"),
            (Dialect::Semver, "^0.4.1", "0.4.7", "0.5.0"),
            (Dialect::Semver, "1.x || 3.*", "3.2.0", "2.0.0"),
            (Dialect::Semver, ">= v1.1.0 < 2, != 1.4.0", "1.5.0", "1.4.0"),
            (Dialect::Semver, "1.0 - 1.4", "1.4.3", "1.5.0"),
            (Dialect::Semver, "*", "9.0.0", "9.0.0-beta.1"),
            (Dialect::Pep440, ">=6.0.0,<7", "6.66.0", "7.0.0"),
            (Dialect::Pep440, "~=6.1", "6.9.0", "6.10.0a1"),
        ] {
            let range = Range::new(written, dialect);
            assert_eq!([range.allows(allowed), range.allows(refused)], [true, false], "{written}");
        }
        assert!(!Range::new("recent", Dialect::Semver).allows("1.0.0"));
    }
}
