//! Configuration in JSON, as in `.tf.json`.

use super::code::{Block, Code, GENERATOR, no_blocks, push_block};
use super::references::Collector;
use crate::documents::{Data, Form, Tree, Unreadable};
use crate::model::Name;

const COMMENT: &str = "//";

/// How many labels each kind of block has.
pub fn labels_of(kind: &str) -> Option<usize> {
    match kind {
        "terraform" | "language" | "locals" | "moved" | "import" | "removed" => Some(0),
        "provider" | "module" | "variable" | "output" | "check" => Some(1),
        // These are the blocks of tests.
        "test" | "variables" | "override_resource" | "override_data" | "override_module" => Some(0),
        "run" | "mock_provider" => Some(1),
        _ => super::kind_of_block(kind).map(|_| 2),
    }
}

pub fn read(mut document: Tree) -> Result<Code, Unreadable> {
    let not_code = |at| Unreadable::at(at, "it is not a Terraform state, plan or configuration");
    document.take(COMMENT);
    let Data::Map(sections) = document.data else { return Err(not_code(document.at)) };
    let mut code = Code::default();
    for (kind, section) in sections {
        let labels = labels_of(&kind).ok_or_else(|| not_code(section.at))?;
        unlabel(section, &kind, Vec::new(), labels, &mut code);
    }
    Ok(code)
}

fn unlabel(mut tree: Tree, kind: &Name, labels: Vec<Name>, wanted: usize, code: &mut Code) {
    tree.take(COMMENT);
    match tree.data {
        Data::List(several) => {
            several.into_iter().for_each(|one| unlabel(one, kind, labels.clone(), wanted, code));
        }
        Data::Map(members) if labels.len() < wanted => {
            for (label, member) in members {
                unlabel(member, kind, [labels.as_slice(), &[label]].concat(), wanted, code);
            }
        }
        Data::Map(_) => {
            let mut block = Block { kind: kind.clone(), labels, body: tree };
            Collector::new(&block, code.references_of(&block)).json_body(&block.body);
            // A default is no template.
            let default = (kind == "variable").then(|| block.body.take("default")).flatten();
            lower(&mut block.body);
            default.into_iter().for_each(|default| block.body.set("default", default));
            code.blocks.push(block);
        }
        _ => {}
    }
}

fn lower(tree: &mut Tree) {
    tree.form = Form::Ambiguous;
    tree.take(COMMENT);
    if let Some(template) = tree.text().filter(|text| text.contains("${") || text.contains("%{")) {
        tree.data = Data::Unknown(Some(template.into()));
    }
    let generates = |member: &Tree| member.one_or_many().iter().any(|one| one.get("for_each").is_some());
    let is_dynamic = |dynamic: &Tree| {
        dynamic.one_or_many().iter().flat_map(Tree::members).any(|(_, member)| generates(member))
    };
    let dynamic = tree.get("dynamic").is_some_and(is_dynamic).then(|| tree.take("dynamic")).flatten();
    tree.children_mut().for_each(lower);
    for (name, blocks) in dynamic.iter().flat_map(Tree::one_or_many).flat_map(Tree::members) {
        for mut generator in blocks.one_or_many().iter().cloned() {
            lower(&mut generator);
            let Some(contents) = generator.take("content") else { continue };
            for mut content in contents.one_or_many().iter().cloned() {
                content.set(GENERATOR, generator.clone());
                let mut blocks =
                    tree.take(name).unwrap_or_else(|| no_blocks(content.at, None, Form::GeneratedBlocks));
                push_block(&mut blocks, None, Form::GeneratedBlocks, content);
                tree.set(name, blocks);
            }
        }
    }
}
