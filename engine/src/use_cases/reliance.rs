//! What a repository depends on, and what it uses of each dependency.

use std::sync::Arc;

use super::bumps::{Failure, lies_within};
use super::{Loaded, SchemaPair};
use crate::budget::Budget;
use crate::consumers::{Footprint, Recorder};
use crate::formats::{FINDERS, Finder, Uses, Wanted, looked_at};
use crate::model::Schema;
use crate::read::File;

/// One dependency of one root module, release or program.
pub struct Reliance {
    pub name: String,
    pub wanted: Wanted,
    uses: Uses,
    finder: &'static dyn Finder,
    files: Arc<[File]>,
}

/// Those that are declared or used below one of the `folders` of a repository, as the bumps of a pull request are found.
///
/// With them comes each file there that may declare more, and cannot be read.
pub fn reliances(tree: &[File], folders: &[String], budget: &Budget) -> (Vec<Reliance>, Vec<Failure>) {
    let (mut reliances, mut faults) = (Vec::new(), Vec::new());
    for &finder in FINDERS {
        let files = looked_at(finder, tree);
        let inventory = finder.find(&files, budget);
        for (name, fault) in inventory.unreadable {
            if folders.iter().any(|folder| name.starts_with(folder)) {
                faults.push(Failure::new(format!("{name}:{}: {}", fault.line.unwrap_or(1), fault.cause)));
            }
        }
        for dependency in inventory.dependencies {
            if folders.iter().any(|folder| lies_within(&dependency, &files, folder)) {
                let (name, wanted, uses) = (dependency.name, dependency.wanted, dependency.uses);
                reliances.push(Reliance { name, wanted, uses, finder, files: Arc::clone(&files) });
            }
        }
    }
    (reliances, faults)
}

impl Reliance {
    /// All of them are on the version that has this `schema`.
    pub fn footprint(reliances: &[Self], schema: &Schema, budget: &Budget) -> Footprint {
        let mut recorder = Recorder::new(schema);
        for Self { uses, finder, files, .. } in reliances {
            recorder.add(&finder.workspace(files, uses, schema, budget), budget);
        }
        recorder.finish()
    }
}

/// That of files which somebody says are written for a version.
pub fn footprint(Loaded { format, schema }: Loaded, documents: &[File], budget: &Budget) -> Footprint {
    let pair = SchemaPair { format, old: Arc::clone(&schema), new: schema };
    let mut recorder = Recorder::new(&pair.old);
    recorder.add(&pair.read_documents(documents, &Default::default(), budget), budget);
    recorder.finish()
}
