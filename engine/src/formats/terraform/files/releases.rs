//! The charts that `helm_release` resources install, each in the shape that a release has in a helmfile.

use std::collections::BTreeMap;

use super::{hcl, is_code, is_installed, may_give_inputs, read_all};
use crate::budget::Budget;
use crate::documents::{Data, Evaluate, Instance, Position, Selector, Text, Tree, Way};
use crate::formats::ReleaseHost;
use crate::formats::dependencies::{emptied_but, mentions, written};
use crate::formats::terraform::Terraform;
use crate::formats::terraform::syntax::{Expression, Kind, Part};
use crate::model::{EntityId, EntityKind};
use crate::read::File;

const RESOURCE: &str = "helm_release";
/// The arguments that say which chart it is.
const CHOICE: [&str; 3] = ["chart", "repository", "version"];
/// What stands for an interpolation in YAML.
const HOLE: &str = "${hole}";

impl ReleaseHost for Terraform {
    fn looks_at(&self, name: &str) -> bool {
        (is_code(name) || may_give_inputs(name)) && !is_installed(name)
    }

    fn releases(&self, files: &[File], budget: &Budget) -> Vec<(String, Tree)> {
        if !files.iter().any(|file| is_code(&file.name) && mentions(file, &[RESOURCE], budget)) {
            return Vec::new();
        }
        let workspace = read_all(&emptied_but(files, |file| self.looks_at(&file.name)), budget);
        let Some(evaluator) = workspace.program.as_ref().map(|program| program.evaluator(budget)) else {
            return Vec::new();
        };
        let resource = EntityId::new(EntityKind::Resource, RESOURCE);
        let is_release = |one: &&Instance| matches!(&one.selector, Selector::Entity(id) if *id == resource);
        let of_instance = |instance: &Instance| {
            let address = instance.address.clone();
            choices(instance, &*evaluator).into_iter().map(move |body| (address.clone(), release(&body)))
        };
        workspace.instances.iter().filter(is_release).flat_map(of_instance).collect()
    }
}

/// Its body once for each chart and version that the files make it install, or else as it is written.
fn choices(instance: &Instance, evaluator: &dyn Evaluate) -> Vec<Tree> {
    let mut known = BTreeMap::new();
    evaluator.runs(instance, &|name| CHOICE.contains(&name), &mut |run| {
        for Way { value, .. } in run.ways {
            let choice = CHOICE.map(|key| value.given(key));
            if !choice.into_iter().flatten().any(Tree::is_unknown) {
                known.insert(choice.map(|argument| argument.and_then(written).map(str::to_owned)), value);
            }
        }
    });
    if known.is_empty() { vec![instance.value.clone()] } else { known.into_values().collect() }
}

fn release(body: &Tree) -> Tree {
    let mut release = Tree::new(body.at, Data::Map(Default::default()));
    for key in CHOICE {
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
        // It is read as a heredoc is, which starts below its mark.
        Data::Text(yaml) if !yaml.ends_with('\n') => {
            let above = Position { line: item.at.line.saturating_sub(1), ..item.at };
            return Tree::new(above, Data::Text(format!("{yaml}\n").into()));
        }
        Data::Text(yaml) => Some(Data::Text(yaml.clone())),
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
