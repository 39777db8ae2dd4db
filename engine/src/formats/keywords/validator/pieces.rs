//! Cuts a schema into pieces that name each other by number, and leaves out whatever bears on no document.

use std::ptr;
use std::sync::Arc;

use foldhash::HashMap;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::patterns::{Pattern, Patterns};
use crate::logic::solver::count_values;

/// The keyword that stands for a piece. Unlike `$ref` in early drafts, the crate lets it be overridden.
pub const FOLLOW: &str = "x-piece";
/// The keyword that holds the text of a schema under `not`, as its author knows it.
pub const AS_WRITTEN: &str = "x-as-written";
const ADDRESS: &str = "urn:piece:";
/// A keyword with more values than this is too large to be copied into each of many errors.
const BULKY: usize = 16;

const ASSERTIONS: [&str; 22] = [
    "const",
    "contentEncoding",
    "contentMediaType",
    "dependentRequired",
    "enum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "maxContains",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minContains",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
    "required",
    "type",
    "uniqueItems",
];
const UNEVALUATED: [&str; 2] = ["unevaluatedItems", "unevaluatedProperties"];
/// Keywords that hold a schema or a list of them, besides [`UNEVALUATED`].
const APPLICATORS: [&str; 13] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
];
const APPLICATORS_BY_NAME: [&str; 4] =
    ["dependencies", "dependentSchemas", "patternProperties", "properties"];

pub trait References<'s> {
    /// What a schema refers to. A reference that leads nowhere is left out, and so taken to hold.
    fn targets_of(&self, schema: &Value) -> Vec<&'s Value>;

    fn all_targets(&self) -> Vec<&'s Value>;
}

pub struct NoReferences;

impl<'s> References<'s> for NoReferences {
    fn targets_of(&self, _: &Value) -> Vec<&'s Value> {
        Vec::new()
    }

    fn all_targets(&self) -> Vec<&'s Value> {
        Vec::new()
    }
}

pub struct Piece {
    pub json: Arc<Value>,
    /// Those of `patternProperties`, which stands only at the top of a piece.
    pub key_patterns: Vec<Arc<Pattern>>,
    /// How many values of the schema an error at the top of this piece copies.
    pub bulk: usize,
}

pub struct Cut {
    /// The root comes first.
    pub pieces: Vec<Piece>,
    pub patterns: Patterns,
    pub has_unevaluated: bool,
}

pub fn address(number: usize) -> String {
    format!("{ADDRESS}{number}")
}

pub fn number(address: &str) -> Option<usize> {
    address.strip_prefix(ADDRESS)?.parse().ok()
}

pub fn cut<'s>(root: &'s Value, draft: Draft, references: &impl References<'s>) -> Cut {
    let has_unevaluated = draft >= Draft::Draft201909 && mentions_unevaluated(root);
    let mut cutter = Cutter {
        references,
        draft,
        // The crate finds what other pieces evaluate by `$ref` alone.
        follow: if has_unevaluated { "$ref" } else { FOLLOW },
        numbers: references.all_targets().into_iter().map(|target| (ptr::from_ref(target), None)).collect(),
        tops: Vec::new(),
        patterns: Patterns::default(),
    };
    cutter.link_to(root);
    let mut pieces = Vec::new();
    while let Some(&top) = cutter.tops.get(pieces.len()) {
        let keys = top["patternProperties"].as_object().into_iter().flat_map(Map::keys);
        let key_patterns = keys.map(|pattern| cutter.patterns.add(pattern)).collect();
        pieces.push(Piece { json: Arc::new(cutter.copy(top)), key_patterns, bulk: bulk(top) });
    }
    Cut { pieces, patterns: cutter.patterns, has_unevaluated }
}

struct Cutter<'s, 'r, R> {
    references: &'r R,
    draft: Draft,
    follow: &'static str,
    /// The schemas that something refers to, and the number of each that has been reached.
    numbers: HashMap<*const Value, Option<usize>>,
    tops: Vec<&'s Value>,
    patterns: Patterns,
}

impl<'s, R: References<'s>> Cutter<'s, '_, R> {
    fn link_to(&mut self, top: &'s Value) -> Value {
        let number = self.numbers.entry(ptr::from_ref(top)).or_default().get_or_insert_with(|| {
            self.tops.push(top);
            self.tops.len() - 1
        });
        json!({self.follow: address(*number)})
    }

    /// The errors of a piece are held all at once, so whatever makes many or large ones is a piece of its own. So is a
    /// schema that looks at what its parts evaluate, for which the crate compiles those parts a second time.
    fn subschema(&mut self, schema: &'s Value) -> Value {
        let stands_alone = ["anyOf", "oneOf", "patternProperties"]
            .iter()
            .chain(&UNEVALUATED)
            .any(|key| schema.get(key).is_some())
            || bulk(schema) > BULKY
            || self.numbers.contains_key(&ptr::from_ref(schema));
        if stands_alone && schema.is_object() { self.link_to(schema) } else { self.copy(schema) }
    }

    fn copy(&mut self, schema: &'s Value) -> Value {
        let Value::Object(keywords) = schema else { return schema.clone() };
        let ignores_siblings = self.draft < Draft::Draft201909 && schema["$ref"].is_string();
        let mut copy = Map::new();
        if !ignores_siblings {
            copy = validating(keywords, &mut |inner| self.subschema(inner));
        }
        if let Some(Value::String(pattern)) = copy.get("pattern") {
            self.patterns.add(pattern);
        }
        if let Some(Value::Object(excluded)) = copy.get_mut("not") {
            excluded.insert(AS_WRITTEN.to_owned(), as_written(&schema["not"]).to_string().into());
        }
        for target in self.references.targets_of(schema) {
            let mut link = self.link_to(target);
            if !copy.contains_key(self.follow) {
                copy.insert(self.follow.to_owned(), link[self.follow].take());
            } else if let Value::Array(all) = copy.entry("allOf").or_insert(json!([])) {
                all.push(link);
            }
        }
        copy.into()
    }
}

/// The keywords that bear on a document, with each subschema replaced. YAML's empty value counts as no value.
fn validating<'s>(
    keywords: &'s Map<String, Value>,
    replace: &mut dyn FnMut(&'s Value) -> Value,
) -> Map<String, Value> {
    let mut kept = Map::new();
    for (keyword, value) in keywords.iter().filter(|(keyword, value)| *keyword == "const" || !value.is_null())
    {
        let is_among = |names: &[&str]| names.contains(&keyword.as_str());
        let is_applicator = is_among(&APPLICATORS) || is_among(&UNEVALUATED);
        let replaced = match value {
            _ if is_among(&ASSERTIONS) => value.clone(),
            Value::Object(named) if is_among(&APPLICATORS_BY_NAME) => {
                named.iter().map(|(name, inner)| (name.clone(), replace(inner))).collect()
            }
            Value::Array(listed) if is_applicator => listed.iter().map(&mut *replace).collect(),
            _ if is_applicator => replace(value),
            _ => continue,
        };
        kept.insert(keyword.clone(), replaced);
    }
    kept
}

fn as_written(schema: &Value) -> Value {
    let Value::Object(keywords) = schema else { return schema.clone() };
    let mut shown = validating(keywords, &mut as_written);
    shown.extend(schema.get("$ref").map(|reference| ("$ref".to_owned(), reference.clone())));
    shown.into()
}

fn bulk(schema: &Value) -> usize {
    ["const", "enum", "not"].iter().filter_map(|quoted| schema.get(quoted)).map(count_values).sum()
}

fn mentions_unevaluated(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(mentions_unevaluated),
        Value::Object(members) => members
            .iter()
            .any(|(key, member)| UNEVALUATED.contains(&key.as_str()) || mentions_unevaluated(member)),
        _ => false,
    }
}
