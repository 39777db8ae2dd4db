//! Which files of a repository bear on which module, so that a check reads only those of the roots that it concerns.

use std::collections::{BTreeMap, BTreeSet};

use super::modules::{ancestors, directory};
use super::project::{Root, is_code, is_project_file, is_query, is_test, module_of};
use super::{is_template, may_give_inputs};
use crate::formats::Uses;
use crate::read::File;

pub struct Belongings<'f> {
    files: &'f [File],
    by_module: BTreeMap<&'f str, Vec<usize>>,
    /// Terragrunt's files, and the inputs that lie in no module. Any module may be run with them.
    shared: Vec<usize>,
}

impl<'f> Belongings<'f> {
    pub fn may_have(name: &str) -> bool {
        [is_project_file, is_test, is_query, is_template, may_give_inputs].iter().any(|is_kind| is_kind(name))
    }

    pub fn new(files: &'f [File]) -> Self {
        let names = files.iter().map(|file| file.name.as_str());
        let modules: BTreeSet<&str> = names.clone().filter(|name| is_code(name)).map(directory).collect();
        let (mut by_module, mut shared) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (index, name) in names.enumerate() {
            let owner = match name {
                _ if is_project_file(name) => Some(module_of(name)),
                _ if name.ends_with(".hcl") && may_give_inputs(name) => None,
                _ => ancestors(directory(name)).find(|folder| modules.contains(folder)),
            };
            owner.map_or(&mut shared, |module| by_module.entry(module).or_default()).push(index);
        }
        Self { files, by_module, shared }
    }

    pub fn of_folders<'d>(&self, folders: impl IntoIterator<Item = &'d str>) -> Uses {
        Uses::of_files(folders.into_iter().filter_map(|folder| self.by_module.get(folder)).flatten().copied())
    }

    pub fn of_root(&self, root: &Root) -> Uses {
        self.of_folders(root.modules.iter().map(|(folder, _)| *folder))
    }

    /// The files of `uses` with the shared ones, as a search of folders would give them.
    pub fn documents(&self, uses: &Uses) -> Vec<File> {
        let indices: BTreeSet<usize> = uses.files.iter().chain(&self.shared).copied().collect();
        indices.into_iter().map(|index| self.files[index].clone().found()).collect()
    }
}
