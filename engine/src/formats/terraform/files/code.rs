//! What one configuration file holds, whichever syntax it is in.

use super::references::References;
use crate::documents::{Data, Form, Position, Tree};
use crate::model::{EntityId, EntityKind, Name};

pub const STATE_STORE: &str = "state_store";
/// Under this key, which no argument can have, the content of a `dynamic` block holds its `for_each` and `iterator`.
pub const GENERATOR: &str = "(dynamic)";

#[derive(Default)]
pub struct Code {
    pub blocks: Vec<Block>,
    pub references: References,
    /// In a test, those of the runs that take another module than the one under test, each with its source.
    pub runs: Vec<(String, References)>,
}

impl Code {
    /// Where the references of a block belong.
    pub fn references_of(&mut self, block: &Block) -> &mut References {
        let module = if block.kind == "run" { block.body.get("module") } else { None };
        let Some(source) = module.and_then(|module| module.one_or_many().first()?.text_at("source")) else {
            return &mut self.references;
        };
        let index = self.runs.len();
        self.runs.push((source.to_owned(), References::default()));
        &mut self.runs[index].1
    }
}

/// A block at the top of a file.
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub body: Tree,
}

impl Block {
    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", Name::as_str)
    }

    /// What it configures, if that is a provider's.
    pub fn entity(&self) -> Option<EntityId> {
        match self.kind.as_str() {
            "provider" => Some(EntityId::new(EntityKind::Provider, "")),
            STATE_STORE => Some(EntityId::new(EntityKind::StateStore, self.label(0))),
            other => super::kind_of_block(other).map(|kind| EntityId::new(kind, self.label(0))),
        }
    }

    /// Whether it says where state is kept.
    pub fn has_backend(&self) -> bool {
        ["backend", "cloud", STATE_STORE].iter().any(|key| self.body.get(key).is_some())
    }

    /// The local name of the provider that it uses.
    pub fn provider(&self) -> &str {
        let named = match self.body.text_at("provider") {
            _ if self.kind == "provider" => return self.label(0),
            Some(reference) => reference.split(['.', '[']).next(),
            None => self.label(0).split('_').next(),
        };
        named.unwrap_or_default()
    }
}

/// Like `Vec::append`, but the first and often only list is not copied.
pub fn append<T>(list: &mut Vec<T>, mut more: Vec<T>) {
    if list.is_empty() { *list = more } else { list.append(&mut more) }
}

/// The blocks within this one that count as if they stood at the top.
pub fn inner_blocks(block: &Block) -> Vec<Block> {
    let mut blocks = Vec::new();
    match block.kind.as_str() {
        // Only the first label of a nested block is kept, so the check lends its name to its data source.
        "check" => {
            for (type_name, body) in labelled(&block.body, "data") {
                let named = body.members().first().map(|(_, body)| body);
                let body = if body.form == Form::Ambiguous { named } else { Some(body) };
                let labels = vec![type_name.clone(), block.label(0).into()];
                blocks.extend(body.map(|body| Block { kind: "data".into(), labels, body: body.clone() }));
            }
        }
        "terraform" => {
            for (type_name, store) in labelled(&block.body, STATE_STORE) {
                let mut body = store.clone();
                body.take("provider");
                for (name, provider) in labelled(store, "provider") {
                    body.set("provider", Tree::new(provider.at, Data::Text(name.clone())));
                    blocks.push(Block {
                        kind: "provider".into(),
                        labels: vec![name.clone()],
                        body: provider.clone(),
                    });
                }
                blocks.push(Block { kind: STATE_STORE.into(), labels: vec![type_name.clone()], body });
            }
        }
        _ => {}
    }
    blocks
}

/// The nested blocks of one kind, each with its first label.
fn labelled<'t>(body: &'t Tree, kind: &str) -> Vec<(&'t Name, &'t Tree)> {
    let by_label = body.get(kind).into_iter().flat_map(Tree::one_or_many).flat_map(Tree::members);
    by_label.flat_map(|(label, bodies)| bodies.one_or_many().iter().map(move |body| (label, body))).collect()
}

/// What a body holds for nested blocks of one name, before the first. `form` is one of the two for blocks.
pub fn no_blocks(at: Position, label: Option<&str>, form: Form) -> Tree {
    // Most often there is just one.
    let none = if label.is_some() { Data::Map(Vec::new()) } else { Data::List(Vec::with_capacity(1)) };
    Tree { form, ..Tree::new(at, none) }
}

pub fn push_block(blocks: &mut Tree, label: Option<&str>, form: Form, content: Tree) {
    if form == Form::GeneratedBlocks {
        blocks.form = form;
    }
    match (&mut blocks.data, label) {
        (Data::Map(labelled), Some(label)) => labelled.push((label.into(), content)),
        (Data::List(items), _) => items.push(content),
        // One block in JSON, with generated ones beside it.
        (data, _) => {
            *data = Data::List(vec![Tree::new(content.at, std::mem::replace(data, Data::Null)), content])
        }
    }
}

/// Whether there is a `dynamic` block in it.
pub fn generates(tree: &Tree) -> bool {
    tree.form == Form::GeneratedBlocks
        || tree.items().iter().any(generates)
        || tree.members().iter().any(|(_, member)| generates(member))
}

/// Leaves what a provider gets to see of generated blocks.
pub fn drop_generators(tree: &mut Tree) {
    tree.take(GENERATOR);
    tree.children_mut().for_each(drop_generators);
}
