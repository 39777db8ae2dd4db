//! A user's values against templates: the keys that lose their effect, those that never had one, and what is refused.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::hit::Hit;
use crate::apply::EntityChanges;
use crate::budget::Budget;
use crate::changes::{Cause, Note};
use crate::documents::{Data, Form, Tree, Usage};
use crate::model::templated::{Attention, GLOBAL, Layout, Templated, value_at};
use crate::model::{Name, Path, Reason, Refusal, Segment, Severity};
use crate::read::normalise_numbers;
use crate::rules::{
    AttributeRemoved, Detail, KeyUnread, Retyping, Rule, TemplateUnfollowed, WorkloadChanged,
};

struct Check<'v, 'c> {
    old: &'v Templated,
    new: &'v Templated,
    causes: &'c [Cause],
    by_path: CauseTree<'c>,
    values: &'v Tree,
    /// The user's own strings that are templates.
    own_templates: Vec<&'v str>,
    hits: Vec<Hit<'c>>,
}

/// With `is_same_version`, the question is whether the values are right at all.
pub fn hits<'c>(
    old: &Templated,
    new: &Templated,
    changes: &'c EntityChanges,
    values: &Tree,
    is_same_version: bool,
    budget: &Budget,
) -> Vec<Hit<'c>> {
    let mut check = Check {
        old,
        new,
        causes: &changes.causes,
        by_path: CauseTree::new(&changes.causes),
        values,
        own_templates: templates_in(values),
        hits: Vec::new(),
    };
    check.parts(values, &Path::ROOT);
    check.refusals(is_same_version, budget);
    check.notices();
    check.hits
}

impl<'c> Check<'_, 'c> {
    fn parts(&mut self, value: &Tree, keys: &Path) {
        let members = value.members().iter().map(|(name, member)| (Segment::Field(name.clone()), member));
        let items = value.items().iter().enumerate().map(|(index, item)| (Segment::Index(index), item));
        for (key, part) in members.chain(items) {
            self.value(part, &keys.child(key));
        }
    }

    fn value(&mut self, value: &Tree, keys: &Path) {
        let (before, after) = (self.old.keys.attention(keys), self.new.keys.attention(keys));
        let has_parts = !value.is_empty() && matches!(value.data, Data::Map(_) | Data::List(_));
        match (before, after) {
            _ if value.is_null() || self.is_mislaid(value, keys) => {}
            (Attention::Read, Attention::Ignored | Attention::Mentioned) if !has_parts => {
                self.lost(value, keys)
            }
            (Attention::Read, Attention::Perhaps) if !has_parts => {
                let cause = self.nearest(keys, |cause| {
                    cause.rule() == Rule::TemplateUnfollowed
                        && cause.change.detail == TemplateUnfollowed::Key.into()
                });
                self.hits
                    .extend(cause.map(|cause| Hit::at(cause, Usage::Sets, keys[..cause.path.len()].into())));
            }
            (Attention::Ignored, Attention::Ignored) => self.unread(keys),
            _ => self.parts(value, keys),
        }
    }

    fn is_mislaid(&mut self, value: &Tree, keys: &Path) -> bool {
        let is_relaid = |cause: &Cause| {
            cause.path.len() == keys.len()
                && matches!(&cause.change.detail, Detail::TypeChanged(retyped) if matches!(retyped.how, Retyping::Converted { .. }))
        };
        let Some(cause) = self.nearest(keys, is_relaid) else { return false };
        let is_mislaid = !value.is_empty()
            && !value.is_unknown()
            && self.new.layout_at(keys) != Some(Layout::of(&value.to_value()));
        if is_mislaid {
            self.hits.push(Hit::at(cause, Usage::Sets, keys.clone()));
        }
        is_mislaid
    }

    /// A single value that the old version read, and the new one does not.
    fn lost(&mut self, value: &Tree, keys: &Path) {
        let is_loss = |cause: &Cause| {
            cause.rule().is_departure() || cause.change.detail == TemplateUnfollowed::Key.into()
        };
        let mut hit = match self.nearest(keys, is_loss) {
            Some(cause) if cause.change.detail != AttributeRemoved::NoLongerWhole.into() => {
                Hit::at(cause, Usage::Sets, keys[..cause.path.len()].into())
            }
            _ => Hit::own(AttributeRemoved::NoLongerRead, Usage::Sets, keys.clone()),
        };
        let is_default = value_at(&self.old.defaults, keys) == Some(&normalise_numbers(value.to_value()));
        if is_default && value.is_empty() {
            (hit.severity, hit.note) = (Severity::Warning, Note::remark("it is empty here, as by default"));
        }
        self.hits.push(hit);
    }

    fn unread(&mut self, keys: &Path) {
        let Some((Segment::Field(name), parent)) = keys.split_last() else { return };
        let is_shared = self.values.along(keys).any(|above| above.form == Form::Shared);
        let is_for_others = is_shared || keys.names() == [GLOBAL];
        let is_in_own_template = self.own_templates.iter().any(|text| text.contains(name.as_str()));
        if !is_for_others && !is_in_own_template && !self.new.may_read_anything() {
            let closest = closest(self.new, parent, name);
            self.hits.push(Hit::own(KeyUnread { closest }, Usage::Sets, keys.clone()));
        }
    }

    /// The innermost of the wanted causes that stand at `keys` or around them.
    fn nearest(&self, keys: &Path, is_wanted: impl Fn(&Cause) -> bool) -> Option<&'c Cause> {
        let wanted = self.by_path.around(keys).into_iter().filter(|&index| is_wanted(&self.causes[index]));
        wanted.max_by_key(|&index| (self.causes[index].path.len(), index)).map(|index| &self.causes[index])
    }

    fn refusals(&mut self, is_same_version: bool, budget: &Budget) {
        // Only the merged values are validated.
        if self.values.form == Form::Layer || !self.new.may_refuse() {
            return;
        }
        let values = normalise_numbers(self.values.to_value());
        let refusals = self.new.refusals(&values, budget);
        let earlier = if refusals.is_empty() { Vec::new() } else { self.old.refusals(&values, budget) };
        let earlier: HashSet<_> = earlier.iter().map(|old| (&old.place, &old.reason)).collect();
        let mut breaks = Breaks::default();
        self.hits.iter().for_each(|hit| breaks.add(hit));
        for refusal in refusals {
            let Refusal { place, reason, is_sure } = &refusal;
            let is_hidden = *reason != Reason::UnknownKey && self.values.along(place).any(Tree::is_unknown);
            let is_no_news = !reason.is_doubt() && earlier.contains(&(place, reason));
            let is_given = !place.is_empty() && self.values.at_keys(place).is_some();
            let may_be_mended = self.values.form == Form::Incomplete && !is_given;
            if is_hidden || breaks.tell(&refusal) || may_be_mended && is_no_news {
                continue;
            }
            let (severity, note) = if may_be_mended {
                (Severity::Undecided, Note::remark("values from elsewhere may mend it"))
            } else if is_no_news && !is_same_version {
                (Severity::Warning, Note::remark("the old version refuses this too"))
            } else {
                (if *is_sure { Severity::Breaking } else { Severity::Undecided }, Note::default())
            };
            let hit = Hit { severity, note, ..self.explained(refusal) };
            breaks.add(&hit);
            self.hits.push(hit);
        }
    }

    /// A refusal, told as the change that causes it where the comparison knows one.
    fn explained(&self, Refusal { place, reason, .. }: Refusal) -> Hit<'c> {
        let given = self.values.at_keys(&place);
        let usage = if given.is_some() { Usage::Sets } else { Usage::Omits };
        let explains = |cause: &Cause| match reason {
            Reason::Missing => matches!(cause.rule(), Rule::BecameRequired | Rule::RequiredAdded),
            Reason::UnknownKey => cause.rule().is_departure(),
            _ => false,
        };
        let is_of_dependency = place.len() > 1 || given.is_some_and(|value| value.form == Form::Shared);
        let is_injected = is_of_dependency && place.names().last() == Some(&GLOBAL);
        match (self.nearest(&place, |cause| cause.path.len() == place.len() && explains(cause)), reason) {
            (Some(cause), _) => Hit::at(cause, usage, place),
            (None, Reason::UnknownKey) if is_injected => {
                Hit::own(AttributeRemoved::AlwaysGiven, usage, place)
            }
            (None, Reason::UnknownKey) => Hit::own(AttributeRemoved::Refused, usage, place),
            (None, reason) => Hit::own(reason, usage, place),
        }
    }

    /// The changes that refuse nothing, and leave a key its effect.
    fn notices(&mut self) {
        for cause in self.causes {
            let is_set = self.values.at_keys(&cause.path).is_some();
            let applies = match &cause.change.detail {
                Detail::DefaultChanged(_) => !is_set && self.values.form != Form::Layer,
                Detail::Deprecated(_) | Detail::WorkloadChanged(WorkloadChanged::KeyIgnored { .. }) => {
                    is_set && !cause.path.is_empty()
                }
                Detail::TemplateUnfollowed(TemplateUnfollowed::Gap { .. }) => {
                    is_set && !cause.path.is_empty()
                }
                _ => false,
            };
            if applies {
                self.hits.push(Hit::at(
                    cause,
                    if is_set { Usage::Sets } else { Usage::Omits },
                    cause.path.clone(),
                ));
            }
        }
    }
}

/// The indices of causes, by the steps of their paths. A step without a name stands for any key.
#[derive(Default)]
struct CauseTree<'c> {
    here: Vec<usize>,
    below: HashMap<Option<&'c str>, Self>,
}

impl<'c> CauseTree<'c> {
    fn new(causes: &'c [Cause]) -> Self {
        let mut root = Self::default();
        for (index, cause) in causes.iter().enumerate() {
            let own =
                cause.path.iter().fold(&mut root, |tree, step| tree.below.entry(step.name()).or_default());
            own.here.push(index);
        }
        root
    }

    /// Those that stand at `keys` or on the way there, apart from the root's.
    fn around(&self, keys: &[Segment]) -> Vec<usize> {
        let Some((key, rest)) = keys.split_first() else { return Vec::new() };
        let steps = key.name().map(Some).into_iter().chain([None]);
        let mut indices = Vec::new();
        for tree in steps.filter_map(|step| self.below.get(&step)) {
            indices.extend(&tree.here);
            indices.extend(tree.around(rest));
        }
        indices
    }
}

/// The places of the breaks that were found already. In order, those within a place follow right after it.
#[derive(Default)]
struct Breaks(BTreeSet<Path>);

impl Breaks {
    fn add(&mut self, hit: &Hit) {
        self.0.extend((hit.severity == Severity::Breaking).then(|| hit.place.clone()));
    }

    /// Whether one of them is the cause of a refusal.
    fn tell(&self, Refusal { place, reason, .. }: &Refusal) -> bool {
        let has_one_around = (0..=place.len()).any(|length| self.0.contains(&Path::from(&place[..length])));
        let has_one_within = || self.0.range(place..).next().is_some_and(|next| next.starts_with(place));
        has_one_around || *reason == Reason::UnknownKey && has_one_within()
    }
}

fn templates_in(values: &Tree) -> Vec<&str> {
    let (mut templates, mut pending) = (Vec::new(), vec![values]);
    while let Some(value) = pending.pop() {
        templates.extend(value.text().filter(|text| text.contains("{{") && text.contains(".Values")));
        pending.extend(value.items().iter().chain(value.members().iter().map(|(_, member)| member)));
    }
    templates
}

/// The key beside it that was probably meant.
fn closest(templated: &Templated, parent: &[Segment], name: &str) -> Option<Name> {
    const LEAST_LIKENESS: f64 = 0.6;
    const LONGEST_NAME: usize = 100;
    let name = name[..name.floor_char_boundary(LONGEST_NAME)].to_lowercase();
    let siblings = templated.keys.matching(parent).into_iter().flat_map(|key| key.read_parts());
    let scored =
        siblings.map(|(own, _)| (strsim::normalized_damerau_levenshtein(&own.to_lowercase(), &name), own));
    let (likeness, closest) = scored.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    (likeness >= LEAST_LIKENESS).then(|| closest.clone())
}
