//! Saved state: values go along sure moves, and then are made to decode.

use foldhash::HashSet;

use crate::apply::{Action, EditLog, Fate, Upgrade, relocate};
use crate::documents::conform::fits;
use crate::documents::{self, Data, Instance, Role, Text, Tree, member_node};
use crate::formats::Rewriting;
use crate::formats::terraform::files::{RawState, Saved};
use crate::model::{Kind, Node, Path, Schema, Segment, Side, without_host};

const WOULD_LOSE: &str = "dropping it would lose a value, so that has to be allowed";
const STILL_SAVED: &str = "the new version cannot read it even to forget it: apply the `removed` and `import` blocks \
     with the old version, or take it out with `state rm`, or allow the loss";

/// The result is none if nothing changes, and for state in the form that `show -json` prints.
/// An instance `is_forgotten` if the code now imports it under another type.
pub fn rewrite(
    text: &Text,
    rewriting: &Rewriting,
    is_forgotten: &dyn Fn(&str) -> bool,
    log: &mut EditLog,
) -> Option<String> {
    let Rewriting { upgrade, allow_loss, .. } = *rewriting;
    let mut state = RawState::parse(text)?;
    let mut dropped = HashSet::default();
    let edit = |mut saved: Saved| {
        let Instance { address, value, .. } = &saved.instance;
        if is_forgotten(address) && allow_loss {
            log.edit(Action::Drop, value.at.line, address.clone(), None).loses_value = true;
            dropped.insert(saved.instance.identity.clone());
        } else if is_forgotten(address) {
            log.obstacle(address.clone(), STILL_SAVED);
        }
        if let Some(owner) = &mut saved.instance.owner
            && let Some(address) = upgrade.new_address(owner)
        {
            log.edit(
                Action::ReplaceProvider,
                owner.at.line,
                saved.instance.address.clone(),
                Some(without_host(address).to_owned()),
            );
            owner.address = address.into();
        }
        rewrite_instance(&mut saved, upgrade, allow_loss, log);
        Some(saved)
    };
    state.visit(edit).ok()?;
    state.retain(|address| !dropped.contains(address));
    (!log.edits.is_empty()).then(|| state.write_like(text.content))
}

fn rewrite_instance(saved: &mut Saved, upgrade: &Upgrade, allow_loss: bool, log: &mut EditLog) -> Option<()> {
    let changes = upgrade.changes_of(&saved.instance)?;
    let [_, root] = upgrade.roots(changes, Side::State);
    // With another state version, the provider's own upgrader expects the state as it is.
    if let (Role::Saved { version: Some(version) }, Some(current)) =
        (saved.instance.role, changes.new?.state_version)
        && version != current
    {
        return None;
    }

    let mut vacated = Vec::new();
    for relocation in relocate(&mut saved.instance.value, &changes.sure_moves(), allow_loss) {
        log.relocation(&saved.instance, &relocation);
        if let Fate::Moved(to) | Fate::Merged(to) = &relocation.fate {
            saved.follow(&relocation.from, Some(to));
            vacated.push(relocation.from);
        }
    }
    for doubtful in changes.moves().iter().filter(|one| !one.is_sure()) {
        for site in saved.instance.value.select(&doubtful.from) {
            let reason = "the move is only probable; declare it in an annotation, or allow the loss";
            log.obstacle(documents::address(&saved.instance.address, &site.keys), reason);
        }
    }

    let mut value = std::mem::replace(&mut saved.instance.value, Tree::new(Default::default(), Data::Null));
    Fitter { schema: upgrade.new, saved, log, allow_loss, vacated, place: Path::ROOT }.fit(&mut value, root?);
    saved.instance.value = value;
    Some(())
}

struct Fitter<'f> {
    schema: &'f Schema,
    saved: &'f mut Saved,
    log: &'f mut EditLog,
    allow_loss: bool,
    /// The places that values were moved from.
    vacated: Vec<Path>,
    place: Path,
}

impl Fitter<'_> {
    fn fit(&mut self, value: &mut Tree, node: Node) {
        if !fits(self.schema, value, node) {
            self.retype(value, node);
        }
        match (&mut value.data, node.kind()) {
            (Data::Map(members), Kind::Object(_) | Kind::Map(_)) => members.retain_mut(|(name, member)| {
                self.place.push(Segment::Field(name.clone()));
                let inner = member_node(node, name);
                inner.into_iter().for_each(|inner| self.fit(member, inner));
                let is_kept = inner.is_some() || !self.give_up(Action::Drop, member);
                self.place.pop();
                is_kept
            }),
            (Data::List(items), Kind::List(inner) | Kind::Set(inner)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.place.push(Segment::Index(index));
                    self.fit(item, node.at(*inner));
                    self.place.pop();
                }
            }
            _ => {}
        }
    }

    fn retype(&mut self, value: &mut Tree, node: Node) {
        let item = match *node.kind() {
            Kind::List(item) | Kind::Set(item) => Some(node.at(item)),
            _ => None,
        };
        let first_item = self.place.child(Segment::Index(0));
        let is_list_of_such = value.items().first().is_some_and(|first| fits(self.schema, first, node));
        if item.is_some_and(|item| fits(self.schema, value, item)) && value.text() != Some("") {
            self.log.edit(Action::Wrap, value.at.line, self.address(), None);
            self.saved.follow_inside(&self.place, &first_item);
            value.data = Data::List(vec![value.clone()]);
        } else if is_list_of_such && value.items().len() > 1 {
            self.log.obstacle(self.address(), "it has several items, and only one fits");
        } else if is_list_of_such {
            self.log.edit(Action::Unwrap, value.at.line, self.address(), None);
            self.saved.follow(&first_item, Some(&self.place));
            value.data = value.items()[0].data.clone();
        } else if self.give_up(Action::Clear, value) {
            value.data = if item.is_some() { Data::List(Vec::new()) } else { Data::Null };
        }
    }

    /// Whether the value at this place may go.
    fn give_up(&mut self, action: Action, value: &Tree) -> bool {
        fn is_hollow(value: &Tree) -> bool {
            let mut inside = value.items().iter().chain(value.members().iter().map(|(_, member)| member));
            value.is_empty() || matches!(value.data, Data::List(_) | Data::Map(_)) && inside.all(is_hollow)
        }
        // An empty block still says that it is there, unless it was only the shell of what moved out of it.
        let is_shell = self.vacated.iter().any(|place| place.starts_with(&self.place)) && is_hollow(value);
        let loses_value = !value.is_empty() && !is_shell;
        if loses_value && !self.allow_loss {
            self.log.obstacle(self.address(), WOULD_LOSE);
            return false;
        }
        self.log.edit(action, value.at.line, self.address(), None).loses_value = loses_value;
        self.saved.follow(&self.place, None);
        true
    }

    fn address(&self) -> String {
        documents::address(&self.saved.instance.address, &self.place)
    }
}
