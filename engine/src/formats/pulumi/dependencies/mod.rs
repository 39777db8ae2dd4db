//! The providers that Pulumi programs depend on, in any language.

mod code;
mod manifests;

use std::collections::BTreeSet;

use self::manifests::{Named, Patterns, Spelling, spellings};
use super::Pulumi;
use super::program::is_program_file;
use crate::apply::impact::assess;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::documents::{Booleans, Text, Tree, Unreadable, Workspace, decode};
use crate::formats::dependencies::{declaration, folder_of, folders_above, mentions, written};
use crate::formats::{Dependency, Finder, Inventory, Reader, Uses, Versions, Wanted};
use crate::model::Schema;
use crate::origin::{Origin, PULUMI};
use crate::read::File;
use crate::report::DependencyKind;
use crate::version::{Dialect, Range, Scheme, is_whole_version};

const PROJECT_FILES: [&str; 2] = ["Pulumi.yaml", "Pulumi.yml"];

/// The providers that one file names.
struct Listed<'f> {
    folder: &'f str,
    /// None for a project file.
    spelling: Option<&'static Spelling>,
    providers: Vec<Named>,
}

impl Finder for Pulumi {
    fn looks_at(&self, name: &str, listing: &BTreeSet<&str>) -> bool {
        let is_project = |folder: &str| {
            PROJECT_FILES.iter().any(|file| listing.contains(format!("{folder}{file}").as_str()))
        };
        spellings(name).next().is_some()
            || self.is_document(name)
            || code::is_code(name) && folders_above(name).any(is_project)
    }

    fn find(&self, files: &[File], budget: &Budget) -> Inventory {
        let (mut inventory, mut lists) = (Inventory::default(), Vec::new());
        let mut patterns = Patterns::default();
        for (file, index) in files.iter().zip(0..) {
            match lists_in(file, index, &mut patterns, budget) {
                Ok(own) => lists.extend(own),
                Err(unreadable) => inventory.unreadable.push((file.name.clone(), unreadable)),
            }
        }
        let (locks, manifests): (Vec<_>, Vec<_>) = lists.iter().partition(|list| list.is_lock());
        for manifest in &manifests {
            let lock = locks.iter().filter(|lock| lock.serves(manifest)).max_by_key(|lock| lock.folder.len());
            let in_use = |asked| lock.and_then(|lock| lock.meeting(asked)).unwrap_or(asked);
            let providers = manifest.providers.iter().map(in_use);
            inventory
                .dependencies
                .extend(providers.filter_map(|one| dependency(one, manifest.folder, files)));
        }
        // Beside a manifest, the rest of a lock file is what other packages need.
        for lock in locks.iter().filter(|lock| !manifests.iter().any(|manifest| lock.serves(manifest))) {
            inventory
                .dependencies
                .extend(lock.providers.iter().filter_map(|one| dependency(one, lock.folder, files)));
        }
        inventory
    }

    fn check(&self, files: &[File], uses: &Uses, upgrade: Versions, budget: &Budget) -> Analysis {
        let workspace = documents(files, uses, budget);
        Analysis::merged(vec![
            assess(upgrade.old, upgrade.new, &workspace, None, upgrade.options, budget),
            code::check(uses.among(files).filter(|file| code::is_code(&file.name)), upgrade, budget),
        ])
    }

    fn workspace(&self, files: &[File], uses: &Uses, schema: &Schema, budget: &Budget) -> Workspace {
        let mut workspace = documents(files, uses, budget);
        let programs = uses.among(files).filter(|file| code::is_code(&file.name));
        code::add_named(programs, schema, &mut workspace, budget);
        workspace
    }
}

/// The programs in YAML, and the stacks' states.
fn documents(files: &[File], uses: &Uses, budget: &Budget) -> Workspace {
    let is_document = |file: &&File| {
        is_program_file(&file.name)
            || Pulumi.is_document(&file.name) && mentions(file, &["urn:pulumi:"], budget)
    };
    let documents: Vec<File> =
        uses.among(files).filter(is_document).map(|file| file.clone().found()).collect();
    Pulumi.read_documents(&documents, budget)
}

fn lists_in<'f>(
    file: &'f File,
    index: u32,
    patterns: &mut Patterns,
    budget: &Budget,
) -> Result<Vec<Listed<'f>>, Unreadable> {
    let may_list = is_program_file(&file.name)
        || spellings(&file.name).next().is_some() && mentions(file, &["pulumi", "Pulumi"], budget);
    if !may_list {
        return Ok(Vec::new());
    }
    let content = decode(&file.bytes, budget)?;
    let (text, folder) = (Text::new(&content, index), folder_of(&file.name));
    if is_program_file(&file.name) {
        let providers = text.documents(Booleans::Strict, budget)?.iter().flat_map(of_project).collect();
        return Ok(vec![Listed { folder, spelling: None, providers }]);
    }
    let list = |spelling: &'static Spelling| Listed {
        folder,
        spelling: Some(spelling),
        providers: spelling.providers(&text, patterns),
    };
    Ok(spellings(&file.name).map(list).filter(|list| !list.providers.is_empty()).collect())
}

/// The `packages` of a project file, and the versions that its resources ask for.
fn of_project(project: &Tree) -> Vec<Named> {
    let named = |source: &str, version: &str, at| {
        let (publisher, name) = match source.split('/').collect::<Vec<_>>()[..] {
            [name] => (PULUMI, name),
            [publisher, name] | ["pulumi", publisher, name] if !publisher.contains('.') => (publisher, name),
            ["github.com", publisher, repository] => (publisher, repository.strip_prefix("pulumi-")?),
            _ => return None,
        };
        let [publisher, name, version] =
            [publisher, name, version.trim_start_matches('v')].map(str::to_owned);
        Some(Named { publisher, name, version, dialect: Dialect::Semver, at })
    };
    let packages = project.members_at("packages").iter().filter_map(|(_, package)| {
        let source = package.get("source").unwrap_or(package);
        match (source.text()?.rsplit_once('@'), package.get("version")) {
            // With parameters, the source only makes the package.
            _ if package.given("parameters").is_some() => None,
            (Some((name, version)), _) => named(name, version, source.at),
            (None, version) => named(source.text()?, written(version?)?, version?.at),
        }
    });
    let resources = project.members_at("resources").iter().filter_map(|(_, resource)| {
        let version = resource.get("options")?.get("version")?;
        let token = resource.text_at("type")?.trim_start_matches("pulumi:providers:");
        named(token.split(':').next()?, written(version)?, version.at)
    });
    packages.chain(resources).collect()
}

impl Listed<'_> {
    fn is_lock(&self) -> bool {
        self.spelling.is_some_and(|spelling| spelling.is_lock)
    }

    /// A workspace has one lock file, above all its manifests.
    fn serves(&self, manifest: &Self) -> bool {
        let language = |list: &Self| list.spelling.map(|spelling| spelling.language);
        language(self) == language(manifest) && manifest.folder.starts_with(self.folder)
    }

    /// The locked version, unless the manifest has left it behind.
    fn meeting(&self, asked: &Named) -> Option<&Named> {
        let range = Range::new(&asked.version, asked.dialect);
        let is_meant = |locked: &&Named| {
            (&locked.publisher, &locked.name) == (&asked.publisher, &asked.name)
                && !is_whole_version(&asked.version)
                && (range.allows(&locked.version) || !asked.version.contains(|c: char| c.is_ascii_digit()))
        };
        self.providers.iter().filter(is_meant).max_by_key(|locked| Scheme::Semver.parse(&locked.version))
    }
}

fn dependency(named: &Named, folder: &str, files: &[File]) -> Option<Dependency> {
    let Named { publisher, name, version, dialect, at } = named;
    let wanted = match Origin::pulumi(publisher, name) {
        _ if version.contains('$') => Wanted::computed(version),
        Ok(origin) => Wanted::release(origin, version, *dialect),
        Err(error) => Wanted::refused(version, &error)?,
    };
    let first = files.partition_point(|file| file.name.as_str() < folder);
    let below = (first..files.len()).take_while(|&index| files[index].name.starts_with(folder));
    Some(Dependency {
        kind: DependencyKind::PulumiProvider,
        name: format!("{publisher}/{name}"),
        wanted,
        holder: folder.to_owned(),
        declared_at: vec![declaration(files, *at)],
        uses: Uses::of_files(below),
    })
}
