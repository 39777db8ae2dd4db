//! Judges whether one attribute is the successor of another, from names, shapes and deprecation notices.

use super::words::{Difference, Likeness, Words, likeness};
use super::{clear_winner, overlap, siblings};
use crate::model::{Confidence, Evidence, Field, Member, Node, Path, Scalar, Segment};

/// The least likeness of names for a new target next to the old attribute, and for one elsewhere.
const NEARBY: f32 = 0.62;
const ELSEWHERE: f32 = 0.7;
/// An object with this many fields is recognised by them, whatever it is called.
const TELLING_FIELDS: usize = 5;
/// Beside the old object, fewer are enough.
const TELLING_FIELDS_NEARBY: usize = 3;
/// The share of their fields with which two objects are one subtree, and with which a value keeps its form.
const SAME_SUBTREE: f32 = 0.9;
const SAME_FORM: f32 = 0.8;

/// What adds to, and takes from, the likeness of names in a target's score.
const WEIGHT_OF_FIELDS: f32 = 0.5;
const WEIGHT_OF_PLAIN_TYPE: f32 = 0.1;
const WEIGHT_OF_CONFLICT: f32 = 1.0;
const COST_OF_REWRAPPING: f32 = 0.02;
const COST_OF_REORDERING: f32 = 0.05;
const COST_OF_EACH_LEVEL: f32 = 0.05;

/// Nearly everything has one, so it is no news to anybody, and it rarely holds what the removed attribute did.
const IDENTIFIER: &str = "id";

/// An attribute at one end of a possible move.
pub struct End<'a> {
    pub member: Member<'a>,
    /// The fields above it.
    pub parents: Path,
    /// The index of the change that reports it, if one does.
    pub change: Option<usize>,
    /// What a target was in the old version, unless it is new.
    pub earlier: Option<&'a Field>,
    pub words: Words,
}

impl<'a> End<'a> {
    pub fn new(member: Member<'a>, change: Option<usize>) -> Self {
        let mut parents = member.path.fields_only();
        parents.pop();
        Self { words: Words::of([member.field.name.as_str()]), parents, member, change, earlier: None }
    }

    fn history(&self) -> Evidence {
        if self.earlier.is_none() { Evidence::TargetIsNew } else { Evidence::DeprecatedBesideTarget }
    }

    /// The names and paths that its deprecation notice mentions.
    pub fn named_in_notice(&self) -> Vec<Words> {
        let names = identifiers(self.member.field.deprecation.as_deref().unwrap_or_default());
        names.map(|name| Words::of(name.split('.').filter(|part| *part != "0"))).collect()
    }
}

#[derive(Clone)]
pub struct Found<'a> {
    /// The index of the change that reports the removal.
    pub removal: usize,
    /// The index of the change that reports the target as new, if one does.
    pub arrival: Option<usize>,
    pub target: Member<'a>,
    pub confidence: Confidence,
    pub evidence: Vec<Evidence>,
}

/// The search for one removed attribute's target.
pub struct Search<'s, 'a> {
    pub from: &'s End<'a>,
    pub entity: &'s Words,
}

/// The way from one attribute to another: up out of some parents, and down into others.
struct Route {
    left: Words,
    entered: Words,
    up: usize,
    down: usize,
}

impl<'a> Search<'_, 'a> {
    /// The target, with its score.
    pub fn best(&self, candidates: &[&End<'a>]) -> Option<(f32, Found<'a>)> {
        self.declared(candidates)
            .or_else(|| self.conflicting(candidates))
            .or_else(|| clear_winner(candidates.iter().filter_map(|to| self.inferred(to)).collect()))
            .or_else(|| self.retyped(candidates))
    }

    /// The last resort, which loses its target to any rival.
    fn retyped(&self, candidates: &[&End<'a>]) -> Option<(f32, Found<'a>)> {
        let is_retyped = |to: &&&End| {
            siblings::is_retyped(self.from, to) && Fit::of(self.from.member.node, to.member.node).is_none()
        };
        let [to] = candidates.iter().filter(is_retyped).collect::<Vec<_>>()[..] else { return None };
        Some((0.0, self.found(to, Confidence::Medium, vec![Evidence::SimilarNames, to.history()])?))
    }

    /// The one attribute that the deprecation notice names, if the value fits there.
    fn declared(&self, candidates: &[&End<'a>]) -> Option<(f32, Found<'a>)> {
        let mentions = self.from.named_in_notice();
        if mentions.is_empty() {
            return None;
        }
        let is_named = |to: &&End| {
            let spellings = [Some(&*to.parents), to.parents.strip_prefix(&*self.from.parents)];
            let mut spellings =
                spellings.into_iter().flatten().map(|parents| words_of(parents).and(&to.words));
            spellings.any(|words| words != self.from.words && mentions.contains(&words))
        };
        let [to] = candidates.iter().copied().filter(is_named).collect::<Vec<_>>()[..] else { return None };
        let fit = Fit::of(self.from.member.node, to.member.node)?;
        let evidence = vec![Evidence::DeprecationNotice, fit.evidence()];
        Some((f32::INFINITY, self.found(to, Confidence::Declared, evidence)?))
    }

    /// The only input that could not be set beside it. That may also be another way to the same end, so by itself it
    /// makes no move sure.
    fn conflicting(&self, candidates: &[&End<'a>]) -> Option<(f32, Found<'a>)> {
        let successor = self.from.member.field.successor.as_deref()?;
        let to = candidates.iter().find(|to| to.member.path.names() == successor.names())?;
        let fit = Fit::of(self.from.member.node, to.member.node);
        let (score, mut found) = self.inferred(to).or_else(|| {
            let evidence = fit.iter().map(Fit::evidence).chain([to.history()]).collect();
            Some((0.0, self.found(to, Confidence::Medium, evidence)?))
        })?;
        found.evidence.insert(0, Evidence::Conflict);
        Some((score + WEIGHT_OF_CONFLICT, found))
    }

    fn inferred(&self, to: &End<'a>) -> Option<(f32, Found<'a>)> {
        let (from, is_new) = (self.from, to.earlier.is_none());
        if to.member.field.name == IDENTIFIER && (!is_new || to.parents.is_empty()) {
            return None;
        }
        let fit = Fit::of(from.member.node, to.member.node)?;
        let is_sibling = from.parents == to.parents;
        let fields = from.member.node.innermost().1.fields().len();
        let telling_fields = if is_sibling { TELLING_FIELDS_NEARBY } else { TELLING_FIELDS };
        let is_same_subtree = is_new && fit.share >= SAME_SUBTREE && fields >= telling_fields;
        let is_respelled = is_new
            && is_sibling
            && !fit.is_rewrapped
            && one_letter_apart(&from.member.field.name, &to.member.field.name);
        let is_run_together = from.words.iter().flat_map(str::bytes).eq(to.words.iter().flat_map(str::bytes));
        if !(is_same_subtree || is_respelled || is_run_together || from.words.shares_word_with(&to.words)) {
            return None;
        }

        let route = Route::between(&from.parents, &to.parents);
        // A name may gain or lose its entity's words. One that trades some of them for others names another thing.
        let Difference { dropped, added, .. } = from.words.difference(&to.words);
        let trades = dropped.shares_word_with(self.entity) && added.shares_word_with(self.entity);
        let entity = if trades { &Words::default() } else { self.entity };
        let around = |end: &End| words_of(&end.parents).and(entity);
        let names = likeness((&from.words, &around(from)), (&to.words, &around(to)));
        let is_same_words = names.unexplained == (0, 0);
        let swaps_word = names.unexplained.0 > 0 && names.unexplained.1 > 0;
        let is_named_alike = match (is_new, is_sibling) {
            _ if swaps_word && !from.words.could_be_reworded(&to.words) => false,
            (true, true) => names.score >= NEARBY,
            (true, false) => {
                names.score >= ELSEWHERE
                    && (fields > 0 || names.unexplained.1 == 0 && self.can_travel(to, &route))
            }
            (false, true) => self.is_respelling(&names),
            (false, false) => {
                let is_telling = !from.words.is_vague() && !to.words.is_vague();
                is_same_words && (self.is_regrouped(to, &route) || route.down == 1 && is_telling)
            }
        };
        let naming = if !is_named_alike {
            match (is_respelled, is_same_subtree) {
                (true, _) => Some(Evidence::OneLetterApart),
                (false, true) => None,
                (false, false) if is_sibling && fit.share >= SAME_FORM => {
                    Some(siblings::resemblance(from, to)?)
                }
                (false, false) => return None,
            }
        } else if from.member.field.name == to.member.field.name {
            Some(Evidence::SameName)
        } else {
            Some(if is_same_words { Evidence::SameWords } else { Evidence::SimilarNames })
        };
        let evidence = naming.into_iter().chain([fit.evidence(), to.history()]).collect();

        let keeps_its_form = fit.share >= SAME_FORM
            && (is_sibling || !fit.is_rewrapped)
            && !enters_map(&from.member, &to.member)
            // A list that stood beside a single value may well have held something else.
            && (is_new || !fit.loses_a_list);
        let is_sure = keeps_its_form
            && (is_named_alike && is_same_words || is_same_subtree && fields >= TELLING_FIELDS);
        let weight = if fields > 0 { WEIGHT_OF_FIELDS } else { WEIGHT_OF_PLAIN_TYPE };
        let shape_score = fit.share * weight - if fit.is_rewrapped { COST_OF_REWRAPPING } else { 0.0 };
        let order_cost = if from.words.keeps_order(&to.words) { 0.0 } else { COST_OF_REORDERING };
        let score =
            names.score + shape_score - order_cost - COST_OF_EACH_LEVEL * (route.up + route.down) as f32;
        Some((score, self.found(to, if is_sure { Confidence::High } else { Confidence::Medium }, evidence)?))
    }

    /// Two names that stood side by side meant two things if one has a word more, as `stage_name` and `name` do.
    fn is_respelling(&self, names: &Likeness) -> bool {
        const LONG_NAME: usize = 4;
        names.unexplained == (0, 0)
            || names.unexplained == (1, 1) && self.from.words.iter().count() >= LONG_NAME
    }

    /// Whether words of the name became its new parent, or words of its old parent became part of the name.
    fn is_regrouped(&self, to: &End, route: &Route) -> bool {
        self.from.words.shares_word_with(&route.entered) || to.words.shares_word_with(&route.left)
    }

    /// A short name turns up in many places, so the two places must have something to do with each other.
    fn can_travel(&self, to: &End, route: &Route) -> bool {
        let words = &self.from.words;
        let are_related = route.up == 0 || route.down == 0 || route.left.shares_word_with(&route.entered);
        let is_plausible = match are_related {
            true => self.is_regrouped(to, route) || !words.is_vague() && !to.words.is_vague(),
            false => *words == to.words && words.iter().count() > 1 && !words.is_vague(),
        };
        is_plausible && !enters_map(&self.from.member, &to.member)
    }

    fn found(&self, to: &End<'a>, confidence: Confidence, evidence: Vec<Evidence>) -> Option<Found<'a>> {
        Some(Found {
            removal: self.from.change?,
            arrival: to.change,
            target: to.member.clone(),
            confidence,
            evidence,
        })
    }
}

impl Route {
    fn between(from: &[Segment], to: &[Segment]) -> Self {
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let (left, entered) = (&from[shared..], &to[shared..]);
        Self { left: words_of(left), entered: words_of(entered), up: left.len(), down: entered.len() }
    }
}

fn words_of(fields: &[Segment]) -> Words {
    Words::of(fields.iter().filter_map(Segment::name))
}

/// How well an old value fits a new type.
struct Fit<'a> {
    old: Node<'a>,
    new: Node<'a>,
    /// For objects, the share of their fields in common.
    share: f32,
    /// One of the two is a list of the other.
    is_rewrapped: bool,
    loses_a_list: bool,
}

impl<'a> Fit<'a> {
    fn of(old: Node<'a>, new: Node<'a>) -> Option<Self> {
        const SOME_FIELDS: f32 = 0.3;
        let ((old_wrapping, old), (new_wrapping, new)) = (old.innermost(), new.innermost());
        let is_rewrapped = old_wrapping != new_wrapping;
        if is_rewrapped && old_wrapping.iter().chain(new_wrapping.iter()).any(|step| *step != Segment::Items)
        {
            return None;
        }
        let share = match (old.is_object(), new.is_object()) {
            (true, true) => Some(overlap(old, new)).filter(|&share| share >= SOME_FIELDS)?,
            _ if old.same_content(new)
                || sole_scalar(old).is_some_and(|scalar| sole_scalar(new) == Some(scalar)) =>
            {
                1.0
            }
            _ => return None,
        };
        Some(Self { old, new, share, is_rewrapped, loses_a_list: old_wrapping.len() > new_wrapping.len() })
    }

    fn evidence(&self) -> Evidence {
        let Self { old, new, .. } = self;
        match old.fields() {
            [] => Evidence::SameType(new.to_string()),
            fields => {
                let kept = fields.iter().filter(|field| new.field(&field.name).is_some()).count();
                Evidence::SharedFields { kept, total: fields.len() }
            }
        }
    }
}

/// The scalar behind a plain type, an enum, or a union of the two.
fn sole_scalar(node: Node) -> Option<Scalar> {
    let mut scalars = node.alternatives().into_iter().map(Node::scalar);
    let first = scalars.next()?;
    if scalars.all(|other| other == first) { first } else { None }
}

/// A single value has no key to go under.
fn enters_map(from: &Member, to: &Member) -> bool {
    let maps = |member: &Member| member.path.iter().filter(|segment| **segment == Segment::Values).count();
    maps(to) > maps(from)
}

/// Short names, such as acronyms, are often one letter apart by chance.
fn one_letter_apart(a: &str, b: &str) -> bool {
    const SHORTEST: usize = 6;
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    a.len() >= SHORTEST
        && a.len().abs_diff(b.len()) <= 1
        && strsim::osa_distance(a, b) == 1
        && digits(a) == digits(b)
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
