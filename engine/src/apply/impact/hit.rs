//! One cause at one place of a document, before it is masked and counted.

use std::collections::BTreeSet;

use crate::apply::{EntityChanges, Upgrade};
use crate::changes::{Cause, Note};
use crate::documents::{Instance, Place, Position, Tree, Usage};
use crate::model::{Path, Reason, Refusal, Severity};
use crate::rules::{Detail, Impact, Rule};

pub struct Hit<'c> {
    pub origin: Origin<'c>,
    pub severity: Severity,
    pub usage: Usage,
    pub place: Path,
    /// Said in place of the place's own position.
    pub at: Option<Position>,
    /// The path of the finding, where only one of the two versions tells it.
    pub path: Option<Path>,
    pub note: Note,
    /// The earlier and the later value, where they are not simply what the document holds.
    pub values: Option<[Option<Tree>; 2]>,
    /// There is one if it takes evaluation to see the hit.
    pub occasion: Option<Occasion>,
}

/// The runs of the code in which a hit comes about.
pub struct Occasion {
    /// That of the instance, by the calls that lead to it there.
    pub address: String,
    /// The files that give those runs their inputs.
    pub inputs: BTreeSet<u32>,
}

pub enum Origin<'c> {
    /// A change between the two versions.
    Change(&'c Cause),
    /// Something that only the document shows.
    Own(Detail),
}

impl<'c> Hit<'c> {
    fn new(origin: Origin<'c>, severity: Severity, usage: Usage, place: Path) -> Self {
        Self {
            origin,
            severity,
            usage,
            place,
            at: None,
            path: None,
            note: Note::default(),
            values: None,
            occasion: None,
        }
    }

    pub fn rule(&self) -> Rule {
        match &self.origin {
            Origin::Change(cause) => cause.rule(),
            Origin::Own(detail) => detail.rule(),
        }
    }

    /// Whether it says itself what is wrong with the document, and not only what changed.
    pub fn has_own_detail(&self) -> bool {
        matches!(self.origin, Origin::Own(_)) || self.note.detail.is_some()
    }

    pub fn of(cause: &'c Cause, impact: Impact, usage: Usage, place: Path) -> Self {
        let (severity, note) = match impact {
            Impact::AsFound => (cause.change.severity, Note::default()),
            Impact::Rated(severity) => (severity, Note::default()),
            Impact::Noted(severity, remark) => (severity, Note::remark(remark)),
        };
        Self { note, ..Self::new(Origin::Change(cause), severity, usage, place) }
    }

    /// As bad as the comparison found it.
    pub fn at(cause: &'c Cause, usage: Usage, place: Path) -> Self {
        Self::of(cause, Impact::AsFound, usage, place)
    }

    pub fn own(detail: impl Into<Detail>, usage: Usage, place: Path) -> Self {
        let detail = detail.into();
        let severity = detail.severity();
        Self::new(Origin::Own(detail), severity, usage, place)
    }

    /// A refusal, told as the change that causes it where the comparison knows one.
    pub fn refusal(
        upgrade: &Upgrade,
        changes: &'c EntityChanges,
        instance: &Instance,
        refusal: Refusal,
        severity: Severity,
    ) -> Self {
        let Refusal { place, reason, .. } = refusal;
        let value = instance.value.at_keys(&place).filter(|value| !value.form.is_filled());
        let usage = if value.is_some() { instance.role.into() } else { Usage::Omits };
        let places = Place::in_both(upgrade.roots(changes, instance.role.side()), &place);
        let Some(cause) = places.iter().find_map(|place| changes.explaining(&reason, &place.path)) else {
            return Self { severity, ..Self::own(reason, usage, place) };
        };
        let note = match reason {
            Reason::UnknownKey if usage == Usage::Stores && value.is_some_and(Tree::is_empty) => {
                Note::remark("it is empty here")
            }
            // The change says as much.
            Reason::UnknownKey | Reason::Missing | Reason::ReadOnly | Reason::NotListed(_) => Note::default(),
            reason => Note { detail: Some(Box::new(reason.into())), remark: None },
        };
        Self { note, ..Self::new(Origin::Change(cause), severity, usage, place) }
    }
}
