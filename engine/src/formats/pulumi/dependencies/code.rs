//! Programs in a general language, which are not parsed. A change whose names all stand in one file may hit it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::budget::Budget;
use crate::changes::{Analysis, Cause, Note, Occurrence};
use crate::compare;
use crate::documents::{
    Data, DocumentKind, DocumentResult, DocumentStatus, Instance, Position, Purpose, Read, Role, Selector,
    Tree, Usage, Workspace, address, decode,
};
use crate::formats::Versions;
use crate::model::{Affects, EntityId, EntityKind, NotChecked, Schema, Severity};
use crate::read::File;
use crate::rules::Rule;

const NOT_PARSED: &str = "A Pulumi program that is not in YAML is only searched for names; \
    put the output of `pulumi stack export` beside it to check its values.";

const CODE: DocumentKind = DocumentKind::complete("pulumi-code");

pub fn is_code(name: &str) -> bool {
    const ENDINGS: [&str; 10] = [".ts", ".mts", ".js", ".mjs", ".py", ".go", ".cs", ".fs", ".vb", ".java"];
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The first line of each word of a file.
struct Words {
    as_written: HashMap<String, u32>,
    /// In a spelling that `maxSize`, `max_size` and `MaxSize` share.
    folded: HashMap<String, u32>,
}

pub fn check<'f>(files: impl Iterator<Item = &'f File>, upgrade: Versions, budget: &Budget) -> Analysis {
    let Versions { old, new, options } = upgrade;
    let (mut documents, mut words) = (Vec::new(), Vec::new());
    // For each entity, the documents that name it, and where.
    let mut uses: BTreeMap<&EntityId, Vec<(usize, u32)>> = BTreeMap::new();
    for file in files {
        let Ok(text) = decode(&file.bytes, budget) else { continue };
        let own = Words::new(&text);
        let named: Vec<_> = old.entities.keys().filter_map(|id| Some((id, own.naming(id)?))).collect();
        named.iter().for_each(|&(id, line)| uses.entry(id).or_default().push((documents.len(), line)));
        if !named.is_empty() {
            documents.push(DocumentResult {
                checked: named.len(),
                ..DocumentResult::new(&file.name, Some(&CODE))
            });
            words.push(own);
        }
    }
    if uses.is_empty() {
        return Analysis::default();
    }

    let used: BTreeSet<&EntityId> = uses.keys().copied().collect();
    let mut analysis = compare::as_used(old, new, &used, &options.comparison, budget);
    analysis.causes.retain(|cause| cause.change.severity.may_break());
    for cause in &mut analysis.causes {
        cause.change.severity = Severity::Undecided;
        for &(index, line) in uses.get(&cause.entity).into_iter().flatten() {
            let Some((line, usage)) = words[index].meeting(cause, line) else { continue };
            let document = &mut documents[index];
            document.status = DocumentStatus::Undecided;
            let address = address(cause.entity.name.rsplit(':').next().unwrap_or_default(), &cause.path);
            cause.occurrences.push(Occurrence {
                note: Note::remark("going by the names in this file"),
                ..Occurrence::new(&document.file, line, address, usage, Severity::Undecided)
            });
        }
    }
    analysis.causes.retain(|cause| !cause.occurrences.is_empty() || cause.rule() == Rule::BudgetExhausted);
    analysis.not_checked.push(NotChecked::BlindSpot(NOT_PARSED));
    Analysis { documents, ..analysis }
}

/// Each entity that a program names may be given anything, and may have anything read from it.
pub fn add_named<'f>(
    files: impl Iterator<Item = &'f File>,
    schema: &Schema,
    workspace: &mut Workspace,
    budget: &Budget,
) {
    for words in files.filter_map(|file| decode(&file.bytes, budget).ok()).map(|text| Words::new(&text)) {
        for id in schema.entities.keys().filter(|id| words.naming(id).is_some()) {
            let at = Position::default();
            workspace.instances.push(Instance {
                selector: Selector::Entity(id.clone()),
                owner: None,
                role: Role::Written,
                address: String::new(),
                identity: String::new(),
                value: Tree::new(at, Data::Unknown(None)),
            });
            let (entity, address, purpose) = (id.clone(), String::new(), Purpose::Unseen);
            workspace.reads.push(Read {
                entity,
                owner: None,
                address,
                accesses: Vec::new(),
                purpose,
                detour: None,
                at,
            });
        }
    }
}

impl Words {
    fn new(text: &str) -> Self {
        let mut words = Self { as_written: HashMap::default(), folded: HashMap::default() };
        for (line, number) in text.lines().zip(1..) {
            for word in line.split(|c: char| !c.is_alphanumeric() && c != '_') {
                words.as_written.entry(word.to_owned()).or_insert(number);
                words.folded.entry(fold(word)).or_insert(number);
            }
        }
        words
    }

    fn line_of(&self, name: &str) -> Option<u32> {
        self.folded.get(&fold(name)).copied()
    }

    /// Where it names an entity, if it names its package and its module too.
    fn naming(&self, id: &EntityId) -> Option<u32> {
        let (package, module, name) = match id.name.split(':').collect::<Vec<_>>()[..] {
            [_, _, package] if id.kind == EntityKind::Provider => (package, "index", "Provider"),
            [package, module, name] => (package, module.split(['/', '.']).next()?, name),
            _ => return None,
        };
        // Go has `NewBucket`, and `LookupBucket` for `getBucket`.
        let line = match id.kind {
            EntityKind::Function => self.line_of(name).or(self.line_of(&name.replacen("get", "lookup", 1))),
            _ => self.as_written.get(name).or(self.as_written.get(&format!("New{name}"))).copied(),
        }?;
        let package = fold(package.split('-').next()?);
        let has_package =
            self.folded.keys().any(|word| word.trim_start_matches("pulumi").starts_with(&package));
        (has_package && (module == "index" || self.line_of(module).is_some())).then_some(line)
    }

    /// Where a change may hit a file that names its entity on `line`.
    fn meeting(&self, cause: &Cause, line: u32) -> Option<(u32, Usage)> {
        let names = cause.path.names();
        let Some((last, parents)) = names.split_last() else { return Some((line, Usage::Declares)) };
        let parent_line = parents.iter().try_fold(line, |_, name| self.line_of(name))?;
        let is_demand = matches!(cause.rule(), Rule::RequiredAdded | Rule::BecameRequired);
        let usage = if cause.change.hurts(Affects::Config) { Usage::Sets } else { Usage::Reads };
        match (self.line_of(last), is_demand) {
            (None, true) => Some((parent_line, Usage::Omits)),
            (Some(line), false) => Some((line, usage)),
            _ => None,
        }
    }
}

fn fold(word: &str) -> String {
    word.replace('_', "").to_lowercase()
}
