//! A user's value with the place that each part of it came from.

use foldhash::HashSet;
use serde_json::Value;

use crate::model::{Name, Path, Segment};

/// In an object with no more members than this, looking at each is as quick as a search.
const FEW_MEMBERS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// An index into the files that were read.
    pub file: u32,
    pub line: u32,
}

#[derive(Clone)]
pub struct Tree {
    /// For a member of an object, where its key stands.
    pub at: Position,
    pub form: Form,
    /// The document itself marks it as a secret.
    pub is_secret: bool,
    /// The nth member of a large object holds the index of the member whose key is the nth in order. So the object can be
    /// searched by halves, in room that would be padding. It is only a hint, since members may change.
    pub(crate) by_key: u32,
    pub data: Data,
}

#[derive(Clone)]
pub enum Data {
    Null,
    Bool(bool),
    /// As it was written, so that no digit is lost.
    Number(Name),
    Text(Name),
    List(Vec<Tree>),
    /// In the order written. No key is repeated.
    Map(Vec<(Name, Tree)>),
    /// Not known until something runs. It holds the expression, where there is one.
    Unknown(Option<Name>),
}

/// How a value was written, or came to be there, where there is more than one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// With `=`, in a body that could have held blocks.
    Argument,
    Blocks,
    /// Blocks of which some are templates, so their number is not known.
    GeneratedBlocks,
    /// In a syntax that does not tell blocks from arguments, nor one block from a list of one.
    Ambiguous,
    /// Values that others are laid over. What they add up to follows as an instance of its own.
    Layer,
    /// Values that more are added to, from somewhere that cannot be seen.
    Incomplete,
    /// It is there for other readers too.
    Shared,
    /// An object whose other members may be written elsewhere, as in a patch.
    Partial,
    /// A number or boolean that is also taken where a string is wanted.
    Convertible,
    /// A string that stands for the JSON within it, unless a string is wanted.
    Encoded,
    /// A record that has the schema's defaults and constants spelled out, among what a person wrote.
    Completed,
    /// A tool filled it in, where a person wrote nothing.
    Filled,
    /// It is what a tool would fill in, though a person may have written the same.
    LikeFilled,
}

impl Form {
    /// Whether there is no sign that a person chose the value.
    pub fn is_filled(self) -> bool {
        matches!(self, Self::Filled | Self::LikeFilled)
    }
}

/// What a schema path leads to in a document.
pub struct Site<'t> {
    pub keys: Path,
    /// The value; if it is left out, its parent; if it is hidden, the unknown value above it.
    pub tree: &'t Tree,
    pub found: Found,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Value,
    LeftOut,
    Hidden,
}

impl Tree {
    pub fn new(at: Position, data: Data) -> Self {
        let mut tree = Self { at, form: Form::Plain, is_secret: false, by_key: 0, data };
        tree.index_members();
        tree
    }

    /// Makes `get` quick again after members were added or removed. It is right either way.
    pub fn index_members(&mut self) {
        if let Data::Map(members) = &mut self.data
            && members.len() > FEW_MEMBERS
        {
            let mut order = Vec::from_iter((0..).take(members.len()));
            order.sort_unstable_by_key(|&index: &u32| &members[index as usize].0);
            members.iter_mut().zip(order).for_each(|((_, member), index)| member.by_key = index);
        }
    }

    pub fn from_value(value: &Value, at: Position) -> Self {
        let data = match value {
            Value::Null => Data::Null,
            Value::Bool(value) => Data::Bool(*value),
            Value::Number(number) => Data::Number(number.to_string().into()),
            Value::String(text) => Data::Text(text.into()),
            Value::Array(items) => Data::List(items.iter().map(|item| Self::from_value(item, at)).collect()),
            Value::Object(members) => Data::Map(
                members.iter().map(|(name, member)| (name.into(), Self::from_value(member, at))).collect(),
            ),
        };
        Self::new(at, data)
    }

    /// What is unknown, or is a number that JSON cannot hold, becomes null.
    pub fn to_value(&self) -> Value {
        match &self.data {
            Data::Null | Data::Unknown(_) => Value::Null,
            Data::Bool(value) => (*value).into(),
            Data::Number(text) => text.parse().map_or(Value::Null, Value::Number),
            Data::Text(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Self::to_value).collect(),
            Data::Map(members) => {
                members.iter().map(|(name, member)| (name.to_string(), member.to_value())).collect()
            }
        }
    }

    pub fn members(&self) -> &[(Name, Self)] {
        if let Data::Map(members) = &self.data { members } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn into_items(self) -> Vec<Self> {
        if let Data::List(items) = self.data { items } else { Vec::new() }
    }

    /// The items of a list; anything else is its own only item.
    pub fn one_or_many(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (items, members): (&mut [Self], &mut [(Name, Self)]) = match &mut self.data {
            Data::List(items) => (items, &mut []),
            Data::Map(members) => (&mut [], members),
            _ => (&mut [], &mut []),
        };
        items.iter_mut().chain(members.iter_mut().map(|(_, member)| member))
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        index_of(self.members(), name).map(|index| &self.members()[index].1)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        let Data::Map(members) = &mut self.data else { return None };
        index_of(members, name).map(|index| &mut members[index].1)
    }

    /// A member that is there and is not null.
    pub fn given(&self, name: &str) -> Option<&Self> {
        self.get(name).filter(|member| !member.is_null())
    }

    pub fn take(&mut self, name: &str) -> Option<Self> {
        let Data::Map(members) = &mut self.data else { return None };
        let index = index_of(members, name)?;
        Some(members.remove(index).1)
    }

    /// A new member goes where it would stand if the keys are sorted, as they are in saved state.
    pub fn set(&mut self, name: &str, value: Self) {
        if let Some(member) = self.get_mut(name) {
            *member = Self { by_key: member.by_key, ..value };
        } else if let Data::Map(members) = &mut self.data {
            let index = members.iter().position(|(key, _)| key.as_str() > name).unwrap_or(members.len());
            members.insert(index, (name.into(), value));
        }
    }

    pub fn child(&self, key: &Segment) -> Option<&Self> {
        match key {
            Segment::Field(name) => self.get(name),
            Segment::Index(index) => self.items().get(*index),
            Segment::Items | Segment::Values => None,
        }
    }

    /// This value and those on the way down `keys`, as far as the way leads.
    pub fn along<'t>(&'t self, keys: &[Segment]) -> impl Iterator<Item = &'t Self> {
        let mut keys = keys.iter();
        std::iter::successors(Some(self), move |tree| tree.child(keys.next()?))
    }

    pub fn at_keys(&self, keys: &[Segment]) -> Option<&Self> {
        self.along(keys).nth(keys.len())
    }

    pub fn at_keys_mut(&mut self, keys: &[Segment]) -> Option<&mut Self> {
        keys.iter().try_fold(self, |tree, key| match key {
            Segment::Field(name) => tree.get_mut(name),
            Segment::Index(index) if matches!(tree.data, Data::List(_)) => tree.children_mut().nth(*index),
            Segment::Index(_) | Segment::Items | Segment::Values => None,
        })
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn text_at(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    pub fn items_at(&self, name: &str) -> &[Self] {
        self.get(name).map_or(&[], Self::items)
    }

    pub fn members_at(&self, name: &str) -> &[(Name, Self)] {
        self.get(name).map_or(&[], Self::members)
    }

    pub fn whole_number(&self) -> Option<u64> {
        if let Data::Number(text) = &self.data { text.parse().ok() } else { None }
    }

    pub fn is_true(&self) -> bool {
        matches!(self.data, Data::Bool(true))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    /// Whether dropping it loses nothing. `false` and `0` are values.
    pub fn is_empty(&self) -> bool {
        match &self.data {
            Data::Null => true,
            Data::Text(text) => text.is_empty(),
            Data::List(items) => items.is_empty(),
            Data::Map(members) => members.is_empty(),
            Data::Bool(_) | Data::Number(_) | Data::Unknown(_) => false,
        }
    }

    /// Its type, as the object of a sentence.
    pub fn noun(&self) -> &'static str {
        match &self.data {
            Data::Null => "null",
            Data::Bool(_) => "a boolean",
            Data::Number(_) => "a number",
            Data::Text(text) if text.is_empty() => "an empty string",
            Data::Text(_) => "a string",
            Data::List(_) => "a list",
            Data::Map(_) => "an object",
            Data::Unknown(_) => "an expression",
        }
    }

    /// Every place that `path` leads to. A list and its single item stand in for each other, an index
    /// for every item, and null is left out.
    pub fn select<'t>(&'t self, path: &[Segment]) -> Vec<Site<'t>> {
        let mut sites = Vec::new();
        self.select_below(path, &mut Path::default(), &mut sites);
        sites
    }

    fn select_below<'t>(&'t self, path: &[Segment], keys: &mut Path, sites: &mut Vec<Site<'t>>) {
        let Some((step, rest)) = path.split_first() else {
            return sites.push(Site { keys: keys.clone(), tree: self, found: Found::Value });
        };
        let mut below = |key: Segment, child: &'t Self, path: &[Segment]| {
            keys.push(key);
            child.select_below(path, keys, sites);
            keys.pop();
        };
        match (step, &self.data) {
            (_, Data::List(items)) => {
                let path = if matches!(step, Segment::Items | Segment::Index(_)) { rest } else { path };
                items.iter().enumerate().for_each(|(index, item)| below(Segment::Index(index), item, path));
            }
            (Segment::Values, Data::Map(members)) => {
                members.iter().for_each(|(name, member)| below(Segment::Field(name.clone()), member, rest));
            }
            (Segment::Items | Segment::Index(_), Data::Map(_)) => self.select_below(rest, keys, sites),
            (Segment::Field(name), Data::Map(_)) => match self.given(name) {
                Some(member) => below(Segment::Field(name.clone()), member, rest),
                None if rest.is_empty() => {
                    sites.push(Site { keys: keys.field(name), tree: self, found: Found::LeftOut });
                }
                None => {}
            },
            (_, Data::Unknown(_)) => {
                sites.push(Site { keys: keys.clone(), tree: self, found: Found::Hidden })
            }
            _ => {}
        }
    }
}

fn index_of(members: &[(Name, Tree)], name: &str) -> Option<usize> {
    let hinted = (members.len() > FEW_MEMBERS).then(|| search_by_hints(members, name));
    hinted.flatten().or_else(|| members.iter().position(|(key, _)| key == name))
}

/// What it finds is right. What it does not find may be there all the same.
fn search_by_hints(members: &[(Name, Tree)], name: &str) -> Option<usize> {
    let key = |hint: &Tree| members.get(hint.by_key as usize).map(|(key, _)| key.as_str());
    let found = members.binary_search_by_key(&Some(name), |(_, hint)| key(hint)).ok()?;
    Some(members[found].1.by_key as usize)
}

/// The same items without spare room, which for the many short lists of a document would double its size.
///
/// Shrinking in place would not do, since an allocator may keep the block as it is.
pub fn fitted<T>(mut items: Vec<T>) -> Vec<T> {
    /// The spare room of a longer list is never touched, and so takes no memory.
    const LONG: usize = 1 << 12;
    if items.len() == items.capacity() || items.len() > LONG {
        return items;
    }
    let mut exact = Vec::with_capacity(items.len());
    exact.append(&mut items);
    exact
}

/// The first member whose key stood before.
pub fn repeated_key(members: &[(Name, Tree)]) -> Option<&Tree> {
    if members.is_sorted_by(|(a, _), (b, _)| a < b) {
        return None;
    }
    let mut seen = HashSet::default();
    members.iter().find(|(name, _)| !seen.insert(name)).map(|(_, member)| member)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(line: u32) -> Tree {
        Tree::new(Position { file: 0, line }, Data::Null)
    }

    /// Its keys are in no order, and each is the line of its member.
    fn large() -> Tree {
        let members =
            (0..1000).map(|nth| nth * 7 % 1000).map(|line| (line.to_string().into(), numbered(line)));
        Tree::new(Position::default(), Data::Map(members.collect()))
    }

    #[test]
    fn every_member_of_a_large_object_is_found_by_halves() {
        let mut tree = large();
        tree.set("500", numbered(500));
        for (index, (name, _)) in tree.members().iter().enumerate() {
            assert_eq!(search_by_hints(tree.members(), name), Some(index));
        }
    }

    #[test]
    fn hints_that_are_out_of_date_mislead_nobody() {
        let mut tree = large();
        (0..1000).step_by(2).for_each(|line| drop(tree.take(&line.to_string()).unwrap()));
        (1001..1100).step_by(2).for_each(|line| tree.set(&line.to_string(), numbered(line)));
        for line in 0..1100 {
            assert_eq!(tree.get(&line.to_string()).map(|one| one.at.line), (line % 2 == 1).then_some(line));
        }
    }

    #[test]
    fn the_hint_takes_no_room() {
        assert_eq!(size_of::<Tree>(), size_of::<(Position, Form, bool, Data)>());
    }
}
