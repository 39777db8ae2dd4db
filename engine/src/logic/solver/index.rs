//! Wide objects and unions, arranged so that a question about one key or variant does not look at all the others.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::{Solver, TermId};
use crate::model::{Name, Term, Types};

/// Fewer are as quick to look through.
const MANY_FIELDS: usize = 32;
const MANY_VARIANTS: usize = 4;

#[derive(Default)]
pub struct Indexes {
    fields: HashMap<TermId, Option<Rc<Fields>>>,
    variants: HashMap<TermId, Option<Rc<Variants>>>,
}

impl Indexes {
    /// Whether a conjunction that has an index is about `key`.
    pub fn declares(&self, id: TermId, key: &Name) -> bool {
        matches!(self.fields.get(&id), Some(Some(fields)) if fields.values.contains_key(key))
    }
}

/// The parts of a conjunction.
#[derive(Default)]
pub struct Fields {
    /// What each key's value must satisfy.
    pub values: HashMap<Name, Vec<TermId>>,
    /// The parts that say so.
    pub properties: HashSet<TermId>,
    pub rest: Vec<TermId>,
}

/// The options of a union, by their position, and the key whose constants tell them apart.
#[derive(Default)]
pub struct Variants {
    tag: Name,
    options: Vec<Option<Tagged>>,
    by_constant: HashMap<Value, Vec<usize>>,
    /// Those that let the tag be left out, and those that say nothing of it.
    optional: Vec<usize>,
    untagged: Vec<usize>,
}

struct Tagged {
    constants: Vec<Value>,
    is_required: bool,
}

impl Variants {
    /// The options that an object may satisfy.
    pub fn open_to(&self, object: &Map<String, Value>) -> Vec<usize> {
        let tagged =
            object.get(self.tag.as_str()).map_or(Some(&self.optional), |tag| self.by_constant.get(tag));
        in_order(tagged.into_iter().flatten().chain(&self.untagged))
    }

    /// The options that some object may satisfy together with this one, which is among them.
    pub fn overlapping(&self, option: usize) -> Vec<usize> {
        let Some(Tagged { constants, is_required }) = &self.options[option] else {
            return (0..self.options.len()).collect();
        };
        let with_tag = constants.iter().flat_map(|constant| &self.by_constant[constant]);
        let without_tag = if *is_required { &[][..] } else { &self.optional };
        in_order(with_tag.chain(without_tag).chain(&self.untagged).chain([&option]))
    }
}

fn in_order<'a>(options: impl Iterator<Item = &'a usize>) -> Vec<usize> {
    let mut options: Vec<usize> = options.copied().collect();
    options.sort_unstable();
    options.dedup();
    options
}

impl Solver {
    /// The index of a conjunction that is about many keys.
    pub(super) fn fields(&mut self, id: TermId) -> Option<Rc<Fields>> {
        let Term::All(parts) = &*self.terms[id.0 as usize] else { return None };
        if parts.len() < MANY_FIELDS {
            return None;
        }
        let index = || {
            let mut fields = Fields::default();
            for &part in parts {
                if let Term::Property(name, value) = &*self.terms[part.0 as usize] {
                    fields.values.entry(name.clone()).or_default().push(*value);
                    fields.properties.insert(part);
                } else {
                    fields.rest.push(part);
                }
            }
            (fields.properties.len() >= MANY_FIELDS).then(|| Rc::new(fields))
        };
        self.indexes.fields.entry(id).or_insert_with(index).clone()
    }

    /// The index of a union in which many options have a tag.
    pub(super) fn variants(&mut self, id: TermId) -> Option<Rc<Variants>> {
        let term = self.get(id);
        let (Term::Any(options) | Term::One(options)) = &*term else { return None };
        if options.len() < MANY_VARIANTS {
            return None;
        }
        if let Some(known) = self.indexes.variants.get(&id) {
            return known.clone();
        }
        let variants = self.index_variants(options).map(Rc::new);
        self.indexes.variants.insert(id, variants.clone());
        variants
    }

    fn index_variants(&mut self, options: &[TermId]) -> Option<Variants> {
        let mut tags: Vec<_> = options.iter().map(|&option| self.tags(option)).collect();
        // The best tag sets the most options apart: it has the most distinct lists of constants.
        let mut distinct: BTreeMap<&Name, HashSet<&[Value]>> = BTreeMap::new();
        for (name, tagged) in tags.iter().flatten() {
            distinct.entry(name).or_default().insert(&tagged.constants);
        }
        let (&tag, constants) = distinct.iter().max_by_key(|(_, constants)| constants.len())?;
        if constants.len() < MANY_VARIANTS {
            return None;
        }
        let mut variants = Variants { tag: tag.clone(), ..Variants::default() };
        for (option, own) in tags.iter_mut().enumerate() {
            let tagged = own.remove(&variants.tag);
            match &tagged {
                Some(Tagged { constants, is_required }) => {
                    for constant in constants {
                        variants.by_constant.entry(constant.clone()).or_default().push(option);
                    }
                    variants.optional.extend((!is_required).then_some(option));
                }
                None => variants.untagged.push(option),
            }
            variants.options.push(tagged);
        }
        Some(variants)
    }

    /// The keys for which an option lists the values.
    fn tags(&mut self, option: TermId) -> BTreeMap<Name, Tagged> {
        let conjuncts = self.conjuncts(option);
        let required: HashSet<&Name> = (conjuncts.iter())
            .filter_map(|term| if let Term::Required(name) = &**term { Some(name) } else { None })
            .collect();
        let mut tags = BTreeMap::new();
        for term in &conjuncts {
            let Term::Property(name, value) = &**term else { continue };
            for condition in self.conjuncts(*value) {
                if let Term::Values(constants) = &*condition {
                    self.spend(constants.len());
                    let tagged =
                        Tagged { constants: constants.clone(), is_required: required.contains(name) };
                    tags.insert(name.clone(), tagged);
                }
            }
        }
        tags
    }

    /// The types that a term allows before any choice is made.
    pub(super) fn stated_types(&mut self, id: TermId) -> Types {
        let stated =
            |term: &Rc<Term<TermId>>| if let Term::Type(types) = **term { Some(types) } else { None };
        self.conjuncts(id).iter().filter_map(stated).fold(Types::ALL, Types::and)
    }

    /// Terms that all hold where this one does.
    fn conjuncts(&mut self, id: TermId) -> Vec<Rc<Term<TermId>>> {
        let (mut pending, mut seen, mut found) = (vec![id], HashSet::default(), Vec::new());
        while let Some(id) = pending.pop()
            && self.spend(1)
        {
            let term = self.get(id);
            match &*term {
                Term::All(parts) if seen.insert(id) => pending.extend(parts),
                Term::All(_) => {}
                _ => found.push(term),
            }
        }
        found
    }
}
