//! What a tool has stored of an instance, where that is not simply decoded under the new version.

use foldhash::HashSet;

use super::hit::Hit;
use crate::apply::{EntityChanges, Upgrade};
use crate::changes::Note;
use crate::documents::{Data, Form, Instance, Role, Tree, Workspace, conform, intended, member_node};
use crate::model::{EntityKind, Field, Kind, Node, Reason, Refusal, Scalar, Severity, Side};
use crate::read::normalise_numbers;

/// A record of inputs as the old version's users gave them, if the tool recorded them otherwise.
pub fn as_given(upgrade: &Upgrade, changes: &EntityChanges, instance: &Instance) -> Option<Instance> {
    if instance.value.form != Form::Completed {
        return None;
    }
    let [old, new] = upgrade.roots(changes, Side::Input);
    let mut given = instance.clone();
    if let Data::Map(members) = &mut given.value.data {
        for (name, member) in members.iter_mut().filter(|(_, member)| member.form == Form::Encoded) {
            let wanted = [old, new].into_iter().flatten().find_map(|root| member_node(root, name));
            wanted.into_iter().for_each(|wanted| decode(member, wanted));
        }
    }
    old.into_iter().for_each(|root| mark_defaults(&mut given.value, root));
    Some(given)
}

fn decode(value: &mut Tree, wanted: Node) {
    let takes_string = wanted.alternatives().iter().any(|one| one.scalar() == Some(Scalar::String));
    if !takes_string && let Some(Ok(decoded)) = value.text().map(serde_json::from_str) {
        value.data = Tree::from_value(&decoded, value.at).data;
    }
}

fn mark_defaults(value: &mut Tree, node: Node) {
    let node = intended(node, value);
    let Data::Map(members) = &mut value.data else {
        if let Some((_, item)) = node.element() {
            value.children_mut().for_each(|child| mark_defaults(child, item));
        }
        return;
    };
    for (name, member) in members.iter_mut().filter(|(_, member)| !member.form.is_filled()) {
        let Some(inner) = member_node(node, name) else { continue };
        if node.field(name).is_some_and(|field| would_be_filled_in(member, field, inner)) {
            member.form = Form::LikeFilled;
        } else {
            mark_defaults(member, inner);
        }
    }
}

fn would_be_filled_in(value: &Tree, field: &Field, node: Node) -> bool {
    let constant = match node.kind() {
        Kind::Enum(_, values) if node.name().is_none() => values.first(),
        _ => None,
    };
    let filling = field.default.as_deref().or(constant);
    !field.is_required() && filling.is_some_and(|filling| *filling == normalise_numbers(value.to_value()))
}

/// The provider is handed the outputs that it once returned, and no schema shows whether it upgrades them.
pub fn unfit_outputs<'c>(upgrade: &Upgrade, changes: &'c EntityChanges, instance: &Instance) -> Vec<Hit<'c>> {
    let (Role::Returned, [Some(old), Some(new)]) = (instance.role, upgrade.roots(changes, Side::Output))
    else {
        return Vec::new();
    };
    if old.same_content(new) {
        return Vec::new();
    }
    let is_unfit = |refusal: &Refusal| matches!(refusal.reason, Reason::Mistyped(_) | Reason::NotListed(_));
    let before = conform::refusals(upgrade.old, old, instance);
    let never_fitted: HashSet<_> = before.iter().map(|refusal| &refusal.place).collect();
    let hit = |refusal| Hit {
        note: Note::remark("the stored value no longer fits, so the provider fails unless it upgrades that"),
        ..Hit::refusal(upgrade, changes, instance, refusal, Severity::Undecided)
    };
    let refusals = conform::refusals(upgrade.new, new, instance).into_iter();
    refusals.filter(|refusal| is_unfit(refusal) && !never_fitted.contains(&refusal.place)).map(hit).collect()
}

/// The saved objects that code moves to a type which takes them over: each one's identity, and its old type.
pub fn handed_over<'w>(code: &'w Workspace, upgrade: &Upgrade<'w>) -> HashSet<(&'w str, &'w str)> {
    let mut objects = HashSet::default();
    for instance in code.instances.iter().filter(|instance| instance.role == Role::Written) {
        let Some(heir) = upgrade.changes_of(instance).and_then(|changes| changes.new) else { continue };
        for old_type in &heir.takes_state_of {
            let former = code.former_names.get(&instance.address).into_iter().flatten();
            objects.extend(former.map(|name| (name.identity.as_str(), old_type.as_str())));
        }
    }
    objects
}

/// Makes warnings of the hits on saved state that a plan never decodes.
pub fn excuse_unread(hits: &mut [Hit], changes: &EntityChanges, instance: &Instance) {
    let reason = match (changes.id.kind, instance.role) {
        (EntityKind::DataSource, Role::Saved { .. }) => {
            "a plan reads the data source afresh, and only `show -json` fails until the next apply"
        }
        (EntityKind::Identity, Role::Saved { version: Some(0) }) if changes.new.is_none() => {
            "a saved identity of version 0 is passed over"
        }
        _ => return,
    };
    for hit in hits.iter_mut().filter(|hit| hit.severity.may_break()) {
        (hit.severity, hit.note) = (Severity::Warning, Note::remark(reason));
    }
}
