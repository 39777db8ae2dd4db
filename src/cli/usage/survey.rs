//! Finds the versions that some directories use, and the footprint of each.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use schemagate_engine::consumers::Footprint;
use schemagate_engine::formats::Wanted;
use schemagate_engine::origin::{Origin, Pin};
use schemagate_engine::use_cases::{Catalog, Loaded, Reliance, StoredVersion, footprint, reliances, resolve};

use crate::cli::fetching::{Fetcher, reference_of};
use crate::cli::remote::Remote;
use crate::cli::working_tree::{WorkingTree, completed};
use crate::cli::{config, files, git};
use crate::progress;
use crate::registry::{Reference, UsedVersion};
use crate::upstream::{self, Trust};

#[derive(Default)]
pub struct Survey {
    pub dependencies: Vec<UsedVersion>,
    /// Some dependency could not be looked into, which has been said.
    pub has_failed: bool,
}

impl Survey {
    pub async fn of_given(
        from: &[Reference],
        paths: &[PathBuf],
        remote: Remote<'_>,
        allow_empty: bool,
    ) -> Result<Self> {
        let mut survey = Self::default();
        for reference @ Reference { subject, version } in from {
            let StoredVersion { label, loaded } = remote.load(subject.as_str(), version.as_str()).await?;
            let documents = files::documents(paths, loaded.format, allow_empty)?;
            let footprint = remote.run(move |budget| footprint(loaded, &documents, budget)).await?;
            ensure!(
                allow_empty || !footprint.entities.is_empty(),
                "the files use nothing of {reference} that could be read; `schemagate impact --from {reference}` says why"
            );
            survey.dependencies.push(UsedVersion { subject: subject.to_string(), version: label, footprint });
        }
        Ok(survey)
    }

    pub async fn of_declared(dirs: &[PathBuf], fetcher: &Fetcher<'_>) -> Result<Self> {
        let (mut survey, subjects) = (Self::default(), own_subjects(fetcher).await?);
        let mut by_version: BTreeMap<(String, String), (Pin, Vec<Reliance>)> = BTreeMap::new();
        for reliance in declared(dirs, fetcher.remote).await? {
            let name = &reliance.name;
            let pin = match resolve(fetcher, &reliance.wanted, true).await {
                Ok(Wanted::Exact(pin)) => fetcher.settle(&pin, Trust::Known).await,
                // A schema that lies in the repository has no releases to be hit by.
                Ok(_) => continue,
                Err(failure) => Err(failure.into()),
            };
            let Some(pin) = survey.go_past(pin.with_context(|| format!("{name} is left out"))) else {
                continue;
            };
            let Some(version) = pin.version.as_deref().filter(|version| upstream::release(version).is_some())
            else {
                progress::note(format_args!("note: {pin} is left out, since that is no release"));
                continue;
            };
            let given = subjects.get(&pin.origin).cloned();
            let Some(subject) = given.or_else(|| Some(reference_of(&pin)?.subject.to_string())) else {
                progress::note(format_args!(
                    "note: {pin} is left out; give it a `subject` in an [[upstream]] of schemagate.toml"
                ));
                continue;
            };
            let version = version.trim_start_matches('v').to_owned();
            by_version.entry((subject, version)).or_insert((pin, Vec::new())).1.push(reliance);
        }
        for ((subject, version), (pin, reliances)) in by_version {
            let record = async {
                let Loaded { schema, .. } = match fetcher.remote.has(&subject, &version).await {
                    Ok(true) => fetcher.remote.load(&subject, &version).await?.loaded,
                    _ => fetcher.load(&pin, Trust::Known).await?,
                };
                fetcher.remote.run(move |budget| Reliance::footprint(&reliances, &schema, budget)).await
            };
            let footprint =
                survey.go_past(record.await.with_context(|| format!("all of {subject} counts as used")));
            let footprint = footprint.unwrap_or(Footprint { entities: Vec::new(), is_incomplete: true });
            survey.dependencies.push(UsedVersion { subject, version, footprint });
        }
        Ok(survey)
    }

    fn go_past<T>(&mut self, outcome: Result<T>) -> Option<T> {
        self.has_failed |= outcome.is_err();
        outcome.inspect_err(|error| progress::note(format_args!("error: {error:#}"))).ok()
    }
}

async fn declared(dirs: &[PathBuf], remote: Remote<'_>) -> Result<Vec<Reliance>> {
    let mut folders: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
    for dir in dirs {
        ensure!(
            dir.is_dir(),
            "{} is no directory; name the version that a single file is for with --from",
            dir.display()
        );
        let (top, folder) =
            git::locate(dir).context("name the versions that the files are for with --from")?;
        folders.entry(top).or_default().push(folder);
    }
    let mut declared = Vec::new();
    for (top, folders) in folders {
        let WorkingTree { files, additions, .. } = WorkingTree::read(&top, remote.limits)?;
        let tree = completed(files, &additions);
        let (found, faults) = remote.run(move |budget| reliances(&tree, &folders, budget)).await?;
        declared.extend(found);
        faults
            .iter()
            .for_each(|fault| progress::note(format_args!("warning: {fault}; what it declares is left out")));
    }
    Ok(declared)
}

/// Those that `schemagate.toml` gives its upstreams.
async fn own_subjects(fetcher: &Fetcher<'_>) -> Result<BTreeMap<Origin, String>> {
    let mut subjects = BTreeMap::new();
    for upstream in config::get().upstreams.iter().filter(|upstream| upstream.subject.is_some()) {
        let origin = fetcher.origin_named(&upstream.name).await?;
        subjects.insert(origin.clone(), upstream.subject_of(&origin)?.to_string());
    }
    Ok(subjects)
}
