//! The files that releases refer to, by their paths or by the objects in them.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::templates;
use crate::budget::Budget;
use crate::documents::{Booleans, Position, Text, Tree, Unreadable, decode};
use crate::formats::dependencies::{folder_of, nearness};
use crate::model::Name;
use crate::read::File;

type Parsed = Result<Vec<Tree>, Unreadable>;

pub struct Files<'f> {
    pub files: &'f [File],
    pub budget: &'f Budget,
    /// They are named from the top of their repository, so no path has to be guessed at.
    is_whole_tree: bool,
    /// The indices of the files in each folder.
    folders: BTreeMap<&'f str, Vec<usize>>,
    by_name: HashMap<&'f str, usize>,
    /// Each is parsed when it is first asked for.
    parsed: Vec<OnceCell<Parsed>>,
    /// By kind and name.
    objects: HashMap<(Name, Name), Vec<Tree>>,
}

impl<'f> Files<'f> {
    /// Some files that a user gave, with the documents of each.
    pub fn given(files: &'f [File], documents: Vec<Vec<Tree>>, budget: &'f Budget) -> Self {
        let objects = index(documents.iter().flatten());
        let parsed = documents.into_iter().map(|own| Ok(own).into()).collect();
        Self {
            files,
            budget,
            is_whole_tree: false,
            folders: by_folder(files),
            by_name: by_name(files),
            parsed,
            objects,
        }
    }

    /// A repository, with the objects that its manifests come to.
    pub fn of_tree(files: &'f [File], objects: &[Tree], budget: &'f Budget) -> Self {
        let parsed = vec![OnceCell::new(); files.len()];
        Self {
            files,
            budget,
            is_whole_tree: true,
            folders: by_folder(files),
            by_name: by_name(files),
            parsed,
            objects: index(objects.iter()),
        }
    }

    pub fn name(&self, at: Position) -> &'f str {
        &self.files[at.file as usize].name
    }

    pub fn parsed(&self, file: usize) -> &Parsed {
        self.parsed[file].get_or_init(|| parse(&self.files[file], file, self.budget))
    }

    pub fn documents(&self, file: usize) -> &[Tree] {
        self.parsed(file).as_deref().unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The files in the folder of a file.
    pub fn beside(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.folders.get(folder_of(name)).into_iter().flatten().copied()
    }

    /// The file that `path` names, seen from the file `from` or else from the top of some repository.
    pub fn at_path(&self, from: Position, path: &str) -> Option<usize> {
        let mut names: Vec<&str> = folder_of(self.name(from)).split_terminator('/').collect();
        for name in path.split('/').filter(|name| !["", "."].contains(name)) {
            if name != ".." || names.pop_if(|last| *last != "..").is_none() {
                names.push(name);
            }
        }
        let (near, path) = (names.join("/"), path.trim_start_matches('/'));
        let ends_alike =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|start| start.ends_with('/'));
        let is_alike =
            |file: &File| ends_alike(path, &file.name) || path.contains('/') && ends_alike(&file.name, path);
        let guess = || if self.is_whole_tree { None } else { self.files.iter().position(is_alike) };
        self.named(&near).or_else(|| self.named(path)).or_else(guess)
    }

    pub fn objects(&self, kind: &str, name: &str) -> &[Tree] {
        self.objects.get(&(kind.into(), name.into())).map_or(&[], Vec::as_slice)
    }

    /// The nearest of the objects that `reference` names. There are several if overlays make several of one.
    pub fn referred(&self, reference: &Tree) -> Vec<&Tree> {
        let Some((kind, name)) = reference.text_at("kind").zip(reference.text_at("name")) else {
            return Vec::new();
        };
        let rank = |object: &&Tree| {
            let namespaces = [Some(reference), object.get("metadata")].map(|part| part?.text_at("namespace"));
            let is_elsewhere = matches!(namespaces, [Some(wanted), Some(own)] if wanted != own);
            let [here, there] = [reference.at, object.at].map(|at| self.name(at));
            (!is_elsewhere, here == there, folder_of(here) == folder_of(there), nearness(here, there))
        };
        let all = self.objects(kind, name).iter();
        let best = all.clone().map(|object| rank(&object)).max();
        all.filter(|object| Some(rank(object)) == best).collect()
    }
}

/// Of two files with one name, the first counts.
fn by_name(files: &[File]) -> HashMap<&str, usize> {
    files.iter().enumerate().rev().map(|(index, file)| (file.name.as_str(), index)).collect()
}

fn by_folder(files: &[File]) -> BTreeMap<&str, Vec<usize>> {
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    files
        .iter()
        .zip(0..)
        .for_each(|(file, index)| folders.entry(folder_of(&file.name)).or_default().push(index));
    folders
}

fn index<'t>(documents: impl Iterator<Item = &'t Tree>) -> HashMap<(Name, Name), Vec<Tree>> {
    let mut objects: HashMap<_, Vec<Tree>> = HashMap::default();
    for object in documents {
        let name = object.get("metadata").and_then(|metadata| metadata.text_at("name"));
        if let Some((kind, name)) = object.text_at("kind").zip(name).filter(|(kind, _)| is_referred_to(kind))
        {
            objects.entry((kind.into(), name.into())).or_default().push(object.clone());
        }
    }
    objects
}

fn is_referred_to(kind: &str) -> bool {
    ["ConfigMap", "Secret", "HelmChart", "HelmRelease"].contains(&kind) || kind.ends_with("Repository")
}

/// Of a template, it gives what is spelled out.
pub fn parse(file: &File, index: usize, budget: &Budget) -> Parsed {
    let text = decode(&file.bytes, budget)?;
    let documents = |text: &str| Text::new(text, index as u32).documents(Booleans::Lenient, budget);
    let is_template = templates::is_template(&file.name, &text);
    let mut documents =
        if is_template { documents(&templates::without_actions(&text)) } else { documents(&text) }?;
    documents.iter_mut().for_each(templates::forget_actions);
    Ok(documents)
}
