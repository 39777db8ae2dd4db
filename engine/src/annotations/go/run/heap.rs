//! Variables, maps and slices, and what becomes of them when it is not known whether, or by whom, they are written.

use std::collections::BTreeMap;

use super::Machine;
use super::operators::equal;
use super::value::{MapId, Place, Region, Slice, Struct, Value, Variable};

/// What an entry of a map or a list takes, with the slack of its container.
const BYTES_PER_ITEM: usize = 96;

#[derive(Default)]
pub struct Heap<'a> {
    maps: Vec<Map<'a>>,
    lists: Vec<List<'a>>,
    items: usize,
}

impl Heap<'_> {
    pub fn bytes(&self) -> usize {
        (self.maps.len() + self.lists.len() + self.items) * BYTES_PER_ITEM
    }
}

struct Map<'a> {
    entries: BTreeMap<Key<'a>, Item<'a>>,
    /// It may hold other keys too.
    is_open: bool,
    born: Region,
}

struct List<'a> {
    items: Vec<Item<'a>>,
    /// Where the first item stands that may not be there. From there on, no index is known.
    sure: usize,
    born: Region,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Text(&'a str),
    Int(i64),
    Bool(bool),
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub value: Value<'a>,
    /// Otherwise it may not be there. In a list, it then stands for any number of items.
    pub is_sure: bool,
}

/// The keys and values of a map.
#[derive(Default)]
pub struct Entries<'a> {
    pub known: Vec<(Value<'a>, Item<'a>)>,
    /// There may be others, and an entry that is not sure may have been overwritten.
    pub is_open: bool,
}

impl<'a> Item<'a> {
    pub fn sure(value: Value<'a>) -> Self {
        Self { value, is_sure: true }
    }

    pub fn maybe(value: Value<'a>) -> Self {
        Self { value, is_sure: false }
    }
}

impl<'a> Key<'a> {
    fn of(value: Value<'a>) -> Option<Self> {
        match value.plain() {
            Value::Int(number) => Some(Self::Int(number)),
            Value::Bool(truth) => Some(Self::Bool(truth)),
            other => other.text().map(Self::Text),
        }
    }

    fn value(self) -> Value<'a> {
        match self {
            Self::Text(text) => Value::Text(text),
            Self::Int(number) => Value::Int(number),
            Self::Bool(truth) => Value::Bool(truth),
        }
    }
}

impl<'a> Machine<'a> {
    pub fn pointer_to(&mut self, value: Value<'a>) -> Value<'a> {
        let variable = self.arena.alloc(Variable { value: value.into(), born: self.region });
        Value::Pointer(self.arena.alloc(Place::Variable(variable)))
    }

    pub(super) fn new_map(&mut self) -> MapId {
        self.heap.maps.push(Map { entries: BTreeMap::new(), is_open: false, born: self.region });
        MapId(self.heap.maps.len() - 1)
    }

    pub(super) fn new_slice(&mut self, items: impl IntoIterator<Item = Item<'a>>) -> Value<'a> {
        self.heap.lists.push(List { items: Vec::new(), sure: 0, born: self.region });
        self.push_items(self.heap.lists.len() - 1, items)
    }

    pub fn slice_of(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        self.new_slice(values.into_iter().map(Item::sure))
    }

    pub(super) fn append(&mut self, slice: Value<'a>, more: Vec<Item<'a>>) -> Value<'a> {
        match slice.plain() {
            Value::Slice(Slice { list, length }) if self.heap.lists[list].items.len() == length => {
                self.push_items(list, more)
            }
            _ => {
                let items = self.items(slice);
                self.new_slice(items.into_iter().chain(more))
            }
        }
    }

    fn push_items(&mut self, id: usize, items: impl IntoIterator<Item = Item<'a>>) -> Value<'a> {
        let list = &mut self.heap.lists[id];
        let before = list.items.len();
        for item in items {
            list.sure += usize::from(item.is_sure && list.sure == list.items.len());
            list.items.push(item);
        }
        let length = list.items.len();
        self.heap.items += length - before;
        self.spend(length - before);
        Value::Slice(Slice { list: id, length })
    }

    /// What is no slice stands for any number of items.
    pub fn items(&mut self, slice: Value<'a>) -> Vec<Item<'a>> {
        match slice.plain() {
            Value::Nil => Vec::new(),
            Value::Slice(Slice { list, length }) if self.spend(length) => {
                self.heap.lists[list].items[..length].to_vec()
            }
            Value::Among(_) => vec![Item::maybe(slice)],
            _ => vec![Item::maybe(Value::Unknown)],
        }
    }

    /// The items of a slice, if all are sure to be there.
    pub fn sure_items(&mut self, slice: Value<'a>) -> Option<Vec<Value<'a>>> {
        self.items(slice).into_iter().map(|item| item.is_sure.then_some(item.value)).collect()
    }

    /// How many of the first items are sure to be there.
    pub(super) fn sure_length(&self, slice: Slice) -> usize {
        self.heap.lists[slice.list].sure.min(slice.length)
    }

    pub fn entries(&mut self, map: Value<'a>) -> Entries<'a> {
        match map.plain() {
            Value::Nil => Entries::default(),
            Value::Map(MapId(id)) if self.spend(self.heap.maps[id].entries.len()) => {
                let Map { entries, is_open, .. } = &self.heap.maps[id];
                Entries {
                    known: entries.iter().map(|(key, item)| (key.value(), *item)).collect(),
                    is_open: *is_open,
                }
            }
            _ => Entries { known: Vec::new(), is_open: true },
        }
    }

    pub(super) fn has_key(&self, MapId(id): MapId, key: Value<'a>) -> Option<bool> {
        let map = &self.heap.maps[id];
        match map.entries.get(&Key::of(key)?) {
            Some(item) => item.is_sure.then_some(true),
            None => (!map.is_open).then_some(false),
        }
    }

    pub(super) fn delete(&mut self, MapId(id): MapId, key: Value<'a>) {
        let map = &mut self.heap.maps[id];
        match Key::of(key) {
            Some(key) if map.born >= self.region => drop(map.entries.remove(&key)),
            Some(key) => drop(map.entries.entry(key).and_modify(|item| item.is_sure = false)),
            None => self.doubt_entries(id),
        }
    }

    fn doubt_entries(&mut self, id: usize) {
        self.heap.maps[id].entries.values_mut().for_each(|item| item.is_sure = false);
        self.spend(self.heap.maps[id].entries.len());
    }

    pub(super) fn load(&self, place: Place<'a>) -> Value<'a> {
        match place {
            Place::Variable(variable) => variable.value.get(),
            Place::Field(field) => match self.load(field.within) {
                Value::Struct(within) => within.get(field.name).unwrap_or(field.zero),
                Value::Nil => field.zero,
                _ => Value::Unknown,
            },
            Place::Entry(id, key) => {
                let map = &self.heap.maps[id.0];
                match Key::of(key).map(|key| map.entries.get(&key)) {
                    Some(Some(item)) if item.is_sure || item.value.has_parts() => item.value,
                    Some(None) if !map.is_open => Value::Nil,
                    Some(_) => Value::Unknown,
                    None => Value::Among(self.arena.alloc([Value::Map(id)])),
                }
            }
            Place::Item(slice, index) => self.heap.lists[slice.list].items[index].value,
            Place::Temporary(value) => value,
        }
    }

    pub(super) fn store(&mut self, place: Place<'a>, value: Value<'a>) {
        let is_sure = self.born(place) >= self.region;
        let is_new_key = matches!(place, Place::Entry(MapId(id), key)
            if Key::of(key).is_some_and(|key| !self.heap.maps[id].entries.contains_key(&key)));
        let value = if is_sure || is_new_key { value } else { self.join(self.load(place), value) };
        self.overwrite(place, Item { value, is_sure });
    }

    fn born(&self, place: Place<'a>) -> Region {
        match place {
            Place::Variable(variable) => variable.born,
            Place::Field(field) => self.born(field.within),
            Place::Entry(MapId(id), _) => self.heap.maps[id].born,
            Place::Item(slice, _) => self.heap.lists[slice.list].born,
            Place::Temporary(_) => self.region,
        }
    }

    fn overwrite(&mut self, place: Place<'a>, item: Item<'a>) {
        match place {
            Place::Variable(variable) => variable.value.set(item.value),
            Place::Field(field) => {
                let (of, others) = match self.load(field.within) {
                    Value::Struct(within) => (within.of, within.fields),
                    Value::Nil => (super::value::Type::Unknown, &[][..]),
                    _ => return,
                };
                let others = others.iter().copied().filter(|(name, _)| *name != field.name);
                let fields: Vec<_> = others.chain([(field.name, item.value)]).collect();
                self.spend(fields.len());
                let value = Value::Struct(
                    self.arena.alloc(Struct { of, fields: self.arena.alloc_slice_copy(&fields) }),
                );
                self.overwrite(field.within, Item { value, ..item });
            }
            Place::Entry(MapId(id), key) => match Key::of(key) {
                Some(key) => {
                    let entry = self.heap.maps[id].entries.entry(key).or_insert_with(|| {
                        self.heap.items += 1;
                        item
                    });
                    *entry = Item { is_sure: entry.is_sure || item.is_sure, ..item };
                }
                None => {
                    self.heap.maps[id].is_open = true;
                    self.doubt_entries(id);
                }
            },
            Place::Item(slice, index) => self.heap.lists[slice.list].items[index].value = item.value,
            Place::Temporary(within @ Value::Among(_)) => self.disturb(within),
            Place::Temporary(_) => {}
        }
    }

    /// What is known of a value that is one of these two.
    pub(super) fn join(&mut self, one: Value<'a>, other: Value<'a>) -> Value<'a> {
        match (one.plain(), other.plain()) {
            (Value::Tuple(one), Value::Tuple(other)) if one.len() == other.len() => {
                let joined: Vec<_> =
                    one.iter().zip(other).map(|(a, b)| self.join(a.first(), b.first())).collect();
                Value::Tuple(self.arena.alloc_slice_copy(&joined))
            }
            _ if is_same(one, other) => other,
            (Value::Slice(_), Value::Slice(_) | Value::Nil) | (Value::Nil, Value::Slice(_)) => {
                let (one, other) = (self.items(one), self.items(other));
                let is_shared =
                    |(a, b): &(&Item<'a>, &Item<'a>)| a.is_sure == b.is_sure && is_same(a.value, b.value);
                let shared = one.iter().zip(&other).take_while(is_shared).count();
                let rest = one[shared..].iter().chain(&other[shared..]).map(|item| Item::maybe(item.value));
                self.new_slice(one[..shared].iter().copied().chain(rest))
            }
            _ => Value::Among(self.arena.alloc([one, other])),
        }
    }

    /// Forgets all that can be reached through a value, which code that is not read has got hold of.
    pub(super) fn disturb(&mut self, value: Value<'a>) {
        let mut pending = vec![value];
        let mut seen = foldhash::HashSet::default();
        while let Some(value) = pending.pop()
            && self.spend(1 + pending.len() / super::SMALL_ITEMS_PER_STEP)
        {
            let forget = |item: &mut Item<'a>| std::mem::replace(&mut item.value, Value::Unknown);
            match value.plain() {
                Value::Among(values) if seen.insert(values.as_ptr()) => pending.extend(values),
                Value::Struct(within) => pending.extend(within.fields.iter().map(|&(_, value)| value)),
                Value::Pointer(&place) if !matches!(place, Place::Temporary(_)) => {
                    pending.push(self.load(place));
                    self.overwrite(place, Item::sure(Value::Unknown));
                }
                Value::Map(MapId(id)) => {
                    self.heap.maps[id].is_open = true;
                    pending.extend(
                        self.heap.maps[id].entries.values_mut().map(forget).filter(|value| value.has_parts()),
                    );
                    self.doubt_entries(id);
                }
                // Callees all but never write to the items of a slice, and lists of allowed values are passed around.
                Value::Slice(_) => {
                    pending.extend(
                        self.items(value).iter().map(|item| item.value).filter(|value| value.has_parts()),
                    );
                }
                _ => {}
            }
        }
    }

    /// Forgets the items of a slice, of which one that is not known is written.
    pub(super) fn forget_items(&mut self, slice: Slice) {
        if self.spend(slice.length) {
            self.heap.lists[slice.list].items[..slice.length]
                .iter_mut()
                .for_each(|item| item.value = Value::Unknown);
        }
    }
}

/// Whether nothing can tell two values apart.
fn is_same<'a>(one: Value<'a>, other: Value<'a>) -> bool {
    match (one.plain(), other.plain()) {
        (Value::Unknown, Value::Unknown) => true,
        (Value::Struct(a), Value::Struct(b)) => std::ptr::eq(a, b),
        (Value::Pointer(a), Value::Pointer(b)) => std::ptr::eq(a, b),
        (Value::Function(a), Value::Function(b)) => std::ptr::eq(a, b),
        (Value::Foreign(a), Value::Foreign(b)) if std::ptr::eq(a, b) => true,
        (Value::Map(a), Value::Map(b)) => a == b,
        (Value::Slice(a), Value::Slice(b)) => a == b,
        _ => equal(one, other) == Some(true),
    }
}
