//! What a rule saw, and how bad that is.

use std::collections::BTreeSet;

use crate::budget::Exhausted;
use crate::model::{Affects, Severity, Witness};
use crate::rules::{Detail, Rule};

#[derive(Clone, Debug)]
pub struct Change {
    pub detail: Detail,
    /// It starts as the rule's own. A proof, the platform or a user's file may change it.
    pub severity: Severity,
    pub affects: BTreeSet<Affects>,
    pub standing: Standing,
    /// The same rule at the same place and as bad, as other sides or other conditions gave it.
    pub echoes: Vec<Change>,
    /// What the version of the platform makes of it.
    pub on_platform: Option<&'static str>,
    pub witness: Option<Witness>,
}

/// What more is known of a change than its rule knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Plain,
    /// No document was found that shows a break, and no proof that there is none.
    Unproven,
    /// The same, because the search for either met a limit.
    CutShort(Exhausted),
    /// It would be a break, if the old version accepted any document at all.
    Moot,
    /// A fault that the old version has too.
    Persisting,
    /// A fault that only the old version has.
    Mended,
}

impl Change {
    pub fn new(detail: impl Into<Detail>) -> Self {
        let detail = detail.into();
        Self {
            severity: detail.severity(),
            affects: detail.affects().iter().copied().collect(),
            detail,
            standing: Standing::Plain,
            echoes: Vec::new(),
            on_platform: None,
            witness: None,
        }
    }

    pub fn rule(&self) -> Rule {
        self.detail.rule()
    }

    pub fn affecting(mut self, parties: impl IntoIterator<Item = Affects>) -> Self {
        self.affects.extend(parties);
        self
    }

    pub fn hurts(&self, party: Affects) -> bool {
        self.affects.contains(&party)
    }

    pub fn set_standing(&mut self, standing: Standing) {
        self.standing = standing;
        self.severity = match standing {
            Standing::Plain => self.severity,
            Standing::Unproven | Standing::CutShort(_) => Severity::Undecided,
            Standing::Moot => Severity::Warning,
            Standing::Persisting | Standing::Mended => Severity::Info,
        };
    }

    /// Takes in a change of the same rule, place and severity.
    pub fn absorb(&mut self, mut other: Self) {
        self.affects.append(&mut other.affects);
        self.witness = self.witness.take().or(other.witness.take());
        let further = std::mem::take(&mut other.echoes);
        for echo in std::iter::once(other).chain(further) {
            if echo.detail != self.detail {
                self.echoes.push(echo);
            }
        }
    }

    /// A fault that persists or was mended is worth a mention, and is no change.
    pub fn is_news(&self) -> bool {
        !matches!(self.standing, Standing::Persisting | Standing::Mended)
    }
}
