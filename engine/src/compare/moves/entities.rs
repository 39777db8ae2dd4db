//! Finds the entity that takes the place of a removed one.

use foldhash::HashMap;

use super::shortlist::Shortlist;
use super::words::{Words, likeness};
use super::{clear_winner, overlap};
use crate::model::{Confidence, EntityId, EntityKind, Evidence, Named, Schema, Side};

/// An inferred successor needs a name this alike, and nearly the same attributes, of which there must be a few.
const NAMES: f32 = 0.7;
const ATTRIBUTES: f32 = 0.85;
const MIN_ATTRIBUTES: usize = 4;

/// How many entities are tried as the successor of one.
const SHORTLIST: usize = 100;

pub struct Successor<'a> {
    pub named: Named<'a>,
    pub confidence: Confidence,
    pub evidence: Vec<Evidence>,
}

pub struct Successors<'a> {
    old: &'a Schema,
    new: &'a Schema,
    by_alias: HashMap<(EntityKind, &'a str), Vec<Named<'a>>>,
    /// The entities that the old version lacked, and those that it had, which can succeed only a deprecated one.
    arrived: Heirs<'a>,
    remaining: Heirs<'a>,
    /// The removed entities for which there were too many candidates to try them all, and that got no successor.
    pub narrowed: Vec<&'a EntityId>,
}

struct Heirs<'a> {
    all: Vec<Named<'a>>,
    shortlist: Shortlist,
}

impl<'a> Heirs<'a> {
    fn new(all: Vec<Named<'a>>) -> Self {
        let names: Vec<Words> = all.iter().map(|(id, _)| Words::of([id.name.as_str()])).collect();
        Self { all, shortlist: Shortlist::new(&names) }
    }

    fn near(&self, name: &Words) -> (Vec<Named<'a>>, bool) {
        let near = self.shortlist.near(name, SHORTLIST);
        (near.places.into_iter().map(|place| self.all[place]).collect(), near.is_narrowed)
    }
}

impl<'a> Successors<'a> {
    pub fn new(old: &'a Schema, new: &'a Schema, is_any_gone: bool) -> Self {
        let heirs: Vec<Named> = if is_any_gone { new.entities.iter().collect() } else { Vec::new() };
        let mut by_alias: HashMap<_, Vec<Named>> = HashMap::default();
        for &named @ (id, entity) in &heirs {
            for alias in &entity.aliases {
                by_alias.entry((id.kind, alias.as_str())).or_default().push(named);
            }
        }
        let (remaining, arrived) = heirs.into_iter().partition(|(id, _)| old.entities.contains_key(id));
        Self {
            old,
            new,
            by_alias,
            arrived: Heirs::new(arrived),
            remaining: Heirs::new(remaining),
            narrowed: Vec::new(),
        }
    }

    pub fn of(&mut self, before: Named<'a>) -> Option<Successor<'a>> {
        let words = Words::of([before.0.name.as_str()]);
        let none = Words::default();
        let name_likeness =
            |after: &Named| likeness((&words, &none), (&Words::of([after.0.name.as_str()]), &none)).score;

        // Several may list the alias, as the API versions of one resource do. Any of them keeps the state.
        if let Some(heirs) = self.by_alias.get(&(before.0.kind, before.0.name.as_str())) {
            let closeness = |after: &Named| name_likeness(after) + self.shared_attributes(before, *after).0;
            let heir = heirs.iter().max_by(|a, b| closeness(a).total_cmp(&closeness(b)))?;
            return Some(Successor {
                named: *heir,
                confidence: Confidence::Declared,
                evidence: vec![Evidence::Alias],
            });
        }

        // All API versions look alike from the top, and none stands in for another.
        if before.1.api_version.is_some() {
            return None;
        }
        let (mut candidates, is_narrowed) = self.arrived.near(&words);
        if before.1.deprecation.is_some() {
            let (remaining, _) = self.remaining.near(&words);
            candidates.extend(remaining.into_iter().filter(|(_, entity)| entity.deprecation.is_none()));
        }
        let scored = candidates.into_iter().filter_map(|after @ (id, _)| {
            if id.kind != before.0.kind {
                return None;
            }
            let (attributes, count) = self.shared_attributes(before, after);
            let names =
                (attributes >= ATTRIBUTES && count >= MIN_ATTRIBUTES).then(|| name_likeness(&after))?;
            (names >= NAMES).then_some((names + attributes, (after, attributes)))
        });
        let Some((_, (after, attributes))) = clear_winner(scored.collect()) else {
            self.narrowed.extend(is_narrowed.then_some(before.0));
            return None;
        };
        let percent = (attributes * 100.0).round_ties_even() as u8;
        let evidence = vec![Evidence::SimilarNames, Evidence::SharedAttributes { percent }];
        Some(Successor { named: after, confidence: Confidence::Medium, evidence })
    }

    /// The share of attribute names in common, on the side where it is least, and how many the old entity has.
    fn shared_attributes(&self, before: Named, after: Named) -> (f32, usize) {
        let sides = [Side::Input, Side::Output]
            .map(|side| self.old.root(before.1, side).zip(self.new.root(after.1, side)));
        sides.into_iter().flatten().fold((1.0, 0), |(share, count), (old, new)| {
            (overlap(old, new).min(share), count.max(old.fields().len()))
        })
    }
}
