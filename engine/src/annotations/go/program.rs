//! The packages of a module. Each is listed when it is first named, and each declaration parsed when it is first needed.

use std::collections::hash_map::Entry;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::module::Module;
use super::syntax::outline::{self, Tokens};
use super::syntax::{Body, Parser, Stmt, unquote};
use crate::read::InputError;

/// More than any provider has. It bounds the tables here, and the search for a name among a file's imports.
const MAX_DECLARATIONS: usize = 1_000_000;
const MAX_IMPORTS: usize = 2000;
const MAX_IMPORT_LENGTH: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PackageId(usize);

#[derive(Clone, Copy)]
pub struct FileId(usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeclarationId(usize);

#[derive(Default)]
pub struct Package<'a> {
    pub name: &'a str,
    /// By the type of the receiver, which may be empty, and name. One that is declared twice is none.
    members: HashMap<(&'a str, &'a str), Option<DeclarationId>>,
    pub initializers: Vec<DeclarationId>,
    imports: Vec<&'a str>,
}

struct SourceFile<'a> {
    package: PackageId,
    imports: &'a [Import<'a>],
}

#[derive(Clone, Copy)]
struct Import<'a> {
    /// Its alias, or else what packages with such a path are usually called.
    name: &'a str,
    is_aliased: bool,
    path: &'a str,
}

struct Declaration<'a> {
    file: FileId,
    keyword: &'a str,
    text: &'a str,
    /// It is empty if the declaration cannot be read.
    parsed: Option<&'a [Stmt<'a>]>,
}

pub struct Program<'a> {
    module: &'a Module<'a>,
    /// The files' text is no more than what was sent, so it is kept apart from what counts as working memory.
    texts: &'a Bump,
    arena: &'a Bump,
    /// Packages that are known by what they do, and so are not read even if they are vendored.
    is_modelled: fn(&str) -> bool,
    parser: Parser,
    by_path: HashMap<&'a str, Option<PackageId>>,
    packages: Vec<Package<'a>>,
    files: Vec<SourceFile<'a>>,
    declarations: Vec<Declaration<'a>>,
    /// By the address of their text.
    bodies: HashMap<usize, Option<&'a [Stmt<'a>]>>,
    /// Why a package could not be listed. Nothing that was found can be trusted then.
    pub failure: Option<InputError>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, texts: &'a Bump, arena: &'a Bump, is_modelled: fn(&str) -> bool) -> Self {
        Self {
            module,
            texts,
            arena,
            is_modelled,
            parser: Parser::new(),
            by_path: HashMap::default(),
            packages: Vec::new(),
            files: Vec::new(),
            declarations: Vec::new(),
            bodies: HashMap::default(),
            failure: None,
        }
    }

    pub fn package(&self, id: PackageId) -> &Package<'a> {
        &self.packages[id.0]
    }

    pub fn package_of(&self, file: FileId) -> PackageId {
        self.files[file.0].package
    }

    /// The result is none if the tree does not hold it.
    pub fn load(&mut self, path: &'a str) -> Option<PackageId> {
        if let Some(&known) = self.by_path.get(path) {
            return known;
        }
        let loaded = self.list(path).unwrap_or_else(|failure| {
            self.failure = Some(failure);
            None
        });
        self.by_path.insert(path, loaded);
        loaded
    }

    fn list(&mut self, path: &str) -> Result<Option<PackageId>, InputError> {
        let is_wanted = self.failure.is_none() && (self.module.owns(path) || !(self.is_modelled)(path));
        let Some(folder) = self.module.folder_of(path) else { return Ok(None) };
        if !is_wanted {
            return Ok(None);
        }
        let id = PackageId(self.packages.len());
        let mut package = Package::default();
        for file in self.module.folders.list(&folder)?.files.iter().filter(|file| file.name.ends_with(".go"))
        {
            let text = String::from_utf8_lossy(&file.bytes);
            let text = text.trim_start_matches('\u{feff}');
            if outline::is_built(text) {
                self.add_file(self.texts.alloc_str(text), id, &mut package).map_err(|cause| {
                    InputError::at(format!("{folder}/{}", file.name).trim_start_matches('/'), cause)
                })?;
            }
        }
        let is_there = !package.name.is_empty();
        self.packages.push(package);
        Ok(is_there.then_some(id))
    }

    fn add_file(&mut self, text: &'a str, id: PackageId, package: &mut Package<'a>) -> Result<(), String> {
        let file = FileId(self.files.len());
        let mut imports = Vec::new();
        for piece in outline::pieces(text) {
            let (keyword, rest) = outline::keyword_and_specs(piece);
            let mut declare = |text, names: &mut dyn Iterator<Item = (&'a str, &'a str)>| {
                self.declare(Declaration { file, keyword, text, parsed: None }, names, package)
            };
            let names = |spec| outline::names(spec).map(|name| ("", name));
            match keyword {
                "package" => package.name = rest.trim(),
                "import" => imports
                    .extend(outline::pieces(rest).take(MAX_IMPORTS + 1).filter_map(|spec| self.import(spec))),
                "func" => declare(rest, &mut outline::function_name(rest).into_iter())?,
                // A constant may depend on its place in the group.
                "const" => declare(rest, &mut outline::pieces(rest).flat_map(names))?,
                "var" | "type" => {
                    outline::pieces(rest).try_for_each(|spec| declare(spec, &mut names(spec)))?
                }
                _ => {}
            }
            if imports.len() > MAX_IMPORTS {
                return Err(format!("it has more than {MAX_IMPORTS} imports"));
            }
        }
        package
            .imports
            .extend(imports.iter().map(|import| import.path).filter(|path| self.module.owns(path)));
        self.files.push(SourceFile { package: id, imports: self.arena.alloc_slice_copy(&imports) });
        Ok(())
    }

    fn declare(
        &mut self,
        declaration: Declaration<'a>,
        names: &mut dyn Iterator<Item = (&'a str, &'a str)>,
        package: &mut Package<'a>,
    ) -> Result<(), String> {
        let id = DeclarationId(self.declarations.len());
        self.declarations.push(declaration);
        for name in names {
            if id.0.max(package.members.len()) >= MAX_DECLARATIONS {
                return Err(format!("the source declares more than {MAX_DECLARATIONS} names"));
            }
            match package.members.entry(name) {
                _ if name == ("", "init") => package.initializers.push(id),
                Entry::Occupied(mut twice) => *twice.get_mut() = None,
                Entry::Vacant(once) => drop(once.insert(Some(id))),
            }
        }
        Ok(())
    }

    fn import(&self, spec: &'a str) -> Option<Import<'a>> {
        let mut tokens = Tokens::new(spec);
        let (alias, literal) = match (tokens.next()?, tokens.next()) {
            (alias, Some(literal)) => (Some(alias), literal),
            (literal, None) => (None, literal),
        };
        let path = unquote(literal).filter(|path| path.len() <= MAX_IMPORT_LENGTH)?;
        let path: &str = self.texts.alloc_str(&path);
        Some(Import { name: alias.unwrap_or_else(|| usual_name(path)), is_aliased: alias.is_some(), path })
    }

    /// The path of the package that a file calls `name`.
    pub fn imported_as(&mut self, file: FileId, name: &str) -> Option<&'a str> {
        let imports = self.files[file.0].imports;
        let unnamed = || imports.iter().filter(|import| !import.is_aliased);
        let found =
            imports.iter().filter(|import| import.name == name).min_by_key(|import| !import.is_aliased);
        let is_called_so =
            |import: &&Import<'a>| self.load(import.path).is_some_and(|id| self.package(id).name == name);
        Some(found.or_else(|| unnamed().find(is_called_so))?.path)
    }

    pub fn import_count(&self, file: FileId) -> usize {
        self.files[file.0].imports.len()
    }

    /// The packages whose names a file uses as its own.
    pub fn dot_imports(&self, file: FileId) -> impl Iterator<Item = &'a str> + use<'a> {
        self.files[file.0].imports.iter().filter(|import| import.name == ".").map(|import| import.path)
    }

    pub fn declares(&self, package: PackageId, receiver: &'a str, name: &'a str) -> bool {
        self.package(package).members.contains_key(&(receiver, name))
    }

    pub fn member(&self, package: PackageId, receiver: &'a str, name: &'a str) -> Option<DeclarationId> {
        *self.package(package).members.get(&(receiver, name))?
    }

    /// The receiver, name and text of each member, in the order of the source.
    pub fn members(&self, package: PackageId) -> Vec<(&'a str, &'a str, &'a str)> {
        let members = self.package(package).members.iter();
        let mut members: Vec<_> = members.filter_map(|(&name, &id)| Some((id?, name))).collect();
        members.sort_unstable();
        members.dedup_by_key(|(id, _)| *id);
        members
            .into_iter()
            .map(|(id, (receiver, name))| (receiver, name, self.declarations[id.0].text))
            .collect()
    }

    /// What it declares, which is nothing if it cannot be read.
    pub fn parse(&mut self, id: DeclarationId) -> (FileId, &'a [Stmt<'a>]) {
        let Declaration { file, keyword, text, parsed } = &mut self.declarations[id.0];
        (
            *file,
            *parsed.get_or_insert_with(|| {
                self.parser.declaration(self.arena, keyword, text).unwrap_or_default()
            }),
        )
    }

    /// The result is none if it cannot be read.
    pub fn statements(&mut self, body: Body<'a>) -> Option<&'a [Stmt<'a>]> {
        match body {
            Body::Parsed(statements) => Some(statements),
            Body::Text(text) => {
                *self.bodies.entry(text.as_ptr().addr()).or_insert_with(|| self.parser.body(self.arena, text))
            }
        }
    }

    /// These packages and the module's own that they import, each after those that it needs.
    pub fn with_imports(&mut self, roots: &[PackageId]) -> Vec<PackageId> {
        let (mut ordered, mut seen) = (Vec::new(), HashSet::default());
        for &root in roots {
            let mut trail = Vec::from_iter(seen.insert(root).then_some((root, 0)));
            while let Some((package, done)) = trail.pop() {
                let Some(&path) = self.package(package).imports.get(done) else {
                    ordered.push(package);
                    continue;
                };
                trail.push((package, done + 1));
                trail.extend(self.load(path).filter(|import| seen.insert(*import)).map(|import| (import, 0)));
            }
        }
        ordered
    }
}

/// `yaml` for `gopkg.in/yaml.v3`, and `uuid` for `example.com/go-uuid/v2`.
fn usual_name(path: &str) -> &str {
    let is_version = |name: &&str| name.strip_prefix('v').is_some_and(|major| major.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|name| !is_version(name)).unwrap_or(path);
    last.split('.').next().unwrap_or(last).trim_start_matches("go-")
}
