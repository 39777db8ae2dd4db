//! The body of a block with its expressions evaluated and its `dynamic` blocks expanded, before choices are made.

use super::frames::{entries, value_of};
use super::specimens::{self, Specimen};
use crate::documents::{Basis, Data, Form, Tree};
use crate::formats::terraform::evaluation::{Evaluator, Measured, Value};
use crate::formats::terraform::files::code::{GENERATOR, drop_generators};
use crate::formats::terraform::files::instances::written_address;
use crate::model::Name;

/// Each part is made from the written one that it holds first.
pub enum Draft<'t> {
    Written(&'t Tree),
    Evaluated(&'t Tree, Value),
    Object(&'t Tree, Vec<(&'t Name, Draft<'t>)>),
    /// For each written item, what may stand in its place.
    List(&'t Tree, Form, Vec<Choice<'t>>),
}

/// Each alternative is a series of items.
type Choice<'t> = Vec<Vec<Draft<'t>>>;

impl<'t> Draft<'t> {
    pub const MAX_WAYS: usize = 256;

    pub fn object(written: &'t Tree, mut member: impl FnMut(&'t Name, &'t Tree) -> Self) -> Self {
        let members = written.members().iter().filter(|(name, _)| name != GENERATOR);
        Self::Object(written, members.map(|(name, value)| (name, member(name, value))).collect())
    }

    /// `name` is that of the argument, or of the blocks.
    pub fn of(name: &str, written: &'t Tree, basis: Basis, evaluator: &mut Evaluator) -> Self {
        match &written.data {
            _ if !evaluator.meter().afford(1) => Self::Written(written),
            Data::Unknown(_) => Self::Evaluated(written, value_of(written, evaluator)),
            // The labels of generated blocks are not kept.
            Data::Map(_) if written.form != Form::GeneratedBlocks => {
                Self::object(written, |name, member| Self::of(name, member, basis, evaluator))
            }
            Data::List(items) => {
                let choices: Vec<_> =
                    items.iter().map(|item| Self::in_place_of(name, item, basis, evaluator)).collect();
                let is_counted = written.form == Form::GeneratedBlocks
                    && choices.iter().all(|(_, is_counted)| *is_counted);
                let form = if is_counted { Form::Blocks } else { written.form };
                Self::List(written, form, choices.into_iter().map(|(choice, _)| choice).collect())
            }
            _ => Self::Written(written),
        }
    }

    /// With whether each alternative has the true number of items.
    fn in_place_of(
        name: &str,
        item: &'t Tree,
        basis: Basis,
        evaluator: &mut Evaluator,
    ) -> (Choice<'t>, bool) {
        let Some(generator) = item.get(GENERATOR) else {
            return (vec![vec![Self::of(name, item, basis, evaluator)]], true);
        };
        let iterator = generator.get("iterator").and_then(written_address).unwrap_or(name);
        let collection = generator.get("for_each").map_or(Value::UNKNOWN, |each| value_of(each, evaluator));
        let mut blocks = |collection: &Value| -> Vec<Self> {
            if !evaluator.meter().afford(collection.size()) {
                return vec![Self::Written(item)];
            }
            let block =
                |entry| evaluator.with([(iterator.into(), entry)], |this| Self::of(name, item, basis, this));
            entries(collection).into_iter().map(block).collect()
        };
        if basis == Basis::Types {
            return (vec![blocks(&Value::Unknown(collection.type_of()))], false);
        }
        let is_counted =
            collection.alternatives().iter().all(|one| one.items().is_ok() || one.members().is_ok());
        let mut choice: Choice = collection.alternatives().iter().map(blocks).collect();
        choice.extend((!is_counted).then(Vec::new));
        (choice, is_counted)
    }

    /// How many picks it takes to show each alternative of each part.
    pub fn ways(&self) -> usize {
        match self {
            Self::Written(_) => 1,
            Self::Evaluated(_, value) => specimens::ways(value),
            Self::Object(_, members) => members.iter().map(|(_, member)| member.ways()).max().unwrap_or(1),
            Self::List(.., choices) => {
                choices.iter().map(|choice| choice.iter().map(|series| ways(series)).sum()).max().unwrap_or(1)
            }
        }
    }

    /// The parts of its evaluated values.
    pub fn size(&self) -> usize {
        self.values().map(Value::size).sum()
    }

    /// Whether some part of it is known by its type alone.
    pub fn has_types(&self) -> bool {
        self.values().any(specimens::has_types)
    }

    fn values(&self) -> Box<dyn Iterator<Item = &Value> + '_> {
        match self {
            Self::Written(_) => Box::new(std::iter::empty()),
            Self::Evaluated(_, value) => Box::new(std::iter::once(value)),
            Self::Object(_, members) => Box::new(members.iter().flat_map(|(_, member)| member.values())),
            Self::List(.., choices) => Box::new(choices.iter().flatten().flatten().flat_map(Self::values)),
        }
    }

    pub fn pick(&self, way: usize, specimen: Option<Specimen>) -> Tree {
        let like = |written: &Tree, form, data| Tree { form, ..Tree::new(written.at, data) };
        match self {
            Self::Written(written) => {
                let mut tree = Tree::clone(written);
                drop_generators(&mut tree);
                tree
            }
            Self::Evaluated(written, value) => {
                // No expression gives blocks.
                let form = if written.form == Form::Ambiguous { Form::Argument } else { written.form };
                Tree { form, ..specimens::pick(value, way, specimen, written.at) }
            }
            Self::Object(written, members) => {
                let picked =
                    members.iter().map(|(name, member)| (Name::clone(name), member.pick(way, specimen)));
                let is_there = |(_, member): &(Name, Tree)| member.form != Form::Blocks || !member.is_empty();
                like(written, written.form, Data::Map(picked.filter(is_there).collect()))
            }
            Self::List(written, form, choices) => {
                let series =
                    choices.iter().filter_map(|choice| specimens::choose(choice, way, |series| ways(series)));
                let items =
                    series.flat_map(|(series, way)| series.iter().map(move |item| item.pick(way, specimen)));
                like(written, *form, Data::List(items.collect()))
            }
        }
    }
}

fn ways(series: &[Draft]) -> usize {
    series.iter().map(Draft::ways).max().unwrap_or(1)
}

/// About how many parts it takes to parse or to copy.
pub fn weight(tree: &Tree) -> usize {
    const BYTES_IN_PART: usize = 16;
    1 + match &tree.data {
        Data::Text(text) | Data::Unknown(Some(text)) => text.len() / BYTES_IN_PART,
        Data::List(items) => items.iter().map(weight).sum(),
        Data::Map(members) => members.iter().map(|(_, member)| weight(member)).sum(),
        _ => 0,
    }
}
