//! The files that make up a module: those of its folder, and of each local module that it reaches.

use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::documents::{Text, Unreadable, Workspace, decode};
use crate::formats::terraform::files::{self, Call, Module, Modules, Sources, is_code};
use crate::formats::{Folders, ReadError, folders_of, within_folders};
use crate::read::{self, Content, File, InputError};

/// In an archive that holds what lies above a module too, this file stands in the module's own folder.
const ROOT_MARK: &str = ".schemagate-module";
/// Stands for each folder above the module, whose name is not part of it.
const PARENT: &str = "_";
const MAX_FOLDERS: usize = 1000;

pub struct Package {
    /// By the way to each from the module's own folder, for which that is empty.
    folders: BTreeMap<String, Folder>,
}

struct Folder {
    files: Vec<File>,
    modules: Modules,
}

/// The folder of an archive that is the module: one that is marked, the top, or the only folder there.
pub fn root(files: &[File]) -> Option<&str> {
    if let Some(marked) = files.iter().find_map(|file| file.name.strip_suffix(ROOT_MARK)) {
        return Some(marked.trim_end_matches('/'));
    }
    let mut code = files.iter().map(|file| file.name.as_str()).filter(|name| is_module_file(name));
    let only_folder = files.iter().find_map(|file| Some(file.name.split_once('/')?.0)).filter(|top| {
        files.iter().all(|file| file.name.split('/').next() == Some(top) || file.name.starts_with("._"))
    });
    let top = only_folder.unwrap_or_default();
    code.any(|name| files::directory(name) == top).then_some(top)
}

fn is_module_file(name: &str) -> bool {
    is_code(name) && !name.rsplit('/').next().is_some_and(|own| own.starts_with('.'))
}

impl Package {
    pub fn of_archive(content: &Content, budget: &Budget) -> Result<Self, ReadError> {
        let no_module =
            || InputError::at("the archive", "it has no .tf or .tofu file at its top, or in its one folder");
        let Content::Tree(files) = content else { return Err(no_module().into()) };
        let root = root(files).ok_or_else(no_module)?;
        let package = Self::read(&folders_of(files, root), budget)?.ok_or_else(no_module)?;
        // A failed download leaves such files, and every later version would pass against them.
        if package.files().all(|(_, file)| file.bytes.trim_ascii().is_empty()) {
            return Err(InputError::at("the module", "all its files are empty").into());
        }
        Ok(package)
    }

    /// The result is none if the folder holds no code.
    pub fn read(folders: &Folders, budget: &Budget) -> Result<Option<Self>, ReadError> {
        let mut package = Self { folders: BTreeMap::new() };
        let mut pending = vec![String::new()];
        while let Some(path) = pending.pop() {
            if package.folders.contains_key(&path) {
                continue;
            }
            if package.folders.len() == MAX_FOLDERS {
                let cause = format!("it reaches more than the limit of {MAX_FOLDERS} folders");
                return Err(InputError::at("the module", cause).into());
            }
            let folder = Folder::read(&path, folders(&path, &is_module_file)?, budget)?;
            pending.extend(
                folder.module().into_iter().flat_map(Module::calls).filter_map(|call| callee(&path, &call)),
            );
            package.folders.insert(path, folder);
        }
        Ok(package.module("").is_some().then_some(package))
    }

    pub fn module(&self, path: &str) -> Option<&Module> {
        self.folders.get(path)?.module()
    }

    /// The module's own comes first.
    pub fn modules(&self) -> impl Iterator<Item = (&str, &Module)> {
        self.folders.iter().filter_map(|(path, folder)| Some((path.as_str(), folder.module()?)))
    }

    fn files(&self) -> impl Iterator<Item = (String, &File)> {
        self.folders
            .iter()
            .flat_map(|(path, folder)| folder.files.iter().map(move |file| (shown(path, file), file)))
    }

    pub fn size(&self) -> usize {
        self.files().map(|(_, file)| file.bytes.len()).sum()
    }

    /// One JSON object that is the same for a folder and any archive of it.
    pub fn substance(&self) -> String {
        let hashed = self.files().map(|(name, file)| (name, blake3::hash(&file.bytes).to_string()));
        hashed.collect::<serde_json::Value>().to_string()
    }

    pub fn pack(&self) -> Result<Vec<u8>, InputError> {
        let climbs =
            self.modules().map(|(path, _)| path.split('/').filter(|name| *name == "..").count()).max();
        let root = [vec!["module"], vec![PARENT; climbs.unwrap_or(0)]].concat().join("/");
        let placed = self
            .files()
            .filter_map(|(name, file)| Some(File::new(files::join(&root, &name)?, file.bytes.clone())));
        let mark = (climbs > Some(0)).then(|| File::new(format!("{root}/{ROOT_MARK}"), ""));
        read::pack_archive(placed.chain(mark))
    }
}

/// The folder of a local module, from the module at `path`.
pub fn callee(path: &str, call: &Call) -> Option<String> {
    call.is_local().then(|| within_folders(path, &call.source.replace('\\', "/")))
}

fn shown(path: &str, file: &File) -> String {
    if path.is_empty() { file.name.clone() } else { format!("{path}/{}", file.name) }
}

impl Folder {
    fn read(path: &str, files: Vec<File>, budget: &Budget) -> Result<Self, ReadError> {
        let mut sources = Sources::default();
        for file in &files {
            read::ensure_wanted(budget)?;
            let parsed = decode(&file.bytes, budget).and_then(|content| {
                files::read(&file.name, &Text::new(&content, 0), &mut sources, &mut Workspace::default())
            });
            if let Err(Unreadable { line, cause, .. }) = parsed {
                let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
                return Err(InputError::at(shown(path, file) + &place, cause).into());
            }
        }
        Ok(Self { files, modules: sources.into_modules() })
    }

    fn module(&self) -> Option<&Module> {
        Some(self.modules.get("")?.1)
    }
}
