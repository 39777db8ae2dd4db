//! The highest version that is safe, found with few fetches.
//!
//! What one release breaks is taken to stay broken, and breaks are looked for first where a major or a minor version
//! begins. No version is called safe that was not itself checked.

use semver::Version;

use super::Failure;
use crate::version::{self, Scheme};

/// Each may be a download of hundreds of megabytes.
const MAX_PROBES: usize = 8;

pub trait Probe {
    async fn versions(&self) -> Result<Vec<String>, Failure>;

    async fn is_safe(&self, version: &str) -> Result<bool, Failure>;
}

/// The highest safe release above `to` if that is safe, and else from `from` on. A failure ends the search early.
pub async fn highest_safe(
    probe: &impl Probe,
    from: &str,
    to: &str,
    is_to_safe: bool,
) -> (Option<String>, Option<Failure>) {
    let mut found = None;
    let failure = search(probe, from, to, is_to_safe, &mut found).await.err();
    (found, failure)
}

async fn search(
    probe: &impl Probe,
    from_label: &str,
    to: &str,
    is_to_safe: bool,
    found: &mut Option<String>,
) -> Result<(), Failure> {
    let Some(((_, from), (prefix, to))) = numbered(from_label).zip(numbered(to)) else { return Ok(()) };
    if to <= from {
        return Ok(());
    }
    // Files that are half mended may no longer fit it.
    if !is_to_safe && probe.is_safe(from_label).await? {
        *found = Some(from_label.to_owned());
    }
    let labels = probe.versions().await?;
    let release = |label| numbered(label).filter(|(own, version)| *own == prefix && version.pre.is_empty());
    let mut releases: Vec<(Version, &str)> =
        labels.iter().filter_map(|label| Some((release(label)?.1, label.as_str()))).collect();
    releases.retain(|(version, _)| if is_to_safe { *version > to } else { from < *version && *version < to });
    releases.sort();
    releases.dedup_by(|a, b| a.0 == b.0);

    // What is left lies between a version that is safe and, once there is one, a version that is not.
    let (mut safe, mut broken) = if is_to_safe { (to, None) } else { (from, Some(to)) };
    let mut left = &releases[..];
    for _ in 0..MAX_PROBES {
        if left.is_empty() {
            return Ok(());
        }
        let index = broken.as_ref().map_or(left.len() - 1, |broken| likeliest_edge(&safe, left, broken));
        let (version, label) = &left[index];
        if probe.is_safe(label).await? {
            (safe, *found, left) = (version.clone(), Some((*label).to_owned()), &left[index + 1..]);
        } else {
            (broken, left) = (Some(version.clone()), &left[..index]);
        }
    }
    if left.is_empty() { Ok(()) } else { Err(Failure::new(format!("only {MAX_PROBES} versions are tried"))) }
}

/// Of the releases `between`, one beside the middlemost of the largest steps.
fn likeliest_edge(safe: &Version, between: &[(Version, &str)], broken: &Version) -> usize {
    let all: Vec<&Version> =
        std::iter::once(safe).chain(between.iter().map(|(version, _)| version)).chain([broken]).collect();
    let size = |pair: &[&Version]| {
        (pair[0].major != pair[1].major, (pair[0].major, pair[0].minor) != (pair[1].major, pair[1].minor))
    };
    let largest = all.windows(2).map(size).max();
    let steps: Vec<usize> = all
        .windows(2)
        .zip(0..)
        .filter(|(pair, _)| Some(size(pair)) == largest)
        .map(|(_, step)| step)
        .collect();
    // The release before the step, unless that is the one known to be safe.
    steps[steps.len() / 2].saturating_sub(1)
}

/// A tag may have a prefix, as in `network-v1.2.0`, and a digest.
fn numbered(label: &str) -> Option<(&str, Version)> {
    let label = label.split('@').next()?;
    label.match_indices(|c: char| c.is_ascii_digit()).find_map(|(start, _)| {
        let (prefix, rest) = label.split_at(start);
        match Scheme::Semver.parse(rest) {
            Some(version::Version::Semver(version)) if rest.contains('.') => {
                Some((prefix.trim_end_matches('v'), version))
            }
            _ => None,
        }
    })
}
