//! Which files make up a schema that is spread over several, and which of them is its root.

use std::collections::BTreeSet;

use foldhash::HashSet;
use percent_encoding::percent_decode;
use regex_automata::meta::Regex;
use serde_json::Value;

use super::KEYWORDS;
use super::linking::{Linked, Part};
use crate::budget::{Budget, MIB};
use crate::formats::{Neighbours, ReadError};
use crate::read::{Document, File, InputError, Unique};

/// Where it is not plain from the references which file is the root, one of these names decides.
const ROOT_NAMES: [&str; 4] = ["schema", "index", "main", "root"];
const MAX_NEIGHBOURS: usize = 10_000;

/// A reference to a relative path, in JSON or YAML.
const REFERENCE: &str = r#"\$ref["']?\s*:\s*["']?([^"'#\s:,}]+)(?:["'#\s,}]|$)"#;

pub fn is_part(name: &str) -> bool {
    [".json", ".yaml", ".yml"].iter().any(|ending| name.ends_with(ending))
}

pub fn holds_schema(files: &[File], budget: &Budget) -> bool {
    parts(files, budget).is_ok_and(|parts| parts.iter().any(is_schema))
}

/// The files of a folder or an archive as one schema, unless none of them is one.
pub fn bundle(files: &[File], budget: &Budget) -> Option<Result<String, ReadError>> {
    let parts = match parts(files, budget) {
        Ok(parts) if !parts.iter().any(is_schema) => return None,
        Ok(parts) => parts,
        Err(error) => return Some(Err(error)),
    };
    let linked = Linked::new(parts);
    Some(root_of(&linked).map(|root| linked.into_bundle(root, true).to_string()))
}

/// A file with those that it refers to in its own folder or below, unless there are none.
pub fn with_neighbours(
    file: &File,
    neighbours: &Neighbours,
    budget: &Budget,
) -> Option<Result<String, ReadError>> {
    let reference = Regex::new(REFERENCE).expect("the pattern is valid");
    let mut files = vec![file.clone()];
    let mut asked = HashSet::from_iter([file.name.clone()]);
    let (mut next, mut size) = (0, 0);
    while let Some(current) = files.get(next) {
        size += current.bytes.len();
        if size > budget.limits.max_file_bytes() {
            return Some(
                Err(InputError::TooLarge { limit_mib: budget.limits.max_file_bytes() / MIB }.into()),
            );
        }
        for name in mentioned(current, &reference) {
            if asked.len() < MAX_NEIGHBOURS && asked.insert(name.clone()) {
                files.extend(neighbours(&name).map(|bytes| File::new(name, bytes)));
            }
        }
        next += 1;
    }
    if files.len() == 1 {
        return None;
    }
    let parts: Result<Vec<Part>, _> = files.iter().map(|file| part(file, &file.name, budget)).collect();
    Some(parts.map(|parts| Linked::new(parts).into_bundle(0, false).to_string()))
}

/// The files that a file seems to refer to. Its text is only searched, since most files refer to none.
fn mentioned(file: &File, reference: &Regex) -> BTreeSet<String> {
    let paths = reference.captures_iter(&file.bytes[..]).filter_map(|found| found.get_group(1));
    paths
        .filter_map(|path| beside(&file.name, &percent_decode(&file.bytes[path]).decode_utf8().ok()?))
        .collect()
}

/// Where `path` leads from the file `name`, unless that is hidden or outside the folder.
fn beside(name: &str, path: &str) -> Option<String> {
    let mut steps: Vec<&str> = name.split('/').collect();
    steps.pop();
    for step in path.split('/') {
        match step {
            "." => {}
            ".." => _ = steps.pop()?,
            _ if step.is_empty() || step.starts_with('.') || step.contains(['\\', ':']) => return None,
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

/// They are named from the deepest directory that holds them all, so that it does not matter how they were packed.
fn parts(files: &[File], budget: &Budget) -> Result<Vec<Part>, ReadError> {
    let is_hidden = |name: &str| name.rsplit('/').next().is_some_and(|last| last.starts_with('.'));
    let is_wanted =
        |file: &&File| is_part(&file.name) && !is_hidden(&file.name) && !file.bytes.trim_ascii().is_empty();
    let files: Vec<&File> = files.iter().filter(is_wanted).collect();
    let Some(first) = files.first() else { return Ok(Vec::new()) };
    let mut directories = first.name.rmatch_indices('/').map(|(slash, _)| &first.name[..=slash]);
    let top = directories.find(|top| files.iter().all(|file| file.name.starts_with(top))).map_or(0, str::len);
    files.iter().map(|file| part(file, &file.name[top..], budget)).collect()
}

fn part(file: &File, name: &str, budget: &Budget) -> Result<Part, ReadError> {
    let content = Document::new(&file.bytes, budget).and_then(|document| document.parse::<Unique>());
    let content = content.map_err(|cause| ReadError::InFile { name: file.name.clone(), cause })?.0;
    Ok(Part { name: name.to_owned(), content })
}

fn is_schema(part: &Part) -> bool {
    KEYWORDS.iter().any(|keyword| part.content.get(keyword).is_some())
}

/// Whether a schema says something itself, and is not only a store of definitions.
fn constrains(schema: &Value) -> bool {
    let is_idle = |keyword: &str| ["$schema", "$defs", "definitions"].contains(&keyword);
    KEYWORDS.into_iter().any(|keyword| !is_idle(keyword) && schema.get(keyword).is_some())
}

fn root_of(linked: &Linked) -> Result<usize, ReadError> {
    let parts = &linked.parts;
    let has_root_name =
        |index: usize| parts[index].name.split_once('.').is_some_and(|(stem, _)| ROOT_NAMES.contains(&stem));
    let signs: [&dyn Fn(usize) -> bool; 5] = [
        &|index| is_schema(&parts[index]),
        &|index| constrains(&parts[index].content),
        &|index| !linked.is_referred_to(index),
        &has_root_name,
        &|index| linked.refers_to_others(index),
    ];
    let mut candidates: Vec<usize> = (0..parts.len()).collect();
    for sign in signs {
        if candidates.iter().any(|&index| sign(index)) {
            candidates.retain(|&index| sign(index));
        }
    }
    match candidates[..] {
        [first, second, ..] => Err(ReadError::SeveralRoots {
            first: parts[first].name.clone(),
            second: parts[second].name.clone(),
        }),
        [only] => Ok(only),
        [] => Err(ReadError::EmptyFolder),
    }
}
