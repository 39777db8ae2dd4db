//! Rules about the API versions under which one kind of object is served and stored.

use super::Named;
use super::change::{Change, Placed, listing};
use crate::model::{ApiVersion, Kind, Node, Path, Schema, Segment, Side};
use crate::report::{Affects, Finding, Rule, Severity};

/// A served version whose objects lose data when they are relabelled as the storage version.
pub fn unconverted<'a>(schema: &Schema, (_, entity): Named) -> Option<Placed<'a>> {
    let own = entity.api_version.as_ref().filter(|version| !version.is_converted && !version.is_storage)?;
    let (stored, storage) = storage_of(schema, own)?;
    let mut lost = Vec::new();
    collect_losses(schema.root(entity, Side::Input)?, stored, &Path::default(), &mut lost);
    let predicate = format!(
        "does not fit the storage version {}, and the file names no conversion webhook",
        storage.name
    );
    let change = Change::warning(Rule::ApiVersionsDiffer, predicate).affecting([Affects::State]);
    (!lost.is_empty())
        .then(|| Placed::at_root(change.because(format!("without one, each write loses {}", listing(lost)))))
}

/// The same loss is a break when it comes of moving the storage, since it then hits objects that were safe.
pub fn storage_moved<'a>(old: &Schema, before: Named, new: &Schema, after: Named) -> Option<Placed<'a>> {
    let (was, is) = (
        storage_of(old, before.1.api_version.as_ref()?)?.1,
        storage_of(new, after.1.api_version.as_ref()?)?.1,
    );
    let mut loss = unconverted(new, after).filter(|_| was.name != is.name)?;
    loss.change.severity = Severity::Breaking;
    loss.change =
        loss.change.because(format!("storage moved there from {}", was.name)).showing(&was.name, &is.name);
    Some(loss)
}

/// Versions that were no longer served, and are now dropped from a definition that remains.
pub fn dormant_dropped(old: &Schema, new: &Schema) -> Vec<Finding> {
    let dropped =
        old.dormant.iter().filter(|(id, _)| !new.dormant.contains_key(id) && !new.entities.contains_key(id));
    let finding = |(id, entity): Named| {
        let version = entity.api_version.as_ref().filter(|version| storage_of(new, version).is_some())?;
        let severity = if version.was_stored { Severity::Breaking } else { Severity::Warning };
        let change = Change::new(
            Rule::EntityRemoved,
            severity,
            "was not served, and is now dropped from the definition",
        );
        Some(
            Placed::at_root(change.because(WHILE_STORED).fix(MIGRATE).affecting([Affects::State]))
                .into_finding(id),
        )
    };
    dropped.filter_map(finding).collect()
}

/// What to say of a served version that is gone.
pub fn explain_removal<'a>(change: Change<'a>, (id, entity): Named, new: &Schema) -> Change<'a> {
    match &entity.api_version {
        None => change,
        Some(_) if new.dormant.contains_key(id) => {
            Change { predicate: "is no longer served".to_owned(), ..change }
                .fix("Move manifests and clients to a version that is served.")
        }
        Some(version) if storage_of(new, version).is_some() => change
            .because(WHILE_STORED)
            .fix(format!("Move manifests and clients to a version that is served. {MIGRATE}")),
        Some(_) => change.fix("Delete or replace its objects before you upgrade."),
    }
}

const WHILE_STORED: &str = "a cluster that ever stored it refuses the new definition";
const MIGRATE: &str =
    "Rewrite stored objects in the storage version, then take this one out of `status.storedVersions`.";

fn storage_of<'s>(schema: &'s Schema, member: &ApiVersion) -> Option<(Node<'s>, &'s ApiVersion)> {
    schema.entities.values().chain(schema.dormant.values()).find_map(|entity| {
        let version = entity
            .api_version
            .as_ref()
            .filter(|version| version.is_storage && version.family == member.family)?;
        Some((schema.root(entity, Side::Input)?, version))
    })
}

/// The places of `served` that `stored` prunes, or holds as another type. Such schemas are trees, so this ends.
fn collect_losses<'s>(served: Node<'s>, stored: Node<'s>, path: &Path<'s>, lost: &mut Vec<String>) {
    let main = |node: Node<'s>| {
        node.alternatives().into_iter().find(|alternative| *alternative.kind() != Kind::Null).unwrap_or(node)
    };
    let (served, stored) = (main(served), main(stored));
    match (served.kind(), stored.kind()) {
        _ if served.same_content(stored) => {}
        (Kind::List(item), Kind::List(other)) => {
            collect_losses(served.at(*item), stored.at(*other), &path.child(Segment::Items), lost)
        }
        (Kind::Object(fields), Kind::Object(_)) => {
            for field in fields {
                let path = path.child(Segment::Field(&field.name));
                match stored.field(&field.name).map(|other| other.shape).or(stored
                    .shape()
                    .others
                    .first()
                    .map(|&(_, values)| values))
                {
                    Some(other) => collect_losses(served.at(field.shape), stored.at(other), &path, lost),
                    None => lost.push(format!("`{path}`")),
                }
            }
        }
        (_, Kind::Any) => {}
        _ if served.scalar().is_some() && stored.scalar().is_some() => {}
        _ => lost.push(format!("`{path}`")),
    }
}
