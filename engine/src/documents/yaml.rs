//! YAML to trees.

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use super::Unreadable;
use super::source::Text;
use super::tree::{Data, Position, Tree, fitted, repeated_key};
use crate::budget::Budget;
use crate::model::Name;
use crate::read::{YamlError, heed_cancellation, yaml_documents};

/// Those of Go's templates, Jinja's and Terraform's.
const ACTION_OPENINGS: [&str; 3] = ["{{", "{%", "%{"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Booleans {
    /// Only `true` and `false`, as in YAML 1.2.
    Strict,
    /// Also `yes`, `no`, `on` and `off`, as `kubectl` reads them.
    Loose,
    /// The same, and of two equal keys the last counts, as Helm has it.
    Lenient,
}

pub fn parse(text: &Text, booleans: Booleans, budget: &Budget) -> Result<Vec<Tree>, Unreadable> {
    let mut options = serde_saphyr::Options::default();
    options.strict_booleans = booleans == Booleans::Strict;
    options.legacy_octal_numbers = booleans != Booleans::Strict;
    if booleans == Booleans::Lenient {
        options.duplicate_keys = serde_saphyr::DuplicateKeyPolicy::LastWins;
    }
    let documents = yaml_documents(text.content, options, budget).map_err(|error| explain(error, text))?;
    let trees = documents.into_iter().map(|Placed(tree)| tree).filter(|tree| !tree.is_null());
    let mut trees = fitted(trees.collect());
    trees.iter_mut().for_each(|tree| set_file(tree, text.line(0).file));
    Ok(trees)
}

/// The parser's own messages quote the file, so only their kind and place are used.
fn explain(YamlError { excess, error }: YamlError, text: &Text) -> Unreadable {
    if let Some(excess) = excess {
        let line = error.location().map(|at| text.line(at.line() as usize).line);
        return Unreadable { line, ..Unreadable::new(excess.to_string()) };
    }
    let cause = match error.original_error() {
        serde_saphyr::Error::DuplicateMappingKey { .. } => Unreadable::REPEATED_KEY,

        serde_saphyr::Error::UnknownAnchor { .. } => {
            "an alias names no anchor; quote a value that starts with `*`"
        }
        _ if text.content.contains("{{") => "it is not valid YAML; if it is a template, render it first",
        _ => "it is not valid YAML",
    };
    let Some(at) = error.location() else { return Unreadable::new(cause) };
    let (line, cause) = (at.line() as usize, format!("{cause} (column {})", at.column()));
    Unreadable { is_other_kind: is_template(text.content, line), ..Unreadable::at(text.line(line), cause) }
}

/// Whether it is a template's actions that keep a text from parsing. A damaged file may have some in its strings.
fn is_template(content: &str, faulty_line: usize) -> bool {
    content.lines().zip(1..).any(|(line, number)| {
        let is_action = |opening| {
            line.trim_start().starts_with(opening) || number == faulty_line && line.contains(opening)
        };
        ACTION_OPENINGS.into_iter().any(is_action)
    })
}

fn set_file(tree: &mut Tree, file: u32) {
    tree.at.file = file;
    tree.children_mut().for_each(|child| set_file(child, file));
}

fn placed(Spanned { value: Parsed(data), referenced, .. }: Spanned<Parsed>) -> Tree {
    Tree::new(Position { file: 0, line: referenced.line() as u32 }, data)
}

/// A value at the line where it starts.
struct Placed(Tree);

impl<'de> Deserialize<'de> for Placed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        heed_cancellation()?;
        Spanned::deserialize(deserializer).map(placed).map(Self)
    }
}

struct Parsed(Data);

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor).map(Self)
    }
}

struct DataVisitor;

macro_rules! visit_numbers {
    ($($method:ident: $number:ty),*) => {$(
        fn $method<E: Error>(self, number: $number) -> Result<Data, E> {
            Ok(Data::Number(format!("{number:?}").into()))
        }
    )*};
}

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("any value")
    }

    visit_numbers!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_bool<E: Error>(self, value: bool) -> Result<Data, E> {
        Ok(Data::Bool(value))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Text(text.into()))
    }

    fn visit_unit<E: Error>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Data, A::Error> {
        let mut trees = Vec::new();
        while let Some(Placed(item)) = items.next_element()? {
            trees.push(item);
        }
        Ok(Data::List(fitted(trees)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Data, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<Name>, Parsed>()? {
            heed_cancellation()?;
            members.push((key.value, placed(Spanned::new(value, key.referenced, key.defined))));
        }
        if repeated_key(&members).is_some() {
            let mut seen = foldhash::HashSet::default();
            members.reverse();
            members.retain(|(name, _)| seen.insert(name.clone()));
            members.reverse();
        }
        Ok(Data::Map(fitted(members)))
    }
}
