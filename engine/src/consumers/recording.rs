//! From users' files to their footprint. A name is taken from the schema and never from a file, so no key gets out.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::footprint::{EntityUse, Footprint, Paths, spelled, way_to};
use crate::apply::Upgrade;
use crate::apply::impact::{Resolution, with_known_values};
use crate::budget::Budget;
use crate::documents::{
    Data, FieldUse, Form, Instance, Owner, Purpose, Read, Role, Selector, Tree, Usage, Workspace, member_node,
};
use crate::model::{Entity, EntityId, EntityKind, Kind, Name, Node, Path, Schema, Side};

/// Deeper down, a value counts as one whose parts are not known.
const MAX_DEPTH: usize = 32;

/// Gathers what several sets of files use of one schema.
pub struct Recorder<'s> {
    schema: &'s Schema,
    entities: BTreeMap<&'s EntityId, Record>,
    is_incomplete: bool,
}

struct Record {
    used: EntityUse,
    /// How many whole objects stand at each path.
    objects: HashMap<Name, usize>,
    /// For each path its parent, and how many of the objects there have it.
    given: HashMap<Name, (Name, usize)>,
}

/// What holds for a value and all within it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Whole,
    /// Its sum with other layers follows.
    Layer,
    Incomplete,
    State,
}

impl<'s> Recorder<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        Self { schema, entities: BTreeMap::new(), is_incomplete: false }
    }

    pub fn add(&mut self, workspace: &Workspace, budget: &Budget) {
        let upgrade = Upgrade::new(self.schema, self.schema, &[workspace], &Default::default(), budget);
        let mut faults = workspace.files.iter().filter_map(|file| file.recognised.as_ref().err());
        self.is_incomplete |=
            faults.any(|fault| !fault.is_other_kind) || !workspace.absent_modules.is_empty();

        let mut add =
            |selector: &Selector, owner: Option<&Owner>, side, record: &dyn Fn(&mut Record, Option<Node>)| {
                let Some(changes) = upgrade.changes(selector, owner) else { return };
                let [root, _] = upgrade.roots(changes, side);
                record(self.entities.entry(changes.id).or_insert_with(|| Record::new(changes.id)), root);
            };
        let evaluator = workspace.program.as_ref().map(|program| program.evaluator(budget));
        for instance in workspace.instances.iter().filter(|instance| counts(instance)) {
            let evaluator = evaluator.as_deref().filter(|_| instance.value.has_expressions());
            let known = evaluator.and_then(|evaluator| with_known_values(evaluator, instance, false));
            let instance @ Instance { selector, owner, role, .. } = known.as_ref().unwrap_or(instance);
            add(selector, owner.as_ref(), role.side(), &|record, root| record.instance(instance, root));
        }
        for read in &workspace.reads {
            let selector = Selector::Entity(read.entity.clone());
            add(&selector, read.owner.as_ref(), Side::Output, &|record, root| record.read(read, root));
        }
        for used in &workspace.field_uses {
            add(&used.selector, None, Side::Input, &|record, root| record.field_use(used, root));
        }
        // Only a state may tell of a module's call.
        let mut calls = workspace.callers.iter().flat_map(|caller| &caller.calls);
        if calls.any(|call| call.block.is_none()) {
            for id in self.schema.entities.keys().filter(|id| id.kind == EntityKind::Module) {
                self.entities
                    .entry(id)
                    .or_insert_with(|| Record::new(id))
                    .used
                    .stores
                    .insert(Name::default());
            }
        }
    }

    pub fn finish(self) -> Footprint {
        let schema = self.schema;
        let finish = |(id, record): (&EntityId, Record)| EntityUse {
            leaves: not_written(schema, id),
            ..record.finish()
        };
        Footprint {
            entities: self.entities.into_iter().map(finish).collect(),
            is_incomplete: self.is_incomplete,
        }
    }
}

/// A plan's values follow from the rest, and a saved data source is read afresh.
fn counts(instance: &Instance) -> bool {
    let is_data = matches!(&instance.selector, Selector::Entity(id) if id.kind == EntityKind::DataSource);
    instance.role != Role::Planned && !(is_data && instance.role.is_saved())
}

/// The attributes at the top of an entity that its platform drops from what users write.
fn not_written(schema: &Schema, id: &EntityId) -> Paths {
    let dropped = |entity: &Entity| {
        let (validator, root) = (entity.validator.as_ref()?, schema.root(entity, Side::Input)?);
        let paths = root.fields().iter().map(|field| Path::ROOT.field(&field.name));
        Some(paths.filter(|path| validator.drops(path)).map(|path| spelled(&path)).collect())
    };
    schema.entities.get(id).and_then(dropped).unwrap_or_default()
}

impl Record {
    fn new(entity: &EntityId) -> Self {
        Self { used: EntityUse::new(entity.clone()), objects: HashMap::default(), given: HashMap::default() }
    }

    fn instance(&mut self, instance: &Instance, root: Option<Node>) {
        let source = match instance.value.form {
            _ if Usage::from(instance.role) == Usage::Stores => Source::State,
            Form::Layer => Source::Layer,
            Form::Incomplete => Source::Incomplete,
            _ => Source::Whole,
        };
        self.value(&instance.value, &Vec::from_iter(root), &Path::ROOT, source);
    }

    fn value(&mut self, value: &Tree, nodes: &[Node], path: &Path, source: Source) {
        let here = spelled(path);
        let noted = if source == Source::State { &mut self.used.stores } else { &mut self.used.sets };
        noted.insert(here.clone());
        let nodes = within_lists(nodes);
        for item in value.one_or_many() {
            let is_hidden = item.is_unknown() || item.form == Form::Encoded || path.len() == MAX_DEPTH;
            match &item.data {
                _ if is_hidden && source != Source::State && nodes.iter().any(|&node| has_parts(node)) => {
                    self.used.computes.insert(here.clone());
                }
                _ if is_hidden => {}
                Data::Map(_) => self.object(item, &nodes, path, source),
                Data::List(_) => self.value(item, &nodes, path, source),
                _ => {}
            }
        }
    }

    fn object(&mut self, object: &Tree, nodes: &[Node], path: &Path, source: Source) {
        let here = spelled(path);
        let is_whole = source == Source::Whole && object.form != Form::Partial;
        let mut is_extended = source == Source::Incomplete || object.form == Form::Partial;
        if is_whole && nodes.iter().any(|node| !node.fields().is_empty()) {
            *self.objects.entry(here.clone()).or_default() += 1;
        }
        for (name, member) in object.members() {
            if source != Source::State && (member.is_null() || member.form.is_filled()) {
                continue;
            }
            let below: Vec<Node> = nodes.iter().filter_map(|&node| member_node(node, name)).collect();
            if let Some(field) = nodes.iter().find_map(|node| node.field(name)) {
                let path = path.field(&field.name);
                if is_whole {
                    self.given.entry(spelled(&path)).or_insert((here.clone(), 0)).1 += 1;
                }
                self.value(member, &below, &path, source);
            } else if below.iter().any(|&node| has_parts(node)) {
                self.value(member, &below, path, source);
            } else {
                is_extended = true;
            }
        }
        if is_extended && source != Source::State {
            self.used.extends.insert(here);
        }
    }

    fn read(&mut self, read: &Read, root: Option<Node>) {
        let fields = root.map(|root| Resolution::of(root, &read.accesses).fields).unwrap_or_default();
        let path = declared(root, fields.iter().map(|(_, name)| name.as_str()), Side::Output);
        // Whether its fallback will do depends on values.
        let is_tried = read.detour.is_some_and(|detour| detour.is_tried);
        self.used.reads.extend(way_to(&if is_tried { Path::ROOT } else { path.clone() }));
        if is_tried || read.purpose.takes_every_part() || read.purpose == Purpose::Call {
            self.used.exports.insert(spelled(&path));
        }
    }

    fn field_use(&mut self, used: &FieldUse, root: Option<Node>) {
        let way = way_to(&declared(root, used.path.names().into_iter(), Side::Input));
        // It is no instance, and so leaves nothing out.
        if used.usage == Usage::Sets {
            self.used.extends.extend(way.iter().take(way.len() - 1).cloned());
        }
        let noted = if used.usage == Usage::Sets { &mut self.used.sets } else { &mut self.used.reads };
        noted.extend(way);
    }

    fn finish(mut self) -> EntityUse {
        let is_omitted = |(parent, count): &(Name, usize)| self.objects.get(parent) > Some(count);
        let omitted = self.given.into_iter().filter(|(_, given)| is_omitted(given));
        self.used.omits.extend(omitted.map(|(path, _)| path));
        self.used
    }
}

/// Those of the `names` on the way down that are attributes. The others are keys of a user's own.
fn declared<'n>(root: Option<Node>, names: impl Iterator<Item = &'n str>, side: Side) -> Path {
    let (mut path, Some(mut node)) = (Path::ROOT, root) else { return Path::ROOT };
    for name in names.take(MAX_DEPTH) {
        match node.descend([name], side) {
            Some(member) => (path, node) = (path.field(&member.field.name), member.node),
            None if node.element().is_some() => {}
            None => break,
        }
    }
    path
}

/// What the items of a list may be. A list and its single item stand in for each other.
fn within_lists<'s>(nodes: &[Node<'s>]) -> Vec<Node<'s>> {
    let item = |node: Node<'s>| match *node.kind() {
        Kind::List(item) | Kind::Set(item) => node.at(item).alternatives(),
        _ => vec![node],
    };
    let mut inner: Vec<Node> = nodes.iter().flat_map(|node| node.alternatives()).flat_map(item).collect();
    inner.sort_by_key(|node| node.id);
    inner.dedup_by_key(|node| node.id);
    inner
}

fn has_parts(node: Node) -> bool {
    let (_, inner) = node.innermost();
    inner.alternatives().into_iter().any(|alternative| !alternative.innermost().1.fields().is_empty())
}
