//! What is kept of a module and its local children, so that their expressions can be run for any call.

use std::collections::{BTreeMap, BTreeSet};

use super::package::{Package, callee};
use super::variables::Variable;
use crate::documents::Tree;
use crate::formats::terraform::evaluation::Meter;
use crate::formats::terraform::files::{Block, Module};
use crate::formats::terraform::syntax::{Access, Expression, Kind};
use crate::model::Name;
use crate::model::module::Repetition;

/// What Terraform itself reads from a `module` block.
pub const CALL_META: [&str; 7] =
    ["count", "depends_on", "for_each", "lifecycle", "providers", "source", "version"];

/// The module itself comes first.
pub struct Parts(pub Vec<Part>);

/// The code of one folder.
pub struct Part {
    pub variables: BTreeMap<Name, Variable>,
    pub locals: BTreeMap<Name, Expression>,
    /// Its resources and calls, by `TYPE.NAME` and `module.NAME`.
    pub blocks: BTreeMap<Name, Declared>,
}

pub struct Declared {
    pub instances: Instances,
    /// For a call of a local module, that one's index among the parts and what it is given.
    pub child: Option<(usize, BTreeMap<Name, Option<Expression>>)>,
}

/// Each expression is none if it cannot be read.
pub enum Instances {
    One,
    Enabled(Option<Expression>),
    Count(Option<Expression>),
    ForEach(Option<Expression>),
}

impl Parts {
    pub fn new(package: &Package, meter: &Meter) -> Self {
        let indexes: BTreeMap<&str, usize> = package.modules().map(|(path, _)| path).zip(0..).collect();
        Self(package.modules().map(|(path, module)| Part::new(path, module, &indexes, meter)).collect())
    }

    pub fn root(&self) -> &Part {
        &self.0[0]
    }
}

impl Part {
    fn new(path: &str, module: &Module, indexes: &BTreeMap<&str, usize>, meter: &Meter) -> Self {
        let variables = module
            .blocks_of("variable")
            .map(|block| (block.label(0).into(), Variable::new(&block.body, meter)));
        let locals = module.blocks_of("locals").flat_map(|block| block.body.members());
        let resources = module.blocks_of("resource").map(|block| {
            (block_name(block), Declared { instances: Instances::of(&block.body), child: None })
        });
        let calls = module.blocks_of("module").zip(module.calls()).map(|(block, call)| {
            let arguments =
                block.body.members().iter().filter(|(name, _)| !CALL_META.contains(&name.as_str()));
            let arguments = arguments.map(|(name, value)| (name.clone(), Expression::of(value)));
            let index = callee(path, &call).and_then(|callee| indexes.get(callee.as_str()).copied());
            let child = index.map(|index| (index, arguments.collect()));
            (block_name(block), Declared { instances: Instances::of(&block.body), child })
        });
        Self {
            variables: variables.collect(),
            locals: locals.filter_map(|(name, value)| Some((name.clone(), Expression::of(value)?))).collect(),
            blocks: resources.chain(calls).collect(),
        }
    }

    /// The variables that an expression names, itself or through locals.
    pub fn variables_in(&self, expression: &Expression) -> BTreeSet<Name> {
        let (mut variables, mut locals, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![expression]);
        while let Some(expression) = pending.pop() {
            match names(expression)[..] {
                ["var", name, ..] => _ = variables.insert(name.into()),
                ["local", name, ..] if locals.insert(name) => pending.extend(self.locals.get(name)),
                _ => {}
            }
            pending.extend(expression.children());
        }
        variables
    }
}

impl Instances {
    pub fn of(body: &Tree) -> Self {
        let enabled =
            body.get("lifecycle").and_then(|lifecycle| lifecycle.one_or_many().first()?.get("enabled"));
        match (body.get("for_each"), body.get("count"), enabled) {
            (Some(keys), ..) => Self::ForEach(Expression::of(keys)),
            (None, Some(count), _) => Self::Count(Expression::of(count)),
            (None, None, Some(enabled)) => Self::Enabled(Expression::of(enabled)),
            (None, None, None) => Self::One,
        }
    }

    pub fn repetition(&self) -> Repetition {
        match self {
            Self::One | Self::Enabled(_) => Repetition::Single,
            Self::Count(_) => Repetition::Count,
            Self::ForEach(_) => Repetition::ForEach,
        }
    }
}

/// `TYPE.NAME` or `module.NAME`
pub fn block_name(block: &Block) -> Name {
    let [first, second] =
        if block.kind == "module" { ["module", block.label(0)] } else { [block.label(0), block.label(1)] };
    format!("{first}.{second}").into()
}

/// The names that a reference starts with: `var`, `a` and `b` for `var.a.b[0].c`. Other expressions have none.
pub fn names(expression: &Expression) -> Vec<&str> {
    match &expression.kind {
        Kind::Variable(name) => vec![name],
        Kind::Traversal(start, steps) => {
            let attributes = steps.iter().map_while(|step| match &step.access {
                Access::Attribute(name) => Some(name.as_str()),
                _ => None,
            });
            start
                .variable()
                .map(|start| std::iter::once(start).chain(attributes).collect())
                .unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// The same, if the reference is nothing but names.
pub fn plain_names(expression: &Expression) -> Option<Vec<&str>> {
    let (names, steps) =
        (names(expression), if let Kind::Traversal(_, steps) = &expression.kind { steps.len() } else { 0 });
    (names.len() == steps + 1).then_some(names)
}

/// The nested blocks of one kind, which have no labels.
pub fn nested<'t>(body: &'t Tree, kind: &str) -> &'t [Tree] {
    body.get(kind).map_or(&[], Tree::one_or_many)
}
