//! Version labels as people write them, and the schemes that order them.

mod constraint;
mod range;

use std::cmp::Ordering;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use constraint::Constraint;
pub use range::{Dialect, Range, is_whole_version};

/// How a subject's versions are ordered.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::VariantArray,
    strum::EnumMessage,
)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    /// `1.2.3`, `v1.2`, `1.26.0-alpha.1`
    Semver,
    /// `2024.9.1rc1`, `2024.9.2.dev1+gc138a22`
    Pep440,
    /// `v1alpha1`, `v1beta2`, `v1`
    Kubernetes,
    /// `2023-05-02-preview`, `2023-10-01`
    Date,
}

display_as_serialized!(Scheme);

/// A label read under a scheme. Two spellings of one version are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    Semver(semver::Version),
    Pep440(pep440_rs::Version),
    Kubernetes { major: u64, stage: Stage, number: u64 },
    Date { day: String, stable: bool, suffix: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Alpha,
    Beta,
    Stable,
}

/// Which part of a numbered version rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Bump {
    Patch,
    Minor,
    Major,
}

display_as_serialized!(Bump);

impl Scheme {
    /// Narrowest first, since `v1` fits three of them.
    const BY_PREFERENCE: [Self; 4] = [Self::Date, Self::Kubernetes, Self::Semver, Self::Pep440];

    pub fn parse(self, label: &str) -> Option<Version> {
        match self {
            Self::Semver => parse_semver(label).map(Version::Semver),
            Self::Pep440 => pep440_rs::Version::from_str(label).ok().map(Version::Pep440),
            Self::Kubernetes => parse_kubernetes(label),
            Self::Date => parse_date(label),
        }
    }

    /// Whether every label can be read, and no two as the same version.
    pub fn separates(self, labels: &[&str]) -> bool {
        let Some(mut versions) = labels.iter().map(|label| self.parse(label)).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        versions.sort();
        versions.windows(2).all(|pair| pair[0] != pair[1])
    }

    /// The scheme under which `new` can join the `stored` labels.
    pub fn infer(stored: &[&str], new: &str) -> Option<Self> {
        Self::BY_PREFERENCE.into_iter().find(|scheme| scheme.parse(new).is_some() && scheme.separates(stored))
    }
}

impl Version {
    pub fn is_prerelease(&self) -> bool {
        match self {
            Self::Semver(version) => !version.pre.is_empty(),
            Self::Pep440(version) => version.any_prerelease(),
            Self::Kubernetes { stage, .. } => *stage != Stage::Stable,
            Self::Date { stable, .. } => !stable,
        }
    }

    /// The bump from this version to a later one, and the largest bump that it entitles to.
    pub fn bump_to(&self, later: &Self) -> Option<(Bump, Bump)> {
        let (from, to) = (self.numbers()?, later.numbers()?);
        let is_later = if std::mem::discriminant(self) == std::mem::discriminant(later) {
            self.cmp(later)
        } else {
            from.cmp(&to)
        };
        if is_later != Ordering::Less {
            return None;
        }
        let declared = match (from[0] == to[0], from[1] == to[1]) {
            (false, _) => Bump::Major,
            (true, false) => Bump::Minor,
            (true, true) => Bump::Patch,
        };
        let allowed = match declared {
            // A prerelease promises nothing to the release that it leads up to.
            _ if from == to && self.is_prerelease() => Bump::Major,
            Bump::Minor if to[0] == 0 => Bump::Major,
            Bump::Patch if to[0] == 0 => Bump::Minor,
            other => other,
        };
        Some((declared, allowed))
    }

    fn numbers(&self) -> Option<[u64; 3]> {
        match self {
            Self::Semver(version) => Some([version.major, version.minor, version.patch]),
            Self::Pep440(version) => {
                Some([0, 1, 2].map(|part| version.release().get(part).copied().unwrap_or(0)))
            }
            Self::Kubernetes { major, .. } => Some([*major, 0, 0]),
            Self::Date { .. } => None,
        }
    }
}

/// SemVer, also with a leading `v` or missing parts. Build metadata does not make another version.
fn parse_semver(label: &str) -> Option<semver::Version> {
    let label = label.strip_prefix(['v', 'V']).unwrap_or(label);
    let (numbers, rest) = label.split_at(label.find(['-', '+']).unwrap_or(label.len()));
    let padding = match numbers.matches('.').count() {
        // `2023-01-01` is a date, not a prerelease of 2023.
        0 if rest.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) => {
            return None;
        }
        0 => ".0.0",
        1 => ".0",
        _ => "",
    };
    let version = semver::Version::parse(&format!("{numbers}{padding}{rest}")).ok()?;
    Some(semver::Version { build: semver::BuildMetadata::EMPTY, ..version })
}

/// Ordered by age (`v1` before `v2alpha1`), not by the priority that the API server gives them.
fn parse_kubernetes(label: &str) -> Option<Version> {
    let digits =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok()).flatten();
    let label = label.strip_prefix('v')?;
    let (major, stage, number) = [("alpha", Stage::Alpha), ("beta", Stage::Beta)]
        .into_iter()
        .find_map(|(word, stage)| label.split_once(word).map(|(major, number)| (major, stage, number)))
        .unwrap_or((label, Stage::Stable, "0"));
    Some(Version::Kubernetes { major: digits(major)?, stage, number: digits(number)? })
}

fn parse_date(label: &str) -> Option<Version> {
    let (day, suffix) = label.split_at_checked("yyyy-mm-dd".len())?;
    let well_formed = day
        .bytes()
        .zip(*b"0000-00-00")
        .all(|(byte, form)| byte == form || (form == b'0' && byte.is_ascii_digit()))
        && ("01"..="12").contains(&&day[5..7])
        && ("01"..="31").contains(&&day[8..10])
        && (suffix.is_empty() || suffix.len() > 1 && suffix.starts_with('-'));
    well_formed.then(|| Version::Date {
        day: day.to_owned(),
        stable: suffix.is_empty(),
        suffix: suffix.to_lowercase(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_orders_its_labels() {
        for (scheme, ascending) in [
            (
                Scheme::Semver,
                "0.9 0.10.0 1.2=1.2.0=v1.2.0=1.2.0+b7 1.3.0-0 1.3.0-rc.2 1.3.0-rc.10 1.3.0-rc10 1.3.0-rc2 1.3.0 4",
            ),
            (
                Scheme::Pep440,
                "2031.1.dev2 2031.1a1 2031.1rc2=2031.01-rc2 2031.1rc10 2031.1=v2031.1.0 2031.1+g12 2031.1.post1 1!0.1",
            ),
            (Scheme::Kubernetes, "v1alpha2 v1alpha10 v1beta1 v1 v2alpha1 v2 v10"),
            (Scheme::Date, "2030-02-01 2030-11-01-preview 2030-11-01 2031-01-01-preview"),
        ] {
            let parse = |label| scheme.parse(label).unwrap_or_else(|| panic!("{label} is {scheme}"));
            let groups: Vec<Vec<Version>> =
                ascending.split(' ').map(|group| group.split('=').map(parse).collect()).collect();
            assert!(groups.iter().all(|group| group.iter().all(|version| *version == group[0])), "{scheme}");
            assert!(groups.windows(2).all(|pair| pair[0][0] < pair[1][0]), "{scheme}");
        }
    }

    #[test]
    fn the_scheme_follows_the_labels() {
        assert_eq!(Scheme::infer(&[], "2025.2.1"), Some(Scheme::Semver));
        assert_eq!(Scheme::infer(&["2025.2.1"], "2025.4.1rc1"), Some(Scheme::Pep440));
        assert_eq!(Scheme::infer(&["v1"], "v2beta1"), Some(Scheme::Kubernetes));
        assert_eq!(Scheme::infer(&["v1"], "v1.1"), Some(Scheme::Semver));
        assert_eq!(Scheme::infer(&[], "2030-11-12"), Some(Scheme::Date));
        // PEP 440 would merge the two stored versions.
        assert_eq!(Scheme::infer(&["1.0.0-rc.1", "1.0.0-rc1"], "1.1rc1"), None);
        for label in ["", "latest", "main", "v.0.2.1", "2030-13-01", "2030-1é-01"] {
            assert_eq!(Scheme::infer(&[], label), None, "{label}");
        }
    }

    #[test]
    fn bumps_allow_more_before_the_first_release() {
        let bump = |from, to| Scheme::Semver.parse(from).unwrap().bump_to(&Scheme::Semver.parse(to).unwrap());
        assert_eq!(bump("1.2.3", "1.3.0"), Some((Bump::Minor, Bump::Minor)));
        assert_eq!(bump("0.2.3", "0.3.0"), Some((Bump::Minor, Bump::Major)));
        assert_eq!(bump("2.0.0-rc.1", "2.0.0"), Some((Bump::Patch, Bump::Major)));
        assert_eq!(bump("2.0.0", "1.0.0"), None);
    }
}
