//! Expressions that read from an entity: whether they still resolve, and what changed about what they give.

use super::changes::{Changes, Upgrade};
use super::findings::{Findings, Hit};
use super::place::member_node;
use crate::documents::{Access, Detour, Found, Operator, Purpose, Read, Role, Selector, Workspace};
use crate::model::{EntityKind, Key, Kind, Name, Node, Route, Side};
use crate::report::{Affects, Finding, Rule, Severity, Usage};

pub fn check(workspace: &Workspace, upgrade: &Upgrade, findings: &mut Findings) {
    for read in &workspace.reads {
        let Some(changes) = upgrade.changes(&Selector::Entity(read.entity.clone()), read.owner.as_ref())
        else {
            continue;
        };
        hits(upgrade, changes, workspace, read)
            .into_iter()
            .for_each(|hit| findings.add_read(changes, read, hit));
    }
}

/// How far a reference gets in one version.
pub struct Resolution<'s> {
    /// The attributes that it passes, each with the index of the access that names it.
    pub fields: Vec<(usize, Name)>,
    end: Result<Node<'s>, Rule>,
}

impl<'s> Resolution<'s> {
    pub fn of(root: Node<'s>, accesses: &[Access]) -> Self {
        let (mut fields, mut node) = (Vec::new(), root);
        for (index, access) in accesses.iter().enumerate() {
            let next = match (node.kind(), &access.key) {
                (Kind::Any | Kind::Tuple { .. } | Kind::Union(_), _) => break,
                (Kind::Object(_), Some(Key::Name(name))) => {
                    fields.push((index, name.clone()));
                    member_node(node, name).ok_or(Rule::AttributeRemoved)
                }
                (Kind::Map(value), Some(Key::Name(_)) | None) => Ok(node.at(*value)),
                (Kind::List(item), Some(Key::Index(_)) | None) => Ok(node.at(*item)),
                (Kind::Set(item), _) if access.operator == Operator::Splat => Ok(node.at(*item)),
                // A splat takes a single value for a list of one.
                _ if access.operator == Operator::Splat => Ok(node),
                (Kind::Object(_), None) => break,
                _ => Err(Rule::TypeChanged),
            };
            match next {
                Ok(inner) => node = inner,
                Err(rule) => return Self { fields, end: Err(rule) },
            }
        }
        Self { fields, end: Ok(node) }
    }

    fn names(&self) -> Vec<Name> {
        self.fields.iter().map(|(_, name)| name.clone()).collect()
    }
}

fn hits<'c>(upgrade: &Upgrade, changes: &'c Changes, workspace: &Workspace, read: &Read) -> Vec<Hit<'c>> {
    let hit = |finding: &'c Finding, severity| Hit::of(finding, severity, Usage::Reads, Vec::new());
    if read.detour.is_some_and(|detour| fails_before(detour, upgrade, changes, read)) {
        return Vec::new();
    }
    if read.entity.kind == EntityKind::Function || changes.new.is_none() {
        let whole = changes.findings.iter().map(|(_, finding)| finding);
        // What a call passes is not evaluated, so a changed parameter may or may not hurt.
        let severity = |finding: &Finding| {
            if finding.path.is_empty() { finding.severity } else { finding.severity.max(Severity::Undecided) }
        };
        return whole
            .filter(|finding| changes.new.is_some() || finding.path.is_empty())
            .map(|finding| hit(finding, severity(finding)))
            .collect();
    }
    let [Some(old), Some(new)] = upgrade.roots(changes, Side::Output) else { return Vec::new() };
    let (before, after) = (Resolution::of(old, &read.accesses), Resolution::of(new, &read.accesses));
    let names = after.names();
    let (was, is) = match (before.end, after.end) {
        (Ok(was), Ok(is)) => (was, is),
        (Ok(_), Err(rule)) => {
            let refusal = changes
                .at(&names)
                .find(|finding| finding.rule.is_like(rule))
                .map(|finding| hit(finding, Severity::Breaking));
            let own = || {
                Hit::own(
                    rule,
                    Severity::Breaking,
                    Usage::Reads,
                    names.iter().cloned().map(Key::Name).collect(),
                    "can no longer be read this way".to_owned(),
                )
            };
            let refusal = refusal.unwrap_or_else(own);
            if read.detour.is_some_and(|detour| detour.is_tried) {
                let note = Some("the error is caught, so the expression falls back in silence".to_owned());
                return vec![Hit { severity: Severity::Warning, note, ..refusal }];
            }
            return vec![refusal];
        }
        // It is written for the new version, or for neither.
        (Err(_), _) => return Vec::new(),
    };

    let concerns = |(route, finding): &'c (Route, Finding)| {
        let changed = route.names();
        let (is_passed, is_within) = (names.starts_with(&changed), changed.starts_with(&names));
        let severity = match finding.rule {
            _ if changed.is_empty()
                || read.purpose == Purpose::Ignored
                || !finding.affects.contains(&Affects::References) =>
            {
                return None;
            }
            Rule::BecameSensitive if read.purpose == Purpose::PlainOutput && (is_passed || is_within) => {
                finding.severity
            }
            Rule::BecameSensitive if is_passed => Severity::Warning,
            Rule::BecameWriteOnly | Rule::Deprecated | Rule::SensitivityRemoved if is_passed => {
                finding.severity
            }
            Rule::ComputedRemoved if is_passed && is_left_out(workspace, read, route) => finding.severity,
            Rule::TypeChanged if changed == names && !was.same_content(is) => {
                whole_value(finding, read.purpose, was, is)?
            }
            _ => return None,
        };
        Some(hit(finding, severity))
    };
    changes.findings.iter().filter_map(concerns).collect()
}

/// Whether the reference that a read starts from breaks, which is reported where that one is written.
fn fails_before(detour: Detour, upgrade: &Upgrade, changes: &Changes, read: &Read) -> bool {
    let [_, new] = upgrade.roots(changes, Side::Output);
    let borrowed = &read.accesses[..read.accesses.len().saturating_sub(detour.own)];
    new.is_none_or(|new| Resolution::of(new, borrowed).end.is_err())
}

/// Whether any block of the type that is read leaves the attribute out.
fn is_left_out(workspace: &Workspace, read: &Read, route: &Route) -> bool {
    let selector = Selector::Entity(read.entity.clone());
    let blocks =
        workspace.instances.iter().filter(|block| block.role == Role::Written && block.selector == selector);
    blocks.flat_map(|block| block.value.select(&route.0)).any(|site| site.found == Found::LeftOut)
}

/// How bad a changed type is for an expression that takes the value as a whole.
fn whole_value(finding: &Finding, purpose: Purpose, was: Node, is: Node) -> Option<Severity> {
    Some(match (was.kind(), is.kind()) {
        (Kind::Set(_), Kind::List(_)) if purpose == Purpose::Keys => Severity::Breaking,
        (Kind::List(_) | Kind::Set(_), Kind::List(_) | Kind::Set(_)) | (Kind::Scalar(_), Kind::Scalar(_)) => {
            Severity::Warning
        }
        (Kind::Object(_), Kind::Object(_)) => return None,
        // It still resolves, and what becomes of it depends on what it is passed to.
        _ => finding.severity.max(Severity::Undecided),
    })
}
