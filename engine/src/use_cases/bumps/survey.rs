//! The bumps of one family of dependencies: what a finder sees now, against what it sees at the base.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::{OptionFuture, join3};

use super::pairing::{is_unchanged, predecessors, series};
use super::{Failure, PullRequest, Upstreams};
use crate::changes::{Analysis, Cause};
use crate::documents::{DocumentResult, Unreadable};
use crate::formats::{Dependency, Finder, Inventory, KeptFile, Unclear, Uses, Wanted, looked_at};
use crate::model::NotChecked;
use crate::read::File;
use crate::report::{Declaration, DependencyKind};

#[derive(Default)]
pub struct Survey {
    pub bumps: Vec<Bump>,
    /// What may hide further bumps.
    pub obstacles: Analysis,
}

/// All holders that go from the same version to the same other one.
pub struct Bump {
    pub kind: DependencyKind,
    pub name: String,
    pub from: Wanted,
    pub to: Wanted,
    /// The base revision took something from where `to` comes from.
    pub is_known: bool,
    pub declared_at: BTreeSet<Declaration>,
    pub uses: Uses,
    pub finder: &'static dyn Finder,
    /// What the finder looked at, at the base and now.
    pub files: [Arc<[File]>; 2],
}

struct Revision {
    files: Arc<[File]>,
    inventory: Inventory,
}

pub async fn survey(
    upstreams: &impl Upstreams,
    finder: &'static dyn Finder,
    request: &PullRequest,
) -> Result<Survey, Failure> {
    let [now, base] = [&request.now, &request.base].map(|files| looked_at(finder, files));
    let fork = request.fork.as_ref().map(|files| looked_at(finder, files));
    let start = fork.as_ref().unwrap_or(&base);
    if now.iter().map(|file| (&file.name, &file.bytes)).eq(start.iter().map(|file| (&file.name, &file.bytes)))
    {
        return Ok(Survey::default());
    }
    let search = |files: Arc<[File]>| {
        upstreams.run(move |budget| Revision { inventory: finder.find(&files, budget), files })
    };
    let (now, base, fork) = join3(search(now), search(base), OptionFuture::from(fork.map(search))).await;
    Ok(compare(finder, &now?, &base?, fork.transpose()?.as_ref(), &request.folder))
}

fn compare(
    finder: &'static dyn Finder,
    now: &Revision,
    base: &Revision,
    fork: Option<&Revision>,
    folder: &str,
) -> Survey {
    let start = fork.unwrap_or(base);
    let all = &now.inventory.dependencies;
    let [at_base, at_start] = [base, start].map(|earlier| predecessors(all, &earlier.inventory.dependencies));
    let known: BTreeSet<String> = base.inventory.dependencies.iter().map(series).collect();
    let mut bumps: BTreeMap<(String, Wanted, Wanted), Bump> = BTreeMap::new();
    let mut computed = BTreeSet::new();
    for ((after, before), at_start) in all.iter().zip(at_base).zip(at_start) {
        if !lies_within(after, &now.files, folder) {
            continue;
        }
        // What only the base has changed is not the pull request's doing.
        let is_untouched = at_start.is_some_and(|earlier| is_unchanged(earlier, after))
            && start.unreadable_declaration(after).is_none();
        let step = if is_untouched { None } else { step(before, after, base, now) };
        let Some((from, to)) = step else {
            if matches!(after.wanted, Wanted::Unclear { cause: Unclear::Computed, .. }) {
                computed.insert(after.name.clone());
            }
            continue;
        };
        let bump = bumps.entry((after.name.clone(), from.clone(), to.clone())).or_insert_with(|| Bump {
            kind: after.kind,
            name: after.name.clone(),
            from,
            to,
            is_known: known.contains(&series(after)),
            declared_at: BTreeSet::new(),
            uses: Uses::default(),
            finder,
            files: [Arc::clone(&base.files), Arc::clone(&now.files)],
        });
        let is_changed = |at: &&Declaration| start.file(&at.file) != now.file(&at.file);
        let changed: Vec<&Declaration> = after.declared_at.iter().filter(is_changed).collect();
        let places = if changed.is_empty() { after.declared_at.iter().collect() } else { changed };
        bump.declared_at.extend(places.into_iter().cloned());
        bump.uses.add(&after.uses);
    }

    let mut obstacles = unreadable_changes(now, start, folder);
    if !computed.is_empty() {
        obstacles.not_checked.push(NotChecked::ComputedVersions(computed));
    }
    Survey { bumps: bumps.into_values().collect(), obstacles }
}

pub fn lies_within(dependency: &Dependency, files: &[File], folder: &str) -> bool {
    let instances =
        dependency.uses.instances.iter().map(|instance| &files[instance.value.at.file as usize].name);
    dependency.declared_at.iter().map(|at| &at.file).chain(instances).any(|file| file.starts_with(folder))
}

/// From what to what a dependency goes, if it is bumped.
fn step(
    before: Option<&Dependency>,
    after: &Dependency,
    base: &Revision,
    now: &Revision,
) -> Option<(Wanted, Wanted)> {
    if let Some((file, fault)) = base.unreadable_declaration(after) {
        let cause = Unclear::UnreadableBefore { file: file.clone(), cause: fault.cause.clone() };
        return Some((Wanted::Unclear { version: "?".to_owned(), cause }, after.wanted.clone()));
    }
    let before = before.filter(|before| !is_unchanged(before, after))?;
    let (Wanted::Kept { files: old, label: from }, Wanted::Kept { files: new, label: to }) =
        (&before.wanted, &after.wanted)
    else {
        return Some((before.wanted.clone(), after.wanted.clone()));
    };
    // Only the files that differ are compared, and one that went to another folder is no loss.
    let is_among =
        |file: &KeptFile, others: &[KeptFile]| others.iter().any(|other| other.digest == file.digest);
    let (kept_before, kept_now) = (base.kept_files(), now.kept_files());
    let arrived: BTreeSet<_> = kept_now.difference(&kept_before).map(|(_, digest)| *digest).collect();
    let gone = old.iter().filter(|file| !is_among(file, new) && !arrived.contains(&file.digest[..]));
    let come = new.iter().filter(|file| !is_among(file, old));
    let [from, to] = if from == to { [None, None] } else { [from.clone(), to.clone()] };
    let kept = |files: Vec<KeptFile>, label| (!files.is_empty()).then_some(Wanted::Kept { files, label });
    kept(gone.copied().collect(), from).zip(kept(come.copied().collect(), to))
}

/// A file that could not be read before either matters only if a line that may name a version has changed.
fn unreadable_changes(now: &Revision, start: &Revision, folder: &str) -> Analysis {
    const VERSION_WORDS: [&str; 5] = ["version", "revision", "tag", "ref", "source"];
    let version_lines = |bytes: &[u8]| -> Vec<String> {
        let text = String::from_utf8_lossy(bytes).to_lowercase();
        let lines = text.lines().filter(|line| VERSION_WORDS.iter().any(|word| line.contains(word)));
        lines.map(str::to_owned).collect()
    };
    let mut analysis = Analysis::default();
    for (name, fault) in now.inventory.unreadable.iter().filter(|(name, _)| name.starts_with(folder)) {
        let Some((before, after)) = start.file(name).zip(now.file(name)) else { continue };
        let was_readable = start.inventory.unreadable.iter().all(|(earlier, _)| earlier != name);
        if was_readable || version_lines(before) != version_lines(after) {
            analysis.causes.push(Cause::unreadable(name, fault));
            analysis.documents.push(DocumentResult::new(name, None));
        }
    }
    analysis
}

impl Revision {
    fn file(&self, name: &str) -> Option<&[u8]> {
        let index = self.files.binary_search_by_key(&name, |file| &file.name).ok()?;
        Some(&self.files[index].bytes)
    }

    /// A file that declares a dependency of another revision, and cannot be read in this one.
    fn unreadable_declaration(&self, dependency: &Dependency) -> Option<&(String, Unreadable)> {
        let is_declared_in = |name: &str| dependency.declared_at.iter().any(|at| at.file == name);
        self.inventory.unreadable.iter().find(|(name, _)| is_declared_in(name))
    }

    /// The digest of each, with its holder.
    fn kept_files(&self) -> BTreeSet<(&str, &[u8])> {
        let mut kept = BTreeSet::new();
        for Dependency { holder, wanted, .. } in &self.inventory.dependencies {
            if let Wanted::Kept { files, .. } = wanted {
                kept.extend(files.iter().map(|file| (holder.as_str(), &file.digest[..])));
            }
        }
        kept
    }
}
