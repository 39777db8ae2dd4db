//! Ways to a result that read less than both schemas. Each gives none unless that is sure to be the same result.

use std::collections::BTreeSet;

use super::SchemaPair;
use crate::budget::Budget;
use crate::changes::Analysis;
use crate::compare::{self, Question, Renames};
use crate::documents::Selector;
use crate::formats::{self, Format, Hints, Parted};
use crate::model::{Name, NotChecked, Schema};
use crate::read::File;
use crate::threads::join;

/// Larger files are not worth reading twice.
const MAX_DOCUMENT_BYTES: usize = 256 << 10;

/// Compares two bundles, and reads what they have in common only once.
pub fn compare_in_parts(
    [old, new]: [&[u8]; 2],
    hints: &Hints,
    question: &Question,
    budget: &Budget,
) -> Option<Analysis> {
    let (format, Parted { old, new, common }) =
        question.pairing.is_none().then(|| formats::part(old, new, hints))??;
    let hints = Hints { format: Some(format), ..hints.clone() };
    let read = |text: &str| Some(formats::read(text.as_bytes(), &hints, budget).ok()?.1);
    let compare = |old: &Schema, new: &Schema| {
        let analysis = compare::answer(old, new, question, Renames::new(), budget).ok()?;
        Some((analysis, families(old).chain(families(new)).collect::<BTreeSet<Name>>()))
    };
    // A fault that persists is reported, so even what is unchanged has to be read.
    let unchanged = |text: &str| {
        let schema = read(text)?;
        let skips_some =
            schema.not_checked.iter().any(|limit| matches!(limit, NotChecked::OtherDocuments(_)));
        compare(&schema, &schema).filter(|_| !skips_some)
    };
    let (old, new) = join(|| read(&old), || read(&new));
    let (mut analysis, mut seen) = compare(&old?, &new?)?;
    let (first, second) = join(|| unchanged(&common[0]), || unchanged(&common[1]));
    for (part, families) in [first?, second?] {
        if !families.into_iter().all(|family| seen.insert(family)) {
            return None;
        }
        analysis.causes.extend(part.causes);
    }
    Some(analysis)
}

fn families(schema: &Schema) -> impl Iterator<Item = Name> {
    let entities = schema.entities.values().chain(schema.dormant.values());
    entities.filter_map(|entity| Some(entity.api_version.as_ref()?.family.clone()))
}

/// The names of the entities that some files use, for [`Hints::only`].
pub fn names_in_use(format: Format, files: [&[File]; 2], budget: &Budget) -> Option<BTreeSet<Name>> {
    let is_small =
        files.into_iter().flatten().map(|file| file.bytes.len()).sum::<usize>() <= MAX_DOCUMENT_BYTES;
    let workspaces = is_small.then(|| files.map(|files| format.reader().read_documents(files, budget)))?;
    let name = |selector| if let Selector::Entity(id) = selector { Some(id.name) } else { None };
    workspaces.iter().flat_map(|workspace| workspace.selectors()).map(name).collect()
}

/// Whether two versions, of which only the entities with these `names` were read, give what the whole ones would.
///
/// The successor of a removed entity may be any other, and a report says so if nothing changed at all.
pub fn is_enough(SchemaPair { old, new, .. }: &SchemaPair, names: &BTreeSet<Name>) -> bool {
    let mut used = old.entities.keys().filter(|id| names.contains(&id.name));
    used.all(|id| new.entities.contains_key(id)) && !old.same_content(new)
}
