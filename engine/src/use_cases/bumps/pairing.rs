//! Which dependency of an earlier revision each one of today was.

use std::collections::BTreeMap;

use crate::formats::{Dependency, Wanted, is_branch, without_version};
use crate::origin::{Location, Origin, Pin};
use crate::report::DependencyKind;

/// What two dependencies must have in common to be one.
#[derive(Clone, Copy)]
enum Likeness {
    Holder,
    File,
    Series,
    Name,
    Version,
}

/// The surest first. A holder may have a dependency more than once, as a release with several overlays does.
const PASSES: [&[Likeness]; 7] = {
    use Likeness::{File, Holder, Name, Series, Version};
    [
        &[Holder, File, Series, Version],
        &[Holder, File, Series],
        &[Holder, Series, Version],
        &[Holder, Series],
        // It comes from somewhere else.
        &[Holder, Name],
        // Its holder was moved or renamed.
        &[Series, Version],
        &[Series],
    ]
};

/// For each of `now`, the one of `earlier` that it follows, unless it is new.
pub fn predecessors<'e>(now: &[Dependency], earlier: &'e [Dependency]) -> Vec<Option<&'e Dependency>> {
    let mut found = vec![None; now.len()];
    let mut left: Vec<&Dependency> = earlier.iter().collect();
    for pass in PASSES {
        let mut waiting = by_key(left.into_iter().rev(), pass);
        for (dependency, predecessor) in now.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *predecessor = waiting.get_mut(&key(dependency, pass)).and_then(Vec::pop);
        }
        left = waiting.into_values().flat_map(|alike| alike.into_iter().rev()).collect();
    }

    // An overlay or a constraint may now ask for a version of its own, beside the one that stays.
    let pass = &[Likeness::Holder, Likeness::Series];
    let staying = by_key(earlier.iter(), pass);
    for (dependency, predecessor) in now.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
        let Some(alike) = staying.get(&key(dependency, pass)) else { continue };
        if !alike.iter().any(|old| is_within(old, dependency)) {
            *predecessor = alike.first().copied();
        }
    }
    found
}

/// Whether nothing new is installed. To pin a range to one of its versions changes nothing either.
pub fn is_unchanged(before: &Dependency, after: &Dependency) -> bool {
    series(before) == series(after) && version(before) == version(after)
        || matches!(after.wanted, Wanted::Exact(_)) && is_within(after, before)
        || branch(before).is_some_and(|own| Some(own) == branch(after))
}

/// The branch that it follows. Another path on that is a move within the repository, which is often this one.
fn branch(dependency: &Dependency) -> Option<(&Location, &str)> {
    match &dependency.wanted {
        Wanted::Exact(Pin { origin: Origin::Git { repository, .. }, version: Some(revision) }) => {
            is_branch(revision).then_some((repository, revision))
        }
        _ => None,
    }
}

/// Whether `outer` asks for the version of `inner`, or for a range that has it.
fn is_within(inner: &Dependency, outer: &Dependency) -> bool {
    let is_allowed =
        matches!(&outer.wanted, Wanted::Highest(_, range) if range.allows(&inner.wanted.label()));
    series(inner) == series(outer) && (is_allowed || version(inner) == version(outer))
}

/// What all versions of a dependency have in common.
pub fn series(dependency: &Dependency) -> String {
    match dependency.wanted.origin() {
        // The two public registries are taken for one, as their names are.
        _ if dependency.kind == DependencyKind::TerraformProvider => dependency.name.clone(),
        Some(Origin::Download { url, path } | Origin::Signpost { url, path }) => {
            let (scheme, host) = (url.scheme(), url.host_and_port());
            format!("{scheme}://{host}{}//{}", without_version(url.path()), without_version(path))
        }
        Some(origin) => origin.to_string(),
        // No origin is spelled with a blank.
        None => format!("{} {}", dependency.kind, dependency.name),
    }
}

fn version(dependency: &Dependency) -> String {
    match &dependency.wanted {
        Wanted::Kept { files, .. } => Wanted::Kept { files: files.clone(), label: None }.label(),
        wanted => wanted.label(),
    }
}

fn key(dependency: &Dependency, pass: &[Likeness]) -> (DependencyKind, Vec<String>) {
    let part = |likeness: &Likeness| match likeness {
        Likeness::Holder => dependency.holder.clone(),
        Likeness::File => dependency.declared_at.first().map(|at| at.file.clone()).unwrap_or_default(),
        Likeness::Series => series(dependency),
        Likeness::Name => {
            dependency.name.rsplit('/').find(|part| !part.is_empty()).unwrap_or_default().to_owned()
        }
        Likeness::Version => version(dependency),
    };
    (dependency.kind, pass.iter().map(part).collect())
}

fn by_key<'d>(
    dependencies: impl Iterator<Item = &'d Dependency>,
    pass: &[Likeness],
) -> BTreeMap<(DependencyKind, Vec<String>), Vec<&'d Dependency>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    dependencies.for_each(|dependency| groups.entry(key(dependency, pass)).or_default().push(dependency));
    groups
}
