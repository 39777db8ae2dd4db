//! The files of a package, and the upload that one path among them stands for. Nothing is written to disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{self, ReadError};
use schemagate_engine::model::NotChecked;
use schemagate_engine::origin::{OriginError, Pin, SubPath};
use schemagate_engine::read::{self, Document, File};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Fetched;
use super::download::Package;

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const MAX_ENTRIES: usize = 500_000;
const MAX_LINKS_IN_A_ROW: usize = 8;
/// It stands for the one folder at the top of an archive.
const ONLY_FOLDER: &str = "*";
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const UNPATCHED: &str = "The patches of the fetched kustomization were not applied to its definitions.";

pub fn select(package: Package, path: &SubPath, budget: &Budget) -> Result<Fetched> {
    match package {
        Package::Download(bytes) if path.is_empty() && !bytes.starts_with(ZIP_MAGIC) => Ok(bytes.into()),
        Package::Download(bytes) => {
            let tree = Tree::unpack(&bytes, budget.limits)?;
            let within = match (path.strip_prefix(ONLY_FOLDER), tree.only_folder()) {
                (Some(rest), top) => {
                    format!("{}/{rest}", top.context("the archive has no single top folder")?)
                }
                (None, Some(top)) if path.is_empty() => top.to_owned(),
                (None, _) => path.to_string(),
            };
            tree.upload(&within.parse()?, budget)
        }
        Package::Tree(bytes) => Tree::unpack(&bytes, budget.limits)?.upload(path, budget),
    }
}

pub struct Tree {
    files: BTreeMap<String, Bytes>,
    /// The target of each link that stays within the archive.
    links: BTreeMap<String, SubPath>,
    /// How many bytes may still be added.
    room: usize,
    limits: Limits,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Kustomization {
    resources: Option<Vec<String>>,
    bases: Option<Vec<String>>,
    components: Option<Vec<String>>,
    patches: Option<Vec<IgnoredAny>>,
    patches_strategic_merge: Option<Vec<IgnoredAny>>,
    patches_json6902: Option<Vec<IgnoredAny>>,
}

impl Tree {
    /// Reads zip or tar, the latter plain or compressed.
    pub fn unpack(bytes: &[u8], limits: Limits) -> Result<Self> {
        let mut tree =
            Self { files: BTreeMap::new(), links: BTreeMap::new(), room: limits.max_file_bytes(), limits };
        let added = if bytes.starts_with(ZIP_MAGIC) {
            tree.add_zip(bytes)
        } else {
            tree.add_tar(&read::decompress(bytes, limits)?)
        };
        added.context("cannot unpack it as zip, tar, tar.gz or tar.zst")?;
        tree.follow_links()?;
        Ok(tree)
    }

    pub fn file(&self, name: &str) -> Option<Bytes> {
        self.files.get(name).cloned()
    }

    fn add_zip(&mut self, bytes: &[u8]) -> Result<()> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if entry.is_symlink() {
                let target = self.take(&mut entry)?;
                self.add_link(&name, &target)?;
            } else if entry.is_file() {
                self.add_file(&name, &mut entry)?;
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, bytes: &[u8]) -> Result<()> {
        for entry in tar::Archive::new(bytes).entries()? {
            let mut entry = entry?;
            let (name, kind) =
                (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
            if kind.is_symlink() {
                self.add_link(&name, &entry.link_name_bytes().unwrap_or_default())?;
            } else if kind.is_file() {
                self.add_file(&name, &mut entry)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, content: &mut impl Read) -> Result<()> {
        let bytes = self.take(content)?;
        self.files.extend(name.parse().ok().map(|name: SubPath| (name.to_string(), bytes.into())));
        self.spend(name.len())
    }

    fn add_link(&mut self, name: &str, target: &[u8]) -> Result<()> {
        let target = String::from_utf8_lossy(target);
        if let Ok(name) = name.parse::<SubPath>()
            && let Ok(resolved) = name.join(&format!("../{target}"))
            && !target.starts_with('/')
        {
            self.links.insert(name.to_string(), resolved);
        }
        self.spend(name.len())
    }

    fn take(&mut self, content: &mut impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        content.take(self.room as u64 + 1).read_to_end(&mut bytes)?;
        self.spend(bytes.len())?;
        Ok(bytes)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        ensure!(self.files.len() + self.links.len() <= MAX_ENTRIES, "it has more than {MAX_ENTRIES} entries");
        self.room = self.room.checked_sub(bytes).with_context(|| {
            format!("it holds more than the limit of {} MiB (--max-file-mib)", self.limits.max_file_mib)
        })?;
        Ok(())
    }

    /// Puts in the place of each link what it leads to, unless that is a folder around the link.
    fn follow_links(&mut self) -> Result<()> {
        let mut waiting = std::mem::take(&mut self.links);
        waiting.retain(|name, target| !name.starts_with(&prefix_of(target)));
        for _ in 0..MAX_LINKS_IN_A_ROW {
            for (name, target) in std::mem::take(&mut waiting) {
                let below =
                    self.below(&target).map(|(rest, bytes)| (format!("{name}/{rest}"), bytes.clone()));
                let copies: Vec<_> =
                    below.chain(self.file(&target).map(|bytes| (name.clone(), bytes))).collect();
                if copies.is_empty() {
                    waiting.insert(name, target);
                }
                for (name, bytes) in copies {
                    self.spend(name.len() + bytes.len())?;
                    self.files.insert(name, bytes);
                }
            }
        }
        Ok(())
    }

    fn only_folder(&self) -> Option<&str> {
        let (top, _) = self.files.keys().next()?.split_once('/')?;
        (self.below(top).count() == self.files.len()).then_some(top)
    }

    /// The files of a folder, named from there down.
    fn below<'t>(&'t self, folder: &str) -> impl Iterator<Item = (&'t str, &'t Bytes)> + use<'t> {
        let prefix = prefix_of(folder);
        let from_there = self.files.range(prefix.clone()..);
        from_there.map_while(move |(name, bytes)| Some((name.strip_prefix(&prefix)?, bytes)))
    }

    fn files_below(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<File> {
        let wanted = self.below(folder).filter(|(name, _)| is_wanted(name));
        wanted.map(|(name, bytes)| File::new(name, bytes.clone())).collect()
    }

    fn upload(&self, path: &SubPath, budget: &Budget) -> Result<Fetched> {
        if let Some(bytes) = self.file(path) {
            let name = path.rsplit('/').next().unwrap_or_default();
            let neighbours = |name: &str| Some(self.file(&path.join(&format!("../{name}")).ok()?)?.into());
            return Ok(Bytes::from(formats::gather(File::new(name, bytes), &neighbours, budget)?).into());
        }
        let is_in_sight = |name: &str| !name.split('/').rev().skip(1).any(|folder| folder.starts_with('.'));
        let mut files = self.files_below(path, is_in_sight);
        ensure!(!files.is_empty(), "it has no file or folder `{path}`");
        let mut not_checked = Vec::new();
        if !formats::is_whole_folder(&|mark| files.iter().any(|file| file.name == mark)) {
            if let Some(upload) = self.with_named_folders(path, budget) {
                return Ok(Bytes::from(upload?).into());
            }
            if self.kustomization(path).is_some() {
                files = self.resources(path, &mut not_checked, budget)?;
            } else {
                files.retain(|file| formats::is_schema_file(&file.name) && !file.name.starts_with('.'));
            }
        }
        Ok(Fetched { bytes: formats::pack(&files, budget)?.into(), not_checked })
    }

    /// The upload of a module, which takes in the folders that it calls, wherever in the package they are.
    fn with_named_folders(&self, top: &SubPath, budget: &Budget) -> Option<Result<Vec<u8>, ReadError>> {
        let in_folder = |way: &str, is_wanted: &dyn Fn(&str) -> bool| {
            let Ok(folder) = top.join(way) else { return Ok(Vec::new()) };
            Ok(self.files_below(&folder, |name| !name.contains('/') && is_wanted(name)))
        };
        formats::pack_folder(&in_folder, None, budget)
    }

    fn kustomization(&self, folder: &SubPath) -> Option<Bytes> {
        KUSTOMIZATIONS.iter().find_map(|name| self.file(&folder.join(name).ok()?))
    }

    /// The files that a kustomization lists, itself or through others.
    fn resources(
        &self,
        top: &SubPath,
        not_checked: &mut Vec<NotChecked>,
        budget: &Budget,
    ) -> Result<Vec<File>> {
        let (mut files, mut seen, mut waiting) = (Vec::new(), BTreeSet::new(), vec![top.clone()]);
        while let Some(path) = waiting.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            if let Some(bytes) = self.file(&path) {
                files.push(File::new(&*path, bytes));
                continue;
            }
            let bytes =
                self.kustomization(&path).with_context(|| format!("it lacks the resource `{path}`"))?;
            let parse = || Document::new(&bytes, budget)?.parse::<Kustomization>();
            let read = parse().with_context(|| format!("in the kustomization of `{path}`"))?;
            let patches = [read.patches, read.patches_strategic_merge, read.patches_json6902];
            if patches.iter().flatten().any(|patches| !patches.is_empty()) {
                *not_checked = vec![NotChecked::BlindSpot(UNPATCHED)];
            }
            for item in [read.resources, read.bases, read.components].into_iter().flatten().flatten() {
                match Pin::resource(&item) {
                    Err(OriginError::Local) => waiting.push(path.join(&item)?),
                    _ => bail!(
                        "the kustomization of `{path}` has remote resources of its own; name those directly"
                    ),
                }
            }
        }
        Ok(files)
    }
}

fn prefix_of(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}
