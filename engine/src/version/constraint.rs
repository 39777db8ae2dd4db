//! Version constraints as Terraform reads them, which is not as Cargo does: a bare `1.2` is exactly 1.2.0.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use semver::{BuildMetadata, Prerelease, Version};
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Constraint(Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    version: Version,
    operator: &'static str,
    /// How many numbers were written, which tells `~> 1.2` from `~> 1.2.0`.
    numbers: usize,
}

/// Longest first, so that `>=` is not read as `>`.
const OPERATORS: [&str; 7] = [">=", "<=", "!=", "~>", ">", "<", "="];

impl Constraint {
    pub fn allows(&self, version: &Version) -> bool {
        // A prerelease is chosen only by its own name.
        (version.pre.is_empty() || self.exact().is_some()) && self.0.iter().all(|term| term.allows(version))
    }

    pub fn allows_label(&self, label: &str) -> bool {
        parse_version(label.trim_start_matches('v')).is_some_and(|(version, _)| self.allows(&version))
    }

    /// The one version that it names, if it does.
    pub fn exact(&self) -> Option<&Version> {
        self.0.iter().find(|term| term.operator == "=").map(|term| &term.version)
    }

    /// Whether any version could satisfy it. If one does, the lowest that is not too low or excluded does.
    pub fn is_satisfiable(&self) -> bool {
        if let Some(exact) = self.exact() {
            return self.allows(exact);
        }
        let excluded = self.excluded();
        let floor = self.0.iter().filter_map(Term::floor).max().unwrap_or(Version::new(0, 0, 0));
        let mut upwards = (floor.patch..=u64::MAX).map(|patch| Version::new(floor.major, floor.minor, patch));
        upwards.find(|version| !excluded.contains(version)).is_some_and(|lowest| self.allows(&lowest))
    }

    /// A version that it allows and `later` does not, if there is one.
    pub fn lost_in(&self, later: &Self) -> Option<Version> {
        let mut points: Vec<Version> = self.turning_points().chain(later.turning_points()).collect();
        points.sort();
        self.allowed_among(&points).difference(&later.allowed_among(&points)).next().copied().cloned()
    }

    /// Each term but `!=` allows one stretch of the sorted versions, so no version is held against every term.
    fn allowed_among<'v>(&self, mut sorted: &'v [Version]) -> BTreeSet<&'v Version> {
        for term in self.0.iter().filter(|term| term.operator != "!=") {
            if !term.operator.starts_with('<') {
                let is_too_low = |version: &Version| *version <= term.version && !term.allows(version);
                sorted = &sorted[sorted.partition_point(is_too_low)..];
            }
            sorted = &sorted[..sorted.partition_point(|version| term.allows(version))];
        }
        let (excluded, is_exact) = (self.excluded(), self.exact().is_some());
        sorted
            .iter()
            .filter(|version| (is_exact || version.pre.is_empty()) && !excluded.contains(version))
            .collect()
    }

    fn excluded(&self) -> BTreeSet<&Version> {
        self.0.iter().filter(|term| term.operator == "!=").map(|term| &term.version).collect()
    }

    /// The same without the lower bounds that a higher one makes needless.
    pub fn simplified(&self) -> Self {
        let is_floor = |term: &&Term| matches!(term.operator, ">=" | "~>");
        let highest = self.0.iter().filter(is_floor).max_by_key(|term| (&term.version, term.operator));
        Self(self.0.iter().filter(|term| term.operator != ">=" || Some(*term) == highest).cloned().collect())
    }

    /// The versions at which what it allows may change.
    fn turning_points(&self) -> impl Iterator<Item = Version> {
        let named = self.0.iter().map(|term| term.version.clone()).chain([Version::new(0, 0, 0)]);
        named.flat_map(|version| {
            let Version { major, minor, patch, .. } = version;
            [
                Version::new(major, minor, patch),
                Version::new(major, minor, patch.saturating_add(1)),
                Version::new(major, minor.saturating_add(1), 0),
                Version::new(major.saturating_add(1), 0, 0),
                version,
            ]
        })
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::all([self, other])
    }

    pub fn all<'c>(constraints: impl IntoIterator<Item = &'c Self>) -> Self {
        let mut terms: Vec<Term> = constraints.into_iter().flat_map(|one| one.0.iter().cloned()).collect();
        terms.sort();
        terms.dedup_by(|a, b| a.to_string() == b.to_string());
        Self(terms)
    }
}

impl Term {
    /// The lowest release that it allows, if it is a lower bound.
    fn floor(&self) -> Option<Version> {
        let Version { major, minor, patch, .. } = self.version;
        match self.operator {
            ">" if self.version.pre.is_empty() => Some(Version::new(major, minor, patch.saturating_add(1))),
            ">" | ">=" | "~>" => Some(Version::new(major, minor, patch)),
            _ => None,
        }
    }

    fn allows(&self, version: &Version) -> bool {
        let (own, order) = (&self.version, version.cmp_precedence(&self.version));
        match self.operator {
            "=" => version == own,
            "!=" => version != own,
            ">" => order == Greater,
            "<" => order == Less,
            "<=" => matches!(order, Less | Equal),
            ">=" => order != Less,
            _ => {
                order != Less
                    && version.major == own.major
                    && (self.numbers < 3 || version.minor == own.minor)
            }
        }
    }
}

/// A version and how many numbers it was written with.
fn parse_version(text: &str) -> Option<(Version, usize)> {
    let (text, build) = text.split_once('+').unwrap_or((text, ""));
    let (text, pre) = text.split_once('-').unwrap_or((text, ""));
    let numbers: Vec<u64> = text.split('.').map(|digits| digits.parse().ok()).collect::<Option<_>>()?;
    let [major, minor, patch] = [0, 1, 2].map(|index| numbers.get(index).copied().unwrap_or(0));
    let version = Version {
        major,
        minor,
        patch,
        pre: Prerelease::new(pre).ok()?,
        build: BuildMetadata::new(build).ok()?,
    };
    (numbers.len() <= 3).then_some((version, numbers.len()))
}

impl FromStr for Constraint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let term = |written: &str| {
            let split = OPERATORS
                .into_iter()
                .find_map(|operator| Some((operator, written.trim().strip_prefix(operator)?)));
            let (operator, version) = split.unwrap_or(("=", written));
            let (version, numbers) = parse_version(version.trim())?;
            Some(Term { version, operator, numbers })
        };
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let terms = text.split(',').map(term).collect::<Option<_>>();
        terms.map(Self).ok_or_else(|| {
            format!("{text:?} is not a version constraint such as \">= 1.2, < 2\" or \"~> 1.2\"")
        })
    }
}

impl TryFrom<String> for Constraint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.operator {
            "=" => write!(f, "{}", self.version),
            "~>" if self.numbers < 3 => write!(f, "~> {}.{}", self.version.major, self.version.minor),
            operator => write!(f, "{operator} {}", self.version),
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(constraint: &str, version: &str) -> &'static str {
        match constraint.parse::<Constraint>() {
            Ok(constraint) if constraint.allows_label(version) => "match",
            Ok(_) => "no-match",
            Err(_) => "invalid",
        }
    }

    #[test]
    fn constraints_are_terraforms() {
        for (constraint, allowed, refused) in [
            ("3.4", "3.4.0", "3.4.1"),
            ("<= 3.4", "3.4.0", "3.4.1"),
            ("~> 0.4", "0.9.0", "1.0.0"),
            ("~> 3.4.0", "3.4.7", "3.5.0"),
            (">= 3.0.0-rc1", "3.0.0", "3.0.0-rc1"),
            ("> 2, 3.0.0-rc1", "3.0.0-rc1", "3.0.0"),
        ] {
            assert_eq!(
                [verdict(constraint, allowed), verdict(constraint, refused)],
                ["match", "no-match"],
                "{constraint}"
            );
        }
        assert!(
            ["^3", "v3", "3 4", "== 3", "3,"]
                .iter()
                .all(|constraint| verdict(constraint, "3.0.0") == "invalid")
        );
    }

    #[test]
    fn satisfiability_looks_between_the_named_versions() {
        let is_satisfiable = |text: &str| text.parse::<Constraint>().unwrap().is_satisfiable();
        assert!(
            ["", "< 1", "> 1.0.0, != 1.0.1, != 1.0.2, < 1.0.4", "2.0.0-rc1"].into_iter().all(is_satisfiable)
        );
        assert!(
            !["< 0", "> 1.0.0, != 1.0.1, < 1.0.2", "~> 3.1.0, >= 3.4", "1.0, 1.1"]
                .into_iter()
                .any(is_satisfiable)
        );
    }

    #[test]
    fn a_constraint_that_narrows_loses_a_version() {
        let lost = |old: &str, new: &str| {
            let [old, new] = [old, new].map(|text| text.parse::<Constraint>().unwrap());
            old.lost_in(&new).map(|version| version.to_string())
        };
        assert_eq!(lost(">= 1.0", ">= 1.5.7").as_deref(), Some("1.0.0"));
        assert_eq!(lost(">= 4.0", "~> 4.0").as_deref(), Some("5.0.0"));
        assert_eq!(lost("~> 4.0", "~> 4.0.0").as_deref(), Some("4.1.0"));
        assert_eq!(lost("> 1, <= 3, != 1.0.1", "< 3, != 1.0.1").as_deref(), Some("3.0.0"));
        assert_eq!(lost(">= 2", ">= 2, != 2.4").as_deref(), Some("2.4.0"));
        assert_eq!(lost("2.0.0-rc1", ">= 1").as_deref(), Some("2.0.0-rc1"));
        assert_eq!([lost("~> 4.2", ">= 4.0, < 6"), lost(">= 4, < 5", "~> 4.0")], [None, None]);
    }

    #[test]
    #[ignore = "needs OBSERVED_CONSTRAINTS, a table of constraint, version and the verdict of `init`"]
    fn every_observed_verdict_is_given() {
        let table = std::fs::read_to_string(std::env::var("OBSERVED_CONSTRAINTS").unwrap()).unwrap();
        for row in table.lines().skip(1) {
            let [constraint, version, observed] = row.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{row}")
            };
            assert_eq!(verdict(constraint, version), observed, "{row}");
        }
    }
}
