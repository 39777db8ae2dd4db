//! The changes that refuse nothing that can be seen, and still concern an instance.

use super::changes::{Changes, Upgrade};
use super::findings::Hit;
use super::place::Place;
use crate::documents::{Data, Form, Found, Instance, Role, Site};
use crate::model::{Kind, Name, Node, Route, Side};
use crate::report::{Affects, Finding, Rule, Severity, Usage};

/// What concerns every instance, whatever it holds.
pub fn of_entity<'c>(changes: &'c Changes, instance: &Instance) -> Vec<Hit<'c>> {
    let concerns = |(route, finding): &&(Route, Finding)| match (finding.rule, instance.role) {
        (_, Role::Returned) | (Rule::ShapeMismatch, _) => false,
        (Rule::EntityRemoved | Rule::EntityMoved | Rule::BudgetExhausted, _) => true,
        (Rule::Deprecated, Role::Saved { .. }) => route.0.is_empty(),
        (_, Role::Saved { .. }) => false,
        (Rule::StateVersionChanged, _) => finding.severity == Severity::Breaking,
        (Rule::DefinitionChanged | Rule::Deprecated, _) => route.0.is_empty(),
        // A definition with a fault cannot be installed, wherever the fault is.
        (rule, _) => rule.is_fault(),
    };
    let hit = |(_, finding): &'c (Route, Finding)| {
        Hit::of(finding, finding.severity, Usage::from(instance.role), Vec::new())
    };
    changes.findings.iter().filter(concerns).map(hit).collect()
}

/// The version that an instance was saved with counts, not the one of the old schema.
pub fn state_version(changes: &Changes, instance: &Instance) -> Option<Hit<'static>> {
    let Role::Saved { version: Some(saved) } = instance.role else { return None };
    let current = changes.new?.state_version.filter(|&current| current != saved)?;
    let (severity, effect, fix) = match saved > current {
        true => (
            Severity::Breaking,
            "the provider refuses it",
            Some("Restore a state from before the upgrade, or remove the resource from state and import it."),
        ),
        false => (
            Severity::Warning,
            "the next apply upgrades it for good, and `show -json` fails until then",
            None,
        ),
    };
    let predicate =
        format!("is saved with state version {saved}, and the new version has {current}: {effect}");
    Some(Hit { fix, ..Hit::own(Rule::StateVersionChanged, severity, Usage::Stores, Vec::new(), predicate) })
}

pub fn of_attributes<'c>(upgrade: &Upgrade, changes: &'c Changes, instance: &Instance) -> Vec<Hit<'c>> {
    let mut hits = Vec::new();
    for (route, finding) in changes.findings.iter().filter(|(route, _)| !route.0.is_empty()) {
        for site in instance.value.select(&route.0) {
            let notice = Notice { upgrade, changes, role: instance.role, route, finding, site: &site };
            if let Some((severity, note)) = notice.judge() {
                let usage = if site.found == Found::LeftOut { Usage::Omits } else { instance.role.into() };
                hits.push(Hit {
                    note: note.map(str::to_owned),
                    ..Hit::of(finding, severity, usage, site.keys)
                });
            }
        }
    }
    hits
}

/// One finding at one place of a document.
struct Notice<'n> {
    upgrade: &'n Upgrade<'n>,
    changes: &'n Changes<'n>,
    role: Role,
    route: &'n Route,
    finding: &'n Finding,
    site: &'n Site<'n>,
}

type Judgement = Option<(Severity, Option<&'static str>)>;

const UNKNOWN: Judgement = Some((Severity::Undecided, Some("its value is not known here")));

impl Notice<'_> {
    fn judge(&self) -> Judgement {
        let affects = |party| self.finding.affects.contains(&party);
        match (self.role, self.site.found) {
            (Role::Saved { .. }, Found::Value) if affects(Affects::State) => self.saved(),
            (Role::Returned, Found::Value) if affects(Affects::References) && !affects(Affects::Config) => {
                let is_felt = self.finding.severity == Severity::Breaking && !self.site.tree.is_empty();
                is_felt.then_some((Severity::Warning, Some("it breaks the program only if that reads it")))
            }
            (Role::Written | Role::Recorded, _)
                if !affects(Affects::Config) && !affects(Affects::Replacement) =>
            {
                None
            }
            (Role::Written | Role::Recorded, Found::LeftOut) => match self.finding.rule {
                Rule::DefaultChanged => self.as_found(),
                Rule::ComputedRemoved => {
                    Some((Severity::Warning, Some("it matters only if the provider had filled in a value")))
                }
                _ => None,
            },
            (Role::Written | Role::Recorded, Found::Value) => self.set(),
            (Role::Written | Role::Recorded, Found::Hidden) => {
                let is_a_break = self.finding.severity <= Severity::Undecided
                    && self.finding.rule != Rule::BecameImmutable;
                // A checkpoint that hides all inputs has none.
                UNKNOWN.filter(|_| is_a_break && !self.site.keys.is_empty())
            }
            _ => None,
        }
    }

    fn as_found(&self) -> Judgement {
        Some((self.finding.severity, None))
    }

    fn nodes(&self, side: Side) -> [Vec<Node<'_>>; 2] {
        let roots = self.upgrade.roots(self.changes, side);
        roots.map(|root| root.map(|root| Place::find(root, &self.site.keys).nodes).unwrap_or_default())
    }

    /// A value of any type is saved with that type, which a value from before lacks.
    fn saved(&self) -> Judgement {
        let [_, new] = self.nodes(Side::State);
        (self.finding.rule == Rule::TypeChanged && new.iter().any(|node| *node.kind() == Kind::Any))
            .then(|| self.as_found())?
    }

    fn set(&self) -> Judgement {
        let value = self.site.tree;
        let names = self.route.names();
        let [old, new] = self.upgrade.roots(self.changes, Side::Input);
        let [was, is] = [old, new].map(|root| root?.descend(names.iter().map(Name::as_str), Side::Input));
        // A record spells out defaults, which nobody chose.
        let is_default = was
            .and_then(|was| was.field.default.as_deref())
            .is_some_and(|default| *default == value.to_value());
        let is_validated = new.is_some_and(|root| root.shape().accepts.is_some());
        match self.finding.rule {
            _ if self.role == Role::Recorded && is_default => None,
            Rule::AttributeRemoved | Rule::AttributeMoved => {
                (is_validated && is.is_none()).then(|| self.as_found())?
            }
            Rule::BecameReadOnly if is_validated => self.as_found(),
            Rule::Deprecated | Rule::SensitivityRemoved => self.as_found(),
            Rule::BecameImmutable => Some((Severity::Warning, Some("nothing breaks until it is edited"))),
            Rule::ShapeMismatch if is_validated => None,
            Rule::ShapeMismatch if value.is_unknown() => UNKNOWN,
            Rule::ShapeMismatch => {
                let [_, outputs] = self.nodes(Side::Output);
                (!outputs.iter().any(|&output| super::fits(self.upgrade.new, value, output)))
                    .then(|| self.as_found())?
            }
            Rule::EnumNarrowed if is_validated && self.role == Role::Recorded => {
                let [_, allowed] = self.nodes(Side::Input);
                (!allowed.iter().any(|&node| super::fits(self.upgrade.new, value, node)))
                    .then(|| self.as_found())?
            }
            _ if self.finding.severity > Severity::Undecided || is_validated => None,
            Rule::ConstraintTightened if value.form == Form::GeneratedBlocks => {
                Some((Severity::Undecided, Some("how many blocks it generates is not known here")))
            }
            Rule::TypeChanged if self.finding.severity == Severity::Undecided => self.as_found(),
            Rule::TypeChanged | Rule::EnumNarrowed | Rule::ConstraintTightened => self.unknown_value(),
            _ => None,
        }
    }

    /// Whatever the expression gives fitted the old type, which may be enough to tell.
    fn unknown_value(&self) -> Judgement {
        let value = self.site.tree;
        if !value.is_unknown() {
            let has_unknown_item =
                matches!(&value.data, Data::List(items) if items.iter().any(|item| item.is_unknown()));
            return UNKNOWN.filter(|_| has_unknown_item && self.finding.rule == Rule::TypeChanged);
        }
        let [old, new] = self.nodes(Side::Input);
        let (Rule::TypeChanged, &[old], &[new]) = (self.finding.rule, &old[..], &new[..]) else {
            return UNKNOWN;
        };
        let is_collection = |node: Node| node.element().is_some() || node.is_object();
        match (old.scalar(), new.scalar()) {
            (Some(_), None) if is_collection(new) => self.as_found(),
            (None, Some(_)) if is_collection(old) => self.as_found(),
            _ => UNKNOWN,
        }
    }
}
