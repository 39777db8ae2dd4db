//! Makes the sure moves in YAML and JSON, whichever format's documents they are. An edit stands only if the file
//! then reads as it should.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use serde::de::IgnoredAny;

use super::outline::Outline;
use crate::apply::{EditLog, Fate, Move, Relocation, Upgrade, relocate};
use crate::budget::Budget;
use crate::documents::{Data, Form, Instance, Role, Text, Tree, Workspace, address, decode, json};
use crate::formats::Reader;
use crate::model::Path;
use crate::read::File;

const BY_HAND: &str =
    "its layout, such as flow style, an alias or a comment in JSON, has to be edited by hand";

/// A file on its way to the new version.
enum Draft {
    Yaml {
        outline: Outline,
        is_edited: bool,
    },
    /// It is written anew from the one instance that it is.
    Json {
        original: String,
        edited: Option<String>,
    },
    Fixed,
}

/// The new text of each file that changes.
pub fn rewrite(
    reader: &dyn Reader,
    files: &[File],
    is_data: &dyn Fn(usize) -> bool,
    workspace: &Workspace,
    upgrade: &Upgrade,
    logs: &mut [EditLog],
    budget: &Budget,
) -> Vec<Option<String>> {
    let drafts = files.iter().map(|_| None).collect();
    let mut migration = DataMigration { files, drafts, attempts: Vec::new(), budget };
    let mut expected = Vec::new();
    for (index, instance) in workspace.instances.iter().enumerate() {
        // Merged values follow their layers, which are edited in their place.
        let is_merged = instance.value.form != Form::Layer
            && index > 0
            && workspace.instances[index - 1].value.form == Form::Layer;
        if instance.role == Role::Written && is_data(instance.value.at.file as usize) && !is_merged {
            let moves = upgrade.changes_of(instance).map(|changes| changes.sure_moves()).unwrap_or_default();
            expected.push((index, substance(&migration.instance(instance, &moves))));
        }
    }

    let mut contents = Vec::from_iter(migration.drafts.into_iter().map(|draft| draft?.into_edited()));
    if contents.iter().any(Option::is_some) {
        let edited = |(file, content): (&File, &Option<String>)| File {
            bytes: content.clone().map_or_else(|| file.bytes.clone(), Into::into),
            ..file.clone()
        };
        let result = reader.read_documents(&Vec::from_iter(files.iter().zip(&contents).map(edited)), budget);
        let is_complete = result.instances.len() == workspace.instances.len();
        for (index, digest) in expected {
            if !is_complete || substance(&result.instances[index].value) != digest {
                contents[workspace.instances[index].value.at.file as usize] = None;
            }
        }
    }
    for Attempt { instance, relocation, is_made } in migration.attempts {
        let file = relocation.at.file as usize;
        // The edits to a file that stays as it is are listed, for a person to make.
        if is_made || contents[file].is_none() {
            logs[file].relocation(instance, &relocation);
        }
        if !is_made || contents[file].is_none() {
            logs[file].obstacle(address(&instance.address, &relocation.from), BY_HAND);
        }
    }
    contents
}

struct DataMigration<'m> {
    files: &'m [File],
    /// None for a file in which no edit was tried.
    drafts: Vec<Option<Draft>>,
    attempts: Vec<Attempt<'m>>,
    budget: &'m Budget,
}

struct Attempt<'m> {
    instance: &'m Instance,
    relocation: Relocation,
    /// The text did not stand in the way.
    is_made: bool,
}

impl<'m> DataMigration<'m> {
    /// What the instance holds after those moves that could be made.
    fn instance(&mut self, instance: &'m Instance, moves: &[Move]) -> Tree {
        let (mut tree, file) = (instance.value.clone(), instance.value.at.file as usize);
        for one in Move::in_turn(moves) {
            if tree.select(&one.from).is_empty() || self.budget.is_cancelled() {
                continue;
            }
            let mut moved = tree.clone();
            let relocations = relocate(&mut moved, &[one], false);
            let is_possible = |relocation: &&Relocation| !matches!(relocation.fate, Fate::Blocked(_));
            let possible: Vec<&Relocation> = relocations.iter().filter(is_possible).collect();
            let mut is_made = true;
            if !possible.is_empty() {
                possible.iter().for_each(|relocation| drop_empty_parents(&mut moved, &relocation.from));
                let mut draft = self.drafts[file].take().unwrap_or_else(|| self.draft(instance));
                is_made = draft.edit(&possible, &moved);
                self.drafts[file] = Some(draft);
                if is_made {
                    tree = moved;
                }
            }
            self.attempts.extend(relocations.into_iter().map(|relocation| Attempt {
                instance,
                relocation,
                is_made,
            }));
        }
        tree
    }

    fn draft(&self, instance: &Instance) -> Draft {
        let file = instance.value.at.file;
        let Ok(original) = decode(&self.files[file as usize].bytes, self.budget) else { return Draft::Fixed };
        if !Text::new(&original, file).is_json() {
            return Draft::Yaml { outline: Outline::new(&original), is_edited: false };
        }
        // Comments would be lost.
        let is_plain = serde_json::from_str::<IgnoredAny>(&original).is_ok();
        let whole = json::parse(&Text::new(&original, file));
        if is_plain && whole.is_ok_and(|whole| substance(&whole) == substance(&instance.value)) {
            Draft::Json { original: original.into_owned(), edited: None }
        } else {
            Draft::Fixed
        }
    }
}

impl Draft {
    fn into_edited(self) -> Option<String> {
        match self {
            Self::Yaml { outline, is_edited } => is_edited.then(|| outline.to_string()),
            Self::Json { edited, .. } => edited,
            Self::Fixed => None,
        }
    }

    /// Says whether it could. `result` is what the instance holds afterwards.
    fn edit(&mut self, relocations: &[&Relocation], result: &Tree) -> bool {
        match self {
            Self::Yaml { outline, is_edited } => {
                let is_made = outline.attempt(|outline| {
                    relocations.iter().try_for_each(|Relocation { from, at, fate, .. }| {
                        let to = if let Fate::Moved(to) = fate { Some(&to[..]) } else { None };
                        outline.relocate(at.line, from, to)
                    })
                });
                *is_edited |= is_made;
                is_made
            }
            Self::Json { original, edited } => {
                *edited = Some(json::write_like(result, original));
                true
            }
            Self::Fixed => false,
        }
    }
}

fn drop_empty_parents(tree: &mut Tree, of: &Path) {
    for depth in (1..of.len()).rev() {
        let is_empty = tree.at_keys(&of[..depth]).is_some_and(|parent| parent.is_map() && parent.is_empty());
        if is_empty && let Some((holder, name)) = tree.at_keys_mut(&of[..depth - 1]).zip(of[depth - 1].name())
        {
            holder.take(name);
        }
    }
}

/// A digest of its value, in which the order of keys does not count, and a map that holds nothing is as good as none.
fn substance(tree: &Tree) -> u64 {
    const NOTHING: u64 = 0;
    let hasher = FixedState::default();
    match &tree.data {
        Data::List(items) => hasher.hash_one(Vec::from_iter(items.iter().map(substance))),
        Data::Map(members) => {
            let members = members.iter().map(|(name, member)| (name, substance(member)));
            let filled = members.filter(|&(_, digest)| digest != NOTHING);
            filled.map(|member| hasher.hash_one(member)).fold(NOTHING, u64::wrapping_add)
        }
        _ => hasher.hash_one(tree.to_value().to_string()),
    }
}
