//! Which new alternative continues an old one.

use foldhash::{HashMap, HashSet};

use crate::compare::moves::overlap;
use crate::compare::unions::SAME_VARIANT;
use crate::model::{Digest, Field, Kind, Node, Term};

/// A field, with the constant or pattern that it must fit.
type Tag<'a> = (&'a Field, Node<'a>);

/// An alternative, with the fields that may tell it from the others.
pub struct Variant<'a> {
    node: Node<'a>,
    /// In the order of their names.
    tags: Vec<Tag<'a>>,
    conditions: HashSet<&'a Digest>,
    /// No old alternative is the same.
    is_new: bool,
}

impl<'a> Variant<'a> {
    pub fn new(node: Node<'a>) -> Self {
        let is_tag = |condition: &Node| match condition.term() {
            Term::Values(values) => values.len() == 1,
            term => matches!(term, Term::Pattern(_)),
        };
        let tag =
            |field: &'a Field| Some((field, node.at(field.shape).conditions().into_iter().rfind(is_tag)?));
        let conditions = node.conditions().into_iter().map(Node::digest).collect();
        Self { node, tags: node.fields().iter().filter_map(tag).collect(), conditions, is_new: false }
    }

    /// The steps that it takes to hold it against another.
    pub fn size(&self) -> usize {
        1 + self.conditions.len() / 2
    }

    fn tag_against(&self, other: &Self) -> Option<Tag<'a>> {
        let mut theirs = other.tags.iter().peekable();
        let differs = |(field, tag): &Tag| {
            let mut same = theirs.next_if(|(their, _)| their.name == field.name);
            while same.is_none() && theirs.next_if(|(their, _)| their.name < field.name).is_some() {
                same = theirs.next_if(|(their, _)| their.name == field.name);
            }
            same.is_some_and(|&(_, their)| !tag.same_content(their))
        };
        self.tags.iter().copied().find(differs)
    }

    fn likeness(&self, other: &Self) -> impl Ord + use<> {
        let overlap_percent = (overlap(self.node, other.node) * 100.0) as u8;
        let shared = self.conditions.intersection(&other.conditions).count();
        (self.tag_against(other).is_none(), overlap_percent, shared)
    }
}

/// The new alternatives at one place.
pub struct Variants<'a> {
    all: Vec<Variant<'a>>,
    /// The position of each in `all`.
    everyone: Vec<usize>,
    /// For each field that is a tag in every object, the positions of those that have each constant.
    by_tag: HashMap<&'a str, HashMap<&'a Digest, Vec<usize>>>,
    objects: usize,
    anything: Option<Node<'a>>,
    old: HashSet<&'a Digest>,
    /// A sole old object needs no likeness to be continued by another.
    had_one_object: bool,
}

impl<'a> Variants<'a> {
    pub fn new(olds: &[Node<'a>], news: &[Node<'a>]) -> Self {
        let count_objects = |nodes: &[Node]| nodes.iter().filter(|node| node.is_object()).count();
        let (objects, had_one_object) = (count_objects(news), count_objects(olds) <= 1);
        let old: HashSet<_> = olds.iter().map(|node| node.digest()).collect();
        let variant =
            |&node: &Node<'a>| Variant { is_new: !old.contains(node.digest()), ..Variant::new(node) };
        let all: Vec<Variant> = news.iter().map(variant).collect();
        let mut by_tag: HashMap<_, HashMap<_, Vec<_>>> = HashMap::default();
        for (position, variant) in all.iter().enumerate().filter(|_| !had_one_object) {
            for (field, tag) in &variant.tags {
                by_tag
                    .entry(field.name.as_str())
                    .or_default()
                    .entry(tag.digest())
                    .or_default()
                    .push(position);
            }
        }
        by_tag
            .retain(|_, tagged| tagged.len() > 1 && tagged.values().map(Vec::len).sum::<usize>() == objects);
        Self {
            everyone: (0..all.len()).collect(),
            all,
            by_tag,
            objects,
            anything: news.iter().copied().find(|node| *node.kind() == Kind::Any),
            old,
            had_one_object,
        }
    }

    pub fn size(&self) -> usize {
        self.all.iter().map(Variant::size).sum()
    }

    pub fn has_objects(&self) -> bool {
        self.objects > 0
    }

    pub fn is_new(&self, alternative: Node) -> bool {
        !self.old.contains(alternative.digest())
    }

    /// The positions of those that may continue `before`.
    pub fn open_to(&self, before: &Variant) -> &[usize] {
        let sharing = |(field, tag): &Tag| {
            Some(self.by_tag.get(field.name.as_str())?.get(tag.digest()).map_or(&[][..], Vec::as_slice))
        };
        before.tags.iter().filter_map(sharing).min_by_key(|sharing| sharing.len()).unwrap_or(&self.everyone)
    }

    /// The one among `rivals` that continues `before`. Of several that are alike, it is the one at the same `place`.
    pub fn partner(&self, before: &Variant, place: usize, rivals: &[usize]) -> Option<Node<'a>> {
        let is_named_by_tag = rivals.len() == 1 && self.objects > 1;
        let same_sort = |after: &Variant| match (before.node.kind(), after.node.kind()) {
            (Kind::Object(_), Kind::Object(_)) => {
                self.had_one_object
                    || after.is_new
                        && before.tag_against(after).is_none()
                        && (is_named_by_tag || overlap(before.node, after.node) >= SAME_VARIANT)
            }
            (Kind::Any, _) | (Kind::List(_), Kind::List(_)) | (Kind::Null, Kind::Null) => true,
            _ => {
                before.node.scalar().is_some() && before.node.scalar() == after.node.scalar()
                    || before.node.is_number() && after.node.is_number()
            }
        };
        let fitting = rivals.iter().copied().filter(|&position| same_sort(&self.all[position]));
        let best =
            fitting.rev().max_by_key(|&position| (before.likeness(&self.all[position]), position == place));
        best.map(|position| self.all[position].node).or(self.anything)
    }

    /// A tag of `before` that one of these does not share.
    pub fn tag_against(&self, before: &Variant<'a>) -> Option<Tag<'a>> {
        self.all.iter().find_map(|after| before.tag_against(after))
    }
}
