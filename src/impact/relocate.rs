//! Carries the values of a document along the moves of its schema.

use crate::documents::{Data, Found, Position, Tree};
use crate::model::{Key, Name, Route, Step};
use crate::report::Confidence;

#[derive(Clone)]
pub struct Move {
    pub from: Route,
    pub to: Route,
    pub confidence: Confidence,
}

/// What became of one value.
pub struct Relocation {
    pub from: Vec<Key>,
    pub at: Position,
    pub outcome: Outcome,
    /// A value of another type stood where a parent of the target now does.
    pub overwrote: bool,
}

pub enum Outcome {
    Moved(Vec<Key>),
    /// The target held the same value, so the source was dropped.
    Merged(Vec<Key>),
    /// It stays where it is, for this reason.
    Blocked(&'static str),
}

impl Move {
    pub fn is_sure(&self) -> bool {
        self.confidence >= Confidence::High
    }

    /// The moves with each source as it stands once the moves before it are made.
    pub fn in_turn(moves: &[Self]) -> Vec<Self> {
        let turn = |(index, one): (usize, &Self)| {
            let names = one.from.names();
            let outer = moves[..index]
                .iter()
                .rfind(|outer| outer.from != one.from && names.starts_with(&outer.from.names()));
            let from = outer.map(|outer| {
                Route([outer.to.0.as_slice(), one.from.split_after(outer.from.names().len()).1].concat())
            });
            Self { from: from.unwrap_or_else(|| one.from.clone()), ..one.clone() }
        };
        moves.iter().enumerate().map(turn).collect()
    }
}

/// `moves` come outermost first. Empty values stay. With `overwrites`, a parent of another type makes way.
pub fn relocate(tree: &mut Tree, moves: &[Move], overwrites: bool) -> Vec<Relocation> {
    let mut relocations = Vec::new();
    for one in Move::in_turn(moves) {
        let shared = one.from.shared_parents(&one.to);
        let ((above, up), (_, down)) = (one.from.split_after(shared), one.to.split_after(shared));
        let above = [above, &[Step::Items]].concat();
        let anchors = tree.select(&above).into_iter().filter(|site| site.found == Found::Value);
        for anchor in anchors.map(|site| site.keys).collect::<Vec<_>>() {
            let Some(parent) = tree.at_keys_mut(&anchor) else { continue };
            let within = |keys: Vec<Key>| [anchor.clone(), keys].concat();
            relocations.extend(carry(parent, up, down, overwrites).into_iter().map(
                |Relocation { from, at, outcome, overwrote }| {
                    let outcome = match outcome {
                        Outcome::Moved(to) => Outcome::Moved(within(to)),
                        Outcome::Merged(to) => Outcome::Merged(within(to)),
                        blocked => blocked,
                    };
                    Relocation { from: within(from), at, outcome, overwrote }
                },
            ));
        }
    }
    relocations
}

fn carry(parent: &mut Tree, from: &[Step], to: &[Step], overwrites: bool) -> Vec<Relocation> {
    let sources =
        parent.select(from).into_iter().filter(|site| site.found == Found::Value && !site.tree.is_empty());
    let sources: Vec<(Vec<Key>, Position)> = sources.map(|site| (site.keys, site.tree.at)).collect();
    let outcome = |parent: &mut Tree, source: &[Key]| {
        let value = parent
            .at_keys(source)
            .filter(|_| sources.len() == 1)
            .ok_or("several values would go to one place")?
            .clone();
        // The way is tried on a copy of its first step, so that a blocked move changes nothing.
        let first = to.first().and_then(Step::name).ok_or("it has no target")?;
        let mut trial = Tree::new(
            value.at,
            Data::Map(parent.get(first).map(|old| (first.clone(), old.clone())).into_iter().collect()),
        );
        let attempt = put(&mut trial, to, value.clone(), false, Vec::new());
        let overwrote = overwrites && attempt.is_err();
        let outcome = if overwrote { put(&mut trial, to, value, true, Vec::new()) } else { attempt }?;
        if let Some((Key::Name(name), above)) = source.split_last() {
            parent.at_keys_mut(above).and_then(|holder| holder.take(name));
        }
        trial.take(first).into_iter().for_each(|built| parent.set(first, built));
        Ok((outcome, overwrote))
    };
    let relocation = |(from, at): &(Vec<Key>, Position)| {
        let (outcome, overwrote) =
            outcome(parent, from).unwrap_or_else(|reason| (Outcome::Blocked(reason), false));
        Relocation { from: from.clone(), at: *at, outcome, overwrote }
    };
    sources.iter().map(relocation).collect()
}

fn put(
    slot: &mut Tree,
    to: &[Step],
    value: Tree,
    overwrites: bool,
    mut keys: Vec<Key>,
) -> Result<Outcome, &'static str> {
    let Some((step, rest)) = to.split_first() else {
        return match () {
            () if slot.is_empty() => {
                *slot = value;
                Ok(Outcome::Moved(keys))
            }
            () if !slot.is_unknown() && slot.to_value() == value.to_value() => Ok(Outcome::Merged(keys)),
            () => Err("its target holds another value"),
        };
    };
    let at = value.at;
    let null = || Tree::new(at, Data::Null);
    let is_parent = matches!(slot.data, Data::Map(_) | Data::List(_)) && !slot.is_empty();
    if !is_parent {
        if !slot.is_empty() && !overwrites {
            return Err("the parent of its target holds a value of another type");
        }
        slot.data = if *step == Step::Items { Data::List(vec![null()]) } else { Data::Map(Vec::new()) };
    }
    let (key, rest): (Key, _) = match (step, &slot.data) {
        (Step::Values, _) => return Err("its target is in a map, and needs a key"),
        (_, Data::List(items)) if items.len() > 1 => return Err("its target is in a list of several items"),
        (Step::Items, Data::List(_)) => (Key::Index(0), rest),
        (Step::Field(_), Data::List(_)) => (Key::Index(0), to),
        (Step::Items, _) => return put(slot, rest, value, overwrites, keys),
        (Step::Field(name), _) => {
            if slot.get(name).is_none() {
                slot.set(name, null());
            }
            (Key::Name(Name::clone(name)), rest)
        }
    };
    let inner = slot.at_keys_mut(std::slice::from_ref(&key)).ok_or("its target cannot be reached")?;
    keys.push(key);
    put(inner, rest, value, overwrites, keys)
}
