//! The hits of one run, over all the ways that it may go.

use std::collections::BTreeMap;

use super::is_presumed;
use crate::apply::impact::hit::{Hit, Origin};
use crate::apply::impact::refusals::INHERITED;
use crate::changes::{CauseKey, Note};
use crate::documents::{ANY_KEY, Data, Form, Run, Tree, Usage, Way, member_node};
use crate::model::{Node, Path, Segment, Severity};
use crate::rules::Rule;

const ONLY_SOME_VALUES: &str = "it depends on a value that is not known here";

/// A cause, or the rule of a hit that has none, and a place.
pub type Key = (Result<CauseKey, Rule>, Path);

pub struct Trial<'t, 'c> {
    pub written: &'t Tree,
    pub new_root: Node<'t>,
    pub judge: &'t dyn Fn(Tree) -> Vec<Hit<'c>>,
}

pub struct Sighting<'c> {
    /// It is placed in the written instance.
    pub hit: Hit<'c>,
    pub breaks_some_way: bool,
    pub is_presumed: bool,
}

pub fn key(hit: &Hit) -> Key {
    let cause = match &hit.origin {
        Origin::Change(cause) => Ok(cause.key()),
        Origin::Own(detail) => Err(detail.rule()),
    };
    (cause, hit.place.clone())
}

pub fn doubt(hit: &mut Hit, remark: &'static str) {
    if hit.severity == Severity::Breaking {
        hit.severity = Severity::Undecided;
        hit.note = Note::remark(remark);
    }
}

impl<'c> Trial<'_, 'c> {
    /// What any way shows. It stays a break only if it is one in all, at the same place of the evaluated value.
    pub fn sightings(&self, run: &Run) -> Vec<Sighting<'c>> {
        let lists: Vec<_> = run.ways.iter().flat_map(|way| self.of_way(way)).collect();
        let (ways, mut all) = (lists.len(), BTreeMap::<Key, Vec<Sighting>>::new());
        lists.into_iter().flatten().for_each(|(key, sighting)| all.entry(key).or_default().push(sighting));
        let agreed = |sightings: Vec<Sighting<'c>>| {
            let breaks = sightings.iter().filter(|sighting| sighting.breaks_some_way).count();
            let mut worst = sightings.into_iter().min_by_key(|one| (one.hit.severity, one.is_presumed))?;
            if breaks < ways {
                doubt(&mut worst.hit, ONLY_SOME_VALUES);
            }
            Some(worst)
        };
        all.into_values().filter_map(agreed).collect()
    }

    /// A specimen shows whether a type fits. What a rule asks of the value itself is left to the unknown value.
    fn of_way(&self, way: &Way) -> Vec<BTreeMap<Key, Sighting<'c>>> {
        if way.specimens.is_empty() {
            return vec![self.of_value(&way.value).collect()];
        }
        let of_specimen = |specimen: &Tree| {
            let mut specimen = specimen.clone();
            open_maps(&mut specimen, self.new_root);
            let of_value = self.of_value(&way.value).filter(|(_, sighting)| !is_about_form(&sighting.hit));
            of_value
                .chain(self.of_value(&specimen).filter(|(_, sighting)| is_about_form(&sighting.hit)))
                .collect()
        };
        way.specimens.iter().map(of_specimen).collect()
    }

    /// The worst come last, so they are the ones that a map keeps.
    fn of_value(&self, value: &Tree) -> impl Iterator<Item = (Key, Sighting<'c>)> {
        let mut hits = (self.judge)(value.clone());
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.severity));
        hits.into_iter().filter_map(move |hit| {
            let (place, there) = (written_place(self.written, value, &hit.place), value.at_keys(&hit.place));
            let is_evaluated = !place.is_empty() && self.written.at_keys(&place)?.has_expressions();
            let is_inside = place.len() < hit.place.len();
            let is_lost = matches!(hit.rule(), Rule::AttributeRemoved | Rule::AttributeMoved);
            let is_harmless = match hit.origin {
                Origin::Change(_) => is_inside && is_lost && there.is_some_and(Tree::is_null),
                Origin::Own(_) => !hit.severity.may_break(),
            };
            if !is_evaluated || is_harmless || hit.note.remark == Some(INHERITED) {
                return None;
            }
            let (key, breaks_some_way) = (key(&hit), hit.severity == Severity::Breaking);
            let is_presumed = there.is_some_and(|there| is_presumed(&hit, there));
            let usage = if is_inside { Usage::Sets } else { hit.usage };
            Some((key, Sighting { hit: Hit { place, usage, ..hit }, breaks_some_way, is_presumed }))
        })
    }
}

/// Whether it is a change that types and keys decide, whatever the values.
fn is_about_form(hit: &Hit) -> bool {
    use Rule::{
        AttributeMoved, AttributeRemoved, BecameReadOnly, BecameRequired, RequiredAdded, TypeChanged,
    };
    matches!(hit.origin, Origin::Change(_))
        && matches!(
            hit.rule(),
            AttributeMoved | AttributeRemoved | BecameReadOnly | BecameRequired | RequiredAdded | TypeChanged
        )
}

/// The keys of a map are not known, so a specimen of one says nothing where an object is wanted.
fn open_maps(tree: &mut Tree, node: Node) {
    if node.is_object() && tree.get(ANY_KEY).is_some() {
        tree.data = Data::Unknown(None);
    }
    match &mut tree.data {
        Data::Map(members) => {
            // In JSON, one block may stand for a list.
            let node = if tree.form == Form::Ambiguous { node.innermost().1 } else { node };
            for (name, member) in members.iter_mut() {
                member_node(node, name).into_iter().for_each(|inner| open_maps(member, inner));
            }
        }
        Data::List(items) => {
            let inner = node.element().map_or(node, |(_, item)| item);
            items.iter_mut().for_each(|item| open_maps(item, inner));
        }
        _ => {}
    }
}

/// A place in an evaluated value, as far as it is written. A generated block counts as the `dynamic` that gave it.
fn written_place(written: &Tree, evaluated: &Tree, place: &Path) -> Path {
    let (mut cut, mut written) = (Path::ROOT, Some(written));
    let mut reached = evaluated.along(place).skip(1);
    for key in place.iter() {
        let Some(parent) = written.filter(|parent| !parent.is_unknown()) else { break };
        let key = match reached.next() {
            Some(block) if parent.form == Form::GeneratedBlocks => {
                let template = parent.items().iter().position(|template| template.at == block.at);
                template.map_or_else(|| key.clone(), Segment::Index)
            }
            _ => key.clone(),
        };
        written = parent.child(&key);
        cut.push(key);
    }
    cut
}
