//! Expressions that read from an entity: whether they still resolve, and what changed about what they give.

use super::hit::Hit;
use super::secrets::new_secrets;
use super::tally::Tally;
use crate::apply::{EntityChanges, Upgrade};
use crate::changes::{Cause, Note};
use crate::documents::{
    Accessor, Detour, Found, Operator, Purpose, Read, Role, Selector, Usage, Workspace, member_node,
};
use crate::model::{Affects, Kind, Mistype, Name, Node, Path, Reason, Segment, Severity, Side};
use crate::rules::{Encounter, Impact, ResolvedRead, Rule};

pub fn check(workspace: &Workspace, upgrade: &Upgrade, tally: &mut Tally) {
    for read in &workspace.reads {
        let Some(changes) = upgrade.changes(&Selector::Entity(read.entity.clone()), read.owner.as_ref())
        else {
            continue;
        };
        tally.has_checked = true;
        for hit in hits(upgrade, changes, workspace, read) {
            tally.add_read(changes, read, hit);
        }
    }
}

/// How far a reference gets in one version.
pub struct Resolution<'s> {
    /// The attributes that it passes, each with the index of the access that names it.
    pub fields: Vec<(usize, Name)>,
    end: Result<Node<'s>, Reason>,
}

impl<'s> Resolution<'s> {
    pub fn of(root: Node<'s>, accesses: &[Accessor]) -> Self {
        let (mut fields, mut node) = (Vec::new(), root);
        for (index, access) in accesses.iter().enumerate() {
            let next = match (node.kind(), &access.key) {
                (Kind::Any | Kind::Foreign(_) | Kind::Tuple { .. } | Kind::Union(_), _) => break,
                (Kind::Object(_), Some(Segment::Field(name))) => {
                    fields.push((index, name.clone()));
                    member_node(node, name).ok_or(Reason::UnknownAttribute)
                }
                (Kind::Map(value), Some(Segment::Field(_)) | None) => Ok(node.at(*value)),
                (Kind::List(item), Some(Segment::Index(_)) | None) => Ok(node.at(*item)),
                (Kind::Set(item), _) if access.operator == Operator::Splat => Ok(node.at(*item)),
                // A splat takes a single value for a list of one.
                _ if access.operator == Operator::Splat => Ok(node),
                (Kind::Object(_), None) => break,
                _ => Err(Reason::Mistyped(Mistype::Read)),
            };
            match next {
                Ok(inner) => node = inner,
                Err(reason) => return Self { fields, end: Err(reason) },
            }
        }
        Self { fields, end: Ok(node) }
    }

    fn path(&self) -> Path {
        Path::of_names(self.fields.iter().map(|(_, name)| name.as_str()))
    }
}

fn hits<'c>(
    upgrade: &Upgrade,
    changes: &'c EntityChanges,
    workspace: &Workspace,
    read: &Read,
) -> Vec<Hit<'c>> {
    if read.detour.is_some_and(|detour| fails_before(detour, upgrade, changes, read)) {
        return Vec::new();
    }
    if read.purpose == Purpose::Call && changes.new.is_some() {
        return of_call(changes);
    }
    let departure =
        changes.departure().map(|cause| Hit::of(cause, Impact::AsFound, Usage::Reads, Path::ROOT));
    departure.into_iter().chain(of_attributes(upgrade, changes, workspace, read)).collect()
}

fn of_attributes<'c>(
    upgrade: &Upgrade,
    changes: &'c EntityChanges,
    workspace: &Workspace,
    read: &Read,
) -> Vec<Hit<'c>> {
    let [Some(old), Some(new)] = upgrade.roots(changes, Side::Output) else { return Vec::new() };
    let after = Resolution::of(new, &read.accesses);
    let path = after.path();
    let (was, is) = match (Resolution::of(old, &read.accesses).end, after.end) {
        (Ok(was), Ok(is)) => (was, is),
        (Ok(_), Err(reason)) => return vec![broken(changes, read, reason, path)],
        // It is written for the new version, or for neither.
        (Err(_), _) => return Vec::new(),
    };
    let is_configured = |path: &Path, found| is_found(workspace, read, path, found);
    let hit = |cause: &'c Cause| {
        let (passes_change, holds_change) = (path.lies_within(&cause.path), cause.path.lies_within(&path));
        let purpose = match read.purpose {
            Purpose::Ignored => return None,
            Purpose::Unseen => return unseen(cause, holds_change && !passes_change),
            Purpose::PlainOutputOfOutline if passes_change => Purpose::PlainOutput,
            other => other,
        };
        let is_left_out = &|| is_configured(&cause.path, Found::LeftOut);
        let reference = ResolvedRead { purpose, passes_change, holds_change, was, is, is_left_out };
        let impact = cause.change.detail.meets(Encounter::Read(&reference))?;
        Some(Hit::of(cause, impact, Usage::Reads, Path::ROOT))
    };
    let is_felt = |cause: &&Cause| {
        cause.path.iter().any(|segment| segment.name().is_some()) && cause.change.hurts(Affects::References)
    };
    let mut hits: Vec<Hit> = changes.causes.iter().filter(is_felt).filter_map(hit).collect();
    if read.purpose == Purpose::PlainOutput {
        hits.extend(new_secrets(upgrade.new, was, is, &path, &|path| is_configured(path, Found::Value)));
    }
    hits
}

/// Code that was not given may read any part of what it is handed.
fn unseen(cause: &Cause, is_part: bool) -> Option<Hit<'_>> {
    const REMARK: &str = "it goes to a template that was not given; name that file too";
    let may_fail = is_part && cause.change.severity.may_break() && cause.rule() != Rule::BecameSensitive;
    may_fail.then(|| Hit::of(cause, Impact::Noted(Severity::Undecided, REMARK), Usage::Reads, Path::ROOT))
}

fn of_call<'c>(changes: &'c EntityChanges) -> Vec<Hit<'c>> {
    let hit = |cause: &'c Cause| {
        // What a call passes is not evaluated, so a changed parameter may or may not hurt.
        let impact = if cause.path.is_empty() {
            Impact::AsFound
        } else {
            Impact::Rated(cause.change.severity.max(Severity::Undecided))
        };
        Hit::of(cause, impact, Usage::Reads, Path::ROOT)
    };
    changes.causes.iter().map(hit).collect()
}

/// A reference that no longer gets past `path`.
fn broken<'c>(changes: &'c EntityChanges, read: &Read, reason: Reason, path: Path) -> Hit<'c> {
    let hit = match changes.explaining(&reason, &path) {
        Some(cause) => Hit::of(cause, Impact::Rated(Severity::Breaking), Usage::Reads, Path::ROOT),
        None => Hit::own(reason, Usage::Reads, path),
    };
    if read.detour.is_some_and(|detour| detour.is_tried) {
        let note = Note::remark("the error is caught, so the expression falls back in silence");
        return Hit { severity: Severity::Warning, note, ..hit };
    }
    hit
}

/// Whether the reference that a read starts from breaks, which is reported where that one is written.
fn fails_before(detour: Detour, upgrade: &Upgrade, changes: &EntityChanges, read: &Read) -> bool {
    let [_, new] = upgrade.roots(changes, Side::Output);
    let borrowed = &read.accesses[..read.accesses.len().saturating_sub(detour.own)];
    new.is_none_or(|new| Resolution::of(new, borrowed).end.is_err())
}

/// Whether any block of the type that is read has the attribute in this way.
fn is_found(workspace: &Workspace, read: &Read, path: &Path, found: Found) -> bool {
    let selector = Selector::Entity(read.entity.clone());
    let blocks =
        workspace.instances.iter().filter(|block| block.role == Role::Written && block.selector == selector);
    blocks.flat_map(|block| block.value.select(path)).any(|site| site.found == found)
}
