//! The JSON syntax to blocks and back.

use foldhash::HashMap;

use super::body::{Body, COMMENT, Member, Value};
use super::expression::{Expression, Notation};
use crate::documents::{Data, Position, Tree};
use crate::formats::terraform::files::labels_of;
use crate::model::Name;

/// The arguments whose strings are expressions, and not templates.
const BARE: [&str; 4] = ["depends_on", "ignore_changes", "iterator", "replace_triggered_by"];

/// Reads blocks. Their strings are laid end to end, so that each has a place as in the native syntax.
#[derive(Default)]
pub struct Reader {
    pub source: String,
    /// Where each string starts, and its line in the file.
    pub lines: Vec<(usize, u32)>,
}

impl Reader {
    pub fn block(&mut self, kind: &str, labels: &[Name], tree: &Tree) -> Member {
        Member { labels: labels.to_vec(), ..Member::new(kind, Value::Block(self.body(tree))) }
    }

    fn body(&mut self, tree: &Tree) -> Body {
        let mut members = Vec::new();
        for (name, member) in tree.members() {
            let generators = member.one_or_many().iter().flat_map(Tree::members);
            let generators =
                generators.flat_map(|(name, all)| all.one_or_many().iter().map(move |one| (name, one)));
            if name == "dynamic" && generators.clone().any(|(_, one)| one.get("for_each").is_some()) {
                members.extend(generators.map(|(name, one)| match name.as_str() {
                    COMMENT => Member::new(COMMENT, self.value(one, Notation::Template)),
                    _ => Member::new(name, Value::Dynamic(self.body(one))),
                }));
            } else {
                let notation =
                    if BARE.contains(&name.as_str()) { Notation::Bare } else { Notation::Template };
                members.push(Member::new(name, self.value(member, notation)));
            }
        }
        Body::of(members)
    }

    fn value(&mut self, tree: &Tree, notation: Notation) -> Value {
        match &tree.data {
            Data::Map(_) => Value::Object(self.body(tree)),
            Data::List(items) => Value::List(Body::of(
                items.iter().map(|item| Member::new("", self.value(item, notation))).collect(),
            )),
            Data::Text(text) => {
                let start = self.source.len();
                self.lines.push((start, tree.at.line));
                self.source.extend([text, "\n"]);
                Expression { text: text.to_string(), notation, start: Some(start) }.into()
            }
            Data::Number(digits) => Expression::native(digits.as_str()).into(),
            Data::Bool(value) => Expression::native(value.to_string()).into(),
            Data::Null | Data::Unknown(_) => Expression::native("null").into(),
        }
    }
}

/// Lends out the body of each top-level block, with its kind and labels. Those for which `keep` says no are removed.
pub fn retain_blocks(document: &mut Tree, keep: &mut dyn FnMut(&str, &[Name], &mut Tree) -> bool) {
    fn retain(
        tree: &mut Tree,
        labels: &[Name],
        wanted: usize,
        keep: &mut dyn FnMut(&[Name], &mut Tree) -> bool,
    ) -> bool {
        let was_empty = tree.is_empty();
        match &mut tree.data {
            Data::List(several) => several.retain_mut(|one| retain(one, labels, wanted, keep)),
            Data::Map(members) if labels.len() < wanted => members.retain_mut(|(label, member)| {
                label == COMMENT
                    || retain(member, &[labels, std::slice::from_ref(label)].concat(), wanted, keep)
            }),
            Data::Map(_) => return keep(labels, tree),
            _ => {}
        }
        was_empty || !tree.is_empty()
    }
    let Data::Map(sections) = &mut document.data else { return };
    for (kind, section) in sections {
        if let Some(wanted) = labels_of(kind) {
            retain(section, &[], wanted, &mut |labels, body| keep(kind, labels, body));
        }
    }
}

/// Adds a top-level block after those of its kind.
pub fn add_block(document: &mut Tree, block: &Member) {
    fn add(holder: &mut Tree, keys: &[Name], body: Tree, is_label: bool) {
        let nest = |inner, key: &Name| tree(Data::Map(vec![(key.clone(), inner)]));
        // The last label is known to be new, and its neighbours may be very many.
        let existing =
            keys.first().filter(|_| !is_label || keys.len() > 1).and_then(|key| holder.get_mut(key));
        if let Some(inner) = existing {
            return add(inner, &keys[1..], body, true);
        }
        match (&mut holder.data, keys.split_first()) {
            (Data::List(several), _) => several.push(keys.iter().rfold(body, nest)),
            (Data::Map(members), Some((key, rest))) => {
                members.push((key.clone(), rest.iter().rfold(body, nest)))
            }
            _ => holder.data = Data::List(vec![holder.clone(), keys.iter().rfold(body, nest)]),
        }
    }
    let keys = [std::slice::from_ref(&block.name), &block.labels].concat();
    add(document, &keys, write(&block.value), false);
}

pub fn write(value: &Value) -> Tree {
    tree(match value {
        Value::Object(body) | Value::Block(body) | Value::Dynamic(body) => Data::Map(write_members(body)),
        Value::List(items) => Data::List(items.members.iter().map(|item| write(&item.value)).collect()),
        Value::Expression(expression) if expression.notation != Notation::Native => {
            Data::Text(expression.text.as_str().into())
        }
        Value::Expression(expression) if expression.is_literal() => expression.data(),
        _ => Data::Text(format!("${{{}}}", inline(value)).into()),
    })
}

fn write_members(body: &Body) -> Vec<(Name, Tree)> {
    let written = |member: &Member| (member.name.clone(), write(&member.value));
    let is_dynamic = |member: &Member| matches!(member.value, Value::Dynamic(_));
    let mut members: Vec<_> = body.members.iter().filter(|member| !is_dynamic(member)).map(written).collect();
    if let Some(first) = body.members.iter().position(is_dynamic) {
        let generators = grouped(body.members.iter().filter(|member| is_dynamic(member)).map(written));
        members.insert(first, ("dynamic".into(), tree(Data::Map(generators))));
    }
    grouped(members)
}

/// Several blocks of one name make a list.
fn grouped(members: impl IntoIterator<Item = (Name, Tree)>) -> Vec<(Name, Tree)> {
    let (mut groups, mut indices) = (Vec::<(Name, Vec<Tree>)>::new(), HashMap::default());
    for (name, member) in members {
        let index = *indices.entry(name.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[index].1.push(member);
    }
    let joined = |mut all: Vec<Tree>| if all.len() == 1 { all.remove(0) } else { tree(Data::List(all)) };
    groups.into_iter().map(|(name, all)| (name, joined(all))).collect()
}

/// The native syntax on one line.
fn inline(value: &Value) -> String {
    let items = |body: &Body| Vec::from_iter(body.members.iter().map(|item| inline(&item.value))).join(", ");
    match value {
        Value::Expression(expression) => expression.in_native_syntax(),
        Value::Object(body) | Value::Block(body) | Value::Dynamic(body) => inline_object(body),
        Value::List(body) => format!("[{}]", items(body)),
        Value::Concat(body) => format!("concat({})", items(body)),
        Value::One(list) => format!("one({})", inline(list)),
        Value::For { variables, collection, item } => {
            format!("[for {variables} in {} : {}]", inline(collection), inline_object(item))
        }
    }
}

fn inline_object(body: &Body) -> String {
    let (comments, members): (Vec<_>, Vec<_>) =
        body.members.iter().partition(|member| member.name == COMMENT);
    let comment = |member: &Member| format!("/* {} */ ", inline(&member.value).replace("*/", "* /"));
    let entry = |member: &Member| {
        let is_word =
            member.name != "for" && member.name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let quoted = Expression { notation: Notation::Template, ..Expression::native(member.name.as_str()) };
        let key = if is_word && !member.name.is_empty() { quoted.text } else { quoted.in_native_syntax() };
        format!("{key} = {}", inline(&member.value))
    };
    let comments: String = comments.into_iter().map(comment).collect();
    format!("{{ {comments}{} }}", Vec::from_iter(members.into_iter().map(entry)).join(", "))
}

fn tree(data: Data) -> Tree {
    Tree::new(Position::default(), data)
}
