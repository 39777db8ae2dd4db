//! Holds an edited block against the new version, as `impact` does.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Attempt, Obstacle};
use crate::apply::impact::refusals_of_call;
use crate::compare::module::Version;
use crate::documents::{Data, Form, Instance, Position, Role, Selector, Tree, conform};
use crate::formats::terraform::migration::script::{Body, COMMENT, Member, Value};
use crate::model::{EntityId, EntityKind, Kind, Name, Node, Path, Reason, Schema, Segment};

const NOT_WHOLE: Obstacle = "the new version would refuse part of the result, so it was not edited; mend that part and run this again";

impl Attempt<'_> {
    pub(super) fn find_faults(&mut self, body: &Body, original: &Body) {
        let upgrade = self.rewriting.upgrade;
        let is_meta_argument =
            |(path, reason): &(Path, Reason)| path.len() == 1 && *reason == Reason::UnknownKey;
        let before = self.refusals(upgrade.old, self.route.old, original);
        let meta_arguments: BTreeSet<Path> =
            before.into_iter().filter(is_meta_argument).map(|(path, _)| path).collect();
        for refusal in self.refusals(upgrade.new, self.route.new, body) {
            if !is_meta_argument(&refusal) || !meta_arguments.contains(&refusal.0) {
                self.faults.entry(refusal.0).or_insert(NOT_WHOLE);
            }
        }
    }

    fn refusals(&self, schema: &Schema, root: Node, body: &Body) -> Vec<(Path, Reason)> {
        let instance = Instance {
            selector: Selector::Entity(EntityId::new(EntityKind::Resource, "")),
            owner: None,
            role: Role::Written,
            address: String::new(),
            identity: String::new(),
            value: self.tree(self.members(body, true)),
        };
        let refusals = match Version::of(schema) {
            Some(module) => refusals_of_call(schema, module, &instance, self.rewriting.budget),
            None => conform::refusals(schema, root, &instance),
        };
        let sure = refusals.into_iter().filter(|refusal| refusal.is_sure);
        sure.map(|refusal| (attributes_on(&refusal.place, root), refusal.reason)).collect()
    }

    fn tree(&self, data: Data) -> Tree {
        Tree {
            form: if self.is_json { Form::Ambiguous } else { Form::Plain },
            ..Tree::new(Position::default(), data)
        }
    }

    fn members(&self, body: &Body, is_block: bool) -> Data {
        let mut members: Vec<(Name, Tree)> = Vec::new();
        let mut lists: HashMap<&Name, usize> = HashMap::default();
        for member in body.members.iter().filter(|member| member.name != COMMENT) {
            let mut tree = self.tree(self.data(&member.value));
            if !member.is_block() {
                if is_block && !self.is_json {
                    tree.form = Form::Argument;
                }
                members.push((member.name.clone(), tree));
                continue;
            }
            let index = *lists.entry(&member.name).or_insert_with(|| {
                members.push((
                    member.name.clone(),
                    Tree { form: Form::Blocks, ..self.tree(Data::List(Vec::new())) },
                ));
                members.len() - 1
            });
            add_block(&mut members[index].1, member, tree);
        }
        Data::Map(members)
    }

    fn data(&self, value: &Value) -> Data {
        let items =
            |list: &Body| Vec::from_iter(list.members.iter().map(|item| self.tree(self.data(&item.value))));
        match value {
            Value::Expression(expression) => expression.data(),
            Value::Object(body) => self.members(body, false),
            Value::Block(body) => self.members(body, true),
            Value::List(list) => Data::List(items(list)),
            Value::Dynamic(body) => body.get("content").map_or(Data::Null, |content| match content {
                Value::List(only) => items(only).pop().map_or(Data::Null, |content| content.data),
                content => self.data(content),
            }),
            // One item stands for all that a loop gives.
            Value::For { item, .. } => Data::List(vec![self.tree(self.members(item, false))]),
            Value::Concat(lists) => Data::List(items(lists).into_iter().flat_map(Tree::into_items).collect()),
            Value::One(list) => {
                let candidates = self.tree(self.data(list));
                Data::Map(candidates.items().iter().flat_map(Tree::members).cloned().collect())
            }
        }
    }
}

fn add_block(blocks: &mut Tree, member: &Member, content: Tree) {
    if matches!(member.value, Value::Dynamic(_)) {
        blocks.form = Form::GeneratedBlocks;
    }
    match &mut blocks.data {
        Data::List(items) if member.labels.is_empty() => items.push(content),
        data => *data = Data::Unknown(None),
    }
}

/// The names of the attributes on the way to a place, without the keys of maps.
fn attributes_on(place: &Path, root: Node) -> Path {
    let (mut path, mut node) = (Path::ROOT, root);
    for name in place.names() {
        while let Kind::List(item) | Kind::Set(item) = *node.kind() {
            node = node.at(item);
        }
        if let Kind::Map(value) = *node.kind() {
            node = node.at(value);
            continue;
        }
        path.push(Segment::field(name));
        let Some(field) = node.field(name) else { break };
        node = node.at(field.shape);
    }
    path
}
