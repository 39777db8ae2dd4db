//! Takes facts from files that were not written as annotations.

use foldhash::HashMap;

use super::go::Archive;
use super::{Annotations, Facts};
use crate::budget::Budget;
use crate::documents::Text;
use crate::formats::{Format, Hints, Source};
use crate::model::{Access, Entity, EntityId, EntityKind, Fact, Member, Node, Path, Schema, Side};
use crate::read::{self, Content, Document, InputError};

/// Two resources are the same if this share of the inputs of one is found in the other.
const SHARED_INPUTS: f32 = 0.7;
/// Blocks nest deeper only by repeating themselves.
const MAX_DEPTH: usize = 6;

pub fn read(bytes: &[u8], schema: &Schema, budget: &Budget) -> Result<Annotations, InputError> {
    let bytes = read::decompress(bytes, budget.limits)?;
    if read::is_archive(&bytes)
        && let Content::Tree(files) = Content::new(&bytes, budget)?
        && let Some(archive) = Archive::of_source(files)
    {
        return Annotations::from_source(&archive, schema, budget);
    }
    let hints = Hints::default();
    if let Ok(source) = Source::open(&bytes, &hints, budget) {
        let other = source.read().map_err(|error| InputError::at("the top level", error.to_string()))?;
        return Ok(from_schema(&other, schema));
    }
    let text = read::decode(&bytes)?;
    match Format::readers().find_map(|reader| reader.replaced_paths(&Text::new(&text, 0))) {
        Some(paths) => Ok(from_plan(paths, schema)),
        None => Document::new(&bytes, budget)?.parse(),
    }
}

/// A plan's paths go on into the keys of maps, which are its author's own, and are cut off.
fn from_plan(paths: Vec<(EntityId, Path)>, schema: &Schema) -> Annotations {
    let mut annotations = Annotations::default();
    for (id, path) in paths {
        let names = path.names();
        let Some(root) = schema.entities.get(&id).and_then(|entity| schema.root(entity, Side::Input)) else {
            continue;
        };
        let attribute = (1..=names.len())
            .rev()
            .find_map(|depth| root.descend(names[..depth].iter().copied(), Side::Input));
        if let Some(attribute) = attribute {
            annotations
                .resources
                .entry(id.name.to_string())
                .or_default()
                .immutable
                .insert(attribute.path.to_string());
        }
    }
    annotations
}

/// From another description of the same provider, whose names may be spelled for another language.
fn from_schema(other: &Schema, schema: &Schema) -> Annotations {
    let mut by_name: HashMap<String, Vec<&Entity>> = HashMap::default();
    if !other.shows(Fact::Immutability) {
        return Annotations::default();
    }
    for (id, entity) in resources(other) {
        spellings(&id.name).into_iter().for_each(|name| by_name.entry(name).or_default().push(entity));
    }
    let facts_of = |(id, entity): (&EntityId, &Entity)| {
        let own = schema.root(entity, Side::Input)?;
        let is_alike = |twin: &Node| {
            let mut inputs = twin.members(Side::Input);
            inputs.retain(|input| input.field.access != Access::Nominal);
            let shared = inputs.iter().filter(|input| twin_of(input, own).is_some()).count();
            shared as f32 >= SHARED_INPUTS * inputs.len() as f32
        };
        let twin = spellings(&id.name).iter().find_map(|name| {
            let twins = by_name.get(name)?.iter().filter_map(|twin| other.root(twin, Side::Input));
            if let [twin] = twins.filter(is_alike).collect::<Vec<_>>()[..] { Some(twin) } else { None }
        })?;
        // A bridge knows only the marks of one of the two plugin frameworks, and never the provider's defaults.
        let is_bridged = other.shows(Fact::OutputPresence);
        let mut facts = Facts::default();
        copy(own, twin, &Path::default(), !is_bridged, &mut facts);
        (!is_bridged || !facts.immutable.is_empty()).then(|| (id.name.to_string(), facts))
    };
    Annotations { resources: resources(schema).filter_map(facts_of).collect(), ..Annotations::default() }
}

fn resources(schema: &Schema) -> impl Iterator<Item = (&EntityId, &Entity)> {
    schema.entities.iter().filter(|(id, _)| id.kind == EntityKind::Resource)
}

fn copy(own: Node, twin: Node, path: &Path, with_defaults: bool, facts: &mut Facts) {
    for member in own.members(Side::Input) {
        let Some(Member { field, node, .. }) = twin_of(&member, twin) else { continue };
        let path = path.field(&member.field.name);
        if field.immutability.is_some() { &mut facts.immutable } else { &mut facts.mutable }
            .insert(path.to_string());
        if with_defaults && !field.is_required() {
            facts.defaults.insert(path.to_string(), field.default.as_deref().cloned().unwrap_or_default());
        }
        if path.names().len() < MAX_DEPTH {
            copy(member.node, node, &path, with_defaults, facts);
        }
    }
}

/// The input of `parent` with the same name, in either case style, singular or plural.
fn twin_of<'s>(member: &Member, parent: Node<'s>) -> Option<Member<'s>> {
    let is_plural = |many: &str, one: &str| {
        [("s", ""), ("es", ""), ("ies", "y")].iter().any(|(plural, singular)| {
            many.strip_suffix(plural).is_some_and(|stem| one.strip_suffix(singular) == Some(stem))
        })
    };
    let wanted = squashed(&member.field.name);
    let candidates: Vec<_> =
        parent.members(Side::Input).into_iter().map(|other| (squashed(&other.field.name), other)).collect();
    let exact = candidates.iter().find(|(name, _)| *name == wanted);
    exact
        .or_else(|| candidates.iter().find(|(name, _)| is_plural(name, &wanted) || is_plural(&wanted, name)))
        .map(|(_, twin)| twin.clone())
}

/// What is left of `pkg_module_name` and of `pkg:module/name:Name` without the package, most exact first.
fn spellings(name: &str) -> Vec<String> {
    match name.split(':').collect::<Vec<_>>()[..] {
        [_, module, name] => {
            vec![squashed(module.split('/').next().unwrap_or(module)) + &squashed(name), squashed(name)]
        }
        _ => vec![squashed(name.split_once('_').map_or(name, |(_, rest)| rest))],
    }
}

fn squashed(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
