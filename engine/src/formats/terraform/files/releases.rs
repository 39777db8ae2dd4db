//! The charts that `helm_release` resources install, each in the shape that a release has in a helmfile.

use super::code::Block;
use super::hcl;
use super::project::{Project, is_code, is_installed};
use crate::budget::Budget;
use crate::documents::{Data, Text, Tree};
use crate::formats::ReleaseHost;
use crate::formats::dependencies::mentions;
use crate::formats::terraform::Terraform;
use crate::formats::terraform::syntax::{Expression, Kind, Part};
use crate::read::File;

const RESOURCE: &str = "helm_release";
/// What stands for an interpolation in YAML.
const HOLE: &str = "${hole}";

impl ReleaseHost for Terraform {
    fn looks_at(&self, name: &str) -> bool {
        is_code(name) && !is_installed(name)
    }

    fn releases(&self, files: &[File], budget: &Budget) -> Vec<(String, Tree)> {
        let code: Vec<(u32, &File)> =
            (0..).zip(files).filter(|(_, file)| self.looks_at(&file.name)).collect();
        if !code.iter().any(|(_, file)| mentions(file, &[RESOURCE], budget)) {
            return Vec::new();
        }
        let project = Project::read(&Vec::from_iter(code.iter().map(|&(_, file)| file.clone())), budget);
        let blocks = project.modules().iter().flat_map(|(_, module)| module.blocks_of("resource"));
        let place = |block: &Block| {
            let mut release = release(&block.body);
            renumber(&mut release, &|file| code[file as usize].0);
            (format!("{RESOURCE}.{}", block.label(1)), release)
        };
        blocks.filter(|block| block.label(0) == RESOURCE).map(place).collect()
    }
}

fn renumber(tree: &mut Tree, index: &dyn Fn(u32) -> u32) {
    tree.at.file = index(tree.at.file);
    tree.children_mut().for_each(|child| renumber(child, index));
}

fn release(body: &Tree) -> Tree {
    let mut release = Tree::new(body.at, Data::Map(Default::default()));
    for key in ["chart", "repository", "version"] {
        body.given(key).into_iter().for_each(|argument| release.set(key, argument.clone()));
    }
    let list = |items: Vec<Tree>| Tree::new(body.at, Data::List(items));
    let arguments = |key| body.given(key).map_or(&[][..], Tree::one_or_many);
    release.set("values", list(arguments("values").iter().map(values).collect()));

    let is_string = |assignment: &Tree| assignment.text_at("type") == Some("string");
    let (strings, mut typed): (Vec<Tree>, Vec<Tree>) = arguments("set").iter().cloned().partition(is_string);
    for mut assignment in ["set_list", "set_sensitive", "set_wo"].into_iter().flat_map(arguments).cloned() {
        assignment.take("value");
        typed.push(assignment);
    }
    release.set("set", list(typed));
    release.set("setString", list(strings));
    release
}

/// An item of `values` as a path, as the text of YAML, or as what is encoded. Anything else is unknown.
fn values(item: &Tree) -> Tree {
    let data = match &item.data {
        Data::Text(yaml) => Some(Data::Text(format!("{yaml}\n").into())),
        Data::Unknown(Some(source)) => Expression::parse(source).ok().and_then(|expression| {
            let Some(call) = expression.call() else { return yaml_of(&expression) };
            match (call.name.as_str(), call.arguments.first()?) {
                ("file" | "templatefile", path) => path_of(path),
                ("yamlencode" | "jsonencode", object) => {
                    let mut values = Tree::new(item.at, hcl::lower(object, &Text::new(source, item.at.file)));
                    values.children_mut().for_each(|child| shift(child, item.at.line.saturating_sub(1)));
                    values.is_map().then_some(values.data)
                }
                _ => None,
            }
        }),
        _ => None,
    };
    Tree::new(item.at, data.unwrap_or(Data::Unknown(None)))
}

fn shift(tree: &mut Tree, lines: u32) {
    tree.at.line = tree.at.line.saturating_add(lines);
    tree.children_mut().for_each(|child| shift(child, lines));
}

fn yaml_of(template: &Expression) -> Option<Data> {
    let Kind::Template(parts) = &template.kind else { return None };
    let spelled = parts.iter().map(|part| match part {
        Part::Literal(text) => Some(text.as_str()),
        Part::Interpolation(_) => Some(HOLE),
        Part::If(_) | Part::For(_) => None,
    });
    Some(Data::Text((spelled.collect::<Option<String>>()? + "\n").into()))
}

/// A path from the module's folder, with or without `${path.module}` before it.
fn path_of(path: &Expression) -> Option<Data> {
    let is_folder = |start: &Expression| matches!(&start.kind, Kind::Traversal(root, _) if root.variable() == Some("path"));
    match &path.kind {
        Kind::Text(path) => Some(Data::Text(path.clone())),
        Kind::Template(parts) => match &parts[..] {
            [Part::Interpolation(start), Part::Literal(rest)] if is_folder(start) => {
                Some(Data::Text(format!(".{rest}").into()))
            }
            _ => None,
        },
        _ => None,
    }
}
