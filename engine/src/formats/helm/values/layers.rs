//! Values from several places, each laid over those before it.

use super::files::Files;
use super::templates::has_template_ending;
use super::with_member;
use crate::documents::{Data, Form, Position, Tree};
use crate::model::{Path, Segment};

#[derive(Default)]
pub struct Layers {
    /// Weakest first.
    written: Vec<Tree>,
    /// What is given as a path and a value. It is stronger than all that is written out.
    assigned: Vec<Tree>,
    /// The files that they come from.
    pub files: Vec<u32>,
    /// The keys that are there for others too.
    pub shared: Vec<Path>,
    /// Further values come from somewhere that cannot be seen.
    pub is_partial: bool,
}

impl Layers {
    pub fn push(&mut self, values: Tree) {
        self.files.push(values.at.file);
        if values.is_map() {
            self.written.push(values);
        }
    }

    /// Values that are referred to, if they were found.
    pub fn push_found(&mut self, values: Option<Tree>) {
        self.is_partial |= values.is_none();
        values.into_iter().for_each(|values| self.push(values));
    }

    /// A file of values that is referred to, if it was found. What a template adds to one cannot be seen.
    pub fn push_file(&mut self, file: Option<usize>, files: &Files) {
        self.files.extend(file.map(|file| file as u32));
        self.is_partial |= file.is_none_or(|file| has_template_ending(&files.files[file].name));
        file.iter()
            .filter_map(|&file| files.documents(file).first())
            .for_each(|values| self.push(values.clone()));
    }

    /// `path` is spelled as for `--set`: `a.b[0].c`, with a backslash before a dot that is part of a name.
    pub fn assign(&mut self, path: &str, value: Tree) {
        const MAX_STEPS: usize = 64;
        let (at, escaped) = (value.at, path.replace("\\.", "\0"));
        let steps: Vec<&str> = escaped.split(['.', '[']).take(MAX_STEPS).collect();
        let values = steps.iter().rfold(value, |inner, step| match step.strip_suffix(']') {
            Some(_) => Tree::new(at, Data::List(vec![inner])),
            None => with_member(at, &step.replace('\0', "."), inner),
        });
        // Only one item of a list is given, so the list is not known.
        self.is_partial |= path.contains('[');
        self.assigned.extend(values.is_map().then_some(values));
    }

    /// All of them merged. Where there are several, each also stands alone, since it may be used without the others.
    pub fn into_trees(self, at: Position) -> Vec<Tree> {
        let mut trees = self.written;
        let mut merged = Tree::new(trees.last().map_or(at, |last| last.at), Data::Map(Vec::new()));
        merged.is_secret = trees.iter().any(|layer| layer.is_secret);
        if trees.len() == 1 && self.assigned.is_empty() {
            merged.data = trees.remove(0).data;
        }
        trees.iter().chain(&self.assigned).for_each(|layer| merge(&mut merged, layer));
        trees.iter_mut().for_each(|layer| layer.form = Form::Layer);
        merged.form = if self.is_partial { Form::Incomplete } else { Form::Plain };
        trees.push(merged);
        for tree in &mut trees {
            self.shared.iter().for_each(|key| share(tree, key));
        }
        trees
    }
}

fn share(tree: &mut Tree, key: &[Segment]) {
    if let Some(value) = tree.at_keys_mut(key) {
        value.form = Form::Shared;
    }
}

/// A null stays, to delete a default later.
pub fn merge(base: &mut Tree, top: &Tree) {
    let (Data::Map(members), Data::Map(above)) = (&mut base.data, &top.data) else {
        return base.clone_from(top);
    };
    let known: foldhash::HashMap<_, _> =
        members.iter().map(|(name, _)| name.clone()).zip(0_usize..).collect();
    for (name, value) in above {
        match known.get(name) {
            Some(&index) => merge(&mut members[index].1, value),
            None => members.push((name.clone(), value.clone())),
        }
    }
    base.index_members();
}
