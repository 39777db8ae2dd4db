//! Finds where removed attributes went within their entity.

use std::collections::VecDeque;

use super::words::{Words, likeness};
use super::{clear_winner, overlap};
use crate::compat::change::{Clue, Placed};
use crate::compat::entity::Roots;
use crate::model::{Field, Member, Node, Path, Scalar, Side};
use crate::report::{Affects, Confidence};

/// How far below a new or remaining attribute a target is looked for, and how many are considered.
const MAX_DEPTH: usize = 4;
const MAX_CANDIDATES: usize = 2000;
/// Removals times candidates: past this an entity was rewritten, and guessing would be slow and poor.
const MAX_PAIRINGS: usize = 500_000;
/// The lead that the best target needs over the next.
const MARGIN: f32 = 0.04;

/// The least likeness of names for a target next to the old attribute, and for one elsewhere.
const NEARBY: f32 = 0.62;
const ELSEWHERE: f32 = 0.72;
/// From here up, every word is accounted for.
const SAME_WORDS: f32 = 0.88;

pub struct Found<'a> {
    /// The index of the change that reports the removal.
    pub removal: usize,
    /// The index of the change that reports the target as new, if one does.
    pub arrival: Option<usize>,
    pub target: Member<'a>,
    pub confidence: Confidence,
    pub evidence: Vec<String>,
}

/// An attribute at one end of a possible move.
struct End<'a> {
    member: Member<'a>,
    parents: Vec<&'a str>,
    words: Words,
    /// The change that reports it.
    change: Option<usize>,
}

impl<'a> End<'a> {
    fn new(member: Member<'a>, change: Option<usize>) -> Self {
        let mut parents = member.path.names();
        parents.pop();
        Self { words: Words::of([member.field.name.as_str()]), parents, member, change }
    }

    fn field(&self) -> &'a Field {
        self.member.field
    }
}

pub fn find<'a>(entity: &str, changes: &[Placed<'a>], roots: &Roots<'a>) -> Vec<Found<'a>> {
    let entity = Words::of([entity]);
    let mut proposals = Vec::new();
    for side in [Side::Input, Side::Output] {
        let Some((old_root, new_root)) = roots.on(side) else { continue };
        let removed = removals(changes, side);
        let arrived = if removed.is_empty() { Vec::new() } else { arrivals(changes, new_root, side) };
        if removed.len() * arrived.len() > MAX_PAIRINGS {
            continue;
        }
        for from in &removed {
            let remaining = remaining_near(from, old_root, new_root, side);
            let search = Search { from, entity: &entity, arrived: &arrived, removed: &removed };
            proposals.extend(search.declared(&remaining).or_else(|| search.inferred(&remaining)));
        }
    }
    settle_rivals(proposals)
}

/// A removed input moves to an input; only a pure output may move to any output.
fn removals<'a>(changes: &[Placed<'a>], side: Side) -> Vec<End<'a>> {
    let removal = |(index, placed): (usize, &Placed<'a>)| match placed.change.clue? {
        Clue::Gone(field, node)
            if placed.change.affects.contains(&Affects::Config) == (side == Side::Input) =>
        {
            Some(End::new(Member { path: placed.places.shortest.clone(), field, node }, Some(index)))
        }
        _ => None,
    };
    changes.iter().enumerate().filter_map(removal).collect()
}

/// Every attribute on `side` that the old version lacked.
fn arrivals<'a>(changes: &[Placed<'a>], new_root: Node<'a>, side: Side) -> Vec<End<'a>> {
    let mut ends = Vec::new();
    for (index, placed) in changes.iter().enumerate() {
        let Some(clue @ (Clue::Arrived | Clue::Opened)) = placed.change.clue else { continue };
        for (nth, path) in placed.places.all().enumerate().take(MAX_CANDIDATES.saturating_sub(ends.len())) {
            let Some(member) = new_root.descend(path.names(), side) else { continue };
            ends.extend(below(&member.path, member.node, side, MAX_CANDIDATES.saturating_sub(ends.len())));
            if matches!(clue, Clue::Arrived) {
                ends.push(End::new(member, (nth == 0).then_some(index)));
            }
        }
    }
    ends
}

/// The successor of a deprecated attribute usually exists already, beside it or a little below.
fn remaining_near<'a>(from: &End<'a>, old_root: Node<'a>, new_root: Node<'a>, side: Side) -> Vec<End<'a>> {
    if from.field().deprecation.is_none() {
        return Vec::new();
    }
    let (path, parent) = match new_root.descend(from.parents.iter().copied(), side) {
        Some(parent) => (parent.path, parent.node),
        None if from.parents.is_empty() => (Path::default(), new_root),
        None => return Vec::new(),
    };
    let mut ends = below(&path, parent, side, MAX_CANDIDATES);
    ends.retain(|end| {
        // Nobody could have used the old attribute in place of a successor that was required beside it.
        let was_an_alternative = |before: Member| {
            before.field.deprecation.is_none()
                && !(before.field.is_required() && side == Side::Input && end.parents == from.parents)
        };
        old_root.descend(end.member.path.names(), side).is_some_and(was_an_alternative)
    });
    ends
}

fn below<'a>(path: &Path<'a>, node: Node<'a>, side: Side, limit: usize) -> Vec<End<'a>> {
    let mut ends = Vec::new();
    let mut queue = VecDeque::from([(path.clone(), node, 1)]);
    while let Some((path, node, depth)) = queue.pop_front() {
        for member in node.members(side).into_iter().take(limit - ends.len()) {
            let path = path.join(&member.path);
            if depth < MAX_DEPTH {
                queue.push_back((path.clone(), member.node, depth + 1));
            }
            ends.push(End::new(Member { path, ..member }, None));
        }
    }
    ends
}

/// The search for one removed attribute's target.
struct Search<'s, 'a> {
    from: &'s End<'a>,
    entity: &'s Words,
    arrived: &'s [End<'a>],
    removed: &'s [End<'a>],
}

impl<'a> Search<'_, 'a> {
    /// The one attribute that the deprecation notice names, if the value fits there.
    fn declared(&self, remaining: &[End<'a>]) -> Option<(f32, Found<'a>)> {
        let notice = self.from.field().deprecation.as_ref()?;
        let mentions: Vec<Words> =
            identifiers(notice).map(|name| Words::of(name.split('.').filter(|part| *part != "0"))).collect();
        let is_named = |to: &&End| {
            let below_parent = to.parents.strip_prefix(self.from.parents.as_slice());
            let spellings = [Some(to.parents.as_slice()), below_parent].into_iter().flatten();
            to.words != self.from.words
                && spellings
                    .map(|parents| Words::of(parents.iter().copied()).and(&to.words))
                    .any(|words| mentions.contains(&words))
        };
        let named: Vec<&End> = self.arrived.iter().chain(remaining).filter(is_named).collect();
        let [to] = named[..] else { return None };
        let mut evidence = vec!["its deprecation notice names the target".to_owned()];
        evidence.push(fit(self.from.member.node, to.member.node)?.1);
        Some((f32::INFINITY, self.found(to, Confidence::Declared, evidence)?))
    }

    fn inferred(&self, remaining: &[End<'a>]) -> Option<(f32, Found<'a>)> {
        let candidates =
            self.arrived.iter().map(|to| (to, true)).chain(remaining.iter().map(|to| (to, false)));
        clear_winner(candidates.filter_map(|(to, is_new)| self.judge(to, is_new)).collect(), MARGIN)
    }

    fn judge(&self, to: &End<'a>, is_new: bool) -> Option<(f32, Found<'a>)> {
        let from = self.from;
        let (old, new) = (from.member.node, to.member.node);
        if from.member.path.names() == to.member.path.names()
            || old.innermost().1.is_object() != new.innermost().1.is_object()
        {
            return None;
        }
        let shared = from.parents.iter().zip(&to.parents).take_while(|(a, b)| a == b).count();
        let (left, entered) = (&from.parents[shared..], &to.parents[shared..]);
        let is_sibling = left.is_empty() && entered.is_empty();
        let around = |parents: &[&str]| Words::of(parents.iter().copied()).and(self.entity);
        let names = likeness((&from.words, &around(&from.parents)), (&to.words, &around(&to.parents)));
        let (shapes, shape_evidence) = fit(old, new)?;
        let fields = old.innermost().1.fields().len();

        let mut evidence = Vec::new();
        let is_distinctive_subtree =
            is_new && shapes >= 0.9 && (fields >= 5 || fields >= 3 && (is_sibling || names > 0.0));
        let is_named_alike = match (is_sibling, is_new) {
            (true, true) => names >= NEARBY,
            (true, false) => names >= NEARBY && self.shares_telling_word(to),
            // A short name turns up in many places, so the places must have something to do with each other.
            (false, _) => names >= ELSEWHERE && (self.is_telling_across(to, left, entered) || fields > 0),
        };
        let is_same_words = names >= SAME_WORDS;
        let replaces_it = is_new && is_sibling && self.is_sole_replacement(to);
        match () {
            () if is_named_alike && from.field().name == to.field().name => {
                evidence.push("it has the same name".to_owned())
            }
            () if is_named_alike && is_same_words => {
                evidence.push("the paths are made of the same words".to_owned())
            }
            () if is_named_alike => evidence.push("the names share most of their words".to_owned()),
            () if replaces_it => evidence
                .push("it is the only attribute to go here, and the target the only one to come".to_owned()),
            () if is_distinctive_subtree => {}
            () => return None,
        }
        evidence.push(shape_evidence);
        evidence.push(
            if is_new { "the target is new" } else { "it was deprecated while the target already existed" }
                .to_owned(),
        );

        let is_sure =
            is_named_alike && is_same_words && shapes >= 0.8 || is_distinctive_subtree && fields >= 5;
        let distance = (left.len() + entered.len()) as f32;
        let score = names + if fields > 0 { 0.5 * shapes } else { 0.1 * shapes } - 0.05 * distance;
        Some((score, self.found(to, if is_sure { Confidence::High } else { Confidence::Medium }, evidence)?))
    }

    fn shares_telling_word(&self, to: &End) -> bool {
        let none = Words::default();
        !self.from.words.is_vague() && !to.words.is_vague()
            || likeness((&self.from.words, self.entity), (&to.words, self.entity)) >= SAME_WORDS
                && self.from.words != none
    }

    /// Whether equal names at different places are likely to be one attribute.
    fn is_telling_across(&self, to: &End, left: &[&str], entered: &[&str]) -> bool {
        let (left, entered) = (Words::of(left.iter().copied()), Words::of(entered.iter().copied()));
        let none = Words::default();
        // The words of a place that it left or entered went into the name, or came out of it.
        let is_spelled_out =
            |name: &Words, place: &Words| name.iter().any(|word| place.iter().any(|other| other == word));
        let is_regrouped = is_spelled_out(&self.from.words, &entered) || is_spelled_out(&to.words, &left);
        let are_related =
            left == none || entered == none || likeness((&left, &none), (&entered, &none)) > 0.0;
        is_regrouped || !self.from.words.is_vague() && (are_related || self.from.words.iter().count() > 1)
    }

    /// One attribute goes and one of nearly the same spelling comes, with nothing else changing beside them.
    fn is_sole_replacement(&self, to: &End) -> bool {
        let (old, new) = (&self.from.field().name, &to.field().name);
        let count = |ends: &[End]| ends.iter().filter(|end| end.parents == to.parents).count();
        let differs_in_digits =
            old.chars().filter(char::is_ascii_digit).ne(new.chars().filter(char::is_ascii_digit));
        old.len() >= 3
            && !differs_in_digits
            && strsim::damerau_levenshtein(old, new) == 1
            && count(self.removed) == 1
            && count(self.arrived) == 1
    }

    fn found(&self, to: &End<'a>, confidence: Confidence, evidence: Vec<String>) -> Option<Found<'a>> {
        Some(Found {
            removal: self.from.change?,
            arrival: to.change,
            target: to.member.clone(),
            confidence,
            evidence,
        })
    }
}

/// From 0 to 1, how well the old value fits the new type, and in what words; `None` if it does not.
fn fit(old: Node, new: Node) -> Option<(f32, String)> {
    const SOME_FIELDS: f32 = 0.3;
    let ((old_wrapping, old_inner), (new_wrapping, new_inner)) = (old.innermost(), new.innermost());
    let is_rewrapped = old_wrapping != new_wrapping;
    if is_rewrapped
        && old_wrapping
            .segments()
            .chain(new_wrapping.segments())
            .any(|step| step != crate::model::Segment::Items)
    {
        return None;
    }
    if old_inner.is_object() && new_inner.is_object() {
        let share = overlap(old, new);
        let kept = old_inner.fields().iter().filter(|field| new_inner.field(&field.name).is_some()).count();
        let is_empty = old_inner.fields().is_empty() || new_inner.fields().is_empty();
        return (share >= SOME_FIELDS || is_empty)
            .then(|| (share, format!("{kept} of its {} fields are there", old_inner.fields().len())));
    }
    let scalars =
        |node: Node| node.alternatives().iter().map(|node| node.scalar()).collect::<Option<Vec<Scalar>>>();
    let is_same = old_inner.same_content(new_inner)
        || scalars(old_inner).zip(scalars(new_inner)).is_some_and(|(a, b)| a.first() == b.first());
    match (is_same, is_rewrapped) {
        (true, false) => Some((1.0, format!("both are {new}"))),
        (true, true) => Some((0.8, format!("both hold {new_inner}"))),
        (false, _) => None,
    }
}

/// The words of a notice that are written as code, or that follow "use" and its like.
fn identifiers(notice: &str) -> impl Iterator<Item = &str> {
    let words = || notice.split_whitespace();
    words().zip(std::iter::once("").chain(words())).filter_map(|(word, previous)| {
        let name = word.trim_matches(|c: char| !c.is_alphanumeric());
        let is_code = word.starts_with(['`', '\'', '"'])
            || name.contains(['_', '.'])
            || name.chars().skip(1).any(char::is_uppercase);
        (is_code || ["use", "of", "by"].contains(&previous.to_lowercase().as_str())).then_some(name)
    })
}

/// Of several attributes that claim one target, at most the clear best gets it.
fn settle_rivals(mut proposals: Vec<(f32, Found)>) -> Vec<Found> {
    proposals.sort_by(|(_, a), (_, b)| a.target.path.cmp(&b.target.path));
    let mut settled = Vec::new();
    let mut proposals = proposals.into_iter().peekable();
    while let Some(first) = proposals.next() {
        let target = first.1.target.path.clone();
        let rivals = std::iter::once(first)
            .chain(std::iter::from_fn(|| proposals.next_if(|(_, found)| found.target.path == target)));
        let (declared, inferred): (Vec<_>, Vec<_>) =
            rivals.partition(|(_, found)| found.confidence == Confidence::Declared);
        let winners =
            if declared.is_empty() { Vec::from_iter(clear_winner(inferred, MARGIN)) } else { declared };
        settled.extend(winners.into_iter().map(|(_, found)| found));
    }
    settled
}
