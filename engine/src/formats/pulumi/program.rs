//! Programs in Pulumi YAML: the resources that they declare, the functions that they call, and what they read.

use foldhash::HashMap;

use super::interpolation::{references, sole_reference};
use super::reference::entity_of;
use super::stack::STACK_NAME;
use crate::budget::Budget;
use crate::documents::{
    Accessor, Booleans, Data, Detour, DocumentKind, Form, Instance, Operator, Position, Purpose, Read, Role,
    Selector, Text, Tree, Unreadable, Workspace,
};
use crate::model::{EntityId, EntityKind, Name, Path, Segment};

pub const PROGRAM_NAME: &str = "pulumi-program";

pub const PROGRAM: DocumentKind = DocumentKind {
    name: PROGRAM_NAME,
    blind_spot: Some("No stack's state was given, so stored outputs and provider settings were not checked."),
    completed_by: &[STACK_NAME],
};

const FILE_NAMES: [&str; 4] = ["Pulumi.yaml", "Pulumi.yml", "Main.yaml", "Main.json"];
const SECTIONS: [&str; 3] = ["resources", "variables", "components"];
/// Variables may stand for each other, and in a faulty program go round in a circle.
const MAX_HOPS: usize = 32;

pub fn is_program_file(name: &str) -> bool {
    name.rsplit(['/', '\\']).next().is_some_and(|file| FILE_NAMES.contains(&file))
}

/// The result is none for a file that may be a stack's state.
pub fn parse(name: &str, text: &Text, budget: &Budget) -> Result<Option<Tree>, Unreadable> {
    let is_named = is_program_file(name);
    if !is_named && (text.is_json() || name.ends_with(".json")) {
        return Ok(None);
    }
    let declares = |document: &Tree| SECTIONS.iter().any(|&key| document.get(key).is_some_and(Tree::is_map));
    match text.documents(Booleans::Strict, budget).map(|documents| documents.into_iter().find(declares)) {
        Ok(None) if is_named => Err(Unreadable::other_kind(
            None,
            "the project declares no resources in YAML; for another language, run `pulumi stack export`",
        )),
        Err(_) if !is_named => Ok(None),
        parsed => parsed,
    }
}

pub fn read(mut document: Tree, workspace: &mut Workspace) -> &'static DocumentKind {
    let components = take_members(&mut document, "components");
    read_body(document, "", workspace);
    for (name, component) in components {
        read_body(component, &format!("{name}."), workspace);
    }
    &PROGRAM
}

fn read_body(mut body: Tree, prefix: &str, workspace: &mut Workspace) {
    Program::new(&body, prefix, workspace).read_expressions(&body);
    for (name, mut resource) in take_members(&mut body, "resources") {
        let Some(entity) = resource.text_at("type").and_then(entity_of) else { continue };
        let (role, value) = match resource.given("get") {
            // A resource that is only looked up has no inputs.
            Some(_) => (Role::Recorded, Tree::new(resource.at, Data::Unknown(None))),
            None => (Role::Written, inputs(resource.take("properties"), resource.at)),
        };
        workspace.instances.push(instance(entity, format!("{prefix}{name}"), role, value));
    }
}

fn take_members(body: &mut Tree, section: &str) -> Vec<(Name, Tree)> {
    match body.take(section).map(|section| section.data) {
        Some(Data::Map(members)) => members,
        _ => Vec::new(),
    }
}

fn instance(entity: EntityId, address: String, role: Role, value: Tree) -> Instance {
    let (selector, identity) = (Selector::Entity(entity), address.clone());
    Instance { selector, owner: None, role, address, identity, value }
}

/// The top of a file, or one of its components.
struct Program<'p> {
    /// What its addresses start with.
    prefix: &'p str,
    resources: HashMap<&'p str, &'p Tree>,
    variables: HashMap<&'p str, &'p Tree>,
    workspace: &'p mut Workspace,
}

/// A call of a provider's function.
struct Invoke<'t> {
    entity: EntityId,
    arguments: Option<&'t Tree>,
    /// The one output that the call gives, in place of all.
    returns: Option<&'t Tree>,
}

impl<'p> Program<'p> {
    fn new(body: &'p Tree, prefix: &'p str, workspace: &'p mut Workspace) -> Self {
        let named =
            |section| body.members_at(section).iter().map(|(name, member)| (name.as_str(), member)).collect();
        Self { prefix, resources: named("resources"), variables: named("variables"), workspace }
    }

    fn read_expressions(mut self, body: &Tree) {
        for section in ["resources", "variables", "outputs"] {
            body.members_at(section).iter().for_each(|(name, member)| self.expressions(name, member));
        }
    }

    /// Finds the calls and references in what is declared under `name`.
    fn expressions(&mut self, name: &str, tree: &Tree) {
        for reference in tree.text().map(references).unwrap_or_default() {
            self.workspace.reads.extend(self.resolve(reference, tree.at));
        }
        if let Some(Invoke { entity, arguments, returns }) = Invoke::of(tree) {
            if let Some((output, at)) = returns.and_then(|output| Some((output.text()?, output.at))) {
                let read = self.reading(entity.clone(), name, &[Segment::field(output)], None, at);
                self.workspace.reads.push(read);
            }
            let (address, value) = (format!("{}{name}", self.prefix), inputs(arguments.cloned(), tree.at));
            self.workspace.instances.push(instance(entity, address, Role::Written, value));
        }
        let members = tree.members().iter().map(|(_, member)| member);
        members.chain(tree.items()).for_each(|child| self.expressions(name, child));
    }

    /// Follows a reference through variables, to the resource or the call that it reads from.
    fn resolve(&self, mut reference: Path, at: Position) -> Option<Read> {
        let mut own: Option<usize> = None;
        for _ in 0..MAX_HOPS {
            let (name, keys) = reference.split_first()?;
            let name = name.name()?;
            if let Some(resource) = self.resources.get(name) {
                return Some(self.reading(entity_of(resource.text_at("type")?)?, name, keys, own, at));
            }
            let (depth, value) = self.variables.get(name)?.along(keys).enumerate().last()?;
            let keys = &keys[depth..];
            let added = own.map_or(keys.len(), |own| own.min(keys.len()));
            if let Some(Invoke { entity, returns, .. }) = Invoke::of(value) {
                let start: Path = returns.and_then(Tree::text).map(Segment::field).into_iter().collect();
                return (added > 0).then(|| self.reading(entity, name, &start.join(keys), Some(added), at));
            }
            // To pass a value on adds nothing to the reference that gave it.
            if added == 0 {
                return None;
            }
            (reference, own) = (sole_reference(value.text()?)?.join(keys), Some(added));
        }
        None
    }

    /// `own` is how many of the keys follow a variable, if the reference starts from one.
    fn reading(
        &self,
        entity: EntityId,
        name: &str,
        keys: &[Segment],
        own: Option<usize>,
        at: Position,
    ) -> Read {
        let access =
            |key: &Segment| Accessor { key: Some(key.clone()), operator: Operator::Index, span: None };
        Read {
            entity,
            owner: None,
            address: format!("{}{name}", self.prefix),
            accesses: keys.iter().map(access).collect(),
            purpose: Purpose::Value,
            detour: own.map(|own| Detour { own, is_tried: false }),
            at,
        }
    }
}

impl<'t> Invoke<'t> {
    /// It is written as `fn::invoke` with a `function`, or as `fn::` and the token.
    fn of(tree: &'t Tree) -> Option<Self> {
        let (function, body) = built_in(tree)?;
        let entity = |token: &str| EntityId::new(EntityKind::Function, token);
        if function.eq_ignore_ascii_case("invoke") {
            let (arguments, returns) = (body.given("arguments"), body.given("return"));
            return Some(Self { entity: entity(body.text_at("function")?), arguments, returns });
        }
        let arguments = Some(body).filter(|body| body.is_map());
        function.contains(':').then(|| Self { entity: entity(function), arguments, returns: None })
    }
}

/// The name after `fn::`, and what that function is given.
fn built_in(tree: &Tree) -> Option<(&str, &Tree)> {
    let [(key, body)] = tree.members() else { return None };
    let (prefix, function) = key.split_once("::")?;
    prefix.eq_ignore_ascii_case("fn").then_some((function, body))
}

fn inputs(written: Option<Tree>, at: Position) -> Tree {
    let mut inputs = written.filter(|tree| !tree.is_null()).unwrap_or(Tree::new(at, Data::Map(Vec::new())));
    lower(&mut inputs);
    Tree { at, ..inputs }
}

/// Only what is written out is known. Nothing is evaluated.
fn lower(tree: &mut Tree) {
    let expression = |tree: &Tree| Data::Unknown(Some(tree.to_value().to_string().into()));
    match (built_in(tree), &tree.data) {
        (Some((function, secret)), _) if function.eq_ignore_ascii_case("secret") => {
            *tree = Tree { at: tree.at, is_secret: true, ..secret.clone() };
            lower(tree);
        }
        (Some(_), _) => tree.data = expression(tree),
        (None, Data::Text(text)) if !references(text).is_empty() => tree.data = expression(tree),
        (None, Data::Bool(_) | Data::Number(_)) => tree.form = Form::Convertible,
        (None, _) => tree.children_mut().for_each(lower),
    }
}
