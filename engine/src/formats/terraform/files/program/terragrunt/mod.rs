//! Terragrunt's units: which module each one runs, and with what inputs.

mod config;
mod scope;
mod unit;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::HashMap;

pub use unit::{Source, Unit};

use self::config::Config;
use self::scope::Reading;
use super::inputs::may_give_inputs;
use crate::budget::Budget;
use crate::documents::{Position, Recognised, Text, Unreadable, decode};
use crate::formats::terraform::evaluation::{Meter, Value};
use crate::formats::terraform::files::modules::{ancestors, directory, join, tree_name};
use crate::formats::terraform::files::project::is_installed;
use crate::formats::terraform::files::{TERRAGRUNT, is_code};
use crate::read::File;

const UNIT: &str = "terragrunt.hcl";
/// It stands for the top of the repository, which may be any folder above a unit.
const REPOSITORY: &str = "/(repository)";

/// The files that units may read. Each is parsed once one does.
struct Configs<'c> {
    files: BTreeMap<String, (&'c File, u32)>,
    parsed: RefCell<HashMap<u32, Result<Rc<Config>, Unreadable>>>,
    /// What `read_terragrunt_config` gives. One that is being worked out is unknown, which ends a cycle.
    exposed: RefCell<HashMap<String, Value>>,
    budget: &'c Budget,
    meter: &'c Meter,
}

/// `recognised` learns of each file that is read.
pub fn units(
    files: &[File],
    budget: &Budget,
    meter: &Meter,
    recognised: &mut HashMap<u32, Recognised>,
) -> Vec<Unit> {
    let readable =
        files.iter().zip(0..).filter(|(file, _)| may_give_inputs(&file.name) && file.name.ends_with(".hcl"));
    let named =
        readable.filter(|(file, _)| !is_installed(&file.name)).map(|one| (tree_name(&one.0.name), one));
    let configs = Configs {
        files: named.collect(),
        parsed: Default::default(),
        exposed: Default::default(),
        budget,
        meter,
    };
    if configs.files.is_empty() {
        return Vec::new();
    }
    let code = files.iter().filter(|file| is_code(&file.name));
    let modules: BTreeSet<String> = code.map(|file| directory(&tree_name(&file.name)).to_owned()).collect();

    let (mut units, mut included) = (Vec::new(), BTreeSet::new());
    for (name, (_, file)) in configs.files.iter().filter(|(name, _)| name.rsplit('/').next() == Some(UNIT)) {
        let Some(reading) = Reading::new(&configs, name, directory(name)) else { continue };
        included.extend(reading.includes.iter().flatten().map(|include| include.name.clone()));
        units
            .extend(Unit::of(&reading, Position { file: *file, line: 1 }, &modules).map(|unit| (name, unit)));
    }
    recognised
        .extend(configs.parsed.take().into_iter().map(|(file, config)| (file, config.map(|_| &TERRAGRUNT))));
    units.into_iter().filter(|(name, _)| !included.contains(*name)).map(|(_, unit)| unit).collect()
}

impl Configs<'_> {
    fn has_file(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    fn locate_file(&self, path: &str, from: &str) -> Option<String> {
        locate(path, from, |name| self.has_file(name))
    }

    fn get(&self, name: &str) -> Option<Rc<Config>> {
        let &(file, index) = self.files.get(name)?;
        let read = || Config::read(&Text::new(&decode(&file.bytes, self.budget)?, index)).map(Rc::new);
        self.parsed.borrow_mut().entry(index).or_insert_with(read).clone().ok()
    }

    fn exposed(&self, name: &str) -> Option<Value> {
        if let Some(known) = self.exposed.borrow().get(name) {
            return Some(known.clone());
        }
        self.exposed.borrow_mut().insert(name.to_owned(), Value::UNKNOWN);
        let value = Reading::new(self, name, directory(name))?.exposed();
        self.exposed.borrow_mut().insert(name.to_owned(), value.clone());
        Some(value)
    }
}

/// The name that a path from the folder `from` has in the tree of files.
fn locate(path: &str, from: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
    match path.rsplit_once(REPOSITORY) {
        Some((_, below)) => ancestors(from).filter_map(|top| join(top, below)).find(|name| exists(name)),
        None => join(if path.starts_with('/') { "" } else { from }, path),
    }
}
